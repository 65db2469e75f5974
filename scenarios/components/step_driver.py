"""A driver who coasts, brakes at a given time, and steers back towards the line y = 0."""

from fmu_components import Component, Input, Output, Parameter, Struct, Vec3, kernel


class Wheel(Struct):
    drive_torque: float = Output(0.0, "N.m", "Drive shaft torque, positive driving forward")


class StepDriver(Component):
    """Pedal ramp and lane keeping."""

    brake_time: float = Parameter(1.0, "s", "When the pedal starts to move")
    pedal_rate: float = Parameter(6.0, "1/s", "How fast it moves", above=0.0)
    preview: float = Parameter(20.0, "m", "How far ahead the driver looks", minimum=0.0)
    steering_gain: float = Parameter(0.1, "rad/m", "Hand-wheel angle per offset at that distance", minimum=0.0)
    position: Vec3 = Input(0.0, "m", "Mass centre of the body in world axes")
    yaw: float = Input(0.0, "rad", "Heading, positive to the left")
    pedal: float = Output(0.0, "1", "Brake pedal: 0 released, 1 full")
    steering_angle: float = Output(0.0, "rad", "Hand-wheel angle, positive to the left")
    wheel: list[Wheel]  # one for each corner of the vehicle
    time: float

    @kernel
    def step(self, m: Struct, dt: float) -> int:
        self.time += dt
        self.pedal = min(max(self.pedal_rate * (self.time - self.brake_time), 0.0), 1.0)
        self.steering_angle = -self.steering_gain * (self.position.y + self.preview * self.yaw)
        return 0
