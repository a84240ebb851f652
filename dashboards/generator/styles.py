"""How values look. Nothing is green: what is well has the colour of text, and what is unknown says so."""

from dataclasses import dataclass, field, replace

from .links import Json

PLAIN, WARNING, BAD, UNKNOWN = "text", "orange", "red", "purple"


@dataclass(frozen=True)
class Style:
    unit: str = "none"
    decimals: int | None = None
    # From which value on each colour applies.
    colours: dict[float, str] = field(default_factory=dict)
    base_colour: str = PLAIN
    words: dict[str, str] = field(default_factory=dict)
    # What stands for no value.
    missing: str = "unknown"

    def config(self) -> Json:
        config: Json = {"unit": self.unit}
        if self.decimals is not None:
            config["decimals"] = self.decimals
        if self.colours:
            config["thresholds"] = self.thresholds()
        if self.words:
            words = {value: {"text": text} for value, text in self.words.items()}
            config["mappings"] = [{"type": "value", "options": words}]
        return config

    def thresholds(self) -> Json:
        steps = [{"color": colour, "value": start} for start, colour in self.colours.items()]
        return {"mode": "absolute", "steps": [{"color": self.base_colour, "value": None}, *steps]}


def yes_or_no(yes: str, no: str) -> Style:
    return Style(colours={1: PLAIN}, base_colour=BAD, words={"1": yes, "0": no})


def when_missing(style: Style, text: str) -> Style:
    return replace(style, missing=text)


COUNT = Style(decimals=0)
WARNINGS = Style(decimals=0, colours={1: WARNING})
FAULTS = Style(decimals=0, colours={1: BAD})
RATE = Style("Bps")
PER_SECOND = Style("cps")
PER_MINUTE = Style("cpm")
SECONDS = Style("s")
SHARE = Style("percentunit", 0)
AGE = Style("s", 0, {60: WARNING, 300: BAD})
# 5% and 85% are where the diagnosis takes a port to be stalled and busy, by default.
STALL_SHARE = Style("percentunit", 1, {0.05: WARNING, 0.25: BAD})
BUSY_SHARE = Style("percentunit", 0, {0.85: "blue"})
WHOLE_SHARE = Style("percentunit", 1, {1: PLAIN}, WARNING)
# Darker with each step, so that it reads without colour vision.
HEAT = Style(
    "percentunit", 0, {0.05: "#fee391", 0.15: "#fe9929", 0.3: "#cc4c02", 0.5: "#7f2704"}, "transparent"
)
UP = yes_or_no("up", "DOWN")
