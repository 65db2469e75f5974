"""A vehicle's units, axles and wheels, as its signals show them."""

import re
from typing import NamedTuple

import numpy as np

from fmu_components.vehicle.outline import INNER
from orchestrator.evaluation.signals import Series, Signals

LEAD = "lead"
_SAME_AXLE = 0.1
"""In m."""
_OF_A_TOWED_UNIT = re.compile(r"(chassis\.unit\.(\w+)\.)yaw")
_OF_A_WHEEL = re.compile(r"tire\.(\w+)\.slip_ratio|chassis\.wheel\.(\w+)\.hub\.spin")


class RecordedAxle(NamedTuple):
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

    def middle(self, signals: Signals) -> Series:
        """x and y, by time."""
        hubs = [[signals[f"chassis.wheel.{corner}.hub.position.{axis}"] for axis in "xy"] for corner in self.corners]
        return np.asarray(np.mean(hubs, axis=0))

    def by_wheel(self, signals: Signals, quantity: str) -> Series:
        """A quantity of the tires, such as `force.z`, by wheel and time."""
        return np.array([over_tires(signals, corner, quantity) for corner in self.corners])


def units(signals: Signals) -> dict[str, str]:
    """What each unit's signals begin with, by its name, the lead first."""
    towed = map(_OF_A_TOWED_UNIT.fullmatch, signals)
    return {LEAD: "chassis."} | {match[2]: match[1] for match in towed if match}


def unit_of(signals: Signals, corner: str) -> str:
    return max((name for name in units(signals) if corner.startswith(f"{name}_")), key=len, default=LEAD)


def axles(signals: Signals, *quantities: str) -> list[RecordedAxle]:
    """From front to rear. There are none unless each wheel has its position, and these quantities of its tire."""
    wheels = corners(signals)
    names = {corner: f"chassis.wheel.{corner}.hub.position.x" for corner in wheels}
    if not all(name in signals for name in (*names.values(), *(f"tire.{c}.{q}" for c in wheels for q in quantities))):
        return []
    places, found = {corner: float(signals[name][0]) for corner, name in names.items()}, list[RecordedAxle]()
    for corner in sorted(wheels, key=lambda corner: -places[corner]):
        if not found or found[-1].place - places[corner] > _SAME_AXLE:
            beside = [each for each in wheels if 0.0 <= places[corner] - places[each] <= _SAME_AXLE]
            found.append(RecordedAxle(len(found) + 1, unit_of(signals, corner), beside, places[corner]))
    return found


def load_transfer(loads: Series) -> Series:
    """Of an axle's wheel loads: 1 with all on the right, and -1 with all on the left."""
    return np.asarray((loads[-1] - loads[0]) / np.maximum(loads.sum(axis=0), 1.0))


def corners(signals: Signals) -> list[str]:
    found = map(_OF_A_WHEEL.fullmatch, signals)
    names = dict.fromkeys(match[1] or match[2] for match in found if match)
    return [name for name in names if not (name.endswith(INNER) and name.removesuffix(INNER) in names)]


def tires(signals: Signals, corner: str) -> list[str]:
    """The wheel's own, and its inner one if it is dual."""
    return [corner, corner + INNER] if f"tire.{corner}{INNER}.force.z" in signals else [corner]


def over_tires(signals: Signals, corner: str, quantity: str) -> Series:
    """The sum of a quantity, such as `force.z`, over a wheel's tires."""
    names = [f"tire.{tire}.{quantity}" for tire in tires(signals, corner)]
    return np.asarray(np.sum([signals[name] for name in names if name in signals], axis=0))
