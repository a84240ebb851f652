"""The page on thousands of ports, with more roots than fit on a screen."""

import gzip
import json
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from page import (
    focused,
    in_sight,
    key_of,
    lit,
    press,
    root_row,
    scrolls_sideways,
    search,
    tile,
    top_of,
    wait_for_a_refresh,
)
from selenium.webdriver.common.keys import Keys
from support import capture

from lab import incident
from lab.captures import SELENE
from lab.devices import emulate
from lab.exporter import watch
from lab.fat_tree import large_fabric

FLAGS = "--collector.perf.interval=2s", "--no-collector.qos", "--no-collector.bursts"
ROOTS = '[data-key="warning congestion_root"]'


@contextmanager
def congested(source, roots, *flags):
    with emulate(source) as fabric:
        scenes = incident.slow_receivers(fabric.topology, roots)
        incident.play(fabric, scenes)
        with watch(fabric, *FLAGS, *flags) as exporter:
            exporter.wait_until(
                lambda: json.loads(exporter.get("/api/v1/congestion?limit=0").body).get(
                    "actionable_root_count"
                )
                == roots,
                "the roots",
            )
            yield SimpleNamespace(fabric=fabric, scenes=scenes, exporter=exporter, url=exporter.url)


def bytes_of_a_refresh(browser, exporter):
    routes = {url.removeprefix(exporter.url) for url in browser.take_requests() if "/api/" in url}
    bodies = [exporter.get(route, {"Accept-Encoding": "gzip"}).body for route in routes]
    assert bodies and all(json.loads(gzip.decompress(body)) for body in bodies)
    return sum(map(len, bodies))


@pytest.mark.captures
class TestSelene:
    @pytest.fixture(scope="class")
    def site(self):
        with congested(capture(SELENE), 45) as running:
            yield running

    def test_it_fits_on_a_screen_and_a_refresh_is_small(self, browser, site):
        browser.open(site.url, 1280, 800)
        browser.wait_for_text("#map-head", "666 switches")
        assert len(browser.attributes(".tile", "data-key")) == 666 and in_sight(browser, ".tile")
        assert bytes_of_a_refresh(browser, site.exporter) < 50_000

        search(browser, "luna-0012", "luna-0012")
        browser.find(".ports")
        assert browser.texts(".tile.named .name") == [f"LG01-0{rail}" for rail in range(1, 9)] + ["luna-0012"]
        assert in_sight(browser, ".tile.named")

    def test_the_chosen_root_stays_where_it_is(self, browser, site):
        browser.open(site.url, 1280, 800)
        browser.click(f"{ROOTS} button")
        order = browser.attributes(f"{ROOTS} li:has(a)", "data-key")
        assert sorted(order) == sorted(key_of(scene.root) for scene in site.scenes)
        scene = next(scene for scene in site.scenes if key_of(scene.root) == order[12])
        row = root_row(scene.root)
        browser.click(row)
        browser.wait_for_text(".hop", scene.receiver.description)
        top = top_of(browser, row)

        def assert_in_place():
            assert top_of(browser, row) == pytest.approx(top, abs=1) and in_sight(browser, row)

        figures = browser.texts(f"{ROOTS} .figure")
        incident.play(site.fabric, site.scenes, seed=1)
        browser.wait_until(lambda: browser.texts(f"{ROOTS} .figure") != figures, "other stalls")
        wait_for_a_refresh(browser)
        assert browser.attributes(f"{ROOTS} li:has(a)", "data-key") == order
        assert_in_place()

        browser.click("#details .shares a")
        browser.find(".ends")
        assert_in_place()
        press(browser, Keys.ESCAPE)
        browser.wait_for_text(".hop", scene.receiver.description)
        assert_in_place()
        press(browser, Keys.ESCAPE)
        browser.wait_for_text("#details h2", "Recent changes")
        assert_in_place()
        assert focused(browser, "hash") == f"#root={order[12]}"

        browser.open(f"{site.url}/#root={order[-1]}", 1280, 800)
        browser.wait_until(lambda: in_sight(browser, ".problem[aria-current]"), "the row to come into view")

    def test_at_960_pixels_and_by_keyboard_all_is_within_reach(self, browser, site):
        browser.open(site.url, 960, 800)
        browser.find(".tile")
        assert in_sight(browser, ".pane h2") and in_sight(browser, ".tile") and not scrolls_sideways(browser)
        browser.send_keys("header > a", Keys.TAB)
        press(browser, *[Keys.DOWN] * 6)
        assert focused(browser, "textContent") == "39 more"
        press(browser, Keys.ENTER)
        press(browser, *[Keys.DOWN] * 38)
        last = browser.attributes(f"{ROOTS} li:has(a)", "data-key")[44]
        press(browser, Keys.ENTER)
        browser.wait_for_text("#details h2", "Slow receiver")
        assert browser.driver.current_url.endswith(f"#root={last}")
        for _ in range(3):
            press(browser, Keys.TAB)
        assert focused(browser, "className").startswith("tile")


def test_48000_ports_and_a_job_on_every_host(browser, tmp_path):
    tree, jobs = large_fabric(), tmp_path / "jobs"
    jobs.write_text(incident.job_line(7, tree.hosts))
    with congested(tree, 250, f"--collector.jobs.file={jobs}") as site:
        down = tree.hosts[-1]
        site.fabric.unlink(down)
        browser.open(f"{site.url}/#job=7", 1280, 800)
        browser.wait_for_text("#details-head", "8,000 hosts · 8,000 links, 1 down")
        assert browser.texts(".ports tbody tr:first-child")[0].startswith(down.description)
        assert lit(browser) >= {leaf.guid_label for leaf in tree.leaves}
        assert browser.script("return document.querySelectorAll('*').length") < 10_000
        assert bytes_of_a_refresh(browser, site.exporter) < 200_000

        browser.wait_for_text(f"{ROOTS} button", "244 more")
        search(browser, tree.leaves[-1].id, "leaf400")
        browser.wait_until(lambda: in_sight(browser, tile(tree.leaves[-1])), "the tile")
        browser.click(f"{ROOTS} button")
        browser.click(f"{ROOTS} li:nth-child(250) a")
        browser.wait_for_text("#details", "takes data more slowly")
