"""The two-track FMU's variables and model data.

An axle has three coordinates, held as x, y and z of a vector: the left travel, the right travel and the rack's.
A wheel's pose is its centre's shift from design in body axes, then its angles about x, y and z, applied as z, x, y.
"""

from typing import NamedTuple

from fmu_components.core.declaration import Derivative, Parameter, State, Struct
from fmu_components.core.ports import LineLoad
from fmu_components.core.table import Knot
from fmu_components.core.vectors import Mat3, Vec3
from fmu_components.multibody.blocks import Mat6, Vec6
from fmu_components.multibody.exposed import BodyMotion
from fmu_components.multibody.model import Mechanism, MechanismData
from fmu_components.two_track.surface import SplineSurface
from fmu_components.vehicle.aerodynamics import AeroData
from fmu_components.vehicle.steering import SteeringData
from fmu_components.vehicle.variables import Payload, VehicleVariables

BODY, FIRST_CARRIER = 1, 2
"""Indices among the mechanism's bodies. The payloads follow the carriers."""
DIVERGED, NO_EQUILIBRIUM = 1, 2


class Columns(NamedTuple):
    """A 6-vector for each coordinate of an axle."""

    left: Vec6
    right: Vec6
    rack: Vec6


class WheelMode(NamedTuple):
    """A wheel on its compliance in one direction."""

    shape: Vec6
    """The carrier's shift and turn in body axes, per shift of the tread on the road."""
    compliance: float
    """Of the tread."""
    inertia: float
    """The modal mass times the compliance, in s²."""


class CornerData(Struct):
    side: float
    """1 left, -1 right."""
    axle: int
    carrier_reaction: float
    """The share of the drive torque's reaction that the carrier takes, and not the body: 1 or 0."""
    design: Vec3
    """The wheel centre from the body's mass centre."""
    path: SplineSurface
    """The pose against own and opposite travel. Its z would be the travel, and holds the damper's extension instead."""
    steered: SplineSurface
    """What the rack adds to the pose, against rack and own travel. Without points if the axle has no steering."""
    compliance: Mat6
    cross_compliance: Mat6
    """As rows, what each part of this wheel's load, and of the opposite one's, adds to the pose."""
    held: WheelMode
    rolling: WheelMode
    """Fore and aft: while the brake holds the wheel, and while it does not."""
    sideways: WheelMode
    spring_inset: float
    """How far inboard of the wheel the spring acts, over the track."""
    spring: list[Knot]
    """What the wheel rate and the preload leave of the force."""
    damping: list[Knot]
    damper: int
    """Its index among the dampers, or -1."""


class ModeState(Struct):
    force: float = State(0.0, "N", "Elastic force of this mode of the wheel, which follows the tire's")
    rate: float = State(0.0, "N/s", "Rate of that force")
    force_rate: float = Derivative("force", "N/s")
    acceleration: float = Derivative("rate", "N/s2")


class CarrierShare(Struct):
    """What a carrier with its rotor adds to the equations of the body and of its axle."""

    body_block: Mat6
    body_load: Vec6
    coupling: Columns
    axle_block: Mat3
    axle_load: Vec3


class Corner(Struct):
    wheel_rate: float = Parameter(0.0, "N/m", "Rate of the spring at the wheel centre, at design height", minimum=0.0)
    preload: float = Parameter(0.0, "N", "Force of the spring at the wheel centre, at design height")
    travel: float = State(0.0, "m", "Wheel travel without the lift of steering, positive in jounce")
    rate: float = State(0.0, "m/s", "Rate of the wheel travel")
    travel_rate: float = Derivative("travel", "m/s")
    acceleration: float = Derivative("rate", "m/s2")
    force: Vec3 = State(0.0, "N", "Lagged force that deflects the suspension, in body axes")
    moment: Vec3 = State(0.0, "N.m", "Lagged moment that deflects the suspension, about the ground, in body axes")
    force_rate: Vec3 = Derivative("force", "N/s")
    moment_rate: Vec3 = Derivative("moment", "N.m/s")
    fore_aft: ModeState
    sideways: ModeState
    fore_aft_mode: WheelMode
    """The one that holds now."""
    pose: Vec6
    drift: Vec6
    """The pose's second derivative in time, if the coordinates keep their rates."""
    slopes: Columns
    """Of the pose."""
    motion: Columns
    """The carrier's velocity against the body per rate of each coordinate, in world axes."""
    lever: Vec3
    """From the body's mass centre to the wheel centre, in world axes."""
    extension: float
    stroke_slopes: Vec3
    damper: LineLoad
    share: CarrierShare


class RackState(Struct):
    travel: float = State(0.0, "m", "Travel of the rack")
    rate: float = State(0.0, "m/s", "Rate of the rack's travel")
    travel_rate: float = Derivative("travel", "m/s")
    acceleration: float = Derivative("rate", "m/s2")


class AxleData(Struct):
    track: float
    roll_moment: list[Knot]
    """What the roll stiffness leaves of the auxiliary moment."""
    on_column: bool
    rack_mass: float
    rack_damping: float
    rack_travel: float
    rack_stiffness: float
    """The last two lead a rack that is not on the column."""


class AxleState(Struct):
    roll_stiffness: float = Parameter(0.0, "N.m/rad", "Auxiliary roll stiffness, as of an anti-roll bar")
    steered: list[RackState]
    """One, or none."""
    position: Vec3
    velocity: Vec3
    acceleration: Vec3
    filtered: Vec3
    change: Vec3
    """Its part of the solution."""
    follows: Columns
    """How that part falls with the body's."""


class TwoTrackData(Struct):
    """Axle i has the corners 2 i and 2 i + 1."""

    mechanism: MechanismData
    rolling_radius: float
    compliance_lag: float
    seat: Vec3
    head: Vec3
    payloads: list[Vec3]
    """Like the seat, from the body's mass centre in body axes."""
    corners: list[CornerData]
    axles: list[AxleData]
    steering: SteeringData
    aero: AeroData


class TwoTrackVariables(VehicleVariables):
    body: list[BodyMotion]
    corner: list[Corner]
    axle: list[AxleState]
    payload: list[Payload]
    mechanism: Mechanism
