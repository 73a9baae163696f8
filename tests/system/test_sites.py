"""What other sites have: their libfabric, their launchers, their limits and their SQLite."""

import re
import subprocess

import pytest

from support.jobs import command_check, only_checks, runs
from support.pbs import Pbs
from support.probe import WITH_PROVIDERS_ON_LOOPBACK, mpirun
from support.site import ROOT
from support.sysfs import FABRICS, write_tree


@pytest.fixture
def stand_in_libfabric(tmp_path):
    subprocess.run(["cc", "-shared", "-fPIC", "-o", tmp_path / "libfabric.so.1",
                    ROOT / "tests/support/preload/libfabric.c"], check=True)
    return {"LD_LIBRARY_PATH": str(tmp_path), "STAND_IN_VERSION": "10009"}


@pytest.mark.parametrize("version, asked", [("10009", "API 10009\n"), ("90000", "that of the headers")])
def test_libfabric_is_asked_for_the_newest_api_that_both_know_and_rxd_is_no_rail_s_speed(
        stand_in_libfabric, version, asked):
    run = mpirun("latency:8", "--provider", "verbs", status=2, env=stand_in_libfabric | {"STAND_IN_VERSION": version})
    assert asked in run.stderr
    assert "only verbs;ofi_rxd on mlx5_0-dgram" in run.error and "needs an IP address" in run.error


@pytest.mark.parametrize("domain, words", [("ib0", "fi_fabric failed with the provider opx"),
                                           ("ib1", "serves the rail hfi1_0")])
def test_an_omni_path_rail_is_found_under_the_name_that_opx_gives_it(stand_in_libfabric, tmp_path, domain, words):
    run = mpirun("latency:8", "--provider", "opx", "--rails", "hfi1_0", "--root",
                 write_tree(tmp_path / "node", FABRICS["omni-path"]), status=2,
                 env=stand_in_libfabric | {"STAND_IN_OPX": domain})
    assert words in run.stdout


def test_rxd_is_measured_when_it_is_named_and_psm2_is_told_of_the_second_endpoint():
    run = mpirun("latency:8", "--facts", "--time-cap", "0.05", "--provider", "udp;ofi_rxd",
                 env=WITH_PROVIDERS_ON_LOOPBACK | {"FI_UDP_IFACE": "lo"})
    assert (run.results[0]["provider"], run.facts["env.PSM2_MULTI_EP"]) == ("udp;ofi_rxd", "1")


def test_cray_mpich_is_launched_with_what_its_scheduler_has(site):
    Pbs(site, "pbs")
    site.shadow("mpiexec", 'echo "mpiexec $*" >&2; exit 1')
    check = {"pattern": "allgather", "sizes": [8], "layout": "each", "ranks_per_node": 1,
             "variants": {"off": {"features": ["shm-off"]}}}
    site.configure(only_checks(it=check) | {"cluster": {"scheduler": "pbs"}, "stacks": {"cpe": {"family": "cray"}}})
    site.run("run", "--nodes", "n1", status=(1, 2))
    assert runs(site)[0]["stderr"].startswith("mpiexec -n 1 --hosts n1 --ppn 1 --cpu-bind core --single-node-vni /")

    site.shadow("sinfo", "echo 'n1|idle|none|batch*'")
    site.shadow("scontrol", "true")
    site.config.write_text(site.config.read_text().replace("pbs", "slurm"))
    assert "'cray: launch') stack_launcher='srun " in site.run("run", "--dry-run").stdout


def test_a_job_raises_the_limit_on_descriptors_that_a_service_inherits(site):
    site.prefix = ["prlimit", "--nofile=1024:4096"]
    site.configure(only_checks(it=command_check("echo value $(ulimit -n)")))
    site.run("run")
    assert runs(site)[0]["stdout"] == "value 4096\n"


def test_a_header_that_sqlite_calls_an_unsupported_format_gets_the_way_to_restore(site):
    site.run("mark", "anything")
    subprocess.run(["sqlite3", site.state / "plumbline.db", "PRAGMA journal_mode = DELETE"], check=True)
    with (site.state / "plumbline.db").open("r+b") as database:
        database.seek(44)  # the schema's format
        database.write(bytes([0, 0, 0, 99]))
    assert "is damaged (unsupported file format)" in site.refuses("mark", "more")


@pytest.mark.parametrize("own_topology", [{}, {"topology": "leaves.conf"}])
def test_under_slurm_s_block_topology_a_job_stays_within_one_block(site, own_topology):
    site.shadow("sinfo", "seq -f 'gb%02g|idle|none|batch*' 12")
    site.shadow("scontrol", "echo 'BlockName=b1 BlockIndex=0 Nodes=gb[01-06] BlockSize=6\n"
                            "BlockName=b2 BlockIndex=1 Nodes=gb[07-12] BlockSize=6\n"
                            "AggregatedBlock=b[1-2] BlockIndex=2 Nodes=gb[01-12] BlockSize=12'")
    site.write("leaves.conf", "SwitchName=a Nodes=gb[01-04]\nSwitchName=b Nodes=gb[05-12]\n")
    site.configure({"cluster": {"scheduler": "slurm", **own_topology}})
    scripts = site.run("run", "--dry-run", "--nodes", "gb[01-12]", "pairs").stdout
    assert sorted(re.findall(r"--nodelist=(gb[^' ]+)", scripts)) == ["gb[01-06]", "gb[07-12]"]


@pytest.mark.parametrize("name, text, words", [
    ("topology.conf", "SwitchName=a Nodes=n[1-3]\nSwitchName=b Nodes=n[3-4]\n", "n3: under several leaves"),
    ("topology.yaml", "- {topology: t, torus3d: {toruses: [{name: x, nodes: 'n[1-4]'}]}}\n", "names no switches")])
def test_what_is_left_out_of_a_topology_is_said(site, name, text, words):
    site.configure({"cluster": {"topology": str(site.write(name, text))}})
    assert words in site.run("config").stderr


def test_shm_off_reaches_the_providers_that_bring_their_own_shared_memory(site):
    check = command_check("echo $UCX_TLS $PSM2_DEVICES $PSM3_DEVICES $FI_EFA_ENABLE_SHM_TRANSFER value 1",
                          variants={"off": {"features": ["shm-off"]}})
    families = ("intel", "mpich", "mvapich3", "mvapich4")
    site.configure(only_checks(it=check) | {"stacks": {family: {"family": family} for family in families}})
    site.run("run")
    assert [run["stdout"] for run in runs(site)] == ["^sm self,hfi self,nic 0 value 1\n"] * len(families)
