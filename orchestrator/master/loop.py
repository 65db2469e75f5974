"""The master loop, compiled like a component: it times the steps of the network, records and paces them.

Each step adds one row to the ring.
"""

from fmu_components.core.component import OK
from fmu_components.core.declaration import Struct
from fmu_components.core.kernel import external, kernel
from fmu_components.network.stepping import Link, Network, Traffic, advance, settle
from orchestrator.master.slave import Slave, exchange

INTERRUPTED = -3
WRITTEN, READ, STOP, ACTIVE = range(4)
"""The ring's counters: rows written, rows read, a request to stop, and the index of the FMU being called, or -1."""
TIMING_COLUMNS = ("step", "overrun")
"""These follow the signals in a row, and are followed by the time of each FMU."""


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
def nap() -> None:
    """Sleep for about a millisecond."""


class Bound(Struct):
    """A limit on the size of a signal."""

    place: int
    limit: float


class Rest(Struct):
    """Stop once a speed has been large, and then all have stayed small for `ticks`. Off if `ticks` is 0."""

    speeds: list[Bound]
    ticks: int
    has_moved: bool
    quiet: int


class Loop(Struct):
    network: Network
    traffic: Traffic
    ticks: int
    paced: bool
    rest: Rest
    stops: list[int]
    bounds: list[Bound]
    """Past any of these the run ends."""
    slaves: list[Slave]
    recorded: list[int]
    now: int
    """When the last FMU returned."""


class Ring(Struct):
    counters: list[int]
    capacity: int
    width: int
    rows: list[float]


@kernel
def _timed_exchange(owner: tuple[Loop, Ring], index: int, link: Link, traffic: Traffic, stage: int) -> int:
    loop, ring = owner
    slave = loop.slaves[index]
    publish(ring.counters, ACTIVE, index)
    status = exchange(slave, link, traffic, stage)
    before, loop.now = loop.now, clock_ns()
    slave.seconds = 1e-9 * (loop.now - before)
    return status


@kernel
def start(loop: Loop, ring: Ring) -> int:
    return settle(loop.network, loop.traffic, _timed_exchange, (loop, ring))


@kernel
def _record_signals(loop: Loop, ring: Ring, row: int) -> int:
    """Returns the place in the ring after the row's signals, or -1 if told to stop while the ring was full."""
    while row - observe(ring.counters, READ) >= ring.capacity:
        if observe(ring.counters, STOP):
            return -1
        nap()
    start = row % ring.capacity * ring.width
    for column, source in enumerate(loop.recorded):
        ring.rows[start + column] = loop.traffic.bus[source]
    return start + len(loop.recorded)


@kernel
def _has_come_to_rest(rest: Rest, bus: list[float]) -> bool:
    if rest.ticks == 0:
        return False
    size = 0.0
    for speed in rest.speeds:
        size = max(size, abs(bus[speed.place]) / speed.limit)
    rest.has_moved |= size > 2.0
    rest.quiet = rest.quiet + 1 if size < 1.0 else 0
    return rest.has_moved and rest.quiet >= rest.ticks


@kernel
def _is_stopped(loop: Loop) -> bool:
    stopped = False
    for place in loop.stops:
        stopped |= loop.traffic.bus[place] != 0.0
    for bound in loop.bounds:
        stopped |= abs(loop.traffic.bus[bound.place]) > bound.limit
    return stopped


@kernel
def run(loop: Loop, ring: Ring) -> int:
    """Row 0 is the start. Paced, step k ends at an absolute deadline, so a late step is caught up; the wait spins."""
    _record_signals(loop, ring, 0)
    publish(ring.counters, WRITTEN, 1)
    origin = began = clock_ns()
    step = loop.network.step
    for tick in range(loop.ticks):
        loop.now = began
        status = advance(loop.network, loop.traffic, tick, _timed_exchange, (loop, ring))
        if status != OK:
            return status
        publish(ring.counters, ACTIVE, -1)
        timing = _record_signals(loop, ring, tick + 1)
        if timing < 0:
            return INTERRUPTED
        for index, slave in enumerate(loop.slaves):
            ring.rows[timing + len(TIMING_COLUMNS) + index] = slave.seconds
            slave.seconds = 0.0

        now = clock_ns()
        deadline = origin + int(1e9 * step * (tick + 1)) if loop.paced else began + int(1e9 * step)
        ring.rows[timing], ring.rows[timing + 1] = 1e-9 * (now - began), 1.0 if now > deadline else 0.0
        publish(ring.counters, WRITTEN, tick + 2)
        while loop.paced and now < deadline:
            now = clock_ns()
        began = now
        if observe(ring.counters, STOP):
            return INTERRUPTED
        if _has_come_to_rest(loop.rest, loop.traffic.bus) or _is_stopped(loop):
            break
    return OK
