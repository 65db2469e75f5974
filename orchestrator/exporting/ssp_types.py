"""How an SSP names the types and values of an FMU's variables. Only SSP 2.0 has those of FMI 3.0, and arrays."""

from collections.abc import Iterator
from typing import NamedTuple

from orchestrator.master.fmu import InstanceVariable
from orchestrator.master.groups import type_name
from orchestrator.wiring.instance import Instance


class BoundParameter(NamedTuple):
    name: str
    type: str
    texts: list[str]
    """One for each element."""
    shape: tuple[int, ...]


def connector_name(variable: InstanceVariable) -> str:
    return variable.array.name if variable.array else variable.local_name


def shape_of(variable: InstanceVariable) -> tuple[int, ...]:
    return variable.array.shape if variable.array else ()


def indices_of(variable: InstanceVariable) -> str:
    """Of an element, from 1."""
    indices, rest = [], variable.reference.element
    for size in reversed(shape_of(variable)):
        rest, index = divmod(rest, size)
        indices.append(str(index + 1))
    return " ".join(reversed(indices))


def ssp_type(variable: InstanceVariable, fmi: int) -> str:
    return "Enumeration" if variable.items and fmi == 3 else type_name(variable.reference.type, fmi)


def _text(value: float | str | None, kind: str, variable: InstanceVariable) -> str:
    if kind == "Boolean":
        return "true" if value else "false"
    if kind == "Enumeration":
        return next(name for name, number in variable.items if int(number) == value)
    return str(value) if kind == "String" or variable.reference.is_real else str(int(value or 0))


def bound_parameters(instance: Instance) -> Iterator[BoundParameter]:
    """What the scenario sets. An array is bound whole, so its other elements get their start values."""
    given = {instance.variables[name].reference: value for name, value in instance.values.items()}
    elements: dict[str, list[InstanceVariable]] = {
        connector_name(instance.variables[name]): [] for name in instance.values
    }
    for variable in instance.variables.values():
        elements.get(connector_name(variable), []).append(variable)
    for name, variables in elements.items():
        kind = ssp_type(variables[0], instance.fmu.version)
        texts = [_text(given.get(each.reference, each.start_value), kind, each) for each in variables]
        yield BoundParameter(name, kind, texts, shape_of(variables[0]))
