"""The dashboards on a real Prometheus that scrapes real exporters."""

import expected
import pytest
import staging
from staging import RECEIVER, ROOT, STUCK, TREE, VICTIMS
from viewer import BOARDS, panels_of

EVERY_PANEL = [(board, title) for board, panels in expected.PANELS.items() for title in panels]
UNLINKED = "Alerts", "Cables by model", "Firmware by PSID"
VIEWS = {"no fabric label": "plain", "two exporters among three fabrics": "mixed", "lean profile": "lean"}
# These say so in their descriptions.
EMPTY_IF_LEAN = ("port", "Packets sent"), ("qos", "Ports with the chosen profile")


@pytest.fixture(scope="module", params=VIEWS)
def view(request):
    return VIEWS[request.param]


@pytest.fixture(scope="module")
def pages(view, lab):
    viewer, fabric = getattr(lab, view), {"fabric": "east"} if view == "mixed" else {}
    opened = {
        board: viewer.open(board, **fabric, **expected.CHOSEN.get(board, {})) for board in expected.PANELS
    }
    commonest = opened["qos"].table("Profiles")[0]["Profile"]
    return opened | {"qos": opened["qos"].follow(commonest.link)}


def test_every_panel_has_an_expectation():
    written = {
        (f"ibscope-{board}", expected.PANELS[board][title].kind, title.strip())
        for board, title in EVERY_PANEL
    }
    shipped = {
        (uid, panel["type"], panel["title"]) for uid, board in BOARDS.items() for panel in panels_of(board)
    }
    assert shipped ^ written == {("ibscope-congestion", "nodeGraph", "Where traffic waits")}


@pytest.mark.parametrize(("board", "title"), EVERY_PANEL)
def test_panel(view, pages, board, title):
    shown = expected.PANELS[board][title]
    if view == "lean" and (board, title) in EMPTY_IF_LEAN:
        shown = expected.Shown(shown.kind, [], only=True)
    shown.check(pages[board].panel(shown.kind, title.strip()))


def test_the_node_graph_leads_to_the_root_with_one_arrow_for_each_pair_of_switches(pages):
    page = pages["congestion"]
    nodes, edges = page.node_graph()
    guids = {node["id"].value: node["guid"].value for node in nodes}
    assert sorted(guids.values()) == sorted(switch.guid_label for switch in TREE.leaves + TREE.spines)
    assert "source" not in nodes[0]

    arrows = {(guids[edge["source"].value], guids[edge["target"].value]): edge for edge in edges}
    assert len({edge["id"].value for edge in edges}) == len(edges) == len(VICTIMS)
    for victim in VICTIMS:
        arrow = arrows[victim.node.guid_label, TREE.peers[victim].node.guid_label]
        percent = int(arrow["mainstat"].value.removesuffix("%"))
        assert percent == pytest.approx(100 * staging.LOADS[victim].stall, rel=0.25)

    (root,) = [node for node in nodes if node["secondarystat"].value == "ROOT"]
    assert (root["title"].value, root["subtitle"].value) == (staging.HOSTILE_SWITCH, "leaf")
    assert [node["color"].value for node in nodes].count(root["color"].value) == 1
    assert page.follow(root["id"].link).chosen["guid"] == [ROOT.node.guid_label]


def test_the_worst_comes_first_and_ports_are_in_order(pages):
    heat = pages["congestion"].table("Stall by switch and port")
    assert heat[0]["Switch"].text == staging.HOSTILE_SWITCH
    assert [heading for heading in heat[0] if heading != "Fabric"] == ["Switch", *"123456789"]
    assert list(pages["qos"].table("VL by service level")[0]) == ["Profile", *map(str, range(16))]
    assert [row["Job"].text for row in pages["jobs"].table("Running jobs")] == ["812_3", "900", "901"]
    assert [row["Port"].text for row in pages["switch"].table("Ports")] == list("123456789")


def test_the_least_margin_and_the_latest_start_come_first(pages):
    assert [row["Symbols to spare"].text for row in pages["cables"].table("Least FEC margin")] == ["0", "12"]
    assert [row["Uptime"].value for row in pages["cables"].table("Switches")] == [600, 864000]


