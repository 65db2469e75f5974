"""The syntax of ASAM OpenCRG files: the header, and the table in text or binary, single or double precision."""

import io
import re
from array import array
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fmu_components.core.errors import InputError, Location, unknown_name
from fmu_components.reading.consulted import consult
from fmu_components.reading.known_formats import refuse_known_format
from fmu_components.reading.numbers import number_at
from fmu_components.road import mending
from fmu_components.road.scan import Array

MAX_BYTES = 2_000_000_000
MAX_TEXT_BYTES = 200_000_000
_HEADER_BYTES = 4_000_000
_BINARY = {"KRBI": ">f4", "KDBI": ">f8"}
_WIDTHS = {"LRFI": 10, "LDFI": 20}
_IDLE = re.compile(r"(WARN|LOG|CHECK|REFLINE_SEARCH)_\w+|REFERENCE_LINE_(START|END)_(LON|LAT|ALT)")
"""The keys that steer a library's messages and searches, or place the road on the globe."""
_OPTIONS = (
    *(f"BORDER_{name}" for name in ("MODE_U", "MODE_V", "OFFSET_U", "OFFSET_V", "SMOOTH_UBEG", "SMOOTH_UEND")),
    *(f"SCALE_{name}" for name in ("Z_GRID", "SLOPE", "BANKING", "LENGTH", "WIDTH", "CURVATURE")),
    *(f"REFLINE_OFFSET_{name}" for name in ("X", "Y", "Z", "PHI")),
    *(f"REFPOINT_{name}" for name in ("X", "Y", "Z", "PHI")),
    *(f"REFPOINT_{axis}{ending}" for axis in "UV" for ending in ("", "_FRACTION", "_OFFSET")),
    *("GRID_NAN_MODE", "GRID_NAN_OFFSET", "REFLINE_ROTCENTER_X", "REFLINE_ROTCENTER_Y", "REFLINE_CONTINUATION"),
)
"""With the modifiers."""


class CrgHeader:
    """Keeps track of the keys that have been asked for."""

    def __init__(self, path: Path, text: str) -> None:
        self.path, self.format = path, ""
        self.values: dict[str, tuple[str, Location]] = {}
        self.channels: list[tuple[str, Location]] = []
        self.notes: list[str] = []
        self.sections: set[str] = set()
        self._used: set[str] = set()
        section = ""
        for number, raw in enumerate(text.split("\n"), 1):
            line, where = raw.partition("!")[0].strip(), Location(path, number)
            if line.startswith("$"):
                section = line[1:].strip().upper()
                self.sections.add(section)
            elif section == "ROAD_CRG_FILE" and line:
                raise InputError("refers to another file, which is not supported; name that file itself", where)
            elif section in ("ROAD_CRG", "ROAD_CRG_OPTS", "ROAD_CRG_MODS") and line and not line.startswith("*"):
                self._add(section, line, where)
            elif section == "KD_DEFINITION" and line.startswith("#:"):
                self.format = line[2:].strip().upper()
            elif section == "KD_DEFINITION" and line.upper().startswith("D:"):
                name, _, unit = line[2:].rpartition(",")
                if unit.strip().lower() not in ("m", "rad", "m/m", ""):
                    raise InputError(f"the unit '{unit.strip()[:40]}' is not the format's m, rad or m/m", where)
                self.channels.append((" ".join(name.lower().split()), where))

    def _add(self, section: str, line: str, where: Location) -> None:
        key, _, value = line.partition("=")
        key = key.strip().upper()
        if section != "ROAD_CRG" and key not in _OPTIONS and not _IDLE.fullmatch(key):
            raise unknown_name(f"'{key[:40]}' is no option or modifier", key[:40], _OPTIONS, where)
        if key in self.values and self.values[key][0] != value.strip():
            self.note(f"{key[:40]} comes again at line {where.line}; the last one holds")
        self.values[key] = value.strip(), where

    def number(self, key: str, default: float | None = None) -> float:
        self._used.add(key)
        if key not in self.values:
            if default is None:
                raise InputError(f"has no {key}", Location(self.path), code="missing")
            return default
        return number_at(*self.values[key], key[:40])

    def choice(self, key: str, default: int, highest: int) -> int:
        if (number := self.number(key, default)) not in range(highest + 1):
            raise InputError(f"{key} must be a whole number from 0 to {highest}", self.values[key][1])
        return int(number)

    def positive(self, key: str, default: float | None = None) -> float:
        if (number := self.number(key, default)) <= 1e-5 and key in self.values:
            raise InputError(f"{key} must be positive", self.values[key][1])
        return number

    def note(self, text: str) -> None:
        self.notes.append(f"{self.path.name}: {text}")

    def unused(self) -> list[str]:
        """Without those that are 0, which is what each of the format's other keys is by default."""
        keys = (key for key in self.values if key not in self._used and not _IDLE.fullmatch(key))
        return [key for key in keys if not re.fullmatch(r"[-+]?[0.]+([eEdD][-+]?\d+)?", self.values[key][0])]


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


def read_table(path: Path) -> tuple[CrgHeader, NDArray[np.floating]]:
    refuse_known_format(path)
    size = path.stat().st_size
    with consult(path).open("rb") as file:
        head = file.read(_HEADER_BYTES)
    if not (mark := re.search(rb"(?m)^\$\$\$\$.*\n", head)):
        raise InputError("is not an OpenCRG file with data: it has no line of $$$$", Location(path), code="unreadable")
    header = CrgHeader(path, head[: mark.start()].removeprefix(b"\xef\xbb\xbf").decode("latin-1"))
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
            raise InputError(cause, Location(path), code="unreadable")
        values = np.frombuffer(bytearray(repair[0]), kind, len(repair[0]) // kind.itemsize)
        header.note(f"{repair[1]} bytes that a conversion of line ends had dropped were put back")
    native = values[: len(values) // columns * columns].byteswap(inplace=True).view(kind.newbyteorder())
    return header, native.reshape(-1, columns)
