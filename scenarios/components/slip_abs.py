"""A slip-controller ABS that commands caliper pressure.

A PI controller for each wheel holds a target slip, and never asks for more than the driver does. The vehicle's speed is
the integral of the accelerometer, started from the wheels. The gains are tuned for the shipped sedan.
"""

from fmu_components import Component, Input, Output, Parameter, Struct, Vec3, kernel


class Wheel(Struct):
    sensed_speed: float = Input(0.0, "rad/s", "Measured wheel speed, without sign")
    pressure_command: float = Output(0.0, "Pa", "Caliper pressure wanted")
    slip: float = Output(0.0, "1", "Estimated slip, positive braking")
    integral: float


class SlipAbs(Component):
    """Slip-controller ABS."""

    sample_time: float = Parameter(0.002, "s", "Controller period", above=0.0, tunable=False)
    rolling_radius: float = Parameter(0.3, "m", "Nominal radius; the scenario sets the vehicle's", above=0.0)
    target_slip: float = Parameter(0.12, "1", "Slip to hold", above=0.0, maximum=1.0)
    gain: float = Parameter(15e5, "Pa.s/m", "Pressure per slip speed", minimum=0.0)
    integral_time: float = Parameter(0.08, "s", "Integral time", above=0.0)
    cutoff_speed: float = Parameter(2.0, "m/s", "Speed below which braking is plain", minimum=0.0)

    master_pressure: float = Input(0.0, "Pa", "Pressure that the driver asks for")
    sensed_acceleration: Vec3 = Input(0.0, "m/s2", "Measured specific force in body axes")
    reference_speed: float = Output(0.0, "m/s", "Estimated vehicle speed, without sign")
    wheel: list[Wheel]  # one for each corner of the vehicle

    @kernel
    def step(self, m: Struct, dt: float) -> int:
        fastest = 0.0
        for wheel in self.wheel:
            fastest = max(fastest, self.rolling_radius * wheel.sensed_speed)
        integrated = self.reference_speed + dt * self.sensed_acceleration.x
        self.reference_speed = max(integrated, fastest) if self.master_pressure > 1e5 else fastest

        for wheel in self.wheel:
            lag = self.reference_speed - self.rolling_radius * wheel.sensed_speed
            wheel.slip = lag / max(self.reference_speed, self.cutoff_speed, 0.1)
            push = self.gain * (self.target_slip * self.reference_speed - lag)
            wheel.integral = min(max(wheel.integral + push * dt / self.integral_time, 0.0), self.master_pressure)
            wanted = wheel.integral + push if self.reference_speed > self.cutoff_speed else self.master_pressure
            wheel.pressure_command = min(max(wanted, 0.0), self.master_pressure)
        return 0
