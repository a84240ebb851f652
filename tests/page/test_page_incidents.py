"""The page while things break, and on fabrics whose names or shapes once misled it."""

import pytest
from page import AMEND, focused, in_sight, key_of, label_of, root_row, tile, top_of, wait_for_label
from selenium.webdriver.common.keys import Keys
from support import FAST_WALKS, capture
from test_page_states import SWEEPS

from lab import incident
from lab.devices import emulate
from lab.exporter import watch
from lab.fat_tree import two_level
from lab.hardware import QUANTUM2_NDR
from lab.topology import Kind, Rate
from lab.traffic import Load

ROOTS = '[data-key="warning congestion_root"] .problem'


@pytest.fixture
def tree():
    return two_level(hosts=32, leaves=4, spines=2, cables=2, generation=QUANTUM2_NDR)


def test_slow_receivers_with_factory_names_can_be_told_apart(browser, tree):
    for node in tree.nodes:
        model = "Quantum-2" if node.kind is Kind.SWITCH else "MT4129 ConnectX7  "
        node.description = f"{model} Mellanox Technologies"
    scenes = incident.slow_receivers(tree, 3)
    with emulate(tree) as fabric, watch(fabric, SWEEPS) as exporter:
        incident.play(fabric, scenes)
        browser.open(exporter.url)
        for root, receiver, *_ in scenes:
            switch, adapter = root.node.guid_label[-6:], receiver.guid_label[-6:]
            words = f"Quantum-2 [{switch}] port {root.number} → adapter [{adapter}]"
            browser.wait_for_text(root_row(root), words)
        assert len(set(browser.attributes(".tile", "aria-label"))) == len(tree.nodes)
        browser.click(tile(tree.leaves[0]))
        assert len(set(browser.wait_until(lambda: browser.texts(".ports .peer"), "peers"))) == 12


def test_long_names_lose_only_what_they_share(browser, tree):
    for number, leaf in enumerate(tree.leaves):
        leaf.description = f"datacentre-west-hall-2-rack-{number}-compute-leaf-switch"
    with emulate(tree) as fabric, watch(fabric, SWEEPS) as exporter:
        browser.open(exporter.url)
        wait_for_label(browser, tree.leaves[3], tree.leaves[3].description)
        assert browser.texts('[aria-label="Leaf"] .name') == [f"…{number}-…" for number in range(4)]


def test_the_loss_of_the_subnet_manager_goes_before_congestion(browser, tree):
    with (
        emulate(tree, manager=tree.hosts[0]) as fabric,
        watch(fabric, SWEEPS, "--collector.sm.interval=500ms") as exporter,
    ):
        incident.play(fabric, incident.slow_receivers(tree, 2))
        browser.open(exporter.url)
        browser.wait_for_text("#summary h2", "Congestion starts at 2 ports")
        fabric.unlink(tree.hosts[0])
        browser.wait_until(lambda: browser.driver.title.startswith("No subnet manager"), "the title")
        assert browser.texts("#summary h2")[0].startswith("No subnet manager")
        browser.click(".problem")
        browser.wait_for_text("#details", "no link can come into service")


def test_the_chosen_root_holds_still_while_others_end_and_outlasts_its_own_end(browser, tree):
    scenes = incident.slow_receivers(tree, 7, senders=1)
    with emulate(tree) as fabric, watch(fabric, SWEEPS) as exporter:
        incident.play(fabric, scenes)
        browser.open(exporter.url, 960, 560)
        browser.wait_until(lambda: len(browser.texts(ROOTS)) == 7, "the roots")
        first, chosen = (
            next(scene for scene in scenes if f"{scene.receiver.description}" in browser.texts(ROOTS)[place])
            for place in (0, 4)
        )
        row = root_row(chosen.root)
        browser.click(row)
        browser.wait_for_text(".hop", chosen.receiver.description)
        top = top_of(browser, row)

        incident.play(fabric, [scene for scene in scenes if scene not in (first, chosen)])
        browser.wait_for_text(row, "not seen now")
        browser.wait_for_text("#summary h2", "5 ports")
        browser.wait_for_text("#details .notice", "not seen to be a root")
        assert top_of(browser, row) == pytest.approx(top, abs=1)


