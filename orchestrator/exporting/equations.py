"""From an assembly for co-simulation to one for model exchange: its states, derivatives and dependencies."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import fmu_components.assembly
from fmu_components.assembly.component import Assembly, AssemblyData
from fmu_components.assembly.continuous import (
    NO_FORM,
    RATE_NOT_FINITE,
    ContinuousAssembly,
    ContinuousData,
    StatePlace,
    WatchedInput,
)
from fmu_components.continuous_forms import ContinuousForm, nominal_of
from fmu_components.core.declaration import Declared
from fmu_components.core.layout import Block, Variable, items_at, offsets, pack, variables
from fmu_components.export.blueprint import Blueprint
from fmu_components.export.native import Library, component_kernels
from fmu_components.export.unconnected import Fallback
from fmu_components.network.program import TABLE
from fmu_components.network.stepping import TIME, BusState, Network
from orchestrator.exporting.feedthrough import Feedthrough, Known, Member, operands_of
from orchestrator.exporting.whole import plain_name

_OFFSET = 3.0
"""In nominal values. Solvers perturb a state in proportion to its size, and near 0 by less than the rounding."""
_INDICATOR = "inputs_at_rest"
_INDICATOR_DECLARED = Declared(1.0, "1", "Event indicator: negative once an input that was at rest has moved", "local")
_STEP_ERRORS = (".energy.error", ".energy.exchanged")
"""Outputs that measure the error of co-simulation."""


def _states_of(form: ContinuousForm, own: list[Variable]) -> list[tuple[Variable, Variable]]:
    named = {each.name: each for each in own}
    rates = (each for each in own if each.state and not re.fullmatch(form.replaced_states, each.state))
    return [(named[rate.state], rate) for rate in rates]


def _members(data: AssemblyData, forms: dict[str, ContinuousForm]) -> Iterator[Member]:
    for (name, form), member, entry in zip(forms.items(), data.members, data.network.entries, strict=True):
        own = variables(form.prepared.component, pack(form.prepared.component))
        names = {each.slot: each.name for each in own}
        inputs = {names[slot]: source for slot, source in zip(member.inputs, entry.sources)}
        outputs = {names[slot]: entry.first_output + place for place, slot in enumerate(member.outputs)}
        yield Member(name, form, inputs, outputs, _states_of(form, own), entry)


def _library(stepped: Library, data: ContinuousData, members: list[Member]) -> Library:
    """A member with a continuous form still starts by the kernel of its component, which joins the library here."""
    kinds = list(stepped.members)
    for member, member_data in zip(members, data.assembly.members):
        data.forms.append(member_data.kind if member.form.has_kernels else NO_FORM)
        if member.form.has_kernels:
            kernels = component_kernels(type(member.form.prepared.component).__bases__[0])
            if kernels not in kinds:
                kinds.append(kernels)
            member_data.kind = kinds.index(kernels)
    glue = Path(fmu_components.assembly.__file__).with_name("derive.c")
    return replace(
        stepped,
        kernels=component_kernels(ContinuousAssembly),
        c_files=(*stepped.c_files, glue),
        members=tuple(kinds),
        component=ContinuousAssembly,
        defines=("MODEL_EXCHANGE",),
    )


def _state_variable(member: Member, state: Variable, offset: float, slot: int) -> Variable:
    name = f"{member.name}.{state.name}" if member.name else state.name
    unit, description = state.declared.unit, state.declared.description
    if offset:
        name, description = f"shifted.{name}", f"{description}; plus {offset:g}"
    return Variable(plain_name(name), slot, "local", 0.0, Declared(0.0, unit, description, "local"))


def _bus_slot(block: Block, assembly: int) -> int:
    return items_at(block, assembly + offsets(Assembly)["bus_state"] + offsets(BusState)["bus"])[0]


def _moved(fallback: Fallback, distance: int) -> Fallback:
    slots = {name: getattr(fallback, name) for name in ("target", "source", "gate")}
    moved = {name: slot + distance for name, slot in slots.items() if slot is not None}
    return fallback._replace(input=replace(fallback.input, slot=fallback.input.slot + distance), **moved)


def _event_times(network: Network, bus: list[float], members: list[Member]) -> list[float]:
    """From the start, where a table against time leaves a level stretch."""
    programs = (step for entry in network.entries for step in entry.program)
    timed = (step for step in programs if step.operation == TABLE and step.a == TIME)
    tables = [(network.start, network.tables[int(bus[step.b])]) for step in timed]
    tables += [(0.0, table) for member in members for table in member.form.time_tables]
    times = set()
    for start, knots in tables:
        for before, knot, after in zip([*knots[:1], *knots], knots, knots[1:]):
            if before.y == knot.y != after.y:
                times.add(knot.x - start)
    return sorted(times)


def _with_states(component: ContinuousAssembly, data: ContinuousData, members: list[Member]) -> None:
    for number, member in enumerate(members):
        for state, rate in member.states:
            nominal = nominal_of(state) if member.form.is_built_in else 1.0
            offset = _OFFSET * nominal if member.form.is_built_in else 0.0
            data.places.append(StatePlace(member=number, slot=state.slot, rate_slot=rate.slot, offset=offset))
            component.states.append(state.start + offset)
            component.rates.append(0.0)
            component.nominals.append(nominal)


def continuous_blueprint(stepped: Blueprint, forms: dict[str, ContinuousForm]) -> Blueprint:
    """`stepped` is an assembly of the components of these forms. The only member of one alone has an empty name."""
    assembly, assembly_data = stepped.prepared.component, stepped.prepared.data
    assert isinstance(assembly, Assembly)
    assert isinstance(assembly_data, AssemblyData)
    members = list(_members(assembly_data, forms))
    feedthrough = Feedthrough(members)
    data = ContinuousData(assembly=assembly_data, visits=feedthrough.visits)
    data.visits_for_rates = feedthrough.visits_for_rates
    event_times = _event_times(assembly_data.network, assembly.bus_state.bus, members)
    component = ContinuousAssembly(assembly=assembly, event_times=event_times)
    _with_states(component, data, members)
    if component.states:
        component.inputs = [WatchedInput() for each in stepped.variables if each.causality == "input"]
        component.indicators = [1.0] if component.inputs else []
    block, fields = pack(component), offsets(ContinuousAssembly)

    bus_slot = _bus_slot(block, fields["assembly"])
    distance = bus_slot - _bus_slot(stepped.start, 0)
    kept = (each for each in stepped.variables if not each.name.endswith(_STEP_ERRORS))
    shown = [replace(each, slot=each.slot + distance) for each in kept]
    inputs = [each for each in shown if each.causality == "input"]
    for watched, variable in zip(component.inputs, inputs):
        watched.slot = variable.slot
    outputs = {each.name: each.slot - bus_slot for each in shown if each.causality == "output"}
    data.outputs = list(outputs.values())
    names: dict[Known, str] = {each.slot - bus_slot: each.name for each in inputs}
    network = assembly_data.network
    formulas = operands_of([*(step for entry in network.entries for step in entry.program), *network.watch])
    knowns = {
        name: frozenset[Known]().union(*map(feedthrough.of_signal, formulas.get(bus_index, {bus_index})))
        for name, bus_index in outputs.items()
    }

    first_state, first_rate, indicator = (items_at(block, fields[key])[0] for key in ("states", "rates", "indicators"))
    if component.indicators:
        shown.append(Variable(_INDICATOR, indicator, "local", 1.0, _INDICATOR_DECLARED))
        knowns[_INDICATOR] = frozenset(names)
    states = [(number, *pair) for number, member in enumerate(members) for pair in member.states]
    nominals = {}
    for index, (number, state, rate) in enumerate(states):
        variable = _state_variable(members[number], state, data.places[index].offset, first_state + index)
        rate_name = f"der({variable.name})"
        shown += [variable, Variable(rate_name, first_rate + index, "local", 0.0, rate.declared, variable.name)]
        names[number, state.name], nominals[variable.name] = variable.name, component.nominals[index]
        knowns[rate_name] = feedthrough.of_rate(number, rate.name)

    failures = stepped.prepared.failures | {RATE_NOT_FINITE: "a derivative is not finite"}
    return replace(
        stepped,
        prepared=replace(stepped.prepared, component=component, data=data, failures=failures),
        start=pack(component),
        variables=shown,
        library=_library(stepped.library, data, members),
        fallbacks=[_moved(each, distance) for each in stepped.fallbacks if not each.waits],
        dependencies={name: [names[known] for known in each if known in names] for name, each in knowns.items()},
        nominals=nominals,
        event_indicators=[_INDICATOR] if component.indicators else [],
    )
