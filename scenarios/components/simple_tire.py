"""A tire on a flat road: a vertical spring, and friction that saturates with slip. The figures are typical.

It gives the tangents of its force, and the motion at which it took them, so the chassis can treat it implicitly. A tire
that gives only `load.force` works too, but may need a shorter step.
"""

import math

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
    friction: float = Input(1.0, "1", "Friction coefficient", optional=True)


class SimpleTire(Component):
    """Tire with saturating friction."""

    radius: float = Parameter(0.313, "m", "Free radius", above=0.0)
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
        return touch_road(self)

    @kernel
    def step(self, m: Struct, dt: float) -> int:
        return touch_road(self)


@kernel
def touch_road(tire: SimpleTire) -> int:
    hub, load, (w, x, y, z) = tire.hub, tire.load, tire.hub.orientation
    heading = math.atan2(2.0 * (w * z - x * y), 1.0 - 2.0 * (x * x + z * z))
    forward = Vec3(math.cos(heading), math.sin(heading), 0.0)
    height = hub.position.z - tire.ground.height
    Fz = max(tire.stiffness * (tire.radius - height), 0.0)

    tire.rolling_speed, turning = hub.spin * height, hub.angular_velocity
    sliding = hub.velocity - tire.rolling_speed * forward + height * Vec3(-turning.y, turning.x, 0.0)
    speed = max(math.hypot(hub.velocity.x, hub.velocity.y), 0.5)
    tire.slip_ratio = -(sliding.x * forward.x + sliding.y * forward.y) / speed
    half_way = tire.ground.friction * speed / tire.slip_stiffness
    viscosity = tire.ground.friction * Fz / max(math.hypot(math.hypot(sliding.x, sliding.y), half_way), 1e-9)

    tire.force = load.force = Vec3(-viscosity * sliding.x, -viscosity * sliding.y, Fz)
    load.arm, load.position, load.velocity = Vec3(0.0, 0.0, -height), hub.position, sliding
    load.stiffness = Sym3(0.0, 0.0, tire.stiffness if Fz > 0.0 else 0.0, 0.0, 0.0, 0.0)
    load.damping = Sym3(viscosity, viscosity, 0.0, 0.0, 0.0, 0.0)
    return 0
