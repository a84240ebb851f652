from .. import layout, promql, styles, variables
from ..layout import FIGURES, MEDIUM, SHORT, TALL, Line
from ..links import Json
from ..panels import graph, stat
from ..promql import PORT, THIS_NODE, highest, one_per, raw, recorded
from ..styles import Style
from ..tables import BOTH_ENDS, Label, Number, table
from . import shared


def _figures() -> list[Json]:
    def gauge(title: str, description: str, name: str, style: Style) -> Json:
        return stat(title, description, highest("fabric", raw(name, THIS_NODE)), style)

    return [
        shared.sweep_age(),
        gauge("Answers", "Whether it answers.", "node_reachable", styles.yes_or_no("yes", "NO")),
        stat(
            "Worst stall",
            "The share of time that its worst port waits.",
            highest("fabric", recorded(promql.STALL, THIS_NODE)),
            styles.STALL_SHARE,
        ),
        stat(
            "Ports down",
            "Its ports that had a link and are not Active.",
            f"sum by (fabric) ({highest(PORT, raw('port_up', THIS_NODE))} == bool 0)",
            styles.WARNINGS,
        ),
        gauge(
            "Uplinks working",
            "Working uplink capacity over what it should be. The top tier has no uplinks.",
            "switch_uplink_capacity_ratio",
            styles.when_missing(styles.WHOLE_SHARE, "n/a"),
        ),
        gauge(
            "Oversubscription",
            "Downlink capacity over uplink capacity: 1 is non-blocking. The top tier has none.",
            "switch_oversubscription_ratio",
            Style(decimals=2, missing="n/a"),
        ),
    ]


def _ports() -> Json:
    linked, stall = raw("link_info", THIS_NODE), recorded(promql.STALL, THIS_NODE)
    rows = f"{shared.link_rows(linked)} or on ({PORT}) group by ({PORT}) ({stall})"
    causes = one_per(PORT, "cause", raw("congestion_root", THIS_NODE))
    errors = f"sum by ({PORT}) ({recorded(promql.ERRORS, THIS_NODE)})"
    return table(
        "Ports",
        "Every port that has or had a link. Errors include discards.",
        promql.with_labels(rows, PORT, "cause", causes),
        [
            *BOTH_ENDS[1:],
            shared.state_column(THIS_NODE),
            shared.LINK_RATE,
            shared.stall_column(THIS_NODE),
            shared.utilisation_column(THIS_NODE),
            Number("Sent", styles.RATE, recorded(promql.TRANSMITTED, THIS_NODE)),
            Number("Received", styles.RATE, recorded(promql.RECEIVED, THIS_NODE)),
            Number("Errors, 5 min", styles.when_missing(styles.WARNINGS, "–"), errors),
            Label("Root of congestion", "cause", words=shared.CAUSE.words),
        ],
        selection=f"{linked} or {stall}",
    )


def _by_port(title: str, subject: str, line: str, style: Style) -> Json:
    description = f"{subject}, for the ten ports that peaked highest."
    return graph(title, description, {"port {{port}} → {{peer_name}}": line}, style, shared.LINE_TO_PORT)


def _worst(name: str) -> str:
    return promql.worst_ports(recorded(name, THIS_NODE), THIS_NODE)


def dashboard() -> Json:
    totals = {"Sent": promql.TRANSMITTED, "Received": promql.RECEIVED}
    traffic = graph(
        "Traffic",
        "Summed over its ports. A switch that drops nothing sends what it receives.",
        {legend: f"sum by (fabric) ({recorded(name, THIS_NODE)})" for legend, name in totals.items()},
        styles.RATE,
    )
    errors = shared.error_table("Errors and discards", "In this time range.", nodes=THIS_NODE)
    stall = _by_port("Stall", "The share of time spent waiting", _worst(promql.STALL), styles.SHARE)
    utilisation = _by_port("Utilisation", "Data sent over capacity", _worst(promql.UTILISATION), styles.SHARE)
    ticks = _by_port("Wait ticks", "PortXmitWait per second", promql.wait_ticks(THIS_NODE), styles.PER_SECOND)
    return layout.dashboard(
        "switch",
        "One switch, or any other node, with all of its ports.",
        [
            Line(FIGURES, _figures()),
            Line(MEDIUM, [stall, utilisation]),
            Line(TALL, [_ports()]),
            Line(SHORT, [errors]),
            Line(MEDIUM, [traffic, ticks]),
            Line(SHORT, [shared.stuck_counters(THIS_NODE)]),
        ],
        variables.node_picker("Switch", "switch"),
    )
