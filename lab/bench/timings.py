"""Times sweeps, cold starts and scrapes beside a bare libibumad loop and ibqueryerrors."""

import gzip
import os
import subprocess
import tempfile
import time
from typing import Callable, NamedTuple, TypeVar

from lab.bench.bed import Bed, next_sweep, status
from lab.bench.placement import apart
from lab.exporter import Exporter, runs_of
from lab.process import LabError, built_program, children_of, installed_program
from lab.scrape import Scrape
from lab.usage import cpu_seconds, peak_bytes

T = TypeVar("T")

_ATTEMPTS_PER_ROUND = 10
_PORT_SERIES = b"\ninfiniband_port_transmit_bytes_total{"


class Round(NamedTuple):
    """In seconds."""

    bare_loop: float
    sweep: float
    ibqueryerrors: float
    once: float
    first_scrape: float
    further_scrape: float
    cpu: float  # The exporter's, for a sweep, its diagnosis and both scrapes.


class Timings(NamedTuple):
    rounds: list[Round]
    rounds_apart: list[Round]  # With a processor for ibsim alone. Empty if there is only one.
    ports: int
    series: int
    text_bytes: int
    gzip_bytes: int
    peak_bytes: int
    exit_seconds: float


def measure(bed: Bed, round_count: int) -> Timings:
    cold_starts = []
    for _ in range(round_count):
        cold_starts.append((_time_ibqueryerrors(bed), _time_once(bed)))
        print(".", end="", flush=True)
    # The links collector's queries follow a sweep, and would fall into the bare loop's time.
    with bed.exporter(bed.new_state_file(), "--no-collector.links") as exporter:
        rounds = _run_rounds(bed, exporter, cold_starts)
        rounds_apart = []
        if len(os.sched_getaffinity(0)) > 1:
            with apart(bed.fabric.simulator.pid, [exporter.pid, os.getpid()]):
                rounds_apart = _run_rounds(bed, exporter, cold_starts)
        compressed = scrape_compressed(exporter)
        text = gzip.decompress(compressed)
        require_all_ports(bed, text, "a scrape")
        series = text.count(b"\n") - text.count(b"\n#") - 1
        peak = peak_bytes(exporter.pid)
        _, exit_seconds = _timed(exporter.finish)
        return Timings(
            rounds, rounds_apart, bed.port_count, series, len(text), len(compressed), peak, exit_seconds
        )


def _timed(action: Callable[[], T]) -> tuple[T, float]:
    started = time.perf_counter()
    return action(), time.perf_counter() - started


def _run_rounds(bed: Bed, exporter: Exporter, cold_starts: list[tuple[float, float]]) -> list[Round]:
    # They start in the pause after a sweep.
    next_sweep(exporter, status(exporter), bed.sweep_interval_seconds / 50)
    rounds: list[Round] = []
    for _ in range(_ATTEMPTS_PER_ROUND * len(cold_starts)):
        if finished := _run_round(bed, exporter, *cold_starts[len(rounds)]):
            rounds.append(finished)
            print(".", end="", flush=True)
        if len(rounds) == len(cold_starts):
            return rounds
    raise LabError("the exporter was never idle for as long as the bare loop takes")


def _run_round(bed: Bed, exporter: Exporter, ibqueryerrors: float, once: float) -> Round | None:
    """A sweep, and the rest in the pause after it. None if the bare loop did not have ibsim to itself."""
    before = status(exporter)
    cpu_before = cpu_seconds(exporter.pid)
    swept = undisturbed_sweep(bed, exporter, before)
    _, first_scrape = _timed(lambda: scrape_compressed(exporter))
    _, further_scrape = _timed(lambda: scrape_compressed(exporter))
    cpu = cpu_seconds(exporter.pid) - cpu_before
    mads, bare_loop = bed.fabric.run(built_program("bare_loop"), bed.port_list).split()

    after = status(exporter)
    if (
        children_of(exporter.pid)
        or runs_of(after, "topology") != runs_of(swept, "topology")
        or runs_of(after, "perf") != runs_of(before, "perf") + 1
        or _perf_mads(after) != _perf_mads(swept)
    ):
        next_sweep(exporter, after, bed.sweep_interval_seconds / 40)
        return None
    if (sent := _perf_mads(swept) - _perf_mads(before)) != int(mads):
        raise LabError(f"a sweep sent {sent} MADs and the bare loop {mads}: no comparison")
    sweep = swept.value("exporter_collector_duration_seconds", collector="perf")
    return Round(float(bare_loop), sweep, ibqueryerrors, once, first_scrape, further_scrape, cpu)


def undisturbed_sweep(bed: Bed, exporter: Exporter, before: Scrape) -> Scrape:
    """Returns the status after the sweep that follows `before`."""
    # The pause outlasts even a slower sweep, since asking during it would take processor time from it.
    age = before.value("exporter_collector_age_seconds", collector="perf")
    time.sleep(max(0.0, 1.1 * bed.sweep_interval_seconds - age))
    return next_sweep(exporter, before, bed.sweep_interval_seconds / 40)


def _perf_mads(scrape: Scrape) -> int:
    return int(scrape.total("exporter_mads_sent_total", **{"class": "perf"}))


def scrape_compressed(exporter: Exporter) -> bytes:
    response = exporter.get("/metrics", {"Accept-Encoding": "gzip"})
    if response.status != 200:
        raise exporter.failure(f"answered a scrape with status {response.status}")
    return response.body


def _time_to_file(bed: Bed, program: str, *arguments: str) -> tuple[bytes, float]:
    """Through a pipe, the time would be that of the lab's reading."""
    directory = bed.fabric.new_directory("output")
    environment = {**os.environ, **bed.fabric.client_environment()}
    with tempfile.TemporaryFile(dir=directory) as output:
        result, seconds = _timed(
            lambda: subprocess.run(
                [program, *arguments], cwd=directory, env=environment, stdout=output, stderr=subprocess.PIPE
            )
        )
        output.seek(0)
        if not (text := output.read()):
            raise LabError(
                f"{program} printed nothing, and ended with {result.returncode}: {result.stderr[-500:]!r}"
            )
        return text, seconds


def _time_ibqueryerrors(bed: Bed, attempts: int = 3) -> float:
    try:
        report, seconds = _time_to_file(bed, installed_program("ibqueryerrors"), "--counters")
        if f"{len(bed.fabric.topology.nodes)} nodes checked".encode() not in report:
            raise LabError(f"ibqueryerrors did not read the whole fabric: {report[-500:]!r}")
        return seconds
    except LabError as error:
        # On a large simulated fabric it crashes now and then, which says nothing about ibscope.
        if attempts == 1:
            raise
        print(f"\nTrying again: {error}", flush=True)
        return _time_ibqueryerrors(bed, attempts - 1)


def _time_once(bed: Bed) -> float:
    collectors = ["--collector.disable-defaults", "--collector.topology", "--collector.perf"]
    state = f"--state.file={bed.new_state_file()}"
    text, seconds = _time_to_file(bed, built_program("ibscope"), "--once", state, *collectors)
    require_all_ports(bed, text, "--once")
    return seconds


def require_all_ports(bed: Bed, text: bytes, what: str) -> None:
    if (found := text.count(_PORT_SERIES)) != bed.port_count:
        raise LabError(f"{what} had {found} of {bed.port_count} ports")
