"""The judge on faults that share nodes or switches: 240 nodes in leaves of 20 and pods of 80."""

import math
import random

import pytest

from support.sweeps import import_facts, import_rows, incidents, when

NUMBERS = range(1, 241)
SEEDS = range(3)


def leaf_of(number):
    return (number - 1) // 20


def pod_of(number):
    return (number - 1) // 80


def leaves_by(place_of, place, a, b):
    return (place_of(a) == place) != (place_of(b) == place)


def give_topology(site):
    leaves = [f"SwitchName=leaf{i} Nodes=n[{20 * i + 1:03}-{20 * i + 20:03}]" for i in range(12)]
    pods = [f"SwitchName=pod{i} Switches=leaf[{4 * i}-{4 * i + 3}]" for i in range(3)]
    path = site.write("topology.conf", "\n".join([*leaves, *pods, "SwitchName=core Switches=pod[0-2]\n"]))
    site.configure({"cluster": {"topology": str(path)}})


def pairs_of_job(draw):
    """Of 12 nodes, half of which are neighbours."""
    first = draw.choice(NUMBERS[:-6])
    nodes = list({*range(first, first + 6), *draw.sample(NUMBERS, 6)})
    draw.shuffle(nodes)
    return zip(nodes[::2], nodes[1::2])


def usual_us(a, b):
    return 1.2 + 0.3 * (leaf_of(a) != leaf_of(b)) + 0.3 * (pod_of(a) != pod_of(b))


def import_jobs(site, seed, latency=lambda day, a, b: 1, bandwidth=lambda day, a, b: 1):
    """A job every half hour for 24 days. Only latency depends on the distance."""
    draw, rows = random.Random(seed), []
    for day in (job / 48 for job in range(48 * 24)):
        for a, b in pairs_of_job(draw):
            us = usual_us(a, b) * math.exp(draw.gauss(0, 0.015)) * latency(day, a, b)
            rate = 12000 * math.exp(draw.gauss(0, 0.01)) / bandwidth(day, a, b)
            pair = f"{when(6 * day)},pairs,n{a:03},n{b:03}"
            rows += [f"{pair},latency,us,{us:.3f}", f"{pair},bandwidth,MB/s,{rate:.0f}"]
    import_rows(site, "time,check,node,peer,metric,unit,value", rows)


def import_roll_out(site, numbers, day):
    import_facts(site, (0, [f"n{number:03}" for number in NUMBERS], "firmware", "1"),
                 (6 * day, [f"n{number:03}" for number in numbers], "firmware", "2"))


def told(site):
    return sorted((incident["hostlist"], incident["state"]) for incident in incidents(site)
                  if not incident["merged_into"])


def bad_uplink_of(leaf):
    """One of four, which the destination picks."""
    return lambda day, a, b: 1.5 if day >= 10 and leaves_by(leaf_of, leaf, a, b) and b % 4 == 0 else 1


@pytest.mark.parametrize("seed", SEEDS)
def test_with_no_topology_bandwidth_takes_its_leaves_from_latency(site, seed):
    import_jobs(site, seed, bandwidth=bad_uplink_of(2))
    assert told(site) == [("n[041-060]", "open")]


@pytest.mark.parametrize("seed", SEEDS)
def test_with_no_topology_a_bad_uplink_is_told_apart_from_the_slow_leaf_beside_it(site, seed):
    def bandwidth(day, a, b):
        return max(bad_uplink_of(2)(day, a, b), 1.5 if day >= 10 and leaves_by(leaf_of, 3, a, b) else 1)

    import_jobs(site, seed, bandwidth=bandwidth)
    assert told(site) == [("n[041-060]", "open"), ("n[061-080]", "open")]


@pytest.mark.parametrize("seed", SEEDS)
def test_with_no_topology_a_pod_that_is_slow_between_its_leaves_too_is_one_incident(site, seed):
    def factor(day, a, b):
        return 1.3 if day >= 10 and 1 in (pod_of(a), pod_of(b)) and leaf_of(a) != leaf_of(b) else 1

    import_jobs(site, seed, factor, factor)
    assert told(site) == [("n[081-160]", "open")]


@pytest.mark.parametrize("seed", SEEDS)
def test_the_cluster_is_not_left_blamed_for_a_pod_that_failed_in_a_spell_of_load(site, seed):
    def latency(day, a, b):
        return 1.2 if day >= 10 and (leaves_by(pod_of, 1, a, b) or (day < 10.2 and leaf_of(a) != leaf_of(b))) else 1

    give_topology(site)
    import_jobs(site, seed, latency)
    assert told(site) == [("n[081-160]", "open")]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("leaf_day, pod_day", [(10, 16), (16, 10)])