def test_without_the_physical_collectors_nothing_looks_well_and_each_table_names_its_flag(lab):
    for panel in lab.mixed.open("cables", fabric="west").panels:
        if panel.kind == "table":
            assert panel.rows == [], panel.title
            assert "Needs --collector." in panel.settings["fieldConfig"]["defaults"]["noValue"]
        elif panel.kind == "stat" and panel.title != "Data age":
            assert [cell.text for _, cell in panel.lines] == ["unknown"], panel.title


def test_every_row_has_a_link_that_opens_on_something_known(pages):
    for page in pages.values():
        for panel in page.panels:
            if panel.kind != "table" or not panel.rows:
                continue
            linked = [[cell for cell in row.values() if cell.link and cell.text] for row in panel.rows]
            assert all(linked) or panel.title in UNLINKED, panel.title
            for cell in linked[0]:
                target = page.follow(cell.link)
                for name in {"guid", "port", "job_id", "profile"} & set(target.chosen):
                    assert target.chosen[name][0] in target.choices[name], (panel.title, cell)


def test_from_a_victim_to_its_root_and_on_to_the_host_and_its_job(pages):
    page = pages["congestion"]
    page = page.follow(page.table("Victims")[0]["Port"].link)
    (finding,) = page.table("Findings")
    assert finding["Finding"].text == "Victim of congestion"
    page = page.follow(finding["Held up by"].link)
    assert page.choices["guid"][page.chosen["guid"][0]] == staging.HOSTILE_SWITCH
    assert page.choices["port"][page.chosen["port"][0]] == f"1 → {RECEIVER.description}"
    (host,) = [row["Host"] for row in page.table("Both ends") if row["Host"].text]
    page = page.follow(host.link)
    page = page.follow(page.table("Jobs")[0]["Job"].link)
    assert page.table("Congestion that started at its hosts")[0]["Cause"].text == "Slow receiver"


def test_a_narrow_pcie_link_leads_to_the_fabric_side_of_its_host(pages):
    page = pages["link-health"]
    host = page.follow(page.table("Narrow PCIe links")[0]["Adapter"].link)
    assert (len(host.table("Links")), len(host.table("Devices"))) == (2, 1)


def test_a_job_is_not_blamed_for_the_root_of_another(lab):
    assert lab.plain.open("jobs", job_id="900").table("Congestion that started at its hosts") == []


def test_a_host_with_a_hostile_name_is_found_and_shown(lab):
    adapter = TREE.hosts[2]
    page = lab.plain.open("host", search='<B>"}|(*')
    assert page.choices["guid"] == {adapter.guid_label: adapter.description}
    assert [row["Node"].text for row in page.table("Links")] == [adapter.description]


def test_a_node_is_found_by_its_guid(lab):
    assert lab.plain.open("port", search=RECEIVER.guid_label[-7:]).chosen["guid"] == [RECEIVER.guid_label]


def test_errors_show_at_the_far_end_and_on_the_host(lab):
    errors = lab.plain.open("port", **staging.ERRING.labels).panel("timeseries", "Errors and discards")
    assert [legend for legend, _ in errors.lines] == ["This end: symbol_error", "Far end: port_rcv_errors"]
    host = lab.plain.open("host", guid=TREE.peers[staging.ERRING].node.guid_label)
    assert [row["Counter"].text for row in host.table("Errors and discards")] == ["port_rcv_errors"]


def test_a_stuck_wait_counter_is_unknown_and_not_zero(lab):
    port = lab.plain.open("port", **STUCK.labels)
    assert port.figures("Stall") == {"": "unknown"}
    assert [legend for legend, _ in port.panel("timeseries", "Wait ticks").lines] == ["Far end"]
    assert [row["Detail"].text for row in port.table("Findings")] == ["port_xmit_wait"]

    switch = lab.plain.open("switch", guid=STUCK.node.guid_label)
    assert switch.table("Ports")[STUCK.number - 1]["Stall"].text == "unknown"
    assert switch.table("Ports")[staging.PULLED.number - 1]["State"].text == "DOWN"
    assert [row["Port"].text for row in switch.table("Stuck counters")] == [str(STUCK.number)]
    ticks = switch.panel("timeseries", "Wait ticks").lines
    assert ticks and not [legend for legend, _ in ticks if legend.startswith(f"port {STUCK.number} ")]


