from .. import layout, links, promql, styles
from ..layout import FIGURES, MEDIUM, TALL, Line
from ..links import Json
from ..node_graph import HOTTEST_SWITCHES, node_graph
from ..panels import graph
from ..promql import NODE, PORT, highest, one_per, raw, recorded, top, with_link, worst_ports
from ..tables import BOTH_ENDS, Label, Number, matrix, table
from . import shared

_MOST_HEAT_ROWS = 20


def _figures() -> list[Json]:
    lost = highest(PORT, raw("congestion_root_lost_bytes_per_second"))
    unreadable = highest("fabric, reason", raw("congestion_unmeasured_ports", 'reason!="tick_unknown"'))
    return [
        shared.sweep_age(),
        shared.root_count(),
        shared.fabric_stat(
            "Capacity lost",
            "What the listed roots and their victims spend waiting. A flow counts at each such hop.",
            f"sum by (fabric) ({lost}) or 0 * {highest('fabric', raw('congestion_roots'))}",
            styles.RATE,
        ),
        shared.fabric_stat(
            "Stalled ports",
            "Ports that wait 5% of the time or more, of those whose stall share is known.",
            recorded("fabric:infiniband_stalled_ports:count"),
            styles.WARNINGS,
        ),
        shared.fabric_stat(
            "Unmeasured ports",
            "Ports whose wait counter is stuck or was not read. Congestion can hide behind them.",
            f"sum by (fabric) ({unreadable})",
            styles.WARNINGS,
            "link-health",
        ),
    ]


def _victims() -> Json:
    victims = one_per(PORT, "name, root_guid, root_port", raw("congestion_victim"))
    stall = recorded(promql.STALL)
    chosen = top(f"{victims} * on ({PORT}) group_left () {stall} or 0 * {victims}")
    root_names = promql.shown(one_per(PORT, "name", raw("congestion_root")))
    for label in "guid", "port", "name":
        root_names = promql.copy_label(root_names, label, f"root_{label}")
    root_names = f'label_join({root_names}, "root", " port ", "name", "port")'
    joined = promql.with_labels(chosen, "fabric, root_guid, root_port", "root", root_names)
    return table(
        "Victims",
        "Ports that wait because of a root. Nothing is wrong with them.",
        with_link(joined, has_names=True),
        [*BOTH_ENDS, shared.stall_column(), Label("Held up by", "root", links.to_port("root_"))],
        selection=chosen,
        sort="Stall",
    )


def _heat_map() -> Json:
    def keyed(series: str) -> str:
        return f'label_join({series}, "row", "/", "fabric", "guid")'

    hottest = top(HOTTEST_SWITCHES, _MOST_HEAT_ROWS)
    return matrix(
        "Stall by switch and port",
        "The twenty switches that wait most, with a column for each port number. A dot is a port with no "
        "link or with an unknown stall share.",
        rows=keyed(promql.with_name(hottest)),
        heads=[Label("Switch", "name", links.to_node("switch"), 240), Label("Fabric", "fabric", width=100)],
        cells=f"max by (row, port) ({keyed(f'{recorded(promql.STALL)} and on ({NODE}) {hottest}')})",
        across="port",
        style=styles.HEAT,
        link=links.to_node("port", port="__field.name"),
    )


def _past_roots() -> Json:
    history = recorded("top_port:infiniband_congestion_root_seconds:rate5m")
    return table(
        "Roots in this time range",
        "The share of its worst 5 minutes for which each port was a root, episodes between scrapes included.",
        with_link(top(f"max_over_time({history}[$__range])")),
        [*BOTH_ENDS, Number("Worst 5 min", styles.SHARE)],
        sort="Worst 5 min",
    )


def _limits() -> list[Json]:
    omitted = raw("congestion_series_omitted", 'list!~"job.*"')
    return [
        shared.fabric_stat(
            "Suspected roots",
            "Ports where congestion may start, on too little evidence. Heavy traffic often has some: take "
            "them as a hint when a job is slow. The exporter's page and API list them.",
            highest("fabric", raw("congestion_suspected_roots")),
            styles.COUNT,
        ),
        shared.fabric_stat(
            "Ports with ticks only",
            "Ports whose wait tick has no known length, and so no stall share: by default, all adapters.",
            highest("fabric", raw("congestion_unmeasured_ports", 'reason="tick_unknown"')),
            styles.COUNT,
        ),
        shared.fabric_stat(
            "Ports with a wrong tick",
            "Ports whose stall share and utilisation add up to more than there is time for.",
            promql.count_of(raw("congestion_tick_rule_wrong"), PORT, raw("congestion_roots")),
            styles.WARNINGS,
        ),
        shared.fabric_stat(
            "Left off the lists",
            "Roots and victims beyond the exporter's limits on series.",
            f"sum by (fabric) ({highest('fabric, list', omitted)})",
            styles.WARNINGS,
        ),
    ]


def dashboard() -> Json:
    lost = graph(
        "Capacity lost to each root",
        "When each of the ten costliest roots came and went.",
        {shared.PORT_LEGEND: worst_ports(raw("congestion_root_lost_bytes_per_second"))},
        styles.RATE,
        shared.LINE_TO_PORT,
    )
    ticks = graph(
        "Waits of unknown length",
        "PortXmitWait per second at the ten worst ports that have no stall share. Compare a port with its "
        "own past, since ticks differ between devices.",
        {shared.PORT_LEGEND: worst_ports(recorded("top_port:infiniband_transmit_wait_ticks:rate2m"))},
        styles.PER_SECOND,
        shared.LINE_TO_PORT,
    )
    switches = node_graph(
        "Where traffic waits",
        "An arrow points the way that traffic waits, so arrows lead to a ROOT. It stands for all cables "
        "between two switches, and up to 60 are drawn. Figures are the stall share of the worst port.",
    )
    return layout.dashboard(
        "congestion",
        "Which port starts the congestion, why, and who suffers?",
        [
            Line(FIGURES, _figures()),
            Line(layout.SHORT, [shared.roots()]),
            Line(layout.SHORT, [shared.held_jobs("Jobs held up")]),
            Line(MEDIUM, [_victims(), shared.stall_over_time()]),
            Line(TALL, [_heat_map()]),
            Line(TALL, [switches]),
            "Earlier",
            Line(MEDIUM, [_past_roots(), lost]),
            "What the counters cannot tell",
            Line(FIGURES, _limits()),
            Line(MEDIUM, [ticks]),
        ],
    )
