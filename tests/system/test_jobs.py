"""Jobs on this host: what becomes of each kind of run, and what a run may count on."""

import os
import uuid
from pathlib import Path

import pytest

from support.jobs import command_check, hide_programs, job, leftovers, only_checks, processes_with, runs, samples
from support.site import PROBE, wait_for

LATENCY = {"pattern": "latency", "sizes": [8], "rounds": 1}


def run_once(site, check, stack=None):
    site.configure(only_checks(it=check) | ({"stacks": {"mine": stack}} if stack else {}))
    site.run("run", "it", status=(0, 1, 2))
    (run,) = runs(site)
    return run


@pytest.mark.parametrize("command, outcome, output", [
    ("echo value 3", "ok", "value 3"),
    ("echo waiting; sleep 600", "timed_out", "waiting"),
    ("echo falling; kill -SEGV $$", "crashed", "falling"),
    ("echo hasty; exit 124", "crashed", "hasty"),
    (r"printf 'junk \377\0\033[2J'", "corrupt", "junk"),
    ("./no-such-program", "not_started", "No such file"),
])
def test_a_run_is_stored_with_its_outcome_and_output(site, command, outcome, output):
    run = run_once(site, command_check(command, timeout="1s" if "sleep" in command else "1m"))
    assert run["outcome"] == outcome
    assert output in (run["stdout"] or run["stderr"])
    assert [(row["outcome"], row["value"]) for row in samples(site)] == [(outcome, "3" if outcome == "ok" else "")]
    shown = site.run("jobs", 1).stdout
    assert output in shown and "\033" not in shown


def test_garbage_from_the_probe_is_stored_as_corrupt(site):
    probe = site.write("probe", "#!/bin/sh\n[ $1 = --identify ] || printf 'junk \\377\\0{\"value\":1'\n", 0o755)
    run = run_once(site, LATENCY, {"probe": str(probe), "launch": "env"})
    assert (run["outcome"], run["stdout"]) == ("corrupt", 'junk ??{"value":1')
    assert not [row for row in samples(site) if row["value"]]


def test_a_run_leaves_no_process_and_no_temporary_file(site):
    name = uuid.uuid4().hex
    site.write(name, "#!/bin/sh\ntrap '' TERM\nwhile :; do sleep 1; done\n", 0o755)
    run = run_once(site, command_check(f"setsid ./{name} & env -i ./{name} & mktemp; sleep 600", timeout="1s"))
    assert run["outcome"] == "timed_out"
    assert not processes_with("cmdline", name)
    assert not Path(run["stdout"].strip()).parent.parent.exists()


def test_the_ranks_of_a_hung_launch_die_with_it(site):
    run = run_once(site, command_check("mpirun -n 2 sleep 600; true", timeout="2s"))
    assert run["outcome"] == "timed_out"
    wait_for(lambda: not leftovers(site), "the job's processes to go", timeout=10)


@pytest.mark.large
def test_gigabytes_from_the_probe_fill_neither_the_spool_nor_the_database(site):
    line = '{"plumbline":1}' + " " * 4000
    probe = site.write("probe", f"#!/bin/sh\n[ $1 = --identify ] || yes '{line}' | head -c 2G\n", 0o755)
    run = run_once(site, LATENCY, {"probe": str(probe), "launch": "env"})
    assert run["outcome"] == "corrupt"
    assert len(run["stdout"]) < 100_000
    assert sum(path.stat().st_size for path in site.state.rglob("*")) < 10_000_000


def test_a_result_at_the_end_of_a_long_log_is_found(site):
    run_once(site, command_check("yes | head -c 30M; yes | head -c 30M >&2; echo value 7"))
    assert [row["value"] for row in samples(site)] == ["7"]


