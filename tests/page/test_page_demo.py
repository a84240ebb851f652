"""The page on the demo's fabric, which has a slow receiver and an incast."""

import base64
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
from page import focused, in_sight, lit, press, root_row, scrolls_sideways, search, tile, wait_for_a_refresh
from selenium.webdriver.common.keys import Keys

from lab import web
from lab.devices import emulate
from lab.exporter import watch
from lab.workload import Workload

WORKLOAD = Workload()
TREE = WORKLOAD.tree
ROOT = WORKLOAD.congested_port
LEAF, RECEIVER = ROOT.node.guid_label, TREE.peers[ROOT].node
ROOT_KEY = f"{LEAF}:{ROOT.number}"
ROW = root_row(ROOT)


@pytest.fixture(scope="module")
def exporter(tmp_path_factory):
    jobs = tmp_path_factory.mktemp("jobs") / "jobs"
    jobs.write_text("4711 node[0003,0019] user=user1 name=heat\n")
    flags = "--collector.perf.interval=500ms", f"--collector.jobs.file={jobs}"
    with emulate(TREE) as fabric, watch(fabric, *flags) as running:
        fabric.play(WORKLOAD.loads_at(0))
        running.scrape_when(lambda scrape: scrape.samples("congestion_root", **ROOT.labels), "the root")
        yield running


def test_the_slow_receiver_is_found_and_clicked_through_to(browser, exporter):
    browser.open(exporter.url)
    assert "leaf03 port 3 → node0019 mlx5_0" in browser.wait_for_text(ROW, "Slow receiver")
    browser.wait_for_text("#summary", "Congestion starts at")
    browser.wait_for_text("#details", "Recent changes")

    browser.click(ROW)
    details = browser.wait_for_text("#details", "spine01 port 11 → leaf03 port 11")
    assert "PCIe" in details and "Jobs: 4711 heat" in details and "node0003" in details
    # The adapters show no waits, so any that send on the first leaf may be held up.
    path = {TREE.leaves[0], TREE.spines[0], ROOT.node, RECEIVER, *TREE.hosts[:8]}
    assert lit(browser) == {node.guid_label for node in path}
    assert sorted(browser.attributes("#lit-cables [data-role]", "data-role")) == ["root", "victim", "victim"]

    browser.click(".hop a")
    assert "Port 3 1" in browser.wait_for_text(".ends", "Stalled")
    assert browser.texts("#details h2") == ["leaf03 port 3 → node0019 mlx5_0"]
    assert browser.driver.current_url.endswith(f"#root={ROOT_KEY}&node={LEAF}&port=3")

    browser.click(".ends thead a")
    assert browser.wait_for_text(".ports tbody tr:first-child", "◆ root").startswith("3 node0019 mlx5_0")
    assert len(browser.texts(".ports tbody tr")) == len(list(TREE.linked_ports(ROOT.node)))

    browser.click(".ports tbody .peer a")
    assert "leaf03 port 3" in browser.wait_for_text(".ports tbody tr", "peer: ◆ root")
    assert browser.texts("#details h2") == ["node0019 mlx5_0"]
    browser.driver.back()
    browser.wait_for_text("#details", "Leaf switch")

    assert browser.take_complaints() == []
    assert {urlsplit(url).netloc for url in browser.take_requests() if url.startswith("http")} == {
        urlsplit(exporter.url).netloc
    }


def test_the_map_has_tiers_two_scales_and_the_narrow_link(browser, exporter):
    browser.open(exporter.url)
    browser.find(f'{tile(TREE.spines[1])}[data-shade="stall-5"]')
    assert browser.attributes(".tier", "aria-label") == ["Spine", "Leaf", "Hosts"]
    assert len(browser.attributes(".wires [data-shade]", "data-shade")) == len(TREE.peers) // 2
    assert browser.attributes(".wires [data-state]", "data-state") == ["degraded"]
    assert "1 link degraded" in browser.attributes(tile(TREE.leaves[3]), "aria-label")[0]

    browser.click('.choice a[href*="utilisation"]')
    browser.find(f'{tile(TREE.hosts[28])}[data-shade="utilisation-5"]')
    browser.wait_for_text("#legend", "Capacity in use")


def test_search_finds_hosts_switches_guids_and_jobs(browser, exporter):
    browser.open(exporter.url)
    browser.find(".tile")
    titles = {
        "NODE0007.example": "node0007 mlx5_0",
        "spine02": "spine02",
        LEAF[2:]: "leaf03",
        "heat": "Job 4711",
    }
    for text, title in titles.items():
        search(browser, text, title)
    browser.find(".ports")
    assert browser.texts(".ports tbody th > a") == ["node0019 mlx5_0", "node0003 mlx5_0"]
    assert lit(browser) == {node.guid_label for node in (TREE.hosts[2], RECEIVER, TREE.leaves[0], ROOT.node)}

    press(browser, "/")
    press(browser, "leaf")
    browser.wait_for_text('[role="option"]', "leaf04")
    browser.click("#hit-1")
    browser.wait_for_text("#details h2", "leaf02")
    press(browser, "/")
    press(browser, "nowhere")
    browser.wait_for_text("#search-note", "Nothing matches")


