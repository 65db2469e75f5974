"""The cams of the enveloping model: their shape, and how high one rests on the road along a track.

The road is sampled at points that stay fixed on it. An edge between two samples is found by bisection, so that a cam
meets it where it is, however the wheel drifts along it.

Where the road is only roughness, its steepest slope nearby tells which few samples a cam can touch.
"""

import math
from typing import NamedTuple

from fmu_components.core.declaration import Struct
from fmu_components.core.kernel import kernel
from fmu_components.core.vectors import smoothstep
from fmu_components.road.features import Index
from fmu_components.road.surface import (
    Road,
    RoadPoint,
    Spline,
    is_one_spline,
    sample_line,
    set_spline,
    spline_height,
    station_near,
    tread_height,
)

MOST_SAMPLES = 512
MOST_EDGES = 12
_BISECTIONS = 9
_SPARE_STATION = 1e-3
"""In m, for rounding."""
_EDGE = 0.3
"""The slope between two samples, beyond twice that beside them, which is taken for an edge."""
LOW_STEP, _HIGH_STEP, STEP_BASE = 0.08, 0.16, 0.5
"""In radii. A step is the rise over a length of the last."""
_NEAR, _SEEN = 0.25, 0.4
"""In radii beyond a cam's reach from the wheel centre: where a step counts in full, and where it starts to."""


class Stretch(Struct):
    start: float
    end: float


class Cams(Struct):
    """They act on their `stretches` of road. Elsewhere the contact is a point."""

    depths: list[float]
    """How far the contour lies above its lowest point, at equal steps from the middle out to `reach`."""
    reach: float
    increment: float
    shift: float
    """The cams' distance over the contact length."""
    tracks: int = 1
    side_cams: int = 2
    radius: float
    """The tire's."""
    highest_step: float
    """Anything higher is a wall."""
    meets_edges: bool
    meets_steps: bool
    """Whether the road has any that are not low."""
    stretches: list[Stretch]
    index: Index


class Edge(Struct):
    ahead: float
    height: float


class CamSamples(Struct):
    """Room for the road under the cams, and what they last found there."""

    heights: list[float]
    """Of one track's samples, or of a `RoughPatch`'s spline."""
    edges: list[Edge]
    high_step: float
    """From 0 where the steps near the wheel are low, to 1 where one is high."""
    touched_ahead: float
    touched_behind: float
    """The highest points of the road on which a front and a rear cam rest."""
    foot: float
    """How far ahead of the wheel centre the cams are placed."""


class Profile(NamedTuple):
    """Of the samples on one track."""

    size: int
    edges: int
    first: float
    """Where sample 0 lies, ahead of the place."""
    spacing: float
    highest: float


class RoughPatch(NamedTuple):
    """The road under all cams, if it is one spline there."""

    is_known: bool
    spline: Spline
    sight: float
    """No cam can touch it farther than this from its middle."""