def test_a_command_gets_its_folder_its_stack_and_its_nodes_but_no_secret(site):
    site.env |= {"API_SECRET": "hunter2", "SLURM_JOB_ID": "1"}
    awkward = "a'b \"$(c)\" `d`\n;e"
    check = command_check("pwd; env; echo value 1", variants={"odd": {"env": {"AWKWARD": awkward}}})
    output = run_once(site, check, {"setup": "export FROM_SETUP=yes\ncd /"})["stdout"]
    assert output.startswith(f"{site.folder}\n")
    for line in ("FROM_SETUP=yes", f"PLUMBLINE_NODES={os.uname().nodename.split('.')[0]}", f"AWKWARD={awkward}"):
        assert f"\n{line}\n" in output
    assert "hunter2" not in output and "SLURM_JOB_ID" not in output


def test_a_command_may_call_mpirun(site):
    assert run_once(site, command_check("mpirun -n 2 echo value 1"))["outcome"] == "ok"


def test_the_probe_runs_on_one_core_and_without_ssh(site):
    hide_programs(site, "ssh", "rsh")
    site.prefix = ["taskset", "-c", min(os.sched_getaffinity(0))]
    assert run_once(site, LATENCY)["outcome"] == "ok"


@pytest.mark.parametrize("check, stack, words", [
    (LATENCY | {"provider": "nonesuch"}, None, "nonesuch"),
    (LATENCY | {"layout": "together", "ranks_per_node": 3}, None, "even"),
    ({"pattern": "allgather", "sizes": ["1024GiB"]}, None, "memory"),
    (LATENCY, {"launch": "sh -c '\"$@\" & \"$@\"; wait $!' launcher"}, "world"),
    (LATENCY, {"launch": "sh -c '\"$@\" 2>/dev/null | head -1; exit 143' launcher"}, "world of size 1, not 2"),
    (LATENCY, {"setup": "echo no such module >&2; false\ntrue"}, "no such module"),
    (LATENCY, {"setup": "exit 0"}, "set-up lines"),
    (LATENCY, {"setup": "true", "probe": "/no/such/probe"}, "/no/such/probe"),
    (LATENCY | {"variants": {"odd": {"features": ["shm-off"]}}}, {"family": "unknown"}, "shm-off"),
], ids=["provider", "odd ranks", "size", "worlds", "error lost", "set-up", "exit", "probe", "feature"])
def test_a_set_up_fault_is_stored_as_one_with_a_clear_message(site, check, stack, words):
    run = run_once(site, check, stack)
    assert (run["outcome"], run["fault"]) == ("not_started", "setup")
    assert words in run["reason"]


def test_a_stack_overrides_its_family(site):
    check = command_check("echo $OMPI_MCA_btl $MINE; echo value 1", variants={"off": {"features": ["shm-off"]}})
    run = run_once(site, check, {"probe": str(PROBE), "features": {"shm-off": {"MINE": "mine"}}})
    assert run["stdout"].startswith("mine\n")


def test_variants_take_turns_in_one_job(site):
    site.configure(only_checks(it=command_check("echo value 1", launches=12, variants={"a": {}, "b": {}})))
    site.run("run")
    order = "".join(run["variant"] for run in job(site)["runs"])
    assert {order[i:i + 2] for i in range(0, 24, 2)} <= {"ab", "ba"} and len(order) == 24


def test_a_spool_that_others_can_write_to_is_refused(site):
    spool = site.folder / "spool"
    spool.mkdir()
    spool.chmod(0o777)
    site.configure(only_checks(it=command_check("echo value 1")) | {"cluster": {"spool": str(spool)}})
    assert "other users can write" in site.refuses("run")


def test_jobs_lists_and_filters(site):
    site.configure(only_checks(it=command_check("echo value 1")))
    assert site.run("jobs").stdout == "No jobs.\n"
    site.run("run")
    site.run("run")

    def ids(*options):
        return [listed["id"] for listed in site.json("jobs", *options)["jobs"]]

    assert (ids(), ids("--limit", 1), ids("--before", 2)) == ([2, 1], [2], [1])
    site.run("import", site.write("other.csv", "time,node,fact,value\n2025-03-01,other,kernel,6\n"))
    assert (ids("--only", "done"), ids("--only", "failed"), ids("--nodes", "other")) == ([2, 1], [], [])
    assert "no job 3" in site.refuses("jobs", 3)
