"""The page on fabrics of other shapes, and when the exporter knows less than all."""

import itertools
import json
import re
import signal

import pytest
from page import AMEND, label_of, wait_for_label
from selenium.webdriver.common.keys import Keys
from support import FAST_WALKS, NO_REAL_FABRIC, XMIT_WAIT
from test_who_is_hurt import incast, replace

from lab.devices import emulate
from lab.exporter import serve, watch
from lab.fabric import simulate
from lab.fat_tree import FatTree, rail_optimised, two_level
from lab.hardware import QUANTUM_HDR, SWITCH_IB2_EDR
from lab.traffic import Load, keep_playing

SWEEPS = "--collector.perf.interval=200ms"


def wait_for_age(browser, seconds):
    browser.wait_until(
        lambda: int(re.search(r"\d+", browser.texts("#freshness")[0])[0]) >= seconds, "the age to rise"
    )


def test_a_healthy_fabric_then_faults_then_no_exporter(browser, tree, fabric):
    with watch(fabric, SWEEPS, FAST_WALKS) as exporter:
        browser.open(f"{exporter.url}/#node={tree.leaves[1].guid_label}")
        browser.wait_for_text("#summary h2", "No problems")
        assert browser.texts("#freshness")[0].startswith("Live") and browser.texts(".notice") == []

        fabric.simulator.unlink(tree.spines[1])
        fabric.simulator.set_counter(tree.leaves[0].port(3), XMIT_WAIT, 2**32 - 1)
        wait_for_label(browser, tree.spines[1], "stall unknown, unreachable")
        wait_for_label(browser, tree.leaves[0], "1 link down, Uplinks lost, 1 port not measured")
        browser.wait_for_text(".problem", "Switch unreachable spine02")
        assert browser.wait_for_text(".ports tbody tr:first-child", "down").startswith("6 spine02 port 2")
        assert browser.attributes(".wires [data-state]", "data-state") == ["down", "down"]

        with exporter.frozen():
            wait_for_age(browser, 2)
            browser.take_requests()
            wait_for_age(browser, 4)
            assert len(browser.take_requests()) <= 1, "requests pile up"
    browser.wait_for_text("#summary", "The exporter cannot be reached")
    assert browser.texts("#freshness")[0].startswith("Stale")
    assert browser.attributes("body", "data-outdated") == [""]
    browser.click(".tile")
    assert "Loading" not in browser.wait_for_text("#details", "The exporter cannot be reached")


def test_stale_counters_are_unknown_and_not_healthy(browser, fabric):
    with watch(fabric, "--collector.perf.interval=1h", "--collector.perf.max-age=1s") as exporter:
        browser.open(exporter.url)
        browser.wait_for_text(".notice", "Stale data. The perf collector's results are")
        assert set(browser.attributes(".tile", "data-shade")) == {"unknown"}
        assert browser.texts("#summary h2") == ["Not everything can be checked"]
        assert browser.texts("#freshness")[0].startswith("Stale")
        browser.wait_for_text("#problems", "Roots are unknown")


def test_a_switch_ports_unknown_stall_is_the_headline(browser, fabric):
    with watch(fabric, SWEEPS) as exporter:
        browser.open(exporter.url)
        browser.wait_for_text("#summary h2", "No problems")
        # The report is made to stay OK, as it does after one lost reply.
        browser.script(AMEND, "congestion", {"unmeasured_port_count": 3})
        browser.script(AMEND, "check", {"links_age_seconds": 300})

        browser.wait_for_text("#summary h2", "Stall unknown on 3 switch ports")
        browser.wait_for_text("#summary p", "Links as of 5 min ago.")
        assert browser.driver.title.startswith("Stall unknown")
        assert browser.attributes("#summary .sign", "data-tone") == ["unknown"]


def test_a_file_is_named_with_its_date_and_never_called_live(browser, fabric):
    words = "From the capture <b>before</b>.ibcap, taken 2026-12-30 14:02 UTC"
    with watch(fabric, SWEEPS, "--collector.jobs.file=absent") as exporter:
        browser.open(exporter.url)
        browser.wait_for_text("#freshness", "Live")
        browser.script(AMEND, "check", {"file": {"summary": words}})

        assert browser.wait_for_text("#freshness", "From the capture") == words
        assert browser.driver.title.startswith(words)
        browser.wait_for_text(".notice", "The file lacks some or all results of jobs.")
        assert not re.search(r"\b(live|ago)\b", browser.texts("body")[0], re.IGNORECASE)
    assert "What is shown" not in browser.wait_for_text("#summary", "The exporter cannot be reached")
    assert browser.texts("#freshness") == [words]


