"""A group's `expect`, as the judge holds it. test_verify.py has it in the gate."""

import pytest

from support.jobs import ALERTS_TO_A_FILE, await_alert, command_check, only_checks
from support.sweeps import import_pairs, import_series, incidents


def expect(site, latency, **groups):
    """The imported nodes measure 1.5 us."""
    floors = {"expect": {"pairs": {"latency": latency}}}
    site.configure({"groups": {name: {"nodes": nodes} | (floors if name != "plain" else {})
                               for name, nodes in (groups or {"cpu": "n[01-16]"}).items()}})


def states(site):
    return [(incident["state"], incident["kind"], incident["culprit"]) for incident in incidents(site)]


def test_a_fleet_that_was_always_at_half_speed_has_one_incident_until_it_is_mended(site):
    expect(site, "1.8us")
    import_pairs(site, range(2), lambda sweep, node: 2 ** 0.5)
    assert states(site) == []
    import_pairs(site, range(2, 40), lambda sweep, node: 2 ** 0.5)
    assert states(site) == [("open", "contrast", "cluster")]
    (incident,) = incidents(site)
    assert incident["began"] == "2025-03-01T00:00:00Z" and incident["hostlist"] == "n[01-16]"
    assert incident["change"] == pytest.approx(3 / 1.8 - 1, abs=0.03)
    assert "misses the floor of group cpu" in incident["summary"] and "says 1.80 us" in incident["summary"]
    site.run("rejudge")
    assert [again["id"] for again in incidents(site)] == [incident["id"]]

    import_pairs(site, range(40, 50))
    assert states(site) == [("resolved", "contrast", "cluster")]
    assert incidents(site)[0]["resolved"] == "2025-03-07T16:00:00Z"


def test_only_the_group_with_the_floor_is_named_and_a_new_name_ends_nothing(site):
    expect(site, "1us", cpu="n[01-08]", plain="n[09-16]")
    import_pairs(site, range(8))
    assert states(site) == [("open", "contrast", "n[01-08]")]
    expect(site, "1us", renamed="n[01-08]", plain="n[09-16]")
    import_pairs(site, range(8, 10))
    assert states(site) == [("open", "contrast", "n[01-08]")]
    assert "group renamed" in incidents(site)[0]["summary"]


@pytest.mark.parametrize("factor, culprit", [(lambda sweep, node: 2 if node == "n05" else 1, "n05"),
                                             (lambda sweep, node: 1.3 if sweep >= 20 else 1, "cluster")])
def test_a_slowdown_that_is_told_already_is_not_told_again_as_a_floor(site, factor, culprit):
    expect(site, "1.8us")
    import_pairs(site, range(36), factor)
    assert states(site) == [("open", "slow", culprit)]


def test_a_slowdown_on_top_of_a_missed_floor_is_news(site):
    expect(site, "1us")
    import_pairs(site, range(20))
    import_pairs(site, range(20, 36), lambda sweep, node: 1.3)
    assert states(site) == [("open", "contrast", "cluster"), ("open", "slow", "cluster")]


def test_a_stack_that_alone_misses_the_floor_is_named(site):
    site.configure(only_checks(app=command_check("true", scope="nodes")) | {
        "groups": {"cpu": {"nodes": "n1", "expect": {"app": {"value": "12us"}}}}})
    for stack, value in (("good", 10), ("poor", 20)):
        import_series(site, range(5), lambda sweep: value, metric="value", node="n1", stack=stack)
    assert states(site) == [("open", "contrast", "poor")]


def test_the_daemon_tells_of_a_floor_as_soon_as_it_is_set_and_of_its_removal(site):
    config = only_checks(speed=command_check("echo value 10", scope="nodes")) | ALERTS_TO_A_FILE
    site.configure(config)
    for _ in range(3):
        site.run("run")
    host = site.json("nodes")["nodes"][0]["name"]
    site.run("pause")
    for floors, event in (({"expect": {"speed": {"value": "5us"}}}, "opened"), ({}, "resolved")):
        site.configure(config | {"groups": {"default": {"nodes": host} | floors}})
        daemon = site.serve()
        await_alert(site, event, "is 10.0 us, and `expect` says 5.00 us")
        daemon.stop()


def test_verify_fails_on_the_floors_incident_and_ends_it_after_the_repair(site):
    config = only_checks(speed=command_check("cat value", scope="nodes"))
    site.configure(config)
    site.write("value", "value 10\n")
    site.run("run")
    host = site.json("nodes")["nodes"][0]["name"]
    site.configure(config | {"groups": {"default": {"nodes": host, "expect": {"speed": {"value": "6us"}}}}})
    assert site.json("verify", host, status=1)["fail"] == host
    assert states(site) == [("open", "contrast", host)]
    site.write("value", "value 5\n")
    site.run("verify", host)
    assert states(site) == [("resolved", "contrast", host)]
