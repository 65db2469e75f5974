"""The matrices that CalculiX and Abaqus write, joined with their mesh."""

import io
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from fmu_components.core.errors import InputError, Location
from fmu_components.reading.numbers import SMALLEST, parse_number
from fmu_components.reading.text import read_text
from fmu_components.structure.arrays import LARGEST_ENTRY, Array
from fmu_components.structure.importing.checks import refuse_impossible_mass, refuse_strained, refuse_unsymmetric
from fmu_components.structure.importing.deck import Deck, read_deck
from fmu_components.structure.importing.description import AbaqusSpec, CalculixSpec, Units
from fmu_components.structure.importing.model import MAX_DOF, Cloud, Model
from fmu_components.structure.importing.surface import skin

MAX_BYTES = 800_000_000
_LAYOUTS = {3: "row, column and value", 5: "node, direction, node, direction and value"}
_NOT_FREE = (
    "the matrices must be this mesh's, of the free part, without supports, preload, equations or rigid bodies, "
    "and `stiffness` and `mass` must not be swapped"
)


class _Table:
    """A text file of numbers, parted by blanks or commas. All but the last column count from 1."""

    def __init__(self, path: Path, layouts: dict[int, str], separators: bytes = b",") -> None:
        self.path = path
        self._plain = bytes.maketrans(b"Dd" + separators, b"ee" + b" " * len(separators))
        content = self._content()
        if not (first := next(self._lines(content), None)):
            raise InputError("is empty", Location(path))
        if (width := len(first[1])) not in layouts:
            raise InputError(f"expected {' or '.join(layouts.values())}", first[0])
        try:
            self.rows: Array = np.loadtxt(io.BytesIO(content), comments="*", ndmin=2)
        except ValueError as error:
            where = next((where for where, words in self._lines(content) if not _are_numbers(words, width)), None)
            raise InputError(f"expected {layouts[width]}", where or Location(path)) from error
        self.refuse(~np.isfinite(self.rows).all(axis=1), "this is not a finite number")
        values = self.rows[:, -1]
        self.refuse(np.abs(values) > LARGEST_ENTRY, f"this is larger than the limit of {LARGEST_ENTRY:g}")
        values[np.abs(values) < SMALLEST] = 0.0
        counts = self.rows[:, :-1]
        self.refuse((counts < 1).any(axis=1), "numbers start at 1; elements with internal nodes are not read")
        self.refuse(((counts % 1 != 0) | (counts > 1e10)).any(axis=1), f"expected {layouts[width]}")

    def _content(self) -> bytes:
        return read_text(self.path, MAX_BYTES).encode().translate(self._plain)

    def _lines(self, content: bytes) -> Iterator[tuple[Location, list[bytes]]]:
        for number, line in enumerate(io.BytesIO(content), 1):
            if words := line.partition(b"*")[0].split(maxsplit=10):
                yield Location(self.path, number), words

    def refuse(self, wrong: Any, cause: str) -> None:
        """At the first of the rows that are wrong."""
        if wrong.any():
            raise InputError(cause, next(islice(self._lines(self._content()), int(wrong.argmax()), None))[0])

    def keys(self, column: int) -> Array:
        """Of a column of nodes and the next of directions: 6 times the node's number, plus 0 to 5."""
        nodes, directions = self.rows[:, column], self.rows[:, column + 1]
        self.refuse(~np.isin(directions, range(1, 7)), "only the directions 1 to 6 are read")
        return (6 * nodes + directions - 1).astype(np.int64)


def _are_numbers(words: list[bytes], width: int) -> bool:
    try:
        return len([parse_number(word.decode()) for word in words]) == width
    except ValueError:
        return False


def _matrix(table: _Table, keys: Array, what: str) -> Any:
    """From one triangle or both."""
    if table.rows.shape[1] == 5:
        named = np.array([table.keys(0), table.keys(2)])
        table.refuse(~np.isin(named, keys).all(axis=0), "the stiffness matrix does not have this node and direction")
        rows, columns = np.searchsorted(keys, named)
    else:
        rows, columns = table.rows[:, :2].T.astype(np.int64) - 1
        if (size := max(rows.max(), columns.max()) + 1) != len(keys):
            raise InputError(f"the matrix has {size} rows, and the model {len(keys)} DOF", Location(table.path))
    matrix = sparse.csr_array((table.rows[:, -1], (rows.astype(np.int32), columns.astype(np.int32))), (len(keys),) * 2)
    if matrix.nnz < len(rows):
        firsts = np.unique(rows * len(keys) + columns, return_index=True)[1]
        table.refuse(~np.isin(np.arange(len(rows)), firsts), "this entry is given twice; the matrix must be assembled")
    if (rows <= columns).all() or (rows >= columns).all():
        matrix = matrix + matrix.T - sparse.diags_array(matrix.diagonal())
    refuse_unsymmetric(matrix, what, table.path)
    return matrix


