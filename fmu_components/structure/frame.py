"""A frame of thin-walled box beams with lumped masses, as sparse finite-element matrices.

Elements are Euler-Bernoulli beams with consistent mass (Przemieniecki, Theory of Matrix Structural Analysis). Each node
has six coordinates: three displacements, then three rotations.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from fmu_components.core.errors import suggestion
from fmu_components.structure.description import FrameSpec, SectionSpec

Array = NDArray[np.float64]


@dataclass(frozen=True)
class FiniteElements:
    nodes: Array
    stiffness: Any
    mass: Any


def _element(spec: FrameSpec, section: SectionSpec, start: Array, end: Array) -> tuple[Array, Array]:
    """Stiffness and mass in world axes. The section's height lies in the vertical plane, or along x in a pillar."""
    L = float(np.linalg.norm(end - start))
    b, h, t = section.width, section.height, section.wall
    area = b * h - (b - 2 * t) * (h - 2 * t)
    I_y = (b * h**3 - (b - 2 * t) * (h - 2 * t) ** 3) / 12
    I_z = (h * b**3 - (h - 2 * t) * (b - 2 * t) ** 3) / 12
    torsion = 2 * t * (b - t) ** 2 * (h - t) ** 2 / (b + h - 2 * t)  # Bredt
    E, shear = spec.youngs_modulus, spec.youngs_modulus / (2 * (1 + spec.poissons_ratio))

    K, M = np.zeros((12, 12)), np.zeros((12, 12))
    for first, rigidity, inertia in ((0, E * area, area), (3, shear * torsion, I_y + I_z)):
        pair = np.ix_((first, first + 6), (first, first + 6))
        K[pair] = rigidity / L * np.array([[1, -1], [-1, 1]])
        M[pair] = spec.density * inertia * L / 6 * np.array([[2, 1], [1, 2]])
    bending = np.array([[12, 6, -12, 6], [6, 4, -6, 2], [-12, -6, 12, -6], [6, 2, -6, 4]])
    moving = np.array([[156, 22, 54, -13], [22, 4, 13, -3], [54, 13, 156, -22], [-13, -3, -22, 4]])
    for rows, moment, arm in (((1, 5, 7, 11), I_z, L), ((2, 4, 8, 10), I_y, -L)):
        lengths = np.outer((1, arm, 1, arm), (1, arm, 1, arm))
        K[np.ix_(rows, rows)] = E * moment / L**3 * bending * lengths
        M[np.ix_(rows, rows)] = spec.density * area * L / 420 * moving * lengths

    x = (end - start) / L
    y = np.cross((0.0, 0.0, 1.0) if abs(x[2]) < 0.9 else (1.0, 0.0, 0.0), x)
    y /= np.linalg.norm(y)
    T = np.kron(np.eye(4), np.array([x, y, np.cross(x, y)]))
    return T.T @ K @ T, T.T @ M @ T


class _Nodes:
    """The named nodes, with a right twin `right.NAME` of each that is off the centre line."""

    def __init__(self, spec: FrameSpec) -> None:
        self.spec = spec
        self.positions = [np.array(position) for position in spec.nodes.values()]
        self.index = {name: number for number, name in enumerate(spec.nodes)}
        self.twin = list(range(len(self.positions)))
        for number, (name, (x, y, z)) in enumerate(spec.nodes.items()):
            if y:
                self.index[f"right.{name}"] = self.twin[number] = len(self.positions)
                self.positions.append(np.array((x, -y, z)))
                self.twin.append(number)

    def find(self, name: str, *keys: str | int) -> int:
        if name not in self.index:
            raise self.spec.error(f"there is no node '{name}'; {suggestion(name, self.index)}", *keys)
        return self.index[name]


def _members(spec: FrameSpec, nodes: _Nodes) -> dict[tuple[int, int], SectionSpec]:
    members = {}
    for number, beam in enumerate(spec.beams):
        if beam.section not in spec.sections:
            raise beam.error(f"there is no section '{beam.section}'; {suggestion(beam.section, spec.sections)}")
        for a, b in pairwise(nodes.find(name, "beams", number) for name in beam.nodes):
            if np.linalg.norm(nodes.positions[a] - nodes.positions[b]) < 1e-3:
                raise beam.error("two successive nodes of this beam coincide")
            for i, j in ((a, b), (nodes.twin[a], nodes.twin[b])):
                members[min(i, j), max(i, j)] = spec.sections[beam.section]
    graph = sparse.coo_array((np.ones(len(members)), tuple(zip(*members))), shape=(len(nodes.positions),) * 2)
    _, piece = sparse.csgraph.connected_components(graph, directed=False)
    for name, node in nodes.index.items():
        if piece[node] != np.bincount(piece).argmax():
            raise spec.error(f"no chain of beams joins node '{name}' to the rest", "nodes", name.removeprefix("right."))
    return members


def assemble(spec: FrameSpec) -> FiniteElements:
    nodes = _Nodes(spec)
    positions, blocks, coordinates = list(nodes.positions), [], []
    for (a, b), section in _members(spec, nodes).items():
        inner = np.linspace(positions[a], positions[b], spec.elements_per_beam + 1)[1:-1]
        chain = [a, *range(len(positions), len(positions) + len(inner)), b]
        positions.extend(inner)
        for i, j in pairwise(chain):
            blocks.append(_element(spec, section, positions[i], positions[j]))
            coordinates.append(np.r_[6 * i : 6 * i + 6, 6 * j : 6 * j + 6])
    where = np.repeat(coordinates, 12, axis=1).ravel(), np.tile(coordinates, 12).ravel()
    K, M = (sparse.coo_array((np.ravel(part), where)).tocsc() for part in zip(*blocks))

    lumped = np.zeros((len(positions), 6))
    for name, mass in spec.masses.items():
        node = nodes.find(name, "masses", name)
        lumped[[node, nodes.twin[node]], :3] += mass
    return FiniteElements(np.array(positions), K, (M + sparse.diags_array(lumped.ravel())).tocsc())
