"""trend, compare, changes, mark and the dashboard's questions, on an invented cluster."""

import datetime
import random
import statistics

import pytest

from support.exports import exported
from support.site import Site

START = datetime.datetime(2024, 3, 1, tzinfo=datetime.timezone.utc)
NODES = [f"cn{number:02}" for number in range(1, 17)]
SLOW_NODE = "cn07"  # by half, from the first day
UPGRADE_DAY = 10  # when new firmware makes latency 20% higher everywhere
HEADER = "time,check,metric,bytes,value,unit,node,peer,nodes,stack,variant,outcome"


def at(days=0, **rest):
    return (START + datetime.timedelta(days, **rest)).strftime("%Y-%m-%dT%H:%M:%SZ")


def is_across(node, peer):
    return (node < "cn09") != (peer < "cn09")


def pair_samples():
    """Yields (time, metric, value, node, peer) for 20 days of six sweeps."""
    rng = random.Random(1)
    for sweep in range(20 * 6):
        order = rng.sample(NODES, len(NODES))
        for pair in zip(order[::2], order[1::2]):
            factor = (1.5 if SLOW_NODE in pair else 1) * (1.2 if sweep >= UPGRADE_DAY * 6 else 1)
            latency = (1.1 if is_across(*pair) else 1) * factor * rng.lognormvariate(0, 0.01)
            yield at(hours=4 * sweep), "latency", round(latency, 4), *pair
            yield at(hours=4 * sweep), "bandwidth", round(12000 * rng.lognormvariate(0, 0.01)), *pair


def sample_rows():
    for time, metric, value, node, peer in pair_samples():
        size, unit = (8, "us") if metric == "latency" else (1 << 20, "MB/s")
        yield f"{time},pairs,{metric},{size},{value},{unit},{node},{peer},,,,"
    for launch in range(12):
        for stack, variant, value in (("one", "on", 5), ("one", "off", 120), ("two", "on", 4)):
            result = f"{value * (1 + launch % 3 / 100)},us,,,cn[01-04],{stack},{variant},ok"
            yield f"{at(minutes=launch)},gather,latency,8,{result}"
    yield f"{at(minutes=12)},gather,latency,8,10000,us,,,cn[01-04],one,on,ok"
    yield f"{at(minutes=13)},gather,latency,8,,us,,,cn[01-04],one,on,timed_out"


def load(site, name, header, rows):
    site.run("import", "--no-judge", site.write(name, "\n".join([header, *rows]) + "\n"))


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("history"))
    site.write("topology.conf", "SwitchName=s1 Nodes=cn[01-08]\nSwitchName=s2 Nodes=cn[09-16]\n")
    site.configure({"builtin_checks": False, "cluster": {"topology": "topology.conf"},
                    "groups": {"low": {"nodes": "cn[01-14]"}, "high": {"nodes": "cn[15-16]"}}})
    facts = [f"{at()},{node},firmware,1" for node in NODES]
    facts += [f"{at(UPGRADE_DAY, minutes=-i)},{node},firmware,2" for i, node in enumerate(NODES)]
    facts += [f"{at()},{node},link.width,{2 if node == SLOW_NODE else 4}" for node in NODES]
    facts += [f"{at()},{node},serial,{node}" for node in NODES]
    load(site, "facts.csv", "time,node,fact,value", facts)
    load(site, "samples.csv", HEADER, sample_rows())
    assert site.run("mark", "new firmware", "--time", at(UPGRADE_DAY)).stdout == "1\n"
    return site


def series_of(site, *args):
    (series,) = site.json("trend", *args)["series"]
    return series


def verdicts(answer):
    """For each metric of the pairs, the verdict that both paths must share."""
    found = {(row["metric"], row["verdict"]) for row in answer["rows"]
             if row["check"] == "pairs" and row["group"] in (None, "low")}
    assert len(found) == len(dict(found)), found
    return dict(found)


def measure_id(site, *args):
    (measure,) = site.json("measures", *args)["measures"]
    return measure["id"]


def cohort_of(node, peer):
    groups = {"high" if end >= "cn15" else "low" for end in (node, peer)}
    return groups.pop() if len(groups) == 1 else "(mixed)", "across" if is_across(node, peer) else "same_switch"


