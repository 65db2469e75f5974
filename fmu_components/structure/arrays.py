"""Rigid motion and mass properties on numpy arrays."""

import sys
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

Array = NDArray[Any]
LARGEST_ENTRY = 1e40
"""Of a matrix in a file, in any units."""


@cache
def _thread_pools(has_scipy: bool) -> Any:
    """scipy brings a pool of its own, so they are looked up again once it is loaded."""
    return ThreadpoolController()


def one_thread() -> Any:
    """A context in which linear algebra gives the same bits whatever the number of cores."""
    return _thread_pools("scipy.linalg" in sys.modules).limit(limits=1)


def rigid_motion(lever: Array) -> Array:
    """Displacement and rotation at `lever`, per displacement and rotation at its foot. Levers may be stacked."""
    motion = np.tile(np.eye(6), (*np.shape(lever)[:-1], 1, 1))
    motion[..., :3, 3:] = np.cross(np.eye(3), np.asarray(lever)[..., None, :]).swapaxes(-1, -2)
    return motion


def nearest(places: Array, position: Array) -> tuple[int, float]:
    """The index of the nearest place, the first of equals, and its distance."""
    distances = np.linalg.norm(places - position, axis=1)
    return (index := int(distances.round(9).argmin())), float(distances[index])


def gram_of(fields: Array, weighted: Array) -> Array:
    """∫ uᵢ uⱼᵀ dm. Both are by point, axis and field; `weighted` has been multiplied by the mass."""
    points, _, count = fields.shape
    products = fields.reshape(points, -1).T @ weighted.reshape(points, -1)
    return products.reshape(3, count, 3, count).transpose(1, 3, 0, 2)


class MassProperties(NamedTuple):
    mass: float
    centre: Array
    inertia: Array
    """About the centre."""


def mass_properties(positions: Array, masses: Array) -> MassProperties:
    centre = masses @ positions / masses.sum()
    spread = (masses * (positions - centre).T) @ (positions - centre)
    return MassProperties(float(masses.sum()), centre, np.trace(spread) * np.eye(3) - spread)


class Placement(NamedTuple):
    """Where a structure's own axes lie in the world. They may be mirrored."""

    origin: Array = np.zeros(3)
    axes: Array = np.eye(3)
    """As columns."""

    def own(self, position: Any) -> Array:
        return (np.asarray(position) - self.origin) @ self.axes

    def world(self, position: Array) -> Array:
        return self.origin + position @ self.axes.T

    def motion(self, own: Array) -> Array:
        """Of six rows: displacements, then rotations."""
        return np.vstack([self.axes @ own[:3], np.sign(np.linalg.det(self.axes)) * self.axes @ own[3:]])

    def tensor(self, own: Array) -> Array:
        return self.axes @ own @ self.axes.T
