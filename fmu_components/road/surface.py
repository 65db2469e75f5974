"""Height, slope and friction at a point of the road."""

import math

from fmu_components.core.declaration import Struct
from fmu_components.core.kernel import kernel
from fmu_components.core.vectors import clamp, smoothstep


class Patch(Struct):
    x_from: float
    x_to: float
    y_from: float
    y_to: float
    friction: float


class Road(Struct):
    """A plane with a grade along x, and roughness on two tracks that repeat. Without tracks it is smooth."""

    grade: float
    friction: float = 1.0
    patches: list[Patch]
    start: float
    fade: float
    """The roughness grows from nothing at `start` over this length."""
    spacing: float
    track_width: float
    left: list[float]
    """Heights at `spacing`. The count is a power of two."""
    right: list[float]


@kernel
def _track(heights: list[float], station: float) -> tuple[float, float]:
    """Catmull-Rom interpolation, and its slope per sample."""
    index, wrap = math.floor(station), len(heights) - 1
    t = station - index
    before, here = heights[(index - 1) & wrap], heights[index & wrap]
    after, last = heights[(index + 1) & wrap], heights[(index + 2) & wrap]
    linear = 0.5 * (after - before)
    square = before - 2.5 * here + 2.0 * after - 0.5 * last
    cube = 0.5 * (last - before) + 1.5 * (here - after)
    return here + t * (linear + t * (square + t * cube)), linear + t * (2.0 * square + 3.0 * t * cube)


@kernel
def height_and_slope(road: Road, x: float, y: float) -> tuple[float, float]:
    """z and dz/dx. Between the tracks the height is blended; outside, the nearer track holds."""
    if len(road.left) == 0 or x <= road.start:
        return road.grade * x, road.grade
    left, left_slope = _track(road.left, (x - road.start) / road.spacing)
    right, right_slope = _track(road.right, (x - road.start) / road.spacing)
    share = clamp(0.5 + y / road.track_width, 0.0, 1.0)
    height = right + share * (left - right)
    slope = (right_slope + share * (left_slope - right_slope)) / road.spacing
    t = min((x - road.start) / road.fade, 1.0)
    faded, fading = smoothstep(t), 6.0 * t * (1.0 - t) / road.fade
    return road.grade * x + faded * height, road.grade + faded * slope + fading * height


@kernel
def friction_at(road: Road, x: float, y: float) -> float:
    """The friction scale. Where patches overlap, the last holds."""
    friction = road.friction
    for patch in road.patches:
        if patch.x_from <= x < patch.x_to and patch.y_from <= y < patch.y_to:
            friction = patch.friction
    return friction
