"""Measures ibscope's time and memory beside a bare libibumad loop and ibqueryerrors."""

import argparse
import os
from pathlib import Path

from lab.arguments import positive
from lab.bench import against, comparison, crowd, fake, ingest, node, physical, reference, report, timings
from lab.bench.bed import prepare
from lab.captures import SELENE, captures_directory
from lab.fat_tree import benchmark_fabric, large_fabric
from lab.process import LabError, built_program
from lab.topology import Topology

_PARTS = {
    "small": "4,460 ports on ibsim",
    "selene": "the topology of NVIDIA's Selene on ibsim",
    "large": "48,000 ports on ibsim",
    "fake": "the fake transport, up to the largest subnet",
    "prometheus": "a real Prometheus with the rules, at 48,000 ports, on both profiles and any --revision",
    "prometheus-small": "the same at 4,460 ports",
    "physical": "the devices, phy and cables collectors, on 48,000 ports of fake devices",
    "page": "the web page at 48,000 ports of fake devices, in Chromium, which ./run test installs",
    "node": "--local-only beside node_exporter, on the tree that --sysfs names",
    "against": "this tree beside --revision or --build-dir, on small unless selene or large is named",
}
_DEFAULT_PARTS = ["small", "selene", "large", "fake"]
_DEFAULT_SWEEP_INTERVAL_SECONDS = 10
# Only so that a round takes less long.
_SMALL_SWEEP_INTERVAL_SECONDS = 2


def _part(text: str) -> str:
    if text not in _PARTS:
        raise argparse.ArgumentTypeError(f"{text!r} is not one of {', '.join(_PARTS)}")
    return text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parts = "; ".join(f"{name}: {what}" for name, what in _PARTS.items())
    parser.add_argument(
        "parts",
        nargs="*",
        type=_part,
        metavar="PART",
        help=f"{parts} (by default {', '.join(_DEFAULT_PARTS)})",
    )
    parser.add_argument(
        "--rounds", type=positive, default=15, help="times to run each (default: %(default)s)"
    )
    parser.add_argument(
        "--minutes", type=positive, default=10, help="for which each Prometheus runs (default: %(default)s)"
    )
    node.add_arguments(parser)
    other = parser.add_mutually_exclusive_group()
    other.add_argument(
        "--revision", metavar="REV", help="for against and prometheus: a git revision, which is built once"
    )
    other.add_argument(
        "--build-dir", type=Path, metavar="DIR", help="for against: a ready build, relative to the checkout"
    )


def run(options: argparse.Namespace) -> int:
    for_prometheus = "against" not in options.parts and {"prometheus", "prometheus-small"} & {*options.parts}
    if ("against" in options.parts) != bool(options.build_dir or (options.revision and not for_prometheus)):
        raise LabError("against goes together with --revision=REV or --build-dir=DIR")
    if "against" in options.parts:
        _compare(options)
    else:
        _measure(options)
    print("\nibsim has one thread and no latency: it bounds the wire, and does not imitate it.")
    print(f"Load average {os.getloadavg()[0]:.1f} on {len(os.sched_getaffinity(0))} processors.")
    return 0


def _compare(options: argparse.Namespace) -> None:
    fabrics = {part: _fabric(part) for part in options.parts if part != "against"} or {
        "small": _fabric("small")
    }
    ours = Path(built_program("ibscope")).parent
    other = options.build_dir.resolve() if options.build_dir else reference.build_revision(options.revision)
    if not (other / "ibscope").is_file():
        raise LabError(f"there is no ibscope in {other}")
    print(f"This tree: {ours}\nReference: {other}")
    if differing := reference.differing_settings(ours, other):
        print(f"The builds differ in {', '.join(differing)}, which can move the ratios.")
    for part, (source, interval_seconds) in fabrics.items():
        _announce(part)
        with prepare(source, interval_seconds) as bed:
            comparison.print_comparison(against.measure(bed, ours, other, options.rounds))


def _fabric(part: str) -> tuple[Topology | Path, float]:
    """Returns what ibsim loads for a comparison, and the time between sweeps."""
    if part == "small":
        return benchmark_fabric(), _SMALL_SWEEP_INTERVAL_SECONDS
    if part == "large":
        return large_fabric(), _DEFAULT_SWEEP_INTERVAL_SECONDS
    if part != "selene":
        raise LabError(f"against takes small, selene or large, and not {part}")
    if not (capture := captures_directory() / SELENE).is_file():
        raise LabError(f"there is no {capture}")
    return capture, _DEFAULT_SWEEP_INTERVAL_SECONDS


def _measure(options: argparse.Namespace) -> None:
    parts = options.parts or _DEFAULT_PARTS
    targets: list[report.Target] = []
    small = None
    if "small" in parts:
        small = _time("small", benchmark_fabric(), _SMALL_SWEEP_INTERVAL_SECONDS, options.rounds)
    if "selene" in parts:
        if (capture := captures_directory() / SELENE).is_file():
            _time("selene", capture, _DEFAULT_SWEEP_INTERVAL_SECONDS, options.rounds)
        else:
            print(f"\nSelene is left out: there is no {capture}.")
    if "prometheus-small" in parts:
        _announce("prometheus-small")
        with prepare(benchmark_fabric(), _DEFAULT_SWEEP_INTERVAL_SECONDS) as bed:
            report.print_needs(
                ingest.measure(bed, 60 * options.minutes, ingest.setups(bed, options.revision))
            )
    if "large" in parts or "prometheus" in parts:
        targets += _measure_large(parts, options, small)
    if "fake" in parts:
        _announce("fake")
        sizings = [fake.measure(pods, ports) for pods, ports in ((2, 40), (20, 40), (44, 64))]
        for sizing in sizings:
            report.print_sizing(sizing)
        targets += report.fake_targets(sizings[1])
    if "physical" in parts:
        _announce("physical")
        measured = physical.measure(large_fabric(), options.rounds, 5, 45)
        physical.print_measured(measured)
        targets.append(physical.target(measured))
    if "page" in parts:
        targets.append(_measure_page(options.rounds))
    if targets:
        report.print_targets(targets)
    if "node" in parts:
        _announce("node")
        node.print_costs(node.measure(options.sysfs, options.rounds))


def _measure_page(rounds: int) -> report.Target:
    # The other parts do without Selenium.
    from lab.bench import page

    _announce("page")
    refreshes = page.measure(large_fabric(), rounds)
    page.print_measured(refreshes)
    return page.target(refreshes)


def _announce(part: str) -> None:
    print(f"\n== {part}: {_PARTS[part]}", flush=True)


def _time(part: str, source: Topology | Path, interval_seconds: float, rounds: int) -> timings.Timings:
    _announce(part)
    with prepare(source, interval_seconds) as bed:
        measured = timings.measure(bed, rounds)
    report.print_timings(measured)
    return measured


def _measure_large(
    parts: list[str], options: argparse.Namespace, small: timings.Timings | None
) -> list[report.Target]:
    targets = []
    _announce("large")
    with prepare(large_fabric(), _DEFAULT_SWEEP_INTERVAL_SECONDS) as bed:
        if "large" in parts:
            large = timings.measure(bed, options.rounds)
            report.print_timings(large)
            peaks = crowd.measure(bed)
            report.print_peaks(peaks)
            targets += [*report.timing_targets(large), report.memory_target(peaks)]
            if small:
                targets += report.growth_targets(small, large)
        if "prometheus" in parts:
            _announce("prometheus")
            needs = ingest.measure(bed, 60 * options.minutes, ingest.setups(bed, options.revision))
            report.print_needs(needs)
            targets += report.prometheus_targets(needs)
    return targets
