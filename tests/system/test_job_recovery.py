"""No job is lost, run twice or counted twice, whatever happens to the daemon or the job."""

import os
import random
import signal
import time
from contextlib import suppress
from pathlib import Path

import pytest

from support.jobs import (ALERTS_TO_A_FILE, alerts, await_state, command_check, gated, leftovers, only_checks,
                          open_gate, preload, processes_with, samples, starts)
from support.site import SOAK, wait_for


def start_gated_job(site):
    site.configure(only_checks(it=command_check(gated(site))))
    daemon = site.serve()
    wait_for(lambda: starts(site), "the job to start")
    return daemon


def count(site, state):
    return site.sql("SELECT count(*) FROM jobs WHERE state = ?", state)[0][0]


def test_a_job_outlives_a_killed_daemon_and_is_adopted(site):
    start_gated_job(site).kill()
    site.serve()
    await_state(site, "running")
    open_gate(site)
    assert await_state(site, "done")["outcomes"]["ok"] == 1
    assert len(starts(site)) == len(set(starts(site)))


def test_a_clean_stop_ends_the_running_job(site):
    start_gated_job(site).stop()
    assert not leftovers(site)
    site.serve()
    assert "stopped" in await_state(site, "cancelled")["reason"]
    assert not samples(site)


def test_a_job_that_is_killed_outright_fails_and_leaves_no_process(site):
    site.env["TMPDIR"] = str(site.folder)  # it cannot remove its scratch folder
    start_gated_job(site)
    ((folder, token),) = site.sql("SELECT folder, token FROM jobs WHERE id = 1")
    for pid in processes_with("cmdline", f"{folder}/job.sh"):
        with suppress(ProcessLookupError):  # a subshell may have ended since
            os.kill(pid, signal.SIGKILL)
    assert "cut short" in await_state(site, "failed")["reason"]
    wait_for(lambda: not processes_with("environ", token), "the launch to be killed")


@pytest.mark.parametrize("name, content", [("journal", "start\tnoon\tn1\n"), ("attempts-to-read", "\n" * 4)])
def test_a_job_that_cannot_be_read_is_set_aside_and_the_next_is_not_held_up(site, name, content):
    start_gated_job(site)
    with Path(site.sql("SELECT folder FROM jobs WHERE id = 1")[0][0], name).open("a") as damaged:
        damaged.write(content)
    open_gate(site)
    assert "set aside" in await_state(site, "failed")["reason"]
    site.run("run")
    assert samples(site)


def test_two_jobs_never_share_a_node(site):
    command = "mkdir alone && sleep 0.1 && rmdir alone && echo value 1"
    site.configure(only_checks(a=command_check(command, every="1s"), b=command_check(command, every="1s")))
    daemon = site.serve()
    for _ in range(4):
        daemon.post("run")
    wait_for(lambda: count(site, "done") >= 8, "eight jobs")
    assert site.sql("SELECT DISTINCT outcome FROM runs") == [("ok",)]


class Episodes:
    """Makes a check twice as slow until an incident opens, and then sound until it is resolved."""

    STEADY_RUNS = 25  # five jobs: after only three, a doubling must last for minutes to outweigh load

    def __init__(self, site):
        self.site = site
        self.count = 0
        self.steady_from = 0
        self.set_value(1)

    def set_value(self, value):
        self.site.write("next-value", f"value {value}\n").replace(self.site.folder / "value")

    def states(self):
        """Of each episode so far. One that comes soon after another opens the same incident again."""
        events = [event for (event,) in self.site.sql("SELECT event FROM events")]
        return ["resolved"] * events.count("resolved") + ["open"] * (events.count("opened") - events.count("resolved"))

    def advance(self, may_begin=True):
        """Returns whether all that began is over."""
        states, runs = self.states(), self.site.sql("SELECT count(*) FROM runs")[0][0]
        is_over = states == ["resolved"] * self.count
        if "open" in states:
            self.set_value(1)
            self.steady_from = runs
        elif is_over and may_begin and runs >= self.steady_from + self.STEADY_RUNS:
            self.set_value(2)
            self.count += 1
        return is_over