def _cloud(nodes: Array, coordinates: Array, mass: Any) -> Cloud:
    """A solid's mass matrix is one scalar matrix for all three axes. Of any other the row sums are taken."""
    along_x = mass[coordinates[:, 0]][:, coordinates[:, 0]]
    if (coordinates[:, 3:] >= 0).any():
        along_x = sparse.diags_array(along_x.sum(axis=1))
    return Cloud(nodes, along_x, sparse.eye_array(mass.shape[0], format="csr")[coordinates[:, :3].ravel()])


def _coordinates(keys: Array, defined: list[int], on_skin: Array, path: Path) -> tuple[Array, Array]:
    """The numbers of the nodes in the matrices, and the row of each node and direction."""
    if len(keys) > MAX_DOF:
        raise InputError(f"the model has {len(keys)} DOF, and the limit is {MAX_DOF}", Location(path))
    labels, node = np.unique(keys // 6, return_inverse=True)
    if len(unknown := np.setdiff1d(labels, defined)):
        cause = "they are another mesh's, or the program added nodes, as it does for C3D8I elements and rigid bodies"
        raise InputError(f"node {unknown[0]} of the matrices is not in the mesh: {cause}", Location(path))
    coordinates = np.full((len(labels), 6), -1)
    coordinates[node, keys % 6] = np.arange(len(keys))
    free = labels[(coordinates[:, :3] >= 0).all(axis=1)]
    if len(held := np.setdiff1d(np.union1d(labels, on_skin), free)):
        raise InputError(f"node {held[0]} of the mesh has no x, y or z in the matrices; {_NOT_FREE}", Location(path))
    return labels, coordinates


def _model(deck: Deck, keys: Array, stiffness: _Table, mass_file: Path, units: Units) -> Model:
    edges, triangles = skin(deck.elements)
    labels, coordinates = _coordinates(keys, list(deck.nodes), np.union1d(edges, triangles), stiffness.path)
    scale = sparse.diags_array(np.where(keys % 6 < 3, 1.0 / units.length, 1.0))
    K = (units.energy * scale @ _matrix(stiffness, keys, "stiffness") @ scale).tocsr()
    M = (units.inertia * scale @ _matrix(_Table(mass_file, _LAYOUTS), keys, "mass") @ scale).tocsr()
    nodes = units.length * np.array([deck.nodes[label] for label in labels.tolist()])
    model = Model(
        stiffness.path,
        list(map(str, labels.tolist())),
        nodes,
        coordinates,
        K,
        M,
        _cloud(nodes, coordinates, M),
        {name: list(map(str, members)) for name, members in deck.sets.items()},
        np.searchsorted(labels, edges),
        np.searchsorted(labels, triangles),
    )
    rigid = model.rigid(nodes.mean(axis=0))
    refuse_strained(K, rigid, 1e-6, model.describe, _NOT_FREE, stiffness.path)
    refuse_impossible_mass(rigid.T @ (M @ rigid), mass_file)
    return model


def read_calculix(spec: CalculixSpec, units: Units) -> Model:
    deck = read_deck(spec.mesh)
    if {"triangle", "quadrilateral", "line"} & {*deck.elements}:
        cause = "CalculiX expands shells and beams into solids whose nodes are not in the input; mesh with solids"
        raise InputError(cause, Location(spec.mesh))
    dofs = _Table(spec.dofs or spec.mesh.with_suffix(".dof"), {2: "node.direction"}, b".,")
    keys = dofs.keys(0)
    dofs.refuse(~np.isin(np.arange(len(keys)), np.unique(keys, return_index=True)[1]), "this DOF is given twice")
    stiffness = _Table(spec.stiffness or spec.mesh.with_suffix(".sti"), {3: _LAYOUTS[3]})
    return _model(deck, keys, stiffness, spec.mass or spec.mesh.with_suffix(".mas"), units)


def read_abaqus(spec: AbaqusSpec, units: Units) -> Model:
    """Rows that name no node run through the nodes in rising order. The check on rigid motion confirms that."""
    deck, stiffness = read_deck(spec.mesh), _Table(spec.stiffness, _LAYOUTS)
    if stiffness.rows.shape[1] == 5:
        keys = np.union1d(stiffness.keys(0), stiffness.keys(2))
    else:
        labels = np.unique([node for group in deck.elements.values() for nodes in group for node in nodes])
        if (size := int(stiffness.rows[:, :2].max())) not in (3 * len(labels), 6 * len(labels)):
            cause = f"the matrix has {size} rows, which is neither 3 nor 6 for each of the mesh's {len(labels)} nodes"
            raise InputError(f"{cause}; if the nodes differ in DOF, use FORMAT=MATRIX INPUT", Location(spec.stiffness))
        keys = (6 * labels[:, None] + np.arange(size // len(labels))).ravel()
    return _model(deck, keys, stiffness, spec.mass, units)
