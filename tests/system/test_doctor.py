"""`doctor`, and what is said of a variant that did not take effect."""

import re

import yaml

from support.exports import exported
from support.jobs import only_checks, runs, samples
from support.probe import IN_TESTS, has_two_cores, saboteur
from support.sysfs import FABRICS, write_tree

DEAF = {"features": {"shm-off": {"OMPI_MCA_btl": "^sm"}}}  # Open MPI 4 calls it vader


def test_doctor_passes_a_sound_host_suggests_a_floor_and_stores_no_sample(site):
    root = write_tree(site.folder / "node", FABRICS["infiniband"])
    site.configure({"cluster": {"inbox": "inbox"}, "stacks": {"mpi": {"env": {"PLUMBLINE_FACTS_ROOT": str(root)}}}})
    found = site.json("doctor", status=0)["findings"]
    expected = ["PMI works", "memlock", "shared memory really switches", "MPI_THREAD_MULTIPLE is granted", "node-hours",
                "async-progress does nothing here: Open MPI has a progress thread only for TCP", "no report in"]
    for words in expected + ["each rank is bound"] * has_two_cores():
        assert any(words in note["detail"] for note in found), found
    assert not samples(site)

    (advice,) = [note["advice"] for note in found if note["subject"] == "floors"]
    site.configure(yaml.safe_load(re.search("groups: .*", advice)[0]))
    assert re.fullmatch(r"20(.0)?GB/s", site.json("config")["groups"]["NAME"]["expect"]["pairs"]["bandwidth"])


def test_doctor_says_which_stack_is_broken_and_how(site):
    site.configure({"builtin_checks": False, "stacks": {
        "deaf": DEAF | {"env": IN_TESTS}, "gone": {"setup": "echo no module gone >&2; false"}}})
    found = site.json("doctor", status=1)["findings"]
    failed = {note["subject"]: note for note in found if note["verdict"] == "failed"}
    assert set(failed) == {"stack deaf", "stack gone"}
    assert "does not switch off" in failed["stack deaf"]["detail"] and "features" in failed["stack deaf"]["advice"]
    assert "no module gone" in failed["stack gone"]["detail"]
    assert any("not bound to cores" in note["detail"] for note in found)


def test_a_variant_that_did_nothing_says_so_in_its_run_and_in_a_fact(site):
    no_threads = {"LD_PRELOAD": str(saboteur()), "SABOTAGE": "no-threads"}
    variants = {"plain": {}, "off": {"features": ["shm-off"]}, "granted": {"thread_level": "multiple"},
                "declined": {"thread_level": "multiple", "env": no_threads}}
    site.configure(only_checks(it={"pattern": "allgather", "sizes": [8], "variants": variants})
                   | {"stacks": {"deaf": DEAF | {"env": IN_TESTS}}})
    site.run("run")
    assert {row["variant"]: row["value"] for row in exported(site, "--facts") if row["fact"] == "variant.effect"} == {
        "off": "none: shared memory stayed on", "granted": "taken",
        "declined": "none: the MPI grants the thread level funneled, not multiple"}
    assert {run["variant"] for run in runs(site) if "has no effect" in (run["reason"] or "")} == {"off", "declined"}
