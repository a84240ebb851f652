from .. import layout, links, promql, styles, variables
from ..layout import MEDIUM, SHORT, Line
from ..links import Json
from ..panels import graph
from ..promql import PORT, raw, recorded, top
from ..tables import Label, Number, table
from . import shared

_THIS_JOB = 'job_id="$job_id"'
_ITS_HOSTS = recorded("host_job_id:infiniband_host_job_info:max", _THIS_JOB)
_ITS_ADAPTERS = f"{recorded('host_guid:infiniband_node_info:max')} and on (fabric, host) {_ITS_HOSTS}"

JOB_LABELS = [
    Label("Job", "job_id", links.to_job(), 100),
    Label("Name", "job_name"),
    Label("User", "user"),
    Label("Account", "account"),
    Label("Partition", "partition"),
]


def _measures(level: str) -> list[Number]:
    return [
        Number("Stall, in", styles.STALL_SHARE, recorded(f"{level}:infiniband_receive_stall_ratio:max")),
        Number("Stall, out", styles.STALL_SHARE, recorded(f"{level}:infiniband_transmit_stall_ratio:max")),
        Number("Sent", styles.RATE, recorded(f"{level}:infiniband_transmit_bytes:rate2m")),
        Number("Received", styles.RATE, recorded(f"{level}:infiniband_receive_bytes:rate2m")),
    ]


def _most_stalled(series: str, level: str) -> str:
    """Those whose stall is unknown come last, and are not dropped."""
    stall = recorded(f"{level}:infiniband_receive_stall_ratio:max")
    return top(f"{series} * on (fabric, {level}) group_left () {stall} or -{series}")


def _jobs() -> Json:
    counts = {"Hosts": "hosts", "Measured": "measured_hosts", "Shared": "shared_hosts"}
    return table(
        "Running jobs",
        "The 100 jobs whose inbound traffic waits most. Jobs that share a host are each given all of its "
        "traffic. Needs --collector.jobs, and outbound stall needs --wait-tick.adapter-bytes.",
        _most_stalled(recorded("job_id:infiniband_job_info:max"), "job_id"),
        [
            *JOB_LABELS,
            Number("Held up", styles.STALL_SHARE, recorded("job_id:infiniband_held_seconds:rate2m")),
            *_measures("job_id"),
            Number(
                "Busiest, in", styles.BUSY_SHARE, recorded("job_id:infiniband_receive_utilisation_ratio:max")
            ),
            *(
                Number(title, styles.COUNT, recorded(f"job_id:infiniband_{name}:count"), 90)
                for title, name in counts.items()
            ),
        ],
        key="fabric, job_id",
        sort="Stall, in",
    )


def _hosts() -> Json:
    key, chosen = "fabric, host", _most_stalled(_ITS_HOSTS, "host")
    return table(
        "Its hosts",
        "Up to 100, those whose inbound traffic waits most.",
        promql.with_labels(chosen, key, "guid", _ITS_ADAPTERS),
        [Label("Host", "host", links.to_node("host")), *_measures("host")],
        key=key,
        selection=chosen,
        sort="Stall, in",
    )


def _history(title: str, description: str, names: dict[str, str], style: styles.Style) -> Json:
    lines = {legend: recorded(f"job_id:infiniband_{name}", _THIS_JOB) for legend, name in names.items()}
    return graph(title, description, lines, style)


def dashboard() -> Json:
    adapters = promql.copy_label(_ITS_ADAPTERS, "guid", "peer_guid")
    to_adapters = raw("link_info", 'peer_kind="adapter"')
    facing = f"and on ({PORT}) ({to_adapters} and on (fabric, peer_guid) {adapters})"
    stalls = {
        "Inbound": "receive_stall_ratio:max",
        "Outbound": "transmit_stall_ratio:max",
        "Held up by roots": "held_seconds:rate2m",
    }
    traffic = {"Sent": "transmit_bytes:rate2m", "Received": "receive_bytes:rate2m"}
    largest = top(recorded("job_id:infiniband_hosts:count"), variables.MOST_CHOICES)
    linked = recorded("job_id:infiniband_hosts:count", 'job_id="$linked"')
    choices = f"{largest} or last_over_time({linked}[1d])"
    return layout.dashboard(
        "jobs",
        "Which jobs suffer from congestion, and which cause it?",
        [
            Line(MEDIUM, [_jobs()]),
            "Job $job_id",
            Line(SHORT, [shared.held_jobs("What holds it up", _THIS_JOB)]),
            Line(SHORT, [shared.roots("Congestion that starts at its hosts", facing)]),
            Line(
                MEDIUM,
                [
                    _history(
                        "Stall",
                        "The share of time that its worst host's traffic waits.",
                        stalls,
                        styles.SHARE,
                    ),
                    _history("Traffic", "Through all adapters of its hosts.", traffic, styles.RATE),
                ],
            ),
            Line(MEDIUM, [_hosts()]),
        ],
        [variables.LINKED, variables.picker("job_id", "Job", choices, value="job_id")],
    )
