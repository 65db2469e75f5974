"""The channels of a CSV log. An empty cell is no sample, and each column runs on the time column to its left."""

import itertools
import re
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from fmu_components.core.errors import InputError, Location, suggestion
from fmu_components.reading.clock import clock_seconds, recognized_time
from fmu_components.reading.columns import Row, find_header, split_rows
from fmu_components.reading.headings import (
    RARER_TIME,
    factor,
    is_time,
    is_unit_row,
    name_and_unit,
    titled,
    with_unit_row,
)
from fmu_components.reading.numbers import CLEAR_COMMA, CLEAR_POINT, LARGEST_READING, SMALLEST, number_at
from fmu_components.reading.options import option
from orchestrator.logs.channel import LogChannel, Samples, Series
from orchestrator.logs.roles import Hints, is_known
from orchestrator.logs.stamps import in_order, sound_count

MAX_CELLS = 100_000_000
_CHUNK_ROWS = 2000
_LAST_ROWS = 3
"""So many may be damaged."""
_NUMERIC = re.compile(r"[-+\u2212]?[\d.,:' ]*\d[.,]?([eE][-+]?\d{1,2})?")
_NO_SAMPLE = ["", "-", "--", "nan", "-nan", "na", "n/a", "#n/a", "#nv", "null", "none"]
_STATES = {"off": "0", "on": "1", "false": "0", "true": "1", "falsch": "0", "wahr": "1"}
_USUAL_INTERVALS = (1e-4, 0.25)
"""In s. No such interval is usual in ms as well."""


def _named_time(title: str, hints: Hints) -> bool:
    return any(each.name.lower() == title.lower() for each in hints.get("time", ()) if each.name)


def _count_known(cells: list[str], hints: Hints) -> int:
    titles = Counter(titled(cell)[0] for cell in cells)
    timed = len(cells) > 1 and any(_named_time(title, hints) or is_time(title) for title in titles)
    return timed + sum(count for title, count in titles.items() if is_known(title, hints))


def _own_time(title: str, following: str) -> bool:
    """As `t_speed` is before `speed`."""
    words, others = (set(re.findall(r"[^\W_]+", name_and_unit(each, "")[0])) for each in (title, following))
    return bool(words & {"t", "time", "zeit"}) and words - {"t", "time", "zeit"} == others


def _shows(column: Any, pattern: str) -> bool:
    import pyarrow.compute as pc

    return bool(pc.any(pc.match_substring_regex(column, pattern)).as_py())


def _is_damaged(cells: list[str], sound: list[str], width: int) -> bool:
    """A remark, which has no digits, is not."""
    spoilt = (
        _NUMERIC.fullmatch(before) and not _NUMERIC.fullmatch(cell) and cell.lower() not in _NO_SAMPLE
        for cell, before in zip(cells, sound)
    )
    return any(re.search(r"\d", cell) for cell in cells) and (any(cells[width:]) or any(spoilt))


