"""A chassis that moves only forward and up, with all wheels at one point. It needs `body: rigid` and `damper: none`."""

from fmu_components import (
    Component,
    HubMotion,
    Input,
    InputPort,
    Output,
    OutputPort,
    Parameter,
    Struct,
    Vec3,
    WheelLoad,
    kernel,
)


class Wheel(Struct):
    load: WheelLoad = InputPort()
    brake_capacity: float = Input(0.0, "N.m", "Largest torque the brake can give; it opposes rotation")
    drive_torque: float = Input(0.0, "N.m", "Drive shaft torque, positive driving forward", optional=True)
    hub: HubMotion = OutputPort()
    spin_angle: float = Output(0.0, "rad", "Wheel rotation, positive forward", recorded=False)


class StraightChassis(Component):
    """Point mass on its wheels."""

    initial_speed: float = Parameter(0.0, "m/s", "Speed at the start; the scenario sets it", tunable=False)
    rolling_radius: float = Parameter(0.3, "m", "Height of the wheel centres; the scenario sets it", above=0.0)
    mass: float = Parameter(1500.0, "kg", "Mass of the whole vehicle", above=0.0)
    heave_damping: float = Parameter(3e4, "N.s/m", "Damping of the vertical motion", minimum=0.0)
    wheel_inertia: float = Parameter(1.0, "kg.m2", "Spin inertia of each wheel", above=0.0)
    position: Vec3 = Output(0.0, "m", "Wheel centres in world axes")
    velocity: Vec3 = Output(0.0, "m/s", "Velocity in world axes")
    acceleration: Vec3 = Output(0.0, "m/s2", "Acceleration without gravity, in world axes")
    speed: float = Output(0.0, "m/s", "Magnitude of the forward velocity")
    wheel: list[Wheel]  # one for each corner of the vehicle

    @kernel
    def initialize(self, m: Struct) -> int:
        self.position, self.velocity = Vec3(0.0, 0.0, self.rolling_radius), Vec3(self.initial_speed, 0.0, 0.0)
        for wheel in self.wheel:
            wheel.hub.spin = self.initial_speed / self.rolling_radius
        return report(self)

    @kernel
    def step(self, m: Struct, dt: float) -> int:
        total = Vec3(0.0, 0.0, -9.81 * self.mass - self.heave_damping * self.velocity.z)
        for wheel in self.wheel:
            load, radius = wheel.load, -wheel.load.arm.z
            total += Vec3(load.force.x, 0.0, load.force.z)
            inertia = (
                self.wheel_inertia + dt * load.damping.xx * radius * radius
            )  # the tire's tangent keeps this stable
            free = wheel.hub.spin + dt * (wheel.drive_torque + load.moment.y - radius * load.force.x) / inertia
            braking = dt * wheel.brake_capacity / inertia
            wheel.hub.spin = free - min(max(free, -braking), braking)
            wheel.spin_angle += dt * wheel.hub.spin
        self.acceleration = 1.0 / self.mass * total
        self.velocity += dt * self.acceleration
        self.position += dt * self.velocity
        return report(self)


@kernel
def report(chassis: StraightChassis) -> int:
    chassis.speed = abs(chassis.velocity.x)
    for wheel in chassis.wheel:
        wheel.hub.position, wheel.hub.velocity = chassis.position, chassis.velocity
    return 0
