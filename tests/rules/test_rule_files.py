"""The rules pass promtool, and none lacks its tests, its documentation or its metrics."""

import re
import subprocess

import pytest
import yaml
from rule_files import ALERTS, GROUPS, RULES
from support import REPOSITORY

from lab.alertmanager import CONFIGURATION
from lab.process import installed_program
from lab.rules import DASHBOARDS, seconds_in, shipped_rules
from lab.scrape import Scrape

PROMTOOL_TESTS = sorted((DASHBOARDS / "tests").glob("*.test.yml"))


def assert_succeeds(program, *arguments):
    result = subprocess.run([installed_program(program), *arguments], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def recorded_by(file):
    return {rule["record"] for rule in RULES[file] if "record" in rule}


def test_promtool_and_amtool_accept_the_files():
    assert_succeeds("promtool", "check", "rules", "--lint-fatal", *shipped_rules())
    assert_succeeds("amtool", "check-config", CONFIGURATION)


@pytest.mark.parametrize("path", PROMTOOL_TESTS, ids=lambda path: path.name)
def test_promtool_test_rules(path):
    assert_succeeds("promtool", "test", "rules", path)


def test_every_alert_is_shown_firing_and_silent():
    tests = [test for path in PROMTOOL_TESTS for test in yaml.safe_load(path.read_text())["tests"]]
    cases = [case for test in tests for case in test.get("alert_rule_test", [])]
    assert {case["alertname"] for case in cases if case["exp_alerts"]} == ALERTS.keys()
    assert {case["alertname"] for case in cases if not case["exp_alerts"]} == ALERTS.keys()


def test_every_alert_has_a_severity_and_a_runbook_entry_that_agrees():
    runbook = (REPOSITORY / "docs/runbook.md").read_text()
    entries = re.findall(
        r"^### (\w+)\n\n\*\*(Critical|Warning|Info)\*\*(?: after (\d+) (m|h))?", runbook, re.M
    )
    assert {name: (severity.lower(), wait + unit) for name, severity, wait, unit in entries} == {
        name: (rule["labels"]["severity"], rule.get("for", "")) for name, rule in ALERTS.items()
    }
    for name, rule in ALERTS.items():
        assert rule["annotations"].keys() - {"page"} == {"summary", "description", "runbook"}
        assert rule["annotations"]["runbook"].endswith(f"docs/runbook.md{{{{ end -}}}} #{name.lower()}")


def test_the_files_copies_of_the_shared_templates_agree():
    """A YAML anchor reaches only as far as its file."""
    names = "LinkDown", "LinkDropped", "PortStalled", "QosDrift"
    first, *others = [ALERTS[f"Infiniband{name}"] for name in names]
    for rule in others:
        assert rule["labels"] == first["labels"]
        assert rule["annotations"] | {"runbook": ""} == first["annotations"] | {"runbook": ""}
    local = ALERTS["InfinibandLocalLinkDown"]
    assert local["labels"]["switch"] == first["labels"]["switch"]
    assert local["annotations"]["page"] == first["annotations"]["page"]
    physical = ALERTS["InfinibandBitErrorsHigh"]
    assert physical["labels"] == first["labels"]
    for name in "description", "page":
        assert physical["annotations"][name] == first["annotations"][name]
    jobs = first["annotations"]["summary"].partition("{{ $hosts :=")[2]
    assert jobs and physical["annotations"]["summary"].endswith(jobs)


def test_an_alert_whose_summary_reads_says_gives_it_and_keeps_it_out_of_its_labels():
    for name, rule in ALERTS.items():
        assert ("$labels.says" in rule["annotations"]["summary"]) == ('"says"' in rule["expr"]), name
        assert '"says"' not in rule["expr"] or rule["labels"]["says"] == "", name


@pytest.mark.parametrize("file", RULES)
def test_a_file_reads_only_what_is_served_or_recorded_for_it(file):
    served = Scrape("".join(path.read_text() for path in (REPOSITORY / "tests/golden").glob("*.prom"))).names
    known = served | recorded_by(file)
    if file in ("congestion-alert-rules.yml", "graph-rules.yml", "tier-rules.yml"):
        known |= recorded_by("recording-rules.yml")
    if file in ("congestion-alert-rules.yml", "drop-rules.yml", "graph-rules.yml", "host-alert-rules.yml"):
        known |= recorded_by("link-alert-rules.yml")
    templates = [(rule.get("labels", {}) | rule.get("annotations", {})).values() for rule in RULES[file]]
    texts = [rule["expr"] for rule in RULES[file]] + [text for texts in templates for text in texts]
    used = {name for text in texts for name in re.findall(r"[\w:]*infiniband_[\w:]+", text)}
    assert used and used <= known


def test_the_files_can_be_joined_into_one():
    groups = [group["name"] for groups in GROUPS.values() for group in groups]
    names = [rule.get("record") or rule["alert"] for rules in RULES.values() for rule in rules]
    assert len(set(groups)) == len(groups)
    assert len(set(names)) == len(names)


def test_every_group_has_an_interval():
    assert [group["name"] for groups in GROUPS.values() for group in groups if "interval" not in group] == []


def test_a_group_runs_often_enough_for_its_rates_to_see_every_rise():
    """A window has only what was counted between its own scrapes, which may be 30 s apart."""
    windows = [
        (group["name"], seconds_in(window) - seconds_in(group["interval"]))
        for groups in GROUPS.values()
        for group in groups
        for rule in group["rules"]
        for window in re.findall(r"\b(?:rate|increase|delta)\([^()]*\[(\w+)\]", rule["expr"])
        + re.findall(r"(?<![\w:])port:\w+:(?:rate|increase)(\d+m)(?!\[)", rule["expr"])
    ]
    assert windows and {name for name, overlap in windows if overlap < 30} == set()
