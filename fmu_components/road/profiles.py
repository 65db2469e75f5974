"""Reading longitudinal profiles: columns of text or CSV, and Adams .rdf files."""

import re
from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path

import numpy as np

from fmu_components.core.errors import InputError, Location
from fmu_components.reading.columns import HEADER_WITHIN, MAX_BYTES, Row, numbers_in, split_cells
from fmu_components.reading.headings import titled
from fmu_components.reading.teim_orbit import read_entries
from fmu_components.reading.text import read_lines
from fmu_components.reading.units import conversion
from fmu_components.road.opencrg import read_opencrg
from fmu_components.road.scan import FARTHEST, Array, Scan

_STEEPEST = 0.35
"""Of the slope's root mean square. A steeper profile is taken to be in another unit than it says."""
_STARTS_A_NUMBER = re.compile(r'"?[-+\u2212]?[.,]?\d')
_ROW = re.compile(rf"(?={_STARTS_A_NUMBER.pattern})([^a-df-zA-DF-Z]*$|[^a-df-zA-DF-Z]+[,;|\s]\S*\d\"?[,;|\s])")
"""Numbers alone, or at least two before a remark."""
_LENGTHS = r"mm|cm|m|km|in|ft|mi|(?:milli|centi|kilo)?met(?:er|re)s?|inch(?:es)?|feet|foot|miles?|yards?"
_LAST_WORD = re.compile(rf"(?:(.*)[\s_])?({_LENGTHS})")
_ROLES = {
    "station": r"x|s|u|dist\w*|station|position|chainage",
    "left": r"(z_?|height_?|elevation_?)?(l|left|lwp)",
    "right": r"(z_?|height_?|elevation_?)?(r|right|rwp)",
    "height": r"z|h|height|elev\w*|profile",
}
_STATION_HEADING = rf"({_ROLES['station']})(\W.*)?"
_RDF_LENGTHS = {"meter": "m", "metre": "m", "millimeter": "mm", "millimetre": "mm", "centimeter": "cm", "foot": "ft"}


def _split(line: str, delimiter: str, where: Location) -> list[str]:
    cells = split_cells(line, delimiter, where)
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _numbers(rows: list[Row], columns: Iterable[int]) -> Array:
    even = list(takewhile(lambda row: len(row[1]) == len(rows[0][1]), rows))
    table = np.array(numbers_in(even, [(column, "") for column in columns]))
    for where, cells in rows[len(even) :]:
        raise InputError(f"this row has {len(cells)} cells, and the first has {len(rows[0][1])}", where)
    return table


def _name_and_unit(heading: str) -> tuple[str, str]:
    """In lower case. The unit is in brackets, or is the last word."""
    name, unit = titled(heading.lower())
    if not unit and (match := _LAST_WORD.fullmatch(name)):
        name, unit = match[1] or "", match[2]
    return name.replace(" ", "_"), unit


def _scan(table: Array, rows: list[Row], path: Path, offsets: list[float]) -> Scan:
    """From columns of station and height, or of station, left and right."""
    if len(table) < 2:
        raise InputError("needs at least two rows of numbers", Location(path))
    if (back := np.flatnonzero(np.diff(table[:, 0]) <= 0.0)).size:
        cause = f"the station must rise, but {table[back[0] + 1, 0]:g} m follows {table[back[0], 0]:g} m"
        raise InputError(cause, rows[back[0] + 1][0])
    return Scan(table[:, 0], np.array(offsets if table.shape[1] == 3 else [0.0]), table[:, :0:-1].copy())


def _columns(headings: list[str], count: int, where: Location) -> list[int]:
    """By their names if those say what they are, else in the order station, height or station, left, right."""
    names = [_name_and_unit(each)[0] for each in headings]
    found = {role: [i for i, name in enumerate(names) if re.fullmatch(rule, name)] for role, rule in _ROLES.items()}
    for roles in ("station", "left", "right"), ("station", "height"):
        if all(len(found[role]) == 1 for role in roles):
            return [found[role][0] for role in roles]
    if count == 2 or (count == 3 and not headings):
        return list(range(count))
    raise InputError("name the columns `station` and `height`, or `station`, `left` and `right`", where)


def _headings(lines: list[tuple[Location, str]], delimiter: str, count: int) -> list[list[str]]:
    """Those of the lines above the numbers that have a cell for each column."""
    above = []
    for where, line in lines:
        text = line.lstrip("#% ")
        cells = _split(
            re.sub(r"\s(?=[\[(])", "", " ".join(text.split())) if delimiter == " " else text, delimiter, where
        )
        if len(cells) == count:
            above.append(cells)
        elif delimiter != " " and len(cells) > count and re.fullmatch(_STATION_HEADING, cells[0].lower()):
            raise InputError(f"this heading has {len(cells)} columns, and the numbers below have {count}", where)
        elif where == lines[-1][0] and _STARTS_A_NUMBER.match(line) and len(cells) > 1:
            raise InputError("this row is neither a heading nor numbers", where)
    if above and any(map(_STARTS_A_NUMBER.match, above[-1])):
        raise InputError("this row is neither a heading nor numbers", lines[-1][0])
    return above


def _size(stated: str, given: str | None, where: Location) -> float:
    """In m, of the unit that a heading states or the user gives."""
    unit = stated or given or "m"
    try:
        if given and not np.isclose(conversion(given, unit), 1.0):
            raise ValueError(f"the heading says {unit}, but the height unit is given as {given}")
        return conversion(unit, "m")
    except ValueError as error:
        raise InputError(str(error), where) from None


