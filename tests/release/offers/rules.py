"""The names of the recording rules and alerts, and of the files that a Prometheus configuration lists."""

import yaml

from lab.rules import shipped_rules


def observe():
    facts = set()
    for path in shipped_rules():
        facts.add(f"file {path.name}")
        for group in yaml.safe_load(path.read_text())["groups"]:
            for rule in group["rules"]:
                facts |= {f"{kind} {rule[kind]}" for kind in ("alert", "record") if kind in rule}
    return facts
