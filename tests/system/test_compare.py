"""`compare` is fair by default: one period, like hardware and like paths, on invented months."""

import datetime
import math
import random
import statistics

import pytest

from support.exports import exported

START = datetime.datetime(2024, 3, 1, tzinfo=datetime.timezone.utc)
NODES = [f"n{number:02}" for number in range(1, 25)]


def at(days):
    return (START + datetime.timedelta(days)).strftime("%Y-%m-%dT%H:%M:%SZ")


def load(site, header, rows, judge=False):
    site.run("import", *["--no-judge"] * (not judge), site.write("rows.csv", "\n".join([header, *rows]) + "\n"))


def load_sweeps(site, factor, stacks=lambda day: ["a"], seed=1, per_day=4, noise=0.01, nodes=NODES, judge=False):
    """A month of random pairs, whose latency is factor(day, stack, pair). Stacks run minutes apart."""
    rng, rows = random.Random(seed), []
    for day in (sweep / per_day for sweep in range(30 * per_day)):
        for turn, stack in enumerate(stacks(day)):
            order = rng.sample(nodes, len(nodes))
            rows += [f"{at(day + turn / 500)},pairs,latency,8,us,{stack},{pair[0]},{pair[1]},"
                     f"{factor(day, stack, pair) * rng.lognormvariate(0, noise):.5f}"
                     for pair in zip(order[::2], order[1::2])]
    load(site, "time,check,metric,bytes,unit,stack,node,peer,value", rows, judge)


@pytest.mark.parametrize("slowed, added", [(20, 20), (20, 22), (15, 28.5), (26.3, 0), (27, 25)])
def test_a_faster_stack_is_better_whatever_the_fabric_did_meanwhile(site, slowed, added):
    load_sweeps(site, lambda day, stack, _: (1.2 if day >= slowed else 1) * (0.95 if stack == "new" else 1),
                stacks=lambda day: ["old", "new"][:1 + (day >= added)])
    answer = site.json("compare", "stack:old", "stack:new", status=0)
    assert (answer["verdict"], answer["notes"]) == ("better", [])
    assert answer["rows"][0]["change"] == pytest.approx(-0.05, abs=0.01)
    assert at(max(added, 22.7)) <= answer["periods"]["a"]["since"] <= at(max(added, 23))
    assert site.json("compare", "stack:new", "stack:old", status=1)["verdict"] == "worse"


def test_a_stack_that_ran_mostly_after_the_fabric_slowed_is_still_better(site):
    load_sweeps(site, lambda day, stack, _: (1.2 if day >= 28.5 else 1) * (0.95 if stack == "new" else 1), per_day=12,
                stacks=lambda day: ["old", "new"][:1 + (day >= 28.5 or day % 1 == 0)])
    assert site.json("compare", "stack:old", "stack:new")["rows"][0]["change"] == pytest.approx(-0.05, abs=0.01)


def test_a_stack_that_took_over_is_held_against_the_last_week_of_the_old_one(site):
    load_sweeps(site, lambda day, stack, _: 2 if day < 5 else 1, stacks=lambda day: ["old" if day < 15 else "new"])
    answer = site.json("compare", "stack:old", "stack:new")
    assert (answer["verdict"], answer["periods"]["a"]["since"], answer["periods"]["b"]["until"]) == (
        "no_change", at(8), at(21.75))
    assert "not measured at the same time" in answer["notes"][0]


@pytest.mark.parametrize("per_day", [4, 1, 0.5])
def test_nodes_that_have_been_slow_for_ten_days_of_a_month_are_worse(site, per_day):
    rng, rows = random.Random(3), []
    for day in (sweep / per_day for sweep in range(int(30 * per_day))):
        for first in range(0, 24, 2):
            value = (1.16 if first < 8 and day >= 20 else 1) * rng.lognormvariate(0, 0.01)
            rows.append(f"{at(day)},pairs,latency,us,{NODES[first]},{NODES[first + 1]},{value:.4f}")
    load(site, "time,check,metric,unit,node,peer,value", rows)
    (row,) = site.json("compare", "nodes:n[09-24]", "nodes:n[01-08]", status=1)["rows"]
    assert row["change"] == pytest.approx(0.16, abs=0.02) and row["b"]["since"] >= at(20)
    shown = site.run("compare", "nodes:n[09-24]", "nodes:n[01-08]", status=1).stdout
    assert f"measured from {row['b']['since'][:10]}" in shown


