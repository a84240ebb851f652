"""The JSON API."""

import gzip
import json
import re

import pytest
from support import FAST_SWEEPS, SYMBOL_ERRORS, XMIT_DATA, linked_ports, run_ibscope

from lab.exporter import watch
from lab.fabric import simulate
from lab.fat_tree import two_level
from lab.hardware import SWITCH_IB2_EDR
from lab.topology import Rate
from lab.traffic import Load, keep_playing


@pytest.fixture(scope="module")
def tree():
    return two_level(hosts=8, leaves=2, spines=2)


@pytest.fixture(scope="module")
def fabric(tree):
    with simulate(tree) as running:
        yield running


@pytest.fixture(scope="module")
def exporter(fabric):
    with watch(fabric, FAST_SWEEPS) as running:
        running.scrape_after("perf", 2)
        yield running


def ask(exporter, route, status=200):
    response = exporter.get(f"/api/v1/{route}")
    assert (response.status, response.headers["Content-Type"]) == (status, "application/json")
    return json.loads(response.body)


def ids(ports):
    return sorted((port["guid"], str(port["port"])) for port in ports)


def test_every_linked_port_is_listed_with_rates(tree, exporter):
    ports = ask(exporter, "ports")["ports"]
    assert ids(ports) == linked_ports(tree)
    assert all(port["up"] and port["transmit_bytes_per_second"] >= 0 for port in ports)
    assert {port["stall_ratio"] for port in ports if port["kind"] == "adapter"} == {None}


def test_filters_and_limit(tree, exporter):
    port = tree.hosts[5].port()
    host = port.node.description.split()[0]
    for query in f"host={host.upper()}", f"name={host}", f"guid={port.node.guid_label}":
        assert ids(ask(exporter, f"ports?{query}")["ports"]) == ids([port.labels])
    both = ask(exporter, f"ports?host={host}&with_peers=true")
    assert ids(both["ports"]) == ids([port.labels, tree.peers[port].labels])
    few = ask(exporter, "ports?kind=adapter&limit=3")
    assert (few["port_count"], len(few["ports"])) == (8, 3)


def test_64_bit_values_are_exact(tree, fabric, exporter):
    port = tree.hosts[6].port()
    fabric.simulator.set_counter(port, XMIT_DATA, 2**60 + 1)
    exporter.scrape_after("perf")
    (found,) = ask(exporter, f"ports?guid={port.node.guid_label}&with_totals=true")["ports"]
    total = found["totals"]["port_xmit_data"]
    assert isinstance(total, str) and 2**60 < int(total) < 2**60 + 10**6


def test_topology_has_each_link_once(tree, exporter):
    answer = ask(exporter, "topology")
    assert ids(end for link in answer["links"] for end in link["ends"]) == linked_ports(tree)
    switches = ask(exporter, "topology?switches_only=true")["nodes"]
    assert sorted(node["tier"] for node in switches) == ["leaf", "leaf", "spine", "spine"]


def test_topology_sums_up_each_nodes_ports_and_can_leave_out_the_links(tree, exporter):
    answer = ask(exporter, "topology?nodes_only=true")
    assert answer["links"] is None
    assert {node["guid"]: node["linked_port_count"] for node in answer["nodes"]} == {
        node.guid_label: len(list(tree.linked_ports(node))) for node in tree.nodes
    }
    assert {(node["down_port_count"], node["degraded_port_count"]) for node in answer["nodes"]} == {(0, 0)}


def test_search_takes_names_hosts_and_guids_as_they_are_usually_written(tree, exporter):
    host = tree.hosts[5]
    port_guid = f"{host.port().guid:016x}"
    in_sysfs = ":".join(re.findall("....", port_guid))
    for text in (
        "NODE0006",
        "node0006.example",
        "0006+mlx",
        host.guid_label,
        hex(host.guid),
        port_guid[-6:],
        in_sysfs,
    ):
        assert [node["guid"] for node in ask(exporter, f"search?text={text}")["nodes"]] == [
            host.guid_label
        ], text
    few = ask(exporter, "search?text=node&limit=2")
    assert (few["node_count"], few["job_count"], few["jobs"]) == (8, None, None)
    assert [(node["host"], node["exact"]) for node in few["nodes"]] == [
        ("node0001", False),
        ("node0002", False),
    ]


