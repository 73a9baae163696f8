"""Links and switches as culprits: what the fabric's tools show, joined to what MPI measures."""

import random

import pytest

from support.fabrics import Fabric
from support.sweeps import import_facts, import_rows, incidents, when

NODES = [f"n{number}" for number in range(1, 17)]
UPLINK = "s1:5--spine1:1"
ONSET = 14


def leaf(node):
    return f"s{NODES.index(node) // 4 + 1}"


def spine(node):
    """That by which the routes reach it."""
    return f"spine{NODES.index(node) % 4 + 1}"


def over(*switches):
    return lambda a, b: leaf(a) != leaf(b) and set(switches) <= {leaf(a), spine(b), leaf(b)}


class Story:
    """Four leaves of four nodes under four spines."""

    def __init__(self, site, routes=True):
        self.site, self.fabric, self.routes = site, Fabric(nodes=16, per_leaf=4, spines=4), routes
        import_facts(site, (0, NODES, "mlx5_0.p1.state", "ACTIVE"))
        self.dump(0)

    def dump(self, sweep):
        files = [self.site.write("cables", self.fabric.ibnetdiscover())]
        files += [self.site.write("routes", self.fabric.dump_fts())] if self.routes else []
        self.site.run("import", *files, "--time", when(sweep))

    def measure(self, is_slow, sweeps=range(ONSET + 10)):
        """Pairs that are slow get a quarter of the bandwidth from the onset on."""
        rows = []
        for sweep in sweeps:
            draw = random.Random(sweep)
            for _ in range(6):
                order = draw.sample(NODES, len(NODES))
                for a, b in zip(order[::2], order[1::2]):
                    value = draw.gauss(12000, 40) / (4 if sweep >= ONSET and is_slow(a, b) else 1)
                    rows.append(f"{when(sweep)},pairs,bandwidth,{value:.0f},MB/s,{1 << 20},{a},{b}")
        import_rows(self.site, "time,check,metric,value,unit,bytes,node,peer", rows)

    def told(self):
        found = incidents(self.site)
        for incident in found:
            print(incident["summary"], *incident["next"], sep="\n    ")
        (incident,) = found
        return incident

    def guid(self, name):
        return f"{self.fabric.devices[name].guid:#018x}"


def test_a_narrow_link_and_the_pairs_over_it_are_one_incident(site):
    story = Story(site)
    story.fabric.set_rate("s1", 5, "1xEDR")
    story.dump(ONSET - 0.5)
    shown = f"The link {UPLINK} runs at 1x, and was 4x until 2025-03-03 06:00 UTC."
    assert story.told()["summary"] == shown
    story.measure(over("s1", "spine1"))
    incident = story.told()
    assert (incident["id"], incident["scope"], incident["culprit"], incident["nodes"]) == (1, "link", UPLINK, NODES[:4])
    assert incident["summary"].startswith(f"{shown} Pairs routed over it get 75% less 1 MiB bandwidth")
    assert "; other pairs of the same nodes are normal." in incident["summary"]
    assert [(cause["fact"], cause["to"]) for cause in incident["causes"]] == [(f"{UPLINK}.rate", "1xEDR")]
    assert incident["next"][:2] == [f"sudo smpquery portinfo -G {story.guid('s1')} 5 | grep Link  # s1 port 5",
                                    f"sudo smpquery portinfo -G {story.guid('spine1')} 1 | grep Link  # spine1 port 1"]

    story.fabric.set_rate("s1", 5, "4xEDR")
    story.dump(ONSET + 9.5)
    story.measure(lambda a, b: False, range(ONSET + 10, ONSET + 20))
    assert story.told()["state"] == "resolved"


@pytest.mark.parametrize("is_narrow", [False, True])
def test_without_routes_the_samples_name_the_switch_and_only_the_tools_the_link(site, is_narrow):
    story = Story(site, routes=False)
    if is_narrow:
        story.fabric.set_rate("s1", 5, "1xEDR")
        story.dump(ONSET - 0.5)
    story.measure(over("s1", "spine1"))
    incident = story.told()
    assert incident["culprit"] == (UPLINK if is_narrow else "s1")
    assert ("between switches" if is_narrow else "to other switches") in incident["summary"]
    assert "Paths within" in incident["summary"] and "routed" not in incident["summary"]
    assert incident["worsened"] is None


def test_a_link_that_looks_fine_is_named_with_both_ends_and_the_mark_on_one(site):
    story = Story(site)
    for switch in ("spine1", "spine2", "s2"):
        site.run("mark", f"firmware of {switch}", "--switch", switch, "--time", when(ONSET - 0.5))
    story.measure(over("s1", "spine1"))
    incident = story.told()
    assert incident["culprit"] == UPLINK
    assert [cause["text"] for cause in incident["causes"]] == ["firmware of spine1"]
    assert "was marked on the switch spine1." in incident["summary"]
    assert story.guid("s1") in incident["next"][0] and story.guid("spine1") in incident["next"][1]


