"""Plays traffic and waits into ibsim's counters, which otherwise move only with MADs."""

import threading
import time
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Callable, Iterator, Mapping

from lab.fabric import Fabric
from lab.hardware import wait_tick_seconds
from lab.simulator import Simulator
from lab.topology import Port, Topology

_PACKET_BYTES = 2048
_WAIT_MAXIMUM = 2**32 - 1


@dataclass(frozen=True)
class Load:
    """What a port transmits, as shares of the time. Together they are at most 1."""

    utilisation: float
    stall: float = 0.0


class TrafficPlayer:
    """What a port sends, its peer receives. Waits are played where a tick's length is documented."""

    def __init__(self, simulator: Simulator, topology: Topology) -> None:
        self._simulator = simulator
        self._topology = topology
        self._sent_bytes: Counter[Port] = Counter()
        self._wait_ticks: Counter[Port] = Counter()
        self._played_until = time.monotonic()

    def play_until_now(self, loads: Mapping[Port, Load]) -> None:
        now = time.monotonic()
        self.play(loads, now - self._played_until)
        self._played_until = now

    def play(self, loads: Mapping[Port, Load], seconds: float) -> None:
        """Adds, at once, what so many seconds under these loads would count."""
        self._simulator.set_counters(
            value for port, load in loads.items() for value in self._advance(port, load, seconds)
        )

    def _advance(self, port: Port, load: Load, seconds: float) -> Iterator[tuple[Port, str, int]]:
        rate = self._topology.rates[port]
        # An idle port is left alone: writing its old value again would undo what MADs have added.
        if load.utilisation > 0:
            self._sent_bytes[port] += round(load.utilisation * rate.bytes_per_second * seconds)
            words, packets = self._sent_bytes[port] // 4, self._sent_bytes[port] // _PACKET_BYTES
            for end, way in ((port, "Xmit"), (self._topology.peers[port], "Rcv")):
                yield end, f"PortCountersExtended.Port{way}Data", words
                yield end, f"PortCountersExtended.Port{way}Pkts", packets
                yield end, f"PortCountersExtended.PortUnicast{way}Pkts", packets
        if load.stall > 0 and (tick_seconds := wait_tick_seconds(port, rate)):
            ticks = round(load.stall * seconds / tick_seconds)
            # ibsim has only the 32-bit counter, so clear it before it sticks, as a fabric manager would.
            if self._wait_ticks[port] + ticks >= _WAIT_MAXIMUM:
                self._wait_ticks[port] = 0
            self._wait_ticks[port] += ticks
            yield port, "PortCounters.PortXmitWait", self._wait_ticks[port]


@contextmanager
def keep_playing(
    fabric: Fabric,
    loads: Mapping[Port, Load],
    after_each_step: Callable[[], object] = lambda: None,
    pause_seconds: float = 0.02,
) -> Iterator[None]:
    """On a thread, for as long as the block runs."""
    player, stop = TrafficPlayer(fabric.simulator, fabric.topology), threading.Event()

    def play() -> None:
        while not stop.wait(pause_seconds):
            player.play_until_now(loads)
            after_each_step()

    thread = threading.Thread(target=play)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
