"""What the last release's manual tells users to type works as it did. Both versions answer about the same history,
and today's answer has every JSON field, metric and column that the release's has."""

import json
import os
import re
import shlex
import shutil
import socket
import subprocess
from datetime import datetime, timedelta, timezone

import pytest

from support.machine import BUILD_ENV, ccache_beside
from support.release import needs_the_release, unpack_release
from support.site import ROOT, Site

pytestmark = needs_the_release

MEASURING = ("run", "verify", "doctor")
# What the manual's words and paths stand for here.
STAND_INS = {"ID": "1", "LIST": "cn012", "CHECK": "pairs", "FILE.csv": "series.csv", "sheet.csv": "series.csv",
             "/backup/plumbline.db": "copy.db", "/var/backups/plumbline.db": "copy.db", "results/": "history.csv",
             "cn163": "cn963"}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """The release's source, with its build in `build` and today's in `today`."""
    folder = tmp_path_factory.mktemp("release")
    subprocess.run(["bash", "-ec", f"""{unpack_release('source')}; make -sj2 -C source all build/tests/sim/sim_fabric
                                       make -sj2 -C {ROOT} BUILD=$PWD/source/today"""],
                   cwd=folder, env=BUILD_ENV | ccache_beside(folder), check=True)
    return folder / "source"


@pytest.fixture
def sites(source, tmp_path):
    """One for the release, and one for today."""
    pair = []
    for build in ("build", "today"):
        (tmp_path / build).mkdir()
        pair.append(Site(tmp_path / build))
        pair[-1].program = source / build / "plumbline"
    yield pair
    for site in pair:
        site.close()


def blocks(source, language):
    return [block for page in sorted(source.glob("docs/*.md"))
            for block in re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(), re.M | re.S)]


def commands(source, program="plumbline"):
    """The words after the program's name, in each example and each mention."""
    text = "".join(page.read_text() for page in sorted(source.glob("docs/*.md")))
    examples = "".join(blocks(source, "sh") + re.findall(r"^(?:    |\$ )(.*\n)", text, re.M))
    lines = re.findall(rf"^(?:zcat .* \| |mpirun -n 2 )?{program} ([^>&\n]*)", examples, re.M)
    lines += re.findall(rf"`{program} ([^`:]*)`", text)
    return [[STAND_INS.get(word, word) for word in shlex.split(line, comments=True)] for line in dict.fromkeys(lines)]


def fields(value, path=""):
    if isinstance(value, dict):
        return {found for key in value for found in {f"{path}.{key}", *fields(value[key], f"{path}.{key}")}}
    return {found for item in value for found in fields(item, path)} if isinstance(value, list) else set()


def names_in(answer):
    """JSON's fields, a metrics page's names and labels, or a CSV's columns."""
    if answer.startswith("{"):
        return {found for line in re.split(r"(?<=})\n(?={)", answer) for found in fields(json.loads(line))}
    if answer.startswith("# HELP"):
        return {f"{name} {label}" for name, labels in re.findall(r"^(\w+)(.*)", answer, re.M)
                for label in ["", *re.findall(r'(\w+)="', labels)]}
    return set(answer.split("\n")[0].split(",")) if answer.startswith("time,") else set()


def differences(sites, words, **options):
    old, new = (site.run("--json", *words, status=(0, 1, 2), **options) for site in sites)
    if any(done.returncode == 2 and not done.stdout for done in (old, new)):  # to Nagios, 2 is an answer
        return [f"{words}: the release says {old.stderr!r}, and today's {new.stderr!r}"]
    return [f"{words}: no {name}" for name in sorted(names_in(old.stdout) - names_in(new.stdout))]


