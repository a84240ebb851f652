"""Opens a dashboard as Grafana would: variables, queries, and then Grafana's own code on the results."""

import json
import math
import re
import subprocess
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qs, urlencode, urlsplit

from lab import web
from lab.process import installed_program
from lab.rules import DASHBOARDS

BOARDS = {path.stem: json.loads(path.read_text()) for path in sorted(DASHBOARDS.glob("grafana/*.json"))}
ALL = "$__all"
STEPS = 100


def panels_of(board):
    return [panel for panel in board["panels"] if panel["type"] != "row"]


@contextmanager
def grafana_library():
    command = [installed_program("node"), Path(__file__).with_name("render.mjs")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as node:

        def ask(action, **request):
            print(json.dumps({"action": action, **request}), file=node.stdin, flush=True)
            line = node.stdout.readline()
            assert line, "render.mjs has ended; ./run test installs @grafana/data"
            answer = json.loads(line)
            assert "error" not in answer, answer["error"]
            return answer["result"]

        yield ask


class Cell(NamedTuple):
    text: str
    value: object
    link: str | None = None


class Viewer:
    """Looks at one Prometheus over a fixed time range, so that nothing changes between queries."""

    def __init__(self, library, port, start, end):
        self.library, self.port, self.start, self.end = library, port, start, end
        self._answers = {}

    def open(self, board, **variables):
        return Page(self, BOARDS[f"ibscope-{board}"], {name: [value] for name, value in variables.items()})

    def ask(self, path, **parameters):
        url = f"/api/v1/{path}?{urlencode(parameters)}"
        if url not in self._answers:
            answer = json.loads(web.request(self.port, url).body)
            assert answer["status"] == "success", (answer["error"], parameters)
            self._answers[url] = answer["data"]
        return self._answers[url]

    def instant(self, query):
        return self.ask("query", query=query, time=self.end, stats="all")

    def over_time(self, query):
        step = f"{math.floor(1000 * (self.end - self.start) / STEPS)}ms"
        start = round(self.end - STEPS * int(step[:-2]) / 1000, 3)
        return self.ask("query_range", query=query, start=start, end=self.end, step=step, stats="all")


class Page:
    def __init__(self, viewer, board, given):
        self.viewer, self.board = viewer, board
        self.choices, self.chosen, self._texts = {}, {}, {"__rate_interval": "1m", "__range": "3600s"}
        assert set(given) <= {variable["name"] for variable in board["templating"]["list"]}
        for variable in board["templating"]["list"]:
            self._settle(variable, given.get(variable["name"]))

    def _settle(self, variable, given):
        name = variable["name"]
        choices = self.choices[name] = self._choices(variable) if variable["type"] == "query" else {}
        chosen = self.chosen[name] = given or ([ALL] if variable.get("includeAll") else [*choices, ""][:1])
        if chosen == [ALL] and "allValue" in variable:
            self._texts[name] = variable["allValue"]
        elif variable.get("multi"):
            values = choices if chosen == [ALL] else chosen
            self._texts[name] = (
                "(" + "|".join(re.sub(r"[^\w:-]", r"\\\\\g<0>", value) for value in values) + ")"
            )
        else:
            self._texts[name] = chosen[0]

    def _choices(self, variable):
        """The text of each value."""
        query = self.fill(variable["query"])
        if match := re.fullmatch(r"label_values\((.+), (\w+)\)", query):
            period = {"start": self.viewer.start, "end": self.viewer.end, "match[]": match[1]}
            return {value: value for value in self.viewer.ask(f"label/{match[2]}/values", **period)}
        results = self.viewer.instant(re.fullmatch(r"query_result\((.+)\)", query)[1])["result"]
        # Grafana escapes nothing here.
        labels = [",".join(f'{name}="{value}"' for name, value in row["metric"].items()) for row in results]
        lines = [f"{{{text}}} 1 1700000000000" for text in labels]
        found = self.viewer.library("choices", pattern=variable["regex"], lines=lines)
        assert None not in found
        return {groups["value"]: groups.get("text", groups["value"]) for groups in found}

    def fill(self, query):
        return re.sub(r"\$([a-z_]+)", lambda variable: self._texts[variable[1]], query)

    def follow(self, link):
        def parameters(variable):
            return urlencode({f"var-{variable[1]}": self.chosen[variable[1]]}, doseq=True)

        url = urlsplit(
            re.sub(r"\$\{(\w+):queryparam\}", parameters, link).replace("${__url_time_range}&", "")
        )
        given = parse_qs(url.query, keep_blank_values=True, strict_parsing=True)
        board = BOARDS[url.path.removeprefix("/d/")]
        return Page(self.viewer, board, {name.removeprefix("var-"): values for name, values in given.items()})

    @cached_property
    def panels(self):
        return [Panel(self, panel) for panel in panels_of(self.board)]

    def panel(self, kind, title):
        (found,) = [panel for panel in self.panels if (panel.kind, panel.title) == (kind, title)]
        return found

    def table(self, title):
        return self.panel("table", title).rows

    def figures(self, title):
        """The text for each fabric."""
        return {fabric: cell.text for fabric, cell in self.panel("stat", title).lines}

    def node_graph(self):
        """Its frames, with the fields under their own names, which is how that panel finds them."""
        return [_rows(frame, "name") for frame in self.panel("nodeGraph", "Where traffic waits").frames]

    def events(self, name):
        (annotation,) = [each for each in self.board["annotations"]["list"] if each["name"] == name]
        return self.viewer.over_time(self.fill(annotation["expr"]))["result"]


class Panel:
    def __init__(self, page, settings):
        self.page, self.settings = page, settings
        self.kind, self.title = settings["type"], settings["title"]

    @cached_property
    def answers(self):
        viewer = self.page.viewer
        return [
            (viewer.instant if target.get("instant") else viewer.over_time)(self.page.fill(target["expr"]))
            for target in self.settings["targets"]
        ]

    @cached_property
    def frames(self):
        targets, frames = self.settings["targets"], []
        for target, answer in zip(targets, self.answers):
            if target.get("format") == "table":
                frames.append(_table_frame(target["refId"], answer["result"], is_alone=len(targets) == 1))
            else:
                frames += [_series_frame(target, series) for series in answer["result"]]
        return self.page.viewer.library("render", panel=self.settings, frames=frames)

    @property
    def rows(self):
        """Each has its visible cells by their headings."""
        assert len(self.frames) <= 1 or not any(field["cells"] for frame in self.frames for field in frame)
        return [row for frame in self.frames for row in _rows([f for f in frame if not f["hidden"]], "title")]

    @property
    def lines(self):
        """Each line's legend and last cell. Nodes can share a name, so legends can repeat."""
        if self.kind == "stat" and not self.frames:
            return [("", Cell(self.settings["fieldConfig"]["defaults"]["noValue"], None))]
        return [(values["title"].strip(), Cell(**values["cells"][-1])) for _, values in self.frames]


def _rows(fields, heading):
    columns = [[Cell(**cell) for cell in field["cells"]] for field in fields]
    return [dict(zip((field[heading] for field in fields), row)) for row in zip(*columns)]


def _field(name, kind, values, **more):
    return {"name": name, "type": kind, "values": values, "config": {}, **more}


def _table_frame(ref_id, results, is_alone):
    """The shape that Grafana's Prometheus data source gives to the table format."""
    if is_alone and not results:
        return {"refId": ref_id, "fields": [], "length": 0}
    labels = dict.fromkeys(label for row in results for label in row["metric"])
    fields = [
        _field("Time", "time", [1000 * row["value"][0] for row in results]),
        *(_field(label, "string", [row["metric"].get(label, "") for row in results]) for label in labels),
        _field("Value" if is_alone else f"Value #{ref_id}", "number", [row["value"][1] for row in results]),
    ]
    return {"refId": ref_id, "fields": fields, "length": len(results)}


def _series_frame(target, series):
    labels, points = series["metric"], series.get("values") or [series["value"]]
    legend = re.sub(r"\{\{(\w+)\}\}", lambda label: labels.get(label[1], ""), target["legendFormat"])
    config = {"displayNameFromDS": legend or " "}
    fields = [
        _field("Time", "time", [1000 * time for time, _ in points]),
        _field("Value", "number", [value for _, value in points], labels=labels, config=config),
    ]
    return {"refId": target["refId"], "fields": fields, "length": len(points)}
