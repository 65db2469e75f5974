"""Reading ASAM OpenCRG files: text and binary, single and double precision."""

import io
import re
from array import array
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fmu_components.core.errors import InputError, Location
from fmu_components.reading.numbers import number_at
from fmu_components.road import mending
from fmu_components.road.scan import FARTHEST, Array, Scan

MAX_BYTES = 2_000_000_000
MAX_TEXT_BYTES = 200_000_000
_HEADER_BYTES = 4_000_000
_BINARY = {"KRBI": ">f4", "KDBI": ">f8"}
_WIDTHS = {"LRFI": 10, "LDFI": 20}
_LINE_CHANNELS = {"reference line phi": "phi", "reference line slope": "slope", "reference line banking": "banking"}
_SCALES = ("SCALE_Z_GRID", "SCALE_SLOPE", "SCALE_BANKING")


class _Header:
    def __init__(self, path: Path, text: str) -> None:
        self.path, self.format = path, ""
        self.values: dict[str, tuple[str, Location]] = {}
        self.channels: list[tuple[str, Location]] = []
        self.notes: list[str] = []
        section = ""
        for number, raw in enumerate(text.split("\n"), 1):
            line, where = raw.partition("!")[0].strip(), Location(path, number)
            if line.startswith("$"):
                section = line[1:].strip().upper()
            elif section == "ROAD_CRG_FILE" and line:
                raise InputError("refers to another file, which is not supported; name that file itself", where)
            elif section.startswith("ROAD_CRG") and "=" in line and not line.startswith("*"):
                key, _, value = line.partition("=")
                self.values[key.strip().upper()] = value.strip(), where
            elif section == "KD_DEFINITION" and line.startswith("#:"):
                self.format = line[2:].strip().upper()
            elif section == "KD_DEFINITION" and line.upper().startswith("D:"):
                name, _, unit = line[2:].rpartition(",")
                if unit.strip().lower() not in ("m", "rad", "m/m", ""):
                    raise InputError(f"the unit '{unit.strip()[:40]}' is not the format's m, rad or m/m", where)
                self.channels.append((" ".join(name.lower().split()), where))

    def number(self, key: str, default: float | None = None) -> float:
        if key not in self.values:
            if default is None:
                raise InputError(f"has no {key}", Location(self.path))
            return default
        return number_at(*self.values[key], key[:40])


