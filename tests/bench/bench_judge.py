"""The judge on simulated months that it was not tuned on, beside today's rules of thumb; and what
judging costs at 10,000 nodes."""

import csv
import itertools
import os
import shutil
import statistics
import subprocess
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from support.costs import cost_of, median_cost
from support.site import BUILD, Site

FIRST_SEED = 2000  # lower seeds are for tuning
BUSY = [
    ("12 faults, closed loop", "--months 20"),
    ("12 faults, one import", "--months 20 --feed import"),
    ("12 faults, closed loop, no topology", "--months 20 --topology none"),
    ("12 faults, one import, no topology", "--months 20 --feed import --topology none"),
    ("12 faults, closed loop, two levels", "--months 10 --levels 2"),
    ("healthy, closed loop", "--months 40 --healthy"),
    ("healthy, closed loop, no topology", "--months 40 --healthy --topology none"),
    ("healthy, one import", "--months 40 --healthy --feed import"),
    ("healthy, one import, no topology", "--months 40 --healthy --feed import --topology none"),
    ("healthy, 10,000 nodes, closed loop", "--months 2 --healthy --nodes 10000 --pass-every 120"),
    ("healthy, 10,000 nodes, one import", "--months 2 --healthy --nodes 10000 --feed import"),
    ("a link at half speed, static routes", "--months 20 --scene link --measures 2"),
    ("healthy, static routes", "--months 20 --scene link --healthy --measures 2"),
    ("a roll-out, facts at visits", "--months 10 --faults firmware --measures 2"),
    ("a roll-out, facts by the inbox", "--months 10 --faults firmware --facts inbox --measures 2"),
    *[(f"healthy, {nodes} nodes", f"--months 20 --healthy --nodes {nodes}") for nodes in (1, 2, 4, 16)],
    *[(f"{name}, {nodes} nodes in leaves of {leaf}, no topology",
       f"--months 20 {faults} --nodes {nodes} --switch-size {leaf} --topology none")
      for name, faults in (("healthy", "--healthy"), ("one node 30% slow", "--faults passing"))
      for nodes, leaf in ((4, 2), (16, 8), (48, 16), (96, 32))],
    ("a lone node 30% slow", "--months 20 --faults host --nodes 1"),
    *[(f"one of {nodes} nodes 30% slow", f"--months 20 --faults passing --nodes {nodes}") for nodes in (2, 4, 16)],
]
IDLE = [
    ("12 faults, one import", "--months 20"),
    ("12 faults, live with re-runs", "--months 20 --feed live"),
    ("12 faults, stormy", "--months 10 --weather stormy"),
    ("12 faults, one partner a sweep", "--months 10 --partners 1"),
    ("healthy", "--months 60 --healthy"),
    ("healthy, live", "--months 20 --healthy --feed live"),
    *[(f"healthy, {name}", f"--months 20 --healthy --weather {name}") for name in ("stormy", "moody", "noisy")],
    ("healthy, in jobs of 8 nodes", "--months 20 --healthy --job-nodes 8 --spread 80000 --sweeps-per-day 1"),
    ("healthy, 10,000 nodes", "--months 2 --healthy --nodes 10000"),
    *[(f"healthy, {nodes} nodes", f"--months 60 --healthy --nodes {nodes}") for nodes in (2, 4, 16)],
    *[(f"one of {nodes} nodes 30% slow", f"--months 20 --faults passing --nodes {nodes}") for nodes in (4, 16)],
]


def simulate(folder, *options):
    subprocess.run([BUILD / "tests/sim/sim_fabric", "--seed", str(FIRST_SEED), *options, folder], check=True)
    return Path(folder) / "samples.csv"


def mad_rule_alerts(path):
    """The baseline: in each sweep, the nodes whose median is beyond their group's median + 6 MAD."""
    alerts, flagged = 0, set()
    with path.open() as file:
        for _, sweep in itertools.groupby(csv.DictReader(file), lambda row: row["time"]):
            values = defaultdict(lambda: defaultdict(list))
            for row in (row for row in sweep if row["value"] and row["metric"] == "latency" and row["peer"]):
                for node in row["node"], row["peer"]:
                    values[node.rstrip("0123456789")][node].append(float(row["value"]))
            now = set()
            for group in values.values():
                medians = {node: statistics.median(samples) for node, samples in group.items()}
                middle = statistics.median(medians.values())
                limit = middle + 6 * statistics.median(abs(value - middle) for value in medians.values())
                now |= {node for node, value in medians.items() if value > limit}
            alerts += len(now - flagged)
            flagged = now
    return alerts


def totals(options):
    """What sim_judge prints after its line for each seed."""
    argv = [BUILD / "tests/sim/sim_judge", "--seed", str(FIRST_SEED), *options.split()]
    lines = subprocess.run(argv, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines(keepends=True)
    return "".join(line for line in lines if not line.startswith("seed "))


def show_scenes(title, scenes, common=""):
    print(title, flush=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for (name, _), text in zip(scenes, pool.map(totals, [f"{common} {options}" for _, options in scenes])):
            print(f"{name}: {text}", end="", flush=True)


def show_accuracy():
    show_scenes("A busy cluster: 1,024 nodes on three levels, 95% in use", BUSY)
    show_scenes("An idle cluster: 256 nodes on two levels, swept every 4 hours", IDLE, "--scene sweeps")
    with tempfile.TemporaryDirectory() as folder:
        print(f"baseline, median + 6 MAD on pair latency alone: {mad_rule_alerts(simulate(folder))} alerts in a month "
              f"with the 12 faults, {mad_rule_alerts(simulate(folder, '--healthy'))} in a healthy one")


def show_cost(days):
    with tempfile.TemporaryDirectory() as folder, closing(Site(folder)) as site:
        header, *rows = simulate(folder, "--healthy", "--nodes", "10000", "--measures", "8", "--days", str(days)).open()
        sweeps = [list(sweep) for _, sweep in itertools.groupby(rows, lambda row: row[:20])]
        past = site.write("past.csv", header + "".join(itertools.chain(*sweeps[:-6])))
        count = sum(map(len, sweeps[:-6]))
        bare = cost_of(site.argv("import", "--no-judge", "facts.csv", past), folder)
        shutil.rmtree(site.state)
        judged = cost_of(site.argv("import", "facts.csv", past), folder)
        print(f"10,000 nodes, {days} days: {count / judged.seconds:,.0f} samples/s imported and judged "
              f"({count / bare.seconds:,.0f} without judging), in {judged.megabytes:.0f} MB")
        cost = median_cost([cost_of(site.argv("import", site.write("sweep.csv", header + "".join(sweep))), folder)
                            for sweep in sweeps[-6:]])
        print(f"  one more sweep of 8 measures, imported and judged: {cost.seconds:.2f} s, {cost.megabytes:.0f} MB")


if __name__ == "__main__":
    show_accuracy()
    show_cost(3)
    show_cost(12)
