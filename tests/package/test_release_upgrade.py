"""The last release, installed and used by its own manual, is upgraded by the steps of CHANGELOG.md."""

import json
import re
import socket
from collections import namedtuple
from datetime import datetime, timedelta, timezone

import pytest

from support.machine import VERSION
from support.release import RELEASE, RELEASE_VERSION, needs_the_release, unpack_release
from support.site import ROOT, wait_for

pytestmark = needs_the_release

HOST = socket.gethostname().split(".")[0]
SERVICE = "plumbline", "plumbline", "/var/lib/plumbline"
PROBE_FOLDER = "/var/apps/plumbline/openmpi"
CONFIG = f"""label: Our cluster
builtin_checks: false
stacks:
  openmpi: {{probe: {PROBE_FOLDER}/plumbline-probe, env: {{LICENCE_KEY: secret}}}}
checks:
  pairs: {{sizes: [8], launches: 1, args: [--time-cap, "0.05"]}}
"""

# Each step leaves its version's source in the folder `source`. The new tarball is older than all that the site built.
Route = namedtuple("Route", "install upgrade")
ROUTES = {
    "deb": Route(f"{unpack_release('source')}; cd source; make deps deb; apt install -y ./build/dist/plumbline_*.deb",
                 f"""rm -r source; git -c safe.directory='*' clone -q file://{ROOT} source; cd source
                     make deps deb; apt install -y ./build/dist/plumbline_*.deb"""),
    "tarball": Route(f"""make -C {ROOT} dist BUILD=$PWD/made; {unpack_release('old')}; make -C old dist
                         tar xf old/build/*.tar.gz; mv plumbline-* source; unshare --net make -j2 -C source install""",
                     """rm -r source; tar xf made/*.tar.gz; mv plumbline-* source
                        unshare --net make -j2 -C source install"""),
    "clone": Route(f"""git -c safe.directory='*' clone -q file://{ROOT} source; cd source; git reset --hard {RELEASE}
                       make deps; make -j2 install""",
                   "cd source; git -c safe.directory='*' pull; make deps; make -j2 install"),
}
BUILD_PROBE = f"make -C source probe MPICC=mpicc BUILD={PROBE_FOLDER}"


def upgrade_steps():
    """The newest version's blocks of commands. No systemd runs here, so the test stops and starts the daemon."""
    newest = (ROOT / "CHANGELOG.md").read_text().split("\n## ")[1]
    return [re.sub(r"systemctl .*", "", block) for block in re.findall(r"```sh\n(.*?)```", newest, re.S)]


def history_with_a_fault():
    start = datetime.now(timezone.utc) - timedelta(hours=60)
    return "time,check,metric,value,unit,node\n" + "".join(
        f"{start + timedelta(hours=hour):%FT%TZ},solver,latency,{(10 if hour < 40 else 20) + hour % 5 / 50},us,{HOST}\n"
        for hour in range(60))


def measured(export):
    return set(re.findall(r"^.*,pairs,.*,ok\b.*$", export, re.M))


def kept(machine):
    """What the admin would miss."""
    def ask(question, key):
        return json.loads(machine.shell(f"plumbline --json {question}"))[key]

    return {"incidents": [(found["id"], found["state"], found["acked"]) for found in ask("incidents 1", "incidents")],
            "marks": [(found["id"], found["text"]) for found in ask("changes", "changes") if found.get("id") == 1],
            "silences": [(found["id"], found["until"]) for found in ask("silence --list", "silences")],
            "token": machine.shell("plumbline token"), "config": machine.shell("cat /etc/plumbline/plumbline.yaml")}


@pytest.mark.parametrize("route", ROUTES.values(), ids=ROUTES)
def test_a_site_that_ran_the_release_keeps_everything_and_measures_again(machine, route):
    before_installing, *after_installing = upgrade_steps()
    (machine.folder / "ours.yaml").write_text(CONFIG)
    (machine.folder / "history.csv").write_text(history_with_a_fault())
    machine.shell(route.install)
    machine.shell(f"""systemd-sysusers; systemd-tmpfiles --create plumbline.conf; {BUILD_PROBE}
                      install -D -m 644 ours.yaml /etc/plumbline/plumbline.yaml
                      plumbline import - <history.csv; plumbline ack 1 --reason known
                      plumbline mark 'recabled rack 4'; plumbline silence --all --for 2h""")
    assert machine.shell("plumbline --version") == f"plumbline {RELEASE_VERSION}\n"
    with machine.serving(*SERVICE) as fetch:
        wait_for(lambda: measured(fetch("/api/v1/export")), "the release's measurement", interval=0.5)
        before = kept(machine)
        machine.shell(before_installing)
    assert (before["incidents"], before["marks"]) == ([(1, "open", True)], [(1, "recabled rack 4")])
    samples = machine.shell("plumbline export")

    machine.shell(route.upgrade)
    machine.shell(BUILD_PROBE)
    for program in ("plumbline", "plumbline-probe", f"{PROBE_FOLDER}/plumbline-probe"):
        assert machine.shell(f"{program} --version").split()[1] == VERSION, program
    machine.shell("useradd nagios")
    assert "The set-up works" in machine.shell("".join(after_installing))

    with machine.serving(*SERVICE) as fetch:
        machine.shell("plumbline run pairs")
        export = fetch("/api/v1/export")
        assert set(samples.splitlines()) <= set(export.splitlines()) and measured(export) > measured(samples)
        assert kept(machine) == before
        assert json.loads(fetch("/api/v1/status"))["version"] == VERSION
        assert f'version="{VERSION}"' in fetch("/metrics")
        assert "WARNING" in machine.shell("runuser -u nagios -- plumbline status --nagios || true")
        assert machine.shell("runuser -u nobody -- grep -rls secret /etc/plumbline /var/lib/plumbline || true") == ""