def stored_by_the_release(source, sites):
    old, new = sites
    subprocess.run([source / "build/tests/sim/sim_fabric", "--now", "--sweeps-per-day=1", "--measures=2", old.folder],
                   check=True)
    old.configure(old.config.read_text() + "notify: {ops: {command: cat}}\n")
    now = datetime.now(timezone.utc)
    kinds = [(stack, "shm-on") for stack in ("mpich", "openmpi5")] + [
        ("openmpi", variant) for variant in ("shm-on", "shm-off", "mpi", "ofi", "no-progress", "async-progress")]
    old.write("history.csv", "time,check,metric,value,unit,nodes,stack,variant\n" + "".join(
        f"{now - timedelta(hours=hour):%FT%TZ},allgather,latency,5,us,cn[001-004],{stack},{variant}\n"
        for hour in range(1, 9) for stack, variant in kinds))
    old.write("series.csv", "time,value\n" + "".join(f"{row},{1 + row // 50}\n" for row in range(100)))
    old.write("march.csv", "time,check,metric,bytes,value,unit,node\n2026-03-02,pairs,latency,8,2,us,cn001\n")
    for files in (["facts.csv", "samples.csv"], ["march.csv"], ["history.csv"]):
        old.run("import", *files)
    for days in range(1, 5):
        old.run("mark", "recabled", "--time", f"{days}d")
    old.run("silence", "cn001", "--for", "1h")
    shutil.copytree(old.folder, new.folder, dirs_exist_ok=True)


def test_its_commands_on_a_simulated_cluster(source, sites):
    stored_by_the_release(source, sites)
    osu = "# OSU MPI Latency Test v7.2\n# Size Latency (us)\n8 1.5\n"
    asked = [words for words in commands(source) if words[0] not in (*MEASURING, "serve", "jobs", "requests")]
    asked.sort(key=lambda words: bool({"delete", "--undo", "rejudge"} & set(words)))
    assert len(asked) > 50
    assert [found for words in asked for found in differences(sites, words, input=osu)] == []


def test_its_routes_metrics_and_views(source, sites):
    stored_by_the_release(source, sites)
    for site in sites:
        site.run("pause")  # its nodes do not exist
    old, new = (site.serve() for site in sites)
    old_routes, new_routes = ({(route["method"], route["name"], parameter) for route in daemon.get("")["routes"]
                               for parameter in ["", *route["parameters"]]} for daemon in (old, new))
    assert old_routes - new_routes == set()

    needs = {"node": "name=cn012", "compare": "a=mark:4", "distribution": "measure=1", "export": "since=1d"}
    paths = [f"/api/v1/{name}?{needs.get(name, '')}" for method, name, parameter in old_routes
             if method == "GET" and not parameter]
    for path in [*paths, "/api/v1/incidents?id=1", "/api/v1/trend?check=pairs&nodes=cn001&since=7d", "/metrics"]:
        (old_status, _, was), (new_status, _, now) = (daemon.request(path) for daemon in (old, new))
        assert (old_status, new_status) == (200, 200), (path, was, now)
        assert names_in(was.decode()) - names_in(now.decode()) == set(), path

    for query in blocks(source, "sql"):
        was, now = (site.sql(query) for site in sites)
        assert sorted(row[:2] for row in now) == sorted(row[:2] for row in was), query


def test_its_commands_that_measure(source, sites):
    host = socket.gethostname().split(".")[0]
    quick = {"sizes": [8], "launches": 1, "args": ["--time-cap", "0.05"]}
    for site in sites:
        site.configure({"builtin_checks": False, "checks": {"pairs": quick, "allgather": quick},
                        "stacks": {"openmpi5": {"probe": str(site.program) + "-probe"}}})
        site.run("run", "pairs")
        site.run("mark", "firmware")
    asked = [[host if word.startswith(("cn", "n[")) else word for word in words]
             for words in commands(source) if words[0] in (*MEASURING, "jobs", "requests")]
    assert len(asked) > 8
    assert [found for words in asked if "--reservation" not in words  # this host has no scheduler
            for found in differences(sites, words)] == []


def test_its_probe_commands(source):
    env = os.environ | {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    asked = commands(source, "plumbline-probe")
    assert asked
    for words in asked:
        old, new = (subprocess.check_output(["mpirun", "-n", "2", "--oversubscribe", source / build / "plumbline-probe",
                                             *words, "--time-cap", "0.05"], env=env, text=True)
                    for build in ("build", "today"))
        assert new and names_in(old) <= names_in(new)


def test_its_configurations_load(source, sites):
    site = sites[1]
    secret = site.write("secret", "https://example.org/hook\n", 0o600)
    site.write("topology.conf", "SwitchName=s0 Nodes=cn[001-256]\n")
    for text in blocks(source, "yaml") + [path.read_text() for path in source.glob("examples/*.yaml")]:
        if "scrape_configs" not in text:
            site.configure(re.sub(r"\{file: [^}]*\}", f"{{file: {secret}}}", text))
            site.run("config")
