"""Runs the collectors on the fake transport, which has latency and 64-bit counters, and any size."""

import json
import subprocess
import tempfile
from typing import NamedTuple

from lab.process import LabError, built_program


class Sizing(NamedTuple):
    """Of the last of several sweeps. Processor times are in seconds, and include the fake devices'."""

    lids: int
    ports: int
    mads: int
    simulated_seconds: float
    topology_cpu: float
    sweep_cpu: float
    diagnosis_cpu: float
    scrape_cpu: float
    series: int
    text_bytes: int
    gzip_bytes: int
    peak_bytes: int  # Beyond what the fake fabric takes.


def measure(pods: int, switch_ports: int) -> Sizing:
    with tempfile.TemporaryDirectory(prefix="ibscope-lab-") as directory:
        command = [built_program("fake_sizing"), str(pods), str(switch_ports), f"{directory}/state.json"]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise LabError(f"fake_sizing ended with status {result.returncode}:\n{result.stderr[-2000:]}")
    return Sizing(**json.loads(result.stdout))
