"""PBS Pro and Torque, through stand-in commands; and with them what any batch scheduler may do."""

import re
import subprocess

import pytest

from support.incidents import database
from support.jobs import (ALERTS_TO_A_FILE, await_alert, await_state, command_check, gated, only_checks, open_gate,
                          runs, samples, serve_one_job, starts)
from support.pbs import CPUS, Pbs
from support.site import wait_for


def batch(site, family="pbs", command=None, nodes=("n1", "n2"), **cluster):
    site.configure(only_checks(it=command_check(command or gated(site)))
                   | {"cluster": {"scheduler": family, "poll_every": "300ms", **cluster}})
    return Pbs(site, family, nodes)


def qdel(site, job="1.head"):
    subprocess.run(["qdel", job], env=site.env, check=True)


@pytest.mark.parametrize("family", ["pbs", "torque"])
def test_a_job_runs_on_the_nodes_that_are_in_service(site, family):
    pbs = batch(site, family, "echo $PLUMBLINE_NODES; echo value 1", ("n1", "n2", "n3"), submit_args=["-A", "o p"])
    subprocess.run(["pbsnodes", "-o", "-N" if family == "torque" else "-C", "bad cable", "n2"], env=site.env,
                   check=True)
    site.run("run")
    assert await_state(site, "done")["runs"][0]["stdout"].startswith("n1,n3\n")
    assert " -A o p " in pbs.calls("qsub")[0]
    assert "bad cable" in site.run("nodes").stdout


@pytest.mark.parametrize("fault, submissions", [("lose-answer", 1), ("lose-submission", 2)])
def test_a_submission_in_doubt_runs_exactly_once(site, fault, submissions):
    pbs = batch(site)
    pbs.start(fault)
    open_gate(site)
    site.run("run")
    assert (len(pbs.calls("qsub")), len(starts(site)), len(samples(site))) == (submissions, 1, 1)


def test_a_script_that_is_started_twice_measures_once(site):
    batch(site)
    open_gate(site)
    site.run("run")
    again = subprocess.run(["bash", f"{await_state(site, 'done')['folder']}/job.sh"], capture_output=True, text=True)
    assert "has run already" in again.stderr and len(starts(site)) == 1


def test_a_refusal_is_shown_in_the_scheduler_s_words(site):
    batch(site, submit_args=["-q", "nonesuch"])
    site.run("run", status=(1, 2))
    assert await_state(site, "failed")["reason"] == "qsub: Unknown queue"
    (failed,) = [finding for finding in site.json("doctor", status=1)["findings"] if finding["verdict"] == "failed"]
    assert "Unknown queue" in failed["detail"] and "submit_args" in failed["advice"]


def test_a_server_that_is_down_loses_no_job(site):
    pbs = batch(site)
    daemon = serve_one_job(site)
    await_state(site, "running")
    pbs.start("down")
    wait_for(lambda: "qstat: cannot connect" in daemon.log, "a failed poll")
    open_gate(site)
    await_state(site, "done")
    pbs.stop("down")
    wait_for(lambda: not site.sql("SELECT part FROM troubles"), "the trouble to end, though no job is left")

    pbs.start("down")
    daemon.post("run")
    wait_for(lambda: "qsub: cannot connect" in daemon.log, "a failed submission")
    pbs.stop("down")
    await_state(site, "done", number=2)
    assert len(starts(site)) == len(samples(site)) == 2


@pytest.mark.parametrize("family, words", [("pbs", "removed from the queue"), ("torque", "deleted from the queue")])
def test_a_job_that_is_deleted_from_the_queue_fails(site, family, words):
    batch(site, family).start("hold")
    serve_one_job(site)
    await_state(site, "queued")
    qdel(site)
    assert words in await_state(site, "failed")["reason"]


def test_a_job_that_is_ended_from_outside_keeps_what_it_measured_and_blames_no_node(site):
    batch(site, command=f"if mkdir first; then echo value 1; else {gated(site)}; fi")
    site.config.write_text(site.config.read_text().replace("  it:\n", "  it:\n    launches: 2\n"))
    serve_one_job(site)
    wait_for(lambda: starts(site), "the second launch")
    qdel(site)
    assert "cut short" in await_state(site, "failed")["reason"]
    assert [row["outcome"] for row in samples(site)] == ["ok"]


def test_a_run_that_times_out_in_the_queue_takes_its_job_along(site):
    pbs = batch(site)
    pbs.start("hold")
    site.run("run", "--timeout", "5s", status=(1, 2))  # time to submit, on a busy host too
    await_state(site, "cancelled")
    assert pbs.calls("qdel") == ["qdel 1.head.example"]


def test_a_run_that_waits_asks_the_scheduler_no_more_often_than_is_allowed(site):
    pbs = batch(site, command="sleep 1.2; echo value 1", poll_every="1h")
    site.run("run")
    assert len(pbs.calls("qstat")) == 1


