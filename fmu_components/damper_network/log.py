"""Reading time, position and force from a damper dyno's log."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fmu_components.core.errors import InputError, Location, suggestion
from fmu_components.reading.columns import CLEAR_DECIMAL_COMMA, MAX_BYTES, UNIT_CELL, split_rows
from fmu_components.reading.logs import bracketed, clock_seconds, header_candidates
from fmu_components.reading.numbers import parse_number
from fmu_components.reading.text import read_text
from fmu_components.reading.units import conversion, parse_unit

Series = NDArray[np.float64]
Row = tuple[Location, list[str]]

LONGEST_INTERVAL = 0.0201
_LEAST_ROWS = 100
_SI = {"time": "s", "position": "m", "force": "N"}
_WORDS = {
    "time": {"time", "timestamp", "datetime", "clock", "elapsed", "zeit", "t"},
    "position": {"position", "pos", "displacement", "disp", "stroke", "travel", "extension", "lvdt", "weg", "x"},
    "force": {"force", "load", "loadcell", "kraft", "f"},
}
_NOT_MEASURED = {"command", "cmd", "setpoint", "demand", "target", "raw", "voltage"}
_UNITS = {
    **{name.lower(): name for name in ("s", "ms", "us", "µs", "ns", "m", "cm", "mm", "um", "µm", "N", "daN", "kN")},
    **{"sec": "s", "secs": "s", "seconds": "s", "msec": "ms", "in": "inch", "inch": "inch", "inches": "inch"},
    **{"lb": "lbf", "lbs": "lbf", "lbf": "lbf", "kgf": "kgf", "v": "V", "mv": "mV", "volt": "V", "volts": "V"},
}


class Hints(NamedTuple):
    """What the user says about a log. A column is given by its name, its unit in brackets, or both."""

    time: str = ""
    position: str = ""
    force: str = ""
    rate: float | None = None
    rising: str | None = None
    cutoff: float = 120.0


class Log(NamedTuple):
    """In SI, with the logger's own signs and offsets."""

    path: Path
    time: Series
    position: Series
    force: Series
    notes: list[str]


class _Column(NamedTuple):
    place: int
    title: str
    name: str
    unit: str


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", name)


def _column(place: int, title: str) -> _Column:
    """The unit is in brackets, or is the name's last word."""
    name, unit = bracketed(title)
    if not unit and len(words := _words(name)) > 1 and words[-1] in _UNITS:
        unit = words[-1]
    return _Column(place, title.lstrip("# "), name, unit)


def _factor(unit: str, role: str) -> float:
    return conversion(unit if unit == "Mm" else _UNITS.get(unit.lower(), unit), _SI[role])


def _suits(unit: str, role: str) -> bool:
    """False only for a known unit of something else, such as volts."""
    try:
        return parse_unit(_UNITS.get(unit.lower(), unit)).exponents == parse_unit(_SI[role]).exponents
    except ValueError:
        return True


def _named(columns: list[_Column], role: str, hint: str) -> list[_Column]:
    """The columns that could be meant, by name alone."""
    name, unit = bracketed(hint)
    if name:
        found = [each for each in columns if each.name == name]
        return [each for each in found if each.unit.lower() == unit.lower()] or found
    found = [each for each in columns if not _NOT_MEASURED & set(_words(each.name))]
    return [each for each in found if _WORDS[role] & set(_words(each.name))]


def _find_header(lines: list[str], hints: dict[str, str], path: Path) -> tuple[int, str, list[_Column]]:
    """The line with a column of its own for the most roles; of equals the last, since titles come first."""

    def score(columns: list[_Column]) -> tuple[int, bool]:
        found = [each[0].place for role, hint in hints.items() if (each := _named(columns, role, hint))]
        return len(set(found)), len(columns) > 1

    candidates = [
        (number, delimiter, [_column(*cell) for cell in enumerate(cells)])
        for number, delimiter, cells in header_candidates(lines)
    ]
    if not candidates:
        raise InputError("has no header row that names its columns", Location(path))
    return max(
        candidates,
        key=lambda found: (score(found[2])[0], found[1] != " " and score(found[2])[1], found[0] * score(found[2])[0]),
    )


def _choose(columns: list[_Column], role: str, hint: str, first: list[str], where: Location) -> _Column:
    found, unit = _named(columns, role, hint), bracketed(hint)[1]
    if len(found) > 1:
        found = [each for each in found if _suits(each.unit.strip("-"), role)] or found
    if len(found) > 1 and role == "time":  # elapsed time before the wall clock
        found = [each for each in found if ":" not in "".join(first[each.place : each.place + 1])] or found
    if not found:
        choices = suggestion(hint or role, [each.title[:40] for each in columns if each.title])
        rate = ", or give --rate" if role == "time" else ""
        raise InputError(f"found no {role} column; name it with --{role}{rate}; {choices}", where)
    if len(found) > 1:
        titles = " and ".join(f"'{each.title}'" for each in found)
        raise InputError(f"{titles} could each be the {role}; name one with --{role}", where)
    return found[0]._replace(unit=unit or found[0].unit)


def _numbers(rows: list[Row], column: _Column, decimal_comma: bool) -> Series:
    values = np.empty(len(rows))
    for index, (where, cells) in enumerate(rows):
        try:
            values[index] = parse_number(cells[column.place], decimal_comma=decimal_comma)
        except ValueError as error:
            raise InputError(f"{column.title}: {error}", where) from None
        if abs(values[index]) > 1e20:
            raise InputError(f"{column.title}: {values[index]:g} is no reading", where)
    return values


