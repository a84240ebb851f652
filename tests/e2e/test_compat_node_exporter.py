"""--compat=node_exporter against Debian's node_exporter, on the same sysfs trees."""

import re
from itertools import count

import migration_page
import pytest
from support import assert_promtool_accepts, capture, run_ibscope

from lab import web
from lab.process import Process, installed_program
from lab.scrape import Scrape

pytestmark = pytest.mark.values

# Written out from the kernel's names, apart from ibscope's own tables.
COUNTERS = """
    VL15_dropped excessive_buffer_overrun_errors link_downed link_error_recovery local_link_integrity_errors
    multicast_rcv_packets multicast_xmit_packets port_rcv_constraint_errors port_rcv_data port_rcv_discards
    port_rcv_errors port_rcv_packets port_rcv_remote_physical_errors port_rcv_switch_relay_errors
    port_xmit_constraint_errors port_xmit_data port_xmit_discards port_xmit_packets port_xmit_wait
    symbol_error unicast_rcv_packets unicast_xmit_packets
""".split()
COUNTERS_EXT = """
    port_multicast_rcv_packets port_multicast_xmit_packets port_rcv_data_64 port_rcv_packets_64
    port_unicast_rcv_packets port_unicast_xmit_packets port_xmit_data_64 port_xmit_packets_64
""".split()
# Debian's version is older than these families, so the page's table stands in for it.
HW_COUNTERS = {
    labels["counter"]: migration_page.selector(row, "node_exporter", "node_")[0]
    for row in migration_page.ROWS
    for name, labels in migration_page.selectors(row, "ibscope")
    if name == "infiniband_local_hw_stat"
}
NEWER_FAMILIES = {*HW_COUNTERS.values(), "node_infiniband_lifespan_seconds"}


class Host:
    """A sysfs tree in which no two counters have the same value."""

    def __init__(self, root):
        self.root = root
        self.values = count(1)

    def put(self, directory, **files):
        path = self.root / "class/infiniband" / directory
        path.mkdir(parents=True, exist_ok=True)
        for name, value in files.items():
            (path / name).write_text(f"{value}\n")

    def add_port(self, device, number=1, *, rate="200 Gb/sec (4X HDR)", link_layer="InfiniBand", **more):
        port = f"{device}/ports/{number}"
        self.put(device, fw_ver="20.31.1014", board_id="MT_0000000223", hca_type="MT4123")
        self.put(port, state="4: ACTIVE", phys_state="5: LinkUp", rate=rate, link_layer=link_layer)
        for directory, files in {"counters": COUNTERS, **more}.items():
            self.put(f"{port}/{directory}", **{name: next(self.values) for name in files})
        return port


@pytest.fixture
def host(tmp_path):
    return Host(tmp_path / "sys")


def node_exporter_scrape(root, directory):
    command = [
        installed_program("prometheus-node-exporter"),
        f"--web.listen-address={web.LOOPBACK}:0",
        "--web.disable-exporter-metrics",
        "--collector.disable-defaults",
        "--collector.infiniband",
        f"--path.sysfs={root}",
    ]
    with Process(command, directory) as process:
        port = int(process.wait_for_log(rf'"Listening on" address={web.LOOPBACK}:(\d+)\D')[1])
        return Scrape(web.request(port, "/metrics").body.decode())


def ibscope_scrape(root, directory):
    flags = "--once", "--local-only", "--compat=node_exporter", f"--path.sysfs={root}"
    result = run_ibscope(directory, *flags)
    assert result.returncode == 0, result.stderr
    return Scrape(result.stdout)


def as_ingested(scrape, leave_out=frozenset()):
    """Types and series as Prometheus has them: values are doubles, and an empty label is no label."""
    types = dict(re.findall(r"(?m)^# TYPE (node_infiniband_\w+) (\w+)$", scrape.text))
    return sorted(
        (name, kind, sorted(label for label in sample.labels.items() if label[1]), float(sample.value))
        for name, kind in types.items()
        if name not in leave_out
        for sample in scrape.samples(name)
    )


