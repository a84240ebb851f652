"""Runs ibscope through link flaps and lost MADs, and fails unless its memory and descriptors stay flat."""

import argparse
import os
import random
import time
from statistics import median
from typing import NamedTuple

from lab.arguments import positive
from lab.exporter import Exporter, runs_of, serve
from lab.fabric import Fabric, simulate
from lab.fat_tree import two_level
from lab.process import PATIENCE_SECONDS, LabError
from lab.topology import Port
from lab.traffic import Load, TrafficPlayer
from lab.usage import status_of

_LOSS_PERCENT = 5
_STEP_SECONDS = 0.1
_STEPS_PER_FLAP = 5
# Each of the server's threads takes its stack and buffers when it first answers, and they take turns.
_WARMING_SCRAPES = 16
# The allocator's own unrest stays below this.
_ALLOWED_GROWTH_KIB = 1024
# Only ASan and TSan reserve a terabyte.
_SANITIZER_ADDRESS_SPACE_KIB = 2**30


class Footprint(NamedTuple):
    memory_kib: int
    descriptors: int
    threads: int


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--sweeps", type=positive, default=1000, help="at least (default: %(default)s)")
    parser.add_argument("--walks", type=positive, default=100, help="at least (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=1, help="chooses the links that flap")


def run(options: argparse.Namespace) -> int:
    tree = two_level(hosts=48, leaves=4, spines=3, cables=2)
    print(
        f"Simulating {len(tree.peers)} linked ports, with link flaps and {_LOSS_PERCENT}% loss.", flush=True
    )
    with simulate(tree) as fabric:
        directory = fabric.new_directory("ibscope")
        flags = [
            "--collector.perf.interval=50ms",
            "--collector.topology.interval=200ms",
            "--state.file=state",
        ]
        with serve(flags, directory, fabric.client_environment()) as exporter:
            for _ in range(_WARMING_SCRAPES):
                exporter.get("/metrics")
            # Everything that the exporter sends enters the fabric here.
            fabric.simulator.drop_mads(tree.peers[fabric.client_node.port()], _LOSS_PERCENT)
            footprints = _soak(fabric, exporter, options)
            sanitized = status_of(exporter.pid)["VmSize"] > _SANITIZER_ADDRESS_SPACE_KIB
    early, late = settled_footprints(footprints)
    print(f"{'':14}{'early':>8}{'late':>8}")
    for name, before, after in zip(("memory, KiB", "descriptors", "threads"), early, late):
        print(f"{name:14}{before:8}{after:8}")
    grown = what_grew(early, late)
    if sanitized:
        print("Memory is not judged: this build's sanitizer keeps freed blocks, and records of its own.")
        grown = [name for name in grown if name != "memory"]
    if grown:
        raise LabError(f"not flat: {', '.join(grown)}")
    print("Flat.")
    return 0


def settled_footprints(footprints: list[Footprint]) -> tuple[Footprint, Footprint]:
    """Of the second quarter of the run, which follows the warming up, and of the last."""
    quarter = len(footprints) // 4

    def typical(part: list[Footprint]) -> Footprint:
        memory, descriptors, threads = zip(*part)
        # A walk or a scrape holds descriptors for a moment, whereas a leak raises the minimum.
        return Footprint(round(median(memory)), min(descriptors), min(threads))

    return typical(footprints[quarter : 2 * quarter]), typical(footprints[-quarter:])


def what_grew(early: Footprint, late: Footprint) -> list[str]:
    allowances = {"memory": _ALLOWED_GROWTH_KIB, "descriptors": 0, "threads": 0}
    return [name for name, before, after in zip(allowances, early, late) if after > before + allowances[name]]


def _soak(fabric: Fabric, exporter: Exporter, options: argparse.Namespace) -> list[Footprint]:
    flapper = _Flapper(fabric, random.Random(options.seed))
    player = TrafficPlayer(fabric.simulator, fabric.topology)
    loads = {port: Load(utilisation=0.5, stall=0.3) for port in fabric.topology.peers}
    footprints: list[Footprint] = []
    progress, progressed_at = 0.0, time.monotonic()
    while progress < 1 or len(footprints) < 4 * _STEPS_PER_FLAP:
        time.sleep(_STEP_SECONDS)
        exporter.check_running()
        player.play_until_now(loads)
        if len(footprints) % _STEPS_PER_FLAP == 0:
            flapper.flap()
        footprints.append(_footprint(exporter.pid))
        scrape = exporter.scrape()
        sweeps, walks = runs_of(scrape, "perf"), runs_of(scrape, "topology")
        if (done := min(sweeps / options.sweeps, walks / options.walks)) > progress:
            progress, progressed_at = done, time.monotonic()
        elif time.monotonic() > progressed_at + 5 * PATIENCE_SECONDS:
            raise exporter.failure(f"has stalled after {sweeps} sweeps and {walks} walks")
    sent, lost = scrape.total("exporter_mads_sent_total"), scrape.total("exporter_mad_timeouts_total")
    print(f"{sweeps:,} sweeps, {walks:,} walks, {flapper.flaps:,} flaps; {lost:,} of {sent:,} MADs lost.")
    if not lost or not scrape.total("port_transmit_bytes_total"):
        raise LabError("the run proves nothing: the exporter saw no loss, or no traffic")
    return footprints


def _footprint(pid: int) -> Footprint:
    status = status_of(pid)
    return Footprint(status["VmRSS"], len(os.listdir(f"/proc/{pid}/fd")), status["Threads"])


class _Flapper:
    """Keeps one cable pulled, a different one each time."""

    def __init__(self, fabric: Fabric, chance: random.Random) -> None:
        self._simulator = fabric.simulator
        self._chance = chance
        spared = {fabric.client_node, fabric.manager_node}
        self._ports = [
            port for port, peer in fabric.topology.peers.items() if not spared & {port.node, peer.node}
        ]
        self._pulled: Port | None = None
        self.flaps = 0

    def flap(self) -> None:
        if self._pulled:
            self._simulator.relink(self._pulled)
        self._pulled = self._chance.choice(self._ports)
        self._simulator.unlink(self._pulled)
        self.flaps += 1
