"""A dump of 10,000 nodes with 4 rails on three levels: the first, the same again, and one with a change."""

import shutil
import tempfile
from contextlib import closing

from support.costs import cost_of, median_cost
from support.fabrics import Fabric
from support.site import Site

NODES, RAILS, PORTS, ROUNDS = 10000, 4, 32, 3
TABLES = ("devices", "cables", "link_states", "fabric_changes", "defects", "dumps", "imports")


def fat_tree():
    """Without blocking: a pod has as many spines as leaves, and like spines of all pods share cores."""
    fabric = Fabric(nodes=NODES, per_leaf=PORTS, spines=0, rails=RAILS, rate="4xNDR")
    pods = range(0, len(fabric.leaves), PORTS)
    for pod in pods:
        fabric.join(fabric.leaves[pod:pod + PORTS], PORTS + 1, [f"spine{pod + i}" for i in range(PORTS)], "4xNDR")
    for i in range(PORTS):
        fabric.join([f"spine{pod + i}" for pod in pods], PORTS + 1, [f"core{i}-{k}" for k in range(PORTS)], "4xNDR")
    return fabric


def main():
    fabric = fat_tree()
    with tempfile.TemporaryDirectory() as folder, closing(Site(folder)) as site:
        def rows():
            return [site.sql(f"SELECT count(*) FROM {table}") for table in TABLES]

        def cost(*args):
            return cost_of(site.argv(*args))

        nodes = "".join(f"2026-01-01T00:00:00Z,n{node + 1},kernel,6.1\n" for node in range(NODES))
        facts = site.write("facts.csv", "time,node,fact,value\n" + nodes)
        sound = site.write("sound.txt", fabric.ibnetdiscover())
        fabric.set_rate("s17", 33, "1xNDR")
        changed = site.write("changed.txt", fabric.ibnetdiscover())
        costs = {name: [] for name in ("first dump", "unchanged", "one link narrowed", "`fabric`", "sort | diff")}
        for _ in range(ROUNDS):
            shutil.rmtree(site.state, ignore_errors=True)
            site.run("import", facts)
            costs["first dump"].append(cost("import", "--no-judge", "--time=3h", sound))
            before = rows()
            costs["unchanged"].append(cost("import", "--no-judge", "--time=2h", sound))
            assert rows() == before, "an unchanged dump stored something"
            costs["one link narrowed"].append(cost("import", "--no-judge", "--time=1h", changed))
            costs["`fabric`"].append(cost("fabric"))
            costs["sort | diff"].append(cost_of(["bash", "-c", f"! diff <(sort {sound}) <(sort {changed})"]))
        answer = site.json("fabric", "--brief")
        assert [oddity["names"] for oddity in answer["odd"]] == [["s17:33--spine0:17"]], answer["odd"]
        print(f"{NODES:,} nodes, {answer['counts']['switches']:,} switches, {answer['counts']['links']:,} links, "
              f"{sound.stat().st_size / 1e6:.0f} MB of text; the unchanged dump added no row (target: 2 s and 200 MB)")
        for name, each in costs.items():
            print("  {}: {:.2f} s, {:.2f} s of CPU, {:.0f} MB".format(name, *median_cost(each)))


if __name__ == "__main__":
    main()
