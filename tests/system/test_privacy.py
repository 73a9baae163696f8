"""A stack's `env` and `setup` may hold secrets, and a head node has many users."""

import json
import os
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

import pytest

from support.incidents import open_incident
from support.jobs import command_check, only_checks
from support.site import PLUMBLINE

SECRETS = ("canary-in-env", "canary-in-setup", "canary-in-variant", "canary-of-an-mpi")
STACK = {"env": {"LICENSE": SECRETS[0], "UCX_TLS": "tcp,self", "I_MPI_LICENSE_KEY": SECRETS[3]},
         "setup": f"export DB_PASSWORD='{SECRETS[1]}'"}
TELLTALE = command_check("echo value 1 $LICENSE $DB_PASSWORD $V $I_MPI_LICENSE_KEY | tee /dev/stderr; exit 1",
                         variants={"a": {"env": {"V": SECRETS[2]}}})


def secrets_in(text):
    return [secret for secret in SECRETS if secret in text]


@pytest.fixture
def measured(site):
    site.configure(only_checks(one=TELLTALE) | {"stacks": {"default": STACK}})
    site.run("run", status=(1, 2))
    site.run("pause")
    return site


def test_scripts_and_raw_output_need_the_full_token(measured):
    daemon = measured.serve()
    reader = measured.run("token", "--read-only").stdout.strip()
    for token, shown in ((None, False), (daemon.token, True), (None, False), (reader, False)):
        _, _, body = daemon.request("/api/v1/jobs?id=1", headers={"Authorization": f"Bearer {token}"} if token else {})
        (job,) = json.loads(body)["jobs"]
        assert (secrets_in(body.decode()), job["withheld"]) == (list(SECRETS) if shown else [], not shown)
        assert "(hidden)" in job["runs"][0]["reason"]


def test_a_bundle_keeps_the_mpis_settings_and_no_secret(measured):
    node = measured.json("nodes")["nodes"][0]["name"]
    incident = open_incident(measured, node, check="one", metric="value", summary=f"It said {SECRETS[0]}.")
    measured.run("incidents", incident["id"], "--bundle", "ticket.tar")
    assert secrets_in((measured.folder / "ticket.tar").read_text(errors="replace")) == []
    with tarfile.open(measured.folder / "ticket.tar") as bundle:
        files = {Path(member.name).name: bundle.extractfile(member).read().decode()
                 for member in bundle if member.isfile()}
    assert "value 1 (hidden)" in next(text for name, text in files.items() if name.endswith("-1.txt"))
    assert "UCX_TLS=tcp,self" in files["reproduce.sh"] and "LICENSE" in files["reproduce.sh"].split("\n\n")[0]


def test_a_state_that_was_open_to_all_is_closed_by_the_first_writer(site):
    site.run("mark", "a")
    paths = [site.state, *site.state.glob("plumbline.db*")]
    assert len(paths) == 4 and not [path for path in paths if path.stat().st_mode & 0o007]
    for path in paths:
        path.chmod(path.stat().st_mode | 0o005)
    site.run("mark", "b")
    assert not [path for path in paths if path.stat().st_mode & 0o007]


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_the_group_sees_a_running_daemon_and_others_are_told_why_not(site):
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        site.state = Path(folder) / "state"
        site.run("pause")
        daemon = site.serve()

        def status(group):
            return subprocess.run(["setpriv", "--reuid=65534", f"--regid={group}", "--clear-groups",
                                   shutil.copy(PLUMBLINE, folder), "--state", site.state, "status"],
                                  capture_output=True, text=True, cwd=folder, env={"ASAN_OPTIONS": "detect_leaks=0"})

        assert "up for" in status(site.state.stat().st_gid).stdout
        assert "join that group" in status(65534).stderr
        daemon.stop()
