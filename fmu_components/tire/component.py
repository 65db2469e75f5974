"""The tire FMU: Magic Formula forces with relaxation, on a point of the road.

A step receives the hub's motion at its start. It first redoes the previous step's relaxation, whose end is now known,
then predicts the load at its own end for unchanged velocities, with the tangents that correct for the rest.
"""

import math
from typing import NamedTuple

from fmu_components.core.component import OK, Component
from fmu_components.core.declaration import Derivative, Input, InputPort, Output, OutputPort, Parameter, State, Struct
from fmu_components.core.kernel import kernel
from fmu_components.core.ports import HubMotion, WheelLoad
from fmu_components.core.vectors import (
    Y_AXIS,
    Z_AXIS,
    Mat3,
    Vec3,
    along,
    clamp,
    combine,
    cross,
    dot,
    rotation,
    times,
    to_sym3,
    turned,
    unit,
)
from fmu_components.road.surface import Road, friction_at, height_and_slope
from fmu_components.tire.carcass import effective_radius, elastic_load, free_radius, relaxation_lengths
from fmu_components.tire.coefficients import Coefficients
from fmu_components.tire.magic_formula import Forces, Scaling, Slip, forces, within_ranges
from fmu_components.tire.relaxation import (
    SHORTEST_LENGTH,
    limit_factor,
    local_length,
    rolling_share,
    stored_slip_limit,
    weights,
)

_HEAVIEST_START = 5.0
"""In nominal loads."""
_LEAST_NORMAL = 0.1
_LEAST_FRICTION = 1e-3


class TireData(Struct):
    coefficients: Coefficients
    road: Road


class Contact(NamedTuple):
    axes: Mat3
    """The contact frame's x, y and z as rows, in world axes."""
    axle: Vec3
    arm: Vec3
    effective_radius: float


class Scales(Struct):
    longitudinal_friction: float = Parameter(1.0, "1", "Factor on LMUX", above=0.0)
    lateral_friction: float = Parameter(1.0, "1", "Factor on LMUY", above=0.0)
    slip_stiffness: float = Parameter(1.0, "1", "Factor on LKX", above=0.0)
    cornering_stiffness: float = Parameter(1.0, "1", "Factor on LKY", above=0.0)


class Ground(Struct):
    """Laid over the road in the tire's data. Over a flat road of friction 1 it is the road."""

    height: float = Input(0.0, "m", "Height added to the road under the wheel centre, positive up", optional=True)
    normal: Vec3 = Input(Z_AXIS, "1", "Upward normal in world axes; its slopes add to the road's", optional=True)
    friction: float = Input(1.0, "1", "Factor on the road's friction", optional=True)


class Relaxation(Struct):
    slip: float = State(0.0, "1", "Transient slip at the start of the last step: kappa, or tan(alpha)")
    slip_rate: float = Derivative("slip", "1/s")
    velocity: float
    """The slip velocity at the start of the last step."""
    length: float = SHORTEST_LENGTH
    earlier_length: float = SHORTEST_LENGTH
    limit: float