def assert_same_series(ours, theirs):
    assert as_ingested(theirs)
    assert as_ingested(ours, NEWER_FAMILIES) == as_ingested(theirs, NEWER_FAMILIES)


def test_every_series_equals_node_exporters(host, tmp_path):
    stuck = host.add_port("mlx5_0", hw_counters=HW_COUNTERS)
    host.put(f"{stuck}/counters", link_downed=255, port_xmit_wait=2**32 - 1, port_xmit_data=2**60 + 1)
    host.add_port("mlx5_bond_0", rate="25 Gb/sec (1X EDR)", link_layer="Ethernet")
    host.add_port("mlx4_0", 1, rate="56 Gb/sec (4X FDR)", counters_ext=COUNTERS_EXT)
    down = host.add_port("mlx4_0", 2, rate="2.5 Gb/sec (1X SDR)")
    host.put(down, state="1: DOWN", phys_state="2: Polling")
    host.put(f"{down}/counters", symbol_error="N/A (no PMA)")
    host.add_port("hfi1_0", rate="100 Gb/sec (4X EDR)")
    host.put("hfi1_0", board_id='Intel Omni-Path "100" \\ Series', hca_type="")

    ours, theirs = ibscope_scrape(host.root, tmp_path), node_exporter_scrape(host.root, tmp_path)

    assert_same_series(ours, theirs)
    assert len({name for name, *_ in as_ingested(theirs, NEWER_FAMILIES)}) == 34
    assert_promtool_accepts(ours)


def test_a_device_that_fails_node_exporter_costs_nothing_else(host, tmp_path):
    host.add_port("mlx5_0")
    before = node_exporter_scrape(host.root, tmp_path)
    host.put(host.add_port("mlx5_1"), rate="unknown")
    (tmp_path / "again").mkdir()
    assert node_exporter_scrape(host.root, tmp_path / "again").value("node_scrape_collector_success") == 0

    ours = ibscope_scrape(host.root, tmp_path)

    assert [series for series in as_ingested(ours) if ("device", "mlx5_0") in series[2]] == as_ingested(
        before
    )
    assert ours.value("node_infiniband_state_id", device="mlx5_1") == 4
    assert ours.get("node_infiniband_rate_bytes_per_second", device="mlx5_1") is None


def test_the_page_pairs_each_counter_with_one_of_ours_that_has_its_value(host, tmp_path):
    host.add_port("new", hw_counters=HW_COUNTERS)
    host.add_port("old", counters_ext=COUNTERS_EXT)
    scrape = ibscope_scrape(host.root, tmp_path)
    rows = [row for row in migration_page.ROWS if row.get("node_exporter", "").endswith("_total`")]
    pairs = [row for row in rows if row["ibscope"] != "None"]
    assert (len(rows), len(pairs)) == (59, 58)
    for row in pairs:
        theirs, _ = migration_page.selector(row, "node_exporter", "node_")
        ours, labels = migration_page.selector(row, "ibscope", "infiniband_local_")
        device = "old" if "legacy" in theirs else "new"
        assert scrape.value(theirs, device=device) == scrape.value(ours, device=device, **labels), theirs


@pytest.mark.captures
@pytest.mark.parametrize("name", ["gpud-h100", "hwloc-mlx4", "node-exporter", "procfs"])
def test_every_series_of_a_real_tree_equals_node_exporters(name, tmp_path):
    root = capture(f"sysfs/{name}")
    assert_same_series(ibscope_scrape(root, tmp_path), node_exporter_scrape(root, tmp_path))


@pytest.mark.captures
def test_a_real_tree_that_node_exporter_cannot_read_is_served(tmp_path):
    root = capture("sysfs/rdma-exporter-efa")
    assert node_exporter_scrape(root, tmp_path).value("node_scrape_collector_success") == 0
    ports = list(root.glob("class/infiniband/*/ports/*"))
    assert len(ibscope_scrape(root, tmp_path).samples("node_infiniband_state_id")) == len(ports) > 0
