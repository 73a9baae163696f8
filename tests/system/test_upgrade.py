"""Upgrading a database of format 1 that takes several steps. Whatever stops it loses nothing."""

import fcntl
import os
import shutil
import socket
import subprocess
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import pytest

from support.old_formats import restore_large
from support.site import Site

COUNT = 160_000
# sample_view is slow, so it is read for only some days. The export has all.
SOME_DAYS = "SELECT time, node, peer, run, outcome, path, value, min, p99, max, import FROM sample_view" \
            " WHERE day IN (19005, 19006)"


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    """A site that is never upgraded, and the export of one whose upgrade went well."""
    old, upgraded = (Site(tmp_path_factory.mktemp(name)) for name in ("old", "upgraded"))
    restore_large(old, COUNT, daily=3000, nodes=100)
    shutil.copytree(old.state, upgraded.state)
    upgraded.run("upgrade")
    return old, upgraded.run("export").stdout


@pytest.fixture
def old(site, originals):
    shutil.copytree(originals[0].state, site.state)
    return site


def assert_whole(site, originals):
    assert site.sql("PRAGMA integrity_check") == [("ok",)]
    assert site.run("export").stdout.splitlines() == originals[1].splitlines()


@contextmanager
def upgrading(site):
    """Yields the process once it has said what it needs."""
    with subprocess.Popen(site.argv("upgrade"), env=site.env, stderr=subprocess.PIPE, text=True) as process:
        assert "MB free" in process.stderr.readline()
        yield process


def test_it_says_what_it_needs_shows_progress_and_keeps_every_sample(old, originals):
    database = old.state / "plumbline.db"
    size = database.stat().st_size
    megabytes = old.json("upgrade", "--dry-run")["needed_bytes"] // 10**6
    assert f"needs {megabytes} MB free" in old.run("upgrade", "--dry-run").stdout
    assert old.sql("PRAGMA user_version") == [(1,)]

    first, *progress = old.run("upgrade").stderr.splitlines()
    assert f"about {COUNT + 97} samples; this needs {megabytes} MB free" in first
    assert sum(line.endswith("%") for line in progress) >= 3
    assert database.stat().st_size < size / 2
    assert "nothing to upgrade" in old.run("upgrade").stdout

    assert sorted(old.sql(SOME_DAYS), key=repr) == sorted(originals[0].sql(SOME_DAYS), key=repr)
    exported = [line.split(",") for line in originals[1].splitlines()]
    column = exported[0].index("max")
    assert len(exported) == 1 + COUNT + 97
    assert sorted(float(row[column]) for row in exported[1:] if row[column]) == [
        value for (value,) in originals[0].sql("SELECT max FROM samples WHERE max NOT NULL ORDER BY max")]


def test_it_survives_being_killed_again_and_again(old, originals):
    kills = 0
    while old.json("upgrade", "--dry-run")["due"]:
        with upgrading(old) as process:
            process.stderr.readline()
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.01 * kills)
            process.kill()
        kills += 1
    assert kills > 1
    assert_whole(old, originals)


def test_a_backup_keeps_the_old_format_and_a_question_changes_nothing(old):
    old.run("backup", "copy.db")
    assert subprocess.check_output(["sqlite3", old.folder / "copy.db", "PRAGMA user_version"]) == b"1\n"
    assert "recabled rack 4" in old.run("changes").stdout
    assert old.sql("PRAGMA user_version") == [(1,)]


def test_it_does_not_begin_under_a_daemon_of_the_old_version(old):
    with open(old.state / "daemon.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "older plumbline is still serving" in old.refuses("mark", "a")
    assert old.sql("PRAGMA user_version") == [(1,)]


def test_the_daemon_upgrades_and_asks_systemd_for_time(old):
    old.configure({"builtin_checks": False})
    with closing(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)) as systemd:
        old.env["NOTIFY_SOCKET"] = str(old.folder / "notify")
        systemd.bind(old.env["NOTIFY_SOCKET"])
        daemon = old.serve()
        assert systemd.recv(200).startswith(b"EXTEND_TIMEOUT_USEC=")
        daemon.kill()
    assert not old.json("upgrade", "--dry-run")["due"]


@contextmanager
def on_small_disk(site):
    """Moves the state to a disk that only the site's commands see, and back. Yields our way to it."""
    script = 'cd "$0" && mount -t tmpfs -o size=96m,mode=700 small "$0" && cp ./* "$0" && echo && read -r _'
    with subprocess.Popen(["unshare", "--mount", "sh", "-c", script, site.state], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline()
        site.prefix = ["nsenter", "--mount", "--target", holder.pid]
        disk = Path(f"/proc/{holder.pid}/root{site.state}")
        yield disk
        site.prefix = []
        shutil.copytree(disk, site.state, dirs_exist_ok=True)


def leave_free(disk, size):
    with open(disk / "filler", "w") as filler:
        os.posix_fallocate(filler.fileno(), 0, shutil.disk_usage(disk).free - size)


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_a_full_disk_stops_it_and_the_room_that_it_asks_for_is_enough(old, originals):
    needed = old.json("upgrade", "--dry-run")["needed_bytes"]
    with on_small_disk(old) as disk:
        leave_free(disk, needed // 2)
        assert f"needs {needed // 10**6} MB free, and its disk has" in old.refuses("upgrade")

        # Another program fills the disk once the upgrade has begun: in its first step, and in a later one.
        for size in (0, 600_000):
            (disk / "filler").unlink()
            with open(disk / "write.lock", "w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                with upgrading(old) as process:
                    leave_free(disk, size)
                    lock.close()
                    assert "is full" in process.stderr.read() and process.wait() == 2

        leave_free(disk, needed + 4096)
        assert "carrying on" in old.run("upgrade").stderr
        (disk / "filler").unlink()
    assert_whole(old, originals)
