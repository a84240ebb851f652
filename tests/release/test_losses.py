"""Each kind of check notices a loss, and lets an addition pass."""

import shutil

import pytest
import record
from offers import dashboards, fake_metrics, lost, run_commands
from offers.json_fields import fields_of
from offers.metrics import facts_of
from support import REPOSITORY

import lab.rules


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize(
    "kind, true, false",
    [
        ("flags", "ibscope --once", "ibscope --twice"),
        ("flags", "ibscope --compat=treydock", "ibscope --compat=other"),
        ("flags", "ibscope --fabric.sl=4", "ibscope --fabric.sl=16"),
        ("flags", "ibscope top --help", "ibscope bottom --help"),
        ("flags", "ibscope top --sort=hot", "ibscope top --sort=cold"),
        ("flags", "ibscope check --json", "ibscope top --json"),
        ("flags", "ibscope check --fabric.sl=4", "ibscope check --fabric.vl=4"),
        ("flags", "ibscope check --log.level=info", "ibscope check --state.file=x"),
        ("run-commands", "./run test", "./run taste"),
        ("run-commands", "./run bench small", "./run bench tiny"),
        ("run-commands", "./run soak --walks=10", "./run soak --strolls=10"),
        ("lab-names", "lab.exporter", "lab.importer"),
        ("lab-names", "lab.fabric:Fabric.lid_of", "lab.fabric:Fabric.gid_of"),
        ("routes", "GET /-/ready -> 200 text/plain", "GET /-/ready -> 204 text/plain"),
        ("exit-codes", "ibscope check (no subnet manager) -> 2", "ibscope check (no subnet manager) -> 1"),
    ],
)
def test_only_the_false_fact_is_lost(kind, true, false):
    assert lost(kind, {true, false}) == {false}


def test_a_command_that_is_only_in_the_usage_is_lost(tmp_path, monkeypatch):
    shutil.copytree(REPOSITORY / "scripts", tmp_path / "scripts")
    shutil.copy(REPOSITORY / "run", tmp_path)
    edit(tmp_path / "run", "\n  fuzz)", "\n  buzz)")
    monkeypatch.setattr(run_commands, "REPOSITORY", tmp_path)
    assert lost("run-commands", {"./run fuzz", "./run lint"}) == {"./run fuzz"}


def test_renamed_rules_and_dashboards_are_lost(tmp_path, monkeypatch):
    copy = shutil.copytree(lab.rules.DASHBOARDS, tmp_path / "dashboards")
    monkeypatch.setattr(lab.rules, "DASHBOARDS", copy)
    monkeypatch.setattr(dashboards, "DASHBOARDS", copy)
    alert, rule = "InfinibandCongestionRoot", "job_id:infiniband_hosts:count"
    rules, uids = {f"alert {alert}", f"record {rule}"}, {"ibscope-qos", "ibscope-port"}
    assert not lost("rules", rules) and not lost("dashboards", uids)
    edit(copy / "congestion-alert-rules.yml", alert, "Other")
    edit(copy / "job-rules.yml", rule, "other")
    edit(copy / "grafana/ibscope-qos.json", '"ibscope-qos"', '"other"')
    assert (lost("rules", rules), lost("dashboards", uids)) == (rules, {"ibscope-qos"})


def test_a_label_value_that_leaves_the_golden_scrapes_is_lost(tmp_path, monkeypatch):
    golden = shutil.copytree(REPOSITORY / "tests/golden", tmp_path / "tests/golden")
    monkeypatch.setattr(fake_metrics, "REPOSITORY", tmp_path)
    recorded = fake_metrics.observe()
    edit(golden / "congestion.prom", "slow_receiver", "other")
    assert 'infiniband_congestion_root{cause="slow_receiver"}' in lost("metrics-on-fake-devices", recorded)


@pytest.mark.parametrize(
    "now, gone",
    [
        ('# TYPE a gauge\na{x="1",y="2"} 1\n# TYPE b gauge\nb 1', set()),
        ('# TYPE a counter\na{x="1"} 1', {"a gauge"}),
        ('# TYPE a gauge\na{y="1"} 1', {"a{x}"}),
        ('# TYPE b gauge\nb{x="1"} 1', {"a gauge", "a{x}"}),
    ],
    ids=["additions", "type", "label", "name"],
)
def test_what_a_change_to_a_metric_loses(now, gone):
    assert facts_of('# TYPE a gauge\na{x="1"} 1') - facts_of(now) == gone


@pytest.mark.parametrize(
    "now, gone",
    [
        ({"list": [{"id": "1", "new": 1}], "unknown": 0.5}, set()),
        ({"list": [{"id": 1}], "unknown": None}, {"$.list[].id: string"}),
        ({"list": [{}], "unknown": None}, {"$.list[].id", "$.list[].id: string"}),
        ({"list": [{"id": "1"}]}, {"$.unknown"}),
    ],
    ids=["additions", "type", "nested field", "null field"],
)
def test_what_a_change_to_an_answer_loses(now, gone):
    assert set(fields_of({"list": [{"id": "1"}], "unknown": None}, "$")) - set(fields_of(now, "$")) == gone


def test_a_record_is_written_once(tmp_path, monkeypatch):
    monkeypatch.setattr(record, "KINDS", {"dashboards": dashboards})
    record.record(tmp_path / "9.0.0")
    assert "ibscope-overview" in record.read(tmp_path / "9.0.0/dashboards.txt")
    with pytest.raises(SystemExit, match="never rewritten"):
        record.record(tmp_path / "9.0.0")
