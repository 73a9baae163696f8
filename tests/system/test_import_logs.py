"""Logs as sites keep them: nodes, dates and settings from around the results, crashes, and gzip."""

import datetime
import gzip
import itertools
import os
import pty
import random
import re
import subprocess

import pytest

from support.exports import exported, only
from support.site import ROOT

FIXTURES = ROOT / "tests/fixtures/benchmarks"
HEADER = "# OSU MPI Latency Test v7.5\n# Size  Avg Latency(us)\n"


def latency(us=1.61):
    return f"{HEADER}8  {us:.2f}\n1048576  {31.7 * us:.2f}\n"


def load(site, *args, **options):
    return site.run("import", "--no-judge", *args, **options).stdout


def cells(site, *names):
    return [tuple(row.get(name) for name in names) for row in exported(site) if row.get("bytes") in ("8", None)]


def test_each_spelling_of_a_date_line_dates_the_table_below(site):
    lines = ["Sat Mar  {} 02:00:00 UTC 2025", "Sat Mar  {} 03:00:00 CET 2025", "Sat 0{} Mar 2025 11:00:00 AM JST",
             "Sat Mar  {} 07:00:00 AM +05 2025", "=== 2025-03-0{}T04:00:00+02:00 ===",
             "Job 17 started at 2025-03-0{} 02:00:00", "# Date: Sat, 0{} Mar 2025 03:00:00 +0100",
             "Start time: 1741399200"]
    noise = "Build date: 2019-01-01\n1741000000\n"
    load(site, "-", input="".join(f"{line.format(day)}\n{noise}{latency(day)}" for day, line in enumerate(lines, 1)))
    assert cells(site, "time", "value") == [(f"2025-03-0{day}T02:00:00Z", day) for day in range(1, 9)]


def test_results_above_a_logs_first_date_are_not_its_latest(site):
    load(site, "-", input=f"{latency(1)}2025-03-01 02:00\n{latency(2)}2025-03-02 02:00\n{latency(3)}")
    assert [time[:10] for time, in cells(site, "time")] == ["2025-03-01", "2025-03-01", "2025-03-02"]


def test_commands_and_lines_about_nodes_give_the_next_launch_its_place(site):
    cases = [
        ("+ mpirun -np 2 -host b1,a1 osu_latency", ("b1", "a1", "2")),
        ("$ /opt/bin/mpiexec -n 2 --host a1:1,b1:1 ./pt2pt/osu_latency -m 8", ("a1", "b1", "2")),
        ("srun --nodelist=cn[01-02] -n2 osu_latency", ("cn01", "cn02", "2")),
        ("mpirun -H a1,a1 osu_latency", ("a1", "a1", "1")),
        ("srun -n2 -N1 osu_latency", (None, None, "1")),
        ("mpirun -np 2 -N 1 osu_latency", (None, None, "2")),
        ("mpirun -host $A,$B osu_latency", (None, None, None)),
        ("Excluded nodes: c1 c2", (None, None, None)),
        ("Running on host c1", (None, None, None)),
        ("SLURM_JOB_NODELIST=c[1-8]", (None, None, None)),
        ("Testing between gpu-1 and gpu-2", ("gpu-1", "gpu-2", "2")),
        ("once more", ("gpu-1", "gpu-2", "2")),
        ("srun -N1 -n2 osu_latency", (None, None, "1")),
    ]
    load(site, "-", input="".join(f"{line}\n{latency(us)}" for us, (line, _) in enumerate(cases, 1)))
    assert [row[1:] for row in sorted(cells(site, "value", "node", "peer", "node_count"))] == [c for _, c in cases]


def test_a_pair_is_not_taken_for_the_nodes_of_a_collective_after_it(site):
    load(site, "-", input=f"Next pair of nodes: a1 a2\n{latency(1)}{latency(2).replace('MPI', 'MPI Allreduce')}")
    assert sorted(cells(site, "value", "node", "nodes")) == [(1, "a1", None), (2, None, None)]


def test_options_go_before_the_log_but_never_join_one_node_with_two(site):
    load(site, "-", "--nodes", "x1,x2", "--time", "2025-01-02",
         input=f"2025-03-01\nmpirun -H a1,a2 osu_latency\n{latency(1)}srun -N1 osu_latency\n{latency(2)}")
    assert set(cells(site, "time", "node", "node_count")) == {
        ("2025-01-02T00:00:00Z", "x1", "2"), ("2025-01-02T00:00:00Z", None, "1")}


