"""The effective road plane of the tandem-cam model (Schmeitz, 2004; the equations are from memory).

Two super-elliptical cams slide vertically at the ends of the contact patch. Their mean height and their difference give
the plane's height and slope. In 3D several tandems lie side by side, and cams along the two edges give the cross slope.
The road is sampled at points that stay fixed on it, so that an edge does not jump from sample to sample.
"""

import math
from typing import NamedTuple

from fmu_components.core.declaration import Struct
from fmu_components.core.kernel import kernel
from fmu_components.road.surface import Place, Road, has_cross_slope, height_near, sample_line

MOST_SAMPLES = 512
_POINT_BASE = 0.01
"""In m. Point contact takes its slope over twice this."""


class Cams(Struct):
    """With no `depths` the contact is a point."""

    depths: list[float]
    """How far the contour lies above its lowest point, at equal steps from the middle out to `reach`."""
    reach: float
    increment: float
    shift: float
    """The cams' distance over the contact length."""
    tracks: int = 1
    side_cams: int = 2


class Profile(NamedTuple):
    """Of the samples on one track."""

    size: int
    first: float
    """Where sample 0 lies, ahead of the wheel centre."""
    highest: float


@kernel
def _cam_height(cams: Cams, samples: list[float], profile: Profile, centre: float, own: float) -> float:
    """The cam's lowest point, with its middle at `centre` and over the height `own`.

    The search goes out to each side, until the contour is too high to touch even the highest sample.
    """
    steps, behind = (len(cams.depths) - 1) / cams.reach, math.floor((centre - profile.first) / cams.increment)
    for start, end, way in (min(behind, profile.size - 1), -1, -1), (max(behind + 1, 0), profile.size, 1):
        for index in range(start, end, way):
            out = abs(profile.first + index * cams.increment - centre) * steps
            step = min(int(out), len(cams.depths) - 2)
            depth = cams.depths[step] + (out - step) * (cams.depths[step + 1] - cams.depths[step])
            if out > len(cams.depths) - 1 or depth >= profile.highest - own:
                break
            own = max(own, samples[index] - depth)
    return own


@kernel
def _track(
    cams: Cams, road: Road, place: Place, samples: list[float], half: float, left: float, count: int
) -> tuple[float, float, float]:
    """The heights of the rear and the front cam on one track, and the mean of `count` cams from one to the other."""
    rate = place.stretch * place.along
    phase = (place.s / cams.increment - math.floor(place.s / cams.increment)) / rate if abs(rate) > 0.5 else 0.0
    each_side = min(math.ceil((half + cams.reach) / cams.increment) + 2, MOST_SAMPLES // 2 - 1)
    first = -(each_side + phase) * cams.increment
    profile = Profile(
        2 * each_side + 1, first, sample_line(road, place, first, cams.increment, left, samples, 2 * each_side + 1)
    )
    rear = front = total = 0.0
    for cam in range(count):
        centre = half * (2.0 * cam / (count - 1) - 1.0)
        front = _cam_height(cams, samples, profile, centre, height_near(road, place, centre, left))
        rear, total = rear if cam else front, total + front
    return rear, front, total / count


@kernel
def effective_plane(
    cams: Cams, road: Road, place: Place, samples: list[float], half_length: float, half_width: float
) -> tuple[float, float, float]:
    """The height at the place, the slope along its heading and the slope to its left."""
    cross = 0.0
    if cams.tracks == 1 and has_cross_slope(road):
        cross = (height_near(road, place, 0.0, half_width) - height_near(road, place, 0.0, -half_width)) / (
            2.0 * half_width
        )
    if len(cams.depths) == 0:
        rise = height_near(road, place, _POINT_BASE, 0.0) - height_near(road, place, -_POINT_BASE, 0.0)
        return height_near(road, place, 0.0, 0.0), rise / (2.0 * _POINT_BASE), cross
    half, height, rise = cams.shift * half_length, 0.0, 0.0
    for track in range(cams.tracks):
        share = 2.0 * track / (cams.tracks - 1) - 1.0 if cams.tracks > 1 else 0.0
        is_edge = abs(share) == 1.0
        rear, front, mean = _track(
            cams, road, place, samples, half, share * half_width, cams.side_cams if is_edge else 2
        )
        height, rise = height + 0.5 * (rear + front), rise + front - rear
        cross += share * mean / (2.0 * half_width) if is_edge else 0.0
    return height / cams.tracks, rise / (2.0 * half * cams.tracks), cross
