"""Between the two-track FMU's variables and its coordinates."""

from fmu_components.core.kernel import kernel
from fmu_components.core.vectors import ZERO, Vec3, dot
from fmu_components.multibody.blocks import angular, linear
from fmu_components.multibody.exposed import apply_external_loads, show_states, take_states
from fmu_components.two_track.variables import BODY, FIRST_CARRIER, TwoTrackData, TwoTrackVariables
from fmu_components.vehicle.aerodynamics import apply_air_loads
from fmu_components.vehicle.duals import part_duals
from fmu_components.vehicle.steering import read_rack
from fmu_components.vehicle.variables import point_acceleration, report_body, report_head
from fmu_components.vehicle.wheels import copy_line_load, take_wheel_inputs


@kernel
def apply_body_loads(m: TwoTrackData, d: TwoTrackVariables) -> None:
    apply_external_loads(d.body, d.mechanism)
    apply_air_loads(m.aero, d.aero, d.mechanism.bodies[BODY], ZERO, d.time)


@kernel
def apply_inputs(m: TwoTrackData, d: TwoTrackVariables) -> None:
    take_wheel_inputs(d, d.mechanism.rotors)
    for data, corner in zip(m.corners, d.corner):
        if data.damper >= 0:
            copy_line_load(d.damper[data.damper].load, corner.damper)
    apply_body_loads(m, d)


@kernel
def read_steering(m: TwoTrackData, d: TwoTrackVariables) -> None:
    for data, axle in zip(m.axles, d.axle):
        if data.on_column:
            read_rack(m.steering, d.steering, axle.position.z, d.speed)


@kernel
def take_coordinates(d: TwoTrackVariables) -> None:
    take_states(d.mechanism, d.body)
    for number, axle in enumerate(d.axle):
        left, right, travel, rate = d.corner[2 * number], d.corner[2 * number + 1], 0.0, 0.0
        for rack in axle.steered:
            travel, rate = rack.travel, rack.rate
        axle.position, axle.velocity = Vec3(left.travel, right.travel, travel), Vec3(left.rate, right.rate, rate)


@kernel
def _show_coordinates(d: TwoTrackVariables) -> None:
    show_states(d.mechanism, d.body)
    for number, axle in enumerate(d.axle):
        left, right = d.corner[2 * number], d.corner[2 * number + 1]
        (left.travel, right.travel, _), (left.rate, right.rate, _) = axle.position, axle.velocity
        for rack in axle.steered:
            rack.travel, rack.rate = axle.position.z, axle.velocity.z


@kernel
def show_derivatives(d: TwoTrackVariables) -> None:
    motion, acceleration = d.body[0], d.mechanism.bodies[BODY].acceleration
    motion.position_rate, motion.turn_rate = motion.velocity, motion.angular_velocity
    motion.acceleration, motion.angular_acceleration = linear(acceleration), angular(acceleration)
    for number, axle in enumerate(d.axle):
        left, right = d.corner[2 * number], d.corner[2 * number + 1]
        left.travel_rate, right.travel_rate, _ = axle.velocity
        left.acceleration, right.acceleration, _ = axle.acceleration
        for rack in axle.steered:
            rack.travel_rate, rack.acceleration = axle.velocity.z, axle.acceleration.z


@kernel
def report(m: TwoTrackData, d: TwoTrackVariables) -> None:
    _show_coordinates(d)
    body = d.mechanism.bodies[BODY]
    report_body(d, body.R, body.position, linear(body.velocity), angular(body.velocity), linear(body.acceleration))
    d.seat_acceleration = point_acceleration(body, m.seat)
    report_head(d.head, body, m.head, m.mechanism.gravity)
    for index, (data, corner) in enumerate(zip(m.corners, d.corner)):
        wheel, rotor, carrier = d.wheel[index], d.mechanism.rotors[index], d.mechanism.bodies[FIRST_CARRIER + index]
        hub = wheel.hub
        hub.position, hub.orientation = carrier.position, carrier.orientation
        hub.velocity, hub.angular_velocity = linear(carrier.velocity), angular(carrier.velocity)
        hub.spin, wheel.spin, wheel.spin_angle, wheel.brake_torque = rotor.spin, rotor.spin, rotor.angle, -rotor.brake
        wheel.travel, wheel.steer, wheel.camber = corner.pose.z, corner.pose.w, -data.side * corner.pose.u
        if data.damper >= 0:
            stroke = d.damper[data.damper].stroke
            stroke.extension, stroke.rate = corner.extension, dot(corner.stroke_slopes, d.axle[index >> 1].velocity)
    part_duals(d)
    read_steering(m, d)
