"""What an admin sees of the judge, on imported histories."""

import random
import subprocess

import pytest

from support.site import BUILD, Site
from support.sweeps import NODES, import_facts, import_nodes, import_pairs, import_rows, import_series, incidents, when


def slow(nodes, start, end=10**6, by=1.3):
    return lambda sweep, node: by if node in nodes and start <= sweep < end else 1


def both(first, second):
    return lambda sweep, node: first(sweep, node) * second(sweep, node)


def brief(site):
    return [(incident["culprit"], incident["kind"], incident["state"]) for incident in incidents(site)]


def test_a_slow_node_is_told_with_its_evidence(site):
    import_pairs(site, range(30), slow(["n05"], 20))
    (incident,) = incidents(site)
    expected = {"state": "open", "severity": "warning", "kind": "slow", "scope": "node", "culprit": "n05",
                "nodes": ["n05"], "check": "pairs", "metric": "latency", "bytes": 8, "causes": [],
                "last_good": when(19), "began": when(20), "confirmed": when(21), "resolved": None}
    assert {key: incident[key] for key in expected} == expected
    assert incident["change"] == pytest.approx(0.3, abs=0.03)
    assert "No recorded change" in incident["summary"] and "plumbline verify n05" in incident["next"]

    evidence = site.json("incidents", incident["id"])["incidents"][0]["evidence"]
    assert evidence["after"] / evidence["before"] == pytest.approx(1.3, abs=0.03)
    assert [sample["bad"] for sample in evidence["series"]][-11:] == [False] + [True] * 10
    assert "Its latest jobs" in site.run("incidents", incident["id"]).stdout


def test_the_change_that_sets_the_nodes_apart_comes_first(site):
    import_facts(site, (0, NODES, "mlx5_0.firmware", "1.0"), (0, NODES, "kernel", "5.1"),
                 (19.5, NODES[2:5], "mlx5_0.firmware", "2.0"), (19.6, NODES, "kernel", "5.2"))
    import_pairs(site, range(30), slow(NODES[2:5], 20, by=1.15))
    (incident,) = incidents(site)
    assert (incident["scope"], incident["culprit"], incident["severity"]) == ("group", "n[03-05]", "critical")
    assert [incident["causes"][0][key] for key in ("fact", "from", "to")] == ["mlx5_0.firmware", "1.0", "2.0"]
    assert "on all 3, and on none of the other 13" in incident["summary"]


def test_a_change_to_every_node_is_no_cause_for_one(site):
    import_facts(site, (0, NODES, "kernel", "5.1"), (19.5, NODES, "kernel", "5.2"))
    import_pairs(site, range(30), slow(["n05"], 20))
    assert incidents(site)[0]["causes"] == []


def test_a_roll_out_over_days_stays_one_incident(site):
    turns = {node: 20 + 4 * place for place, node in enumerate(NODES[:5])}
    import_facts(site, (0, NODES, "mlx5_0.firmware", "1.0"),
                 *[(turn - 0.5, [node], "mlx5_0.firmware", "2.0") for node, turn in turns.items()])
    for sweeps in range(23), range(23, 50):
        import_pairs(site, sweeps, lambda sweep, node: 1.2 if sweep >= turns.get(node, 99) else 1)
    assert [(incident["id"], incident["culprit"]) for incident in incidents(site)] == [(1, "n[01-05]")]


def test_a_mark_made_afterwards_becomes_the_cause(site):
    import_pairs(site, range(30), slow(["n05"], 20))
    site.run("mark", "new cable", "--nodes", "n05", "--time", when(19.5))
    (incident,) = incidents(site)
    assert [(cause["type"], cause["text"]) for cause in incident["causes"]] == [("mark", "new cable")]