def _text_rows(path: Path, body: bytes, first_line: int, width: int, columns: int) -> Array:
    """Fields have a fixed width and may touch. Each row starts on a new line."""
    cells = array("d")
    for number, raw in enumerate(io.BytesIO(body), first_line):
        line, where = raw.decode("latin-1").rstrip(), Location(path, number)
        if line.startswith(("* ", "!")) or line.strip("*") == "":
            continue
        fields = [line[start : start + width].strip() for start in range(0, min(len(line), 800), width)]
        if len(fields) != min(80 // width, columns - len(cells) % columns):
            raise InputError(f"this line has {len(fields)} fields of {width} characters, in a row of {columns}", where)
        try:
            cells.extend(np.nan if each.startswith("*") else float(each.upper().replace("D", "E")) for each in fields)
        except ValueError as error:
            raise InputError(f"{error}; fields are {width} characters wide", where) from None
    return np.array(cells[: len(cells) // columns * columns]).reshape(-1, columns)


def _table(path: Path) -> tuple[_Header, NDArray[np.floating]]:
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(_HEADER_BYTES)
    if not (mark := re.search(rb"(?m)^\$\$\$\$.*\n", head)):
        raise InputError("is not an OpenCRG file with data: it has no line of $$$$", Location(path))
    header = _Header(path, head[: mark.start()].removeprefix(b"\xef\xbb\xbf").decode("latin-1"))
    if not header.channels or header.format not in (*_BINARY, *_WIDTHS):
        raise InputError("needs a $KD_DEFINITION with channels and one of #:LRFI, LDFI, KRBI, KDBI", Location(path))
    if size > (limit := MAX_BYTES if header.format in _BINARY else MAX_TEXT_BYTES):
        raise InputError(f"is larger than the limit of {limit / 1e6:g} MB for {header.format}", Location(path))
    columns = len(header.channels)
    if header.format in _WIDTHS:
        first_line = head.count(b"\n", 0, mark.end()) + 1
        return header, _text_rows(path, path.read_bytes()[mark.end() :], first_line, _WIDTHS[header.format], columns)
    kind = np.dtype(_BINARY[header.format])
    values = np.fromfile(path, kind, (size - mark.end()) // kind.itemsize, offset=mark.end())
    if (damaged := mending.first_absurd(values)) is not None:
        if size > mending.MAX_BYTES or not (repair := mending.mended(path.read_bytes()[mark.end() :], kind)):
            cause = f"its binary data are damaged from row {damaged // columns + 1} on, as by a transfer in text mode"
            raise InputError(cause, Location(path))
        values = np.frombuffer(bytearray(repair[0]), kind, len(repair[0]) // kind.itemsize)
        header.notes.append(f"{path.name}: {repair[1]} bytes that a conversion of line ends had dropped were put back")
    native = values[: len(values) // columns * columns].byteswap(inplace=True).view(kind.newbyteorder())
    return header, native.reshape(-1, columns)


def _offsets(header: _Header, sections: list[int]) -> Array:
    named = [re.search(r"at v\s*=\s*(\S+)", header.channels[column][0]) for column in sections]
    if all(named):
        places = (header.channels[column][1] for column in sections)
        return np.array([number_at(match[1], where, "v") for match, where in zip(named, places) if match])
    right = header.number("LONG_SECTION_V_RIGHT", 0.0 if len(sections) == 1 else None)
    if "LONG_SECTION_V_LEFT" in header.values or len(sections) == 1:
        return np.linspace(right, header.number("LONG_SECTION_V_LEFT", right), len(sections))
    return right + header.number("LONG_SECTION_V_INCREMENT") * np.arange(len(sections))


def _fill_missing(heights: NDArray[np.floating], stations: Array, offsets: Array, path: Path) -> int:
    """From the cells beside it in its row, or from the rows around an empty row. Returns how many were missing."""
    count, empty = 0, []
    for row in np.flatnonzero(~np.isfinite(heights.sum(axis=1))):
        known = np.isfinite(heights[row])
        count += len(known) - int(known.sum())
        if known.any():
            heights[row] = np.interp(offsets, offsets[known], heights[row, known])
        else:
            empty.append(row)
    if len(empty) == len(heights):
        raise InputError("has no heights", Location(path))
    full = np.setdiff1d(np.arange(len(heights)), empty)
    for column in heights.T if empty else ():
        column[empty] = np.interp(stations[empty], stations[full], column[full])
    return count


def _closed(steps: Array, start: float, header: _Header, end_key: str) -> Array:
    """Summed from the start. What the sum misses of a stated end is spread evenly, as the format asks."""
    values = start + np.concatenate([[0.0], np.cumsum(steps)])
    return np.asarray(values + np.linspace(0.0, header.number(end_key, values[-1]) - values[-1], len(values)))


def _refuse_absurd(table: NDArray[np.floating], path: Path) -> None:
    reach = np.fmax(np.fmax.reduce(table, axis=1), -np.fmin.reduce(table, axis=1))
    for row in np.flatnonzero(reach > FARTHEST):
        raise InputError(f"row {row + 1} holds {reach[row]:g}; mark a missing value as NaN or *", Location(path))


@np.errstate(invalid="ignore")  # a missing value may be a signalling NaN
def read_opencrg(path: Path) -> Scan:
    try:
        header, table = _table(path)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", Location(path)) from error
    step, first = header.number("REFERENCE_LINE_INCREMENT"), header.number("REFERENCE_LINE_START_U", 0.0)
    if not step > 1e-5:
        raise InputError("REFERENCE_LINE_INCREMENT must be positive", header.values["REFERENCE_LINE_INCREMENT"][1])
    if "REFERENCE_LINE_END_U" in header.values:
        rows = round((header.number("REFERENCE_LINE_END_U") - first) / step) + 1
    else:
        rows = int(np.flatnonzero(np.isfinite(table).any(axis=1)).max(initial=-1)) + 1  # less the padding
    if not 2 <= rows <= len(table):
        raise InputError(f"has {len(table)} rows, and its header asks for {max(rows, 2)}", Location(path))
    _refuse_absurd(table[:rows], path)
    for key, (_, where) in header.values.items():
        if key.startswith("SCALE_") and key not in _SCALES and header.number(key) != 1.0:
            raise InputError(f"the modifier {key[:40]} is not supported", where)

    line, sections = {}, []
    for column, (name, where) in enumerate(header.channels):
        if name.startswith("long section"):
            sections.append(column)
        elif name in _LINE_CHANNELS:
            line[_LINE_CHANNELS[name]] = values = table[:rows, column].astype(float)
            if not np.isfinite(values[0 if name.endswith("banking") else 1 :]).all():
                raise InputError(f"the channel '{name}' has missing values", where)
    if not sections or sections[-1] - sections[0] >= len(sections):
        raise InputError("needs long sections, listed together", Location(path))
    stations, offsets = first + step * np.arange(rows), _offsets(header, sections)
    if np.any(np.diff(offsets) <= 0.0):
        raise InputError("the long sections must run from right to left", header.channels[sections[0]][1])
    scan = Scan(stations, offsets, table[:rows, sections[0] : sections[-1] + 1], notes=header.notes)
    if missing := _fill_missing(scan.heights, stations, offsets, path):
        scan.notes.append(f"{path.name}: {missing} missing cells were filled in from their neighbours")
    if any(header.number(f"BORDER_MODE_{axis}", 2.0) != 2.0 for axis in "UV"):
        scan.notes.append(f"{path.name}: BORDER_MODE is ignored; the edge's height holds, unless `repeat` is set")
    scan.heights *= header.number("SCALE_Z_GRID", 1.0)

    def channel(name: str, key: str) -> Array:
        return line.get(name, np.full(rows, header.number(f"REFERENCE_LINE_START_{key}", 0.0)))

    heading, slope, banking = channel("phi", "PHI")[1:], channel("slope", "S")[1:], channel("banking", "B")
    sides = {"X": step * np.cos(heading), "Y": step * np.sin(heading), "Z": step * slope}
    x, y, z = (
        _closed(side, header.number(f"REFERENCE_LINE_START_{axis}", 0.0), header, f"REFERENCE_LINE_END_{axis}")
        for axis, side in sides.items()
    )
    if np.abs(np.hypot(np.diff(x), np.diff(y)) / step - 1.0).max() > 0.1:
        raise InputError("the reference line's end does not fit its start, headings and length", Location(path))
    scan.corners = np.array([x, y]) if np.any(y) or np.abs(x - stations).max() > 1e-9 else None
    scan.elevation = z[0] + header.number("SCALE_SLOPE", 1.0) * (z - z[0]) if np.any(z) else None
    scan.banking = header.number("SCALE_BANKING", 1.0) * banking if np.any(banking) else None
    return scan
