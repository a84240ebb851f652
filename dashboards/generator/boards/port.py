"""One link from both ends, out of the counters themselves, so that it needs no recording rules."""

from typing import Callable

from .. import layout, links, promql, styles, variables
from ..layout import FIGURES, MEDIUM, SHORT, Line
from ..links import Json
from ..panels import graph, stat
from ..promql import NODE, PORT, highest, one_per, raw
from ..styles import Style
from ..tables import BOTH_ENDS, Label, Number, table
from . import shared

_THIS_PORT = 'guid="$guid", port="$port"'
_PEER = 'guid=~"$peer"'
_FAR_END = raw("link_info", _PEER, 'peer_guid="$guid"', 'peer_port="$port"')

# Makes a query for the ports that the matchers select.
Measure = Callable[[str], str]


def _far(measure: Measure) -> str:
    return f"({measure(_PEER)}) and on ({PORT}) {_FAR_END}"


def _either(measure: Measure) -> str:
    return f"({measure(_THIS_PORT)}) or {_far(measure)}"


def _gauge(name: str) -> Measure:
    return lambda ports: raw(name, ports)


def _rate(name: str, source: str) -> Measure:
    """Steadied by the sweep clock, and left out while the counter `source` is stuck."""
    # Over a restart the ports go on counting while the clock stands still.
    readings = raw("exporter_sweep_clock_seconds_total") + "[$__rate_interval]"
    clock = f"(sgn(resets({readings}) > 0) or rate({readings}) > 0)"

    def measure(ports: str) -> str:
        rate = f"rate({raw(name, ports)}[$__rate_interval])"
        steady = f"{rate} / ignoring (guid, port, name) group_left () {clock}"
        stuck = raw("port_reading_saturated", ports, f'counter="{source}"')
        return f"{highest(PORT, steady)} unless on ({PORT}) {promql.lately(stuck)}"

    return measure


_STALL = _rate("port_transmit_wait_seconds_total", "port_xmit_wait")
_SENT = _rate("port_transmit_bytes_total", "port_xmit_data")


def _utilisation(ports: str) -> str:
    return f"({_SENT(ports)}) / {highest(PORT, raw('port_capacity_bytes_per_second', ports))}"


def _errors(ports: str) -> str:
    """In the lean profile a counter's series begins with its first errors, which rate() would miss."""
    counters = raw("port_errors_total", ports)
    each, total = (
        f"{series}[$__rate_interval]" for series in (counters, raw("port_all_errors_total", ports))
    )
    by_port = "ignoring (counter) group_left ()"
    new = f"{counters} and count_over_time({each}) < {by_port} count_over_time({total})"
    per_window = f"rate({total}) / (increase({total}) > 0)"
    rates = f"({new}) * {by_port} ({per_window}) or rate({each})"
    return f"60 * {highest(f'{PORT}, counter', rates)} > 0"


def _both_ends(title: str, description: str, measure: Measure, style: Style, legend: str = "") -> Json:
    lines = {f"This end{legend}": measure(_THIS_PORT), f"Far end{legend}": _far(measure)}
    return graph(title, description, lines, style)


def _detail(title: str, description: str, label: str, style: Style, *counters: str) -> Json:
    """`counters` are the metrics of the details collector, without prefix and `_total`."""

    def line(counter: str) -> str:
        key = f"{PORT}, {label}"
        moving = highest(key, f"rate({raw(f'port_{counter}_total', _THIS_PORT)}[$__rate_interval])")
        source = counter.removesuffix("_ticks").removesuffix("_bytes")
        stuck = raw("port_detail_saturated", _THIS_PORT, f'counter="{source}"')
        return f"{moving} > 0 unless on ({key}) {promql.lately(stuck)}"

    lines = {f"{counter.replace('_', ' ')} {{{{{label}}}}}": line(counter) for counter in counters}
    description += " Needs --collector.details. A counter that is still or stuck has no line."
    # That collector runs once a minute.
    return graph(title, description, lines, style, least_step="1m")


def _ends() -> Json:
    ends = _either(_gauge("link_info"))
    rows = shared.link_rows(ends)
    rows = promql.with_labels(rows, NODE, "host", raw("node_info", 'guid=~"$guid|$peer"'))
    rows = promql.with_labels(rows, PORT, "profile", _either(_gauge("port_qos_info")))
    return table(
        "Both ends",
        "The link, as each of its ends has it. With --metrics.profile=lean, only odd QoS is shown.",
        rows,
        [
            *BOTH_ENDS[:2],
            Label("Host", "host", links.to_node("host")),
            shared.state_column('guid=~"$guid|$peer"'),
            shared.LINK_RATE,
            Label("LID", "lid", width=70),
            Label("QoS profile", "profile", links.to_board("qos", profile=f"{links.ROW}.profile")),
            Number("Stall", styles.STALL_SHARE, _either(_STALL)),
            Number("Utilisation", styles.BUSY_SHARE, _either(_utilisation)),
        ],
        selection=ends,
    )


