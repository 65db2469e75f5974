"""Rotors: balanced wheels on a carrier body, with one spin coordinate, gyroscopic moments and a friction brake.

The carrier's mass and inertia include the rotor's. With axis a, axial inertia I, and spin s relative to the carrier:

    carrier:  ... + I ṡ a + w x I s a = loads on the wheel + drive a
    rotor:    I (ṡ + a·ẇ) = a·(moment of the wheel loads about the hub) + drive + brake

While the brake slips it gives its full capacity, and ṡ is eliminated into the carrier's block. It sticks when the spin
is about to pass zero; ṡ is then known. It breaks away the step after the solved holding torque has passed the capacity.
(A predicted torque would not do: it carries the noise of the stiff modes, and makes the brake chatter.)

Such sudden stops would set a light carrier, like the node of a flexible knuckle, ringing ever more. There the brake
first becomes the implicit damper that gives its capacity at the present spin, which can only take energy out.
"""

import math

from fmu_components.core.declaration import Struct
from fmu_components.core.kernel import kernel
from fmu_components.core.lanes import simd_range
from fmu_components.core.ports import WheelLoad
from fmu_components.core.vectors import ZERO, ZERO_MATRIX, Vec3, cross, dot, to_mat3
from fmu_components.multibody.blocks import (
    Mat6,
    Vec6,
    angular,
    dot6,
    join,
    mirrored_lower,
    outer6,
    point_block,
    point_motion,
)
from fmu_components.multibody.bodies import Body, Scheme, Weights, step_weights
from fmu_components.multibody.sparse import LinearSystem

_LOOK_AHEAD = 1.5
"""In steps. More than one, so that an error of prediction does not let the brake turn the rotor backward."""
_STICKING = 0.02
"""On a light carrier a brake sticks once this share of its capacity stops the rotor in a step."""
_LIGHT = 1.25
"""A light carrier's inertia about the axis, with the rotor's, is less than this times the rotor's."""


class RotorData(Struct):
    carrier: int
    reaction: int
    """The body that takes the reaction of the drive torque."""
    hub: Vec3
    axis: Vec3
    inertia: float


class Rotor(Struct):
    load: WheelLoad
    drive: float
    capacity: float
    """The largest torque the brake can give."""
    angle: float
    spin: float
    acceleration: float
    filtered: float
    brake: float
    holding: float
    """The torque it last took to hold the rotor."""
    stuck: bool
    freedom: float
    """0 if it is stuck, else 1. Rotors in SIMD lanes may differ in this, but not in a flag."""
    damping: float
    """Of the brake as it closes in on sticking, else 0."""
    is_on_light: bool
    axis: Vec3
    carried: float
    """The carrier's angular acceleration about the axis."""
    coupling: Vec6
    """With `pivot` and `residual`, the rotor's row of the system."""
    pivot: float
    residual: float
    block: Mat6
    wrench: Vec6
    """What it adds to its carrier's row."""


@kernel
def wheel_force(data: RotorData, load: WheelLoad, carrier: Body, spin: float) -> Vec3:
    hub = carrier.R @ data.hub
    velocity = point_motion(carrier.velocity, hub + load.arm) + spin * cross(carrier.R @ data.axis, load.arm)
    displaced = carrier.position + hub - load.position
    return load.force - to_mat3(load.stiffness) @ displaced - to_mat3(load.damping) @ (velocity - load.velocity)


@kernel
def unbalanced_torque(data: RotorData, rotor: Rotor, carrier: Body, force: Vec3) -> float:
    """The torque about the axis that is left for the brake to take."""
    axis = carrier.R @ data.axis
    applied = dot(axis, cross(rotor.load.arm, force) + rotor.load.moment) + rotor.drive
    return applied - data.inertia * (rotor.acceleration + dot(axis, angular(carrier.acceleration)))


@kernel
def _choose_friction(data: RotorData, rotor: Rotor, h: float) -> None:
    rotor.damping = 0.0
    if rotor.spin == 0.0:
        rotor.stuck = abs(rotor.holding) < rotor.capacity
        rotor.brake = math.copysign(rotor.capacity, rotor.holding)
        return
    brake = -math.copysign(rotor.capacity, rotor.spin)
    coming = rotor.spin + _LOOK_AHEAD * h * (rotor.acceleration + rotor.carried + (brake - rotor.brake) / data.inertia)
    rotor.stuck = rotor.capacity > 0.0 and (rotor.spin * coming <= 0.0 or rotor.spin * rotor.brake > 0.0)
    rotor.brake = brake
    if rotor.stuck and rotor.is_on_light and data.inertia * abs(rotor.spin) > _STICKING * h * rotor.capacity:
        rotor.stuck, rotor.damping = False, rotor.capacity / abs(rotor.spin)


