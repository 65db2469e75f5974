"""Times of day in a log."""

import re
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from fmu_components.core.errors import InputError, Location

_CLOCK = re.compile(
    r"(?:.*[\sT_])?(\d\d?):([0-5]\d):([0-5]\d)(?:[.,](\d+))?\s*([AP]M)?\s*(?:Z|UTC|[-+]\d\d:?\d\d)?", re.IGNORECASE
)
_DAY = 86400.0


def clock_seconds(cells: Iterable[tuple[Location, str]], title: str) -> NDArray[np.float64]:
    """Seconds from the time of day, counted on through midnight. The date is ignored, so its order cannot mislead."""
    seconds = []
    for where, cell in cells:
        if len(cell) > 100 or not (match := _CLOCK.fullmatch(cell)):
            raise InputError(f"{title}: '{cell[:40]}' has no time like 14:05:09.125", where)
        hour = int(match[1]) % 12 + 12 * (match[5].upper() == "PM") if match[5] else int(match[1])
        seconds.append(3600 * hour + 60 * int(match[2]) + float(f"{match[3]}.{match[4] or 0}"))
    return np.unwrap(seconds, period=_DAY)