def test_lines_of_many_hosts_may_be_mixed_in_any_order(site):
    rng = random.Random(1)
    queues = {f"cn{n}": latency(n).splitlines() for n in range(1, 9)}
    turns = [host for host, lines in queues.items() for _ in lines]
    rng.shuffle(turns)
    load(site, "-", input="".join(f"[2025-03-01 02:00:00] {host}: {queues[host].pop(0)}\n" for host in turns))
    assert sorted(cells(site, "node", "value", "time")) == [(f"cn{n}", n, "2025-03-01T02:00:00Z") for n in range(1, 9)]


@pytest.mark.parametrize("pattern, path, expected", [
    (None, "2025-03-01/cn01_to_cn02_osu.log", dict(node="cn01", peer="cn02", time="2025-03-01T00:00:00Z")),
    (None, "osu-cn07-cn02-20250301-0230.out", dict(node="cn07", peer="cn02", time="2025-03-01T02:30:00Z")),
    (None, "np16_np32/slurm-20250301.out", dict(node=None, time="2001-09-09T01:46:40Z")),
    ("{date}/{node}_to_{peer}_*.log", "2025/03/01/elm_to_oak_lat.log",
     dict(node="elm", peer="oak", time="2025-03-01T00:00:00Z")),
    ("{node}-{peer}.{date}_{time}", "r1-gpu-1-r1-gpu-12.20250301_02-30-05",
     dict(node="r1-gpu-1", peer="r1-gpu-12", time="2025-03-01T02:30:05Z")),
    ("{stack}/{variant}/{nodes}*", "ompi/roce/cn[01-02].txt", dict(stack="ompi", variant="roce", peer="cn02")),
])
def test_a_path_gives_nodes_and_a_date(site, pattern, path, expected):
    os.utime(site.write(f"logs/{path}", latency()), (10**9, 10**9))
    load(site, "logs", *(["--name-pattern", pattern] if pattern else []))
    only(exported(site), bytes=8, **expected)


def test_any_pair_and_time_come_back_from_the_path_made_of_them(site):
    rng, expected = random.Random(2), set()
    for us in range(1, 41):
        stem = rng.choice(["cn{:03}", "r1-gpu-{}", "nid00{}", "x1000c0s{}b0n0", "n{}.ib"])
        node, peer = (stem.format(number) for number in rng.sample(range(1, 200), 2))
        time = datetime.datetime(2025, 1, 1) + datetime.timedelta(minutes=rng.randrange(500000))
        date = time.strftime(rng.choice(["%Y-%m-%dT%H:%M", "%Y%m%d_%H%M%S", "%Y/%m/%d-%H-%M"]))
        site.write(f"logs/{date}/lat_{node}-{peer}_{us}.log", latency(us))
        expected.add((node, peer, f"{time.isoformat()}Z"))
    load(site, "logs", "--name-pattern", "{date}/*_{node}-{peer}_*.log")
    assert set(cells(site, "node", "peer", "time")) == expected


@pytest.mark.parametrize("nodes, seconds_apart, slowness", [(6, 0, 3), (6, 600, 3), (32, 20, 1.3), (32, 20, 1)])
def test_one_sweep_of_per_pair_logs_names_its_slow_node_and_no_other(site, nodes, seconds_apart, slowness):
    rng = random.Random(3)
    for turn, pair in enumerate(itertools.combinations(range(1, nodes + 1), 2)):
        us = rng.gauss(1.6, 0.02) * (slowness if 3 in pair else 1)
        path = site.write("logs/cn{:02}_to_cn{:02}_osu_latency.log".format(*pair), latency(us))
        os.utime(path, (0, 1740000000 + turn * seconds_apart))
    said = site.run("import", "logs").stdout
    assert re.findall(r"Stands out .*?: (\S+)", said) == (["cn03"] if slowness > 1 else [])


def test_a_wrong_pattern_is_refused_and_missing_nodes_are_told(site):
    site.write("logs/a.log", latency())
    assert "{host} is none of {node}" in site.refuses("import", "logs", "--name-pattern", "{host}.log")
    assert "a.log: its path does not fit" in site.refuses("import", "logs", "--name-pattern", "{node}_{peer}.log")
    assert "samples have no nodes" in load(site, "logs")


def test_gzip_is_read_with_its_files_date_and_must_be_whole(site):
    packed = gzip.compress(latency(1).encode()) + gzip.compress(latency(2).encode())
    path = site.write("logs/a.log", latency(1) + latency(2))
    os.utime(path, (10**9, 10**9))
    load(site, "logs")
    os.remove(path)
    path = site.folder / "logs/a.log.gz"
    path.write_bytes(packed)
    os.utime(path, (10**9, 10**9))
    assert "Added 0 samples; 4 were stored already" in load(site, "logs")
    path.write_bytes(packed[:-12])
    assert "a.log.gz: its gzip data is cut short" in site.refuses("import", "logs")


