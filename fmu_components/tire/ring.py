"""The tire FMU with a rigid ring (after Zegelaar, 1998, and Maurice, 2000; the equations are from memory).

The belt is a rigid body on sidewall springs, with dampers that turn with the wheel. The road's forces act on the belt,
and slip comes from its motion. What the sidewall does not supply of the tire's compliance is left to the residual
spring and to relaxation, so total stiffness and steady forces are those of the tire without a ring.

A step extrapolates the rim at constant acceleration and integrates the belt by velocity Verlet in substeps. The next
step corrects the belt's offsets for the motion that the rim really made. All vectors are in world axes.
"""

import math
from typing import NamedTuple

from fmu_components.core.component import OK, Component
from fmu_components.core.constants import GRAVITY
from fmu_components.core.declaration import Derivative, State, Struct
from fmu_components.core.kernel import kernel
from fmu_components.core.vectors import (
    IDENTITY,
    Z_AXIS,
    ZERO,
    ZERO_MATRIX,
    Vec3,
    combine,
    cross,
    dot,
    norm,
    outer,
    to_mat3,
    to_sym3,
    unit,
)
from fmu_components.tire.coefficients import Coefficients
from fmu_components.tire.contact import (
    AT_WALL,
    FAILURES,
    Rim,
    closing_speed,
    pitching_slip,
    rim_ahead,
    sense_road,
    slip_velocities,
    update_contact,
)
from fmu_components.tire.loose import build_wedge
from fmu_components.tire.magic_formula import pressure_increment
from fmu_components.tire.parking import twist_patch
from fmu_components.tire.relaxation import weights
from fmu_components.tire.rolling import resist_rolling
from fmu_components.tire.slips import damped, evaluate, held_share, roll_steadily
from fmu_components.tire.variables import Plane, Relaxation, TireData, TireVariables

_STIFFEST_CONTACT = 0.5
"""As a share of the sidewall's stiffness. It bounds the residual spring of a bottomed tire, not the static load."""


class Rates(NamedTuple):
    """Of a spring or damper with the wheel's symmetry."""

    in_plane: float
    axial: float


class Sidewall(NamedTuple):
    stiffness: Rates
    damping: Rates
    angular_stiffness: Rates
    angular_damping: Rates


class Belt(Struct):
    offset: Vec3 = State(0.0, "m", "Belt centre less rim centre, in world axes")
    velocity: Vec3 = State(0.0, "m/s", "Velocity of the belt centre, in world axes")
    turn: Vec3 = State(0.0, "rad", "Small turn of the belt against the rim, in world axes")
    momentum: Vec3 = State(0.0, "N.m.s", "Angular momentum of the belt, in world axes")
    offset_rate: Vec3 = Derivative("offset", "m/s")
    acceleration: Vec3 = Derivative("velocity", "m/s2")
    turn_rate: Vec3 = Derivative("turn", "rad/s")
    moment: Vec3 = Derivative("momentum", "N.m")
    yaw: float
    """The belt's steer angle beyond the static one, which the Magic Formula's fit already holds."""


