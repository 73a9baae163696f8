"""The fabric's own dumps: reading them, what `fabric` makes of them, and which faults they show."""

import random
from datetime import datetime, timedelta, timezone

import pytest

from support.fabrics import Fabric
from support.incidents import QUIET
from support.site import wait_for

START = datetime.now(timezone.utc).replace(microsecond=0) - timedelta(days=20)
UPLINK = "s1:5--spine1:1"


class Watch:
    """Imports the fabric as it is, ten minutes after the last time."""

    def __init__(self, site, fabric):
        self.site, self.fabric, self.now = site, fabric, START
        nodes = {name.split()[0] for name in fabric.devices if " " in name}
        facts = "".join(f"{START.isoformat()},{node},kernel,6.1\n" for node in nodes)
        site.run("import", site.write("facts.csv", "time,node,fact,value\n" + facts))
        self.look()

    def look(self, times=1, minutes=10):
        for _ in range(times):
            self.now += timedelta(minutes=minutes)
            self.site.run("import", self.site.write("cables", self.fabric.ibnetdiscover()),
                          self.site.write("errors", self.fabric.ibqueryerrors()), "--time", self.now.isoformat())
        return self.site.sql("SELECT kind, name FROM defects WHERE until_us IS NULL ORDER BY id")

    def count(self, name, port, **counters):
        self.fabric.counters[name, port] = counters
        return self.look()


def imported(site, text, *args):
    site.run("import", site.write("dump.txt", text), *args)
    return site.json("fabric")


def odd(answer):
    return [(oddity["kind"], oddity["names"]) for oddity in answer["odd"]]


def test_both_forms_give_the_same_fabric_however_they_were_saved(site):
    fabric = Fabric(nodes=8, per_leaf=4, rails=2)
    plain = imported(site, fabric.ibnetdiscover())
    assert (plain["counts"]["switches"], len(plain["adapters"]), len(plain["links"]), plain["odd"]) == (6, 16, 24, [])
    assert {(adapter["rail"], adapter["leaf"]) for adapter in plain["adapters"] if adapter["node"] == "n5"} == {
        ("mlx5_0", "s3"), ("mlx5_1", "s4")}
    (uplink,) = [link for link in plain["links"] if link["name"] == UPLINK]
    assert uplink["ends"] == [{"device": "s1", "port": 5}, {"device": "spine1", "port": 1}]

    for text in (fabric.ibnetdiscover_ports(), "$ sudo ibnetdiscover\nibwarn: [7] slow\n" + fabric.ibnetdiscover(),
                 "\ufeff" + fabric.ibnetdiscover().replace("\n", "\r\n").replace("\t", "    ")):
        answer = site.json("import", site.write("again.txt", text))
        assert (answer["id"], answer["dumps"][0]["new"], answer["dumps"][0]["links"]) == (None, False, 24)


def test_a_dump_that_is_cut_off_anywhere_takes_no_link_away(site):
    fabric = Fabric()
    imported(site, fabric.ibnetdiscover())
    chance = random.Random(1)
    for text, status in ((fabric.ibnetdiscover(), 2), (fabric.ibnetdiscover_ports(), (0, 2))):
        for end in [len(text) - 3, *chance.sample(range(len(text) - 5), 8)]:
            site.run("import", site.write("cut.txt", text[:end]), status=status)
    assert {(link["state"], link["rate"]) for link in site.json("fabric")["links"]} == {("up", "4xEDR")}
    fabric.counters["s1", 5] = {"SymbolErrorCounter": 9}
    assert "cut off" in site.refuses("import", site.write("cut.txt", fabric.ibqueryerrors().split("##")[0]))
    assert "cut off" in site.refuses("import", site.write("cut.txt", fabric.dump_fts()[:-25]))


def test_errors_need_the_cables_first(site):
    assert "ibnetdiscover first" in site.refuses("import", site.write("errors", Fabric().ibqueryerrors()))


