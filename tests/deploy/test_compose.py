"""The compose file is resolved by Docker Compose, which needs no engine for that, and its parts are tried."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from deployed import DEPLOY, GRAFANA_FILES, RULE_FILES, as_process, assert_sweeps

from lab.machine import run
from lab.process import built_program

REQUIRED = {"UMAD_GID": "321", "GRAFANA_PASSWORD": "chosen"}


def resolve(variables):
    compose = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    files = ["--env-file", os.devnull, "--file", DEPLOY / "compose/compose.yml"]
    environment = {"PATH": os.environ["PATH"], "HOME": str(Path.home()), **variables}
    command = [*compose, *files, "config", "--format=json"]
    return subprocess.run(command, env=environment, capture_output=True, text=True)


@pytest.fixture(scope="module")
def services():
    result = resolve(REQUIRED | {"IBSCOPE_ARGS": "--collector.details --log.level=info"})
    assert (result.returncode, result.stderr) == (0, "")
    return json.loads(result.stdout)["services"]


def files_of(service, root):
    """Lays out under `root` what the container would find mounted."""
    for volume in service["volumes"]:
        if volume["type"] == "bind":
            assert volume["read_only"]
            link = root / volume["target"].lstrip("/")
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(Path(volume["source"]).resolve(strict=True))
    return root


@pytest.mark.parametrize("name", REQUIRED)
def test_there_is_no_default_password_or_group(name):
    result = resolve(REQUIRED | {name: ""})
    assert result.returncode != 0 and name in result.stderr


def test_ports_are_on_loopback_and_images_are_pinned(services):
    assert services.keys() == {"ibscope", "prometheus", "alertmanager", "grafana"}
    for service in services.values():
        assert [port["host_ip"] for port in service["ports"]] == ["127.0.0.1"]
        assert "build" in service or re.search(r":v?\d+\.\d+\.\d+$", service["image"])
        assert service["cap_drop"] == ["ALL"] and not service.get("privileged")


def test_ibscope_sweeps_with_its_arguments(services, fabric, tmp_path):
    service = services["ibscope"]
    assert service["group_add"] == ["321"] and "--collector.details" in service["command"]
    for volume in service["volumes"]:
        (tmp_path / volume["target"].lstrip("/")).mkdir(parents=True)
    command = built_program("ibscope"), *(flag.replace("=/", f"={tmp_path}/") for flag in service["command"])
    assert_sweeps(fabric, as_process(command, tmp_path, fabric.client_environment()), tmp_path / "web")
    assert (tmp_path / "var/lib/ibscope/state.json").exists()


def test_prometheus_finds_the_rules_and_the_other_services(services, tmp_path):
    path = files_of(services["prometheus"], tmp_path) / "etc/prometheus/prometheus.yml"
    assert f"{len(RULE_FILES)} rule files found" in run("promtool", "check", "config", path)
    config = yaml.safe_load(path.read_text())
    sections = config["scrape_configs"] + config["alerting"]["alertmanagers"]
    assert [section["static_configs"][0]["targets"] for section in sections] == [
        [f"{name}:{services[name]['ports'][0]['target']}"] for name in ("ibscope", "alertmanager")
    ]


def test_alertmanager_accepts_its_configuration(services, tmp_path):
    path = files_of(services["alertmanager"], tmp_path) / "etc/alertmanager/alertmanager.yml"
    assert re.search(r"[1-9]\d* inhibit rules", run("amtool", "check-config", path))


def test_grafana_finds_the_dashboards_and_prometheus(services, tmp_path):
    provisioning = files_of(services["grafana"], tmp_path) / "etc/grafana/provisioning"
    (provider,) = yaml.safe_load((provisioning / "dashboards/ibscope.yml").read_text())["providers"]
    found = (tmp_path / provider["options"]["path"].lstrip("/")).glob("*.json")
    assert sorted(path.resolve() for path in found) == GRAFANA_FILES != []
    (source,) = yaml.safe_load((provisioning / "datasources/prometheus.yml").read_text())["datasources"]
    assert source["url"] == f"http://prometheus:{services['prometheus']['ports'][0]['target']}"
