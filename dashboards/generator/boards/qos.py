from .. import layout, links, promql, styles, variables
from ..layout import FIGURES, MEDIUM, SHORT, Line
from ..links import Json
from ..promql import PORT, count_of, highest, raw, top
from ..styles import Style
from ..tables import Label, Number, matrix, table
from . import shared

_MOST_PROFILES = 30
_FINDINGS = {
    "vl_starved": "Gets nothing under load: give it a weight, or lower the high limit",
    "weight_below_mtu": "Its weight is under one MTU and shapes nothing: use multiples of MTU / 64",
    "sl_dropped": "A service level maps to it and is dropped: fine if that level is unused",
    "sl_to_vl_varies": "The mapping differs by input port: fine if the routing engine means it",
}

# A profile is a hash of the settings, and so means the same on every fabric.
_PORTS = f"sum by (profile) ({highest('fabric, profile', raw('qos_profile_ports'))})"
_COMMONEST = top(_PORTS, _MOST_PROFILES)


def _profile(title: str = "Profile", label: str = "profile") -> Label:
    return Label(title, label, links.to_board("qos", profile=f"{links.ROW}.{label}"), 130)


def _figures() -> list[Json]:
    known = raw("qos_profile_ports")
    starved = raw("qos_finding", 'finding="vl_starved"')
    starving = highest("fabric, profile", f"{known} and on (fabric, profile) {starved}")
    return [
        shared.fabric_stat(
            "Odd ports",
            "Ports whose settings differ from those of most ports of their kind.",
            count_of(raw("port_qos_differs"), PORT, known),
            styles.WARNINGS,
        ),
        shared.fabric_stat(
            "Ports that starve a VL",
            "Ports on which a virtual lane in use gets nothing under load.",
            f"sum by (fabric) ({starving}) or 0 * {highest('fabric', known)}",
            styles.WARNINGS,
        ),
        shared.fabric_stat(
            "Unread ports",
            "Linked ports whose settings could not all be read.",
            highest("fabric", raw("qos_unread_ports")),
            styles.WARNINGS,
        ),
        shared.fabric_stat(
            "Profiles",
            "Distinct sets of settings. Switches and adapters differ, so a uniform fabric has a few.",
            f"count by (fabric) ({highest('fabric, profile', known)})",
            styles.COUNT,
        ),
    ]


def _findings() -> Json:
    found = f"group by (profile, finding, vl) ({raw('qos_finding')})"
    return table(
        "Findings",
        "What is wrong with each profile, or may be.",
        top(f"{found} * on (profile) group_left () {_PORTS}"),
        [
            _profile(),
            Label("VL", "vl", width=50),
            Label("Finding", "finding", words=_FINDINGS),
            Number("Ports", styles.COUNT),
        ],
        sort="Ports",
    )


def _profiles() -> Json:
    return table(
        "Profiles",
        "The commonest sets of settings. Adapters have no head-of-queue lifetime.",
        _COMMONEST,
        [
            _profile(),
            Number("Ports", styles.COUNT),
            Number("VLs", styles.COUNT, raw("qos_operational_vls")),
            Number("MTU", styles.COUNT, raw("qos_mtu_bytes")),
            Number("High limit", Style(decimals=0, words={"255": "no limit"}), raw("qos_vl_high_limit")),
            Number("Head of queue", Style("s", missing="–"), raw("qos_head_of_queue_lifetime_seconds"), None),
        ],
        key="profile",
        sort="Ports",
    )


def _by_profile(title: str, description: str, series: str, across: str, style: Style) -> Json:
    cells = promql.copy_label(f"{series} and on (profile) {_COMMONEST}", "profile", "row")
    return matrix(
        title,
        description,
        rows=promql.copy_label(_COMMONEST, "profile", "row"),
        heads=[_profile()],
        cells=highest(f"row, {across}", cells),
        across=across,
        style=style,
    )


def _weights(priority: str) -> Json:
    description = f"Each virtual lane's weights in the {priority}-priority table, in units of 64 bytes."
    series = raw("qos_vl_weight", f'priority="{priority}"')
    return _by_profile(f"Weight by VL, {priority} priority", description, series, "vl", styles.COUNT)


def dashboard() -> Json:
    profiles = f"topk by ({PORT}) (1, {raw('port_qos_info')})"
    odd = shared.findings(
        "Odd ports",
        "Ports whose settings differ from those of most ports of their kind.",
        f"{raw('port_qos_differs')} * on ({PORT}) group_left (profile) {profiles}",
        _profile("Has"),
        _profile("Should have", "usual_profile"),
    )
    shares = _by_profile(
        "Share of the link by VL",
        "A model, not a measurement: what each virtual lane gets when all have full packets waiting.",
        raw("qos_vl_share_ratio"),
        "vl",
        styles.SHARE,
    )
    mapping = _by_profile(
        "VL by service level",
        "The virtual lane that each service level maps to. 15 drops it.",
        raw("qos_sl_to_vl"),
        "sl",
        styles.COUNT,
    )
    members = shared.findings(
        "Ports with the chosen profile",
        "Up to 100 of them. With --metrics.profile=lean, only the odd ports.",
        raw("port_qos_info", 'profile="$profile"'),
        None,
    )
    choices = top(_PORTS, variables.MOST_CHOICES)
    return layout.dashboard(
        "qos",
        "What did the subnet manager put into the ports, and what does that do?",
        [
            Line(FIGURES, _figures()),
            Line(SHORT, [odd]),
            Line(MEDIUM, [_findings(), _profiles()]),
            Line(SHORT, [shares, mapping]),
            Line(SHORT, [_weights("high"), _weights("low")]),
            Line(MEDIUM, [members]),
        ],
        [variables.picker("profile", "Profile", choices, value="profile")],
    )