def test_one_slow_node_among_seven_is_named(site):
    load_sweeps(site, lambda day, stack, pair: 1.34 if "n03" in pair else 1)
    answer = site.json("compare", "nodes:n[08-24]", "nodes:n[01-07]", status=1)
    assert answer["verdict"] == "worse" and "because of n03" in answer["summary"]
    worst = answer["rows"][0]["b"]["worst_node"]
    assert (worst["node"], worst["change"]) == ("n03", pytest.approx(0.34, abs=0.02))
    (note,) = answer["notes"]
    assert note.startswith("B's worst node is n03")
    assert site.json("compare", "nodes:n[01-07]", "nodes:n[08-24]", status=0)["verdict"] == "no_change"


def test_groups_and_facts_are_operands(site):
    """Firmware 2 costs each end 10%, and reaches the nodes over ten days. The gpu group is twice as fast."""
    site.configure({"groups": {"cpu": {"nodes": "n[01-16]"}, "gpu": {"nodes": "n[17-24]"}}})
    upgraded = {node: 20 + index * 7 % 24 / 2.5 for index, node in enumerate(NODES)}
    load(site, "time,node,fact,value", [f"{at(day)},{node},firmware,{value}" for node in NODES
                                        for day, value in ((1, 1), (upgraded[node], 2))])
    load_sweeps(site, lambda day, _, pair: (0.5 if min(pair) >= "n17" else 1)
                * 1.1 ** sum(day >= upgraded[node] for node in pair), per_day=8)
    answer = site.json("compare", "fact:firmware=1", "fact:firmware=2", status=1)
    assert {row["group"]: row["change"] for row in answer["rows"]} == pytest.approx(
        {"cpu": 0.21, "gpu": 0.21, "(mixed)": 0.21}, abs=0.02)
    assert [(fact["fact"], fact["a"], fact["b"]) for fact in answer["facts"]] == [("firmware", "1", "2")]
    (row,) = site.json("compare", "group:cpu", "group:gpu", "--until", at(17), status=0)["rows"]
    assert (row["verdict"], row["change"]) == ("better", pytest.approx(-0.5, abs=0.01))


def test_a_fault_that_slows_each_end_is_told_by_its_ends(site):
    load_sweeps(site, lambda day, _, pair: 1.15 ** sum(day >= 20 and node <= "n06" for node in pair), judge=True)
    answer = site.json("compare", "nodes:n[07-24]", "nodes:n[01-06]", status=1)
    assert answer["rows"][0]["change"] == pytest.approx(0.32, abs=0.02)
    assert any("both ends on the incident's nodes show +33%, and those with one end there +15%" in note
               for note in answer["notes"]), site.run("incidents").stdout


def test_one_run_a_side_is_summed_up_and_is_not_fine(site):
    load(site, "time,check,metric,bytes,unit,stack,value",
         [f"{at(0)},bw,bandwidth,{size},MB/s,{stack},{size * factor}" for size in (1024, 4096)
          for stack, factor in (("before", 1), ("after", 0.05))])
    closing = site.run("compare", "stack:before", "stack:after", status=1).stdout.splitlines()[-1]
    assert "B looks worse in both rows, with -95% in bw 1 KiB bandwidth." in closing
    assert "at least 3 runs a side" in closing


