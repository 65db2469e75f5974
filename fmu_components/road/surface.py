"""Height and friction at a point of the road. The height is the sum of its layers."""

import math
from typing import NamedTuple

from fmu_components.core.declaration import Struct
from fmu_components.core.kernel import kernel
from fmu_components.core.vectors import clamp, smoothstep
from fmu_components.road.features import Index, Obstacle, Patch, items_near, obstacle_height
from fmu_components.road.grid import Grid, grid_height
from fmu_components.road.grip import Grip
from fmu_components.road.line import CentreLine, locate

_SHOULDER = 0.015
"""In m. A tread has no sharp side, so it meets that of an obstacle over twice this."""
_FARTHEST = 1e12
"""In m. The roughness ends there."""
_STEEPEST_FADE = 1.5
"""The largest slope of `smoothstep`."""


class Roughness(Struct):
    """Two tracks that repeat, with a blend between them. Outside, the nearer track holds."""

    start: float
    fade: float
    """It grows from nothing at `start` over this length."""
    spacing: float
    track_width: float = 1.0
    left: list[float]
    """Heights at `spacing`. The count is a power of two."""
    right: list[float]
    is_sharp: bool
    """Whether a tire must envelop it."""


class Road(Struct):
    line: CentreLine
    grade: float
    grids: list[Grid]
    bankings: list[Grid]
    """Cross slopes against station, positive with the left side up."""
    roughness: Roughness
    obstacles: list[Obstacle]
    obstacle_index: Index
    grip: Grip = Grip()
    patches: list[Patch]
    patch_index: Index


class RoadPoint(NamedTuple):
    """A point with a heading, around which the road is sampled without searching the line again."""

    x: float
    y: float
    cos: float
    sin: float
    s: float
    v: float
    along: float
    across: float
    """The heading's cosine and sine against the line."""
    stretch: float


@kernel
def road_point_at(road: Road, x: float, y: float, cos: float, sin: float, near: float) -> RoadPoint:
    spot = locate(road.line, x, y, near)
    along, across = cos * spot.cos + sin * spot.sin, sin * spot.cos - cos * spot.sin
    return RoadPoint(x, y, cos, sin, spot.s, spot.v, along, across, spot.stretch)


@kernel
def road_point_ahead(road_point: RoadPoint, ahead: float) -> RoadPoint:
    x, y = road_point.x + ahead * road_point.cos, road_point.y + ahead * road_point.sin
    s, v = road_point.s + road_point.stretch * ahead * road_point.along, road_point.v + ahead * road_point.across
    return RoadPoint(
        x, y, road_point.cos, road_point.sin, s, v, road_point.along, road_point.across, road_point.stretch
    )


class Spline(NamedTuple):
    """Of a row of the roughness's heights, blended for one place."""

    density: float
    first: int
    """The number of the row's first, counted from the start of the roughness."""
    steepest: float
    """No rise per station along the row is larger, with the grade and the fade."""


class _Track(NamedTuple):
    """What all samples of the roughness at one place have in common."""

    start: float
    density: float
    share: float
    """Of the left track."""


@kernel
def _track_at(rough: Roughness, road_point: RoadPoint) -> _Track:
    """That of the place itself, since the blend between the two tracks is no real cross slope."""
    if len(rough.left) == 0:
        return _Track(math.inf, 0.0, 0.0)
    return _Track(rough.start, 1.0 / rough.spacing, clamp(0.5 + road_point.v / rough.track_width, 0.0, 1.0))


@kernel
def _blended(rough: Roughness, share: float, index: int) -> float:
    index &= len(rough.left) - 1
    return share * rough.left[index] + (1.0 - share) * rough.right[index]


@kernel
def _catmull_rom(before: float, here: float, after: float, last: float, t: float) -> float:
    """At this share of the way from `here` to `after`."""
    square, cube = before - 2.5 * here + 2.0 * after - 0.5 * last, 0.5 * (last - before) + 1.5 * (here - after)
    return here + t * (0.5 * (after - before) + t * (square + t * cube))


@kernel
def _faded(rough: Roughness, s: float, height: float) -> float:
    return height if s > rough.start + rough.fade else smoothstep((s - rough.start) / rough.fade) * height


@kernel
def _rough_height(rough: Roughness, track: _Track, s: float) -> float:
    if not track.start < s < _FARTHEST:
        return 0.0
    samples = (s - track.start) * track.density
    index = int(samples)
    before, here = _blended(rough, track.share, index - 1), _blended(rough, track.share, index)
    after, last = _blended(rough, track.share, index + 1), _blended(rough, track.share, index + 2)
    return _faded(rough, s, _catmull_rom(before, here, after, last, samples - index))


@kernel
def station_near(road_point: RoadPoint, ahead: float, left: float) -> float:
    return road_point.s + road_point.stretch * (ahead * road_point.along - left * road_point.across)


@kernel
def _has_layers(road: Road) -> bool:
    return len(road.grids) + len(road.bankings) + len(road.obstacles) > 0


