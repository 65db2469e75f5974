"""What a simulation's names stand for, and which values they take. All values are in SI."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator
from numbers import Real
from typing import NamedTuple

import numpy as np

from fmu_components.core.errors import InputError, unknown_name
from fmu_components.reading.ranges import Range
from fmu_components.reading.units import to_si
from orchestrator.composition.system import System
from orchestrator.master.fmu import InstanceVariable
from orchestrator.master.groups import check_fits
from orchestrator.wiring.expressions import linear_form, signals_in
from orchestrator.wiring.instance import Instance, elements_of, matches_to_set
from orchestrator.wiring.ranges import outside, si_range


class Source(NamedTuple):
    """Where a name is read: on the bus, or else from an FMU. The value there is scaled to SI."""

    unit: str
    factor: float
    offset: float
    bus_index: int = -1
    fmu_index: int = -1
    variable: InstanceVariable | None = None


class Target(NamedTuple):
    """Where a name is set: on the bus, or else in an FMU."""

    variable: InstanceVariable
    allowed: Range
    bus_index: int = -1
    fmu_index: int = -1
    only_at_start: bool = False

    def in_own_unit(self, given: object) -> float:
        """Raises InputError unless it is a value that the variable takes."""
        variable, allowed = self.variable, self.allowed
        try:
            value = given if type(given) is float else _number(given, allowed.unit)
            if not math.isfinite(value):
                raise ValueError(f"{value} is not a finite number")
            if not allowed.minimum <= value <= allowed.maximum:
                if outside(np.array(value), allowed):
                    allowed.check(value)
                value = min(max(value, allowed.minimum), allowed.maximum)
            if variable.unit:
                value = (value - variable.unit.offset) / variable.unit.factor
            if variable.reference.type != "Real":
                check_fits(value, variable.reference.type)
                variable.check_item(value)
        except (ValueError, OverflowError) as error:
            raise InputError(f"{variable.name}: {error}", subject=variable.name) from None
        return value


def _number(given: object, unit: str) -> float:
    if isinstance(given, np.ndarray) and not given.ndim:
        given = given.item()
    return float(given) if isinstance(given, Real | np.bool_) else to_si(given, unit)


def _source(variable: InstanceVariable, bus_index: int = -1, fmu_index: int = -1) -> Source:
    factor, offset = (variable.unit.factor, variable.unit.offset) if variable.unit else (1.0, 0.0)
    return Source(si_range(variable).unit, factor, offset, bus_index, fmu_index, variable)


def _ranges_of_takers(system: System) -> dict[InstanceVariable, list[list[float]]]:
    """For each signal, its limits in SI that keep an input which it feeds linearly in range."""
    limits = defaultdict(list)
    for taker, tree in system.wiring.feeds.items():
        if (form := linear_form(tree)) and form[1]:
            signal, factor, offset = form
            ends = (signal.in_si((limit - offset) / factor) for limit in (taker.minimum, taker.maximum))
            limits[signal].append(sorted(ends))
    return limits


def _numeric(instance: Instance) -> Iterator[InstanceVariable]:
    return (each for each in instance.variables.values() if each.reference.type != "String")


def _named(pattern: str, names: Collection[str]) -> list[str]:
    """The name of an array stands for its elements."""
    return [name for name, _ in matches_to_set(pattern, names)] or list(elements_of(pattern, names).values())


class Variables:
    def __init__(self, system: System, given: dict[InstanceVariable, int]) -> None:
        """`given` are the signals that the caller gives, with their bus indices."""
        self.sources = {
            each.signal.name: Source(each.signal.unit, each.factor, each.offset, each.bus_index)
            for each in system.plan.schedule.recorded
        }
        self.targets: dict[str, Target] = {}
        self._refusals = dict.fromkeys(
            self.sources, "it is an output; to give it yourself, list its component in `without`"
        )
        self._refusals["time"] = "only `step`, `restore` and `reset` change it"
        self._driven = {(each.instance, each.reference.without_sign()): each for each in system.wiring.feeds}
        takers = _ranges_of_takers(system)
        for signal, bus_index in given.items():
            lows, highs = zip(signal.si_limits, *takers[signal])
            self.targets[signal.name] = Target(signal, Range(max(lows), min(highs), si_range(signal).unit), bus_index)
            self.sources.setdefault(signal.name, _source(signal, bus_index))
        for index, instance in enumerate(system.instances):
            for variable in _numeric(instance):
                self.sources.setdefault(variable.name, _source(variable, fmu_index=index))
                if variable.name not in self.targets:
                    self._add_target(variable, index, system)

    def _add_target(self, variable: InstanceVariable, index: int, system: System) -> None:
        instance, name = system.instances[index], variable.local_name
        is_input = variable.causality == "input"
        held_at = system.plan.schedule.members[index].sources.get(variable.reference)
        if driven := self._driven.get((instance.name, variable.reference.without_sign())):
            drivers = ", ".join(sorted({each.name for each in signals_in(system.wiring.feeds[driven])})[:3])
            way_out = "; to give it yourself, list it in `expose`" if is_input else ""
            self._refusals[variable.name] = f"it is driven by {drivers or 'the scenario'}{way_out}"
        elif is_input and instance.connected_flag(variable):
            self._refusals[variable.name] = "it takes over for the whole run once it is driven, so list it in `expose`"
        elif instance.fmu.is_ours and (name.lower() == "sample_time" or name.endswith("_connected")):
            self._refusals[variable.name] = "the schedule and the connections depend on it, so it goes into `overrides`"
        elif variable.causality == "structuralParameter":
            self._refusals[variable.name] = "it is a structural parameter, so it goes into `overrides`"
        elif variable.start is None and not is_input:
            self._refusals.setdefault(variable.name, "its FMU calculates it")
        elif held_at is not None:  # with the driven elements of its array
            self.targets[variable.name] = Target(variable, si_range(variable), held_at, -1, variable.is_fixed)
            self.sources[variable.name] = _source(variable, held_at)
        elif variable.array and variable.start_value is None and name not in instance.values:
            self._refusals[variable.name] = "its array has no start values at this size, so give them in `overrides`"
        else:
            can_change = (variable.is_tunable or is_input) and not (variable.is_fixed or instance.is_model_exchange)
            self.targets[variable.name] = Target(variable, si_range(variable), -1, index, not can_change)

    def readable(self, pattern: str) -> list[str]:
        """The names that a name or a pattern with one `*` stands for."""
        names = {"time": None, **self.sources}
        if found := _named(pattern, names):
            return found
        raise unknown_name(f"there is no signal or parameter '{pattern}'", pattern, names)

    def settable(self, pattern: str, *, at_start: bool = False) -> list[Target]:
        """A pattern is refused if any name that it fits is."""
        names = _named(pattern, self._refusals | self.targets)
        if not names:
            aside = " (a scenario's keys go into the `overrides` of a new Simulation)" if at_start else ""
            raise unknown_name(f"there is no input or parameter '{pattern}'{aside}", pattern, self.targets)
        for name in names:
            if name not in self.targets:
                raise InputError(f"{name} cannot be set: {self._refusals[name]}", subject=name)
            if self.targets[name].only_at_start and not at_start:
                other_way = ", or list it in `expose`" if self.targets[name].variable.causality == "input" else ""
                raise InputError(f"{name} can be set only at the start; give it to `reset`{other_way}", subject=name)
        return [self.targets[name] for name in names]
