"""Newer MPIs and libfabric, OpenHPC's profile, and more nodes than one argument can name."""

import subprocess
from contextlib import closing

import pytest

from support.exports import exported
from support.jobs import command_check, only_checks, runs, samples
from support.lab import FAST, Lab
from support.mpis import other_mpi
from support.pbs import Pbs
from support.probe import has_two_cores, launch
from support.site import PROBE

pytestmark = pytest.mark.untimed

QUICK = {"sizes": [8], "args": ["--time-cap", "0.05"]}
UCC = {"OMPI_MCA_coll_ucc_enable": "1", "OMPI_MCA_coll_ucc_priority": "100"}


def failures(site):
    return [(run["stack"], run["reason"], run["stderr"]) for run in runs(site) if run["outcome"] != "ok"]


def facts(site, name):
    return {(row["stack"], row.get("variant")): row["value"] for row in exported(site, "--facts")
            if row["fact"] == name}


@pytest.mark.skipif(not has_two_cores(), reason="two ranks need two cores")
def test_ranks_are_bound_and_an_allgather_leaves_shared_memory_under_each_mpi(site):
    openmpi5, mpich5 = other_mpi("openmpi5").stack, other_mpi("mpich5").stack
    stacks = {"openmpi4": {}, "openmpi5": openmpi5, "ucc": openmpi5 | {"env": UCC}, "mpich-ucx": mpich5,
              "mpich-ofi": mpich5 | {"env": {"MPIR_CVAR_CH4_NETMOD": "ofi"}}}
    # Without the built-in feature's list of collectives, UCC keeps its own shared memory.
    btl_alone = {"env": {"OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,tcp"}}
    check = QUICK | {"pattern": "allgather", "ranks_per_node": 2}
    site.configure({"stacks": stacks} | only_checks(
        it=check | {"variants": {"on": {}, "off": {"features": ["shm-off"]}}},
        control=check | {"variants": {"btl-alone": btl_alone}, "stacks": ["ucc"]}))
    site.run("run", status=(0, 1))
    assert not failures(site)
    assert facts(site, "path.within_node") == {("ucc", "btl-alone"): "shm"} | {
        (stack, variant): path for stack in stacks for variant, path in (("on", "shm"), ("off", "tcp"))}
    assert "unbound" not in facts(site, "rank.affinity").values()
    assert facts(site, "mpi.family")["openmpi5", None] == "openmpi5"


def test_open_mpi_5_mpich_5_and_libfabric_2_measure_inside_a_slurm_job(lab, site):
    stacks = {name: lab.stack(other_mpi(name)) for name in ("openmpi5", "mpich5")}
    check = QUICK | {"pattern": "latency", "rounds": 1, "variants": {"mpi": {}, "ofi": {"provider": "tcp"}}}
    site.configure(lab.config(cluster=FAST, **only_checks(it=check)) | {"stacks": stacks})
    site.run("run", "--nodes", "n[2-3]", status=(0, 1))
    assert not failures(site)
    assert {(row["stack"], row["variant"], *sorted((row["node"], row["peer"]))) for row in samples(site)} == {
        (stack, variant, "n2", "n3") for stack in stacks for variant in ("mpi", "ofi")}
    assert facts(site, "ofi.version")["mpich5", "ofi"].startswith("2.")


@pytest.mark.parametrize("scheduler", ["slurm", "pbs"])
def test_a_module_loads_where_the_profile_hides_the_function_from_jobs_as_openhpc_s_does(lab, site, scheduler):
    site.write("modules/mine/1.0", "#%Module\nsetenv FROM_MODULE 7\n")
    profile = site.write("profile", '[ -z "$SLURM_NODELIST$PBS_NODEFILE" ] || return\n'
                                    f'. /usr/share/modules/init/bash\nexport MODULEPATH={site.folder}/modules\n')
    if scheduler == "pbs":
        Pbs(site, scheduler, ["n1"]).folder.joinpath("agent").symlink_to(lab.agent)
    check = command_check('[ "$SLURM_NODELIST$PBS_NODEFILE" ] && echo value $FROM_MODULE')
    site.configure(lab.config(scheduler, FAST | {"nodes": "n1"}, **only_checks(it=check))
                   | {"stacks": {"mine": {"setup": "module load mine"}}})
    lab.on("n1", "mount", "--bind", profile, "/etc/profile")
    try:
        site.run("run")
    finally:
        lab.on("n1", "umount", "/etc/profile")
    assert runs(site)[0]["stdout"] == "value 7\n"


def test_nodes_that_are_too_many_to_name_in_an_argument_are_excluded_through_a_file(lab, site):
    """Slurm is told of 4 nodes, and plumbline of 10,000 more, which sbatch is then spared."""
    site.write("others", "".join(f"x{1000 + i // 64}c{i // 8 % 8}s{i % 8}b0n0|allocated|none|lab*\n"
                                 for i in range(10000)))
    site.shadow("sinfo", f'PATH=${{PATH#*:}} sinfo "$@"; case "$*" in *%T*) cat {site.folder}/others;; esac')
    site.shadow("sbatch", 'for word; do case $word in --exclude=/*) sed -i /^x/d "${word#*=}";; esac; done\n'
                          'PATH=${PATH#*:} exec sbatch "$@"')
    check = command_check("echo value 1", scope="nodes", layout="pairs", rounds=1)
    site.configure(lab.config(cluster=FAST | {"nodes": "n1,n4"}, **only_checks(it=check)))
    site.run("run", "--nodes", "n1")
    assert runs(site)[0]["nodes"] == "n[1,4]", "left to itself, Slurm takes n1's neighbour"
    assert subprocess.check_output(f"cat {site.state}/spool/*/excluded", shell=True) == b"n2\nn3\n"


def test_no_job_spans_trees_that_share_no_switch(site, monkeypatch):
    monkeypatch.setattr("support.lab.TOPOLOGY", "SwitchName=s1 Nodes=n[1-2]\nSwitchName=s2 Nodes=n[3-4]\n")
    check = command_check("echo value 1", scope="nodes", layout="pairs", rounds=1)
    with closing(Lab()) as lab:
        lab.start()
        lab.adopt(site)
        assert not lab.slurm("sbatch", "--nodes=2", "--nodelist=n1,n3", "--wrap=true", check=False), "Slurm refuses"
        site.configure(lab.config(cluster=FAST, **only_checks(it=check)))
        site.run("run", "--nodes", "n1,n3")
        assert sorted(run["nodes"] for run in runs(site)) == ["n[1-2]", "n[3-4]"]


LOOPBACK_AS_AN_ADAPTER = """
ip link set lo up
mount -t sysfs sysfs /mnt
mount -t tmpfs tmpfs /sys/class
counters=/sys/class/infiniband/efa_0/ports/1/hw_counters
mkdir -p $counters
ln -s /mnt/class/net/lo/statistics/rx_bytes $counters/rx_bytes
ln -s /mnt/class/net/lo/statistics/rx_packets $counters/rx_pkts
exec "$@"
"""


@pytest.mark.parametrize("options, path", [([], "shm"), (["--provider", "udp;ofi_rxd"], "native")])
def test_messages_that_loop_through_an_adapter_are_told_from_shared_memory(options, path):
    """Datagrams on loopback stand in for RDMA, and its counters for the adapter's."""
    run = launch(["unshare", "--net", "--mount", "sh", "-ec", LOOPBACK_AS_AN_ADAPTER, "sh",
                  "mpirun", "-n", 2, PROBE, "latency:8", "--time-cap", "0.05", *options], env={"FI_UDP_IFACE": "lo"})
    assert [result["path"] for result in run.results] == [path]
