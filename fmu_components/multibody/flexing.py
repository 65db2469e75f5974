"""From the structure of a flexible body to the engine's frames, nodes, modes and probes."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import combinations, pairwise
from typing import Any

import numpy as np

from fmu_components.core.vectors import IDENTITY, Mat3, Vec3
from fmu_components.multibody.blocks import ZERO6, Vec6
from fmu_components.multibody.bodies import Body
from fmu_components.multibody.dense import in_fours
from fmu_components.multibody.description import BushingSpec
from fmu_components.multibody.flexible import Flexible, FlexibleData, Node, NodeData
from fmu_components.multibody.modal import Mode, ModeData, moments_of
from fmu_components.multibody.model import Mechanism, MechanismData
from fmu_components.multibody.ordering import Pattern
from fmu_components.multibody.probes import Probe, ProbeData, RawMode, RawModeData, ReadingData
from fmu_components.multibody.sparse import GROUND
from fmu_components.multibody.structures import Structure
from fmu_components.reading.schema import Schema
from fmu_components.structure.arrays import Array, MassProperties, Placement, mass_properties
from fmu_components.structure.modes import Modes, chosen_modes
from fmu_components.structure.source import LONGEST_BRACKET, MAX_INTERFACE_POINTS, FrameSource, Source

_NODE_SHARE = 1e-6
"""A node's mass and inertia over its frame's. Without any, it would have no acceleration to derive."""
_NODE_STIFFNESS = 100.0
"""With which a node follows the modes, over that of an ideal joint."""
_LONG_BRACKET = 0.05
"""As a share of the body's size. The user is told of a longer one."""
_LOWEST = 8
"""The number of modes whose inertia terms are kept to second order."""


def _mat3(rows: Array) -> Mat3:
    return Mat3(*(Vec3(*row) for row in rows.tolist()))


def _body(properties: MassProperties, placement: Placement) -> Body:
    position, inertia = placement.world(properties.centre), placement.tensor(properties.inertia)
    return Body(mass=properties.mass, position=Vec3(*position.tolist()), inertia=_mat3(inertia))


def rigid_body(structure: Structure) -> Body:
    masses, centres, inertias = map(np.array, zip(*(piece.properties for piece in structure.pieces)))
    whole = mass_properties(centres, masses)
    return _body(whole._replace(inertia=whole.inertia + inertias.sum(axis=0)), structure.placement)


@dataclass
class _Piece:
    name: str
    structure: Structure
    source: Source
    frame: int
    nodes: dict[int, int] = field(default_factory=dict)
    """For each of the source's holders that is in use, the node's body."""
    outputs: dict[str, Array] = field(default_factory=dict)
    continues: int = -1
    """As in `FlexibleData`."""


