"""Links as culprits, with the real opensm and diagnostics on a simulated subnet."""

from contextlib import closing

import pytest

from support.fabrics import Fabric
from support.ibsim import COLLECT, LeavesAndSpines, Subnet
from support.jobs import ALERTS_TO_A_FILE, alerts, only_checks
from support.lab import FAST, NODES
from support.site import wait_for

UPLINK = "s1:5--spine1:1"


@pytest.fixture
def subnet(lab, site):
    with closing(Subnet(lab, site.folder / "ibsim", Fabric())) as subnet:
        yield subnet
        site.close()


@pytest.mark.untimed
def test_each_fault_is_one_incident_within_two_collections_and_resolves_on_repair(lab, site, subnet):
    # The tools wait at a gate, so that the test counts the collections.
    gated = "until [ -e go ]; do sleep 0.02; done; rm go; " + COLLECT["discover"]
    site.configure(lab.config(builtin_checks=False, fabric=COLLECT | {"discover": gated, "every": "10ms"},
                              **ALERTS_TO_A_FILE))
    site.serve()

    def collections():
        return site.sql("SELECT total(dumps) FROM fabric_sources WHERE kind = 'errors'")[0][0]

    def collect(times):
        for _ in range(times):
            before = collections()
            (site.folder / "go").touch()
            wait_for(lambda: collections() > before, "a collection")

    def told(event):
        number = len(seen)
        alert = wait_for(lambda: alerts(site)[number:], f"the incident to be {event}", timeout=30)[0]
        seen.append(alert)
        assert alert["event"] == event
        return alert["incident"]

    def raise_errors():
        subnet.tell('PerformanceSet "s2"[5] PortCounters.SymbolErrorCounter=77')
        collect(1)
        subnet.tell('PerformanceSet "s2"[5] PortCounters.SymbolErrorCounter=190')

    def cut(what):
        return lambda: subnet.tell(f"Unlink {what}"), lambda: subnet.tell(f"ReLink {what}")

    seen = []
    collect(1)
    for scope, culprit, words, harm, repair in [
        ("link", UPLINK, "runs at 1x", lambda: subnet.set_width(UPLINK, 1), lambda: subnet.set_width(UPLINK, 3)),
        ("link", "s2:6--spine2:2", "down", *cut('"s2"[6]')),
        ("link", "s2:5--spine1:2", "SymbolErrorCounter", raise_errors, lambda: collect(2)),
        ("switch", "spine2", "out of reach", *cut('"spine2"')),
    ]:
        harm()
        collect(1)
        incident = told("opened")
        assert (incident["scope"], incident["culprit"]) == (scope, culprit)
        assert words in incident["summary"]
        advised = [command.removeprefix("sudo ") for command in incident["next"] if command.startswith("sudo ")]
        if scope == "link":
            assert ["Link" in subnet.run("sh", "-c", command) for command in advised] == [True, True]
        else:
            assert subnet.run("sh", "-c", advised[0], check=False) == ""
        repair()
        collect(1)
        assert told("resolved")["id"] == incident["id"]
    assert "spine2" in subnet.run("sh", "-c", advised[0])
    assert len(site.json("incidents", "--all")["incidents"]) == 4


def test_a_slow_uplink_that_the_switches_think_sound_is_named_and_no_node_is(lab, site, subnet):
    pairs = {"pattern": "bandwidth:1MiB", "args": ["--time-cap", "0.3"], "rounds": 3, "every": "5s",
             "sensitivity": {"bandwidth": "low"}}
    config = lab.config(cluster=FAST | {"budget": "unlimited"}, fabric=COLLECT, **only_checks(pairs=pairs),
                        **ALERTS_TO_A_FILE)
    config["stacks"]["openmpi"]["setup"] += f" OMPI_MCA_btl_tcp_if_include={LeavesAndSpines.NETWORK}"
    site.configure(config)
    with closing(LeavesAndSpines(lab, subnet.routes())) as network:
        for node in NODES:
            network.shape(node, "ib0", "1gbit")
        site.serve()
        wait_for(lambda: len(site.sql("SELECT id FROM jobs WHERE state = 'done'")) >= 2, "two healthy sweeps")
        assert not site.json("incidents", "--all")["incidents"]

        network.shape("s1", "p5", "200mbit")
        network.shape("spine1", "p1", "200mbit")
        incident = wait_for(lambda: alerts(site), "the alert", timeout=180)[0]["incident"]
        assert [told["id"] for told in site.json("incidents")["incidents"]] == [incident["id"]]
        site.close()
    # With two leaves, whatever crosses one link of a spine crosses its other too.
    assert incident["scope"] == "link" and incident["culprit"] in (UPLINK, "s2:5--spine1:2")
    assert UPLINK in incident["summary"] and "s2:5--spine1:2" in incident["summary"]
    assert -0.85 < incident["change"] < -0.6
