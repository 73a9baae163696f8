"""The gate's two doors, on this host. tests/cluster has it on a cluster, and tests/unit its verdicts."""

import re
import subprocess
import time
from datetime import datetime, timedelta, timezone

import pytest

from support.incidents import database
from support.jobs import ALERTS_TO_A_FILE, alerts, await_alert, command_check, only_checks, samples
from support.pbs import Pbs
from support.site import wait_for
from support.sweeps import import_rows, incidents

COLUMNS = ["check", "stack", "metric", "unit", "node", "node_count", "ranks", "threads"]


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


def import_past(site, *periods):
    """Copies the host's one sample into the past, twice a day. Each period is (days, value), oldest first."""
    (row,) = samples(site)
    values = [value for days, value in periods for _ in range(2 * days)]
    lines = [",".join([f"{datetime.now(timezone.utc) - timedelta(hours=12 * (len(values) - i)):%FT%TZ}",
                       str(value + i % 3 / 20), *(row[column] for column in COLUMNS)])
             for i, value in enumerate(values)]
    import_rows(site, ",".join(["time", "value", *COLUMNS]), lines)


def states(site):
    return [incident["state"] for incident in incidents(site)]


@pytest.fixture
def slow_host(site):
    """Well for ten days, and twice as slow for the forty since."""
    site.write("value", "value 20\n")
    site.configure(only_checks(speed=command_check("cat value", scope="nodes"),
                               other=command_check("echo value 1", scope="nodes")) | ALERTS_TO_A_FILE)
    site.run("run", "speed")
    import_past(site, (10, 10), (40, 20))
    assert states(site) == ["open"]
    return site.json("nodes")["nodes"][0]["name"]


def test_a_fault_that_has_outlasted_the_health_before_it_fails_until_it_is_accepted(site, slow_host):
    (line,) = site.json("verify", slow_host, "--check", "other", status=1)["fail_reasons"]
    assert re.match(r"speed .* worse than it used to be: 20.0 against 10.\d us", line["reason"])
    assert states(site) == ["open"]
    site.run("accept", 1)
    site.run("verify", slow_host)
    site.write("value", "value 30\n")
    site.run("verify", slow_host, status=1)


def test_a_pass_closes_the_incident_so_that_the_end_of_a_silence_pages_nobody(site, slow_host):
    site.run("pause")
    site.run("silence", slow_host, "--for", "1h")
    site.serve()
    site.run("run", "speed", status=(0, 1))
    wait_for(lambda: site.sql("SELECT state FROM deliveries") == [("waiting",)], "the alert to be held")
    site.write("value", "value 10\n")
    assert site.json("verify", slow_host, "--check", "other", status=0)["checks_run"] == ["speed", "other"]
    assert states(site) == ["resolved"]
    site.run("silence", "--clear", 1)
    wait_for(lambda: site.sql("SELECT state FROM deliveries") == [("skipped",)] * 2, "both events to be dropped")
    site.run("rejudge")
    assert (states(site), alerts(site)) == (["resolved"], [])


def test_a_pass_closes_the_incident_of_a_counter_that_has_stopped_rising(site, host):
    with database(site) as db:
        db.executemany("INSERT INTO counters SELECT ?, id, 'mlx5_0.p1.symbol_error', 1, 50, 0"
                       " FROM nodes", [(time.time_ns() // 1000 - hours * 3600_000_000,) for hours in (1, 2, 3)])
    site.run("rejudge")
    assert states(site) == ["open"]
    site.run("verify", host)
    assert states(site) == ["resolved"]
    site.run("rejudge")
    assert states(site) == ["resolved"]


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


@pytest.mark.parametrize("family", ["pbs", "torque"])
def test_without_slurm_the_alert_of_a_drain_advises_the_schedulers_own_command(site, family):
    pbs = Pbs(site, family, nodes=["n1"])
    speed = command_check(f"cat {site.folder}/value", scope="nodes")
    site.configure(only_checks(speed=speed) | ALERTS_TO_A_FILE
                   | {"cluster": {"scheduler": family, "poll_every": "100ms"}, "drain": {"enabled": True}})
    site.write("value", "value 20\n")
    site.run("run")
    import_past(site, (10, 10), (2, 20))
    site.run("pause")
    site.serve()
    told = await_alert(site, "opened")["incident"]
    assert told["drained"] and "plumbline has drained n1" in told["summary"]
    assert pbs.calls("pbsnodes -o")
    way_back, *others = told["next"]
    assert way_back.startswith("pbsnodes -") and way_back.endswith(" n1 && plumbline verify n1")
    assert others and not any("verify" in command for command in others)
    site.run("rejudge")
    assert site.json("incidents")["incidents"][0]["next"] == told["next"]

    site.write("value", "value 10\n")
    site.shadow("plumbline", f'exec {" ".join(site.argv())} "$@"')
    subprocess.run(told["next"][0], shell=True, env=site.env, check=True)
    await_alert(site, "resolved")
    assert len(alerts(site)) == 2


def test_resume_needs_slurm(site, host):
    assert "needs Slurm" in site.refuses("verify", host, "--resume")
