"""An invented cluster's 20 days, with a slow node and a firmware upgrade."""

import datetime
import random

from support.site import Site

START = datetime.datetime(2024, 3, 1, tzinfo=datetime.timezone.utc)
NODES = [f"cn{number:02}" for number in range(1, 17)]
SLOW_NODE = "cn07"  # by half, from the first day
UPGRADE_DAY = 10  # when new firmware makes latency 20% higher everywhere
HEADER = "time,check,metric,bytes,value,unit,node,peer,nodes,stack,variant,outcome"


def at(days=0, **rest):
    return (START + datetime.timedelta(days, **rest)).strftime("%Y-%m-%dT%H:%M:%SZ")


def is_across(node, peer):
    return (node < "cn09") != (peer < "cn09")


def cohort_of(node, peer):
    groups = {"high" if end >= "cn15" else "low" for end in (node, peer)}
    return groups.pop() if len(groups) == 1 else "(mixed)", "across" if is_across(node, peer) else "same_switch"


def pair_samples():
    """Yields (time, metric, value, node, peer) for 20 days of six sweeps."""
    rng = random.Random(1)
    for sweep in range(20 * 6):
        order = rng.sample(NODES, len(NODES))
        for pair in zip(order[::2], order[1::2]):
            factor = (1.5 if SLOW_NODE in pair else 1) * (1.2 if sweep >= UPGRADE_DAY * 6 else 1)
            latency = (1.1 if is_across(*pair) else 1) * factor * rng.lognormvariate(0, 0.01)
            yield at(hours=4 * sweep), "latency", round(latency, 4), *pair
            yield at(hours=4 * sweep), "bandwidth", round(12000 * rng.lognormvariate(0, 0.01)), *pair


def sample_rows():
    for time, metric, value, node, peer in pair_samples():
        size, unit = (8, "us") if metric == "latency" else (1 << 20, "MB/s")
        yield f"{time},pairs,{metric},{size},{value},{unit},{node},{peer},,,,"
    for launch in range(12):
        for stack, variant, value in (("one", "on", 5), ("one", "off", 120), ("two", "on", 4)):
            result = f"{value * (1 + launch % 3 / 100)},us,,,cn[01-04],{stack},{variant},ok"
            yield f"{at(minutes=launch)},gather,latency,8,{result}"
    yield f"{at(minutes=12)},gather,latency,8,10000,us,,,cn[01-04],one,on,ok"
    yield f"{at(minutes=13)},gather,latency,8,,us,,,cn[01-04],one,on,timed_out"


def load(site, name, header, rows):
    site.run("import", "--no-judge", site.write(name, "\n".join([header, *rows]) + "\n"))


def cluster_in(folder):
    site = Site(folder)
    site.write("topology.conf", "SwitchName=s1 Nodes=cn[01-08]\nSwitchName=s2 Nodes=cn[09-16]\n")
    site.configure({"builtin_checks": False, "cluster": {"topology": "topology.conf"},
                    "groups": {"low": {"nodes": "cn[01-14]"}, "high": {"nodes": "cn[15-16]"}}})
    facts = [f"{at()},{node},firmware,1" for node in NODES]
    facts += [f"{at(UPGRADE_DAY, minutes=-i)},{node},firmware,2" for i, node in enumerate(NODES)]
    facts += [f"{at()},{node},link.width,{2 if node == SLOW_NODE else 4}" for node in NODES]
    facts += [f"{at()},{node},serial,{node}" for node in NODES]
    load(site, "facts.csv", "time,node,fact,value", facts)
    load(site, "samples.csv", HEADER, sample_rows())
    assert site.run("mark", "new firmware", "--time", at(UPGRADE_DAY)).stdout == "1\n"
    return site
