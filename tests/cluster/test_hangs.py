"""A node or a pair that hangs MPI, with real probes under real Slurm. On a busy machine the healthy pairs time
out too, so these run alone."""

import pytest

from support.jobs import ALERTS_TO_A_FILE, alerts, only_checks, samples
from support.lab import FAST, NODES
from support.site import PROBE, SOAK, wait_for

PAIRS = {"pattern": ["latency:8"], "args": ["--time-cap", "0.1", "--patience", "1"], "rounds": 3, "timeout": "5s"}
# Ranks that share a busy core take 30 times as long now and then, which would be a fault of its own.
STEADY_PROBE = f"""exec {PROBE} "$@" > >(sed -uE 's/"value":[0-9.e+]+,/"value":25,/')"""


def configure(lab, site, first=""):
    config = lab.config(cluster=FAST | {"budget": "unlimited"}, **only_checks(pairs=PAIRS), **ALERTS_TO_A_FILE)
    config["stacks"]["openmpi"] |= {"probe": str(site.write("probe", f"#!/bin/bash\n{first}\n{STEADY_PROBE}\n", 0o755))}
    site.configure(config)


def pairs_that(site, outcome_is_ok):
    return {frozenset((row["node"], row["peer"])) for row in samples(site)
            if row["peer"] and (row["outcome"] == "ok") == outcome_is_ok}


@pytest.mark.skipif(not SOAK, reason="waits for hangs for half a minute: SOAK=1")
def test_a_launch_that_hangs_before_it_prints_is_split_into_pairs(lab, site):
    configure(lab, site, '[ "$(hostname)" = n3 ] && exec sleep 60')
    site.run("run", "pairs", status=(1, 2))
    assert pairs_that(site, False) == {frozenset(("n3", other)) for other in ("n1", "n2", "n4")}
    assert set().union(*pairs_that(site, True)) == {"n1", "n2", "n4"}
    assert [node["name"] for node in site.json("nodes")["nodes"] if node["coverage"] != "fresh"] == ["n3"]


def await_incident(site):
    site.serve()
    incident = wait_for(lambda: alerts(site), "the alert", timeout=300)[0]["incident"]
    ((jobs,),) = site.sql("SELECT count(*) FROM jobs WHERE ended <= (SELECT min(time) FROM events WHERE told NOT NULL)")
    print(f"after {jobs} jobs: {incident['summary']}")
    assert jobs <= 4 and len(site.json("incidents", "--all")["incidents"]) == 1
    assert incident["kind"] == "failing"
    site.run("status", "--nagios", status=(1, 2))
    return incident


# n1 runs the job's script and rank 0, which does the reporting.
@pytest.mark.parametrize("node", NODES if SOAK else ["n1"])
def test_a_node_that_hangs_mpi_is_named_alone(lab, site, node):
    lab.hang_mpi(node, *(other for other in NODES if other != node))
    configure(lab, site)
    incident = await_incident(site)
    assert (incident["scope"], incident["nodes"]) == ("node", [node])
    assert all(node in pair for pair in pairs_that(site, False))
    assert node not in [listed["name"] for listed in site.json("nodes")["nodes"] if listed["coverage"] == "fresh"]


@pytest.mark.skipif(not SOAK, reason="waits for hangs for minutes: SOAK=1")
def test_a_pair_that_hangs_mpi_is_named_as_a_pair(lab, site):
    lab.hang_mpi("n2", "n3")
    configure(lab, site)
    assert await_incident(site)["nodes"] == ["n2", "n3"]
    assert pairs_that(site, False) == {frozenset(("n2", "n3"))}
