"""The ABS FMU. It keeps its own clock, so it samples at the same instants whatever the communication step."""

from fmu_components.abs_controller.axles import distribution_limit, level, split_limit
from fmu_components.abs_controller.calibration import Calibration
from fmu_components.abs_controller.channel import UNLIMITED, Channel, command, is_controlled, observe, share_modulator
from fmu_components.abs_controller.cycle import release, run_cycle
from fmu_components.abs_controller.reference import Reference, follow_wheels, integrate, start_reference
from fmu_components.core.component import OK, Component
from fmu_components.core.declaration import Input, Output, Parameter, Struct
from fmu_components.core.kernel import kernel
from fmu_components.core.vectors import Vec3

SENSOR_FAULT, VALVE_FAULT = 1.0, 2.0


class AbsController(Calibration, Component):
    """Threshold ABS with select-low, yaw moment build-up delay and rear brake force distribution."""

    identifier = "abs_controller"
    max_step = 0.001

    sample_time: float = Parameter(0.005, "s", "Controller period", minimum=0.001, maximum=0.1, tunable=False)
    rolling_radius: float = Parameter(0.3, "m", "Nominal radius that turns wheel speed into road speed", above=0.0)
    filter_time: float = Parameter(0.0035, "s", "Time constant of the wheel acceleration filter", minimum=0.0)
    slip_filter_time: float = Parameter(0.004, "s", "Time constant of the slip filter", minimum=0.0)
    cutoff_speed: float = Parameter(2.2, "m/s", "Reference speed below which braking is plain", minimum=0.0)
    master_pressure: float = Input(0.0, "Pa", "Master cylinder pressure, from the sensor in the hydraulic unit")
    sensed_acceleration: Vec3 = Input(0.0, "m/s2", "Measured specific force in body axes")
    sensed_yaw_rate: float = Input(0.0, "rad/s", "Measured yaw rate, positive to the left", optional=True)
    valve_fault: float = Input(0.0, "1", "1 if the hydraulic unit has found a stuck valve", optional=True)
    fault: float = Output(0.0, "1", "Why it has switched off for good: 1 a wheel reads no speed, 2 a valve is stuck")
    abs_active: float = Output(0.0, "1", "1 while it controls any wheel, for the powertrain")
    reference: Reference
    wheel: list[Channel]
    until_sample: float

    @kernel
    def initialize(self, m: Struct) -> int:
        for wheel in self.wheel:
            wheel.speed = wheel.own_speed = self.rolling_radius * wheel.sensed_speed
        start_reference(self.reference, self.wheel, self.sensed_acceleration)
        return OK

    @kernel
    def step(self, m: Struct, dt: float) -> int:
        if self.until_sample < 0.5 * dt:
            self.until_sample += self.sample_time
            _measure(self, self.sample_time)
            _watch(self, self.sample_time)
            _control(self, self.sample_time)
        self.until_sample -= dt
        return OK


@kernel
def _measure(d: AbsController, dt: float) -> None:
    follow = dt / (dt + d.filter_time)
    for wheel in d.wheel:
        rim = d.rolling_radius * wheel.sensed_speed
        speed = max(rim + min(wheel.offset * d.sensed_yaw_rate, 0.3 * rim), 0.0)
        change = (speed - wheel.own_speed) / dt
        wheel.since_fall = 0.0 if change < -d.monitor.deceleration else wheel.since_fall + dt
        wheel.own_speed, wheel.own_acceleration = (
            speed,
            wheel.own_acceleration + follow * (change - wheel.own_acceleration),
        )
    if d.master_pressure > d.pressure.braking:
        integrate(d.reference, d.wheel, d.sensed_acceleration, dt)
    else:
        follow_wheels(d.reference, d.wheel, d.sensed_acceleration, dt)
    for index, wheel in enumerate(d.wheel):
        leader = d.wheel[wheel.leader]
        leader.slowest = wheel.own_speed if wheel.leader == index else min(leader.slowest, wheel.own_speed)
    for wheel in d.wheel:
        leader = d.wheel[wheel.leader]
        speed = min(leader.slowest, d.wheel[leader.partner].slowest) if leader.select_low > 0.5 else leader.slowest
        wheel.speed, wheel.acceleration = (
            speed,
            wheel.acceleration + follow * ((speed - wheel.speed) / dt - wheel.acceleration),
        )
        wheel.deficit += dt / (dt + d.slip_filter_time) * (d.reference.speed - speed - wheel.deficit)
        wheel.estimated_slip = wheel.deficit / max(d.reference.speed, 0.1)
        observe(wheel, d.hydraulics, dt)


@kernel
def _watch(d: AbsController, dt: float) -> None:
    """A wheel that the ABS cannot free reads like a dead sensor, and the answer is the same."""
    monitor, reference = d.monitor, d.reference.speed
    for wheel in d.wheel:
        is_silent = reference > d.cutoff_speed and wheel.own_speed < monitor.share * reference
        wheel.silent = wheel.silent + dt if is_silent else 0.0
        limit = monitor.short_time if wheel.since_fall < 2.0 * monitor.short_time else monitor.time
        if wheel.silent > limit and not d.fault:
            d.fault = SENSOR_FAULT
    if d.valve_fault > 0.5 and not d.fault:
        d.fault = VALVE_FAULT


@kernel
def _is_low(d: AbsController, wheel: Channel, lowest_share: float) -> bool:
    """The mean friction is shared out between the sides as their pressures are."""
    own, other = level(wheel), level(d.wheel[wheel.partner])
    share = lowest_share if wheel.select_low > 0.5 else 2.0 * own / max(own + other, 1.0)
    return is_controlled(wheel) and share * d.reference.friction < d.low.below


@kernel
def _control(d: AbsController, dt: float) -> None:
    reference = d.reference
    is_on = not d.fault and d.master_pressure > d.pressure.braking and reference.speed > d.cutoff_speed
    front_slip, lowest_share = 0.0, 1.0
    for wheel in d.wheel:
        if wheel.is_rear < 0.5:
            front_slip = max(front_slip, 1.0 if is_controlled(wheel) else wheel.estimated_slip)
            lowest_share = min(
                lowest_share, 2.0 * level(wheel) / max(level(wheel) + level(d.wheel[wheel.partner]), 1.0)
            )
    d.abs_active = 0.0
    for index, wheel in enumerate(d.wheel):
        if wheel.leader != index:
            share_modulator(wheel, d.wheel[wheel.leader])
            continue
        goal, master = UNLIMITED, wheel.supply_pressure if wheel.supply_pressure_connected > 0.5 else d.master_pressure
        if is_on:
            goal = run_cycle(wheel, d, reference.speed, _is_low(d, wheel, lowest_share), master, dt)
            if wheel.is_rear > 0.5:
                goal = min(goal, distribution_limit(wheel, d.distribution, front_slip, reference.deceleration, dt))
            if wheel.select_low < 0.5:
                limit = split_limit(wheel, d.wheel[wheel.partner], d.split, d.sensed_acceleration.y, dt)
                goal = min(goal, max(limit, wheel.estimated_pressure - dt * d.split.release))
        else:
            release(wheel)
        command(wheel, d.hydraulics, goal, master, dt)
        if is_controlled(wheel):
            d.abs_active = 1.0
