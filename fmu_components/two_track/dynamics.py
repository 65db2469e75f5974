"""The equations of motion in minimal coordinates.

Each carrier is first assembled as a free body, with its rotor, into a block B and a load f. Its velocity is T v + J q̇,
with v the body's and q the axle's coordinates. By virtual work, B and f then enter as

    [ TᵀBT  TᵀBJ ] [ Δv̇ ]   [ Tᵀf ]
    [ JᵀBT  JᵀBJ ] [ Δq̈ ] = [ Jᵀf ],

from which jacking, anti-dive and the steering's moments follow. Springs, dampers and the column act on q. Each axle is
eliminated into the body's block, so the work grows in proportion to the number of axles.
"""

from fmu_components.core.kernel import kernel
from fmu_components.core.lanes import simd_range
from fmu_components.core.table import value_and_slope
from fmu_components.core.vectors import (
    IDENTITY,
    X_AXIS,
    Y_AXIS,
    Z_AXIS,
    ZERO,
    Mat3,
    Vec3,
    along,
    cross,
    dot,
    inverse,
    outer,
    transpose,
)
from fmu_components.multibody.blocks import (
    Mat6,
    Vec6,
    angular,
    at_lever,
    backward,
    combine6,
    divided,
    dot6,
    factorised,
    forward,
    join,
    less_outer,
    linear,
    mirrored_lower,
    point_block,
    point_motion,
    rows_at_lever,
)
from fmu_components.multibody.bodies import Weights, acceleration_at, newton_euler
from fmu_components.multibody.rotors import eliminate_rotor, set_freedom
from fmu_components.two_track.kinematics import project, spread
from fmu_components.two_track.variables import (
    BODY,
    FIRST_CARRIER,
    AxleData,
    AxleState,
    Columns,
    Corner,
    CornerData,
    TwoTrackData,
    TwoTrackVariables,
)
from fmu_components.vehicle.energy_error import line_force
from fmu_components.vehicle.steering import rack_load


@kernel
def _moved(load: Vec6, lever: Vec3) -> Vec6:
    """Tᵀ load: from the end of `lever` to its root."""
    return join(linear(load), angular(load) + cross(lever, linear(load)))


@kernel
def _moved_block(B: Mat6, lever: Vec3) -> Mat6:
    """Tᵀ B T."""
    x, y, z = _moved(B.x, lever), _moved(B.y, lever), _moved(B.z, lever)
    return rows_at_lever(lever, Mat6(x, y, z, _moved(B.u, lever), _moved(B.v, lever), _moved(B.w, lever)))


@kernel
def _suspension(data: CornerData, corner: Corner, axle: AxleState, weights: Weights) -> tuple[Mat3, Vec3]:
    """The tangent and the load of a corner's spring and dampers."""
    own, stroke = X_AXIS if data.side > 0.0 else Y_AXIS, corner.stroke_slopes
    seat = own + data.spring_inset * (X_AXIS + Y_AXIS - 2.0 * own)
    travel, rate = dot(seat, axle.position), dot(own, axle.velocity)
    elastic, stiffness = value_and_slope(data.spring, travel)
    viscous, damping = value_and_slope(data.damping, rate)
    force = corner.preload + corner.wheel_rate * travel + elastic
    tangent = weights.stiffness * max(corner.wheel_rate + stiffness, 0.0) * outer(seat, seat)
    tangent += weights.damping * max(damping, 0.0) * outer(own, own)
    push = line_force(corner.damper, corner.extension, dot(stroke, axle.velocity))
    push_tangent = weights.stiffness * corner.damper.stiffness + weights.damping * corner.damper.damping
    return tangent + push_tangent * outer(stroke, stroke), push * stroke - force * seat - viscous * own


@kernel
def _bar(data: AxleData, axle: AxleState, weights: Weights) -> tuple[Mat3, Vec3]:
    slopes = 1.0 / data.track * (X_AXIS - Y_AXIS)
    roll = dot(slopes, axle.position)
    moment, stiffness = value_and_slope(data.roll_moment, roll)
    tangent = weights.stiffness * (axle.roll_stiffness + stiffness)
    return tangent * outer(slopes, slopes), -(moment + axle.roll_stiffness * roll) * slopes


@kernel
def _rack(
    m: TwoTrackData, d: TwoTrackVariables, data: AxleData, axle: AxleState, weights: Weights
) -> tuple[Mat3, Vec3]:
    if data.on_column:
        force, stiffness = rack_load(m.steering, d.steering, d.speed)
        force -= stiffness * (axle.position.z - d.steering.rack)
    else:
        stiffness = data.rack_stiffness
        force = stiffness * (data.rack_travel * d.steering.angle - axle.position.z)
    force -= data.rack_mass * axle.acceleration.z + data.rack_damping * axle.velocity.z
    tangent = weights.mass * data.rack_mass + weights.damping * data.rack_damping + weights.stiffness * stiffness
    return tangent * outer(Z_AXIS, Z_AXIS), force * Z_AXIS


