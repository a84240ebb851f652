"""Measures what a real Prometheus needs to take in a busy fabric and evaluate the shipped rules."""

import random
import time
from typing import NamedTuple

from lab.bench.bed import Bed
from lab.process import LabError
from lab.prometheus import Prometheus, ask, scrape_with_prometheus
from lab.rules import shipped_rules
from lab.traffic import Load, TrafficPlayer
from lab.usage import cpu_seconds, peak_bytes

SCRAPE_INTERVAL_SECONDS = 30


class RuleGroup(NamedTuple):
    name: str
    interval_seconds: float
    evaluation_seconds: float


class Needs(NamedTuple):
    scraped_series: int
    stored_series: int
    scrape_seconds: float
    peak_bytes: int
    cores: float  # Over the second half of the run.
    groups: list[RuleGroup]


def measure(bed: Bed, seconds: float) -> Needs:
    fabric = bed.fabric
    chance = random.Random(1)
    loads = {
        port: Load(chance.uniform(0.01, 0.8), chance.uniform(0, 0.001)) for port in fabric.topology.peers
    }
    player = TrafficPlayer(fabric.simulator, fabric.topology)

    def play_for(duration: float) -> None:
        end = time.monotonic() + duration
        while (left := end - time.monotonic()) > 0:
            time.sleep(min(left, SCRAPE_INTERVAL_SECONDS))
            player.play_until_now(loads)

    # From the start, or the first step would look like a clear.
    player.play(loads, 1)
    with bed.exporter(bed.new_state_file()) as exporter, scrape_with_prometheus(
        [exporter.port],
        fabric.new_directory("prometheus"),
        interval_seconds=min(SCRAPE_INTERVAL_SECONDS, seconds / 4),
        rule_files=shipped_rules(),
    ) as prometheus:
        play_for(seconds / 2)
        halfway, cpu_halfway = time.monotonic(), cpu_seconds(prometheus.pid)
        play_for(seconds / 2)
        cores = (cpu_seconds(prometheus.pid) - cpu_halfway) / (time.monotonic() - halfway)
        if prometheus.wait_for("min_over_time(up[1d])")[0].value != 1:
            raise LabError("a scrape failed")
        return Needs(
            int(prometheus.query("scrape_samples_scraped")[0].value),
            ask(prometheus.port, "status/tsdb")["headStats"]["numSeries"],
            prometheus.query("quantile_over_time(0.5, scrape_duration_seconds[1d])")[0].value,
            peak_bytes(prometheus.pid),
            cores,
            _rule_groups(prometheus),
        )


def _rule_groups(prometheus: Prometheus) -> list[RuleGroup]:
    groups = ask(prometheus.port, "rules")["groups"]
    for rule in (rule for group in groups for rule in group["rules"] if rule["health"] == "err"):
        raise LabError(f"the rule {rule['name']} failed: {rule['lastError']}")
    return [RuleGroup(group["name"], group["interval"], group["evaluationTime"]) for group in groups]
