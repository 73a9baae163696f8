"""The questions that the dashboard draws from, and the report, on a small cluster whose answers are known."""

import itertools
import re

import pytest

from support.site import Site

NODES = [f"n{i}" for i in range(1, 13)]
BEFORE, AFTER = "2026-03-01T12:00:00Z", "2026-03-03T12:00:00Z"
HALF_SLOWER = pytest.approx(0.5, abs=0.02)  # the yardstick allows a node a little of its own past
CONFIGURATION = "cluster: {topology: topology.conf}\ngroups: {odd: {nodes: 'x[1-2]'}}\n"


def samples():
    """Twice as slow across switches as within one. From the second sweep on, n3 is 50% slower still."""
    yield "time,check,metric,bytes,unit,node,peer,value,outcome"
    for time, (a, b) in itertools.product((BEFORE, AFTER), itertools.combinations(NODES, 2)):
        value = 1 if (NODES.index(a) < 6) == (NODES.index(b) < 6) else 2
        yield f"{time},pairs,latency,8,us,{a},{b},{value * 1.5 if time == AFTER and 'n3' in (a, b) else value},ok"
    yield f"{AFTER},pairs,latency,8,us,x1,x2,9,ok"
    for i, node in enumerate(NODES[:11]):
        for size in (8, 1024):
            result = ",crashed" if node == "n11" else f"{10000 if i == 0 else size / 2},ok"
            yield f"{AFTER},allgather,latency,{size},us,{node},,{result}"


def facts():
    yield "time,node,check,variant,fact,value"
    for node in NODES:
        yield f"{BEFORE},{node},,,firmware,1.0"
        yield f"{BEFORE},{node},,,guid,{node}-guid"
        yield f"{BEFORE},{node},pairs,,path,shm"
        yield f"{BEFORE},{node},allgather,shm-on,path,shm"
        yield f"{BEFORE},{node},allgather,shm-off,path,tcp"
    yield "2026-03-02T12:00:00Z,n3,,,firmware,<b>2.0</b>"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("cluster"))
    site.write("topology.conf", "SwitchName=s1 Nodes=n[1-6]\nSwitchName=s2 Nodes=n[7-12]\n")
    site.configure(CONFIGURATION)
    files = [site.write(f"{rows.__name__}.csv", "\n".join(rows())) for rows in (facts, samples)]
    site.run("import", "--no-judge", *files)
    site.ids = {(row["check"], row["bytes"]): row["id"] for row in site.json("measures")["measures"]}
    return site


def column(answer, name):
    return dict(zip(answer["names"], answer[name]))


def test_the_map_holds_a_node_against_its_group_on_like_paths(cluster):
    answer = cluster.json("map")
    assert answer["measure"]["check"] == "pairs"
    assert answer["names"] == [*NODES, "x1", "x2"]
    assert column(answer, "distance") == {**dict.fromkeys(NODES, 0), "n3": HALF_SLOWER, "x1": None, "x2": None}
    assert answer["switches"][column(answer, "switch")["n7"]] == "s2"
    assert answer["groups"][column(answer, "group")["x1"]] == "odd"


def test_the_map_of_a_past_time_knows_nothing_later(cluster):
    answer = cluster.json("map", "--time", "2026-03-01T13:00:00Z")
    assert column(answer, "distance")["n3"] == 0
    assert column(answer, "age_s")["n3"] == 3600
    assert column(answer, "age_s")["x1"] is None


def test_the_map_tells_failed_from_unmeasured(cluster):
    answer = cluster.json("map", "--measure", cluster.ids["allgather", 8])
    assert [name for name, failed in column(answer, "failed").items() if failed] == ["n11"]
    assert column(answer, "value")["n12"] is None and column(answer, "age_s")["n12"] is None


def test_the_map_clears_a_node_whose_latest_partners_were_slow(site):
    slow, sound = NODES[:3], NODES[3:]
    pairs = [*itertools.combinations(sound, 2), *itertools.product(slow, sound[1:3]),
             *((node, "n4") for node in slow)]
    rows = [f"2026-03-01T12:{i:02}:00Z,pairs,latency,us,{a},{b},{2 if a in slow else 1}"
            for i, (a, b) in enumerate(pairs)]
    site.run("import", "--no-judge", site.write("s.csv", "\n".join(["time,check,metric,unit,node,peer,value", *rows])))
    assert column(site.json("map"), "distance") == {**dict.fromkeys(slow, 1), **dict.fromkeys(sound, 0)}


def test_a_bad_node_is_a_cross_in_the_matrix(cluster):
    answer = cluster.json("matrix", "--nodes", "n[1-12]")
    odd = [{answer["names"][i], answer["names"][j]} for i, j, _, distance in answer["cells"] if distance]
    assert len(answer["cells"]) == 66
    assert sorted(map(sorted, odd)) == sorted(sorted({"n3", other}) for other in NODES if other != "n3")


def test_a_node_differs_only_where_its_group_agrees(cluster):
    node = cluster.json("node", "n3")
    assert [(fact["fact"], fact["usual"]) for fact in node["facts"]
            if fact["usual"] not in (None, fact["value"])] == [("firmware", "1.0")]
    assert {fact["variant"]: fact["value"] for fact in node["facts"] if fact["fact"] == "path"} == {
        None: "shm", "shm-on": "shm", "shm-off": "tcp"}
    assert {measure["check"]: measure["distance"] for measure in node["measures"]} == {
        "pairs": HALF_SLOWER, "allgather": 0}
    assert "no node is called n99" in cluster.refuses("node", "n99")


def test_curves_and_distributions_keep_wild_and_failed_launches(cluster):
    points = cluster.json("curves", "allgather")["points"]
    assert [(point["bytes"], point["median"], point["failed"]) for point in points] == [(8, 4, 1), (1024, 512, 1)]
    answer = cluster.json("distribution", "--measure", cluster.ids["allgather", 8])
    assert (answer["counts"][0], answer["counts"][-1], sum(answer["counts"])) == (9, 1, 10)
    assert (answer["max"], answer["outcomes"]["crashed"]) == (10000, 1)


def test_a_new_install_has_empty_answers(site):
    for question, key in (("measures", "measures"), ("map", "names"), ("matrix", "cells"), ("curves", "points")):
        assert site.json(question)[key] == []


def test_a_report_of_an_old_history_is_not_empty_and_stands_alone(cluster):
    cluster.run("report", "report.html")
    page = (cluster.folder / "report.html").read_text()
    assert "firmware: 1.0 &rarr; &#60;b&#62;2.0&#60;/b&#62;" in page
    assert page.count("<svg") == 3
    assert not re.search(r"<script|src=|href=|url\(", page)


def test_a_report_says_why_it_cannot_be_written(site):
    assert "cannot write absent/report.html" in site.refuses("report", "absent/report.html")
    site.run("report", "report.html")
    assert "Nothing was measured in this period" in (site.folder / "report.html").read_text()