class _CsvTable:
    """The cells are kept as text, and a column becomes numbers only when it is read."""

    def __init__(
        self, lines: list[str], path: Path, hints: Hints, notes: list[str], disorder: list[InputError] | None
    ) -> None:
        header, delimiter, headings = find_header(lines, partial(_count_known, hints=hints), path)
        while len(headings) > 1 and not headings[-1]:
            headings.pop()
        titles = [titled(heading) for heading in headings]
        if len(titles) * (len(lines) - header) > MAX_CELLS:
            raise InputError(f"has more than the limit of {MAX_CELLS:,} cells", Location(path))
        self.path, self.where, self.notes = path, Location(path, header), notes
        self.titles, self.units = [title for title, _ in titles], [unit for _, unit in titles]
        self.time_places = self._time_places(hints)
        self._disorder = disorder
        self._time_hints = hints.get("time", ())
        self.lines: list[int | None] = []
        chunks: list[list[Any]] = []
        rows = self._rows(self._without_damaged_end(split_rows(lines, header, delimiter, path)), delimiter)
        while chunk := list(itertools.islice(rows, _CHUNK_ROWS)):
            chunks.append([pa.array(cells, pa.string()) for cells in zip(*chunk)])
        if len(self.lines) < 2:
            raise InputError("has fewer than two rows of numbers", self.where)
        self.columns = [pa.chunked_array(each) for each in zip(*chunks)]
        self.decimal_comma = any(_shows(column, CLEAR_COMMA) for column in self.columns)
        self.time = cache(self._time)

    def _time_places(self, hints: Hints) -> list[int]:
        named = [place for place, title in enumerate(self.titles) if _named_time(title, hints)]
        usual = [
            place
            for place, (title, following) in enumerate(zip(self.titles, [*self.titles[1:], ""]))
            if is_time(title) or _own_time(title, following)
        ]
        rarer = [place for place, title in enumerate(self.titles) if is_time(title, RARER_TIME)]
        if not (places := named or usual or rarer[:1]):
            hint = suggestion("time", [title[:40] for title in self.titles if title])
            example = option("channels", "time", "NAME[s]")
            raise InputError(f"found no time column; name it as in {example}; {hint}", self.where, code="missing")
        if not named and any(each.name for each in hints.get("time", ())):
            taken = self.titles[places[0]]
            self.notes.append(f"it has no time column that {option('channels')} names, so '{taken}' is taken")
        return places

    def _without_damaged_end(self, rows: Iterator[Row]) -> Iterator[Row]:
        """A logger that loses power leaves last rows with further cells, or with text where numbers were."""
        held, count = deque[Row](), 0
        for count, row in enumerate(rows, 1):  # noqa: B007
            held.append(row)
            if len(held) > _LAST_ROWS + 1:
                yield held.popleft()
        for index, (where, cells) in enumerate(held):
            if count > 10 * _LAST_ROWS and index and _is_damaged(cells, held[0][1], len(self.titles)):
                self.notes.append(f"its end, from line {where.line}, is damaged, and is left out")
                return
            yield where, cells

    def _rows(self, rows: Iterator[Row], delimiter: str) -> Iterator[list[str]]:
        """Takes the units from a row under the names. A remark or a row cut short may only close the file."""
        width, closing = len(self.titles), None
        ragged = delimiter != " " and any(np.diff(self.time_places) > 1)
        for index, (where, cells) in enumerate(rows):
            if index == 0 and is_unit_row(cells):
                self.units = with_unit_row(self.units, cells)
                continue
            problem = f"this row has {len(cells)} cells, and the header has {width}"
            if any(cells[width:]):
                raise InputError(problem, where)
            if not any(re.search(r"\d", cell) for cell in cells):
                closing = closing or InputError("this row has no numbers", where)
            elif len(cells) < width and not ragged:
                closing = closing or InputError(problem, where)
                self.notes.append(f"line {where.line} has too few cells, and is left out")
            elif closing:
                raise closing
            else:
                self.lines.append(where.line)
                yield cells[:width] + [""] * (width - len(cells))

    def _at(self, row: int) -> Location:
        return Location(self.path, self.lines[row])

    def _numbers(self, place: int) -> Series:
        """NaN where there is no sample."""
        import pyarrow.compute as pc  # slow to import, and every run imports this module

        column = self.columns[place]
        column = pc.if_else(pc.is_in(pc.utf8_lower(column), pa.array(_NO_SAMPLE)), None, column)
        comma = self.decimal_comma and not _shows(column, CLEAR_POINT)
        with suppress(pa.ArrowInvalid):  # the quick way, for plain numbers
            values = np.array(column.cast(pa.float64()))
            if not (comma and _shows(column, r"\.")) and not (np.abs(values) > LARGEST_READING).any():
                return np.where(np.abs(values) < SMALLEST, 0.0, values)
        values, title = np.full(len(column), np.nan), self.titles[place]
        for row, cell in enumerate(column.to_pylist()):
            if cell is not None:
                values[row] = number_at(_STATES.get(cell.lower(), cell), self._at(row), title, decimal_comma=comma)
        return values

    def is_clock(self, place: int) -> bool:
        return ":" in self.columns[place][0].as_py()

    def _seconds(self, place: int) -> Series:
        title = self.titles[place]
        if self.is_clock(place):
            cells, time = self.columns[place].to_pylist(), np.full(len(self.lines), np.nan)
            filled = [row for row, cell in enumerate(cells) if cell]
            time[filled] = clock_seconds(((self._at(row), cells[row]) for row in filled), title, self.units[place])
            return time
        time, fix = self._numbers(place), f"give it as in {option('channels', 'time', '[ms]')}"
        given = {each.name.lower(): each.unit for each in self._time_hints}
        unit = given.get(title.lower()) or name_and_unit(title, self.units[place])[1] or given.get("", "")
        if recognized := recognized_time(time[np.isfinite(time)], unit):
            self.notes.append(f"'{title}' is read as {recognized.form}")
            time[np.isfinite(time)] = recognized.seconds
            return time
        if not unit:
            stamps = np.unique(time[np.isfinite(time)])
            if len(stamps) < 2 or not _USUAL_INTERVALS[0] <= np.median(np.diff(stamps)) * 1.001 <= _USUAL_INTERVALS[1]:
                raise InputError(f"'{title}' has no unit; {fix}", self.where)
            self.notes.append(f"'{title}' has no unit, and is read in s; if that is wrong, {fix}")
        try:
            return time * factor(unit or "s", "s")
        except ValueError as error:
            raise InputError(f"{title}: {error}; {fix}", self.where) from None

    def _time(self, place: int) -> tuple[Series, NDArray[np.bool_]]:
        """Also which rows are in order."""
        time = self._seconds(place)
        rows, kept = np.flatnonzero(np.isfinite(time)), np.ones(len(time), bool)
        if (count := sound_count(time[rows], _LAST_ROWS)) < len(rows):
            self.notes.append(f"its end, from line {self.lines[rows[count]]}, is out of time, and is left out")
            kept[rows[count:]], rows = False, rows[:count]
        if len(back := np.flatnonzero(np.diff(time[rows]) < 0.0)):
            error = InputError(f"{self.titles[place]}: the time goes back here", self._at(rows[back[0] + 1]))
            kept[rows] = in_order(time[rows], error, self.notes, self._disorder)
        return time, kept

    def read(self, place: int, time_place: int) -> Samples:
        (time, kept), values = self.time(time_place), self._numbers(place)
        values = np.where(kept, values, np.nan)
        if len(untimed := np.flatnonzero(np.isnan(time) & np.isfinite(values))):
            raise InputError(f"this row has a value of {self.titles[place]} and no time", self._at(untimed[0]))
        time, values = time[np.isfinite(values)], values[np.isfinite(values)]
        stamps, first = np.unique(time, return_index=True)
        if len(stamps) > 0.8 * len(time) or len(stamps) < 3:
            return Samples(stamps, values[first])
        self.notes.append("the clock is coarser than the sampling, so samples of one time are spread evenly")
        rows = slice(first[1], first[-1] + 1)  # the first and last stamps may be partly logged
        return Samples(np.interp(np.arange(len(time)), first, stamps)[rows], values[rows])


def csv_channels(
    lines: list[str], path: Path, hints: Hints, notes: list[str], disorder: list[InputError] | None = None
) -> list[LogChannel]:
    table, channels = _CsvTable(lines, path, hints, notes, disorder), []
    clock, timed = table.time_places[0], set(table.time_places)
    for place, (title, unit) in enumerate(zip(table.titles, table.units)):
        if place not in timed:
            channels.append(LogChannel(title, unit, cache(partial(table.read, place, clock))))
        elif place - 1 not in timed or table.is_clock(clock):  # of neighbours, elapsed time is preferred
            clock = place
    return channels
