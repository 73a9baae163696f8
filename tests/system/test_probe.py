"""The probe by hand, under a real mpirun."""

import itertools
import os
import re
import subprocess

import pytest

from support.probe import launch, mpirun, saboteur
from support.site import PROBE
from support.sysfs import adapter, write_tree

QUICK = ("--time-cap", "0.05")
PROVIDERS = ["tcp;ofi_rxm", "shm", "sockets"]


def sabotaged(deed, *args, ranks=2, **options):
    return launch(["mpirun", "-n", ranks, "-x", f"LD_PRELOAD={saboteur()}", PROBE, *args], env={"SABOTAGE": deed},
                  **options)


def over(provider):
    return ("--provider", provider) if provider else ()


def pair_of(result):
    return frozenset((result["rank"], result["peer_rank"]))


def test_every_pattern_gives_its_metrics_in_numbered_lines():
    sized = dict.fromkeys("latency allgather allreduce alltoall bcast".split(), {"latency"})
    sized |= {"bandwidth": {"bandwidth"}, "bibandwidth": {"bibandwidth"}, "message-rate": {"message_rate"}}
    sized |= dict.fromkeys(["iallreduce", "ialltoall", "ineighbor-alltoallv"],
                           {"latency", "post", "compute", "wait", "total", "overlap"})
    run = mpirun(*sized, "barrier", "stream:1MiB", "noise", "--sizes", "0,7,100000", *QUICK, ranks=4)
    assert [line["seq"] for line in run.lines] == list(range(len(run.lines)))
    assert (run.lines[0]["type"], run.lines[-1]["type"]) == ("start", "end")
    assert {result["outcome"] for result in run.results} == {"ok"}
    for (pattern, metrics), size in itertools.product(sized.items(), (0, 7, 100000)):
        assert set(run.values(pattern=pattern, bytes=size)) == metrics, (pattern, size)
    assert run.values(pattern="barrier")["latency"] > 0 and run.values(pattern="stream")["memory_bandwidth"] > 0
    noise = run.values(pattern="noise")
    assert noise["quantum_tail"] >= noise["quantum"] > 0
    assert all(result["min"] <= result["value"] <= result["max"] for result in run.results if "min" in result)


@pytest.mark.parametrize("provider", [None, *PROVIDERS])
def test_eight_threads_with_ten_in_flight_deliver_exact_sizes(provider):
    run = mpirun("bandwidth", "--threads", 8, "--window", 10, "--sizes", "1,100,10000,100000", *over(provider),
                 "--time-cap", 0.2, "--patience", 60)
    assert [result["bytes"] for result in run.results] == [1, 100, 10000, 100000]
    for result in run.results:
        assert (result["outcome"], result["threads"], result.get("provider")) == ("ok", 8, provider)
        assert result["value"] > 0 and result["received_bytes"] == result["messages"] * result["bytes"] > 0
    assert run.of("start")[0]["thread_level"] == ("funneled" if provider else "multiple")


@pytest.mark.parametrize("provider", PROVIDERS)
def test_each_provider_carries_every_paired_pattern(provider):
    run = mpirun("latency", "bibandwidth", "message-rate", "--sizes", "0,5000", *over(provider), *QUICK)
    assert [result["outcome"] for result in run.results] == 6 * ["ok"]
    assert run.results[1]["path"] == ("shm" if provider == "shm" else "tcp")


def test_100000_bytes_are_sent_and_arrive_and_not_131072():
    assert "rank 0: longest send 100000," in sabotaged("count", "bandwidth:100000", *QUICK).stderr
    run = sabotaged("count", "bandwidth:100000", "--provider", "tcp;ofi_rxm")
    from_sockets = int(re.search(r"rank 1: .* from sockets (\d+)", run.stderr)[1])
    assert 100000 <= from_sockets / run.results[0]["messages"] < 105000


@pytest.mark.parametrize("deed, args, words", [
    ("flip", ["latency"], "not those sent"),
    ("flip", ["bandwidth"], "not those sent"),
    ("flip", ["allgather"], "arrived corrupt on"),
    ("shorten", ["bibandwidth"], "bytes arrived in"),
    ("flip-on-wire", ["latency", "--provider", "tcp;ofi_rxm"], "not those sent"),
])
def test_a_damaged_payload_is_corrupt_and_has_no_value(deed, args, words):
    small, large = sabotaged(deed, *args, "--sizes", "8,100000", *QUICK, status=1).results
    assert small["outcome"] == "ok"
    assert (large["outcome"], large["value"]) == ("corrupt", None) and words in large["message"]


@pytest.mark.parametrize("ranks", [4, 5])
def test_all_rounds_meet_every_pair_once_and_no_rank_twice_at_a_time(ranks):
    results = mpirun("latency:8", "--rounds", "all", "--seed", 7, *QUICK, ranks=ranks).results
    assert sorted(map(sorted, map(pair_of, results))) == list(map(list, itertools.combinations(range(ranks), 2)))
    assert max(result["round"] for result in results) == ranks - 1 + ranks % 2
    busy = [(result["round"], rank) for result in results for rank in pair_of(result)]
    assert len(busy) == len(set(busy))


def test_a_hung_pair_is_named_and_costs_only_its_own_samples():
    run = sabotaged("drop-from-3", "latency:100000", "--pairs", "0:1,2:3,0:2", *QUICK, "--patience", 2, ranks=4,
                    status=1)
    assert {tuple(sorted(pair_of(result))): result["outcome"] for result in run.results} == {
        (0, 1): "ok", (2, 3): "timed_out", (0, 2): "ok"}
    assert run.of("end")


