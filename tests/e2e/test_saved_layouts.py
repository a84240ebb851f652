"""What ibnetdiscover and iblinkinfo really print, as --topology.file and as --topology.expected."""

import pytest
from support import capture, scrape_once

from lab.fabric import simulate

LAYOUTS = [
    ["ibnetdiscover", "--ports"],
    ["ibnetdiscover", "--ports", "--show", "--verbose"],
    ["iblinkinfo"],
    ["iblinkinfo", "--additional"],
    ["iblinkinfo", "--line"],
    ["iblinkinfo", "--line", "--additional"],
    ["iblinkinfo", "--line", "--switches-only"],
]
ONLY_TOPOLOGY = "--collector.disable-defaults", "--collector.topology"


def save(fabric, directory, command):
    path = directory / "".join(command)
    path.write_text(fabric.run(*command))
    return path


def polled_links(fabric, path):
    """Each port that has counters, with its peer. They go by LID, since the layouts differ in their GUIDs."""
    scrape = scrape_once(fabric, f"--topology.file={path}")
    nodes = {sample.labels["guid"]: sample.labels for sample in scrape.samples("node_info")}
    links = {(s.labels["guid"], s.labels["port"]): s.labels for s in scrape.samples("link_info")}

    def describe(guid, port):
        link, node = links[guid, port], nodes[guid]
        return link["lid"], port, link["width"], link["speed"], node["name"], node["kind"], node.get("tier")

    polled = [links[s.labels["guid"], s.labels["port"]] for s in scrape.samples("port_transmit_bytes_total")]
    return {
        describe(end["guid"], end["port"]): describe(end["peer_guid"], end["peer_port"]) for end in polled
    }


def assert_layouts_agree(fabric, directory):
    plain = polled_links(fabric, save(fabric, directory, ["ibnetdiscover"]))
    assert len(plain) == len(fabric.topology.peers)
    for command in LAYOUTS:
        path = save(fabric, directory, command)
        assert polled_links(fabric, path) == plain, command
        scrape = scrape_once(fabric, *ONLY_TOPOLOGY, f"--topology.expected={path}")
        assert scrape.samples("cabling_mismatch") == [], command
        assert scrape.value("topology_expected_links") == len(plain) / 2, command


def test_every_layout_gives_the_same_fabric(fabric, tmp_path):
    assert_layouts_agree(fabric, tmp_path)


@pytest.mark.captures
@pytest.mark.parametrize("name", ["ufm-lab", "loginoff-qdr", "topograph-ndr"])
def test_every_layout_of_a_real_topology_gives_the_same_fabric(name, tmp_path):
    with simulate(capture(f"ibnetdiscover/{name}.topo")) as fabric:
        assert_layouts_agree(fabric, tmp_path)


def test_a_pulled_cable_is_missing_from_a_fabric_saved_by_iblinkinfo(tree, fabric, tmp_path):
    path = save(fabric, tmp_path, ["iblinkinfo"])
    host = tree.hosts[5].port()
    fabric.simulator.unlink(host)
    scrape = scrape_once(fabric, *ONLY_TOPOLOGY, f"--topology.expected={path}")
    assert {(s.labels["name"], s.labels["problem"]) for s in scrape.samples("cabling_mismatch")} == {
        (host.node.description, "missing"),
        (tree.peers[host].node.description, "missing"),
    }
