"""What `compare` finds: changes, paths, failures, and the facts behind them."""

import random

import pytest

from support.history import HEADER, NODES, SLOW_NODE, UPGRADE_DAY, at, cluster_in, cohort_of, load, pair_samples


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    return cluster_in(tmp_path_factory.mktemp("history"))


def verdicts(answer):
    """For each metric of the pairs, the verdict that both paths must share."""
    found = {(row["metric"], row["verdict"]) for row in answer["rows"]
             if row["check"] == "pairs" and row["group"] in (None, "low")}
    assert len(found) == len(dict(found)), found
    return dict(found)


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


def test_compare_says_where_the_time_of_a_total_went(site):
    times = {"off": (5, 500, 300, 805), "on": (280, 500, 20, 800)}
    load(site, "overlap.csv", HEADER, [f"{at()},overlap,{metric},8,{value},us,,,,,{variant},"
                                       for variant, values in times.items()
                                       for metric, value in zip(("post", "compute", "wait", "total"), values)])
    (note,) = site.json("compare", "variant:off", "variant:on")["notes"]
    assert note.endswith("from 805 to 800 us: posting 275 us more, computing 0 us more, waiting 280 us less.")