@pytest.mark.parametrize("points, step_s", [(20, 86400), (120, 4 * 3600)])
def test_the_fleet_trend_keeps_groups_and_paths_apart(cluster, points, step_s):
    expected = {}
    for time, metric, value, *pair in pair_samples():
        if metric == "latency":
            period = time if step_s < 86400 else f"{time[:10]}T00:00:00Z"
            expected.setdefault(cohort_of(*pair), {}).setdefault(period, []).append(value)
    found = cluster.json("trend", "pairs", "--metric", "latency", "--points", points)["series"]
    assert [(series["group"], series["path"]) for series in found] == sorted(
        expected, key=lambda cohort: -sum(map(len, expected[cohort].values())))
    for series in found:
        periods = expected[series["group"], series["path"]]
        assert (series["step_s"], [point["time"] for point in series["points"]]) == (step_s, list(periods))
        for point, values in zip(series["points"], periods.values()):
            assert point["median"] == pytest.approx(statistics.median(values))
            assert (point["count"], point["min"], point["max"]) == (len(values), min(values), max(values))


@pytest.mark.parametrize("options, wanted", [
    (["--group", "low"], lambda *pair: cohort_of(*pair)[0] == "low"),
    (["--group", "(mixed)", "--path", "across"], lambda *pair: cohort_of(*pair) == ("(mixed)", "across")),
    (["--switch", "s1"], lambda *pair: min(pair) < "cn09"),
    (["--path", "same_switch", "--nodes", "cn03"], lambda *pair: "cn03" in pair and not is_across(*pair)),
])
def test_every_question_takes_the_same_samples_for_a_filter(cluster, options, wanted):
    count = sum(metric == "latency" and wanted(*pair) for _, metric, _, *pair in pair_samples())
    options = ["pairs", "--metric", "latency", "--since", at(), *options]
    assert len(exported(cluster, *options)) == count
    assert cluster.json("curves", *options)["points"][0]["count"] == count
    for points in (20, 120):
        assert count == sum(point["count"] for series in cluster.json("trend", *options, "--points", points)["series"]
                            for point in series["points"])


@pytest.mark.parametrize("points", [2, 7, 50, 500])
@pytest.mark.parametrize("scope", [[], ["--nodes", "cn[01-16]"]])
def test_points_bound_a_trend_and_lose_no_sample(cluster, points, scope):
    found = cluster.json("trend", "pairs", "--metric", "latency", "--points", points, *scope)["series"]
    assert all(1 <= len(series["points"]) <= points for series in found)
    assert sum(point["count"] for series in found for point in series["points"]) == 960


def test_a_quarter_hour_of_history_makes_a_trend(cluster):
    series = series_of(cluster, "gather", "--stack", "one", "--variant", "on")
    assert series["step_s"] <= 60
    assert [(point["count"], point["failed"]) for point in series["points"]] == [(1, 0)] * 13 + [(0, 1)]
    assert series["points"][-1]["median"] is None


@pytest.mark.parametrize("hostlist, nodes", [
    ("cn07", NODES[6:7]), ("cn[01-03]", NODES[:3]), ("cn[01-12]", NODES[:12])])
def test_a_trend_of_nodes_lists_each_of_their_samples_once(cluster, hostlist, nodes):
    since = at(2, hours=4)
    series = series_of(cluster, "pairs", "--metric", "latency", "--nodes", hostlist, "--since", since)
    listed = [(point["time"], point["value"], sorted([point["node"], point["peer"]]))
              for point in series["points"]]
    expected = [(time, value, sorted(pair)) for time, metric, value, *pair in pair_samples()
                if metric == "latency" and set(pair) & set(nodes) and time >= since]
    assert sorted(listed) == sorted(expected)
    assert [time for time, *_ in listed] == sorted(time for time, *_ in listed)


def test_a_collective_shows_once_in_the_trend_of_its_members_alone(cluster):
    for members in ("cn02", "cn[02-16]"):
        series = series_of(cluster, "gather", "--stack", "two", "--nodes", members)
        assert [point["nodes"] for point in series["points"]] == ["cn[01-04]"] * 12
    assert cluster.json("trend", "gather", "--nodes", "cn05")["series"] == []