def _clock(rows: list[Row], column: _Column) -> Series:
    return clock_seconds(((where, cells[column.place]) for where, cells in rows), column.title)


def _unstated_unit(role: str, values: Series) -> str | None:
    """The one usual unit in which the values suit a damper test, if there is one."""
    span = float(np.ptp(values))
    if role == "time":
        return "s" if span / (len(values) - 1) <= LONGEST_INTERVAL else None
    if role == "force":
        return "N" if span >= 100.0 else None
    return "m" if 0.002 <= span <= 0.4 else "mm" if 12.0 <= span <= 400.0 else None


def _in_si(values: Series, column: _Column, role: str, where: Location, notes: list[str]) -> Series:
    unit, example = column.unit.strip("-"), {"time": "ms", "position": "mm", "force": "kN"}[role]
    fix = f"give it as in --{role} '({example})'"
    if not unit:
        if not (unit := _unstated_unit(role, values) or ""):
            raise InputError(
                f"'{column.title}' has no unit, and its span of {np.ptp(values):g} tells none; {fix}", where
            )
        notes.append(f"'{column.title}' has no unit, and is read in {unit}; if that is wrong, {fix}")
    try:
        return values * _factor(unit, role)
    except ValueError as error:
        raise InputError(f"'{column.title}': {error}; name another column or unit with --{role}", where) from None


def _checked_time(time: Series, rows: list[Row], notes: list[str]) -> Series:
    time = time - float(time[0])
    intervals, even = np.diff(time), np.linspace(0.0, time[-1], len(time))
    fix = "if the samples are evenly spaced, give --rate"
    if intervals.min() < 0.0:
        raise InputError(f"the time goes back here; {fix}", rows[int(np.argmax(intervals < 0.0)) + 1][0])
    if intervals.max() > LONGEST_INTERVAL:
        cause = f"the time jumps by {intervals.max():g} s here, and the limit is 0.02 s; {fix}"
        raise InputError(cause, rows[int(intervals.argmax()) + 1][0])
    if intervals.min() > 0.0:
        return time
    if not np.ptp(time - even) < 1.5 * intervals.max() or np.mean(intervals == 0.0) < 0.01:
        raise InputError(f"the time repeats here; {fix}", rows[int(intervals.argmin()) + 1][0])
    notes.append("the clock is coarser than the sampling, so the samples are taken as evenly spaced")
    return even


def _table(path: Path, hints: dict[str, str]) -> tuple[Location, dict[str, _Column], list[Row]]:
    lines = read_text(path, MAX_BYTES).split("\n")
    header, delimiter, columns = _find_header(lines, hints, path)
    where, rows = Location(path, header), list(split_rows(lines, header, delimiter, path))
    if rows and all(UNIT_CELL.fullmatch(cell) for cell in rows[0][1]):
        units = dict(enumerate(cell.strip("[]()") for cell in rows.pop(0)[1]))
        columns = [each._replace(unit=units.get(each.place) or each.unit) for each in columns]
    chosen = {role: _choose(columns, role, hint, rows[0][1] if rows else [], where) for role, hint in hints.items()}
    if len({each.place for each in chosen.values()}) < len(chosen):
        raise InputError("one column stands for two of time, position and force; name each with its option", where)
    least = len(columns) if delimiter == " " else max(each.place for each in chosen.values()) + 1
    while rows and not re.search(r"\d", "".join(rows[-1][1])):  # a closing remark
        rows.pop()
    for place, cells in rows:
        if len(cells) < least or any(cells[len(columns) :]):
            raise InputError(f"this row has {len(cells)} cells, and the header has {len(columns)}", place)
    if len(rows) < _LEAST_ROWS:
        raise InputError(f"has {len(rows)} rows of numbers, and a fit needs at least {_LEAST_ROWS}", Location(path))
    return where, chosen, rows


def read_log(path: Path, hints: Hints) -> Log:
    wanted = {"time": hints.time, "position": hints.position, "force": hints.force}
    if hints.rate is not None and (wanted.pop("time") or not 50.0 <= hints.rate <= 1e6):
        raise InputError("takes 50 to 1,000,000 samples per second, in place of --time", Location("--rate"))
    where, chosen, rows = _table(path, wanted)
    clock = chosen.pop("time") if "time" in chosen and ":" in rows[0][1][chosen["time"].place] else None
    texts = [cells[each.place] for _, cells in rows for each in chosen.values()]
    comma = not any("." in text for text in texts) and any(map(CLEAR_DECIMAL_COMMA.search, texts))
    notes: list[str] = []
    values = {role: _in_si(_numbers(rows, each, comma), each, role, where, notes) for role, each in chosen.items()}
    if hints.rate:
        time = np.arange(len(rows)) / hints.rate
        notes.append(f"the samples are taken at {hints.rate:g} a second, whatever a time column says")
    else:
        time = _checked_time(_clock(rows, clock) if clock else values["time"], rows, notes)
    if not 1e-4 <= (stroke := np.ptp(values["position"])) <= 1.0:
        raise InputError(f"the stroke is {stroke:g} m, outside 0.1 mm to 1 m; check the position's unit", where)
    if not 1.0 <= (span := np.ptp(values["force"])) <= 1e6:
        raise InputError(f"the force spans {span:g} N, outside 1 N to 1000 kN; check its unit", where)
    return Log(path, time, values["position"], values["force"], notes)
