"""CSV in and out, and keeping what came in."""

import csv
import datetime
import io
import random
import re
import shutil
import subprocess
import time

import pytest

from support.exports import exported, only
from support.site import ROOT, Site, wait_for

HEADER = "time,check,metric,value,unit,bytes,node,peer\n"
CLEAN = HEADER + """2025-03-04T09:30:00Z,pairs,latency,1.25,us,8,n1,n2
2025-03-14T21:00:00Z,pairs,bandwidth,11800.5,MB/s,1048576,n2,n3
"""
FACTS = """time,node,fact,value
2025-03-01,n1,firmware,1.10
2025-03-02,n1,firmware,1.10
2025-03-03,n1,firmware,1.2
"""


def load(site, text, *args):
    return site.json("import", "--no-judge", *args, "-", input=text, status=0)


def refusal(site, text, *args):
    said = site.run("import", "--no-judge", *args, "-", input=text, status=2).stderr
    assert not exported(site)
    return said


def dated(first, second):
    return CLEAN.replace("2025-03-04T09:30:00Z", first).replace("2025-03-14T21:00:00Z", second)


def many_samples(count, start=1.7e9):
    return HEADER + "".join(f"{start + i // 50 * 600:.0f},pairs,latency,{1 + i % 97 / 100},us,8,"
                            f"n{i % 50},n{50 + i % 7}\n" for i in range(count))


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("clean"))
    load(site, CLEAN)
    rows = exported(site)
    assert [(row["time"], row["value"]) for row in rows] == [("2025-03-04T09:30:00Z", 1.25),
                                                             ("2025-03-14T21:00:00Z", 11800.5)]
    return rows


