"""Everything that a release offered is still offered. Additions are free."""

import pytest
from offers import KINDS, lost
from record import RECORDS, read


@pytest.mark.parametrize("kind", KINDS)
def test_nothing_that_was_released_has_gone(kind):
    releases = {path.parent.name: read(path) for path in RECORDS.glob(f"*/{kind}.txt")}
    assert releases and all(releases.values())
    gone = lost(kind, set().union(*releases.values()))
    lines = [f"{version}: {fact}" for version, facts in releases.items() for fact in sorted(facts & gone)]
    assert not lines, "\n".join(["These were released, and have gone or changed:", *lines])


def test_every_record_is_checked():
    assert {path.name for path in RECORDS.glob("*/*")} == {f"{kind}.txt" for kind in KINDS}
