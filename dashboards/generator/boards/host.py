"""A host is chosen by an adapter's GUID, because its name is any text and cannot go in a query."""

from .. import layout, links, promql, styles, variables
from ..layout import FIGURES, MEDIUM, SHORT, Line
from ..links import Json
from ..panels import graph, stat
from ..promql import PORT, THIS_NODE, highest, local, one_per, raw, recorded
from ..styles import Style
from ..tables import BOTH_ENDS, Column, Label, Number, table
from . import shared
from .jobs import JOB_LABELS

_ADAPTERS = 'guid=~"$adapters"'
_SWITCHES = 'guid=~"$switches"'
_ITS_EXPORTER = 'instance=~"$local"'
_FACING = raw("link_info", _SWITCHES, 'peer_guid=~"$adapters"')
_THIS_HOST = raw("node_info", THIS_NODE, 'host!=""')
_DEVICE = "fabric, instance, device"


def _pickers() -> list[Json]:
    on_host = promql.copy_label(local("device_info", "MATCHER"), "description", "name")
    siblings = raw("node_info", 'kind="adapter"') + f" and on (fabric, host) {_THIS_HOST}"
    adapters = f"{siblings} or {raw('node_info', THIS_NODE)} or {local('device_info', THIS_NODE)}"
    return [
        *variables.node_picker("Adapter", "adapter", also=on_host),
        variables.all_results("adapters", adapters, "guid"),
        variables.all_values("switches", raw("link_info", _ADAPTERS), "peer_guid"),
        variables.all_values("local", local("device_info", _ADAPTERS), "instance"),
    ]


def _inbound_stall() -> str:
    facing = one_per(PORT, "peer_name, peer_port", _FACING)
    return f"{recorded(promql.STALL, _SWITCHES)} * on ({PORT}) group_left (peer_name, peer_port) {facing}"


def _figures() -> list[Json]:
    def total(title: str, name: str) -> Json:
        series = f"sum by (fabric) ({recorded(name, _ADAPTERS)})"
        return stat(title, "Through all of the host's adapters.", series, styles.RATE)

    return [
        shared.sweep_age(),
        stat(
            "Ports down",
            "Its ports that had a link and are not Active.",
            f"sum by (fabric) ({highest(PORT, raw('port_up', _ADAPTERS))} == bool 0)",
            styles.FAULTS,
        ),
        stat(
            "Inbound stall",
            "The share of time that traffic to the host waits. High when the host receives too slowly.",
            highest("fabric", _inbound_stall()),
            styles.STALL_SHARE,
        ),
        total("Sent", promql.TRANSMITTED),
        total("Received", promql.RECEIVED),
    ]


def _links() -> Json:
    linked = raw("link_info", _ADAPTERS)
    state, utilisation = shared.state_column(_ADAPTERS), shared.utilisation_column(_ADAPTERS)
    columns: list[Column] = [*BOTH_ENDS, state, shared.LINK_RATE, utilisation]
    return table(
        "Links", "Where the host is plugged in.", shared.link_rows(linked), columns, selection=linked
    )


def _jobs() -> Json:
    running = f"{raw('host_job_info')} and on (fabric, host) {_THIS_HOST}"
    rows = promql.top(one_per("fabric, job_id", "job_name, user, account, partition", running))
    return table("Jobs", "What runs on the host. Needs --collector.jobs.", rows, JOB_LABELS)


def _by_adapter(name: str) -> str:
    return promql.worst_ports(recorded(name, _ADAPTERS), _ADAPTERS)


