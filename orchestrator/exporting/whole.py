"""Components and their schedule as one native FMU."""

import re
from collections.abc import Iterator
from pathlib import Path

import fmu_components.assembly
from fmu_components.assembly.component import STATUSES, TOO_LONG, Assembly, AssemblyData, MemberData, ParameterTarget
from fmu_components.core.component import Prepared, substeps
from fmu_components.core.declaration import Causality, Declared
from fmu_components.core.errors import InputError
from fmu_components.core.layout import Block, Variable, items_at, offsets, pack
from fmu_components.core.layout import variables as variables_of
from fmu_components.export.blueprint import Blueprint, blueprint_of
from fmu_components.export.kind import DEFAULT_KIND
from fmu_components.export.native import Kernels, Library, component_kernels, fmi_files
from fmu_components.export.terminals import Terminal, terminals_of
from fmu_components.network.stepping import BusState
from fmu_components.reading.options import option
from fmu_components.reading.units import parse_unit
from orchestrator.composition.fmus import is_native
from orchestrator.composition.system import System
from orchestrator.exporting.cutting import Cut, outside_signals
from orchestrator.exporting.unconnected import fallbacks_of
from orchestrator.master.fmu import InstanceVariable
from orchestrator.master.plan import SignalInfo
from orchestrator.wiring.expressions import signals_in
from orchestrator.wiring.schedule import Bus, wire


def plain_name(name: str) -> str:
    """As the FMI's structured names and MATLAB's identifiers allow."""
    return re.sub(r"(^|\.)(?=[\d_])", r"\1x", re.sub(r"[^\w.\[\]]", "_", name, flags=re.ASCII))


def assembly_library(identifier: str, members: list[Kernels]) -> Library:
    glue = Path(fmu_components.assembly.__file__).with_name("members.c")
    files = (*fmi_files(DEFAULT_KIND), glue)
    return Library(identifier, component_kernels(Assembly), files, tuple(members), component=Assembly)


def _known_unit(name: str) -> str:
    try:
        parse_unit(name)
    except ValueError:
        return "1"
    return name


def bus_variable(block: Block, bus_index: int, signal: SignalInfo, causality: Causality) -> Variable:
    """A value on the bus of the packed assembly as an input or output."""
    slot = items_at(block, offsets(Assembly)["bus_state"] + offsets(BusState)["bus"])[0] + bus_index
    declared = Declared(0.0, _known_unit(signal.unit), signal.description, causality)
    return Variable(plain_name(signal.name), slot, causality, float(block[slot]), declared)


def not_finite_causes(bus: Bus) -> dict[int, str]:
    causes = {-1 - bus_index: f"{signal.name} is not finite" for bus_index, signal in enumerate(bus.schedule.bus)}
    return causes | {TOO_LONG: "the communication step is longer than 1e9 inner steps"}


def _outputs(system: System, cut: Cut, bus: Bus) -> Iterator[tuple[int, SignalInfo]]:
    """All that a run records, each in the unit it is declared in, and what the components left out were reading."""
    recorded = {each.signal.name: each.bus_index for each in bus.schedule.recorded}
    for name, bus_index in recorded.items():
        if bus.schedule.bus[bus_index].name == name or not any(each.name == name for each in cut.wiring.renamed):
            yield bus_index, bus.schedule.bus[bus_index]._replace(name=name)
    for signal in _read_outside(system, cut):
        if signal.name not in recorded:
            yield bus.index_of(signal), bus.schedule.bus[bus.index_of(signal)]


def _read_outside(system: System, cut: Cut) -> list[InstanceVariable]:
    kept = [instance.name for instance in cut.instances]
    trees = [tree for target, tree in system.wiring.feeds.items() if target.instance not in kept]
    return list(dict.fromkeys(signal for tree in trees for signal in signals_in(tree) if signal.instance in kept))


def _members(system: System, cut: Cut) -> Iterator[Blueprint]:
    made: dict[int, Blueprint] = {}
    for part in cut.parts:
        if not isinstance(part.source, Prepared) or not is_native(part, system.scenario):
            cause = f"one FMU can hold only compiled Jounce components, and {part.name} is none"
            way_out = f"leave it out with {option('without', value=part.prefix + part.kind)}, or export an .ssp"
            raise part.slot.error(f"{cause}; {way_out}")
        yield made.get(id(part.source)) or made.setdefault(id(part.source), blueprint_of(part.source))