@pytest.mark.soak
def test_seeded_kills_lose_and_double_no_job_incident_or_alert(site):
    check = command_check("echo $PLUMBLINE_RUN >>starts; cat value", every="1s", launches=5)
    # It is slow to answer, so that some kills come between an alert's arrival and its receipt.
    site.configure(only_checks(it=check) | {"notify": {"file": {"command": "cat >>alerts; sleep 0.2"}}})
    episodes, chance, kills = Episodes(site), random.Random(9), 0
    while kills < (200 if SOAK else 10) or not episodes.count or len(episodes.states()) < episodes.count:
        daemon = site.serve()
        if not site.sql("SELECT 1 FROM requests WHERE ended IS NULL"):
            daemon.post("run")
        time.sleep(chance.uniform(0, 0.6))
        daemon.kill()
        kills += 1
        # Ten incidents in a minute would be a storm, whose alerts are held back.
        episodes.advance(may_begin=episodes.count <= (kills // 25 if SOAK else 0) and kills < 200)
        assert kills < 400, episodes.states()

    site.serve()
    wait_for(lambda: episodes.advance(may_begin=False), "the last incident to be resolved")
    site.run("pause")
    wait_for(lambda: not site.sql("SELECT 1 FROM jobs WHERE finished IS NULL"), "the jobs to end")
    assert count(site, "failed") == 0
    done = [token for (token,) in site.sql("SELECT token FROM jobs WHERE state = 'done'")]
    assert sorted(start.split(".")[0] for start in starts(site)) == sorted(done * 5)
    assert len(samples(site)) == site.sql("SELECT count(*) FROM runs")[0][0] == 5 * len(done)

    def events():
        return {(alert["event_id"], alert["incident"]["id"], alert["event"]) for alert in alerts(site)}

    wait_for(lambda: len(events()) >= 2 * episodes.count, "the alerts")
    assert [event[1:] for event in sorted(events())] == [(1, "opened"), (1, "resolved")] * episodes.count
    print(f"{kills} kills: {len(done)} jobs, {episodes.count} faults and {len(events())} alerts, each once;"
          f" {len(alerts(site)) - len(events())} alerts sent again under their ids")


def step_clock(site, offset_s):
    (site.folder / "next-clock").symlink_to(str(offset_s))
    (site.folder / "next-clock").replace(site.folder / "clock")


@pytest.mark.parametrize("offset_s", [30 * 86400, -30 * 86400], ids=["forward", "back"])
def test_a_step_of_the_clock_ends_no_job_stops_no_check_and_pages_nobody(site, offset_s):
    site.configure(only_checks(it=command_check(gated(site), every="1s")) | ALERTS_TO_A_FILE)
    preload(site, "clock")
    open_gate(site)
    daemon = site.serve()
    await_state(site, "done")
    (site.folder / "gate").unlink()
    await_state(site, "running", number=2)
    step_clock(site, offset_s)
    wait_for(lambda: "the clock was stepped" in daemon.log, "the step to be noticed")
    open_gate(site)
    assert await_state(site, "done", number=2)["duration_s"] < 3600
    await_state(site, "done", number=4)
    assert site.sql("SELECT DISTINCT outcome FROM runs") == [("ok",)]
    assert site.json("nodes")["nodes"][0]["coverage"] == "fresh"
    assert not alerts(site)


def test_a_slowdown_is_found_after_a_clock_that_ran_ahead_is_put_right(site):
    site.configure(only_checks(it=command_check("cat value", every="1s", launches=5)))
    preload(site, "clock")
    episodes = Episodes(site)
    step_clock(site, 30 * 86400)
    site.serve()
    await_state(site, "done")
    step_clock(site, 0)
    wait_for(lambda: episodes.advance() and episodes.states(), "an incident to open and be resolved")


def columns_with_times_after(site, time_s):
    tables = [name for (name,) in site.sql("SELECT name FROM sqlite_master WHERE type = 'table'")]
    return [f"{table}.{column}" for table in tables if table not in ("daemon", "coverage")  # rewritten all the time
            for (column,) in site.sql("SELECT name FROM pragma_table_info(?) WHERE name <> 'seed'", table)
            if site.sql(f'SELECT 1 FROM {table} WHERE "{column}" + 0 BETWEEN ? AND ?', time_s * 1e6, time_s * 2e6)]


def test_a_clock_that_runs_a_year_ahead_deletes_nothing_and_leaves_nothing_in_the_future(site):
    check = command_check("echo value 1; cat firmware", every="1s", facts={"firmware": "version (.*)"})
    site.configure(only_checks(it=check) | {"retention": "30d"})
    preload(site, "clock")

    def measure_with(firmware, offset_s):
        step_clock(site, offset_s)
        site.write("firmware", f"version {firmware}\n")
        wait_for(lambda: site.sql("SELECT 1 FROM fact_view WHERE value = ?", firmware), f"firmware {firmware}")

    daemon = site.serve()
    for firmware, offset_s in (("a", 0), ("b", 365 * 86400), ("c", 0)):
        measure_with(firmware, offset_s)
    site.run("pause")
    daemon.stop()
    assert [row[0] for row in site.sql("SELECT value FROM fact_view WHERE fact = 'firmware' ORDER BY time, value")
            ] == ["a", "b", "c"]
    assert site.sql("SELECT count(*) FROM sample_view") == site.sql("SELECT count(*) FROM runs WHERE outcome = 'ok'")
    assert site.sql("SELECT max(time) <= strftime('%Y-%m-%dT%H:%M:%SZ') FROM sample_view") == [(1,)]
    assert columns_with_times_after(site, time.time() + 86400) == []


@pytest.mark.parametrize("limit", [{"spool_max": "1KiB"}, {"spool_keep": "1ms"}])
def test_the_spool_is_pruned_but_the_output_of_failures_is_kept(site, limit):
    check = command_check("echo value $V; exit $V", variants={"good": {"env": {"V": 0}}, "bad": {"env": {"V": 1}}})
    site.configure(only_checks(it=check) | {"cluster": limit})
    foreign = site.write("state/spool/1-somebody/job.sh", "")
    for _ in range(3):
        site.run("run", status=(0, 1))
    assert not [folder for (folder,) in site.sql("SELECT folder FROM jobs WHERE id < 3") if Path(folder).exists()]
    assert foreign.exists()
    kept = {run["variant"]: run["stdout"] for run in await_state(site, "done")["runs"]}
    assert kept == {"good": None, "bad": "value 1\n"}


def footprint(site, daemon):
    """The least of many readings, since a pass of the judge takes a megabyte and gives it back."""
    process, readings = Path(f"/proc/{daemon.process.pid}"), []
    for _ in range(200):
        memory = int(process.joinpath("status").read_text().split("RssAnon:")[1].split()[0])
        readings.append((memory, len(os.listdir(process / "fd"))))
        time.sleep(0.01 if SOAK else 0)
    return {
        "memory KiB": min(memory for memory, _ in readings),
        "descriptors": min(descriptors for _, descriptors in readings),
        "WAL KiB": (site.state / "plumbline.db-wal").stat().st_size // 1024,
        "spool folders": len(os.listdir(site.state / "spool")),
    }


@pytest.mark.soak
def test_many_real_runs_grow_nothing(site):
    total = 10_000 if SOAK else 60
    shell = command_check("echo value 1", every="1s", launches=20 if SOAK else 10)
    mpi = {"pattern": "latency", "sizes": [8], "rounds": 1, "every": "5s"}
    site.configure(only_checks(shell=shell, mpi=mpi) | {"cluster": {"spool_max": "2MiB" if SOAK else "100KiB"}})
    daemon = site.serve()

    def footprint_after(runs):
        wait_for(lambda: site.sql("SELECT count(*) FROM runs")[0][0] >= runs, f"{runs} runs", timeout=total + 60,
                 interval=0.5)
        return footprint(site, daemon)

    early, late = footprint_after(total // 2), footprint_after(total)
    print(f"after {total // 2} runs: {early}\nafter {total} runs: {late}")
    assert late["descriptors"] <= early["descriptors"] + 2
    assert late["spool folders"] <= early["spool folders"] + 2
    assert late["WAL KiB"] <= 8192
    if SOAK:  # SQLite's page cache is still filling, and a short run also warms up
        assert late["memory KiB"] <= early["memory KiB"] + 512
