"""What the stepping process shares with its parent, and the clock. loop.c holds the functions."""

from fmu_components.core.declaration import Struct
from fmu_components.core.kernel import external

WRITTEN, READ, STOP, ACTIVE, FRAMES, CHANGES, CHANGES_READ = COUNTERS = range(7)
"""Rows written and read, a request to stop, the index of the FMU being called or -1, frames written, and changes of
live controls written and read."""
INTERRUPTED, BACKLOG, OVERRUN, UNANSWERED, PAUSED = -3, -4, -5, -6, -7
"""Statuses of the loop."""
CHANGE_WIDTH = 3
"""A change is a tick, the index of a control and its new target."""


class Queue(Struct):
    """Row n is at n modulo the capacity."""

    capacity: int
    width: int
    values: list[float]


class Ring(Struct):
    counters: list[int]
    rows: Queue
    frames: Queue
    """It spans more time than `rows`, so it has room when that has."""
    changes: Queue
    mailbox: list[float]
    """The targets that the parent asks for."""


@external
def publish(counters: list[int], index: int, value: int) -> None:
    """Store a counter, after all earlier writes."""


@external
def observe(counters: list[int], index: int) -> int:
    """Load a counter that another process writes."""
    return 0


@external
def clock_ns() -> int:
    """A monotonic clock."""
    return 0


@external
def clock_cycles() -> int:
    """A counter that is quicker to read than the clock. Its rate is unknown, and between cores it may jump."""
    return 0


@external
def sleep_ns(duration: int) -> None:
    """For less than a second."""
