"""A driver who follows the scenario's path by pure pursuit, holds its speed, and brakes when its `pedal` says so.

The figures suit a car.
"""

import math

from fmu_components import Component, Input, Output, Parameter, Struct, Vec3, kernel
from fmu_components.surroundings import (
    PedalTable,
    ReferencePath,
    SpeedProfile,
    path_at,
    pedal_at,
    place_on_path,
    target_speed,
)


class Task(Struct):
    """The scenario fills in fields of these types."""

    path: ReferencePath
    speed: SpeedProfile
    pedal: PedalTable


class Wheel(Struct):
    drive_torque: float = Output(0.0, "N.m", "Drive shaft torque, positive driving forward")


class PathDriver(Component):
    """Pure pursuit, with a proportional speed control."""

    preview_time: float = Parameter(0.5, "s", "How far ahead the driver looks", minimum=0.0)
    least_preview: float = Parameter(6.0, "m", "The same at low speed", above=0.0)
    steering_gain: float = Parameter(44.0, "rad.m", "Hand-wheel angle per curvature: ratio times wheelbase")
    characteristic_speed: float = Parameter(29.0, "m/s", "Speed at which understeer doubles that angle", above=0.0)
    max_steering: float = Parameter(8.0, "rad", "Largest hand-wheel angle", above=0.0)
    speed_gain: float = Parameter(500.0, "N.s", "Torque on each wheel per speed error", minimum=0.0)
    max_torque: float = Parameter(400.0, "N.m", "Largest torque on each wheel", minimum=0.0)
    position: Vec3 = Input(0.0, "m", "Mass centre of the body in world axes")
    yaw: float = Input(0.0, "rad", "Heading, positive to the left")
    speed: float = Input(0.0, "m/s", "Magnitude of the vehicle's velocity")
    pedal: float = Output(0.0, "1", "Brake pedal: 0 released, 1 full")
    steering_angle: float = Output(0.0, "rad", "Hand-wheel angle, positive to the left")
    wheel: list[Wheel]  # one for each corner of the vehicle
    station: float
    start_speed: float
    time: float
    has_braked: bool

    @kernel
    def initialize(self, m: Task) -> int:
        self.start_speed = self.speed
        return 0

    @kernel
    def step(self, m: Task, dt: float) -> int:
        self.time += dt
        self.station = place_on_path(m.path, self.position, self.yaw, self.station).station
        self.steering_angle = pursue(self, m.path)

        self.pedal = pedal_at(m.pedal, self.time)
        self.has_braked |= self.pedal > 0.0
        torque = 0.0
        if m.speed.is_wanted and not self.has_braked:
            wanted = target_speed(m.speed, self.time, self.station, self.start_speed)
            torque = limited(self.speed_gain * (max(wanted, 0.0) - self.speed), self.max_torque)
        for wheel in self.wheel:
            wheel.drive_torque = torque if self.speed > 0.5 else max(torque, 0.0)  # it only drives forward
        return 0


@kernel
def pursue(driver: PathDriver, path: ReferencePath) -> float:
    """The hand-wheel angle for the arc that leaves along the heading and meets the path ahead."""
    aim = path_at(path, driver.station + max(driver.preview_time * driver.speed, driver.least_preview))
    dx, dy = aim.x - driver.position.x, aim.y - driver.position.y
    to_the_left = math.cos(driver.yaw) * dy - math.sin(driver.yaw) * dx
    curvature = 2.0 * to_the_left / (dx * dx + dy * dy)
    understeer = 1.0 + (driver.speed / driver.characteristic_speed) ** 2
    return limited(driver.steering_gain * understeer * curvature, driver.max_steering)


@kernel
def limited(value: float, limit: float) -> float:
    return min(max(value, -limit), limit)
