"""Declaring data once, for storage, value references, XML, scenario checks and documentation.

A `Struct` is an ordinary Python object whose annotated fields also have a fixed binary layout. A field holds a float,
int, bool, bytes, a named tuple of floats, another struct, or a list of any of these. A field whose default is
`Parameter`, `Input`, `Output` or `State` is also an FMI variable.
"""

import math
import typing
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

Causality = Literal["parameter", "input", "output", "local"]


@dataclass(frozen=True)
class Declared:
    """What the FMI sees of a field. Inside a port the causality is None, and comes from the port's direction."""

    start: Any
    unit: str
    description: str
    causality: Causality | None
    minimum: float = -math.inf
    maximum: float = math.inf
    tunable: bool = True
    recorded: bool = True
    derivative_of: str = ""
    optional: bool = False


@dataclass(frozen=True)
class Direction:
    """The causality a port gives to all its signals."""

    causality: Causality


def Parameter(
    start: Any,
    unit: str,
    description: str,
    *,
    above: float | None = None,
    minimum: float = -math.inf,
    maximum: float = math.inf,
    tunable: bool = True,
) -> Any:
    """A value the user sets. One that is read only at the start is declared with `tunable=False`."""
    if above is not None:
        minimum = math.nextafter(above, math.inf) if above else 1e-12
    return Declared(start, unit, description, "parameter", minimum, maximum, tunable)


def Input(
    start: Any,
    unit: str,
    description: str,
    *,
    optional: bool = False,
    minimum: float = -math.inf,
    maximum: float = math.inf,
) -> Any:
    """A value another component supplies. An `optional` one may be left unconnected, and then stays at `start`.

    A scenario that sets it outside its range is refused. The FMU takes any value, since signals overshoot.
    """
    return Declared(start, unit, description, "input", minimum, maximum, optional=optional)


def Output(start: Any, unit: str, description: str, *, recorded: bool = True) -> Any:
    """A value this component supplies."""
    return Declared(start, unit, description, "output", recorded=recorded)


def State(start: Any, unit: str, description: str) -> Any:
    """A continuous state, readable as a local variable."""
    return Declared(start, unit, description, "local")


def Derivative(state: str, unit: str) -> Any:
    """The rate of the field named `state`. The `derive` kernel sets it."""
    return Declared(0.0, unit, f"Rate of {state.replace('_', ' ')}", "local", derivative_of=state)


def Signal(
    start: Any,
    unit: str,
    description: str,
    *,
    recorded: bool = True,
    optional: bool = False,
    minimum: float = -math.inf,
    maximum: float = math.inf,
) -> Any:
    """A field of a port: an output of the component on one side, an input on the other."""
    return Declared(start, unit, description, None, minimum, maximum, recorded=recorded, optional=optional)


def InputPort() -> Any:
    """Receive all the signals of the annotated port."""
    return Direction("input")


def OutputPort() -> Any:
    """Supply all the signals of the annotated port."""
    return Direction("output")


class Struct:
    """Named fields with a binary layout. `label` names an item of a list in FMI variable names."""

    def __init__(self, label: str = "", **values: Any) -> None:
        self.label = label
        owner: type = type(self)
        for name, kind in fields(owner).items():
            setattr(self, name, values.pop(name) if name in values else _default(owner, name, kind))
        if values:
            raise TypeError(f"{type(self).__name__} has no field {', '.join(values)}")


@cache
def fields(owner: type) -> dict[str, Any]:
    """The names and types of a struct's or named tuple's fields, in storage order."""
    hints = typing.get_type_hints(owner)
    return {name: kind for name, kind in hints.items() if typing.ClassVar not in (kind, typing.get_origin(kind))}


@cache
def item_type(kind: Any) -> Any:
    """The type of a list's items, or None for anything but a list."""
    return typing.get_args(kind)[0] if typing.get_origin(kind) is list else None


@cache
def is_struct(kind: Any) -> bool:
    return item_type(kind) is None and issubclass(kind, Struct)


@cache
def is_tuple(kind: Any) -> bool:
    return item_type(kind) is None and issubclass(kind, tuple)


def _default(owner: type, name: str, kind: Any) -> Any:
    default = getattr(owner, name, None)
    if isinstance(default, Declared):
        default = default.start
    if default is None or isinstance(default, Direction):
        return _filled(kind, 0) if is_tuple(kind) else kind()
    return _filled(kind, default) if is_tuple(kind) and not isinstance(default, tuple) else default


@cache
def _filled(kind: Any, number: float) -> Any:
    return kind(*(_filled(part, number) for part in fields(kind).values())) if is_tuple(kind) else kind(number)
