"""Holding the steps to the wall clock."""

from fmu_components.core.declaration import Struct
from fmu_components.core.kernel import kernel
from orchestrator.master.shared import clock_ns, sleep_ns

POLICIES = ("catch_up", "drop", "stop")
CATCH_UP, DROP, STOP_LATE = range(3)
_WAKING = 250_000
"""In ns: how long before its deadline a sleeping loop wakes."""


class Pace(Struct):
    """Times are in ns."""

    paced: bool
    policy: int
    tolerance: int
    """The lateness that `STOP_LATE` lets pass."""
    warm_up: int
    """The steps before the clock starts."""
    sleeps: bool
    """With real-time priority the wait must leave the processor now and then, or Linux takes it away for 50 ms."""
    origin: int
    dropped: int
    latest: int
    """The most by which a step has missed its deadline."""


@kernel
def lateness(pace: Pace, tick: int, step: float, began: int, now: int) -> int:
    """Of the step that has just ended; negative if it is early. Unpaced, it had one macro step from when it `began`."""
    if not pace.paced:
        return now - began - int(1e9 * step)
    if tick < pace.warm_up:
        pace.origin = now
        return 0
    late = now - pace.origin - int(1e9 * step * (tick + 1 - pace.warm_up))
    pace.latest = max(pace.latest, late)
    if late > 0 and pace.policy == DROP:
        pace.origin += late
        pace.dropped += late
    return late


@kernel
def must_stop(pace: Pace, late: int) -> bool:
    return pace.paced and pace.policy == STOP_LATE and late > pace.tolerance


@kernel
def wait(pace: Pace, now: int, late: int) -> int:
    """Until the deadline. Returns the time."""
    deadline = now - late
    while pace.paced and now < deadline:
        if pace.sleeps and deadline - now > 2 * _WAKING:
            sleep_ns(min(deadline - now - _WAKING, 100_000_000))
        now = clock_ns()
    return now