class Tire(Component):
    """Magic Formula 5.2 or 6.1 tire with relaxation and point contact; the road is part of its data."""

    identifier = "tire"

    side: float = Parameter(
        1.0, "1", "Mounting side: negative right, else left", minimum=-1.0, maximum=1.0, tunable=False
    )
    pressure: float = Parameter(220e3, "Pa", "Inflation pressure; 5.2 files ignore it", minimum=2e4, maximum=2e6)
    friction: float = Parameter(1.0, "1", "Factor on the road's friction", above=0.0)
    low_speed_damping: float = Parameter(12000.0, "N.s/m", "Damping of the contact patch at rest", minimum=0.0)
    damping_time: float = Parameter(0.002, "s", "Damping over stiffness of the carcass, in the road plane", minimum=0.0)
    scale: Scales
    hub: HubMotion = InputPort()
    ground: Ground

    load: WheelLoad = OutputPort()
    force: Vec3 = Output(0.0, "N", "Force of the road on the tire in contact axes: x forward, y left, z up")
    moment: Vec3 = Output(0.0, "N.m", "Overturning, rolling and aligning moment in contact axes")
    slip_ratio: float = Output(0.0, "1", "(rolling speed - Vx) / max(|Vx|, VXLOW): positive driving, -1 locked")
    slip_angle: float = Output(0.0, "rad", "atan(Vy / max(|Vx|, VXLOW)): positive sliding left, giving Fy < 0")
    inclination: float = Output(0.0, "rad", "Inclination to the road, positive with the top leaning right")
    speed: float = Output(0.0, "m/s", "Vx, the wheel centre's speed along the road, positive forward")
    rolling_speed: float = Output(0.0, "m/s", "Spin times effective rolling radius, positive forward")
    deflection: float = Output(0.0, "m", "Free radius less loaded radius; negative off the ground")
    road_height: float = Output(0.0, "m", "Road height under the wheel centre, positive up")
    road_friction: float = Output(1.0, "1", "Friction scale under the wheel centre")
    out_of_range: float = Output(0.0, "1", "1 while an input is held to the range the file was fitted over")

    longitudinal: Relaxation
    lateral: Relaxation
    contact: Contact
    last_step: float

    @kernel
    def initialize(self, m: TireData) -> int:
        """Steady rolling. A hub far above or below the road gets the tangent at nominal load, which leads it there."""
        c = m.coefficients
        elastic, stiffness = _touch_road(self, m, 0.0, 0.0)
        if not -c.FNOMIN < elastic < _HEAVIEST_START * c.FNOMIN:
            lift = self.deflection - c.FNOMIN / c.VERTICAL_STIFFNESS
            elastic, stiffness = _touch_road(self, m, 0.0, lift / self.contact.axes.z.z)
        self.longitudinal.velocity, self.lateral.velocity = _slip_velocities(self)
        self.longitudinal.slip, self.lateral.slip = self.slip_ratio, math.tan(self.slip_angle)
        result = _evaluate(self, c, max(elastic, 0.0), self.longitudinal.slip, self.lateral.slip)
        self.force = Vec3(self.force.x, self.force.y, elastic)
        spin_leverage = self.contact.effective_radius / max(-dot(self.contact.arm, self.contact.axes.z), 0.01)
        steady = abs(result.x.K) / max(abs(self.speed), c.VXLOW) * spin_leverage
        _publish(self, stiffness, Vec3(steady, 0.0, 0.0))
        return OK

    @kernel
    def step(self, m: TireData, dt: float) -> int:
        _catch_up(self, m.coefficients)
        _predict_load(self, m, dt)
        self.last_step = dt
        return OK

    @kernel
    def derive(self, m: TireData) -> int:
        for _ in range(3):  # the vertical force depends a little on the other two
            _predict_load(self, m, 0.0)
        along_x, along_y = _slip_velocities(self)
        for state, velocity in (self.longitudinal, along_x), (self.lateral, along_y):
            state.slip_rate = (velocity - abs(self.speed) * state.slip) / state.length
        return OK


