"""What feeds each input.

An input takes the output with the same port name: `hub.spin` of a tire with scope `wheel.fl.` meets the chassis's
`wheel.fl.hub.spin`. A connection gives a variable another port name, or names the other end in full. An input override
then replaces, multiplies or adds to what arrives. Problems are collected, so that they can be reported together.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from fmu_components.core.errors import Code, InputError, Location, suggestion
from fmu_components.network import program as op
from fmu_components.reading.document import text_at
from fmu_components.reading.ranges import Range
from fmu_components.reading.span import Span
from fmu_components.reading.units import Unit
from orchestrator.master.fmi_units import comparable
from orchestrator.master.fmu import InstanceVariable
from orchestrator.master.groups import ValueReference
from orchestrator.wiring.dimensions import checked
from orchestrator.wiring.expressions import Tree, formula, linear, linear_form, signals_in, term, terms_in
from orchestrator.wiring.instance import Connection, InputOverride, Instance, look_up, matches_to_set
from orchestrator.wiring.parameters import Parameters
from orchestrator.wiring.ranges import check_formula, si_range
from orchestrator.wiring.series import Series, port_of_input, ports_given

MAIN = "main"
"""What other vehicles call the scenario's own."""
MAX_WRITTEN_TERMS = 30_000
_PLAIN = Unit({})
_BY_NAME = Connection("", "")
_SAME_SIGNAL = {"follow.target": "path.target_speed"}
"""A built-in signal, and a port that stands in for it under another name."""


class _Source(NamedTuple):
    output: InstanceVariable
    connection: Connection = _BY_NAME


class _Reading(NamedTuple):
    """What an input names."""

    port_or_output: str | InstanceVariable
    connection: Connection = _BY_NAME


@dataclass
class Wiring:
    feeds: dict[InstanceVariable, Tree] = field(default_factory=dict)
    """For each driven input, its value in its own unit."""
    overridden: list[InstanceVariable] = field(default_factory=list)
    renamed: dict[InstanceVariable, Tree] = field(default_factory=dict)
    """The built-in signals of a slot that its FMU gives under other names."""
    watched: dict[InstanceVariable, Tree] = field(default_factory=dict)
    """The scenario's own outputs, worked out in this order after each step and at the start."""
    triggers: dict[InstanceVariable, Tree] = field(default_factory=dict)
    """The states of its events, likewise after each step."""
    overwritten: dict[InstanceVariable, Tree] = field(default_factory=dict)
    """Outputs of FMUs that events take over."""
    before: dict[InstanceVariable, set[InstanceVariable]] = field(default_factory=dict)
    """For each output, those that come just before it in series."""
    stops: list[InstanceVariable] = field(default_factory=list)
    unconnected: list[InstanceVariable] = field(default_factory=list)
    problems: list[InputError] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def include(self, other: "Wiring") -> None:
        for name, value in vars(other).items():
            own = getattr(self, name)
            own.update(value) if isinstance(own, dict) else own.extend(value)

    def override(self, target: InstanceVariable, tree: Tree) -> None:
        self.feeds[target] = tree
        if target not in self.overridden:
            self.overridden.append(target)

    def trees(self) -> list[Tree]:
        return [tree for each in (self.feeds, self.watched, self.triggers, self.overwritten) for tree in each.values()]


def in_si(tree: Tree, unit: Unit | None) -> Tree:
    return linear(tree, unit.factor, unit.offset) if unit else tree


def from_si(tree: Tree, unit: Unit | None) -> Tree:
    return linear(tree, 1.0 / unit.factor, -unit.offset / unit.factor) if unit else tree


def converted(output: InstanceVariable, target: InstanceVariable) -> Tree:
    """The output in the target's unit, where both state one and they fit."""
    units = output.unit and target.unit and comparable(output.unit, target.unit)
    return from_si(in_si(output, units[0]), units[1]) if units and units[0] != units[1] else output


def _differ_in_si(source: Unit, target: Unit) -> bool:
    """As Hz does from rad/s, and a relative temperature from an absolute one."""
    return source.exponents != target.exponents or source.is_difference != target.is_difference


def start_of(variable: InstanceVariable, instance: Instance) -> float:
    value = instance.values.get(variable.local_name, variable.start_value)
    return float(value or 0.0)


def si_name(variable: InstanceVariable) -> str:
    return (variable.unit or _PLAIN).si_name


