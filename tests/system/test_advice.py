"""The commands that an incident advises can be pasted as they are."""

import shlex

import pytest

from support.sweeps import NODES, import_facts, import_pairs, import_rows, incidents, when


def slow(nodes):
    return lambda sweep, node: 1.3 if node in nodes and sweep >= 10 else 1


def paste(site, incident):
    """Runs those that only ask plumbline, and gives their names."""
    asked = [shlex.split(command)[1:] for command in incident["next"]
             if command.startswith("plumbline ") and "verify" not in command]
    for words in asked:
        site.run(*words, status=(0, 1))
    return [words[0] for words in asked]


def test_a_change_to_some_nodes_is_compared_whatever_its_value_holds(site):
    import_facts(site, (0, NODES, "bios.version", "2.1 (old)"), (9.5, NODES[:4], "bios.version", "2.2 $new"))
    import_pairs(site, range(20), slow(NODES[:4]))
    (incident,) = incidents(site)
    assert paste(site, incident) == ["compare"]
    assert incident["next"][0] == "ssh n01 sudo dmidecode -t bios"


def test_a_pair_is_shown_its_path(site):
    import_rows(site, "time,check,metric,value,unit,node,peer",
                [f"{when(sweep)},osu,latency,{slow(['n03'])(sweep, a) + sweep % 3 / 500},us,{a},{b}"
                 for sweep in range(20) for a, b in zip(NODES[::2], NODES[1::2])])
    (incident,) = incidents(site)
    assert paste(site, incident) == ["fabric", "trend"]


@pytest.mark.parametrize("fact, good, bad, command", [
    ("mlx5_1.p1.rate", "200 Gb/sec", "50 Gb/sec", "ssh n05 ibstat mlx5_1"),
    ("eth0.speed", "25000", "1000", "ssh n05 ethtool eth0"),
    ("mlx5_0.pcie_path", "ok", "0000:41:00.0 runs at 8.0 GT/s x8 of 16.0 GT/s x16",
     "ssh n05 sudo lspci -vv -s 0000:41:00.0 | grep Lnk"),
])
def test_the_advice_names_the_device(site, fact, good, bad, command):
    import_facts(site, (0, NODES, fact, good), (5, ["n05"], fact, bad))
    assert incidents(site)[0]["next"] == [command, "plumbline verify n05"]
