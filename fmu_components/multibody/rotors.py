"""Rotors: balanced wheels on a carrier body, with one spin coordinate, gyroscopic moments and a friction brake.

The carrier's mass and inertia include the rotor's. With axis a, axial inertia I, and spin s relative to the carrier:

    carrier:  ... + I ṡ a + w x I s a = loads on the wheel + drive a
    rotor:    I (ṡ + a·ẇ) = a·(moment of the wheel loads about the hub) + drive + brake

The brake sticks if the torque that stops the rotor within this step is inside its capacity; ṡ is then known. Otherwise
it slips at full capacity, and ṡ is eliminated into the carrier's block. Either way the work per step is fixed.
"""

import math

from fmu_components.core.declaration import Struct
from fmu_components.core.kernel import kernel
from fmu_components.core.ports import WheelLoad
from fmu_components.core.vectors import ZERO, ZERO_MATRIX, Vec3, cross, dot, to_mat3
from fmu_components.multibody.blocks import Vec6, angular, at_lever, dot6, join, outer6, point_block, point_motion
from fmu_components.multibody.bodies import Body, Scheme, Weights, step_weights
from fmu_components.multibody.sparse import System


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
    stuck: bool
    coupling: Vec6
    """With `pivot` and `residual`, the rotor's row of the system."""
    pivot: float
    residual: float


@kernel
def wheel_force(data: RotorData, load: WheelLoad, carrier: Body, spin: float) -> Vec3:
    hub = carrier.R @ data.hub
    velocity = point_motion(carrier.velocity, hub + load.arm) + spin * cross(carrier.R @ data.axis, load.arm)
    displaced = carrier.position + hub - load.position
    return load.force - to_mat3(load.stiffness) @ displaced - to_mat3(load.damping) @ (velocity - load.velocity)


@kernel
def unbalanced_torque(data: RotorData, rotor: Rotor, carrier: Body, force: Vec3, acceleration: float) -> float:
    """The torque about the axis that is left for the brake to take."""
    axis = carrier.R @ data.axis
    applied = dot(axis, cross(rotor.load.arm, force) + rotor.load.moment) + rotor.drive
    return applied - data.inertia * (acceleration + dot(axis, angular(carrier.acceleration)))


@kernel
def predict_rotor(data: RotorData, rotor: Rotor, carrier: Body, scheme: Scheme) -> None:
    """Predict the spin and decide between sticking and slipping. The carrier is already predicted."""
    h, old = scheme.dt, rotor.filtered
    stopping = -rotor.spin / h
    needed = -unbalanced_torque(data, rotor, carrier, wheel_force(data, rotor.load, carrier, 0.0), stopping)
    rotor.angle += 0.5 * h * rotor.spin
    rotor.stuck = abs(needed) < rotor.capacity
    if rotor.stuck:
        rotor.spin, rotor.acceleration, rotor.brake = 0.0, stopping, needed
    else:
        rotor.filtered = (rotor.acceleration - scheme.alpha_m * old) / (1.0 - scheme.alpha_m)
        rotor.spin += h * ((1.0 - scheme.gamma) * old + scheme.gamma * rotor.filtered)
        rotor.brake = math.copysign(rotor.capacity, needed)


@kernel
def add_rotor(data: RotorData, rotor: Rotor, carrier: Body, weights: Weights, system: System) -> None:
    load, axis = rotor.load, carrier.R @ data.axis
    lever = carrier.R @ data.hub + load.arm
    force = wheel_force(data, load, carrier, rotor.spin)
    inertial = data.inertia * (rotor.acceleration * axis + rotor.spin * cross(angular(carrier.velocity), axis))
    Z = weights.stiffness * to_mat3(load.stiffness) + weights.damping * to_mat3(load.damping)
    system.rhs[data.carrier] += at_lever(force, lever) + join(ZERO, load.moment + rotor.drive * axis - inertial)
    system.rhs[data.reaction] -= join(ZERO, rotor.drive * axis)
    system.blocks[data.carrier] += point_block(lever, Z, lever, ZERO_MATRIX)
    if not rotor.stuck:
        tread = cross(axis, load.arm)
        rotor.coupling = at_lever(Z @ tread, lever) + join(ZERO, data.inertia * axis)
        rotor.pivot = data.inertia + dot(tread, Z @ tread)
        rotor.residual = unbalanced_torque(data, rotor, carrier, force, rotor.acceleration) + rotor.brake
        system.blocks[data.carrier] -= outer6(1.0 / rotor.pivot * rotor.coupling, rotor.coupling)
        system.rhs[data.carrier] -= rotor.residual / rotor.pivot * rotor.coupling


@kernel
def correct_rotor(rotor: Rotor, scheme: Scheme, carrier_change: Vec6) -> None:
    if not rotor.stuck:
        change = (rotor.residual - dot6(rotor.coupling, carrier_change)) / rotor.pivot
        rotor.acceleration += change
        rotor.filtered += scheme.gain * change
        rotor.spin += step_weights(scheme).damping * change
    if rotor.stuck or rotor.spin * rotor.brake > 0.0:  # friction never drives the rotor
        rotor.spin = rotor.acceleration = rotor.filtered = 0.0
    rotor.angle += 0.5 * scheme.dt * rotor.spin
