"""Components as one system of differential equations, for model exchange.

The start is the assembly's own. After it nothing changes but the time, the states, the inputs and the parameters, and
`derive` runs on a copy, so a solver's trials leave no trace. It visits the members in an order in which every output
is evaluated after what it depends on.
"""

import math
from typing import NamedTuple

from fmu_components.assembly.component import (
    STATUSES,
    Assembly,
    AssemblyData,
    initialize_member,
    step_member,
)
from fmu_components.core.component import OK, Component
from fmu_components.core.declaration import Struct
from fmu_components.core.kernel import external, kernel
from fmu_components.network.program import run_program
from fmu_components.network.stepping import TIME

NO_FORM = -1
RATE_NOT_FINITE = 2
_initialize_assembly = Assembly.initialize


@external
def derive_member(kind: int, state: list[float], model: list[float]) -> int:
    """The `derive` kernel of the library's member number `kind`."""
    return 0


class Visit(NamedTuple):
    member: int
    derives: int
    """0 if the outputs of motion, which a continuous form's `step` sets, are enough."""


class StatePlace(Struct):
    member: int
    slot: int
    rate_slot: int
    offset: float
    """What the importer sees is the member's state plus this."""


class WatchedInput(Struct):
    """As model_exchange.h keeps it."""

    slot: float
    last: float
    rest: float
    is_at_rest: float


class ContinuousData(Struct):
    assembly: AssemblyData
    forms: list[int]
    """For each member, the kind of its continuous form, or `NO_FORM`."""
    visits: list[Visit]
    visits_for_rates: int
    """The visits after these serve only the outputs."""
    places: list[StatePlace]
    outputs: list[int]
    """The bus indices of the FMU's own."""


class ContinuousAssembly(Component):
    """Several components in continuous time. The fields before `assembly` are the `Continuum` of model_exchange.h."""

    start_time: float
    completed_time: float
    elapsed: float
    wants_outputs: bool
    states: list[float]
    rates: list[float]
    nominals: list[float]
    indicators: list[float]
    inputs: list[WatchedInput]
    event_times: list[float]
    assembly: Assembly

    @kernel
    def initialize(self, m: ContinuousData) -> int:
        blocks = self.assembly.states
        status = _initialize_assembly(self.assembly, m.assembly)
        if status != OK:
            return status
        for form, member, block in zip(m.forms, m.assembly.members, blocks):
            if form != NO_FORM:
                initialize_member(form, block, m.assembly.models[member.model])
        for index, place in enumerate(m.places):
            self.states[index] = blocks[place.member][place.slot] + place.offset
        return OK

    @kernel
    def step(self, m: ContinuousData, dt: float) -> int:
        """The importer's solver takes the steps."""
        return OK

    @kernel
    def derive(self, m: ContinuousData) -> int:
        network, blocks, bus = m.assembly.network, self.assembly.states, self.assembly.bus_state.bus
        for setting, value in zip(m.assembly.settings, self.assembly.parameters):
            blocks[setting.member][setting.slot] = value
        bus[TIME] = network.start + self.elapsed
        for place, state in zip(m.places, self.states):
            blocks[place.member][place.slot] = state - place.offset
        for number in range(len(m.visits) if self.wants_outputs else m.visits_for_rates):
            status = _visit(self, m, m.visits[number])
            if status != OK:
                return (m.visits[number].member + 1) * STATUSES + status
        for index, place in enumerate(m.places):
            self.rates[index] = blocks[place.member][place.rate_slot]
            if not math.isfinite(self.rates[index]):
                return RATE_NOT_FINITE
        if self.wants_outputs:
            for entry in network.entries:
                run_program(entry.program, network.tables, bus)
            run_program(network.watch, network.tables, bus)
            for bus_index in m.outputs:
                if not math.isfinite(bus[bus_index]):
                    return -1 - bus_index
        return OK


@kernel
def _visit(d: ContinuousAssembly, m: ContinuousData, visit: Visit) -> int:
    network, member, form = m.assembly.network, m.assembly.members[visit.member], m.forms[visit.member]
    entry, model = network.entries[visit.member], m.assembly.models[member.model]
    block, bus = d.assembly.states[visit.member], d.assembly.bus_state.bus
    run_program(entry.program, network.tables, bus)
    for slot, source in zip(member.inputs, entry.sources):
        block[slot] = bus[source]
    status = OK if form == NO_FORM else step_member(form, block, model, d.elapsed)
    if status == OK and visit.derives:
        status = derive_member(member.kind if form == NO_FORM else form, block, model)
    for position, slot in enumerate(member.outputs):
        bus[entry.first_output + position] = block[slot]
    return status
