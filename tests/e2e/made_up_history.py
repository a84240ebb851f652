"""Hours of an exporter's series, made up and loaded into a real Prometheus."""

import json
import subprocess
import time
from collections import defaultdict
from contextlib import contextmanager

from lab.process import installed_program
from lab.prometheus import Prometheus

SCRAPE_SECONDS = 15
# The lab's Prometheus keeps six hours.
ORIGIN = int(time.time()) - 5 * 3600
ALWAYS = (0, 300)


def at(minute):
    return ORIGIN + round(60 * minute)


def during(first, last):
    return lambda minute: 1 if first <= minute <= last else None


def rising(per_second, first, last):
    return lambda minute: per_second * 60 * (min(max(minute, first), last) - first)


def counting(*minutes, each=1):
    return lambda minute: 7 + each * sum(event <= minute for event in minutes)


class Fabric:
    """Hosts NAME1 and NAME2 on leaf1, and NAME3 and NAME4 on leaf2. Port 9 of the leaves joins them.

    A series is a function of the minute, which gives None while the series does not exist.
    """

    def __init__(self, name, minutes=(0, 40), hosts=None, lists_jobs=True, bytes_per_second=5e9):
        self.name, self.minutes, self.series = name, minutes, {}
        # Each has its labels, how many seconds late it is scraped, and which series and minutes it has.
        self.targets = [({"instance": name}, 0, lambda labels, minute: True)]
        self.add("exporter_sweep_clock_seconds_total", lambda minute: 60 * minute)
        if lists_jobs:
            self.add("jobs_running", during(*ALWAYS))
        for number in range(1, 5):
            adapter, host = self.adapter(number), f"{hosts or name}{number}"
            self.add("node_info", during(*ALWAYS), guid=adapter["guid"], host=host)
            self._link(adapter, "adapter", self.facing(number))
            self.add("port_capacity_bytes_per_second", lambda minute: 25e9, **adapter)
            self.add("port_transmit_wait_ticks_total", rising(1e5, *ALWAYS), **adapter)
            self.add("port_transmit_bytes_total", rising(bytes_per_second, *ALWAYS), **adapter)
            self.add("port_transmit_wait_seconds_total", rising(0.008, *ALWAYS), **self.facing(number))
        for leaf in 1, 2:
            self.add("port_transmit_wait_seconds_total", rising(0.008, *ALWAYS), **self.uplink(leaf))
        self._link(self.uplink(1), "switch", self.uplink(2))

    def adapter(self, number):
        return {"guid": f"0xa{number}", "port": "1", "name": f"{self.name}{number} mlx5_0"}

    def facing(self, number):
        return {**self.uplink((number + 1) // 2), "port": str(number)}

    def uplink(self, leaf):
        return {"guid": f"0xb{leaf}", "port": "9", "name": f"leaf{leaf}"}

    def _link(self, lower, kind, upper):
        for end, peer, peer_kind in (lower, upper, "switch"), (upper, lower, kind):
            far = {f"peer_{label}": value for label, value in peer.items()}
            self.add("link_info", during(*ALWAYS), **end, **far, peer_kind=peer_kind)
            self.errors(end, "link_downed", counting())

    def add(self, metric, values, **labels):
        self.series[metric, tuple(sorted(labels.items()))] = values
        return self

    def errors(self, port, counter, values):
        return self.add("port_errors_total", values, **port, counter=counter)

    def make_lean(self):
        """Call it last. Each error counter counts from 0, and has no series until it has risen."""
        counters = defaultdict(list)
        for (metric, labels), values in list(self.series.items()):
            if metric == "port_errors_total":
                counters[labels[1:]].append(values)
                self.series[metric, labels] = lambda minute, values=values: values(minute) - values(0) or None
        for port, of_port in counters.items():
            self.series["port_all_errors_total", port] = lambda minute, of_port=of_port: sum(
                values(minute) - values(0) for values in of_port
            )
        return self.add("exporter_errors_read_ports", lambda minute: len(counters), counter="link_downed")

    def job(self, job_id, first, last, *hosts, user="ada"):
        for host in hosts:
            name = f"{self.name}{host}" if isinstance(host, int) else host
            self.add("host_job_info", during(first, last), host=name, job_id=job_id, user=user)
        return self

    def slow_receiver(self, receiver, sender, first, last):
        root, then = self.facing(receiver), during(first, last)
        self.add("congestion_root", then, **root, cause="slow_receiver")
        self.add("congestion_root_info", then, **root, harm="fault")
        self.add("congestion_victim", then, **self.uplink(1), root_guid=root["guid"], root_port=root["port"])
        return self.add("port_transmit_wait_ticks_total", rising(1.5e8, first, last), **self.adapter(sender))

    def charge(self, job_id, receiver, first, last):
        root, lost = self.facing(receiver), rising(0.8, first, last)
        self.add("congestion_root_held_job", during(first, last), **root, job_id=job_id)
        self.add("job_held_seconds_total", lost, job_id=job_id)
        labels = {"job_id": job_id, "root_guid": root["guid"], "root_port": root["port"]}
        return self.add("job_held_by_root_seconds_total", lambda minute: lost(minute) or None, **labels)

    def lines(self):
        for target, delay, has in self.targets:
            for (metric, own), values in self.series.items():
                labels = {**dict(own), **target, "job": "ibscope", "fabric": self.name}
                head = ",".join(f"{name}={json.dumps(value)}" for name, value in labels.items())
                for second in range(60 * self.minutes[0] + delay, 60 * self.minutes[1], SCRAPE_SECONDS):
                    if has(labels, second / 60) and (value := values(second / 60)) is not None:
                        yield metric, f"infiniband_{metric}{{{head}}} {value} {ORIGIN + second}\n"


@contextmanager
def prometheus_with(fabrics, directory):
    by_metric = defaultdict(list)
    for fabric in fabrics:
        for metric, line in fabric.lines():
            by_metric[metric].append(line)
    (directory / "history").write_text("".join(map("".join, by_metric.values())) + "# EOF\n")
    backfill = ["tsdb", "create-blocks-from", "--max-block-duration=18h", "openmetrics", "history", "data"]
    subprocess.run([installed_program("promtool"), *backfill], cwd=directory, check=True, capture_output=True)
    with Prometheus({}, directory, 0) as prometheus:
        prometheus.wait_until_ready()
        yield prometheus