@pytest.mark.parametrize("crashed, verdict", [(0, "no_change"), (3, "too_little_data"), (12, "worse"), (20, "worse")])
def test_launches_that_die_before_naming_a_size_count_against_every_size(site, crashed, verdict):
    rows = []
    for run in range(20):
        for stack in ("a", "b"):
            results = [",,crashed"] if stack == "b" and run < crashed else ["8,1,ok", "1024,2,ok"]
            rows += [f"{at(run / 10)},osu,latency,us,{stack},{result}" for result in results]
    load(site, "time,check,metric,unit,stack,bytes,value,outcome", rows)
    assert [(row["stack"], row["bytes"], row["a"]["failed"], row["b"]["failed"], row["verdict"])
            for row in site.json("compare", "stack:a", "stack:b")["rows"]] == [
                ("b", size, 0, crashed, verdict) for size in (8, 1024)]


def launches(rows, row, side, is_own):
    """The median of each launch of a row's side, from `export` and the period that the row states."""
    by_time = {}
    for sample in rows:
        groups = {"gpu" if sample[end] >= "n17" else "cpu" for end in ("node", "peer")}
        if (row[side]["since"] <= sample["time"] <= row[side]["until"] and row["path"] in (None, sample["path"])
                and row["group"] == (groups.pop() if len(groups) == 1 else "(mixed)") and is_own(sample)):
            by_time.setdefault(sample["time"], []).append(sample["value"])
    return [statistics.median(values) for values in by_time.values()]


@pytest.mark.parametrize("seed", range(8))
def test_every_verdict_agrees_with_a_direct_calculation_from_the_export(site, seed):
    rng = random.Random(seed)
    site.write("topology.conf", "SwitchName=s1 Nodes=n[01-08],n[17-20]\nSwitchName=s2 Nodes=n[09-16],n[21-24]\n")
    site.configure({"cluster": {"topology": "topology.conf"},
                    "groups": {"cpu": {"nodes": "n[01-16]"}, "gpu": {"nodes": "n[17-24]"}}})
    stack_cost, node_cost, step = (rng.choice([0.85, 0.93, 1, 1, 1.07, 1.2]) for _ in range(3))
    stepped, added = rng.uniform(5, 22), rng.uniform(0, 26)
    odd = set(NODES[::2])
    load_sweeps(site, lambda day, stack, pair: (step if day >= stepped else 1) * (stack_cost if stack == "b" else 1)
                * (node_cost if set(pair) <= odd else 1) * (0.5 if min(pair) >= "n17" else 1),
                stacks=lambda day: ["a", "b"][:1 + (day >= added)], seed=seed, per_day=6,
                noise=rng.uniform(0.005, 0.03))
    samples = exported(site)
    questions = [(["stack:a", "stack:b"], lambda sample, side: sample["stack"] == side),
                 ([f"time:..{at(stepped)}", f"time:{at(stepped)}..", "--stack", "a"],
                  lambda sample, side: sample["stack"] == "a"),
                 ([f"nodes:{','.join(NODES[1::2])}", f"nodes:{','.join(sorted(odd))}", "--stack", "a"],
                  lambda sample, side: sample["stack"] == "a"
                  and all((sample[end] in odd) == (side == "b") for end in ("node", "peer")))]
    decided = 0
    for operands, is_own in questions:
        for row in site.json("compare", *operands)["rows"]:
            if row["verdict"] == "too_little_data":
                continue
            a, b = (launches(samples, row, side, lambda sample: is_own(sample, side)) for side in "ab")
            if min(len(a), len(b)) < 3:  # the side was then also given the pairs between the sides
                continue
            decided += 1
            assert [(row[side]["count"], row[side]["median"]) for side in "ab"] == [
                (len(values), pytest.approx(statistics.median(values))) for values in (a, b)]
            logs = [[math.log(value) for value in values] for values in (a, b)]
            shift = statistics.fmean(logs[1]) - statistics.fmean(logs[0])
            error = math.hypot(*(statistics.stdev(side) / math.sqrt(len(side)) for side in logs))
            if row["verdict"] == "no_change":
                assert abs(shift) < 0.03 + 8 * error, row
            else:
                assert shift * (1 if row["verdict"] == "worse" else -1) > 0, row
                assert math.log(row["ratio"]) == pytest.approx(shift, abs=0.02 + 3 * error), row
    assert decided >= 10
