"""The variables that every model of a chassis has, and the report of its body's motion."""

import math

from fmu_components.core.declaration import Derivative, Input, InputPort, Output, OutputPort, Parameter, State, Struct
from fmu_components.core.kernel import kernel
from fmu_components.core.ports import HubMotion, LineLoad, Stroke, WheelLoad
from fmu_components.core.vectors import Mat3, Vec3, clamp, combine, counted_on, norm
from fmu_components.multibody.blocks import angular
from fmu_components.multibody.bodies import Body, acceleration_at
from fmu_components.vehicle.aerodynamics import Aero
from fmu_components.vehicle.steering import Steering


class CouplingEnergy(Struct):
    error: float = Output(0.0, "J", "Energy that this coupling has made up, estimated; negative if it lost some")
    exchanged: float = Output(0.0, "J", "Energy that has passed through it either way, without the starting load")
    start_force: float
    started: float
    """1 once `start_force` is set."""


class Wheel(Struct):
    load: WheelLoad = InputPort()
    brake_capacity: float = Input(0.0, "N.m", "Largest torque the brake can give; it opposes rotation", minimum=0.0)
    drive_torque: float = Input(0.0, "N.m", "Drive shaft torque, positive driving forward", optional=True)
    hub: HubMotion = OutputPort()
    spin_angle: float = Output(0.0, "rad", "Wheel rotation on the carrier, positive forward", recorded=False)
    brake_torque: float = Output(0.0, "N.m", "Torque the brake gives, positive resisting forward rotation")
    travel: float = Output(0.0, "m", "Rise of the wheel centre from design in body axes, positive in jounce")
    steer: float = Output(0.0, "rad", "Steer angle against the body, positive to the left")
    camber: float = Output(0.0, "rad", "Camber against the body, negative with the top leaning inward")
    vertical_load: float = Output(0.0, "N", "Force of the wheel's tires along world z, positive up")
    energy: CouplingEnergy
    inner: int = -1
    """Its inner tire, if it is dual. Its own ports are then the outer tire's."""
    spin: float = State(0.0, "rad/s", "Wheel speed relative to the carrier, positive rolling forward")
    spin_acceleration: float = Derivative("spin", "rad/s2")


class InnerTire(Struct):
    load: WheelLoad = InputPort()
    hub: HubMotion = OutputPort()
    wheel: int
    offset: float
    """From the middle of the pair to the outer tire, along the hub's y."""
    pair: WheelLoad


class DamperMount(Struct):
    load: LineLoad = InputPort()
    stroke: Stroke = OutputPort()
    energy: CouplingEnergy


class Payload(Struct):
    mass: float = Parameter(0.0, "kg", "Mass of a payload, which is fixed to its body", minimum=0.0, tunable=False)
    gyration: Vec3
    """Its inertia per mass."""


class Head(Struct):
    """In the axes of the body that has the seat, without its elastic motion."""

    specific_force: Vec3 = Output(0.0, "m/s2", "Acceleration less gravity at the driver's head, in the seat's axes")
    angular_velocity: Vec3 = Output(0.0, "rad/s", "Rates of roll, pitch and yaw, in the seat's axes")


class Motion(Struct):
    position: Vec3 = Output(0.0, "m", "Mass centre of the body in world axes: x forward, y left, z up")
    velocity: Vec3 = Output(0.0, "m/s", "Velocity of the body's mass centre, in body axes")
    acceleration: Vec3 = Output(0.0, "m/s2", "Acceleration of the body's mass centre without gravity, in body axes")
    speed: float = Output(0.0, "m/s", "Magnitude of the velocity")
    roll: float = Output(0.0, "rad", "Roll angle, positive with the left side up")
    pitch: float = Output(0.0, "rad", "Pitch angle, positive nose down")
    yaw: float = Output(0.0, "rad", "Heading, positive to the left; it does not wrap")
    roll_rate: float = Output(0.0, "rad/s", "Angular velocity about body x, positive with the left side rising")
    pitch_rate: float = Output(0.0, "rad/s", "Angular velocity about body y, positive with the nose falling")
    yaw_rate: float = Output(0.0, "rad/s", "Angular velocity about body z, positive to the left")


class VehicleVariables(Motion):
    initial_speed: float = Parameter(0.0, "m/s", "Speed at the start, along +x", tunable=False)
    steering_angle: float = Input(
        0.0, "rad", "Hand-wheel angle, positive left; its start value acts within 0.2 s", optional=True
    )
    steering_torque: float = Input(
        0.0, "N.m", "Driver's torque on the hand wheel, positive left, if that is the steering's input", optional=True
    )

    seat_acceleration: Vec3 = Output(
        0.0, "m/s2", "Acceleration of the seat point with its elastic part, without gravity, in body axes"
    )
    distance: float = Output(0.0, "m", "Length of the path travelled")
    road_load: float = Output(0.0, "N.m", "Total drive torque that holds the initial speed", recorded=False)
    head: Head
    steering: Steering
    aero: Aero
    wheel: list[Wheel]
    inner: list[InnerTire]
    damper: list[DamperMount]
    time: float


@kernel
def point_acceleration(body: Body, point: Vec3) -> Vec3:
    """Of a point fixed to the body. Both are in body axes."""
    return combine(acceleration_at(body, body.R @ point), body.R)


@kernel
def report_head(head: Head, body: Body, point: Vec3, gravity: Vec3) -> None:
    head.specific_force = point_acceleration(body, point) - combine(gravity, body.R)
    head.angular_velocity = combine(angular(body.velocity), body.R)


@kernel
def report_body(d: Motion, R_WB: Mat3, p_WB: Vec3, v_WB: Vec3, w_WB: Vec3, a_WB: Vec3) -> None:
    """From the motion of the body's mass centre in world axes."""
    d.position, d.velocity, d.acceleration = p_WB, combine(v_WB, R_WB), combine(a_WB, R_WB)
    d.speed = norm(d.velocity)
    d.roll_rate, d.pitch_rate, d.yaw_rate = combine(w_WB, R_WB)
    d.roll, d.pitch = math.atan2(R_WB.z.y, R_WB.z.z), math.asin(clamp(-R_WB.z.x, -1.0, 1.0))
    d.yaw = counted_on(math.atan2(R_WB.y.x, R_WB.x.x), d.yaw)