def terminals_among(system: System, variables: list[Variable]) -> Iterator[Terminal]:
    """The ports of all components, also of those left out, as far as their signals are among the variables."""
    names = {variable.name for variable in variables}
    for part in system.parts:
        if isinstance(part.source, Prepared):
            component = part.source.component
            for port in terminals_of(variables_of(component, pack(component))):
                name = plain_name(f"{part.name}.{port.name}")
                if members := tuple(each for each in port.members if f"{name}.{each}" in names):
                    yield Terminal(name, port.kind, members)


def _remarks(system: System, cut: Cut) -> list[str]:
    order = ", ".join(instance.name for instance in cut.instances)
    return [
        f"It holds {order}, which step in that order every {system.plan.step * 1e3:g} ms, as in `jounce run`.",
        "Any communication step may be used. The inner step stays fixed, and what is left of a communication step "
        "carries over to the next, so the outputs can be up to one inner step old. Tables count time from the start.",
        "The starting equilibrium is found in initialization mode, and follows from the parameters.",
        *system.notes,
    ]


def whole_blueprint(system: System, cut: Cut, identifier: str) -> Blueprint:
    members, bus = list(_members(system, cut)), wire(cut.instances, cut.wiring, _read_outside(system, cut))
    inputs, kinds = outside_signals(cut, bus), list(dict.fromkeys(each.library.kernels for each in members))
    distinct = list({id(each): each for each in members}.values())
    assembly, data = Assembly(), AssemblyData(models=[each.model for each in distinct])
    data.network, assembly.bus_state = bus.schedule.network(system.plan.step, system.plan.start_time)
    failures, parameters = not_finite_causes(bus), []
    for index, (instance, own, member, entry) in enumerate(
        zip(cut.instances, members, bus.schedule.members, data.network.entries)
    ):
        started = own.with_starts({name: float(value) for name, value in instance.values.items()})
        count = substeps(entry.step, own.max_step)
        entry.substeps, entry.step = entry.substeps * count, entry.step / count
        slots = (
            [own.variables[reference.number].slot for reference in references]
            for references in (member.sources, member.outputs)
        )
        model = [id(each) for each in distinct].index(id(own))
        data.members.append(MemberData(kind=kinds.index(own.library.kernels), model=model, start=started.start))
        data.members[-1].inputs, data.members[-1].outputs = slots
        assembly.states.append(started.start)  # type: ignore[arg-type]  # an array keeps the integers' bits
        failures |= {
            (index + 1) * STATUSES + status: f"{instance.name}: {cause}" for status, cause in own.failures.items()
        }
        for variable in (each for each in started.variables if each.causality == "parameter"):
            if variable.name == "sample_time" or instance.variables[variable.name] in cut.wiring.feeds:
                continue  # it is part of the schedule, or an event's
            parameters.append((f"{instance.name}.{variable.name}", variable))
            data.settings.append(ParameterTarget(index, variable.slot))
            assembly.parameters.append(variable.start)

    block = pack(assembly)
    first = items_at(block, offsets(Assembly)["parameters"])[0]
    signals: list[tuple[int, SignalInfo, Causality]] = [
        (bus.index_of(each), bus.schedule.bus[bus.index_of(each)], "input") for each in inputs
    ]
    signals += [(bus_index, signal, "output") for bus_index, signal in _outputs(system, cut, bus)]
    variables = [bus_variable(block, *each) for each in signals]
    for index, (name, variable) in enumerate(parameters):
        variables.append(Variable(plain_name(name), first + index, "parameter", variable.start, variable.declared))
    named = dict(zip([*(signal.name for _, signal, _ in signals), *(name for name, _ in parameters)], variables))
    if len({variable.name for variable in variables}) < len(variables):
        raise InputError("two components' names differ only in characters that an FMU's variables cannot have")
    spec = system.scenario.spec
    description = spec.description or f"The scenario {system.scenario.name}"
    library, prepared = assembly_library(identifier, kinds), Prepared(assembly, data, failures=failures)
    return Blueprint(
        prepared,
        identifier,
        description,
        block,
        variables,
        library,
        spec.step,
        spec.finite_duration,
        _remarks(system, cut),
        fallbacks_of(cut, inputs, named),
        list(terminals_among(system, variables)),
    )
