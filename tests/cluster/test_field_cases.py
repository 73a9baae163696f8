"""Five faults that cost people days, each through the daemon, Slurm, real probes and the built-in checks.

The hardware on which they happened is missing, so each test says how it brings the same effect about.
`pytest -s` shows the sentences.
"""

import os
import re

import pytest
import yaml

from support.examples import example_checks
from support.jobs import runs
from support.mpis import other_mpi
from support.probe import saboteur
from support.site import ROOT, wait_for

BUILT_IN = yaml.safe_load((ROOT / "daemon/config/builtin_checks.yaml").read_text())
TWO_CORES = ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))


def watch(lab, site, nodes, stacks, **checks):
    """Starts a daemon that repeats these checks without a rest, and no others."""
    checks = dict.fromkeys(BUILT_IN, {"enabled": False}) | {name: {"every": "1s"} | check
                                                            for name, check in checks.items()}
    cluster = {"nodes": nodes, "poll_every": "200ms", "budget": "unlimited"}
    site.configure(lab.config(cluster=cluster, checks=checks) | {"stacks": stacks})
    return site.serve()


def told(daemon, pattern):
    """The open incident whose summary comes to match."""
    def summaries():
        return {incident["summary"]: incident for incident in daemon.get("incidents")["incidents"]}

    try:
        summary, incident = wait_for(lambda: next((item for item in summaries().items() if re.search(pattern, item[0])),
                                                  None), pattern, timeout=100, interval=0.3)
    except AssertionError as error:
        raise AssertionError(f"{error}, but was told {list(summaries())}\n{daemon.log}") from None
    print(summary)
    return incident


def open_mpi(lab, settings=""):
    return {"setup": f"{lab.setup} {settings}"}


def test_shared_memory_that_is_silently_off(lab, site):
    """A site's profile leaves shared memory out, and the node's loopback is slowed to be steady."""
    lab.shape_loopback("n1", "10mbit", burst="1600")
    daemon = watch(lab, site, "n1", {"openmpi": open_mpi(lab, "OMPI_MCA_btl=self,tcp")},
                   allgather={"sizes": [8], "launches": 1})
    told(daemon, r"8 B latency \(allgather, shm-on\) is .* for shm-off.* Shared memory seems to be off\."
                 r" Its messages go by tcp within a node")


def test_one_of_two_stacks_is_now_and_then_slow_hangs_or_dies(lab, site):
    """A library preloaded into the ranks gives every allgather 100 us, and MVAPICH's launches their fates in turn."""
    mvapich = other_mpi("mvapich")
    fine, twice, thousandfold = (f"ALLGATHER_US={us}" for us in (100, 200, 100000))
    dies, hangs = "SABOTAGE=bus-error", "SABOTAGE=hang"
    fates = site.write("fates", "\n".join([fine, twice, hangs] + 40 * [fine, thousandfold, fine, fine, dies, fine]))
    fate = f"$(head -1 {fates}; sed -i 1d {fates})"
    stacks = {"openmpi": open_mpi(lab) | {"launch": f"mpirun -n 2 env {fine} LD_PRELOAD={saboteur()}"},
              "mvapich": lab.stack(mvapich) | {"launch": f"mpiexec -n 2 env {fate} LD_PRELOAD={saboteur(mvapich)}"}}
    daemon = watch(lab, site, "n1", stacks, allgather={
        "sizes": [8], "timeout": "4s", "variants": {"shm-off": {"enabled": False}},
        "contrasts": {"shared-memory": {"enabled": False}}})
    incident = told(daemon, r"^Stack mvapich has \w+ launches.* \d+ of the last \d+ failed.* slow, by up to \d{3,}x.*"
                            r" Stack openmpi is fine.* SIGBUS")
    assert (incident["scope"], incident["culprit"]) == ("stack", "mvapich")
    assert {run["outcome"] for run in runs(site) if run["stack"] == "mvapich"} == {"ok", "crashed", "timed_out"}
    assert len(daemon.get("incidents")["incidents"]) == 1


def threads_fall_back(lab):
    """A preloaded library sends MPI_THREAD_MULTIPLE to TCP, on a loopback of 1 Gb/s."""
    lab.shape_loopback("n1", "1gbit")
    return {"openmpi": open_mpi(lab)}, {"LD_PRELOAD": str(saboteur()), "SABOTAGE": "threads-on-tcp"}


def test_thread_multiple_falls_back_to_tcp_from_the_first_day(lab, site):
    stacks, env = threads_fall_back(lab)
    variants = dict.fromkeys(["thread-single", "thread-multiple"], {"env": env})
    daemon = watch(lab, site, "n1", stacks, **{"thread-levels": {"launches": 1, "variants": variants}})
    told(daemon, r"1 MiB bandwidth \(thread-levels, thread-multiple\) is .* for thread-single.*"
                 r" MPI_THREAD_MULTIPLE, as mpi4py does.* tcp")


def test_an_mpi4py_program_falls_back_to_tcp(lab, site):
    stacks, env = threads_fall_back(lab)
    check = example_checks("mpi4py")["mpi4py"]
    for variant in check["variants"].values():
        variant["env"] = variant.get("env", {}) | env
    daemon = watch(lab, site, "n1", stacks, mpi4py=check | {"every": "1s", "launches": 1})
    told(daemon, r"bandwidth \(mpi4py, as-imported\) is .* mpi4py asks for MPI_THREAD_MULTIPLE")
    assert site.sql("SELECT variant, value FROM fact_view WHERE fact = 'thread_level' ORDER BY 1") == [
        ("as-imported", "multiple"), ("thread-single", "single")]


