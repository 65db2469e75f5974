"""From instances and their connections to a schedule: values on the bus, and the programs that fill them."""

from collections.abc import Iterable

from fmu_components.network import program as op
from fmu_components.network.stepping import TIME
from orchestrator.master.fmu import InstanceVariable
from orchestrator.master.plan import BASE_TYPES, Recorded, Schedule, ScheduledInstance, SignalInfo
from orchestrator.wiring.connections import Wiring
from orchestrator.wiring.expressions import Clock, TableLookup, Term, Tree, linear_form, signals_in
from orchestrator.wiring.instance import Instance


def _by_type(variables: Iterable[InstanceVariable]) -> list[InstanceVariable]:
    return sorted(variables, key=lambda each: (BASE_TYPES.index(each.reference.type), each.is_fixed))


class Bus:
    """Gives out the bus indices of a schedule."""

    def __init__(self) -> None:
        self.schedule = Schedule([], [SignalInfo("time", "s", "Time")], [0.0], [], [])
        self.indices: dict[InstanceVariable, int] = {}

    def _add(self, signal: SignalInfo, start: float = 0.0) -> int:
        self.schedule.bus.append(signal)
        self.schedule.start.append(start)
        return len(self.schedule.bus) - 1

    def index_of(self, output: InstanceVariable) -> int:
        if output not in self.indices:
            self.indices[output] = self._add(SignalInfo(output.name, output.unit_name or "1", output.description))
        return self.indices[output]

    def compile(self, tree: Tree, target: InstanceVariable, program: list[op.Instruction]) -> int:
        """The bus index of the tree's value, once `program` has run."""
        signal = SignalInfo(target.name, target.unit_name or "1", target.description)
        if isinstance(tree, InstanceVariable):
            return self.index_of(tree)
        if isinstance(tree, Clock):
            return TIME
        if isinstance(tree, TableLookup):
            self.schedule.tables.append(list(tree.knots))
            tree = Term(op.TABLE, (tree.against, float(len(self.schedule.tables) - 1)))
        if not isinstance(tree, Term):
            return self._add(signal, float(tree))
        a, b, c, *_ = [*(self.compile(operand, target, program) for operand in tree.operands), TIME, TIME]
        program.append(op.Instruction(tree.operation, self._add(signal), a, b, c))
        return program[-1].result

    def assign(self, tree: Tree, target: InstanceVariable, program: list[op.Instruction]) -> None:
        """Have `program` put the tree's value in the target's own place."""
        value, one, zero = (self.compile(each, target, program) for each in (tree, 1.0, 0.0))
        program.append(op.Instruction(op.LINEAR, self.index_of(target), value, one, zero))

    def record(self, variable: InstanceVariable, bus_index: int, factor: float = 1.0, offset: float = 0.0) -> None:
        """The place, times `factor` plus `offset`, is in the terminal's unit."""
        name = variable.unit_name or "1"
        if (unit := variable.unit) and ((unit.factor, unit.offset) != (1.0, 0.0) or unit.is_difference):
            name, factor, offset = unit.si_name, unit.factor * factor, unit.factor * offset + unit.offset
        self.schedule.recorded.append(
            Recorded(SignalInfo(variable.name, name, variable.description), bus_index, factor, offset)
        )


def _member(
    instance: Instance, wiring: Wiring, first_output: int, outputs: list[InstanceVariable]
) -> ScheduledInstance:
    description = instance.fmu.description
    values = {instance.variables[name]: value for name, value in instance.values.items()}
    return ScheduledInstance(
        name=instance.name,
        folder=instance.fmu.folder,
        identifier=instance.identifier,
        guid=description.guid,
        every=instance.every,
        substeps=instance.substeps,
        delay=instance.delay,
        tolerance=instance.tolerance,
        values={each.reference: value for each, value in values.items() if each.causality != "input"},
        input_values={each.reference: value for each, value in values.items() if each.causality == "input"},
        fixed={each.reference for each in instance.signals("input") if each.is_fixed and each in wiring.feeds},
        first_output=first_output,
        outputs=[output.reference for output in outputs],
        log_categories=instance.fmu.log_categories(),
        logged_names=instance.fmu.logged_names(),
        is_native=instance.fmu.is_ours and not instance.interface.needsExecutionTool,
        continuous=(len(description.derivatives), description.numberOfEventIndicators or 0)
        if instance.is_model_exchange
        else None,
    )


def wire(instances: list[Instance], wiring: Wiring, wanted: Iterable[InstanceVariable] = ()) -> Bus:
    """The instances step in the order given. Only outputs that are used, recorded or `wanted` go on the bus.

    An output of an instance that is not among them gets a bus index that nothing writes to.
    """
    bus = Bus()
    used = {signal for tree in wiring.trees() for signal in signals_in(tree)} | set(wanted)
    for instance in instances:
        outputs = _by_type(each for each in instance.signals("output") if each in used or each.mark != "Unrecorded")
        bus.schedule.members.append(_member(instance, wiring, len(bus.schedule.bus), outputs))
        for output in outputs:
            bus.index_of(output)
    for instance, member in zip(instances, bus.schedule.members):
        for output in instance.signals("output"):
            if output in wiring.overwritten and output in bus.indices:
                bus.assign(wiring.overwritten[output], output, member.after)
            if output.mark != "Unrecorded":
                bus.record(output, bus.index_of(output))
        for built_in in instance.built_in_signals.values():
            if form := linear_form(wiring.renamed.get(built_in, 0.0)):
                bus.record(built_in, bus.index_of(form[0]), *form[1:])
        for target in _by_type(each for each in instance.variables.values() if each in wiring.feeds):
            member.sources[target.reference] = bus.compile(wiring.feeds[target], target, member.program)
            if target in wiring.overridden:
                bus.record(target, member.sources[target.reference])
    for assigned, program in (wiring.watched, bus.schedule.watch), (wiring.triggers, bus.schedule.triggers):
        for target, tree in assigned.items():
            bus.assign(tree, target, program)
            if target.mark != "Unrecorded":
                bus.record(target, bus.index_of(target))
    bus.schedule.stops = [bus.index_of(each) for each in wiring.stops]
    return bus
