"""The effective road plane of the tandem-cam model (Schmeitz, 2004; the equations are from memory).

Two super-elliptical cams slide vertically at the ends of the contact patch. Their mean height and their difference give
the plane's height and slope. In 3D several tandems lie side by side, and cams along the two edges give the cross slope.
The height is that by which the road lifts the wheel centre at constant load.

That model is fitted to low obstacles. On a high step its height and its slope disagree by more work than the tire can
store, and the patch's growth with load feeds back into the load. So there the patch keeps its nominal length, and the
height is the cam's mean over the patch, whose gradient is the slope. The normal force is then conservative.
"""

import math
from typing import NamedTuple

from fmu_components.core.kernel import kernel
from fmu_components.core.vectors import clamp, smoothstep
from fmu_components.road.features import items_near
from fmu_components.road.surface import Road, RoadPoint, has_cross_slope, height_near, road_point_ahead, tread_height
from fmu_components.tire.cams import (
    Cams,
    CamSamples,
    Profile,
    RoughPatch,
    high_step,
    place_samples,
    rest_cam,
    rest_cam_on_patch,
    rough_patch,
    sample_track,
)

FADE = 1.0
"""In m at each end of a stretch, over which the cams take over from the point."""
_POINT_BASE = 0.01
"""In m. Point contact takes its slope over twice this."""
_STEEPEST_POINT, _STEEPEST_CAMS, _STEEPEST_ACROSS = 1.0, 4.0, 1.0
_PATCH_INTERVALS = 8
_DEEPEST_FOOT = 0.15
"""In radii of deflection."""


class EffectivePlane(NamedTuple):
    """The road under the wheel centre, in the wheel's heading."""

    height: float
    forward: float
    leftward: float
    """Slopes."""
    sink: float
    """How far the plane that touches the tire passes below `height`."""


class Track(NamedTuple):
    ends: float
    """The mean height of the rear and the front cam."""
    rise: float
    """From the one to the other."""
    row: float
    """The mean height of a row of cams between them."""


@kernel
def cam_share(cams: Cams, station: float) -> float:
    """From 0 for point contact to 1."""
    share = 0.0
    if len(cams.stretches):
        for item in items_near(cams.index, station):
            stretch = cams.stretches[item]
            share = max(share, smoothstep(min(station - stretch.start, stretch.end - station) / FADE))
    return share


@kernel
def point_plane(road: Road, road_point: RoadPoint, half_width: float) -> EffectivePlane:
    forward = height_near(road, road_point, _POINT_BASE, 0.0) - height_near(road, road_point, -_POINT_BASE, 0.0)
    leftward = 0.0
    if has_cross_slope(road):
        rise = height_near(road, road_point, 0.0, half_width) - height_near(road, road_point, 0.0, -half_width)
        leftward = clamp(rise / (2.0 * half_width), -_STEEPEST_ACROSS, _STEEPEST_ACROSS)
    forward = clamp(forward / (2.0 * _POINT_BASE), -_STEEPEST_POINT, _STEEPEST_POINT)
    return EffectivePlane(height_near(road, road_point, 0.0, 0.0), forward, leftward, 0.0)


@kernel
def _cross_slope(road: Road, road_point: RoadPoint, half_width: float) -> float:
    """For a single track. The harmonic mean over the tread's two halves ignores an edge that lies in only one."""
    middle = height_near(road, road_point, 0.0, 0.0)
    left = height_near(road, road_point, 0.0, half_width) - middle
    right = middle - height_near(road, road_point, 0.0, -half_width)
    return 2.0 * left * right / ((left + right) * half_width) if left * right > 0.0 else 0.0


