"""analyze, on invented series."""

import random

import pytest


def rows(count=120, step_at=70):
    rng = random.Random(1)
    values = [rng.gauss(15 if row >= step_at else 10, 0.1) for row in range(count)]
    return [(f"2024-03-01T{row // 60:02}:{row % 60:02}:00Z", f"{values[row]:.2f}") for row in range(count)]


def csv(series, separator=",", header=("time", "value")):
    return "".join(separator.join(row) + "\n" for row in [header, *series])


def test_a_step_is_reported_with_its_row_and_levels_and_no_state_is_made(site):
    path = site.write("series.csv", csv(rows()))
    (change,) = site.json("analyze", path)["changes"]
    assert (change["index"], change["time"]) == (70, "2024-03-01T01:10:00Z")
    assert (change["before"], change["after"], change["change"]) == pytest.approx((10, 15, 0.5), rel=0.02)
    assert "1 change in 120 rows" in site.run("analyze", "-", input=csv(rows())).stdout
    assert not site.state.exists()


@pytest.mark.parametrize("gap", ["", "NaN", "-nan", "n/a", "#N/A", "NA", "null", "-"])
def test_a_missing_value_is_a_gap_that_counts_as_a_row(site, gap):
    series = [(time, gap if row % 4 == 0 else value) for row, (time, value) in enumerate(rows())]
    answer = site.json("analyze", site.write("series.csv", csv(series)))
    assert (answer["rows"], answer["gaps"]) == (120, 30)
    assert [change["index"] for change in answer["changes"]] == [70]


@pytest.mark.parametrize("text", [
    "\ufeff" + csv(rows()).replace("\n", "\r\n"),
    "Latency of rack 4\n\n" + csv(rows(), header=("Time", "VALUE")),
    csv([(time, value.replace(".", ",")) for time, value in rows()], separator=";"),
    csv([(value, time) for time, value in rows()], header=("value", "time")),
], ids=["bom", "title", "decimal-commas", "swapped"])
def test_a_file_as_spreadsheets_save_it_gives_the_same(site, text):
    clean = site.json("analyze", site.write("clean.csv", csv(rows())))
    assert site.json("analyze", site.write("saved.csv", text)) == clean


@pytest.mark.parametrize("count", [0, 1, 5])
def test_a_series_too_short_for_two_levels_has_no_change(site, count):
    assert site.json("analyze", site.write("series.csv", csv(rows(count, 2))))["changes"] == []


@pytest.mark.parametrize("arrange", [list.reverse, random.Random(1).shuffle])
def test_rows_are_taken_in_order_of_time(site, arrange):
    series = rows()
    arrange(series)
    (change,) = site.json("analyze", "-", input=csv(series))["changes"]
    assert series[change["index"]][0] == change["time"] == "2024-03-01T01:10:00Z"
    assert change["change"] == pytest.approx(0.5, rel=0.02)


def test_times_that_cannot_be_read_leave_the_rows_in_their_order_and_say_so(site):
    text = csv([(f"0{9 - row}/01/2024", f"{1 + (row < 4)}.0{row}") for row in range(8)])
    assert "taken in the file's order" in site.run("analyze", "-", input=text).stdout
    answer = site.json("analyze", "-", "--dates", "day-first", input=text)
    assert answer["warning"] is None and answer["changes"][0]["change"] > 0


def test_bad_input_is_named_with_its_place(site):
    bad = site.write("bad.csv", csv([*rows(3), ("2024-03-02", "slow")]))
    assert "bad.csv: line 5" in site.refuses("analyze", bad)
    assert "value" in site.refuses("analyze", site.write("other.csv", "time,speed\n2024-03-02,1\n"))
    assert "absent.csv" in site.refuses("analyze", "absent.csv")


def test_an_option_says_which_mark_is_the_decimal_one(site):
    text = "time;value\n" + "".join(f"{i};{1 + i // 30}.00{i % 3}\n" for i in range(60))
    assert "--decimal point" in site.refuses("analyze", "-", input=text)
    (change,) = site.json("analyze", "-", "--decimal", "point", input=text)["changes"]
    assert (change["index"], round(change["after"])) == (30, 2)


def test_a_row_of_totals_is_refused(site):
    assert 'line 4: "Total" is not a time' in site.refuses("analyze", "-", input="time,value\n1,5\n2,6\nTotal,11\n")