class RingTire(TireVariables, Component):
    """Magic Formula or table tire with a rigid ring; the road is part of its data.

    The belt's mass and inertia are in this FMU, so the chassis's wheel must be without them.
    """

    identifier = "ring_tire"
    max_step = 0.002
    failures = FAILURES

    belt: Belt
    wall: Sidewall
    last: Rim
    """At the start of the last step."""
    expected: Rim
    """At its end."""

    @kernel
    def initialize(self, m: TireData) -> int:
        c, belt = m.coefficients, self.belt
        self.last = self.expected = rim = roll_steadily(self, m)
        for _ in range(3):  # rolling softens the sidewall by the offset that follows from it
            set_sidewall(self, c, rim)
            _rest_on_sidewall(self, c, rim)
        belt.velocity = rim.velocity
        axis = unit(_belt_axis(belt.turn, rim))
        belt.momentum = _times(Rates(c.BELT_IXX, c.BELT_IYY), axis, rim.turning + cross(belt.turn, rim.turning))
        self.load.force -= c.BELT_MASS * GRAVITY * Z_AXIS
        return OK

    @kernel
    def step(self, m: TireData, dt: float) -> int:
        c, rim, before = m.coefficients, rim_ahead(self.hub, 0.0), self.plane
        acceleration = spinning_up = ZERO
        if self.last_step > 0.0:
            _catch_up(self, c, rim)
            acceleration = 1.0 / self.last_step * (rim.velocity - self.last.velocity)
            spinning_up = 1.0 / self.last_step * (rim.turning - self.last.turning)
        set_sidewall(self, c, rim)
        force, moment = _load_on_rim(self, c, rim)
        twist_patch(self, dt)
        build_wedge(self, c, dt)
        end = _extrapolated(rim, acceleration, spinning_up, dt)
        sense_road(self, m, end, dt)
        count = max(math.ceil(dt / m.inner_step - 1e-6), 1)
        for part in range(1, count + 1):
            middle = _extrapolated(rim, acceleration, spinning_up, (part - 0.5) * dt / count)
            reached = _extrapolated(rim, acceleration, spinning_up, part * dt / count)
            _substep(self, m, middle, reached, _between(before, self.plane, part / count), dt / count)
        publish_on_rim(self, c, end, dt)
        tangent = to_mat3(self.load.damping) @ (end.velocity - rim.velocity)
        self.load.anticipated, self.load.anticipated_moment = (
            self.load.force + tangent - force,
            self.load.moment - moment,
        )
        self.last, self.expected, self.last_step = rim, end, dt
        return AT_WALL if self.is_at_wall else OK

    @kernel
    def derive(self, m: TireData) -> int:
        c, belt, rim = m.coefficients, self.belt, rim_ahead(self.hub, 0.0)
        set_sidewall(self, c, rim)
        sense_road(self, m, rim, 0.0)
        for _ in range(4):  # the road's forces depend a little on each other
            load_belt(self, m, rim, self.plane, belt.velocity, belt.momentum)
        belt.offset_rate, belt.turn_rate = belt.velocity - rim.velocity, turn_rate_of(c, rim, belt.turn, belt.momentum)
        for state in self.longitudinal, self.lateral:
            state.slip_rate = (state.velocity - abs(self.speed) * state.slip) / state.length
        publish_on_rim(self, c, rim, 0.0)
        load, arm = self.load, self.contact.arm  # at the point of the start, where the chassis holds its tangents
        load.arm, load.moment = arm, load.moment - cross(arm, load.force)
        load.velocity += cross(rim.turning, arm)
        return OK


@kernel
def _times(rates: Rates, axle: Vec3, vector: Vec3) -> Vec3:
    return rates.in_plane * vector + (rates.axial - rates.in_plane) * dot(axle, vector) * axle


@kernel
def _between(a: Plane, b: Plane, t: float) -> Plane:
    return Plane(
        a.height + t * (b.height - a.height),
        a.slope_x + t * (b.slope_x - a.slope_x),
        a.slope_y + t * (b.slope_y - a.slope_y),
    )


@kernel
def _extrapolated(rim: Rim, acceleration: Vec3, spinning_up: Vec3, time: float) -> Rim:
    """The spin's own direction turns with the axle, so only what lies across the axle moves it."""
    turning = rim.turning + time * spinning_up
    swing = cross(rim.turning, rim.axle)
    axle = unit(
        rim.axle + time * swing + 0.5 * time * time * (cross(spinning_up, rim.axle) + cross(rim.turning, swing))
    )
    return Rim(
        rim.centre + time * (rim.velocity + 0.5 * time * acceleration),
        axle,
        rim.velocity + time * acceleration,
        turning,
    )


@kernel
def _spring(inertia: float, frequency: float, factor: float) -> float:
    return inertia * (math.tau * frequency) ** 2 * max(factor, 0.1)


@kernel
def set_sidewall(d: RingTire, c: Coefficients, rim: Rim) -> None:
    """Pressure stiffens it, by factors from memory, and rolling softens it in its plane."""
    dp, offset = pressure_increment(c, d.pressure), d.belt.offset
    rolled = math.sqrt(abs(dot(rim.turning, rim.axle)) / c.LONGVL * norm(offset - dot(offset, rim.axle) * rim.axle))
    radial = _spring(c.BELT_MASS, c.FREQ_LONG, (1.0 + 0.65 * dp) * (1.0 - c.Q_BVX * rolled))
    lateral = _spring(c.BELT_MASS, c.FREQ_LAT, 1.0 + 0.74 * dp)
    tilt = _spring(c.BELT_IXX, c.FREQ_YAW, 1.0 + 0.69 * dp)
    wind_up = _spring(c.BELT_IYY, c.FREQ_WINDUP, (1.0 + 0.49 * dp) * (1.0 - c.Q_BVT * rolled))
    d.wall = Sidewall(
        Rates(radial, lateral),
        Rates(2.0 * c.DAMP_LONG * math.sqrt(radial * c.BELT_MASS), 2.0 * c.DAMP_LAT * math.sqrt(lateral * c.BELT_MASS)),
        Rates(tilt, wind_up),
        Rates(2.0 * c.DAMP_YAW * math.sqrt(tilt * c.BELT_IXX), 2.0 * c.DAMP_WINDUP * math.sqrt(wind_up * c.BELT_IYY)),
    )
    radius = norm(d.contact.arm)
    d.sidewall = Vec3(
        1.0 / radial + radius * d.contact.effective_radius / wind_up, 1.0 / lateral + radius**2 / tilt, 0.0
    )


