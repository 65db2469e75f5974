"""The chassis FMU's variables and model data."""

from fmu_components.core.declaration import Derivative, Input, InputPort, Output, OutputPort, Parameter, State, Struct
from fmu_components.core.ports import AttachmentLoad, AttachmentMotion, HubMotion, LineLoad, Stroke, WheelLoad
from fmu_components.core.vectors import Quat, Vec3
from fmu_components.multibody.exposed import BodyMotion, Spring
from fmu_components.multibody.model import Mechanism, MechanismData
from fmu_components.multibody.probes import Probe, RawMode, ReadingData
from fmu_components.vehicle.aerodynamics import Aero, AeroData
from fmu_components.vehicle.steering import Steering, SteeringData


class Energy(Struct):
    error: float = Output(0.0, "J", "Energy that this coupling has made up, estimated; negative if it lost some")
    exchanged: float = Output(0.0, "J", "Energy that has passed through this coupling, either way")


class Flexing(Struct):
    energy: Energy


class Wheel(Struct):
    load: WheelLoad = InputPort()
    brake_capacity: float = Input(0.0, "N.m", "Largest torque the brake can give; it opposes rotation")
    drive_torque: float = Input(0.0, "N.m", "Drive shaft torque, positive driving forward", optional=True)
    hub: HubMotion = OutputPort()
    spin_angle: float = Output(0.0, "rad", "Wheel rotation on the carrier, positive forward", recorded=False)
    brake_torque: float = Output(0.0, "N.m", "Torque the brake gives, positive resisting forward rotation")
    travel: float = Output(0.0, "m", "Rise of the wheel centre from design in body axes, positive in jounce")
    steer: float = Output(0.0, "rad", "Steer angle against the body, positive to the left")
    camber: float = Output(0.0, "rad", "Camber against the body, negative with the top leaning inward")
    energy: Energy
    spin: float = State(0.0, "rad/s", "Wheel speed relative to the carrier, positive rolling forward")
    spin_acceleration: float = Derivative("spin", "rad/s2")


class DamperMount(Struct):
    load: LineLoad = InputPort()
    stroke: Stroke = OutputPort()
    energy: Energy


class Attachment(Struct):
    motion: AttachmentMotion = InputPort()
    load: AttachmentLoad = OutputPort()
    start_force: Vec3
    earlier_force: Vec3
    earlier_deflection: Vec3
    reported_deflection: Vec3


class Bar(Struct):
    rate: float = Parameter(0.0, "N.m/rad", "Torsional rate of the anti-roll bar", minimum=0.0)


class Payload(Struct):
    mass: float = Parameter(0.0, "kg", "Point mass fixed to the body", minimum=0.0, tunable=False)


class WheelData(Struct):
    orientation: Quat
    """Of the hub on its carrier: static toe and camber."""
    design: Vec3
    """The wheel centre in body axes."""
    side: float
    """1 left, -1 right."""


class AttachmentData(Struct):
    is_line: bool
    element: int


class Rack(Struct):
    joint: int
    travel: float


class ChassisData(Struct):
    """The integer lists give, for each item of the chassis's list of that name, its index in the mechanism."""

    mechanism: MechanismData
    body: int
    seat: Vec3
    """From the body's mass centre, in body axes."""
    seat_yields: bool
    """Whether the seat is on the body FMU."""
    seat_probe: int = -1
    """Which of the probes it is, if the body's modes are in the chassis."""
    readings: ReadingData
    rolling_radius: float
    wheels: list[WheelData]
    attachments: list[AttachmentData]
    steering: SteeringData
    aero: AeroData
    racks: list[Rack]
    """The first is on the column. The others follow the hand wheel through their own springs."""
    dampers: list[int]
    bars: list[int]
    payloads: list[int]


class ChassisVariables(Struct):
    initial_speed: float = Parameter(0.0, "m/s", "Speed at the start, along +x", tunable=False)
    steering_angle: float = Input(
        0.0, "rad", "Hand-wheel angle, positive left; its start value acts within 0.2 s", optional=True
    )
    steering_torque: float = Input(
        0.0, "N.m", "Driver's torque on the hand wheel, positive left, if that is the steering's input", optional=True
    )
    seat_elastic_acceleration: Vec3 = Input(
        0.0, "m/s2", "Elastic part of the seat point's acceleration, in body axes", optional=True
    )

    position: Vec3 = Output(0.0, "m", "Mass centre of the body in world axes: x forward, y left, z up")
    velocity: Vec3 = Output(0.0, "m/s", "Velocity of the body's mass centre, in body axes")
    acceleration: Vec3 = Output(0.0, "m/s2", "Acceleration of the body's mass centre without gravity, in body axes")
    seat_acceleration: Vec3 = Output(
        0.0, "m/s2", "Acceleration of the seat point with its elastic part, without gravity, in body axes"
    )
    speed: float = Output(0.0, "m/s", "Magnitude of the velocity")
    distance: float = Output(0.0, "m", "Length of the path travelled")
    roll: float = Output(0.0, "rad", "Roll angle, positive with the left side up")
    pitch: float = Output(0.0, "rad", "Pitch angle, positive nose down")
    yaw: float = Output(0.0, "rad", "Heading, positive to the left; it does not wrap")
    roll_rate: float = Output(0.0, "rad/s", "Angular velocity about body x, positive with the left side rising")
    pitch_rate: float = Output(0.0, "rad/s", "Angular velocity about body y, positive with the nose falling")
    yaw_rate: float = Output(0.0, "rad/s", "Angular velocity about body z, positive to the left")
    road_load: float = Output(0.0, "N.m", "Total drive torque that holds the initial speed", recorded=False)
    steering: Steering
    aero: Aero
    flexing: Flexing

    body: list[BodyMotion]
    wheel: list[Wheel]
    damper: list[DamperMount]
    attachment: list[Attachment]
    spring: list[Spring]
    bar: list[Bar]
    payload: list[Payload]
    probe: list[Probe]
    mode: list[RawMode]
    mechanism: Mechanism
    time: float