def test_a_node_slow_from_new_is_told_how_it_differs(site):
    import_facts(site, (0, NODES[1:], "cpu.governor", "performance"), (0, NODES[:1], "cpu.governor", "powersave"))
    import_pairs(site, range(10), slow(["n01"], 0))
    (incident,) = incidents(site)
    assert incident["last_good"] is None and "Its cpu.governor is powersave" in incident["summary"]


def test_a_step_for_all_hides_no_nodes_fault(site):
    import_pairs(site, range(60), both(slow(NODES, 30, by=1.1), slow(["n05"], 30)))
    assert sorted(brief(site)) == [("cluster", "slow", "open"), ("n05", "slow", "open")]


def test_a_pair_that_never_changes_partners_answers_together(site):
    draw = random.Random(1)
    import_rows(site, "time,check,metric,value,unit,node,peer",
                [f"{when(sweep)},osu,latency,{draw.gauss(2 if a == 'n03' and sweep >= 20 else 1, 0.01)},us,{a},{b}"
                 for sweep in range(30) for a, b in zip(NODES[::2], NODES[1::2])])
    assert brief(site) == [("n[03-04]", "slow", "open")]


def test_an_improvement_is_no_incident(site):
    import_pairs(site, range(60), slow(NODES, 30, by=0.8))
    assert incidents(site) == []


@pytest.mark.parametrize("minutes_apart", [0, 11])
def test_nodes_that_get_faster_make_no_fault_of_the_rest(site, minutes_apart):
    import_nodes(site, range(50), slow(NODES[4:10], 20, by=0.8), minutes_apart)
    import_pairs(site, range(50), slow(NODES[4:10], 20, by=0.8))
    assert incidents(site) == []


def test_a_node_that_missed_an_improvement_is_held_against_its_peers(site):
    import_nodes(site, range(90), slow(NODES[1:], 20, by=0.8))
    (incident,) = incidents(site)
    assert incident["culprit"] == "n01" and "its peers" in incident["summary"]


def test_losing_an_improvement_that_had_lasted_is_a_regression(site):
    import_pairs(site, range(260), slow(NODES, 180, 240, by=0.85))
    (incident,) = incidents(site)
    assert (incident["scope"], incident["began"]) == ("cluster", when(240))


@pytest.mark.parametrize("nodes, culprit", [(["n07"], "n07"), (NODES[6:11], "n[07-11]")])
def test_nodes_that_are_visited_in_turn_answer_for_themselves(site, nodes, culprit):
    import_nodes(site, range(30), slow(nodes, 15), minutes_apart=11)
    assert brief(site) == [(culprit, "slow", "open")]


def test_a_step_in_frequent_samples_outlasts_its_day_of_doubt(site):
    draw = random.Random(1)
    minutes = [*range(0, 600, 2), *range(630, 2400, 2)]
    import_rows(site, "time,check,metric,unit,value",
                [f"{when(minute / 240)},app,runtime,us,{draw.gauss(115 if minute > 600 else 100, 2)}"
                 for minute in minutes])
    assert [incident["began"] for incident in incidents(site)] == [when(630 / 240)]


@pytest.mark.parametrize("nodes", [["n05"], NODES])
def test_a_second_fault_on_top_is_told_with_its_own_time_and_cause(site, nodes):
    factor = both(slow(nodes, 30, by=1.1), slow(nodes, 60, by=1.5))
    import_facts(site, (0, NODES, "kernel", "5.1"), (0, NODES, "mlx5_0.firmware", "1.0"),
                 (29.5, nodes, "kernel", "5.2"), (59.5, nodes, "mlx5_0.firmware", "2.0"))
    for sweeps in range(60), range(60, 64), range(64, 80):
        import_pairs(site, sweeps, factor)
    (incident,) = site.json("incidents", 1)["incidents"]
    assert len(incidents(site)) == 1 and (incident["began"], incident["worsened"]) == (when(30), when(60))
    assert [cause["fact"] for cause in incident["causes"]] == ["mlx5_0.firmware", "kernel"]
    assert [event["event"] for event in incident["timeline"]] == ["opened", "updated"]
    assert "since 2025-03-11" in incident["summary"] and "mlx5_0.firmware went" in incident["summary"]


