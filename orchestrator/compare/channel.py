"""A log's channels, whatever file they come from, and their units as loggers spell them."""

import re
from collections.abc import Callable
from typing import NamedTuple

from fmu_components.reading.logs import bracketed
from fmu_components.reading.units import conversion
from orchestrator.reports.page import Series

_SPELLINGS = {
    spelling: unit
    for unit, spellings in {
        "s": "s sec secs seconds",
        "ms": "ms msec millis",
        "us": "us µs",
        "ns": "ns",
        "km/h": "km/h kph kmh kmph km/hr km_h",
        "mph": "mph",
        "m/s": "m/s mps m/sec m_s",
        "m/s2": "m/s2 mps2 m/s/s m/s^2 m/s²",
        "g": "g",
        "rpm": "rpm 1/min u/min",
        "rad/s": "rad/s radps rad_s",
        "deg/s": "deg/s °/s degps dps deg_s",
        "deg": "deg ° degrees",
        "rad": "rad",
        "bar": "bar barg",
        "psi": "psi psig",
        "Pa": "pa",
        "kPa": "kpa",
        "MPa": "mpa",
        "%": "% pct percent",
        "mm": "mm",
    }.items()
    for spelling in spellings.split()
}
_LAST_WORD = re.compile(r"(.+?)[\s_]+(?:in[\s_]+)?((?:km|m|rad|deg)_[hs]|[^\s_]+)")


class Samples(NamedTuple):
    """The time rises, in seconds. All values are finite."""

    time: Series
    values: Series


class Channel(NamedTuple):
    title: str
    """As the file spells it, less a unit in brackets."""
    unit: str
    read: Callable[[], Samples]
    """In the channel's unit, on the log's clock."""


def titled(text: str) -> tuple[str, str]:
    """A name, with its case kept, and the unit in brackets after it."""
    name, unit = bracketed(text)
    return " ".join(text.lstrip("# ").split())[: len(name)], unit


def name_and_unit(title: str, unit: str) -> tuple[str, str]:
    """In lower case. A unit that is the last word, as in `speed_kmh`, is taken off, and counts if there is no other."""
    match = _LAST_WORD.fullmatch(name := title.lower())
    stated = unit.strip("- ")
    return (match[1], stated or _SPELLINGS[match[2]]) if match and match[2] in _SPELLINGS else (name, stated)


def factor(unit: str, si: str) -> float:
    """Raises ValueError."""
    return conversion(_SPELLINGS.get(unit.lower().replace(" ", ""), unit), si)


def suits(unit: str, si: str) -> bool:
    try:
        factor(unit, si)
    except ValueError:
        return False
    return True