@pytest.mark.parametrize("flag", ["--collector.perf.switches-only", "--collector.jobs.file=absent"])
def test_unpolled_adapters_or_a_failing_collector_are_not_green(browser, fabric, flag):
    with watch(fabric, SWEEPS, flag) as exporter:
        browser.open(exporter.url)
        browser.wait_for_text("#summary h2", "Nothing wrong in what is checked")
        assert browser.attributes("#summary .sign", "data-tone") == ["unknown"]


def test_namesakes_keep_the_ends_of_their_guids_in_view(browser):
    tree = two_level(hosts=8, leaves=8, spines=1, generation=SWITCH_IB2_EDR)
    for leaf in tree.leaves:
        leaf.description = "Infiniscale-IV Mellanox Technologies"
    tree.hosts[7].description = "MT4129 ConnectX7   Mellanox Technologies"
    leaf = f"Infiniscale-IV [{tree.leaves[7].guid_label[-6:]}]"
    with simulate(tree) as fabric, watch(fabric, SWEEPS) as exporter:
        browser.open(exporter.url, width=1600)
        wait_for_label(browser, tree.leaves[7], leaf)
        wait_for_label(browser, tree.hosts[7], f"adapter on {leaf} port 1 [")
        assert len(set(browser.texts('[aria-label="Leaf"] .name'))) == 8
        browser.send_keys("#search-text", leaf)
        browser.wait_until(lambda: len(browser.texts('[role="option"]')) == 1, "the one hit")


def test_starting_and_then_without_the_diagnosis(browser, fabric):
    environment, directory = fabric.client_environment(), fabric.new_directory("early")
    flags = [SWEEPS, "--no-collector.congestion"]
    with fabric.simulator.frozen(), serve(flags, directory, environment, ready=False) as exporter:
        browser.open(exporter.url)
        browser.wait_for_text("#summary h2", "Starting")
        assert browser.texts(".tile") == []
        fabric.simulator.send_signal(signal.SIGCONT)
        assert "Turned off: congestion" in browser.wait_for_text(
            "#summary", "Nothing wrong in what is checked"
        )
        browser.wait_for_text("#problems", "The congestion collector is off")


def test_a_failing_collector_is_named_with_its_reason(browser, tmp_path):
    with serve([f"--path.sysfs={tmp_path}", *NO_REAL_FABRIC], tmp_path) as exporter:
        browser.open(exporter.url)
        notice = browser.wait_for_text(".notice", "collectors are failing")
        reason = json.loads(exporter.get("/api/v1/check").body)["collectors"]["topology"]["error"]
        assert notice.startswith("The topology, perf") and reason[1:] in notice and "no success yet" in notice
        browser.wait_for_text("#map", "There is no map")
        assert browser.texts("#summary h2") == ["Not everything can be checked"]


def test_local_only_lists_this_hosts_ports(browser, tmp_path):
    port = tmp_path / "class/infiniband/lab_0/ports/1"
    (port / "counters").mkdir(parents=True)
    for name, value in ("state", "4: ACTIVE"), ("rate", "200 Gb/sec (4X HDR)"), ("link_layer", "InfiniBand"):
        (port / name).write_text(value + "\n")
    with serve(["--local-only", f"--path.sysfs={tmp_path}"], tmp_path) as exporter:
        browser.open(exporter.url)
        assert browser.wait_for_text(".ports tbody tr", "lab_0") == "lab_0 port 1 4x HDR" + " unknown" * 4
        assert browser.texts("#map, #search, #problems") == []


def ring(size):
    fabric = FatTree(QUANTUM_HDR)
    switches = fabric.add_switches("ring", size)
    for index, switch in enumerate(switches):
        fabric.add_host(switch)
        fabric.add_host(switch)
        if size > 1:
            fabric.join(switch, switches[index - 1])
    return fabric


def back_to_back():
    fabric = FatTree(QUANTUM_HDR)
    hosts = fabric.add_host(), fabric.add_host()
    for host in hosts:
        host.port_count = 1
    fabric.join(*hosts)
    return fabric


@pytest.mark.parametrize(
    "shape, words, rows",
    [
        (ring(5), "not a tree", ["Switches", "Hosts"]),
        (ring(1), "1 switch", ["Leaf", "Hosts"]),
        (back_to_back(), "No switch", ["Hosts"]),
    ],
    ids=["ring", "one switch", "no switch"],
)
def test_every_node_and_cable_of_an_odd_fabric_is_drawn(browser, shape, words, rows):
    with simulate(shape) as fabric, watch(fabric) as exporter:
        browser.open(exporter.url)
        browser.wait_for_text("#map-head", words)
        assert browser.attributes(".tier", "aria-label") == rows
        assert sorted(browser.attributes(".tile", "data-key")) == sorted(
            node.guid_label for node in shape.nodes
        )
        assert len(browser.attributes(".wires path", "d")) == len(shape.peers) // 2


