"""An invented InfiniBand fabric, as its own tools would print it and as ibsim reads it."""

import itertools
from dataclasses import dataclass, field

_serials = itertools.count(1)


@dataclass(eq=False)
class Device:
    description: str
    is_switch: bool
    serial: int = field(default_factory=lambda: next(_serials))
    ports: dict = field(default_factory=dict)  # a port's number: (the device beyond, its port, the rate)

    @property
    def guid(self):
        return 0x0002c90300000000 + 16 * self.serial

    @property
    def port_guid(self):
        return self.guid + (not self.is_switch)

    @property
    def lid(self):
        return self.serial % 0xbfff + 1

    @property
    def id(self):
        return f'"{"S" if self.is_switch else "H"}-{self.guid:016x}"'

    def end(self, port):
        return f"[{port}]" + ("" if self.is_switch else f"({self.port_guid:x}) ")


class Fabric:
    """Leaves s1, s2... under spine1, spine2... Each rail has leaves of its own, and uplinks follow the nodes' ports."""

    def __init__(self, nodes=4, per_leaf=2, spines=2, rails=1, rate="4xEDR"):
        self.devices = {}
        self.counters = {}  # (device, port): {counter: value}
        racks = -(-nodes // per_leaf)
        for rack, rail in itertools.product(range(racks), range(rails)):
            leaf = f"s{rack * rails + rail + 1}"
            self.add(leaf, is_switch=True)
            for node in range(rack * per_leaf, min(nodes, (rack + 1) * per_leaf)):
                self.plug(self.add(f"n{node + 1} mlx5_{rail}"), 1, leaf, node % per_leaf + 1, rate)
        self.leaves = [f"s{leaf + 1}" for leaf in range(racks * rails)]
        self.first_uplink = max(per_leaf, 4) + 1
        self.join(self.leaves, self.first_uplink, [f"spine{spine + 1}" for spine in range(spines)], rate)

    def add(self, name, is_switch=False):
        self.devices[name] = Device(name, is_switch)
        return name

    def join(self, lower, first_port, upper, rate):
        for spine, name in enumerate(upper):
            self.add(name, is_switch=True)
            for port, leaf in enumerate(lower, 1):
                self.plug(leaf, first_port + spine, name, port, rate)

    def plug(self, a, a_port, b, b_port, rate="4xEDR"):
        self.unplug(a, a_port)
        self.unplug(b, b_port)
        self.devices[a].ports[a_port] = (self.devices[b], b_port, rate)
        self.devices[b].ports[b_port] = (self.devices[a], a_port, rate)

    def unplug(self, name, port):
        """Returns the arguments with which `plug` puts it back."""
        if port not in self.devices[name].ports:
            return None
        other, other_port, rate = self.devices[name].ports.pop(port)
        del other.ports[other_port]
        return name, port, other.description, other_port, rate

    def switch_off(self, *names):
        return [self.unplug(name, port) for name in names for port in list(self.devices[name].ports)]

    def set_rate(self, name, port, rate):
        self.plug(*self.unplug(name, port)[:4], rate)

    def replace(self, name):
        self.devices[name].serial = next(_serials)

    def in_reach(self):
        """By the distance from the first leaf, where the tools run."""
        found = {self.devices["s1"]: 0}
        for device in (queue := list(found)):
            for other, _, _ in device.ports.values():
                if other not in found:
                    found[other] = found[device] + 1
                    queue.append(other)
        return found

    def ibnetdiscover(self):
        lines = ["#", "# Initiated from node 0002c90300000010 port 0002c90300000011"]
        for device in sorted(self.in_reach(), key=lambda device: not device.is_switch):
            kind = "switch" if device.is_switch else "ca"
            lines += ["", "vendid=0x2c9", "devid=0x1017", f"sysimgguid={device.guid:#x}",
                      f"{kind}guid={device.guid:#x}",
                      f'{kind.title()}\t{max(device.ports, default=1)} {device.id}\t\t# "{device.description}"'
                      + f" enhanced port 0 lid {device.lid} lmc 0" * device.is_switch]
            own = "" if device.is_switch else f"lid {device.lid} lmc 0 "
            lines += [f'{device.end(port)}\t{other.id}{other.end(other_port)}\t\t# {own}"{other.description}" '
                      f"lid {other.lid} {rate}" for port, (other, other_port, rate) in sorted(device.ports.items())]
        return "\n".join(lines) + "\n"

    def ibnetdiscover_ports(self):
        def end(device, port):
            return f"{'SW' if device.is_switch else 'CA'} {device.lid:5} {port:2} {device.port_guid:#018x}"

        return "".join(f"{end(device, port)} {rate.replace('x', 'x ')} - {end(other, other_port)} "
                       f"( '{device.description}' - '{other.description}' )\n"
                       for device in self.in_reach() for port, (other, other_port, rate) in device.ports.items())

    def ibqueryerrors(self):
        lines = []
        for (name, port), counters in self.counters.items():
            device, values = self.devices[name], " ".join(f"[{key} == {value}]" for key, value in counters.items())
            lines += [f'Errors for {device.guid:#x} "{name}"', f"   GUID {device.port_guid:#x} port ALL: {values}",
                      f"   GUID {device.port_guid:#x} port {port}: {values}"]
        return "\n".join([*lines, "", f"## Summary: {len(self.devices)} nodes checked, 0 bad nodes found", ""])

    def dump_fts(self):
        """Of two levels. A leaf spreads its uplinks by the port that the destination hangs on."""
        devices = self.in_reach()
        lines = []
        for switch in (device for device in devices if device.is_switch):
            ways = {other: port for port, (other, _, _) in switch.ports.items()}
            uplinks = sorted(port for other, port in ways.items() if other.is_switch)
            lines.append(f"Unicast lids [0x0-0xbfff] of switch DR path slid 0; dlid 0; 0,1 guid {switch.guid:#018x} "
                         f"({switch.description}):")
            for adapter in (device for device in devices if not device.is_switch):
                leaf, port, _ = adapter.ports[1]
                out = ways.get(adapter) or ways.get(leaf) or uplinks[(port - 1) % len(uplinks)]
                lines.append(f"{adapter.lid:#06x} {out:03} : (Channel Adapter portguid {adapter.port_guid:#018x}: "
                             f"'{adapter.description}')")
            lines.append(f"{len(devices)} valid lids dumped ")
        return "\n".join(lines) + "\n"

    def ibsim_net(self):
        """The tools attach to the first device."""
        return "".join(
            f'{"Switch" if device.is_switch else "Hca"}\t{16 if device.is_switch else 1} "{device.description}"\n'
            + "".join(f'[{port}]\t"{other.description}"[{other_port}]\t# lid 0 {rate}\n'
                      for port, (other, other_port, rate) in sorted(device.ports.items())) + "\n"
            for device in sorted(self.devices.values(), key=lambda device: device.is_switch))
