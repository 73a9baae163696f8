"""`trend`, on an invented cluster."""

import statistics

import pytest

from support.history import NODES, at, cluster_in, cohort_of, pair_samples


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    return cluster_in(tmp_path_factory.mktemp("history"))


def series_of(site, *args):
    (series,) = site.json("trend", *args)["series"]
    return series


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
