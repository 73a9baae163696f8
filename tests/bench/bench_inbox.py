"""What a report costs the node, and what all nodes' reports cost the daemon."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from support.idle_slurm import IdleSlurm
from support.site import BUILD, Site, wait_for
from support.sysfs import FABRICS, WITH_GPU, write_tree

FACTS = BUILD / "plumbline-facts"


def milliseconds(argv):
    began = time.perf_counter()
    subprocess.run(argv, check=True)
    return 1000 * (time.perf_counter() - began)


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def on_a_node(site, root):
    commands = {"plumbline-facts": [FACTS, "--inbox", site.folder, "--root", root], "sh -c :": ["sh", "-c", ":"]}
    times = zip(*([milliseconds(argv) for argv in commands.values()] for _ in range(200)))
    print(", ".join(f"{name}: {statistics.median(own):.1f} ms" for name, own in zip(commands, times)))


def in_the_daemon(site, root, node_count):
    report = subprocess.check_output([FACTS, "--root", root, "--node", "NODE"], text=True)
    IdleSlurm(site, node_count)
    site.configure({"cluster": {"scheduler": "slurm", "inbox": "inbox"}})
    site.run("pause")
    daemon, inbox = site.serve(), site.folder / "inbox"
    wait_for(inbox.exists, "the inbox")
    for which in ("first", "unchanged"):
        began, before = time.monotonic(), cpu_seconds(daemon.process.pid)
        for node in (f"cn{number:05}" for number in range(node_count)):
            site.write("draft", report.replace("NODE", node)).replace(inbox / f"{node}.facts")
        wait_for(lambda: not any(inbox.iterdir()), "an empty inbox", timeout=600, interval=0.5)
        print(f"{node_count:,} {which} reports of {report.count(chr(10))} lines at once: taken in "
              f"{time.monotonic() - began:.0f} s, with {cpu_seconds(daemon.process.pid) - before:.1f} s of CPU")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, closing(Site(folder)) as site:
        root = write_tree(site.folder / "node", FABRICS["infiniband"] | WITH_GPU)
        on_a_node(site, root)
        in_the_daemon(site, root, int(sys.argv[1]) if sys.argv[1:] else 10000)
