"""plumbline does not say that all is well when it could not know, or could not tell."""

import fcntl
import random
import shlex
import signal
import socket
import subprocess

import pytest

from support.idle_slurm import IdleSlurm
from support.incidents import database, open_incident
from support.jobs import ALERTS_TO_A_FILE, await_alert, await_state, command_check, only_checks
from support.site import wait_for
from support.sweeps import NODES, import_nodes, import_rows, incidents, when

CHECKS = only_checks(one=command_check("echo value 1", scope="nodes"))
HOST = socket.gethostname().split(".")[0]
IMPATIENT = {"watch": {"patience": "200ms"}}


def test_a_dead_daemon_is_not_ok_unless_the_site_measures_by_hand(site):
    site.configure(CHECKS | ALERTS_TO_A_FILE)
    daemon = site.serve()
    wait_for(lambda: daemon.get("status")["health"] == "ok", "a first measurement")
    daemon.kill()
    site.run("run")
    assert "The daemon is not running." in site.run("status", "--nagios", status=1).stdout
    site.configure(CHECKS)
    site.run("status", "--nagios")


def test_a_frozen_daemon_is_not_ok(site):
    site.configure(CHECKS)
    site.run("run")
    daemon = site.serve()
    wait_for(lambda: daemon.get("status")["health"] == "ok", "the daemon")
    with open(site.state / "write.lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        daemon.process.send_signal(signal.SIGSTOP)
    try:
        with database(site) as db:
            db.execute("UPDATE daemon SET turned = turned - 3600000000")
            db.execute("UPDATE notes SET value = value - 3600000000 WHERE key = 'cycle.seen'")
        assert "has done nothing since" in site.run("status", "--nagios", status=1).stdout
    finally:
        daemon.kill()


def slurm_of(site, node_count, **sections):
    site.configure({"cluster": {"scheduler": "slurm", "poll_every": "20ms"}, **CHECKS, **sections})
    return IdleSlurm(site, node_count)


def test_a_dead_pager_and_vanished_nodes_are_told_to_the_channel_that_works(site):
    notify = ALERTS_TO_A_FILE["notify"] | {"pager": {"command": "test -e mended"}}
    slurm = slurm_of(site, 4, notify=notify, **IMPATIENT)
    open_incident(site)
    daemon = site.serve()
    wait_for(lambda: daemon.get("status")["coverage"]["nodes"] == 4, "the nodes")
    (slurm.folder / "nodes").write_text("cn00000|idle|none|batch*\ncn00001|idle|none|batch*\n")
    await_alert(site, "opened", "do not reach the channel pager")
    (command,) = await_alert(site, "opened", "no longer lists 2 nodes")["incident"]["next"]
    assert daemon.request("/healthz")[0] == 503

    site.write("mended", "")
    site.run(*shlex.split(command)[1:])
    await_alert(site, "resolved", "pager")
    await_alert(site, "resolved", "no longer lists")


def test_a_waiting_job_outlasts_an_empty_listing_and_is_cancelled_if_it_shows_too_late(site):
    slurm = slurm_of(site, 1)
    site.write("slurm/bin/scancel", f'#!/bin/sh\necho "$@" >>{slurm.folder}/cancelled\n', 0o755)
    daemon = site.serve()
    job = await_state(site, "queued")
    site.run("pause")
    queue = slurm.folder / "queue"
    listing, polls = queue.read_text(), slurm.calls().count("squeue")
    queue.write_text("")
    wait_for(lambda: slurm.calls().count("squeue") > polls + 8, "some polls", interval=0.01)
    assert site.sql("SELECT state, ended FROM jobs WHERE id = 1") == [("queued", None)]

    await_state(site, "failed")
    queue.write_text(listing)
    daemon.post("run")  # the queue is polled only while a job is in flight
    cancelled = slurm.folder / "cancelled"
    wait_for(lambda: cancelled.exists() and job["scheduler_id"] in cancelled.read_text().split(), "scancel")


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_backup_leaves_no_draft(site, ending):
    site.run("mark", "a")
    with database(site) as db:
        db.execute("INSERT INTO notes VALUES ('ballast', zeroblob(30000000))")
    backup = subprocess.Popen(site.argv("backup", "monday.db"), cwd=site.folder, env=site.env,
                              preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    wait_for(lambda: list(site.folder.glob("monday.db*")), "the draft", interval=0.001)
    backup.send_signal(ending)
    backup.wait()
    if ending == signal.SIGKILL:
        site.run("backup", "tuesday.db")
    assert not list(site.folder.glob("*day.db?*"))


def test_a_mark_in_the_year_26_is_refused(site):
    assert "0026-03-03" in site.refuses("mark", "a", "--time", "0026-03-03")


def test_a_node_with_another_adapter_stays_in_its_group_but_not_one_with_another_cpu(site):
    hardware = {"n1": ("a", "x"), "n2": ("a", "x"), "n3": ("a", "y"), "n4": ("b", "x")}
    site.run("import", site.write("facts.csv", "time,node,fact,value\n" + "".join(
        f"2026-01-01,{node},cpu.model,{cpu}\n2026-01-01,{node},mlx5_0.model,{adapter}\n"
        for node, (cpu, adapter) in hardware.items())))
    assert [node["group"] for node in site.json("nodes")["nodes"]] == ["a + x", "a + x", "a + x", "b + x"]


def test_the_one_node_that_has_told_no_hardware_is_measured_with_the_others(site):
    slurm_of(site, 3)
    site.run("pause")
    site.run("import", site.write("facts.csv", "time,node,fact,value\n" + "".join(
        f"2026-01-01,cn0000{number},cpu.model,a\n" for number in range(2))))
    daemon = site.serve()
    wait_for(lambda: len(daemon.get("nodes")["nodes"]) == 3, "the nodes")
    assert [node["group"] for node in site.json("nodes")["nodes"]] == ["a"] * 3


def test_a_node_that_is_paired_with_itself_is_not_fresh(site):
    site.configure({"cluster": {"nodes": f"{HOST},elsewhere"}, "groups": {"lone": {"nodes": HOST}},
                    **only_checks(pairs=command_check("echo value 1", scope="nodes", layout="pairs"))})
    site.run("run", "--nodes", HOST)
    (node,) = site.json("nodes", HOST)["nodes"]
    assert node["coverage"] == "pending" and "no partner" in str(node)


def test_a_node_that_loses_what_half_the_nodes_gained_is_told(site):
    def slowness(sweep, node):
        return 1 if sweep < 12 or node in NODES[:8] else 0.9 if node == "n10" and sweep >= 72 else 0.6

    import_nodes(site, range(90), slowness)
    assert [(incident["culprit"], incident["began"]) for incident in incidents(site)] == [("n10", when(72))]


@pytest.mark.parametrize("slow", "1234")
@pytest.mark.parametrize("first", ["12 34", "34 12", "13 24"])
def test_one_of_four_nodes_that_is_slow_in_the_very_first_samples_sets_no_level(site, first, slow):
    pairs = f"{first} {first} {'13 24 34 23 14 12 ' * 7}".split()
    import_rows(site, "time,check,metric,unit,node,peer,value",
                [f"{when(job / 16)},pairs,bandwidth,MB/s,n{a},n{b},{(76 if slow in a + b else 108) + job % 3}"
                 for job, (a, b) in enumerate(pairs)])
    assert [(incident["culprit"], incident["state"]) for incident in incidents(site)] == [(f"n{slow}", "open")]


@pytest.mark.parametrize("reruns", ["24 13", "13 24", "23 24 13"])
def test_a_suspects_re_runs_set_no_level_for_a_path_that_is_new(site, reruns):
    topology = site.write("topology.conf", "SwitchName=s1 Nodes=n[1-2]\nSwitchName=s2 Nodes=n[3-4]\n")
    site.configure({"cluster": {"topology": str(topology)}})
    pairs = f"12 34 12 34 {reruns} 34 12 12 34 {'13 24 34 23 14 ' * 4}".split()
    import_rows(site, "time,check,metric,unit,node,peer,value",
                [f"{when(job / 16)},pairs,bandwidth,MB/s,n{a},n{b},{(24 if '2' in a + b and job else 108) + job % 3}"
                 for job, (a, b) in enumerate(pairs)])
    assert [(incident["culprit"], incident["state"]) for incident in incidents(site)] == [("n2", "open")]


@pytest.mark.parametrize("seed", range(3))
def test_a_step_for_all_blames_no_node_whose_partners_are_on_an_unknown_other_leaf(site, seed):
    draw, rows = random.Random(seed), []
    for job in range(90):
        for _ in range(3):
            order = draw.sample(range(16), 16 if job < 60 or job % 6 == 0 else 4)
            for a, b in zip(order[::2], order[1::2]):
                slowness = (1.2 if a // 8 != b // 8 else 1) * (1.3 if job >= 60 else 1) * draw.gauss(1, 0.015)
                time = when(job if job <= 60 else 60 + (job - 60) / 16)
                rows.append(f"{time},pairs,latency,us,{NODES[a]},{NODES[b]},{1.5 * slowness:.4f}")
    import_rows(site, "time,check,metric,unit,node,peer,value", rows)
    assert [incident["scope"] for incident in incidents(site)] == ["cluster"]
