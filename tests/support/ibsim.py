"""A simulated InfiniBand subnet under the real opensm and diagnostics, on the lab's head node, and
leaves and spines that carry the lab's real traffic."""

import re
import subprocess
import time

from support.lab import HOLDER
from support.site import wait_for

COLLECT = {"discover": "ibsim-run ibnetdiscover", "errors": "ibsim-run ibqueryerrors", "routes": "ibsim-run dump_fts"}


class Subnet:
    """ibsim talks through abstract sockets, which the head node's namespace keeps to itself."""

    def __init__(self, lab, folder, fabric):
        self.lab, self.folder = lab, folder
        folder.mkdir()
        (folder / "net").write_text(fabric.ibsim_net())
        self.simulator = self.start("ibsim", "-s", "net", stdin=subprocess.PIPE, text=True)
        (folder / "opensm.conf").write_text("force_link_width 0\n")  # or it undoes `set_width`
        wait_for(lambda: "sim:ctl" in lab.on("head", "cat", "/proc/net/unix"), "ibsim")
        self.manager = self.start("ibsim-run", "opensm", "-F", "opensm.conf", "-f", folder / "opensm.log", "-s", "1")
        switches = sum(device.is_switch for device in fabric.devices.values())
        wait_for(lambda: self.run("dump_fts", check=False).count(f"{len(fabric.devices)} valid lids") == switches,
                 "opensm's routes", interval=0.3)

    def start(self, *argv, **options):
        env = {**self.lab.env, "OSM_TMP_DIR": str(self.folder), "OSM_CACHE_DIR": str(self.folder)}
        with (self.folder / "log").open("a") as log:
            return subprocess.Popen([*self.lab.prefix(), *map(str, argv)], cwd=self.folder, env=env, stdout=log,
                                    stderr=log, **options)

    def run(self, *argv, **options):
        return self.lab.on("head", "ibsim-run", *argv, cwd=self.folder, **options)

    def tell(self, command):
        print(command, file=self.simulator.stdin, flush=True)

    def set_width(self, link, mask):
        """At both ends. 1 allows only 1x, and 3 allows 4x too."""
        def has_taken():
            for switch, port in (end.split(":") for end in link.split("--")):
                lid = re.search(rf'"{switch}" \w+ port 0 lid (\d+)', self.run("ibnetdiscover"))[1]
                self.run("ibportstate", lid, port, "width", mask)
            time.sleep(0.5)  # the old width sometimes outlasts the sweep that the first end's trap starts
            return (" 1x" in self.run("ibnetdiscover")) == (mask == 1)

        wait_for(has_taken, "the link's new width")

    def routes(self):
        """The port by which each switch reaches each host."""
        tables = re.findall(r"guid \w+ \((\w+)\):(.*?)lids dumped", self.run("dump_fts"), re.S)
        return {(switch, host): int(port) for switch, table in tables
                for port, host in re.findall(r" (\d+) : \(Channel Adapter .*'(\w+) ", table)}

    def close(self):
        for process in (self.manager, self.simulator):
            process.kill()
            process.communicate()


class LeavesAndSpines:
    """A second network for the lab's nodes, cabled as Fabric() is, of namespaces that route by destination."""

    NETWORK = "10.78.0.0/16"

    def __init__(self, lab, routes):
        self.lab = lab
        self.switches = ["s1", "s2", "spine1", "spine2"]
        for switch in self.switches:
            holder = lab.holders[switch] = subprocess.Popen(
                ["unshare", "--net", "--uts", "--ipc", "--mount", "sh", "-c", HOLDER, "holder", switch,
                 lab.folder / "hosts"],
                stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, start_new_session=True)
            assert holder.stdout.readline() == "ready\n"
            lab.on(switch, "sysctl", "-qw", "net.ipv4.ip_forward=1", "net.ipv4.conf.all.rp_filter=0",
                   "net.ipv4.conf.default.rp_filter=0")
        for leaf in (1, 2):
            self.ip(f"s{leaf}", "link add br0 up type bridge", f"addr add 10.78.{leaf}.254/24 dev br0")
            for port in (1, 2):
                node = f"n{2 * leaf - 2 + port}"
                self.cable(f"s{leaf}", f"p{port}", node, "ib0")
                self.ip(f"s{leaf}", f"link set p{port} master br0")
                self.ip(node, f"addr add 10.78.{leaf}.{port}/24 dev ib0",
                        f"route add {self.NETWORK} via 10.78.{leaf}.254")
            for spine in (1, 2):
                self.cable(f"s{leaf}", f"p{4 + spine}", f"spine{spine}", f"p{leaf}")
                self.ip(f"s{leaf}", f"addr add 10.78.1{spine}{leaf}.1/30 dev p{4 + spine}")
                self.ip(f"spine{spine}", f"addr add 10.78.1{spine}{leaf}.2/30 dev p{leaf}",
                        f"route add 10.78.{leaf}.0/24 via 10.78.1{spine}{leaf}.1")
            for port in (1, 2):
                spine = routes[f"s{leaf}", f"n{4 - 2 * leaf + port}"] - 4
                self.ip(f"s{leaf}", f"route add 10.78.{3 - leaf}.{port}/32 via 10.78.1{spine}{leaf}.2")

    def ip(self, host, *commands):
        self.lab.on(host, "ip", "-batch", "-", input="".join(f"{command}\n" for command in commands))

    def cable(self, a, a_device, b, b_device):
        self.ip(a, f"link add {a_device} up type veth peer name {b_device} netns {self.lab.holders[b].pid}")
        self.ip(b, f"link set {b_device} up")

    def shape(self, host, device, rate):
        self.lab.on(host, "tc", "qdisc", "replace", "dev", device, "root", "tbf", "rate", rate, "burst", "128kb",
                    "latency", "400ms")

    def close(self):
        for switch in self.switches:
            self.lab.holders.pop(switch).communicate()
