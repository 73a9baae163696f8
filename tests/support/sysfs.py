"""Invented /sys and /proc trees of nodes on each fabric, laid out as the kernel lays them out."""

import struct
from pathlib import Path

ROOT_PORT = "sys/devices/pci0000:00/0000:00:01.0"
ADAPTER = f"{ROOT_PORT}/0000:01:00.0"

HOST = {
    "proc/cpuinfo": "processor\t: 0\nmodel\t\t: 17\nmodel name\t: Example CPU 9654\nmicrocode\t: 0xa101144",
    "proc/cmdline": "root=UUID=1234 ip=10.0.0.7 rd.iscsi.password=secret iommu=pt mitigations=off",
    "proc/sys/kernel/osrelease": "4.18.0-553.el8.x86_64",
    "sys/class/dmi/id/bios_version": "2.2.4",
    "sys/kernel/mm/transparent_hugepage/enabled": "always [madvise] never",
}


def pcie(device, speed="16.0 GT/s PCIe", width=16, most_speed="16.0 GT/s PCIe", most_width=16):
    return {f"{device}/current_link_speed": speed, f"{device}/current_link_width": width,
            f"{device}/max_link_speed": most_speed, f"{device}/max_link_width": most_width}


def adapter(kind, name, driver, ids, files):
    """A Path stands for a link to there."""
    folder = f"{ADAPTER}/{kind}/{name}"
    return {**HOST, **pcie(ROOT_PORT), **pcie(ADAPTER),
            f"{ADAPTER}/vendor": f"0x{ids[:4]}", f"{ADAPTER}/device": f"0x{ids[5:]}", f"{ADAPTER}/numa_node": 1,
            f"sys/module/{driver}/version": "5.8", f"sys/bus/pci/drivers/{driver}/bind": "",
            **{f"{folder}/{file}": text for file, text in files.items() if not file.startswith("device/")},
            **{f"{ADAPTER}/{file[7:]}": text for file, text in files.items() if file.startswith("device/")},
            f"{ADAPTER}/driver": Path(f"sys/bus/pci/drivers/{driver}"), f"{folder}/device": Path(ADAPTER),
            f"sys/class/{kind}/{name}": Path(folder)}


def port(number, rate, layer="InfiniBand", up=True, **counters):
    files = {"state": "4: ACTIVE" if up else "1: DOWN", "phys_state": "5: LinkUp" if up else "2: Polling",
             "rate": rate, "link_layer": layer, **{f"counters/{name}": count for name, count in counters.items()}}
    return {f"ports/{number}/{file}": text for file, text in files.items()}


FABRICS = {
    "infiniband": adapter("infiniband", "mlx5_0", "mlx5_core", "15b3:101b", {
        "fw_ver": "20.39.1002", "board_id": "MT_0000000223", "node_guid": "0c42:a103:0000:0001",
        **port(1, "200 Gb/sec (4X HDR)", symbol_error=3, port_rcv_errors=9, link_downed=0, port_xmit_wait=7,
               link_error_recovery="N/A (no PMA)"),
        **port(2, "10 Gb/sec (4X)", up=False)}),
    "omni-path": adapter("infiniband", "hfi1_0", "hfi1", "8086:24f0", {
        "fw_ver": "1.27.0", **port(1, "100 Gb/sec (4X EDR)")}),
    "slingshot": adapter("cxi", "cxi0", "cxi_core", "17db:0501", {
        "device/uc/qspi_blob_version": "1.5.53", "device/properties/driver_rev": "a1b2c3",
        "device/properties/link": 1, "device/properties/speed": 200000,
        "device/properties/current_esm_link_speed": "25.0 GT/s"}),
    "efa": adapter("infiniband", "rdmap16s27", "efa", "1d0f:efa1", {
        "fw_ver": "", **port(1, "100 Gb/sec (4X EDR)", layer="Unknown")}),
    "ethernet": adapter("net", "eth0", "ice", "8086:1593", {"operstate": "up", "speed": 25000, "mtu": 9000})
    | {"sys/class/net/docker0/operstate": "up", "sys/class/net/docker0/mtu": 1500},
}


GPU_PORT = "sys/devices/pci0000:80/0000:80:01.0"
GPU = f"{GPU_PORT}/0000:81:00.0"


def config_space(acs_control):
    """A bridge's, as root reads it: the extended capabilities for error reporting and for ACS."""
    return bytes(0x100) + struct.pack("<I60x", 0x1401_0001) + struct.pack("<IHH", 0x0001_000d, 0x1f, acs_control)


# An idle GPU, whose link has slowed down; and the management controller's display.
WITH_GPU = {
    **pcie(GPU_PORT), **pcie(GPU, speed="2.5 GT/s PCIe"), f"{GPU_PORT}/config": config_space(0x1d),
    f"{GPU}/class": "0x030200", f"{GPU}/vendor": "0x10de", f"{GPU}/device": "0x2330",
    f"{GPU}/driver": Path("sys/bus/pci/drivers/nvidia"), "sys/bus/pci/drivers/nvidia/bind": "",
    "sys/bus/pci/devices/0000:81:00.0": Path(GPU), "sys/module/nvidia/version": "550.54.15",
    "sys/bus/pci/devices/0000:03:00.0/class": "0x030000", "sys/bus/pci/devices/0000:03:00.0/vendor": "0x1a03",
}


def write_tree(root, files):
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            path.symlink_to(root / content)
        elif isinstance(content, bytes):
            path.write_bytes(content)
        else:
            path.write_text(f"{content}\n")
    return root
