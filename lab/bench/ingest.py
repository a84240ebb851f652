"""Measures what a real Prometheus needs to take in a busy fabric with jobs, and to evaluate the rules."""

import random
import time
from contextlib import nullcontext
from pathlib import Path
from statistics import median
from typing import NamedTuple, Sequence

from lab.bench import reference
from lab.bench.bed import Bed, programs_from
from lab.process import LabError
from lab.prometheus import Prometheus, ask, scrape_with_prometheus
from lab.rules import shipped_rules
from lab.topology import Kind
from lab.traffic import Load, TrafficPlayer
from lab.usage import cpu_seconds, peak_bytes

SCRAPE_INTERVAL_SECONDS = 30
REFERENCE = "reference"

_HOSTS_PER_JOB = 16


class Setup(NamedTuple):
    """An exporter, and the rules that go with it."""

    rule_files: Sequence[Path]
    flags: Sequence[str] = ()
    build: Path | None = None  # By default this tree's.


class RuleGroup(NamedTuple):
    name: str
    interval_seconds: float
    evaluation_seconds: float  # The median.

    @property
    def share(self) -> float:
        return self.evaluation_seconds / self.interval_seconds


class Needs(NamedTuple):
    """The cores and the groups' times are those of the run's second half."""

    scraped_series: int
    stored_series: int
    scrape_seconds: float
    peak_bytes: int
    cores: float
    groups: list[RuleGroup]
    failed_scrapes: int = 0

    @property
    def rule_share(self) -> float:
        """Seconds of evaluation for each second, with waits for a processor."""
        return sum(group.share for group in self.groups)


def setups(bed: Bed, revision: str | None) -> dict[str, Setup]:
    """Both profiles of this tree and, before them, any revision with its own rules."""
    ours = {name: Setup(shipped_rules(), [f"--metrics.profile={name}"]) for name in ("full", "lean")}
    if revision is None:
        return ours
    build = reference.build_revision(revision)
    rules = reference.rules_of(revision, bed.fabric.new_directory("rules"))
    return {REFERENCE: Setup(rules, build=build), **ours}


class _Traffic:
    """Keeps every port busy. One serves all runs, since a second would set the counters back."""

    def __init__(self, bed: Bed) -> None:
        chance, topology = random.Random(1), bed.fabric.topology
        self._loads = {
            port: Load(chance.uniform(0.01, 0.8), chance.uniform(0, 0.001)) for port in topology.peers
        }
        self._player = TrafficPlayer(bed.fabric.simulator, topology)
        # Before any exporter starts, or the first step would look like a clear.
        self._player.play(self._loads, 1)

    def play_for(self, seconds: float) -> None:
        began = time.monotonic()
        self._player.play(self._loads, seconds)
        time.sleep(max(0, began + seconds - time.monotonic()))


def measure(bed: Bed, seconds: float, compared: dict[str, Setup]) -> dict[str, Needs]:
    """Runs them one after the other, each with a new Prometheus for so many seconds."""
    traffic, jobs = _Traffic(bed), _write_jobs(bed)
    return {name: _measure_one(bed, seconds, setup, traffic, jobs) for name, setup in compared.items()}


def _write_jobs(bed: Bed) -> Path:
    hosts = sorted({node.description.split()[0] for node in bed.fabric.topology.of_kind(Kind.ADAPTER)})
    jobs = [hosts[first : first + _HOSTS_PER_JOB] for first in range(0, len(hosts), _HOSTS_PER_JOB)]
    path = bed.fabric.new_directory("jobs") / "jobs"
    path.write_text(
        "".join(f"{id} {','.join(job)} user=user{id % 50}\n" for id, job in enumerate(jobs, 1000))
    )
    return path


def _measure_one(bed: Bed, seconds: float, setup: Setup, traffic: _Traffic, jobs: Path) -> Needs:
    step = min(SCRAPE_INTERVAL_SECONDS, seconds / 4)
    steps = round(seconds / 2 / step)
    with (
        programs_from(setup.build) if setup.build else nullcontext(),
        bed.exporter(bed.new_state_file(), f"--collector.jobs.file={jobs}", *setup.flags) as exporter,
        scrape_with_prometheus(
            [exporter.port],
            bed.fabric.new_directory("prometheus"),
            interval_seconds=step,
            rule_files=setup.rule_files,
        ) as prometheus,
    ):
        for _ in range(steps):
            traffic.play_for(step)
        halfway, cpu_halfway = time.monotonic(), cpu_seconds(prometheus.pid)
        evaluations = []
        for _ in range(steps):
            traffic.play_for(step)
            evaluations.append(_last_evaluations(prometheus))
        cores = (cpu_seconds(prometheus.pid) - cpu_halfway) / (time.monotonic() - halfway)
        failed = prometheus.wait_for("count_over_time(up[1d]) - sum_over_time(up[1d])")[0].value
        print(".", end="", flush=True)
        return Needs(
            int(prometheus.query("max_over_time(scrape_samples_scraped[1d])")[0].value),
            ask(prometheus.port, "status/tsdb")["headStats"]["numSeries"],
            prometheus.query("quantile_over_time(0.5, scrape_duration_seconds[1d])")[0].value,
            peak_bytes(prometheus.pid),
            cores,
            [
                same[0]._replace(evaluation_seconds=median(group.evaluation_seconds for group in same))
                for same in zip(*evaluations)
            ],
            int(failed),
        )


def _last_evaluations(prometheus: Prometheus) -> list[RuleGroup]:
    groups = ask(prometheus.port, "rules")["groups"]
    for rule in (rule for group in groups for rule in group["rules"] if rule["health"] == "err"):
        raise LabError(f"the rule {rule['name']} failed: {rule['lastError']}")
    return sorted(RuleGroup(group["name"], group["interval"], group["evaluationTime"]) for group in groups)