def test_crashes_stand_among_the_good_launches_and_raise_no_lasting_incident(site):
    for day in range(1, 13):
        site.run("import", "-", "--time", f"2025-03-{day:02}", input=HEADER if day in (2, 5, 8) else latency(1.6))
    rows = exported(site)
    assert {(row["bytes"], row["better"]) for row in rows} == {("8", "lower"), ("1048576", "lower")}
    assert sum(row["outcome"] == "crashed" for row in rows) == 2 * 3
    assert "No incidents" in site.run("incidents").stdout


def test_a_crash_takes_the_sizes_of_its_own_time_wherever_its_file_comes(site):
    load(site, "-", input=f"2025-03-09\n{HEADER}2025-03-08\n{latency()}2025-01-01\n{HEADER}64  1.71\n")
    assert [row["bytes"] for row in exported(site) if row["outcome"] == "crashed"] == ["1048576", "8"]


def test_crashes_in_several_files_all_count_once_even_when_moved(site):
    for name in ("a/1.log", "a/2.log", "b/1.log", "b/2.log"):
        os.utime(site.write(f"logs/{name}", HEADER), (10**9, 10**9))
    assert "Not judged: 4 crashed launches" in load(site, "logs")
    os.rename(site.folder / "logs", site.folder / "old")
    assert "Added 0 samples" in load(site, "old")
    assert cells(site, "outcome", "better") == 4 * [("crashed", "neither")]


def test_a_rate_that_is_rounded_away_is_kept_and_not_judged_but_a_dead_link_is(site):
    imb = "# Benchmarking PingPong\n#bytes #repetitions t[usec] Mbytes/sec\n0 1000 1.50 0.00\n8 1000 1.51 5.30\n"
    for day in range(1, 5):
        site.run("import", "-", "--time", f"2025-03-0{day}", input=imb)
    assert "No incidents" in site.run("incidents").stdout
    load(site, "-", input="RDMA_Write BW Test\n#bytes #iterations BW average[Gb/sec]\n65536 1000 0.00\n")
    assert {(row["bytes"], row["value"], row["better"]) for row in exported(site, "--metric", "bandwidth")} == {
        ("0", 0, "neither"), ("8", 5.3, "higher"), ("65536", 0, "higher")}


def test_settings_that_a_log_states_keep_unlike_runs_apart(site):
    put = "# OSU MPI_Put Latency Test v7.5\n# Window creation: MPI_Win_{}\n# Synchronization: MPI_Win_{}\n"
    write = ("RDMA_Write BW Test\n Number of qps : {}\n Use ROCm memory : {}\n"
             "#bytes #iterations BW average[Gb/sec]\n8 9 {{}}\n")
    osu = "# Size  Latency (us)\n8  {}\n"
    cases = [
        (put.format("allocate", "flush") + osu, None),
        (put.format("create", "lock/unlock") + osu, "create-lock_unlock"),
        (put.format("allocate", "post/start/complete/wait") + osu, "pscw"),
        ("srun osu_latency H D\n# OSU MPI-CUDA Latency Test v7.5\n" + osu, "H-to-D"),
        ("# OSU MPI Multiple Bandwidth / Message Rate Test\n# [ pairs: 1 ] [ window size: 8 ]\n" + osu, "window8"),
        (write.format(1, "OFF"), None),
        ("initializing CUDA\n" + write.format(1, "OFF"), "cuda"),
        (write.format(4, "ON"), "4qps-rocm"),
    ]
    said = load(site, "-", "--variant", "a", input="".join(text.format(n) for n, (text, _) in enumerate(cases, 1)))
    assert [variant for _, variant in sorted(cells(site, "value", "variant"))] == [
        f"a-{variant}" if variant else "a" for _, variant in cases]
    assert "its variant is a-create-lock_unlock" in said


def test_varied_windows_and_a_header_without_its_tail_values(site):
    load(site, "-", input="# OSU MPI Multiple Bandwidth / Message Rate Test v7.5\n"
                          "# [ pairs: 1 ] [ window size: varied ]\n"
                          "# Uni-directional Bandwidth (MB/sec)\n# Datatype: MPI_CHAR.\n#  1  64\n8  4.00  80.00\n\n"
                          "# Message Rate Profile\n#  1  64\n8  500000.00  10000000.00\n"
                          "# OSU MPI Multi Latency Test v7.5\n# Size  Avg Latency(us)  P50 Tail Lat(us)\n8  0.75\n")
    assert set(cells(site, "metric", "variant", "value")) == {
        ("bandwidth", "window1", 4), ("bandwidth", None, 80), ("message_rate", "window1", 5e5),
        ("message_rate", None, 1e7), ("latency", None, 0.75)}


