"""The probe and the built-in checks through a real Slurm."""

import statistics

import pytest

from support.jobs import runs, samples
from support.lab import FAST, NODES
from support.site import wait_for


def pair_of(row):
    return frozenset((row["node"], row["peer"]))


def bandwidths(site):
    by_pair = {}
    for row in samples(site):
        if (row["check"], row["metric"], row["outcome"]) == ("pairs", "bandwidth", "ok"):
            by_pair.setdefault(pair_of(row), []).append(float(row["value"]))
    return {pair: statistics.median(values) for pair, values in by_pair.items()}


def test_run_finds_the_shaped_node_and_spares_its_neighbours(lab, site):
    lab.shape("n2", "200mbit")
    site.run("run", "pairs", status=(0, 1))
    measured = bandwidths(site)
    print({"-".join(sorted(pair)): value for pair, value in measured.items()})
    assert len(measured) == 6
    for pair, value in measured.items():
        assert value == pytest.approx(23.9, rel=0.03) if "n2" in pair else value > 50, pair


@pytest.mark.untimed
def test_serve_measures_all_nodes_within_and_across_switches(lab, site):
    site.configure(lab.config(cluster=FAST))
    site.serve()
    wait_for(lambda: set().union(*bandwidths(site)) == set(NODES), "a sweep", timeout=240, interval=1)
    assert {frozenset(("n1", "n2")), frozenset(("n3", "n4"))} < set(bandwidths(site))
    assert {row["node"] for row in samples(site) if row["check"] == "allgather"} == set(NODES)
    assert [(run["check"], run["reason"]) for run in runs(site) if run["outcome"] != "ok"] == []


def test_a_hung_launch_is_ended_and_stored(lab, site):
    lab.hang_mpi("n2", "n1")
    site.configure(lab.config(checks={"pairs": {"timeout": "3s"}}))
    site.run("run", "pairs", "--nodes", "n[1-2]", status=(1, 2))
    assert {run["outcome"] for run in runs(site)} == {"timed_out"}
    assert {row["outcome"] for row in samples(site)} == {"timed_out"}
    lab.await_idle()


def test_doctor_passes_the_lab_and_notices_a_spool_that_is_not_shared(lab, site):
    site.configure(lab.config(cluster=FAST))
    print(site.run("doctor").stdout)
    lab.on("head", "mount", "-t", "tmpfs", "-o", "mode=700", "local", site.state / "spool")
    (failed,) = [finding for finding in site.json("doctor", status=1)["findings"] if finding["verdict"] == "failed"]
    assert "nodes share" in failed["advice"]


@pytest.mark.untimed
def test_hosts_that_are_named_unlike_their_nodes_are_measured_and_find_their_switches(lab, site):
    hosts = {"n1": "ip-10-77-0-11", "n2": "ip-10-77-0-12", "n3": "n3-ib", "n4": "n4.cluster"}
    try:
        for node, host in hosts.items():
            lab.rename_host(node, host, tell_slurm=host.startswith("ip"))
        site.configure(lab.config(checks={"pairs": {"rounds": 1, "launches": 3}}))
        site.run("run", "pairs", status=(0, 1))
    finally:
        for node in hosts:
            lab.rename_host(node, node)
    assert [run["reason"] for run in runs(site) if run["outcome"] != "ok"] == []
    assert set(bandwidths(site)) == {frozenset(("n1", "n2")), frozenset(("n3", "n4"))}
