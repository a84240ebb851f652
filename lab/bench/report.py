"""Prints the benchmark's figures, and holds them against their targets."""

from statistics import median
from typing import NamedTuple, Sequence

from lab.bench.crowd import Peaks
from lab.bench.fake import Sizing
from lab.bench.ingest import REFERENCE, SCRAPE_INTERVAL_SECONDS, Needs
from lab.bench.timings import Round, Timings

_MB = 10**6
_ROW_NAMES = {
    "bare_loop": "bare loop, 16 in flight",
    "sweep": "ibscope sweep",
    "ibqueryerrors": "ibqueryerrors --counters",
    "once": "--once, topology and perf",
    "first_scrape": "first gzip scrape of a sweep",
    "further_scrape": "further gzip scrape",
    "cpu": "CPU for a sweep and both scrapes",
}


class Target(NamedTuple):
    what: str
    measured: float
    limit: float

    @property
    def met(self) -> bool:
        return self.measured <= self.limit


def typical(timings: Timings) -> Round:
    return Round(*(float(median(times)) for times in zip(*timings.rounds)))


def ratio(rounds: Sequence[Round], one: str, other: str) -> float:
    """Round by round, because the machine's speed drifts."""
    return float(median(getattr(each, one) / getattr(each, other) for each in rounds))


def _sizes(scrape: Timings | Sizing) -> str:
    return f"{scrape.text_bytes / _MB:.1f} MB, {scrape.gzip_bytes / _MB:.1f} MB gzip"


def _print_rows(rounds: Sequence[Round], fields: Sequence[str]) -> None:
    for field in fields:
        times = [getattr(each, field) for each in rounds]
        print(f"{_ROW_NAMES[field]:34}{median(times):7.3f} s{min(times):8.3f} s{max(times):8.3f} s", end="")
        print(f"{ratio(rounds, field, 'bare_loop'):13.2f}{ratio(rounds, field, 'ibqueryerrors'):17.4f}")


def print_timings(timings: Timings) -> None:
    print(f"\n{f'{len(timings.rounds)} rounds':34}{'median':>9}{'fastest':>10}{'slowest':>10}", end="")
    print(f"{'÷ bare loop':>13}{'÷ ibqueryerrors':>17}")
    _print_rows(timings.rounds, Round._fields)
    if timings.rounds_apart:
        print("With a processor for ibsim alone:")
        _print_rows(timings.rounds_apart, ["bare_loop", "sweep"])
    print(f"{timings.series:,} series: {_sizes(timings)}.")
    print(f"Peak memory {timings.peak_bytes / _MB:.1f} MB. Exit {timings.exit_seconds:.2f} s after SIGTERM.")


def print_peaks(peaks: Peaks) -> None:
    print(f"With 8 scrapers, over {peaks.sweeps} sweeps and {peaks.whole_scrapes} whole scrapes:", end="")
    print(f" the exporter's peak is {peaks.exporter_bytes / _MB:.1f} MB,", end="")
    print(f" and the walker's {peaks.walker_bytes / _MB:.1f} MB.")


def print_sizing(sizing: Sizing) -> None:
    print(f"{sizing.lids:,} LIDs, {sizing.ports:,} ports")
    print(f"  A sweep: {sizing.mads:,} MADs in {sizing.simulated_seconds:.3f} s of simulated time,", end="")
    print(f" {sizing.mads / sizing.simulated_seconds:,.0f} a second")
    print(f"  CPU: new topology {sizing.topology_cpu:.3f} s, sweep {sizing.sweep_cpu:.3f} s,", end="")
    print(f" diagnosis {sizing.diagnosis_cpu:.3f} s, first gzip scrape {sizing.scrape_cpu:.3f} s")
    print(f"  {sizing.series:,} series: {_sizes(sizing)}")
    print(f"  Peak memory {sizing.peak_bytes / _MB:.1f} MB")


def print_needs(measured: dict[str, Needs]) -> None:
    for name, needs in measured.items():
        print(f"\n{name}: {needs.scraped_series:,} series scraped every {SCRAPE_INTERVAL_SECONDS} s,", end="")
        print(f" in {needs.scrape_seconds:.1f} s; {needs.stored_series:,} with the rules' own.")
        print(
            f"Prometheus used {needs.cores:.3f} cores and at most {needs.peak_bytes / _MB:,.0f} MB.", end=""
        )
        print(f" Its rules took {60 * needs.rule_share:.1f} s a minute.")
        if needs.failed_scrapes:
            print(f"{needs.failed_scrapes} of its scrapes failed, so it did less than all of the work.")
        for group in needs.groups:
            print(f"  {group.name:36}{group.evaluation_seconds:7.2f} s of every {group.interval_seconds:g} s")


def prometheus_targets(measured: dict[str, Needs]) -> list[Target]:
    full, lean = measured["full"], measured["lean"]
    targets = [
        Target(
            f"slowest rule group ÷ its interval, {name}", max(group.share for group in needs.groups), 1 / 4
        )
        for name, needs in (("full", full), ("lean", lean))
    ]
    targets.append(Target("failed scrapes", sum(needs.failed_scrapes for needs in measured.values()), 0))
    if before := measured.get(REFERENCE):
        targets += [
            Target("Prometheus's memory, lean ÷ reference", lean.peak_bytes / before.peak_bytes, 1 / 3),
            Target("Prometheus's CPU, lean ÷ reference", lean.cores / before.cores, 1 / 4),
            Target("rule time, full ÷ reference", full.rule_share / before.rule_share, 1 / 2),
        ]
    return targets


def timing_targets(large: Timings) -> list[Target]:
    rounds = large.rounds
    sweeps = {"sweep ÷ bare loop": rounds, "the same, with ibsim apart": large.rounds_apart}
    return [
        *(Target(what, ratio(some, "sweep", "bare_loop"), 1.15) for what, some in sweeps.items() if some),
        Target("--once ÷ ibqueryerrors", ratio(rounds, "once", "ibqueryerrors"), 1),
        Target("first gzip scrape ÷ ibqueryerrors", ratio(rounds, "first_scrape", "ibqueryerrors"), 1 / 15),
        Target(
            "further gzip scrape ÷ ibqueryerrors", ratio(rounds, "further_scrape", "ibqueryerrors"), 1 / 100
        ),
    ]


def growth_targets(small: Timings, large: Timings) -> list[Target]:
    port_ratio = large.ports / small.ports
    return [
        Target("CPU ÷ that at 4,460 ports", typical(large).cpu / typical(small).cpu, port_ratio),
        Target("memory ÷ that at 4,460 ports", large.peak_bytes / small.peak_bytes, port_ratio),
    ]


def memory_target(peaks: Peaks) -> Target:
    return Target("peak MB with 8 scrapers", peaks.exporter_bytes / _MB, 150)


def fake_targets(sizing: Sizing) -> list[Target]:
    return [
        Target("simulated seconds on the fake transport", sizing.simulated_seconds, 0.5),
        Target("MADs for each port there", sizing.mads / sizing.ports, 1),
    ]


def print_targets(targets: Sequence[Target], heading: str = "At 48,000 ports") -> None:
    print(f"\n{heading:42}{'measured':>10}{'at most':>10}")
    for target in targets:
        verdict = "met" if target.met else "MISSED"
        print(f"{target.what:42}{target.measured:10.4g}{target.limit:10.4g}  {verdict}")
