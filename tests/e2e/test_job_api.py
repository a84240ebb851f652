"""The parts of the API that lead from a job, or from a line of a log, to its links."""

import pytest
from support import FAST_SWEEPS
from test_api import ask

from lab.devices import emulate
from lab.exporter import watch
from lab.fat_tree import two_level
from lab.hardware import QUANTUM2_NDR
from lab.topology import Rate

pytestmark = pytest.mark.values

TREE = two_level(hosts=12, leaves=2, spines=1, generation=QUANTUM2_NDR)
DOWN, FAULTY, NARROW = (TREE.peers[TREE.hosts[index].port()] for index in (7, 6, 5))
TREE.hosts[9].description = "store-ib mlx5_0"
TREE.set_rate(NARROW, Rate(1, "NDR"))
JOBS = "812_1 node[0003-0006]\n812_2 NODE[0006-0008],ghost\n9 node000\n10 ode0009\n11 store\n"


@pytest.fixture(scope="module")
def fabric():
    with emulate(TREE) as running:
        yield running


@pytest.fixture(scope="module")
def exporter(fabric):
    jobs = fabric.new_directory("jobs") / "jobs"
    jobs.write_text(JOBS)
    with watch(fabric, FAST_SWEEPS, f"--collector.jobs.file={jobs}", "--collector.cables") as running:
        running.wait_until_all_have_run()
        fabric.unlink(DOWN)
        fabric.set_counter(FAULTY, "SymbolErrorCounter", 480)
        running.wait_until(lambda: ask(running, "job?id=812")["down_link_count"], "the link to go down")
        running.scrape_after("perf")
        yield running


def hosts_in(job):
    return [link["ends"][0]["host"] for link in job["links"]]


def test_a_job_lists_the_links_of_all_its_parts_once_with_the_worst_first(exporter):
    job = ask(exporter, "job?id=812")
    assert [part["id"] for part in job["jobs"]] == ["812_1", "812_2"]
    assert (job["host_count"], job["link_count"], job["unmatched_hosts"]) == (7, 6, ["ghost"])
    assert hosts_in(job) == [f"node000{number}" for number in (8, 7, 6, 3, 4, 5)]
    assert job["links"][1]["ends"][1]["rising_errors"] == {"symbol_error": "480"}

    part = ask(exporter, "job?id=812&offset=2&limit=2")
    assert (hosts_in(part), part["link_count"]) == (["node0006", "node0003"], 6)
    assert set(part["node_guids"]) == {node.guid_label for node in TREE.hosts[2:8] + TREE.leaves}
    assert ask(exporter, "job?id=812&offset=99")["links"] == []


def test_a_job_that_does_not_run_differs_from_one_whose_hosts_are_not_found(exporter):
    assert ask(exporter, "job?id=81")["jobs"] == []
    assert "id is needed" in ask(exporter, "job", 400)["error"]
    # node0001 is not another spelling of node000.
    lost, misspelt = ask(exporter, "job?id=9"), ask(exporter, "job?id=11")
    assert (lost["unmatched_hosts"], lost["similar_adapter_name"]) == (["node000"], None)
    assert misspelt["similar_adapter_name"] == "store-ib mlx5_0"
    assert ask(exporter, "job?id=10")["similar_adapter_name"] is None


def test_search_finds_ports_by_lid_number_label_and_serial(fabric, exporter):
    def found(text):
        return [
            (end["guid"], end["port"], end["found_by"])
            for end in ask(exporter, f"search?text={text}")["ports"]
        ]

    leaf, gone = FAULTY.node, TREE.hosts[7]
    assert found(f"lid+{fabric.lid_of(leaf)}") == [(leaf.guid_label, None, "lid")]
    assert found(hex(fabric.lid_of(gone))) == [(gone.guid_label, 1, "lid")]
    for text in (
        "leaf02+port+1",
        "LEAF02/1",
        f"%22{leaf.id}%22[1]",
        f"{leaf.guid_label}:1",
        "leaf02+panel+1/1/1",
    ):
        assert found(text) == [(leaf.guid_label, 1, "number")], text
    assert (leaf.guid_label, 1, "serial") in found(fabric.physical.serial_of(FAULTY).lower())
    for text in "leaf02+port+60", "leaf0/1", "lid+0", "lid+99999", "lid", ":", "[]", "%22":
        assert found(text) == [], text


def test_search_takes_prefixes_and_quotes(exporter):
    leaf = TREE.leaves[0]
    for text in leaf.id, f"%22{leaf.id}%22", "leaf01":
        assert [(node["guid"], node["exact"]) for node in ask(exporter, f"search?text={text}")["nodes"]] == [
            (leaf.guid_label, True)
        ]
    for text in "Job+10", "jobid%3D10", "job%2310":
        assert [(job["id"], job["exact"]) for job in ask(exporter, f"search?text={text}")["jobs"]] == [
            ("10", True)
        ]


def test_ports_have_their_cables_on_request(fabric, exporter):
    route = f"ports?guid={FAULTY.node.guid_label}&port={FAULTY.number}"
    (port,) = ask(exporter, f"{route}&with_cables=true")["ports"]
    assert (port["errors"], port["panel"], port["phy"]) == ({"symbol_error": "480"}, "1/1/1", None)
    assert port["module"]["serial"] == fabric.physical.serial_of(FAULTY)
    assert "module" not in ask(exporter, route)["ports"][0]
    assert "with_cables" in ask(exporter, "ports?scope=local&with_cables=true", 400)["error"]
