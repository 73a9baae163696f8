"""What other monitoring sees of plumbline, and what plumbline says of itself."""

import json
import re
import subprocess
import tarfile
import time

import pytest
import yaml

from support.incidents import QUIET, database, insert, open_incident, resolve
from support.jobs import ALERTS_TO_A_FILE, alerts, await_alert, command_check, only_checks
from support.site import ROOT, wait_for

EXAMPLES = ROOT / "examples" / "monitoring"
ODD_NODE = 'n"\\<b>$(x)'


def promtool(*args, **options):
    done = subprocess.run(["promtool", *map(str, args)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr


def import_pairs(site, nodes, sizes=(8,)):
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - 60))
    quoted = ['"' + node.replace('"', '""') + '"' for node in nodes]
    rows = [f"{now},pairs,{measure},{node},{peer}\n" for node, peer in zip(quoted, quoted[1:] + quoted[:1])
            for measure in (*(f"latency,{size},1.5,us" for size in sizes), "bandwidth,1048576,12000,MB/s")]
    site.run("import", site.write("pairs.csv", "time,check,metric,bytes,value,unit,node,peer\n" + "".join(rows)))


def test_promtool_accepts_the_metrics_and_the_examples_use_only_those(site):
    site.configure({**only_checks(one=command_check("echo value 1")), **ALERTS_TO_A_FILE})
    site.run("run")
    import_pairs(site, [f"n{number}" for number in range(8)])
    open_incident(site, "n1", culprit=ODD_NODE + "\nplumbline_paused 1")
    _, headers, body = site.serve().request("/metrics")
    page = body.decode()
    assert headers["Content-Type"].startswith("text/plain; version=0.0.4")
    promtool("check", "metrics", input=page)
    assert re.search(r'^plumbline_node_latency_seconds{node="n3",check="pairs",.*} 1.5e-06$', page, re.M)
    assert re.search(r'^plumbline_node_bandwidth_bytes_per_second{node="n3",.*} 1.2e\+10$', page, re.M)
    assert 'plumbline_incidents_open{severity="warning"} 1\n' in page and "\nplumbline_paused 1" not in page

    promtool("check", "rules", EXAMPLES / "prometheus-rules.yml")
    dashboard = (EXAMPLES / "grafana-dashboard.json").read_text()
    queries = [target["expr"] for panel in json.loads(dashboard)["panels"] for target in panel["targets"]]
    rules = [{"record": f"query{number}", "expr": query} for number, query in enumerate(queries)]
    promtool("check", "rules", site.write("queries.yml", yaml.safe_dump({"groups": [{"name": "a", "rules": rules}]})))
    used = re.findall(r"plumbline_\w+", dashboard + (EXAMPLES / "prometheus-rules.yml").read_text())
    assert set(used) <= set(re.findall(r"^plumbline_\w+", page, re.M))


def test_series_grow_with_neither_sizes_nor_incidents(site):
    import_pairs(site, [f"n{number}" for number in range(20)], sizes=[2 ** power for power in range(20)])
    with database(site) as db:
        for number in range(200):
            insert(db, f"n{number % 20}")
    series = [line for line in site.run("metrics").stdout.splitlines() if not line.startswith("#")]
    assert len([line for line in series if 'node="n3"' in line]) <= 5
    assert len([line for line in series if line.startswith("plumbline_incident_nodes")]) == 50


def test_metrics_give_each_nodes_worst_rail_with_its_group_switch_and_cluster(site):
    site.configure({"label": "alpha", "groups": {"cpu": {"nodes": "n[0-7]"}},
                    "cluster": {"topology": str(site.write("topology.conf", "SwitchName=s1 Nodes=n[0-7]"))}})
    rows = [f"{time.strftime('%FT%TZ', time.gmtime(time.time() - 3600 * step))},pairs,bandwidth,1048576,MB/s,"
            f"n{node},n{peer},{rail},{5300 if rail == 'b' and 3 in (node, peer) else 10000 + node + step}\n"
            for step in range(1, 8) for node in range(8) for peer in [(node + step) % 8] for rail in "ab"]
    site.run("import", site.write("rails.csv", "time,check,metric,bytes,unit,node,peer,rail,value\n" + "".join(rows)))
    lines = site.run("metrics").stdout.splitlines()
    (line,) = [line for line in lines if line.startswith('plumbline_node_peer_distance_ratio{node="n3"')]
    assert 'rail="b",group="cpu",switch="s1",cluster="alpha"}' in line
    assert float(line.split()[-1]) == pytest.approx(-0.47, abs=0.01)
    assert 'plumbline_paused{cluster="alpha"} 0' in lines


def test_nagios_gets_the_worst_open_severity_on_one_line(site):
    site.configure(only_checks(one=command_check("echo value 1")))
    site.run("run")
    site.serve()
    assert site.run("status", "--nagios").stdout.startswith("PLUMBLINE OK - ")
    for code, severity in ((1, "warning"), (2, "critical")):
        open_incident(site, severity=severity, summary="a|b\nc")
        (line,) = site.run("status", "--nagios", status=code).stdout.splitlines()
        assert line.startswith(f"PLUMBLINE {severity.upper()} - ") and line.count("|") == 1
    site.configure("no such key: 1")
    assert site.run("status", "--nagios", status=3).stdout.startswith("PLUMBLINE UNKNOWN - ")


def health(daemon):
    status, _, body = daemon.request("/healthz")
    return status, [problem["watch"] for problem in json.loads(body)["problems"]]