class FlexibleBuilder:
    """Collects flexible bodies and what is attached to them. They are reduced once all of that is known."""

    def __init__(self, data: MechanismData, state: Mechanism, add_body: Callable[[str, Body, Schema], int]) -> None:
        self._data, self._state, self._add_body = data, state, add_body
        self._pieces: dict[int, list[_Piece]] = {}
        self.notes: list[str] = []
        self.probes: dict[str, ProbeData] = {}
        self.raw_modes: dict[str, RawModeData] = {}

    def add(self, name: str, structure: Structure) -> None:
        """The name goes to the frame of the first piece."""
        pieces = []
        for number, source in enumerate(structure.pieces):
            own = f"{name}.segment{number + 1}" if number else name
            frame = self._add_body(own, _body(source.properties, structure.placement), structure.spec)
            pieces.append(_Piece(own, structure, source, frame))
        self._pieces[pieces[0].frame] = pieces
        for before, after in pairwise(pieces):
            assert isinstance(after.source, FrameSource)
            after.nodes[0] = self._node(before, structure.placement.world(after.source.frame.nodes[0]), structure.spec)
            after.continues = list(before.nodes.values()).index(after.nodes[0])
        for key, position in structure.outputs.items():
            self.watch(pieces[0].frame, key, structure.placement.world(position), structure.spec, "outputs", key)

    def is_flexible(self, body: int) -> bool:
        return body in self._pieces

    def is_segmented(self, body: int) -> bool:
        return len(self._pieces.get(body, ())) > 1

    def holder(self, body: int, point: Vec3, user: Schema) -> int:
        """The body to which something is fixed that is attached to `body` at `point`: a node, or the body itself."""
        if not (pieces := self._pieces.get(body)):
            return body
        own = pieces[0].structure.placement.own(point)
        return self._node(min(pieces, key=lambda piece: round(piece.source.holder(own)[2], 9)), point, user)

    def watch(self, body: int, name: str, point: Any, user: Schema, *keys: str) -> None:
        pieces = self._pieces[body]
        own = pieces[0].structure.placement.own(point).round(12) + 0.0
        piece = min(pieces, key=lambda piece: piece.source.output_distance(own))
        if (distance := piece.source.output_distance(own)) > LONGEST_BRACKET:
            cause = f"'{name}' is {distance:.2f} m from the nearest point of the flexible body '{pieces[0].name}'"
            raise user.error(f"{cause}, and the limit is {LONGEST_BRACKET} m", *keys)
        if any(f"{pieces[0].name}.{name}" in each.outputs for each in pieces):
            raise user.error(f"the flexible body '{pieces[0].name}' has an output '{name}' already; rename that", *keys)
        piece.outputs[f"{pieces[0].name}.{name}"] = own

    def _node(self, piece: _Piece, point: Any, user: Schema) -> int:
        placement, frame = piece.structure.placement, self._state.bodies[piece.frame]
        holder, name, distance = piece.source.holder(placement.own(point))
        if distance > LONGEST_BRACKET:
            cause = f"this is {distance:.2f} m from '{name}', the nearest point of the flexible body '{piece.name}'"
            raise user.error(f"{cause}; the limit is {LONGEST_BRACKET} m, so give the body a point here")
        if distance > _LONG_BRACKET * math.sqrt(6.0 * float(np.trace(frame.inertia)) / frame.mass):
            self.notes.append(
                f"{user.where()}: a rigid bracket of {1e3 * distance:.0f} mm holds this on '{name}' of '{piece.name}'"
            )
        if holder not in piece.nodes:
            if len(piece.nodes) == MAX_INTERFACE_POINTS:
                raise user.error(f"'{piece.name}' has more than the limit of {MAX_INTERFACE_POINTS} attachments")
            inertia = _NODE_SHARE * float(np.trace(frame.inertia)) * IDENTITY
            node = Body(mass=_NODE_SHARE * frame.mass, position=Vec3(*map(float, point)), inertia=inertia)
            piece.nodes[holder] = self._add_body(f"{piece.name}.at.{name}", node, user)
        return piece.nodes[holder]

    def _all(self) -> Iterator[_Piece]:
        return (piece for pieces in self._pieces.values() for piece in pieces)

    def frames_and_nodes(self) -> list[tuple[int, int]]:
        return [(piece.frame, node) for piece in self._all() for node in piece.nodes.values()]

    def edges(self) -> list[tuple[int, int]]:
        """Of the system matrix."""
        return [pair for piece in self._all() for pair in combinations([piece.frame, *piece.nodes.values()], 2)]

    def finish(self, pattern: Pattern, connected: list[tuple[int, int]], constraint: BushingSpec) -> None:
        """`connected` are the bodies of each joint and line."""
        neighbours: dict[int, set[int]] = defaultdict(set)
        for a, b in connected:
            if GROUND not in (a, b) and a != b:
                neighbours[a].add(b)
                neighbours[b].add(a)
        for piece in self._all():
            body, holders, outputs = piece.source.reduced(list(piece.nodes), list(piece.outputs.values()))
            modes = chosen_modes(body, piece.structure.spec)
            if (limit := piece.structure.spec.max_frequency) and not len(modes.frequencies):
                self.notes.append(
                    f"'{piece.name}' has no mode up to its `max_frequency` of {limit:g} Hz, so it is rigid"
                )
            self._add_readings(piece, modes, outputs)
            self._data.flexibles.append(
                FlexibleData(
                    frame=piece.frame,
                    inertia=self._state.bodies[piece.frame].inertia,
                    compliance=1.0 / (_NODE_STIFFNESS * constraint.stiffness[0]),
                    angular_compliance=1.0 / (_NODE_STIFFNESS * constraint.angular_stiffness[0]),
                    modes=_mode_data(modes, piece.structure),
                    nodes=list(self._node_data(piece, modes, holders, pattern, neighbours)),
                    continues=piece.continues,
                )
            )
            self._state.flexibles.append(_at_rest(piece.name, len(modes.frequencies), len(holders)))
            for node in piece.nodes.values():  # the next segment has to turn this one's blocks too
                neighbours[node] |= {piece.frame, *piece.nodes.values()} - {node}

    def _motion(self, piece: _Piece, modes: Modes, point: int, position: Vec3) -> tuple[Vec3, list[list[float]]]:
        placement = piece.structure.placement
        shapes = placement.motion(modes.at(point, placement.own(position)))
        return position - self._state.bodies[piece.frame].position, shapes.T.tolist()

    def _node_data(
        self, piece: _Piece, modes: Modes, holders: list[int], pattern: Pattern, neighbours: dict[int, set[int]]
    ) -> Iterator[NodeData]:
        for node, holder in zip(piece.nodes.values(), holders):
            rest, shapes = self._motion(piece, modes, holder, self._state.bodies[node].position)
            with_nodes = [pattern.pair(other, node) for other in piece.nodes.values()]
            connected = [pattern.pair(other, node) for other in sorted(neighbours[node])]
            yield NodeData(
                on_frame=pattern.pair(piece.frame, node),
                with_nodes=[GROUND if pair.flipped and pair.a != node else pair.block for pair in with_nodes],
                connected_rows=[pair.block for pair in connected if pair.flipped],
                connected_columns=[pair.block for pair in connected if not pair.flipped],
                rest=rest,
                shapes=in_fours(shapes),
            )

    def _add_readings(self, piece: _Piece, modes: Modes, outputs: list[int]) -> None:
        index = len(self._data.flexibles)
        for (name, own), point in zip(piece.outputs.items(), outputs):
            rest, shapes = self._motion(piece, modes, point, Vec3(*piece.structure.placement.world(own).tolist()))
            self.probes[name] = ProbeData(
                flexible=index,
                frame=piece.frame,
                rest=rest,
                shapes=[Vec3(*shape[:3]) for shape in shapes],
                loads=[Vec6(*load) for load in modes.section_loads(point).T.tolist()],
            )
        if piece.structure.spec.record_modes:
            for name, shares in zip(modes.body.mode_names, modes.mixes[6:].tolist()):
                self.raw_modes[f"{piece.name}.{name}"] = RawModeData(flexible=index, shares=shares)

    def readings(self) -> tuple[ReadingData, list[Probe], list[RawMode]]:
        """Once finished."""
        data = ReadingData(probes=list(self.probes.values()), raw_modes=list(self.raw_modes.values()))
        return data, [Probe(name) for name in self.probes], [RawMode(name) for name in self.raw_modes]


def _at_rest(name: str, modes: int, nodes: int) -> Flexible:
    return Flexible(
        name,
        modes=[Mode() for _ in range(modes)],
        nodes=[Node() for _ in range(nodes)],
        per_mode=[0.0] * (modes + -modes % 4),
        H=[[ZERO6] * 6 * nodes for _ in range(nodes)],
    )


def _mode_data(modes: Modes, structure: Structure) -> list[ModeData]:
    tensor, zeta = structure.placement.tensor, structure.spec.damping_ratio
    products = tensor(modes.lowest(_LOWEST).products())
    return [
        ModeData(
            stiffness=omega**2,
            damping=2.0 * zeta * omega,
            moments=moments_of(_mat3(moments)),
            products=[moments_of(_mat3(each)) for each in products[:, index]] if index < _LOWEST else [],
        )
        for index, (omega, moments) in enumerate(zip(modes.angular_frequencies.tolist(), tensor(modes.moments())))
    ]
