"""Force elements between two bodies: joints, which include bushings, and lines.

Each is evaluated at the predicted state as a load on body b and its tangent Z = damping_weight D + stiffness_weight K.
Geometric stiffness is left out: taken from the predictor's forces it can make the step unstable.
"""

import math
from typing import NamedTuple

from fmu_components.core.declaration import Struct
from fmu_components.core.kernel import kernel
from fmu_components.core.ports import LineLoad
from fmu_components.core.table import Knot, integral, value_and_slope
from fmu_components.core.vectors import (
    IDENTITY,
    ZERO,
    ZERO_MATRIX,
    Mat3,
    Vec3,
    along,
    clamp,
    combine,
    counted_on,
    cross,
    dot,
    inverse,
    norm,
    outer,
    product,
    times,
    transpose,
)
from fmu_components.multibody.blocks import (
    Mat6,
    Vec6,
    angular,
    at_lever,
    block_of_rows,
    join,
    less_outer,
    lower_part,
    outer6,
    point_motion,
    point_rows,
)
from fmu_components.multibody.bodies import Body, Weights
from fmu_components.multibody.sparse import GROUND, LinearSystem, Pair

_ONES = Vec3(1.0, 1.0, 1.0)


class Ends(Struct):
    """The two points that an element joins, each from its body's mass centre in body axes."""

    bodies: Pair
    arm_a: Vec3
    arm_b: Vec3
    is_compliant: bool
    """Whether the point on body a is a `CompliantSupport`."""


class CompliantSupport(Struct):
    """A point of body a that gives way elastically. All in that body's axes."""

    deflection: Vec3
    """Predicted for the end of the step, if `force` does not change."""
    velocity: Vec3
    compliance: Mat3
    """Further deflection within the step per change of force."""
    force: Vec3
    """The solved force on the point."""


class Load(Struct):
    """An element's load on body b in world axes, with what it takes to correct it after the solve."""

    lever_a: Vec3
    lever_b: Vec3
    force: Vec3
    moment: Vec3
    Z: Mat3
    Z_turn: Mat3
    support: CompliantSupport


class JointData(Struct):
    """Springs and dampers along and about three axes. A joint is stiff in the directions that it constrains."""

    ends: Ends
    axes: Mat3
    """The joint's x, y and z as rows, in the axes of either body."""
    stiffness: Vec3
    progression: Vec3
    """Force is stiffness δ (1 + (progression δ)²)."""
    damping: Vec3
    angular_damping: Vec3
    resists_turning: bool


class JointDrive(NamedTuple):
    value: float
    rate: float


class Mount(Struct):
    """What a joint's rubber and fluid add to its force within a step: `force` + `stiffness` δ, along its axes."""

    force: Vec3
    stiffness: Vec3
    deflection: Vec3
    """δ at the end of the last step."""


class Joint(Struct):
    angular_stiffness: Vec3
    slide_stiffness: float
    """Along z, beside the constant one."""
    slide: JointDrive
    """The displacement along z at which the joint is unloaded."""
    twist: JointDrive
    """The same about z."""
    angle: float
    """The turn about z, counted on past a full turn."""
    load: Load
    mount: Mount


class LineData(Struct):
    """A force along the line between two points, positive pushing them apart."""

    ends: Ends
    length: float
    damping: float
    curve: list[Knot]
    """Further force against compression from the design length."""
    damping_curve: list[Knot]
    """Further tension against rate of extension."""


class LineElement(Struct):
    stiffness: float
    preload: float
    external: LineLoad
    direction: Vec3
    """From end a to end b. The force and its tangent lie along it."""
    load: Load


@kernel
def _plus_z(v: Vec3, z: float) -> Vec3:
    return Vec3(v.x, v.y, v.z + z)


@kernel
def _relative_motion(ends: Ends, support: CompliantSupport, a: Body, b: Body) -> tuple[Vec3, Vec3, Vec3, Vec3]:
    """From point a to point b, its rate as body a sees it, and the levers of point b on both bodies."""
    lever_b = b.R @ ends.arm_b
    lever_a = b.position - a.position + lever_b
    rate = point_motion(b.velocity, lever_b) - point_motion(a.velocity, lever_a)
    if ends.is_compliant:
        return lever_a - a.R @ (ends.arm_a + support.deflection), rate - a.R @ support.velocity, lever_a, lever_b
    return lever_a - a.R @ ends.arm_a, rate, lever_a, lever_b


