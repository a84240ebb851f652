"""The HTTP server."""

import gzip
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import (
    FAST_SWEEPS,
    NO_REAL_FABRIC,
    assert_promtool_accepts,
    exported_ports,
    linked_ports,
    run_ibscope,
    succeeded,
)

from lab.exporter import serve, watch
from lab.fabric import simulate
from lab.fat_tree import two_level
from lab.scrape import Scrape

FAMILIES = {"perf": "infiniband_port_transmit_bytes_total", "topology": "infiniband_link_info"}


@pytest.fixture(scope="module")
def tree():
    return two_level(hosts=40, leaves=2, spines=2)


@pytest.fixture(scope="module")
def fabric(tree):
    with simulate(tree) as running:
        yield running


@pytest.fixture(scope="module")
def exporter(fabric):
    with watch(fabric, FAST_SWEEPS) as running:
        # Until then families keep appearing. Those of the diagnosis take two sweeps.
        running.wait_until_all_have_run()
        running.scrape_when(lambda scrape: scrape.samples("congestion_roots"), "the first diagnosis")
        yield running


def test_metrics_are_in_the_text_format(exporter):
    response = exporter.get("/metrics", {"Accept": "application/openmetrics-text;version=1.0.0,*/*;q=0.1"})
    assert response.headers["Content-Type"].startswith("text/plain; version=0.0.4")
    assert response.headers["Content-Encoding"] is None
    assert_promtool_accepts(Scrape(response.body.decode()))


def test_gzip_holds_the_same_series(tree, exporter):
    response = exporter.get("/metrics", {"Accept-Encoding": "gzip"})
    assert response.headers["Content-Encoding"] == "gzip"
    scrape = Scrape(gzip.decompress(response.body).decode())
    assert scrape.names == exporter.scrape().names
    assert exported_ports(scrape) == linked_ports(tree)
    assert len(response.body) < len(scrape.text) / 4


@pytest.mark.parametrize("accepted", ["identity", "br", "gzip;q=0"])
def test_no_gzip_for_a_client_that_does_not_take_it(exporter, accepted):
    response = exporter.get("/metrics", {"Accept-Encoding": accepted})
    assert response.headers["Content-Encoding"] is None
    assert response.body.startswith(b"# HELP")


@pytest.mark.parametrize(
    "query, served",
    [
        ("collect[]=perf", {"perf"}),
        ("collect%5B%5D=topology", {"topology"}),
        ("collect[]=perf&collect[]=topology", {"perf", "topology"}),
        ("exclude[]=perf", {"topology"}),
        ("exclude[]=perf&exclude[]=topology", set()),
    ],
)
def test_a_scrape_chooses_its_collectors(exporter, query, served):
    response = exporter.get(f"/metrics?{query}")
    assert response.status == 200
    names = Scrape(response.body.decode()).names
    assert {collector for collector, family in FAMILIES.items() if family in names} == served


@pytest.mark.parametrize(
    "query, reason",
    [
        ("collect[]=nonsense", "nonsense"),
        ("collect[]=details", "details"),
        ("collect[]=perf&exclude[]=sysfs", "together"),
    ],
)
def test_a_bad_choice_of_collectors_is_refused_with_its_reason(exporter, query, reason):
    response = exporter.get(f"/metrics?{query}")
    assert response.status == 400
    assert reason in response.body.decode()


@pytest.mark.parametrize(
    "path, status",
    [("/-/healthy", 200), ("/-/ready", 200), ("/", 200), ("/output.log", 404), ("/metrics/more", 404)],
)
def test_routes(exporter, path, status):
    assert exporter.get(path).status == status


def test_build_info_has_the_version(exporter, tmp_path):
    (family,) = [name for name in exporter.scrape().names if name.endswith("_build_info")]
    labels, value = exporter.scrape().sample(family)
    assert value == 1
    assert labels["version"] and labels["version"] in run_ibscope(tmp_path, "--version").stdout


def test_process_metrics_describe_this_process(exporter):
    scrape = exporter.scrape()
    assert scrape.value("process_threads") == len(os.listdir(f"/proc/{exporter.pid}/task"))
    assert 3 < scrape.value("process_open_fds") < scrape.value("process_max_fds")
    assert (
        2**20 < scrape.value("process_resident_memory_bytes") < scrape.value("process_virtual_memory_bytes")
    )
    assert scrape.value("process_cpu_seconds_total") >= 0
    last_sweep = scrape.value("exporter_collector_last_success_timestamp_seconds", collector="perf")
    assert last_sweep - 3600 < scrape.value("process_start_time_seconds") < last_sweep + 2


def test_scrapes_at_the_same_time_are_all_whole(tree, exporter):
    with ThreadPoolExecutor(8) as pool:
        scrapes = list(pool.map(lambda _: exporter.scrape(), range(32)))
    assert all(exported_ports(scrape) == linked_ports(tree) for scrape in scrapes)


def test_healthy_but_not_ready_before_the_first_sweep(fabric):
    environment = fabric.client_environment()
    with fabric.simulator.frozen():
        with serve([], fabric.new_directory("early"), environment, ready=False) as exporter:
            assert exporter.get("/-/healthy").status == 200
            assert exporter.get("/-/ready").status == 503


def test_with_no_infiniband_port_it_serves_keeps_trying_and_says_so_once(tmp_path):
    flags = [FAST_SWEEPS, "--collector.topology.interval=50ms", f"--path.sysfs={tmp_path}", *NO_REAL_FABRIC]
    with serve(flags, tmp_path) as exporter:
        scrape = exporter.scrape_after("topology", runs=2)
    for collector in FAMILIES:
        assert scrape.value("exporter_collector_success", collector=collector) == 0
    assert succeeded(scrape, "sysfs")
    assert exporter.log.count("--fabric.ca" if NO_REAL_FABRIC else "no InfiniBand port") == 1
    assert len(exporter.log.splitlines()) < 8
