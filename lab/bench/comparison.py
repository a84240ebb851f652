"""Turns the rounds of two builds into ratios with their spread, and prints them."""

from statistics import median, quantiles
from typing import NamedTuple, Sequence

from lab.bench.against import Round

# Each row has a field of Reading, a unit, and the unit's size.
_ROWS = {
    "sweep": ("sweep_seconds", "ms", 1e-3),
    "CPU, sweep and scrape": ("cpu_seconds", "ms", 1e-3),
    "peak memory": ("peak_bytes", "MB", 1e6),
}


class Spread(NamedTuple):
    lowest: float
    lower_quartile: float
    median: float
    upper_quartile: float
    highest: float


def spread(values: Sequence[float]) -> Spread:
    lower, middle, upper = quantiles(values, n=4, method="inclusive") if len(values) > 1 else [values[0]] * 3
    return Spread(min(values), lower, middle, upper, max(values))


def ratios(rounds: Sequence[Round], field: str) -> list[float]:
    """Divides ours by the reference's within each round, because the machine's speed drifts."""
    return [getattr(each.ours, field) / getattr(each.reference, field) for each in rounds]


def print_comparison(rounds: Sequence[Round]) -> None:
    print(f"\n{'':22}{'this tree':>12}{'reference':>12}{'ratio':>8}{'middle half':>16}{'all rounds':>16}")
    for name, (field, unit, size) in _ROWS.items():
        medians = (median(getattr(reading, field) for reading in side) / size for side in zip(*rounds))
        ratio = spread(ratios(rounds, field))
        print(f"{name:22}{''.join(f'{value:9.1f} {unit}' for value in medians)}{ratio.median:8.3f}", end="")
        print(f"{ratio.lower_quartile:8.2f} to {ratio.upper_quartile:.2f}", end="")
        print(f"{ratio.lowest:8.2f} to {ratio.highest:.2f}")
    print(f"These are medians of {len(rounds)} rounds. A ratio above 1 means that this tree takes more.")
