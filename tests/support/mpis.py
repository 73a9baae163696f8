"""The MPIs of scripts/fetch-mpis, each with a probe built for it."""

import fcntl
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from support.site import BUILD, ROOT

MPIS = Path(os.environ.get("PLUMBLINE_MPIS", ROOT / "build" / "mpis"))


@dataclass
class Mpi:
    home: Path
    probe: Path

    @property
    def stack(self):
        """Its entry under `stacks`."""
        return {"setup": f"export PATH={self.home}/bin:$PATH", "probe": str(self.probe)}


def other_mpi(name):
    """Fetches it where it is missing, and brings its probe up to date."""
    if not (MPIS / name / "mpicc").exists() and not shutil.which("micromamba") and not os.environ.get("CI"):
        pytest.skip(f"micromamba is missing, and fetches {name}")
    build = BUILD / f"probe-{name}"
    MPIS.mkdir(parents=True, exist_ok=True)
    with open(MPIS / "lock", "w") as lock:  # tests that run side by side ask for the same one
        fcntl.flock(lock, fcntl.LOCK_EX)
        subprocess.run([ROOT / "scripts" / "fetch-mpis", MPIS, name], check=True)
        subprocess.run(["make", "-s", "-j2", "-C", ROOT, "probe", f"MPICC={MPIS / name / 'mpicc'}", f"BUILD={build}"],
                       check=True, env={**os.environ, "MAKEFLAGS": ""})
    return Mpi(MPIS / name, build / "plumbline-probe")
