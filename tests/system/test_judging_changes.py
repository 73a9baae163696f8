"""The judge while the cluster changes under an open incident: roll-outs, new nodes, and speed-ups."""

import math
import random

import pytest

from support.sweeps import import_facts, import_rows, incidents, when

NODES = [f"n{number:02}" for number in range(1, 49)]
LEAVES = {f"leaf{leaf + 1}": NODES[8 * leaf:8 * leaf + 8] for leaf in range(6)}
FIRMWARE = "mlx5_0.firmware"


def import_pairs(site, sweeps, factor, is_present=lambda sweep, node: True):
    """Two partners a sweep, the first on the same leaf. `factor` takes a sweep and both ends."""
    rows = []
    for sweep in range(sweeps):
        draw = random.Random(sweep)
        near = [node for leaf in LEAVES.values() for node in draw.sample(leaf, len(leaf))]
        order = near + draw.sample(NODES, len(NODES))
        for a, b in zip(order[::2], order[1::2]):
            if is_present(sweep, a) and is_present(sweep, b):
                value = 1.5 * math.exp(draw.gauss(0, 0.015)) * factor(sweep, a, b)
                rows.append(f"{when(sweep)},pairs,latency,{value:.4f},us,{a},{b}")
    import_rows(site, "time,check,metric,value,unit,node,peer", rows)


def wire(site):
    lines = [f"SwitchName={name} Nodes={','.join(nodes)}" for name, nodes in LEAVES.items()]
    path = site.write("topology.conf", "\n".join([*lines, "SwitchName=top Switches=leaf[1-6]", ""]))
    site.configure({"cluster": {"topology": str(path)}})


def roll_out(site, spans, sweeps, joins={}):
    """Each node has firmware that costs 20% for its span of sweeps. Some join late, with what is due by then."""
    facts = [(0, [node for node in NODES if node not in joins], FIRMWARE, "1.0")]
    for node, (first, end) in spans.items():
        facts += [(max(first, joins.get(node, 0)) - 0.5, [node], FIRMWARE, "2.0")]
        facts += [(end - 0.5, [node], FIRMWARE, "1.0")] * (end < sweeps)
    import_facts(site, *facts)
    import_pairs(site, sweeps, lambda sweep, *ends: 1.2 ** any(sweep in range(*spans.get(end, [0])) for end in ends),
                 lambda sweep, node: sweep >= joins.get(node, 0))
    (incident,) = incidents(site)
    assert incident["causes"][0]["fact"] == FIRMWARE
    return incident


@pytest.mark.parametrize("end, state", [(999, "open"), (110, "resolved")])
def test_a_node_that_comes_with_the_bad_firmware_belongs_to_its_roll_out(site, end, state):
    incident = roll_out(site, {node: (40 + place, end) for place, node in enumerate(NODES[:30])}, 130, {"n07": 75})
    assert (incident["state"], incident["nodes"]) == (state, NODES[:30])
    assert incident["kind"] == "slow"


def test_a_roll_out_over_weeks_keeps_its_cause_and_its_size(site):
    incident = roll_out(site, {node: (40 + 3 * place, 999) for place, node in enumerate(NODES)}, 240)
    assert incident["change"] == pytest.approx(0.2, abs=0.02)


def test_a_roll_back_of_half_the_nodes_leaves_the_others_with_their_cause(site):
    spans = {node: (40 + place, 90 if place % 2 else 999) for place, node in enumerate(NODES[:24])}
    assert roll_out(site, spans, 130)["nodes"] == NODES[:24:2]


def test_a_slow_roll_back_does_not_make_the_fault_erratic(site):
    incident = roll_out(site, {node: (40, 80 + place // 3) for place, node in enumerate(NODES[:24])}, 130)
    assert (incident["state"], incident["kind"]) == ("resolved", "slow")


@pytest.mark.parametrize("size", [1.25, 1.5])
@pytest.mark.parametrize("culprit, nodes", [("leaf2", LEAVES["leaf2"]), ("n11", ["n11"])])
def test_a_fault_lasts_when_the_whole_cluster_gets_faster(site, culprit, nodes, size):
    wire(site)
    import_pairs(site, 170,
                 lambda sweep, a, b: size ** (sweep >= 40 and (a in nodes or b in nodes)) * 0.8 ** (sweep >= 80))
    (incident,) = incidents(site)
    assert (incident["culprit"], incident["state"]) == (culprit, "open")
    assert incident["change"] == pytest.approx(size - 1, abs=0.03)


def test_a_drift_of_all_is_told_whole_though_nodes_have_joined(site):
    import_pairs(site, 200, lambda sweep, a, b: 1 + 0.3 * min(max(sweep - 40, 0) / 120, 1),
                 lambda sweep, node: sweep >= {"n05": 80, "n25": 110, "n45": 140}.get(node, 0))
    (incident,) = incidents(site)
    assert incident["change"] == pytest.approx(0.3, abs=0.05)


def test_a_bad_uplink_does_not_hide_a_node_behind_it_that_is_as_slow(site):
    def factor(sweep, a, b):
        is_uplink = (a in LEAVES["leaf2"]) != (b in LEAVES["leaf2"]) and int(b[1:]) % 4 == 0
        return 2 if sweep >= 40 and (is_uplink or "n11" in (a, b)) else 1
    wire(site)
    import_pairs(site, 120, factor)
    assert {incident["culprit"] for incident in incidents(site)} == {"leaf2", "n11"}


def test_with_no_topology_racks_that_slow_down_together_are_one_incident(site):
    draw = random.Random(1)
    nodes = [f"r{rack:02}n{slot:02}" for rack in range(1, 17) for slot in range(1, 9)]
    rows = []
    for sweep in range(70):
        order = draw.sample(nodes, len(nodes))
        for a, b in zip(order[::2], order[1::2]):
            is_slow = sweep >= 50 and a[:3] != b[:3] and {a[:3], b[:3]} & {"r05", "r06", "r07"}
            rows.append(f"{when(sweep)},pairs,latency,{draw.gauss(1.3 if is_slow else 1, 0.015):.4f},us,{a},{b}")
    import_rows(site, "time,check,metric,value,unit,node,peer", rows)
    assert [incident["nodes"] for incident in incidents(site)] == [nodes[32:56]]