@kernel
def predict_rotor(data: RotorData, rotor: Rotor, scheme: Scheme) -> None:
    h, old = scheme.dt, rotor.filtered
    _choose_friction(data, rotor, h)
    rotor.angle += 0.5 * h * rotor.spin
    if rotor.stuck:
        rotor.acceleration = -rotor.spin / h
        rotor.spin = 0.0
    else:
        rotor.filtered = (rotor.acceleration - scheme.alpha_m * old) / (1.0 - scheme.alpha_m)
        rotor.spin += h * ((1.0 - scheme.gamma) * old + scheme.gamma * rotor.filtered)
        if rotor.damping > 0.0:
            rotor.brake = -rotor.damping * rotor.spin


@kernel
def set_freedom(rotors: list[Rotor]) -> None:
    for rotor in rotors:
        rotor.freedom = 0.0 if rotor.stuck else 1.0


@kernel
def eliminate_rotor(data: RotorData, rotor: Rotor, carrier: Body, weights: Weights) -> tuple[Mat6, Vec6]:
    """Sets its row, once its freedom is set. Returns what it adds to its carrier's block and load."""
    load, axis = rotor.load, carrier.R @ data.axis
    lever = carrier.R @ data.hub + load.arm
    force = wheel_force(data, load, carrier, rotor.spin)
    residual = unbalanced_torque(data, rotor, carrier, force)
    inertial = data.inertia * (rotor.acceleration * axis + rotor.spin * cross(angular(carrier.velocity), axis))
    wrench = join(force, cross(lever, force) + (load.moment + rotor.drive * axis - inertial))
    Z = weights.stiffness * to_mat3(load.stiffness) + weights.damping * to_mat3(load.damping)
    tread = cross(axis, load.arm)
    resistance = Z @ tread
    coupling = join(resistance, cross(lever, resistance) + data.inertia * axis)
    pivot = data.inertia + dot(tread, resistance) + weights.damping * rotor.damping
    follows = rotor.freedom / pivot * coupling
    rotor.axis, rotor.carried = axis, dot(axis, angular(carrier.acceleration))
    rotor.coupling, rotor.pivot, rotor.residual = coupling, pivot, residual
    block = mirrored_lower(point_block(lever, Z, lever, ZERO_MATRIX) - outer6(follows, coupling))
    return block, wrench - (residual + rotor.brake) * follows


@kernel
def add_rotors(
    rotors_data: list[RotorData], rotors: list[Rotor], bodies: list[Body], weights: Weights, system: LinearSystem
) -> None:
    set_freedom(rotors)
    for index in simd_range(len(rotors)):
        data, rotor = rotors_data[index], rotors[index]
        rotor.block, rotor.wrench = eliminate_rotor(data, rotor, bodies[data.carrier], weights)
    for own_data, own in zip(rotors_data, rotors):
        system.blocks[own_data.carrier] += own.block
        system.rhs[own_data.carrier] += own.wrench
        system.rhs[own_data.reaction] -= join(ZERO, own.drive * own.axis)
        inertia = dot(own_data.axis, bodies[own_data.carrier].inertia @ own_data.axis)
        own.is_on_light = inertia < _LIGHT * own_data.inertia


@kernel
def spin_change(rotor: Rotor, carrier_change: Vec6) -> float:
    """The rotor's part of the solution."""
    return 0.0 if rotor.stuck else (rotor.residual - dot6(rotor.coupling, carrier_change) + rotor.brake) / rotor.pivot


@kernel
def correct_rotor(rotor: Rotor, scheme: Scheme, carrier_change: Vec6) -> None:
    rotor.carried += dot(rotor.axis, angular(carrier_change))
    if rotor.stuck:
        rotor.brake = dot6(rotor.coupling, carrier_change) - rotor.residual
        rotor.holding = rotor.brake if rotor.acceleration == 0.0 else 0.0  # the jolt of stopping is no overload
        rotor.acceleration = rotor.filtered = 0.0
    else:
        change = spin_change(rotor, carrier_change)
        rotor.acceleration += change
        rotor.filtered += scheme.gain * change
        rotor.spin += step_weights(scheme).damping * change
        if rotor.damping > 0.0:
            rotor.brake = -rotor.damping * rotor.spin
    rotor.angle += 0.5 * scheme.dt * rotor.spin
