"""Nodes and links against ibnetdiscover, on a fabric with one of everything."""

import pytest
from support import (
    assert_links_equal,
    assert_promtool_accepts,
    exported_ports,
    linked_ports,
    save_topology,
    scrape_once,
)

from lab.fabric import simulate
from lab.fat_tree import three_level
from lab.hardware import AGGREGATION_DESCRIPTION
from lab.topology import Rate

pytestmark = pytest.mark.values

# With the data rate in Gb/s.
RATES = {
    Rate(1, "SDR"): 2,
    Rate(8, "DDR"): 32,
    Rate(12, "QDR"): 96,
    Rate(4, "FDR10"): 40,
    Rate(4, "FDR"): 54.545,
    Rate(4, "EDR"): 100,
    Rate(2, "HDR"): 100,
    Rate(4, "HDR"): 200,
}
FACTORY_DESCRIPTION = "MT4123 ConnectX6 Mellanox Technologies"
PRINTABLE_DESCRIPTION = 'say "hi" \\n <b>&amp;</b> {a="1"} größe'
HOSTILE_DESCRIPTION = "red \x1b[31m bell \x07 bytes \udcff\udcc3"


@pytest.fixture(scope="module")
def tree():
    tree = three_level(len(RATES), 4, pods=2, spines_per_pod=2, cores=2, spine_uplinks=2)
    for host, rate in zip(tree.hosts, RATES):
        tree.set_rate(host.port(), rate)
    tree.add_router(tree.cores[0])
    tree.add_host(tree.leaves[0], tree.leaves[3], description="twin mlx4_0")
    for description in (PRINTABLE_DESCRIPTION, HOSTILE_DESCRIPTION, *[FACTORY_DESCRIPTION] * 3):
        tree.add_host(tree.leaves[1], description=description)
    tree.leaves[2].port_count = 64
    tree.add_aggregation_node(tree.leaves[2])
    return tree


@pytest.fixture(scope="module")
def fabric(tree):
    with simulate(tree) as running:
        yield running


@pytest.fixture(scope="module")
def scrape(fabric):
    return scrape_once(fabric)


def test_links_equal_ibnetdiscover(fabric, scrape):
    assert_links_equal(scrape, fabric.discover())


def test_every_linked_port_is_up_and_counted(tree, scrape):
    assert exported_ports(scrape) == exported_ports(scrape, "port_up") == linked_ports(tree)
    assert {sample.value for sample in scrape.samples("port_up")} == {1}
    assert [sample.value for sample in scrape.samples("node_reachable")] == [1] * len(tree.nodes)


def test_promtool_finds_nothing_wrong(scrape):
    assert_promtool_accepts(scrape)


@pytest.mark.parametrize("index, rate", enumerate(RATES), ids=lambda v: str(v))
def test_width_speed_and_capacity_at_both_ends(tree, scrape, index, rate):
    port = tree.hosts[index].port()
    for end in (port, tree.peers[port]):
        link = scrape.sample("link_info", **end.labels).labels
        assert (link["width"], link["speed"]) == (f"{rate.lanes}x", rate.speed)
        capacity = scrape.value("port_capacity_bytes_per_second", **end.labels)
        assert capacity == pytest.approx(RATES[rate] * 1e9 / 8, rel=1e-4)


@pytest.mark.parametrize(
    "description, kind",
    [
        ("MF0;core01:MQM8700/U1", "switch"),
        ("node0003 mlx5_0", "adapter"),
        ("router01", "router"),
        (AGGREGATION_DESCRIPTION, "aggregation"),
    ],
)
def test_kinds_of_node(tree, scrape, description, kind):
    node = tree.node(description)
    assert scrape.value("node_info", guid=node.guid_label, name=description, kind=kind) == 1
    link = scrape.sample("link_info", **tree.peers[node.port()].labels).labels
    assert (link["peer_name"], link["peer_kind"]) == (description, kind)


def test_an_adapter_with_two_ports_is_one_node(tree, scrape):
    guid = tree.node("twin mlx4_0").guid_label
    assert len(scrape.samples("node_info", guid=guid)) == 1
    links = [sample.labels for sample in scrape.samples("link_info", guid=guid)]
    assert [link["peer_guid"] for link in links] == [tree.leaves[0].guid_label, tree.leaves[3].guid_label]
    assert links[0]["lid"] != links[1]["lid"]


def test_odd_descriptions_stay_text(tree, scrape):
    def name_of(description):
        return scrape.sample("node_info", guid=tree.node(description).guid_label).labels["name"]

    assert name_of(PRINTABLE_DESCRIPTION) == PRINTABLE_DESCRIPTION
    hostile = name_of(HOSTILE_DESCRIPTION)
    assert hostile.isprintable() and hostile.startswith("red") and "bytes" in hostile


def test_adapters_that_share_a_description_have_series_of_their_own(scrape):
    samples = scrape.samples("port_transmit_bytes_total", name=FACTORY_DESCRIPTION)
    assert len({sample.labels["guid"] for sample in samples}) == 3


@pytest.mark.parametrize("start, line_end", [("", "\n"), ("\ufeff", "\r\n")], ids=["unix", "windows"])
def test_node_name_map(tree, fabric, tmp_path, start, line_end):
    leaf, host = tree.leaves[0], tree.hosts[0]
    lines = [f'{leaf.guid:#x} "rack 1 leaf"', "", "# a comment", f'{host.guid:#018x}\t"login"']
    (tmp_path / "names").write_text(start + line_end.join(lines), newline="")
    scrape = scrape_once(fabric, f"--node-name-map={tmp_path / 'names'}")
    assert scrape.value("link_info", name="login", peer_name="rack 1 leaf", **host.port().labels) == 1
    assert scrape.samples("port_transmit_bytes_total", guid=leaf.guid_label, name="rack 1 leaf")
    assert scrape.value("node_info", guid=tree.hosts[1].guid_label, name="node0002 mlx5_0") == 1


def test_a_saved_topology_gives_the_same_links_with_no_smp(tree, fabric, tmp_path):
    saved = save_topology(fabric, tmp_path)
    # Any walk would now fail: every node drops NodeInfo.
    for node in tree.nodes:
        fabric.simulator.drop_mads(node, 100, attribute=0x11)
    try:
        scrape = scrape_once(fabric, f"--topology.file={saved}")
    finally:
        for node in tree.nodes:
            fabric.simulator.drop_mads(node, 0)
    assert_links_equal(scrape, fabric.discover())
    assert exported_ports(scrape) == linked_ports(tree)
    assert {s.labels["class"] for s in scrape.samples("exporter_mads_sent_total") if s.value} == {"perf"}
