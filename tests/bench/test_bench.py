"""That the benchmark measures what it says. No speed is asserted."""

import os

import pytest

from lab.bench import crowd, fake, ingest, physical, report, timings
from lab.bench.bed import prepare
from lab.fat_tree import benchmark_fabric, large_fabric, two_level
from lab.topology import Kind


@pytest.fixture(scope="module")
def bed():
    with prepare(two_level(hosts=8, leaves=2, spines=2), sweep_interval_seconds=1) as prepared:
        yield prepared


@pytest.mark.parametrize(
    "tree, size", [(benchmark_fabric, (966, 186, 4460)), (large_fabric, (8000, 1000, 48000))]
)
def test_the_fabrics_have_their_stated_sizes(tree, size):
    tree = tree()
    assert (len(tree.hosts), len(tree.of_kind(Kind.SWITCH)), len(tree.peers)) == size


def test_a_round_compares_equal_work_on_all_ports(bed, capsys):
    measured = timings.measure(bed, round_count=1)
    assert measured.ports == 24
    assert all(seconds > 0 for each in measured.rounds + measured.rounds_apart for seconds in each)
    processors = os.sched_getaffinity(os.getppid())
    assert (len(measured.rounds), len(measured.rounds_apart)) == (1, int(len(processors) > 1))
    assert os.sched_getaffinity(0) == os.sched_getaffinity(bed.fabric.simulator.pid) == processors
    assert measured.series > 24 * 22 and measured.text_bytes > measured.gzip_bytes
    report.print_timings(measured)
    assert "ibscope sweep" in capsys.readouterr().out


def test_a_bare_loop_with_less_work_is_refused(bed, tmp_path):
    (tmp_path / "ports").write_text(bed.port_list.read_text().partition("\n")[2])
    with pytest.raises(timings.LabError, match="no comparison"):
        timings.measure(bed._replace(port_list=tmp_path / "ports"), round_count=1)


def test_a_target_can_be_missed(capsys):
    report.print_targets(
        [report.memory_target(crowd.Peaks(megabytes * 10**6, 1, 1, 1)) for megabytes in (150, 151)]
    )
    assert [line.split()[-1] for line in capsys.readouterr().out.splitlines()[-2:]] == ["met", "MISSED"]


def test_prometheus_is_measured_under_both_profiles(bed, capsys):
    measured = ingest.measure(bed, 6, ingest.setups(bed, revision=None))
    assert measured["full"].scraped_series - measured["lean"].scraped_series >= 24 * 19
    assert len(measured["lean"].groups) > 10 and measured["lean"].peak_bytes > 0
    report.print_needs(measured)
    assert "infiniband-jobs" in capsys.readouterr().out


def test_the_profiles_are_held_against_the_reference():
    def needs(peak_bytes, cores, seconds):
        return ingest.Needs(1, 1, 1, peak_bytes, cores, [ingest.RuleGroup("ports", 60, seconds)])

    measured = {ingest.REFERENCE: needs(900, 2, 30), "full": needs(800, 1, 18), "lean": needs(180, 0.2, 6)}
    ratios = [target.measured for target in report.prometheus_targets(measured)]
    assert ratios == pytest.approx([0.3, 0.1, 0, 0.2, 0.1, 0.6])


def test_the_cost_of_registers_is_counted_run_by_run(capsys):
    tree = two_level(hosts=4, leaves=1, spines=0)
    measured = physical.measure(tree, round_count=1, sweep_interval_seconds=0.1, run_interval_seconds=1)
    # GeneralInfo for each node, and then the module page for each port, linked or not.
    assert measured.costs["cables"].later_mads == 5 + 4 + 40 < measured.costs["cables"].first_mads
    physical.print_measured(measured)
    assert "With all three" in capsys.readouterr().out and physical.target(measured).measured > 0


def test_wide_counters_take_one_mad_a_port_on_the_fake_transport():
    sizing = fake.measure(pods=2, switch_ports=8)
    assert (sizing.lids, sizing.ports, sizing.mads) == (32 + 20, 192, 192)
    assert sizing.series > 192 * 22 and sizing.peak_bytes > 0
