"""What one open page costs the browser and the exporter, during an incident on a large fabric."""

import time
from statistics import median
from typing import NamedTuple

from lab import incident
from lab.bench.report import Target
from lab.browser import Browser, chromium
from lab.devices import emulate
from lab.exporter import Exporter, watch
from lab.fat_tree import FatTree
from lab.usage import cpu_seconds

_ROOTS = 150
_SWEEP_INTERVAL_SECONDS = 10
# Starts a round of requests, as coming back to the tab does, and returns once its answers have been painted.
_REFRESH = """const done = arguments[0], start = performance.now();
    new MutationObserver((_, observer) => {
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => done([
            (performance.now() - start) / 1000,
            performance.getEntriesByType("resource")
                .reduce((sum, { encodedBodySize }) => sum + encodedBodySize, 0),
        ])));
    }).observe(document.querySelector("#map-canvas"), { attributes: true });
    performance.clearResourceTimings();
    document.dispatchEvent(new Event("visibilitychange"));"""


class Refresh(NamedTuple):
    seconds: float
    browser_cpu_seconds: float
    exporter_cpu_seconds: float
    bytes: float


def measure(tree: FatTree, rounds: int) -> dict[str, Refresh]:
    """Returns the medians for each view. A sweep falls into few of the rounds."""
    scenes = incident.slow_receivers(tree, _ROOTS)
    root = scenes[0].root
    views = {
        "first screen": "fabric",
        "a root": f"root={root.node.guid_label}:{root.number}",
        "a switch": f"node={root.node.guid_label}",
        "a job on every host": "job=1",
    }
    with emulate(tree) as fabric:
        jobs = fabric.new_directory("jobs") / "jobs"
        jobs.write_text(incident.job_line(1, tree.hosts))
        incident.play(fabric, scenes, busy=True)
        flags = f"--collector.jobs.file={jobs}", f"--collector.perf.interval={_SWEEP_INTERVAL_SECONDS}s"
        with watch(fabric, *flags) as exporter, chromium(fabric.new_directory("chromium")) as browser:
            exporter.wait_until_all_have_run()
            measured = {}
            for name, place in views.items():
                browser.open(f"{exporter.url}/#{place}")
                browser.wait_for_text("#summary", f"Congestion starts at {_ROOTS} ports")
                browser.devtools("Performance.enable", timeDomain="threadTicks")
                refreshes = [_refresh(browser, exporter) for _ in range(rounds)]
                measured[name] = Refresh._make(median(figures) for figures in zip(*refreshes))
                browser.devtools("Performance.disable")
            return measured


def _browser_cpu_seconds(browser: Browser) -> float:
    metrics = browser.devtools("Performance.getMetrics")["metrics"]
    return float(next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration"))


def _refresh(browser: Browser, exporter: Exporter) -> Refresh:
    time.sleep(0.2)
    in_browser, in_exporter = _browser_cpu_seconds(browser), cpu_seconds(exporter.pid)
    seconds, size = browser.driver.execute("w3cExecuteScriptAsync", {"script": _REFRESH, "args": []})["value"]
    return Refresh(
        seconds, _browser_cpu_seconds(browser) - in_browser, cpu_seconds(exporter.pid) - in_exporter, size
    )


def print_measured(measured: dict[str, Refresh]) -> None:
    print(f"\n{'One refresh of':22}{'time':>9}{'browser CPU':>14}{'exporter CPU':>14}{'gzip':>10}")
    for name, (seconds, browser, exporter, size) in measured.items():
        print(f"{name:22}{seconds:7.2f} s{browser:12.2f} s{exporter:12.2f} s{size / 1000:7.0f} kB")


def target(measured: dict[str, Refresh]) -> Target:
    slowest = max(refresh.seconds for refresh in measured.values())
    return Target("slowest refresh of the page ÷ sweep interval", slowest / _SWEEP_INTERVAL_SECONDS, 0.1)
