"""QoS tables that OpenSM programmed, against smpquery's reading of the same ports."""

import re
from collections import Counter

import pytest
from support import scrape_once

from lab.fabric import simulate
from lab.topology import Kind

ONE_AND_EIGHT = {
    "qos": "TRUE",
    "qos_max_vls": "8",
    "qos_high_limit": "255",
    "qos_vlarb_high": "0:1,2:8",
    "qos_vlarb_low": "0:0",
    "qos_sl2vl": "0,1,2,3,4,5,6,7,0,1,2,3,4,5,6,7",
}


def profile_of(scrape, port):
    return scrape.sample("port_qos_info", **port.labels).labels["profile"]


def by_label(scrape, metric, label, **labels):
    return {int(sample.labels[label]): sample.value for sample in scrape.samples(metric, **labels)}


def findings(scrape, profile, finding):
    return sorted(by_label(scrape, "qos_finding", "vl", profile=profile, finding=finding))


def smpquery_sl_to_vl(fabric, lid, port):
    """A row for each input port. An adapter has one."""
    rows = re.findall(r"ports: in +\d+, out +\d+: (.*)", fabric.run("smpquery", "sl2vl", lid, port.number))
    return [dict(enumerate(map(int, re.findall(r"\d+", row)))) for row in rows]


def smpquery_weights(fabric, lid, port):
    tables = re.findall(r"VL +: (.*)\nWEIGHT: (.*)", fabric.run("smpquery", "vlarb", lid, port.number))
    weights = {}
    for priority, rows in zip(["low", "high"], tables, strict=True):
        weights[priority] = Counter()
        for vl, weight in zip(*(re.findall(r"0x\w+", row) for row in rows)):
            weights[priority][int(vl, 16)] += int(weight, 16)
    return weights


def assert_equals_smpquery(scrape, fabric, port):
    lid = fabric.lid_of(port)
    profile = profile_of(scrape, port)
    rows = smpquery_sl_to_vl(fabric, lid, port)
    assert rows
    for row in rows:
        assert by_label(scrape, "qos_sl_to_vl", "sl", profile=profile) == row
    for priority, weights in smpquery_weights(fabric, lid, port).items():
        assert Counter(by_label(scrape, "qos_vl_weight", "vl", profile=profile, priority=priority)) == weights

    info = fabric.query("smpquery", "portinfo", lid, port.number)
    assert scrape.value("qos_vl_high_limit", profile=profile) == int(info["VLHighLimit"])
    assert scrape.value("qos_mtu_bytes", profile=profile) == int(info["NeighborMTU"])
    assert f"VL0-{scrape.value('qos_operational_vls', profile=profile) - 1}" == info["OperVLs"]
    lifetime = pytest.approx(4.096e-6 * 2 ** int(info["HoqLife"])) if port.node.kind is Kind.SWITCH else None
    assert scrape.get("qos_head_of_queue_lifetime_seconds", profile=profile) == lifetime


def test_tables_equal_smpquery(tree):
    settings = {
        "qos": "TRUE",
        "max_op_vls": "3",
        "qos_ca_vlarb_high": "0:64,1:3,0:32",
        "qos_ca_vlarb_low": "2:200,3:17",
        "qos_ca_sl2vl": "3,2,1,0,0,1,2,3,1,1,2,2,3,3,0,15",
        "qos_swe_vlarb_high": "3:255",
        "qos_swe_vlarb_low": "0:32,1:64,2:96,1:128",
        # Only operational lanes: OpenSM rewrites others in its second sweep, which may come at any time.
        "qos_swe_sl2vl": "0,0,1,1,2,2,3,3,1,0,3,2,3,2,1,0",
    }
    with simulate(tree, managed=False) as fabric:
        fabric.start_subnet_manager(settings=settings)
        scrape = scrape_once(fabric)
        ports = [tree.hosts[6].port(), tree.leaves[1].port(2), tree.spines[0].port(2)]
        for port in ports:
            assert_equals_smpquery(scrape, fabric, port)
        every_row = scrape_once(fabric, "--collector.qos.all-input-ports")

    assert len({profile_of(scrape, port) for port in ports}) == len(scrape.samples("qos_profile_ports")) == 3
    assert len(scrape.samples("port_qos_info")) == len(tree.peers)
    assert every_row.samples("port_qos_info") == scrape.samples("port_qos_info")
    assert findings(scrape, profile_of(scrape, ports[0]), "sl_dropped") == [15]
    assert not scrape.samples("port_qos_differs")


@pytest.mark.parametrize(
    "high_table, shares, too_small", [("0:1,2:8", (1 / 2, 1 / 2), [0, 2]), ("0:32,2:255", (1 / 9, 8 / 9), [])]
)
def test_weights_meant_to_give_one_to_eight(tree, high_table, shares, too_small):
    """ibsim leaves VLHighLimit at 0, which changes nothing while the low table is empty."""
    with simulate(tree, managed=False) as fabric:
        fabric.start_subnet_manager(settings={**ONE_AND_EIGHT, "qos_vlarb_high": high_table})
        scrape = scrape_once(fabric)

    starved = [1, 3, 4, 5, 6, 7]
    expected = {0: shares[0], 2: shares[1], **dict.fromkeys(starved, 0)}
    for port in tree.peers:
        profile = profile_of(scrape, port)
        assert by_label(scrape, "qos_vl_share_ratio", "vl", profile=profile) == pytest.approx(expected)
        assert findings(scrape, profile, "weight_below_mtu") == too_small
        assert findings(scrape, profile, "vl_starved") == starved


def test_a_port_that_missed_its_tables_stands_out_and_an_unreadable_one_has_no_profile(tree):
    missed, unreadable = tree.hosts[5], tree.hosts[6]
    vl_arbitration = 0x18
    with simulate(tree, managed=False) as fabric:
        fabric.simulator.unlink(missed)
        fabric.start_subnet_manager(settings=ONE_AND_EIGHT)
        fabric.kill_subnet_managers()
        fabric.simulator.relink(missed)
        fabric.start_subnet_manager()
        fabric.simulator.drop_mads(unreadable, 100, vl_arbitration)
        scrape = scrape_once(fabric)

    odd = {(sample.labels["guid"], sample.labels["port"]) for sample in scrape.samples("port_qos_differs")}
    assert odd == {tuple(port.labels.values()) for port in [missed.port(), tree.peers[missed.port()]]}
    assert not scrape.samples("port_qos_info", **unreadable.port().labels)
    assert scrape.value("qos_unread_ports") == 1
