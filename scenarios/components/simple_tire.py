"""A tire on the scenario's road: a spring, and friction that saturates with slip. The figures are typical.

Inputs named `ground.*` get the road under the wheel. To ask for it at other points, take a `Road` as model data.

It gives the tangents of its force, and the motion at which it took them, so the chassis can treat it implicitly. A tire
that gives only `load.force` works too, but may need a shorter step.
"""

import math
from typing import ClassVar

from fmu_components import (
    Component,
    HubMotion,
    Input,
    InputPort,
    Output,
    OutputPort,
    Parameter,
    Struct,
    Sym3,
    Vec3,
    WheelLoad,
    kernel,
)


class Ground(Struct):
    height: float = Input(0.0, "m", "Road height, positive up", optional=True)
    normal: Vec3 = Input(Vec3(0.0, 0.0, 1.0), "1", "The road's upward unit normal in world axes", optional=True)
    friction: float = Input(1.0, "1", "Friction coefficient", optional=True)


class SimpleTire(Component):
    """Tire with saturating friction."""

    failures: ClassVar[dict[int, str]] = {
        1: "its `radius` is over 25 % from the vehicle's `rolling_radius`; set it and `stiffness`"
    }
    radius: float = Parameter(0.313, "m", "Free radius", above=0.0)
    rolling_radius: float = Parameter(0.306, "m", "The vehicle's, which the scenario sets", above=0.0)
    stiffness: float = Parameter(2e5, "N/m", "Vertical stiffness", above=0.0)
    slip_stiffness: float = Parameter(15.0, "1", "Force per load and slip, at small slip", above=0.0)
    hub: HubMotion = InputPort()
    ground: Ground
    load: WheelLoad = OutputPort()
    slip_ratio: float = Output(0.0, "1", "Longitudinal slip: positive driving, -1 locked")
    rolling_speed: float = Output(0.0, "m/s", "Spin times loaded radius, positive forward")
    force: Vec3 = Output(0.0, "N", "Force of the road on the tire, in world axes")

    @kernel
    def initialize(self, m: Struct) -> int:
        if abs(self.radius / self.rolling_radius - 1.0) > 0.25:
            return 1
        touch_road(self)
        gap = length(self.load.arm) - self.radius
        if gap > 0.0:  # the chassis finds its equilibrium on the tangents, so it gets those of the first touch
            self.load.position = self.hub.position - gap * self.ground.normal
            self.load.stiffness = tangent(self.ground.normal, self.stiffness, 0.0)
        return 0

    @kernel
    def step(self, m: Struct, dt: float) -> int:
        return touch_road(self)

    @kernel
    def derive(self, m: Struct) -> int:  # for linearizing and for model exchange
        return touch_road(self)


@kernel
def touch_road(tire: SimpleTire) -> int:
    hub, load, up, (w, x, y, z) = tire.hub, tire.load, tire.ground.normal, tire.hub.orientation
    axle = Vec3(2.0 * (x * y - w * z), 1.0 - 2.0 * (x * x + z * z), 2.0 * (y * z + w * x))
    forward = cross(axle, up)
    forward = 1.0 / length(forward) * forward
    height = (hub.position.z - tire.ground.height) * up.z
    Fz = max(tire.stiffness * (tire.radius - height), 0.0)

    tire.rolling_speed, arm = hub.spin * height, -height * up
    moving = hub.velocity - tire.rolling_speed * forward + cross(hub.angular_velocity, arm)
    sliding = moving - dot(moving, up) * up
    speed = max(length(cross(hub.velocity, up)), 0.5)
    tire.slip_ratio = -dot(sliding, forward) / speed
    half_way = tire.ground.friction * speed / tire.slip_stiffness
    viscosity = tire.ground.friction * Fz / max(math.hypot(length(sliding), half_way), 1e-9)

    tire.force = load.force = Fz * up - viscosity * sliding
    load.arm, load.position, load.velocity = arm, hub.position, moving
    load.stiffness = tangent(up, tire.stiffness if Fz > 0.0 else 0.0, 0.0)
    load.damping = tangent(up, 0.0, viscosity)
    return 0


@kernel
def tangent(n: Vec3, along: float, across: float) -> Sym3:
    """The matrix with one rate along the unit vector n, and another across it."""
    k = along - across
    return Sym3(
        across + k * n.x**2, across + k * n.y**2, across + k * n.z**2, k * n.x * n.y, k * n.x * n.z, k * n.y * n.z
    )


@kernel
def dot(a: Vec3, b: Vec3) -> float:
    return a.x * b.x + a.y * b.y + a.z * b.z


@kernel
def cross(a: Vec3, b: Vec3) -> Vec3:
    return Vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)


@kernel
def length(a: Vec3) -> float:
    return math.sqrt(dot(a, a))
