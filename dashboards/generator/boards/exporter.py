from .. import layout, links, promql, styles
from ..layout import FIGURES, MEDIUM, Line
from ..links import Json
from ..panels import graph
from ..promql import highest, raw, scraped, top
from ..styles import Style
from ..tables import Label, Number, table
from . import shared

_EXPORTER = "fabric, job, instance"
_COLLECTOR = f"{_EXPORTER}, collector"
_SUCCESS = highest(_COLLECTOR, raw("exporter_collector_success"))
_BUILD = raw("exporter_build_info")
# Other exporters have `up` and `process_` series too. An exporter that is down has no others.
_TARGETS = f"min by ({_EXPORTER}) ({scraped('up')} and on (job) ({_BUILD} or {promql.RECENT_SWEEPERS}))"
_INSTANCE = Label("Exporter", "instance", links.to_exporter())


def _figures() -> list[Json]:
    return [
        shared.sweep_age(),
        shared.fabric_stat(
            "Exporters down",
            "Targets of ibscope's scrape jobs that Prometheus cannot scrape, or not in all their shards.",
            f"sum by (fabric) ({_TARGETS} == bool 0)",
            styles.FAULTS,
        ),
        shared.fabric_stat(
            "Collectors failing",
            "Collectors whose last run failed or is overdue, summed over the exporters.",
            f"sum by (fabric) ({_SUCCESS} == bool 0)",
            styles.FAULTS,
        ),
        shared.fabric_stat(
            "Ports read",
            "The share of ports that the last sweep read in full, at the exporter that read fewest.",
            f"min by (fabric) ({raw('exporter_ports_read_ratio')})",
            styles.WHOLE_SHARE,
        ),
    ]


def _state(well: str, failed: str) -> Number:
    """Of rows whose value is 1 for a failure, so that the limit on rows keeps those."""
    return Number("State", Style(colours={1: styles.BAD}, words={"0": well, "1": failed}), width=90)


def _exporters() -> Json:
    chosen = top(f"1 - {_TARGETS}")
    written = styles.when_missing(styles.yes_or_no("written", "FAILED"), "–")
    return table(
        "Exporters",
        "Up to 100, those that are down first.",
        promql.with_labels(chosen, _EXPORTER, "version", _BUILD),
        [
            _INSTANCE,
            _state("up", "DOWN"),
            Label("Version", "version", width=90),
            Number("Running for", Style("s", 0), f"time() - {scraped('process_start_time_seconds')}"),
            Number("Series", styles.COUNT, f"sum by ({_EXPORTER}) ({scraped('scrape_samples_scraped')})", 90),
            Number("State file", written, raw("exporter_state_write_success"), 90),
        ],
        key=_EXPORTER,
        selection=chosen,
        sort="State",
    )


def _collectors() -> Json:
    return table(
        "Collectors",
        "Up to 100, those that fail first.",
        top(f"1 - {_SUCCESS}"),
        [
            _INSTANCE,
            Label("Collector", "collector", width=110),
            _state("ok", "FAILING"),
            Number("Last success", Style("s", 0, missing="never"), raw("exporter_collector_age_seconds")),
            Number("Took", styles.SECONDS, raw("exporter_collector_duration_seconds")),
        ],
        key=_COLLECTOR,
        sort="State",
    )


def _largest(selector: str, key: str = _EXPORTER, *, rate: bool = False) -> str:
    """The ten series that are highest at the end of the range, since ibscope may run on every host."""

    def value(at: str) -> str:
        return highest(key, f"rate({selector}[$__rate_interval]{at})" if rate else selector + at)

    ours = f"{value(promql.AT_END)} and on ({_EXPORTER}) {_BUILD}{promql.AT_END}"
    return f"{value('')} and {top(ours, promql.MOST_LINES)}"


def _summed(name: str, labels: str, *matchers: str) -> str:
    """Every exporter's MADs load the fabric, so these do add up. Its shards each repeat them."""
    rates = highest(f"{_EXPORTER}, {labels}", f"rate({raw(name, *matchers)}[$__rate_interval])")
    return f"sum by (fabric, {labels}) ({rates})"


def dashboard() -> Json:
    durations = highest("fabric, collector", raw("exporter_collector_duration_seconds"))
    failures = {
        "{{class}} timeout": _summed("exporter_mad_timeouts_total", "class"),
        "{{class}} {{result}}": _summed("exporter_mad_replies_total", "class, result", 'result!="ok"')
        + " > 0",
    }
    round_trips = _summed("exporter_mad_round_trip_seconds_bucket", "class, le")
    fabric_graphs = [
        graph(
            "Run time",
            "Of each collector, at the slowest exporter.",
            {"{{collector}}": durations},
            styles.SECONDS,
        ),
        graph(
            "Ports read",
            "The share of ports that each sweep read in full, at the exporter that read fewest.",
            {"Read": f"min by (fabric) ({raw('exporter_ports_read_ratio')})"},
            styles.SHARE,
        ),
        graph(
            "Counters found cleared",
            "By ibscope, or by another tool or a reboot. What was counted since the sweep before is lost.",
            {"by {{by}}": "60 * " + highest("fabric, by", f"rate({raw('clears_total')}[$__rate_interval])")},
            styles.PER_MINUTE,
        ),
        graph(
            "MADs sent",
            "By all exporters, without their walks. There is no set unless clears were asked for.",
            {"{{class}} {{method}}": _summed("exporter_mads_sent_total", "class, method")},
            styles.PER_SECOND,
        ),
        graph(
            "MADs that failed", "Those with no reply in time, or with a bad one.", failures, styles.PER_SECOND
        ),
        graph(
            "MAD round trip",
            "The 99th percentile.",
            {"{{class}}": f"histogram_quantile(0.99, {round_trips})"},
            styles.SECONDS,
        ),
    ]
    costs = {
        "CPU": (
            _largest(scraped("process_cpu_seconds_total"), rate=True),
            styles.SHARE,
            "Of one core, without the walker.",
        ),
        "Memory": (_largest(scraped("process_resident_memory_bytes")), Style("bytes"), "Resident."),
        "Scrape time": (
            _largest(scraped("scrape_duration_seconds")),
            styles.SECONDS,
            "As Prometheus sees it.",
        ),
    }
    cost_graphs = [
        graph(title, f"{what} The ten exporters that are highest now.", {"{{instance}}": line}, style)
        for title, (line, style, what) in costs.items()
    ]
    return layout.dashboard(
        "exporter",
        "Can the numbers be trusted, and what does reading them cost?",
        [
            Line(FIGURES, _figures()),
            Line(MEDIUM, [_exporters(), _collectors()]),
            Line(MEDIUM, fabric_graphs[:3]),
            Line(MEDIUM, fabric_graphs[3:]),
            Line(MEDIUM, cost_graphs),
        ],
    )
