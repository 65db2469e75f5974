"""Components and their schedule as one native FMU."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import fmu_components.assembly
from fmu_components.assembly.component import (
    STATUSES,
    SUPPLIER,
    TOO_LONG,
    Assembly,
    AssemblyData,
    MemberData,
    ParameterTarget,
)
from fmu_components.core.component import Prepared, substeps
from fmu_components.core.declaration import Causality, Declared
from fmu_components.core.errors import InputError
from fmu_components.core.layout import Block, Variable, items_at, offsets, pack
from fmu_components.core.layout import variables as variables_of
from fmu_components.export.blueprint import Blueprint, blueprint_of
from fmu_components.export.kind import DEFAULT_KIND
from fmu_components.export.native import Kernels, Library, component_kernels, fmi_files
from fmu_components.export.platforms import Platform
from fmu_components.export.terminals import Terminal, terminals_of
from fmu_components.network.stepping import BusState, ScheduleEntry
from fmu_components.reading.units import parse_unit
from orchestrator.composition.system import System
from orchestrator.exporting.cutting import Cut, outside_signals
from orchestrator.exporting.foreign_variables import as_stated
from orchestrator.exporting.suppliers import FAILURES, folders_of, inside_of, supplier_of
from orchestrator.exporting.unconnected import fallbacks_of
from orchestrator.master.fmu import InstanceVariable
from orchestrator.master.plan import ScheduledInstance, SignalInfo
from orchestrator.wiring.expressions import linear_form, signals_in
from orchestrator.wiring.instance import Instance
from orchestrator.wiring.schedule import Bus, wire


def plain_name(name: str) -> str:
    """As the FMI's structured names and MATLAB's identifiers allow."""
    parts = []
    for part in name.split("."):
        indices = re.search(r"\[\d+(, *\d+)*\]$", part, flags=re.ASCII)
        stem = re.sub(r"\W", "_", part[: indices.start()] if indices else part, flags=re.ASCII)
        parts.append(("" if stem[:1].isalpha() else "x") + stem + (indices[0].replace(" ", "") if indices else ""))
    return ".".join(parts)


def assembly_library(identifier: str, members: list[Kernels], *, has_suppliers: bool = False) -> Library:
    folder = Path(fmu_components.assembly.__file__).parent
    files = (*fmi_files(DEFAULT_KIND), folder / "members.c")
    library = Library(identifier, component_kernels(Assembly), files, tuple(members), component=Assembly)
    if has_suppliers:
        return replace(library, c_files=(*files, folder / "suppliers.c"), defines=("HAS_SUPPLIERS",))
    return library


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


def _renamed_outputs(cut: Cut, bus: Bus) -> Iterator[tuple[int, SignalInfo]]:
    """Outputs of users' components under the names of the built-in ones. Their conversions go into the schedule."""
    taken = {signal.name for signal in bus.indices}
    for instance, member in zip(cut.instances, bus.schedule.members):
        for each in instance.built_in_signals.values():
            tree = cut.wiring.renamed.get(each, 0.0)
            if linear_form(tree) and each.name not in taken:
                yield bus.compile(tree, each, member.after), SignalInfo(each.name, each.unit_name, each.description)