def test_a_nodes_own_cable_joins_its_incident(site):
    story = Story(site)
    story.fabric.set_rate("n6 mlx5_0", 1, "1xEDR")
    story.dump(ONSET - 0.5)
    story.measure(lambda a, b: "n6" in (a, b))
    incident = story.told()
    assert (incident["id"], incident["scope"], incident["culprit"]) == (1, "node", "n6")
    assert "n6/mlx5_0:1--s2:2 runs at 1x" in incident["summary"] and "n6 has 75% lower" in incident["summary"]
    assert incident["next"][:2] == ["ssh n6 ibstat mlx5_0",
                                    f"sudo smpquery portinfo -G {story.guid('s2')} 2 | grep Link  # s2 port 2"]


def test_recabling_is_a_cause(site):
    story = Story(site)
    story.fabric.plug("s1", 5, "spine1", 9)
    story.fabric.plug("s3", 6, "spine2", 9)
    story.dump(ONSET - 0.5)
    story.measure(over("s1", "spine1"))
    incident = story.told()
    assert [(cause["from"], cause["to"]) for cause in incident["causes"]] == [(UPLINK, "s1:5--spine1:9")]
    assert f"Just before, the link {UPLINK} was recabled as s1:5--spine1:9." in incident["summary"]


def test_a_node_that_was_moved_has_that_as_its_cause(site):
    story = Story(site)
    story.fabric.plug("n6 mlx5_0", 1, "s2", 10)
    story.dump(ONSET - 0.5)
    story.measure(lambda a, b: "n6" in (a, b))
    assert [cause["to"] for cause in story.told()["causes"]] == ["n6/mlx5_0:1--s2:10"]


@pytest.mark.parametrize("switch", ["s2", "spine2"])
def test_a_replaced_switch_is_a_cause(site, switch):
    story = Story(site)
    story.fabric.replace(switch)
    story.dump(ONSET - 0.5)
    story.measure(over(switch))
    incident = story.told()
    assert (incident["scope"], incident["culprit"]) == ("switch", switch)
    assert f"Just before, the switch {switch} was replaced." in incident["summary"]
    assert "Paths within" in incident["summary"]
    assert f"sudo iblinkinfo -G {story.guid(switch)}" in incident["next"]


def test_a_mark_on_a_leaf_is_a_cause(site):
    story = Story(site)
    site.run("mark", "new firmware", "--switch", "s2", "--time", when(ONSET - 0.5))
    story.measure(lambda a, b: "s2" in (leaf(a), leaf(b)))
    incident = story.told()
    assert (incident["culprit"], incident["causes"][0]["text"]) == ("s2", "new firmware")


@pytest.mark.parametrize("switch, ports, nodes", [
    ("s1", range(1, 9), NODES[:4]), ("s2", range(1, 5), NODES[4:8]), ("spine2", range(1, 5), NODES)])
def test_links_of_one_switch_that_go_wrong_at_once_are_one_incident(site, switch, ports, nodes):
    story = Story(site)
    for port in ports:
        story.fabric.set_rate(switch, port, "4xQDR")
    story.dump(ONSET - 0.5)
    story.measure(over(switch) if switch == "spine2" else lambda a, b: a in nodes or b in nodes)
    incident = story.told()
    assert (incident["scope"], incident["culprit"], incident["nodes"]) == ("switch", switch, nodes)
    assert "runs at 4xQDR, and was 4xEDR" in incident["summary"] and f"{len(ports)} links" in incident["summary"]
    assert "Just before" not in incident["summary"] and f"sudo iblinkinfo -G {story.guid(switch)}" in incident["next"]


def test_a_dead_leaf_is_one_incident_with_the_ports_that_its_nodes_lose(site):
    story = Story(site, routes=False)
    story.fabric.switch_off("s2")
    story.dump(ONSET)
    import_facts(site, *[(ONSET + 1 + late, [NODES[4 + late]], "mlx5_0.p1.state", "DOWN") for late in range(4)])
    incident = story.told()
    assert (incident["scope"], incident["culprit"], incident["severity"]) == ("switch", "s2", "critical")
    assert incident["nodes"] == NODES[4:8] and "It serves n[5-8]." in incident["summary"]


def test_a_dead_spine_is_one_incident_with_the_bandwidth_that_it_takes_away(site):
    story = Story(site, routes=False)
    story.fabric.switch_off("spine2")
    story.dump(ONSET - 0.5)
    story.measure(over())
    incident = story.told()
    assert incident["culprit"] == "spine2" and "75% less 1 MiB bandwidth between switches" in incident["summary"]


def test_a_lost_switch_does_not_reopen_the_incident_of_a_link_that_was_mended(site):
    story = Story(site, routes=False)
    cable = story.fabric.unplug("s1", 5)
    story.dump(1)
    story.fabric.plug(*cable)
    story.dump(2)
    story.fabric.switch_off("spine1")
    story.dump(3)
    assert [(incident["culprit"], incident["state"]) for incident in incidents(site)] == [
        (UPLINK, "resolved"), ("spine1", "open")]
