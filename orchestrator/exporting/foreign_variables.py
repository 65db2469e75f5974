"""The variables of other tools' FMUs among those of the whole-vehicle FMU: their units and their names."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from fmu_components.core.component import Prepared
from fmu_components.core.layout import Variable
from fmu_components.reading.units import Unit, parse_unit
from orchestrator.composition.system import System
from orchestrator.master.fmi_units import as_defined, is_understood
from orchestrator.master.fmu import InstanceVariable


class Stated(NamedTuple):
    variables: list[Variable]
    units: dict[str, Unit | None]
    differences: frozenset[str]


def _numbered(name: str) -> Iterator[str]:
    """The name, and then others like it. A subscript stays at the end."""
    yield name
    stem, bracket, indices = name.rpartition("[") if name.endswith("]") else (name, "", "")
    yield from (f"{stem}_{number}{bracket}{indices}" for number in count(2))


def _are_alike(one: Unit | None, other: Unit | None) -> bool:
    if one is None or other is None:
        return one is other
    is_same_scale = math.isclose(one.factor, other.factor) and math.isclose(one.offset, other.offset)
    return is_same_scale and one.exponents == other.exponents


def _unit_name(origin: InstanceVariable, units: dict[str, Unit | None]) -> str:
    """An FMU has one meaning for each name, so a second meaning gets a number. It is added to `units`."""
    if origin.unit is None:
        return ""
    meaning = as_defined(origin.unit) if is_understood(origin.unit) else None
    return next(name for name in _numbered(origin.unit_name) if _are_alike(units.setdefault(name, meaning), meaning))


def as_stated(variables: list[Variable], names: list[str], origins: list[str], system: System) -> Stated:
    """For each variable, `names` has its name in the scenario, and `origins` that of the signal whose value it has."""
    others = [each for part, each in zip(system.parts, system.instances) if not isinstance(part.source, Prepared)]
    foreign = {each.name: each for instance in others for each in instance.variables.values()}
    own_units = {variable.declared.unit for variable, origin in zip(variables, origins) if origin not in foreign}
    units: dict[str, Unit | None] = {name: parse_unit(name) for name in {"s", *own_units} if name}
    respelt = {name for variable, name in zip(variables, names) if name in foreign and variable.name != name}
    taken = {variable.name for variable, name in zip(variables, names) if name not in respelt}
    stated, differences = [], set()
    for variable, name, origin in zip(variables, names, origins):
        free_name, declared = variable.name, variable.declared
        if name in respelt:
            free_name = next(each for each in _numbered(variable.name) if each not in taken)
            taken.add(free_name)
            declared = replace(declared, description=f"{foreign[name].local_name}: {declared.description}".rstrip(": "))
        if source := foreign.get(origin):
            declared = replace(declared, unit=_unit_name(source, units))
            if source.unit and source.unit.is_difference:
                differences.add(free_name)
        stated.append(replace(variable, name=free_name, declared=declared))
    return Stated(stated, units, frozenset(differences))