def test_a_fault_in_the_fabric_leaves_healthz_alone(site):
    site.configure(QUIET)
    open_incident(site, severity="critical")
    assert health(site.serve()) == (200, [])


def stand_in_for_slurm(site):
    """Its sbatch refuses every job, and its sinfo hangs while the file `hang` exists."""
    hang = f"while [ -e {site.folder}/hang ]; do sleep 0.05; done"
    for name, lines in {"sinfo": f"{hang}; echo 'n1|idle|none'", "sbatch": "echo 'Invalid account' >&2; exit 1",
                        "squeue": "", "scancel": "", "scontrol": ""}.items():
        site.shadow(name, lines)
    site.configure({"cluster": {"scheduler": "slurm", "spool": str(site.folder / "spool"), "poll_every": "100ms",
                                "budget": "100%"},
                    "watch": {"patience": "1s"}, **only_checks(one=command_check("echo value 1", every="1s")),
                    **ALERTS_TO_A_FILE})


def test_a_scheduler_that_keeps_refusing_is_told_of_once(site):
    stand_in_for_slurm(site)
    daemon = site.serve()
    incident = await_alert(site, "opened", "Invalid account")["incident"]
    assert (incident["kind"], incident["nodes"]) == ("setup", [])
    assert (503, True) == (health(daemon)[0], "scheduler" in health(daemon)[1])
    assert "has no level to accept" in site.refuses("accept", incident["id"])
    assert len([alert for alert in alerts(site) if alert["incident"]["watch"] == "scheduler"]) == 1


def test_a_stuck_cycle_is_told_of_and_resolves(site):
    stand_in_for_slurm(site)
    site.run("pause")
    hang = site.write("hang", "")
    daemon = site.serve()
    await_alert(site, "opened", "stuck")
    assert health(daemon) == (503, ["cycle"])
    hang.unlink()
    await_alert(site, "resolved", "stuck")
    wait_for(lambda: health(daemon) == (200, []), "health to return")


def test_stale_data_is_told_of_and_resolves(site):
    site.configure({"watch": {"patience": "1s"}, **ALERTS_TO_A_FILE,
                    **only_checks(one=command_check("echo value 1", every="1s", scope="nodes"))})
    site.run("run")
    with database(site) as db:
        db.execute("UPDATE visits SET tried = tried - 86400000000, measured = measured - 86400000000")
        db.execute("UPDATE arrivals SET time = time - 86400000000")
    working = site.config.read_text()
    site.configure(working + "cluster: {quiet_hours: ['00:00-12:00', '12:00-00:00']}\n")
    daemon = site.serve()
    assert await_alert(site, "opened", "unmeasured")["incident"]["kind"] == "stale"
    assert "stale" in health(daemon)[1]
    site.run("run")
    await_alert(site, "resolved", "unmeasured")


def bundle_of(site, incident):
    site.run("incidents", incident, "--bundle", "ticket.tar.gz")
    with tarfile.open(site.folder / "ticket.tar.gz") as bundle:
        return {member.name.split("/", 1)[1]: bundle.extractfile(member).read().decode()
                for member in bundle if member.isfile()}


def test_a_bundle_holds_the_evidence_and_a_script_that_needs_no_daemon(site):
    site.configure(only_checks(one=command_check("echo value 17")))
    site.run("run")
    node = site.json("nodes")["nodes"][0]["name"]
    resolve(site, open_incident(site, node, check="one", metric="value", summary="It is slow."))
    files = bundle_of(site, 1)
    assert set(files) == {"summary.txt", "incident.json", "samples.csv", "facts.csv", "counters.csv", "reproduce.sh",
                          "runs/before-1.txt"}
    assert "It is slow." in files["summary.txt"] and json.loads(files["incident.json"])["id"] == 1
    assert ",one,value,17,us" in files["samples.csv"] and "value 17" in files["runs/before-1.txt"]

    script = site.write("vendor/reproduce.sh", files["reproduce.sh"], 0o755)
    assert "value 17" in subprocess.run(script, cwd=script.parent, capture_output=True, text=True, check=True).stdout
    assert "no-such-folder" in site.refuses("incidents", 1, "--bundle", "no-such-folder/ticket.tar.gz")


def test_a_bundle_compares_with_nodes_that_have_no_fault_of_their_own(site):
    open_incident(site, "n1")
    resolve(site, open_incident(site, "n2"))
    with database(site) as db:
        db.execute("UPDATE incidents SET resolved = began WHERE state = 'resolved'")
    open_incident(site, "default", scope="stack", nodes=["n1", "n2", "n3", "n4"])
    files = bundle_of(site, open_incident(site, "n4")["id"])
    assert "Others, for comparison: n3\n" in files["summary.txt"]
    assert "Needs an MPI and plumbline-probe" in files["reproduce.sh"]
    assert "\n#   mpirun -n 2 -host n4,n3 osu_latency -m 8:8\n" in files["reproduce.sh"]


@pytest.mark.parametrize("check, metric, benchmarks", [
    ("pairs", "bandwidth", ["osu_bw"]), ("allgather", "latency", ["osu_allgather"]),
    ("collectives", "alltoall_latency", ["osu_alltoall"]), ("osu_bibw", "bandwidth", ["osu_bibw"]),
    ("host", "memory_bandwidth", []), ("app", "latency", [])])
def test_a_bundle_names_an_osu_benchmark_only_if_it_measures_the_same(site, check, metric, benchmarks):
    site.configure({"checks": {"app": command_check("echo value 17")}})
    open_incident(site, check=check, metric=metric)
    assert re.findall(r"\bosu_\w+", bundle_of(site, 1)["reproduce.sh"]) == benchmarks
