"""A road, sampled with the tire's own kernels: its plan, its profiles and their ISO 8608 class."""

import math
from collections.abc import Iterable

import numpy as np

from fmu_components.road import iso8608
from fmu_components.road.line import Line
from fmu_components.road.surface import Place, Road, grip_at, height_near, place_at
from orchestrator.reports.page import Figure, Series, figure, spectrum, trace, traces

_MOST_SAMPLES = 40_000
_TRACK = 0.75
_MAP = (300, 41)


def heights_at(road: Road, points: Iterable[tuple[float, float]]) -> list[float]:
    """At points of the plane, in any order. Where the road meets itself, the nearest part of its line counts."""
    from scipy.spatial import KDTree

    line, heights = road.line, []
    corners = KDTree(np.column_stack([line.x, line.y])) if line.x else None
    for x, y in points:
        near = line.first + line.spacing * int(corners.query((x, y))[1]) if corners else 0.0
        heights.append(height_near(road, place_at(road, x, y, 1.0, 0.0, near), 0.0, 0.0))
    return heights


def on_plane(line: Line, stations: Series, offsets: Series | float) -> tuple[Series, Series]:
    """x and y. The stations and offsets broadcast."""
    points = stations + 1j * offsets
    if line.x:
        side = np.clip((stations - line.first) // line.spacing, 0, len(line.x) - 2).astype(int)
        first, last = int(side.min()), int(side.max()) + 2
        corners = np.array(line.x[first:last]) + 1j * np.array(line.y[first:last])
        heading = (np.diff(corners) / np.abs(np.diff(corners)))[side - first]
        points = corners[side - first] + heading * (points - line.first - side * line.spacing)
    return np.asarray(points.real, float), np.asarray(points.imag, float)


def _places(road: Road, stations: Series, offset: float) -> list[Place]:
    x, y = on_plane(road.line, stations, offset)
    rows = np.column_stack([x, y, stations]).tolist()
    return [Place(x, y, 1.0, 0.0, s, offset, 1.0, 0.0, 1.0) for x, y, s in rows]


def _profile(road: Road, stations: Series, offset: float) -> Series:
    return np.array([height_near(road, place, 0.0, 0.0) for place in _places(road, stations, offset)])


def _stations(road: Road, is_file: bool) -> Series:
    """Over all that is not endless, at the spacing of its finest grid."""
    grids = [each.along for each in (*road.grids, *road.bankings) if each.along.count > 1]
    ends = [end for each in grids for end in (each.first, each.last)]
    ends += [road.line.first, road.line.first + road.line.spacing * (len(road.line.x) - 1)] if road.line.x else []
    if not is_file:
        ends += [0.0, 20.0, *(each.start + min(each.length, 20.0) + 5.0 for each in road.obstacles)]
        ends += [end + 10.0 for each in road.patches for end in (each.s_from, each.s_to) if 0.0 < end < 1e6]
        ends += [road.roughness.start + 1000.0] if road.roughness.left else []
    finest = [1.0 / each.per_length for each in grids] + [0.01] * bool(road.obstacles)
    finest += [0.05] if road.roughness.left or not any(each.count > 128 for each in grids) else []
    count = min(round((max(ends) - min(ends)) / min(finest)), _MOST_SAMPLES)
    return np.linspace(min(ends), max(ends), max(count, 1) + 1)


def _map(title: str, stations: Series, offsets: Series, values: list[list[float]]) -> Figure:
    heat = {"type": "heatmap", "x": stations.tolist(), "y": offsets.tolist(), "z": values, "colorscale": "Viridis"}
    return figure(title, "offset to the left, m", [heat], "station, m")


def _spectra(estimates: dict[str, iso8608.Estimate]) -> Figure:
    data = traces((name, each.frequencies, each.densities) for name, each in estimates.items())
    for each in list(estimates.values())[:1]:
        ends = each.frequencies[[0, -1]]
        for letter in iso8608.CLASSES[:5]:
            border = 2.0 * iso8608.class_level(letter) * (ends / 0.1) ** -2
            data.append(trace(f"top of {letter.upper()}", ends, border, "#bbbbbb"))
    return spectrum("Spectrum against the ISO 8608 classes", "m³", data, "cycles/m")


def survey(road: Road, *, is_file: bool) -> tuple[dict[str, str], list[Figure]]:
    """Lines of a summary, and plots."""
    stations = _stations(road, is_file)
    across = [each.across for each in road.grids if each.across.count > 1 and not each.in_world]
    right, left = (across[0].first, across[0].last) if is_file and across and across[0].last > 0.1 else (-2.0, 2.0)
    tracks = {"left": min(_TRACK, left), "right": max(-_TRACK, right)} if across or not is_file else {"profile": 0.0}
    profiles = {name: _profile(road, stations, offset) for name, offset in tracks.items()}
    rough = stations >= (road.roughness.start + road.roughness.fade if road.roughness.left else -math.inf)
    found = {name: iso8608.estimate(heights[rough], stations[1] - stations[0]) for name, heights in profiles.items()}
    found = {
        name: each if np.mean(np.diff(profiles[name][rough]) == 0.0) < 0.5 else None for name, each in found.items()
    }
    estimates = {name: each for name, each in found.items() if each}
    lowest, highest = (extreme([*map(extreme, profiles.values())]) for extreme in (np.min, np.max))
    lines = {"Stations": f"{stations[0]:g} to {stations[-1]:g} m", "Heights": f"{lowest:.4f} to {highest:.4f} m"}
    for name, each in found.items():
        lines[f"Class, {name}"] = "too short or too smooth to say"
        if each:
            band = f"{max(each.frequencies[0], 0.011):.2g} to {min(each.frequencies[-1], 2.83):.2g} cycles/m"
            lines[f"Class, {name}"] = f"{each.letter.upper()}, with G(0.1) = {each.level:.2e} m³ from {band}"

    curves = ((f"{name}, at {tracks[name]:g} m", stations, heights) for name, heights in profiles.items())
    figures = [figure("Height", "m", traces(curves), "station, m"), _spectra(estimates)]
    coarse, offsets = np.linspace(stations[0], stations[-1], _MAP[0]), np.linspace(right, left, _MAP[1])
    if len(tracks) > 1:
        figures.append(
            _map("Height, m", coarse, offsets, [_profile(road, coarse, v).tolist() for v in offsets.tolist()])
        )
    if road.patches:
        grip = [[grip_at(road, place).friction for place in _places(road, coarse, v)] for v in offsets.tolist()]
        figures.append(_map("Friction", coarse, offsets, grip))
    if road.line.x:
        plan = traces([("centre line", np.array(road.line.x), np.array(road.line.y))])
        figures.append(figure("Plan", "y, m", plan, "x, m", scaleanchor="x"))
    return lines, figures
