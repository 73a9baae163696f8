"""A database of every format that was ever written opens whole, and goes on working."""

import csv
from collections import Counter

import pytest

from support.old_formats import FIXTURES, restore
from support.site import ROOT

LAYOUT = "SELECT type, name, CASE type WHEN 'table' THEN (SELECT group_concat(name) FROM pragma_table_info(m.name))" \
         " END FROM sqlite_master AS m ORDER BY name"


@pytest.fixture(params=FIXTURES, ids=lambda path: path.stem)
def old(request, site):
    """The site, after a command that writes has brought its database to the present format."""
    restore(site, request.param)
    site.run("mark", "upgraded")
    return site


def test_every_format_has_a_fixture():
    assert len(FIXTURES) == len(list((ROOT / "schema").glob("*.sql")))


def test_it_comes_to_the_layout_of_a_new_database(old):
    migrated = old.sql(LAYOUT)
    old.state = old.folder / "new"
    old.run("mark", "first")
    assert migrated == old.sql(LAYOUT), "a released schema file never changes; add the next one"


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.stem)
def test_every_row_of_every_table_and_view_is_still_there(site, fixture):
    def rows(table):
        return Counter(site.sql(f"SELECT {columns[table]} FROM {table}"))

    restore(site, fixture)
    columns = dict(site.sql("SELECT name, (SELECT group_concat(name) FROM pragma_table_info(m.name))"
                            " FROM sqlite_master AS m WHERE type IN ('table', 'view')"))
    before = {table: rows(table) for table in columns.keys() - {"samples", "sample_peers"}}  # sample_view has those
    site.run("upgrade")
    assert sum(before["sample_view"].values()) == 97
    assert {table: lost for table in before if (lost := before[table] - rows(table))} == {}


def test_nothing_is_lost(old):
    samples = list(csv.DictReader(old.run("export", "pairs").stdout.splitlines()))
    assert len(samples) == 96
    assert sum(float(sample["value"]) > 3 - 1e-9 for sample in samples) == 8

    (incident,) = old.json("incidents", 1)["incidents"]
    assert (incident["state"], incident["culprit"], incident["acked"]) == ("open", "cn3", True)
    assert incident["causes"][0]["to"] == "28.40.1000"
    assert "vendor called" in [event["text"] for event in incident["timeline"]]
    assert "recabled rack 4" in old.run("changes").stdout
    assert old.sql("SELECT reason FROM silences") == [("awaiting parts",)]  # no command shows an expired one
    assert old.json("nodes", "cn8")["nodes"][0]["retired"]
    assert old.json("jobs", 1)["jobs"][0]["outcomes"]["ok"] == 1
    assert len(old.json("trend", "pairs", "--since", "2026-03-01", "--until", "2026-03-13", "--points", 13)
               ["series"][0]["points"]) == 12


def test_the_judge_carries_on_from_its_stored_state(old):
    rows = [f"2026-03-{day}T00:00:00Z,pairs,latency,8,us,cn{1 + (day + i) % 7},"
            f"cn{1 + (day + 7 - i) % 7 if i else 8},1.505" for day in range(13, 25) for i in range(4)]
    old.run("import", old.write("later.csv", "\n".join(["time,check,metric,bytes,unit,node,peer,value", *rows])))
    assert [(incident["id"], incident["state"]) for incident in old.json("incidents", "--all")["incidents"]] == [
        (1, "resolved")]
