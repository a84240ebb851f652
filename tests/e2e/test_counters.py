"""The exported counters against perfquery's reading of the same ports."""

import pytest
from support import (
    FAST_SWEEPS,
    SYMBOL_ERRORS,
    XMIT_DATA,
    XMIT_WAIT,
    exported_ports,
    linked_ports,
    perfquery,
    scrape_once,
    succeeded,
    symbol_errors,
)

from lab.exporter import watch
from lab.fabric import simulate
from lab.fat_tree import two_level
from lab.hardware import QUANTUM_HDR, SWITCH_IB2_EDR
from lab.topology import Rate

pytestmark = pytest.mark.values

# perfquery's name: the `counter` label and the width in bits.
ERRORS = {
    "SymbolErrorCounter": ("symbol_error", 16),
    "LinkErrorRecoveryCounter": ("link_error_recovery", 8),
    "LinkDownedCounter": ("link_downed", 8),
    "PortRcvErrors": ("port_rcv_errors", 16),
    "PortRcvRemotePhysicalErrors": ("port_rcv_remote_physical_errors", 16),
    "PortRcvSwitchRelayErrors": ("port_rcv_switch_relay_errors", 16),
    "PortXmitDiscards": ("port_xmit_discards", 16),
    "PortXmitConstraintErrors": ("port_xmit_constraint_errors", 8),
    "PortRcvConstraintErrors": ("port_rcv_constraint_errors", 8),
    "LocalLinkIntegrityErrors": ("local_link_integrity_errors", 4),
    "ExcessiveBufferOverrunErrors": ("excessive_buffer_overrun_errors", 4),
    "VL15Dropped": ("vl15_dropped", 16),
}
# perfquery's name: the metric and its scale. Polling moves these.
MOVING = {
    "PortXmitData": ("port_transmit_bytes_total", 4),
    "PortRcvData": ("port_receive_bytes_total", 4),
    "PortXmitPkts": ("port_transmit_packets_total", 1),
    "PortRcvPkts": ("port_receive_packets_total", 1),
}
# ibsim cuts its replies off before PortMulticastRcvPkts, which therefore reads 0 for everyone.
STILL = {
    "PortUnicastXmitPkts": "port_unicast_transmit_packets_total",
    "PortUnicastRcvPkts": "port_unicast_receive_packets_total",
    "PortMulticastXmitPkts": "port_multicast_transmit_packets_total",
}


def distinct_values(index):
    """Values that differ between the counters of a port and between ports, and use each field's top bit."""
    for place, (name, (_, bits)) in enumerate(ERRORS.items()):
        half = 2 ** (bits - 1)
        yield f"PortCounters.{name}", half + (index * len(ERRORS) + place) % (half - 1)
    yield XMIT_WAIT, 2**31 + index
    for place, name in enumerate([*MOVING, *STILL]):
        # No double can hold these, and as words they are more than 2^64 bytes.
        yield f"PortCountersExtended.{name}", 2**63 + (index << 48) + (place << 40) + 1


def read_all(fabric, lids):
    """The 64-bit data and packet counters replace their 32-bit namesakes."""
    return {
        port: fabric.query("perfquery", lid, port.number) | fabric.query("perfquery", "-x", lid, port.number)
        for port, lid in lids.items()
    }


def test_every_counter_of_every_port_equals_perfquery():
    tree = two_level(hosts=3, leaves=2, spines=1)
    tree.add_host(*tree.leaves)
    tree.add_router(tree.leaves[1])
    tree.add_aggregation_node(tree.spines[0])
    with simulate(tree) as fabric:
        lids = fabric.discover().lids
        fabric.simulator.set_counters(
            (port, name, value) for index, port in enumerate(lids) for name, value in distinct_values(index)
        )
        before, scrape, after = read_all(fabric, lids), scrape_once(fabric), read_all(fabric, lids)

    assert exported_ports(scrape) == linked_ports(tree)
    for port, reading in after.items():
        for name, (label, _) in ERRORS.items():
            exported = scrape.value("port_errors_total", counter=label, **port.labels)
            assert exported == int(reading[name]) > 0, f"{name} of {port}"
        for name, metric in (STILL | {"PortXmitWait": "port_transmit_wait_ticks_total"}).items():
            assert scrape.value(metric, **port.labels) == int(reading[name]) > 0, f"{name} of {port}"
        for name, (metric, scale) in MOVING.items():
            lowest, highest = int(before[port][name]) * scale, int(reading[name]) * scale
            assert 2**63 < lowest <= scrape.value(metric, **port.labels) <= highest, f"{name} of {port}"


