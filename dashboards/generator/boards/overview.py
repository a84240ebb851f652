from .. import layout, links, promql, styles
from ..layout import FIGURES, MEDIUM, SHORT, Line
from ..links import Json
from ..panels import graph
from ..promql import PORT, highest, one_per, raw, recorded, shown, top
from ..styles import BAD, PLAIN, Style
from ..tables import NODE_NAME, Label, Number, table
from . import shared


def _masters() -> Json:
    style = Style(decimals=0, colours={1: PLAIN, 2: BAD}, base_colour=BAD, words={"0": "NONE"})
    description = "Subnet managers that answer as the master. There should be exactly one."
    return shared.fabric_stat("Master SMs", description, highest("fabric", raw("sm_masters")), style)


def _alerts() -> Json:
    def weighted(weight: int, *matchers: str) -> str:
        return f"{weight} * " + recorded("ALERTS", 'alertname=~"(?i)infiniband.*"', *matchers)

    firing = 'alertstate="firing"'
    levels = [
        weighted(4, firing, 'severity="critical"'),
        weighted(2, firing, 'severity="info"'),
        weighted(3, firing),
        weighted(1),
    ]
    words = {"4": "CRITICAL", "3": "warning", "2": "info", "1": "pending"}
    alerts = recorded("ALERTS", 'alertname=~"(?i)infiniband.*"')
    nodes = one_per(promql.NODE, "name", f"{raw('node_info')} and on ({promql.NODE}) {alerts}")
    peers = one_per(PORT, "peer_guid, peer_name", f"{raw('link_info')} and on ({PORT}) {alerts}")
    names = promql.with_labels(top(" or ".join(levels)), promql.NODE, "name", shown(nodes))
    return table(
        "Alerts",
        "This Prometheus's InfiniBand alerts, the gravest first, whether silenced and inhibited or not.",
        promql.with_labels(names, PORT, "peer_name", shown(peers, end="peer_")),
        [
            Number("State", Style(colours={3: styles.WARNING, 4: BAD}, words=words), width=90),
            Label("Alert", "alertname"),
            NODE_NAME,
            # An alert on a host's own port has a number but no GUID, so the link is on the peer.
            Label("Port", "port", width=60),
            Label("Leads to", "peer_name", links.to_port()),
            Label("Exporter", "instance", links.to_exporter()),
        ],
    )


def _subnet_managers() -> Json:
    rows = shown(one_per(PORT, "name", raw("sm_up")))
    roles = one_per(PORT, "state", f"{raw('sm_state')} == 1")
    return table(
        "Subnet managers",
        "Every manager seen in the last day.",
        promql.with_labels(top(rows), PORT, "state", roles),
        [
            NODE_NAME,
            Label("Port", "port", width=60),
            Number("Answers", styles.yes_or_no("yes", "NO")),
            Label("Role", "state", width=110),
            Number("Priority", styles.COUNT, raw("sm_priority")),
        ],
    )


def dashboard() -> Json:
    traffic = graph(
        "Traffic by tier",
        "Bytes sent by all the switches of each tier. A fabric that is not a tree has no tiers.",
        {
            "{{tier}}": recorded("tier:infiniband_transmit_bytes:rate2m"),
            "all switches": recorded("fabric:infiniband_switch_transmit_bytes:rate2m"),
        },
        styles.RATE,
    )
    busiest = graph(
        "Busiest ports",
        "Utilisation of the ten ports that peaked highest. A full port is healthy unless others wait for it.",
        {shared.PORT_LEGEND: promql.worst_ports(recorded("top_port:infiniband_transmit_utilisation:ratio"))},
        styles.SHARE,
        shared.LINE_TO_PORT,
    )
    figures = [
        shared.sweep_age(),
        shared.root_count(),
        shared.ports_discarding(),
        shared.ports_with_errors(),
        shared.ports_down(),
        shared.ports_degraded(),
        shared.silent_switches(),
        _masters(),
    ]
    return layout.dashboard(
        "overview",
        "Is anything wrong, and where?",
        [
            Line(FIGURES, figures),
            Line(SHORT, [shared.roots()]),
            Line(SHORT, [_alerts()]),
            Line(MEDIUM, [shared.stall_over_time(), busiest]),
            Line(MEDIUM, [traffic, shared.errors_over_time()]),
            Line(SHORT, [_subnet_managers()]),
        ],
    )
