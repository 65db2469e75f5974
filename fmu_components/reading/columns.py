"""Named columns of numbers from a CSV file, as spreadsheets and loggers save them."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from fmu_components.core.errors import InputError, Location
from fmu_components.reading.numbers import parse_number
from fmu_components.reading.text import read_text
from fmu_components.reading.units import conversion

MAX_BYTES = 50_000_000
HEADER_WITHIN = 50
UNIT_CELL = re.compile(r"-?|[^-+.,\d].*", re.DOTALL)
CLEAR_DECIMAL_COMMA = re.compile(r"^-?0,|,(\d\d?|\d{4,})$")
_COMMENT = re.compile(r"\s*#(\s|#|$)")  # not a spreadsheet's #N/A
_HEADING = re.compile(r"(.*?)\s*(?:[\[(]([^\])]*)[\])])?", re.DOTALL)


def split_cells(line: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        return line.split()
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]


def _headings(cells: list[str]) -> list[tuple[str, str]]:
    """Each cell as a lower-case name and the unit in brackets after it."""
    return [(match[1].lower(), match[2] or "") for cell in cells if (match := _HEADING.fullmatch(cell.lstrip("# ")))]


def _find_header(lines: list[str], wanted: dict[str, str], path: Path) -> tuple[int, str, list[tuple[str, str]]]:
    candidates = [
        (number, delimiter, _headings(split_cells(line, delimiter)))
        for number, line in enumerate(lines[:HEADER_WITHIN], 1)
        for delimiter in ",;\t| "
        if len(line) < 20_000
    ]
    names = {name.lower() for name in wanted}
    best = max(candidates, key=lambda found: len(names & dict(found[2]).keys()), default=(1, ",", []))
    found = [name for name, _ in best[2]]
    if missing := [name for name in wanted if name.lower() not in found]:
        raise InputError(
            f"no column {', '.join(missing)}; the header needs {','.join(wanted)}", Location(path, best[0])
        )
    if twice := [name for name in wanted if found.count(name.lower()) > 1]:
        raise InputError(f"there are two columns {twice[0]}", Location(path, best[0]))
    return best


def _factors(wanted: dict[str, str], given: list[str], where: Location) -> list[float]:
    try:
        return [conversion(text, unit) if text not in ("", "-") else 1.0 for text, unit in zip(given, wanted.values())]
    except ValueError as error:
        raise InputError(str(error), where) from None


def split_rows(lines: list[str], first: int, delimiter: str, path: Path) -> Iterator[tuple[Location, list[str]]]:
    for number, line in enumerate(lines[first:], first + 1):
        try:
            cells = [] if _COMMENT.match(line) else split_cells(line, delimiter)
        except csv.Error as error:
            raise InputError(str(error), Location(path, number)) from None
        if any(cells):
            yield Location(path, number), cells


def read_columns(path: Path, wanted: dict[str, str]) -> list[tuple[Location, list[float]]]:
    """Each row's place and its values for `wanted`, which maps names to SI units. Other columns are ignored.

    A unit may follow a name in brackets, or stand in a row of its own under the names.
    """
    lines = read_text(path, MAX_BYTES).split("\n")
    header, delimiter, headings = _find_header(lines, wanted, path)
    places = [[name for name, _ in headings].index(name.lower()) for name in wanted]
    factors = _factors(wanted, [headings[place][1] for place in places], Location(path, header))
    rows = list(split_rows(lines, header, delimiter, path))
    for where, cells in rows:
        if (
            len(cells) <= max(places)
            or any(cells[len(headings) :])
            or (delimiter == " " and len(cells) < len(headings))
        ):
            raise InputError(f"this row has {len(cells)} cells, and the header has {len(headings)}", where)
    if rows and all(UNIT_CELL.fullmatch(rows[0][1][place]) for place in places):
        where, cells = rows.pop(0)
        factors = _factors(wanted, [cells[place].strip("[]()") for place in places], where)
    if not rows:
        raise InputError("has no rows of numbers", Location(path))

    texts = [cells[place] for _, cells in rows for place in places]
    decimal_comma = not any("." in text for text in texts) and any(map(CLEAR_DECIMAL_COMMA.search, texts))
    table = []
    for where, cells in rows:
        values = []
        for name, place, factor in zip(wanted, places, factors):
            try:
                values.append(factor * parse_number(cells[place], decimal_comma=decimal_comma))
            except ValueError as error:
                raise InputError(f"{name}: {error}", where) from None
        table.append((where, values))
    return table