@kernel
def _predict_load(d: Tire, m: TireData, dt: float) -> None:
    c = m.coefficients
    elastic, stiffness = _touch_road(d, m, dt, 0.0)
    vertical_damping = c.VERTICAL_DAMPING if elastic > 0.0 else 0.0
    Fz = max(elastic - vertical_damping * dot(d.hub.velocity, d.contact.axes.z), 0.0)

    along_x, along_y = _slip_velocities(d)
    kappa, kappa_gain = _predicted(d.longitudinal, along_x, abs(d.speed), dt)
    lateral, lateral_gain = _predicted(d.lateral, along_y, abs(d.speed), dt)
    held = _limit(d, c, kappa, lateral)
    relaxed_x, relaxed_y = held * kappa - d.longitudinal.slip, held * lateral - d.lateral.slip
    # Damping enters as slip, so that it cannot take the force past the friction limit.
    at_rest = d.low_speed_damping * (1.0 - abs(rolling_share(d.speed, c.VXLOW))) / c.FNOMIN
    kappa, kappa_gain = _damped(d, d.longitudinal, held * kappa, kappa_gain, along_x, at_rest / abs(c.PKX1))
    lateral, lateral_gain = _damped(d, d.lateral, held * lateral, lateral_gain, along_y, at_rest / abs(c.PKY1))
    result = _evaluate(d, c, Fz, kappa, lateral)

    damping_x, damping_y = max(result.x.slope, 0.0) * kappa_gain, max(-result.y.slope, 0.0) * lateral_gain
    _publish(d, stiffness if Fz > 0.0 else 0.0, Vec3(damping_x, damping_y, vertical_damping))
    d.load.anticipated = combine(Vec3(result.x.slope * relaxed_x, result.y.slope * relaxed_y, 0.0), d.contact.axes)


@kernel
def _mirror(d: Tire, c: Coefficients) -> float:
    return math.copysign(1.0, d.side) * c.fitted_side


@kernel
def _spin(d: Tire, axle: Vec3) -> float:
    return d.hub.spin + dot(d.hub.angular_velocity, axle)


@kernel
def _touch_road(d: Tire, m: TireData, ahead: float, lift: float) -> tuple[float, float]:
    """Find the contact and its slips, `ahead` seconds on and `lift` higher. Returns the elastic load and its rate."""
    c, hub = m.coefficients, d.hub
    centre = hub.position + ahead * hub.velocity + lift * Z_AXIS
    axle = rotation(turned(hub.orientation, ahead * hub.angular_velocity)) @ Y_AXIS
    height, slope = height_and_slope(m.road, centre.x, centre.y)
    tilt = 1.0 / max(d.ground.normal.z, _LEAST_NORMAL) * Vec3(d.ground.normal.x, d.ground.normal.y, 0.0)
    d.road_height = height + d.ground.height - ahead * dot(tilt, hub.velocity)
    d.road_friction = d.friction * friction_at(m.road, centre.x, centre.y) * max(d.ground.friction, _LEAST_FRICTION)
    normal = unit(Vec3(-slope, 0.0, 1.0) + tilt)
    forward = unit(cross(axle, normal))
    up = cross(forward, axle)
    radius = (centre.z - d.road_height) * normal.z / max(dot(up, normal), 0.2)
    spin = _spin(d, axle)
    d.inclination = math.asin(clamp(dot(axle, normal), -1.0, 1.0))
    d.deflection = free_radius(c, spin) - radius

    mirror = _mirror(d, c)
    last = Vec3(d.force.x, mirror * d.force.y, d.force.z)
    elastic, stiffness = elastic_load(c, radius, spin, mirror * d.inclination, d.pressure, last)
    rolling_radius = effective_radius(c, max(elastic, 0.0), spin, d.pressure)
    arm = -clamp(radius, 0.0, c.UNLOADED_RADIUS) * up
    d.contact = Contact(Mat3(forward, cross(normal, forward), normal), axle, arm, rolling_radius)
    d.load.position = centre

    d.speed, d.rolling_speed = dot(hub.velocity, forward), spin * rolling_radius
    along_x, along_y = _slip_velocities(d)
    d.slip_ratio = along_x / max(abs(d.speed), c.VXLOW)
    d.slip_angle = math.atan(along_y / max(abs(d.speed), c.VXLOW))
    return elastic, stiffness


@kernel
def _slip_velocities(d: Tire) -> tuple[float, float]:
    """What drives kappa and tan(alpha): rolling speed less Vx, and the contact point's Vy."""
    hub, contact = d.hub, d.contact
    along_x = _spin(d, contact.axle) * contact.effective_radius - dot(hub.velocity, contact.axes.x)
    return along_x, dot(hub.velocity + cross(hub.angular_velocity, contact.arm), contact.axes.y)