def _findings() -> Json:
    kinds = {
        "congestion_root": ("Root of congestion", "cause"),
        "congestion_victim": ("Victim of congestion", "none"),
        "port_degraded": ("Degraded", "reason"),
        "port_not_active": ("Up but not Active", "state"),
        "cabling_mismatch": ("Differs from the cabling plan", "problem"),
        "port_reading_saturated": ("Stuck counter", "counter"),
        "port_qos_differs": ("Unusual QoS settings", "none"),
    }
    names = "|".join(kinds)
    found = _either(lambda ports: promql.scraped("", f'__name__=~"infiniband_({names})"', ports))
    details = ", ".join(f'"{label}"' for _, label in kinds.values() if label != "none")
    found = promql.copy_label(f'label_join({found}, "detail", "", {details})', "__name__", "finding")
    rows = promql.shown(one_per(f"{PORT}, finding, detail", "name, root_guid, root_port", found))
    words = {f"infiniband_{name}": title for name, (title, _) in kinds.items()}
    return table(
        "Findings",
        "What ibscope holds against either end of the link.",
        f'label_replace({rows}, "root", "Go to its root", "root_guid", ".+")',
        [
            Label("Finding", "finding", words=words),
            Label("Detail", "detail", words=shared.CAUSE.words),
            Label("Held up by", "root", links.to_port("root_")),
            *BOTH_ENDS[:2],
        ],
    )


def _figures() -> list[Json]:
    def figure(title: str, description: str, measure: Measure, style: Style) -> Json:
        return stat(title, description, highest("fabric", measure(_THIS_PORT)), style)

    return [
        shared.sweep_age(),
        figure("State", "Whether the port is Active.", _gauge("port_up"), styles.UP),
        figure(
            "Stall", "Unknown on most adapters, and while the counter is stuck.", _STALL, styles.STALL_SHARE
        ),
        figure("Utilisation", "Data sent over capacity.", _utilisation, styles.BUSY_SHARE),
        figure("Capacity", "After line coding.", _gauge("port_capacity_bytes_per_second"), styles.RATE),
    ]


def _details() -> list[Line]:
    rate = styles.PER_SECOND
    reasons = "transmit_discard_details", "receive_error_details"
    levels = "sl_transmit_bytes", "sl_receive_bytes"
    blocks = [f"{lane}fec_{kind}_blocks" for lane in ("", "lane_") for kind in ("corrected", "uncorrectable")]
    return [
        Line(
            MEDIUM,
            [
                _detail("Why packets are dropped", "Discards and receive errors.", "reason", rate, *reasons),
                _detail(
                    "Error correction", "Rising corrections foretell a failing cable.", "lane", rate, *blocks
                ),
            ],
        ),
        Line(
            MEDIUM,
            [
                _detail("Waits by virtual lane", "In ticks.", "vl", rate, "vl_transmit_wait_ticks"),
                _detail("Data by service level", "In each direction.", "sl", styles.RATE, *levels),
            ],
        ),
    ]


def dashboard() -> Json:
    peers = promql.shown(
        one_per(PORT, "peer_guid, peer_name", raw("link_info", promql.THIS_NODE)), end="peer_"
    )
    choices = f'label_join({peers}, "text", " → ", "port", "peer_name")'
    pickers = [
        *variables.node_picker("Node", "switch", "adapter|router"),
        variables.picker("port", "Port", choices, value="port", text="text"),
        variables.all_values("peer", raw("link_info", _THIS_PORT), "peer_guid"),
    ]
    ticks = _rate("port_transmit_wait_ticks_total", "port_xmit_wait")
    packets = _rate("port_transmit_packets_total", "port_xmit_packets")
    received = _rate("port_receive_bytes_total", "port_rcv_data")
    traffic = {"Sent": _SENT(_THIS_PORT), "Received": received(_THIS_PORT)}
    graphs = [
        _both_ends(
            "Stall", "The share of time in which an end has data and cannot send.", _STALL, styles.SHARE
        ),
        _both_ends(
            "Utilisation", "What each end sends, over the link's capacity.", _utilisation, styles.SHARE
        ),
        _both_ends(
            "Errors and discards",
            "A counter that is still or stuck has no line.",
            _errors,
            styles.PER_MINUTE,
            ": {{counter}}",
        ),
        _both_ends("Wait ticks", "PortXmitWait, in each device's own ticks.", ticks, styles.PER_SECOND),
        graph("Traffic", "At this end.", traffic, styles.RATE),
        _both_ends("Packets sent", "By each end. Needs --metrics.profile=full.", packets, Style("pps")),
    ]
    return layout.dashboard(
        "port",
        "One link, from both of its ends.",
        [
            Line(FIGURES, _figures()),
            Line(FIGURES + 1, [_ends()]),
            Line(SHORT, [_findings()]),
            Line(MEDIUM, graphs[:3]),
            Line(MEDIUM, graphs[3:]),
            "Optional counters",
            *_details(),
        ],
        pickers,
    )
