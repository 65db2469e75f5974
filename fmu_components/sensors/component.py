"""Wheel-speed sensors that time the teeth of a tone wheel.

The reading is the angle between the latest edges over the time between them. It has no sign. When no edge comes it
falls, since the wheel cannot be faster than one tooth in the time that has passed.
"""

import math

from fmu_components.core.component import OK, Component
from fmu_components.core.declaration import Input, Output, Parameter, Struct
from fmu_components.core.kernel import kernel


class StartingSpin(Struct):
    spin: float = Input(0.0, "rad/s", "Wheel speed relative to the carrier; it sets the first reading only")


class WheelSensor(Struct):
    hub: StartingSpin
    spin_angle: float = Input(0.0, "rad", "Wheel rotation relative to the carrier")
    sensed_speed: float = Output(0.0, "rad/s", "Measured wheel speed, without sign")
    last_angle: float
    last_edge: float
    """In teeth."""
    since_edge: float


class Sensors(Component):
    """Toothed wheel-speed sensors."""

    identifier = "sensors"

    teeth: float = Parameter(48.0, "1", "Teeth on each tone wheel", minimum=1.0, tunable=False)
    wheel: list[WheelSensor]
    last_step: float

    @kernel
    def initialize(self, m: Struct) -> int:
        pitch = math.tau / self.teeth
        for wheel in self.wheel:
            wheel.sensed_speed = abs(wheel.hub.spin)
            wheel.last_angle, wheel.last_edge = wheel.spin_angle, wheel.spin_angle / pitch
        return OK

    @kernel
    def step(self, m: Struct, dt: float) -> int:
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
