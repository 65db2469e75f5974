"""Which contact model a tire has on which part of a road, and the cams for it."""

import math
from pathlib import Path
from typing import Literal

import numpy as np

from fmu_components.road.features import FAR, index_of
from fmu_components.road.sharpness import largest_rise, merged, sharp_layouts, sharp_roughness
from fmu_components.road.surface import Road
from fmu_components.tire.cams import (
    LOW_STEP,
    MOST_EDGES,
    MOST_SAMPLES,
    STEP_BASE,
    Cams,
    CamSamples,
    Edge,
    Stretch,
    sampled_reach,
)
from fmu_components.tire.coefficients import Coefficients
from fmu_components.tire.enveloping import FADE
from fmu_components.tire.estimates import complete_cams

ContactModel = Literal["auto", "point", "enveloping", "enveloping_3d", "file"]
_BY_USE_MODE: dict[int, ContactModel] = {4: "enveloping", 5: "enveloping_3d"}
_WHOLE_CONTOUR = 0.9
"""As a share of the cam's half height."""
_SPARE_CONTOUR = 0.02
"""In radii, for what the road's interpolation and its bends add to a rise."""
_LONGEST_HALF_PATCH = 0.6
"""In radii."""


def _reach(c: Coefficients, depth: float) -> float:
    """How far from its middle the cam's contour is this high."""
    order, half_height = c.ELLIPS_ORDER, c.ELLIPS_HEIGHT * c.UNLOADED_RADIUS
    return float(c.ELLIPS_LENGTH * c.UNLOADED_RADIUS * (1.0 - (1.0 - depth / half_height) ** order) ** (1.0 / order))


def _cams(c: Coefficients, road: Road) -> Cams:
    """The contour goes only as high as this road can touch it, which saves samples."""
    radius, order = c.UNLOADED_RADIUS, c.ELLIPS_ORDER
    half_length, half_height = c.ELLIPS_LENGTH * radius, c.ELLIPS_HEIGHT * radius
    top = highest_step = _WHOLE_CONTOUR * min(half_height, radius)
    for _ in range(2):
        top = min(top, largest_rise(road, _reach(c, top)) + _SPARE_CONTOUR * radius)
    reach = _reach(c, top)
    depths = half_height * (1.0 - (1.0 - np.linspace(0.0, reach / half_length, 257) ** order) ** (1.0 / order))
    wanted = min([c.ROAD_INCREMENT, *(obstacle.length for obstacle in road.obstacles)])
    return Cams(
        depths=depths.tolist(),
        reach=reach,
        increment=max(wanted, 2.2 * (reach + _LONGEST_HALF_PATCH * radius) / MOST_SAMPLES),
        shift=c.ELLIPS_SHIFT,
        radius=radius,
        highest_step=highest_step,
        meets_edges=bool(road.obstacles or road.grids),
        meets_steps=largest_rise(road, STEP_BASE * radius) > LOW_STEP * radius,
    )


def prepare_cams(c: Coefficients, path: Path, road: Road, contact: ContactModel) -> tuple[Cams, list[str]]:
    """Also returns the notes. `auto` envelops the sharp parts of the road, in 3D unless they are only its roughness."""
    if contact == "file":
        contact = _BY_USE_MODE.get(c.use_mode // 100, "point")
    spans, is_3d = [(-FAR, FAR)], contact == "enveloping_3d"
    if contact == "point":
        is_sharp = any(each.ramp < 5.0 * abs(each.height) for each in road.obstacles)
        return Cams(), ["point contact makes sharp obstacles far too hard; use `contact: auto`"] if is_sharp else []
    if contact == "auto":
        layouts = sharp_layouts(road)
        spans, is_3d = layouts + sharp_roughness(road), bool(layouts)
    if not spans:
        return Cams(), []
    notes = complete_cams(c, path, three_dimensional=is_3d)
    cams = _cams(c, road)
    if is_3d:
        cams.tracks, cams.side_cams = round(c.ELLIPS_NWIDTH), round(c.ELLIPS_NLENGTH)
    spans = merged(spans, cams.reach + _LONGEST_HALF_PATCH * cams.radius + FADE)
    cams.stretches, cams.index = [Stretch(start=start, end=end) for start, end in spans], index_of(spans)
    return cams, notes


def room_for(cams: Cams, road: Road) -> CamSamples:
    """No more than this road needs, since tires that step in lanes copy their states. A bend can crowd the samples."""
    if not cams.stretches:
        return CamSamples()
    reach = sampled_reach(cams, cams.shift * _LONGEST_HALF_PATCH * cams.radius)
    spacing = min(cams.increment, road.roughness.spacing or cams.increment)
    count = MOST_SAMPLES if road.line.x else min(2 * (math.ceil(reach / spacing) + 4), MOST_SAMPLES)
    return CamSamples(heights=[0.0] * count, edges=[Edge() for _ in range(MOST_EDGES if cams.meets_edges else 0)])