def _devices() -> Json:
    def lanes(title: str, name: str) -> Number:
        return Number(title, styles.COUNT, local(name, _ITS_EXPORTER))

    def speed(title: str, name: str) -> Number:
        return Number(title, Style("suffix:GT/s"), f"{local(name, _ITS_EXPORTER)} / 1e9")

    info = one_per(
        _DEVICE, "guid, hca_type, firmware_version, numa_node", local("device_info", _ITS_EXPORTER)
    )
    responding = highest(_DEVICE, local("device_responding", _ITS_EXPORTER))
    return table(
        "Devices",
        "A PCIe link below its best width or speed makes a slow receiver.",
        promql.with_labels(responding, _DEVICE, "guid, hca_type, firmware_version, numa_node", info),
        [
            Label("Device", "device", links.to_own_adapter("port")),
            Number("Responds", styles.yes_or_no("yes", "NO")),
            Label("Model", "hca_type"),
            Label("Firmware", "firmware_version"),
            Label("NUMA node", "numa_node"),
            lanes("PCIe lanes", "pcie_lanes"),
            lanes("Most lanes", "pcie_max_lanes"),
            speed("PCIe speed", "pcie_transfers_per_second"),
            speed("Best speed", "pcie_max_transfers_per_second"),
        ],
        key=_DEVICE,
        selection=responding,
    )


def _local_graphs() -> list[Json]:
    def rate(name: str, *matchers: str) -> str:
        counters = local(name, _ITS_EXPORTER, *matchers)
        return highest("fabric, device, port, counter", f"rate({counters}[$__rate_interval])")

    port = "{{device}} port {{port}}"
    traffic = {f"{port} sent": rate("transmit_bytes_total"), f"{port} received": rate("receive_bytes_total")}
    troubles = 'counter=~".*(err|drop|timeout|out_of|duplicate|retrans|nak|cnp|ecn).*"'
    return [
        graph("Traffic by device", "As the driver counts it.", traffic, styles.RATE),
        graph(
            "Errors by device",
            "A counter that is still or stuck has no line.",
            {f"{port}: {{{{counter}}}}": f"60 * {rate('errors_total')} > 0"},
            styles.PER_MINUTE,
        ),
        graph(
            "Transport trouble",
            "The driver's own counts of retries, timeouts, drops and congestion notices, while they move.",
            {f"{port}: {{{{counter}}}}": f"60 * {rate('hw_stat', troubles)} > 0"},
            styles.PER_MINUTE,
        ),
    ]


def dashboard() -> Json:
    port = "{{name}} port {{port}}"
    facing = f"{recorded(promql.STALL, _SWITCHES)} and on ({PORT}) {_FACING}"
    at_end = _FACING + promql.AT_END
    names = promql.both_shown(one_per(PORT, "name, peer_name, peer_guid", at_end), at_end, promql.AT_END)
    graphs = [
        graph(
            "Inbound stall",
            "The share of time that the switch ports which face the host wait for it.",
            {shared.PORT_LEGEND: promql.with_labels(facing, PORT, "name, peer_name", names)},
            styles.SHARE,
            shared.LINE_TO_PORT,
        ),
        graph(
            "Outbound wait ticks",
            "PortXmitWait per second at its adapters. It rises when the fabric holds the host up.",
            {port: promql.wait_ticks(_ADAPTERS)},
            styles.PER_SECOND,
            shared.LINE_TO_PORT,
        ),
        graph(
            "Traffic",
            "For each of its ports.",
            {
                f"{port} sent": _by_adapter(promql.TRANSMITTED),
                f"{port} received": _by_adapter(promql.RECEIVED),
            },
            styles.RATE,
            shared.LINE_TO_PORT,
        ),
    ]
    errors = shared.error_table(
        "Errors and discards", "At its adapters, in this time range.", nodes=_ADAPTERS
    )
    return layout.dashboard(
        "host",
        "One host with all of its adapters, as the fabric sees it and as it sees itself.",
        [
            Line(FIGURES, _figures()),
            Line(SHORT, [_links()]),
            Line(MEDIUM, graphs),
            Line(SHORT, [_jobs()]),
            Line(SHORT, [errors]),
            "From the host itself, if ibscope runs there",
            Line(SHORT, [_devices()]),
            Line(MEDIUM, _local_graphs()),
        ],
        _pickers(),
    )
