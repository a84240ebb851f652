"""A full and a lean exporter watch one fabric. Their scrapes go through the unchanged rules, one a minute."""

import random
import re
from collections import Counter, defaultdict
from contextlib import ExitStack

from rule_replay import assert_notified

from lab.devices import emulate
from lab.exporter import watch
from lab.fat_tree import two_level
from lab.hardware import QUANTUM2_NDR
from lab.traffic import Load

SEED = 20
PROFILES = "full", "lean"
MINUTES = 32
EXPORTERS_DOWN, PROMETHEUS_DOWN = range(3, 5), range(8, 10)
ADAPTER_UNREAD = range(12, 19)
FLAGS = [f"--collector.{name}.interval=100ms" for name in ("perf", "topology")]


def start_exporters(stack, fabric, *flags):
    exporters = {
        name: stack.enter_context(watch(fabric, f"--metrics.profile={name}", "--no-collector.sysfs", *flags))
        for name in PROFILES
    }
    for exporter in exporters.values():
        exporter.wait_until_all_have_run()
    return exporters


def test_a_healthy_port_has_at_most_eight_lean_series_and_all_are_among_the_full_ones():
    tree = two_level(hosts=4, leaves=2, spines=2, generation=QUANTUM2_NDR)
    with emulate(tree) as fabric, ExitStack() as stack:
        exporters = start_exporters(stack, fabric, *FLAGS, "--wait-tick.adapter-bytes=8")
        full, lean = (
            set(
                re.findall(
                    r'(?m)^infiniband_\w+\{guid="\w+",port=.*\}', exporter.scrape_after("congestion").text
                )
            )
            for exporter in exporters.values()
        )
    assert lean < full and any(series.startswith("infiniband_port_qos_info") for series in full)
    # The subnet manager's series name its port.
    of_ports = [
        re.search(r'guid=.*?port="\d+"', series)[0] for series in lean if "infiniband_sm_" not in series
    ]
    assert Counter(Counter(of_ports).values()) == {8: len(tree.peers)}


class Faults:
    """Each is on a link of its own, and nearly all begin with their port's first error."""

    def __init__(self, fabric, dice):
        tree = fabric.topology
        self.fabric, self.at, self.alerts = fabric, defaultdict(list), set()
        facing = dice.sample([tree.peers[host.port()] for host in tree.hosts[1:]], 12)

        for counter, alert in [
            ("SymbolErrorCounter", "SymbolErrors"),
            ("PortRcvErrors", "ReceiveErrors"),
            ("PortXmitDiscards", "Discards"),
        ]:
            port, first, each = facing.pop(), dice.randint(1, 5), dice.randint(20, 90)
            for minute in range(first, MINUTES):
                self.count(minute, port, counter, each * (minute - first + 1))
            self.expect(alert, port)
        for minute in EXPORTERS_DOWN[0], PROMETHEUS_DOWN[0], dice.randint(12, 20):
            port = facing.pop()
            self.count(minute, port, "LinkErrorRecoveryCounter", 3)
            self.expect("LinkUnstable", port)
        # Too few to fire, and older than the scrapes.
        self.count(dice.randint(12, 20), facing.pop(), "LinkErrorRecoveryCounter", 2)
        fabric.set_counter(facing.pop(), "LinkErrorRecoveryCounter", 40)

        for drops, alerts in (1, ["LinkDropped"]), (5, ["LinkDropped", "LinkFlapping"]):
            port, first = facing.pop(), dice.randint(12, 16)
            for end in port, tree.peers[port]:
                for drop in range(drops):
                    self.count(first + drop, end, "LinkDownedCounter", drop + 1)
                for alert in alerts:
                    self.expect(alert, end)

        # The link flaps only if the drop during the gap counts.
        self.unread = unread = tree.peers[facing.pop()]
        self.at[ADAPTER_UNREAD.start].append(lambda: fabric.silence(unread.node))
        for drop in range(5):
            self.count(ADAPTER_UNREAD.stop + drop, unread, "LinkDownedCounter", drop + 1)
        self.at[ADAPTER_UNREAD.stop].append(lambda: fabric.silence(unread.node, silent=False))
        for alert in "LinkDropped", "LinkFlapping":
            self.expect(alert, unread)

        root = facing.pop()
        fabric.play(dict.fromkeys(tree.peers, Load(0.3)) | {root: Load(0.2, 0.6)})
        self.expect("CongestionRoot", root)

        uplink = dice.choice(tree.spines).port(dice.randint(1, len(tree.leaves)))
        self.at[dice.randint(14, 20)].append(lambda: fabric.unlink(uplink))
        for end in uplink, tree.peers[uplink]:
            self.expect("LinkDown", end)

    def count(self, minute, port, counter, total):
        self.at[minute].append(lambda: self.fabric.set_counter(port, counter, total))

    def adapter_is_read(self, scrape):
        return scrape.samples("port_all_errors_total", guid=self.unread.node.guid_label)

    def expect(self, alert, port):
        self.alerts.add((f"Infiniband{alert}", port.node.guid_label, port.number))


def test_the_same_faults_fire_the_same_alerts_also_across_restarts(tmp_path):
    tree = two_level(hosts=14, leaves=2, spines=3, generation=QUANTUM2_NDR)
    (tmp_path / "jobs").write_text("7 node[0001-0014]\n")
    flags = *FLAGS, f"--collector.jobs.file={tmp_path / 'jobs'}"
    samples = defaultdict(lambda: [None] * MINUTES)
    with emulate(tree) as fabric, ExitStack() as running:
        faults, exporters = Faults(fabric, random.Random(SEED)), {}
        for minute in range(MINUTES):
            if minute in EXPORTERS_DOWN:
                running.close()
                exporters = {}
            for happen in faults.at[minute]:
                happen()
            if minute in EXPORTERS_DOWN or minute in PROMETHEUS_DOWN:
                continue
            exporters = exporters or start_exporters(running, fabric, *flags)
            for name, exporter in exporters.items():
                if minute == ADAPTER_UNREAD.stop:
                    # A silent node is asked ever more seldom.
                    exporter.scrape_when(faults.adapter_is_read, "the adapter's counters")
                text = exporter.scrape_after("congestion").text
                for metric, labels, value in re.findall(r"(?m)^(infiniband_\w+)(?:\{(.*)\})? (\S+)$", text):
                    samples[f'{metric}{{fabric="{name}",instance="{name}",{labels}}}'][minute] = value

    expected = [(name, *alert) for name in PROFILES for alert in faults.alerts]
    assert_notified(tmp_path, samples, 60, ["fabric", "alertname", "guid", "port"], expected)
