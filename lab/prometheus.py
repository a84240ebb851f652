"""Runs a real Prometheus on loopback."""

import json
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Iterator, Mapping, NamedTuple, Sequence
from urllib.parse import urlencode

from lab import web
from lab.process import PATIENCE_SECONDS, LabError, Process, installed_program
from lab.scrape import Sample


class Target(NamedTuple):
    port: int
    labels: Mapping[str, str] = {}
    parameters: Mapping[str, str] = {}


class Alert(NamedTuple):
    labels: dict[str, str]
    annotations: dict[str, str]


class Prometheus(Process):
    """Made by `scrape_with_prometheus`."""

    def __init__(
        self, configuration: dict[str, object], directory: Path, port: int, more_flags: Sequence[str] = ()
    ) -> None:
        # JSON is valid YAML.
        (directory / "prometheus.yml").write_text(json.dumps(configuration))
        flags = [
            "--config.file=prometheus.yml",
            "--storage.tsdb.path=data",
            "--storage.tsdb.retention.time=6h",
            f"--web.listen-address={web.LOOPBACK}:{port}",
        ]
        super().__init__([installed_program("prometheus"), *flags, *more_flags], directory)
        self.port = port

    @property
    def url(self) -> str:
        return f"http://{web.LOOPBACK}:{self.port}"

    def graph_url(self, *expressions: str) -> str:
        parameters: dict[str, str] = {}
        for index, expression in enumerate(expressions):
            parameters |= {f"g{index}.expr": expression, f"g{index}.tab": "0", f"g{index}.range_input": "5m"}
        return f"{self.url}/classic/graph?{urlencode(parameters)}"

    def wait_until_ready(self) -> None:
        self.port = int(self.wait_for_log(rf'"Listening on" address={web.LOOPBACK}:(\d+)\D')[1])
        self.wait_until(lambda: web.request(self.port, "/-/ready").status == 200, "/-/ready")

    def query(self, expression: str) -> list[Sample]:
        return query(self.port, expression)

    def wait_for(self, expression: str, timeout: float = PATIENCE_SECONDS) -> list[Sample]:
        """The first result that is not empty."""
        return self.wait_until(lambda: self.query(expression), f"a result of {expression}", timeout)


def ask(port: int, route: str) -> Any:
    """The `data` of a route under /api/v1/."""
    return json.loads(web.request(port, f"/api/v1/{route}").body)["data"]


def rules(port: int) -> list[dict[str, Any]]:
    """Every loaded rule, with its `health`, `lastError` and `evaluationTime`."""
    groups = ask(port, "rules")["groups"]
    return [rule for group in groups for rule in group["rules"]]


def firing_alerts(port: int) -> list[Alert]:
    alerts = ask(port, "alerts")["alerts"]
    return [Alert(alert["labels"], alert["annotations"]) for alert in alerts if alert["state"] == "firing"]


def query(port: int, expression: str) -> list[Sample]:
    """The present value of an expression that gives an instant vector."""
    answer = json.loads(web.request(port, f"/api/v1/query?{urlencode({'query': expression})}").body)
    if answer["status"] != "success":
        raise LabError(f"Prometheus refused {expression}: {answer['error']}")
    return [Sample(row["metric"], float(row["value"][1])) for row in answer["data"]["result"]]


def _scrape_config(index: int, target: Target) -> dict[str, object]:
    """One for each target, because URL parameters belong to a scrape configuration."""
    return {
        "job_name": f"target-{index}",
        "params": {name: [value] for name, value in target.parameters.items()},
        "static_configs": [
            {"targets": [f"{web.LOOPBACK}:{target.port}"], "labels": {"job": "ibscope", **target.labels}}
        ],
    }


@contextmanager
def scrape_with_prometheus(
    targets: Sequence[int | Target],
    directory: Path,
    *,
    interval_seconds: float = 1,
    rule_files: Sequence[Path] = (),
    alertmanager_ports: Sequence[int] = (),
    port: int = 0,
) -> Iterator[Prometheus]:
    """A number is an exporter's port. Rule groups with no interval of their own run as often as scrapes."""
    interval = f"{round(interval_seconds * 1000)}ms"
    alertmanagers = [f"{web.LOOPBACK}:{number}" for number in alertmanager_ports]
    configuration: dict[str, object] = {
        "global": {"scrape_interval": interval, "scrape_timeout": interval, "evaluation_interval": interval},
        "rule_files": [str(path.resolve()) for path in rule_files],
        "alerting": {"alertmanagers": [{"static_configs": [{"targets": alertmanagers}]}]},
        "scrape_configs": [
            _scrape_config(index, Target(target) if isinstance(target, int) else target)
            for index, target in enumerate(targets)
        ],
    }
    with Prometheus(configuration, directory, port) as prometheus:
        prometheus.wait_until_ready()
        yield prometheus