@kernel
def place_samples(cams: Cams, road_point: RoadPoint, samples: CamSamples, half: float) -> Profile:
    """Far enough for cams that are `half` ahead of the place and behind it. They have no heights yet."""
    position, rate = road_point.s, road_point.stretch * road_point.along
    if abs(road_point.across) > abs(road_point.along):
        position, rate = road_point.v, road_point.across
    spacing, passed = cams.increment / abs(rate), math.copysign(1.0, rate) * position / cams.increment
    each_side = min(math.ceil(sampled_reach(cams, half) / spacing) + 2, len(samples.heights) // 2 - 1)
    first = -(each_side + passed - math.floor(passed)) * spacing
    return Profile(2 * each_side + 1, 0, first, spacing, -math.inf)


@kernel
def sampled_reach(cams: Cams, half: float) -> float:
    """To each side of the place."""
    return cams.reach + max(half, _SEEN * cams.radius if cams.meets_steps else 0.0)


@kernel
def sample_track(
    cams: Cams, road: Road, road_point: RoadPoint, samples: CamSamples, places: Profile, left: float
) -> Profile:
    highest = sample_line(road, road_point, places.first, places.spacing, left, samples.heights, places.size)
    profile = Profile(places.size, 0, places.first, places.spacing, highest)
    return _with_edges(road, road_point, samples, profile, left) if cams.meets_edges else profile


@kernel
def _with_edges(road: Road, road_point: RoadPoint, samples: CamSamples, profile: Profile, left: float) -> Profile:
    heights, count, highest = samples.heights, 0, profile.highest
    for index in range(1, profile.size - 2):
        rise = heights[index + 1] - heights[index]
        beside = min(abs(heights[index] - heights[index - 1]), abs(heights[index + 2] - heights[index + 1]))
        if abs(rise) > _EDGE * profile.spacing + 2.0 * beside and count < MOST_EDGES:
            edge, top = samples.edges[count], index + 1 if rise > 0.0 else index
            edge.ahead, edge.height = profile.first + top * profile.spacing, heights[top]
            level, stride = edge.height - 0.1 * abs(rise), -math.copysign(profile.spacing, rise)
            for _ in range(_BISECTIONS):
                stride *= 0.5
                height = tread_height(road, road_point, edge.ahead + stride, left)
                if height > level:
                    edge.ahead, edge.height = edge.ahead + stride, height
            count, highest = count + 1, max(highest, edge.height)
    return Profile(profile.size, count, profile.first, profile.spacing, highest)


@kernel
def high_step(cams: Cams, samples: CamSamples, profile: Profile) -> float:
    """From 0 to 1. It grows as a step comes into view, and is full before a cam touches that."""
    base, rise = max(int(STEP_BASE * cams.radius / cams.increment + 0.5), 1), LOW_STEP * cams.radius
    for index in range(profile.size - base if cams.meets_steps else 0):
        step = abs(samples.heights[index + base] - samples.heights[index])
        if step > rise:
            behind = profile.first + index * profile.spacing
            beyond = (max(-behind, behind + base * profile.spacing) - cams.reach) / cams.radius
            rise = max(rise, step * min((_SEEN - beyond) / (_SEEN - _NEAR), 1.0))
    return smoothstep((rise / cams.radius - LOW_STEP) / (_HIGH_STEP - LOW_STEP))


@kernel
def _depth(cams: Cams, distance: float) -> float:
    """Of the contour, which is endless beyond its reach."""
    out = abs(distance) * ((len(cams.depths) - 1) / cams.reach)
    step = min(int(out), len(cams.depths) - 2)
    depth = cams.depths[step] + (out - step) * (cams.depths[step + 1] - cams.depths[step])
    return depth if out <= len(cams.depths) - 1 else math.inf


@kernel
def rest_cam(cams: Cams, samples: CamSamples, profile: Profile, centre: float, own: float) -> tuple[float, float]:
    """The heights of the cam's lowest point and of the point it rests on, with its middle at `centre` over `own`.

    The search goes out to each side, until the contour is too high to touch even the highest sample.
    """
    touched, behind = own, math.floor((centre - profile.first) / profile.spacing)
    for index in range(profile.edges):
        edge = samples.edges[index]
        lowest = edge.height - _depth(cams, edge.ahead - centre)
        if lowest > own:
            own, touched = lowest, edge.height
    for start, end, way in (min(behind, profile.size - 1), -1, -1), (max(behind + 1, 0), profile.size, 1):
        for index in range(start, end, way):
            depth = _depth(cams, profile.first + index * profile.spacing - centre)
            if depth >= profile.highest - own:
                break
            if samples.heights[index] - depth > own:
                own, touched = samples.heights[index] - depth, samples.heights[index]
    return own, touched


@kernel
def _sight(cams: Cams, slope: float) -> float:
    """Beyond this distance the contour, which is convex, lies above a line of this slope from its lowest point."""
    intervals = len(cams.depths) - 1
    step, stride, beyond = cams.reach / intervals, intervals // 2, intervals
    while stride > 1:
        if cams.depths[beyond - stride] > slope * step * (beyond - stride):
            beyond -= stride
        stride //= 2
    return beyond * step


@kernel
def rough_patch(
    cams: Cams, road: Road, road_point: RoadPoint, samples: CamSamples, half: float, half_width: float
) -> RoughPatch:
    along, across = abs(road_point.along), abs(road_point.across)
    extent = road_point.stretch * ((half + cams.reach) * along + half_width * across) + _SPARE_STATION
    low, high = road_point.s - extent, road_point.s + extent
    if cams.meets_steps or samples.high_step > 0.0 or not is_one_spline(road, low, high, len(samples.heights)):
        return RoughPatch(False, Spline(0.0, 0, 0.0), 0.0)
    spline = set_spline(road, road_point, low, high, samples.heights)
    return RoughPatch(True, spline, _sight(cams, spline.steepest * road_point.stretch * along))


@kernel
def rest_cam_on_patch(
    cams: Cams,
    road: Road,
    road_point: RoadPoint,
    samples: CamSamples,
    places: Profile,
    patch: RoughPatch,
    centre: float,
    left: float,
) -> tuple[float, float]:
    """As `rest_cam`, but it takes the few samples within sight itself."""
    lowest = touched = spline_height(road, samples.heights, patch.spline, station_near(road_point, centre, left))
    ahead = places.first + math.ceil((centre - patch.sight - places.first) / places.spacing) * places.spacing
    while ahead <= centre + patch.sight:
        height = spline_height(road, samples.heights, patch.spline, station_near(road_point, ahead, left))
        resting = height - _depth(cams, ahead - centre)
        if resting > lowest:
            lowest, touched = resting, height
        ahead += places.spacing
    return lowest, touched