def test_an_empty_period_points_to_older_samples(cluster):
    assert cluster.json("trend", "pairs", "--since", at(30)) == {"series": [], "older": at(hours=4 * 119)}


@pytest.mark.parametrize("period, span", [([], "20 d"), (["--since", at(2), "--until", at(7, hours=-1)], "5 d")])
def test_a_trend_says_how_long_it_is_and_not_how_old(cluster, period, span):
    assert f"  {span}  " in cluster.run("trend", "pairs", "--points", 20 - 15 * bool(period), *period).stdout


def test_the_terminal_shows_a_step_in_the_sparkline(cluster):
    lines = cluster.run("trend", "pairs", "--group", "low", "--path", "across").stdout.splitlines()
    bandwidth, latency = (line.split()[-1] for line in lines[1:])
    assert max(latency[:10]) <= "▄" < min(latency[10:])
    assert set(bandwidth) <= set("▄▅")


@pytest.mark.parametrize("operands", [["mark:1"], [f"time:..{at(UPGRADE_DAY)}", f"time:{at(UPGRADE_DAY)}.."]])
def test_compare_finds_the_upgrade_and_its_fact(cluster, operands):
    answer = cluster.json("compare", *operands, status=(1,))
    assert verdicts(answer) == {"latency": "worse", "bandwidth": "no_change"}
    worse = [row for row in answer["rows"] if row["verdict"] == "worse" and row["group"] == "low"]
    assert [row["path"] for row in worse] == ["same_switch", "across"]
    days = 7 if len(operands) == 1 else 10
    for row in worse:
        assert 1.15 < row["low"] < 1.2 < row["high"] < 1.25
        for side, first_day in (("a", UPGRADE_DAY - days), ("b", UPGRADE_DAY)):
            launches = {time for time, _, _, node, peer in pair_samples()
                        if at(first_day) <= time < at(first_day + days)
                        and cohort_of(node, peer) == ("low", row["path"])}
            assert row[side]["count"] == len(launches)
    assert answer["facts"] == [{"fact": "firmware", "a": "1", "b": "2", "nodes": "cn[01-16]"}]
    shown = cluster.run("compare", *operands, status=1).stdout
    assert "worse" in shown and "firmware" in shown


def test_an_improvement_or_a_small_change_is_no_finding(cluster):
    answer = cluster.json("compare", f"time:{at(12)}..", f"time:..{at(8)}", status=(0,))
    assert verdicts(answer)["latency"] == "better"
    assert (answer["facts"][0]["a"], answer["facts"][0]["b"]) == ("2", "1")
    answer = cluster.json("compare", "mark:1", "--min-change", "30%", status=(0,))
    assert verdicts(answer)["latency"] == "no_change"


def test_the_many_pairs_of_one_launch_are_too_little_data(cluster):
    answer = cluster.json("compare", *(f"time:{at(day)}..{at(day, hours=1)}" for day in (1, 15)), status=(1,))
    assert set(verdicts(answer).values()) == {"too_little_data"}


@pytest.mark.parametrize("others", ["cn[01-16]", "cn[01-06]"])
def test_a_slow_node_does_not_taint_the_side_it_is_compared_with(cluster, others):
    answer = cluster.json("compare", f"nodes:{others}", f"nodes:{SLOW_NODE}", "--check", "pairs",
                          "--metric", "latency", "--until", at(9), status=(1,))
    ratios = [row["ratio"] for row in answer["rows"] if row["group"] == "low"]
    assert ratios == pytest.approx([1.5, 1.5], abs=0.1)
    assert answer["facts"] == [{"fact": "link.width", "a": "4", "b": "2", "nodes": None}]


def test_stacks_and_variants_are_compared_like_for_like(cluster):
    (row,) = cluster.json("compare", "variant:on", "variant:off")["rows"]
    assert (row["stack"], row["verdict"], row["a"]["failed"]) == ("one", "worse", 1)
    assert row["ratio"] == pytest.approx(24, rel=0.02)
    (row,) = cluster.json("compare", "stack:one", "stack:two")["rows"]
    assert (row["variant"], row["verdict"]) == ("on", "better")


