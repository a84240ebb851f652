"""The commands of ./run, and the arguments of those that it hands to the lab."""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from support import REPOSITORY

_LAB_COMMANDS = "demo", "bench", "soak"
_UNKNOWN_FLAG = "--no-such-flag"
_DISPATCHED = 42


def _run(*command):
    return subprocess.run(command, cwd=REPOSITORY, capture_output=True, text=True)


def _is_dispatched(command):
    """Each command begins by installing packages. In this copy of ./run that ends it, so nothing is built."""
    with tempfile.TemporaryDirectory() as name:
        scripts = shutil.copytree(REPOSITORY / "scripts", Path(name, "scripts"))
        with (scripts / "packages.sh").open("a") as packages:
            packages.write(f"install_packages() {{ exit {_DISPATCHED}; }}\n")
        return _run("bash", shutil.copy(REPOSITORY / "run", name), command).returncode == _DISPATCHED


def holds(fact):
    command, *arguments = fact.split()[1:]
    if not arguments:
        return _is_dispatched(command)
    # argparse lists all that it does not know, so the others were accepted if it lists only this one.
    refusal = _run(sys.executable, "-m", "lab", command, *arguments, _UNKNOWN_FLAG).stderr
    return refusal.endswith(f"unrecognized arguments: {_UNKNOWN_FLAG}\n")


def observe():
    commands = re.findall(r"(?m)^  ([a-z-]+) ", _run(REPOSITORY / "run", "help").stdout)
    facts = {f"./run {command}" for command in commands}
    for command in _LAB_COMMANDS:
        help_text = _run(sys.executable, "-m", "lab", command, "--help").stdout
        flags = [f"{flag}=10" for flag in re.findall(r"(?m)^  (--[a-z-]+) \S", help_text)]
        positional = help_text.partition("positional arguments:")[2].partition("options:")[0]
        parts = re.findall(r"(?<!\()\b([a-z]+):\s", positional)
        facts |= {f"./run {command} {argument}" for argument in flags + parts}
    return facts
