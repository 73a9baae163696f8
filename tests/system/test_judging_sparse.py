"""The judge on histories that have little in them: few nodes, few visits, and no topology."""

import itertools
import math
import random

import pytest

from support.sweeps import NODES, import_facts, import_pairs, import_rows, import_series, incidents, when

PAIRS = "time,check,metric,unit,node,peer,value"


def test_a_mark_made_once_the_fault_had_shown_is_no_cause(site):
    import_pairs(site, range(60), lambda sweep, node: 1.04 if sweep >= 30 else 1)
    site.run("mark", "before", "--time", when(29.5))
    site.run("mark", "after", "--time", when(31.2))
    (incident,) = incidents(site)
    assert incident["confirmed"] > when(32)
    assert [cause["text"] for cause in incident["causes"]] == ["before"]


def test_one_wild_run_does_not_speak_for_a_small_fault_that_comes_and_goes(site):
    import_series(site, range(140), lambda sweep: 90 if sweep == 120 else 13 if sweep >= 80 and sweep % 2 else 10)
    (incident,) = incidents(site)
    assert incident["kind"] == "erratic" and "% higher runtime" in incident["summary"]


@pytest.mark.parametrize("seed", range(4))
def test_two_switches_of_two_nodes_are_learned_and_hide_no_fault(site, seed):
    draw = random.Random(seed)
    pairs = [(1, 2)] * 3 + [draw.choice(list(itertools.combinations(range(1, 5), 2))) for _ in range(240)]
    rows = []
    for job, (a, b) in enumerate(pairs):
        value = (1.25 if a <= 2 < b else 1) * (1.15 if job >= 180 and 2 in (a, b) else 1)
        rows.append(f"{when(job)},pairs,latency,us,n{a},n{b},{value * math.exp(draw.gauss(0, 0.015)):.4f}")
    import_rows(site, PAIRS, rows)
    assert [(incident["culprit"], incident["began"] >= when(180)) for incident in incidents(site)] == [("n2", True)]


def test_a_bad_uplink_is_told_though_its_nodes_had_seldom_been_measured(site):
    draw = random.Random(1)
    leaf, rest = range(17, 33), [*range(1, 17), *range(33, 129)]
    rows = []
    for sweep in range(100):
        visits = 8 if sweep >= 60 else int(sweep % 4 == 0)
        others = draw.sample(rest, 80 + visits)
        pairs = [*zip(others[:40], others[40:80]), *zip(draw.sample(leaf, visits), others[80:])]
        for a, b in pairs:
            value = (5500 if sweep >= 60 and a in leaf and b % 4 == 0 else 11000) * math.exp(draw.gauss(0, 0.01))
            rows.append(f"{when(sweep)},pairs,bandwidth,MB/s,n{a:03},n{b:03},{value:.0f}")
    import_rows(site, PAIRS, rows)
    (incident,) = incidents(site)
    assert incident["culprit"] == "n[017-032]" and "topology" in incident["summary"]


def test_a_node_that_is_seldom_measured_is_not_slow_because_three_others_got_faster(site):
    draw = random.Random(1)
    import_rows(site, "time,check,metric,value,unit,node",
                [f"{when(sweep)},app,runtime,{draw.gauss(100, 1) * (0.9 if sweep >= 40 and place else 1):.1f},s,{node}"
                 for sweep in range(200) for place, node in enumerate(NODES[:4]) if place or sweep % 8 == 0])
    assert incidents(site) == []


def test_a_node_that_was_slow_before_the_others_were_measured_does_not_set_their_level(site):
    draw = random.Random(1)
    everyone = list(itertools.combinations(range(1, 5), 2))
    pairs = [draw.choice(everyone[:3] if job < 45 else everyone) for job in range(160)]
    import_rows(site, PAIRS, [f"{when(job)},pairs,latency,us,n{a},n{b},{draw.gauss(1.3 if a == 1 else 1, 0.015):.4f}"
                              for job, (a, b) in enumerate(pairs)])
    assert [incident["culprit"] for incident in incidents(site)] == ["n1"]


@pytest.mark.parametrize("lucky, usual", [([0.9] * 5, 1), ([0.9] * 10 + [0.75] * 2, 0.9)])
def test_lucky_runs_before_a_long_job_do_not_set_what_a_node_is_held_to(site, lucky, usual):
    draw = random.Random(1)
    factors = [1] * 20 + lucky + [None] * 3 + [usual] * 20
    import_rows(site, "time,check,metric,value,unit,node",
                [f"{when(6 * day)},app,runtime,{draw.gauss(100, 0.5) * (factor if node == 'n05' else 1):.1f},s,{node}"
                 for day, factor in enumerate(factors) for node in NODES if factor or node != "n05"])
    assert incidents(site) == []


def test_the_first_node_of_a_roll_out_joins_it_though_it_lost_more(site):
    turns = {"n01": 20, **{node: 30 + place for place, node in enumerate(NODES[1:6])}}
    import_facts(site, (0, NODES, "mlx5_0.firmware", "1.0"),
                 *[(turn - 0.5, [node], "mlx5_0.firmware", "2.0") for node, turn in turns.items()])
    import_pairs(site, range(60),
                 lambda sweep, node: 1 if sweep < turns.get(node, 99) else 1.22 if node == "n01" else 1.12)
    assert [incident["culprit"] for incident in incidents(site)] == ["n[01-06]"]


def test_a_mark_is_no_cause_of_a_switch_that_measured_well_after_it(site):
    draw = random.Random(1)
    rows = []
    for sweep in range(100):
        order = draw.sample(range(1, 65) if sweep <= 60 or sweep % 8 == 0 else range(17, 65), 48)
        for a, b in zip(order[::2], order[1::2]):
            value = draw.gauss(1.3 if sweep > 60 and (a <= 16) != (b <= 16) else 1, 0.015)
            rows.append(f"{when(sweep)},pairs,latency,us,n{a:02},n{b:02},{value:.4f}")
    import_rows(site, PAIRS, rows)
    site.run("mark", "new power strip", "--nodes", "n[01-16]", "--time", when(58.5))
    assert [(incident["culprit"], incident["causes"]) for incident in incidents(site)] == [("n[01-16]", [])]


def test_a_job_that_was_slow_as_a_whole_does_not_date_the_fault_that_follows(site):
    import_facts(site, (0, NODES, "cmdline", "iommu=pt"), (30.5, ["n05"], "cmdline", "iommu=on"))
    import_pairs(site, range(40),
                 lambda sweep, node: 1.15 if sweep == 30 else 1.4 if sweep > 30 and node == "n05" else 1)
    (incident,) = incidents(site)
    assert (incident["began"], [cause["fact"] for cause in incident["causes"]]) == (when(31), ["cmdline"])


@pytest.mark.parametrize("slow_sweep", [30, 31])
def test_a_job_that_was_slow_as_a_whole_does_not_hide_a_slow_node(site, slow_sweep):
    import_pairs(site, range(35),
                 lambda sweep, node: 1.18 ** (sweep == slow_sweep) * 1.4 ** (sweep > 30 and node == "n05"))
    assert [incident["culprit"] for incident in incidents(site)] == ["n05"]
