"""The road's plane and friction at one point, for a user's tire."""

from typing import NamedTuple

from fmu_components.core.kernel import kernel
from fmu_components.core.vectors import Vec3, unit
from fmu_components.road.surface import Road, RoadPoint, grip_at, height_near, road_point_at

_BASE = 0.05
"""In m. The slopes are taken over twice this."""


class GroundPoint(NamedTuple):
    height: float
    normal: Vec3
    """Upward, of unit length, in world axes."""
    friction: float
    """The scale that is 1 on a dry road."""
    station: float


@kernel
def slopes_at(road: Road, road_point: RoadPoint) -> tuple[float, float]:
    """Forward and leftward."""
    forward = height_near(road, road_point, _BASE, 0.0) - height_near(road, road_point, -_BASE, 0.0)
    leftward = height_near(road, road_point, 0.0, _BASE) - height_near(road, road_point, 0.0, -_BASE)
    return forward / (2.0 * _BASE), leftward / (2.0 * _BASE)


@kernel
def ground_at(road: Road, x: float, y: float, near: float) -> GroundPoint:
    """At a point in world axes. `near` is the station of an earlier point close by, from which the search starts."""
    road_point = road_point_at(road, x, y, 1.0, 0.0, near)
    slope_x, slope_y = slopes_at(road, road_point)
    height, friction = height_near(road, road_point, 0.0, 0.0), grip_at(road, road_point).friction
    return GroundPoint(height, unit(Vec3(-slope_x, -slope_y, 1.0)), friction, road_point.s)
