"""Quantities that several manoeuvres derive from the signals."""

import numpy as np

from fmu_components.core.units import GRAVITY
from orchestrator.results.label import DEGREES, Label
from orchestrator.results.manoeuvres.base import Signals, UnsuitableError
from orchestrator.results.metrics import Series, corners

POSE = ("chassis.position.x", "chassis.position.y", "chassis.yaw")
PER_100 = 100.0 / DEGREES / GRAVITY
"""From m/s² per rad to g per 100°."""
VELOCITY = ("chassis.velocity.x", "chassis.velocity.y")


def sideslip(signals: Signals) -> Series:
    return np.arctan2(signals[VELOCITY[1]], signals[VELOCITY[0]])


def axle_places(signals: Signals) -> tuple[float, float]:
    """The world's x of the foremost and the rearmost wheel centre at the start."""
    names = [f"chassis.wheel.{corner}.hub.position.x" for corner in corners(signals)]
    places = [float(signals[name][0]) for name in names if name in signals]
    if not places or max(places) - min(places) < 0.1:
        raise UnsuitableError("the chassis does not give the positions of two axles")
    return max(places), min(places)


def smoothed(time: Series, values: Series, span: float) -> Series:
    """The mean over `span` seconds about each sample."""
    from scipy.ndimage import uniform_filter1d

    return np.asarray(uniform_filter1d(values, 2 * round(0.5 * span / (time[1] - time[0])) + 1, mode="nearest"))


def peak(values: Series) -> float:
    """The value furthest from zero."""
    return float(values[np.abs(values).argmax()])


def slope(x: Series, y: Series) -> float:
    """Of the line that fits best."""
    return float(np.polyfit(x, y, 1)[0])


def per_g(text: str, digits: int = 2, *, signed: bool = False) -> Label:
    """For an angle per acceleration."""
    return Label(text, "rad.s2/m", "°/g", digits, DEGREES * GRAVITY, signed)