def test_the_provider_changes_to_sockets(lab, site):
    """The site's profile comes to set FI_PROVIDER. A slow link keeps the time before that steady."""
    lab.shape("n2", "4mbit", burst="1600")
    profile = site.write("profile", "export FI_PROVIDER=tcp\n")
    # What makes `sockets` so slow is its spinning threads, where no core is spare.
    setup = f"{lab.setup}; . {profile}; taskset -pc {TWO_CORES} $BASHPID >/dev/null"
    daemon = watch(lab, site, "n[1-2]", {"openmpi": {"setup": setup}}, pairs={
        "pattern": ["latency:8"], "transport": "ofi", "rounds": 1, "sensitivity": "5x"})

    def has_steady_baseline():
        ((undisturbed, total),) = site.sql("SELECT total(value < 300), count(*) FROM sample_view")
        return undisturbed >= max(7, 0.75 * total)

    wait_for(has_steady_baseline, "a baseline")
    profile.write_text("export FI_PROVIDER=sockets\n")
    incident = told(daemon, r"higher 8 B latency .* provider went from tcp;ofi_rxm to sockets")
    assert incident["causes"][0]["fact"] == "provider"


def test_poor_scaling_is_told_apart_from_a_toy_problem(lab, site):
    """The second node's link is cut to 5 Mb/s."""
    lab.shape("n2", "5mbit", burst="1600", latency="400ms")
    scaling = BUILT_IN["scaling"] | {"every": "1s", "args": ["--time-cap", "0.2"]}
    daemon = watch(lab, site, "n[1-2]", {"real": open_mpi(lab), "toy": open_mpi(lab)},
                   scaling=scaling | {"stacks": ["real"]}, toy=scaling | {"stacks": ["toy"], "sizes": ["16KiB"]})
    real = told(daemon, r"\(scaling, 2 nodes\) is .* for one node.* the time goes into communication")
    toy = told(daemon, r"\(toy, 2 nodes\) is .* too small to say anything about scaling")
    assert (real["severity"] != "info", toy["severity"]) == (True, "info")


@pytest.mark.untimed
def test_a_pmi_limit_is_a_set_up_fault(lab, site):
    """A stand-in for the launcher fails as Cray's PMI does."""
    message = "_pmi2_add_kvs:ERROR: The KVS data segment of 30 entries is not large enough. " \
              "Increase the number of KVS entries by setting env variable PMI_MAX_KVS_ENTRIES to a higher value."
    srun = site.write("srun", f"#!/bin/sh\necho '{message}' >&2\nexit 255\n", 0o755)
    daemon = watch(lab, site, "n[1-2]", {"cray": {"launch": str(srun)}}, pairs={})
    incident = told(daemon, r"raise PMI_MAX_KVS_ENTRIES")
    assert (incident["kind"], incident["nodes"]) == ("setup", [])
    assert len(daemon.get("incidents")["incidents"]) == 1


def side_by_side(lab, site, stacks, check, keys, *operands):
    """Has the daemon run a check once, and returns what `compare` says."""
    site.run("pause")
    watch(lab, site, "n[1-2]", stacks, **{check: keys})
    site.run("run", check, status=(0, 1))
    assert {run["outcome"] for run in runs(site)} == {"ok"}
    print(site.run("compare", *operands, status=(0, 1)).stdout)
    return site.json("compare", *operands)


def test_libfabric_is_as_fast_as_mpi_at_100000_bytes(lab, site):
    """On a link of 200 Mb/s, a buffer rounded up to 131,072 bytes would show as a loss of 24%."""
    lab.shape("n2", "200mbit", latency="400ms")  # a shorter queue drops packets of libfabric's eight connections
    rows = side_by_side(lab, site, {"openmpi": open_mpi(lab)}, "transports", {"launches": 3},
                        "variant:mpi", "variant:ofi")["rows"]
    assert [(row["bytes"], row["threads"]) for row in rows] == [(1, 8), (100, 8), (10000, 8), (100000, 8)]
    assert all(21 < rows[-1][side]["median"] < 26 for side in "ab"), rows[-1]
    assert site.sql("SELECT max(value) FROM sample_view WHERE bytes = 100000")[0][0] < 26
    assert rows[-1]["verdict"] != "worse" or rows[-1]["change"] > -0.1


def test_async_progress_is_shown_to_move_the_time_and_not_save_it(lab, site):
    """Nothing is injected: Intel MPI's progress threads really have no cores of their own here."""
    keys = {"pattern": ["iallreduce", "ineighbor-alltoallv"], "args": ["--compute", "500", "--time-cap", "0.3"]}
    answer = side_by_side(lab, site, {"intel": lab.stack(other_mpi("intel"))}, "overlap", keys,
                          "variant:no-progress", "variant:async-progress")
    move = r"[\d.]+ us (more|less)"
    for call, note in zip(("iallreduce", "ineighbor_alltoallv"), answer["notes"], strict=True):
        assert re.search(rf"{call}_total .* goes from .*: posting {move}, computing {move}, waiting {move}\.", note)
    assert "I_MPI_ASYNC_PROGRESS=1" in [fact["b"] for fact in answer["facts"]]
