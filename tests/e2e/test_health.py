"""Tiers, degraded links, uplinks and cabling."""

import re
from collections import Counter

import pytest
from support import FAST_WALKS, capture, run_ibscope, save_topology, scrape_once

from lab.exporter import watch
from lab.fabric import simulate
from lab.fat_tree import two_level
from lab.topology import Rate

pytestmark = pytest.mark.values

UPLINKS = "switch_uplink_capacity_ratio"


def scrape_topology(fabric, *flags):
    return scrape_once(fabric, "--collector.disable-defaults", "--collector.topology", *flags)


def findings(scrape, metric, label):
    return {(s.labels["guid"], s.labels["port"]): s.labels[label] for s in scrape.samples(metric)}


def on(ports, value):
    return {tuple(port.labels.values()): value for port in ports}


def mismatches(scrape):
    return findings(scrape, "cabling_mismatch", "problem")


def uplinks_left(scrape, switch):
    sample = scrape.sample(UPLINKS, guid=switch.guid_label)
    return sample.value, sample.labels["basis"]


def first_uplink(tree):
    leaf, spine = tree.leaves[0], tree.spines[0]
    return next(
        (port, tree.peers[port]) for port in tree.linked_ports(leaf) if tree.peers[port].node is spine
    )


def test_a_pulled_cable_shows_and_clears(tree, fabric, tmp_path):
    leaf, cable = tree.leaves[0], first_uplink(tree)
    with watch(fabric, FAST_WALKS, f"--topology.expected={save_topology(fabric, tmp_path)}") as exporter:
        scrape = exporter.scrape()
        assert scrape.value("topology_expected_links") == 12
        assert (mismatches(scrape), uplinks_left(scrape, leaf)) == ({}, (1, "expected"))
        assert scrape.value("switch_oversubscription_ratio", guid=leaf.guid_label) == 2

        fabric.kill_subnet_managers()
        fabric.simulator.unlink(cable[0])
        scrape = exporter.scrape_after("topology")
        assert (mismatches(scrape), uplinks_left(scrape, leaf)) == (on(cable, "missing"), (0.5, "expected"))
        assert scrape.value("switch_oversubscription_ratio", guid=leaf.guid_label) == 4

        fabric.simulator.relink(cable[0])
        scrape = exporter.scrape_after("topology")
        assert findings(scrape, "port_not_active", "state") == on(cable, "init")
        assert (mismatches(scrape), uplinks_left(scrape, leaf)) == ({}, (0.5, "expected"))

        fabric.start_subnet_manager()
        scrape = exporter.scrape_after("topology")
        assert scrape.samples("port_not_active") == []
        assert (mismatches(scrape), uplinks_left(scrape, leaf)) == ({}, (1, "expected"))


def test_a_lost_uplink_shows_whether_it_failed_before_or_after_the_start(tree, fabric):
    with watch(fabric, FAST_WALKS) as exporter:
        fabric.simulator.unlink(first_uplink(tree)[0])
        assert uplinks_left(exporter.scrape_after("topology"), tree.leaves[0]) == (0.5, "seen")
    scrape = scrape_topology(fabric)
    assert [uplinks_left(scrape, leaf) for leaf in tree.leaves] == [(0.5, "peers"), (1, "seen")]


def test_a_host_moved_to_a_spine_is_reported(tree, fabric, tmp_path):
    saved = save_topology(fabric, tmp_path)
    host, new_port = tree.hosts[7].port(), tree.spines[0].port(30)
    fabric.simulator.unlink(host)
    fabric.simulator.link(host, new_port)
    scrape = scrape_topology(fabric, f"--topology.expected={saved}")
    assert mismatches(scrape) == on([host, tree.peers[host], new_port], "moved")
    assert findings(scrape, "port_above_leaf", "name") == on([host], "node0008 mlx5_0")


def test_a_leaf_whose_hosts_are_off_stays_a_leaf(tree, fabric):
    fabric.simulator.unlink(*tree.hosts[4:])
    scrape = scrape_topology(fabric)
    tiers = [scrape.sample("node_info", guid=s.guid_label).labels["tier"] for s in tree.leaves + tree.spines]
    assert tiers == ["leaf", "leaf", "spine", "spine"]


