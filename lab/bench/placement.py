"""Keeps a process on a processor of its own."""

import os
from contextlib import contextmanager, suppress
from typing import Iterator, Sequence


@contextmanager
def apart(alone: int, others: Sequence[int]) -> Iterator[None]:
    """Takes process ids, and two processors or more. Children that start meanwhile stay with their parent."""
    processors = os.sched_getaffinity(0)
    reserved = {min(processors)}
    try:
        _confine(alone, reserved)
        for pid in others:
            _confine(pid, processors - reserved)
        yield
    finally:
        for pid in alone, *others:
            _confine(pid, processors)


def _confine(pid: int, processors: set[int]) -> None:
    for thread in os.listdir(f"/proc/{pid}/task"):
        with suppress(ProcessLookupError):
            os.sched_setaffinity(int(thread), processors)