def test_a_fault_that_returns_much_later_is_a_new_incident(site):
    import_pairs(site, range(120), both(slow(["n05"], 20, 40), slow(["n05"], 90)))
    assert brief(site) == [("n05", "slow", "resolved"), ("n05", "slow", "open")]


def test_accepting_a_node_resets_its_baseline_even_after_rejudge(site):
    factor = both(slow(["n05"], 20), slow(["n05"], 60))
    import_pairs(site, range(30), factor)
    site.run("accept", 1)
    import_pairs(site, range(30, 60), factor)
    assert brief(site) == [("n05", "slow", "accepted")]
    import_pairs(site, range(60, 70), factor)
    before = incidents(site)
    assert brief(site) == [("n05", "slow", "accepted"), ("n05", "slow", "open")]
    assert before[1]["change"] == pytest.approx(0.3, abs=0.04)
    site.run("rejudge")
    assert incidents(site) == before


def test_accepting_a_level_resets_its_baseline(site):
    def level(sweep):
        return 100 if sweep < 30 else 150 if sweep < 70 else 220

    import_series(site, range(40), level)
    site.run("accept", 1)
    import_series(site, range(40, 80), level)
    accepted, later = incidents(site)
    assert (accepted["state"], later["state"], later["began"]) == ("accepted", "open", when(70))
    assert later["change"] == pytest.approx(220 / 150 - 1, abs=0.04)


def test_lost_bandwidth_is_a_negative_change(site):
    import_series(site, range(40), lambda sweep: 1000 if sweep < 30 else 600, metric="bandwidth", unit="MB/s")
    assert incidents(site)[0]["change"] == pytest.approx(-0.4, abs=0.02)


def test_a_drift_of_the_whole_level_is_found(site):
    import_series(site, range(200), lambda sweep: 100 * 1.001 ** max(0, sweep - 40))
    assert brief(site) == [("cluster", "slow", "open")]


@pytest.mark.parametrize("seed", range(4))
def test_a_doubling_in_much_noise_opens_once_and_resolves(site, seed):
    draw = random.Random(seed)
    import_series(site, range(60), lambda sweep: draw.lognormvariate(0, 0.12) * (200 if 20 <= sweep < 30 else 100))
    assert brief(site) == [("cluster", "slow", "resolved")]


def test_repeated_failures_open_and_resolve(site):
    import_series(site, range(60), lambda sweep: None if 30 <= sweep < 40 or sweep == 10 else 100)
    (incident,) = incidents(site)
    assert (incident["kind"], incident["state"], incident["began"]) == ("failing", "resolved", when(30))
    assert incident["change"] is None


def test_older_samples_wait_for_rejudge(site):
    factor = slow(["n05"], 10, 20)
    import_pairs(site, range(40, 50), factor)
    import_pairs(site, range(40), factor)
    assert incidents(site) == []
    site.run("rejudge")
    assert brief(site) == [("n05", "slow", "resolved")]


def test_rejudge_follows_the_sensitivity_and_spares_the_past(site):
    import_pairs(site, range(90), both(slow(["n02"], 10, 25, 1.15), slow(["n05"], 70, by=1.15)))
    site.configure({"checks": {"pairs": {"sensitivity": {"latency": "low"}}}})
    site.run("rejudge", "--since", when(50))
    assert brief(site) == [("n02", "slow", "resolved")]
    import_pairs(site, range(90, 92))
    assert brief(site) == [("n02", "slow", "resolved")]
    site.run("rejudge")
    assert incidents(site) == []


def test_retiring_a_node_ends_its_incident(site):
    import_pairs(site, range(30), slow(["n05"], 20))
    site.run("nodes", "retire", "n05")
    assert brief(site) == [("n05", "slow", "resolved")]
    site.run("rejudge")
    assert brief(site) == [("n05", "slow", "resolved")]