def with_star(given: Any, star: str) -> Any:
    """A formula whose `.*.` stands for what the star in its key has matched."""
    if not isinstance(given, str) or star == "*":
        return given
    return text_at(re.sub(r"(?<=\w[.\[])\*(?=[.\]])", lambda _: star, given), getattr(given, "where", None))


class Names:
    """What the names in a formula stand for."""

    def __init__(
        self,
        signals: dict[str, InstanceVariable],
        parameters: Parameters,
        stand_in: Callable[[str], InstanceVariable | None],
        span: Span,
    ) -> None:
        """`stand_in` is asked for the signals that are not known."""
        self._signals, self._parameters, self._stand_in = signals, parameters, stand_in
        self.span, self._terms = span, 0

    def counted(self, tree: Tree, where: Location | None) -> Tree:
        """Stars and aliases multiply a formula, so they are counted as they are read."""
        self._terms += terms_in(tree)
        if self._terms > MAX_WRITTEN_TERMS:
            raise InputError(f"the formulas come to more than the limit of {MAX_WRITTEN_TERMS} terms", where)
        return tree

    def __call__(self, name: str) -> Tree:
        """In SI. Raises ValueError."""
        if name in self._parameters:
            return self._parameters[name]
        if output := look_up(name, self._signals) or self._stand_in(name):
            return in_si(output, output.unit)
        if "." in name:
            raise ValueError(f"there is no signal '{name}'; {suggestion(name, self._signals)}")
        raise ValueError(
            f"'{name}' is not known; use time, pi, a parameter, or a signal's full name such as chassis.speed"
        )


def _stand_ins(instance: Instance, built_in: dict[str, InstanceVariable]) -> dict[str, InstanceVariable]:
    """The outputs that stand in for built-in signals of the instance that it serves, by the names of those."""
    ports = {instance.scope + each.local_name: each for each in instance.signals("output")} if built_in else {}
    return {name: ports[port] for name in built_in if (port := _SAME_SIGNAL.get(name, name)) in ports}


def outputs_seen_from(prefix: str, instances: list[Instance]) -> dict[str, InstanceVariable]:
    """A vehicle's own go by their plain names, and where there are several, all go by their vehicle's too."""
    seen, several = {}, any(instance.prefix for instance in instances)
    built_in = {instance.name: instance.built_in_signals for instance in instances}
    for instance in instances:
        outputs = {each.name: each for each in instance.signals("output")}
        for name, each in _stand_ins(instance, built_in.get(instance.serves, {})).items():
            outputs[f"{instance.serves}.{name}"] = each
        for name, each in outputs.items():
            if instance.prefix == prefix:
                seen[name.removeprefix(prefix)] = each
            if several:
                seen[name if instance.prefix else f"{MAIN}.{name}"] = each
    return seen


def _allowed(target: InstanceVariable, key: str, input_override: InputOverride) -> Range:
    """For one of an input's formulas. What is added must not be wider than the input's range."""
    whole = si_range(target)
    if key == "multiply":
        return Range(unit="1")
    if key == "add":
        return Range(whole.minimum - whole.maximum, whole.maximum - whole.minimum, whole.unit)
    return whole if len(input_override.formulas) == 1 else Range(unit=whole.unit)


def first_few(names: list[str]) -> str:
    return ", ".join(names[:12]) + (f" and {len(names) - 12} more" if len(names) > 12 else "")


