"""What the scenario asks of a user's driver: a path, a speed and a pedal.

The path is the centre line, or the circle of `path_radius`, shifted by its offsets. Stations count along that line.
"""

import math
from typing import NamedTuple

from fmu_components.core.declaration import Struct
from fmu_components.core.kernel import kernel
from fmu_components.core.table import Knot, held_value
from fmu_components.core.vectors import Vec3, clamp, cross, norm
from fmu_components.driver.path import SPAN, PathData, station_and_error
from fmu_components.driver.speed import SpeedData, is_following, wanted_motion
from fmu_components.road.line import CentreLine


class ReferencePath(Struct):
    shape: PathData
    offset: float
    """Of the whole path, to the left: a vehicle keeps the lane in which it starts."""


class SpeedProfile(Struct):
    tables: SpeedData
    held: float
    """The speed without a table."""
    is_initial: bool
    """Whether that stands for the speed at the start, which an exported vehicle has as a parameter."""
    is_wanted: bool
    """False with `hold_speed: none` and no table."""


class PedalTable(Struct):
    knots: list[Knot]


class PathPlace(NamedTuple):
    """A vehicle against the nearest point of the path. Both errors are positive to the left."""

    station: float
    error: float
    heading_error: float


class PathPoint(NamedTuple):
    """In world axes. Heading and curvature are positive to the left, and are means over `SPAN` to each side."""

    x: float
    y: float
    heading: float
    curvature: float


@kernel
def _bend(values: list[float], index: int) -> float:
    """The second difference, which is 0 at the ends."""
    return values[index - 1] - 2.0 * values[index] + values[index + 1] if 0 < index < len(values) - 1 else 0.0


@kernel
def _between(values: list[float], index: int, share: float) -> float:
    """By the cubic through four corners, since a driver who aimed at the polygon would steer for each of them."""
    t = clamp(share, 0.0, 1.0)
    bulge = t * (t - 1.0) / 6.0 * ((2.0 - t) * _bend(values, index) + (1.0 + t) * _bend(values, index + 1))
    return values[index] + share * (values[index + 1] - values[index]) + bulge


@kernel
def _on_line(line: CentreLine, station: float) -> Vec3:
    if len(line.x) < 2:
        return Vec3(station, 0.0, 0.0)
    sides = (station - line.first) / line.spacing
    index = int(clamp(sides, 0.0, len(line.x) - 2.0)) if math.isfinite(sides) else 0
    return Vec3(_between(line.x, index, sides - index), _between(line.y, index, sides - index), 0.0)


@kernel
def _on_path(path: ReferencePath, station: float) -> Vec3:
    line = path.shape.line
    chord = _on_line(line, station + line.spacing) - _on_line(line, station - line.spacing)
    offset = path.offset + held_value(path.shape.offsets, station)
    return _on_line(line, station) + float(offset / max(norm(chord), 1e-9)) * Vec3(-chord.y, chord.x, 0.0)


@kernel
def path_at(path: ReferencePath, station: float) -> PathPoint:
    """The curvature is that of the circle through three points."""
    behind, here, ahead = _on_path(path, station - SPAN), _on_path(path, station), _on_path(path, station + SPAN)
    arriving, leaving, chord = here - behind, ahead - here, ahead - behind
    curvature = 2.0 * cross(arriving, leaving).z / max(norm(arriving) * norm(leaving) * norm(chord), 1e-9)
    return PathPoint(here.x, here.y, math.atan2(chord.y, chord.x), curvature)


@kernel
def wrapped(angle: float) -> float:
    """Into the turn from -π to π."""
    return math.atan2(math.sin(angle), math.cos(angle))


@kernel
def place_on_path(path: ReferencePath, position: Vec3, yaw: float, near: float) -> PathPlace:
    """`near` is the last station, from which the search starts. So laps and crossings are told apart."""
    station, error = station_and_error(path.shape, path.offset, position, near)
    return PathPlace(station, error, wrapped(yaw - path_at(path, station).heading))


@kernel
def target_speed(profile: SpeedProfile, time: float, station: float, start_speed: float) -> float:
    """Negative in reverse. `start_speed` is the vehicle's at time 0, of which only the magnitude counts."""
    if is_following(profile.tables):
        return wanted_motion(profile.tables, time, station, 0.0)[0]
    return math.copysign(start_speed, profile.held) if profile.is_initial else profile.held


@kernel
def pedal_at(table: PedalTable, time: float) -> float:
    return held_value(table.knots, time)
