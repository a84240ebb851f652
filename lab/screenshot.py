"""python3 -m lab.screenshot: photographs the page on the demo's fabric and traffic, for the README."""

import threading
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

from lab.browser import chromium
from lab.exporter import watch
from lab.fabric import Fabric, simulate
from lab.traffic import TrafficPlayer
from lab.workload import Workload

_PICTURE = Path(__file__).resolve().parent.parent / "docs/images/page.png"
_WIDTH, _HEIGHT = 1320, 830


@contextmanager
def first_scene(fabric: Fabric, workload: Workload) -> Iterator[None]:
    """Keeps playing the traffic with which the demo begins."""
    player, loads, stop = (
        TrafficPlayer(fabric.simulator, workload.tree),
        workload.loads_at(0),
        threading.Event(),
    )

    def play() -> None:
        while not stop.wait(0.02):
            player.play_until_now(loads)

    thread = threading.Thread(target=play)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def main() -> None:
    workload = Workload()
    root = workload.congested_port
    with (
        simulate(workload.tree) as fabric,
        watch(fabric, "--collector.perf.interval=2s") as exporter,
        first_scene(fabric, workload),
        chromium(fabric.new_directory("chromium")) as browser,
    ):
        guid = root.node.guid_label
        browser.open(
            f"{exporter.url}/#root={guid}:{root.number}&node={guid}&port={root.number}", _WIDTH, _HEIGHT
        )
        browser.wait_for_text("#summary", "2 ports")
        browser.find(".victims li")
        browser.script("scrollTo(0, 0)")
        _PICTURE.write_bytes(browser.driver.get_screenshot_as_png())
    print(f"Wrote {_PICTURE}")


if __name__ == "__main__":
    main()
