"""A flexible body: a floating frame, modes, and a node wherever something is attached.

The frame and the nodes are bodies of the mechanism, so every joint, spring and wheel works on a node as on any body. A
node has next to no mass of its own. Its deflection δ from the frame is held to that of the modes, Φ q, with a small
compliance C. The modes' block A of the system matrix is diagonal and constant, so they are condensed out once:

    λ = H (δ - Φ q_free),    H = (C + stiffness_weight Φ A⁻¹ Φᵀ)⁻¹,

where λ are the nodes' loads on the modes, and q_free is where the step would take the modes without them.

H is constant in the axes of δ. So the system is solved for the nodes' motion in those axes: a step turns the few blocks
that connections add to a node, and copies the many of H.
"""

import math
from typing import NamedTuple

from fmu_components.core.declaration import Struct
from fmu_components.core.kernel import kernel
from fmu_components.core.lanes import simd_range
from fmu_components.core.vectors import (
    IDENTITY,
    ZERO,
    Mat3,
    Quat,
    Vec3,
    combine,
    compose,
    cross,
    dot,
    inverse,
    outer,
    product,
    transpose,
)
from fmu_components.multibody.blocks import (
    ZERO6,
    ZERO_BLOCK,
    Mat6,
    Vec6,
    angular,
    block_diagonal,
    combine6,
    join,
    linear,
    mirrored_lower,
    point_motion,
    transpose6,
)
from fmu_components.multibody.bodies import Body, Weights
from fmu_components.multibody.dense import (
    FourColumns,
    add_weighted_rows,
    block_at,
    invert,
    set_block,
    weighted_columns,
    weighted_products,
)
from fmu_components.multibody.modal import Mode, ModeData, ModeSums, couple_inertia
from fmu_components.multibody.sparse import GROUND, LinearSystem, Pair


class Rows(NamedTuple):
    x: Vec6
    y: Vec6
    z: Vec6


class NodeData(Struct):
    on_frame: Pair
    """The frame, and the node's own body."""
    with_nodes: list[int]
    """For each node, the block with that one's rows and this one's columns, or `GROUND` if its mirror is stored."""
    connected_rows: list[int]
    """The blocks between it and what it is connected to that have its rows."""
    connected_columns: list[int]
    """Those that have its columns."""
    rest: Vec3
    """From the frame's mass centre, in its axes."""
    shapes: list[FourColumns]
    """Its rows of Φ: its displacement and rotation in each mode."""


class FlexibleData(Struct):
    frame: int
    inertia: Mat3
    compliance: float
    angular_compliance: float
    modes: list[ModeData]
    nodes: list[NodeData]
    continues: int
    """For a later segment of a rod, the node of the segment before that is also its own first one. Otherwise -1."""


class Node(Struct):
    """In the frame's axes."""

    lever: Vec3
    """From the frame's mass centre."""
    angle: Vec3
    """Its turn from the frame."""
    turn: Mat3
    """As rows, the rates of `angle` per angular velocity about each axis."""
    shift_axes: Mat3
    """As rows, the axes of its displacement in those in which the system has it before: as a rule, the world's."""
    angle_axes: Mat3
    """Likewise the angular velocities per rate of each part of `angle`."""
    gap: Vec6
    load: Vec6
    """λ."""
    forces: Rows
    """On the frame, per gap. They are constant."""
    moments: Rows
    """Likewise, but they follow the deflection."""


class Flexible(Struct):
    modes: list[Mode]
    nodes: list[Node]
    H: list[list[Vec6]]
    """For each node, its six columns."""
    per_mode: list[float]
    """Room for a number for each mode, filled up with zeros to a multiple of four."""
    sums: ModeSums
    own_block: Mat6
    """What H adds to the frame's block of the system matrix, in its axes."""
    weights: Weights
    """Those for which H holds."""
    moment: Vec3


@kernel
def _differ(a: float, b: float) -> bool:
    return abs(a - b) > 1e-9 * a


@kernel
def _condense(data: FlexibleData, flexible: Flexible, weights: Weights) -> None:
    flexible.weights = weights
    for index, (own, mode) in enumerate(zip(data.modes, flexible.modes)):
        mode.admittance = 1.0 / (weights.mass + weights.damping * own.damping + weights.stiffness * own.stiffness)
        flexible.per_mode[index] = weights.stiffness * mode.admittance
    compliance = block_diagonal(data.compliance * IDENTITY, data.angular_compliance * IDENTITY)
    for column, right in enumerate(data.nodes):
        for row, left in enumerate(data.nodes):
            block = weighted_products(left.shapes, flexible.per_mode, right.shapes)
            set_block(flexible.H[column], row, block + compliance if row == column else block)
    invert(flexible.H)
    for node, columns in zip(flexible.nodes, flexible.H):
        summed = ZERO_BLOCK
        for row in range(len(flexible.nodes)):
            summed += block_at(columns, row)
        node.forces = Rows(summed.x, summed.y, summed.z)


