"""Puts panels on Grafana's grid, and the dashboard around them."""

from typing import NamedTuple, Sequence

from . import links, variables
from .links import Json
from .panels import DATASOURCE
from .promql import raw

_GRID_WIDTH = 24
FIGURES, SHORT, MEDIUM, TALL = 4, 6, 9, 14


class Line(NamedTuple):
    """Panels side by side, of equal width."""

    height: int
    panels: list[Json]


def dashboard(
    board: str, description: str, lines: Sequence[Line | str], pickers: Sequence[Json] = ()
) -> Json:
    """A string among the lines is the heading of those that follow."""
    return {
        "uid": links.uid(board),
        "title": f"InfiniBand: {links.TITLES[board]}",
        "description": description,
        "tags": ["ibscope", "infiniband"],
        "schemaVersion": 38,
        "graphTooltip": 1,
        "refresh": "1m",
        "time": {"from": "now-1h", "to": "now"},
        "links": [links.menu(other) for other in links.TITLES if other != board],
        "templating": {"list": [*variables.common(), *pickers]},
        "annotations": {
            "list": [
                _event("Subnet manager failover", "sm_master_changes_total", "purple"),
                _event("Links changed", "topology_link_changes_total", "blue"),
            ]
        },
        "panels": _placed(lines),
    }


def _event(title: str, counter: str, colour: str) -> Json:
    # Grafana shows an annotation's text as HTML, so it takes no label.
    head = {
        "name": title,
        "titleFormat": title,
        "enable": True,
        "iconColor": colour,
        "datasource": DATASOURCE,
    }
    return {**head, "step": "30s", "expr": f"max(increase({raw(counter)}[$__rate_interval])) > 0"}


def _placed(lines: Sequence[Line | str]) -> list[Json]:
    placed: list[Json] = []
    top = 0
    for line in lines:
        if isinstance(line, str):
            line = Line(1, [{"type": "row", "title": line, "collapsed": False, "panels": []}])
        count = len(line.panels)
        for place, panel in enumerate(line.panels):
            left, right = (_GRID_WIDTH * edge // count for edge in (place, place + 1))
            position = {"x": left, "y": top, "w": right - left, "h": line.height}
            placed.append({"id": len(placed) + 1, "gridPos": position, **panel})
        top += line.height
    return placed