def test_many_comparisons_of_the_same_noise_find_nothing(site):
    rng = random.Random(2)
    load(site, "noise.csv", "time,check,metric,bytes,value,unit",
         [f"{at(hours=hour)},sweep,latency,{size},{rng.lognormvariate(0, 0.08)},us"
          for size in range(1, 151) for hour in range(40)])
    answer = site.json("compare", f"time:..{at(hours=20)}", f"time:{at(hours=20)}..", status=(0,))
    assert [row["verdict"] for row in answer["rows"]] == ["no_change"] * 150


@pytest.mark.parametrize("args, words", [
    (["trend", "pears"], "those with samples are"),
    (["trend", "pairs", "--nodes", "cn99"], "cn99"),
    (["export", "pears"], "those with samples are"),
    (["export", ""], 'no check ""'),
    (["export", "--nodes", "cm01"], "cm01"),
    (["export", "--facts", "--nodes", "cm01"], "cm01"),
    (["export", "--measure", "99"], "no measure 99"),
    (["incidents", "--nodes", "cm01"], "cm01"),
    (["jobs", "--nodes", "cm01"], "cm01"),
    (["compare", "mark:1", "--metric", "latancy"], 'no metric "latancy"'),
    (["compare", "mark:1", "--check", "gather", "--metric", "bandwidth"], "those with samples are latency"),
    (["compare", "mark:1", "--bytes", "1MB"], "1 MiB"),
    (["compare", "mark:1", "--stack", "three"], 'no stack "three"'),
    (["compare", "mark:1", "--variant", "of"], 'no variant "of"'),
    (["compare", "mark:1", "--rail", "mlx5_0"], "these samples have none"),
    (["compare", "nodes:,", "nodes:cn01"], "the list of nodes is empty"),
    (["compare", "nodes:cn01", "nodes: "], "the list of nodes is empty"),
    (["trend", "pairs", "--group", "gpu"], "gpu"),
    (["trend", "--switch", "s9"], "s9"),
    (["trend", "--path", "far"], "same_switch"),
    (["export", "--switch", "s1", "--group", "high"], "no node in common"),
    (["compare", "fact:firmware", "fact:firmware=2"], "with its value"),
    (["compare", "fact:firmwear=1", "fact:firmware=2"], "there are firmware"),
    (["compare", "fact:firmware=1", "fact:firmware=3"], "there are 1, 2"),
    (["compare", "group:low", "group:gpu"], "gpu"),
    (["trend", "--measure", "99"], "no measure 99"),
    (["trend", "pairs", "--points", "0"], "--points"),
    (["compare", "yesterday", "today"], "time:T1..T2"),
    (["compare", "stack:one"], "second operand"),
    (["compare", "stack:one", "variant:on"], "one kind"),
    (["compare", "stack:one", "stack:three"], "stack:three"),
    (["compare", "stack:one", "stack:two", "--stack", "one"], "--stack"),
    (["compare", "time:1d..7d", "time:1d.."], "must end after"),
    (["compare", "time:7d", "time:1d.."], "two times"),
    (["compare", "mark:9"], "no mark 9"),
    (["compare", "mark:1", "--min-change", "5"], "percentage"),
    (["mark", " "], "needs a text"),
    (["mark", "x" * 1001], "1000 bytes"),
    (["mark", "soon", "--time", "2999-01-01"], "future"),
    (["node", "cn99"], "cn99"),
])
def test_a_bad_question_gets_one_clear_sentence(cluster, args, words):
    assert words in cluster.refuses(*args)


def test_a_rollout_is_one_change_and_a_first_sighting_none(cluster):
    mark, rollout = cluster.json("changes")["changes"]
    assert (mark["id"], mark["text"], mark["nodes"]) == (1, "new firmware", None)
    assert (rollout["fact"], rollout["from"], rollout["to"]) == ("firmware", "1", "2")
    assert (rollout["nodes"], rollout["node_count"]) == ("cn[01-16]", 16)
    assert (rollout["time"], rollout["until"]) == (at(UPGRADE_DAY, minutes=-15), at(UPGRADE_DAY))
    assert cluster.json("changes", "--nodes", "cn03")["changes"][1]["nodes"] == "cn03"
    assert cluster.json("changes", "--since", at(11)) == {"total": 0, "changes": []}
    assert "1 older change left out" in cluster.run("changes", "--limit", 1).stdout