def _read_profile(path: Path, height_unit: str | None, track_width: float) -> Scan:
    numbered = enumerate(read_lines(path, MAX_BYTES), 1)
    lines = [(Location(path, number), line.strip()) for number, line in numbered if line.strip(",; \t")]
    if (
        first := next((i for i, (_, line) in enumerate(lines[:HEADER_WITHIN]) if _ROW.match(line[:200])), None)
    ) is None:
        raise InputError(f"has no rows of numbers in its first {HEADER_WITHIN} lines", Location(path))
    sample, heading = lines[first][1][:500], lines[max(first - 1, 0)][0]
    delimiter = next((each for each in ";\t|" if each in sample), "," if re.search(r",\s|^\S*,\S*$", sample) else " ")
    rows = [(where, _split(line, delimiter, where)) for where, line in lines[first:] if not line.startswith(("#", "%"))]
    above = _headings(lines[max(first - 2, 0) : first], delimiter, count := len(rows[0][1]))
    has_unit_row = bool(above) and all(len(cell.strip("[]()")) <= 2 and _name_and_unit(cell)[1] for cell in above[-1])
    names = above[: len(above) - has_unit_row][-1:]
    columns = _columns(names[0] if names else [], count, heading)
    table = _numbers(rows, columns)
    for place, column in enumerate(columns):
        table[:, place] *= _size(
            _name_and_unit(above[-1][column])[1] if above else "", height_unit if place else None, heading
        )
    scan = _scan(table, rows, path, [-0.5 * track_width, 0.5 * track_width])
    if (
        np.ptp(scan.heights, axis=1).mean() > 0.5
        and np.ptp(scan.heights, axis=1).mean() > 5.0 * scan.heights[:, 0].std()
    ):
        cause = "its second and third columns are too far apart for left and right heights; name the columns"
        raise InputError(cause, Location(path))
    lengths = np.diff(scan.stations)
    slope = np.sqrt(np.average((np.diff(scan.heights[:, 0]) / lengths) ** 2, weights=lengths))
    if slope > _STEEPEST and not height_unit:
        cause = f"its typical slope would be {slope:.0%}; if the heights are not in m, say so, as in `height_unit: mm`"
        raise InputError(cause, Location(path))
    return scan


def _read_rdf(path: Path) -> Scan:
    """A 2D road: flat, or a poly_line with a left height for y > 0 and a right height for y < 0."""
    entries = {entry.key: entry for entry in read_entries(path)}
    words = {key: entry.text[:40].lower() for key, entry in entries.items()}
    for key, allowed in {"METHOD": ("2d",), "ROAD_TYPE": ("poly_line", "flat")}.items():
        if words.get(key, allowed[0]) not in allowed:
            raise InputError(
                f"{key} '{words[key]}' is not supported; only 2D roads, poly_line or flat", entries[key].where
            )
    if "LENGTH" not in entries:
        raise InputError("states no LENGTH under [UNITS]", Location(path))
    try:
        size = conversion(_RDF_LENGTHS.get(words["LENGTH"].removesuffix("s"), words["LENGTH"]), "m")
    except ValueError as error:
        raise InputError(str(error), entries["LENGTH"].where) from None
    rows, inside = list[Row](), False
    for number, raw in enumerate(read_lines(path, MAX_BYTES), 1):
        line = re.split(r"[$!]", raw)[0].strip()
        if line.startswith(("(", "[")):
            inside = line.upper().replace(" ", "") == "(XZ_DATA)"
        elif inside and line and not line.startswith("{") and "=" not in line:
            rows.append((Location(path, number), line.split()))
    if words.get("ROAD_TYPE") == "flat":
        scan = Scan(np.array([0.0, 1.0]), np.zeros(1), np.zeros((2, 1)))
    elif not rows or len(rows[0][1]) not in (2, 3):
        raise InputError("needs an (XZ_DATA) table of x, left z and right z", rows[0][0] if rows else Location(path))
    else:
        scan = _scan(size * _numbers(rows, range(len(rows[0][1]))), rows, path, [-0.005, 0.005])
    numbers = {key: entries[key].number() for key in ("OFFSET", "MU", "ROTATION_ANGLE_XY_PLANE") if key in entries}
    scan.heights += size * numbers.get("OFFSET", 0.0)
    scan.friction = numbers.get("MU", 1.0)
    if not 0.01 <= scan.friction <= 3.0:
        raise InputError("MU must be from 0.01 to 3", entries["MU"].where)
    if numbers.get("ROTATION_ANGLE_XY_PLANE"):
        scan.notes.append(f"{path.name}: ROTATION_ANGLE_XY_PLANE is ignored; the profile runs along x")
    return scan


def read_road_file(path: Path, height_unit: str | None = None, track_width: float = 1.5) -> Scan:
    """By the name's ending: .crg, .rdf, or any other for columns."""
    if (suffix := path.suffix.lower()) not in (".crg", ".rdf"):
        scan = _read_profile(path, height_unit, track_width)
    elif height_unit:
        raise InputError("states its own units, so it takes no height unit", Location(path))
    else:
        scan = read_opencrg(path) if suffix == ".crg" else _read_rdf(path)
    for what, values in {
        "stations": scan.stations,
        "offsets": scan.offsets,
        "heights": scan.heights,
        "elevations": scan.elevation,
        "coordinates": scan.corners,
    }.items():
        if values is not None and (reach := max(values.max(), -values.min())) > FARTHEST:
            raise InputError(f"its {what} reach {reach:g} m, and the limit is {FARTHEST:g} m", Location(path))
    return scan
