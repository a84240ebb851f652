"""What the shipped rule files hold."""

import yaml

from lab.rules import shipped_rules

GROUPS = {path.name: yaml.safe_load(path.read_text())["groups"] for path in shipped_rules()}
RULES = {name: [rule for group in groups for rule in group["rules"]] for name, groups in GROUPS.items()}
ALERTS = {rule["alert"]: rule for rules in RULES.values() for rule in rules if "alert" in rule}
