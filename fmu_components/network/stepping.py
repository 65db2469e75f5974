"""The common start and the macro step of FMUs that exchange values over one bus.

Each macro step visits the FMUs in a fixed order (Gauss-Seidel): work out the inputs, set them, step, get the outputs.
A slower FMU's outputs may wait for the macro step in which its own step ends. Time is counted in ticks.

How an FMU is called is left to the owner, which passes a kernel

    exchange(owner, index, entry, bus_state, stage) -> status

that takes `bus_state.inputs` to FMU `index` and brings its outputs to the bus.
"""

import math
from typing import Any

from fmu_components.core.component import OK
from fmu_components.core.declaration import Struct
from fmu_components.core.kernel import kernel
from fmu_components.core.table import Knot
from fmu_components.network.program import Instruction, run_program

TIME = 0
"""The bus index of the time at which the step begins."""
READING_OUTPUTS, INITIALIZATION_ITERATION, STEPPING = range(3)
"""The stages of an exchange: only get; set and get in initialization mode; set, step and get."""
NOT_FINITE = -2
MAX_PASSES = 200
_TOLERANCE = 1e-7
_ROUNDING = 1e-4
"""A change that is left below this is taken for rounding, as in a side force near 0 on a wheel that carries tonnes."""


class ScheduleEntry(Struct):
    """One FMU's part of the schedule. It is due once in `every` ticks, and then takes `substeps` steps of `step`."""

    every: int = 1
    substeps: int = 1
    step: float
    delay: int
    """The ticks from its step until its outputs are read."""
    program: list[Instruction]
    after: list[Instruction]
    """Overwrites outputs."""
    sources: list[int]
    first_output: int
    output_count: int


class Network(Struct):
    start: float
    step: float
    entries: list[ScheduleEntry]
    tables: list[list[Knot]]
    watch: list[Instruction]
    """Runs once all have been visited."""
    triggers: list[Instruction]
    """Likewise, but only after a step."""


class BusState(Struct):
    bus: list[float]
    earlier: list[float]
    inputs: list[float]
    faulty_index: int
    """The bus index of a value that is not finite or, after `settle`, that still changes. `TIME` if none does."""


@kernel
def is_withheld(entry: ScheduleEntry, stage: int) -> bool:
    """Whether this exchange leaves out the get."""
    return entry.delay != 0 and stage == STEPPING


@kernel
def gather_inputs(m: Network, d: BusState, entry: ScheduleEntry) -> int:
    """Into `d.inputs`. It gives the same again as long as the signals that it reads stay the same."""
    bus, inputs = d.bus, d.inputs
    if len(entry.program):
        run_program(entry.program, m.tables, bus)
        for source in entry.sources:
            if not math.isfinite(bus[source]):
                d.faulty_index = source
                return NOT_FINITE
    for position, source in enumerate(entry.sources):
        inputs[position] = bus[source]
    return OK


@kernel
def _visit(m: Network, d: BusState, index: int, stage: int, exchange: Any, owner: Any) -> int:
    entry = m.entries[index]
    if stage != READING_OUTPUTS and gather_inputs(m, d, entry) != OK:
        return NOT_FINITE
    status: int = exchange(owner, index, entry, d, stage)
    if status != OK or is_withheld(entry, stage):
        return status
    if len(entry.after):
        run_program(entry.after, m.tables, d.bus)
    outputs, faults = range(entry.first_output, entry.first_output + entry.output_count), 0
    for bus_index in outputs:  # without a branch, so that it runs in vector registers
        faults += not abs(d.bus[bus_index]) < math.inf
    if faults:
        for bus_index in outputs:
            if not math.isfinite(d.bus[bus_index]):
                d.faulty_index = bus_index
                return NOT_FINITE
    return OK


@kernel
def _time_at(m: Network, tick: int) -> float:
    return m.start + math.floor(tick * m.step * 1e12 + 0.5) / 1e12  # so that ticks meet a table's corners


@kernel
def _visit_all(m: Network, d: BusState, tick: int, stage: int, exchange: Any, owner: Any) -> int:
    d.bus[TIME] = _time_at(m, tick)
    for index, entry in enumerate(m.entries):
        phase = 0 if entry.every == 1 else tick % entry.every
        if phase in (0, entry.delay):
            status = _visit(m, d, index, READING_OUTPUTS if phase else stage, exchange, owner)
            if status != OK:
                return status
    if len(m.watch) + len(m.triggers):
        d.bus[TIME] = _time_at(m, tick + 1 if stage == STEPPING else tick)
        run_program(m.watch, m.tables, d.bus)
        if stage == STEPPING:
            run_program(m.triggers, m.tables, d.bus)
    return OK


@kernel
def settle(m: Network, d: BusState, exchange: Any, owner: Any) -> int:
    """Pass values round the ports, in stepping order, until they stop changing."""
    worst = 0.0
    for count in range(MAX_PASSES):
        status = _visit_all(m, d, 0, INITIALIZATION_ITERATION if count else READING_OUTPUTS, exchange, owner)
        if status != OK:
            return status
        d.faulty_index, worst = TIME, _TOLERANCE
        for bus_index, value in enumerate(d.bus):
            change = abs(value - d.earlier[bus_index]) / (1.0 + abs(value))
            if change > worst:
                d.faulty_index, worst = bus_index, change
            d.earlier[bus_index] = value
        if count and d.faulty_index == TIME:
            break
    if worst < _ROUNDING:
        d.faulty_index = TIME
    return OK


@kernel
def read_outputs(m: Network, d: BusState, exchange: Any, owner: Any) -> int:
    """At the start."""
    return _visit_all(m, d, 0, READING_OUTPUTS, exchange, owner)


@kernel
def advance(m: Network, d: BusState, tick: int, exchange: Any, owner: Any) -> int:
    return _visit_all(m, d, tick, STEPPING, exchange, owner)
