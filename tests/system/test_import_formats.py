"""Benchmarks' output, as the tools print it and as job logs mangle it."""

import os
import shutil

import pytest

from support.exports import exported, only
from support.site import ROOT, Site

FIXTURES = ROOT / "tests/fixtures/benchmarks"
LATENCY = "# OSU MPI Latency Test v5.8\n# Size          Latency (us)\n"
ROWS = "1     101.71\n2     102.72\n4     103.75\n"


def load(site, *args, **options):
    return site.run("import", "--no-judge", *args, **options).stdout


def values(site):
    return [(row.get("bytes"), row.get("value")) for row in exported(site)]


@pytest.fixture(scope="module")
def fixtures(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("formats"))
    load(site, *FIXTURES.glob("*.txt"), *FIXTURES.glob("*.log"))
    return exported(site)


# Which row: check, metric, bytes, variant; and what it holds.
EXPECTED = [
    ("osu_latency", "latency", 8, None, dict(value=0.30, p99=0.42, unit="us", ranks="2", better="lower")),
    ("osu_latency", "latency_p90", 8, "mpi_double", dict(value=0.32, better="neither")),
    ("osu_bw", "bandwidth", 1048576, None, dict(value=6090.59, unit="MB/s", better="higher")),
    ("osu_mbw_mr", "message_rate", 8, None, dict(value=7593176.57, unit="Messages/s", ranks="2")),
    ("osu_barrier", "latency", None, None, dict(value=0.42, min=0.42, max=0.42)),
    ("osu_iallreduce", "latency", 4, None, dict(value=7.10, min=7.04, max=7.16)),
    ("osu_iallreduce", "total", 4, None, dict(value=16.94)),
    ("osu_iallreduce", "post", 4, None, dict(value=0.82)),
    ("osu_iallreduce", "overlap", 4, None, dict(value=27.79, unit="%", better="higher")),
    ("PingPong", "bandwidth", 524288, None, dict(value=37711.84, time="2025-03-04T20:51:16Z")),
    ("PingPong", "bandwidth", 8, None, dict(value=3.81 * 1.048576, time="2015-02-02T09:15:00Z")),
    ("Sendrecv", "latency", 524288, None, dict(value=27.28, min=27.22, max=27.34, ranks="2")),
    ("Barrier", "latency", None, None, dict(value=0.23)),
    ("Multi-Bcast", "latency", 64, None, dict(value=3.5, ranks="4")),
    ("Iallreduce", "overlap", 0, None, dict(value=1.19, unit="%")),
    ("all_gather_perf", "bus_bandwidth", 1048576, None, dict(value=7500, ranks="4", nodes="gpu[01-02]")),
    ("all_gather_perf", "in_place_latency", 1048576, "half", dict(value=108)),
    ("all_gather_perf", "latency", 2097152, None, dict(value=None, outcome="corrupt")),
    ("ib_write_bw", "bandwidth", 65536, None, dict(value=11534.336, max=11639.1936, unit="MB/s")),
    ("ib_write_bw", "message_rate", 65536, None, dict(value=0.176, unit="Mpps", better="higher")),
    ("ib_read_bw", "bandwidth", 65536, "bidirectional", dict(value=23000, max=None)),
    ("ib_send_lat", "latency", 2, None, dict(value=1.04, min=0.98, p99=1.21, max=4.10)),
    ("ib_send_lat", "latency_typical", 2, None, dict(value=1.02)),
    ("ib_write_lat", "latency", 2, None, dict(value=1.36, min=1.31)),
    ("fi_pingpong", "latency", 65536, None, dict(value=1300.55, unit="us")),
    ("fi_rdm_tagged_bw", "bandwidth", 1536, None, dict(value=3072)),
    ("stream", "triad_bandwidth", None, None, dict(value=96000, threads="8")),
    ("stream", "copy_time", None, None, dict(value=2100, min=2000, max=2300, unit="us")),
    ("stream", "triad_bandwidth", None, "cuda", dict(value=500 * 1073.741824)),
    ("gpcnet", "rr_two_sided_lat", 8, None, dict(value=1.7, p99=2.9, unit="us", ranks="64", node_count="8")),
    ("gpcnet", "multiple_alltoall", 4096, None, dict(value=1000 * 1.048576, better="higher")),
    ("gpcnet_load", "rr_two_sided_lat", 8, None, dict(value=1.8, min=1.2, max=30.5)),
    ("gpcnet_load", "rr_two_sided_lat", 8, "congested", dict(value=5.4)),
    ("iperf3", "bandwidth", None, "100Mbps", dict(value=100590971.091785 / 8e6, node="n1", peer="n2",
                                                  time="2025-03-04T11:18:05Z")),
    ("ib-loopback", "ib_write_bw", 8388608, None, dict(value=23500, node="gpu01", rail="1")),
    ("nccl-bw", "allreduce_time", 1048576, "nvlink", dict(value=41.5, unit="us", better="lower")),
    ("nccl-bw", "allreduce_busbw", 8, "nvlink", dict(value=0, better="neither")),
    ("ib-traffic", "ib_write_bw_cpu-to-cpu", 65536, None, dict(value=22100, node="gpu02", peer="gpu01")),
    ("Ring", "latency", None, "size=8", dict(value=1.52, stack="elm:mc+gnu", nodes="n[1-2]", run="91", ranks="2")),
    ("Ring", "rate", None, "size=8", dict(value=None, outcome="crashed")),
    ("OldRing", "rate", None, None, dict(value=11500, stack="elm:mc+gnu", nodes="n[3-4]", time="2021-05-03T06:10:00Z")),
    ("HaloTest", "step", None, None, dict(value=1500, ranks="8", stack="elm:mc+gnu", time="2021-05-03T06:00:00Z")),
    ("HaloTest", "rate", None, None, dict(value=2250, unit="MB/s", run="85")),
]


