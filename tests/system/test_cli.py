import os
import pty
import re
import subprocess

import pytest

from support.site import PLUMBLINE, ROOT


def commands():
    listing = subprocess.run([PLUMBLINE, "--help"], capture_output=True, text=True, check=True).stdout
    return re.findall(r"^  ([a-z]+(?: [a-z]+)?)  ", listing, re.M)


def test_every_command_has_help(site):
    assert {"serve", "run", "verify", "status", "nodes", "nodes rename", "nodes retire", "jobs", "incidents",
            "ack", "accept", "pause", "resume", "silence", "mark", "changes", "trend", "compare", "report",
            "import", "export", "rejudge", "analyze", "config", "doctor", "backup"} <= set(commands())
    for command in commands():
        assert site.run(*command.split(), "--help").stdout.startswith(f"Usage: plumbline {command}")


def test_the_version_is_the_projects(site):
    assert site.run("--version").stdout == "plumbline " + (ROOT / "VERSION").read_text()


@pytest.mark.parametrize("words, sentence", [
    (["stauts"], "did you mean status?"),
    (["trend", "pairs", "--sinse", "1d"], "did you mean --since?"),
    (["trend", "pairs", "--since"], "--since needs a value"),
    (["trend", "pairs", "--since", "yesterday"], '--since: "yesterday" is not a time'),
    (["trend", "pairs", "--since", "1d", "--until", "2d"], "ends before it starts"),
    (["trend", "pairs", "--nodes", ""], "the list of nodes is empty"),
    (["trend", "pairs", "--bytes", "8", "--bytes", "16"], "give it once"),
    (["mark"], "mark needs TEXT"),
    (["mark", "two", "words"], "in quotes"),
    (["config", "--log-level", "loud"], "not a log level"),
])
def test_a_slip_gets_one_sentence(site, words, sentence):
    assert sentence in site.refuses(*words)


CHICAGO = "CST6CDT,M3.2.0,M11.1.0"


@pytest.mark.parametrize("typed, meant", [
    ("2025-03-03 08:00 CST", "2025-03-03T14:00:00Z"),
    ("2025-11-02 01:30 CDT", "2025-11-02T06:30:00Z"),
    ("2025-11-02 01:30 CST", "2025-11-02T07:30:00Z"),
])
def test_a_time_reads_back_as_it_is_printed(site, typed, meant):
    site.env["TZ"] = CHICAGO
    assert not site.run("mark", "recabled", "--time", typed).stderr
    assert typed in site.run("changes", "--since", typed).stdout
    assert meant in site.run("--json", "changes", "--since", typed).stdout
    assert "is not a time" in site.refuses("changes", "--since", typed[:-3] + "CET")


def test_a_time_without_a_zone_is_explained_where_the_host_is_not_on_utc(site):
    assert not site.run("mark", "a", "--time", "2025-03-03 14:00").stderr
    site.env["TZ"] = CHICAGO
    assert "UTC, which is 2025-03-03 08:00 CST" in site.run("mark", "b", "--time", "2025-03-03 14:00").stderr
    assert "starts at 2025-03-02 18:00 CST" in site.run("compare", "time:..2025-03-03", "time:7d..", status=1).stderr
    assert not site.run("changes", "--since", "2025-03-03T14:00Z", "--until", "1s").stderr


def test_a_usage_error_is_unknown_to_nagios(site):
    assert "UNKNOWN" in site.run("status", "--nagios", "--bad", status=3).stdout


def test_colour_goes_only_to_a_terminal(site):
    assert "\033" not in site.run("config").stdout
    screen, terminal = pty.openpty()
    subprocess.run(site.argv("mark", "--help"), stdout=terminal, env={"TERM": "xterm"}, check=True)
    assert b"\033[1m" in os.read(screen, 4096)


def test_output_that_cannot_be_written_is_trouble(site):
    with open("/dev/full", "w") as full:
        assert subprocess.run(site.argv("config"), stdout=full, stderr=subprocess.DEVNULL).returncode == 2
