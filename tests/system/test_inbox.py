"""plumbline-facts, and the inbox through which it tells the daemon of busy nodes."""

import os
import pty
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from support.jobs import command_check, only_checks
from support.site import BUILD, ROOT, wait_for
from support.sysfs import ADAPTER, FABRICS, GPU, GPU_PORT, WITH_GPU, config_space, pcie, write_tree

FACTS = BUILD / "plumbline-facts"
CARD = f"{ADAPTER}/infiniband/mlx5_0"
NOBODY = 65534
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="it needs root")


def facts(*args):
    return subprocess.run([FACTS, *map(str, args)], capture_output=True, text=True, check=True, timeout=60)


def printed(root):
    lines = [line.split("\t") for line in facts("--root", root).stdout.splitlines()]
    return {fields[1]: fields[2] for fields in lines if fields[0] == "fact"}


class Nodes:
    """Two nodes with an adapter each. `run` turns the cycle, and so empties the inbox."""

    def __init__(self, site):
        self.site, self.inbox = site, site.folder / "inbox"
        self.configure(self.inbox)
        self.roots = {name: write_tree(site.folder / name, FABRICS["infiniband"]) for name in ("n1", "n2")}

    def configure(self, inbox):
        self.site.configure(only_checks(it=command_check("echo value 1", scope="nodes", layout="each"))
                            | {"cluster": {"nodes": "n[1-2]", "inbox": str(inbox)},
                               "stacks": {"here": {"launch": "env"}}})

    def report(self, node="n1", files=(), name=None):
        facts("--inbox", self.inbox, "--node", name or node, "--root", write_tree(self.roots[node], dict(files)))

    def turn(self):
        return self.site.run("run", "--nodes", "n2", status=(0, 1)).stderr

    def stored(self, name):
        return self.site.sql("SELECT nodes.name, value FROM facts JOIN nodes ON id = node WHERE facts.name = ?"
                             " ORDER BY time_us, nodes.name", name)


@pytest.fixture
def nodes(site):
    nodes = Nodes(site)
    nodes.turn()
    return nodes


def test_a_gpu_s_driver_link_and_acs_are_facts_and_its_idle_speed_is_none(tmp_path):
    def of_gpus(files):
        return {name: value for name, value in printed(write_tree(tmp_path, files)).items() if name[:3] == "gpu"}

    assert of_gpus(WITH_GPU) == {
        "gpu.count": "1", "gpu.driver": "nvidia 550.54.15", "gpu.peer_memory": "not loaded", "gpu0.acs": "on",
        "gpu0.device": "10de:2330", "gpu0.pci_address": "0000:81:00.0", "gpu0.pcie_max_speed": "16.0 GT/s",
        "gpu0.pcie_width": "16", "gpu0.pcie_path": "ok"}
    changed = of_gpus(pcie(GPU, width=8) | {f"{GPU_PORT}/config": config_space(0), "sys/module/nvidia_peermem/x": 1})
    assert (changed["gpu0.acs"], changed["gpu.peer_memory"]) == ("off", "nvidia_peermem")
    assert "x8 of 16.0 GT/s x16" in changed["gpu0.pcie_path"]
    assert "gpu0.acs" not in of_gpus({f"{GPU_PORT}/config": bytes(64)}), "all that an ordinary user can read"


def test_a_change_is_stored_once_and_recalls_its_node(site, nodes):
    site.run("run")
    for files in ({}, {}, {f"{CARD}/fw_ver": "20.40.1000"}, {}):
        nodes.report(files=files, name="n1.cluster.example")
        nodes.turn()
    assert nodes.stored("mlx5_0.firmware") == [("n1", "20.39.1002"), ("n1", "20.40.1000")]
    assert "20.40.1000" in site.run("changes").stdout
    assert site.sql("SELECT name FROM visits JOIN nodes ON id = node WHERE recall") == [("n1",)]
    assert not nodes.stored("cpu.governor") and not list(nodes.inbox.iterdir())


def test_a_counter_gives_its_rise_but_not_its_past_a_reset_or_a_reboot(site, nodes):
    for total, boot in ((500, "a"), (540, "a"), (2, "a"), (9, "b"), (10, "b")):
        nodes.report(files={f"{CARD}/ports/1/counters/symbol_error": total, "proc/sys/kernel/random/boot_id": boot})
        nodes.turn()
    assert site.sql("SELECT name, delta FROM counters ORDER BY time_us") == [
        ("mlx5_0.p1.symbol_error", 40), ("mlx5_0.p1.symbol_error", 1)]


def test_a_counter_that_keeps_rising_is_an_incident_until_it_has_been_still(site, nodes):
    def rise_and_judge(*days_ago):
        with closing(sqlite3.connect(site.state / "plumbline.db")) as db, db:
            db.execute("DELETE FROM counters")
            db.executemany("INSERT INTO counters SELECT ?, id, 'mlx5_0.p1.symbol_error', 0, 20, 0"
                           " FROM nodes WHERE name = 'n1'", [(int((now - day * 86400) * 1e6),) for day in days_ago])
        site.run("rejudge")
        return site.json("incidents", "--all")["incidents"]

    now = time.time()
    nodes.turn()
    assert rise_and_judge(6, 5) == []
    (incident,) = rise_and_judge(6, 5, 4, 2)
    assert incident["state"] == "open" and "n1: mlx5_0.p1.symbol_error is up by 80 in 4 readings" in incident["summary"]
    assert [incident["state"] for incident in rise_and_judge(6, 5, 4)] == ["resolved"]


