"""What an incident says of a fault that has no good sample before it."""

import random

import pytest

from support.sweeps import NODES, import_rows, incidents, when


def rows(sweeps, nodes, check="stream", metric="triad", slow=()):
    draw = random.Random(sweeps[0])
    return [f"{when(sweep)},{check},{metric},{draw.gauss(2e5, 2e3) / (1.3 if node in slow else 1):.0f},MB/s,{node}"
            for sweep in sweeps for node in nodes]


@pytest.mark.parametrize("earlier, config, is_first", [
    ([], {}, True),
    (rows(range(10), NODES[1:]), {}, True),
    (rows(range(10), NODES, metric="copy"), {}, True),
    (rows(range(10), NODES), {}, False),
    (rows(range(10), NODES, check="old-stream"), {}, False),
    (rows(range(10), NODES[1:]), {"retention": "30d"}, False),
], ids=["new cluster", "new node", "new metric", "months ago", "another check", "may have been pruned"])
def test_since_first_measured_is_said_only_if_there_is_no_earlier_sample(site, earlier, config, is_first):
    site.configure(config)
    import_rows(site, "time,check,metric,value,unit,node", earlier + rows(range(600, 612), NODES, slow=["n01"]))
    (incident,) = incidents(site)
    assert incident["culprit"] == "n01"
    assert f"triad since {'first measured, at ' * is_first}2025-06-09 00:00 UTC" in incident["summary"]
