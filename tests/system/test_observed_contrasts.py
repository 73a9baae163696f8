"""Contrasts go by what the probe saw of each launch, not by what was asked for."""

import pytest

from support.sweeps import NODES, import_rows, incidents, when


def import_allgather(site, sweeps, facts, latencies, nodes=NODES[:4]):
    """Both are by (stack, variant). Facts are first seen with the first of the sweeps."""
    import_rows(site, "time,node,stack,check,variant,fact,value",
                [f"{when(sweeps[0])},{node},{stack},allgather,{variant},{name},{value}"
                 for (stack, variant), own in facts.items() for name, value in own.items() for node in nodes])
    import_rows(site, "time,check,stack,variant,metric,value,unit,bytes,node",
                [f"{when(sweep)},allgather,{stack},{variant},latency,{value},us,8,{node}"
                 for (stack, variant), value in latencies.items() for sweep in sweeps for node in nodes])


ON, OFF, OTHER = ("mine", "shm-on"), ("mine", "shm-off"), ("theirs", "shm-on")


@pytest.mark.parametrize("off, kind, words", [
    ({"variant.effect": "none: shared memory stayed on"}, "setup", "shm-off has no effect: shared memory stayed on"),
    ({"variant.effect": "unseen: no traffic was seen"}, "setup", "shm-off has no effect: no traffic was seen"),
    ({"path.within_node": "shm"}, "setup", "shm-off has no effect"),
    ({"variant.effect": "taken"}, "contrast", "Shared memory seems to be off")])
def test_a_contrast_whose_variant_did_not_take_effect_is_a_set_up_finding(site, off, kind, words):
    import_allgather(site, range(4), {OFF: off}, {ON: 5, OFF: 5.1})
    (incident,) = incidents(site)
    assert (incident["kind"], incident["severity"] == "info") == (kind, kind == "setup")
    assert words in incident["summary"] and ("plumbline doctor" in incident["next"]) == (kind == "setup")

    import_allgather(site, range(4, 8), {OFF: {"variant.effect": "taken"}}, {ON: 2, OFF: 5.1})
    assert [incident["state"] for incident in incidents(site)] == ["resolved"]


def test_an_effect_that_only_the_timings_show_is_enough(site):
    import_allgather(site, range(4), {OFF: {"variant.effect": "unseen: no traffic was seen"}}, {ON: 5, OFF: 20})
    assert incidents(site) == []


def test_shared_memory_that_is_off_is_found_though_the_adapter_still_beats_tcp(site):
    import_allgather(site, range(4), {ON: {"path.within_node": "native"}}, {ON: 12, OFF: 120})
    (incident,) = incidents(site)
    assert incident["kind"] == "contrast" and "its path is native, not shm. Shared memory" in incident["summary"]
    import_allgather(site, range(4, 8), {ON: {"path.within_node": "shm"}}, {ON: 5, OFF: 120})
    assert [incident["state"] for incident in incidents(site)] == ["resolved"]


def test_a_stack_that_is_unbound_is_not_held_against_one_that_is_bound(site):
    import_allgather(site, range(4), {ON: {"rank.affinity": "unbound"}, OTHER: {"rank.affinity": "1 CPU"}},
                     {ON: 4000, OTHER: 5})
    (incident,) = incidents(site)
    assert incident["kind"] == "setup" and "not bound, and those of theirs are" in incident["summary"]


def test_one_node_without_shared_memory_does_not_speak_for_its_stack(site):
    import_allgather(site, range(4), {ON: {"path.within_node": "shm"}}, {ON: 5, OFF: 120})
    import_allgather(site, range(4, 8), {ON: {"path.within_node": "native"}}, {ON: 12, OFF: 120}, nodes=NODES[:1])
    assert "contrast" not in [incident["kind"] for incident in incidents(site)]


def test_a_set_up_finding_hushes_no_slowdown_that_began_with_it(site):
    import_allgather(site, range(20), {OFF: {"variant.effect": "taken"}}, {ON: 5, OFF: 20})
    import_allgather(site, range(20, 30), {OFF: {"variant.effect": "none: shared memory stayed on"}}, {ON: 15, OFF: 15})
    assert {(incident["kind"], incident["severity"] == "info") for incident in incidents(site)} == {
        ("setup", True), ("slow", False)}


def test_a_set_up_finding_becomes_the_fault_that_it_hid_once_the_variant_works(site):
    import_allgather(site, range(4), {OFF: {"variant.effect": "none: shared memory stayed on"}}, {ON: 5, OFF: 5.1})
    import_allgather(site, range(4, 6), {OFF: {"variant.effect": "taken"}}, {ON: 5, OFF: 5.1})
    assert [(incident["kind"], incident["severity"]) for incident in incidents(site)] == [("contrast", "warning")]


@pytest.mark.parametrize("alone_us, together_us, severities", [(2000, 2200, []), (2000, 4000, ["warning"]),
                                                               (200, 400, ["info"])])
def test_scaling_is_held_against_one_node_with_as_many_ranks_each(site, alone_us, together_us, severities):
    launches = [("n01", 2, alone_us), ("n01", 8, 10 * alone_us), ("n[01-04]", 8, together_us)]
    import_rows(site, "time,check,metric,value,unit,nodes,ranks",
                [f"{when(sweep)},scaling,weak_step,{value},us,{nodes},{ranks}"
                 for sweep in range(4) for nodes, ranks, value in launches])
    assert [incident["severity"] for incident in incidents(site)] == severities
    assert all(f"against {alone_us} us for one node" in incident["summary"] for incident in incidents(site))
