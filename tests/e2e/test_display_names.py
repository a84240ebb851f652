"""Nodes that share a factory description, as each command and route tells them apart."""

import json
import re

import pytest
from support import REPOSITORY, capture, run_ibscope
from test_commands import run_on

from lab.fabric import simulate
from lab.scrape import Scrape

pytestmark = pytest.mark.values


def test_check_and_top_tell_switches_with_a_factory_name_apart():
    with simulate(REPOSITORY / "tests/fixtures/factory-names.topo") as fabric:
        findings = json.loads(run_on(fabric, "check", "--json", "--skip=qos").stdout)["findings"]
        table = run_on(fabric, "top", "--count=1", "--name=Quantum", "--limit=100").stdout

    name = "Quantum Mellanox Technologies"
    assert [(found["name"], found["display_name"]) for found in findings] == [
        (name, f"{name} [a00000]"),
        (name, f"{name} [a00010]"),
    ]
    assert all(found["summary"].startswith(found["display_name"]) for found in findings)
    assert len(set(re.findall(rf"^{name} \[\w+\]", table, re.M))) == 7


@pytest.mark.captures
@pytest.mark.parametrize("name", ["loginoff-qdr", "selene-compute", "topograph-ndr", "ufm-lab"])
def test_no_two_nodes_of_a_real_fabric_are_called_alike(name, tmp_path):
    flags = "--once", "--collector.disable-defaults", "--collector.topology"
    result = run_ibscope(tmp_path, *flags, f"--topology.file={capture(f'ibnetdiscover/{name}.topo')}")
    scrape = Scrape(result.stdout)

    names = {node.labels["guid"]: node.labels.get("name") for node in scrape.samples("node_info")}
    names |= {
        node.labels["guid"]: node.labels["display_name"] for node in scrape.samples("node_display_info")
    }
    assert len(set(names.values())) == len(names) > 0