def test_the_map_does_not_wait_for_a_sweep_to_show_what_the_list_does(browser, tree):
    flags = "--collector.perf.interval=1h", "--collector.topology.interval=300ms"
    with emulate(tree) as fabric, watch(fabric, *flags) as exporter:
        fabric.unlink(tree.hosts[5], tree.spines[1])
        browser.open(f"{exporter.url}/#node={tree.leaves[0].guid_label}")
        browser.wait_for_text(".problem", "Switch unreachable")
        assert "unreachable" in label_of(browser, tree.spines[1])
        assert "3 links down" in label_of(browser, tree.leaves[0])
        assert browser.texts(".ports .tag").count("down") == 3
        look = """const { color, backgroundColor, backgroundImage } =
                getComputedStyle(document.querySelector(arguments[0]));
            return [color, backgroundColor, backgroundImage]"""
        assert browser.script(look, tile(tree.hosts[5])) == ["rgb(255, 255, 255)", "rgb(27, 32, 48)", "none"]


def test_a_degraded_root_has_one_advice_and_is_never_over_100_percent_busy(browser, tree):
    sender, root = tree.hosts[0].port(), tree.peers[tree.hosts[1].port()]
    tree.set_rate(root, Rate(1, "NDR"))
    with emulate(tree) as fabric, watch(fabric, SWEEPS, "--wait-tick.adapter-bytes=8") as exporter:
        fabric.play({root: Load(1.03), sender: Load(0.25)})
        fabric.run_counter(sender, "PortXmitWait", 0.7 * tree.rates[sender].bytes_per_second / 8)
        browser.open(exporter.url)
        browser.wait_for_text(root_row(root), "100% busy")
        browser.click(root_row(root))
        assert browser.wait_for_text("#details", "busy 100%").lower().count("reseat or replace") == 1
        assert b"to node0002 mlx5_0 port 1), 100% busy" in exporter.get("/api/v1/check").body


def test_a_job_behind_dead_switches_does_not_look_healthy(browser, tree, tmp_path):
    (tmp_path / "jobs").write_text("7 node[0020-0026]\n")
    flags = SWEEPS, FAST_WALKS, f"--collector.jobs.file={tmp_path}/jobs"
    with emulate(tree) as fabric, watch(fabric, *flags) as exporter:
        browser.open(f"{exporter.url}/#job=7")
        for switch, headline in (tree.spines[1], "Switch unreachable"), (
            tree.leaves[3],
            "2 switches unreachable",
        ):
            fabric.unlink(
                *(port for port in tree.linked_ports(switch) if tree.peers[port].node.kind is Kind.SWITCH)
            )
            browser.wait_for_text("#summary h2", headline)
        browser.wait_for_text("#details-head", "7 links, 2 unreachable")
        assert [row.split()[0] for row in browser.texts(".ports tr:has([data-tone='critical'])")] == [
            "node0025",
            "node0026",
        ]
        assert browser.texts(".ports tbody tr")[0].startswith("node0025")
        browser.wait_for_text("#details .remark", "Switch unreachable: leaf04")
        assert not any(
            "Link down" in row for row in browser.texts(".problem")
        ), "the cables between the two are blamed"


