"""From the `road` section to the road's data."""

import math
from array import array
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

import numpy as np

from fmu_components.core.table import held_value
from fmu_components.reading.tabulated import knots
from fmu_components.road import iso8608
from fmu_components.road.description import CleatSpec, RoadSpec, grip_of
from fmu_components.road.features import FAR, Index, Obstacle, Patch, index_of, span_of
from fmu_components.road.grid import Grid, grid
from fmu_components.road.grip import Grip
from fmu_components.road.line import CentreLine
from fmu_components.road.profiles import read_road_file
from fmu_components.road.scan import lay
from fmu_components.road.surface import Road, Roughness

MAX_LENGTH = 100_000.0
MAX_OVERLAP = 200
_SPACING = 0.1
"""In m, at which splines are sampled."""
_WIDEST = 50.0
"""In m from the centre line: how far banking and a skewed obstacle reach."""


def _centre_line(spec: RoadSpec) -> CentreLine:
    """A cubic spline that leaves the origin along x, as the vehicle does, resampled by its length."""
    from scipy.interpolate import CubicSpline

    points = np.array(spec.centre_line)
    chords = np.hypot(*np.diff(points, axis=0).T)
    if len(points) < 2 or points[0].any() or points[1, 0] <= 0.0:
        raise spec.error("centre_line: start at [0, 0], where the vehicle does, and go on towards +x", "centre_line")
    if chords.min() < _SPACING or chords.sum() > MAX_LENGTH:
        cause = f"centre_line: points must be {_SPACING:g} m apart or more, and span up to {MAX_LENGTH / 1e3:g} km"
        raise spec.error(cause, "centre_line", int(chords.argmin()) + 1)
    knots = np.concatenate([[0.0], chords.cumsum()])
    spline = CubicSpline(knots, points, bc_type=((1, [1.0, 0.0]), (2, [0.0, 0.0])))
    fine = np.linspace(0.0, knots[-1], math.ceil(2.0 * knots[-1] / _SPACING) + 1)
    lengths = np.concatenate([[0.0], np.hypot(*np.diff(spline(fine), axis=0).T).cumsum()])
    stations, spacing = np.linspace(0.0, lengths[-1], math.ceil(lengths[-1] / _SPACING) + 1, retstep=True)
    x, y = spline(np.interp(stations, lengths, fine)).T
    return CentreLine(
        first=-float(spacing), spacing=float(spacing), x=[-float(spacing), *x.tolist()], y=[0.0, *y.tolist()]
    )


def _by_station(spec: RoadSpec, key: str, across: list[float]) -> Grid:
    """By default a smooth curve through the rows that does not overshoot them."""
    from scipy.interpolate import PchipInterpolator

    stations, values = np.array(curve := getattr(spec, key)).T
    if np.ptp(stations) > MAX_LENGTH:
        raise spec.error(f"{key}: the stations may span up to {MAX_LENGTH / 1e3:g} km", key)
    if len(stations) > (1 if curve.interpolation else 2):
        fine = np.linspace(stations[0], stations[-1], math.ceil(np.ptp(stations) / _SPACING) + 1)
        table = knots(curve)
        values = (
            [held_value(table, s) for s in fine] if curve.interpolation else PchipInterpolator(stations, values)(fine)
        )
        stations = fine
    return grid(stations, across, np.outer(values, np.ones(len(across))))


def _patches(spec: RoadSpec) -> Iterator[Patch]:
    if split := spec.split:
        yield Patch(s_from=split.start, v_from=0.0, grip=grip_of(split.left))
        yield Patch(s_from=split.start, v_to=0.0, grip=grip_of(split.right))
    if spec.jump:
        yield Patch(s_from=spec.jump.at, grip=grip_of(spec.jump.friction))
    for patch in spec.patches:
        (s_from, s_to), (v_from, v_to) = patch.x, patch.y
        yield Patch(s_from=s_from, s_to=s_to, v_from=v_from, v_to=v_to, grip=grip_of(patch.friction))


def _obstacles(spec: RoadSpec) -> Iterator[Obstacle]:
    raised = [(each, each.height) for each in spec.cleats] + [(each, each.height) for each in spec.kerbs]
    for each, height in (*raised, *((hole, -hole.depth) for hole in spec.potholes)):
        reach = _WIDEST if each.angle else FAR
        yield Obstacle(
            start=each.at,
            length=each.length / math.cos(each.angle),
            v_from=max(each.y[0], -reach),
            v_to=min(each.y[1], reach),
            skew=-math.tan(each.angle),
            height=height,
            ramp=each.ramp,
            is_round=isinstance(each, CleatSpec) and each.shape == "round",
        )


def _index(spec: RoadSpec, what: str, spans: list[tuple[float, float]]) -> Index:
    ends = sorted(end for low, high in spans for end in ((low, 1), (high, -1)))
    if max(accumulate(change for _, change in ends), default=0) > MAX_OVERLAP:
        raise spec.error(f"more than the limit of {MAX_OVERLAP} {what} lie at one station")
    return index_of(spans)


def build_road(spec: RoadSpec) -> tuple[Road, list[str]]:
    """Also returns the notes on its file."""
    road, notes = Road(grade=spec.grade, grip=grip_of(spec.friction)), []
    has_track_width = spec.track_width != RoadSpec.model_fields["track_width"].default
    if spec.file:
        scan = read_road_file(spec.file, spec.height_unit, spec.track_width)
        if has_track_width and scan.offsets.tolist() != [-0.5 * spec.track_width, 0.5 * spec.track_width]:
            raise spec.error("`track_width` goes with columns or an ERD file of two tracks", "track_width")
        lay(scan, road, spec.start, repeats=spec.repeat)
        road.grip, notes = road.grip._replace(friction=road.grip.friction * scan.friction), scan.notes
    elif spec.start or spec.repeat or spec.height_unit or has_track_width:
        cause = "`start`, `repeat`, `height_unit` and `track_width` go with a `file`"
        raise spec.error(f"{cause}; roughness has its own `start` and `track_width`")
    if spec.split and spec.split.start == -FAR and grip_of(spec.friction) != Grip():
        notes.append("`road.friction` has no effect, because `split` covers the whole road")
    if spec.centre_line:
        if road.line.x and np.abs(road.line.y).max() > 1e-6:
            raise spec.error("the file has a curved centre line of its own", "centre_line")
        road.line = _centre_line(spec)
    road.grids += [_by_station(spec, "elevation", [0.0])] if spec.elevation else []
    road.bankings += [_by_station(spec, "banking", [-_WIDEST, _WIDEST])] if spec.banking else []
    for table in (*spec.tables, *filter(None, [spec.grid])):
        road.grids.append(grid(table.x, table.y, np.array(table.heights), in_world=table is spec.grid))
    road.patches, road.obstacles = list(_patches(spec)), list(_obstacles(spec))
    road.patch_index = _index(spec, "patches", [(patch.s_from, patch.s_to) for patch in road.patches])
    road.obstacle_index = _index(spec, "obstacles", list(map(span_of, road.obstacles)))
    if rough := spec.roughness:
        spacing, heights = iso8608.tracks(rough.letter, rough.seed, rough.track_width, rough.shortest_wave)
        road.roughness = Roughness(start=rough.start, fade=rough.fade, spacing=spacing, track_width=rough.track_width)
        road.roughness.is_sharp = iso8608.is_sharp(rough.letter, rough.shortest_wave)
        tracks: list[Any] = [array("d", track.tobytes()) for track in heights]  # far quicker to copy than lists
        road.roughness.left, road.roughness.right = tracks
    return road, notes