@pytest.mark.parametrize("nodes, culprit", [(["n05"], "x1"), (NODES[4:9], "n[06-09],x1")])
def test_an_open_incident_takes_a_nodes_new_name(site, nodes, culprit):
    import_pairs(site, range(30), slow(nodes, 20))
    import_facts(site, (0, NODES, "kernel", "old"), (20, nodes, "kernel", "new"))
    site.run("rejudge")
    site.run("nodes", "rename", "n05", "x1")
    (incident,) = incidents(site)
    assert (incident["culprit"], incident["state"]) == (culprit, "open")
    assert culprit in incident["summary"] and "n05" not in " ".join(incident["next"])


def test_facts_that_come_after_their_samples_ask_for_rejudge(site):
    def import_fact(sweep, value):
        return site.run("import", site.write("fact.csv", f"time,node,fact,value\n{when(sweep)},n05,kernel,{value}\n"))

    assert "rejudge" not in import_fact(0, "old").stdout
    import_pairs(site, range(30), slow(["n05"], 20))
    assert "rejudge" in import_fact(20, "new").stdout
    site.run("rejudge")
    assert incidents(site)[0]["causes"][0]["to"] == "new"


@pytest.mark.large
def test_one_import_split_imports_and_rejudge_agree(site, tmp_path):
    month = tmp_path / "month"
    subprocess.run([BUILD / "tests/sim/sim_fabric", "--seed", "7", "--nodes", "128", "--days", "12", "--measures", "5",
                    "--spread", "600", month], check=True)
    header, *rows = (month / "samples.csv").read_text().splitlines(keepends=True)
    pieces = Site(month)
    for each in site, pieces:
        each.configure("cluster: {topology: %s}" % (month / "topology.conf"))
    site.run("import", month / "facts.csv", month / "samples.csv")
    pieces.run("import", month / "facts.csv")
    for first in range(0, len(rows), 7919):
        pieces.run("import", "-", input=header + "".join(rows[first:first + 7919]))

    def without_ids(each):
        """A fault gets its id as a suspect, and where an import ends decides which are seen as such."""
        return sorted(({**incident, "id": 0, "url": "", "measure": 0} for incident in incidents(each)),
                      key=lambda incident: (incident["confirmed"], incident["summary"]))

    assert len(incidents(site)) >= 9 and without_ids(site) == without_ids(pieces)
    before = incidents(pieces)
    pieces.run("rejudge")
    assert incidents(pieces) == before


# ---- Hardware

def test_a_link_below_its_peers_is_told_at_once_and_resolves(site):
    rate = "mlx5_0.p1.rate"
    import_facts(site, (0, NODES, rate, "200 Gb/sec (4X HDR)"), (5, ["n07"], rate, "100 Gb/sec (2X HDR)"))
    assert brief(site) == [("n07", "hardware", "open")]
    assert "100 Gb/sec (2X HDR), not 200 Gb/sec (4X HDR)" in incidents(site)[0]["summary"]
    import_facts(site, (9, ["n07"], rate, "200 Gb/sec (4X HDR)"))
    assert brief(site) == [("n07", "hardware", "resolved")]


def test_a_narrow_link_and_the_slowness_from_it_are_one_incident(site):
    path = "mlx5_0.pcie_path"
    import_facts(site, (0, NODES, path, "ok"),
                 (19.5, ["n07"], path, "0000:41:00.0 runs at 8.0 GT/s x8 of 16.0 GT/s x16"))
    import_pairs(site, range(30), slow(["n07"], 20))
    (incident,) = incidents(site)
    assert (incident["kind"], incident["causes"][0]["fact"]) == ("slow", path) and "lspci" in incident["next"][0]
    assert incident["last_good"] == when(19)


