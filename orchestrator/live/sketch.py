"""What is drawn of a model: pins on moving frames, with pieces and panels between them. It knows no viewer."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise, product
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy import sparse
from scipy.spatial.transform import Rotation

from fmu_components.structure.arrays import Array
from orchestrator.live.shapes import Shape

Colour = tuple[int, int, int]
Skin = Literal["paint", "glass", "mass"]
GROUND = 0
_EDGE = (60, 160, 255)
_BOX_CORNERS = np.array(list(product((-0.5, 0.5), repeat=3)))
_BOX_SIDES = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])


class Piece(NamedTuple):
    start: int
    end: int
    radius: float
    colour: Colour


class Sketch:
    """A frame takes its pose from columns of the run's frames, and a column that the run lacks reads as 0."""

    def __init__(self, names: Sequence[str]) -> None:
        self._columns = {name: index for index, name in enumerate(names)}
        self.blank = len(names)
        self.frames: list[list[int]] = [[self.blank] * 8]
        """The columns of each one's position, quaternion and spin about y."""
        self.fitted: dict[int, tuple[list[int], Array]] = {}
        """Frames that have no columns, and follow these others, which are at these places in them."""
        self.pins: list[tuple[int, Array]] = []
        self.pieces: dict[Shape, list[Piece]] = defaultdict(list)
        self.panels: dict[Skin, list[Array]] = defaultdict(list)
        self.nodes: list[tuple[int, int, Array]] = []
        """A flexible body's frame, that of one of its nodes, and where that rests."""
        self.bends: list[tuple[list[int], list[int], Array]] = []

    def has(self, name: str) -> bool:
        return name in self._columns

    def columns(self, name: str, parts: Sequence[str] = "xyz") -> list[int]:
        return [self._columns.get(f"{name}.{part}", self.blank) for part in parts]

    def frame(self, name: str, spin: str = "") -> int:
        pose = [*self.columns(f"{name}.position"), *self.columns(f"{name}.orientation", "wxyz")]
        self.frames.append([*pose, self._columns.get(spin, self.blank)])
        return len(self.frames) - 1

    def pin(self, frame: int, arm: Any) -> int:
        self.pins.append((frame, np.array(arm, float)))
        return len(self.pins) - 1

    def add(self, shape: Shape, start: int, end: int, radius: float, colour: Colour) -> None:
        self.pieces[shape].append(Piece(start, end, radius, colour))

    def around(self, shape: Shape, frame: int, centre: Any, half: Any, radius: float, colour: Colour) -> list[int]:
        """A piece that is fixed in one frame, and reaches `half` to either side. Returns its pins."""
        ends = [self.pin(frame, np.asarray(centre) + side * np.asarray(half)) for side in (-1.0, 1.0)]
        self.add(shape, ends[0], ends[1], radius, colour)
        return ends

    def panel(self, skin: Skin, frame: int, arms: Array, triangles: Array) -> None:
        self.panels[skin].append(np.array([self.pin(frame, arm) for arm in arms])[triangles.reshape(-1, 3)])

    def box(self, skin: Skin, frame: int, centre: Any, edges: Array, outline: float = 0.0) -> None:
        """`edges` has a row for each of its three."""
        self.panel(skin, frame, centre + _BOX_CORNERS @ edges, _BOX_SIDES[:, [(0, 1, 2), (0, 2, 3)]])
        for side in _BOX_SIDES[:4] if outline else ():
            self.outline(frame, centre + _BOX_CORNERS[[*side, side[0]]] @ edges, outline)

    def outline(self, frame: int, arms: Array, radius: float) -> None:
        """A line through the points, which belongs to the shell."""
        for start, end in pairwise([self.pin(frame, arm) for arm in arms]):
            self.add("edge", start, end, radius, _EDGE)

    def node(self, frame: int, node: int, rest: Any) -> list[int]:
        """Six more columns, which hold the node's elastic shift and turn against the frame."""
        self.nodes.append((frame, node, np.array(rest)))
        end = self.blank + 1 + 6 * len(self.nodes)
        return list(range(end - 6, end))

    def bend(self, pins: list[int], columns: list[int], shapes: Array) -> None:
        """The pins deflect in their frames by `shapes`, which go by pin, axis and column."""
        self.bends.append((pins, columns, shapes))


class Pose(NamedTuple):
    """In world axes."""

    values: Array
    """The row, with the blank column."""
    origins: Array
    axes: Array
    pins: Array


class Poser:
    """Places a finished sketch."""

    def __init__(self, sketch: Sketch) -> None:
        self._frames, self._fitted = np.array(sketch.frames), sketch.fitted
        self._owners, self._arms = map(np.array, zip(*sketch.pins))
        self._nodes = [np.array(each) for each in zip(*sketch.nodes)]
        shapes = sparse.lil_array((self._arms.size, sketch.blank + 1 + 6 * len(sketch.nodes)))
        for pins, columns, block in sketch.bends:
            rows = (3 * np.array(pins)[:, None] + np.arange(3)).ravel()
            shapes[np.ix_(rows, columns)] = block.reshape(len(rows), -1)
        self._shapes = shapes.tocsr()

    def pose(self, row: Array, flex: float = 1.0) -> Pose:
        """Elastic deflections are `flex` times their size."""
        values = np.append(row, 0.0)
        origins, quaternions, spins = np.split(values[self._frames], (3, 7), axis=1)
        quaternions[np.linalg.norm(quaternions, axis=1) < 1e-6, 0] = 1.0
        axes = Rotation.from_quat(quaternions, scalar_first=True).as_matrix()
        cos, sin, x, z = np.cos(spins), np.sin(spins), axes[..., 0], axes[..., 2]
        axes[..., 0], axes[..., 2] = cos * x - sin * z, sin * x + cos * z
        for frame, (leaders, places) in self._fitted.items():
            left, _, right = np.linalg.svd((origins[leaders] - origins[leaders].mean(axis=0)).T @ places)
            axes[frame] = left * (1.0, 1.0, np.linalg.det(left @ right)) @ right
            origins[frame] = origins[leaders].mean(axis=0) - axes[frame] @ places.mean(axis=0)
        deflections = self._shapes @ np.append(values, self._node_motions(origins, axes))
        arms = self._arms + flex * deflections.reshape(-1, 3)
        return Pose(values, origins, axes, origins[self._owners] + np.einsum("nij,nj->ni", axes[self._owners], arms))

    def _node_motions(self, origins: Array, axes: Array) -> Array:
        if not self._nodes:
            return np.zeros(0)
        frames, nodes, rests = self._nodes
        shifts = np.einsum("nji,nj->ni", axes[frames], origins[nodes] - origins[frames]) - rests
        turns = axes[frames].swapaxes(1, 2) @ axes[nodes]
        return np.hstack([shifts, 0.5 * (turns - turns.swapaxes(1, 2))[:, (2, 0, 1), (1, 2, 0)]])
