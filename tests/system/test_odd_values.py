"""Empty, blank and odd values for every operand and option: each gets an answer or a refusal."""

import json
import re
import subprocess
import urllib.parse

import pytest

from support.incidents import QUIET
from support.site import SOAK
from support.sweeps import import_facts, import_pairs, when

NOTHING = ["", " ", ","]
ODD = [*NOTHING, "0", "-1", "9223372036854775807", "n[", "n[]", "n01", "..", "%s%n", "é\n\033", "9999-12-31",
       "1970-01-01", "106751991d", "1e308%"]
if SOAK:
    ODD += ["1", "2", "-9223372036854775808", "9" * 30, "nan", "inf", "-", "[", "n[2-1]", "n[01-99]", "n01,n01",
            "x" * 5000, "0s", "1us", "-1d", "0001-01-01", "now", "2025-03-02", "0%", "pairs", "latency",
            "default", "\t", "'\"\\"]

# What each command needs before it looks at the rest. `serve` would not end.
SOUND = {
    "node": {"name": "n01"}, "run": {"dry_run": "true"}, "verify": {"nodes": "n01"}, "ack": {"id": "1"},
    "accept": {"id": "1"}, "silence": {"nodes": "n01", "for": "1h"}, "mark": {"text": "note"},
    "compare": {"a": "nodes:n01", "b": "nodes:n05"}, "distribution": {"measure": "1"},
    "why": {"nodes": "n05", "since": "2000-01-01"},
    "nodes/rename": {"old": "n16", "new": "n17"}, "nodes/retire": {"nodes": "n15"},
}
OPERANDS = {"node": ["n01"], "verify": ["n01"], "ack": ["1"], "accept": ["1"], "mark": ["note"], "mark delete": ["1"],
            "compare": ["nodes:n01", "nodes:n05"], "report": ["page.html"], "import": ["rows.csv"],
            "analyze": ["rows.csv"], "backup": ["copy.db"], "nodes rename": ["n16", "n17"], "nodes retire": ["n15"],
            "silence": ["n01"]}


@pytest.fixture(params=["empty", "filled"])
def quiet_site(site, request):
    """It has no check and no channel, so nothing is launched or sent, whatever is asked."""
    site.configure(QUIET)
    if request.param == "filled":
        import_facts(site, (0, ["n01", "n05"], "kernel", "old"), (20, ["n05"], "kernel", "new"))
        import_pairs(site, range(30), lambda sweep, node: 2 if node == "n05" and sweep >= 20 else 1)
        site.run("mark", "upgrade", "--time", when(20))
    return site


def operand_pairs(values):
    for kind, sound in (("time", ".."), ("nodes", "n01"), ("stack", "default"), ("variant", "on"),
                        ("group", "default"), ("fact", "kernel=old")):
        for value in values:
            for odd in (value, f"{value}..", f"..{value}") if kind == "time" else (value,):
                yield f"{kind}:{odd}", f"{kind}:{sound}"
                yield f"{kind}:{sound}", f"{kind}:{odd}"


def questions(routes, values):
    for route in routes:
        for parameter in route["parameters"]:
            for value in values:
                yield route["method"], route["name"], {**SOUND.get(route["name"], {}), parameter: value}
    for a, b in operand_pairs(values):
        yield "GET", "compare", {"a": a, "b": b}
    for value in values:
        yield "GET", "compare", {"a": f"mark:{value}"}


@pytest.mark.soak
def test_every_route_survives_odd_values(quiet_site):
    values = ODD if SOAK or quiet_site.state.exists() else [*NOTHING, "0", "n01"]
    daemon = quiet_site.serve()
    headers = {"Authorization": f"Bearer {daemon.token}"}
    for method, name, arguments in questions(daemon.get("")["routes"], values):
        query, body = urllib.parse.urlencode(arguments), json.dumps(arguments).encode()
        try:
            status, _, answer = (daemon.request(f"/api/v1/{name}?{query}") if method == "GET"
                                 else daemon.request(f"/api/v1/{name}", body, headers))
        except OSError:
            pytest.fail(f"{name} {arguments} got no answer:\n{daemon.log}")
        assert status in (200, 202, 400, 404), (name, arguments, answer)


def command_lines(site):
    listed = re.findall(r"^  ([a-z]+(?: [a-z]+)?)  ", site.run("--help").stdout, re.M)
    values = ODD if SOAK else NOTHING[:1]
    for command in [name for name in listed if name != "serve"]:
        words, operands = command.split(), OPERANDS.get(command, [])
        usage = site.run(*words, "--help").stdout
        options = set(re.findall(r"^ +(--[a-z-]+) [A-Z]", usage, re.M)) - {"--config", "--state"}
        for value in values:
            for place in range(max(len(operands), 1)):
                yield [*words, *operands[:place], value, *operands[place + 1:]]
            for option in sorted(options):
                yield [*words, *operands, option, value]
    for a, b in operand_pairs(values):
        yield ["compare", a, b]


@pytest.mark.soak
@pytest.mark.large
def test_every_command_survives_odd_values(quiet_site):
    for words in command_lines(quiet_site):
        done = quiet_site.run(*words, status=(0, 1, 2), stdin=subprocess.DEVNULL)
        assert done.returncode < 2 or done.stderr, words
