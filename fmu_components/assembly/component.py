"""Components stepped by the master's own schedule, inside one FMU.

Each member's state block lies inside the assembly's, so saving and resetting stay copies. The assembly's inputs and
outputs are values on its bus.
"""

import math
from typing import NamedTuple

from fmu_components.assembly.suppliers import SupplierData, exchange_with_supplier, read_supplier
from fmu_components.core.component import OK, Component
from fmu_components.core.declaration import Struct
from fmu_components.core.kernel import external, kernel
from fmu_components.network.stepping import (
    NOT_FINITE,
    READING_OUTPUTS,
    STEPPING,
    TIME,
    BusState,
    Network,
    ScheduleEntry,
    advance,
    is_withheld,
    read_outputs,
    settle,
)

STATUSES = 1 << 32
"""Member i's status s is the assembly's (i + 1) STATUSES + s. A bus value b that is not finite is -1 - b."""
TOO_LONG = 1
PASS_THROUGH = -1
"""The kind of a member without kernels, whose outputs are its inputs."""
SUPPLIER = -2
"""The kind of a supplier's FMU. Its `model` is its number among the suppliers."""
_ROUNDING = 1e-6
"""In inner steps."""
_MOST_TICKS = 1e9


@external
def initialize_member(kind: int, state: list[float], model: list[float]) -> int:
    """The `initialize` kernel of the library's member number `kind`."""
    return 0


@external
def step_member(kind: int, state: list[float], model: list[float], dt: float) -> int:
    """Its `step` kernel."""
    return 0


class MemberData(Struct):
    """The lists hold slots of the member's state, in the order of its schedule entry's sources and outputs."""

    kind: int
    model: int
    start: list[float]
    inputs: list[int]
    outputs: list[int]


class ParameterTarget(NamedTuple):
    """Where a parameter of the assembly goes."""

    member: int
    slot: int


class AssemblyData(Struct):
    suppliers: list[SupplierData]
    network: Network
    members: list[MemberData]
    models: list[list[float]]
    """Members with the same data share it."""
    settings: list[ParameterTarget]


class Assembly(Component):
    """Several components and the schedule that couples them."""

    suppliers: int
    """The address of their instances. suppliers.c sets it, and a saved state does not hold it."""
    bus_state: BusState
    parameters: list[float]
    states: list[list[float]]
    has_settled: bool
    has_begun: bool
    tick: int
    owed: float
    """The share of an inner step by which the members lag the importer's time."""

    @kernel
    def initialize(self, m: AssemblyData) -> int:
        """Always from the members' start values, so the result does not depend on how often the importer asks."""
        for member, state in zip(m.members, self.states):
            for slot, value in enumerate(member.start):
                state[slot] = value
        _pass_parameters(self, m)
        self.has_settled = False
        status = settle(m.network, self.bus_state, _exchange, (self, m))
        self.has_settled = True
        return _explained(self, status)

    @kernel
    def step(self, m: AssemblyData, dt: float) -> int:
        """With suppliers, initialization ends with a step of 0, since leaving that mode may change their outputs."""
        if len(m.suppliers) and not self.has_begun:
            self.has_begun = True
            return _explained(self, read_outputs(m.network, self.bus_state, _exchange, (self, m)))
        owed = self.owed + dt / m.network.step
        if owed > _MOST_TICKS:
            return TOO_LONG
        ticks = math.floor(owed + _ROUNDING)
        self.owed = owed - ticks
        _pass_parameters(self, m)
        for _ in range(ticks):
            status = advance(m.network, self.bus_state, self.tick, _exchange, (self, m))
            if status != OK:
                return _explained(self, status)
            self.tick += 1
        return OK


@kernel
def _explained(d: Assembly, status: int) -> int:
    return -1 - d.bus_state.faulty_index if status == NOT_FINITE else status


@kernel
def _pass_parameters(d: Assembly, m: AssemblyData) -> None:
    for setting, value in zip(m.settings, d.parameters):
        d.states[setting.member][setting.slot] = value


@kernel
def _exchange_with_supplier(d: Assembly, number: int, parameters: list[float], entry: ScheduleEntry, stage: int) -> int:
    bus, inputs, status = d.bus_state.bus, d.bus_state.inputs, OK
    if stage != READING_OUTPUTS or not d.has_settled:
        status = exchange_with_supplier(
            d.suppliers, number, stage, parameters, inputs, bus[TIME], entry.step, entry.substeps
        )
    if status != OK or is_withheld(entry, stage):
        return status
    return read_supplier(d.suppliers, number, bus, entry.first_output)


@kernel
def _exchange(
    owner: tuple[Assembly, AssemblyData], index: int, entry: ScheduleEntry, bus_state: BusState, stage: int
) -> int:
    d, m = owner
    member, state = m.members[index], d.states[index]
    if member.kind == SUPPLIER:
        status = _exchange_with_supplier(d, member.model, state, entry, stage)
        return OK if status == OK else (index + 1) * STATUSES + status
    if stage != READING_OUTPUTS:
        for slot, value in zip(member.inputs, bus_state.inputs):
            state[slot] = value
    is_only_read = stage == READING_OUTPUTS and d.has_settled
    if member.kind != PASS_THROUGH and not is_only_read:
        model = m.models[member.model]
        for _ in range(entry.substeps if stage == STEPPING else 1):
            if stage == STEPPING:
                status = step_member(member.kind, state, model, entry.step)
            else:
                status = initialize_member(member.kind, state, model)
            if status != OK:
                return (index + 1) * STATUSES + status
    if not is_withheld(entry, stage):
        for position, slot in enumerate(member.outputs):
            bus_state.bus[entry.first_output + position] = state[slot]
    return OK
