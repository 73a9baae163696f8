"""Each way of getting plumbline gives a copy that measures and serves, unprivileged, with its source gone, and that
takes over the state of the first release."""

import json
import os
import re
import sqlite3
import subprocess
import urllib.request
from contextlib import closing, contextmanager

import pytest

from support.manual import examples
from support.site import ROOT, wait_for

VERSION = (ROOT / "VERSION").read_text().strip()
FIRST_RELEASE_STATE = (ROOT / "tests/databases/format-1.sql").read_text()
# Four builds are made here and none is timed. With the same flags, all but the first come from ccache.
BUILD_ENV = {"PATH": f"/usr/lib/ccache:{os.environ['PATH']}", "HOME": os.environ["HOME"], "LANG": "C.UTF-8",
             "CFLAGS": "-O0", "CPPFLAGS": "", "CCACHE_SLOPPINESS": "locale", "DEB_BUILD_OPTIONS": "noopt noautodbgsym",
             **{name: value for name, value in os.environ.items() if name.lower().startswith(("npm_", "node_"))}}

PRIVATE_SYSTEM = """
mount -t tmpfs tmpfs /run
for folder in etc usr var; do
    mkdir /run/$folder.upper /run/$folder.work
    mount -t overlay overlay -o lowerdir=/$folder,upperdir=/run/$folder.upper,workdir=/run/$folder.work /$folder
done
echo ready
exec cat
"""


class Machine:
    """This machine, except that what is written to /etc, /usr and /var is seen by nobody else."""

    def __init__(self, folder):
        self.folder = folder
        self.env = BUILD_ENV | {"CCACHE_DIR": str(folder.parent / "ccache")}
        self.keeper = subprocess.Popen(["unshare", "--mount", "sh", "-ec", PRIVATE_SYSTEM],
                                       stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.keeper.stdout.readline() == b"ready\n", "these tests need root, to mount"
        self.enter = ["nsenter", "--mount", "--target", str(self.keeper.pid)]

    def shell(self, script):
        done = subprocess.run([*self.enter, "bash", "-ec", f"cd {self.folder}\n{script}"], env=self.env, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=900)
        assert done.returncode == 0, done.stdout[-5000:]
        return done.stdout

    @contextmanager
    def measuring(self, user, home):
        """Gives the way to ask a daemon that has made its first measurement."""
        self.shell(f"rm -rf ./*; mount -t tmpfs tmpfs {ROOT}")
        daemon = subprocess.Popen([*self.enter, "setpriv", f"--reuid={user}", "--regid=nogroup", "--clear-groups",
                                   "plumbline", "serve", "--listen", "127.0.0.1:0"],
                                  env={"PATH": "/usr/local/bin:/usr/bin:/bin", "HOME": home},
                                  stdout=subprocess.PIPE, text=True)
        try:
            url = re.search(r"http://[\d.:]+", daemon.stdout.readline())[0]

            def fetch(path):
                return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url + path).read().decode()

            assert "plumbline" in fetch("/") and "uPlot" in fetch("/vendor/uPlot.iife.min.js")
            wait_for(lambda: re.search("allgather.*shm-off.*,ok", fetch("/api/v1/export")), "a measurement",
                     timeout=180, interval=0.5)
            yield fetch
        finally:
            daemon.terminate()
            assert daemon.wait(timeout=60) == 0

    def works_for_an_ordinary_user(self):
        self.shell("install -d -o nobody /var/home")
        with self.measuring("nobody", "/var/home") as fetch:
            assert json.loads(fetch("/api/v1/status"))["jobs"]
        self.shell("test -s /var/home/.local/state/plumbline/plumbline.db")

    def gets_the_first_release_s_state(self):
        """As that release left it: open to all."""
        with closing(sqlite3.connect(self.folder / "old.db")) as db:
            db.executescript(FIRST_RELEASE_STATE + "PRAGMA journal_mode = WAL;")
        self.shell("""install -d -o plumbline -g plumbline -m 755 /var/lib/plumbline
                      install -o plumbline -g plumbline -m 644 old.db /var/lib/plumbline/plumbline.db""")

    def upgrades_the_service(self):
        with self.measuring("plumbline", "/var/lib/plumbline") as fetch:
            assert len(re.findall(r"^2026-03-.*,pairs,", fetch("/api/v1/export"), re.M)) == 96
            (incident,) = json.loads(fetch("/api/v1/incidents?id=1"))["incidents"]
            assert (incident["state"], incident["culprit"], incident["acked"]) == ("open", "cn3", True)
        assert "recabled rack 4" in self.shell("plumbline changes")
        assert self.shell("find /var/lib/plumbline -maxdepth 0 -perm /o=rwx") == ""


@pytest.fixture
def machine(tmp_path):
    machine = Machine(tmp_path)
    yield machine
    machine.keeper.communicate()


