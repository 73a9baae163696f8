"""Draining, against real Slurm."""

import fcntl
import shlex

import pytest

from support.incidents import QUIET, open_incident, resolve
from support.jobs import ALERTS_TO_A_FILE, alerts, await_alert, command_check, only_checks
from support.site import wait_for

pytestmark = pytest.mark.untimed


def drained(lab):
    listing = lab.slurm("sinfo", "-h", "-N", "-t", "drain", "-o", "%N %E")
    return dict(line.split(" ", 1) for line in listing.splitlines())


def await_drained(lab, **reasons):
    wait_for(lambda: drained(lab) == reasons, f"the drains to be {reasons}")


@pytest.fixture
def no_judge(lab, site):
    """The judge would withdraw invented incidents, since no sample bears them out."""
    site.run("token")
    with open(site.state / "judge.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def test_only_confirmed_faults_of_one_node_are_drained_and_only_its_own_drains_undone(lab, site, no_judge):
    site.configure(lab.config(cluster={"poll_every": "200ms"}, drain={"enabled": True, "max_nodes": 1}, **QUIET))
    lab.drain("n1", "new DIMM")
    on_theirs = open_incident(site, "n1")
    open_incident(site, "s2", scope="switch", nodes=["n3", "n4"])
    open_incident(site, "n4", told=False)  # as from imported samples
    open_incident(site, "n4", "info")
    first, second = open_incident(site, "n2"), open_incident(site, "n3")
    site.serve()
    await_drained(lab, n1="new DIMM", n2=f"plumbline incident {first['id']}: slow")

    resolve(site, on_theirs)
    resolve(site, first)
    await_drained(lab, n1="new DIMM", n3=f"plumbline incident {second['id']}: slow")

    # The admin takes n3 over. The next drain shows that plumbline has looked again since.
    lab.drain("n3", "cable ordered")
    resolve(site, second)
    third = open_incident(site, "n2")
    await_drained(lab, n1="new DIMM", n3="cable ordered", n2=f"plumbline incident {third['id']}: slow")

    # A node that the admin puts back stays in service.
    lab.resume("n2")
    fourth = open_incident(site, "n4")
    await_drained(lab, n1="new DIMM", n3="cable ordered", n4=f"plumbline incident {fourth['id']}: slow")
    timeline = site.json("incidents", first["id"])["incidents"][0]["timeline"]
    assert [line["event"] for line in timeline] == ["opened", "drained", "updated", "resolved", "undrained"]


def test_the_alert_tells_of_the_drain_and_its_advice_brings_the_node_back(lab, site):
    speed = command_check(f"cat {site.folder}/$PLUMBLINE_NODES 2>/dev/null || echo value 10", scope="nodes",
                          layout="each")
    site.configure(lab.config(cluster={"poll_every": "200ms"}, drain={"enabled": True}, **only_checks(speed=speed),
                              **ALERTS_TO_A_FILE))
    site.run("pause")
    site.serve()
    for _ in range(4):
        site.run("run")
    fault = site.write("n2", "value 30\n")
    wait_for(lambda: site.run("run", status=(0, 1)) and drained(lab), "a drain")
    told = await_alert(site, "opened")["incident"]
    assert told["drained"] and "plumbline has drained n2" in told["summary"]
    assert [command for command in told["next"] if "verify" in command] == ["plumbline verify n2 --resume"]
    advice = shlex.split(told["next"][0])[1:]

    assert site.json(*advice, status=1)["still_drained"] == "n2"
    (incident,) = site.json("incidents")["incidents"]
    assert incident["summary"].count("drained") == 1 and incident["next"][0] == told["next"][0]
    fault.unlink()
    assert site.json(*advice, status=0)["resumed"] == "n2"
    assert not await_alert(site, "resolved")["incident"]["drained"]
    assert drained(lab) == {} and [alert["event"] for alert in alerts(site)] == ["opened", "resolved"]