def test_what_is_no_sound_report_is_dropped_and_harms_nothing(site, nodes):
    def report(node="n1", body="fact\tkernel\tforged\nend\n"):
        return f"plumbline-facts\t1\t{node}\n{body}"

    outside = site.write("outside", report())
    box = nodes.inbox
    spoilers = {
        "n1.a": lambda path: path.symlink_to(site.write("linked", report("n1.a"))),
        "n1.b": lambda path: os.link(site.write("hard", report("n1.b")), path),
        "n1.c": os.mkfifo,
        "n1.d": lambda path: path.mkdir(),
        "n1.e": lambda path: path.write_text(report("n1.e")[:-4]),
        "n1.f": lambda path: path.write_text(report("n2")),
        "n1.g": lambda path: path.write_text(report("n1.g", "fact\tkernel\tforged\n" * 10000 + "end\n")),
        "n1.h": lambda path: path.write_text(report("n1.h", "fact\tswitch\tforged\nend\n")),
        "n1.i": lambda path: (path.write_text(report("n1.i")), os.utime(path, (0, time.time() - 3600))),
        "n1.j": lambda path: path.write_bytes(bytes(range(256))),
        "n9": lambda path: path.write_text(report("n9")),
    }
    if os.geteuid() == 0:
        spoilers["n1.k"] = lambda path: (path.write_text(report("n1.k")), os.chown(path, NOBODY, NOBODY))
    for name, spoil in spoilers.items():
        spoil(box / f"{name}.facts")
    (box / "link").symlink_to(outside)
    for number in range(3000):
        (box / f"flood{number}{'.facts' * (number % 2)}").touch()
    nodes.report("n2")
    log = wait_for(lambda: (said := nodes.turn()) and not list(box.iterdir()) and said, "an empty inbox")
    assert log.count("inbox: dropped") == 1
    assert nodes.stored("kernel") == [("n2", "4.18.0-553.el8.x86_64")] and outside.exists()
    assert site.sql("SELECT name, switch FROM nodes ORDER BY name") == [("n1", ""), ("n2", "")]


def test_a_folder_with_other_files_in_it_is_read_but_never_emptied(site, nodes):
    nodes.inbox = site.write("home/thesis.tex", "precious").parent
    nodes.configure(nodes.inbox)
    nodes.report()
    assert "holds other files, such as thesis.tex" in nodes.turn()
    assert [path.name for path in nodes.inbox.iterdir()] == ["thesis.tex"] and nodes.stored("kernel")


@pytest.mark.parametrize("args, words", [
    (["--inbox", "/nonesuch/inbox"], "cannot open the inbox /nonesuch/inbox"), (["--inbx", "x"], "--inbx is no option"),
    (["--inbox"], "needs a value"), (["--inbox", ".", "--node", "../n1"], "not a node's name")])
def test_it_fails_only_for_a_person(args, words):
    assert words in facts(*args).stderr
    ours, theirs = pty.openpty()
    with open(ours), open(theirs) as terminal:
        assert subprocess.run([FACTS, *args], stderr=terminal).returncode == 1


def test_it_gives_up_on_a_file_that_never_answers(tmp_path):
    os.mkfifo(write_tree(tmp_path, FABRICS["efa"]) / "sys/class/dmi/id/bios_date")
    assert "gave up after 0.1 s" in facts("--inbox", tmp_path, "--root", tmp_path, "--timeout", "0.1").stderr


@as_root
def test_root_writes_as_the_owner_and_a_link_of_the_owner_s_leads_it_nowhere(tmp_path):
    inbox, link, private = tmp_path / "inbox", tmp_path / "link", tmp_path / "private"
    inbox.mkdir(0o700)
    private.mkdir(0o700)
    link.symlink_to(private)
    for path in (inbox, link):
        os.chown(path, NOBODY, NOBODY, follow_symlinks=False)
    assert facts("--inbox", inbox, "--node", "n1").stderr == ""
    assert [(path.name, path.stat().st_uid) for path in inbox.iterdir()] == [("n1.facts", NOBODY)]
    assert "Permission denied" in facts("--inbox", link).stderr and not list(private.iterdir())


@as_root
def test_root_reaches_an_inbox_in_a_private_home_where_it_is_squashed_as_on_nfs(tmp_path):
    inbox = tmp_path / "home" / "inbox"
    for folder in (inbox.parent, inbox):
        folder.mkdir(0o700)
        os.chown(folder, NOBODY, NOBODY)
    subprocess.run(["setpriv", "--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-all",
                    FACTS, "--inbox", inbox, "--node", "n1"], check=True)
    assert (inbox / "n1.facts").stat().st_uid == NOBODY


def test_it_needs_only_libc():
    needed = [line for line in subprocess.check_output(["readelf", "-d", FACTS], text=True).splitlines()
              if "NEEDED" in line and "san.so" not in line]
    assert len(needed) == 1 and "libc.so" in needed[0]


def test_the_snippets_deliver_a_report_and_never_fail(site):
    site.write("pbs.py", "from unittest.mock import Mock\nevent = logmsg = LOG_DEBUG = Mock()\n"
                         "def get_local_nodename(): return 'n1'\n")
    (inbox := site.folder / "inbox").mkdir()
    for name, runner in (("slurm.sh", ["sh"]), ("nhc.conf", ["bash"]), ("pbs_hook.py", [sys.executable])):
        text = (ROOT / "examples/inbox" / name).read_text().replace("* || ", "")
        for program in ("/nonesuch", str(FACTS)):
            script = text.replace("/usr/bin/plumbline-facts", program).replace("/home/plumbline/inbox", str(inbox))
            subprocess.run([*runner, site.write(name, script)], env={"SLURMD_NODENAME": "n1"}, check=True)
        (inbox / "n1.facts").unlink()