def test_a_mark_can_be_deleted_and_its_id_is_not_used_again(site):
    assert "r[1-2]" in site.run("mark", "recabled \x1b[31m", "--nodes", "r[1-2]").stderr
    assert site.sql("SELECT name FROM nodes") == []
    assert "\x1b" not in site.run("changes").stdout
    assert site.json("changes", "--nodes", "r2")["total"] == 1
    assert site.json("changes", "--nodes", "r3")["total"] == 0
    site.run("mark", "delete", 1)
    assert site.json("changes")["changes"] == []
    assert "no mark 1" in site.refuses("mark", "delete", 1)
    assert site.json("mark", "again")["id"] == 2


def test_a_mark_follows_a_renamed_node(site):
    load(site, "one.csv", "time,check,metric,value,unit,node", [f"{at()},c,latency,1,us,old"])
    site.run("mark", "reseated", "--nodes", "old")
    site.run("nodes", "rename", "old", "new")
    assert site.json("changes")["changes"][0]["nodes"] == "new"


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


@pytest.mark.parametrize("question, key", [
    ("trend", "series"), ("changes", "changes"), ("measures", "measures"),
    ("map", "names"), ("matrix", "cells"), ("curves", "points")])
def test_an_empty_install_answers_with_nothing(site, question, key):
    assert site.json(question)[key] == []


def test_a_check_that_has_yet_to_run_is_no_slip(site):
    assert site.json("trend", "pairs", "--metric", "latency")["series"] == []
    assert len(site.run("export").stdout.splitlines()) == 1


def test_http_gives_what_the_command_line_prints(cluster):
    daemon = cluster.serve()
    try:
        assert daemon.get("trend?check=pairs&nodes=cn01") == cluster.json("trend", "pairs", "--nodes", "cn01")
        assert daemon.get("compare?a=mark:1") == cluster.json("compare", "mark:1")
        mark = daemon.post("mark", text="by wire", nodes="cn01")
        assert daemon.post("mark/delete", id=mark["id"])["text"] == "by wire"
    finally:
        daemon.stop()


PERIODS = f"time:..{at(10)}", f"time:{at(10)}.."
BEFORE = {"same_switch": 1.0, "across": 1.5}


def load_paths(site, across_before, across_after, after=BEFORE, named_from=0, more=()):
    """Twenty daily launches of nine pairs, of which so many cross switches."""
    rng, rows = random.Random(2), []
    for day in range(20):
        across, levels = (across_before, BEFORE) if day < 10 else (across_after, after)
        crossing = rng.choice(across)
        for pair in range(9):
            path = "across" if pair < crossing else "same_switch"
            value = levels[path] * rng.lognormvariate(0, 0.01)
            rows.append(f"{at(day)},pairs,latency,a{pair},b{pair},{value:.4f},us,ok,"
                        f"{path if day >= named_from else ''}")
    load(site, "paths.csv", "time,check,metric,node,peer,value,unit,outcome,path", [*rows, *more])


def verdicts_by_path(site, status):
    return {row["path"]: row["verdict"] for row in site.json("compare", *PERIODS, status=(status,))["rows"]}


def test_more_pairs_across_switches_are_no_regression(site):
    load_paths(site, [2], [7])
    assert verdicts_by_path(site, 0) == {"same_switch": "no_change", "across": "no_change"}


def test_a_changing_mix_of_paths_hides_no_regression(site):
    load_paths(site, [4, 5], [4, 5], after={"same_switch": 1.05, "across": 1.575})
    assert verdicts_by_path(site, 1) == {"same_switch": "worse", "across": "worse"}


def test_a_slow_uplink_shows_though_few_pairs_cross_it(site):
    load_paths(site, [2], [2], after={"same_switch": 1.0, "across": 2.0})
    assert verdicts_by_path(site, 1) == {"same_switch": "no_change", "across": "worse"}
    assert site.run("compare", *PERIODS, status=1).stdout.endswith("+34% in pairs latency, across switches.\n")