def test_adapters_are_matched_by_guid_then_by_the_map_and_switches_named_by_guid_where_alike(site):
    fabric = Fabric()
    for name, description in {"n1 mlx5_0": "MT4123 ConnectX6 Mellanox Technologies", "n2 mlx5_0": "localhost HCA-1",
                              "n3 mlx5_0": "localhost HCA-1", "spine1": "Quantum # 1", "spine2": "Quantum # 1",
                              "s2": "MF0;rack2:MQM8700/U1"}.items():
        fabric.devices[name].description = description
    site.write("names", f'# ours\n{fabric.devices["n2 mlx5_0"].guid:#018x} "n2 mlx5_3"\n')
    site.configure({"fabric": {"names": "names"}})
    imported(site, fabric.ibnetdiscover())
    guid = ":".join(f"{fabric.devices['n1 mlx5_0'].guid:016x}"[i:i + 4] for i in range(0, 16, 4))
    facts = [f"n1,mlx5_2.guid,{guid}", "n2,kernel,6", "n4,kernel,6"]
    answer = imported(site, "time,node,fact,value\n" + "".join(f"{START.isoformat()},{fact}\n" for fact in facts))
    assert {(adapter["node"], adapter["rail"]) for adapter in answer["adapters"]} == {
        ("n1", "mlx5_2"), ("n2", "mlx5_3"), (None, None), ("n4", "mlx5_0")}
    assert [kind for kind, _ in odd(answer)] == ["unmatched"]
    assert {switch["name"] for switch in answer["switches"]} == {
        "s1", "rack2", *(f"{fabric.devices[name].guid:#018x}" for name in ("spine1", "spine2"))}
    assert "could be any of" in site.refuses("fabric", "Quantum # 1")
    site.write("names", "n2 0x5\n")
    assert "names: line 1" in site.refuses("import", site.write("dump.txt", fabric.ibnetdiscover()))


def test_what_is_odd_shows_in_the_first_dump_and_pages_nobody(site):
    fabric = Fabric(nodes=24, per_leaf=8, spines=4, rails=2, rate="4xHDR")
    for port in list(fabric.devices["s5"].ports):
        fabric.set_rate("s5", port, "4xEDR")  # an older switch
    fabric.set_rate("s1", 9, "2xHDR")
    fabric.unplug("s2", 10)
    fabric.unplug("n3 mlx5_1", 1)
    fabric.plug("n12 mlx5_0", 1, "s1", 20, "4xHDR")
    assert odd(imported(site, fabric.ibnetdiscover())) == [
        ("slow_link", ["s1:9--spine1:1"]), ("few_uplinks", ["s2"]), ("missing_rail", ["n3"]),
        ("miscabled", ["n12/mlx5_0"])]
    assert "1 node lacks a rail, with 1 where most have 2: n3" in site.run("fabric").stdout
    assert site.json("incidents", "--all")["incidents"] == []


def test_paths_and_the_topology_for_slurm(site):
    fabric = Fabric()
    imported(site, fabric.ibnetdiscover())

    def hops(pair):
        return [hop["name"] for hop in site.json("fabric", "--path", pair)["hops"]][2:-2]

    assert hops("n1,n4") == ["s1", "spine[1-2]", "s2"]
    imported(site, fabric.dump_fts())
    assert hops("n1,n4") == ["s1", "s1:6--spine2:1", "spine2", "s2:6--spine2:2", "s2"]
    assert hops("n4,n1") == ["s2", "s2:5--spine1:2", "spine1", UPLINK, "s1"]
    assert site.run("fabric", "--topology-conf").stdout == (
        "SwitchName=s1 Nodes=n[1-2]\nSwitchName=s2 Nodes=n[3-4]\n"
        "SwitchName=spine1 Switches=s[1-2]\nSwitchName=spine2 Switches=s[1-2]\n")


def test_a_sample_keeps_the_path_of_its_time_and_rail(site):
    watch = Watch(site, Fabric(rails=2))
    before = watch.now
    watch.fabric.plug("n2 mlx5_1", 1, "s4", 3)
    watch.look()
    rows = [f"{when.isoformat()},pairs,latency,1.1,us,n1,n2,{rail}\n"
            for when in (before, watch.now) for rail in ("mlx5_0", "mlx5_1")]
    site.run("import", site.write("pairs.csv", "time,check,metric,value,unit,node,peer,rail\n" + "".join(rows)))
    assert site.sql("SELECT path FROM sample_view ORDER BY time, rail") == [("same_switch",)] * 3 + [("across",)]
    assert site.json("fabric", "n2/mlx5_1", "--time", before.isoformat())["parent"] == "s2"
    assert site.json("fabric", "n2/mlx5_1")["parent"] == "s4"


