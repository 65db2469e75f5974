"""Where the viewer stands. The scene is drawn in a frame that goes with the vehicle, so the mouse can orbit it."""

import math
from typing import NamedTuple

import numpy as np

from fmu_components.structure.arrays import Array
from orchestrator.live.sketch import Pose
from orchestrator.live.vehicle_sketch import Figure

CAMERAS: tuple[str, ...] = "chase", "rear", "front", "side", "above", "driver", "free"
MECHANISM_SIZE = 3.0
"""To which a mechanism is scaled."""
Point = tuple[float, float, float]


class View(NamedTuple):
    """The frame in which the scene is drawn."""

    origin: Array
    axes: Array
    scale: float = 1.0

    def of(self, points: Array) -> Array:
        return np.asarray(self.scale * (points - self.origin) @ self.axes)


class Shot(NamedTuple):
    position: Point
    target: Point
    field: float = math.radians(40.0)
    near: float = 0.05
    """Nothing nearer is drawn."""


MECHANISM_SHOT = Shot((1.5, -5.6, 1.3), (0.0, 0.0, -0.1))


def shot_of(camera: str, figure: Figure) -> Shot:
    """In the view's frame."""
    if camera == "driver":
        return Shot((0.0, 0.0, 0.0), (0.2, 0.0, -0.02), math.radians(55.0), 1.15)  # past the body's frame
    places = {
        "rear": (-0.95, 0.95, 0.42),
        "front": (1.0, 0.85, 0.33),
        "side": (0.0, -1.6, 0.08),
        "above": (0.0, -0.02, 2.0),
    }
    x, y, z = (figure.length * each for each in places.get(camera, (-1.7, 0.0, 0.5)))
    height = 1.8 * figure.wheels[0].radius
    return Shot((x, y, z + height), (0.0, 0.0, height))


def framing(view: View, poses: list[Pose]) -> tuple[View, float]:
    """The view that takes in a mechanism in all these poses, and the height of its lowest point there."""
    points = view.of(np.vstack([pose.pins for pose in poses]))
    low, high = points.min(axis=0), points.max(axis=0)
    zoom = MECHANISM_SIZE / float((high - low).max())
    origin = view.origin + view.axes @ (0.5 * (low + high)) / view.scale
    return View(origin, view.axes, zoom * view.scale), -0.5 * zoom * (high[2] - low[2])


def middle_of(figure: Figure, pose: Pose) -> Array:
    return np.asarray(pose.origins[figure.frame] + pose.axes[figure.frame] @ figure.middle)


def view_of(camera: str, figure: Figure, pose: Pose, level: float) -> View:
    """The driver's moves with the seat. The others stay upright at the road's `level`, and turn with the heading."""
    if camera == "driver":
        axes = pose.axes[figure.seat_frame]
        return View(pose.origins[figure.seat_frame] + axes @ figure.head, axes)
    (x, y, _), yaw = middle_of(figure, pose), math.atan2(pose.axes[figure.frame, 1, 0], pose.axes[figure.frame, 0, 0])
    cos, sin = math.cos(yaw), math.sin(yaw)
    return View(np.array((x, y, level)), np.array([(cos, -sin, 0.0), (sin, cos, 0.0), (0.0, 0.0, 1.0)]))
