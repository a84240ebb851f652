"""test_*.py run with the other tests. trial_*.py need root and compile: ./run test-install runs them."""

import os
import tempfile
from pathlib import Path

import pytest

from lab.machine import bootstrap

pytest.register_assert_rewrite("deployed")


def open_directory():
    """Unlike pytest's own, other users can enter it."""
    with tempfile.TemporaryDirectory(prefix="ibscope-install-") as name:
        Path(name).chmod(0o755)
        yield Path(name)


scratch = pytest.fixture(open_directory, name="scratch")
session_scratch = pytest.fixture(open_directory, scope="session", name="session_scratch")


@pytest.fixture(scope="session")
def clean_root(session_scratch):
    """Never change it."""
    if existing := os.environ.get("IBSCOPE_CLEAN_ROOT"):
        return Path(existing)
    bootstrap(session_scratch / "clean")
    return session_scratch / "clean"
