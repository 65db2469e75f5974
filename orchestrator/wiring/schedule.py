"""From instances and their connections to a schedule: values on the bus, and the programs that fill them."""

from collections.abc import Iterable

from fmu_components.core.errors import InputError
from fmu_components.network import program as op
from fmu_components.network.stepping import TIME
from orchestrator.master.fmu import InstanceVariable
from orchestrator.master.groups import LARGEST_EXACT, ValueReference, in_calling_order
from orchestrator.master.plan import Recorded, Schedule, ScheduledInstance, SignalInfo
from orchestrator.wiring.connections import Wiring, start_of
from orchestrator.wiring.expressions import Clock, TableLookup, Term, Tree, linear_form, signals_in
from orchestrator.wiring.instance import Instance


def _to_transfer(variables: list[InstanceVariable], needed: list[InstanceVariable]) -> list[InstanceVariable]:
    """The needed ones with the rest of their arrays, in the order of the calls."""
    arrays, alone = {each.array for each in needed if each.array}, set(needed)
    whole = (each for each in variables if each in alone or each.array in arrays)
    return sorted(whole, key=lambda each: in_calling_order(each.reference, each.is_fixed))


def _held_value(element: InstanceVariable, instance: Instance) -> float:
    value = instance.values.get(element.local_name, element.start_value)
    if isinstance(value, int) and abs(value) > LARGEST_EXACT:
        cause = (
            f"{element.name} is beyond 2^53, which a signal cannot hold exactly, and the rest of its array is driven"
        )
        raise InputError(cause, instance.where, subject=element.name)
    return start_of(element, instance)


def _feeds(instance: Instance, wiring: Wiring) -> dict[InstanceVariable, Tree]:
    """An array is set whole, so the elements that nothing drives are held at their start values."""
    variables = list(instance.variables.values())
    driven: dict[ValueReference, InstanceVariable] = {}
    for target in filter(wiring.feeds.__contains__, variables):
        first = driven.setdefault(target.reference.without_sign(), target)
        if first is not target and not wiring.problems:  # an event or a live link has named the other
            cause = f"{first.name} and {target.name} are aliases of one input, and both are driven; use one name"
            raise InputError(cause, instance.where, subject=target.name)
    targets: dict[ValueReference, InstanceVariable] = {}
    for variable in _to_transfer(variables, list(driven.values())):
        targets.setdefault(variable.reference, driven.get(variable.reference, variable))
    return {
        each: wiring.feeds[each] if each in wiring.feeds else _held_value(each, instance) for each in targets.values()
    }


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
    fmu = instance.fmu
    member = ScheduledInstance(
        name=instance.name,
        folder=fmu.folder,
        identifier=instance.identifier,
        guid=fmu.description.guid,
        version=fmu.version,
        every=instance.every,
        substeps=instance.substeps,
        delay=instance.delay,
        tolerance=instance.tolerance,
        fixed={each.reference for each in _feeds(instance, wiring) if each.is_fixed},
        first_output=first_output,
        outputs=[output.reference for output in outputs],
        initializes_once=fmu.initializes_once,
        log_categories=fmu.log_categories(),
        logged_names=fmu.logged_names(),
        is_native=fmu.is_ours and not instance.interface.needsExecutionTool,
        continuous=fmu.continuous_counts(instance.sizes) if instance.is_model_exchange else None,
    )
    by_causality = {"input": member.input_values, "structuralParameter": member.structural_values}
    for name, value in instance.values.items():
        variable = instance.variables[name]
        by_causality.get(variable.causality, member.values)[variable.reference] = value
    for variable in instance.variables.values():
        if variable.array and (start := variable.start_value) is not None:
            member.element_starts[variable.reference] = start
    return member


def wire(instances: list[Instance], wiring: Wiring, wanted: Iterable[InstanceVariable] = ()) -> Bus:
    """The instances step in the order given. Only outputs that are used, recorded or `wanted` go on the bus.

    An output of an instance that is not among them gets a bus index that nothing writes to.
    """
    bus = Bus()
    used = {signal for tree in wiring.trees() for signal in signals_in(tree)} | set(wanted)
    for instance in instances:
        offered = instance.signals("output")
        outputs = _to_transfer(offered, [each for each in offered if each in used or each.mark != "Unrecorded"])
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
        for target, tree in _feeds(instance, wiring).items():
            member.sources[target.reference] = bus.compile(tree, target, member.program)
            if target in wiring.overridden:
                bus.record(target, member.sources[target.reference])
    for assigned, program in (wiring.watched, bus.schedule.watch), (wiring.triggers, bus.schedule.triggers):
        for target, tree in assigned.items():
            bus.assign(tree, target, program)
            if target.mark != "Unrecorded":
                bus.record(target, bus.index_of(target))
    bus.schedule.stops = [bus.index_of(each) for each in wiring.stops]
    return bus
