"""Each way of getting plumbline gives a copy that measures and serves, unprivileged, with its source gone."""

import json
import re

import pytest

from support.machine import VERSION
from support.manual import examples
from support.site import ROOT, wait_for


def assert_works_for_an_ordinary_user(machine):
    machine.shell(f"rm -rf ./*; mount -t tmpfs tmpfs {ROOT}; install -d -o nobody /var/home")
    with machine.serving("nobody", "nogroup", "/var/home") as fetch:
        assert "plumbline" in fetch("/") and "uPlot" in fetch("/vendor/uPlot.iife.min.js")
        wait_for(lambda: re.search("allgather.*shm-off.*,ok", fetch("/api/v1/export")), "a measurement",
                 timeout=180, interval=0.5)
        assert json.loads(fetch("/api/v1/status"))["jobs"]
    machine.shell("test -s /var/home/.local/state/plumbline/plumbline.db")


def test_the_deb_passes_lintian_and_sets_up_the_service(machine):
    machine.shell(f"""make -C {ROOT} deb BUILD=$PWD/made
                      lintian --fail-on error,warning made/dist/*.deb
                      dpkg -i made/dist/*.deb""")
    assert machine.shell("systemd-analyze verify --man=no plumbline.service") == ""
    assert machine.shell("stat -c %U /var/lib/plumbline") == "plumbline\n"
    assert machine.shell("find /etc/systemd -name plumbline.service") == "", "it must not start unconfigured"
    assert re.fullmatch(r"libc6 [^,]*\n", machine.shell("dpkg-deb --field made/dist/plumbline-facts_*.deb Depends"))
    assert machine.shell("plumbline-facts").endswith("\nend\n")
    assert_works_for_an_ordinary_user(machine)

    machine.shell("plumbline mark 'made by root'; dpkg --purge plumbline")
    assert machine.shell("stat -c %U /var/lib/plumbline/plumbline.db") == "plumbline\n"


def test_the_tarball_installs_with_no_network_and_no_node(machine):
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
    assert_works_for_an_ordinary_user(machine)


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a checkout")
def test_a_clone_installs(machine):
    machine.shell(f"git -c safe.directory='*' clone -q file://{ROOT} clone; make -j2 -C clone install")
    assert_works_for_an_ordinary_user(machine)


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