@kernel
def cardan_angles(axes_a: Mat3, axes_b: Mat3) -> tuple[Vec3, Mat3]:
    """The turn from a to b about x, then y, then z, and as rows the gradients of these angles in world axes.

    Turns about x and z may be of any size; that about y must stay short of a right angle.
    """
    sine = clamp(dot(axes_a.x, axes_b.z), -0.999999, 0.999999)
    secant2 = 1.0 / (1.0 - sine * sine)
    secant = math.sqrt(secant2)
    angles = Vec3(
        math.atan2(-dot(axes_a.y, axes_b.z), dot(axes_a.z, axes_b.z)),
        math.atan2(secant * sine, 1.0),
        math.atan2(-dot(axes_a.x, axes_b.y), dot(axes_a.x, axes_b.x)),
    )
    gradients = Mat3(
        secant2 * (axes_a.x - sine * axes_b.z),
        secant * cross(axes_b.z, axes_a.x),
        secant2 * (axes_b.z - sine * axes_a.x),
    )
    return angles, gradients


@kernel
def put_support_in_series(load: Load, a: Body, weights: Weights) -> None:
    """Eliminate the support's deflection, which changes by its compliance times the change of force."""
    compliance = product(product(a.R, load.support.compliance), transpose(a.R))
    share = inverse(IDENTITY + 1.0 / weights.stiffness * product(load.Z, compliance))
    last = -(a.R @ load.support.force)
    load.force = last + share @ (load.force - last)
    load.Z = product(share, load.Z)


@kernel
def evaluate_joint(data: JointData, joint: Joint, a: Body, b: Body, weights: Weights) -> None:
    load = joint.load
    axes = product(data.axes, transpose(a.R))
    gap, rate, load.lever_a, load.lever_b = _relative_motion(data.ends, load.support, a, b)
    deflection, speed = _plus_z(axes @ gap, -joint.slide.value), _plus_z(axes @ rate, -joint.slide.rate)
    relative = times(data.progression, deflection)
    hardening = times(relative, relative)
    elastic = times(_plus_z(times(data.stiffness, _ONES + hardening), joint.slide_stiffness), deflection)
    tangent = _plus_z(times(data.stiffness, _ONES + 3.0 * hardening), joint.slide_stiffness)
    load.force = -combine(elastic + times(data.damping, speed), axes)
    load.Z = along(axes, weights.stiffness * tangent + weights.damping * data.damping)
    if data.resists_turning:
        (about_x, about_y, about_z), gradients = cardan_angles(axes, product(data.axes, transpose(b.R)))
        joint.angle = counted_on(about_z, joint.angle)
        angles = Vec3(about_x, about_y, joint.angle - joint.twist.value)
        rates = _plus_z(gradients @ (angular(b.velocity) - angular(a.velocity)), -joint.twist.rate)
        load.moment = -combine(times(joint.angular_stiffness, angles) + times(data.angular_damping, rates), gradients)
        load.Z_turn = along(
            gradients, weights.stiffness * joint.angular_stiffness + weights.damping * data.angular_damping
        )
    else:
        load.moment, load.Z_turn = ZERO, ZERO_MATRIX


@kernel
def joint_deflection(data: JointData, joint: Joint, a: Body, b: Body) -> tuple[Vec3, Mat3]:
    """Along the joint's axes, and as rows those axes in the world's."""
    axes = product(data.axes, transpose(a.R))
    gap = _relative_motion(data.ends, joint.load.support, a, b)[0]
    return _plus_z(axes @ gap, -joint.slide.value), axes


class JointMotion(NamedTuple):
    """The first four are along and about the joint's z."""

    travel: float
    speed: float
    angle: float
    turn_rate: float
    energy: float
    deflection: Vec6


@kernel
def joint_motion(data: JointData, joint: Joint, a: Body, b: Body) -> JointMotion:
    """The angle of a joint that does not resist turning is not followed, and reads zero."""
    gap, rate, _, _ = _relative_motion(data.ends, joint.load.support, a, b)
    axes = product(data.axes, transpose(a.R))
    deflection = _plus_z(axes @ gap, -joint.slide.value)
    relative = times(data.progression, deflection)
    energy = 0.5 * dot(times(data.stiffness, _ONES + 0.5 * times(relative, relative)), times(deflection, deflection))
    angle = turn_rate = 0.0 * energy  # a zero for the joint in each SIMD lane
    angles = angle * ZERO
    if data.resists_turning:
        (about_x, about_y, about_z), gradients = cardan_angles(axes, product(data.axes, transpose(b.R)))
        angle, turn_rate = counted_on(about_z, joint.angle), dot(gradients.z, angular(b.velocity - a.velocity))
        angles = Vec3(about_x, about_y, angle - joint.twist.value)
        energy += 0.5 * dot(joint.angular_stiffness, times(angles, angles))
    return JointMotion(dot(axes.z, gap), dot(axes.z, rate), angle, turn_rate, energy, join(deflection, angles))


@kernel
def line_energy(data: LineData, line: LineElement, extension: float) -> float:
    """From the design length."""
    return (0.5 * line.stiffness * extension - line.preload) * extension + integral(data.curve, -extension)


