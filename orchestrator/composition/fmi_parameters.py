"""Checks a slot's `parameters` against the variables of its component: their names, units and ranges."""

import math
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from fmu_components.core import layout
from fmu_components.core.component import Component
from fmu_components.core.errors import InputError, Location, unknown_name
from fmu_components.reading.units import conversion, split_quantity
from fmu_components.vehicle.model import SlotSpec
from orchestrator.master.fmi_units import comparable, unit_named
from orchestrator.master.fmu import InstanceVariable
from orchestrator.master.groups import ValueReference, check_fits
from orchestrator.scenario.slots import leaves
from orchestrator.wiring.instance import elements_of, look_up, matches_to_set
from orchestrator.wiring.ranges import range_of

_TRUTH = {"true": 1.0, "false": 0.0, "1": 1.0, "0": 0.0}


def _in_own_unit(number: float, given: str, variable: InstanceVariable) -> float:
    if given == variable.unit_name or not given:
        return number
    if not (own := variable.unit):
        raise ValueError("the FMU states no unit for it, so give a bare number, or its unit under `units`")
    unit = unit_named(given)
    if unit and (units := comparable(unit, own)):
        unit, own = units
        return (number * unit.factor + unit.offset - own.offset) / own.factor
    return number * conversion(given, variable.unit_name)


def _number(given: Any, variable: InstanceVariable) -> float:
    """An integer stays exact, and that of an enumeration may be named."""
    if isinstance(given, str) and not variable.reference.is_real:
        if (item := look_up(given, dict(variable.items))) is not None:
            return int(item)
        if re.fullmatch(r"[-+]?\d{1,30}", given):
            return int(given)
    try:
        return _in_own_unit(*split_quantity(given, variable.unit_name or "1"), variable)
    except ValueError:
        if variable.items:
            raise ValueError(f"expected one of {', '.join(dict(variable.items))}, or its number") from None
        raise


def _value(given: Any, variable: InstanceVariable) -> float | str:
    """A bare number is in the variable's own unit. Raises ValueError."""
    if variable.reference.type in ("String", "Boolean"):
        if not isinstance(given, str) or (variable.reference.type == "Boolean" and given.lower() not in _TRUTH):
            raise ValueError("expected text" if variable.reference.type == "String" else "expected true or false")
        return str(given) if variable.reference.type == "String" else _TRUTH[given.lower()]
    value = _number(given, variable)
    check_fits(value, variable.reference.type)
    variable.check_item(value)
    if cause := range_of(variable).cause(float(value)):
        raise ValueError(cause)
    return value


def _is_bare_and_not_si(given: Any, variable: InstanceVariable) -> bool:
    if not variable.reference.is_real or not variable.unit:
        return False
    number, unit = split_quantity(given, variable.unit_name)
    return not unit and variable.in_si(number) != number


def _flattened(given: list[Any], shape: list[int]) -> list[Any] | None:
    """From nested lists of this shape, or one list of all the elements. None if it is neither."""
    if not any(isinstance(each, list) for each in given):
        return given if len(given) == math.prod(shape) else None
    if len(shape) < 2 or len(given) != shape[0] or not all(isinstance(each, list) for each in given):
        return None
    rows = [_flattened(each, shape[1:]) for each in given]
    return None if None in rows else [value for row in rows for value in row or ()]


def _assignments(pattern: str, given: Any, names: list[str]) -> Iterator[tuple[str, Any]]:
    """The variables that an entry sets, each with its value. Raises ValueError."""
    found = [name for name, _ in matches_to_set(pattern, names)]
    if found and not isinstance(given, list):
        yield from ((name, given) for name in found)
        return
    elements = elements_of(pattern.removesuffix("[*]"), names)
    if not elements or not isinstance(given, list):
        yield from ((name, given) for name in elements.values() or found)
        return
    shape = [len(set(indices)) for indices in zip(*elements)]
    if (values := _flattened(given, shape)) is None or len(values) != len(elements):
        rows = ", as nested lists or row after row" if len(shape) > 1 else ""
        raise ValueError(f"expected a list of {' by '.join(map(str, shape))} values{rows}")
    yield from zip(elements.values(), values)


class CheckedParameters(NamedTuple):
    values: dict[str, float | str]
    """The valid ones, in their variables' own units."""
    bare: list[str]
    """Those that were given as bare numbers, in a unit that is not SI."""
    problems: list[InputError]

    def add(self, given: Any, variable: InstanceVariable, where: Location | None) -> None:
        name = variable.local_name
        try:
            self.values[name] = _value(given, variable)
        except ValueError as error:
            self.problems.append(InputError(f"{name}: {error}", where, subject=name))
            return
        if _is_bare_and_not_si(given, variable):
            self.bare.append(name)


def check_parameters(
    instance: str, slot: SlotSpec, variables: dict[str, InstanceVariable], left_out: Mapping[str, str] | None = None
) -> CheckedParameters:
    """`left_out` are the variables that cannot be set, each with the cause."""
    checked = CheckedParameters({}, [], [])
    settable = [name for name, each in variables.items() if each.start is not None]
    for path, given in leaves(slot.parameters):
        pattern, where = ".".join(path), slot.where("parameters", *path)
        try:
            found = list(_assignments(pattern, given, settable))
        except ValueError as error:
            checked.problems.append(InputError(f"{pattern}: {error}", where, subject=pattern))
            continue
        if not found and (cause := look_up(pattern, left_out or {})):
            checked.problems.append(InputError(f"{instance}.{pattern} cannot be set: {cause}", where, subject=pattern))
        elif not found:
            checked.problems.append(unknown_name(f"{instance} has no parameter '{pattern}'", pattern, settable, where))
        problems_before = len(checked.problems)
        for name, value in found:
            if not (variables[name].array and len(checked.problems) > problems_before):  # one tells for an array
                checked.add(value, variables[name], where)
    return checked


def declared_variables(instance: str, component: Component, causality: str) -> dict[str, InstanceVariable]:
    """Those of a component that has no FMU yet, and so no value references."""
    return {
        each.name: InstanceVariable(
            instance,
            each.name,
            causality,
            ValueReference("Real", 0),
            each.declared.unit,
            unit_named(each.declared.unit),
            each.declared.description,
            start=None if causality == "output" else repr(each.start),
            minimum=each.declared.minimum,
            maximum=each.declared.maximum,
            mark="" if each.declared.recorded else "Unrecorded",
        )
        for each in layout.variables(component, layout.pack(component))
        if each.causality == causality
    }