@kernel
def _deflection(data: NodeData, node: Node, frame: Body, body: Body) -> Vec6:
    """δ: the displacement and the rotation vector in the frame's axes. The series hold to 1e-5 at 0.3 rad."""
    w, x, y, z = frame.orientation
    w, x, y, z = compose(Quat(w, -x, -y, -z), body.orientation)
    sine = Vec3(x, y, z)
    square = dot(sine, sine)
    angle = math.copysign(2.0 + square * (1.0 / 3.0 + 0.15 * square), w) * sine
    lever, turn = combine(body.position - frame.position, frame.R), _angle_rates(angle)
    node.lever, node.angle, node.turn = lever, angle, turn
    node.shift_axes, node.angle_axes = transpose(frame.R), product(inverse(turn), transpose(frame.R))
    return join(lever - data.rest, angle)


@kernel
def _angle_rates(angle: Vec3) -> Mat3:
    """w - angle x w / 2 + angle x (angle x w) / 12, for w along each axis."""
    x, y, z = 0.5 * angle
    own = 1.0 - 1.0 / 12.0 * dot(angle, angle)
    return Mat3(Vec3(own, -z, y), Vec3(z, own, -x), Vec3(-y, x, own)) + outer(1.0 / 12.0 * angle, angle)


@kernel
def evaluate_flexible(data: FlexibleData, flexible: Flexible, bodies: list[Body], weights: Weights) -> None:
    """The nodes' gaps, and the frame's inertia."""
    known, frame = flexible.weights, bodies[data.frame]
    if (
        weights.mass != known.mass
        or _differ(weights.stiffness, known.stiffness)
        or _differ(weights.damping, known.damping)
    ):
        _condense(data, flexible, weights)
    flexible.moment = couple_inertia(data.modes, flexible.modes, flexible.sums, data.inertia, frame)
    for index, mode in enumerate(flexible.modes):
        flexible.per_mode[index] = mode.amplitude + weights.stiffness * mode.change
    for place in simd_range(len(data.nodes)):
        alike = data.nodes[place]
        flexible.nodes[place].gap = _deflection(alike, flexible.nodes[place], frame, bodies[alike.on_frame.b])
    for own, node in zip(data.nodes, flexible.nodes):
        node.gap -= weighted_columns(own.shapes, flexible.per_mode)


@kernel
def share_node(earlier: Node, node: Node) -> None:
    """Of two segments, once both are evaluated. The later finds the node in the axes of the earlier."""
    node.shift_axes = product(node.shift_axes, transpose(earlier.shift_axes))
    node.angle_axes = product(node.angle_axes, inverse(earlier.angle_axes))


@kernel
def _weighted(weights: Vec3, x: Vec6, y: Vec6, z: Vec6) -> Vec6:
    return weights.x * x + weights.y * y + weights.z * z


@kernel
def _turned_rows(R: Mat3, T: Mat3, loads: Mat6) -> Mat6:
    """The first three rows turned by R, the others by T."""
    x, y, z, u, v, w = loads
    return Mat6(
        _weighted(R.x, x, y, z),
        _weighted(R.y, x, y, z),
        _weighted(R.z, x, y, z),
        _weighted(T.x, u, v, w),
        _weighted(T.y, u, v, w),
        _weighted(T.z, u, v, w),
    )


@kernel
def _turn_connections(data: NodeData, node: Node, system: LinearSystem) -> None:
    """Into the axes of δ: all that the system holds of the node so far."""
    A, row = system.blocks, data.on_frame.b
    load = system.rhs[row]
    system.rhs[row] = join(node.shift_axes @ linear(load), node.angle_axes @ angular(load))
    A[row] = transpose6(_turned_rows(node.shift_axes, node.angle_axes, mirrored_lower(A[row])))
    A[row] = _turned_rows(node.shift_axes, node.angle_axes, A[row])
    for block in data.connected_rows:
        A[block] = _turned_rows(node.shift_axes, node.angle_axes, A[block])
    for block in data.connected_columns:
        A[block] = transpose6(_turned_rows(node.shift_axes, node.angle_axes, transpose6(A[block])))