def test_a_job_names_the_root_that_may_hold_it_up_and_the_focus_outlasts_a_victim(browser, tree, tmp_path):
    (scene,) = incident.slow_receivers(tree, 1)
    (tmp_path / "jobs").write_text(incident.job_line(7, scene.senders))
    with emulate(tree) as fabric, watch(fabric, SWEEPS, f"--collector.jobs.file={tmp_path}/jobs") as exporter:
        incident.play(fabric, [scene])
        browser.open(f"{exporter.url}/#job=7")
        browser.wait_for_text("#details .remark", "May be held up at")
        browser.wait_for_text("#details .events li", "Congestion")
        browser.send_keys(".ports a", Keys.TAB)
        assert "Congestion" in focused(browser, "textContent"), "the table is one stop"

        browser.click(root_row(scene.root))
        leaving = f'.shares li[data-key="{key_of(scene.routes[0][1])}"]'
        browser.script("arguments[0].focus()", browser.find(f"{leaving} a"))
        incident.play(fabric, [scene._replace(senders=scene.senders[1:], routes=scene.routes[1:])])
        browser.wait_until(lambda: not browser.texts(leaving), "the victim to go")
        assert browser.script("return document.activeElement.matches('.shares a')")


def test_going_blind_is_not_taken_for_good_news(browser, tree):
    scene = next(scene for scene in incident.slow_receivers(tree, 4) if scene.root.node is not tree.leaves[0])
    tree.set_rate(tree.hosts[3].port(), Rate(1, "NDR"))
    with emulate(tree) as fabric, watch(fabric, SWEEPS) as exporter:
        incident.play(fabric, [scene])
        browser.open(exporter.url)
        browser.find(root_row(scene.root))
        fabric.silence(scene.root.node)
        browser.wait_for_text(".events li", "may go on, but the port cannot be read")

        fabric.unlink(fabric.client_node)
        browser.wait_until(
            lambda: browser.driver.title.startswith("The fabric cannot be read · "), "the title"
        )


def test_checks_go_by_plain_names(browser, tree):
    finding = {"severity": "unknown", "check": "subnet_manager", "kind": "no_data", "faults": []}
    finding["summary"] = "Cannot check qos, subnet_manager: no answer."
    with emulate(tree) as fabric, watch(fabric, SWEEPS) as exporter:
        browser.open(exporter.url)
        browser.wait_for_text("#summary", "subnet manager")
        browser.script(
            AMEND,
            "check",
            {"status": "unknown", "summary": "1 blind spot. " + finding["summary"], "findings": [finding]},
        )
        browser.wait_for_text(".problem", "Cannot check QoS, subnet manager: no answer.")
        assert "subnet_manager" not in browser.texts("body")[0]


@pytest.mark.captures
def test_hosts_sit_under_their_own_leaf_and_their_names_overlap_nothing(browser, tmp_path):
    (tmp_path / "jobs").write_text("7 stage[100-111]\n")
    with (
        emulate(capture("ibnetdiscover/loginoff-qdr.topo")) as fabric,
        watch(fabric, SWEEPS, f"--collector.jobs.file={tmp_path}/jobs") as exporter,
    ):
        browser.open(f"{exporter.url}/#job=7", 1600, 1000)
        browser.wait_until(lambda: len(browser.texts("[data-ends] .name")) == 12, "the job's hosts")
        assert in_sight(browser, ".tile") and in_sight(browser, ".tile .name")
        boxes = browser.script(
            """return Object.fromEntries([...document.querySelectorAll(".tile")].map((tile) =>
                [tile.dataset.key, tile.getBoundingClientRect().toJSON()]))"""
        )
        leaves = browser.attributes('[aria-label="Leaf"] .tile', "data-key")
        width = boxes[leaves[1]]["x"] - boxes[leaves[0]]["x"]

        def middle(guid):
            return boxes[guid]["x"] + boxes[guid]["width"] / 2

        for host in fabric.topology.of_kind(Kind.ADAPTER):
            own = {fabric.topology.peers[port].node.guid_label for port in fabric.topology.linked_ports(host)}
            above = {leaf for leaf in leaves if abs(middle(leaf) - middle(host.guid_label)) < width / 2}
            assert above <= own and bool(above) == bool(own & set(leaves)), host.description