def test_the_map_is_one_tab_stop_and_works_by_keyboard(browser, exporter):
    browser.open(exporter.url)
    browser.send_keys(".choice a:last-child", Keys.TAB)
    assert focused(browser, "data-name") == "spine01"
    for key, name in (
        (Keys.END, "node0032"),
        (Keys.HOME, "spine01"),
        (Keys.RIGHT, "spine02"),
        (Keys.RIGHT, "leaf01"),
        (Keys.UP, "spine01"),
        (Keys.RIGHT * 4, "leaf03"),
    ):
        press(browser, key)
        assert focused(browser, "data-name") == name
    browser.wait_for_text("#tip", "leaf03, leaf switch")

    press(browser, Keys.ENTER)
    browser.wait_until(lambda: focused(browser, "tagName") == "H2", "the focus on the ports")
    assert focused(browser, "textContent") == "leaf03"
    press(browser, Keys.ESCAPE)
    browser.wait_until(lambda: focused(browser, "data-name") == "leaf03", "the focus back on the map")
    browser.find(".events a")
    press(browser, Keys.TAB)
    assert "Congestion" in focused(browser, "textContent")
    press(browser, Keys.TAB)
    assert focused(browser, "textContent") == "ports"


def test_a_refresh_keeps_focus_scrolling_selection_and_typed_text(browser, exporter):
    browser.open(f"{exporter.url}/#node={LEAF}", height=500)
    browser.find(".ports tbody tr")
    browser.send_keys("#search-text", "half typed")
    browser.script(
        """document.querySelector("#details-body").scrollTop = 90;
        document.querySelector("tbody tr:nth-child(5) .peer a").focus();
        getSelection().selectAllChildren(document.querySelector("#details code"));"""
    )
    state = """return [document.activeElement.textContent, getSelection().toString(),
        document.querySelector("#search-text").value,
        document.querySelector("#details-body").scrollTop]"""
    before = browser.script(state)
    wait_for_a_refresh(browser)
    assert browser.script(state) == before == ["node0021 mlx5_0", LEAF, "half typed", 90]


def test_a_hidden_tab_asks_for_nothing(browser, exporter):
    browser.open(exporter.url)
    browser.find(".tile")
    browser.driver.minimize_window()
    try:
        browser.wait_until(lambda: browser.script("return document.hidden"), "the tab to hide")
        browser.take_requests()
        exporter.scrape_after("perf", runs=4)
        assert browser.take_requests() == []
    finally:
        browser.driver.maximize_window()
    browser.wait_until(browser.take_requests, "refreshing to resume")


def test_a_narrow_window_does_not_scroll_sideways(browser, exporter):
    browser.open(f"{exporter.url}/#root={ROOT_KEY}&node={LEAF}", width=360, dark=True)
    browser.find(".ports tbody tr")
    assert not scrolls_sideways(browser) and in_sight(browser, ".ports tbody tr:first-child .tag")


def test_links_to_what_is_not_there_say_so(browser, exporter):
    for place, words in (
        (f"root={LEAF}:1", "not seen to be a root of congestion now"),
        ("root=junk", "Whether this port is a root is unknown"),
        ("host=absent", "No such host"),
        (f"node={LEAF}&port=60", "No link is seen at port 60"),
        ("node=%ff&root=:", "expected 0x"),
        ("job=9&page=x", "It was not running"),
        ("job=4711&page=7", "There is no such page"),
        ("from=node0001&to=node0002", "paths need the exporter's --collector.routes"),
        ("finding=no_master", "no longer reports this"),
    ):
        browser.driver.get(f"{exporter.url}/#{place}")
        browser.wait_for_text("#details", words)


@contextmanager
def proxy_with_password(exporter, prefix, credentials):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.headers["Authorization"] != "Basic " + base64.b64encode(credentials.encode()).decode():
                status, headers, body = 401, {"WWW-Authenticate": 'Basic realm="test"'}, b""
            elif self.path.startswith(prefix + "/"):
                status, headers, body = exporter.get(self.path.removeprefix(prefix))
            else:
                status, headers, body = 404, {}, b""
            self.send_response(status)
            for name, value in headers.items():
                if name != "Transfer-Encoding":
                    self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer((web.LOOPBACK, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        try:
            yield f"http://{credentials}@{web.LOOPBACK}:{server.server_port}{prefix}/"
        finally:
            server.shutdown()


def test_it_works_under_a_prefix_and_with_a_password(browser, exporter):
    with proxy_with_password(exporter, "/fabric/a", "user:secret") as url:
        browser.open(url)
        browser.wait_for_text(ROW, "Slow receiver")
        assert urlsplit(browser.find("header > a").get_attribute("href")).path == "/fabric/a/metrics"
        browser.leave()


def test_the_policy_stops_markup_and_inline_scripts(browser, exporter):
    browser.open(exporter.url)
    browser.find(".tile")
    attempts = """const outcomes = [];
        for (const attempt of [
          () => (document.body.innerHTML = "<b>markup</b>"),
          () => (document.createElement("script").text = "1"),
          () => trustedTypes.createPolicy("any", {}),
        ]) {
          try { attempt(); outcomes.push("allowed"); } catch (error) { outcomes.push(error.name); }
        }
        return outcomes;"""
    assert browser.script(attempts) == ["TypeError"] * 3
    assert any("Trusted" in text for text in browser.take_complaints())
