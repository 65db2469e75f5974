"""When the brake pedal is pressed. A measured one rests a little above zero, with offset and noise."""

from typing import NamedTuple

import numpy as np

from orchestrator.evaluation.signals import Flags, Series, Signals, row_count, spans
from orchestrator.evaluation.stretches import joined

_FIRM = 0.05
"""A travel that no offset or noise reaches."""
_HIGHEST_REST, _HIGHEST_UNUSED = 0.025, 0.009
"""Of a pedal that is firmly pressed later, and of one that never is. Above it the brake is lightly on."""
_CLEAR = 0.01
"""By this a press rises above the rest."""
_NOISY = 1.0
"""In peaks a second."""
FULL_FORCE = 500.0
"""In N. A force counts as its share of this."""


class Pedal(NamedTuple):
    pressed: Flags
    resting_rows: int = 0
    """At the start of the run. Zero if it rests at exactly zero."""


def _rest(travel: Series, step: float) -> Series:
    """The first half of the rows before the first firm press begins. Empty unless they show offset or noise."""
    is_firm = travel > _FIRM
    before = travel[: int(is_firm.argmax())] if is_firm.any() else travel
    not_rising = np.flatnonzero(np.diff(before) <= 0.0)
    rest = before[: int(not_rising[-1]) // 2 + 1] if len(not_rising) else before[:0]
    if not len(rest) or rest.max() > (_HIGHEST_REST if is_firm.any() else _HIGHEST_UNUSED):
        return rest[:0]
    changes = np.diff(rest)
    peaks = np.count_nonzero(np.diff(np.sign(changes[changes != 0.0])) < 0.0)
    return rest if rest[0] > 0.0 or peaks >= _NOISY * step * len(rest) else rest[:0]


def _travel(signals: Signals, name: str) -> Series:
    if name == "driver.pedal" and "driver.pedal_force" in signals:
        return np.maximum(signals[name], signals["driver.pedal_force"] / FULL_FORCE)
    return signals[name]


def read_pedal(signals: Signals, step: float) -> Pedal:
    name = "brakes.pedal" if "brakes.pedal" in signals else "driver.pedal"
    if name not in signals:
        return Pedal(np.zeros(row_count(signals), bool))
    travel = joined(signals, lambda part: _travel(part, name))
    if not len(rest := _rest(travel, step)):
        return Pedal(travel > 0.0)
    level = rest.max()
    pressed = travel > level
    for start, end in spans(pressed):
        pressed[start:end] = travel[start:end].max() > level + _CLEAR
    return Pedal(pressed, len(rest))