@kernel
def _track(
    cams: Cams,
    road: Road,
    road_point: RoadPoint,
    samples: CamSamples,
    profile: Profile,
    patch: RoughPatch,
    half: float,
    left: float,
    count: int,
) -> Track:
    """With a row of `count` cams."""
    rear = front = total = 0.0
    for cam in range(count):
        centre = half * (2.0 * cam / (count - 1) - 1.0)
        if patch.is_known:
            front, touched = rest_cam_on_patch(cams, road, road_point, samples, profile, patch, centre, left)
        else:
            front, touched = rest_cam(cams, samples, profile, centre, tread_height(road, road_point, centre, left))
        total += front
        if cam == 0:
            rear, samples.touched_behind = front, max(samples.touched_behind, touched)
        elif cam == count - 1:
            samples.touched_ahead = max(samples.touched_ahead, touched)
    ends, row = 0.5 * (rear + front), total / count
    if samples.high_step > 0.0:
        mean = ends / _PATCH_INTERVALS
        for cam in range(1, _PATCH_INTERVALS):
            centre = half * (2.0 * cam / _PATCH_INTERVALS - 1.0)
            own = tread_height(road, road_point, centre, left)
            mean += rest_cam(cams, samples, profile, centre, own)[0] / _PATCH_INTERVALS
        ends, row = ends + samples.high_step * (mean - ends), row + samples.high_step * (mean - row)
    return Track(ends, front - rear, row)


@kernel
def effective_plane(
    cams: Cams, road: Road, road_point: RoadPoint, samples: CamSamples, half_length: float, half_width: float
) -> tuple[float, float, float]:
    """The height at the place, the slope along its heading and the slope to its left."""
    half, height, rise, weights, highest_step = cams.shift * half_length, 0.0, 0.0, 0.0, 0.0
    cross = _cross_slope(road, road_point, half_width) if cams.tracks == 1 and has_cross_slope(road) else 0.0
    samples.touched_ahead = samples.touched_behind = -math.inf
    profile = places = place_samples(cams, road_point, samples, half)
    patch = rough_patch(cams, road, road_point, samples, half, half_width)
    for index in range(cams.tracks):
        side = 2.0 * index / (cams.tracks - 1) - 1.0 if cams.tracks > 1 else 0.0
        is_edge, left = abs(side) == 1.0, side * half_width
        if not patch.is_known:
            profile = sample_track(cams, road, road_point, samples, places, left)
            highest_step = max(highest_step, high_step(cams, samples, profile))
        track = _track(cams, road, road_point, samples, profile, patch, half, left, cams.side_cams if is_edge else 2)
        weight = 1.0 - 0.5 * samples.high_step if is_edge else 1.0
        height, rise, weights = height + weight * track.ends, rise + weight * track.rise, weights + weight
        cross += side * track.row / (2.0 * half_width) if is_edge else 0.0
    samples.high_step = highest_step
    return height / weights, rise / (2.0 * half * weights), cross


@kernel
def enveloped_plane(
    cams: Cams, road: Road, road_point: RoadPoint, samples: CamSamples, half_length: float, half_width: float
) -> EffectivePlane:
    """The tangent to the wheel centre's path, taken at the foot and lowered by the radius along its normal."""
    at_foot = road_point_ahead(road_point, samples.foot)
    height, forward, leftward = effective_plane(cams, road, at_foot, samples, half_length, half_width)
    forward = clamp(forward, -_STEEPEST_CAMS, _STEEPEST_CAMS)
    leftward = clamp(leftward, -_STEEPEST_ACROSS, _STEEPEST_ACROSS)
    return EffectivePlane(
        height - forward * samples.foot, forward, leftward, cams.radius * (math.sqrt(1.0 + forward**2) - 1.0)
    )


@kernel
def move_foot(cams: Cams, samples: CamSamples, deflection: float, slope: float) -> None:
    """Half way to where the normal through the wheel centre meets the path of an undeflected tire's centre.

    The deflection is then the distance from that path, and the force is its gradient.
    """
    foot = -clamp(deflection, 0.0, _DEEPEST_FOOT * cams.radius) * slope / math.sqrt(1.0 + slope**2)
    samples.foot = 0.5 * (samples.foot + foot)


@kernel
def blended(point: EffectivePlane, enveloped: EffectivePlane, share: float) -> EffectivePlane:
    return EffectivePlane(
        point.height + share * (enveloped.height - point.height),
        point.forward + share * (enveloped.forward - point.forward),
        point.leftward + share * (enveloped.leftward - point.leftward),
        share * enveloped.sink,
    )


@kernel
def meets_wall(cams: Cams, samples: CamSamples, centre_height: float, speed: float) -> bool:
    """Whether the leading cam rests on a point that is too high to climb for a wheel centre at this height."""
    touched = samples.touched_ahead if speed >= 0.0 else samples.touched_behind
    return touched > centre_height - cams.radius + cams.highest_step