def test_fabrics_with_equal_guids_stay_apart(lab):
    page = lab.mixed.open("congestion")
    assert sorted(page.choices["fabric"]) == ["dead", "east", "west"]
    assert page.figures("Congestion roots") == {"east": "1", "west": "0", "dead": "unknown"}
    heat = [row for row in page.table("Stall by switch and port") if ROOT.node.guid_label in row["1"].link]
    stalls = {row["Fabric"].text: page.follow(row["1"].link).figures("Stall") for row in heat}
    assert stalls["west"] == {"west": "0.0%"} and list(stalls["east"]) == ["east"]
    assert [row["1"].value > 0.4 for row in heat] == [True, False]
    assert len(page.node_graph()[0]) == 10

    ends = lab.mixed.open("port", **ROOT.labels).table("Both ends")
    assert sorted(row["Fabric"].text for row in ends) == ["east", "east", "west", "west"]
    miscabled = lab.mixed.open("link-health").figures("Miscabled ports")
    assert miscabled == {"east": "4", "west": "unknown", "dead": "unknown"}


@pytest.mark.parametrize("board", expected.PANELS)
def test_a_fabric_whose_exporter_has_died_is_unknown_and_not_well(lab, board):
    page = lab.mixed.open(board, fabric="dead", **expected.CHOSEN.get(board, {}))
    for panel in page.panels:
        if panel.kind == "stat":
            allowed = ["1"] if panel.title == "Exporters down" else ["unknown", "n/a"]
            assert all(cell.text in allowed for _, cell in panel.lines), panel.title
        elif panel.kind == "nodeGraph":
            assert panel.frames == []
        elif panel.title == "Exporters":
            assert [row["State"].text for row in panel.rows] == ["DOWN"]


def test_a_renamed_switch_is_one_line_and_one_choice(lab):
    guid = staging.RENAMED.guid_label
    names = lab.mixed.instant(f'infiniband_node_info{{fabric="east", guid="{guid}"}}')["result"]
    assert {row["metric"]["name"] for row in names} == {staging.NEW_NAME, staging.RENAMED.description}
    page = lab.mixed.open("switch", fabric="east", guid=guid)
    links = [cell.link for _, cell in page.panel("timeseries", "Stall").lines]
    assert len(links) == len(set(links)) == len(page.table("Ports")) == 8


def test_namesakes_are_told_apart_wherever_they_are_named(pages):
    first, second = (f"{spine.description} [{spine.guid_label[-6:]}]" for spine in TREE.spines)
    congestion = pages["congestion"]

    assert {first, second} <= {row["Switch"].text for row in congestion.table("Stall by switch and port")}
    assert {first, second} <= {node["title"].value for node in congestion.node_graph()[0]}
    assert {first, second} <= {row["Leads to"].text for row in pages["switch"].table("Ports")}
    assert {first, second} <= set(pages["switch"].choices["guid"].values())
    assert first in {row["Node"].text for row in congestion.table("Victims")}
    assert any(first in legend for legend, _ in congestion.panel("timeseries", "Stall over time").lines)
    for page in pages.values():
        for panel in page.panels:
            if panel.kind == "table":
                cells = {cell.text for row in panel.rows for cell in row.values()}
                assert TREE.spines[0].description not in cells, panel.title


def test_one_exporter_can_be_chosen(lab):
    page = lab.mixed.open("exporter")
    (row,) = [row for row in page.table("Exporters") if row["Exporter"].text == lab.instance]
    assert {row["Exporter"].text for row in page.follow(row["Exporter"].link).table("Collectors")} == {
        lab.instance
    }


def test_the_mads_of_a_sharded_exporter_count_once(lab):
    sent = f'infiniband_exporter_mads_sent_total{{instance="{lab.instance}", class="perf", method="get"}}'
    rates = [float(shard["value"][1]) for shard in lab.mixed.instant(f"rate({sent}[1m])")["result"]]
    lines = dict(lab.mixed.open("exporter", instance=lab.instance).panel("timeseries", "MADs sent").lines)
    assert len(rates) == 2 and lines["perf get east"].value == pytest.approx(max(rates))


def test_the_pulled_cable_is_annotated(pages):
    assert len(pages["overview"].events("Links changed")) == 1
    assert pages["overview"].events("Subnet manager failover") == []
