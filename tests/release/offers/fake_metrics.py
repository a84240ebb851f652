"""The metrics of the collectors on the fake devices, which have much that ibsim lacks.

They are read from the golden scrapes, which the unit tests keep equal to the collectors' output.
"""

from support import REPOSITORY

from lab.scrape import Scrape
from offers.metrics import facts_of

# Queries and alerts select by these labels' values.
_LABELS_WITH_FIXED_VALUES = "cause", "class", "counter", "finding", "method", "reason", "result", "state"


def observe():
    facts = set()
    for path in (REPOSITORY / "tests/golden").rglob("*.prom"):
        scrape = Scrape(path.read_text())
        facts |= facts_of(scrape.text)
        facts |= {
            f'{name}{{{label}="{sample.labels[label]}"}}'
            for name in scrape.names
            for sample in scrape.samples(name)
            for label in _LABELS_WITH_FIXED_VALUES
            if label in sample.labels
        }
    return facts
