"""Reading longitudinal profiles: columns of text or CSV, and Adams .rdf files."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from fmu_components.core.errors import InputError, Location
from fmu_components.reading.numbers import parse_number
from fmu_components.reading.teim_orbit import read_entries
from fmu_components.reading.text import read_text
from fmu_components.reading.units import conversion
from fmu_components.road.opencrg import read_opencrg
from fmu_components.road.scan import Array, Scan

MAX_BYTES = 50_000_000
_STEEPEST = 0.35
"""Of the slope's root mean square. A steeper profile is taken to be in another unit than it says."""
_STARTS_A_NUMBER = re.compile(r'"?[-+\u2212]?[.,]?\d')
_ROW = re.compile(rf"(?={_STARTS_A_NUMBER.pattern})([^a-df-zA-DF-Z]*$|[^a-df-zA-DF-Z]+[,;|\s]\S*\d\"?[,;|\s])")
"""Numbers alone, or at least two before a remark."""
_LENGTHS = r"mm|cm|m|km|in|ft|mi|(?:milli|centi|kilo)?met(?:er|re)s?|inch(?:es)?|feet|foot|miles?|yards?"
_UNIT = re.compile(rf".*[\[(]\s*(.+?)\s*[\])]|(?:.*[\s_])?({_LENGTHS})", re.IGNORECASE)
_ROLES = {
    "station": r"x|s|u|dist\w*|station|position|chainage",
    "left": r"(z_?|height_?|elevation_?)?(l|left|lwp)",
    "right": r"(z_?|height_?|elevation_?)?(r|right|rwp)",
    "height": r"z|h|height|elev\w*|profile",
}
_RDF_LENGTHS = {"meter": "m", "metre": "m", "millimeter": "mm", "millimetre": "mm", "centimeter": "cm", "foot": "ft"}

Rows = list[tuple[Location, list[str]]]


def _split(line: str, delimiter: str) -> list[str]:
    cells = [cell.strip().strip('"') for cell in (line.split(delimiter) if delimiter else line.split())]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _numbers(rows: Rows, columns: Iterable[int]) -> Array:
    commas = not any("." in cell for _, cells in rows for cell in cells)
    wanted, table = list(columns), []
    for where, cells in rows:
        try:
            if len(cells) != len(rows[0][1]):
                raise ValueError(f"this row has {len(cells)} cells, and the first has {len(rows[0][1])}")
            table.append([parse_number(cells[column], decimal_comma=commas) for column in wanted])
        except ValueError as error:
            raise InputError(str(error), where) from None
    return np.array(table)


def _scan(table: Array, rows: Rows, path: Path, offsets: list[float]) -> Scan:
    """From columns of station and height, or of station, left and right."""
    if len(table) < 2:
        raise InputError("needs at least two rows of numbers", Location(path))
    if (back := np.flatnonzero(np.diff(table[:, 0]) <= 0.0)).size:
        cause = f"the station must rise, but {table[back[0] + 1, 0]:g} m follows {table[back[0], 0]:g} m"
        raise InputError(cause, rows[back[0] + 1][0])
    return Scan(table[:, 0], np.array(offsets if table.shape[1] == 3 else [0.0]), table[:, :0:-1].copy())


def _columns(headings: list[str], count: int, where: Location) -> list[int]:
    """By their names if those say what they are, else in the order station, height or station, left, right."""
    names = [re.sub(rf"\s*[\[(].*|[\s_]({_LENGTHS})$", "", each.lower()).replace(" ", "_") for each in headings]
    found = {role: [i for i, name in enumerate(names) if re.fullmatch(rule, name)] for role, rule in _ROLES.items()}
    for roles in ("station", "left", "right"), ("station", "height"):
        if all(len(found[role]) == 1 for role in roles):
            return [found[role][0] for role in roles]
    if count == 2 or (count == 3 and not headings):
        return list(range(count))
    raise InputError("name the columns `station` and `height`, or `station`, `left` and `right`", where)


def read_profile(path: Path, height_unit: str | None, track_width: float) -> Scan:
    lines = [(Location(path, n), line.strip()) for n, line in enumerate(read_text(path, MAX_BYTES).split("\n"), 1)]
    lines = [(where, line) for where, line in lines if line.strip(",; \t")]
    if (first := next((i for i, (_, line) in enumerate(lines) if _ROW.match(line[:500])), None)) is None:
        raise InputError("has no rows of numbers", Location(path))
    sample = lines[first][1]
    delimiter = next((each for each in ";\t|" if each in sample), "," if re.search(r",\s|^\S*,\S*$", sample) else "")
    rows = [(where, _split(line, delimiter)) for where, line in lines[first:] if not line.startswith(("#", "%"))]
    count, above = len(rows[0][1]), []
    for where, line in lines[max(first - 2, 0) : first]:
        cells = _split(line.lstrip("#% ") if delimiter else re.sub(r"\s+(?=[\[(])", "", line.lstrip("#% ")), delimiter)
        if len(cells) == count:
            above.append(cells)
        elif delimiter and len(cells) > count and re.fullmatch(rf"({_ROLES['station']})(\W.*)?", cells[0].lower()):
            raise InputError(f"this heading has {len(cells)} columns, and the numbers below have {count}", where)
        elif where.line == lines[first - 1][0].line and _STARTS_A_NUMBER.match(line) and len(cells) > 1:
            raise InputError("this row is neither a heading nor numbers", where)
    if above and any(map(_STARTS_A_NUMBER.match, above[-1])):
        raise InputError("this row is neither a heading nor numbers", lines[first - 1][0])
    has_unit_row = bool(above) and all(len(cell.strip("[]()")) <= 2 and _UNIT.fullmatch(cell) for cell in above[-1])
    names = above[: len(above) - has_unit_row][-1:]
    columns = _columns(names[0] if names else [], count, lines[max(first - 1, 0)][0])
    table = _numbers(rows, columns)
    for place, column in enumerate(columns):
        stated = _UNIT.fullmatch(above[-1][column]) if above else None
        given = height_unit if place else None
        unit = (stated[1] or stated[2]).lower() if stated else given or "m"
        try:
            if given and not np.isclose(conversion(given, unit), 1.0):
                raise ValueError(f"the heading says {unit}, but the height unit is given as {given}")
            table[:, place] *= conversion(unit, "m")
        except ValueError as error:
            raise InputError(str(error), lines[max(first - 1, 0)][0]) from None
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


def read_rdf(path: Path) -> Scan:
    """A 2D road: flat, or a poly_line with a left height for y > 0 and a right height for y < 0."""
    entries = {entry.key: entry for entry in read_entries(path)}
    words = {key: entry.text.lower() for key, entry in entries.items()}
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
    rows, inside = Rows(), False
    for number, raw in enumerate(read_text(path, MAX_BYTES).split("\n"), 1):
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
    if (suffix := path.suffix.lower()) in (".crg", ".rdf"):
        if height_unit:
            raise InputError("states its own units, so it takes no height unit", Location(path))
        return read_opencrg(path) if suffix == ".crg" else read_rdf(path)
    return read_profile(path, height_unit, track_width)
