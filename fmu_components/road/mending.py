"""Binary road data that has passed through a conversion of line ends.

Such a conversion, by git or FTP in text mode, drops the first byte of every pair 0D 0A. All numbers after it are
shifted and become absurd, which shows where to put the byte back.
"""

import numpy as np
from numpy.typing import NDArray

MAX_BYTES = 50_000_000
_MOST_REPAIRS = 2000
_WINDOW = 128
"""In numbers."""
_AT_ONCE = 2**16


def _absurd(values: NDArray[np.floating]) -> NDArray[np.bool_]:
    with np.errstate(invalid="ignore"):
        size = np.abs(values)
        return np.asarray((size > 1e8) | ((size > 0.0) & (size < 1e-30)))


def first_absurd(values: NDArray[np.floating], start: int = 0) -> int | None:
    """Of those that come in a crowd. One alone may be a true, very small number."""
    for first in range(start, len(values), _AT_ONCE):
        found = np.flatnonzero(_absurd(values[first : first + _AT_ONCE + _WINDOW]))
        if len(crowded := found[:-3][found[3:] - found[:-3] < _WINDOW]):
            return first + int(crowded[0])
    return None


def _unevenness(data: bytes, kind: np.dtype[np.floating]) -> float:
    values = np.frombuffer(data, kind, len(data) // kind.itemsize)
    if _absurd(values).any():
        return np.inf
    return float(np.abs(np.diff(values[np.isfinite(values)].astype(float))).sum())


def mended(data: bytes, kind: np.dtype[np.floating]) -> tuple[bytes, int] | None:
    """With the lost bytes put back, and their count. None if that does not explain the damage."""
    size, index = kind.itemsize, 0
    for count in range(_MOST_REPAIRS):
        if (found := first_absurd(np.frombuffer(data, kind, len(data) // size), index)) is None:
            return data, count
        index = max(found - _WINDOW, 0)
        window = data[index * size : (found + _WINDOW) * size]
        trials = {
            at: _unevenness(window[:at] + b"\r" + window[at:-1], kind)
            for at in range((found - index + 1) * size)
            if window[at : at + 1] == b"\n"
        }
        if not trials or not np.isfinite(min(trials.values())):
            return None
        at = index * size + min(trials, key=trials.__getitem__)
        data = data[:at] + b"\r" + data[at:]
    return None
