"""python3 -m lab.screenshot: photographs the page for the README, on the demo's fabric and on a large one."""

from pathlib import Path

from lab import incident
from lab.browser import chromium
from lab.devices import EmulatedFabric, emulate
from lab.dirty_fibre import WORST_SECONDS, DirtyFibre
from lab.exporter import Exporter, watch
from lab.fat_tree import large_fabric
from lab.topology import Port
from lab.workload import Workload

_PICTURES = Path(__file__).resolve().parent.parent / "docs/images"
_WIDTH, _HEIGHT = 1360, 760


def _photograph(
    fabric: EmulatedFabric, exporter: Exporter, root: Port, words: str, name: str, dark: bool
) -> None:
    with chromium(fabric.new_directory("chromium")) as browser:
        browser.open(exporter.url, _WIDTH, _HEIGHT, dark=dark)
        browser.wait_for_text("#summary", words)
        browser.driver.get(f"{exporter.url}/#root={root.node.guid_label}:{root.number}")
        browser.find(".shares li")
        (_PICTURES / name).write_bytes(browser.driver.get_screenshot_as_png())
    print(f"Wrote {_PICTURES / name}")


def _demo() -> None:
    workload = Workload()
    with emulate(workload.tree) as fabric:
        fabric.play(workload.loads_at(0))
        DirtyFibre(workload.tree).stage(fabric.physical, WORST_SECONDS)
        with watch(fabric, "--collector.perf.interval=2s", "--collector.cables") as exporter:
            _photograph(fabric, exporter, workload.congested_port, "2 ports", "page.png", dark=False)


def _large() -> None:
    tree = large_fabric()
    scenes = incident.slow_receivers(tree, 12, senders=3)
    # The first root holds up the most, and so heads the list.
    scenes[1:] = [scene._replace(senders=scene.senders[:1], routes=scene.routes[:1]) for scene in scenes[1:]]
    with emulate(tree) as fabric:
        jobs = fabric.new_directory("jobs") / "jobs"
        first = scenes[0]
        jobs.write_text(
            incident.job_line(812, [first.receiver, *first.senders[1:]], "name=train")
            + incident.job_line(815, first.senders[:1], "name=climate")
        )
        incident.play(fabric, scenes, busy=True)
        flags = f"--collector.jobs.file={jobs}", f"--wait-tick.adapter-bytes={incident.ADAPTER_TICK_BYTES}"
        with watch(fabric, "--fabric.name=compute", *flags) as exporter:
            exporter.wait_until_all_have_run()
            fabric.unlink(tree.hosts[4321])
            fabric.run_counter(tree.peers[tree.hosts[2000].port()], "SymbolErrorCounter", 20)
            exporter.scrape_after("perf")
            _photograph(fabric, exporter, first.root, "12 ports", "page-large.png", dark=True)


if __name__ == "__main__":
    _demo()
    _large()
