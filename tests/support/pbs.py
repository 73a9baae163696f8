"""A stand-in for PBS Pro or Torque, in a site's PATH."""

import json
import os
import sys
from pathlib import Path

COMMANDS = Path(__file__).with_name("pbs_commands.py")
CPUS = max(len(os.sched_getaffinity(0)), 2)


class Pbs:
    def __init__(self, site, family, nodes=("n1", "n2")):
        self.folder = site.folder / "pbs"
        for command in ("qsub", "qstat", "qdel", "pbsnodes"):
            site.write(f"pbs/bin/{command}",
                       f'#!/bin/sh\nexec {sys.executable} -IS {COMMANDS} {self.folder} {family} {command} "$@"\n',
                       0o755)
        free = {"state": "free", "reason": "", "ncpus": CPUS, "mem_kb": 8 << 20}
        site.write("pbs/nodes", json.dumps({name: free for name in nodes}))
        self.set_queues(workq=None)
        site.write("pbs/calls", "")
        site.env["PATH"] = f"{self.folder}/bin:{site.env['PATH']}"

    def set_queues(self, **qlists):
        """Each queue, with the Qlist that it adds to its jobs' chunks, or None. The default is workq."""
        (self.folder / "queues").write_text(json.dumps(qlists))

    def set_nodes(self, *names, **attributes):
        """Takes state, reason, ncpus, mem_kb, host, Mom, queue and Qlist."""
        nodes = json.loads((self.folder / "nodes").read_text())
        (self.folder / "draft").write_text(json.dumps(nodes | {name: nodes[name] | attributes for name in names}))
        (self.folder / "draft").replace(self.folder / "nodes")

    def occupy(self, *names):
        """Gives the nodes to somebody else's jobs."""
        self.set_nodes(*names, state="job-exclusive", reason="")

    def start(self, fault):
        """`down`, `hold` (no job starts) and `full` (the queue `small` takes no job) last until stopped.
        `lose-submission` and `lose-answer` fail the next qsub, before and after it has queued the job."""
        (self.folder / fault).touch()

    def stop(self, fault):
        (self.folder / fault).unlink()

    def calls(self, command=""):
        return [line for line in (self.folder / "calls").read_text().splitlines() if line.startswith(command)]
