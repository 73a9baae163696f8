"""The maintenance gate, inside a real reservation, on shaped links."""

import pytest

from support.lab import NODES
from support.site import SOAK, wait_for

# Only bandwidth on a shaped link is steady enough here to be held to a threshold, and four nodes
# on shared cores lose a tenth of that to any other process.
CHECKS = {"pairs": {"pattern": ["bandwidth:1MiB"], "layout": "pairs", "rounds": 3, "sensitivity": "20%",
                    "args": ["--window", "1", "--time-cap", "0.1"]}}


@pytest.fixture
def maintenance(lab, site):
    site.configure(lab.config(cluster={"poll_every": "200ms"}, builtin_checks=False, checks=CHECKS))
    for node in NODES:
        lab.shape(node, "1gbit")
    lab.slurm("scontrol", "create", "reservation", "ReservationName=maint", "StartTime=now", "Duration=30",
              "Users=root", "Flags=MAINT,IGNORE_JOBS", "Nodes=ALL")
    wait_for(lambda: "idle" not in lab.slurm("sinfo", "-h", "-o", "%T"), "the reservation to begin")
    yield lab
    lab.slurm("scancel", "--user=root")
    wait_for(lambda: not lab.jobs("PENDING,RUNNING,COMPLETING"), "the jobs to end")
    lab.slurm("scontrol", "delete", "ReservationName=maint")


def verify(site, nodes, *args, status):
    return site.json("verify", nodes, "--reservation", "maint", *args, status=status)


def lists(answer):
    return answer["pass"], answer["fail"], answer["untested"]


def test_a_healthy_cluster_passes_and_fails_once_all_of_it_is_slowed(maintenance, site):
    site.run("pause")
    assert lists(verify(site, "n[1-4]", status=0)) == ("n[1-4]", "", "")
    assert site.sql("SELECT pairing, node_count FROM jobs ORDER BY id DESC LIMIT 1") == [("across", 4)]

    mark = site.run("mark", "new firmware").stdout.strip()
    for node in NODES:
        maintenance.shape(node, "500mbit")
    answer = verify(site, "n[1-4]", "--against", mark, status=1)
    assert lists(answer) == ("", "n[1-4]", "")
    (line,) = answer["fail_reasons"]
    assert "worse than before the mark" in line["reason"]


@pytest.mark.skipif(not SOAK, reason="test_verify_resume.py fails a slowed node too")
def test_exactly_the_slowed_node_fails(maintenance, site):
    maintenance.shape("n2", "200mbit")
    printed = site.run("verify", "n[1-4]", "--reservation", "maint", status=1).stdout
    assert printed.startswith("pass:     n[1,3-4]\nfail:     n2\n  n2: pairs 1 MiB bandwidth"), printed
    assert "untested: -\n" in printed


def test_a_slow_uplink_is_blamed_on_the_switches(maintenance, site):
    maintenance.on("switch", "ip", "-batch", "-", input=(
        "link add br1 up type bridge\nlink add up0 type veth peer name up1\nlink set up0 master br0 up\n"
        "link set up1 master br1 up\nlink set v-n3 master br1\nlink set v-n4 master br1\n"))
    try:
        for end in ("up0", "up1"):
            maintenance.on("switch", "tc", "qdisc", "add", "dev", end, "root", "tbf", "rate", "200mbit",
                           "burst", "128kb", "latency", "20ms")
        answer = verify(site, "n[1-4]", status=1)
    finally:
        maintenance.on("switch", "ip", "-batch", "-",
                       input="link set v-n3 master br0\nlink set v-n4 master br0\nlink del up0\nlink del br1\n")
    assert lists(answer) == ("", "", "n[1-4]")
    assert [line["switch"] for line in answer["switch_reasons"]] == ["s1", "s2"]
    assert "paths within switch s1 are normal" in site.run("requests", 1).stdout


def test_nodes_that_are_down_or_drained_are_untested(maintenance, site):
    maintenance.slurm("scontrol", "update", "NodeName=n4", "State=DOWN", "Reason=no power")
    answer = verify(site, "n[1-4]", status=1)
    assert lists(answer) == ("n[1-3]", "", "n4")
    assert answer["untested_reasons"] == [{"nodes": "n4", "reason": "down (no power)"}]

    maintenance.drain("n3", "new cable")
    answer = verify(site, "n3", status=1)
    assert answer["jobs"] == []
    assert "verify --resume" in answer["untested_reasons"][0]["reason"]

    answer = verify(site, "n2", "--partner", "n1", status=0)
    assert lists(answer) == ("n2", "", "")


def test_the_ports_rate_and_a_missed_roll_out_need_no_history(maintenance, site):
    for node in NODES:
        adapter = f"roots/{node}/sys/class/infiniband/mlx5_0"
        site.write(f"{adapter}/fw_ver", "28.39.1002\n" if node == "n4" else "28.40.1000\n")
        for name, value in {"rate": "100 Gb/sec (4X EDR)", "state": "4: ACTIVE"}.items():
            site.write(f"{adapter}/ports/1/{name}", f"{value}\n")
    pairs = {**CHECKS["pairs"], "contrasts": {"port": {"against": "port-rate", "at_least": "15%"}}}
    pairs["args"] = [*pairs["args"], "--root", f"{site.folder}/roots/%h"]
    site.configure(maintenance.config(builtin_checks=False, checks={"pairs": pairs}))
    answer = verify(site, "n[1-4]", status=1)
    assert lists(answer) == ("", "n[1-4]", "")
    assert "against 12500 MB/s" in answer["fail_reasons"][0]["reason"]
    assert answer["missed_rollout_reasons"] == [
        {"nodes": "n4", "reason": "mlx5_0.firmware is 28.39.1002, where 3 others have 28.40.1000"}]


def test_a_request_keeps_to_its_own_reservation(maintenance, site):
    maintenance.slurm("scontrol", "update", "ReservationName=maint", "Nodes=n[1-2]")
    maintenance.slurm("scontrol", "create", "reservation", "ReservationName=theirs", "StartTime=now", "Duration=30",
                      "Users=root", "Flags=MAINT", "Nodes=n[3-4]")
    try:
        assert site.json("run", "--reservation", "maint", status=0)["measured"] == "n[1-2]"
        answer = verify(site, "n[1,3]", status=1)
        assert {"nodes": "n3", "reason": "not in the reservation maint"} in answer["untested_reasons"]
        assert {(job["state"], job["nodes"]) for job in site.json("jobs")["jobs"]} == {("done", "n[1-2]")}

        assert "no reservation mant; Slurm lists maint, theirs" in site.refuses("run", "--reservation", "mant")
        site.run("pause")
        request = site.serve().post("run", reservation="mant")["request"]
        wait_for(lambda: "no reservation mant" in site.run("requests", request).stdout, "the daemon to refuse it too")
    finally:
        maintenance.slurm("scontrol", "delete", "ReservationName=theirs")
