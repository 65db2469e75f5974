"""Outlines that make a vehicle recognisable. A vehicle file has no shape, so they only follow its main dimensions."""

import numpy as np

from fmu_components.structure.arrays import Array
from orchestrator.live.shapes import quads
from orchestrator.live.sketch import Sketch

_CAR = np.array(
    [
        (-1.36, 0.45, 0.62, 0.0, 0.72),
        (-1.345, 0.32, 0.9, 0.0, 0.84),
        (-1.30, 0.28, 0.98, 0.0, 0.93),
        (-1.12, 0.2, 1.0, 0.0, 1.0),
        (-0.92, 0.2, 0.97, 0.41, 1.0),
        (-0.64, 0.2, 0.95, 0.48, 1.0),
        (-0.43, 0.2, 0.94, 0.45, 1.0),
        (-0.19, 0.2, 0.93, 0.0, 1.0),
        (0.0, 0.2, 0.87, 0.0, 1.0),
        (0.2, 0.22, 0.76, 0.0, 0.93),
        (0.28, 0.24, 0.66, 0.0, 0.8),
        (0.305, 0.3, 0.5, 0.0, 0.62),
    ]
)
"""Sections from tail to nose: x in wheelbases from the front axle, the heights of sill and waist, the roof's above
the waist, and the share of the width. Heights are in m, for a tire of `_RADIUS`."""
_RADIUS = 0.313
_VAN_HEIGHT, _TRUCK_OUTLINE = 2.6, 0.018


def draw_car(sketch: Sketch, frame: int, origin: Array, hubs: Array, radius: float, width: float) -> None:
    """`origin` is the frame's in the design position, and `radius` and `width` are a tire's."""
    front, axles, arch = hubs[:, 0].max(), np.unique(hubs[:, 0].round(2)), 1.2 * radius
    sections = front + max(np.ptp(hubs[:, 0]), 4.0 * radius) * _CAR[:, 0]
    x = np.unique(np.append(sections, axles[:, None] + arch * np.cos(np.linspace(0.0, np.pi, 11))))
    sill, waist, cabin, share = (np.interp(x, sections, column) for column in _CAR.T[1:])
    is_cabin, (sill, waist, cabin) = cabin > 0.0, radius / _RADIUS * np.array([sill, waist, cabin])
    over = arch**2 - np.abs(x[:, None] - axles).min(axis=1) ** 2
    sill = np.where(over > 1e-9, hubs[:, 2].mean() + np.sqrt(np.abs(over)), sill)
    y = share * (np.abs(hubs[:, 1]).max() + 0.6 * width)
    eaves = y * (0.88 - 0.2 * cabin / cabin.max())
    left = [(y, sill), (y, np.maximum(sill, waist - 0.15)), (0.93 * y, waist), (eaves, waist + cabin + 0.02)]
    left.append((0.6 * eaves, waist + cabin + 0.05))
    ring = [*left, *((-side, z) for side, z in reversed(left))]
    arms = np.array([(x, side, z) for side, z in ring]).transpose(2, 0, 1).reshape(-1, 3) - origin
    cells, is_glass = quads(len(x), len(ring)), np.zeros((len(x) - 1, len(ring) - 1), bool)
    is_glass[:, (2, 6)] = (is_cabin[1:] | is_cabin[:-1])[:, None]
    is_glass[:, 3:6] = (np.abs(np.diff(cabin) / np.diff(x)) > 0.3)[:, None]
    cap = np.array([(0, corner, corner + 1) for corner in range(1, len(ring) - 1)])
    painted = np.vstack([cells[~is_glass].reshape(-1, 3), cap, (len(arms) - 1 - cap)[:, ::-1]])
    sketch.panel("paint", frame, arms, painted[:, ::-1])
    sketch.panel("glass", frame, arms, cells[is_glass][..., ::-1])
    lattice = arms.reshape(len(x), len(ring), 3)
    for line in *lattice.swapaxes(0, 1)[[0, 2, 3, 6, 7, 9]], *lattice[[0, -1]][:, [*range(len(ring)), 0]]:
        sketch.outline(frame, line, 0.006)
    for section in lattice[np.isin(x, sections[[3, 4, 6, 7]]), 2:8]:
        sketch.outline(frame, section, 0.006)


def draw_cab(sketch: Sketch, frame: int, size: Array) -> None:
    """About the frame's origin, with a raked windscreen."""
    levels = (-0.4, 0.5), (0.05, 0.5), (0.4, 0.42), (0.5, 0.34)
    rings = [
        [(nose, 0.5, z), (nose, -0.5, z), (0.0, -0.5, z), (-0.5, -0.5, z), (-0.5, 0.5, z), (0.0, 0.5, z)]
        for z, nose in levels
    ]
    arms, cells = np.array([[*ring, ring[0]] for ring in rings]).reshape(-1, 3) * size, quads(len(levels), 7)
    is_glass = np.zeros(cells.shape[:2], bool)
    is_glass[1, (0, 1, 5)] = True
    roof = 7 * (len(levels) - 1) + np.array([(0, 3, 1), (0, 4, 3)])
    sketch.panel("paint", frame, arms, np.vstack([cells[~is_glass].reshape(-1, 3), roof]))
    sketch.panel("glass", frame, arms, cells[is_glass])
    lattice = arms.reshape(len(levels), 7, 3)
    for line in *lattice, *lattice.swapaxes(0, 1)[[0, 1, 3, 4]]:
        sketch.outline(frame, line, _TRUCK_OUTLINE)


def draw_cargo(sketch: Sketch, frame: int, size: Array, *, in_van: bool) -> None:
    sketch.box("mass", frame, np.zeros(3), np.diag(size))
    if in_van:
        van = np.array((size[0] + 0.1, size[1] + 0.1, max(size[2] + 0.1, _VAN_HEIGHT)))
        sketch.box("paint", frame, np.array((0.0, 0.0, 0.5 * (van[2] - size[2]) - 0.05)), np.diag(van), _TRUCK_OUTLINE)