class _Connector:
    def __init__(self, everything: list[Instance], prefix: str, names: Names, by_name: bool) -> None:
        self.instances = instances = [instance for instance in everything if instance.prefix == prefix]
        self.names, self.by_name, self.result = names, by_name, Wiring()
        self.inputs = {each.name.removeprefix(prefix): each for i in instances for each in i.signals("input")}
        self.outputs, self.prefixes = outputs_seen_from(prefix, everything), {each.prefix for each in everything}
        self.prefix, self.scopes = prefix, {each.name: each.scope for each in instances}
        self.named = {each.name: each for each in everything}
        self.given = ports_given(instances)
        self.wanted = {port_of_input(i, each.local_name, self.given) for i in instances for each in i.signals("input")}
        self.ports: dict[str, list[_Source]] = defaultdict(list)
        self.aimed: dict[InstanceVariable, list[_Source]] = defaultdict(list)
        self.input_overrides: dict[InstanceVariable, tuple[InputOverride, str]] = {}
        self.unitless: list[str] = []

    def problem(self, cause: str, where: Location | None, subject: str, code: Code = "invalid") -> None:
        self.result.problems.append(InputError(cause, where, code=code, subject=subject))

    def offer_outputs(self, instance: Instance) -> None:
        others = (each for each in self.instances if each is not instance)
        asked = {other.scope + each.other for other in others for each in other.connections if each.other}
        own = [instance.scope + name for name in instance.built_in_signals]
        ports = {port: port for port in (*sorted(self.wanted | asked), *own)}
        for output in instance.signals("output"):
            connections = instance.connections_of(output)
            if self.by_name and not connections:
                self.ports[instance.scope + output.local_name].append(_Source(output))
            for connection in filter(lambda connection: connection.other, connections):
                other = str(connection.other)
                if target := look_up(other, self.inputs):
                    self.aimed[target].append(_Source(output, connection))
                elif port := look_up(instance.scope + other, ports) or look_up(other, ports):
                    self.ports[port].append(_Source(output, connection))
                else:
                    near = [*(port.removeprefix(instance.scope) for port in self.wanted), *self.inputs]
                    cause = f"{output.name} is an output, and there is no input '{other}'"
                    hint = suggestion(other, sorted(near))
                    self.problem(f"{cause}; {hint}", connection.where, output.name, "unconnected")

    def find_overridden(self, input_override: InputOverride) -> None:
        found = matches_to_set(input_override.pattern, self.inputs)
        self.input_overrides |= {self.inputs[name]: (input_override, star) for name, star in found}
        if not found:
            hint = suggestion(input_override.pattern, self.inputs)
            if output := look_up(input_override.pattern, self.outputs):
                fed = [name for name, each in self.inputs.items() if each.local_name == output.local_name]
                hint = "it is an output" + (f", which goes to {first_few(fed)}" if fed else "")
            elif input_override.pattern.partition(".")[0] + "." in self.prefixes:
                hint = "each vehicle has `inputs` of its own, whose keys do not begin with its name"
            cause = f"there is no input '{input_override.pattern}'; {hint}"
            self.problem(cause, input_override.where, input_override.pattern, "unknown")

    def readings_of(self, target: InstanceVariable, instance: Instance) -> list[_Reading]:
        """With the outputs whose own connections name it."""
        readings = [_Reading(*source) for source in self.aimed.get(target, ())]
        connections = instance.connections_of(target)
        if not connections:
            return [*readings, _Reading(port_of_input(instance, target.local_name, self.given))]
        ports = {port: port for port in self.ports}
        for connection in connections:
            if not (other := connection.other):
                continue
            if found := look_up(other, self.outputs) or look_up(instance.scope + other, ports) or look_up(other, ports):
                readings.append(_Reading(found, connection))
            else:
                near = [*(port.removeprefix(instance.scope) for port in self.ports), *self.outputs]
                cause = f"{target.name} is an input, and there is no signal '{other}'; {suggestion(other, near)}"
                self.problem(cause, connection.where, target.name, "unconnected")
        return readings

    def resolve_sources(self) -> dict[InstanceVariable, list[_Source]]:
        """For each input. It has more than one only if they compete."""
        readings = {each: self.readings_of(each, i) for i in self.instances for each in i.signals("input")}
        read: dict[str, set[str | InstanceVariable]] = {instance.name: set() for instance in self.instances}
        for target, own in readings.items():
            read[target.instance].update(each.port_or_output for each in own)
        series = Series({port: [each.output for each in givers] for port, givers in self.ports.items()}, read)
        resolved = {}
        for target, own in readings.items():
            sources = {each.output: each for reading in own for each in self.sources_of(reading, target, series)}
            resolved[target] = self.preferred(target, [sources[output] for output in series.last_of(sources)])
        self.result.before = dict(series.before)
        return resolved

    def preferred(self, target: InstanceVariable, sources: list[_Source]) -> list[_Source]:
        """What was added unasked gives way to another source, and by name also to a start value that was set."""
        asked = [each for each in sources if not self.named[each.output.instance].serves]
        has_start = target.local_name in self.named[target.instance].values
        return asked or [each for each in sources if not (has_start and each.connection is _BY_NAME)]

    def sources_of(self, reading: _Reading, target: InstanceVariable, series: Series) -> list[_Source]:
        """A connection may feed an instance its own output."""
        port, connection = reading
        if not isinstance(port, str):
            return [_Source(port, connection)]
        givers, given = self.ports.get(port, []), series.given_to(target.instance, port)
        sources = [each for each in givers if each.output in given]
        if connection is _BY_NAME:
            return sources
        return [_Source(output, _after(first, connection)) for output, first in sources or givers]

    def units_fit(self, output: InstanceVariable, target: InstanceVariable, where: Location | None) -> bool:
        """Also true if one of them states none."""
        if output.unit and target.unit and not comparable(output.unit, target.unit):
            cause = f"{target.name} is in {target.unit_name}, but {output.name} is in {output.unit_name}"
            self.problem(cause, where, target.name)
            return False
        stated, other = (output, target) if output.unit else (target, output)
        if stated.unit and stated.unit.exponents and not other.unit and other.reference.is_real:
            self.unitless.append(f"{other.name} ({stated.unit_name})")
        return True

    def arriving(self, source: _Source, target: InstanceVariable, where: Location | None) -> Tree:
        output, connection = source
        tree: Tree = output
        if connection.converts and self.units_fit(output, target, connection.where or where):
            tree = converted(output, target)
        mapped = tree
        for given, meant in connection.mapping:
            mapped = term(op.SELECT, term(op.EQUAL, tree, given), meant, mapped)
        return linear(mapped, connection.factor, connection.offset)

    def shape(self, target: InstanceVariable, tree: Tree) -> Tree:
        input_override, star = self.input_overrides[target]
        tree = in_si(tree, target.unit)
        for key, operation in ("replace", None), ("multiply", op.MULTIPLY), ("add", op.ADD):
            if key not in input_override.formulas:
                continue
            given, allowed = with_star(input_override.formulas[key], star), _allowed(target, key, input_override)
            try:
                value = formula(given, allowed, self.names, input_override.pattern, self.names.span)
                value = checked(self.names.counted(value, input_override.where), allowed.unit)
                check_formula(value, allowed, self.names.span)
            except ValueError as error:
                where = getattr(given, "where", input_override.where)
                self.problem(f"{input_override.pattern}: {error}", where, input_override.pattern)
                continue
            if key != "multiply" and isinstance(given, str) and (output := look_up(given.strip("` "), self.outputs)):
                self.units_fit(output, target, input_override.where)
                if output.unit and target.unit and _differ_in_si(output.unit, target.unit):
                    value = in_si(converted(output, target), target.unit)
            tree = value if operation is None else term(operation, tree, value)
        if "replace" in input_override.formulas and len(input_override.formulas) > 1:
            try:
                check_formula(tree, si_range(target), self.names.span)
            except ValueError as error:
                self.problem(f"{input_override.pattern}: {error}", input_override.where, input_override.pattern)
        return from_si(tree, target.unit)

    def feed_inputs(self, instance: Instance, resolved: dict[InstanceVariable, list[_Source]]) -> None:
        idle: dict[ValueReference, InstanceVariable] = {}  # the aliases of an input count once
        for target in instance.signals("input"):
            sources = resolved[target]
            if target in self.input_overrides and "replace" in self.input_overrides[target][0].formulas:
                sources = []
            if len(sources) > 1:
                first, second = (each.output.name for each in sources[:2])
                way_out = "choose one under `inputs`, or connect the other to `none`"
                where = sources[0].connection.where or sources[1].connection.where or self.where_of(sources)
                self.problem(f"{target.name} is driven by both {first} and {second}; {way_out}", where, target.name)
            where = instance.where or self.where_of(sources)
            tree = self.arriving(sources[0], target, where) if sources else start_of(target, instance)
            if target in self.input_overrides:
                if not sources:
                    self.refuse_override_of_nothing(target, instance)
                self.result.override(target, self.shape(target, tree))
            elif sources:
                self.result.feeds[target] = tree
            else:
                idle.setdefault(target.reference.without_sign(), target)
        driven = self.driven_aliases(instance)
        self.refuse_partial_arrays(instance, driven)
        for name in driven:
            idle.pop(instance.variables[name].reference.without_sign(), None)
        self.result.unconnected += idle.values()
        for name in (*instance.values, *(each.variable for each in instance.connections)):
            idle.pop(instance.variables[name].reference.without_sign(), None)
        loose = [each.local_name for each in idle.values() if each.mark != "Optional"]
        if self.by_name and loose:
            way_out = "name a source under `connect` or `inputs`"
            if instance.where:
                way_out += ", or `none` to keep the start value"
            cause = f"{instance.name} has unconnected inputs: {first_few(loose)}; {way_out}"
            self.problem(cause, instance.where, instance.name, "unconnected")

    def driven_aliases(self, instance: Instance) -> list[str]:
        """The names of its driven inputs. Of the aliases of one input, only one may be driven."""
        driven: dict[ValueReference, InstanceVariable] = {}
        for target in filter(self.result.feeds.__contains__, instance.signals("input")):
            first = driven.setdefault(target.reference.without_sign(), target)
            if first is not target:
                cause = f"{first.name} and {target.name} are aliases of one input, and both are driven"
                self.problem(f"{cause}; connect one of them to `none`", instance.where, target.name)
        return [each.local_name for each in driven.values()]

    def refuse_partial_arrays(self, instance: Instance, driven: list[str]) -> None:
        """An array is set whole, so if one element is given, the others need start values."""
        given = [instance.variables[name] for name in (*instance.values, *driven)]
        references, arrays = {each.reference for each in given}, {each.array for each in given if each.array}
        for each in instance.variables.values() if arrays else ():
            if each.array and each.array in arrays and each.reference not in references and each.start_value is None:
                arrays.remove(each.array)
                cause = f"{each.name} has no value, since the FMU has no start values for an array of this size"
                self.problem(f"{cause}; give all of {each.array.name} under `parameters`", instance.where, each.name)

    def refuse_override_of_nothing(self, target: InstanceVariable, instance: Instance) -> None:
        """A product with 0, or a command that would take over from a source which this input never had."""
        input_override = self.input_overrides[target][0]
        is_idle = "multiply" in input_override.formulas and start_of(target, instance) == 0.0
        if "replace" not in input_override.formulas and (is_idle or instance.connected_flag(target)):
            cause = f"nothing drives {input_override.pattern}, so there is nothing to multiply or add to; use `replace`"
            self.problem(cause, input_override.where, input_override.pattern, "unconnected")

    def where_of(self, sources: list[_Source]) -> Location | None:
        names = [source.output.instance for source in sources]
        return next((each.where for each in self.instances if each.name in names and each.where), None)

    def find_built_in_signals(self, instance: Instance) -> None:
        aimed = {self.scopes[target.instance] + target.local_name: sources for target, sources in self.aimed.items()}
        outputs = {each.local_name for each in instance.signals("output")}
        for server in (each for each in self.instances if each.serves == instance.name):
            for name, output in _stand_ins(server, instance.built_in_signals).items():
                if name not in outputs and instance.variables.get(name) not in self.result.overridden:
                    self.result.renamed[instance.built_in_signals[name]] = output
        for name, built_in in instance.built_in_signals.items():
            for source in (*self.ports.get(instance.scope + name, ()), *aimed.get(instance.scope + name, ())):
                if source.output.instance == instance.name and name not in instance.variables and not built_in.mark:
                    tree = self.arriving(source, built_in, instance.where)
                    self.result.renamed |= {built_in: tree} if linear_form(tree) else {}


