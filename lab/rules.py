"""The Prometheus rules that ibscope ships, and copies of them for those who cannot wait minutes."""

import re
from pathlib import Path

DASHBOARDS = Path(__file__).resolve().parent.parent / "dashboards"

_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_WAIT = re.compile(r"^( +(?:interval|for|keep_firing_for): )(\d+[smhd])$", re.MULTILINE)
_WINDOW = re.compile(r"(\[|offset )(\d+[smhd])\b")
_SECONDS = re.compile(r"\b\d+ \* 60\b|(?<=/ )120\b")


def shipped_rules() -> list[Path]:
    return sorted(DASHBOARDS.glob("*-rules.yml"))


def seconds_in(duration: str) -> int:
    """Takes a duration with one unit, such as 5m."""
    return int(duration[:-1]) * _UNIT_SECONDS[duration[-1]]


def hastened_rules(directory: Path, factor: float = 30, *, windows: bool = False) -> list[Path]:
    """Copies whose groups run, and whose alerts fire, so many times sooner.

    No expression changes, unless with `windows`: then ranges, offsets and counts of seconds shrink too.
    """

    def shorten(wait: re.Match[str]) -> str:
        return f"{wait[1]}{round(1000 * seconds_in(wait[2]) / factor)}ms"

    for path in shipped_rules():
        text = _WAIT.sub(shorten, path.read_text())
        if windows:
            text = _SECONDS.sub(lambda seconds: f"({seconds[0]} / {factor})", _WINDOW.sub(shorten, text))
        (directory / path.name).write_text(text)
    return [directory / path.name for path in shipped_rules()]