@kernel
def _gap_load(nodes: list[Node], columns: list[Vec6]) -> Vec6:
    """On the node that has these columns of H."""
    load = ZERO6
    for row, node in enumerate(nodes):
        load += combine6(node.gap, block_at(columns, row))
    return load


@kernel
def _moments_on_frame(node: Node, loads: Mat6) -> Rows:
    """Of rows of the node's force and moment."""
    x, y, z, u, v, w = loads
    lever, turn = node.lever, node.turn
    return Rows(
        lever.y * z - lever.z * y + _weighted(turn.x, u, v, w),
        lever.z * x - lever.x * z + _weighted(turn.y, u, v, w),
        lever.x * y - lever.y * x + _weighted(turn.z, u, v, w),
    )


@kernel
def _add_columns(data: NodeData, node: Node, columns: list[Vec6], flexible: Flexible, A: list[Mat6]) -> None:
    """One pass over the node's columns of H: into the system matrix, and for its load and `moments`."""
    weight = flexible.weights.stiffness
    node.load, node.moments = ZERO6, Rows(ZERO6, ZERO6, ZERO6)
    for row, other in enumerate(flexible.nodes):
        if data.with_nodes[row] != GROUND:
            x, y, z, u, v, w = block_at(columns, row)
            A[data.with_nodes[row]] += Mat6(weight * x, weight * y, weight * z, weight * u, weight * v, weight * w)
        node.load += combine6(other.gap, block_at(columns, row))
        more, moments = _moments_on_frame(other, block_at(columns, row)), node.moments
        node.moments = Rows(moments.x + more.x, moments.y + more.y, moments.z + more.z)


@kernel
def add_flexible(data: FlexibleData, flexible: Flexible, frame: Body, system: LinearSystem) -> None:
    """Once all connections are added."""
    A, nodes, weight = system.blocks, flexible.nodes, flexible.weights.stiffness
    for own, node in zip(data.nodes, nodes):
        _turn_connections(own, node, system)
    force = moment = ZERO
    flexible.own_block, R = ZERO_BLOCK, weight * frame.R
    for own, node, columns in zip(data.nodes, nodes, flexible.H):
        _add_columns(own, node, columns, flexible, A)
        load = node.load
        system.rhs[own.on_frame.b] -= load
        force, moment = force + linear(load), moment + cross(node.lever, linear(load)) + node.turn @ angular(load)
        forces, moments = node.forces, node.moments
        coupling = Mat6(forces.x, forces.y, forces.z, moments.x, moments.y, moments.z)
        in_world = _turned_rows(R, R, coupling)
        A[own.on_frame.block] -= transpose6(in_world) if own.on_frame.flipped else in_world
        mirrored = transpose6(coupling)
        u, v, w = _moments_on_frame(node, mirrored)
        flexible.own_block += Mat6(mirrored.x, mirrored.y, mirrored.z, u, v, w)
    A[data.frame] += _turned_rows(frame.R, frame.R, transpose6(_turned_rows(R, R, flexible.own_block)))
    system.rhs[data.frame] += join(frame.R @ force, frame.R @ moment + flexible.moment)


@kernel
def solve_modes(data: FlexibleData, flexible: Flexible, frame: Body, solution: list[Vec6]) -> None:
    """Turn the nodes' solution back, correct their loads with it, and find the modes' part. Later segments go first."""
    nodes, forces, weight = flexible.nodes, flexible.per_mode, flexible.weights.stiffness
    of_frame = join(combine(linear(solution[data.frame]), frame.R), combine(angular(solution[data.frame]), frame.R))
    for own, node in zip(data.nodes, nodes):
        of_node = solution[own.on_frame.b]
        carried = join(point_motion(of_frame, node.lever), combine(angular(of_frame), node.turn))
        node.gap = weight * (of_node - carried)
        shift, turn = combine(linear(of_node), node.shift_axes), combine(angular(of_node), node.angle_axes)
        solution[own.on_frame.b] = join(shift, turn)
    for index in range(len(forces)):
        forces[index] = 0.0
    for own, node, columns in zip(data.nodes, nodes, flexible.H):
        node.load += _gap_load(nodes, columns)
        add_weighted_rows(own.shapes, node.load, forces)
    for mode, force in zip(flexible.modes, forces):
        mode.change += mode.admittance * force
