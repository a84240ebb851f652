"""Measures this tree's build and a reference build in turn, on one simulated fabric."""

import os
from contextlib import nullcontext
from pathlib import Path
from statistics import median
from typing import Callable, NamedTuple

from lab.bench.bed import Bed, next_sweep, programs_from, status
from lab.bench.placement import apart
from lab.bench.timings import require_all_ports, scrape_compressed, undisturbed_sweep
from lab.usage import cpu_seconds, peak_bytes

_SWEEPS_PER_TURN = 3


class Reading(NamedTuple):
    """What one exporter took, from its start to its last sweep."""

    sweep_seconds: float
    cpu_seconds: float  # For a sweep, its diagnosis and a gzip scrape.
    peak_bytes: float


class Round(NamedTuple):
    ours: Reading
    reference: Reading


def alternate(count: int, ours: Callable[[], Reading], reference: Callable[[], Reading]) -> list[Round]:
    """The builds take turns at going first, so that a drift in the machine's speed favours neither."""
    rounds = []
    for number in range(count):
        if number % 2 == 0:
            rounds.append(Round(ours=ours(), reference=reference()))
        else:
            rounds.append(Round(reference=reference(), ours=ours()))
    return rounds


def measure(bed: Bed, ours: Path, reference: Path, round_count: int) -> list[Round]:
    """Takes two build directories."""
    return alternate(round_count, lambda: _take_turn(bed, ours), lambda: _take_turn(bed, reference))


def _take_turn(bed: Bed, build: Path) -> Reading:
    """Each turn starts a new exporter, because a process has only one peak of memory."""
    with programs_from(build), bed.exporter(bed.new_state_file()) as exporter:
        can_part = len(os.sched_getaffinity(0)) > 1
        # Otherwise the time depends more on where the kernel puts ibsim than on the exporter.
        with apart(bed.fabric.simulator.pid, [exporter.pid, os.getpid()]) if can_part else nullcontext():
            # This sweep is left out, since the other collectors' first runs may have overlapped it.
            next_sweep(exporter, status(exporter), bed.sweep_interval_seconds / 50)
            sweeps, cpu_times = [], []
            for _ in range(_SWEEPS_PER_TURN):
                cpu_before = cpu_seconds(exporter.pid)
                swept = undisturbed_sweep(bed, exporter, status(exporter))
                scrape_compressed(exporter)
                cpu_times.append(cpu_seconds(exporter.pid) - cpu_before)
                sweeps.append(swept.value("exporter_collector_duration_seconds", collector="perf"))
        reading = Reading(median(sweeps), median(cpu_times), peak_bytes(exporter.pid))
        require_all_ports(bed, exporter.get("/metrics?collect[]=perf").body, f"a scrape of {build}")
    print(".", end="", flush=True)
    return reading
