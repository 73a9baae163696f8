"""From a slow link to an alert and back, with real probes under real Slurm."""

import pytest

from support.jobs import ALERTS_TO_A_FILE, alerts, only_checks
from support.lab import FAST, NODES
from support.site import SOAK, wait_for

PAIRS = {"pattern": ["latency:8", "bandwidth:1MiB"], "args": ["--time-cap", "0.3"], "rounds": 3, "every": "1s",
         "sensitivity": {"bandwidth": "low", "latency": "off"}}


def seem_full(site):
    """Every job then waits for two nodes of Slurm's choice, and Slurm chooses the same neighbours each time."""
    site.shadow("sinfo", 'PATH=${PATH#*:} sinfo "$@" | sed s/idle/allocated/')


@pytest.mark.parametrize("cluster", ["idle", "full"] if SOAK else ["full"])
def test_a_slowed_node_is_one_incident_that_names_it_alone_and_resolves(lab, site, cluster):
    if cluster == "full":
        seem_full(site)
    for node in NODES:
        lab.shape(node, "1gbit")
    site.configure(lab.config(cluster=FAST | {"budget": "unlimited"},
                              **only_checks(pairs=PAIRS), **ALERTS_TO_A_FILE))
    site.serve()
    wait_for(lambda: len(site.sql("SELECT id FROM jobs WHERE state = 'done'")) >= 2, "two healthy sweeps")
    assert not site.json("incidents", "--all")["incidents"]

    lab.shape("n2", "200mbit")
    incident = wait_for(lambda: alerts(site), "the alert", timeout=180)[0]["incident"]
    print(incident["summary"])
    assert (incident["scope"], incident["nodes"], incident["metric"]) == ("node", ["n2"], "bandwidth")
    assert -0.85 < incident["change"] < -0.6

    lab.shape("n2", "1gbit")
    wait_for(lambda: alerts(site)[-1]["event"] == "resolved", "the recovery", timeout=180)
    assert [alert["event"] for alert in alerts(site)] == ["opened", "resolved"]
    assert [(told["state"], told["nodes"]) for told in site.json("incidents", "--all")["incidents"]] == [
        ("resolved", ["n2"])]
