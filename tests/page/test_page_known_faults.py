"""Accepted faults stay on the page, in no warning colour."""

from page import wait_for_label
from support import FAST_WALKS
from test_page_states import SWEEPS

from lab.devices import emulate
from lab.exporter import watch
from lab.fat_tree import two_level
from lab.hardware import QUANTUM2_NDR


def test_a_retired_spine_is_grey_and_has_its_reason(browser, tmp_path):
    tree = two_level(hosts=8, leaves=2, spines=2, generation=QUANTUM2_NDR)
    known = tmp_path / "known.csv"
    known.write_text("node,fault,reason\nspine02,retired,Sold <b>as is</b>\n")
    # The spine may go while the QoS tables are first read, and the summary would then be about those.
    flags = SWEEPS, FAST_WALKS, "--no-collector.qos", f"--known-faults={known}"
    with emulate(tree) as fabric, watch(fabric, *flags) as exporter:
        fabric.unlink(tree.spines[1])
        browser.open(f"{exporter.url}/#node={tree.leaves[1].guid_label}")
        wait_for_label(browser, tree.leaves[0], "with a known fault")
        wait_for_label(browser, tree.spines[1], "known: Sold <b>as is</b>")
        browser.wait_for_text("#details tbody tr", "known: Sold <b>as is</b>")
        browser.wait_for_text("#summary", "1 known fault is accepted")
        assert set(browser.attributes(".tile[data-sign]", "data-sign")) == {"–"}
        assert set(browser.attributes("#details .tag", "data-tone")) == {"note"}

        assert browser.texts(".problem") == []
        browser.click('button[data-group="note known_fault"]')
        browser.wait_for_text(".problem", "Known (Sold <b>as is</b>): Switch spine02 cannot be reached.")
