"""--compat=treydock against the two tools whose output that exporter serves, and both modes together."""

import re

import migration_page
import pytest
from support import assert_promtool_accepts, capture, run_ibscope, save_topology, scrape_once

from lab.exporter import watch
from lab.fabric import simulate
from lab.fat_tree import two_level
from lab.prometheus import scrape_with_prometheus
from lab.scrape import Scrape
from lab.topology import Rate

BOTH_MODES = "--compat=treydock", "--compat=node_exporter"
KINDS = {"SW": "switch", "CA": "hca"}
LINK = re.compile(
    r"(?m)^(?P<type>SW|CA) +(?P<lid>\d+) +(?P<port>\d+) (?P<guid>0x\w+) (?P<lanes>\d+)x (?P<speed>\w+) - "
    r"(?P<uplink_type>\w+) +(?P<uplink_lid>\d+) +(?P<uplink_port>\d+) (?P<uplink_guid>0x\w+) "
    r"\( '(?P<name>.*)' - '(?P<uplink>.*)' \)$"
)
# Effective and raw, as that exporter has them.
LANE_GIGABITS = {
    "QDR": (8, 10),
    "FDR10": (10, 10.3125),
    "FDR": (13.64, 14.0625),
    "EDR": (25, 25.78125),
    "HDR": (50, 50),
}


@pytest.fixture(scope="module")
def mixed():
    """With a dual-port adapter, an aggregation node, a router and slower links."""
    tree = two_level(hosts=4, leaves=2, spines=1)
    tree.add_host(*tree.leaves, description="storage HCA-1")
    tree.add_aggregation_node(tree.leaves[0])
    tree.add_router(tree.leaves[1])
    for host, rate in zip(tree.hosts[2:], [Rate(4, "FDR"), Rate(1, "QDR"), Rate(4, "EDR")]):
        tree.set_rate(host.port(), rate)
    with simulate(tree) as running:
        yield running


def quick_scrape(fabric, *flags):
    """The congestion collector would wait a second for another sweep."""
    return scrape_once(fabric, "--no-collector.congestion", *flags)


def listed_links(fabric):
    links = [match.groupdict() for match in LINK.finditer(fabric.run("ibnetdiscover", "--ports"))]
    assert links
    return links


def series_of(scrape, *families):
    return sorted(
        (family, sorted(sample.labels.items()), sample.value)
        for family in families
        for sample in scrape.samples(family)
    )


def assert_links_are_those_listed(scrape, links):
    expected = set()
    for link in links:
        kind = KINDS[link["type"]]
        port = {"guid": link["guid"], "port": link["port"]}
        far_end = {label: value for label, value in link.items() if label.startswith("uplink")}
        rated, infix = (port, "port_") if kind == "switch" else ({"guid": link["guid"]}, "")
        effective, raw = (lane * int(link["lanes"]) * 1e9 / 8 for lane in LANE_GIGABITS[link["speed"]])
        for family, labels, value in [
            ("info", {"guid": link["guid"], kind: link["name"], "lid": link["lid"]}, 1),
            ("uplink_info", {**port, kind: link["name"], **far_end}, 1),
            (f"{infix}rate_bytes_per_second", rated, effective),
            (f"{infix}raw_rate_bytes_per_second", rated, raw),
        ]:
            expected.add((f"{kind}_{family}", tuple(sorted(labels.items())), value))
    families = {family for family, *_ in expected}
    assert series_of(scrape, *families) == sorted((f, list(labels), value) for f, labels, value in expected)

    counted = [s.labels for kind in KINDS.values() for s in scrape.samples(f"{kind}_port_link_downed_total")]
    assert sorted((labels["guid"], labels["port"]) for labels in counted) == sorted(
        (link["guid"], link["port"]) for link in links
    )


def test_links_are_those_that_ibnetdiscover_lists_whether_walked_or_saved(mixed, tmp_path):
    links = listed_links(mixed)
    assert {link["uplink_type"] for link in links} == {"SW", "CA", "RT"}
    assert len({link["guid"] for link in links if link["name"] == "storage HCA-1"}) == 2
    for flags in [(), (f"--topology.file={save_topology(mixed, tmp_path)}",)]:
        scrape = quick_scrape(mixed, *BOTH_MODES, *flags)
        assert_links_are_those_listed(scrape, links)
        assert_promtool_accepts(scrape)


@pytest.mark.captures
def test_links_of_a_real_fabric_are_those_that_ibnetdiscover_lists():
    with simulate(capture("ibnetdiscover/ufm-lab.topo")) as fabric:
        assert_links_are_those_listed(quick_scrape(fabric, "--compat=treydock"), listed_links(fabric))


def simulator_name(field):
    if field in ("PortXmitData", "PortRcvData") or field.endswith("Pkts"):
        return f"PortCountersExtended.{field}"
    details = "LocalPhysical", "Malformed", "PortBufferOverrun", "Mapping", "Looping"
    if any(word in field for word in details):
        return f"PortRcvErrorDetails.{field.replace('Pkt', 'Packet')}"
    return f"PortCounters.{field}"


