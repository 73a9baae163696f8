"""What a job asks of PBS, and which nodes it may name. The commands are stand-ins."""

import re

import pytest

from support.jobs import await_state, command_check, only_checks, runs
from support.pbs import CPUS, Pbs

SHOW_HOSTS = "echo $PLUMBLINE_NODES $PLUMBLINE_HOSTS; echo value 1"


def configure(site, groups=(), **cluster):
    site.configure(only_checks(it=command_check(SHOW_HOSTS))
                   | {"cluster": {"scheduler": "pbs", "poll_every": "200ms", **cluster}, "groups": dict(groups)})


def select(pbs):
    return re.search(r"select=(\S+)", pbs.calls("qsub")[-1])[1]


def test_a_job_asks_for_all_of_each_node_by_its_host_and_launches_on_the_names_of_the_node_file(site):
    pbs = Pbs(site, "pbs", ("n1.cluster.example", "n2"))
    pbs.set_nodes("n1.cluster.example", host="n1")
    pbs.set_nodes("n2", host="c2", Mom="c2-hsn.example", ncpus=64, mem_kb=1500)
    configure(site)
    site.run("run")
    assert select(pbs) == f"1:host=n1:ncpus={CPUS}:mpiprocs={CPUS}:mem=8192mb+1:host=c2:ncpus=64:mpiprocs=64:mem=1mb"
    assert runs(site)[0]["stdout"].startswith("n1.cluster.example,n2 n1.cluster.example,c2-hsn.example\n")


def test_resources_that_pbs_refuses_beside_select_go_into_each_chunk(site):
    pbs = Pbs(site, "pbs", ("n1",))
    configure(site, submit_args=["-l", "ncpus=1,filesystems=home", "-lmem=512mb", "-l", "ngpus=4"])
    site.run("run")
    assert select(pbs) == "1:host=n1:ncpus=1:mpiprocs=1:mem=512mb:ngpus=4"
    assert " -l filesystems=home /" in pbs.calls("qsub")[0]
    configure(site, submit_args=["-l", "select=2:ncpus=1"])
    assert "plumbline names each job's nodes" in site.refuses("config")


@pytest.mark.parametrize("tie", [{"queue": "gpuq"}, {"Qlist": "cuda,long"}])
def test_a_node_of_another_queue_is_left_out_until_its_group_names_that_queue(site, tie):
    pbs = Pbs(site, "pbs", ("c1", "g1"))
    pbs.set_nodes("g1", **tie)
    if "Qlist" in tie:
        pbs.set_nodes("c1", Qlist="cpu")
    pbs.set_queues(**({"workq": "cpu", "gpuq": "cuda"} if "Qlist" in tie else {"workq": None, "gpuq": None}))
    configure(site)
    site.run("run")
    assert [run["nodes"] for run in runs(site)] == ["c1"]
    assert "outside the queue workq" in site.run("nodes").stdout
    configure(site, groups={"gpu": {"nodes": "g1", "submit_args": ["-q", "gpuq"]}})
    site.run("run", "--nodes", "g1")
    assert runs(site)[-1]["nodes"] == "g1"


def test_a_job_that_can_never_run_fails_at_once_and_is_deleted(site):
    pbs = Pbs(site, "pbs")
    configure(site, submit_args=["-l", "ncpus=9999"])
    site.run("run", status=(1, 2))
    assert "Can Never Run: Insufficient amount of resource: ncpus" in await_state(site, "failed")["reason"]
    assert pbs.calls("qdel") == ["qdel 1.head.example"]
