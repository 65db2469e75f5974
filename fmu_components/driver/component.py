"""A driver who follows tables in time or the road's centre line, and holds a speed until first touching the brake."""

import math

from fmu_components.core.component import OK, Component
from fmu_components.core.declaration import Input, Output, Parameter, State, Struct
from fmu_components.core.kernel import kernel
from fmu_components.core.table import Knot, held_value
from fmu_components.core.vectors import Vec3, clamp
from fmu_components.driver.path import PathFollower, find_place, steer
from fmu_components.road.line import Line


class DriverData(Struct):
    pedal: list[Knot]
    steering: list[Knot]
    torque: list[Knot]
    line: Line


class Spin(Struct):
    spin: float = Input(0.0, "rad/s", "Wheel speed, positive forward; the driver eases off if it races", optional=True)


class DrivenWheel(Struct):
    hub: Spin
    share: float = Parameter(0.0, "1", "This wheel's share of the drive torque", minimum=0.0, maximum=1.0)
    drive_torque: float = Output(0.0, "N.m", "Drive shaft torque, positive driving forward")


class Driver(Component):
    """Pedal, steering and drive torque from tables, with speed holding and path following."""

    identifier = "driver"

    hold: float = Parameter(
        0.0, "1", "Until braking, 1 holds the target speed and 2 that at the start", minimum=0.0, maximum=2.0
    )
    target_speed: float = Parameter(0.0, "m/s", "Speed to hold if `hold` is 1, negative in reverse")
    speed_gain: float = Parameter(1000.0, "N.s", "Drive torque per speed error", minimum=0.0)
    integral_time: float = Parameter(2.0, "s", "Integral time of the speed control", above=0.0)
    max_torque: float = Parameter(2000.0, "N.m", "Largest total torque of the speed control", minimum=0.0)
    rolling_radius: float = Parameter(0.3, "m", "Nominal radius, by which wheelspin is judged", above=0.0)
    wheelspin: float = Parameter(3.0, "m/s", "Slip speed past 20 % at which the speed control lets go", above=0.0)
    speed: float = Input(0.0, "m/s", "Magnitude of the vehicle's velocity")
    velocity: Vec3 = Input(0.0, "m/s", "Velocity in body axes; the sign of x tells forward from reverse", optional=True)
    position: Vec3 = Input(0.0, "m", "Mass centre of the body in world axes", optional=True)
    yaw: float = Input(0.0, "rad", "Heading, positive to the left", optional=True)
    yaw_rate: float = Input(0.0, "rad/s", "Yaw rate, positive to the left", optional=True)
    road_load: float = Input(0.0, "N.m", "Total drive torque that holds the initial speed", optional=True)
    pedal: float = Output(0.0, "1", "Brake pedal: 0 released, 1 full")
    steering_angle: float = Output(0.0, "rad", "Hand-wheel angle, positive to the left")
    integral: float = State(0.0, "N.m", "Integral part of the speed control")
    path: PathFollower
    wheel: list[DrivenWheel]
    start_speed: float
    time: float
    has_braked: bool

    @kernel
    def initialize(self, m: DriverData) -> int:
        self.integral = clamp(self.road_load, -self.max_torque, self.max_torque)
        self.start_speed = math.copysign(self.speed, self.velocity.x)
        _act(self, m, self.integral)
        return OK

    @kernel
    def step(self, m: DriverData, dt: float) -> int:
        self.time += dt
        target = self.start_speed if self.hold > 1.5 else self.target_speed
        proportional = self.speed_gain * (target - math.copysign(self.speed, self.velocity.x))
        if abs(proportional + self.integral) < self.max_torque:
            self.integral += dt * proportional / self.integral_time
        racing = 0.0
        for wheel in self.wheel:
            racing = max(racing, self.rolling_radius * abs(wheel.hub.spin) - 1.2 * self.speed)
        eased = max(1.0 - racing / self.wheelspin, 0.0)
        _act(self, m, eased * clamp(proportional + self.integral, -self.max_torque, self.max_torque))
        path = self.path
        if path.follow > 0.5 and not (self.has_braked and path.hold_when_braking > 0.5):
            angle = self.steering_angle
            self.steering_angle = steer(path, m.line, self.position, self.yaw, self.velocity, self.yaw_rate, angle, dt)
        return OK


@kernel
def _act(d: Driver, m: DriverData, holding_torque: float) -> None:
    time = math.floor(d.time * 1e9 + 0.5) / 1e9  # to the nanosecond, so that summed steps meet a table's corners
    d.pedal = held_value(m.pedal, time)
    find_place(d.path, m.line, d.position)
    if d.path.follow < 0.5:
        d.steering_angle = held_value(m.steering, time)
    d.has_braked = d.has_braked or d.pedal > 0.0
    torque = held_value(m.torque, time) + (holding_torque if d.hold > 0.5 and not d.has_braked else 0.0)
    for wheel in d.wheel:
        wheel.drive_torque = wheel.share * torque
