"""`verify --resume` under real Slurm: drained nodes, a reservation, and what is left afterwards."""

import json
import signal
import subprocess

import pytest

from support.jobs import command_check, gated, only_checks, open_gate
from support.lab import NODES
from support.site import wait_for

CHECKS = {"pairs": {"pattern": ["bandwidth:1MiB"], "layout": "pairs", "rounds": 3, "sensitivity": "20%",
                    "args": ["--window", "1", "--time-cap", "0.1"]}}
QUICK = {"poll_every": "200ms"}


def drains(lab):
    listing = lab.slurm("sinfo", "-h", "-N", "-t", "drain", "-o", "%N %E")
    return dict(line.split(" ", 1) for line in listing.splitlines())


def reservations(lab):
    return [line.split()[0] for line in lab.slurm("scontrol", "-o", "show", "reservation").splitlines() if "=" in line]


def configure(lab, site, command="echo value 10"):
    site.configure(lab.config(cluster=QUICK, **only_checks(speed=command_check(command, scope="nodes", layout="each"))))


def ask_for(lab, node):
    """Queues a user's job that needs the node."""
    return lab.slurm("sbatch", "--parsable", f"--nodelist={node}", "--job-name=theirs", "--output=/dev/null",
                     "--uid=nobody", "--gid=nogroup", "--chdir=/", "--time=1", "--wrap=true").strip()


def is_waiting(lab, job):
    return (job, "theirs", "PENDING") in lab.jobs()


def test_a_repaired_node_returns_and_a_slow_one_stays_drained(lab, site):
    site.configure(lab.config(cluster=QUICK, builtin_checks=False, checks=CHECKS))
    for node in NODES:
        lab.shape(node, "200mbit" if node == "n2" else "1gbit")
    lab.drain("n2", "new cable; failed verify 7: an older note")
    lab.drain("n3", "new DIMM")
    on_slow, on_repaired = ask_for(lab, "n2"), ask_for(lab, "n3")
    assert "--resume" in site.run("verify", "n2", status=1).stdout

    printed = site.run("verify", "n[2-3]", "--resume", status=1).stdout
    assert printed.startswith("pass:     n3\nfail:     n2\n"), printed
    assert printed.endswith("Back in service: n3\nStill drained: n2\n")
    assert list(drains(lab)) == ["n2"] and reservations(lab) == []
    assert drains(lab)["n2"].startswith("new cable; failed verify 2: pairs 1 MiB bandwidth")
    wait_for(lambda: not is_waiting(lab, on_repaired), "the user's job on the repaired node")
    assert is_waiting(lab, on_slow)


@pytest.fixture
def under_way(lab, site):
    """A `verify n2 --resume` whose job runs until its gate is opened, and a user's job that waits for n2."""
    configure(lab, site, gated(site))
    lab.drain("n2", "new cable")
    theirs = ask_for(lab, "n2")
    with subprocess.Popen(site.argv("--json", "verify", "n2", "--resume"), env=site.env, cwd=site.folder,
                          stdout=subprocess.PIPE,  # a suite in the background would hand on an ignored SIGINT
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as command:
        try:
            wait_for(lambda: lab.jobs("RUNNING"), "the first job")
            assert drains(lab) == {}
            yield command, theirs
        finally:
            command.kill()


@pytest.mark.untimed
def test_an_interruption_leaves_the_node_as_it_was(lab, under_way):
    command, theirs = under_way
    command.send_signal(signal.SIGINT)
    answer = json.loads(command.communicate()[0])
    assert (command.returncode, answer["untested"], answer["still_drained"]) == (1, "n2", "n2")
    assert (drains(lab), reservations(lab), lab.jobs("RUNNING")) == ({"n2": "new cable"}, [], [])
    assert is_waiting(lab, theirs)


@pytest.mark.untimed
def test_after_a_kill_users_stay_off_until_the_daemon_has_finished_it(lab, site, under_way):
    command, theirs = under_way
    command.kill()
    open_gate(site)
    wait_for(lambda: not lab.jobs("RUNNING,COMPLETING"), "the job to end")
    bystander = ask_for(lab, "n1")
    wait_for(lambda: not is_waiting(lab, bystander), "Slurm to start what it can")
    assert is_waiting(lab, theirs)

    site.run("pause")
    daemon = site.serve()
    wait_for(lambda: daemon.get("requests?id=1")["requests"][0].get("resumed") == "n2", "the daemon to finish it")
    assert (drains(lab), reservations(lab)) == ({}, [])
    wait_for(lambda: not is_waiting(lab, theirs), "the user's job")


@pytest.mark.untimed
def test_it_works_inside_a_maintenance_reservation(lab, site):
    configure(lab, site)
    lab.slurm("scontrol", "create", "reservation", "ReservationName=maint", "StartTime=now", "Duration=30",
              "Users=root", "Flags=MAINT,IGNORE_JOBS", "Nodes=ALL")
    try:
        lab.slurm("scontrol", "update", "NodeName=n2", "State=DOWN", "Reason=Node unexpectedly rebooted")
        answer = site.json("verify", "n[1-2]", "--resume", "--reservation", "maint", "--timeout", "1m", status=0)
        assert (answer["pass"], answer["resumed"]) == ("n[1-2]", "n2")
        assert reservations(lab) == ["ReservationName=maint"]
    finally:
        lab.slurm("scontrol", "delete", "ReservationName=maint")


@pytest.mark.untimed
def test_a_node_that_still_runs_a_job_is_left_draining(lab, site):
    configure(lab, site)
    lab.occupy("n2")
    lab.drain("n2", "new cable")
    assert "still runs a job" in site.run("verify", "n2", "--resume", status=1).stdout
    assert (drains(lab), reservations(lab)) == ({"n2": "new cable"}, [])


@pytest.mark.untimed
def test_missing_rights_are_named_and_nothing_changes(lab, site):
    configure(lab, site)
    site.shadow("scontrol", 'PATH=${PATH#*:}; exec setpriv --reuid=nobody --regid=nogroup --clear-groups scontrol "$@"')
    lab.drain("n2", "new cable")
    assert "needs Slurm's admin rights" in site.run("verify", "n2", "--resume", status=2).stderr
    assert (drains(lab), reservations(lab), lab.jobs("PENDING")) == ({"n2": "new cable"}, [], [])