@pytest.mark.parametrize("check, metric, size, variant, cells", EXPECTED)
def test_each_tools_columns_and_units(fixtures, check, metric, size, variant, cells):
    row = only(fixtures, check=check, metric=metric, bytes=size, variant=variant)
    assert {name: row.get(name) for name in cells} == pytest.approx(cells)


def test_a_perflog_gives_each_variable_and_no_reference(fixtures):
    rows = [row for row in fixtures if row["check"] == "Solver"]
    assert [(row["metric"], row.get("value"), row["outcome"]) for row in rows] == [
        ("copy", 41000.5, "ok"), ("solve", 12.5e6, "ok"), ("copy", 40800, "ok"), ("solve", None, "crashed")]
    assert {(row["variant"], row["stack"], row["nodes"]) for row in rows} == {("order=4", "elm:mc+gnu", "n[1-2]")}


def test_every_osu_title_gives_its_programs_name(site):
    titles = dict(line.split(" ", 1) for line in (FIXTURES / "osu_titles.list").read_text().splitlines())
    load(site, "-", input="".join(f"{title}\n# Size  Latency (us)\n8  1.50\n" for title in titles.values()))
    assert {row["check"] for row in exported(site)} == set(titles)


def test_one_log_of_all_tools_gives_what_they_give_apart(site, fixtures):
    paths = sorted(FIXTURES.glob("*.txt")) + sorted(FIXTURES.glob("*.log"))
    load(site, "-", input="Job 17 starts, on 2 nodes\n".join(path.read_text() for path in paths) + "done, at last\n")

    def undated(rows):
        return sorted(repr({**row, "time": None, "run": row["run"].split("-")[0]}) for row in rows)

    assert undated(exported(site)) == undated(fixtures)


@pytest.mark.parametrize("change", [
    lambda line: " 0: " + line,
    lambda line: "[1,0]<stdout>:" + line,
    lambda line: "[0] " + line,
    lambda line: "\x1b[32m" + line + "\x1b[0m",
    lambda line: line + "\r",
    lambda line: line.replace(" ", "\u00a0"),
    lambda line: " ".join(line.split()),
    lambda line: line.replace(".7", ",7"),
    lambda line: line + "\n[1700000000.1] [n1:42:0] ucp_context.c:100 UCX WARN 2 devices\n6.5s: note\n",
    lambda line: line + "\n# WARNING: few huge pages\nSize of the cache is unknown\nplease tell us\n",
], ids="srun openmpi hydra colour crlf no-break squeezed locale warnings remarks".split())
def test_what_launchers_and_terminals_add_changes_nothing(site, change):
    load(site, "-", input="\n".join(map(change, (LATENCY + ROWS).splitlines())))
    assert values(site) == [("1", 101.71), ("2", 102.72), ("4", 103.75)]


