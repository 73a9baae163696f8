"""Stand-ins for qsub, qstat, qdel and pbsnodes, written from the manuals of PBS Pro and Torque.

    pbs_commands.py FOLDER pbs|torque COMMAND ARGUMENT...

They refuse what PBS refuses, leave a job that fits no node queued for ever, and really run the
job's script, on no more CPUs than it asked for, as under the cgroup hook. The queue is a file for
each job in FOLDER, where a test may also leave the files that `Pbs` in pbs.py describes.
"""

import getopt
import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

folder, family, command, *arguments = Path(sys.argv[1]), *sys.argv[2:]
is_torque = family == "torque"


def load(path):
    return json.loads(path.read_text())


def save(path, value):
    draft = path.with_name(f".{os.getpid()}")
    draft.write_text(json.dumps(value))
    draft.replace(path)


def take(name):
    """Whether the test has asked for a fault, which then happens once."""
    try:
        (folder / name).unlink()
    except FileNotFoundError:
        return False
    return True


def chunk_of(text):
    """What a part of `select` or `nodes` asks for."""
    first, *rest = text.split(":")
    asked = dict(item.split("=") for item in rest)
    if is_torque:
        return {"host": first, "ncpus": asked.get("ppn", 1), "mpiprocs": asked.get("ppn", 1)}
    assert first == "1"
    return {"ncpus": 1, "mpiprocs": 1, "mem": "256mb"} | asked


def requested_chunks(options):
    resources = dict(item.split("=", 1) for name, value in options if name == "-l" for item in value.split(","))
    assert re.fullmatch(r"\d\d+:\d\d:\d\d", resources["walltime"])
    if is_torque and "select" not in resources and ("-n", "") in options:
        return [chunk_of(text) for text in resources["nodes"].split("+")]
    if is_torque or resources["place"] != "scatter:exclhost":
        sys.exit("qsub: Illegal attribute or resource value")
    for name in resources.keys() & {"nodes", "ncpus", "mpiprocs", "mem", "vmem", "ngpus", "host"}:
        sys.exit(f'qsub: "-lresource=" cannot be used with "select" or "place", resource is: {name}')
    return [chunk_of(text) for text in resources["select"].split("+")]


def shortage(chunk, name, queue):
    """The resource for want of which the chunk can never run on that node, if any."""
    nodes, queues = load(folder / "nodes"), load(folder / "queues")
    if not name:
        return "host"
    node, has_nodes = nodes[name], any(other.get("queue") == queue for other in nodes.values())
    if node.get("queue", None if has_nodes else queue) != queue:
        return "host"
    if queues.get(queue) and queues[queue] not in node.get("Qlist", "").split(","):
        return "Qlist"
    if int(chunk["ncpus"]) > node["ncpus"]:
        return "ncpus"
    return "mem" if int(chunk.get("mem", "0").removesuffix("mb")) > node["mem_kb"] // 1024 else None


def placement(options):
    chunks = requested_chunks(options)
    by_host = {node.get("host", name): name for name, node in load(folder / "nodes").items()}
    names = [by_host.get(chunk["host"]) for chunk in chunks]
    lacking = [shortage(chunk, name, dict(options).get("-q", "workq")) for chunk, name in zip(chunks, names)]
    if is_torque and any(lacking):
        sys.exit("qsub: Job exceeds queue resource limits MSG=cannot locate feasible nodes")
    comment = next((f"Can Never Run: Insufficient amount of resource: {what}" for what in lacking if what), "")
    return {"hosts": names, "chunks": chunks, "comment": comment}


def qsub():
    options, (script,) = getopt.getopt(arguments, "N:S:r:m:j:o:l:q:A:V" + "n" * is_torque)
    if dict(options).get("-q") == "nonesuch":
        sys.exit("qsub: Unknown queue")
    if dict(options).get("-q") == "small" and (folder / "full").exists():
        sys.exit("qsub: would exceed queue small's per-user limit")
    if take("lose-submission"):
        sys.exit("qsub: End of File")
    placed = placement(options)
    number = len(list(folder.glob("*.script"))) + 1
    (folder / f"{number}.script").write_text(Path(script).read_text())
    save(folder / f"{number}.job", {"name": dict(options)["-N"], "log": dict(options)["-o"], "state": "Q"} | placed)
    schedule()
    if take("lose-answer"):
        sys.exit("qsub: End of File")
    print(f"{number}.head")


