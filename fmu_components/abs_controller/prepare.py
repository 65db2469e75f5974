"""The ABS's channels for a vehicle."""

from collections.abc import Sequence
from typing import NamedTuple

from fmu_components.abs_controller.channel import Channel
from fmu_components.abs_controller.component import AbsController
from fmu_components.core.component import Prepared


class Axle(NamedTuple):
    corners: tuple[str, str]
    half_track: float
    inertia: float
    """As a channel's."""
    is_rear: bool


def prepare_abs(axles: Sequence[Axle]) -> Prepared:
    channels: list[Channel] = []
    for axle in axles:
        shared = {"inertia": axle.inertia, "is_rear": float(axle.is_rear), "select_low": float(axle.is_rear)}
        for corner, side in zip(axle.corners, (1.0, -1.0)):
            channels.append(Channel(corner, offset=side * axle.half_track, partner=len(channels) ^ 1, **shared))
    return Prepared(AbsController(wheel=channels))