@kernel
def _yielding(stiffness: Rates, damping: Rates, rim: Rim, load: Vec3) -> Vec3:
    """The steady deflection under a load. The turning dampers swing it round the axle."""
    axial = dot(load, rim.axle) * rim.axle
    k, swing = stiffness.in_plane, damping.in_plane * dot(rim.turning, rim.axle)
    return 1.0 / stiffness.axial * axial + 1.0 / (k * k + swing * swing) * (
        k * (load - axial) + swing * cross(rim.axle, load)
    )


@kernel
def _road_load(d: RingTire, c: Coefficients) -> tuple[Vec3, Vec3]:
    """On the belt, with its weight, about the rim's centre."""
    force = combine(d.force, d.contact.axes)
    return force - c.BELT_MASS * GRAVITY * Z_AXIS, combine(d.moment, d.contact.axes) + cross(d.contact.arm, force)


@kernel
def _rest_on_sidewall(d: RingTire, c: Coefficients, rim: Rim) -> None:
    force, moment = _road_load(d, c)
    d.belt.offset = _yielding(d.wall.stiffness, d.wall.damping, rim, force)
    d.belt.turn = _yielding(d.wall.angular_stiffness, d.wall.angular_damping, rim, moment)


@kernel
def _belt_axis(turn: Vec3, rim: Rim) -> Vec3:
    """A little longer than a unit vector."""
    return rim.axle + cross(turn, rim.axle)


@kernel
def turn_rate_of(c: Coefficients, rim: Rim, turn: Vec3, momentum: Vec3) -> Vec3:
    axis = _belt_axis(turn, rim)
    axial = (1.0 / c.BELT_IYY - 1.0 / c.BELT_IXX) / dot(axis, axis) * dot(axis, momentum)
    return 1.0 / c.BELT_IXX * momentum - rim.turning - cross(turn, rim.turning) + axial * axis


@kernel
def _sidewall_load(d: RingTire, rim: Rim, velocity: Vec3, turn_rate: Vec3) -> tuple[Vec3, Vec3]:
    """On the rim, with the belt moving so."""
    belt, wall = d.belt, d.wall
    sliding = velocity - rim.velocity - cross(rim.turning, belt.offset)
    twisting = turn_rate - cross(rim.turning, belt.turn)
    force = _times(wall.stiffness, rim.axle, belt.offset) + _times(wall.damping, rim.axle, sliding)
    return force, _times(wall.angular_stiffness, rim.axle, belt.turn) + _times(wall.angular_damping, rim.axle, twisting)


@kernel
def _load_on_rim(d: RingTire, c: Coefficients, rim: Rim) -> tuple[Vec3, Vec3]:
    return _sidewall_load(d, rim, d.belt.velocity, turn_rate_of(c, rim, d.belt.turn, d.belt.momentum))


@kernel
def _belt_slip_velocities(d: RingTire, rim: Rim, velocity: Vec3, turn_rate: Vec3) -> tuple[float, float]:
    along_x, along_y = slip_velocities(d, velocity, rim.turning + turn_rate)
    return along_x, along_y - d.speed * d.belt.yaw


