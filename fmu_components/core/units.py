"""Units. Declarations spell them as the FMI does (`N.m/rad`, `m/s2`); users write them as they like (`100 km/h`)."""

import math
import re
from collections import Counter
from functools import cache
from typing import Any

from fmu_components.core.numbers import parse_number

GRAVITY = 9.81

_SI = {
    "1": {},
    **{base: {base: 1} for base in ("kg", "m", "s", "K", "rad")},
    "Hz": {"s": -1},
    "N": {"kg": 1, "m": 1, "s": -2},
    "Pa": {"kg": 1, "m": -1, "s": -2},
    "J": {"kg": 1, "m": 2, "s": -2},
    "W": {"kg": 1, "m": 2, "s": -3},
}
_PINT_BASES = {"gram": "kg", "meter": "m", "second": "s", "kelvin": "K", "radian": "rad"}
_QUANTITY = re.compile(r"([-+\u2212]?[\d.,]+(?:[eE][-+]?\d+)?)\s*(.*)", re.DOTALL)
_FACTOR = re.compile(r"([A-Za-z_µμ°%]+|1)(?:\^?(-?\d))?")
_SPELLINGS = {"Nm": "N.m", "kNm": "kN.m", "Nmm": "N.mm", "Ns": "N.s", "Nms": "N.m.s", "kgm": "kg.m", "kmh": "km/h"}


def _factors(unit: str) -> list[tuple[str, int]]:
    """The symbols of a unit with their powers. All that follows a slash divides."""
    plain = unit.replace("**", "^").replace("²", "2").replace("³", "3")
    found = []
    for index, part in enumerate(plain.split("/")):
        for word in re.split(r"[\s.*·]+", part.strip("() ")):
            if not (match := _FACTOR.fullmatch(word)):
                raise ValueError(f"'{unit}' is not a unit")
            symbol, power = match[1], int(match[2] or 1)
            *others, (last, last_power) = _factors(_SPELLINGS[symbol]) if symbol in _SPELLINGS else [(symbol, 1)]
            found += [(name, -count if index else count) for name, count in (*others, (last, last_power * power))]
    return found


def base_exponents(unit: str) -> dict[str, int]:
    """The powers of kg, m, s, K and rad in a declared unit."""
    total: Counter[str] = Counter()
    for symbol, power in _factors(unit):
        total.update({base: count * power for base, count in _SI[symbol].items()})
    return {base: power for base, power in total.items() if power}


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()


@cache
def _in_si(symbol: str) -> tuple[float, dict[str, int]]:
    """The size of a unit symbol in SI, and its base exponents. The usual ones avoid pint's half second of start-up."""
    usual = {
        "ms": (1e-3, "s"),
        "h": (3600.0, "s"),
        "mm": (1e-3, "m"),
        "km": (1e3, "m"),
        "kN": (1e3, "N"),
        "bar": (1e5, "Pa"),
        "GPa": (1e9, "Pa"),
        "deg": (math.pi / 180.0, "rad"),
        "%": (0.01, "1"),
    }
    if symbol in _SI or symbol in usual:
        size, si = usual.get(symbol, (1.0, symbol))
        return size, _SI[si]
    if symbol not in _registry() or _registry().Quantity(0.0, symbol).to_root_units().magnitude:
        raise ValueError(f"'{symbol}' is not a known unit")
    root = _registry().Quantity(1.0, symbol).to_root_units()
    exponents = {_PINT_BASES.get(name, name): power for name, power in root.unit_items()}
    return root.magnitude * 1e-3 ** exponents.get("kg", 0), exponents


def conversion(given: str, unit: str) -> float:
    """The factor from the unit a user wrote to the declared one. Angles count as a dimension, so Hz is not rad/s."""
    if given == "g" and unit == "m/s2":
        return GRAVITY
    factor = 1.0
    total: Counter[str] = Counter()
    for symbol, power in _factors(given):
        size, exponents = _in_si(symbol)
        factor *= size**power
        total.update({base: count * power for base, count in exponents.items()})
    if {base: power for base, power in total.items() if power} != base_exponents(unit):
        raise ValueError(f"'{given}' cannot be converted to {'a plain number' if unit == '1' else unit}")
    return factor


def to_si(value: object, unit: str) -> float:
    """A bare number, which is SI already, or a number with a unit, as a float in `unit`."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        number = float(value)
    elif isinstance(value, str) and len(value) < 100 and (match := _QUANTITY.fullmatch(value.strip())):
        number = parse_number(match[1]) * (conversion(match[2], unit) if match[2] else 1.0)
    else:
        shown = f"'{value[:40]}'" if isinstance(value, str) else "nothing" if value is None else "something else"
        raise ValueError(f"expected a number{'' if unit == '1' else f' in {unit} or with a unit'}, found {shown}")
    if not math.isfinite(number):
        raise ValueError(f"{value} is not a finite number")
    return number
