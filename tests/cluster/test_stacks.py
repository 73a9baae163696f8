"""The probe under each MPI that can be installed here, and under each way of reaching the nodes."""

import statistics

import pytest

from support.jobs import command_check, only_checks, runs, samples
from support.lab import NODES
from support.mpis import other_mpi
from support.pbs import Pbs

PAIRS = {"pattern": "latency", "sizes": [8], "rounds": 1}


def failures(site):
    return [(run["stack"], run["reason"], run["stderr"]) for run in runs(site) if run["outcome"] != "ok"]


def test_shared_memory_really_goes_off_under_three_mpis_side_by_side(site):
    stacks = {"openmpi": {}, "mvapich": other_mpi("mvapich").stack, "intel": other_mpi("intel").stack}
    check = PAIRS | {"launches": 3, "variants": {"shm-on": {}, "shm-off": {"features": ["shm-off"]}}}
    site.configure(only_checks(it=check) | {"stacks": stacks})
    site.run("run", status=(0, 1))
    assert not failures(site)
    rows = samples(site)
    for stack in stacks:
        on, off = (statistics.median(float(row["value"]) for row in rows
                                     if (row["stack"], row["variant"]) == (stack, variant))
                   for variant in ("shm-on", "shm-off"))
        print(f"{stack}: {on} us on, {off} us off")
        assert off > 2 * on, stack


@pytest.mark.untimed
def test_hydra_launches_inside_a_slurm_job(lab, site):
    stacks = {name: lab.stack(other_mpi(name)) for name in ("mvapich", "intel")}
    site.configure(lab.config(**only_checks(it=PAIRS)) | {"stacks": stacks})
    site.run("run", "--nodes", "n[2-3]", status=(0, 1))
    assert not failures(site)
    assert {(row["stack"], *sorted((row["node"], row["peer"]))) for row in samples(site)} == {
        ("mvapich", "n2", "n3"), ("intel", "n2", "n3")}


@pytest.mark.untimed
def test_a_module_is_loaded_for_its_own_stack_alone_and_a_missing_one_is_named(lab, site):
    site.write("modules/mine/1.0", "#%Module\nsetenv FROM_MODULE 7\n")
    stacks = {name: {"setup": [lab.setup, f"module use {site.folder}/modules", f"module load {name}", "true"]}
              for name in ("mine", "nonesuch")} | {"plain": {"setup": lab.setup}}
    check = command_check("mpirun --host $PLUMBLINE_SLOTS $PLUMBLINE_EXPORTS sh -c 'echo value ${FROM_MODULE:-1}'")
    site.configure(lab.config(**only_checks(it=check)) | {"stacks": stacks})
    site.run("run", status=1)
    by_stack = {run["stack"]: run for run in runs(site)}
    assert (by_stack["mine"]["stdout"], by_stack["plain"]["stdout"]) == ("value 7\n" * 2, "value 1\n" * 2)
    assert "Unable to locate a modulefile for 'nonesuch'" in by_stack["nonesuch"]["reason"]


@pytest.mark.untimed
def test_srun_with_the_wrong_pmi_is_a_set_up_fault(lab, site):
    srun = "srun --mpi={} -N $PLUMBLINE_NODE_COUNT -w $PLUMBLINE_NODES -n $PLUMBLINE_RANKS -K1"
    stacks = {"right": {"setup": lab.setup, "launch": srun.format("pmix")},
              "wrong": other_mpi("mvapich").stack | {"launch": srun.format("none")}}
    site.configure(lab.config(**only_checks(it=PAIRS)) | {"stacks": stacks})
    site.run("run", "--nodes", "n[1-2]", status=(1, 2))
    assert {run["stack"]: run["fault"] for run in runs(site)} == {"right": None, "wrong": "setup"}


@pytest.mark.parametrize("scheduler", ["direct", "torque"])
@pytest.mark.untimed
def test_mpirun_alone_reaches_every_node(lab, site, scheduler):
    if scheduler == "torque":
        Pbs(site, scheduler, NODES).folder.joinpath("agent").symlink_to(lab.agent)
    each = {"pattern": "allgather", "sizes": [8], "layout": "each"}
    site.configure(lab.config(scheduler, **only_checks(pairs=PAIRS, each=each)))
    site.run("run", status=(0, 1))
    assert not failures(site)
    for check in ("pairs", "each"):
        assert {row[end] for row in samples(site) if row["check"] == check for end in ("node", "peer")} >= set(NODES)
