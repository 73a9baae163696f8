"""The last release, from the git history."""

import subprocess

import pytest

from support.site import ROOT

RELEASE = "52dfdcd"
RELEASE_VERSION = "0.1.0"
GIT = f"git -c safe.directory='*' -C {ROOT}"

needs_the_release = pytest.mark.skipif(
    subprocess.run(f"{GIT} cat-file -e {RELEASE}", shell=True, capture_output=True).returncode != 0,
    reason=f"there is no git history with release {RELEASE_VERSION} here")


def unpack_release(folder):
    """A shell command."""
    return f"{GIT} archive --prefix={folder}/ {RELEASE} | tar x"
