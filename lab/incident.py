"""Slow receivers and jobs on any tree, such as a real cluster's, for the page's tests and pictures."""

import random
from collections import defaultdict, deque
from typing import Iterable, NamedTuple, Sequence

from lab.devices import EmulatedFabric
from lab.hardware import host_adapters
from lab.topology import Kind, Node, Port, Topology
from lab.traffic import Load

# No adapter's tick is documented. With this one, a 32-bit counter takes minutes to stick.
ADAPTER_TICK_BYTES = 1024


class SlowReceiver(NamedTuple):
    root: Port
    receiver: Node
    senders: list[Node]
    routes: list[list[Port]]  # For each sender, the ports that transmit its traffic.


def host_of(adapter: Node) -> str:
    return adapter.description.split()[0]


def job_line(job: int, adapters: Iterable[Node], fields: str = "") -> str:
    """For --collector.jobs.file."""
    return f"{job} {','.join(sorted(set(map(host_of, adapters))))} {fields}\n"


def slow_receivers(topology: Topology, count: int, senders: int = 2) -> list[SlowReceiver]:
    """No two share a host's adapter or a port, and each sender is on another switch than its receiver."""
    adapters = [node for node in host_adapters(topology)[2:] if "Mellanox" not in node.description]
    adapters = adapters or host_adapters(topology)[2:]
    dice = random.Random(0)
    dice.shuffle(adapters)
    taken: set[Port] = set()
    scenes = []
    for _ in range(count):
        receiver = adapters.pop()
        root = topology.peers[receiver.port()]
        sources = [node for node in adapters if topology.peers[node.port()].node is not root.node][:senders]
        routes = []
        for source in sources:
            adapters.remove(source)
            between = _shortest_way(topology, topology.peers[source.port()].node, root.node, taken, dice)
            taken.update(between)
            routes.append([source.port(), *between, root])
        scenes.append(SlowReceiver(root, receiver, sources, routes))
    return scenes


def _shortest_way(
    topology: Topology, start: Node, goal: Node, taken: set[Port], dice: random.Random
) -> list[Port]:
    came_by: dict[Node, Port | None] = {start: None}
    queue = deque([start])
    while goal not in came_by:
        ports = list(topology.linked_ports(queue.popleft()))
        for port in dice.sample(ports, len(ports)):
            peer = topology.peers[port].node
            if peer.kind is Kind.SWITCH and peer not in came_by and port not in taken:
                came_by[peer] = port
                queue.append(peer)
    way: list[Port] = []
    while step := came_by[way[0].node if way else goal]:
        way.insert(0, step)
    return way


def play(
    fabric: EmulatedFabric, scenes: Sequence[SlowReceiver], seed: int = 0, *, busy: bool = False
) -> None:
    """Each seed gives the roots other stalls, from 40% to 64%. With `busy`, all links have traffic."""
    dice, topology = random.Random(seed), fabric.topology
    loads: dict[Port, Load] = {}
    if busy:
        loads = {port: Load(share := dice.uniform(0.1, 0.6), 0.004 * share**2) for port in topology.peers}
    sent: defaultdict[Port, float] = defaultdict(float)
    for scene in scenes:
        stall = dice.uniform(0.4, 0.64)
        for route in scene.routes:
            for port in route:
                sent[port] += 0.35 / len(scene.routes)
                loads[port] = Load(sent[port], stall)
    fabric.play(loads)
    for port in (sender.port() for scene in scenes for sender in scene.senders):
        ticks = loads[port].stall * topology.rates[port].bytes_per_second / ADAPTER_TICK_BYTES
        fabric.run_counter(port, "PortXmitWait", ticks)
