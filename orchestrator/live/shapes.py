"""The meshes of which all pieces are copies. Each has a radius of 1, and runs along z from 0 to 1."""

from typing import Literal

import numpy as np

from fmu_components.structure.arrays import Array

Shape = Literal["rod", "edge", "ball", "cone", "coil", "tire"]
_TURNS, _WIRE = 6, 0.12


def quads(rows: int, columns: int) -> Array:
    """Two triangles for each cell of a lattice whose nodes are counted row by row. By row, column, triangle, corner."""
    first = np.arange(rows - 1)[:, None] * columns + np.arange(columns - 1)
    return np.asarray(first[..., None, None] + np.array([(0, columns, columns + 1), (0, columns + 1, 1)]))


def _tube(rings: Array) -> tuple[Array, Array]:
    """From rings of points. The first point of each closes it."""
    count, sides, _ = rings.shape
    closed = np.arange(count * sides).reshape(count, sides)[:, np.arange(sides + 1) % sides].ravel()
    return rings.reshape(-1, 3), closed[quads(count, sides + 1)].reshape(-1, 3)[:, ::-1]


def _turned(profile: Array | list[tuple[float, float]], sides: int) -> tuple[Array, Array]:
    """From rows of radius and z."""
    (radius, z), angle = np.array(profile).T[:, :, None], np.linspace(0.0, 2.0 * np.pi, sides, endpoint=False)
    return _tube(np.stack(np.broadcast_arrays(radius * np.cos(angle), radius * np.sin(angle), z), axis=-1))


def _coil() -> tuple[Array, Array]:
    along, around = np.linspace(0.0, 1.0, 12 * _TURNS + 1)[:, None], np.linspace(0.0, -2.0 * np.pi, 5, endpoint=False)
    radius, angle = 1.0 + _WIRE * np.cos(around), 2.0 * np.pi * _TURNS * along
    return _tube(np.stack([radius * np.cos(angle), radius * np.sin(angle), along + 0.03 * np.sin(around)], axis=-1))


def mesh_of(shape: Shape) -> tuple[Array, Array]:
    """Vertices and triangles. A point that a profile has twice is a sharp edge."""
    if shape == "coil":
        return _coil()
    if shape == "ball":
        latitude = np.linspace(0.0, np.pi, 7)
        return _turned(np.column_stack([np.sin(latitude), 0.5 - 0.5 * np.cos(latitude)]), 10)
    if shape == "tire":
        half = [(0.64, 0.5), (0.64, 0.06), (0.68, 0.04), (0.82, 0.0), (0.95, 0.05), (1.0, 0.18)]
        return _turned([*half, *((radius, 1.0 - z) for radius, z in reversed(half))], 32)
    if shape == "edge":
        return _turned([(1.0, 0.0), (1.0, 1.0)], 4)
    rim = [(0.0, 0.0), (1.0, 0.0), (1.0, 0.0)]
    return _turned([*rim, (0.0, 1.0)] if shape == "cone" else [*rim, (1.0, 1.0), (1.0, 1.0), (0.0, 1.0)], 8)