@pytest.mark.parametrize("setting, lower, full, share", [("width", 1, 3, 0.25), ("espeed", 3, 7, 0.5)])
def test_a_slowed_uplink_shows_and_clears(setting, lower, full, share, tmp_path):
    tree = two_level(hosts=8, leaves=2, spines=4)
    # Neither an older adapter nor a split port may raise anything.
    tree.set_rate(tree.hosts[6].port(), Rate(4, "EDR"))
    tree.set_rate(tree.hosts[7].port(), Rate(2, "HDR"))
    cable = first_uplink(tree)
    with simulate(tree) as fabric:
        lid, saved = fabric.lid_of(cable[0]), save_topology(fabric, tmp_path)
        # Under a running OpenSM the new rate does not always hold.
        fabric.kill_subnet_managers()

        # ibsim runs a link at the best that both ends have enabled, so only its siblings give it away.
        fabric.run("ibportstate", lid, cable[0].number, setting, lower)
        scrape = scrape_topology(fabric, f"--topology.expected={saved}")
        assert findings(scrape, "port_degraded", "reason") == on(cable, "slower_than_siblings")
        assert mismatches(scrape) == on(cable, "slower")
        assert uplinks_left(scrape, tree.leaves[0]) == ((3 + share) / 4, "expected")

        fabric.run("ibportstate", lid, cable[0].number, setting, full)
        scrape = scrape_topology(fabric, f"--topology.expected={saved}")
        assert (scrape.samples("port_degraded"), mismatches(scrape)) == ([], {})


def test_an_expected_topology_without_links_stops_the_start(fabric, tmp_path):
    (tmp_path / "list").write_text(fabric.run("ibnetdiscover", "--list"))
    flags = "--once", "--topology.expected=list"
    result = run_ibscope(tmp_path, *flags, environment=fabric.client_environment())
    assert result.returncode != 0
    assert re.fullmatch(r".*list:1: the file has no links.*\n", result.stderr)


def test_every_form_of_ibnetdiscovers_output_matches_the_fabric(tree, tmp_path):
    tree.add_router(tree.leaves[0])
    tree.add_host(*tree.leaves, description='a "quoted" #1')
    with simulate(tree) as fabric:
        for options in ["--full"], ["--grouping", "--max_hops"], ["--show"]:
            (tmp_path / "saved").write_text(fabric.run("ibnetdiscover", *options))
            scrape = scrape_topology(fabric, f"--topology.expected={tmp_path}/saved")
            assert (scrape.value("topology_expected_links"), mismatches(scrape)) == (15, {})


def scrape_against_itself(fabric, name):
    return scrape_topology(fabric, f"--topology.expected={capture(f'ibnetdiscover/{name}.topo')}")


def count_by(scrape, metric, label, **labels):
    return Counter(sample.labels[label] for sample in scrape.samples(metric, **labels))


@pytest.mark.captures
def test_selene_has_the_tiers_that_its_switches_are_named_for(selene):
    scrape = scrape_against_itself(selene, "selene-compute")
    for switch in scrape.samples("node_info", kind="switch"):
        word = re.search("LG|SPINE|CORE", switch.labels["name"])[0]
        assert switch.labels["tier"] == {"LG": "leaf", "SPINE": "spine", "CORE": "core"}[word], switch
    assert count_by(scrape, "node_info", "tier", kind="switch") == {"leaf": 204, "spine": 322, "core": 140}
    assert scrape.value("topology_expected_links") == 25_704 / 2
    assert {sample.value for sample in scrape.samples(UPLINKS)} == {1}
    for finding in "cabling_mismatch", "port_degraded", "port_not_active", "port_above_leaf":
        assert scrape.samples(finding) == []


@pytest.mark.captures
@pytest.mark.parametrize(
    "name, tiers, above_leaves, problems",
    [
        # ibsim cannot run NDR.
        ("topograph-ndr", {"leaf": 31, "spine": 9}, 0, {"slower": 2228}),
        ("loginoff-qdr", {"leaf": 6, "spine": 2}, 3, {}),
        ("ufm-lab", {"leaf": 2}, 0, {}),
    ],
)
def test_a_smaller_capture_has_its_tiers_and_matches_itself(name, tiers, above_leaves, problems):
    with simulate(capture(f"ibnetdiscover/{name}.topo")) as fabric:
        scrape = scrape_against_itself(fabric, name)
    assert count_by(scrape, "node_info", "tier", kind="switch") == tiers
    assert count_by(scrape, "cabling_mismatch", "problem") == problems
    assert len(scrape.samples("port_above_leaf")) == above_leaves
    assert scrape.samples("port_degraded") == []