@pytest.mark.parametrize("tail, words", [
    ("8     104.1", "line 6: the row is cut short"),
    ("8     1", "line 6: the row is cut short"),
    ("8     104.[n1:42] warning\n11\n", "line 6: the row is cut short or mixed"),
    ("2     55.00\n", "line 6: the row does not belong"),
    ("4     55.00\n", "line 6: the row repeats the size"),
    ("8     -nan\n", "line 6: its latency is no number"),
    ("slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2025-01-01T00:00:00 ***\n", "line 6: a run died"),
])
def test_a_run_that_dies_midway_keeps_its_whole_rows_and_says_so(site, tail, words):
    assert words in load(site, "-", input=LATENCY + ROWS + tail)
    assert sorted(values(site)) == [("1", 101.71), ("2", 102.72), ("4", 103.75)]


def test_a_table_without_rows_is_a_crash(site):
    assert "has no rows" in load(site, "-", input=LATENCY + "Segmentation fault\n")
    assert [(row["check"], row["outcome"], row.get("value")) for row in exported(site)] == [
        ("osu_latency", "crashed", None)]


def test_rows_that_do_not_fit_their_header_are_refused_and_are_no_crash(site):
    said = site.refuses("import", "-", input=LATENCY + "8  1.50  1.70\n")
    assert "line 3: the row does not fit the header on line 2" in said


@pytest.mark.parametrize("name, old, new", [
    ("osu_latency_types.txt", "Pass", "Fail"),
    ("typed_stream.txt", "Solution Validates", "Failed Validation on array a[]"),
])
def test_failed_validation_is_corrupt(site, name, old, new):
    load(site, "-", input=(FIXTURES / name).read_text().replace(old, new))
    assert {(row["outcome"], row.get("value")) for row in exported(site)} == {("corrupt", None)}


@pytest.mark.parametrize("printed, stored", [("4000.00", 4194.304), ("4194.30", 4194.30)])
def test_imb_without_its_banner_shows_its_megabyte_by_arithmetic(site, printed, stored):
    load(site, "-", input=f"# Benchmarking PingPong\n#bytes #repetitions t[usec] Mbytes/sec\n"
                          f"1048576 40 250.00 {printed}\n")
    assert only(exported(site), metric="bandwidth")["value"] == stored


def test_a_server_and_its_client_in_one_stream_count_once(site):
    load(site, "-", input="".join(2 * line for line in (FIXTURES / "typed_perftest.txt").open()))
    assert only(exported(site), check="ib_write_bw", metric="bandwidth")["outcome"] == "ok"


def perftest(device, connection, *rates):
    return (f"RDMA_Write BW Test\n Dual-port : OFF\t\tDevice : {device}\n"
            f" Connection type : {connection}\t\tUsing SRQ : OFF\n"
            " #bytes  #iterations  BW average[Gb/sec]\n" + "".join(f" 65536  1000  {rate:.2f}\n" for rate in rates))


def test_perftests_device_is_the_rail_and_its_connection_the_variant(site):
    load(site, "-", input=perftest("mlx5_0", "RC", 200) + perftest("mlx5_bond_0", "UD", 20))
    assert {(row["rail"], row.get("variant"), row["value"]) for row in exported(site)} == {
        ("mlx5_0", None, 25000), ("mlx5_bond_0", "ud", 2500)}


def test_perftest_that_runs_on_gives_a_launch_for_each_row(site):
    for added in (4, 0):
        assert f"Added {added} samples" in load(site, "-", input=perftest("mlx5_0", "RC", 200, 96, 200, 8))
    assert sorted(row["value"] for row in exported(site)) == [1000, 12000, 25000, 25000]
    assert len({row["run"] for row in exported(site)}) == 4


@pytest.mark.parametrize("rows, outcomes", [(ROWS, 3 * ["ok"]), ("", ["crashed"])])
@pytest.mark.parametrize("header", ["# my own ring test\n# bytes  MB/s", "Size  Time(ms)", "# Size [B]  Joules"])
def test_another_programs_header_ends_the_table(site, rows, outcomes, header):
    assert "of no known program" in load(site, "-", input=f"{LATENCY}{rows}\n{header}\n1024  812.5\n")
    assert [row["outcome"] for row in exported(site)] == outcomes


@pytest.mark.parametrize("title, check", [("# MPI Bandwidth Test\n", "mpi_bandwidth"), ("", "osu")])
def test_a_title_does_not_pass_to_the_next_programs_table(site, title, check):
    load(site, "-", input="# OSU MPI Bandwidth Test v5.6\n# Size  Bandwidth (MB/s)\n1024  11250.31\n"
                          f"{title}# Size [B]  Bandwidth [MB/s]\n1024  1250.12\n")
    assert {row["check"]: row["value"] for row in exported(site)} == {"osu_bw": 11250.31, check: 1250.12}


