"""A simulated fabric made ready for measuring, and an exporter on it."""

import os
import random
import time
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator, NamedTuple

from lab.exporter import Exporter, runs_of, watch
from lab.fabric import Fabric, simulate
from lab.process import PATIENCE_SECONDS
from lab.scrape import Scrape
from lab.topology import Topology

# As after weeks of use. ibsim's own counters stay near 0, which would flatter scrapes and their compression.
_COUNTER_LIMITS = {
    "PortCountersExtended.PortXmitData": 10**15,
    "PortCountersExtended.PortRcvData": 10**15,
    "PortCountersExtended.PortXmitPkts": 10**12,
    "PortCountersExtended.PortRcvPkts": 10**12,
    "PortCountersExtended.PortUnicastXmitPkts": 10**12,
    "PortCountersExtended.PortUnicastRcvPkts": 10**12,
    "PortCountersExtended.PortMultiCastXmitPkts": 10**6,
    "PortCounters.PortXmitWait": 2**31,
}


class Bed(NamedTuple):
    fabric: Fabric
    port_list: Path  # For the bare loop.
    port_count: int
    sweep_interval_seconds: float

    @contextmanager
    def exporter(self, state_file: Path, *flags: str) -> Iterator[Exporter]:
        """With the default collectors, all of which have run."""
        interval = f"--collector.perf.interval={round(1000 * self.sweep_interval_seconds)}ms"
        with watch(self.fabric, interval, f"--state.file={state_file}", *flags) as exporter:
            exporter.wait_until(
                lambda: all(runs.value for runs in status(exporter).samples("exporter_collector_runs_total")),
                "every collector's first run",
                5 * PATIENCE_SECONDS,
            )
            yield exporter

    def new_state_file(self) -> Path:
        return self.fabric.new_directory("state") / "state.json"


@contextmanager
def prepare(source: Topology | Path, sweep_interval_seconds: float) -> Iterator[Bed]:
    with simulate(source, managed=False) as fabric:
        # ibqueryerrors needs a subnet manager, whose periodic sweeps must not fall into the timings.
        fabric.start_subnet_manager(settings={"sweep_interval": "0"})
        chance = random.Random(1)
        for name, limit in _COUNTER_LIMITS.items():
            fabric.simulator.set_counters(
                (port, name, chance.randrange(limit)) for port in fabric.topology.peers
            )
        lids = fabric.discover().lids
        port_list = fabric.new_directory("bare-loop") / "ports"
        port_list.write_text("".join(f"{lid} {port.number}\n" for port, lid in lids.items()))
        yield Bed(fabric, port_list, len(lids), sweep_interval_seconds)


def status(exporter: Exporter) -> Scrape:
    """The exporter's own series, which every shard has, at little cost to it."""
    return Scrape(exporter.get("/metrics?shard=255/256").body.decode())


def next_sweep(exporter: Exporter, before: Scrape, pause_seconds: float) -> Scrape:
    """The status once a sweep has followed `before` and been diagnosed."""

    def attempt() -> Scrape | None:
        time.sleep(pause_seconds)
        now = status(exporter)
        return now if runs_of(now, "congestion") > runs_of(before, "congestion") else None

    return exporter.wait_until(attempt, "a sweep")


@contextmanager
def programs_from(build: Path) -> Iterator[None]:
    before = os.environ.get("IBSCOPE_BUILD_DIR")
    os.environ["IBSCOPE_BUILD_DIR"] = str(build)
    try:
        yield
    finally:
        if before is None:
            del os.environ["IBSCOPE_BUILD_DIR"]
        else:
            os.environ["IBSCOPE_BUILD_DIR"] = before
