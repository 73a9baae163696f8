"""The judge on racks that it must find by itself: 128 nodes in leaves of 16, and no topology."""

import math
import random

import pytest

from support.sweeps import import_rows, incidents, when

NUMBERS = range(1, 129)
SEEDS = range(3)


def leaf_of(number):
    return (number - 1) // 16


def usual_pairs(draw, nodes=NUMBERS):
    """Four pairs within each leaf, and the other nodes with any."""
    within, rest = [], []
    for leaf in sorted({leaf_of(number) for number in nodes}):
        order = [number for number in draw.sample(nodes, len(nodes)) if leaf_of(number) == leaf]
        within, rest = within + order[:len(order) // 4 * 2], rest + order[len(order) // 4 * 2:]
    order = within + draw.sample(rest, len(rest))
    return list(zip(order[::2], order[1::2]))


def import_racks(site, seed, sweeps, factor, pairs=lambda draw, sweep: usual_pairs(draw)):
    """Bandwidth from a to b, which is 4% lower between leaves, and lower by factor(sweep, a, b)."""
    draw, rows = random.Random(seed), []
    for sweep in range(sweeps):
        for a, b in pairs(draw, sweep):
            value = 11000 * (1 if leaf_of(a) == leaf_of(b) else 0.96) * math.exp(draw.gauss(0, 0.012))
            rows.append(f"{when(sweep)},pairs,bandwidth,MB/s,n{a:03},n{b:03},{value / factor(sweep, a, b):.0f}")
    import_rows(site, "time,check,metric,unit,node,peer,value", rows)


def told(site):
    return [(incident["hostlist"], incident["state"]) for incident in incidents(site)]


def takes_bad_uplink(a, b):
    """One of the third leaf's four, by static routes."""
    return (leaf_of(a) == 2) != (leaf_of(b) == 2) and b % 4 == 0


def without_third_leaf(draw):
    return usual_pairs(draw, [number for number in NUMBERS if leaf_of(number) != 2])


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("free", [[36], [34, 36, 40]])
def test_the_few_free_nodes_behind_a_bad_uplink_are_not_blamed_for_it(site, seed, free):
    def pairs(draw, sweep):
        if not 60 <= sweep < 84:
            return usual_pairs(draw)
        return without_third_leaf(draw) + [(draw.randrange(49, 129), node) for node in free for _ in range(3)]

    import_racks(site, seed, 120, lambda sweep, a, b: 2 if sweep >= 60 and takes_bad_uplink(a, b) else 1, pairs)
    assert told(site) == [("n[033-048]", "open")]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_slow_node_with_only_far_partners_is_named_once_its_leaf_is_well(site, seed):
    def pairs(draw, sweep):
        return [pair for pair in usual_pairs(draw) if 36 not in pair] + [(36, draw.randrange(49, 129))]

    import_racks(site, seed, 80, lambda sweep, a, b: 1.5 if sweep >= 60 and a == 36 else 1, pairs)
    assert told(site) == [("n036", "open")]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_bad_uplink_is_not_ended_by_good_samples_to_the_same_few_nodes(site, seed):
    def pairs(draw, sweep):
        if sweep < 90:
            return usual_pairs(draw)
        return without_third_leaf(draw) + [(a, b) for a in (33, 34, 35) for b in (65, 66, 67)]

    import_racks(site, seed, 120, lambda sweep, a, b: 2 if sweep >= 60 and takes_bad_uplink(a, b) else 1, pairs)
    assert told(site) == [("n[033-048]", "open")]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_mended_uplink_is_ended(site, seed):
    import_racks(site, seed, 120, lambda sweep, a, b: 2 if 60 <= sweep < 90 and takes_bad_uplink(a, b) else 1)
    assert told(site) == [("n[033-048]", "resolved")]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("joins", [0, 60])
def test_a_rack_that_is_slow_from_its_first_day_is_one_incident(site, seed, joins):
    import_racks(site, seed, 120, lambda sweep, a, b: 1.4 if max(a, b) > 112 else 1,
                 lambda draw, sweep: usual_pairs(draw, NUMBERS if sweep >= joins else NUMBERS[:112]))
    (incident,) = incidents(site)
    assert (incident["hostlist"], "no topology" in incident["summary"]) == ("n[113-128]", True)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_marked_rack_whose_nodes_are_well_with_each_other_is_told_by_its_paths(site, seed):
    def pairs(draw, sweep):
        return [(a, b) for a, b in usual_pairs(draw) if not (60 <= sweep < 70 and leaf_of(a) == leaf_of(b) == 2)]

    site.run("import", site.write("nodes.csv", "time,node,fact,value\n" +
                                  "".join(f"{when(0)},n{number:03},kernel,5.14\n" for number in NUMBERS)))
    site.run("mark", "new power strip", "--nodes", "n[033-048]", "--time", when(59.5))
    import_racks(site, seed, 100,
                 lambda sweep, a, b: 1.3 if sweep >= 60 and (leaf_of(a) == 2) != (leaf_of(b) == 2) else 1, pairs)
    (incident,) = incidents(site)
    assert incident["summary"].startswith("Paths of about 16 nodes (n[033-048])")
    assert [cause["text"] for cause in incident["causes"]] == ["new power strip"]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_slow_node_stays_open_while_its_leafs_fault_could_be_hiding_it(site, seed):
    def pairs(draw, sweep):
        return [pair for pair in usual_pairs(draw) if sweep < 70 or 36 not in pair] + \
               [(36, draw.randrange(49, 129)) for _ in range(sweep >= 70)]

    def factor(sweep, a, b):
        of_leaf = sweep >= 70 and (leaf_of(a) == 2) != (leaf_of(b) == 2)
        return max(1.6 if of_leaf else 1, 1.3 if sweep >= 40 and 36 in (a, b) else 1)

    import_racks(site, seed, 120, factor, pairs)
    assert told(site) == [("n036", "open"), ("n[033-048]", "open")]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_node_is_not_erratic_because_some_of_its_jobs_were_slow_as_a_whole(site, seed):
    def pairs(draw, sweep):
        if sweep < 60 or sweep % 2:
            return [pair for pair in usual_pairs(draw) if sweep < 60 or 36 not in pair]
        nodes = [36, *draw.sample(range(49, 129), 3)]
        return [(a, b) for a in nodes for b in nodes if a < b]

    import_racks(site, seed, 140, lambda sweep, a, b: 1.2 if sweep >= 60 and sweep % 8 == 0 else 1, pairs)
    assert "n036" not in [hostlist for hostlist, _ in told(site)]
