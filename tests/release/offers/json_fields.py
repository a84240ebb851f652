"""The path and the type of each field in the API's answers and in `check --json`."""

import json

from support import run_ibscope
from test_commands import run_on

from offers.scene import busy_exporter

_TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "number", float: "number"}


def fields_of(value, path):
    """Yields each path, and again with its type unless it is null. A field that was null may gain a type."""
    if not path.endswith("[]"):
        yield path
    if value is not None:
        yield f"{path}: {_TYPES[type(value)]}"
    if isinstance(value, dict):
        for key, member in value.items():
            yield from fields_of(member, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from fields_of(item, f"{path}[]")


def _answer_when(exporter, route, condition):
    def attempt():
        answer = json.loads(exporter.get(f"/api/v1/{route}").body)
        return "error" not in answer and condition(answer) and answer

    return exporter.wait_until(attempt, f"the staged answer of {route}")


def _root_with(exporter, condition):
    return _answer_when(exporter, "congestion", lambda answer: any(map(condition, answer["roots"])))


def _has_switches_and_a_job_as_victims(root):
    held = root["held_hosts"] and any(job["held_ratio"] for job in root["held_jobs"] or [])
    return (
        held
        and root["jobs"]
        and root["victim_count"] == 3
        and any(victim["jobs"] for victim in root["victims"])
    )


def _api_answers(scene):
    """An empty list shows no fields, so each list is filled by a fault of its own."""
    exporter = scene.exporter
    with scene.slow_receiver():
        yield "congestion", _root_with(exporter, _has_switches_and_a_job_as_victims)
    with scene.credit_loop():
        yield "congestion", _root_with(exporter, lambda root: root["evidence"]["loop"])
    with scene.stall_before_the_stuck_counter():
        yield "congestion", _root_with(exporter, lambda root: root["evidence"]["blind_ports"])
    for route in "ports?with_totals=true", "topology", "search?text=node", "check?skip=qos", "absent":
        yield route.partition("?")[0], json.loads(exporter.get(f"/api/v1/{route}").body)
    # Local rates take two readings.
    yield "ports?scope=local", _answer_when(exporter, "ports?scope=local", lambda it: it["interval_seconds"])


def observe():
    check = "check", "--json", "--skip=qos"
    with busy_exporter() as scene:
        answers = [(f"/api/v1/{route}", answer) for route, answer in _api_answers(scene)]
        remote = run_ibscope(scene.exporter.directory, *check, f"--url={scene.exporter.url}")
        answers.append(("check --json --url", json.loads(remote.stdout)))
        answers.append(("check --json", json.loads(run_on(scene.fabric, *check).stdout)))
    return {fact for source, answer in answers for fact in fields_of(answer, f"{source} $")}