@kernel
def span(load: Load, a: Body, b: Body) -> Vec3:
    """From end a to end b of a line, as it was last evaluated."""
    return b.position + load.lever_b - a.position - load.lever_a


@kernel
def stroke(data: LineData, line: LineElement, a: Body, b: Body) -> tuple[float, float]:
    """The line's extension from its design length, and its rate."""
    gap, rate, _, _ = _relative_motion(data.ends, line.load.support, a, b)
    length = norm(gap)
    return length - data.length, dot(gap, rate) / length


@kernel
def evaluate_line(data: LineData, line: LineElement, a: Body, b: Body, weights: Weights) -> None:
    """A line is soft beside a support, so it sees the support's predicted deflection only."""
    load, external = line.load, line.external
    gap, velocity, to_b, load.lever_b = _relative_motion(data.ends, load.support, a, b)
    load.lever_a = to_b - gap  # its own end: with the long lever, rounding would swamp a small inertia
    length = norm(gap)
    direction = 1.0 / length * gap
    extension, rate = length - data.length, dot(direction, velocity)
    tabulated, slope = value_and_slope(data.curve, -extension)
    tension, damping_slope = value_and_slope(data.damping_curve, rate)
    force = line.preload - line.stiffness * extension - data.damping * rate + tabulated - tension + external.force
    force -= external.stiffness * (extension - external.position) + external.damping * (rate - external.velocity)
    stiffness = line.stiffness + max(slope, 0.0) + external.stiffness
    damping = data.damping + max(damping_slope, 0.0) + external.damping
    line.direction, load.force, load.moment = direction, force * direction, ZERO
    load.Z = (weights.stiffness * stiffness + weights.damping * damping) * outer(direction, direction)
    load.Z_turn = ZERO_MATRIX


@kernel
def _add_diagonal(blocks: list[Mat6], row: int, block: Mat6) -> None:
    old = blocks[row]
    blocks[row] = lower_part(old + block, old)


@kernel
def add_load(pair: Pair, load: Load, system: LinearSystem) -> None:
    force, moment = load.force, load.moment
    on_a, on_b = join(force, cross(load.lever_a, force) + moment), join(force, cross(load.lever_b, force) + moment)
    system.rhs[pair.a] -= on_a
    system.rhs[pair.b] += on_b
    add_tangent(pair, load, system)


@kernel
def add_line_load(pair: Pair, line: LineElement, system: LinearSystem) -> None:
    """As `add_load`, but with less work, since a line's tangent is of rank one."""
    load, blocks = line.load, system.blocks
    force, tangent = dot(load.force, line.direction), load.Z.x.x + load.Z.y.y + load.Z.z.z
    J_a, J_b = at_lever(line.direction, load.lever_a), at_lever(line.direction, load.lever_b)
    system.rhs[pair.a] -= force * J_a
    system.rhs[pair.b] += force * J_b
    _add_diagonal(blocks, pair.a, outer6(J_a, tangent * J_a))
    _add_diagonal(blocks, pair.b, outer6(J_b, tangent * J_b))
    if pair.flipped:
        blocks[pair.block] = less_outer(blocks[pair.block], J_b, tangent * J_a)
    else:
        blocks[pair.block] = less_outer(blocks[pair.block], J_a, tangent * J_b)


@kernel
def add_tangent(pair: Pair, load: Load, system: LinearSystem) -> None:
    """Each block is finished before its target is read, since both would not fit into the registers."""
    blocks, Z_turn, is_coupled = system.blocks, load.Z_turn, pair.a != GROUND
    rows = point_rows(load.Z, load.lever_b)
    _add_diagonal(blocks, pair.b, block_of_rows(load.lever_b, rows, Z_turn))
    if is_coupled and not pair.flipped:
        coupling = block_of_rows(load.lever_a, rows, Z_turn)
        blocks[pair.block] -= coupling
    if is_coupled:
        rows = point_rows(load.Z, load.lever_a)
        _add_diagonal(blocks, pair.a, block_of_rows(load.lever_a, rows, Z_turn))
        if pair.flipped:
            coupling = block_of_rows(load.lever_b, rows, Z_turn)
            blocks[pair.block] -= coupling


@kernel
def correct_load(ends: Ends, load: Load, a: Body, solution: list[Vec6]) -> None:
    """Turn the predictor's load into the solved one."""
    change_a, change_b = solution[ends.bodies.a], solution[ends.bodies.b]
    load.force -= load.Z @ (point_motion(change_b, load.lever_b) - point_motion(change_a, load.lever_a))
    load.moment -= load.Z_turn @ (angular(change_b) - angular(change_a))
    if ends.is_compliant:
        support, force = load.support, -combine(load.force, a.R)
        support.deflection += support.compliance @ (force - support.force)
        support.force = force