def test_a_leaf_is_no_piece_of_a_pod_that_failed_on_another_day(site, seed, leaf_day, pod_day):
    give_topology(site)
    import_jobs(site, seed, lambda day, a, b: 1.3 if day >= leaf_day and leaves_by(leaf_of, 5, a, b) else 1,
                lambda day, a, b: 1.3 if day >= pod_day and leaves_by(pod_of, 1, a, b) else 1)
    assert told(site) == [("n[081-160]", "open"), ("n[101-120]", "open")]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("ends_that_count", [bool, len], ids=["once", "at both ends"])
def test_a_slow_node_is_found_within_a_roll_out_and_given_its_own_size(site, seed, ends_that_count):
    def latency(day, a, b):
        of_roll_out = 1.3 ** ends_that_count([end for end in (a, b) if end <= 180 and day >= 8])
        return of_roll_out * (1.3 if day >= 14 and 77 in (a, b) else 1)

    give_topology(site)
    import_roll_out(site, NUMBERS[:180], day=8)
    import_jobs(site, seed, latency)
    assert told(site) == [("n077", "open"), ("n[001-180]", "open")]
    [node] = [incident for incident in incidents(site) if incident["hostlist"] == "n077"]
    assert node["change"] == pytest.approx(0.3, abs=0.04)


@pytest.mark.parametrize("seed", SEEDS)
def test_traffic_on_top_of_a_roll_out_is_no_fault_of_the_cluster(site, seed):
    draw = random.Random(seed)

    def bandwidth(day, a, b):
        is_busy = day % 3 < 0.5 and leaf_of(a) != leaf_of(b) and draw.random() < 0.6
        return (1.6 if day >= 8 and min(a, b) <= 160 else 1) * (1 + is_busy * draw.expovariate(3))

    give_topology(site)
    import_roll_out(site, NUMBERS[:160], day=8)
    import_jobs(site, seed, bandwidth=bandwidth)
    assert told(site) == [("n[001-160]", "open")]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("pod_day, factor", [(7.5, 1.12), (12, 1.2)])
def test_a_roll_out_does_not_take_in_the_fault_of_a_pod_that_has_most_of_its_nodes(site, seed, pod_day, factor):
    """Half of all nodes get faster meanwhile, so each fault's size varies from node to node."""
    def latency(day, a, b):
        ends = [1.15 ** (day >= 8 and 61 <= end <= 170) * 0.95 ** (day >= 6 and end % 2) for end in (a, b)]
        return math.prod(ends) * (factor if day >= pod_day and leaves_by(pod_of, 1, a, b) else 1)

    give_topology(site)
    import_roll_out(site, range(61, 171), day=8)
    import_jobs(site, seed, latency)
    assert told(site) == [("n[061-170]", "open"), ("n[081-160]", "open")]
    changes = {incident["hostlist"]: incident["change"] for incident in incidents(site)}
    assert changes["n[061-170]"] == pytest.approx(1.15 * 0.95 - 1, abs=0.03)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_roll_out_that_adds_a_fixed_delay_is_no_second_fault_of_nodes_on_short_paths(site, seed):
    def latency(day, a, b):
        return 1 + 0.25 * sum(day >= 8 and 61 <= end <= 170 for end in (a, b)) / usual_us(a, b)

    give_topology(site)
    import_roll_out(site, range(61, 171), day=8)
    import_jobs(site, seed, latency)
    assert told(site) == [("n[061-170]", "open")]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_pod_is_not_left_blamed_for_a_leaf_that_failed_in_a_spell_of_its_traffic(site, seed):
    def latency(day, a, b):
        is_busy = day < 10.3 and 1 in (pod_of(a), pod_of(b)) and leaf_of(a) != leaf_of(b)
        return 1.3 if day >= 10 and (leaves_by(leaf_of, 5, a, b) or is_busy) else 1

    give_topology(site)
    import_jobs(site, seed, latency)
    assert told(site) == [("n[101-120]", "open")]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("numbers, hostlist", [(range(61, 171), "n[061-170]"), (NUMBERS, "n[001-240]")])
def test_a_cap_on_bandwidth_is_no_second_fault_of_nodes_on_fast_paths(site, seed, numbers, hostlist):
    def bandwidth(day, a, b):
        return 2 if day >= 8 and (a in numbers or b in numbers) else usual_us(a, b) ** 0.8

    give_topology(site)
    import_roll_out(site, numbers, day=8)
    import_jobs(site, seed, bandwidth=bandwidth)
    assert [(incident["hostlist"], incident["worsened"]) for incident in incidents(site)] == [(hostlist, None)]
