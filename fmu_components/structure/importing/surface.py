"""The skin of a mesh, small enough for pictures."""

import numpy as np

from fmu_components.structure.arrays import Array
from fmu_components.structure.body import Mesh

MAX_NODES = 2500
_FACES = {
    "tetrahedron": ((0, 2, 1), (0, 1, 3), (1, 2, 3), (2, 0, 3)),
    "wedge": ((0, 2, 1), (3, 4, 5), (0, 1, 4, 3), (1, 2, 5, 4), (2, 0, 3, 5)),
    "brick": ((0, 3, 2, 1), (4, 5, 6, 7), (0, 1, 5, 4), (1, 2, 6, 5), (2, 3, 7, 6), (3, 0, 4, 7)),
    "triangle": ((0, 1, 2),),
    "quadrilateral": ((0, 1, 2, 3),),
}
"""By their corners, which come first among an element's nodes."""


def skin(elements: dict[str, list[list[int]]]) -> tuple[Array, Array]:
    """The edges of line elements, and the triangles of the faces that belong to one element only."""
    faces: dict[frozenset[int], list[int]] = {}
    for shape, corners in _FACES.items():
        for nodes in elements.get(shape, ()):
            for face in ([nodes[corner] for corner in each] for each in corners):
                if faces.pop(key := frozenset(face), None) is None:
                    faces[key] = face
    triangles = [(face[0], face[i], face[i + 1]) for face in faces.values() for i in range(1, len(face) - 1)]
    edges = [nodes[:2] for nodes in elements.get("line", ()) if len(nodes) > 1]
    return np.array(edges, int).reshape(-1, 2), np.array(triangles, int).reshape(-1, 3)


def _distinct(cells: Array) -> Array:
    ordered, first = np.unique(np.sort(cells, axis=1), axis=0, return_index=True)
    return cells[first[np.diff(ordered, axis=1).all(axis=1)]]


def picture(nodes: Array, shapes: Array, edges: Array, triangles: Array) -> Mesh:
    """Where there are too many nodes, those in one cell of a grid merge into their mean."""
    used = np.union1d(edges, triangles) if edges.size + triangles.size else np.arange(len(nodes))
    groups, cell = np.arange(len(used)), np.ptp(nodes, axis=0).max() / MAX_NODES
    while groups.max() >= MAX_NODES:
        cells = np.round((nodes[used] - nodes.min(axis=0)) / cell)
        groups, cell = np.unique(cells, axis=0, return_inverse=True)[1].ravel(), 1.2 * cell

    def means(values: Array) -> Array:
        sums = np.zeros((groups.max() + 1, *values.shape[1:]))
        np.add.at(sums, groups, values[used])
        return (sums.T / np.bincount(groups)).T

    renumbered = (_distinct(groups[np.searchsorted(used, each)]) for each in (edges, triangles))
    return Mesh(means(nodes), means(shapes), *renumbered)
