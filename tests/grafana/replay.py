"""Serves what ibsim cannot produce, in the shapes of the exporter's golden files."""

import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from lab import web
from lab.scrape import Scrape

_GOLDEN_TEXT = "".join(path.read_text() for path in sorted(Path(__file__).parents[1].glob("golden/*.prom")))
GOLDEN = Scrape(_GOLDEN_TEXT)
CROWD_SWITCHES, CROWD_PORTS = 210, 5


@contextmanager
def serving(samples):
    """Yields a port. Each sample is a name, labels and a value, which for a counter is its rate."""
    series = [
        (
            f"infiniband_{name}{{" + ",".join(f'{key}="{text}"' for key, text in labels.items()) + "}",
            name,
            value,
        )
        for name, labels, value in samples
    ]
    started = time.monotonic() - 1000

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            age = time.monotonic() - started
            lines = [
                f"{head} {value * age if name.endswith('_total') else value}\n"
                for head, name, value in series
            ]
            self.send_response(200)
            self.send_header("Content-Type", "text/plain; version=0.0.4")
            self.end_headers()
            self.wfile.write("".join(lines).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer((web.LOOPBACK, 0), Handler) as server:
        thread = threading.Thread(target=server.serve_forever, args=[0.05])
        thread.start()
        try:
            yield server.server_port
        finally:
            server.shutdown()
            thread.join()


def golden_details(port):
    """Data by service level and error correction, with the counters that are stuck, as if of this port."""
    lanes = {"guid": "0x0000000000000100"}
    switch = {"guid": "0x0000000000001000", "port": "1"}
    wanted = {
        "port_sl_transmit_bytes_total": switch,
        "port_sl_receive_bytes_total": switch,
        "port_fec_corrected_blocks_total": switch,
        "port_fec_uncorrectable_blocks_total": switch,
        "port_lane_fec_corrected_blocks_total": lanes,
        "port_lane_fec_uncorrectable_blocks_total": lanes,
        "port_detail_saturated": {**switch, "sl": "0"},
    }
    return [
        (name, {**sample.labels, **port.labels}, sample.value or 1)
        for name, labels in wanted.items()
        for sample in GOLDEN.samples(name, **labels)
    ]


def physical_layer(failing, copper):
    """A failing optical link on an ailing switch, and sound copper on a liquid-cooled one."""

    def labels(port):
        node = {"guid": port.node.guid_label, "name": "as scraped"}
        return node, {**node, "port": str(port.number)}

    (ailing, optical), (cooled, passive) = labels(failing), labels(copper)
    yield from _COVERAGE
    yield from _ailing_device(ailing, 1)
    yield from _failing_link(optical, 1)
    yield from [
        ("device_info", {**cooled, "kind": "switch", "psid": "MT_1", "firmware": "31.2"}, 1),
        ("device_uptime_seconds", cooled, 864000),
        ("device_temperature_celsius", {**cooled, "sensor": "asic"}, 50),
        ("port_phy_info", {**passive, "panel": "1/1/2"}, 1),
        ("port_phy_received_bits_total", passive, 1e11),
        ("port_phy_errors_total", {**passive, "stage": "raw"}, 100),
        ("port_phy_errors_total", {**passive, "stage": "effective"}, 0),
        ("port_phy_fec_margin_symbols", passive, 12),
        ("port_phy_last_down_info", {**passive, "reason": "command"}, 1),
    ]


_COVERAGE = [
    (f"{collector}_coverage_nodes", {"state": state}, count)
    for collector in ("phy", "cables", "devices")
    for state, count in (("read", 2), ("unread", 1))
]


def _ailing_device(node, badness):
    firmware, chip = {"psid": "MT_1", "firmware": "31.1"}, {**node, "sensor": "asic"}
    return [
        ("device_info", {**node, **firmware, "kind": "switch", "serial": "0x10", "part_number": "QM9790"}, 1),
        ("device_firmware_differs", {**node, **firmware, "usual_firmware": "31.2"}, 1),
        ("device_uptime_seconds", node, 600 / badness),
        ("device_temperature_celsius", chip, 107 * badness),
        ("device_temperature_limit_celsius", chip, 105),
        ("device_fan_ok", {**node, "fan": "1"}, 1),
        ("device_fan_ok", {**node, "fan": "2"}, 0),
        ("device_fan_speed_rpm", {**node, "fan": "1"}, 9000),
        ("device_fan_speed_rpm", {**node, "fan": "2"}, 300),
        ("device_power_supply_state", {**node, "supply": "0", "state": "ok"}, 1),
        ("device_power_supply_state", {**node, "supply": "1", "state": "no_power"}, 1),
        ("device_power_supply_watts", {**node, "supply": "0"}, 400),
    ]


def _failing_link(port, badness):
    model = {"vendor": "<b>Acme", "part_number": "X1", "kind": "transceiver", "length": "30m"}
    return [
        ("port_phy_received_bits_total", port, 1e11),
        ("port_phy_errors_total", {**port, "stage": "raw"}, 2e6 * badness),
        ("port_phy_errors_total", {**port, "stage": "symbol"}, 0.3 * badness),
        ("port_phy_codewords_total", {**port, "event": "received"}, 1e7),
        ("port_phy_codewords_total", {**port, "event": "rejected"}, 1e3 * badness),
        ("port_phy_fec_margin_symbols", port, 0),
        ("port_phy_last_down_info", {**port, "reason": "high_ber", "blame": "local"}, 1),
        ("port_phy_ber_exceeded", {**port, "stage": "raw", "level": "warning", "limit": "1e-05"}, 2e-5),
        (
            "port_phy_ber_exceeded",
            {**port, "stage": "symbol", "level": "critical", "limit": "1e-14"},
            3e-12 * badness,
        ),
        ("port_phy_ber_worsening", port, 40),
        ("cable_info", {**port, **model, "serial": "0012", "panel": "1/1/1"}, 1),
        ("cable_alarm", {**port, "alarm": "receive_power_low", "lanes": "1", "cause": "fibre"}, 1),
        ("cable_receive_power_watts", {**port, "lane": "0"}, 1e-3),
        ("cable_receive_power_watts", {**port, "lane": "1"}, 5e-5 / badness),
        ("cable_receive_power_limit_watts", {**port, "bound": "low"}, 1e-4),
        ("cable_temperature_celsius", port, 68 * badness),
        ("cable_temperature_limit_celsius", port, 70),
        ("cable_replaced_timestamp_seconds", {**port, "previous_serial": "0011"}, time.time() - 3600),
    ]


def crowd(switches, ports):
    """A fabric where everything is wrong with every port, so that each panel has more than it may show.

    Port 1 of a switch faces a host with a job of its own, and the others lead to the next switches. The last
    switch is the worst.
    """
    yield from [
        ("exporter_build_info", {"version": "1.0.0"}, 1),
        ("exporter_sweep_clock_seconds_total", {}, 1),
        ("exporter_ports_read_ratio", {}, 0.5),
        ("exporter_collector_runs_total", {"collector": "perf"}, 1),
        ("exporter_collector_success", {"collector": "perf"}, 0),
        ("exporter_state_write_success", {}, 0),
        ("sm_master_changes_total", {}, 1),
        ("job_receive_stall_ratio", {"job_id": "9000[1]"}, 1),
        ("congestion_roots", {}, switches),
        ("congestion_series_omitted", {"list": "victims"}, 7),
    ]
    yield from _COVERAGE
    for index in range(switches):
        yield from _crowded_switch(index, switches, ports)


def crowd_switch(index):
    return {"guid": f"0x{0xA000000 + index:016x}", "name": f"switch{index}"}


def crowd_adapter(index):
    return {"guid": f"0x{0xB000000 + index:016x}", "name": f"host{index} mlx5_0"}


def _crowded_switch(index, switches, ports):
    switch, adapter, share = crowd_switch(index), crowd_adapter(index), (index + 1) / switches
    profile = {"profile": f"{index:08x}"}
    yield from [
        ("node_info", {**switch, "kind": "switch"}, 1),
        ("node_info", {**adapter, "kind": "adapter", "host": f"host{index}"}, 1),
        ("node_reachable", switch, 0),
        ("node_reachable", adapter, 0),
        ("node_duplicate_guid", adapter, 1),
        ("switch_uplink_capacity_ratio", {**switch, "basis": "peers"}, 1 - share),
        ("host_job_info", {"host": f"host{index}", "job_id": f"{index}"}, 1),
        ("host_job_info", {"host": f"host{index}", "job_id": "9000[1]"}, 1),
        ("job_receive_stall_ratio", {"job_id": f"{index}"}, share),
        ("qos_profile_ports", profile, index + 1),
        ("qos_finding", {**profile, "finding": "vl_starved", "vl": "1"}, 1),
        ("qos_vl_share_ratio", {**profile, "vl": "0"}, 1),
        ("port_above_leaf", {**adapter, "port": "1"}, 1),
        ("port_transmit_wait_ticks_total", {**adapter, "port": "1"}, share),
    ]
    yield from _ailing_device(switch, share)
    yield from _failing_link({**switch, "port": "1"}, share)
    root = {"root_guid": switch["guid"], "root_port": "1"}
    for number in range(1, ports + 1):
        port, stall = {**switch, "port": str(number)}, share * (1 - number / ports / 2)
        peer, kind = (
            (adapter, "adapter") if number == 1 else (crowd_switch((index + number) % switches), "switch")
        )
        far = {"peer_guid": peer["guid"], "peer_name": peer["name"], "peer_port": "1", "peer_kind": kind}
        yield from [
            ("link_info", {**port, **far}, 1),
            ("port_up", port, 0),
            ("port_capacity_bytes_per_second", port, 1e9),
            ("port_transmit_bytes_total", port, 1e9 * stall),
            ("port_transmit_wait_seconds_total", port, stall),
            ("port_nonzero_errors_total", {**port, "counter": "symbol_error"}, stall),
            ("congestion_root_seconds_total", port, stall),
        ]
        if number == 1:
            yield from _findings(port, stall)
        elif number == 2:
            yield "congestion_victim", {**port, **root}, 1
    for name, value in ("pcie_lanes", 8), ("pcie_max_lanes", 16):
        yield f"local_{name}", {"device": f"mlx5_{index}"}, value


def _findings(port, stall):
    return [
        ("congestion_root_lost_bytes_per_second", port, 1e9 * stall),
        ("congestion_root", {**port, "cause": "oversubscribed"}, 1),
        *(("congestion_root_held_job", {**port, "job_id": job}, 1) for job in ("0", "9000[1]")),
        ("congestion_tick_rule_wrong", port, 1),
        ("port_degraded", {**port, "reason": "width"}, 1),
        ("port_not_active", {**port, "state": "init"}, 1),
        ("cabling_mismatch", {**port, "problem": "moved"}, 1),
        ("port_reading_saturated", {**port, "counter": "symbol_error"}, 1),
        ("port_qos_info", {**port, "profile": "00000000"}, 1),
        ("port_qos_differs", {**port, "usual_profile": "00000001"}, 1),
    ]
