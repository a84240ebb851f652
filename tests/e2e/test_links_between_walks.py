"""Links that change between walks, on a simulator that counts no link-downs."""

import json
import re

from support import FAST_SWEEPS, FAST_WALKS, save_topology, scrape_once, succeeded
from test_check_findings import check
from test_health import first_uplink

from lab.exporter import runs_of, watch
from lab.process import wait_until

NO_MORE_WALKS = "--collector.topology.interval=1h"


def report(exporter):
    return json.loads(exporter.get("/api/v1/check?skip=qos&skip=errors&skip=congestion").body)


def wait_for_port(exporter, port, up):
    return exporter.scrape_when(lambda scrape: scrape.get("port_up", **port.labels) == up, f"port_up {up}")


def test_an_idle_uplink_is_seen_to_go_and_to_come_back_without_a_walk(tree, fabric):
    port, _ = first_uplink(tree)
    with watch(fabric, FAST_SWEEPS, NO_MORE_WALKS) as exporter:
        exporter.scrape_after("links", 2)
        fabric.simulator.unlink(port)
        down = wait_for_port(exporter, port, 0)
        found = report(exporter)
        fabric.simulator.relink(port)
        wait_for_port(exporter, port, 1)
    assert down.get("port_up", **tree.peers[port].labels) == 0
    assert "link_down" in [finding["kind"] for finding in found["findings"]]
    assert found["links_age_seconds"] >= 0
    assert runs_of(down, "links") > runs_of(down, "topology")


def test_a_link_that_was_down_at_the_start_is_seen_to_come_up(tree, fabric):
    port, _ = first_uplink(tree)
    fabric.simulator.unlink(port)
    with watch(fabric, FAST_SWEEPS, NO_MORE_WALKS) as exporter:
        assert exporter.scrape_after("links", 2).get("port_up", **port.labels) is None
        fabric.simulator.relink(port)
        wait_for_port(exporter, port, 1)
        exporter.scrape_when(
            lambda scrape: scrape.samples("link_info", **port.labels), "the walk that it asks for"
        )


def test_a_walk_that_stalled_does_not_put_off_the_next(tree, fabric):
    flags = FAST_SWEEPS, FAST_WALKS, "--no-collector.links", "--fabric.timeout=30s"
    with watch(fabric, *flags) as exporter:
        exporter.scrape_after("topology", 2)
        with fabric.simulator.frozen():
            exporter.scrape_when(
                lambda scrape: scrape.get("exporter_collector_age_seconds", collector="topology") > 8,
                "a stall",
            )
        exporter.scrape_after("topology", 1)
        # Ten times the stall is longer than this waits.
        assert succeeded(exporter.scrape_after("topology", 2), "topology")


def test_the_links_are_followed_whenever_the_fabric_is_swept(tree, fabric):
    port, _ = first_uplink(tree)
    flags = "--collector.disable-defaults", "--collector.topology", "--collector.perf"
    with watch(fabric, *flags, FAST_SWEEPS, NO_MORE_WALKS) as exporter:
        fabric.simulator.unlink(port)
        wait_for_port(exporter, port, 0)
        wait_until(lambda: report(exporter)["status"] == "warning", "a warning")


def test_ports_without_a_lid_in_a_saved_topology_are_unread(tree, fabric, tmp_path):
    saved = save_topology(fabric, tmp_path)
    lid = fabric.lid_of(tree.hosts[5].port(1))
    saved.write_text(re.sub(rf"\blid {lid}\b", "lid 65535", saved.read_text()))
    ports = len(tree.peers)

    scrape = scrape_once(fabric, f"--topology.file={saved}")
    found = check(fabric, f"--topology.file={saved}", "--skip=congestion")

    assert scrape.get("exporter_ports_read_ratio") == (ports - 1) / ports
    assert (found.status, found.problems) == ("unknown", ["ports_unread"])
    assert "no LID" in found.only("ports_unread")["advice"]
