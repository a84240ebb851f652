"""The dashboards' uids, which bookmarks and links hold."""

import json

from lab.rules import DASHBOARDS


def observe():
    return {json.loads(path.read_text())["uid"] for path in (DASHBOARDS / "grafana").glob("*.json")}
