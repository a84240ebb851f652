"""Measures the exporter's peak memory under eight scrapers, most of them slow."""

import http.client
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import NamedTuple

from lab import web
from lab.bench.bed import Bed, status
from lab.exporter import Exporter, runs_of
from lab.process import PATIENCE_SECONDS, LabError, children_of
from lab.scrape import Scrape
from lab.usage import peak_bytes

_FAST_SCRAPERS = 2
_SLOW_SCRAPERS = 6
_SLOW_READ_BYTES = 16384
_SLOW_PAUSE_SECONDS = 0.25


class Peaks(NamedTuple):
    exporter_bytes: int
    walker_bytes: int
    sweeps: int
    whole_scrapes: int


def measure(bed: Bed) -> Peaks:
    """The exporter starts from a state file, and takes in a changed topology on the way."""
    state_file = bed.new_state_file()
    with bed.exporter(state_file):
        pass
    fabric = bed.fabric
    cable = next(port for port in reversed(fabric.topology.peers) if port.node.port_count == 1)
    stop = threading.Event()
    with bed.exporter(state_file) as exporter, ThreadPoolExecutor(16) as threads:
        try:
            walker = threads.submit(_watch_walkers, exporter, stop)
            scrapers = [threads.submit(_scrape, exporter, n, 0, stop) for n in range(_FAST_SCRAPERS)]
            sweeps_before = runs_of(status(exporter), "perf")
            # Each slow one starts on another sweep, so that they share as little as possible.
            for number in range(_SLOW_SCRAPERS):
                scrapers.append(threads.submit(_scrape, exporter, number, _SLOW_PAUSE_SECONDS, stop))
                stop.wait(bed.sweep_interval_seconds)
                if number == 1:
                    fabric.simulator.unlink(cable)
            exporter.wait_until(lambda: _has_seen_a_change(exporter, stop), "a walk", 3 * PATIENCE_SECONDS)
            stop.wait(2 * bed.sweep_interval_seconds)
            sweeps = runs_of(status(exporter), "perf") - sweeps_before
        finally:
            stop.set()
            fabric.simulator.relink(cable)
        whole_scrapes = sum(scraper.result() for scraper in scrapers)
        if whole_scrapes == 0 or walker.result() == 0:
            raise LabError("no scrape was finished, or no walker was seen")
        return Peaks(peak_bytes(exporter.pid), walker.result(), sweeps, whole_scrapes)


def _has_seen_a_change(exporter: Exporter, stop: threading.Event) -> bool:
    stop.wait(0.5)
    scrape = Scrape(exporter.get("/metrics?shard=0/256&collect[]=topology").body.decode())
    return bool(scrape.get("topology_link_changes_total"))


def _watch_walkers(exporter: Exporter, stop: threading.Event) -> int:
    peak = 0
    while not stop.wait(0.1):
        for child in children_of(exporter.pid):
            # The pause comes first: until it has started its program, a child shows its parent's memory.
            while not stop.wait(0.002) and (so_far := peak_bytes(child)):
                peak = max(peak, so_far)
    return peak


def _scrape(exporter: Exporter, number: int, pause_seconds: float, stop: threading.Event) -> int:
    """Again and again, plain or gzip. Gives the number of whole answers."""
    whole = 0
    while not stop.is_set():
        with closing(http.client.HTTPConnection(web.LOOPBACK, exporter.port, PATIENCE_SECONDS)) as connection:
            connection.request(
                "GET", "/metrics", headers={"Accept-Encoding": ("identity", "gzip")[number % 2]}
            )
            if pause_seconds:
                connection.sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4 * _SLOW_READ_BYTES)
            try:
                response = connection.getresponse()
                while response.read(_SLOW_READ_BYTES if pause_seconds else 2**20):
                    if stop.wait(pause_seconds):
                        return whole
                whole += response.status == 200
            except (http.client.IncompleteRead, ConnectionError):
                pass  # The exporter has had enough of a slow reader.
        stop.wait(1)
    return whole
