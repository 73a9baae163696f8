"""The manual is true: its configurations load, its commands run, and it leaves out no key."""

import re
import socket
import subprocess

import pytest
import yaml

from support.manual import examples
from support.site import BUILD, PROBE, ROOT

PAGES = sorted((ROOT / "docs").glob("*.md"))
CONFIGURATIONS = {f"{page.stem}-{i}": text for page in PAGES for i, text in enumerate(examples(page.name, "yaml"))
                  if "groups:\n  - " not in text and "scrape_configs" not in text}  # not Prometheus's own


@pytest.mark.parametrize("name", CONFIGURATIONS)
def test_a_configuration_loads(site, name):
    secret = site.write("secret", "https://example.org/hook\n", 0o600)
    site.write("topology.conf", "SwitchName=s0 Nodes=cn[001-256]\n")
    text = re.sub(r"\{file: [^}]*\}", f"{{file: {secret}}}", CONFIGURATIONS[name])
    site.configure(text)
    assert set(yaml.safe_load(text)) <= set(site.json("config"))


def test_every_configuration_key_is_described():
    sources = "".join(path.read_text() for path in (ROOT / "daemon/config").glob("*.c"))
    keys = set(re.findall(r'(?:FIELD\([\w ]+,|WHOLE\()\s*"(\w+)"', sources))
    keys.remove("launch_under")  # of the built-in MPI families, which no site configures
    text = (ROOT / "docs/configuration.md").read_text() + (ROOT / "docs/checks.md").read_text()
    assert len(keys) > 70
    assert {key for key in keys if not re.search(rf"`\{{?{key}\b", text)} == set()


@pytest.mark.parametrize("page", [ROOT / "README.md", *PAGES], ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    def anchors(path):
        headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    for name, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


@pytest.fixture
def shell(site):
    """Runs the manual's lines on this site, where a finding is no failure and systemd is absent."""
    def run(script):
        script = script.replace("/var/lib/plumbline", str(site.state)).replace("/var/backups/", "")
        prelude = f"""plumbline() {{ {" ".join(site.argv())} "$@" || [ $? = 1 ]; }}; systemctl() {{ :; }}\n"""
        done = subprocess.run(["bash", "-ec", prelude + script.replace("-o plumbline ", "")], cwd=site.folder,
                              env=site.env, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=600)
        assert done.returncode == 0, done.stdout
        return done.stdout
    return run


def task(heading, measuring):
    """A task's commands. Those that start jobs need real nodes, so they run apart, on this host."""
    lines = "".join(examples("tasks.md", "sh", heading)).splitlines(keepends=True)
    if measuring:
        return re.sub(r"'?cn(\[[\d-]+\]|\d+)'?", socket.gethostname().split(".")[0],
                      "".join(line for line in lines if re.match(r"plumbline (mark|verify|run) ", line)))
    return "".join(line for line in lines if not re.match(r"plumbline (verify|run) ", line))


@pytest.mark.large
def test_the_everyday_tasks_on_a_simulated_cluster(site, shell):
    subprocess.run([BUILD / "tests/sim/sim_fabric", "--now", "--nodes=96", "--days=20", "--sweeps-per-day=2",
                    site.folder], check=True)
    site.run("import", "facts.csv", "samples.csv")
    incident = site.json("incidents")["incidents"][0]

    shell(task("A maintenance day", measuring=False))
    assert site.json("status")["paused"] is None
    assert site.json("silence", "--list")["silences"] == []

    night = re.sub(r"(incidents|ack|accept) 1\b", rf"\1 {incident['id']}", task("A page at night", measuring=False))
    assert incident["culprit"] in shell(night)
    assert site.json("incidents", incident["id"])["incidents"][0]["state"] == "accepted"
    assert (site.folder / "ticket.tar").stat().st_size > 0

    site.configure(yaml.safe_load(site.config.read_text()) | {"cluster": {"scheduler": "slurm"}})
    site.shadow("sacct", f"echo '1234|u1|RUNNING|{incident['began'][:-1]}|Unknown|{incident['hostlist']}|solver'")
    assert incident["summary"][:30] in shell(task('"My job is slow"', measuring=False))
    assert "solver" in shell(examples("tasks.md", "sh", "A bad cable")[-1].replace(" 1 ", f" {incident['id']} "))
    shell(task("A repaired node", measuring=False))
    assert "cn163" in site.run("nodes").stdout

    before = site.run("changes").stdout
    shell(task("Backup", measuring=False) + task("A report for the month", measuring=False))
    assert site.run("changes").stdout == before
    assert "Faults by group" in (site.folder / "month.html").read_text()


@pytest.mark.large
def test_the_tasks_that_measure(site, shell):
    (stacks,) = examples("tasks.md", "yaml", "A new MPI")
    quick = {"sizes": [8], "launches": 1, "args": ["--time-cap", "0.05"]}
    site.configure({"stacks": {name: {"probe": str(PROBE)} for name in yaml.safe_load(stacks)["stacks"]},
                    "builtin_checks": False, "checks": {"pairs": quick, "allgather": quick}})
    site.run("run", "pairs")
    for heading in ("A maintenance day", "A repaired node", '"My job is slow"'):
        shell(task(heading, measuring=True).replace(" --resume", ""))  # this host has no scheduler
    shell("plumbline run allgather --stack openmpi")  # on shared cores it may find fault
    shell("".join(examples("tasks.md", "sh", "A new MPI")))
    assert len(site.json("compare", "stack:openmpi", "stack:openmpi5", "--check", "allgather")["rows"]) == 2
    kinds = [request["kind"] for request in site.json("requests")["requests"]]
    assert kinds == ["run"] * 3 + ["verify"] * 2 + ["run"]