def test_a_change_to_a_link_of_no_known_node_is_not_said_to_be_everywhere(site):
    fabric = Fabric()
    site.run("import", site.write("cables", fabric.ibnetdiscover()), "--time", "2d")
    fabric.set_rate("s1", 5, "1xEDR")
    site.run("import", site.write("cables", fabric.ibnetdiscover()), "--time", "1d")
    (change,) = site.json("changes")["changes"]
    assert (change["part"], change["node_count"]) == ("link", 0)
    assert "one link" in site.run("changes").stdout


def test_the_fabric_is_not_called_sound_before_it_was_read(site):
    site.run("import", site.write("cables", Fabric().ibnetdiscover()), "--time", "2d")
    assert "Nothing is odd" in site.run("fabric", "--time", "1d").stdout
    before = site.run("fabric", "--time", "3d").stdout
    assert "Nothing had been read by then" in before and "Nothing is odd" not in before


def test_changes_are_kept_and_an_import_can_be_undone(site):
    watch = Watch(site, Fabric())
    sound = watch.now.isoformat()
    watch.fabric.set_rate("s1", 5, "1xEDR")
    assert watch.look() == [("trained_down", UPLINK)]
    watch.fabric.replace("spine2")
    watch.fabric.plug("s1", 7, *watch.fabric.unplug("s1", 5)[2:4])
    assert watch.look() == []
    assert {(change["from"], change["to"]) for change in site.json("changes")["changes"]} > {
        (UPLINK, "s1:7--spine1:1"), ("4xEDR", "1xEDR")}
    assert [change["what"] for change in site.json("fabric", "spine2")["history"]] == ["guid"]
    assert site.json("fabric", "s1:5", "--time", sound)["rate"] == "4xEDR"

    *_, narrowed, recabled = site.json("import", "--list")["imports"]
    assert "later ones build on" in site.refuses("import", "--undo", narrowed["id"])
    site.run("import", "--undo", recabled["id"])
    assert odd(site.json("fabric")) == [("trained_down", [UPLINK])]
    assert "left out" in site.run("import", "cables", "--time", sound).stdout


def test_a_narrow_link_is_not_mended_by_moving_it(site):
    watch = Watch(site, Fabric())
    watch.fabric.plug("s1", 7, *watch.fabric.unplug("s1", 5)[2:4], "2xEDR")
    assert watch.look() == [("trained_down", "s1:7--spine1:1")]


def test_a_reboot_is_no_fault_but_a_rail_that_stays_away_is(site):
    watch = Watch(site, Fabric(rails=2))
    cables = watch.fabric.switch_off("n1 mlx5_0", "n1 mlx5_1")
    assert watch.look(2, minutes=60) == []
    watch.fabric.plug(*cables[0][:4], "1xSDR")
    assert watch.count("s1", 1, LinkDownedCounter=3, SymbolErrorCounter=65535) == []
    watch.fabric.plug(*cables[0])
    assert watch.look(2) == [("gone", "n1/mlx5_1:1--s2:1")]
    watch.fabric.plug(*cables[1])
    assert watch.look() == []


def test_a_lost_switch_is_one_fault_with_all_that_it_hides(site):
    watch = Watch(site, Fabric(nodes=6, spines=1))
    cables = watch.fabric.switch_off("spine1")
    assert watch.look(2) == [("switch_lost", "spine1")]
    assert "with s[2-3]" in site.run("fabric").stdout
    for cable in cables[:2]:
        watch.fabric.plug(*cable)
    assert watch.look() == [("switch_lost", "s3")]


def test_errors_count_only_while_they_keep_rising(site):
    watch = Watch(site, Fabric())
    for value in (3, 5, 8, 65535, 65535, 0, 2):
        assert watch.count("s2", 5, SymbolErrorCounter=value, PortXmitWait=value * 999 + watch.now.minute) == []
    assert watch.count("spine1", 1, PortRcvErrors=200) == []
    assert watch.count("spine1", 1, PortRcvErrors=65535) == [("errors", UPLINK)]
    assert watch.look(3) == [("errors", UPLINK)], "a counter that is stuck does not show that all is well"
    assert watch.count("spine1", 1) == []
    assert [error["delta"] for error in site.json("fabric", UPLINK)["errors"]] == [65335, 200]


