"""Where the captures of real clusters are. They are not part of the repository."""

import os
from pathlib import Path

SELENE = "ibnetdiscover/selene-compute.topo"


def captures_directory() -> Path:
    return Path(os.environ.get("IBSCOPE_CAPTURES", Path(__file__).resolve().parents[2] / "shared/data"))
