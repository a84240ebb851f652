"""Writes what this tree offers to records/VERSION/. `./run record-release VERSION` builds and runs it.

A record is never rewritten, since the tests hold every later tree to it. offers/ says what the lines mean.
"""

import re
import sys
from pathlib import Path

from offers import KINDS, lost

RECORDS = Path(__file__).resolve().with_name("records")


def read(path):
    return set(path.read_text().splitlines())


def record(folder):
    if folder.exists():
        raise SystemExit(f"{folder} exists, and a release's record is never rewritten")
    observed = {kind: module.observe() for kind, module in KINDS.items()}
    for kind, facts in observed.items():
        if not facts:
            raise SystemExit(f"{kind}: nothing was observed")
        # A second look catches a flag that needs an example value, and a fact that comes and goes.
        if unsteady := lost(kind, facts):
            raise SystemExit("\n".join([f"{kind}: these did not hold when tried again:", *sorted(unsteady)]))
    folder.mkdir(parents=True)
    for kind, facts in observed.items():
        (folder / f"{kind}.txt").write_text("".join(f"{fact}\n" for fact in sorted(facts)))
        print(f"{len(facts):5} {kind}")


if __name__ == "__main__":
    if len(sys.argv) != 2 or not re.fullmatch(r"\d+\.\d+\.\d+", sys.argv[1]):
        raise SystemExit("Usage: ./run record-release VERSION, such as 0.2.0")
    record(RECORDS / sys.argv[1])
