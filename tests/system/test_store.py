import fcntl
import os
import sqlite3
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from support.jobs import command_check, job, only_checks
from support.sweeps import NODES, import_facts, import_pairs, incidents

NOBODY = 65534


def execute(site, script):
    with closing(sqlite3.connect(site.state / "plumbline.db")) as db:
        db.executescript(script)


def test_reading_creates_nothing(site):
    site.run("changes")
    assert not site.state.exists()


def test_reading_does_not_wait_for_the_write_lock(site):
    site.run("mark", "recabled")
    with open(site.state / "write.lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "recabled" in site.run("changes", timeout=30).stdout


def test_many_first_writers_at_once_all_get_their_turn(site):
    with ThreadPoolExecutor(12) as pool:
        list(pool.map(lambda number: site.run("mark", f"note {number}"), range(12)))
    assert site.sql("SELECT count(*) FROM marks") == [(12,)]


def test_raw_output_is_bounded_and_good_launches_push_out_no_failure(site):
    loud = command_check("yes | head -c 70000; yes | head -c 70000 >&2; echo value 1", launches=2)
    site.configure(only_checks(bad=command_check("echo why; exit 1"), loud=loud))
    site.run("run", "bad", status=(0, 1))
    site.run("run", "loud")
    # Copies stand in for hundreds of launches, and the next has the number at which output is trimmed.
    execute(site, """
        CREATE TEMP TABLE copies AS SELECT runs.*, n FROM runs, numbers
        WHERE id = (SELECT max(id) FROM runs) AND n > id AND n < 320;
        INSERT INTO runs SELECT n, job, check_name, stack, variant, nodes, ranks, started, duration, exit_status,
                                outcome, fault, reason FROM copies;
        INSERT INTO run_outputs SELECT n, stdout, stderr FROM copies JOIN run_outputs ON run = id""")
    site.run("run", "loud")
    [(size,)] = site.sql("SELECT sum(length(stdout) + length(stderr)) FROM run_outputs")
    assert 31 << 20 < size < 33 << 20
    assert job(site, 1)["runs"][0]["stdout"] == "why\n"
    assert job(site, 3)["runs"][-1]["stdout"].endswith("value 1\n")


def orphans(site):
    """The store leaves SQLite's foreign keys off, so each delete must itself take along what depends on it."""
    return site.sql("PRAGMA foreign_key_check") + site.sql(
        "SELECT 'incidents', id FROM incidents WHERE merged_into NOT IN (SELECT id FROM incidents) UNION ALL"
        " SELECT 'findings', id FROM findings WHERE incident NOT IN (SELECT id FROM incidents)")


def test_retention_leaves_nothing_of_a_job(site):
    site.configure(only_checks(good=command_check("echo value 1"), bad=command_check("exit 1"))
                   | {"retention": "1d", "cluster": {"spool_keep": "1h"}})
    site.run("run", status=(0, 1))
    execute(site, "UPDATE jobs SET finished = finished - 2 * 86400000000")
    site.run("run", "good")
    assert site.sql("SELECT count(*) FROM jobs") == [(1,)]
    assert orphans(site) == []


def test_a_rename_leaves_nothing_of_the_node_that_had_the_name(site):
    import_pairs(site, range(1))
    import_facts(site, (0, ["new"], "kernel", "5.1"))
    [(namesake,)] = site.sql("SELECT id FROM nodes WHERE name = 'new'")
    # One row in each table that may refer to a node, so that a new table is tried too.
    for table, key in site.sql("""SELECT m.name, k."from" FROM sqlite_master AS m, pragma_foreign_key_list(m.name) AS k
                                  WHERE k."table" = 'nodes'"""):
        columns = [name for (name,) in site.sql("SELECT name FROM pragma_table_info(?)", table)]
        execute(site, f"INSERT INTO {table} VALUES ({', '.join(str(namesake * (name == key)) for name in columns)})")
    site.run("nodes", "rename", "n01", "new")
    assert not site.sql("SELECT 1 FROM nodes WHERE id = ?", namesake)
    assert [table for table, _, parent, _ in site.sql("PRAGMA foreign_key_check") if parent == "nodes"] == []


def test_undoing_imports_leaves_no_incident_merged_into_one_that_is_gone(site):
    turns = {"n01": 20, "n02": 30}
    import_pairs(site, range(40), lambda sweep, node: 1.3 if sweep >= turns.get(node, 99) else 1)
    site.run("ack", 2)
    import_facts(site, (0, NODES, "mlx5_0.firmware", "1.0"),
                 *[(turn - 0.5, [node], "mlx5_0.firmware", "2.0") for node, turn in turns.items()])
    site.run("rejudge")
    assert [incident["merged_into"] for incident in incidents(site)] == [None, 1]
    for number in 2, 1:
        site.run("import", "--undo", number)
        site.run("rejudge")
        assert orphans(site) == []
    assert not site.json("incidents")["incidents"]


def test_a_newer_format_is_refused(site):
    site.run("mark", "a")
    execute(site, "PRAGMA user_version = 999")
    for words in (["mark", "b"], ["changes"]):
        assert "format 999" in site.refuses(*words)


def test_another_programs_database_is_left_alone(site):
    site.state.mkdir()
    execute(site, "CREATE TABLE theirs (x)")
    assert "another program's" in site.refuses("mark", "a")
    assert site.sql("SELECT name FROM sqlite_master") == [("theirs",)]


def test_a_backup_replaces_only_a_backup(site):
    site.run("mark", "a")
    for _ in range(2):
        site.run("backup", "copy.db")
    theirs = site.folder / "theirs.db"
    subprocess.run(["sqlite3", theirs, "CREATE TABLE theirs (x)"], check=True)
    before = theirs.read_bytes()
    assert "is no backup" in site.refuses("backup", theirs)
    assert theirs.read_bytes() == before


@pytest.mark.parametrize("start, length", [(0, 100), (100, 3996), (4096 * 3, 4096 * 4)],
                         ids=["header", "schema", "tables"])
def test_a_damaged_database_is_refused_and_never_overwritten(site, start, length):
    site.run("mark", "a")
    path = site.state / "plumbline.db"
    damaged = bytearray(path.read_bytes())
    damaged[start:start + length] = b"\xa5" * length
    path.write_bytes(damaged)
    sentence = site.refuses("serve", "--listen", "127.0.0.1:0")
    assert "damaged" in sentence and "backup" in sentence
    assert path.read_bytes() == damaged


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_root_leaves_no_file_of_its_own_in_the_services_folder(site):
    samples = site.write("samples.csv", "time,check,metric,value,unit\n2026-01-01,a,t,1,us\n", mode=0o600)
    with tempfile.TemporaryDirectory() as state:
        os.chown(state, NOBODY, NOBODY)
        site.state = Path(state)
        site.env["ASAN_OPTIONS"] += ":detect_leaks=0"  # it cannot inspect a process that has changed its user
        site.run("import", samples)
        site.run("backup", site.folder / "backup.db")
        site.run("report", site.folder / "report.html")
        assert {path.stat().st_uid for path in site.state.iterdir()} == {NOBODY}
    count = subprocess.check_output(["sqlite3", site.folder / "backup.db", "SELECT count(*) FROM measures"])
    assert count == b"1\n"
