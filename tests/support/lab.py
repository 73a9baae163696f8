"""A four-node MPI and Slurm cluster in namespaces on this machine. It needs root.

The nodes n1 and n2 hang from the switch s1, n3 and n4 from s2, and `head` runs the controller and
plumbline. Nothing has a name outside the lab or a route out of it, so several labs can run at once.
"""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from support.site import wait_for

NODES = ["n1", "n2", "n3", "n4"]
HOSTS = ["head", *NODES]
ADDRESSES = {host: f"10.77.0.{10 + index}" for index, host in enumerate(HOSTS)}
TOPOLOGY = "SwitchName=s1 Nodes=n[1-2]\nSwitchName=s2 Nodes=n[3-4]\nSwitchName=top Switches=s[1-2]\n"
FAST = {"poll_every": "500ms"}  # for `cluster`, so that a test soon sees its job end

# Holds a host's namespaces until its input closes, as it does however the tests end. Then it kills
# all that is in them.
HOLDER = """
hostname "$1" && mount -t tmpfs tmpfs /dev/shm && mount --bind "$2" /etc/hosts || exit
ip link set lo up
echo ready
read -r _
for process in /proc/[0-9]* /proc/[0-9]*; do
    [ "$process" != /proc/$$ ] && [ "$process/ns/net" -ef /proc/$$/ns/net ] && kill -9 "${process#/proc/}"
done 2>/dev/null
"""

# Stands in for ssh, whose options it passes over.
AGENT = """#!/bin/sh
while [ "${{1#-}}" != "$1" ]; do shift; done
host=$1
shift
exec nsenter -t "$(cat {folder}/"$host".pid)" -n -u -i -m --wd="$PWD" sh -c "$*"
"""

SLURM_CONF = """
ClusterName=lab
SlurmctldHost=head
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/slurm
SlurmctldPidFile={folder}/slurmctld.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdSpoolDir={folder}/slurm/%n
SlurmdPidFile={folder}/slurmd-%n.pid
SlurmdLogFile={folder}/slurmd-%n.log
TmpFS=/dev/shm
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=100
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1,bf_interval=1
TopologyPlugin=topology/tree
ReturnToService=2
MessageTimeout=5
KillWait=3
NodeName=n[1-4] CPUs=2 RealMemory=4000
PartitionName=lab Nodes=ALL Default=YES State=UP
"""


