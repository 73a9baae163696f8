"""What all questions about samples share: filters, refusals, empty answers and HTTP."""

import pytest

from support.exports import exported
from support.history import at, cluster_in, cohort_of, is_across, pair_samples


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    return cluster_in(tmp_path_factory.mktemp("history"))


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
