"""What the continuous forms of both chassis share: the body's states, the hand wheel, and brakes that stick.

A brake gives the torque that would let its wheel's spin s fade as ṡ = -s / LAG, as far as its capacity goes. That
torque is continuous in the states, so a solver needs no event. It cannot turn the wheel round, and holds it without
creep. It depends on the carrier's acceleration, so the equations are solved again whenever a brake was guessed wrong.
"""

import math

from fmu_components.core.continuous import LAG, Angle, Length, Share
from fmu_components.core.declaration import Derivative, State, Struct
from fmu_components.core.kernel import kernel
from fmu_components.core.vectors import Quat, Vec3, clamp, combine, compose, cross, rotation
from fmu_components.multibody.blocks import angular, dot6, join, linear
from fmu_components.multibody.bodies import Body
from fmu_components.multibody.model import Mechanism, MechanismData
from fmu_components.multibody.rotors import Rotor, spin_change
from fmu_components.vehicle.steering import SteeringData, derive_hand_wheel, read_rack, turn_hand_wheel
from fmu_components.vehicle.variables import VehicleVariables

BRAKE_PASSES = 8
"""The most solves. Nearly always one is enough."""
_STEERING_LAG = 3e-4
"""In s. Some importers change an input in stairs, and each stair would strike a stiff steering column."""


class VehicleStates(Struct):
    position: Vec3 = State(0.0, "m", "Mass centre of the body in world axes")
    attitude: Vec3 = State(0.0, "rad", "Roll, pitch and yaw of the body")
    velocity: Vec3 = State(0.0, "m/s", "Velocity of the body's mass centre, in body axes")
    angular_velocity: Vec3 = State(0.0, "rad/s", "Angular velocity of the body, in body axes")
    position_rate: Vec3 = Derivative("position", "m/s")
    attitude_rate: Vec3 = Derivative("attitude", "rad/s")
    acceleration: Vec3 = Derivative("velocity", "m/s2")
    angular_acceleration: Vec3 = Derivative("angular_velocity", "rad/s2")
    path: Length
    wheel: list[Angle]
    steering_input: Angle
    hand_wheel: Angle
    """The input `steering_angle` after one lag, and after two."""
    steering_friction: Share


def vehicle_states(d: VehicleVariables) -> VehicleStates:
    return VehicleStates(wheel=[Angle(wheel.label) for wheel in d.wheel])


@kernel
def start_vehicle(states: VehicleStates, d: VehicleVariables) -> None:
    states.position, states.attitude = d.position, Vec3(d.roll, d.pitch, d.yaw)
    states.velocity, states.angular_velocity = d.velocity, Vec3(d.roll_rate, d.pitch_rate, d.yaw_rate)
    states.steering_input.angle = states.hand_wheel.angle = d.steering_angle
    states.steering_friction.share = d.steering.grip


@kernel
def place_vehicle(states: VehicleStates, d: VehicleVariables, body: Body, rotors: list[Rotor], time: float) -> None:
    x, y, z = 0.5 * states.attitude
    rolled = Quat(math.cos(x), math.sin(x), 0.0, 0.0)
    pitched = compose(Quat(math.cos(y), 0.0, math.sin(y), 0.0), rolled)
    body.position, body.orientation = states.position, compose(Quat(math.cos(z), 0.0, 0.0, math.sin(z)), pitched)
    body.R = rotation(body.orientation)
    body.velocity = join(body.R @ states.velocity, body.R @ states.angular_velocity)
    d.time, d.yaw, d.distance = time, states.attitude.z, states.path.length
    for wheel, rotor, turned in zip(d.wheel, rotors, states.wheel):
        rotor.spin, rotor.angle = wheel.spin, turned.angle


@kernel
def derive_vehicle(states: VehicleStates, d: VehicleVariables, body: Body) -> None:
    """Once the body has its acceleration."""
    (roll, pitch, _), (p, q, r) = states.attitude, states.angular_velocity
    yawing = (q * math.sin(roll) + r * math.cos(roll)) / math.cos(pitch)
    states.position_rate = linear(body.velocity)
    states.attitude_rate = Vec3(p + yawing * math.sin(pitch), q * math.cos(roll) - r * math.sin(roll), yawing)
    states.acceleration = combine(linear(body.acceleration), body.R) - cross(states.angular_velocity, states.velocity)
    states.angular_acceleration = combine(angular(body.acceleration), body.R)
    states.path.length_rate = d.speed
    for wheel, turned in zip(d.wheel, states.wheel):
        turned.angle_rate = wheel.spin


@kernel
def place_hand_wheel(states: VehicleStates, m: SteeringData, d: VehicleVariables) -> None:
    states.steering_input.angle_rate = (d.steering_angle - states.steering_input.angle) / _STEERING_LAG
    states.hand_wheel.angle_rate = (states.steering_input.angle - states.hand_wheel.angle) / _STEERING_LAG
    for wheel in d.steering.free:
        d.steering.angle = wheel.angle
    if len(d.steering.free) == 0:
        turn_hand_wheel(m, d.steering, states.hand_wheel.angle, 0.0, max(d.time, 1e-12), 0.0)


@kernel
def derive_steering(states: VehicleStates, m: SteeringData, d: VehicleVariables, rack_rate: float) -> None:
    """Once the rack has been read. A free hand wheel comes to rest at its lock, critically damped."""
    friction, rack = states.steering_friction, d.steering.rack
    if m.travel != 0.0:
        d.steering.grip, d.steering.rack = friction.share, rack - LAG * rack_rate
        read_rack(m, d.steering, rack, d.speed)
        friction.share_rate = (d.steering.grip - friction.share) / LAG
    d.steering.grip = friction.share
    derive_hand_wheel(m, d.steering, d.steering_torque)
    for wheel in d.steering.free:
        stopping = -(wheel.angle + 2.0 * LAG * wheel.rate) / LAG**2
        wheel.acceleration = clamp(wheel.acceleration, stopping - m.lock / LAG**2, stopping + m.lock / LAG**2)


@kernel
def _stick(rotor: Rotor) -> None:
    rotor.stuck, rotor.acceleration = True, -rotor.spin / LAG


@kernel
def _slip(rotor: Rotor, direction: float) -> None:
    rotor.stuck, rotor.acceleration, rotor.brake = False, 0.0, math.copysign(rotor.capacity, direction)


@kernel
def guess_brakes(m: MechanismData, d: Mechanism) -> None:
    for data, rotor in zip(m.rotors, d.rotors):
        if data.inertia * abs(rotor.spin) < LAG * rotor.capacity:
            _stick(rotor)
        else:
            _slip(rotor, -rotor.spin)


@kernel
def revise_brakes(m: MechanismData, d: Mechanism, vehicle: VehicleVariables) -> bool:
    """Takes the wheels' accelerations from the solution. Returns whether a brake had been guessed wrong."""
    was_wrong = False
    for data, rotor, wheel in zip(m.rotors, d.rotors, vehicle.wheel):
        change = d.system.rhs[data.carrier]
        wheel.spin_acceleration = rotor.acceleration + spin_change(rotor, change)
        if rotor.stuck:
            rotor.brake = dot6(rotor.coupling, change) - rotor.residual
            if abs(rotor.brake) > rotor.capacity:
                _slip(rotor, rotor.brake)
                was_wrong = True
        elif rotor.brake * (wheel.spin_acceleration + rotor.spin / LAG) > 0.0:
            _stick(rotor)
            was_wrong = True
    return was_wrong
