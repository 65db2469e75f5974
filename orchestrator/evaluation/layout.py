"""A vehicle's units and axles, as its signals show them."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from orchestrator.evaluation.metrics import Series, corners, over_tires

LEAD = "lead"
_SAME_AXLE = 0.1
"""In m."""


class Axle(NamedTuple):
    number: int
    """From 1 at the front."""
    unit: str
    corners: list[str]
    """The left first."""
    place: float
    """The world's x at the start."""

    @property
    def legend(self) -> str:
        return f"axle {self.number}"

    def middle(self, signals: Mapping[str, Series]) -> Series:
        """x and y, by time."""
        hubs = [[signals[f"chassis.wheel.{corner}.hub.position.{axis}"] for axis in "xy"] for corner in self.corners]
        return np.asarray(np.mean(hubs, axis=0))

    def by_wheel(self, signals: Mapping[str, Series], quantity: str) -> Series:
        """A quantity of the tires, such as `force.z`, by wheel and time."""
        return np.array([over_tires(signals, corner, quantity) for corner in self.corners])


def units(signals: Mapping[str, Series]) -> dict[str, str]:
    """What each unit's signals begin with, by its name, the lead first."""
    towed = (re.fullmatch(r"(chassis\.unit\.(\w+)\.)yaw", name) for name in signals)
    return {LEAD: "chassis."} | {match[2]: match[1] for match in towed if match}


def axles(signals: Mapping[str, Series], *quantities: str) -> list[Axle]:
    """From front to rear. There are none unless each wheel has its position, and these quantities of its tire."""
    wheels, towed = corners(signals), list(units(signals))[1:]
    names = {corner: f"chassis.wheel.{corner}.hub.position.x" for corner in wheels}
    if not all(name in signals for name in (*names.values(), *(f"tire.{c}.{q}" for c in wheels for q in quantities))):
        return []
    places, found = {corner: float(signals[name][0]) for corner, name in names.items()}, list[Axle]()
    for corner in sorted(wheels, key=lambda corner: -places[corner]):
        if not found or found[-1].place - places[corner] > _SAME_AXLE:
            unit = max((name for name in towed if corner.startswith(f"{name}_")), key=len, default=LEAD)
            beside = [each for each in wheels if 0.0 <= places[corner] - places[each] <= _SAME_AXLE]
            found.append(Axle(len(found) + 1, unit, beside, places[corner]))
    return found


def load_transfer(loads: Series) -> Series:
    """Of an axle's wheel loads: 1 with all on the right, and -1 with all on the left."""
    return np.asarray((loads[-1] - loads[0]) / np.maximum(loads.sum(axis=0), 1.0))