@pytest.mark.parametrize("seen_by", ["counter", "dumps"])
def test_a_link_that_flaps_stays_a_fault_until_it_has_been_still(site, seen_by):
    watch = Watch(site, Fabric())
    for times in (1, 2, 3):
        if seen_by == "counter":
            found = watch.count("s1", 5, LinkDownedCounter=times)
        else:
            cable = watch.fabric.unplug("s1", 5)
            watch.look()
            watch.fabric.plug(*cable)
            found = watch.look()
        assert found == [("flapping", UPLINK)] * (times == 3)
    assert watch.look(minutes=240) == []


def test_a_mark_on_a_switch_covers_the_nodes_under_it(site):
    Watch(site, Fabric())
    assert site.json("mark", "new firmware", "--switch", "s2")["nodes"] == "n[3-4]"
    assert "did you mean spine1" in site.refuses("mark", "new firmware", "--switch", "spnie1")


@pytest.mark.parametrize("text", [
    "- topology: flat\n  cluster_default: true\n  flat: true\n- topology: ib\n  tree:\n    switches:\n"
    "    - {switch: top, children: 's[1-2]'}\n    - {switch: s1, nodes: 'n[1-2]'}\n    - {switch: s2, nodes: n3}\n",
    "---\n- topology: nvl\n  block:\n    blocks:\n    - {block: s1, nodes: 'n[1-2]'}\n    - {block: s2, nodes: n3}\n"
    "    - block: empty\n"])
def test_slurms_topology_yaml_is_read(site, text):
    site.configure({"cluster": {"topology": str(site.write("topology.yaml", text))}})
    answer = imported(site, f"time,check,metric,value,unit,node,peer\n{START.isoformat()},pairs,latency,1,us,n1,n3\n")
    assert {switch["name"] for switch in answer["switches"]} >= {"s1", "s2"}
    assert site.sql("SELECT path FROM sample_view") == [("across",)]


def test_a_ring_is_left_out_with_a_warning(site):
    site.configure({"cluster": {"topology": str(site.write("topology.conf", "RingName=r0 Nodes=n[1-4]\n"))}})
    done = site.run("config")
    assert "names no switches" in done.stdout + done.stderr


@pytest.mark.threads
def test_a_collection_that_fails_is_plumblines_own_trouble(site):
    fabric = Fabric(nodes=16)
    dump = site.write("now.txt", fabric.ibnetdiscover())
    site.configure({**QUIET, "watch": {"patience": "2s"},
                    "fabric": {"discover": "sh tool", "errors": {"file": "errors.txt"},
                               "every": "50ms", "timeout": "2s"}})
    site.write("errors.txt", fabric.ibqueryerrors())
    site.write("tool", "cat now.txt")
    daemon = site.serve()
    wait_for(lambda: daemon.get("fabric")["seen"]["errors"], "a collection")

    fabric.switch_off("spine1", "spine2")
    site.write("alone.txt", fabric.ibnetdiscover())
    for tool, words in {"true": "no output of", f"head -c {dump.stat().st_size // 2} now.txt | sed '$d'": "cut off",
                        "cat alone.txt": "lacks 9 of the 10 switches", "sleep 100": "did not end within 2",
                        "echo 'sudo: a password is required' >&2; exit 1": "a password is required"}.items():
        site.write("next", tool).rename(site.folder / "tool")
        wait_for(lambda: site.sql("SELECT 1 FROM troubles WHERE instr(text, ?)", words), words)
    (incident,) = wait_for(lambda: [incident for incident in daemon.get("incidents")["incidents"]
                                    if "cannot read the fabric: fabric.discover: " in incident["summary"]])
    assert incident["kind"] == "setup"
    assert daemon.get("fabric")["counts"]["links_down"] == 0

    site.write("tool", "touch began; sleep 100")
    wait_for((site.folder / "began").exists, "the tool")
    daemon.stop()
    assert "not waiting" not in daemon.log
