"""Pairs that the planner chose by the fabric reach real jobs."""

import pytest

from support.incidents import database
from support.jobs import only_checks, samples
from support.lab import FAST
from support.site import wait_for

QUICK = {"args": ["--time-cap", "0.1"], "layout": "pairs", "sensitivity": "off"}
CHECKS = only_checks(pairs=QUICK | {"pattern": ["latency:8"], "scope": "nodes", "every": "30d"},
                     uplinks=QUICK | {"pattern": ["bibandwidth:1024"], "scope": "stacks", "rounds": 1, "every": "7d",
                                      "loads_uplinks": True})
LEAVES = {"n1": "leaf1", "n2": "leaf1", "n3": "leaf2", "n4": "leaf2"}


def cabling():
    """Two leaves with two nodes each, under two spines, as `ibnetdiscover -p` lists them."""
    names = [*LEAVES, "leaf1", "leaf2", "spine1", "spine2"]
    cables = [((node, 1), (leaf, 1 + index % 2)) for index, (node, leaf) in enumerate(LEAVES.items())]
    cables += [((f"leaf{leaf}", 2 + spine), (f"spine{spine}", leaf)) for leaf in (1, 2) for spine in (1, 2)]

    def end(name, port):
        return f"{'CA' if name in LEAVES else 'SW'} {names.index(name) + 1} {port} 0x{names.index(name) + 1:016x}"

    def title(name, _):
        return f"'{name} mlx5_0'" if name in LEAVES else f"'{name}'"

    return "".join(f"{end(*a)} 4x EDR - {end(*b)} ( {title(*a)} - {title(*b)} )\n"
                   for cable in cables for a, b in (cable, cable[::-1]))


def finished(site, condition):
    rows = site.sql(f"SELECT pairs FROM jobs WHERE state = 'done' AND pairs != '' AND {condition} ORDER BY id")
    return [[tuple(pair.split(":")) for pair in pairs.split(",")] for (pairs,) in rows]


@pytest.mark.untimed
def test_leaves_are_loaded_and_a_suspect_is_crossed_and_avoided(lab, site):
    site.configure(lab.config(cluster=FAST | {"budget": "unlimited"}, **CHECKS))
    site.run("import", site.write("cables", cabling()))
    site.serve()
    wait_for(lambda: len(finished(site, "purpose = 'stack'")) == 2, "both leaves to be loaded", timeout=120)
    planned = [pair for job in finished(site, "purpose = 'stack'") for pair in job]
    assert len(planned) == 4 and all(LEAVES[a] != LEAVES[b] for a, b in planned)
    assert sorted((row["node"], row["peer"]) for row in samples(site) if row["check"] == "uplinks") == sorted(planned)

    with database(site) as db:
        db.execute("INSERT INTO wishes (time, check_name, stack, nodes, component, reason)"
                   " VALUES (strftime('%s') * 1000000, 'pairs', '', '', 'leaf1', 'a doubt')")
    (pairs,) = wait_for(lambda: finished(site, "purpose = 'confirm'"), "the suspect to be measured", timeout=120)
    assert sorted(LEAVES[a] == LEAVES[b] for a, b in pairs) == [False, False, True, True]
    latest = [row for row in samples(site) if row["check"] == "pairs"][-4:]
    assert {(row["node"], row["peer"]) for row in latest} == set(pairs)
    assert site.sql("SELECT count(*) FROM wishes") == [(0,)]