def nccl(version, rows):
    return (f"# nccl-tests version 2.18.3 nccl-headers={version} nccl-library={version}\n"
            "# Collective test starting: all_reduce_perf\n# nThread 1 nGpus 1\n"
            "# size count type redop root time algbw busbw #wrong timestamp\n"
            + "".join(f"{size} 2 float sum -1 {us} 1.25 1.25 0 2025-03-0{day} 02:00:05\n" for size, us, day in rows))


def test_nccls_cycles_are_launches_and_its_version_is_a_fact(site):
    load(site, "-", input=nccl(22809, [(8, 11, 1), (16, 12, 1), (8, 13, 2), (16, 14, 2)])
         + nccl(23005, [(8, 15, 3), (8, 16, 4)]))
    rows = exported(site, "--metric", "latency")
    assert [(row["time"][9], row["value"]) for row in rows] == list(zip("112234", range(11, 17)))
    assert len({row["run"] for row in rows}) == 4
    assert [(row["time"][9], row["value"]) for row in exported(site, "--facts") if row["fact"] == "nccl.version"] == [
        ("1", "2.28.9"), ("3", "2.30.5")]


def test_mpigraph_gives_each_pair_from_sender_to_receiver(site):
    load(site, FIXTURES / "typed_mpigraph.txt")
    rows = exported(site)
    assert len(rows) == 6 and len({row["run"] for row in rows}) == 1
    assert only(rows, node="n1", peer="n3", bytes=16384)["value"] == 5242.88


def test_iperf3_in_reverse_goes_from_the_server_and_cut_json_is_refused(site):
    text = (FIXTURES / "iperf3.txt").read_text()
    load(site, "-", input=text.replace('"reverse": 0', '"reverse": 1'))
    only(exported(site), node="n2", peer="n1")
    assert "the JSON is cut short" in site.refuses("import", "-", input=text[:-40])


def test_a_perflogs_own_fields_are_never_taken_for_its_result(site):
    line = "2025-03-01T10:00:00Z|reframe 3.9|Solver @elm+gnu|jobid=7|{}|num_tasks_per_node=16|ref=9|units=Gflop/s\n"
    load(site, "-", input=line.format("speed=29.5|sockets=2"))
    assert cells(site, "metric", "value", "unit") == [("speed", 29.5, "Gflop/s")]
    assert "2 of its fields could be the result" in site.refuses("import", "-", input=line.format("a=1.5|b=2.5"))


def test_a_program_that_is_not_read_is_named(site):
    hpcc = ("This is the DARPA/DOE HPC Challenge Benchmark version 1.5.0\n"
            "Function  Rate (GB/s)  Avg time  Min time  Max time\nCopy:  9.1  0.02  0.01  0.03\n")
    assert "HPCC" in site.refuses("import", "-", input=hpcc)


def test_names_that_differ_in_case_or_domain_are_told(site):
    load(site, "-", input="time,check,metric,value,unit,node\n2025-03-01,stream,triad,200,GB/s,cn1\n")
    said = load(site, "-", input="time,check,metric,value,unit,node\n2025-03-02,STREAM,triad,21,GB/s,CN1.example.org\n")
    assert "cn1 and CN1.example.org; stream and STREAM" in said


def test_an_endless_line_is_refused_before_it_is_copied(site):
    importing = subprocess.Popen(site.argv("import", "-"), stdin=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0)
    with pytest.raises(BrokenPipeError):
        for _ in range(4):
            importing.stdin.write(b"x" * 2**20)
    assert b"a line of more than 1 MiB" in importing.communicate()[1]


def test_nodes_in_sets_count_towards_the_limit(site):
    rows = "".join(f"2025-01-01,a,b,1,us,n{i}x[1-250001]\n" for i in range(4))
    assert "may name 1000000 nodes" in site.refuses("import", "-", input="time,check,metric,value,unit,nodes\n" + rows)


def test_export_keeps_escapes_from_a_terminal_but_not_from_a_file(site):
    load(site, "-", input="time,node,fact,value\n2025-01-01,n1,note,a\x1b[2Jb\n")
    screen, terminal = pty.openpty()
    subprocess.run(site.argv("export", "--facts"), stdout=terminal, check=True)
    os.close(terminal)
    with open(screen, "rb", buffering=0) as shown:
        assert b"a [2Jb" in shown.read(4096)
    assert exported(site, "--facts")[0]["value"] == "a\x1b[2Jb"
