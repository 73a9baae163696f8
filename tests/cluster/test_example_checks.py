"""The example checks in Slurm jobs. mpi4py's is among the field cases."""

import pytest

from support.examples import example_checks
from support.exports import exported, only
from support.jobs import only_checks, runs
from support.lab import NODES
from support.mpis import other_mpi
from support.site import ROOT, SOAK


def measure(lab, site, checks, stack, nodes="n[1-2]", **sections):
    site.configure(lab.config(cluster={"poll_every": "200ms"}, **only_checks(**checks), **sections)
                   | {"stacks": {"mpi": stack}})
    site.run("run", "--nodes", nodes, status=(0, 1))
    assert [(run["reason"], run["stderr"]) for run in runs(site) if run["outcome"] != "ok"] == []
    return exported(site)


def visited(rows, **wanted):
    """The nodes that have a value."""
    return sorted({row[end] for row in rows for end in ("node", "peer")
                   if wanted.items() <= row.items() and row["value"]})


def with_programs(stack, folder):
    return stack | {"setup": f"{stack['setup']}; PATH={folder}:$PATH"}


def test_osu(lab, site):
    """Its ranks spin, so four of them on two cores take minutes."""
    nodes = NODES if SOAK else NODES[:2]
    mpi = other_mpi("mvapich")
    stack = with_programs(lab.stack(mpi), mpi.home / "libexec/osu-micro-benchmarks/mpi/pt2pt")
    rows = measure(lab, site, {name: check | {"rounds": 1} for name, check in example_checks("osu").items()}, stack,
                   ",".join(nodes))
    for check, metric, size in (("osu-latency", "latency", 8), ("osu-bandwidth", "bandwidth", 1048576)):
        assert visited(rows, check=check, metric=metric, bytes=str(size)) == nodes


def test_imb(lab, site):
    rows = measure(lab, site, example_checks("imb"), lab.stack(other_mpi("intel")))
    assert only(rows, metric="latency", bytes=8, nodes="n[1-2]")["value"] > 0


@pytest.mark.untimed
def test_nccl_with_a_stand_in(lab, site):
    output = ROOT / "tests/fixtures/benchmarks/typed_nccl.txt"
    site.write("bin/all_reduce_perf", f'#!/bin/sh\n[ "$SLURM_PROCID" != 0 ] || head -14 {output}\n', 0o755)
    checks = example_checks("nccl")
    checks["nccl-allreduce"] |= {"ranks_per_node": 2, "rounds": 1}
    rows = measure(lab, site, checks, with_programs({"setup": lab.setup}, site.folder / "bin"),
                   "n[1-3]", groups={"gpu": {"nodes": "n[1-3]"}})
    assert visited(rows, metric="bus_bandwidth", value=7500) == ["n1", "n2", "n3"]
    assert site.json("verify", "n[1-3]", status=0)["checks_run"] == ["nccl-allreduce"]


@pytest.mark.untimed
def test_chapel_with_a_stand_in(lab, site):
    site.write("stencil", """#!/bin/sh
echo 'COMM=ofi: basic MCM mode, using "verbs;ofi_rxm" provider'
echo "Rate (MFlops/s): $((1000 * $2)).5  Avg time (s): 0.0$((8 / $2))"
""", 0o755)
    rows = measure(lab, site, example_checks("chapel", site.folder), {"setup": lab.setup})
    assert {row["node_count"]: row["value"] for row in rows if row["metric"] == "step"} == {"1": 80000, "2": 40000}
    only(exported(site, "--facts"), fact="provider", value="verbs;ofi_rxm")