def test_sides_with_no_path_in_common_get_no_verdict(site):
    load_paths(site, [0], [9])
    assert verdicts_by_path(site, 1) == {"same_switch": "too_little_data", "across": "too_little_data"}


def test_samples_from_before_the_topology_are_still_compared(site):
    load_paths(site, [2], [2], after={"same_switch": 1.2, "across": 1.8}, named_from=10)
    assert verdicts_by_path(site, 1) == {None: "worse"}


def test_failures_without_a_path_count_against_each(site):
    load_paths(site, [4], [4], more=[f"{at(day, hours=hour)},pairs,latency,a0,b0,,us,timed_out,"
                                     for day in range(10, 20) for hour in (1, 2, 3)])
    assert verdicts_by_path(site, 1) == {"same_switch": "worse", "across": "worse"}


def test_failing_launches_are_worse_though_the_rest_are_as_fast(site):
    results = {True: ",us,timed_out", False: "5,us,ok"}
    load(site, "hangs.csv", "time,check,metric,node,value,unit,outcome",
         [f"{at(day)},gather,latency,{node},{results[day >= 5 and number % 4 == 0]}"
          for day in range(10) for number, node in enumerate(NODES)])
    (row,) = site.json("compare", f"time:..{at(5)}", f"time:{at(5)}..", status=(1,))["rows"]
    assert (row["ratio"], row["a"]["count"], row["b"]["count"], row["b"]["failed"]) == (1, 80, 60, 20)


@pytest.mark.parametrize("dead_before, dead_after, shown", [(0, 4, "0% / 50%"), (1, 4, "12.5% / 50%"),
                                                            (0, 8, "0% / 100%")])
def test_six_launches_show_that_more_pairs_crash(site, dead_before, dead_after, shown):
    results = {True: ",us,crashed", False: "5,us,ok"}
    load(site, "crashes.csv", "time,check,metric,node,peer,value,unit,outcome",
         [f"{at(day)},pairs,{metric},a{pair},b{pair},{results[pair < (dead_before if day < 6 else dead_after)]}"
          for day in range(12) for pair in range(8) for metric in ("latency", "wait")])
    periods = f"time:..{at(6)}", f"time:{at(6)}.."
    for row in site.json("compare", *periods, status=(1,))["rows"]:
        assert (row["verdict"], row["a"]["failed_share"], row["b"]["failed_share"]) == (
            "worse", dead_before / 8, dead_after / 8)
    assert shown in site.run("compare", *periods, status=1).stdout


@pytest.mark.parametrize("tie", ["stack", "variant"])
def test_software_is_compared_by_the_facts_of_the_nodes_that_ran_it(site, tie):
    load(site, "facts.csv", f"time,node,fact,value,check,{tie}",
         [f"{at()},{node},path.within_node,{path},{check},{name}" for node in NODES
          for check, name, path in (("gather", "on", "shm"), ("gather", "off", "tcp"), ("pairs", "", "shm"))]
         + [f"{at()},,version,{version},,{name}" for name, version in (("on", 1), ("off", 2))]
         + [f"{at()},{node},serial,{node},," for node in NODES])
    load(site, "samples.csv", f"time,check,metric,value,unit,node,{tie}",
         [f"{at(1)},gather,latency,5,us,{node},{name}" for node in NODES[:3] for name in ("on", "off")])
    facts = site.json("compare", f"{tie}:on", f"{tie}:off")["facts"]
    assert [(fact["fact"], fact["a"], fact["b"]) for fact in facts] == [
        ("version", "1", "2"), ("path.within_node", "shm", "tcp")]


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


def test_compare_says_where_the_time_of_a_total_went(site):
    times = {"off": (5, 500, 300, 805), "on": (280, 500, 20, 800)}
    load(site, "overlap.csv", HEADER, [f"{at()},overlap,{metric},8,{value},us,,,,,{variant},"
                                       for variant, values in times.items()
                                       for metric, value in zip(("post", "compute", "wait", "total"), values)])
    (note,) = site.json("compare", "variant:off", "variant:on")["notes"]
    assert note.endswith("from 805 to 800 us: posting 275 us more, computing 0 us more, waiting 280 us less.")
