"""Users' jobs, real slowed links and Slurm's own accounting."""

import pytest

from support.accounting import AccountingLab
from support.jobs import only_checks
from support.lab import FAST, NODES
from support.site import wait_for

PAIRS = {"pattern": ["bandwidth:1MiB"], "args": ["--time-cap", "0.15"], "rounds": 3, "every": "1s",
         "sensitivity": "low"}


@pytest.fixture
def accounting(site):
    lab = AccountingLab()
    try:
        lab.start()
        lab.adopt(site)
        yield lab
    finally:
        site.close()
        lab.close()


def submit(lab, nodes, *options):
    return lab.slurm("sbatch", "--parsable", f"--nodelist={nodes}", "--job-name=a|b", "--output=/dev/null", *options,
                     "--wrap=sleep 1").strip()


def await_accounts(lab, *jobs, records=1):
    """The accounting runs behind, and may have no record yet of a job that has ended."""
    whole = ["COMPLETED|a|b"] * records
    wait_for(lambda: lab.slurm("sacct", "-nXP", "-oState,JobName", "-j", ",".join(jobs)).split() == whole
             and not lab.jobs("pending,running,completing"), "the jobs' accounts", interval=0.3)


def test_one_command_says_whether_the_fabric_was_at_fault_for_a_job(accounting, site):
    lab = accounting
    site.env["TZ"] = "Asia/Kolkata"
    for node in NODES:
        lab.shape(node, "200mbit" if node == "n2" else "1gbit")
    site.configure(lab.config(cluster=FAST | {"budget": "unlimited"}, **only_checks(pairs=PAIRS)))
    early = submit(lab, "n[3-4]")
    await_accounts(lab, early)
    answer = site.json("why", early, status=0)
    assert (answer["verdict"], answer["not_measured"]) == ("not_measured", ["n3", "n4"])

    daemon = site.serve()
    (incident,) = wait_for(lambda: site.json("incidents")["incidents"], "the incident", timeout=180, interval=0.5)
    site.run("pause", "--cancel")
    slowed, beside = submit(lab, "n[1-2]"), submit(lab, "n[3-4]")
    array = submit(lab, "n2", "--array=1-2")
    await_accounts(lab, slowed, beside, array, records=4)
    site.shadow("squeue", "echo 'slurm_load_jobs error: Invalid job id specified' >&2; exit 1")  # as minutes later

    answer = site.json("why", slowed, status=1)
    assert (answer["verdict"], answer["nodes"], answer["at_fault"]) == ("at_fault", ["n1", "n2"], ["n2"])
    assert ([told["id"] for told in answer["incidents"]], answer["user"], answer["name"]) == (
        [incident["id"]], "root", "a|b")
    assert incident["began"] <= answer["since"] < answer["until"] <= site.json("status")["time"]
    assert daemon.get(f"why?job={slowed}")["verdict"] == "at_fault"
    assert site.json("why", beside, status=0)["verdict"] == "cleared"
    assert "in 2 parts" in site.run("why", array, status=1).stdout
    assert "no user's job 999" in site.refuses("why", 999)

    answer = site.json("incidents", incident["id"], "--jobs")
    assert {job["job"]: job["at_fault"] for job in answer["jobs"]} == {
        slowed: "n2", f"{array}_1": "n2", f"{array}_2": "n2"}
    assert [(user["user"], user["jobs"]) for user in answer["users"]] == [("root", 3)]
    assert 4 <= round(answer["node_hours"] * 3600) < 60


@pytest.mark.untimed
def test_without_accounting_the_controller_still_knows_a_job(lab, site):
    running = lab.occupy("n[1-2]")
    answer = site.json("why", running)
    assert (answer["hostlist"], answer["running"], answer["verdict"]) == ("n[1-2]", True, "not_measured")
    waiting = submit(lab, "n1")
    assert "has not run" in site.refuses("why", waiting)
    assert "accounting storage is disabled" in site.refuses("why", 99999)
