"""What the readers of measured logs share: where the header may be, units in titles, and times of day."""

import re
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from fmu_components.core.errors import InputError, Location
from fmu_components.reading.columns import HEADER_WITHIN, split_cells

_BRACKETS = re.compile(r"(.*?)\s*[\[(]([^\])]*)[\])]", re.DOTALL)
_CLOCK = re.compile(
    r"(?:.*[\sT_])?(\d\d?):([0-5]\d):([0-5]\d)(?:[.,](\d+))?\s*([AP]M)?\s*(?:Z|UTC|[-+]\d\d:?\d\d)?", re.IGNORECASE
)
_DAY = 86400.0


def bracketed(text: str) -> tuple[str, str]:
    """A title as a lower-case name and the unit in brackets after it."""
    match = _BRACKETS.fullmatch(text := " ".join(text.lstrip("# ").split()))
    return (match[1].lower(), match[2].strip()) if match else (text.lower(), "")


def header_candidates(lines: list[str], longest: int = 20_000) -> Iterator[tuple[int, str, list[str]]]:
    """The number, delimiter and cells of each early line that has letters, for each delimiter."""
    for number, line in enumerate(lines[: 4 * HEADER_WITHIN], 1):
        if len(line) < longest and re.search(r"[^\W\d]", line):
            yield from ((number, delimiter, split_cells(line, delimiter)) for delimiter in ",;\t| ")


def clock_seconds(cells: Iterable[tuple[Location, str]], title: str) -> NDArray[np.float64]:
    """Seconds from the time of day, counted on through midnight. The date is ignored, so its order cannot mislead."""
    seconds = []
    for where, cell in cells:
        if not (match := _CLOCK.fullmatch(cell)):
            raise InputError(f"{title}: '{cell[:40]}' has no time like 14:05:09.125", where)
        hour = int(match[1]) % 12 + 12 * (match[5].upper() == "PM") if match[5] else int(match[1])
        seconds.append(3600 * hour + 60 * int(match[2]) + float(f"{match[3]}.{match[4] or 0}"))
    return np.unwrap(seconds, period=_DAY)
