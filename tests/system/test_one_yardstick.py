"""For every open incident, each place that shows a distance agrees with it."""

import datetime
import math
import random
import re
import statistics
import subprocess

import pytest

from support.site import BUILD, SOAK, Site

pytestmark = [pytest.mark.soak, pytest.mark.large]

# In 6, a pod and a link to one of its spines fail together. In 107, one measure finds a pod's fault only in pieces.
# In 25 a link and its pod fail a day apart, and in 99 a leaf and its pod. In 56 and 78, a roll-out lies in a bad pod.
# In 3049, a slow node's whole stack fails now and then. In 3035, a pod fails as a roll-out reaches it. In 3047,
# a pod's first samples understate its fault. In 3023 and 3140, a node's last week is unlike its earlier ones.
# In 4130, two of the three samples that met only a node's fault are wild runs.
# In 5227, only four met it alone. In 4117, a roll-out lies nearly wholly under other faults.
# In 5178, a leaf's fault first shows beyond its pod. In 5281, a slow link looks like a leaf that is slow at times.
# In 6042, a link lies behind leaves that seem slow at times. In 8109, the last job confirms a node beside suspects.
# In 4147, a node was last bad some days ago, when half of the nodes had just got faster.
HARD_SEEDS = [25, 56, 78, 99, 107, 3023, 3035, 3047, 3049, 3140, 4117, 4130, 4147, 5178, 5227, 5281, 6042, 8109]
SEEDS = [*range(1, 13), *HARD_SEEDS] if SOAK else [1, 6, 3035, 3047]
FILES = ("first.ibnetdiscover", "routes.dump_fts", "later.ibnetdiscover", "facts.csv", "samples.csv")
NODES = [f"n{i:02}" for i in range(32)]
ROUNDING = 0.002


def import_busy_cluster(site, seed):
    subprocess.run([BUILD / "tests/sim/sim_fabric", "--scene=busy", "--feed=import", "--topology=routes", "--today",
                    "--nodes=256", "--measures=2", f"--seed={seed}", site.folder], check=True)
    site.run("import", *FILES)


def import_sweeps(site, rng, days, factor):
    """Four sweeps a day of 32 nodes in random pairs, whose latency is factor(pair, days ago)."""
    now, nodes = datetime.datetime.now(datetime.timezone.utc), list(NODES)
    rows = ["time,check,metric,bytes,unit,node,peer,value"]
    for hours_ago in range(24 * days, 0, -6):
        time = now - datetime.timedelta(hours=hours_ago)
        rng.shuffle(nodes)
        for a, b in zip(nodes[::2], nodes[1::2]):
            value = rng.lognormvariate(0, 0.01) * factor({a, b}, hours_ago / 24)
            rows.append(f"{time:%Y-%m-%dT%H:%M:%SZ},pairs,latency,8,us,{a},{b},{value:.4f}")
    site.run("import", site.write("samples.csv", "\n".join(rows)))


def import_slow_majority(site, seed):
    """For the last ten days of twenty, 20 of 32 nodes are 30% slow, and so is each pair that has one of them."""
    rng = random.Random(seed)
    site.slow = set(rng.sample(NODES, 20))
    import_sweeps(site, rng, 20, lambda pair, days_ago: 1.3 if days_ago <= 10 and pair & site.slow else 1)


def judged_site(folder, fill, seed):
    site = Site(folder)
    fill(site, seed)
    site.open = site.json("incidents")["incidents"]
    site.sized = [each for each in site.open if each["kind"] in ("slow", "erratic") and each["change"] is not None]
    assert site.sized
    site.maps = {row["id"]: standings(site.json("map", "--measure", row["id"]))
                 for row in site.json("measures")["measures"]}
    return site


@pytest.fixture(scope="module", ids=lambda scene: f"{scene[0].__name__}-{scene[1]}",
                params=[(fill, seed) for fill in (import_busy_cluster, import_slow_majority) for seed in SEEDS])