def jobs():
    return {path: load(path) for path in sorted(folder.glob("*.job"))}


def schedule():
    queue = jobs()
    busy = {host for job in queue.values() if job["state"] == "R" for host in job["hosts"]}
    busy |= {name for name, node in load(folder / "nodes").items() if node["state"] != "free"}
    for path, job in queue.items():
        is_held = job["comment"] or (folder / "hold").exists()
        if job["state"] == "Q" and not busy & set(job["hosts"]) and not is_held:
            busy |= set(job["hosts"])
            save(path, job | {"state": "R"})
            subprocess.Popen([sys.executable, "-IS", __file__, folder, family, "mom", path], start_new_session=True,
                             stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def mom():
    path = Path(arguments[0])
    job = load(path)
    nodefile = path.with_suffix(".nodes")
    nodes = load(folder / "nodes")
    nodefile.write_text("".join(f"{nodes[name].get('Mom', name)}\n" * int(chunk["mpiprocs"])
                                for name, chunk in zip(job["hosts"], job["chunks"])))
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:int(job["chunks"][0]["ncpus"])])
    agent = [folder / "agent", job["hosts"][0]] if (folder / "agent").exists() else []
    with open(job["log"], "a") as log:
        script = subprocess.Popen([*agent, "bash", path.with_suffix(".script")], cwd="/", stdout=log, stderr=log,
                                  env={**os.environ, "PBS_NODEFILE": str(nodefile), "OMP_NUM_THREADS": "1"},
                                  start_new_session=True)
    save(path, job | {"pid": script.pid})
    status = script.wait()
    save(path, job | {"state": "C" if is_torque else "F", "status": status if status >= 0 else 256 - status})


def qstat():
    if arguments == ["-Bf"]:
        return print("Server: head\n    server_state = Active\n    default_queue = workq\n")
    if arguments == ["-Qf"]:
        for name, qlist in load(folder / "queues").items():
            print(f"Queue: {name}\n    queue_type = Execution")
            print(f"    default_chunk.Qlist = {qlist}\n" if qlist else "")
        return
    assert arguments == ["-f"]
    schedule()
    print("Job Id: 0.head\n    Job_Name = theirs\n    job_state = R\n")
    for path, job in jobs().items():
        if job["state"] == "F":
            continue
        print(f"Job Id: {path.stem}.head.example\n    Job_Name = {job['name']}\n    job_state = {job['state']}")
        if job["comment"]:
            print(f"    comment = {job['comment'][:30]}\n\t{job['comment'][30:]}")
        print("    Variable_List = PBS_O_HOME=/home/plumbline,\n\tJob_Name = folded")
        print(f"    exit_status = {job['status']}\n" if "status" in job else "")


def qdel():
    for number in (argument.split(".")[0] for argument in arguments):
        path = folder / f"{number}.job"
        job = load(path)
        if job["state"] == "Q":
            save(path, job | {"state": "C" if is_torque else "F"})
        elif "pid" in job:
            os.killpg(job["pid"], signal.SIGTERM)


def pbsnodes():
    options, names = getopt.getopt(arguments, "aocN:" if is_torque else "aorC:")
    options, nodes = dict(options), load(folder / "nodes")
    if "-a" in options:
        for name, node in nodes.items():
            attributes = {"np": node["ncpus"], "note": node["reason"]} if is_torque else {
                "Mom": node.get("Mom", name), "pcpus": 2 * node["ncpus"], "resources_available.ncpus": node["ncpus"],
                "resources_available.host": node.get("host", name), "resources_available.mem": f"{node['mem_kb']}kb",
                "resources_available.Qlist": node.get("Qlist"), "queue": node.get("queue"), "comment": node["reason"]}
            print(f"{name}\n     state = {node['state']}")
            print("".join(f"     {key} = {value}\n" for key, value in attributes.items() if value))
        return
    for name in names:
        nodes[name] |= {"state": "offline" if "-o" in options else "free",
                        "reason": options.get("-N" if is_torque else "-C", "")}
    save(folder / "nodes", nodes)


if command != "mom":
    with (folder / "calls").open("a") as calls:
        print(command, *arguments, file=calls)
    if (folder / "down").exists():
        sys.exit(f"{command}: cannot connect to server head (errno=111)")
{"qsub": qsub, "qstat": qstat, "qdel": qdel, "pbsnodes": pbsnodes, "mom": mom}[command]()