def test_own_traffic_is_no_problem_until_it_holds_up_another_job(browser, tmp_path):
    jobs = tmp_path / "jobs"
    replace(jobs, "7 node[0003,0004,0009]\n")
    with incast(jobs) as exporter:
        browser.open(exporter.url)
        browser.wait_for_text(".problem", "own traffic")
        browser.click(".problem")
        assert "Job 7" in browser.wait_for_text("#details section", "Hosts: node0003, node0004")
        browser.wait_for_text("#summary h2", "No problems")

        replace(jobs, "7 node[0003,0009]\n8 node0004\n")
        browser.wait_for_text("#details", "hurts other jobs")
        browser.wait_for_text("#summary h2", "Congestion starts at 1 port")


def test_a_suspected_root_is_folded_away_and_is_no_problem(browser, tree, fabric):
    senders, ticks = [host.port() for host in tree.hosts[4:6]], itertools.count(step=10**6)
    loads = {tree.leaves[1].port(5): Load(1)} | dict.fromkeys(senders, Load(0.5))

    def wait_at_the_senders():
        fabric.simulator.set_counters((port, XMIT_WAIT, next(ticks)) for port in senders)

    # The lower threshold is for sweeps that catch the player behind.
    flags = SWEEPS, "--collector.congestion.busy=0.6"
    with watch(fabric, *flags) as exporter, keep_playing(fabric, loads, wait_at_the_senders):
        browser.open(exporter.url)

        def folded():
            texts = browser.texts('#summary h2, button[data-group$="root"], .problem')
            return texts == ["No problems seen", "1 suspected root"]

        browser.wait_until(folded, "a suspected root, folded away")
        browser.wait_for_text("#summary p", "the waits of 2 adapter ports cannot be timed")


def test_hostile_names_stay_text(browser, tmp_path):
    switch_name, host_name = "<img src=x onerror=alert(1)>", "evil </a><script>alert(2)</script>&amp;"
    job_name = "<svg/onload=alert(3)>'${x}`"
    tree = two_level(hosts=4, leaves=2, spines=1, generation=SWITCH_IB2_EDR)
    tree.leaves[1].description, tree.hosts[3].description = switch_name, host_name
    root = tree.peers[tree.hosts[3].port()]
    (tmp_path / "jobs").write_text(f'7 evil name="{job_name}" user="<b>"\n')
    with (
        simulate(tree) as fabric,
        watch(fabric, SWEEPS, f"--collector.jobs.file={tmp_path}/jobs") as exporter,
        keep_playing(fabric, {root: Load(0.3, 0.6)}),
    ):
        browser.open(f"{exporter.url}/#node={root.node.guid_label}")
        browser.wait_for_text(".problem", f"{switch_name} port 2 → {host_name}")
        browser.wait_for_text("#details .events", switch_name)
        assert browser.texts("#details h2") == [switch_name]
        assert label_of(browser, root.node).startswith(switch_name)
        browser.click(".problem")
        browser.wait_for_text("#details section", job_name)
        browser.send_keys("#search-text", "<svg")
        browser.wait_for_text('[role="option"]', job_name)
        browser.send_keys("#search-text", Keys.ENTER)
        browser.wait_for_text("#details", f"name {job_name} · user <b>")
        assert browser.attributes("body :is(img, script, b, [onload], [onerror])", "src") == ["page/icon.svg"]


def test_the_fabrics_name_is_text_in_the_header_and_the_title(browser, fabric):
    name = "<img src=x> {{version}} &amp;"
    with watch(fabric, SWEEPS, f"--fabric.name={name}") as exporter:
        browser.open(exporter.url)
        assert browser.wait_for_text("header #fabric-name", "img") == name
        assert f" · {name} · " in browser.driver.title


def test_a_broken_rail_is_told_from_a_host_that_is_off(browser):
    tree = rail_optimised(4, 2)
    with emulate(tree) as fabric, watch(fabric, SWEEPS, FAST_WALKS) as exporter:
        fabric.unlink(tree.servers["gpu-004"][1], *tree.servers["gpu-003"])
        browser.open(f"{exporter.url}/#node={tree.leaves[1].guid_label}")
        off, broken = (f'tr[data-key^="{tree.leaves[1].guid_label}"][data-key$="{n}"] .tag' for n in (3, 4))
        browser.wait_until(lambda: "broken rail" in browser.texts(broken), "the broken rail")
        assert "down" in browser.texts(off) and "broken rail" not in browser.texts(off)
