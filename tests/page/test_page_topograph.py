"""The page on a real NDR cluster, whose names are long and differ only at their ends."""

from types import SimpleNamespace

import pytest
from page import (
    focused,
    in_sight,
    key_of,
    label_of,
    link_hash,
    lit,
    press,
    root_row,
    scrolls_sideways,
    search,
    tile,
    wait_for_a_refresh,
    wait_for_label,
)
from selenium.webdriver.common.keys import Keys
from support import capture
from test_who_is_hurt import replace

from lab import incident
from lab.devices import emulate
from lab.exporter import watch
from lab.hardware import host_adapters
from lab.incident import host_of, job_line
from lab.topology import Kind

pytestmark = pytest.mark.captures

FLAGS = (
    "--collector.perf.interval=1s",
    "--collector.jobs.interval=1s",
    "--collector.routes",
    "--collector.phy",
    "--collector.phy.interval=5s",
    "--collector.cables",
    "--no-collector.qos",
    "--no-collector.bursts",
    f"--wait-tick.adapter-bytes={incident.ADAPTER_TICK_BYTES}",
)


def short_name(switch):
    return switch.description.removeprefix("MF0;").split(":")[0]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Job 812 has 35 hosts of four links. One link is down, and another has a dirty fibre."""
    with emulate(capture("ibnetdiscover/topograph-ndr.topo")) as fabric:
        topology = fabric.topology
        scenes = incident.slow_receivers(topology, 4)
        congested = {host_of(node) for scene in scenes for node in (scene.receiver, *scene.senders)}
        hosts = {}
        for adapter in host_adapters(topology)[2:]:
            hosts.setdefault(host_of(adapter), []).append(adapter)
        whole = [name for name in sorted(hosts) if len(hosts[name]) == 4 and name not in congested]
        adapters = [adapter for name in whole[:35] for adapter in hosts[name]]
        down, dirty = (topology.peers[adapter.port()] for adapter in (adapters[-1], adapters[-9]))
        jobs = tmp_path_factory.mktemp("jobs") / "jobs"
        listing = (
            job_line(812, adapters)
            + f"813 {','.join(whole)}\n814 {whole[0]},ghost[1-2]\n815 {whole[0][4:]}\n"
            + job_line(900, scenes[0].senders, "name=train")
        )
        replace(jobs, listing)
        fabric.physical.set_phy(dirty, fibre_loss_db={2: 12}, raw_ber={2: 1e-4})
        incident.play(fabric, scenes, busy=True)
        with watch(fabric, *FLAGS, f"--collector.jobs.file={jobs}") as exporter:
            exporter.wait_until_all_have_run()
            fabric.unlink(down)
            fabric.set_counter(dirty, "SymbolErrorCounter", 480)
            exporter.wait_until(
                lambda: all(
                    kind in exporter.get("/api/v1/events").body for kind in (b"link_down", b"error_burst")
                ),
                "the faults",
            )
            yield SimpleNamespace(**locals(), url=exporter.url)


@pytest.mark.parametrize("width", [1920, 1280, 960, 360])
def test_every_switch_shows_its_whole_name(browser, site, width):
    browser.open(site.url, width)
    browser.find(".tile")
    assert sorted(browser.texts(".tile .name")) == sorted(map(short_name, site.topology.of_kind(Kind.SWITCH)))
    cut_or_covered = """return [...document.querySelectorAll(".tile")].filter((tile) => {
        const [whole, name, marks] =
            [tile, ...tile.querySelectorAll(".name, .marks")].map((part) => part.getBoundingClientRect());
        return name.right > (marks?.left ?? whole.right) || name.bottom > whole.bottom}).length"""
    assert browser.script(cut_or_covered) == 0
    assert not scrolls_sideways(browser)


def test_a_root_names_and_lights_the_hosts_and_jobs_that_it_holds_up(browser, site):
    scene = site.scenes[0]
    browser.open(site.url)
    browser.click(root_row(scene.root))
    held = browser.wait_for_text("#details section", "Job 900 train")
    assert "of the time" in held and all(host_of(sender) in held for sender in scene.senders)
    hosts = set(map(host_of, (scene.receiver, *scene.senders)))
    assert lit(browser) >= hosts | {port.node.guid_label for route in scene.routes for port in route[1:]}
    assert set(browser.texts('[aria-label="Hosts"] .name')) >= hosts

    browser.click('#details a[data-key="900"]')
    browser.wait_for_text("#details", f"Held up at {short_name(scene.root.node)} port {scene.root.number}")


def test_a_job_has_all_its_links_with_the_faulty_ones_first_and_they_stay_put(browser, site):
    browser.open(f"{site.url}/#job=812")
    browser.wait_for_text("#details-head", "35 hosts · 140 links, 1 down")
    rows = browser.attributes(".ports tbody tr", "data-key")
    assert sorted(rows) == sorted(key_of(adapter.port()) for adapter in site.adapters)
    assert rows[:2] == [key_of(site.topology.peers[port]) for port in (site.down, site.dirty)]
    assert lit(browser) == set(map(host_of, site.adapters)) | {
        site.topology.peers[adapter.port()].node.guid_label for adapter in site.adapters
    }

    browser.script("""document.querySelector(".ports tbody tr:nth-child(70) a").focus()""")
    state = "return [document.activeElement.href, document.activeElement.getBoundingClientRect().top]"
    before, figures = browser.script(state), browser.texts(".ports td")
    incident.play(site.fabric, site.scenes, seed=1, busy=True)
    browser.wait_until(lambda: browser.texts(".ports td") != figures, "other figures")
    wait_for_a_refresh(browser)
    assert browser.attributes(".ports tbody tr", "data-key") == rows
    assert browser.script(state) == pytest.approx(before, abs=1)


def test_a_larger_job_has_pages(browser, site):
    browser.open(f"{site.url}/#job=813")
    count, seen = 4 * len(site.whole), []
    for first in range(1, count, 200):
        browser.wait_for_text("#details nav", f"Links {first} to {min(first + 199, count)} of {count}")
        seen += browser.attributes(".ports tbody tr", "data-key")
        if first + 200 <= count:
            browser.click('a[data-key="Next"]')
    assert len(set(seen)) == count > 200


def test_a_job_says_which_hosts_are_not_found_and_what_to_do(browser, site):
    browser.open(f"{site.url}/#job=814")
    notice = browser.wait_for_text(
        "#details .notice", "2 of its 3 hosts are not found in this fabric: ghost1, ghost2."
    )
    assert "name no host: run rdma-ndd" in notice
    assert len(browser.texts(".ports tbody tr")) == 4

    browser.driver.get(f"{site.url}/#job=815")
    notice = browser.wait_for_text("#details .notice", "None of its hosts is found")
    assert (
        f"An adapter is called “{site.whole[0]} " in notice and "--collector.topology.host-pattern" in notice
    )


@pytest.mark.parametrize("width", [1280, 360])
def test_faults_are_in_sight_in_the_table_and_on_the_map(browser, site, width):
    for port, words, sign in (site.down, "down", "!"), (site.dirty, "symbol_error +480", "E"):
        browser.open(f"{site.url}/#node={port.node.guid_label}", width, 800)
        tags = f'tr[data-key="{key_of(port)}"] .tag'
        browser.wait_for_text(tags, words)
        browser.script(
            "document.querySelector(arguments[0]).scrollIntoView({block: 'center', inline: 'nearest'})", tags
        )
        assert in_sight(browser, tags) and not scrolls_sideways(browser)
        assert in_sight(browser, f'{tile(port.node)} [data-sign="{sign}"]')
    assert "1 link with errors" in label_of(browser, site.dirty.node)


def test_a_link_shows_both_ends_with_label_errors_light_and_serial(browser, site):
    ends = site.dirty, site.topology.peers[site.dirty]
    browser.open(f"{site.url}/{link_hash(site.dirty)}")
    browser.find('tr[data-key="Raw BER"]')

    def line(name):
        return browser.texts(f'.ends tr[data-key="{name}"] td')

    assert line("Panel label")[0] == f"1/{(site.dirty.number + 1) // 2}/{2 - site.dirty.number % 2}"
    assert line("LID") == [str(site.fabric.lid_of(end)) for end in ends]
    assert line("Errors in all") == ["symbol error 480 +480", "none"]
    assert float(line("Raw BER")[0]) == pytest.approx(1e-4 / 4, rel=0.2) and float(line("Raw BER")[1]) < 1e-7
    assert line("Serial") == [site.fabric.physical.serial_of(end) for end in ends]
    (weak,) = browser.attributes('tr[data-key^="Light in"] mark', "title")
    assert weak.startswith("Lane 2, below")
    browser.wait_for_text(".advice", "clean its connectors")
    browser.wait_for_text("#details .events", "SymbolErrorCounter rose by 480")
    assert browser.texts(".problem[aria-current] strong") == ["Link with errors"]


def test_the_path_between_two_hosts_is_lit_and_its_worst_pair_comes_first(browser, site):
    source, other = site.topology.peers[site.dirty].node, site.whole[-1]
    browser.open(f"{site.url}/#host={host_of(source)}")
    browser.send_keys('.path-form [name="to"]', other, Keys.ENTER)
    assert source.description in browser.wait_for_text(".ports tbody tr:first-child", "symbol_error +480")
    hops = [key.split(":")[0] for key in browser.attributes(".ports tbody tr", "data-key")]
    assert lit(browser) == {host_of(source), *hops[1:], other}
    assert browser.attributes("#lit-cables [data-role]", "data-role") == ["path"] * len(hops)
    assert len(browser.texts(".shares li")) == 16

    browser.click(".shares li:last-child a")
    browser.wait_until(lambda: source.description not in browser.texts(".ports")[0], "another pair")
    search(browser, f"{other} to {host_of(source)}", f"{other} HCA")


def test_what_changed_is_on_the_first_screen_and_leads_to_its_link(browser, site):
    browser.open(site.url)
    words = f"{short_name(site.down.node)} port {site.down.number}"
    assert words in browser.wait_for_text(".events li", "went down")
    browser.click(f'.events a[href="{link_hash(site.down)}"]')
    assert words in browser.wait_for_text("#details-head", "broken rail")


def test_search_takes_what_logs_and_tools_print(browser, site):
    switch, adapter = site.dirty.node, site.adapters[0]
    name, port = short_name(switch), site.dirty.number
    browser.open(site.url, 1280, 560)
    browser.find(".tile")
    for text, title in (
        ("Job 812", "Job 812"),
        (switch.id, name),
        (f"LID {site.fabric.lid_of(adapter)}", adapter.description),
        (f'"{switch.id}"[{port}]', f"{name} port {port}"),
        (hex(site.fabric.lid_of(switch)), name),
        (site.fabric.physical.serial_of(adapter.port()), adapter.description),
        (f"{name} port {port}", f"{name} port {port}"),
    ):
        press(browser, Keys.ESCAPE)
        browser.wait_for_text("#details h2", "Recent changes")
        search(browser, text, title)

    last = max(
        site.topology.of_kind(Kind.SWITCH), key=lambda node: ("LEAF" in node.description, node.description)
    )
    for _ in range(2):
        browser.script("document.querySelector('#map-window').scrollTop = 0")
        assert not in_sight(browser, tile(last))
        search(browser, short_name(last), short_name(last))
        browser.wait_until(lambda: in_sight(browser, tile(last)), "the tile to come into view")


def test_a_job_that_starts_during_the_search_is_found(browser, site):
    browser.open(site.url)
    browser.find(".tile")
    press(browser, "/")
    press(browser, "latecomer")
    browser.wait_for_text("#search-note", "Jobs were last listed")
    replace(site.jobs, site.listing + job_line(7001, site.adapters[:1], "name=latecomer"))
    browser.wait_for_text('[role="option"]', "Job 7001")
    assert focused(browser, "value") == "latecomer"

    press(browser, Keys.CONTROL, "a")
    press(browser, "job 7002", Keys.ENTER)
    browser.wait_for_text("#details", "If it has just started, it will appear here")
    replace(site.jobs, site.listing + job_line(7002, site.adapters[:1]))
    browser.wait_for_text("#details-head", "1 host · 4 links")


def test_a_dead_spine_leads_the_headline_and_the_list(browser, site):
    """It changes the fabric for good, so it comes last."""
    used = {port.node for scene in site.scenes for route in scene.routes for port in route}
    spine = next(
        node
        for node in site.topology.nodes
        if "SPINE" in node.description and node not in used and node is not site.fabric.manager_port.node
    )
    browser.open(site.url)
    browser.wait_for_text("#summary h2", "Congestion starts at")
    site.fabric.unlink(spine)
    browser.wait_until(
        lambda: browser.driver.title.startswith(f"Switch unreachable: {short_name(spine)} · "), "the title"
    )
    assert browser.texts("#summary h2")[0].startswith("Switch unreachable")
    assert short_name(spine) in browser.texts(".problem")[0]
    wait_for_label(browser, spine, "unreachable")
