"""Whether the hand wheel steers the wheels, and the right way."""

import math
from collections.abc import Iterator

import numpy as np

from fmu_components.chassis.vehicle import VehicleSpec
from fmu_components.structure.arrays import Array

_LEAST_LOCK = math.radians(0.5)
_LARGEST_LOCK = math.radians(90.0)
"""Both are of a wheel's angle at the lock, if the ratio on centre held that far."""
_LEAST_SHARE = 0.2
"""Of a wheel's steer angle in that of the opposite one."""


def check_steering(vehicle: VehicleSpec, gains: Array, ahead: Array) -> Iterator[str]:
    """Raises an InputError, or gives notes.

    For each wheel, `gains` has its steer angle per hand-wheel angle, and `ahead` its distance ahead of the mass centre.
    """
    axles = zip(vehicle.all_axles().values(), gains.reshape(-1, 2), ahead[::2])
    steered = [(axle, axle.steering, pair, lever) for axle, pair, lever in axles if axle.steering]
    for number, (axle, spec, pair, lever) in enumerate(steered):
        is_on_column = number == 0
        leading, lagging = np.argsort(-np.abs(pair))
        at_lock = abs(pair[leading]) * steered[0][1].lock
        if at_lock < _LEAST_LOCK:
            if is_on_column:
                cause = f"the joint '{spec.joint}' does not steer the wheels {' and '.join(axle.corners)}"
                raise spec.error(f"{cause}; check its axis, the links from it, and `travel`", "joint")
            continue
        if pair[lagging] / pair[leading] < _LEAST_SHARE:
            is_opposed = pair[lagging] / pair[leading] < -_LEAST_SHARE
            other = "the other way" if is_opposed else "hardly at all"
            cause = (
                f"the joint '{spec.joint}' steers wheel {axle.corners[leading]}, and {axle.corners[lagging]} {other}"
            )
            raise spec.error(f"{cause}; check its axis and the tie rods", "joint")
        if is_on_column and pair[leading] * lever < 0.0:
            yield f"{spec.where('travel')}: a hand wheel to the left turns the vehicle right; reverse `travel`"
        if at_lock > _LARGEST_LOCK:
            cause = (
                f"with a steering ratio of {1.0 / abs(pair[leading]):.2g}, the wheels would pass 90° before the lock"
            )
            yield f"{spec.where('travel')}: {cause}; check `travel` and `lock`"
