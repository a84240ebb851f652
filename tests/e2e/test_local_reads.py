"""What --local-only reads at each scrape, through the real libibumad on the fake devices."""

import pytest

from lab.devices import PERF, emulate
from lab.exporter import watch
from lab.fat_tree import two_level
from lab.hardware import QUANTUM2_NDR
from lab.host import Device, Umad

PORT_COUNTERS_EXTENDED = 0x1D


@pytest.fixture
def tree():
    return two_level(hosts=2, leaves=1, spines=0, generation=QUANTUM2_NDR)


def test_counters_come_by_mad_until_a_reload_takes_the_umad_device_away(tree):
    node = tree.hosts[1]
    with emulate(tree) as fabric:
        host = fabric.set_host(Device("mlx5_0", node))
        with watch(fabric, "--local-only", "--collector.sysfs.interval=1ms") as exporter:
            exporter.scrape_after("sysfs")
            fabric.set_counter(node.port(1), "PortXmitPkts", 5000)
            (host.sysfs("mlx5_0") / "ports/1/counters/port_rcv_data").write_text("not to be read\n")
            scrape = exporter.scrape_after("sysfs")
            assert scrape.value("local_transmit_packets_total") == 5000
            assert scrape.value("local_read_errors_total") == 0
            runs = scrape.value("exporter_collector_runs_total")
            assert fabric.mads(node)[PERF, PORT_COUNTERS_EXTENDED] == runs == fabric.mads().total() - 1

            host.remove("mlx5_0")
            host.add(Device("mlx5_0", node, umad=Umad.FORBIDDEN))
            (host.sysfs("mlx5_0") / "board_id").write_text("MT_0000000002\n")
            fabric.set_counter(node.port(1), "PortXmitPkts", 6000)
            scrape = exporter.scrape_after("sysfs")
            assert scrape.value("local_transmit_packets_total") == 6000
            assert scrape.samples("local_device_info", board_id="MT_0000000002")
            assert scrape.value("local_clears_total") == fabric.harmful_requests() == 0
