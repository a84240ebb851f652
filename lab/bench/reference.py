"""Builds the revision that this tree is compared with, and tells whether two builds were made alike."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from lab.process import LabError, installed_program

CHECKOUT = Path(__file__).resolve().parents[2]

_CACHE = "CMakeCache.txt"
_SETTINGS = (
    "CMAKE_BUILD_TYPE",
    "CMAKE_CXX_COMPILER",
    "CMAKE_CXX_FLAGS",
    "CMAKE_UNITY_BUILD",
    "IBSCOPE_SANITIZE",
)


def build_revision(revision: str, checkout: Path = CHECKOUT) -> Path:
    """Returns build-against/COMMIT, which keeps the binary for the next run. The work tree is left alone."""
    git = installed_program("git"), "-C", str(checkout)
    lookup = [*git, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}"]
    commit = subprocess.run(lookup, capture_output=True, text=True, check=False).stdout.strip()
    if not commit:
        raise LabError(f"git knows no revision {revision!r} in {checkout}")
    kept = checkout / "build-against" / commit[:12]
    if (kept / "ibscope").is_file():
        return kept

    print(f"Building {revision} for {kept}", flush=True)
    environment = dict(os.environ)
    if (civetweb := checkout / "build-civetweb").is_dir():
        environment.setdefault("IBSCOPE_CIVETWEB_SOURCE", str(civetweb))
    with tempfile.TemporaryDirectory(prefix="ibscope-lab-") as name:
        source = Path(name)
        try:
            archive = subprocess.run([*git, "archive", commit], stdout=subprocess.PIPE, check=True).stdout
            subprocess.run(["tar", "-x"], input=archive, cwd=source, check=True)
            subprocess.run([source / "run", "build"], cwd=source, env=environment, check=True)
            kept.mkdir(parents=True, exist_ok=True)
            shutil.copy(source / "build" / _CACHE, kept)
            # The binary marks the build as complete, so it must not appear half copied.
            Path(shutil.copy(source / "build/ibscope", kept / "partial")).rename(kept / "ibscope")
        except (OSError, subprocess.CalledProcessError) as error:
            raise LabError(f"could not build {revision}: {error}") from None
    return kept


def rules_of(revision: str, directory: Path, checkout: Path = CHECKOUT) -> list[Path]:
    """Writes that revision's rule files under `directory`."""
    command = [installed_program("git"), "-C", str(checkout), "archive", "--end-of-options", revision]
    try:
        archive = subprocess.run([*command, "dashboards"], stdout=subprocess.PIPE, check=True).stdout
        subprocess.run(["tar", "-x"], input=archive, cwd=directory, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise LabError(f"could not read the rules of {revision}: {error}") from None
    return sorted(directory.glob("dashboards/*-rules.yml"))


def differing_settings(ours: Path, reference: Path) -> list[str]:
    """Names the CMake settings that would move the ratios by themselves. A bare binary shows none."""
    if not ((ours / _CACHE).is_file() and (reference / _CACHE).is_file()):
        return []
    one, other = _settings(ours), _settings(reference)
    return [name for name in _SETTINGS if one.get(name, "") != other.get(name, "")]


def _settings(build: Path) -> dict[str, str]:
    return dict(re.findall(r"(?m)^(\w+):\w+=(.*)$", (build / _CACHE).read_text()))
