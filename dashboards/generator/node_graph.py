"""The switches between which traffic waits, as Grafana's node graph."""

from . import links
from .links import Json
from .panels import override, panel, table_query, transformation
from .promql import NODE, copy_label, raw, recorded, top, with_labels, with_name

# The panel hides all but 200 nodes.
_MOST_EDGES, _MOST_OTHER_NODES = 60, 20
_ROOT_COLOUR = "#fe9929"

HOTTEST_SWITCHES = recorded("top_switch:infiniband_transmit_stall_ratio:max")
_LINKS = top(recorded("top_switch_link:infiniband_transmit_stall_ratio:max"), _MOST_EDGES)


def _set(series: str, label: str, value: str, source: str, pattern: str) -> str:
    return f'label_replace({series}, "{label}", "{value}", "{source}", "{pattern}")'


def _with_id(series: str, label: str, *parts: str) -> str:
    sources = ", ".join(f'"{part}"' for part in ("fabric", *parts))
    return f'label_join({series}, "{label}", "/", {sources})'


def _with_main_stat(shares: str, labels: str) -> str:
    """The panel finds fields by their own names, which no renaming changes, so the figure becomes a label."""
    percent = f'count_values by ({labels}) ("mainstat", round(100 * ({shares})))'
    return _set(
        _set(percent, "mainstat", "$1%", "mainstat", "([0-9]+)"), "mainstat", "unknown", "mainstat", "NaN"
    )


def _edges() -> str:
    edges = _with_main_stat(_LINKS, "fabric, guid, peer_guid")
    for label, parts in {"id": ["guid", "peer_guid"], "source": ["guid"], "target": ["peer_guid"]}.items():
        edges = _with_id(edges, label, *parts)
    return edges


def _nodes() -> str:
    targets = copy_label(f"group by (fabric, peer_guid) ({_LINKS})", "peer_guid", "guid")
    drawn = f"group by ({NODE}) ({_LINKS} or {targets} or {top(HOTTEST_SWITCHES, _MOST_OTHER_NODES)})"
    worst = f"{recorded('switch:infiniband_transmit_stall:ratio')} and on ({NODE}) {drawn} or NaN * {drawn}"
    roots = f"group by ({NODE}) ({raw('congestion_root')})"
    marks = _set(roots, "secondarystat", "ROOT", "guid", ".*")
    nodes = with_name(with_labels(worst, NODE, "secondarystat", marks))
    nodes = _with_main_stat(nodes, f"{NODE}, name, tier, secondarystat")
    nodes = _set(_set(nodes, "color", "gray", "guid", ".*"), "color", _ROOT_COLOUR, "secondarystat", "ROOT")
    return _with_id(copy_label(copy_label(nodes, "name", "title"), "tier", "subtitle"), "id", "guid")


def node_graph(title: str, description: str) -> Json:
    queries = {"nodes": _nodes(), "edges": _edges()}
    link = override("byName", "id", {"links": [links.to_node("switch")]})
    return panel(
        "nodeGraph",
        title,
        description,
        [{"refId": name, **table_query(query)} for name, query in queries.items()],
        # This also drops the frame of an empty result, at which the panel would fail for want of an id.
        transformations=[transformation("filterFieldsByName", exclude={"pattern": "^(Time|Value.*)$"})],
        options={},
        fieldConfig={"defaults": {"unit": "string"}, "overrides": [link]},
    )