def cluster(request, tmp_path_factory):
    site = judged_site(tmp_path_factory.mktemp("cluster"), *request.param)
    yield site
    site.close()


def standings(answer):
    columns = ("value", "distance", "incident", "failed", "at_times")
    return {name: {column: answer[column][i] for column in columns} for i, name in enumerate(answer["names"])}


def gauges_of(site):
    """By node and metric, on the node's worst rail."""
    gauges = {}
    lines = re.findall(r"^plumbline_node_peer_distance_ratio\{(.*)\} (\S+)$", site.run("metrics").stdout, re.M)
    for labels, value in lines:
        named = dict(re.findall(r'(\w+)="([^"]*)"', labels))
        gauges[named["node"], named["metric"]] = (named.get("rail") or None, float(value))
    return gauges


def size(change):
    return abs(math.log1p(change))


def shifted(time, **by):
    form = "%Y-%m-%dT%H:%M:%SZ"
    return f"{datetime.datetime.strptime(time, form) + datetime.timedelta(**by):{form}}"


def leeway(told, allowed_for=0):
    """The judge held each sample to the level of its time, and the sizes of other faults are estimates."""
    return max(0.03, 0.15 * (told + allowed_for))


def bounds_of_median(cells):
    """A cell of several samples gives only their median, so half of them may lie anywhere on either side."""
    return [statistics.median(each for shown, samples in cells
                              for each in [shown] * (samples - samples // 2) + [side] * (samples // 2))
            for side in (-math.inf, math.inf)]


def test_slow_nodes_are_shown_as_slow_though_they_are_the_most(tmp_path):
    site = judged_site(tmp_path, import_slow_majority, seed=20)
    assert {node for incident in site.sized for node in incident["nodes"]} >= site.slow
    [on_map], gauges = site.maps.values(), gauges_of(site)
    for name in site.slow:
        assert (on_map[name]["distance"], gauges[name, "latency"][1]) == pytest.approx((0.3, 0.3), abs=0.03), name
    matrix = site.json("matrix", "--since", "9d")
    for row, column, _, distance in matrix["cells"]:
        ends = {matrix["names"][row], matrix["names"][column]}
        assert distance == pytest.approx(0.3 if ends & site.slow else 0, abs=0.06), ends


@pytest.mark.parametrize("count, factor, adds_up",
                         [(10, 1.3, False), (14, 1.3, True), (20, 1.3, True), (20, 1.1, False)])
def test_scattered_slow_nodes_are_named_and_none_of_their_partners(tmp_path, count, factor, adds_up):
    exact = 0
    for seed in range(6):
        (tmp_path / str(seed)).mkdir()
        site, rng = Site(tmp_path / str(seed)), random.Random(seed)
        slow = set(rng.sample(NODES, count))
        ends = len if adds_up else bool
        import_sweeps(site, rng, 20, lambda pair, days_ago: factor ** ends(pair & slow) if days_ago <= 10 else 1)
        named = [set(incident["nodes"]) for incident in site.json("incidents")["incidents"]]
        assert set().union(*named) >= slow
        exact += named == [slow]
    assert exact >= 5


def test_the_time_before_an_improvement_is_not_shown_as_slow(tmp_path):
    site = Site(tmp_path)
    import_sweeps(site, random.Random(1), 40,
                  lambda pair, ago: (1.3 if "n07" in pair and 32 > ago > 24 else 1) * (1.25 if ago > 20 else 1))
    for time, slow in (("35d", None), ("25d", "n07"), ("22d", None), ("1h", None)):
        shown = {name: node["distance"] for name, node in standings(site.json("map", "--time", time)).items()}
        assert shown == pytest.approx({name: 0.3 * (name == slow) for name in NODES}, abs=0.03), time


@pytest.mark.parametrize("before, after", [(1.3, 1.1), (2, 1.3)])
def test_an_incidents_figure_follows_a_partial_repair(tmp_path, before, after):
    site = Site(tmp_path)
    import_sweeps(site, random.Random(1), 30,
                  lambda pair, ago: 1 if "n07" not in pair or ago > 20 else before if ago > 4 else after)
    [incident] = site.json("incidents", "--all")["incidents"]
    assert (incident["state"], incident["change"]) == ("open", pytest.approx(after - 1, abs=0.02))


@pytest.mark.parametrize("seed", range(3))
def test_an_incidents_figure_follows_a_growing_fault(tmp_path, seed):
    site, rng = Site(tmp_path), random.Random(seed)
    import_sweeps(site, rng, 60, lambda pair, ago: 1 + 0.005 * max(40 - ago, 0) if "n07" in pair else 1)
    [incident] = site.json("incidents", "--all")["incidents"]
    matrix = site.json("matrix", "--since", "7d")
    shown = [distance for row, column, _, distance in matrix["cells"]
             if "n07" in (matrix["names"][row], matrix["names"][column])]
    assert incident["change"] == pytest.approx(statistics.median(shown), abs=0.01)


def test_a_faint_fault_within_two_wider_ones_is_not_explained_away(tmp_path):
    site = judged_site(tmp_path, import_busy_cluster, seed=6083)
    [incident] = (each for each in site.sized if each["nodes"] == ["cn028"])
    assert size(incident["change"]) == pytest.approx(size(0.08), abs=0.03)
    assert max(map(float, re.findall(r"([\d.]+) us", incident["summary"]))) < 3, "told by a wild run"


def test_every_fault_is_told_as_large_enough_to_matter(cluster):
    for incident in cluster.sized:
        assert size(incident["change"]) >= 0.025, incident["summary"]


def test_the_map_gives_an_incidents_nodes_its_figure(cluster):
    for incident in (each for each in cluster.sized if each["scope"] != "link"):
        shown = [cluster.maps[incident["measure"]][node] for node in incident["nodes"]]
        shown = [node for node in shown if node["value"] is not None and not node["failed"]]
        assert all(node["incident"] for node in shown), incident["summary"]
        own = [node["distance"] for node in shown if node["incident"] == incident["id"]]
        assert not own or statistics.median(own) == pytest.approx(incident["change"], abs=0.01), incident["summary"]
        # A node with two faults shows the graver.
        assert all(size(node["distance"]) >= size(incident["change"]) - ROUNDING
                   for node in shown if node["incident"] != incident["id"]), incident["summary"]


def test_the_partners_of_slow_nodes_are_not_shown_as_slow(cluster):
    for measure in cluster.json("measures")["measures"]:
        sign = -1 if measure["better"] == "higher" else 1
        harms = [sign * node["distance"] for node in cluster.maps[measure["id"]].values()
                 if node["distance"] is not None and not node["incident"]]
        assert sum(harm >= 0.1 for harm in harms) <= 0.03 * len(harms)


def test_a_nodes_page_and_the_metrics_give_the_maps_figures(cluster):
    gauges, compared = gauges_of(cluster), 0
    names = sorted(next(iter(cluster.maps.values())))
    for name in {*(incident["nodes"][-1] for incident in cluster.sized), names[0], names[-1]}:
        for row in cluster.json("node", name)["measures"]:
            on_map = cluster.maps[row["id"]][name]
            assert (row["distance"], row["incident"]) == (on_map["distance"], on_map["incident"]), name
            assert row["value"] == pytest.approx(on_map["value"], rel=1e-3)
            rail, gauge = gauges.get((name, row["metric"]), ("none", None))
            if row["node_count"] == 2 and rail == row["rail"]:
                assert gauge == pytest.approx(row["distance"], abs=ROUNDING), name
                compared += 1
    assert compared >= 2


def test_why_gives_its_slowest_node_the_maps_figure(cluster):
    for incident in (each for each in cluster.sized if each["scope"] != "link"):
        slowest = cluster.json("why", "--nodes", incident["hostlist"], "--since", "1h", status=(0, 1, 3))["slowest"]
        on_map = cluster.maps[slowest["measure"]["id"]][slowest["node"]]
        assert slowest["distance"] == pytest.approx(on_map["distance"], abs=ROUNDING)
        assert size(slowest["distance"]) >= size(incident["change"]) - ROUNDING, incident["summary"]


def test_the_matrix_and_the_crossings_bear_out_a_steady_fault(cluster):
    daemon = cluster.serve()
    for incident in (each for each in cluster.sized if each["kind"] == "slow"):
        evidence = daemon.get(f"incidents?id={incident['id']}")["incidents"][0]["evidence"]
        if evidence["share"] < 1:
            continue
        measure, told = incident["measure"], size(incident["change"])
        # An incident's figure is that of the week up to its latest bad job, and of four jobs at least.
        until = [job["time"] for job in evidence["series"] if job["bad"]][-1]
        fourth_last = [job["time"] for job in evidence["series"] if job["time"] <= until][-4:][0]
        since = max(incident["worsened"] or incident["began"], min(shifted(until, days=-7), fourth_last))
        if incident["scope"] in ("link", "switch"):
            crossed = daemon.get(f"crossed?name={incident['culprit']}&measure={measure}&since={since}")["crossed"]
            overlapping = sum(size(other["change"]) for other in cluster.sized
                              if other is not incident and set(other["nodes"]) >= set(incident["nodes"]))
            assert size(crossed["distance"]) == pytest.approx(told, abs=leeway(told, overlapping)), incident["summary"]
            continue
        # A cell shows all the faults that its pair met, so only those that met this one, once, are held to it.
        matrix = daemon.get(f"matrix?measure={measure}&since={since}&time={shifted(until, hours=1)}")
        names, sign = matrix["names"], math.copysign(1, incident["change"])
        cells = [({names[row], names[column]}, met, (sign * math.log1p(distance), samples))
                 for (row, column, _, distance), met, samples
                 in zip(matrix["cells"], matrix["incidents"], matrix["samples"]) if distance is not None]
        assert all(ends & set(incident["nodes"]) for ends, met, _ in cells if incident["id"] in met)
        cells = [cell for cell in cells if cell[0] & set(incident["nodes"])]
        assert statistics.median(shown for *_, (shown, _) in cells) > 0.75 * told, incident["summary"]
        alone = [figures for ends, met, figures in cells
                 if met == [incident["id"]] and (incident["scope"] == "cluster" or ends - set(incident["nodes"]))]
        if len(alone) >= 5:
            low, high = bounds_of_median(alone)
            assert low - leeway(told) <= told <= high + leeway(told), incident["summary"]
    daemon.stop()


def test_a_regrouping_leaves_the_map_and_the_matrix_their_distances(tmp_path):
    site = Site(tmp_path)
    import_sweeps(site, random.Random(1), 20, lambda pair, ago: 1.3 if "n07" in pair and ago <= 10 else 1)
    site.configure({"groups": {"renamed": {"nodes": "n[00-31]"}}})
    shown = {name: node["distance"] for name, node in standings(site.json("map")).items()}
    assert shown == pytest.approx({name: 0.3 * (name == "n07") for name in NODES}, abs=0.03)
    assert all(distance is not None for *_, distance in site.json("matrix")["cells"])


def test_a_lone_sample_is_not_held_against_itself(tmp_path):
    site = Site(tmp_path)
    site.write("one.csv", "time,check,metric,unit,node,value\n2026-03-01T12:00:00Z,own,time,us,n1,3")
    site.run("import", "one.csv")
    [row] = site.json("node", "n1")["measures"]
    assert (row["value"], row["peers"], row["distance"]) == (3, None, None)
