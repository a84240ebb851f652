"""The Prometheus rules that ibscope ships, and copies of them for those who cannot wait minutes."""

import re
from pathlib import Path

DASHBOARDS = Path(__file__).resolve().parent.parent / "dashboards"

_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_WAIT = re.compile(r"^( +(?:interval|for|keep_firing_for): )(\d+)([smhd])$", re.MULTILINE)


def shipped_rules() -> list[Path]:
    return sorted(DASHBOARDS.glob("*-rules.yml"))


def hastened_rules(directory: Path, factor: float = 30) -> list[Path]:
    """Copies whose groups run, and whose alerts fire, so many times sooner. No expression changes."""

    def shorten(wait: re.Match[str]) -> str:
        return f"{wait[1]}{round(1000 * int(wait[2]) * _UNIT_SECONDS[wait[3]] / factor)}ms"

    for path in shipped_rules():
        (directory / path.name).write_text(_WAIT.sub(shorten, path.read_text()))
    return [directory / path.name for path in shipped_rules()]