class Lab:
    def __init__(self, slurm_settings=""):
        self.slurm_settings = slurm_settings
        self.folder = Path(tempfile.mkdtemp(prefix="plumbline-lab-"))
        self.folder.chmod(0o755)  # munged insists
        self.agent = self.folder / "agent"
        self.env = {**os.environ, "SLURM_CONF": str(self.folder / "slurm.conf")}
        self.holders = {}
        # Four nodes share few cores: unless ranks yield and stay unbound, every result is 4 ms.
        self.setup = ("export OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_hwloc_base_binding_policy=none"
                      f" OMPI_MCA_pml=ob1 OMPI_MCA_plm_rsh_agent={self.agent} HYDRA_BINDING=none I_MPI_PIN=0")

    def start(self):
        self.start_hosts()
        self.start_slurm()

    def close(self):
        for holder in self.holders.values():
            holder.communicate()
        shutil.rmtree(self.folder, ignore_errors=True)

    def prefix(self, host="head"):
        """The words before a command that make it run on a host, or on the `switch`."""
        return ["nsenter", "-t", str(self.holders[host].pid), "-n", "-u", "-i", "-m", "--wd=."]

    def on(self, host, *argv, check=True, **options):
        """Runs a command on a host, and returns its output."""
        done = subprocess.run([*self.prefix(host), "timeout", "-k", "3", "60", *map(str, argv)], env=self.env,
                              capture_output=True, text=True, **options)
        assert not check or done.returncode == 0, f"{argv} on {host}: {done.stdout}{done.stderr}"
        return done.stdout

    def slurm(self, *argv, **options):
        return self.on("head", *argv, **options)

    def adopt(self, site):
        """Makes a site's commands and daemons run on the head node."""
        site.prefix = self.prefix()
        site.host_pid = self.holders["head"].pid
        site.env["SLURM_CONF"] = self.env["SLURM_CONF"]

    def config(self, scheduler="slurm", cluster=(), **sections):
        """A configuration for the lab, with more keys in `cluster` and more sections."""
        base = {"scheduler": scheduler}
        if scheduler == "direct":
            base |= {"nodes": "n[1-4]", "topology": str(self.folder / "topology.conf")}
        return {"cluster": base | dict(cluster), "stacks": {"openmpi": {"setup": self.setup}}, **sections}

    def stack(self, mpi):
        """The entry under `stacks` for one of the other MPIs."""
        return mpi.stack | {"setup": f"{self.setup}; {mpi.stack['setup']}"}

    def link_ends(self, node):
        return [(node, "eth0"), ("switch", f"v-{node}")]

    def shape(self, node, rate, burst="128kb", latency="20ms"):
        """Limits a node's link both ways. "200mbit" reads as 23.9 MB/s, and "1gbit" as 118."""
        for host, device in self.link_ends(node):
            self.on(host, "tc", "qdisc", "replace", "dev", device, "root", "tbf",
                    "rate", rate, "burst", burst, "latency", latency)

    def shape_loopback(self, node, rate, burst="128kb"):
        """Limits TCP between one node's own ranks."""
        self.on(node, "tc", "qdisc", "replace", "dev", "lo", "root", "tbf", "rate", rate, "burst", burst,
                "latency", "20ms")

    def unshape(self, node):
        for host, device in [*self.link_ends(node), (node, "lo")]:
            self.on(host, "tc", "qdisc", "del", "dev", device, "root", check=False)

    def hang_mpi(self, node, *peers):
        """Drops Open MPI's traffic between a node and its peers, and leaves Slurm's alone."""
        rules = "".join(f"ip saddr {ADDRESSES[peer]} tcp {end} 1024-1100 drop\n"
                        for peer in peers for end in ("dport", "sport"))
        self.on(node, "nft", "-f", "-",
                input=f"table ip lab {{\nchain input {{\ntype filter hook input priority 0\n{rules}}}\n}}\n")

    def cut_off(self, node):
        self.on("switch", "ip", "link", "set", f"v-{node}", "nomaster")

    def heal(self, node):
        """Undoes `shape`, `hang_mpi` and `cut_off`."""
        self.unshape(node)
        self.on(node, "nft", "flush", "ruleset")
        self.on("switch", "ip", "link", "set", f"v-{node}", "master", "br0")

    def rename_host(self, node, host, tell_slurm=True):
        self.on(node, "hostname", host)
        with (self.folder / "hosts").open("a") as hosts:
            print(ADDRESSES[node], host, file=hosts)
        if tell_slurm:
            self.slurm("scontrol", "update", f"NodeName={node}", f"NodeHostname={host}")

    def drain(self, node, reason="for a test"):
        self.slurm("scontrol", "update", f"NodeName={node}", "State=DRAIN", f"Reason={reason}")

    def resume(self, node):
        self.slurm("scontrol", "update", f"NodeName={node}", "State=RESUME", check=False)

    def occupy(self, nodes):
        """Gives the nodes to somebody else's job, and returns its id once it runs."""
        job = self.slurm("sbatch", "--parsable", "--exclusive", f"--nodelist={nodes}", "--job-name=theirs",
                         "--output=/dev/null", "--time=30", "--wrap=sleep 1800").strip()
        wait_for(lambda: self.slurm("squeue", "-h", "-j", job, "-o", "%T").strip() == "RUNNING", "their job")
        return job

    def jobs(self, states="all"):
        """Slurm's jobs as (id, name, state)."""
        listing = self.slurm("squeue", "-h", "-t", states, "-o", "%i %j %T")
        return [tuple(line.split()) for line in listing.splitlines()]

    def controller_pid(self):
        path = self.folder / "slurmctld.pid"
        pid = path.read_text().strip() if path.exists() else ""
        return pid and Path(f"/proc/{pid}/exe").exists() and int(pid)

    def stop_controller(self):
        self.slurm("scontrol", "shutdown", "slurmctld")
        wait_for(lambda: not self.controller_pid(), "slurmctld to stop")

    def start_controller(self):
        self.slurm("slurmctld")
        wait_for(lambda: "is UP" in self.slurm("scontrol", "ping", check=False), "slurmctld to answer")

    def reset(self):
        """Returns to four healthy, idle nodes."""
        if not self.controller_pid():
            self.start_controller()
        for node in NODES:
            self.heal(node)
        self.slurm("scancel", "--partition=lab")
        for node in NODES:
            self.resume(node)
        self.await_idle()

    def await_idle(self):
        wait_for(lambda: self.slurm("sinfo", "-h", "-o", "%T %D").split() == ["idle", "4"], "four idle nodes")

    def start_hosts(self):
        hosts = self.folder / "hosts"
        hosts.write_text("127.0.0.1 localhost\n" + "".join(f"{ADDRESSES[host]} {host}\n" for host in HOSTS))
        self.agent.write_text(AGENT.format(folder=self.folder))
        self.agent.chmod(0o755)
        for host in ["switch", *HOSTS]:
            holder = self.holders[host] = subprocess.Popen(
                ["unshare", "--net", "--uts", "--ipc", "--mount", "sh", "-c", HOLDER, "holder", host, hosts],
                stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, start_new_session=True)
            assert holder.stdout.readline() == "ready\n", f"cannot make the namespaces of {host}"
            (self.folder / f"{host}.pid").write_text(str(holder.pid))

        self.on("switch", "ip", "link", "add", "br0", "up", "type", "bridge")
        for host in HOSTS:
            self.on("switch", "ip", "-batch", "-", input=(
                f"link add v-{host} type veth peer name eth0 netns {self.holders[host].pid}\n"
                f"link set v-{host} master br0 up\n"))
            self.on(host, "ip", "-batch", "-", input=f"addr add {ADDRESSES[host]}/24 dev eth0\nlink set eth0 up\n")

    def start_slurm(self):
        (self.folder / "slurm").mkdir()
        (self.folder / "slurm.conf").write_text(SLURM_CONF.format(folder=self.folder) + self.slurm_settings)
        (self.folder / "topology.conf").write_text(TOPOLOGY)
        (self.folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")  # or slurmd looks for a mount
        munge = self.folder / "munge"
        self.slurm("mungekey", "--create", f"--keyfile={munge}.key")
        self.slurm("munged", f"--socket={munge}.socket",
                   *(f"--{kind}-file={munge}.{kind}" for kind in ("key", "pid", "log", "seed")))
        self.start_controller()
        for node in NODES:
            self.on(node, "slurmd", "-N", node)
        self.await_idle()
