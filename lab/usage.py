"""What a running process uses, as Linux counts it."""

import re
import time
from pathlib import Path


def status_of(pid: int) -> dict[str, int]:
    """The numbers in /proc/PID/status. Sizes are in KiB."""
    text = Path(f"/proc/{pid}/status").read_text(errors="replace")
    return {name: int(number) for name, number in re.findall(r"(?m)^(\w+):\s+(\d+)", text)}


def peak_bytes(pid: int) -> int:
    """The most resident memory so far, or 0 for a process that has ended."""
    try:
        return 1024 * status_of(pid).get("VmHWM", 0)
    except (FileNotFoundError, ProcessLookupError):
        return 0


def cpu_seconds(pid: int) -> float:
    # The id that clock_getcpuclockid() gives. /proc/PID/stat only counts hundredths of a second.
    return time.clock_gettime(~pid << 3 | 2)