@kernel
def _redo(state: Relaxation, velocity: float, speed: float, dt: float) -> None:
    decay, early, late = weights(0.5 * (state.length + state.earlier_length), speed, dt)
    state.slip = decay * state.slip + early * state.velocity + late * velocity
    state.velocity, state.earlier_length = velocity, state.length


@kernel
def _limit(d: Tire, c: Coefficients, kappa: float, lateral: float) -> float:
    moving = max(abs(d.speed), abs(d.rolling_speed), abs(d.lateral.velocity))
    return limit_factor(kappa, lateral, d.longitudinal.limit, d.lateral.limit, rolling_share(moving, c.VXLOW))


@kernel
def _catch_up(d: Tire, c: Coefficients) -> None:
    """Bring the slips to the start of this step, with the velocities the hub really reached."""
    along_x, along_y = _slip_velocities(d)
    _redo(d.longitudinal, along_x, abs(d.speed), d.last_step)
    _redo(d.lateral, along_y, abs(d.speed), d.last_step)
    held = _limit(d, c, d.longitudinal.slip, d.lateral.slip)
    d.longitudinal.slip *= held
    d.lateral.slip *= held


@kernel
def _predicted(state: Relaxation, velocity: float, speed: float, dt: float) -> tuple[float, float]:
    """The slip at the end of the step, and its change per slip velocity there."""
    decay, early, late = weights(state.length, speed, dt)
    return decay * state.slip + early * state.velocity + late * velocity, late


@kernel
def _damped(
    d: Tire, state: Relaxation, slip: float, gain: float, velocity: float, at_rest: float
) -> tuple[float, float]:
    """The slip plus `damping_time` times its rate plus `at_rest` times the slip velocity, and that sum's gain."""
    lead = d.damping_time / state.length
    kept = 1.0 - lead * abs(d.speed)
    return kept * slip + (lead + at_rest) * velocity, kept * gain + lead + at_rest


@kernel
def _evaluate(d: Tire, c: Coefficients, Fz: float, kappa: float, lateral: float) -> Forces:
    """Set force and moment, mirrored if the tire is mounted on the other side than it was fitted for."""
    mirror = _mirror(d, c)
    slip = Slip(Fz, kappa, mirror * math.atan(lateral), mirror * d.inclination, d.speed, d.pressure)
    scaling = Scaling(
        d.road_friction * d.scale.longitudinal_friction,
        d.road_friction * d.scale.lateral_friction,
        d.scale.slip_stiffness,
        d.scale.cornering_stiffness,
        rolling_share(d.speed, c.VXLOW),
    )
    result = forces(c, slip, scaling)
    d.force = times(Vec3(1.0, mirror, 1.0), result.force)
    d.moment = times(Vec3(mirror, rolling_share(d.rolling_speed, c.VXLOW), mirror), result.moment)
    d.out_of_range = 1.0 if Fz > 0.0 and within_ranges(c, slip) != slip else 0.0

    length_x, length_y = relaxation_lengths(c, slip, result)
    viscous = d.damping_time * abs(d.speed)
    d.longitudinal.length = local_length(length_x, result.x) + viscous
    d.lateral.length = local_length(length_y, result.y) + viscous
    d.longitudinal.limit, d.lateral.limit = stored_slip_limit(result.x), stored_slip_limit(result.y)
    return result


@kernel
def _publish(d: Tire, stiffness: float, damping: Vec3) -> None:
    load, hub, contact = d.load, d.hub, d.contact
    load.force, load.moment, load.arm = combine(d.force, contact.axes), combine(d.moment, contact.axes), contact.arm
    load.stiffness = to_sym3(along(contact.axes, Vec3(0.0, 0.0, stiffness)))
    load.damping = to_sym3(along(contact.axes, damping))
    load.velocity = hub.velocity + cross(hub.angular_velocity + hub.spin * contact.axle, contact.arm)
