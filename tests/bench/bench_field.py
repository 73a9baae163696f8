"""What one import says of real runs. FIELD_DATA names a folder of them, as CSV, with a labels.json that lists each
run's `slow` and `doubtful` nodes."""

import csv
import json
import math
import os
import random
import statistics
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

from support.site import Site

STEADY_SPREAD = 0.05


def judge(rows):
    """The nodes that are at least suspects, and those in an open incident."""
    with tempfile.TemporaryDirectory() as folder, closing(Site(folder)) as site:
        lines = [",".join(rows[0]), *(",".join(row.values()) for row in rows)]
        site.run("import", site.write("run.csv", "\n".join(lines)))
        incidents = site.json("incidents", "--suspects")["incidents"]
    return ({node for each in incidents for node in each["nodes"]},
            {node for each in incidents if each["state"] == "open" for node in each["nodes"]})


def slowed(rows, node):
    def slow(row):
        return {**row, "value": str(float(row["value"]) * (1.3 if row["metric"] == "latency" else 1 / 1.3))}

    return [slow(row) if node in (row["node"], row["peer"]) else row for row in rows]


def is_steady(rows):
    def spread(metric):
        values = [math.log(float(row["value"])) for row in rows if row["metric"] == metric]
        middle = statistics.median(values)
        return 1.48 * statistics.median(abs(value - middle) for value in values)

    return min(map(spread, {row["metric"] for row in rows})) < STEADY_SPREAD


def main(folder):
    rng, counts = random.Random(1), Counter()
    for name, labels in json.loads((folder / "labels.json").read_text()).items():
        with (folder / f"{name}.csv").open() as file:
            rows = list(csv.DictReader(file))
        labelled = {*labels["slow"], *labels["doubtful"]}
        others = sorted({row[end] for row in rows for end in ("node", "peer") if row[end]} - labelled)
        named, paged = judge(rows)
        counts.update({"runs": 1, "slow nodes": len(labels["slow"]), "of those, named": len(named & {*labels["slow"]}),
                       "other nodes": len(others), "of those, suspects": len(named - labelled),
                       "of those, in an open incident": len(paged - labelled)})
        kind = "steady" if is_steady(rows) else "unsteady"
        for node in rng.sample(others, 3):
            counts.update({f"slowed by 30% in {kind} runs": 1,
                           f"named in {kind} runs": node in judge(slowed(rows, node))[0]})
    for what, count in counts.items():
        print(f"{what}: {count:d}")


if __name__ == "__main__":
    if "FIELD_DATA" in os.environ:
        main(Path(os.environ["FIELD_DATA"]))
    else:
        print("Set FIELD_DATA to a folder of labelled runs.")