def test_the_queue_is_capped_and_one_listing_serves_all_jobs(site):
    pbs = batch(site, max_queued_jobs=12, poll_every="500ms")
    pbs.start("hold")
    daemon = serve_one_job(site)
    for _ in range(14):
        daemon.post("run")
    wait_for(lambda: len(pbs.calls("qsub")) == 12, "twelve submissions")
    before = len(pbs.calls())
    wait_for(lambda: sum(call == "pbsnodes -a" for call in pbs.calls()[before:]) >= 3, "three node listings")
    calls = pbs.calls()[before:]
    assert set(calls) == {"qstat -f", "pbsnodes -a"}
    assert calls.count("qstat -f") <= 2 * calls.count("pbsnodes -a") + 2


def test_the_thread_count_that_pbs_sets_is_not_taken_for_the_number_of_cores(site):
    def cores():
        site.run("run")
        return runs(site)[-1]["stdout"]

    command = "echo $PLUMBLINE_RANKS_PER_NODE $OMPI_MCA_mpi_yield_when_idle; echo value 1"
    checks = only_checks(it=command_check(command, ranks_per_node="all", node_count=1))
    site.configure(checks)
    without_pbs = cores()
    Pbs(site, "pbs")
    site.configure(checks | {"cluster": {"scheduler": "pbs", "poll_every": "300ms"}})
    assert cores() == without_pbs


def test_jobs_that_wait_for_any_nodes_name_different_ones_while_there_are_some(site):
    pbs = batch(site, "torque", nodes=("n1", "n2", "n3", "n4"))
    pbs.occupy("n1", "n2", "n3", "n4")
    daemon = serve_one_job(site)
    daemon.post("run")
    daemon.post("run")
    wait_for(lambda: len(pbs.calls("qsub")) == 3, "three submissions")
    assert [re.search(r"nodes=(\S+)", call)[1] for call in pbs.calls("qsub")] == [
        f"n{first}:ppn={CPUS}+n{first + 1}:ppn={CPUS}" for first in (1, 3, 1)]


def two_groups(site, queue, **cluster):
    """The group `gpu` has most nodes, and its jobs go to this queue."""
    pbs = Pbs(site, "pbs", ["c1", *(f"g{number}" for number in range(1, 9))])
    site.configure({
        "cluster": {"scheduler": "pbs", "poll_every": "100ms", "budget": "unlimited", "max_job_nodes": 1, **cluster},
        "groups": {"gpu": {"nodes": "g[1-8]", "submit_args": ["-q", queue]}}, "watch": {"patience": "1s"},
        **only_checks(it=command_check("echo value 1", scope="nodes", layout="each", every="1s")), **ALERTS_TO_A_FILE})
    return pbs


def test_a_group_at_its_limit_holds_up_no_other_and_goes_on_when_there_is_room(site):
    pbs = two_groups(site, "small", max_queued_jobs=2)
    pbs.start("full")
    site.serve()
    wait_for(lambda: len(samples(site)) >= 2 and any("-q small" in call for call in pbs.calls()), "the other group")
    assert {row["node"] for row in samples(site)} == {"c1"}
    assert "would exceed" in str(site.json("status", status=(0, 1))["problems"])
    assert not site.sql("SELECT 1 FROM jobs WHERE state = 'failed'")
    pbs.stop("full")
    wait_for(lambda: {row["node"] for row in samples(site)} > {"c1"}, "the group to be measured")
    assert not site.sql("SELECT part FROM troubles")


def test_a_group_that_is_always_refused_is_told_of_until_it_is_gone(site):
    two_groups(site, "nonesuch")
    site.serve()
    await_alert(site, "opened", "in the group gpu: qsub: Unknown queue")
    wait_for(lambda: samples(site), "the other group")
    site.run("nodes", "retire", "g[1-8]")
    await_alert(site, "resolved", "in the group gpu")


def test_a_wish_to_measure_any_nodes_again_waits_for_busy_ones(site):
    pbs = Pbs(site, "pbs", ("n1", "n2", "n3"))
    pbs.occupy("n1", "n2", "n3")
    site.configure({"cluster": {"scheduler": "pbs", "budget": "unlimited"},
                    **only_checks(it=command_check("echo value 1", scope="nodes", layout="each"))})
    site.run("pause")
    daemon = site.serve()
    wait_for(lambda: daemon.get("nodes")["nodes"], "the daemon to list the nodes")
    with database(site) as db:
        db.execute("INSERT INTO wishes (time, check_name, stack, nodes, reason) VALUES (1, 'it', '', '', 'a step')")
    site.run("resume")
    wait_for(lambda: site.sql("SELECT count(*) FROM jobs WHERE purpose = 'confirm'") == [(2,)], "jobs to confirm")