def test_overlap_with_testing_times_the_tests_apart():
    values = mpirun("iallreduce:64KiB", "--progress", "test", "--compute", 300, *QUICK).values()
    assert values["test"] > 0 and values["total"] >= values["compute"] > 30 and 0 <= values["overlap"] <= 100


def test_the_stencil_scales_both_ways_and_warns_of_a_toy():
    run = mpirun("stencil:16KiB", *QUICK, ranks=4)
    parts = {f"{kind}_{part}" for kind in ("weak", "strong") for part in ("step", "compute", "exchange", "efficiency")}
    assert all(set(run.values(ranks=ranks)) == parts for ranks in (1, 2, 4))
    assert "too-small" in [warning["code"] for warning in run.of("warning")]


def test_the_path_is_observed_and_the_thread_level_recorded():
    run = mpirun("latency:8", "allgather:8", "--thread-level", "serialized", "--facts", *QUICK,
                 env={"OMPI_MCA_btl": "self,tcp", "I_MPI_AUTH_METHOD": "x", "I_MPI_LICENSE": "x"})
    assert not [name for name in run.facts if "AUTH" in name or "LICENSE" in name]
    assert [result["path"] for result in run.results] == ["tcp", "tcp"]
    assert run.of("start")[0]["thread_level"] == "serialized"
    assert run.facts["env.OMPI_MCA_btl"] == "self,tcp" and "Open MPI" in run.facts["mpi.version"]


def test_only_a_provider_that_is_absent_is_excused():
    absent = mpirun("latency:8", "--provider", "nonesuch", "--if-available")
    assert [warning["code"] for warning in absent.of("warning")] == ["unavailable"]
    broken = sabotaged("break-provider", "latency:8", "--provider", "tcp;ofi_rxm", "--if-available", status=2)
    assert "fi_enable" in broken.error


@pytest.mark.parametrize("states", [("up", "down"), ("down", "down")])
def test_a_dead_rail_of_two_ranks_costs_only_its_own_samples(tmp_path, states):
    argv = ["mpirun"]
    for rank, state in enumerate(states):
        root = write_tree(tmp_path / str(rank), adapter("net", "eth0", "ice", "8086:1593", {"operstate": state}))
        argv += [*[":"] * rank, "-n", 1, PROBE, "latency:8", "--rails", "eth0,lo", "--root", root, *QUICK]
    dead, sound = launch(argv, status=1).results
    assert (dead["rail"], dead["outcome"], sound["rail"], sound["outcome"]) == ("eth0", "not_started", "lo", "ok")


def test_a_rail_that_no_rank_has_is_a_set_up_fault():
    assert "no adapter named mlx9_9" in mpirun("latency:8", "--rails", "lo,mlx9_9", "--if-available", status=2).error


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="one CPU leaves nowhere to spread to")
def test_a_rank_that_is_bound_to_one_cpu_spreads_only_if_it_has_threads():
    def affinity(threads):
        return launch(["mpirun", "-n", 2, "taskset", "-c", min(os.sched_getaffinity(0)), PROBE, "latency:8",
                       "--threads", threads, "--facts", *QUICK]).facts["rank.affinity"]

    assert affinity(1) == "1 CPU" != affinity(2)


@pytest.mark.parametrize("nodes, name", [
    ("{0}0,{0}.cluster", "{0}.cluster"), ("{0}-ib,{0},{0}.x", "{0}"), ("{0}=other,n2={0}", "n2"),
    ("{0}-ib=10.0.0.1", "{0}-ib"), ("{0}0,n2=", "{0}")])
def test_a_host_goes_by_the_name_of_its_node(nodes, name):
    host = os.uname().nodename
    assert mpirun("--facts", "--nodes", nodes.format(host), ranks=1).of("start")[0]["hosts"] == [name.format(host)]


def test_a_table_is_for_people():
    table = mpirun("latency:8,1KiB", "--table", *QUICK).stdout
    assert "{" not in table and re.search(r"1 ?KiB.* \d", table)


@pytest.mark.parametrize("args, words", [
    (["latancy"], "latancy"), (["latency", "--sizes", "8,,9"], "size"), (["latency:1.5"], "size"),
    (["latency", "--threads", "0"], "--threads"), (["latency", "--window"], "--window"), ([], "name a pattern"),
])
def test_a_mistyped_line_is_refused_without_a_launcher(args, words):
    done = subprocess.run([PROBE, *args], capture_output=True, text=True)
    assert done.returncode == 2 and words in done.stderr


@pytest.mark.parametrize("family, version", [
    ("openmpi4", "Open MPI v4.1.6, package: Open MPI"),
    ("openmpi5", "Open MPI v5.0.3, package: Open MPI"),
    ("mpich", "MPICH Version:\t4.2.1\nMPICH Release date:\tWed Apr 17"),
    ("mvapich2", "MVAPICH2 Version      :\t2.3.7\nMVAPICH2 Device :\tch3:mrail"),
    ("mvapich3", "MVAPICH Version      :\t3.0\nMPICH Version: 3.4.3"),
    ("mvapich4", "MVAPICH Version:      4.1"),
    ("intel", "Intel(R) MPI Library 2021.11 for Linux* OS"),
    ("cray", "MPI VERSION    : CRAY MPICH version 8.1.28.15 (ANL base 3.4a2)"),
    ("unknown", "Some MPI 1.0"),
])
def test_each_family_is_recognised_by_its_version(family, version):
    run = launch(["env", f"LD_PRELOAD={saboteur()}", PROBE, "--identify"], env={"SABOTAGE": "pose", "POSE_AS": version})
    assert run.stdout == family + "\n"
