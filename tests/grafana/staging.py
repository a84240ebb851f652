"""A simulated fabric with one of each fault, and a healthy twin that has the same GUIDs."""

import itertools
import time

from lab.fat_tree import two_level
from lab.hardware import SWITCH_IB2_EDR
from lab.topology import Rate
from lab.traffic import Load, keep_playing

HOSTILE_SWITCH = '<img src=x onerror=f()>"},name="$1 ${job} \\ &a=#%'
HOSTILE_HOST = "<b>\"}|(*`'\\"
NEW_NAME = "renamed-leaf"

QOS = {
    "qos": "TRUE",
    "qos_high_limit": "255",
    "qos_vlarb_high": "0:32,1:96",
    "qos_vlarb_low": "0:0",
    "qos_sl2vl": "0,1,2,0,0,0,0,0,0,0,0,0,0,0,0,0",
}
JOBS = "812_3 node[0004,0009] user=ada name='<i>heat</i> flow'\n900 node0006 user=bob\n901 elsewhere\n"


def _tree():
    """A leaf has hosts on ports 1 to 4, the first spine on 5 and 6, and the second on 7 and 8."""
    tree = two_level(hosts=12, leaves=3, spines=2, cables=2, generation=SWITCH_IB2_EDR)
    tree.add_host(tree.leaves[2], description="node0009 mlx5_1")
    tree.add_host(tree.spines[1])
    return tree


TWIN, TREE = _tree(), _tree()
TREE.leaves[2].description = HOSTILE_SWITCH
TREE.hosts[2].description = f"{HOSTILE_HOST} mlx5_0"
TREE.spines[1].description = TREE.spines[0].description

ROOT, RECEIVER, SENDER = TREE.leaves[2].port(1), TREE.hosts[8], TREE.hosts[3]
VICTIMS = [TREE.spines[0].port(5), TREE.leaves[0].port(5)]
ERRING, NARROW, PULLED = TREE.leaves[1].port(2), TREE.leaves[1].port(7), TREE.leaves[1].port(5)
STUCK, ABSENT_HOST, RENAMED = TREE.leaves[1].port(3), TREE.hosts[7], TREE.leaves[0]
TREE.set_rate(NARROW, Rate(1, "EDR"))

LOADS = {
    ROOT: Load(0.2, 0.6),
    VICTIMS[0]: Load(0.2, 0.4),
    VICTIMS[1]: Load(0.2, 0.2),
    SENDER.port(): Load(0.2),
    ERRING: Load(0.5),
    # A parallel cable and the opposite direction, which the node graph must merge with a victim's link.
    TREE.leaves[0].port(6): Load(0, 0.01),
    TREE.spines[0].port(1): Load(0, 0.01),
}
_RISING = [
    (ERRING, "PortCounters.SymbolErrorCounter"),
    (TREE.peers[ERRING], "PortCounters.PortRcvErrors"),
    (ROOT, "PortCounters.PortXmitDiscards"),
    (ROOT, "PortXmitDiscardDetails.PortSwHOQLifetimeLimitDiscards"),
    (TREE.peers[ERRING], "PortRcvErrorDetails.PortLocalPhysicalErrors"),
    (ROOT, "PortVLXmitWaitCounters.PortVLXmitWaitCounters1"),
]
# The sender waits about as long as the uplink before it, if its tick is that of the switches.
_SENDER_TICKS_PER_SECOND = 25e6


class Sysfs:
    """The slow receiver's own view: an adapter on half of its PCIe lanes."""

    def __init__(self, root):
        self._device = root / "class/infiniband/mlx5_0"
        digits = f"{RECEIVER.guid:016x}"
        self._write(
            {
                "node_guid": ":".join(digits[start : start + 4] for start in range(0, 16, 4)),
                "node_desc": RECEIVER.description,
                "node_type": "1: CA",
                "fw_ver": "16.35.2000",
                "hca_type": "MT4119",
                "device/numa_node": 1,
                "device/current_link_width": 8,
                "device/max_link_width": 16,
                "device/current_link_speed": "8.0 GT/s PCIe",
                "device/max_link_speed": "8.0 GT/s PCIe",
                "ports/1/link_layer": "InfiniBand",
                "ports/1/state": "4: ACTIVE",
                "ports/1/counters/port_xmit_data": 0,
            }
        )
        self.count(0)

    def count(self, step):
        rising = "counters/port_rcv_data", "counters/symbol_error", "hw_counters/out_of_buffer"
        self._write({f"ports/1/{name}": step for name in (*rising, "hw_counters/rx_write_requests")})

    def _write(self, files):
        for name, value in files.items():
            path = self._device / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.with_suffix(".new").write_text(f"{value}\n")
            path.with_suffix(".new").rename(path)


def playing(fabric, sysfs):
    fabric.simulator.set_counter(STUCK, "PortCounters.PortXmitWait", 2**32 - 1)
    steps, started = itertools.count(1), time.monotonic()

    def count_errors():
        step = next(steps)
        fabric.simulator.set_counters((port, name, step) for port, name in _RISING)
        ticks = int((time.monotonic() - started) * _SENDER_TICKS_PER_SECOND) % 2**32
        fabric.simulator.set_counter(SENDER.port(), "PortCounters.PortXmitWait", ticks)
        sysfs.count(step)

    return keep_playing(fabric, LOADS, count_errors, pause_seconds=0.05)
