"""The master loop, compiled like a component.

Each macro step visits the FMUs in a fixed order (Gauss-Seidel): set the inputs, step, get the outputs. Time is counted
in ticks. The outputs of all FMUs lie side by side on one bus, and each step adds one row to the ring.
"""

import math
from pathlib import Path

from fmu_components.core.declaration import Struct
from fmu_components.core.kernel import external, kernel
from fmu_components.export.native import Library

COMPLETED, INTERRUPTED, FMU_ERROR, NOT_FINITE = range(4)
WRITTEN, READ, STOP, ACTIVE = range(4)
"""The ring's counters: rows written, rows read, a request to stop, and the index of the FMU being called, or -1."""
TIMING_COLUMNS = ("step", "overrun")
"""These follow the signals in a row, and are followed by the time of each FMU."""

_FMI2_WARNING = 1


@external
def call_transfer(function: int, instance: int, references: bytes, count: int, values: list[float], first: int) -> int:
    """fmi2SetReal or fmi2GetReal on `values[first:first + count]`."""
    return 0


@external
def call_do_step(function: int, instance: int, time: float, step: float) -> int:
    """fmi2DoStep."""
    return 0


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


class Slave(Struct):
    instance: int
    set_real: int
    do_step: int
    get_real: int
    every: int
    input_references: bytes
    sources: list[int]
    inputs: list[float]
    output_references: bytes
    first_output: int
    output_count: int
    seconds: float


class Rest(Struct):
    """Stop once a signal that has been large has stayed small for `ticks`. Off if `ticks` is 0."""

    signal: int
    threshold: float
    ticks: int
    has_moved: bool
    quiet: int


class Loop(Struct):
    step: float
    ticks: int
    paced: bool
    rest: Rest
    slaves: list[Slave]
    recorded: list[int]
    bus: list[float]


class Ring(Struct):
    counters: list[int]
    capacity: int
    width: int
    rows: list[float]


@kernel
def _step_slave(slave: Slave, bus: list[float], time: float, step: float) -> int:
    for index, source in enumerate(slave.sources):
        slave.inputs[index] = bus[source]
    instance, first, count = slave.instance, slave.first_output, slave.output_count
    if (
        call_transfer(slave.set_real, instance, slave.input_references, len(slave.inputs), slave.inputs, 0)
        > _FMI2_WARNING
        or call_do_step(slave.do_step, instance, time, slave.every * step) > _FMI2_WARNING
        or call_transfer(slave.get_real, instance, slave.output_references, count, bus, first) > _FMI2_WARNING
    ):
        return FMU_ERROR
    finite = True
    for index in range(first, first + count):
        finite &= math.isfinite(bus[index])
    return COMPLETED if finite else NOT_FINITE


@kernel
def _record_signals(loop: Loop, ring: Ring, row: int) -> int:
    """Returns the place in the ring after the row's signals, or -1 if told to stop while the ring was full."""
    while row - observe(ring.counters, READ) >= ring.capacity:
        if observe(ring.counters, STOP):
            return -1
        nap()
    start = row % ring.capacity * ring.width
    for column, source in enumerate(loop.recorded):
        ring.rows[start + column] = loop.bus[source]
    return start + len(loop.recorded)


@kernel
def _has_come_to_rest(rest: Rest, bus: list[float]) -> bool:
    if rest.ticks == 0:
        return False
    size = abs(bus[rest.signal])
    rest.has_moved |= size > 2.0 * rest.threshold
    rest.quiet = rest.quiet + 1 if size < rest.threshold else 0
    return rest.has_moved and rest.quiet >= rest.ticks


@kernel
def run(loop: Loop, ring: Ring) -> int:
    """Row 0 is the start. Paced, step k ends at an absolute deadline, so a late step is caught up; the wait spins."""
    _record_signals(loop, ring, 0)
    publish(ring.counters, WRITTEN, 1)
    origin = began = clock_ns()
    for tick in range(loop.ticks):
        now = began
        for index, slave in enumerate(loop.slaves):
            slave.seconds = 0.0
            if tick % slave.every == 0:
                publish(ring.counters, ACTIVE, index)
                outcome = _step_slave(slave, loop.bus, tick * loop.step, loop.step)
                if outcome != COMPLETED:
                    return outcome
                before, now = now, clock_ns()
                slave.seconds = 1e-9 * (now - before)
        publish(ring.counters, ACTIVE, -1)
        timing = _record_signals(loop, ring, tick + 1)
        if timing < 0:
            return INTERRUPTED
        for index, slave in enumerate(loop.slaves):
            ring.rows[timing + len(TIMING_COLUMNS) + index] = slave.seconds

        now = clock_ns()
        deadline = origin + int(1e9 * loop.step * (tick + 1)) if loop.paced else began + int(1e9 * loop.step)
        ring.rows[timing], ring.rows[timing + 1] = 1e-9 * (now - began), 1.0 if now > deadline else 0.0
        publish(ring.counters, WRITTEN, tick + 2)
        while loop.paced and now < deadline:
            now = clock_ns()
        began = now
        if observe(ring.counters, STOP):
            return INTERRUPTED
        if _has_come_to_rest(loop.rest, loop.bus):
            break
    return COMPLETED


LIBRARY = Library("master", {"jounce_loop": f"{__name__}:run"}, Path(__file__).with_suffix(".c"), Path(__file__).parent)
