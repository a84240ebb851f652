"""Own traffic, harm to another job and a throttled adapter, as the real binary reports them."""

import time
from contextlib import contextmanager

import pytest
from support import XMIT_WAIT, assert_promtool_accepts, run_ibscope
from test_check_findings import check_when, eventually, root_when

from lab.exporter import watch
from lab.fabric import simulate
from lab.fat_tree import two_level
from lab.hardware import SWITCH_IB2_EDR
from lab.traffic import Load, keep_playing

pytestmark = pytest.mark.values

TREE = two_level(hosts=16, leaves=2, spines=1, generation=SWITCH_IB2_EDR)
THROTTLED, RECEIVER = TREE.hosts[2:4], TREE.hosts[8]
ROOT = TREE.peers[RECEIVER.port()]
# The others on the senders' leaf send too, to each other.
LOADS = {host.port(): Load(0.45) for host in TREE.hosts[:8]} | {
    ROOT: Load(1),
    TREE.spines[0].port(2): Load(0.5, 0.5),
    TREE.leaves[0].port(9): Load(0.5, 0.5),
}


@contextmanager
def incast(jobs):
    started = time.monotonic()

    def wait_at_the_adapters():
        seconds = time.monotonic() - started
        ticks = {host: 40e6 if host in THROTTLED else 0.05e6 for host in TREE.hosts[:8]}
        fabric.simulator.set_counters(
            (host.port(), XMIT_WAIT, int(rate * seconds) % 2**32) for host, rate in ticks.items()
        )

    flags = (
        "--collector.perf.interval=500ms",
        f"--collector.jobs.file={jobs}",
        "--collector.jobs.interval=200ms",
    )
    with simulate(TREE) as fabric, watch(fabric, *flags) as exporter:
        exporter.wait_until_all_have_run()
        with keep_playing(fabric, LOADS, wait_at_the_adapters):
            yield exporter


def replace(path, text):
    path.with_suffix(".new").write_text(text)
    path.with_suffix(".new").rename(path)


def test_own_traffic_is_a_note_until_it_holds_up_another_job(tmp_path):
    jobs = tmp_path / "jobs"
    replace(jobs, "7 node[0003,0004,0009]\n8 node[0005-0008]\n")
    with incast(jobs) as exporter:
        root = root_when(exporter, lambda root: root["harm"] == "own_traffic")
        assert (sorted(root["held_hosts"]), root["actionable"]) == (["node0003", "node0004"], False)
        report = check_when(exporter, "congestion_root", "own traffic of job 7")
        assert "congestion_root" not in report.problems
        scrape = exporter.scrape_when(
            lambda scrape: scrape.get("congestion_root_info", harm="own_traffic", actionable="false")
            and scrape.get("job_held_by_root_seconds_total", job_id="7", root_port=str(ROOT.number)),
            "the job's time held up",
        )
        assert scrape.value("job_held_seconds_total", job_id="7") > 0
        assert_promtool_accepts(scrape)

        replace(jobs, "9 node[0003,0009]\n10 node0004\n")
        report = check_when(exporter, "congestion_root", "holds up another's")
        assert report.status == "warning"
        exporter.scrape_when(
            lambda scrape: {s.labels["job_id"] for s in scrape.samples("congestion_root_held_job")}
            == {s.labels["job_id"] for s in scrape.samples("job_held_seconds_total")}
            == {"9", "10"},
            "the series of the new jobs alone",
        )


def test_top_puts_a_jobs_throttled_adapters_first_and_marks_only_them(tmp_path):
    jobs = tmp_path / "jobs"
    replace(jobs, "7 node[0001-0008]\n")
    with incast(jobs) as exporter:

        def rows():
            table = run_ibscope(tmp_path, "top", "--count=1", "--job=7", f"--url={exporter.url}").stdout
            return table.partition("NOTES\n")[2].splitlines()

        found = eventually(exporter, rows, lambda rows: rows and "its peers" in rows[1], "marked adapters")
    assert sorted(row.split()[0] for row in found[:2]) == ["node0003", "node0004"]
    assert len(found) == 16 and all(row.endswith("  job 7") for row in found[2:])
