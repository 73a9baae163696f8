"""The probe as plumbline's jobs launch it: built-in checks, set-up faults and damaged output."""

import json

import pytest
import yaml

from support.exports import exported, only
from support.jobs import only_checks, runs
from support.probe import IN_TESTS, saboteur
from support.site import PROBE, ROOT
from support.sysfs import FABRICS, write_tree

LATENCY = {"pattern": "latency", "sizes": [8]}


@pytest.fixture(autouse=True)
def quick_launches(site):
    site.env |= IN_TESTS


@pytest.mark.large
def test_every_built_in_check_measures(site):
    site.configure({"checks": {"allgather": {"launches": 1}, "thread-levels": {"launches": 1}}})
    checks = site.json("config")["checks"]
    site.run("run", *checks, status=(0, 1))
    assert [(run["check"], run["reason"]) for run in runs(site) if run["outcome"] != "ok"] == []
    assert {(row["check"], row.get("variant")) for row in exported(site)} == {
        (name, variant) for name, check in checks.items() for variant in check.get("variants") or [None]}


def test_the_time_caps_of_node_checks_add_up_to_under_20_seconds():
    total = 0
    for check in yaml.safe_load((ROOT / "daemon/config/builtin_checks.yaml").read_text()).values():
        if check["scope"] == "nodes":
            args, patterns = check.get("args", []), check["pattern"]
            cap = float(args[args.index("--time-cap") + 1]) if "--time-cap" in args else 1
            sizes = (1 if isinstance(patterns, str) else len(patterns)) * len(check.get("sizes", [None]))
            rounds = 2 * check["rounds"] if "rounds" in check else 1  # an odd pair is measured twice
            total += cap * sizes * rounds * check.get("launches", 1) * len(check.get("variants", [None]))
    assert 0 < total <= 20


def test_set_up_faults_are_stored_as_such_and_give_no_value(site):
    alone = 'sh -c \'for rank in 0 1; do mpirun -n 1 "$@" & done; wait\' sh'
    site.configure(only_checks(
        provider=LATENCY | {"provider": "nonesuch", "stacks": ["usual"]},
        memory=LATENCY | {"sizes": ["4096GiB"], "stacks": ["usual"]},
        odd=LATENCY | {"layout": "each", "ranks_per_node": 3, "stacks": ["usual"]},
        worlds=LATENCY | {"stacks": ["mismatched"]},
    ) | {"stacks": {"usual": {}, "mismatched": {"launch": alone}}})
    site.run("run", status=(1, 2))
    words = {"provider": "no usable provider 'nonesuch'", "memory": "of memory on a node", "odd": "even number",
             "worlds": "one rank"}
    found = {run["check"]: run for run in runs(site)}
    for check in words:
        assert (found[check]["outcome"], found[check]["fault"]) == ("not_started", "setup"), check
        assert words[check] in found[check]["reason"]
    assert {(row["outcome"], row.get("value")) for row in exported(site)} == {("not_started", None)}


def test_a_corrupt_payload_is_stored_beside_the_sound_ones(site):
    variant = {"env": {"LD_PRELOAD": str(saboteur()), "SABOTAGE": "flip"}}
    site.configure(only_checks(it=LATENCY | {"sizes": [8, 100000], "variants": {"bad": variant}}))
    site.run("run", status=1)
    assert [(row["bytes"], row["outcome"]) for row in sorted(exported(site), key=lambda row: int(row["bytes"]))] == [
        ("8", "ok"), ("100000", "corrupt")]


def test_only_changes_of_facts_are_stored(site):
    root = write_tree(site.folder / "node", FABRICS["infiniband"])
    site.configure(only_checks(it=LATENCY) | {"stacks": {"mpi": {"setup": f"export PLUMBLINE_FACTS_ROOT={root}"}}})
    site.run("run", status=(0, 1))
    (root / "sys/class/infiniband/mlx5_0/fw_ver").write_text("20.40.1000\n")
    site.run("run", status=(0, 1))
    assert [(change["fact"], change["from"], change["to"]) for change in site.json("changes")["changes"]] == [
        ("mlx5_0.firmware", "20.39.1002", "20.40.1000")]
    only(exported(site, "--facts"), fact="mpi.family", stack="mpi", node=None)


def line(seq, kind, version=1, **fields):
    return json.dumps({"plumbline": version, "seq": seq, "type": kind, **fields}, separators=(",", ":")) + "\n"


def result(seq, value=1.5, **more):
    return line(seq, "result", pattern="allgather", metric="latency", bytes=8, value=value, unit="us", outcome="ok",
                **more)


START, END = line(0, "start", ranks=2, hosts=["host"]), line(2, "end", status=0)
OUTPUTS = {
    "amid-noise": ("warning\n" + START + "[1,0]<stdout>:" + result(1, novelty=1) + END, "ok", 1.5),
    "cut-short": (START + result(1)[:60], "corrupt", None),
    "spliced": (START + result(1) + result(1, 99) + END, "corrupt", None),
    "negative": (START + result(1, -1) + END, "corrupt", None),
    "silent": ("", "corrupt", None),
    "too-new": (line(0, "start", version=2), "not_started", None),
}


def test_damaged_output_never_gives_a_value(site):
    for name, (text, _, _) in OUTPUTS.items():
        site.write(name, text)
    stacks = {name: {"launch": f"cat {site.folder / name} #", "probe": str(PROBE)} for name in OUTPUTS}
    site.configure(only_checks(it={"pattern": "allgather", "sizes": [8]}) | {"stacks": stacks})
    site.run("run", status=(1, 2))
    assert {row["stack"]: (row["outcome"], row.get("value")) for row in exported(site)} == {
        name: (outcome, value) for name, (_, outcome, value) in OUTPUTS.items()}


def test_a_groups_rails_are_measured_beside_its_mpi_and_by_node_checks_alone(site):
    host = site.json("run", "--dry-run", "pairs")["scripts"][0]["nodes"]
    site.configure({"groups": {"gpu": {"nodes": host, "rails": "all"}}})
    scripts = "".join(job["script"] for job in site.json("run", "--dry-run")["scripts"])
    assert scripts.count("--rails all") == 1

    site.configure({"groups": {"gpu": {"nodes": host, "rails": "lo"}}, **only_checks(
        it=LATENCY | {"scope": "nodes", "variants": {"a": {"threads": 2}, "b": {"transport": "mpi"}}})})
    site.run("run")
    assert {(row["variant"], row.get("rail"), row.get("threads", "1")) for row in exported(site)} == {
        ("a", None, "2"), ("a-per-rail", "lo", "2"), ("b", None, "1")}
