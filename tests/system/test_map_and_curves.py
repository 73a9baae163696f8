"""`map`, `matrix`, `node`, `curves` and `distribution`, on an invented cluster."""

import pytest

from support.history import NODES, SLOW_NODE, at, cluster_in, load


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    return cluster_in(tmp_path_factory.mktemp("history"))


def measure_id(site, *args):
    (measure,) = site.json("measures", *args)["measures"]
    return measure["id"]


def test_the_map_shows_the_slow_node_and_not_its_partners(cluster):
    answer = cluster.json("map", "--time", at(5, hours=1))
    assert (answer["measure"]["check"], answer["measure"]["metric"]) == ("pairs", "latency")
    assert answer["names"] == NODES
    assert [answer["switches"][index] for index in answer["switch"]] == ["s1"] * 8 + ["s2"] * 8
    assert answer["age_s"] == [3600] * 16
    expected = [0.5 if node == SLOW_NODE else 0 for node in NODES]
    assert answer["distance"] == pytest.approx(expected, abs=0.04)
    assert cluster.json("map", "--time", at(-1))["value"] == [None] * 16


def test_the_matrix_shows_the_slow_node_as_a_cross(cluster):
    answer = cluster.json("matrix", "--time", at(9), "--nodes", "cn[01-14]")
    assert (answer["by"], answer["names"]) == ("node", NODES[:14])
    assert len(answer["cells"]) > 70
    for row, column, _, distance in answer["cells"]:
        assert row < column
        assert distance == pytest.approx(0.5 if SLOW_NODE in (NODES[row], NODES[column]) else 0, abs=0.06)


def test_the_matrix_tells_a_failing_pair_from_one_that_was_not_measured(site):
    results = {"b": ["2,ok", "2,ok", ",crashed"], "c": ["2,ok", ",crashed", ",timed_out"]}
    load(site, "pairs.csv", "time,check,metric,unit,node,peer,value,outcome",
         [f"{at(hours=hour)},pairs,latency,us,a,{peer},{result}"
          for peer in results for hour, result in enumerate(results[peer])])
    assert [cell[:3] for cell in site.json("matrix")["cells"]] == [[0, 1, 2], [0, 2, None]]


def test_a_node_is_set_beside_its_group(cluster):
    answer = cluster.json("node", SLOW_NODE)
    assert (answer["group"], answer["switch"]) == ("low", "s1")
    distances = {measure["metric"]: measure["distance"] for measure in answer["measures"]}
    assert distances == pytest.approx({"latency": 0.5, "bandwidth": 0}, abs=0.04)
    (width,) = (fact for fact in answer["facts"] if fact["fact"] == "link.width")
    assert (width["value"], width["usual"], width["share"]) == ("2", "4", pytest.approx(1 / 14))


def test_curves_and_distributions_show_the_rare_wild_launch(cluster):
    curves = cluster.json("curves", "gather", "--stack", "one")["points"]
    assert {point["variant"]: (point["median"], point["max"]) for point in curves} == {
        "on": (5.05, 10000), "off": (121.2, 122.4)}
    measure = measure_id(cluster, "gather", "--stack", "one", "--variant", "on")
    answer = cluster.json("distribution", "--measure", measure)
    assert (answer["counts"][0], answer["counts"][-1], sum(answer["counts"])) == (12, 1, 13)
    assert (answer["edges"][0], answer["edges"][-1]) == pytest.approx((5, 10000))
    assert (answer["outcomes"]["ok"], answer["outcomes"]["timed_out"]) == (13, 1)


@pytest.mark.parametrize("day_count, per_day, placed", [(30, 200, True), (3, 2000, True), (3, 2000, False)])
def test_too_many_samples_are_read_as_an_even_spread(site, day_count, per_day, placed):
    """A crowd of measures after it leaves the first only a small share of the budget."""
    rows = [f"{at(day, seconds=number)},crowd,latency,0,{1 + number / per_day},us,{f'n{number}' * placed}"
            for day in range(day_count) for number in range(per_day)]
    rows += [f"{at()},crowd,wait,{size},1,us," for size in range(1, 300)]
    load(site, "crowd.csv", "time,check,metric,bytes,value,unit,node", rows)
    answer = site.json("curves", "crowd", "--since", at())
    assert answer["sampled"] and answer["points"][0]["count"] <= 2000
    assert answer["points"][0]["median"] == pytest.approx(1.5, abs=0.05)


@pytest.mark.parametrize("topology, grain, lines", [(True, "switch", 2), (False, "block", 120)])
def test_the_matrix_of_many_nodes_gathers_them(site, topology, grain, lines):
    if topology:
        site.write("topology.conf", "SwitchName=s1 Nodes=n[0-299]\nSwitchName=s2 Nodes=n[300-599]\n")
        site.configure({"cluster": {"topology": "topology.conf"}})
    load(site, "pairs.csv", "time,check,metric,value,unit,node,peer",
         [f"{at()},pairs,latency,2,us,n{number},n{number + 300}" for number in range(300)])
    answer = site.json("matrix")
    assert (answer["by"], len(answer["names"])) == (grain, lines)
    assert answer["cells"] == [[line, line + lines // 2, 2, 0] for line in range(lines // 2)]
