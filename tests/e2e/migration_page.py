"""Reads the tables of docs/migration.md, so that tests can hold them against what is served."""

import re

from support import REPOSITORY

TEXT = (REPOSITORY / "docs/migration.md").read_text()


def _rows():
    for table in re.findall(r"(?m)(?:^\|.*\n)+", TEXT):
        header, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines())
        yield from (dict(zip(header, row, strict=True)) for row in rows)


ROWS = list(_rows())
PREFIXES = {row["Column"]: re.findall(r"`(\w+)`", row["Prefix"]) for row in ROWS if "Prefix" in row}


def selectors(row, column):
    """The full names in a cell, each with the labels that it selects."""
    return [
        (prefix + name, {label: value} if label else {})
        for name, label, value in re.findall(r'`(\w+)(?:\{(\w+)="(\w+)"\})?`', row.get(column, ""))
        for prefix in ([""] if "infiniband_" in name else PREFIXES[column])
    ]


def selector(row, column, prefix):
    (found,) = [(name, labels) for name, labels in selectors(row, column) if name.startswith(prefix)]
    return found


def names(column):
    return {name for row in ROWS for name, _ in selectors(row, column)}
