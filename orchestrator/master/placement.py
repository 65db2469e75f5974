"""Keeps the thread that records a run off the processor on which the run steps.

Linux may wake that thread on the stepping process's processor although another is idle, and a step then waits for
milliseconds. The stepping process is not pinned, so the system still spreads several runs over its processors.
"""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PROCESSOR = 36
"""Among the fields of /proc/PID/stat that follow the name."""


def processor_of(pid: int) -> int:
    """On which its main thread last ran."""
    return int(Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[_PROCESSOR])


def _threads() -> set[int]:
    return {int(each.name) for each in Path("/proc/self/task").glob("*")}


@contextmanager
def keeping_away_from(pid: int) -> Iterator[Callable[[], None]]:
    """Gives a function to call now and then, since that process may move. At the end the affinity is as it was."""
    if sys.platform != "linux":
        yield lambda: None
        return
    allowed, earlier_threads = os.sched_getaffinity(0), _threads()
    narrowed: list[set[int]] = []

    def move_away() -> None:
        with suppress(OSError, ValueError, IndexError):
            others = allowed - {processor_of(pid)}
            if others and others != os.sched_getaffinity(0):
                os.sched_setaffinity(0, others)
                if others not in narrowed:
                    narrowed.append(others)

    try:
        yield move_away
    finally:
        for thread in (0, *(_threads() - earlier_threads)):  # a new thread has inherited the narrow mask
            with suppress(OSError):
                if os.sched_getaffinity(thread) in narrowed:
                    os.sched_setaffinity(thread, allowed)
