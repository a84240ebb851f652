"""Fast readings by the real binary. Traffic is played into ibsim in steps, as a slow device would show it."""

import json

import pytest
from support import assert_promtool_accepts, scrape_once, succeeded

from lab.exporter import watch
from lab.fat_tree import two_level
from lab.hardware import SWITCH_IB2_EDR
from lab.traffic import Load, keep_playing

SWEEPS = "--collector.perf.interval=1500ms"


@pytest.fixture
def tree():
    return two_level(hosts=8, leaves=2, spines=2, generation=SWITCH_IB2_EDR)


@pytest.fixture
def unexplained_stall(tree, fabric):
    with keep_playing(
        fabric, {tree.spines[0].port(2): Load(0.5, 0.3), tree.leaves[1].port(1): Load(0.5)}, pause_seconds=0.1
    ):
        yield


def test_an_unexplained_stall_is_watched_and_its_staircase_is_not_taken_for_bursts(
    tree, fabric, unexplained_stall
):
    leaf = tree.leaves[1].guid_label
    with watch(fabric, SWEEPS) as exporter:
        scrape = exporter.scrape_when(
            lambda scrape: scrape.get("burst_slow_refresh", guid=leaf), "the leaf to be found slow"
        )
        answer = json.loads(exporter.get(f"/api/v1/bursts?guid={leaf}").body)
    assert succeeded(scrape, "bursts")
    assert scrape.value("burst_mads_total") > 0
    assert scrape.get("burst_peak_utilisation_ratio", guid=leaf) is None
    assert_promtool_accepts(scrape)
    assert [node["guid"] for node in answer["slow_nodes"]] == [leaf]


def test_once_watches_only_on_request(fabric, unexplained_stall):
    assert scrape_once(fabric).get("burst_mads_total") is None
    scrape = scrape_once(fabric, "--collector.bursts")
    assert scrape.value("burst_mads_total") > 0
    assert scrape.value("exporter_collector_runs_total", collector="congestion") == 2