@kernel
def load_belt(d: RingTire, m: TireData, rim: Rim, plane: Plane, velocity: Vec3, momentum: Vec3) -> None:
    """Set the road's forces and the belt's accelerations.

    The residual spring is the tire's own, compressed further by what the belt lacks of its static offset.
    """
    c, belt = m.coefficients, d.belt
    elastic, stiffness = update_contact(d, c, rim, plane)
    normal, radial = d.contact.axes.z, d.wall.stiffness.in_plane
    pressing = Vec3(d.force.x, d.force.y, 0.0)
    others = combine(pressing, d.contact.axes) - c.BELT_MASS * GRAVITY * Z_AXIS
    rise = dot(belt.offset - _yielding(d.wall.stiffness, d.wall.damping, rim, others), normal)
    compliance = dot(_yielding(d.wall.stiffness, d.wall.damping, rim, normal), normal)
    stiffness = min(stiffness, _STIFFEST_CONTACT * radial, _STIFFEST_CONTACT / compliance)
    Fz = (elastic - stiffness * rise) / (1.0 - stiffness * compliance)
    Fz = max(Fz + c.VERTICAL_DAMPING * closing_speed(d, velocity), 0.0) if Fz > 0.0 else 0.0

    turn_rate = turn_rate_of(c, rim, belt.turn, momentum)
    along_x, along_y = _belt_slip_velocities(d, rim, velocity, turn_rate)
    d.longitudinal.velocity, d.lateral.velocity = along_x, along_y
    kappa = damped(d, m, d.longitudinal, d.longitudinal.slip, along_x - pitching_slip(d), c.PKX1)[0]
    evaluate(d, m, Fz, kappa, damped(d, m, d.lateral, d.lateral.slip, along_y, c.PKY1)[0])
    force, moment = _road_load(d, c)
    held, turned_back = _sidewall_load(d, rim, velocity, turn_rate)
    belt.acceleration, belt.moment = 1.0 / c.BELT_MASS * (force - held), moment - turned_back
    belt.yaw = -dot(belt.moment, normal) / d.wall.angular_stiffness.in_plane


@kernel
def _relax(state: Relaxation, velocity: float, speed: float, h: float) -> None:
    decay, early, late = weights(state.length, speed, h)
    state.slip = decay * state.slip + (early + late) * velocity


@kernel
def _substep(d: RingTire, m: TireData, middle: Rim, end: Rim, plane: Plane, h: float) -> None:
    c, belt = m.coefficients, d.belt
    belt.velocity += 0.5 * h * belt.acceleration
    belt.momentum += 0.5 * h * belt.moment
    belt.offset += h * (belt.velocity - middle.velocity)
    half_way = belt.turn + 0.5 * h * turn_rate_of(c, middle, belt.turn, belt.momentum)
    turn_rate = turn_rate_of(c, middle, half_way, belt.momentum)
    belt.turn += h * turn_rate
    along_x, along_y = _belt_slip_velocities(d, middle, belt.velocity, turn_rate)
    _relax(d.longitudinal, along_x, abs(d.speed), h)
    _relax(d.lateral, along_y, abs(d.speed), h)
    held = held_share(d, c, d.longitudinal.slip, d.lateral.slip)
    d.longitudinal.slip *= held
    d.lateral.slip *= held
    rim_spin, belt_spin = dot(middle.turning, middle.axle), dot(belt.momentum, middle.axle) / c.BELT_IYY
    resist_rolling(d, m, rim_spin * d.contact.effective_radius, belt_spin * d.contact.effective_radius, h)
    load_belt(d, m, end, plane, belt.velocity + 0.5 * h * belt.acceleration, belt.momentum + 0.5 * h * belt.moment)
    belt.velocity += 0.5 * h * belt.acceleration
    belt.momentum += 0.5 * h * belt.moment


@kernel
def _catch_up(d: RingTire, c: Coefficients, rim: Rim) -> None:
    """The rim's velocities have missed the expected ones by an amount that is taken to have grown evenly."""
    belt = d.belt
    force, moment = _load_on_rim(d, c, d.expected)
    belt.offset -= 0.5 * d.last_step * (rim.velocity - d.expected.velocity)
    missed = 0.5 * d.last_step * dot(rim.turning - d.expected.turning, rim.axle) * rim.axle
    belt.turn -= missed + cross(d.expected.axle, rim.axle)
    new_force, new_moment = _load_on_rim(d, c, rim)
    belt.acceleration -= 1.0 / c.BELT_MASS * (new_force - force)
    belt.moment -= new_moment - moment
    belt.velocity -= d.last_step / (3.0 * c.BELT_MASS) * (new_force - force)
    belt.momentum -= d.last_step / 3.0 * (new_moment - moment)


@kernel
def publish_on_rim(d: RingTire, c: Coefficients, rim: Rim, dt: float) -> None:
    """At the wheel centre. A change of the rim's velocity at the end of the step moves it by half a step's worth."""
    load, wall = d.load, d.wall
    load.force, load.moment = _load_on_rim(d, c, rim)
    in_plane, axial = (
        0.5 * dt * wall.stiffness.in_plane + wall.damping.in_plane,
        0.5 * dt * wall.stiffness.axial + wall.damping.axial,
    )
    load.damping = to_sym3(in_plane * IDENTITY + (axial - in_plane) * outer(rim.axle, rim.axle))
    load.arm, load.stiffness, load.position, load.velocity = ZERO, to_sym3(ZERO_MATRIX), rim.centre, rim.velocity