def test_bytes_beyond_64_bits_are_exact(tree, fabric):
    # At its maximum the counter stands still, whatever polling adds.
    port = tree.hosts[5].port()
    fabric.simulator.set_counter(port, XMIT_DATA, 2**64 - 1)
    assert scrape_once(fabric).value("port_transmit_bytes_total", **port.labels) == 4 * (2**64 - 1)


def test_ports_without_errors_export_zeros(tree, fabric):
    scrape = scrape_once(fabric)
    for label, _ in ERRORS.values():
        assert [s.value for s in scrape.samples("port_errors_total", counter=label)] == [0] * len(tree.peers)
    assert not scrape.samples("port_reading_saturated")


@pytest.mark.parametrize(
    "generation, rate, nanoseconds",
    [
        (QUANTUM_HDR, Rate(4, "HDR"), 0.32),
        (QUANTUM_HDR, Rate(2, "HDR"), 0.64),
        (QUANTUM_HDR, Rate(4, "EDR"), 0.64),
        (SWITCH_IB2_EDR, Rate(4, "EDR"), 10.24),
        (SWITCH_IB2_EDR, Rate(1, "EDR"), 10.24),
        (SWITCH_IB2_EDR, Rate(4, "QDR"), 32),
    ],
)
def test_wait_seconds_follow_the_switch_and_the_link(generation, rate, nanoseconds):
    tree = two_level(hosts=3, leaves=1, spines=0, generation=generation)
    port = tree.leaves[0].port(3)
    tree.set_rate(port, rate)
    with simulate(tree) as fabric:
        fabric.simulator.set_counter(port, XMIT_WAIT, 10**9)
        scrape = scrape_once(fabric)
    assert scrape.value("port_transmit_wait_seconds_total", **port.labels) == pytest.approx(nanoseconds)


def test_ticks_of_unknown_length_give_no_seconds(tree):
    tree.spines[0].device_id = 0x1234
    with simulate(tree) as fabric:
        ports = [tree.hosts[4].port(), tree.spines[0].port(1)]
        fabric.simulator.set_counters((port, XMIT_WAIT, 1000) for port in ports)
        scrape = scrape_once(fabric)
    for port in ports:
        assert scrape.value("port_transmit_wait_ticks_total", **port.labels) == 1000
        assert scrape.get("port_transmit_wait_seconds_total", **port.labels) is None


def test_nothing_is_cleared_without_the_flag(tree, fabric):
    port = tree.leaves[1].port(1)
    fabric.simulator.set_counters([(port, SYMBOL_ERRORS, 65_000), (port, XMIT_WAIT, 2**32 - 1)])
    with watch(fabric, FAST_SWEEPS) as exporter:
        scrape = exporter.scrape_after("perf", runs=3)
    reading = perfquery(fabric, port)
    assert (reading["SymbolErrorCounter"], reading["PortXmitWait"]) == ("65000", "4294967295")
    assert scrape.total("exporter_mads_sent_total", method="get") > 0
    assert scrape.total("exporter_mads_sent_total", method="set") == 0


def test_counters_keep_coming_with_the_subnet_manager_dead(tree, fabric):
    port = tree.hosts[6].port()
    fabric.kill_subnet_managers()
    with watch(fabric, FAST_SWEEPS) as exporter:
        fabric.simulator.set_counter(port, SYMBOL_ERRORS, 12)
        scrape = exporter.scrape_after("perf")
    assert succeeded(scrape, "topology") and succeeded(scrape, "perf")
    assert exported_ports(scrape) == linked_ports(tree)
    assert symbol_errors(scrape, port) == 12


def test_a_subnet_manager_on_a_switch_survives_being_watched(tree):
    """ibsim hands it the queries that it cannot answer itself, and PortSamplesControl crashes OpenSM."""
    with simulate(tree, managed=False) as fabric:
        manager = fabric.start_subnet_manager(tree.leaves[0])
        with watch(fabric, FAST_SWEEPS) as exporter:
            scrape = exporter.scrape_after("perf", runs=2)
        manager.sweep()
    assert scrape.value("port_transmit_wait_seconds_total", **tree.leaves[0].port(1).labels) == 0


def test_scrapes_send_no_mads(fabric):
    with watch(
        fabric, *(f"--collector.{name}.interval=1d" for name in ("topology", "perf", "sm"))
    ) as exporter:
        exporter.wait_until_all_have_run()
        fabric.kill_subnet_managers()
        facing_exporter = fabric.topology.peers[fabric.client_node.port()]
        lid = fabric.lid_of(facing_exporter)

        def packets_from_exporter():
            arguments = "perfquery", "-x", lid, facing_exporter.number
            return fabric.query(*arguments, node=fabric.manager_node)["PortRcvPkts"]

        before = packets_from_exporter()
        for _ in range(5):
            assert exporter.scrape().samples("port_transmit_bytes_total")
        assert packets_from_exporter() == before