@pytest.mark.parametrize("kind", KINDS.values())
def test_each_counter_on_the_page_equals_perfquery_and_our_own(mixed, kind):
    tree = mixed.topology
    port = tree.node("storage HCA-1").port(2)
    port = tree.peers[port] if kind == "switch" else port
    guid = f"0x{port.guid:016x}"
    # ibsim can show neither of these.
    left_out = "QP1Dropped", "PortMulticastRcvPkts"
    rows = [
        r for r in migration_page.ROWS if r.get("treydock") and r.get("perfquery") not in (None, *left_out)
    ]
    moving = "PortXmitData", "PortRcvData", "PortXmitPkts", "PortRcvPkts"
    # The narrowest come last in the table, and get the smallest values.
    values = {row["perfquery"]: (len(rows) - place) for place, row in enumerate(rows)}
    values |= {field: values[field] * 10**9 for field in moving}
    mixed.simulator.set_counters((port, simulator_name(field), value) for field, value in values.items())

    scrape = quick_scrape(mixed, "--compat=treydock", "--collector.details")

    reference = {}
    for options in [(), ("--extended",), ("--rcverr",)]:
        reference |= mixed.query("perfquery", *options, "--Guid", guid, port.number)
    assert len(rows) == 26
    for row in rows:
        field = row["perfquery"]
        theirs, _ = migration_page.selector(row, "treydock", f"infiniband_{kind}_")
        ours, labels = migration_page.selector(row, "ibscope", "infiniband_port_")
        value = scrape.value(theirs, guid=guid, port=str(port.number))
        assert value == scrape.value(ours, **labels, **port.labels), field
        scale = 4 if field.endswith("Data") else 1
        assert values[field] * scale <= value <= int(reference[field]) * scale, field
        assert field in moving or int(reference[field]) == values[field]


def test_prometheus_ingests_both_modes_and_can_join_them_as_rules_do(mixed, tmp_path):
    state = tmp_path / "class/infiniband/mlx5_0/ports/1/state"
    state.parent.mkdir(parents=True)
    state.write_text("4: ACTIVE\n")
    with watch(mixed, *BOTH_MODES, "--collector.details", f"--path.sysfs={tmp_path}") as exporter:
        exporter.wait_until_all_have_run()
        scrape = exporter.scrape()
        shards = [Scrape(exporter.get(f"/metrics?shard={index}/3").body.decode()) for index in range(3)]
        with scrape_with_prometheus([exporter.port], mixed.new_directory("prometheus")) as prometheus:
            prometheus.wait_for("up == 1")
            compat = migration_page.names("treydock") | migration_page.names("node_exporter")
            # A scrape that times out takes all series away until the next.
            (ingested,) = prometheus.wait_for(f'count({{__name__=~"{"|".join(compat)}"}})')
            joined = prometheus.wait_for(
                "infiniband_switch_port_transmit_wait_total"
                " * on (guid, port) group_left (uplink, uplink_port) infiniband_switch_uplink_info"
                " * on (guid) group_left (switch) infiniband_switch_info"
            )
    assert_promtool_accepts(scrape)
    assert scrape.value("node_infiniband_state_id") == 4
    for shard in shards:
        names = {sample.labels["name"] for sample in shard.samples("node_info")}
        assert {sample.labels["hca"] for sample in shard.samples("hca_uplink_info")} <= names
    assert sum(len(series_of(shard, *compat)) for shard in shards) == ingested.value
    assert ingested.value == len(series_of(scrape, *compat))
    assert sorted((sample.labels["switch"], sample.labels["uplink"]) for sample in joined) == sorted(
        (link["name"], link["uplink"]) for link in listed_links(mixed) if link["type"] == "SW"
    )


def test_each_mode_adds_only_its_own_names(mixed, tmp_path):
    (tmp_path / "class/infiniband/mlx5_0").mkdir(parents=True)
    plain, treydock, node_exporter = (
        quick_scrape(mixed, f"--path.sysfs={tmp_path}", *mode).names for mode in [(), *zip(BOTH_MODES)]
    )
    assert not plain & (migration_page.names("treydock") | migration_page.names("node_exporter"))
    assert plain < treydock <= plain | migration_page.names("treydock")
    assert plain < node_exporter <= plain | migration_page.names("node_exporter")


def test_an_unknown_mode_is_refused_with_the_choices(tmp_path):
    result = run_ibscope(tmp_path, "--once", "--local-only", "--compat=guilbaults")
    assert result.returncode != 0 and not result.stdout
    assert all(word in result.stderr for word in ("--compat", "node_exporter", "treydock"))


@pytest.mark.parametrize(
    "flags", [("--compat=treydock",), ("--compat=node_exporter", "--no-collector.sysfs")]
)
def test_a_mode_that_would_serve_nothing_is_refused(tmp_path, flags):
    result = run_ibscope(tmp_path, "--once", "--local-only", *flags)
    assert result.returncode != 0 and f"{flags[0]} needs the" in result.stderr
