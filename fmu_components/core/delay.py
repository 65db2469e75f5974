"""A transport delay of fixed memory, whatever the step: the past is kept on an even grid in time and interpolated."""

import math

from fmu_components.core.declaration import Struct
from fmu_components.core.kernel import kernel

_SLOTS = 32
_FINEST = 0.0005
"""In s."""


class Delay(Struct):
    past: list[float]
    last: float
    phase: float
    """In slots, since the newest one."""
    newest: int

    def __init__(self, label: str = "") -> None:
        super().__init__(label, past=[0.0] * _SLOTS)


@kernel
def fill_delay(line: Delay, value: float) -> None:
    line.last = value
    for index in range(_SLOTS):
        line.past[index] = value


@kernel
def delayed(line: Delay, value: float, delay: float, dt: float) -> float:
    """Take in the value that comes `dt` after the last, and give that of `delay` ago. The delay must not change."""
    spacing = max(delay / (_SLOTS - 2), _FINEST)
    moved = dt / spacing
    passed = math.floor(line.phase + moved + 1e-9)
    for slot in range(max(passed - _SLOTS, 0) + 1, passed + 1):
        line.newest = (line.newest + 1) % _SLOTS
        line.past[line.newest] = line.last + (value - line.last) * (slot - line.phase) / max(moved, 1e-12)
    line.last, line.phase = value, max(line.phase + moved - passed, 0.0)
    back = delay / spacing - line.phase
    if back < 0.0:
        return value + (line.past[line.newest] - value) * delay / spacing / line.phase
    whole = int(back)
    later, earlier = (
        line.past[(line.newest + _SLOTS - whole) % _SLOTS],
        line.past[(line.newest + _SLOTS - whole - 1) % _SLOTS],
    )
    return later + (back - whole) * (earlier - later)