def _after(first: Connection, second: Connection) -> Connection:
    """Two connections that meet at a port, as one."""
    return second._replace(
        factor=second.factor * first.factor,
        offset=second.factor * first.offset + second.offset,
        converts=first.converts and second.converts,
        mapping=first.mapping or second.mapping,
    )


def connect(
    everything: list[Instance], prefix: str, input_overrides: list[InputOverride], names: Names, *, by_name: bool = True
) -> Wiring:
    """The inputs of one vehicle. Without `by_name` only listed connections count; other inputs keep their start."""
    connector = _Connector(everything, prefix, names, by_name)
    instances = connector.instances
    for instance in instances:
        connector.offer_outputs(instance)
    for input_override in input_overrides:
        connector.find_overridden(input_override)
    resolved = connector.resolve_sources()
    for instance in instances:
        connector.feed_inputs(instance, resolved)
        connector.find_built_in_signals(instance)
    result = connector.result
    used = {signal.instance for tree in result.feeds.values() for signal in signals_in(tree)}
    for instance in instances:
        if instance.built_in_signals and instance.name not in used and not result.problems:
            outputs = first_few([each.local_name for each in instance.signals("output")]) or "it has none"
            cause = f"{instance.name} drives nothing; under `connect`, say where its outputs go ({outputs})"
            connector.problem(cause, instance.where, instance.name, "unconnected")
    if unitless := list(dict.fromkeys(connector.unitless)):
        result.notes.append(f"these state no unit, and are taken to be in that of the other end: {first_few(unitless)}")
    return result
