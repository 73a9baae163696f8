"""The gate's two doors, on this host. tests/cluster has it on a cluster, and tests/unit its verdicts."""

import pytest

from support.jobs import command_check, only_checks
from support.site import wait_for
from support.sweeps import incidents


@pytest.fixture
def host(site):
    """This host's name. What it measures is the file `value`."""
    site.write("value", "value 10\n")
    site.configure(only_checks(speed=command_check("cat value", scope="nodes"), stack=command_check("exit 1")))
    site.run("run", "speed")
    return site.json("nodes")["nodes"][0]["name"]


def test_a_slowdown_keeps_failing_however_often_it_is_verified(site, host):
    assert site.run("verify", host).stdout.startswith(f"pass:     {host}\nfail:     -\nuntested: -\n")
    site.write("value", "value 12\n")
    for _ in range(3):
        (line,) = site.json("verify", host, status=1)["fail_reasons"]
        assert line["reason"].endswith("12.0 against 10.0 us (+20%)")
    assert f"fail:     {host}" in site.run("requests", 3).stdout


def slow_until_told(site, runs=0):
    """Twelve good runs, then twice as slow until there is an incident, and for so many runs more."""
    for _ in range(11):
        site.run("run", "speed")
    site.write("value", "value 20\n")
    wait_for(lambda: site.run("run", "speed", status=(0, 1)) and states(site) == ["open"], "an incident", interval=0)
    for _ in range(runs):
        site.run("run", "speed", status=(0, 1))


def states(site):
    return [incident["state"] for incident in incidents(site)]


def test_a_fault_that_has_outlasted_the_health_before_it_still_fails(site, host):
    slow_until_told(site, runs=16)
    (line,) = site.json("verify", host, status=1)["fail_reasons"]
    assert line["reason"].endswith("20.0 against 10.0 us (+100%)") and states(site) == ["open"]


def test_a_mark_goes_by_its_id_or_its_text(site, host):
    mark = site.run("mark", "new BIOS").stdout.strip()
    site.write("value", "value 12\n")
    site.run("run", "speed", status=(0, 1))
    for spelling in (mark, f"mark:{mark}", "new BIOS"):
        assert "worse than before the mark" in site.run("verify", host, "--against", spelling, status=1).stdout


def test_a_check_that_fails_fails_its_node(site, host):
    (site.folder / "value").unlink()
    assert site.json("verify", host, status=1)["fail"] == host


def test_running_out_of_time_is_untested(site, host):
    site.configure(only_checks(speed=command_check("sleep 60", scope="nodes")))
    answer = site.json("verify", host, "--timeout", "500ms", status=1)
    assert answer["untested"] == host and answer["untested_reasons"][0]["reason"].startswith("timed out")


def test_over_http_it_answers_at_once_and_runs_in_a_pause(site, host):
    site.run("pause")
    daemon = site.serve()
    request = daemon.post("verify", nodes=host)
    assert request["state"] == "running"
    wait_for(lambda: daemon.get(f"requests?id={request['request']}")["requests"][0].get("pass") == host, "a pass")


def test_mistakes_are_refused_before_anything_runs(site, host):
    early = site.run("mark", "long ago", "--time", "30d").stdout.strip()
    assert "no node nowhere" in site.refuses("verify", "nowhere")
    assert "no mark" in site.refuses("verify", host, "--against", 99)
    assert "nothing was measured before" in site.refuses("verify", host, "--against", early)
    assert "stack check" in site.refuses("verify", host, "--check", "stack")
    assert "at most 512" in site.refuses("verify", "n[1-600]", "--all-pairs")
    assert "LIST" in site.refuses("verify")
    assert site.sql("SELECT count(*) FROM requests") == [(1,)]


def test_it_says_which_checks_it_ran_and_which_it_left_out(site, host):
    site.configure(only_checks(speed=command_check("cat value", scope="nodes"), stack=command_check("exit 1"),
                               other=command_check("echo value 1", scope="nodes"),
                               pair=command_check("echo value 1", layout="pairs")))
    answer = site.json("verify", host, "--check", "speed", status=0)
    assert answer["checks_run"] == ["speed"]
    reasons = {line["checks"]: line["reason"] for line in answer["checks_left_out"]}
    assert reasons.keys() == {"stack", "other", "pair"} and "--check" in reasons["pair"]
    assert "checks:   speed, other\nleft out:\n" in site.run("verify", host).stdout
    assert site.json("verify", host, "--check", "pair", status=0)["checks_run"] == ["pair"]


def test_a_floor_fails_a_node_that_was_never_better(site, host):
    checks = only_checks(speed=command_check("cat value", scope="nodes"))
    for floor, status in (("11us", 0), ("0.005ms", 1)):
        site.configure(checks | {"groups": {"cpu": {"nodes": host, "expect": {"speed": {"value": floor}}}}})
        printed = site.run("verify", host, status=status).stdout
    assert "worse than its group's `expect`: 10.0 against 5.00 us" in " ".join(printed.split())


def test_resume_needs_slurm(site, host):
    assert "needs Slurm" in site.refuses("verify", host, "--resume")