SPELLINGS = {
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": CLEAN.replace("1.25", '"1,25"').replace("11800.5", '"11.800,5"'),
    "thousands": CLEAN.replace("11800.5", '"11,800.5"').replace("1048576", '"1,048,576"'),
    "tabs": CLEAN.replace(",", "\t"),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "header case": CLEAN.replace(HEADER, HEADER.title().replace(",", ", ")),
    "title": "Fabric results, March\n,,,\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,,,,,,\n"),
    "no-break spaces": CLEAN.replace("n2", "\u00a0n2\u00a0"),
    "joined": CLEAN + CLEAN,
    "joined in another order": "".join(CLEAN.splitlines(True)[:2]) + (
        "Value,Bytes,peer,node,unit,metric,check,time,run\n"
        "11800.5,1048576,n3,n2,MB/s,bandwidth,pairs,2025-03-14T21:00:00Z,\n"),
    "exponents": dated("1.7410806000E+09", "1.741986000e12"),
    "other order": "".join(",".join(line.split(",")[::-1]) + "\n" for line in CLEAN.splitlines()),
    "other units": CLEAN.replace("1.25,us", "1250,ns").replace("11800.5,MB/s,1048576", "94.404,Gb/s,1 MiB"),
    "day first": dated("04/03/2025 09:30", "14/03/2025 21:00"),
    "month first": dated("3/4/25 9:30 AM", "3/14/25 9:00 PM"),
    "dotted dates": dated("04.03.2025 09:30:00", "14.03.2025 21:00:00"),
    "named months": dated("4 Mar 2025 09:30", '"March 14, 2025 21:00"'),
    "zones": dated("2025-03-04 10:30:00+01:00", "2025-03-14T16:00:00-0500"),
    "unix times": dated("1741080600", "1741986000000"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_csv_as_people_save_it_gives_what_a_clean_one_does(site, clean, spelling):
    load(site, SPELLINGS[spelling])
    assert exported(site) == clean


@pytest.mark.parametrize("row, option, cell, expected", [
    ("03/04/2025,c,m,1,us,,,", ("--dates", "day-first"), "time", "2025-04-03T00:00:00Z"),
    ('2025-03-04,c,m,"1,250",us,,,', ("--decimal", "point"), "value", 1250),
    ("2025-03-04,c,m,1,us,100.000,,", ("--decimal", "comma"), "bytes", "100000"),
])
def test_what_is_ambiguous_is_asked_about(site, row, option, cell, expected):
    assert re.search(f"line 2: .* is ambiguous.* {' '.join(option)}", refusal(site, HEADER + row))
    load(site, HEADER + row, *option)
    assert exported(site)[0][cell] == expected


@pytest.mark.parametrize("cells, expected", [
    (["100.000;11.950", "100.000;980"], [("100000", 980), ("100000", 11950)]),
    (["100.000;12", "100.000;12,5"], [("100000", 12), ("100000", 12.5)]),
    (["8;11.950", "1.024;980,5"], [("8", 11950), ("1024", 980.5)]),
    (["8;11.950", "8;980.5"], [("8", 11.95), ("8", 980.5)]),
    (["8;11,950", "1.024;1"], [("8", 11.95), ("1024", 1)]),
    (["8;11,950"], [("8", 11.95)]),
    (["8;11.950"], None),
    (["8,000;11,950"], None),
    (["8;11.950", "8;980,5"], None),
    (["100.000;1", "8;980.5"], None),
])
def test_between_semicolons_any_number_may_settle_what_a_point_means(site, cells, expected):
    text = "time;check;metric;unit;bytes;value\n" + "".join(f"14.03.2025;c;m;MB/s;{pair}\n" for pair in cells)
    if expected:
        load(site, text)
        assert {(row["bytes"], row["value"]) for row in exported(site)} == set(expected)
    else:
        assert re.search("line 2: .* is ambiguous", refusal(site, text))


def test_a_later_header_that_lacks_a_column_spoils_only_its_rows(site, clean):
    text = HEADER + "time,value\n2025-03-01,5\n" + CLEAN + FACTS
    assert 'line 2: the header has no column "check"' in refusal(site, text)
    assert load(site, text, "--skip-bad").items() >= {"rows_skipped": 1, "facts_added": 2}.items()
    assert exported(site) == clean


@pytest.mark.parametrize("column", ["variant", "comment"])
def test_a_stray_quote_swallows_no_rows(site, column):
    text = f'time,check,metric,value,unit,{column}\n2025-03-01,c,m,1,us,"a\n2025-03-02,c,m,2,us,b"\n'
    assert "line 2: a quote is probably unclosed" in refusal(site, text)


@pytest.mark.parametrize("row, words", [
    ("1.74194E+12,pairs,latency,1.2,us,8,n1,n2", "lost its last digits, as when a spreadsheet"),
    ('2025-03-15,pairs,"two\nlines",1.2,us,8,n1,n2', "metric has a line break"),
    ("2025-03-15,pairs,latency,NaN,us,8,n1,n2", '"NaN" is not a number'),
    ("2025-03-15,pairs,latency,1.2us,us,8,n1,n2", "is not a number"),
    ("2025-03-15,pairs,latency,,us,8,n1,n2", "is empty"),
    ("2025-03-15,pairs,latency,-1.2,us,8,n1,n2", "is negative"),
    ("2999-03-15,pairs,latency,1.2,us,8,n1,n2", "in the future"),
    ("2025-02-30,pairs,latency,1.2,us,8,n1,n2", "is not a time"),
    ("45731,pairs,latency,1.2,us,8,n1,n2", "before 1980"),
    ("2025-03-15,pairs,latency,1.2,MB/s,8,n1,n2", "does not fit"),
    ("2025-03-15,pairs,rate,1.2,mb/s,8,n1,n2", "MB/s for bytes or Mbit/s for bits"),
    ("2025-03-15,pairs,latency,1,2,us,8,n1,n2", "9 cells"),
    ("2025-03-15,pairs,latency,1.2,us,8,n[1-2],", "not the name of one node"),
    ("2025-03-15,pairs,latency,1.2,us,8,n1.,n2", '"n1." is no host name'),
    ("2025-03-15,pairs,latency,1.2,us,8,n1,<b>n2</b>", "is no host name"),
    ("2025-03-15,pairs,latency,1.2,us,8,,n2", "a peer but no node"),
    ("2025-03-15,pairs," + 256 * "m" + ",1.2,us,8,n1,n2", "longer than 255"),
    ('2025-03-15,"pairs,latency,1.2,us,8,n1,n2', "never closed"),
    (2**21 * "x", "longer than 1 MiB"),
], ids=lambda value: value[-24:])
def test_a_wrong_row_is_named_and_stops_the_import_unless_skipped(site, clean, row, words):
    assert re.search(f"line 4: .*{words}", refusal(site, CLEAN + row + "\n"))
    assert load(site, CLEAN + row + "\n", "--skip-bad")["rows_skipped"] == 1
    assert exported(site) == clean


def test_only_a_stored_node_may_lack_a_host_name(site):
    text = 'time,check,metric,value,unit,nodes\n2025-03-04,c,m,1,us,"n1,rack/2"\n'
    assert 'line 2: the node "rack/2" is no host name' in refusal(site, text)
    load(site, CLEAN)
    site.run("nodes", "rename", "n2", "rack/2")
    assert load(site, text)["samples_added"] == 1
    assert "c and c." in site.run("import", "-", input=text.replace(",c,", ",c.,")).stdout


def test_a_unit_must_fit_what_is_stored(site):
    load(site, CLEAN)
    other = HEADER + "2025-03-15,pairs,latency,2500,cycles,8,n1,n2\n"
    assert 'line 2: the unit "cycles" does not fit' in site.refuses("import", "-", input=other)
    assert load(site, other, "--new-units")["samples_added"] == 1


def test_a_missing_column_and_too_many_nodes_are_refused(site):
    assert 'no column "unit"' in refusal(site, "time,check,metric,value\n")
    assert "line 2" in refusal(site, "time,check,metric,value,unit,nodes\n2025-03-04,c,m,1,us,n[1-999999999]\n")


def test_a_dry_run_and_a_repeat_add_nothing(site):
    assert load(site, CLEAN, "--dry-run")["samples_added"] == 2
    assert site.sql("SELECT count(*) FROM nodes") == [(0,)] and not exported(site)
    assert [load(site, CLEAN)["samples_added"] for _ in range(2)] == [2, 0]
    assert load(site, CLEAN + "2025-03-04T09:30:00Z,pairs,latency,1.25,us,8,n1,n4\n")["samples_added"] == 1
    assert len(site.json("import", "--list")["imports"]) == 2


def test_only_changes_of_facts_are_kept_in_whatever_order_they_come(site):
    for line in reversed(FACTS.splitlines()[1:]):
        load(site, f"time,node,fact,value\n{line}\n")
    assert [(row["time"][:10], row["value"]) for row in exported(site, "--facts")] == [
        ("2025-03-01", "1.10"), ("2025-03-03", "1.2")]
    assert load(site, FACTS)["facts_added"] == 0


def test_undo_leaves_what_was_there_before(site):
    def everything():
        return exported(site), exported(site, "--facts"), site.json("trend", "pairs"), site.json("measures")

    load(site, CLEAN)
    before = everything()
    site.write("more.csv", CLEAN + "2025-03-04T11:00:00Z,pairs,latency,9,us,8,n1,n2\n2025-04-01,new,m,1,us,,,\n")
    added = site.json("import", "--no-judge", "more.csv", site.write("facts.csv", FACTS))
    assert everything() != before
    assert "Removed 2 samples and 2 facts" in site.run("import", "--undo", added["id"]).stdout
    assert everything() == before
    assert "undone already" in site.refuses("import", "--undo", added["id"])
    assert site.json("import", "--no-judge", "more.csv")["samples_added"] == 2


def firmware(*sightings):
    return "time,node,fact,value\n" + "".join(f"2025-0{month}-01,n1,fw,{value}\n" for month, value in sightings)


@pytest.mark.parametrize("undone", [(1,), (1, 2), (2, 1), (3, 1), (1, 3, 2)])
def test_undo_leaves_the_facts_of_the_other_imports(site, tmp_path, undone):
    imports = {1: firmware("1A", "5C"), 2: firmware("2A", "4B", "6C"), 3: firmware("3A", "7C", "8D")}
    for text in (*imports.values(), imports[1]):
        load(site, text)
    for number in undone:
        site.run("import", "--undo", number)
    (tmp_path / "rest").mkdir()
    rest = Site(tmp_path / "rest")
    load(rest, "".join([firmware(), *(text for number, text in imports.items() if number not in undone)]))
    assert site.sql("SELECT * FROM fact_view ORDER BY time") == rest.sql("SELECT * FROM fact_view ORDER BY time")
    assert not site.sql("SELECT * FROM fact_echoes WHERE import NOT IN (SELECT id FROM imports WHERE state = 'done')")


def test_equal_rows_of_one_file_are_launches_and_those_of_a_copy_are_not(site):
    header, row = "time,check,metric,value,unit,outcome,run\n", "2025-03-01,c,m,1.5,us,ok,\n"
    text = header + 5 * row + 2 * "2025-03-01,c,m,,us,timeout,\n" + 2 * "2025-03-01,c,m,9,us,ok,named\n"
    assert load(site, text, "--dry-run")["samples_added"] == 8
    first = site.json("import", "--no-judge", site.write("a.csv", text), site.write("b.csv", text + text))
    assert first["samples_added"] == 8 and "launches of their own: 5 here" in first["warnings"][0]
    assert [load(site, again)["samples_added"] for again in (text, site.run("export").stdout, text + row)] == [0, 0, 1]
    assert [load(site, header + 25000 * row)["samples_added"] for _ in range(2)] == [25000 - 6, 0]


def test_the_column_better_directs_a_stored_measure_and_its_later_sizes(site):
    def scores(column, *cells):
        text = f"time,check,metric,value,unit,{column}\n" + "".join(f"2025-03-01,app,score,50,pts,{c}\n" for c in cells)
        return " ".join(load(site, text)["warnings"])

    assert "Not judged" in scores("bytes", "")
    assert "direction of 1 stored measure" in scores("better", "higher")
    assert not scores("bytes", "", 8)
    assert [row["better"] for row in exported(site)] == ["higher", "higher"]


def test_a_repeat_adds_nothing_after_a_node_was_renamed(site):
    text = CLEAN + FACTS + "time,check,metric,value,unit,nodes\n2025-03-01,all,m,1,us,n[1-3]\n"
    load(site, text)
    site.run("nodes", "rename", "n[1-2]", "m[1-2]")
    again = load(site, text + f"{time.time() + 60:.0f},all,m,2,us,n1\n")
    assert (again["samples_added"], again["facts_added"]) == (1, 0)
    assert exported(site)[-1]["node"] == "n1"
    assert load(site, text)["id"] is None
    site.run("nodes", "rename", "n3", "n2")
    assert load(site, site.run("export").stdout)["id"] is None


def test_a_pair_is_found_once_from_its_peer_across_imports_and_undos(site):
    def of_peer():
        return len(site.json("trend", "pairs", "--nodes", "n50")["series"][0]["points"])

    load(site, many_samples(70))
    second = load(site, many_samples(700))["id"]
    assert of_peer() == 100
    site.run("import", "--undo", second)
    assert of_peer() == 10 and site.sql("SELECT DISTINCT import, import_bits FROM sample_blocks") == [(1, None)]
    load(site, many_samples(700))
    assert of_peer() == 100


def test_a_pair_reads_the_same_from_either_end(site):
    load(site, "time,check,metric,value,unit,node,peer,outcome\n2025-03-04T01:02:03Z,c,m,0.1234567,us,n1,n2,ok\n"
               "2025-03-04T23:59:59Z,c,m,,us,n1,n2,timed_out\n")
    first, second = (site.json("trend", "c", "--nodes", node)["series"][0]["points"] for node in ("n1", "n2"))
    assert len(first) == 2 and second == [point | {"node": "n2", "peer": "n1"} for point in first]


def test_a_killed_import_is_completed_by_running_it_again(site, tmp_path):
    count = 60000
    site.write("many.csv", many_samples(count))
    load(site, HEADER)
    for stored in (1, count // 2):
        process = subprocess.Popen(site.argv("import", "--no-judge", "many.csv"), cwd=site.folder, env=site.env,
                                   stdout=subprocess.DEVNULL)
        wait_for(lambda: site.sql("SELECT total(samples) FROM imports")[0][0] >= stored, interval=0.001)
        process.kill()
        process.wait()
    site.run("import", "--no-judge", "many.csv")
    assert site.sql("SELECT count(*), count(DISTINCT time || node) FROM sample_view") == [(count, count)]
    assert [(item["state"], item["samples"]) for item in site.json("import", "--list")["imports"]] == [("done", count)]
    assert sum(point["count"] for point in site.json("trend", "pairs", "--points", "5")["series"][0]["points"]) == count


def test_two_imports_of_one_file_at_once_store_it_once(site):
    path = site.write("many.csv", many_samples(10000))
    processes = [subprocess.Popen(site.argv("import", "--no-judge", path), env=site.env, stdout=subprocess.DEVNULL)
                 for _ in range(2)]
    assert [process.wait() for process in processes] == [0, 0]
    assert site.sql("SELECT count(*) FROM sample_view") == [(10000,)]


def awkward_samples(seed):
    chance = random.Random(seed)
    words = ["plain", "=1+1", "+x", "-2", "@SUM(A1)", "'quoted", 'a "b"', "a,b;c", "a\ttab", " padded ", "#5", "µ"]
    out = io.StringIO()
    writer = csv.writer(out, quoting=csv.QUOTE_ALL)
    writer.writerow("time check metric value unit bytes node peer nodes stack variant run outcome p99".split())
    for number in range(300):
        outcome = chance.choice(["ok", "ok", "timed_out", "crashed", "corrupt", "not_started"])
        value = repr(chance.lognormvariate(0, 9)) if outcome == "ok" else ""
        place = chance.choice([("n1", "", ""), ("n2", "n1", ""), ("n1", "n1", ""), ("", "", "n[1-3],gpu7"), 3 * ("",)])
        names = [chance.choice(words).replace("'", "''") for _ in range(5)]
        writer.writerow([f"2025-03-{1 + number % 28:02}T01:02:03.{number:06}Z", *names[:2], value, "us",
                         chance.choice(["", 0, 2**40]), *place, *names[2:], outcome, value])
    return out.getvalue()


def test_export_round_trips_and_holds_no_formula(site, tmp_path):
    assert load(site, awkward_samples(seed=5))["samples_added"] == 300
    load(site, FACTS + '2025-03-04,n2,note,"=cmd, -x"\n2025-03-05,n2,note,\n2025-03-06,n2,note,"two\n1,2,3,4 lines"\n')
    (tmp_path / "copy").mkdir()
    copy = Site(tmp_path / "copy")
    for option in ((), ("--facts",)):
        text = site.run("export", *option).stdout
        assert not [cell for row in csv.reader(io.StringIO(text)) for cell in row if re.match(r"\s*[=+@-]", cell)]
        load(copy, text)
        assert copy.run("export", *option).stdout == text
        again = load(site, text)
        assert again["samples_added"] == again["facts_added"] == 0
    assert ("=1+1",) in copy.sql("SELECT DISTINCT metric FROM sample_view")


def test_export_filters_find_a_pair_from_either_end(site):
    load(site, CLEAN)
    assert len(exported(site, "--nodes", "n2")) == 2
    only(exported(site, "--nodes", "n3"), metric="bandwidth")
    only(exported(site, "pairs", "--until", "2025-03-05"), metric="latency")


def test_retention_prunes_samples_and_keeps_their_trend_and_the_facts(site):
    site.configure({"retention": "30d", "builtin_checks": False})
    midnight = datetime.datetime.now(datetime.timezone.utc).replace(hour=0, minute=0, second=0).timestamp()
    load(site, FACTS)
    assert "older than the retention" in load(site, many_samples(500, midnight - 90 * 86400))["warnings"][0]
    load(site, many_samples(50, time.time() - 3600))
    trend = site.json("trend", "pairs")
    site.serve()
    wait_for(lambda: site.sql("SELECT count(*) FROM sample_view") == [(50,)], "the pruning")
    assert site.json("trend", "pairs") == trend
    assert len(exported(site, "--facts")) == 2


def test_a_backup_taken_under_the_daemon_restores(site):
    site.configure({"builtin_checks": False})
    daemon = site.serve()
    load(site, CLEAN)
    site.run("mark", "recabled")
    before = exported(site), site.json("changes")
    site.run("backup", "copy.db")
    assert "no backup" in site.refuses("backup", site.config)
    daemon.stop()
    shutil.rmtree(site.state)
    site.state.mkdir()
    shutil.copy(site.folder / "copy.db", site.state / "plumbline.db")
    assert (exported(site), site.json("changes")) == before
    site.serve()


def test_the_manuals_queries_run(site):
    load(site, CLEAN + "2025-03-15,pairs,latency,1.5,us,8,n1,n3\n")
    load(site, FACTS)
    load(site, "time,check,metric,value,unit,node,outcome\n2025-03-16,allgather,latency,,us,n1,crashed\n")
    queries = re.findall(r"```sql\n(.*?)```", (ROOT / "docs/data.md").read_text(), re.S)
    assert len(queries) >= 3 and all(site.sql(query) for query in queries)
