"""Units as FMI and SSP define them: a name, and mostly a `BaseUnit` that says what it means."""

import math
from typing import Any

from fmu_components.core.constants import GRAVITY
from fmu_components.reading.units import BASES, Unit, parse_unit

_ROUNDED = 1e-3
"""How far a factor may be from the one that its unit's name implies, as 6.283 is from 2 pi."""


def _by_name(name: str) -> Unit | None:
    try:
        return Unit({"m": 1, "s": -2}, GRAVITY) if name == "g" else parse_unit(name)
    except ValueError:
        return None


def _with_angle_of(named: Unit, defined: Unit) -> Unit:
    """Tools differ on whether a definition has the angle, so there the name decides."""
    angles = defined.exponents.get("rad", 0) - named.exponents.get("rad", 0)
    ratio = defined.factor / named.factor
    counts_turns = angles != 0 and math.isclose(ratio, math.tau**angles, rel_tol=_ROUNDED)
    if counts_turns and angles == 1:
        return named._replace(angle=math.tau)
    if counts_turns:
        return named
    return defined._replace(exponents=named.exponents, angle=float(angles == 1))


def unit_named(name: str, base: Any = None) -> Unit | None:
    """From a unit's name and its `BaseUnit`, if it has one. A unit that is not understood matches only itself."""
    name = name.strip()
    if name.startswith("[") and name.endswith("]"):
        name = name[1:-1].strip()
    if name in ("", "-"):
        return None
    named = _by_name(name)
    exponents = {key: int(getattr(base, key)) for key in BASES if int(getattr(base, key, 0))}
    if not exponents and float(getattr(base, "factor", 1.0)) == 1.0:
        return named or Unit({name: 1})
    if not 0.0 < abs(float(base.factor)) < math.inf:
        return Unit({name: 1})
    defined = Unit(exponents, float(base.factor), float(base.offset))
    if named and named.exponents | {"rad": 0} == exponents | {"rad": 0}:
        return _with_angle_of(named, defined)
    return defined


def is_understood(unit: Unit) -> bool:
    return unit.exponents.keys() <= set(BASES)


def as_difference(unit: Unit) -> Unit:
    """For a `relativeQuantity`: 10 degC more are 10 K more."""
    return unit._replace(offset=0.0, is_difference=True)


def as_defined(unit: Unit) -> Unit:
    """With the angle that its name lacks."""
    if not unit.angle:
        return unit
    exponents = unit.exponents | {"rad": unit.exponents.get("rad", 0) + 1}
    return Unit({base: power for base, power in exponents.items() if power}, unit.factor * unit.angle)


def comparable(source: Unit, target: Unit) -> tuple[Unit, Unit] | None:
    """The two units as they count when a value passes from one to the other. None if it cannot."""
    if source.is_difference or target.is_difference:
        source, target = as_difference(source), as_difference(target)
    if source.exponents != target.exponents or (source.angle and target.angle):
        source, target = as_defined(source), as_defined(target)
    return (source, target) if source.exponents == target.exponents else None