def test_the_deb_passes_lintian_sets_up_the_service_and_upgrades(machine):
    machine.shell(f"""make -C {ROOT} deb BUILD=$PWD/made
                      lintian --fail-on error,warning made/dist/*.deb
                      dpkg -i made/dist/*.deb
                      install -D -t /var/debs made/dist/*.deb""")
    assert machine.shell("systemd-analyze verify --man=no plumbline.service") == ""
    assert machine.shell("stat -c %U /var/lib/plumbline") == "plumbline\n"
    assert machine.shell("find /etc/systemd -name plumbline.service") == "", "it must not start unconfigured"
    assert re.fullmatch(r"libc6 [^,]*\n", machine.shell("dpkg-deb --field made/dist/plumbline-facts_*.deb Depends"))
    assert machine.shell("plumbline-facts").endswith("\nend\n")
    machine.works_for_an_ordinary_user()

    machine.gets_the_first_release_s_state()
    machine.shell("dpkg -i /var/debs/*.deb")
    machine.upgrades_the_service()

    machine.shell("plumbline mark 'made by root'; dpkg --purge plumbline")
    assert machine.shell("stat -c %U /var/lib/plumbline/plumbline.db") == "plumbline\n"


def test_the_tarball_installs_with_no_network_and_no_node_and_upgrades(machine):
    machine.shell(f"""make -C {ROOT} dist BUILD=$PWD/made
                      tar xf made/plumbline-{VERSION}.tar.gz
                      rm -f $(type -aP node nodejs npm | grep -E '^(/usr)?/bin/')
                      cd plumbline-{VERSION}
                      unshare --net make -j2 install DESTDIR=$PWD/staged""")
    assert machine.shell(f"cd plumbline-{VERSION}; make -s uninstall DESTDIR=$PWD/staged; find staged -type f") == ""
    machine.shell(f"unshare --net make -C plumbline-{VERSION} install")
    manual = "".join(examples("install.md", "sh"))
    for folder in ("/apps", "/home", "$HOME"):
        manual = manual.replace(folder, f"/var/site/{folder.strip('/$')}")
    machine.shell(f"cd plumbline-{VERSION}\n{manual}")
    assert machine.shell("plumbline --json config | grep -o '.scheduler.:.slurm.'; rm -r /etc/plumbline")
    machine.shell("test -x /var/site/apps/plumbline/openmpi/plumbline-probe -a -x /var/site/HOME/.local/bin/plumbline")

    assert machine.shell("systemd-analyze verify plumbline.service") == ""
    assert machine.shell("plumbline --version") == f"plumbline {VERSION}\n"
    assert "MIT License" in machine.shell("cat /usr/local/share/doc/plumbline/uPlot.LICENSE")
    for page in ("plumbline", "plumbline-probe", "plumbline-facts", "plumbline.yaml"):
        assert machine.shell(f"MANWIDTH=80 man --warnings {page} >/dev/null") == ""
    assert "nodes rename OLD NEW" in machine.shell("man plumbline")

    def completions(command, start):
        return machine.shell(f""". /usr/local/share/bash-completion/completions/plumbline
                                 COMP_WORDS=(plumbline {command} {start}); COMP_CWORD=2
                                 _plumbline plumbline {start} {command}; echo "${{COMPREPLY[@]}}" """).split()

    assert completions("nodes", "ret") == ["retire"]
    assert completions("import", "--no") == ["--nodes", "--no-judge"]
    assert completions("run", "all") == ["allgather"]

    machine.shell("rm -rf /var/lib/plumbline/*")
    machine.gets_the_first_release_s_state()
    machine.upgrades_the_service()


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a checkout")
def test_a_clone_installs_and_upgrades(machine):
    machine.shell(f"git -c safe.directory='*' clone -q file://{ROOT} clone; make -j2 -C clone install")
    machine.works_for_an_ordinary_user()
    machine.shell("systemd-sysusers")
    machine.gets_the_first_release_s_state()
    machine.upgrades_the_service()


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a checkout")
def test_the_tarball_leaves_out_no_file(machine):
    shipped = machine.shell(f"make -sC {ROOT} dist BUILD=$PWD/made; tar tf made/*.tar.gz | cut -d/ -f2-")
    tracked = machine.shell(f"git -c safe.directory='*' -C {ROOT} ls-files")
    assert set(tracked.splitlines()) - set(shipped.splitlines()) == set()


def test_the_rpm_builds(machine):
    # On Debian, rpm's own database knows of no package.
    machine.shell(f"make -C {ROOT} rpm BUILD=$PWD/made RPMBUILD_FLAGS='--nodeps --define \"optflags -O0\"'")
    files = machine.shell("rpm -qlp made/dist/RPMS/*/plumbline-[0-9]*.rpm").split()
    assert {"/usr/bin/plumbline", "/usr/bin/plumbline-probe", "/usr/lib/systemd/system/plumbline.service",
            "/usr/share/doc/plumbline/uPlot.LICENSE"} <= set(files)
    assert "/usr/bin/plumbline-facts" in machine.shell("rpm -qlp made/dist/RPMS/*/plumbline-facts-[0-9]*.rpm").split()


def test_every_package_has_the_version_of_the_program():
    assert f"plumbline ({VERSION})" in (ROOT / "packaging/debian/changelog").read_text().splitlines()[0]
    assert re.search(rf"^Version: +{VERSION}$", (ROOT / "packaging/plumbline.spec").read_text(), re.M)
