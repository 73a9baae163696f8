"""Launching the probe by hand on this host, and reading its lines."""

import json
import os
import subprocess
from pathlib import Path

from support.site import BUILD, PROBE, SANITIZERS

WITH_PROVIDERS_ON_LOOPBACK = {"FI_TCP_IFACE": "lo", "FI_SOCKETS_IFACE": "lo"}

OPEN_MPI = {**os.environ, **SANITIZERS, "OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
            "OMPI_MCA_plm": "isolated", "OMPI_MCA_btl_tcp_if_include": "lo",
            "OMPI_MCA_rmaps_base_oversubscribe": "1"}

# Tests share their cores. The other settings spare each launch a search for hardware, and mpirun a
# second's wait when a rank exits with an error.
IN_TESTS = {"OMPI_MCA_mpi_yield_when_idle": "1", "OMPI_MCA_hwloc_base_binding_policy": "none",
            "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,vader", "OMPI_MCA_odls_base_sigkill_timeout": "0"}


class Launch:
    """What a launch printed."""

    def __init__(self, done):
        self.status, self.stdout, self.stderr = done.returncode, done.stdout, done.stderr
        self.lines = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]

    def of(self, kind):
        return [line for line in self.lines if line["type"] == kind]

    @property
    def results(self):
        return self.of("result")

    @property
    def facts(self):
        return {line["fact"]: line["value"] for line in self.of("fact")}

    @property
    def error(self):
        (line,) = self.of("error")
        assert line["message"] in self.stderr and not self.results
        return line["message"]

    def values(self, **wanted):
        """Each metric's value, among the results that have these fields."""
        return {result["metric"]: result["value"] for result in self.results if wanted.items() <= result.items()}


def launch(argv, status=0, env=(), base=OPEN_MPI | IN_TESTS):
    done = subprocess.run(["timeout", "-k", "3", "120", *map(str, argv)], env=base | dict(env),
                          stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return Launch(done)


def has_two_cores():
    """Whether two ranks can each be bound to a core of their own."""
    return len({Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list").read_text()
                for cpu in os.sched_getaffinity(0)}) > 1


def mpirun(*args, ranks=2, **options):
    return launch(["mpirun", "-n", ranks, PROBE, *args], **options)


def saboteur(mpi=None):
    """The library to preload for tests/support/preload/saboteur.c, in Open MPI or another."""
    source = Path(__file__).parent / "preload" / "saboteur.c"
    library = (mpi.probe.parent if mpi else BUILD / "tests") / "saboteur.so"
    if not library.exists() or library.stat().st_mtime < source.stat().st_mtime:
        library.parent.mkdir(parents=True, exist_ok=True)
        fresh = library.with_suffix(f".{os.getpid()}")
        compiler = mpi.home / "mpicc" if mpi else "mpicc"
        subprocess.run([compiler, "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", fresh, source, "-ldl"], check=True)
        fresh.replace(library)
    return library
