"""Slurm's health check tells plumbline of nodes that a user's job holds. Their /sys trees are invented."""

import re
from contextlib import closing

import pytest

from support.jobs import ALERTS_TO_A_FILE, await_alert, command_check, only_checks, runs
from support.lab import FAST, NODES, Lab
from support.site import BUILD, ROOT, wait_for
from support.sysfs import ADAPTER, FABRICS, pcie, write_tree

pytestmark = pytest.mark.untimed

SNIPPET = (ROOT / "examples/inbox/slurm.sh").read_text()


@pytest.fixture
def lab(site):
    """Set up as the snippet says, but every 3 s. Each check first notes its time, in microseconds."""
    for node in NODES:
        write_tree(site.folder / node, FABRICS["infiniband"])
    program = site.write("health-check", SNIPPET.replace("/home/plumbline", str(site.folder)).replace(
        "/usr/bin/plumbline-facts", f"date +%s%6N >>{site.folder}/$SLURMD_NODENAME.checks\n"
                                    f"{BUILD}/plumbline-facts --root {site.folder}/$SLURMD_NODENAME"), 0o755)
    settings = "\n".join(re.findall(r"HealthCheck\w+=.*", SNIPPET))
    with closing(Lab(settings.replace("/etc/slurm/plumbline-facts.sh", str(program)).replace("=300", "=3"))) as lab:
        lab.start()
        lab.adopt(site)
        yield lab
        site.close()


def test_a_busy_node_s_change_is_seen_and_told_and_it_is_measured_first(lab, site):
    def checks():
        return [int(word) for word in (site.folder / "n3.checks").read_text().split()]

    cluster = FAST | {"inbox": str(site.folder / "inbox")}
    check = command_check("echo value 1", scope="nodes", layout="each")
    site.configure(lab.config(cluster=cluster, **only_checks(it=check), **ALERTS_TO_A_FILE))
    site.run("run", "--nodes", "n[1-4]")
    theirs = lab.occupy("n[1-4]")
    daemon = site.serve()
    wait_for(lambda: site.sql("SELECT count(*) FROM facts WHERE name = 'mlx5_0.firmware'") == [(4,)], "four reports")

    write_tree(site.folder / "n3", {f"{ADAPTER}/infiniband/mlx5_0/fw_ver": "20.40.1000"})
    before = len(checks())
    (change,) = wait_for(lambda: daemon.get("changes")["changes"], "the new firmware")
    ((seen_us,),) = site.sql("SELECT time_us FROM facts WHERE value = '20.40.1000'")
    assert sum(time_us < seen_us for time_us in checks()[before:]) <= 2
    assert (change["nodes"], change["from"], change["to"]) == ("n3", "20.39.1002", "20.40.1000")

    write_tree(site.folder / "n3", pcie(ADAPTER, width=8))
    incident = await_alert(site, "opened")["incident"]
    assert (incident["kind"], incident["culprit"]) == ("hardware", "n3") and "pcie" in incident["summary"].lower()
    wait_for(lambda: lab.jobs("PENDING"), "a job that waits for the node")
    assert len(runs(site)) == len(NODES) and (theirs, "theirs", "RUNNING") in lab.jobs()

    lab.slurm("scancel", theirs)
    assert wait_for(lambda: runs(site)[len(NODES):], "the next visit")[0]["nodes"] == "n3"
