"""`why` and `incidents ID --jobs`, on an invented fortnight and stand-ins for the schedulers' listings."""

import datetime
import random

import pytest

from support.fabrics import Fabric
from support.incidents import open_incident
from support.site import Site

START = datetime.datetime(2024, 3, 1, tzinfo=datetime.timezone.utc)
NODES = [f"n{number}" for number in range(1, 13)]
CONFIG = {"builtin_checks": False, "cluster": {"scheduler": "slurm"}}


def at(days, spelling="%Y-%m-%dT%H:%M:%SZ"):
    return (START + datetime.timedelta(days)).strftime(spelling)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Two sweeps a day. n3 is a third slower from day 10 to day 14, and n11 and n12 are last seen on day 5."""
    site, rng = Site(tmp_path_factory.mktemp("why")), random.Random(1)
    rows = ["time,check,metric,bytes,value,unit,node,peer"]
    for day in (sweep / 2 for sweep in range(40)):
        nodes = NODES if day <= 5 else NODES[:10]
        order = rng.sample(nodes, len(nodes))
        for pair in zip(order[::2], order[1::2]):
            value = (1.34 if "n3" in pair and 10 <= day < 14 else 1) * rng.lognormvariate(0, 0.01)
            rows.append(f"{at(day)},pairs,latency,8,{value:.4f},us,{pair[0]},{pair[1]}")
    site.configure(CONFIG)
    site.run("import", site.write("samples.csv", "\n".join(rows) + "\n"))
    site.run("mark", "reseated", "--nodes", "n3", "--time", at(9.8))
    return site


def why(site, nodes, since, until):
    answer = site.json("why", "--nodes", nodes, "--since", at(since), "--until", at(until))
    assert sorted(sum((answer[key] for key in ("at_fault", "in_doubt", "cleared", "not_measured")), [])) == sorted(
        answer["nodes"])
    return answer


@pytest.mark.parametrize("nodes, since, until, verdict, key, named", [
    ("n[1-7]", 12.1, 12.3, "at_fault", "at_fault", ["n3"]),
    ("n[1-7]", 2, 18, "at_fault", "at_fault", ["n3"]),
    ("n[3,11]", 12.1, 12.3, "at_fault", "not_measured", ["n11"]),
    ("n[4-5]", 12.1, 12.3, "cleared", "cleared", ["n4", "n5"]),
    ("n[3-4]", 7.1, 7.3, "cleared", "cleared", ["n3", "n4"]),
    ("n[3-4]", 18.1, 18.3, "cleared", "cleared", ["n3", "n4"]),
    ("n[3-4]", 9.6, 9.9, "not_measured", "in_doubt", ["n3"]),
    ("n[10-12]", 12.1, 12.3, "not_measured", "not_measured", ["n11", "n12"]),
    ("n[10-12]", 1, 12, "not_measured", "not_measured", ["n11", "n12"]),
    ("n[4-5]", 25, 26, "not_measured", "not_measured", ["n4", "n5"]),
    ("n[4-5]", -9, -8, "not_measured", "not_measured", ["n4", "n5"]),
    ("n4,new1", 12.1, 12.3, "not_measured", "not_measured", ["new1"]),
])
def test_a_verdict_names_the_nodes_that_it_rests_on(cluster, nodes, since, until, verdict, key, named):
    answer = why(cluster, nodes, since, until)
    assert (answer["verdict"], answer[key]) == (verdict, named)
    assert [incident["culprit"] for incident in answer["incidents"]] == ["n3"] * (verdict == "at_fault")


def test_a_slow_node_is_not_cleared_for_want_of_judging(cluster, site):
    site.run("import", "--no-judge", cluster.folder / "samples.csv")
    answer = why(site, "n[1-7]", 13.1, 13.3)
    assert (answer["verdict"], answer["in_doubt"]) == ("not_measured", ["n3"])
    site.run("rejudge")
    assert why(site, "n[1-7]", 13.1, 13.3)["at_fault"] == ["n3"]


def test_people_get_the_fault_the_change_and_what_to_do_next(cluster):
    shown = cluster.run("why", "--nodes", "n[1-7]", "--since", at(12.1), "--until", at(12.3), status=1).stdout
    for words in ("at fault, on n3", "reseated", "Measured well n[1-2,4-7]", "plumbline incidents "):
        assert words in shown
    assert "plumbline verify 'n[11-12]'" in cluster.run("why", "--nodes", "n[10-12]", "--since", at(12),
                                                        "--until", at(13)).stdout


@pytest.mark.parametrize("switch, under, job, blamed", [
    ("leaf1", 2, "n[1-2]", True), ("leaf1", 2, "n[2-3]", True), ("leaf1", 2, "n1", False),
    ("leaf1", 2, "n[3-8]", False), ("pod1", 4, "n[1-2]", False), ("pod1", 4, "n[2-3]", True),
    ("pod1", 4, "n[4-5]", True), ("core", 8, "n[1-4]", False), ("core", 8, "n[4-5]", True),
])
def test_a_switch_is_at_fault_only_for_jobs_that_cross_it(site, switch, under, job, blamed):
    site.write("topology.conf", "".join(f"SwitchName=leaf{i} Nodes=n[{2 * i - 1}-{2 * i}]\n" for i in range(1, 5))
               + "SwitchName=pod1 Switches=leaf[1-2]\nSwitchName=pod2 Switches=leaf[3-4]\n"
                 "SwitchName=core Switches=pod[1-2]\n")
    site.configure({"cluster": {"topology": "topology.conf"}})
    open_incident(site, "other", severity="info", nodes=NODES[:8])
    open_incident(site, switch, scope="switch", nodes=NODES[:under])
    assert (site.json("why", "--nodes", job, "--since", "1h")["verdict"] == "at_fault") == blamed


def test_a_link_that_trained_down_is_a_change_for_the_nodes_under_it(site):
    fabric = Fabric(nodes=8, per_leaf=4)
    site.run("import", site.write("facts.csv", "time,node,fact,value\n" + "".join(
        f"{at(0)},{node},kernel,6.1\n" for node in NODES[:8])))
    for day in (1, 2):
        site.run("import", site.write("cables", fabric.ibnetdiscover()), "--time", at(day))
        fabric.set_rate("s1", 5, "1xEDR")
    (change,) = why(site, "n[4-5]", 3, 4)["changes"]
    assert [change[key] for key in ("fact", "from", "to", "nodes")] == [
        "s1:5--spine1:1.rate", "4xEDR", "1xEDR", "n[1-4]"]
    assert why(site, "n[5-8]", 3, 4)["changes"] == []
    assert site.json("changes", "--switch", "s1")["changes"] == [change]


def slurm_line(job, user, state, since, until, nodes, name="solver"):
    since, until = (time if isinstance(time, str) else at(time)[:-1] for time in (since, until))
    return f"{job}|{user}|{state}|{since}|{until}|{nodes}|{name}\n"


def list_as(site, program, text):
    site.shadow(program, f"cat {site.write(f'{program}.txt', text)}")


def test_an_arrays_tasks_are_each_held_to_their_own_time(cluster):
    list_as(cluster, "sacct", slurm_line("7_1", "u1", "COMPLETED", 7, 7.2, "n3")
            + slurm_line("7_2", "u1", "COMPLETED", 12, 12.2, "n4")
            + slurm_line("7_[3-9]", "u1", "CANCELLED by 0", "None", 12.2, "None assigned"))
    answer = cluster.json("why", 7, status=0)
    assert (answer["job"], answer["verdict"], answer["nodes"]) == ("7", "cleared", ["n3", "n4"])


def test_an_incident_lists_the_jobs_that_it_slowed_and_their_users(cluster):
    list_as(cluster, "sacct", slurm_line(1, "u1", "COMPLETED", 9, 11, "n[1-4]")
            + slurm_line(2, "u2", "TIMEOUT", 11, 11.5, "n[2-3]") + slurm_line(3, "u1", "FAILED", 12, 12.25, "n3")
            + slurm_line(4, "u2", "COMPLETED", 11, 12, "n[4-9]") + slurm_line(5, "u2", "COMPLETED", 1, 2, "n3")
            + slurm_line(6, "plumbline", "COMPLETED", 11, 11.1, "n3", "plumbline-abc"))
    (incident,) = cluster.json("incidents", "--all", "--nodes", "n3", "--since", at(11), "--until", at(12))["incidents"]
    answer = cluster.json("incidents", incident["id"], "--jobs")
    assert [(job["job"], job["node_hours"]) for job in answer["jobs"]] == [("1", 96), ("2", 24), ("3", 6)]
    assert answer["users"] == [{"user": "u1", "jobs": 2, "node_hours": 102},
                               {"user": "u2", "jobs": 1, "node_hours": 24}]
    assert "3 jobs on the culprit" in cluster.run("incidents", incident["id"], "--jobs").stdout


@pytest.mark.parametrize("family, state, start, end", [
    ("pbs", "F", "stime", "obittime"), ("pbs", "F", "stime", "mtime"),
    ("torque", "C", "start_time", "comp_time")])
def test_pbs_and_torque_give_a_jobs_nodes_and_times(cluster, family, state, start, end):
    list_as(cluster, "qstat", f"""Job Id: 12.head
    Job_Name = solver
    Job_Owner = u1@login1
    job_state = {state}
    exec_host = n2/0*48+n3/0*48+n
\t3/1*48+n4/0-3,7
    {end} = {at(12.25, "%a %b %e %T %Y")}
    {start} = {at(8, "%a %b %e %T %Y")}
""")
    cluster.configure(CONFIG | {"cluster": {"scheduler": family}})
    try:
        answer = cluster.json("why", "12.head", status=1)
    finally:
        cluster.configure(CONFIG)
    assert (answer["user"], answer["hostlist"], answer["since"], answer["until"]) == ("u1", "n[2-4]", at(8), at(12.25))


@pytest.mark.parametrize("args, words", [
    (["why"], "a job's id, or --nodes and --since"),
    (["why", "--nodes", "n1"], "--since"),
    (["why", "12", "--since", "1d"], "its own nodes and times"),
    (["why", "n1"], "is no job id"),
    (["why", "1,2"], "is no job id"),
    (["why", "12"], "cluster.scheduler is direct"),
    (["incidents", "--jobs"], "give its id"),
])
def test_a_bad_question_gets_one_clear_sentence(site, args, words):
    site.configure({"cluster": {"scheduler": "direct"}})
    assert words in site.refuses(*args)