@kernel
def _reduce_carriers(m: TwoTrackData, d: TwoTrackVariables, weights: Weights) -> None:
    """Sets each corner's share."""
    set_freedom(d.mechanism.rotors)
    for index in simd_range(len(d.corner)):
        corner, rotor, rotor_data = d.corner[index], d.mechanism.rotors[index], m.mechanism.rotors[index]
        carrier, share = d.mechanism.bodies[rotor_data.carrier], corner.share
        of_rotor, rotor_load = eliminate_rotor(rotor_data, rotor, carrier, weights)
        inertia, own_load = newton_euler(carrier, m.mechanism.gravity, weights.mass)
        B, f, reaction = inertia + of_rotor, own_load + rotor_load, join(ZERO, rotor.drive * rotor.axis)
        share.body_load = _moved(f, corner.lever) - reaction
        share.axle_load = project(corner.motion, f - m.corners[index].carrier_reaction * reaction)
        J, lever = corner.motion, corner.lever
        left, right, rack = combine6(J.left, B), combine6(J.right, B), combine6(J.rack, B)
        on_left, between = project(J, left), dot6(J.rack, right)
        on_right, on_rack = Vec3(on_left.y, dot6(J.right, right), between), Vec3(on_left.z, between, dot6(J.rack, rack))
        share.axle_block = Mat3(on_left, on_right, on_rack)
        share.coupling = Columns(_moved(left, lever), _moved(right, lever), _moved(rack, lever))
        share.body_block = mirrored_lower(_moved_block(B, lever))


@kernel
def _add_axle(m: TwoTrackData, d: TwoTrackVariables, number: int, weights: Weights) -> None:
    data, axle, system = m.axles[number], d.axle[number], d.mechanism.system
    (bar, bar_load), (rack, rack_force) = _bar(data, axle, weights), _rack(m, d, data, axle, weights)
    A, load = bar + rack, bar_load + rack_force
    for index in range(2 * number, 2 * number + 2):
        share = d.corner[index].share
        tangent, force = _suspension(m.corners[index], d.corner[index], axle, weights)
        A += tangent + share.axle_block
        load += force + share.axle_load
        system.blocks[BODY] += share.body_block
        system.rhs[BODY] += share.body_load
    one, other = d.corner[2 * number].share.coupling, d.corner[2 * number + 1].share.coupling
    C = Columns(one.left + other.left, one.right + other.right, one.rack + other.rack)
    mobility = inverse(A)
    W = axle.follows = Columns(spread(mobility.x, C), spread(mobility.y, C), spread(mobility.z, C))
    axle.change = mobility @ load
    block = less_outer(system.blocks[BODY], C.left, W.left)
    system.blocks[BODY] = less_outer(less_outer(block, C.right, W.right), C.rack, W.rack)
    system.rhs[BODY] -= spread(axle.change, C)


@kernel
def assemble(m: TwoTrackData, d: TwoTrackVariables, weights: Weights) -> None:
    """Reduce the whole vehicle to the body's block and load, once the carriers are placed."""
    body, system, gravity = d.mechanism.bodies[BODY], d.mechanism.system, m.mechanism.gravity
    system.blocks[BODY], system.rhs[BODY] = newton_euler(body, gravity, weights.mass)
    for payload, at in zip(d.payload, m.payloads):
        if payload.mass > 0.0:
            lever, w = body.R @ at, angular(body.velocity)
            acceleration = acceleration_at(body, lever)
            inertia = along(transpose(body.R), payload.mass * payload.gyration)
            mass = weights.mass * payload.mass * IDENTITY
            system.blocks[BODY] += point_block(lever, mass, lever, weights.mass * inertia)
            system.rhs[BODY] += join(ZERO, cross(inertia @ w, w) - inertia @ angular(body.acceleration))
            system.rhs[BODY] += at_lever(payload.mass * (gravity - acceleration), lever)
    _reduce_carriers(m, d, weights)
    for number in range(len(m.axles)):
        _add_axle(m, d, number, weights)


@kernel
def solve(d: TwoTrackVariables) -> None:
    """Leaves each axle's change with it, and those of the body and the carriers in the system's right-hand side."""
    system = d.mechanism.system
    F = factorised(system.blocks[BODY])
    change = system.rhs[BODY] = backward(F, Vec6(*divided(F, Vec6(*forward(F, system.rhs[BODY])))))
    for axle in d.axle:
        axle.change -= project(axle.follows, change)
    for index, corner in enumerate(d.corner):
        carried = join(point_motion(change, corner.lever), angular(change))
        system.rhs[FIRST_CARRIER + index] = carried + spread(d.axle[index >> 1].change, corner.motion)
