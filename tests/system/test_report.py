"""The report's figures, on incidents with invented times."""

import datetime
import re

import pytest

from support.incidents import database, insert

MARCH = datetime.datetime(2024, 3, 1, tzinfo=datetime.timezone.utc)


def at(days):
    return (MARCH + datetime.timedelta(days)).strftime("%Y-%m-%dT%H:%M:%SZ")


def add_fault(db, nodes, began, confirmed, resolved=None, **fields):
    times = [None if day is None else int((MARCH.timestamp() + day * 86400) * 1e6)
             for day in (began, confirmed, resolved)]
    incident = insert(db, fields.pop("culprit", nodes[0]), told=False, nodes=nodes, **fields)
    db.execute("UPDATE incidents SET began = ?, confirmed = ?, resolved = ?, state = ? WHERE id = ?",
               (*times, "open" if resolved is None else "resolved", incident["id"]))


@pytest.fixture
def march(site):
    """Latency doubles in the cpu group early on 11 March, and one sweep crashes on the 21st."""
    site.configure({"builtin_checks": False, "groups": {"cpu": {"nodes": "c[1-4]"}, "gpu": {"nodes": "g[1-2]"}}})
    site.env["TZ"] = "America/Chicago"
    rows = [f"{at(sweep / 4)},pairs,latency,8,us,{pair},"
            + (",crashed" if sweep == 80 else f"{2 if sweep > 40 and pair[0] == 'c' else 1},ok")
            for sweep in range(31 * 4) for pair in ("c1,c2", "c3,c4", "g1,g2")]
    site.run("import", "--no-judge", site.write("rows.csv", "\n".join(
        ["time,check,metric,bytes,unit,node,peer,value,outcome", *rows]) + "\n"))
    with database(site) as db:
        add_fault(db, ["c1"], -20, -19, -18)
        add_fault(db, ["c1"], -1, -0.5, 2)
        add_fault(db, ["c2"], 10.1, 11.1, 12.1)
        add_fault(db, ["c1", "c2"], 10.2, 10.45, 11.2, scope="switch", culprit="s1", severity="critical")
        add_fault(db, ["g1"], 30, 30.5)
        add_fault(db, ["g2"], 10.3, 10.4, severity="info")
        add_fault(db, ["g2"], 40, 41)
    return site


def test_a_month_is_accounted_for_by_group(march):
    answer = march.json("report", "march.html", "--month", "2024-03")
    assert (answer["since"], answer["until"]) == (at(0), "2024-03-31T23:59:59Z")
    assert [(incident["id"], incident["node_hours"]) for incident in answer["incidents"]] == [
        (2, 48), (3, 48), (4, 48), (5, pytest.approx(24)), (6, None)]
    cpu, gpu = answer["groups"]
    # c2's day under the bad switch lies within its own fault.
    assert cpu == {"group": "cpu", "node_count": 4, "faults": 3, "open": 0, "node_hours": 120,
                   "share": pytest.approx(120 / (4 * 31 * 24)), "detect_s": 12 * 3600, "repair_s": 24 * 3600}
    assert (gpu["faults"], gpu["open"], gpu["repair_s"]) == (1, 1, None)
    assert answer["total"]["node_hours"] == pytest.approx(144)
    assert answer["repeat_offenders"] == [{"culprit": "c1", "scope": "node", "incidents": [1, 2]}]

    answer = march.json("report", "gpu.html", "--month", "2024-03", "--group", "gpu")
    assert ([group["group"] for group in answer["groups"]], answer["repeat_offenders"]) == (["gpu"], [])
    assert "c1" not in (march.folder / "gpu.html").read_text()


def test_a_chart_keeps_every_flag_shows_failures_and_draws_a_step_after_its_cause(march):
    assert "cpu" in march.run("report", "march.html", "--month", "2024-03").stdout
    page = (march.folder / "march.html").read_text()
    assert not re.search("C[SD]T", page)
    (chart,) = (figure for figure in page.split("<figure>") if "latency, cpu" in figure)
    flags = dict(re.findall(r"<title>(#\d)</title><path d='M([\d.]+)", chart))
    assert set(flags) == {"#3", "#4"} and ">#4 +1</text>" in chart
    assert "<title>2 of 2 failed</title>" in chart
    corners = [tuple(map(float, corner)) for corner in
               re.findall(r"([\d.]+) ([\d.]+) ", re.search(r"class='line' d='M([^']*)", chart)[1])]
    last_at_the_old_level = max(x for x, y in corners if y == corners[0][1])
    assert 0 <= last_at_the_old_level - float(flags["#4"]) < 10


def test_a_mark_is_flagged_only_on_the_charts_of_its_nodes(march):
    march.run("mark", "reseated", "--nodes", "g1", "--time", at(5))
    march.run("report", "march.html", "--month", "2024-03")
    charts = (march.folder / "march.html").read_text().split("<figure>")[1:]
    assert {"latency, gpu" in chart: "<title>M1</title>" in chart for chart in charts} == {True: True, False: False}


@pytest.mark.parametrize("args, words", [
    (["--month", "March"], "2026-03"), (["--month", "2999-01"], "in the past"), (["--group", "none"], "none"),
    (["--month", "last", "--since", "1d"], "give --month, or"),
])
def test_a_bad_period_or_group_writes_no_page(site, args, words):
    assert words in site.refuses("report", "page.html", *args)
    assert not (site.folder / "page.html").exists()
