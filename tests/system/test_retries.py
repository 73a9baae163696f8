"""Asking again for what may have been done already does nothing twice."""


def test_a_mark_or_silence_with_a_used_key_is_the_first_one(site):
    marks = [site.json("mark", "recabled", "--retry-key", key) for key in ("a", "a", "b")]
    assert [mark["id"] for mark in marks] == [1, 1, 2]
    assert site.json("changes")["total"] == 2

    first, again = (site.json("silence", "--all", "--for", length, "--retry-key", "a") for length in ("1h", "2h"))
    assert (again["id"], again["until"], len(again["silences"])) == (first["id"], first["until"], 1)
    assert "1 to 100 bytes" in site.refuses("mark", "recabled", "--retry-key", "")


def test_a_run_with_a_used_key_is_not_made_again(site):
    site.configure("{builtin_checks: false, checks: {own: {command: 'true'}}}")
    assert [site.json("run", "--retry-key", "a")["request"] for _ in range(2)] == [1, 1]
    assert [job["request"] for job in site.json("jobs", "--only", "done,failed", "--request", "1")["jobs"]] == [1]
    assert site.json("requests", "--before", "1")["requests"] == []


def test_a_second_pause_keeps_the_reason_of_the_first(site):
    site.run("pause", "--reason", "acceptance test")
    assert "acceptance test" in site.run("pause", "--reason", "lunch").stdout
    assert site.json("status")["paused"]["reason"] == "acceptance test"


def test_a_mark_with_a_mistyped_year_is_refused(site):
    assert "check its year" in site.refuses("mark", "recabled", "--time", "0026-03-03T14:00Z")