@pytest.mark.parametrize("route", ["topology", "nodes"])
def test_answers_are_compressed_on_request(exporter, route):
    response = exporter.get(f"/api/v1/{route}", {"Accept-Encoding": "gzip"})
    assert response.headers["Content-Encoding"] == "gzip"
    assert json.loads(gzip.decompress(response.body)).keys() == ask(exporter, route, response.status).keys()


@pytest.mark.parametrize(
    "route, status, reason",
    [
        ("ports?limit=-1", 400, "whole number"),
        ("ports?limit=1&limit=2", 400, "only once"),
        ("ports?sort=size", 400, "expected one of"),
        ("ports?guid=12", 400, "hex digits"),
        ("ports?host=", 400, "needs a value"),
        ("topology?%22%ff=1", 400, "unknown parameter"),
        ("check?skip=all", 400, "expected one of"),
        ("ports?job=7", 503, "jobs collector is off"),
        ("search", 400, "needs a value"),
        ("search?text=+", 400, "needs a value"),
        ("congestion?guid=12", 400, "hex digits"),
        ("nodes", 404, "no such route"),
    ],
)
def test_refusals_give_the_reason(exporter, route, status, reason):
    assert reason in ask(exporter, route, status)["error"]


@pytest.fixture(scope="module")
def contest():
    """An exporter on a fabric where the orders differ, and the ports with which each order starts."""
    tree = two_level(hosts=8, leaves=2, spines=2, generation=SWITCH_IB2_EDR)
    # On a slower link, a port is the busiest without sending the most.
    busiest, fastest = tree.hosts[2].port(), tree.hosts[3].port()
    tree.set_rate(busiest, Rate(4, "QDR"))
    root, victim = tree.leaves[1].port(1), tree.spines[0].port(2)
    few_errors, many_errors = tree.leaves[0].port(1), tree.spines[1].port(1)
    loads = {busiest: Load(0.8), fastest: Load(0.45), root: Load(0.05, 0.3), victim: Load(0.05, 0.7)}
    leaders = {
        "guid": sorted(tree.peers, key=lambda port: (port.node.guid, port.number)),
        "name": sorted(tree.peers, key=lambda port: (port.node.description, port.number)),
        "hot": [root, victim, busiest, fastest],
        "stall": [victim, root],
        "utilisation": [busiest, fastest],
        "transmit": [fastest, busiest],
        "receive": [tree.peers[fastest], tree.peers[busiest]],
        "errors": [many_errors, few_errors],
    }
    with simulate(tree) as fabric, watch(fabric, "--collector.perf.interval=300ms") as exporter:
        exporter.scrape_after("perf")
        fabric.simulator.set_counters([(few_errors, SYMBOL_ERRORS, 9), (many_errors, SYMBOL_ERRORS, 10)])
        with keep_playing(fabric, loads):
            yield exporter, leaders


@pytest.mark.parametrize("order", "guid name hot stall utilisation transmit receive errors".split())
def test_the_api_and_top_sort_alike(contest, order):
    exporter, leaders = contest
    wanted = [(port.node.description, port.number) for port in leaders[order]]

    def from_api():
        ports = ask(exporter, f"ports?sort={order}&limit={len(wanted)}")["ports"]
        return [(port["name"], port["port"]) for port in ports]

    def from_top():
        flags = f"--url={exporter.url}", "--count=1", f"--sort={order}", f"--limit={len(wanted)}"
        table = run_ibscope(exporter.directory, "top", *flags).stdout
        rows = [re.split(" {2,}", row) for row in table.split("NOTES\n")[1].splitlines()]
        return [(row[0], int(row[1])) for row in rows]

    # Rates take two sweeps, and a root three.
    assert exporter.wait_until(lambda: from_api() == wanted, f"the API to list {wanted}")
    assert exporter.wait_until(lambda: from_top() == wanted, f"top to list {wanted}")


def test_a_root_can_be_asked_for_by_its_port(contest):
    exporter, leaders = contest
    root, victim = leaders["hot"][:2]

    def roots_at(port):
        answer = json.loads(
            exporter.get(f"/api/v1/congestion?guid={port.node.guid_label}&port={port.number}").body
        )
        return ids(answer.get("roots", []))

    exporter.wait_until(lambda: roots_at(root) == ids([root.labels]), "the root")
    assert roots_at(root.node.port(2)) == roots_at(victim.node.port(root.number)) == []
