"""A scenario's own outputs and its events, as formulas on the bus.

An event fires once, after the first step at whose end its condition holds. Of the events that have fired and set one
variable, the latest holds.
"""

from typing import Any, NamedTuple

from fmu_components.core.errors import Code, InputError, Location, suggestion
from fmu_components.network import program as op
from fmu_components.reading.ranges import Range
from fmu_components.reading.units import parse_unit
from orchestrator.master.fmu import InstanceVariable
from orchestrator.master.groups import ValueReference
from orchestrator.wiring.connections import Names, Wiring, from_si, start_of, with_star
from orchestrator.wiring.dimensions import checked
from orchestrator.wiring.expressions import Clock, Tree, both, expression, formula, negated, signals_in, term
from orchestrator.wiring.instance import Instance, matches_to_set
from orchestrator.wiring.ranges import check_formula, si_range

MAX_CHANGES = 2000
"""Variables that events set, each counted as often as it is set."""


def pseudo_output(group: str, name: str, unit: str, description: str, mark: str = "") -> InstanceVariable:
    """A value on the bus that belongs to no FMU."""
    return InstanceVariable(
        group, name, "output", ValueReference("Real", 0), unit, parse_unit(unit), description, mark=mark
    )


class ScenarioOutput:
    def __init__(self, name: str, value: Any, unit: str, description: str, where: Location | None) -> None:
        self.variable = pseudo_output("output", name, parse_unit(unit).si_name, description)
        self.value, self.where = value, where


class Event:
    def __init__(
        self, name: str, condition: str, settings: dict[str, Any], stops: bool, where: Location | None
    ) -> None:
        self.name, self.condition, self.settings, self.stops, self.where = name, condition, settings, stops, where
        self.fired = pseudo_output("event", f"{name}.fired", "1", f"1 once {condition}")
        self.since = pseudo_output("event", f"{name}.since", "s", "Time since the event fired; 0 before")
        self.at = pseudo_output("event", f"{name}.at", "s", "Time at which the event fired", "Unrecorded")


class _Change(NamedTuple):
    event: Event
    value: Tree


def _latest(changes: list[_Change], before: Tree) -> Tree:
    tree = before
    youngest: Tree = 1e300
    for event, value in changes:
        wins = both(event.fired, term(op.AT_MOST, event.since, youngest))
        tree = term(op.SELECT, wins, value, tree)
        youngest = term(op.MIN, youngest, term(op.SELECT, event.fired, event.since, 1e300))
    return tree


class _Planner:
    def __init__(self, instances: list[Instance], names: Names, wiring: Wiring) -> None:
        self.names, self.wiring, self.instances = names, wiring, {each.name: each for each in instances}
        self.targets = {
            each.name: each
            for instance in instances
            for causality in ("input", "output", "parameter")
            for each in instance.signals(causality)
        }
        self.changes: dict[InstanceVariable, list[_Change]] = {}
        self.takers: dict[InstanceVariable, list[InstanceVariable]] = {}
        for taker, source in wiring.feeds.items():
            if isinstance(source, InstanceVariable) and source.unit == taker.unit:
                self.takers.setdefault(source, []).append(taker)
        self.count = 0

    def problem(self, cause: str, given: Any, where: Location | None, subject: str, code: Code = "invalid") -> None:
        self.wiring.problems.append(
            InputError(cause, getattr(given, "where", None) or where, code=code, subject=subject)
        )

    def add_output(self, output: ScenarioOutput) -> None:
        variable, watched = output.variable, self.wiring.watched
        try:
            tree = formula(output.value, Range(unit=variable.unit_name), self.names, variable.name, self.names.span)
            tree = checked(self.names.counted(tree, output.where), variable.unit_name)
            if later := [each.name for each in signals_in(tree) if each.instance == "output" and each not in watched]:
                raise ValueError(f"{later[0]} must be defined above it")
            watched[variable] = tree
        except ValueError as error:
            self.problem(f"{variable.name}: {error}", output.value, output.where, variable.name)

    def _value(self, event: Event, target: InstanceVariable, given: Any) -> Tree:
        if target.is_fixed:
            raise ValueError("this parameter is read only at the start")
        allowed, span = self._allowed(target), self.names.span
        since_firing = span._replace(start=0.0, end=span.end - span.start)
        value = formula(given, allowed, self.names, target.name, since_firing, event.since)
        check_formula(checked(self.names.counted(value, event.where), allowed.unit), allowed)
        return from_si(value, target.unit)

    def _allowed(self, target: InstanceVariable) -> Range:
        """An output also has the range of each input that takes it as it is."""
        ranges = [si_range(each) for each in (target, *self.takers.get(target, ()))]
        return Range(max(each.minimum for each in ranges), min(each.maximum for each in ranges), ranges[0].unit)

    def add_event(self, event: Event) -> None:
        try:
            holds = checked(self.names.counted(expression(event.condition, self.names), event.where))
        except ValueError as error:
            self.problem(f"events.{event.name}.when: {error}", event.condition, event.where, event.name)
            return
        self.wiring.triggers |= {
            event.at: term(op.SELECT, event.fired, event.at, Clock()),
            event.fired: term(op.SELECT, event.fired, 1.0, negated(negated(holds))),
            event.since: term(op.SUBTRACT, Clock(), event.at),
        }
        self.wiring.stops += [event.fired] * event.stops
        own: dict[InstanceVariable, Tree] = {}
        for pattern, given in event.settings.items():
            if not (found := matches_to_set(pattern, self.targets)):
                cause = f"there is no input, output or parameter '{pattern}'; {suggestion(pattern, self.targets)}"
                self.problem(cause, given, event.where, pattern, "unknown")
            self.count += len(found) or 1
            if self.count > MAX_CHANGES:
                raise InputError(f"the events set more than the limit of {MAX_CHANGES} variables", event.where)
            for name, star in found:
                try:
                    own[self.targets[name]] = self._value(event, self.targets[name], with_star(given, star))
                except ValueError as error:
                    self.problem(f"{pattern}: {error}", given, event.where, pattern)
        for target, value in own.items():
            self.changes.setdefault(target, []).append(_Change(event, value))

    def apply_changes(self) -> None:
        wiring = self.wiring
        for target, changes in self.changes.items():
            instance = self.instances[target.instance]
            if target.causality == "output":
                wiring.overwritten[target] = _latest(changes, target)
            elif target not in wiring.feeds and instance.connected_flag(target):
                cause = f"{target.name} takes over for the whole run once it is driven, so give it under `inputs` too"
                self.problem(cause, None, changes[0].event.where, target.name)
            else:
                wiring.override(target, _latest(changes, wiring.feeds.get(target, start_of(target, instance))))


def add_events(
    instances: list[Instance], outputs: list[ScenarioOutput], events: list[Event], names: Names, wiring: Wiring
) -> None:
    planner = _Planner(instances, names, wiring)
    for output in outputs:
        planner.add_output(output)
    for event in events:
        planner.add_event(event)
    planner.apply_changes()