def test_an_unknown_column_is_kept_if_it_has_a_unit(site):
    said = load(site, "-", input="# OSU MPI Latency Test v9\n# Size  Latency (us)  Jitter (ns)  Mood\n8  1.5  20  ok\n")
    assert '"Mood" was left out' in said
    assert only(exported(site), metric="jitter")["value"] == 0.02


def test_an_echoed_command_gives_the_next_collective_its_ranks(site):
    commands = ["+ mpirun -np 16 ./osu_allreduce", "$ srun -N2 -n64 osu_allreduce -m 8", "again"]
    table = "# OSU MPI Allreduce Latency Test v7.5\n# Size  Avg Latency(us)\n"
    load(site, "-", input="".join(f"{command}\n{table}8  {us}\n" for us, command in enumerate(commands, 1)))
    assert {row["value"]: row.get("ranks") for row in exported(site)} == {1: "16", 2: "64", 3: None}


def test_a_tools_local_time_is_the_hosts(site):
    site.env["TZ"] = "EET-2"
    assert "no zone" in load(site, FIXTURES / "typed_imb3.txt")
    assert {row["time"] for row in exported(site)} == {"2015-02-02T07:15:00Z"}


def test_options_supply_what_the_output_lacks(site):
    load(site, "-", "--time", "2025-01-02", "--nodes", "n[1-2]", "--stack", "mvapich", "--variant", "roce",
         "--check", "mine", input="# Size  Latency (us)\n8  1.50\n")
    only(exported(site), time="2025-01-02T00:00:00Z", node="n1", peer="n2", stack="mvapich", variant="roce",
         check="mine")


def test_undated_output_takes_the_files_time_and_a_copy_adds_nothing(site):
    path = site.write("logs/a.txt", LATENCY + ROWS)
    os.utime(path, (1700000000, 1700000000))
    assert "modification time" in load(site, path)
    shutil.copy(path, site.folder / "logs/b.txt")
    assert "Added 0 samples" in load(site, "logs")
    assert "Added 0 samples" in load(site, "-", input=LATENCY + ROWS)
    assert [row["time"] for row in exported(site)] == 3 * ["2023-11-14T22:13:20Z"]


def test_a_repeat_with_the_same_age_adds_nothing(site):
    site.write("long.txt", LATENCY + ROWS)
    site.write("short.txt", LATENCY + "8  1.35\n")
    for age, added in (("7d", 4), ("7d", 0), ("3d", 4)):
        assert f"Added {added} samples" in load(site, "long.txt", "short.txt", "--time", age)


def test_launches_that_happen_to_print_the_same_short_number_all_count(site):
    for night in (1, 2):
        os.utime(site.write(f"logs/{night}/out", 2 * (LATENCY + "8  1.35\n")), (10**9, 10**9))
    assert "Added 4 samples" in load(site, "logs")
    assert "Added 0 samples" in load(site, "logs")


def test_a_folder_may_hold_anything_but_a_named_file_may_not(site):
    site.write("logs/osu.txt", LATENCY + ROWS)
    site.write("logs/job.sh", "mpirun osu_latency\n")
    site.write("logs/.git/old.txt", LATENCY + "1  9.99\n")
    (site.folder / "logs/old.xz").write_bytes(b"\xfd7zXZ\0")
    said = load(site, "logs")
    assert "job.sh: skipped" in said and "xzcat" in said and "Added 3 samples" in said
    assert "job.sh: it is in no format" in site.refuses("import", "logs/job.sh")


@pytest.mark.parametrize("line", ["Parameter | Value | Unit", "Time | Metric | Value | Unit"])
def test_a_line_like_a_csv_header_hides_no_table(site, line):
    assert "Added 3 samples" in load(site, "-", input=f"{line}\n{LATENCY}{ROWS}")


def test_another_kind_of_csv_is_passed_over_in_a_folder_but_samples_without_a_unit_are_not(site):
    site.write("logs/osu.txt", LATENCY + ROWS)
    site.write("logs/series.csv", "time,value\n1,2\n")
    assert 'series.csv: skipped: line 1: the header has no column "check"' in load(site, "logs")
    site.write("logs/samples.csv", "time,check,metric,value\n2025-03-01,c,m,2\n")
    assert 'no column "unit"' in site.refuses("import", "logs")