class _Members:
    """Gathers the members' data, states, parameters and failures."""

    def __init__(self, cut: Cut, data: AssemblyData, assembly: Assembly) -> None:
        self.cut, self.data, self.assembly = cut, data, assembly
        self.kinds: list[Kernels] = []
        self.parameters: list[tuple[str, float, Declared]] = []
        self.failures: dict[int, str] = {}
        self._blueprints: dict[int, Blueprint] = {}

    def _add(self, name: str, member: MemberData, failures: dict[int, str]) -> None:
        self.data.members.append(member)
        self.assembly.states.append(member.start)
        first = len(self.data.members) * STATUSES
        self.failures |= {first + status: f"{name}: {cause}" for status, cause in failures.items()}

    def _offer(self, name: str, slot: int, start: float, declared: Declared) -> None:
        """A parameter of the member that was added last."""
        self.parameters.append((name, start, declared))
        self.data.settings.append(ParameterTarget(len(self.data.members) - 1, slot))
        self.assembly.parameters.append(start)

    def add_component(
        self, source: Prepared, instance: Instance, scheduled: ScheduledInstance, entry: ScheduleEntry
    ) -> None:
        if id(source) not in self._blueprints:
            self._blueprints[id(source)] = blueprint_of(source)
            self.data.models.append(self._blueprints[id(source)].model)  # type: ignore[arg-type]  # an array keeps the integers' bits
        own = self._blueprints[id(source)].with_starts({name: float(value) for name, value in instance.values.items()})
        if own.library.kernels not in self.kinds:
            self.kinds.append(own.library.kernels)
        count = substeps(entry.step, own.max_step)
        entry.substeps, entry.step = entry.substeps * count, entry.step / count
        member = MemberData(
            kind=self.kinds.index(own.library.kernels),
            model=list(self._blueprints).index(id(source)),
            start=own.start,
            inputs=[own.variables[reference.number].slot for reference in scheduled.sources],
            outputs=[own.variables[reference.number].slot for reference in scheduled.outputs],
        )
        self._add(instance.name, member, own.failures)
        for variable in (each for each in own.variables if each.causality == "parameter"):
            is_an_events = instance.variables[variable.name] in self.cut.wiring.feeds
            if variable.name != "sample_time" and not is_an_events:  # the first is part of the schedule
                self._offer(f"{instance.name}.{variable.name}", variable.slot, variable.start, variable.declared)

    def add_supplier(self, instance: Instance, scheduled: ScheduledInstance, folder: str) -> None:
        data, offered = supplier_of(instance, scheduled, self.cut.wiring, folder, self.data.network.start)
        member = MemberData(kind=SUPPLIER, model=len(self.data.suppliers), start=data.parameter_starts)
        self.data.suppliers.append(data)
        self._add(instance.name, member, FAILURES)
        for slot, (each, start) in enumerate(zip(offered, data.parameter_starts)):
            limits = each.minimum, each.maximum
            declared = Declared(start, each.unit_name, each.description, "parameter", *limits, each.is_tunable)
            self._offer(each.name, slot, start, declared)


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


def whole_blueprint(system: System, cut: Cut, identifier: str, platforms: Sequence[Platform] = ()) -> Blueprint:
    """Of compiled Jounce components and suppliers' FMUs, which bring their binaries for `platforms`."""
    bus = wire(cut.instances, cut.wiring, _read_outside(system, cut))
    inputs = outside_signals(cut, bus)
    outputs = [*_outputs(system, cut, bus), *_renamed_outputs(cut, bus)]
    assembly, data = Assembly(), AssemblyData()
    data.network, assembly.bus_state = bus.schedule.network(system.plan.step, system.plan.start_time)
    suppliers = [instance for part, instance in zip(cut.parts, cut.instances) if isinstance(part.source, Path)]
    members, folders = _Members(cut, data, assembly), folders_of(suppliers)
    for part, instance, scheduled, entry in zip(cut.parts, cut.instances, bus.schedule.members, data.network.entries):
        if isinstance(part.source, Prepared):
            members.add_component(part.source, instance, scheduled, entry)
        else:
            members.add_supplier(instance, scheduled, folders[instance.fmu])

    block = pack(assembly)
    first = items_at(block, offsets(Assembly)["parameters"])[0]
    signals: list[tuple[int, SignalInfo, Causality]] = [
        (bus.index_of(each), bus.schedule.bus[bus.index_of(each)], "input") for each in inputs
    ]
    signals += [(bus_index, signal, "output") for bus_index, signal in outputs]
    variables = [bus_variable(block, *each) for each in signals]
    for index, (name, start, declared) in enumerate(members.parameters):
        variables.append(Variable(plain_name(name), first + index, "parameter", start, declared))
    names = [*(signal.name for _, signal, _ in signals), *(name for name, _, _ in members.parameters)]
    origins = [*(bus.schedule.bus[bus_index].name for bus_index, _, _ in signals), *names[len(signals) :]]
    stated = as_stated(variables, names, origins, system)
    variables = stated.variables
    named = dict(zip(names, variables))
    if len({variable.name for variable in variables}) < len(variables):
        raise InputError("two components' names differ only in characters that an FMU's variables cannot have")
    spec = system.scenario.spec
    description = spec.description or f"The scenario {system.scenario.name}"
    library = assembly_library(identifier, members.kinds, has_suppliers=bool(suppliers))
    prepared = Prepared(assembly, data, failures=not_finite_causes(bus) | members.failures)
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
        inside=inside_of(suppliers, platforms),
        units=stated.units,
        differences=stated.differences,
    )
