"""The syntax of .tir and .rdf files: `[SECTION]`, `KEY = value`, comments after `$` or `!`. Tables are skipped."""

import re
from pathlib import Path
from typing import NamedTuple

from fmu_components.core.errors import InputError, Location
from fmu_components.reading.numbers import number_at
from fmu_components.reading.text import read_lines

MAX_BYTES = 50_000_000
_SECTION = re.compile(r"\[\s*(\w+)\s*\]")
_ASSIGNMENT = re.compile(r"""(\w+)\s*=\s*(?:'([^']*)'|"([^"]*)"|([^$!]*))""")


class Entry(NamedTuple):
    section: str
    key: str
    text: str
    where: Location

    def number(self) -> float:
        return number_at(self.text, self.where, self.key)


def read_entries(path: Path) -> list[Entry]:
    """Every assignment that has a value, with section and key in upper case."""
    entries, section = [], ""
    for number, raw in enumerate(read_lines(path, MAX_BYTES), 1):
        line, where = raw.strip(), Location(path, number)
        if header := _SECTION.match(line):
            section = header[1].upper()
        elif section and (match := _ASSIGNMENT.match(line)):
            if text := (match[2] or match[3] or match[4] or "").strip():
                entries.append(Entry(section, match[1].upper(), text, where))
        elif section and re.match(r"[A-Za-z]\w*[\s:]+[-+.\d]+\s*([$!]|$)", line):
            raise InputError(f"expected `KEY = value`, found '{line[:40]}'", where)
    if not entries:
        raise InputError("is not a TeimOrbit file: it has no [SECTION] with `KEY = value` lines", Location(path))
    return entries