def test_a_link_that_falls_stays_at_fault_when_most_follow(site):
    import_facts(site, (0, NODES, "mlx5_0.p1.rate", "200 Gb/sec"), (5, NODES[:4], "mlx5_0.p1.rate", "100 Gb/sec"),
                 (9, NODES[4:], "mlx5_0.p1.rate", "100 Gb/sec"))
    assert brief(site) == [("n[01-16]", "hardware", "open")]


def test_a_link_that_falls_further_is_news_even_once_accepted(site):
    import_facts(site, (0, NODES, "mlx5_0.p1.rate", "200 Gb/sec"), (5, ["n05"], "mlx5_0.p1.rate", "100 Gb/sec"))
    import_facts(site, (7, ["n05"], "mlx5_0.p1.rate", "50 Gb/sec"))
    assert incidents(site)[0]["worsened"] == when(7)
    site.run("accept", 1)
    import_pairs(site, range(8, 10))
    import_facts(site, (11, ["n05"], "mlx5_0.p1.rate", "2.5 Gb/sec"))
    assert brief(site) == [("n05", "hardware", "accepted"), ("n05", "hardware", "open")]


def test_a_spare_port_is_no_fault_but_one_that_goes_down_is(site):
    import_facts(site, (0, NODES, "mlx5_1.p1.state", "DOWN"), (0, NODES, "mlx5_0.p1.state", "ACTIVE"),
                 (3, NODES[:6], "mlx5_0.p1.state", "DOWN"))
    assert brief(site) == [("n[01-06]", "hardware", "open")]


# ---- Contrasts

def import_allgather(site, sweeps, **levels):
    for variant, level in levels.items():
        import_series(site, sweeps, level, check="allgather", metric="latency", bytes=8, node="n01", stack="mine",
                      variant=variant.replace("_", "-"))


def test_shared_memory_that_never_worked_is_found_without_history(site):
    import_allgather(site, range(4), shm_on=lambda sweep: 118, shm_off=lambda sweep: 120)
    (incident,) = incidents(site)
    assert (incident["kind"], incident["scope"], incident["culprit"]) == ("contrast", "stack", "mine")
    assert "Shared memory seems to be off." in incident["summary"]
    import_allgather(site, range(4, 8), shm_on=lambda sweep: 5, shm_off=lambda sweep: 120)
    assert brief(site) == [("mine", "contrast", "resolved")]


def test_an_open_contrast_is_never_told_with_figures_that_meet_it(site):
    for sweeps in range(4), range(4, 7):
        import_allgather(site, sweeps, shm_on=lambda sweep: 5 if sweep in (4, 5) else 118, shm_off=lambda sweep: 120)
    (incident,) = incidents(site)
    assert incident["state"] == "open"
    assert site.json("incidents", incident["id"])["incidents"][0]["evidence"]["after"] == pytest.approx(118, rel=0.1)


def test_bandwidth_far_below_the_ports_rate_is_found(site):
    import_facts(site, (0, NODES, "hfi1_0.p1.rate", "100 Gb/sec (4X EDR)"))
    import_series(site, range(4), lambda sweep: 1200, check="pairs", metric="bandwidth", unit="MB/s", bytes=1 << 20,
                  node="n01", peer="n02")
    assert "against 12500 MB/s for the port's rate" in incidents(site)[0]["summary"]


@pytest.mark.parametrize("check, message", [
    ({"sensitivity": "loud"}, "expected high, normal, low"),
    ({"sensitivity": {"latency": "1x"}}, "sensitivity.latency"),
    ({"contrasts": {"mine": {"against": "shm-of", "at_least": "2x"}}}, 'no variant "shm-of"'),
    ({"contrasts": {"mine": {"against": "shm-off"}}}, "needs `against` and `at_least`"),
    ({"contrasts": {"shared-memory": {"at_least": 2}}}, "such as 2x or 50%"),
])
def test_a_wrong_setting_is_named(site, check, message):
    site.configure({"checks": {"allgather": check}})
    assert message in site.refuses("config")
