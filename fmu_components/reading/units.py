"""Units. Declarations spell them as the FMI does (`N.m/rad`, `m/s2`); users write them as they like (`100 km/h`)."""

import math
import re
from collections import Counter
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache
from typing import Any, NamedTuple

from fmu_components.core.constants import GRAVITY
from fmu_components.reading.numbers import parse_number

_SI = {
    "1": {},
    **{base: {base: 1} for base in ("kg", "m", "s", "A", "K", "rad")},
    "Hz": {"s": -1},
    "N": {"kg": 1, "m": 1, "s": -2},
    "Pa": {"kg": 1, "m": -1, "s": -2},
    "J": {"kg": 1, "m": 2, "s": -2},
    "W": {"kg": 1, "m": 2, "s": -3},
}
BASES = ("kg", "m", "s", "A", "K", "mol", "cd", "rad")
_PINT_BASES = dict(zip(("gram", "meter", "second", "ampere", "kelvin", "mole", "candela", "radian"), BASES))
_NAMED = ("1", "N", "N.m", "Pa", "W", "N/m", "N.s/m", "N.m/rad", "N.m.s/rad", "Pa/s")
_QUANTITY = re.compile(r"([-+\u2212]?[\d.,]+(?:[eE][-+]?\d+)?)\s*(.*)", re.DOTALL)
_DATE = re.compile(r"\d{4}-\d\d?-\d\d?|\d\d?/\d\d?/\d{4}")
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
        "kW": (1e3, "W"),
        "bar": (1e5, "Pa"),
        "GPa": (1e9, "Pa"),
        "deg": (math.pi / 180.0, "rad"),
        "%": (0.01, "1"),
    }
    if symbol in _SI or symbol in usual:
        size, si = usual.get(symbol, (1.0, symbol))
        return size, _SI[si]
    try:
        is_known = symbol in _registry() and not _registry().Quantity(0.0, symbol).to_root_units().magnitude
    except Exception:  # pint fails in many ways on what is no unit
        is_known = False
    if not is_known:
        raise ValueError(f"'{symbol}' is not a known unit")
    root = _registry().Quantity(1.0, symbol).to_root_units()
    exponents = {_PINT_BASES.get(name, name): power for name, power in root.unit_items()}
    return root.magnitude * 1e-3 ** exponents.get("kg", 0), exponents


class Unit(NamedTuple):
    """A value in this unit, times `factor` plus `offset`, is SI."""

    exponents: dict[str, int]
    factor: float = 1.0
    offset: float = 0.0
    angle: float = 0.0
    """If its definition has an angle that its name lacks, the radians in one count: 2 pi for the FMI standard's Hz."""
    is_difference: bool = False
    """Whether it measures a difference, to which no unit's offset applies."""

    @property
    def si_name(self) -> str:
        if named := [name for name in _NAMED if parse_unit(name).exponents == self.exponents]:
            return named[0]
        powers = [(base + (str(abs(power)) if abs(power) > 1 else ""), power) for base, power in self.exponents.items()]
        above, below = [word for word, power in powers if power > 0], [word for word, power in powers if power < 0]
        return "/".join([".".join(above) or "1", *below])


@cache
def parse_unit(name: str) -> Unit:
    """Angles count as a dimension, so Hz is not rad/s. Raises ValueError."""
    if name in ("degC", "°C"):
        return Unit({"K": 1}, offset=273.15)
    factor = 1.0
    total: Counter[str] = Counter()
    for symbol, power in _factors(name):
        size, exponents = _in_si(symbol)
        factor *= size**power
        total.update({base: count * power for base, count in exponents.items()})
    return Unit({base: power for base, power in total.items() if power}, factor)


def conversion(given: str, unit: str) -> float:
    """The factor from the unit a user wrote to the declared one."""
    if given == unit:
        return 1.0
    if given == "g" and unit == "m/s2":
        return GRAVITY
    source, target = parse_unit(given), parse_unit(unit)
    if source.exponents != target.exponents or source.offset != target.offset:
        raise ValueError(f"'{given}' cannot be converted to {'a plain number' if unit == '1' else unit}")
    return source.factor / target.factor


EXPRESSIONS: ContextVar[Callable[[str], tuple[float, str] | None] | None] = ContextVar("expressions", default=None)
"""While a scenario is read: gives an expression's number and unit, or None for text that is no expression."""


def split_quantity(value: object, unit: str) -> tuple[float, str]:
    """The number and the unit as written, which may be empty. `unit` is what an error says was expected."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return float(value), ""
    if isinstance(value, str) and _DATE.fullmatch(value):
        raise ValueError(f"expected a number, found the date {value}; for arithmetic, put spaces around the signs")
    if isinstance(value, str) and (evaluate := EXPRESSIONS.get()) and (found := evaluate(value)):
        return found
    if isinstance(value, str) and len(value) < 100 and (match := _QUANTITY.fullmatch(value.strip())):
        return parse_number(match[1]), match[2]
    shown = f"'{value[:40]}'" if isinstance(value, str) else "nothing" if value is None else "something else"
    raise ValueError(f"expected a number{'' if unit == '1' else f' in {unit} or with a unit'}, found {shown}")


def to_si(value: object, unit: str) -> float:
    """A bare number, which is in `unit` already, or a number with a unit, as a float in `unit`."""
    number, given = split_quantity(value, unit)
    number *= conversion(given, unit) if given else 1.0
    if not math.isfinite(number):
        raise ValueError(f"{value} is not a finite number")
    return number
