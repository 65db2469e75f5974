"""Wheel-speed sensors that time the teeth of a tone wheel, and an inertial unit at the body's mass centre.

A wheel's reading is the angle between the latest edges over the time between them. It has no sign. When no edge comes
it falls, since the wheel cannot be faster than one tooth in the time that has passed.
"""

import math

from fmu_components.core.component import OK, Component
from fmu_components.core.declaration import Input, Output, Parameter, Struct
from fmu_components.core.kernel import kernel
from fmu_components.core.units import GRAVITY
from fmu_components.core.vectors import Vec3


class StartingSpin(Struct):
    spin: float = Input(0.0, "rad/s", "Wheel speed, positive forward; it sets the first reading only", optional=True)


class WheelSensor(Struct):
    hub: StartingSpin
    spin_angle: float = Input(0.0, "rad", "Wheel rotation on the carrier, positive forward")
    sensed_speed: float = Output(0.0, "rad/s", "Measured wheel speed, without sign")
    last_angle: float
    last_edge: float
    """In teeth."""
    since_edge: float


class Sensors(Component):
    """Toothed wheel-speed sensors, an accelerometer and a yaw-rate sensor."""

    identifier = "sensors"

    teeth: float = Parameter(48.0, "1", "Teeth on each tone wheel", minimum=1.0, tunable=False)
    filter_time: float = Parameter(0.005, "s", "Lag of the acceleration and yaw-rate readings", minimum=0.0)
    acceleration: Vec3 = Input(0.0, "m/s2", "Acceleration without gravity, in body axes", optional=True)
    roll: float = Input(0.0, "rad", "Roll angle, positive with the left side up", optional=True)
    pitch: float = Input(0.0, "rad", "Pitch angle, positive nose down", optional=True)
    yaw_rate: float = Input(0.0, "rad/s", "Angular velocity about body z, positive to the left", optional=True)
    sensed_acceleration: Vec3 = Output(0.0, "m/s2", "Measured specific force in body axes; z reads 9.81 at rest")
    sensed_yaw_rate: float = Output(0.0, "rad/s", "Measured yaw rate, positive to the left")
    wheel: list[WheelSensor]
    last_step: float

    @kernel
    def initialize(self, m: Struct) -> int:
        _sense_motion(self, 1.0)
        pitch = math.tau / self.teeth
        for wheel in self.wheel:
            wheel.sensed_speed = abs(wheel.hub.spin)
            wheel.last_angle, wheel.last_edge = wheel.spin_angle, wheel.spin_angle / pitch
        return OK

    @kernel
    def step(self, m: Struct, dt: float) -> int:
        _sense_motion(self, 1.0 - math.exp(-dt / self.filter_time) if self.filter_time > 0.0 else 1.0)
        pitch = math.tau / self.teeth
        for wheel in self.wheel:
            before, now = wheel.last_angle / pitch, wheel.spin_angle / pitch
            wheel.since_edge += self.last_step
            if math.floor(now) != math.floor(before) and self.last_step > 0.0:
                edge = float(math.floor(now) if now > before else math.floor(now) + 1)
                ago = self.last_step * (now - edge) / (now - before)
                if wheel.since_edge - ago > 1e-9:
                    wheel.sensed_speed = pitch * abs(edge - wheel.last_edge) / (wheel.since_edge - ago)
                wheel.last_edge, wheel.since_edge = edge, ago
            elif wheel.sensed_speed * wheel.since_edge > pitch:
                wheel.sensed_speed = pitch / wheel.since_edge
            wheel.last_angle = wheel.spin_angle
        self.last_step = dt
        return OK


@kernel
def _sense_motion(d: Sensors, follow: float) -> None:
    up_B = Vec3(-math.sin(d.pitch), math.sin(d.roll) * math.cos(d.pitch), math.cos(d.roll) * math.cos(d.pitch))
    d.sensed_acceleration += follow * (d.acceleration + GRAVITY * up_B - d.sensed_acceleration)
    d.sensed_yaw_rate += follow * (d.yaw_rate - d.sensed_yaw_rate)
