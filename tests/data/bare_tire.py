"""A tire that gives a force and a moment and nothing else: at the contact point, or with `at_centre` at the centre."""

import math

from fmu_components import Component, HubMotion, Input, InputPort, Output, Parameter, Struct, Vec3, kernel
from fmu_components.core.vectors import Y_AXIS, Z_AXIS, cross, dot, norm, rotation, unit


class Load(Struct):
    force: Vec3 = Output(0.0, "N", "In world axes")
    moment: Vec3 = Output(0.0, "N.m", "In world axes")


class BareTire(Component):
    """Spring, saturating friction and a trail of 30 mm."""

    at_centre: float = Parameter(0.0, "1", "1 gives the moment about the wheel centre")
    grade: float = Parameter(0.0, "1", "Of its own road, along x")
    hub: HubMotion = InputPort()
    height: float = Input(0.0, "m", "Added to its own road", optional=True)
    load: Load
    radius: float = Output(0.0, "m", "Loaded radius")

    @kernel
    def initialize(self, m: Struct) -> int:
        return touch(self)

    @kernel
    def step(self, m: Struct, dt: float) -> int:
        return touch(self)


@kernel
def touch(tire: BareTire) -> int:
    hub, axle = tire.hub, rotation(tire.hub.orientation) @ Y_AXIS
    down = unit(dot(axle, Z_AXIS) * axle - Z_AXIS)
    tire.radius = (tire.height + tire.grade * hub.position.x - hub.position.z) / down.z
    arm, Fz = tire.radius * down, max(2e5 * (0.313 - tire.radius) - 200.0 * hub.velocity.z, 0.0)
    moving = hub.velocity + cross(hub.angular_velocity + hub.spin * axle, arm)
    sliding = Vec3(moving.x, moving.y, 0.0)
    friction = -0.9 * Fz / math.hypot(norm(sliding), 0.06 * max(norm(hub.velocity), 8.0)) * sliding
    tire.load.force = friction + Fz * Z_AXIS
    tire.load.moment = -0.03 * dot(friction, axle) * Z_AXIS + tire.at_centre * cross(arm, tire.load.force)
    return 0