@kernel
def _base_height(road: Road, track: _Track, s: float) -> float:
    """Without grids, bankings and obstacles."""
    return road.grade * s + _rough_height(road.roughness, track, s)


@kernel
def _height(road: Road, road_point: RoadPoint, track: _Track, ahead: float, left: float, shoulder: float) -> float:
    s = station_near(road_point, ahead, left)
    v = road_point.v + ahead * road_point.across + left * road_point.along
    height = _base_height(road, track, s)
    for grid in road.grids:
        if grid.in_world:
            x, y = (
                road_point.x + ahead * road_point.cos - left * road_point.sin,
                road_point.y + ahead * road_point.sin + left * road_point.cos,
            )
            height += grid_height(grid, x, y)
        else:
            height += grid_height(grid, s, v)
    for banking in road.bankings:
        height += grid_height(banking, s, 0.0) * clamp(v, banking.across.first, banking.across.last)
    if len(road.obstacles):
        for item in items_near(road.obstacle_index, s):
            height += obstacle_height(road.obstacles[item], s, v, shoulder)
    return height


@kernel
def height_near(road: Road, road_point: RoadPoint, ahead: float, left: float) -> float:
    return _height(road, road_point, _track_at(road.roughness, road_point), ahead, left, 0.0)


@kernel
def tread_height(road: Road, road_point: RoadPoint, ahead: float, left: float) -> float:
    """As one track of a tread feels it."""
    return _height(road, road_point, _track_at(road.roughness, road_point), ahead, left, _SHOULDER)


@kernel
def sample_line(
    road: Road, road_point: RoadPoint, first: float, increment: float, left: float, heights: list[float], count: int
) -> float:
    """Set `count` tread heights along the heading, from `first` ahead of the place. Returns the highest."""
    track, highest = _track_at(road.roughness, road_point), -math.inf
    has_layers = _has_layers(road)
    for index in range(count):
        ahead = first + index * increment
        if has_layers:
            height = _height(road, road_point, track, ahead, left, _SHOULDER)
        else:  # the same, in a loop without calls
            height = _base_height(road, track, station_near(road_point, ahead, left))
        heights[index] = height
        highest = max(highest, height)
    return highest


@kernel
def is_one_spline(road: Road, low: float, high: float, room: int) -> bool:
    """Whether the road is only its grade and its roughness, and `room` heights of that span these stations."""
    rough = road.roughness
    if len(rough.left) == 0 or rough.fade <= 0.0 or _has_layers(road):
        return False
    return max(abs(low - rough.start), abs(high - rough.start)) < _FARTHEST and high - low < (room - 5) * rough.spacing


@kernel
def set_spline(road: Road, road_point: RoadPoint, low: float, high: float, row: list[float]) -> Spline:
    """For stations where the road `is_one_spline`. A cubic's slope lies between its three Bézier coefficients."""
    rough = road.roughness
    track = _track_at(rough, road_point)
    first = math.floor((low - track.start) * track.density) - 1
    count = math.floor((high - track.start) * track.density) + 3 - first
    before, here = _blended(rough, track.share, first), _blended(rough, track.share, first + 1)
    after = _blended(rough, track.share, first + 2)
    row[0], row[1], row[2] = before, here, after
    slope = 0.5 * (after - before)
    steepest = abs(slope)
    for index in range(3, count):
        last = row[index] = _blended(rough, track.share, first + index)
        next_slope = 0.5 * (last - here)
        steepest = max(steepest, max(abs(3.0 * (after - here) - slope - next_slope), abs(next_slope)))
        here, after, slope = after, last, next_slope
    steepest *= track.density
    if low < rough.start + rough.fade:
        tallest = abs(here) + steepest * (high - low + rough.spacing)
        steepest += _STEEPEST_FADE * tallest / rough.fade
    return Spline(track.density, first, steepest + abs(road.grade))


@kernel
def spline_height(road: Road, row: list[float], spline: Spline, s: float) -> float:
    """The road's height, at a station within the spline."""
    place = (s - road.roughness.start) * spline.density - spline.first
    index = int(place)
    height = _catmull_rom(row[index - 1], row[index], row[index + 1], row[index + 2], place - index)
    return road.grade * s + _faded(road.roughness, s, height)


@kernel
def has_cross_slope(road: Road) -> bool:
    """Whether a wheel can meet one that is wider than a tire."""
    return len(road.grids) + len(road.bankings) + len(road.line.x) + abs(road.grade) > 0.0


@kernel
def grip_at(road: Road, road_point: RoadPoint) -> Grip:
    """Where patches overlap, the last holds."""
    grip = road.grip
    if len(road.patches):
        for item in items_near(road.patch_index, road_point.s):
            patch = road.patches[item]
            if patch.s_from <= road_point.s < patch.s_to and patch.v_from <= road_point.v < patch.v_to:
                grip = patch.grip
    return grip
