"""The reduced body: a structure in its raw static and dynamic modes.

A static mode moves one interface point along or about one axis while the others are held. The interface point nearest
to the mass centre has none, since rigid motion stands for them. A dynamic mode is a vibration with all of them held.
Each is scaled to a peak displacement of 1, so that its amplitude is in metres.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fmu_components.structure.arrays import Array, MassProperties, nearest, rigid_motion

DIRECTIONS = ("x", "y", "z", "rx", "ry", "rz")


class Points(NamedTuple):
    """The first `interface` of them can be attached to."""

    names: list[str]
    positions: Array
    interface: int
    shapes: Array
    """By point, direction and mode."""
    loads: Array
    """The same for the force and moment in the section there. Zero if the point has no section."""


class Mesh(NamedTuple):
    """For pictures."""

    nodes: Array
    shapes: Array
    """By node, axis and mode."""
    edges: Array
    triangles: Array


@dataclass(frozen=True)
class ReducedBody:
    """In SI and the body's own axes."""

    source: str
    centre: Array
    mode_names: list[str]
    mass: Array
    """Over the six rigid motions about the centre, then the modes."""
    stiffness: Array
    """Over the modes."""
    gram: Array
    """∫ uᵢ uⱼᵀ dm over the fields of `mass` and, last, the position from the centre. Zero where it is not known."""
    points: Points
    mesh: Mesh

    @property
    def properties(self) -> MassProperties:
        return MassProperties(float(self.mass[0, 0]), self.centre, self.mass[3:6, 3:6])


def transformed_gram(gram: Array, mixes: Array) -> Array:
    """For the fields that are the columns of `mixes`."""
    return (mixes.T @ gram.transpose(2, 3, 0, 1) @ mixes).transpose(2, 3, 0, 1)


def from_craig_bampton(
    source: str, mass: Array, stiffness: Array, gram: Array, points: Points, mesh: Mesh, peaks: Array
) -> ReducedBody:
    """All is given over six coordinates of each interface point, then the dynamic modes.

    The last field of `gram` is the position from the origin. `peaks` is the largest displacement in each mode.
    """
    size, interface = len(mass), points.positions[: points.interface]

    def rigid(about: Array) -> Array:
        return np.vstack([*rigid_motion(interface - about), np.zeros((size - 6 * len(interface), 6))])

    whole = rigid(np.zeros(3)).T @ mass @ rigid(np.zeros(3))
    centre = np.array((whole[1, 5], whole[2, 3], whole[0, 4])) / whole[0, 0]
    held = 6 * nearest(interface, centre)[0]
    kept = np.delete(np.arange(size), np.s_[held : held + 6])
    names = [f"{name}.{direction}" for name in points.names[: len(interface)] for direction in DIRECTIONS]
    names += [f"dynamic.{number + 1}" for number in range(size - len(names))]

    modes = np.eye(size)[:, kept] / peaks[kept]
    fields = np.hstack([rigid(centre), modes])
    with_position = np.block([[fields, -fields[:, :3] @ centre[:, None]], [np.zeros((1, size)), 1.0]])
    return ReducedBody(
        source,
        centre,
        [names[index] for index in kept],
        fields.T @ mass @ fields,
        modes.T @ stiffness @ modes,
        transformed_gram(gram, with_position),
        points._replace(shapes=points.shapes @ modes, loads=points.loads @ modes),
        mesh._replace(shapes=mesh.shapes @ modes),
    )
