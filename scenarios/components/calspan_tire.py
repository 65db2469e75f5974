"""The Calspan tire of the Iltis benchmark: a radial spring and a side force, with no force along the wheel.

The law and its figures are those of the IAVSD benchmark (Frik, Leister and Schwartz, 1993), as the Robotran model of
UCLouvain has them. With the normal force N, the slip angle alpha of the wheel centre and the inclination gamma:

    u  = -(C_alpha(N) alpha + C_gamma(N) gamma) / (mu(N) N)
    Fy = mu N (u - u |u| / 3 + u³ / 27), and mu N sign(u) beyond |u| = 3
    Mz = 1.71e-5 (|Fy| - N) Fy

There is no damping, relaxation or rolling resistance, so the tire can neither brake nor drive.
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
    Vec3,
    WheelLoad,
    kernel,
)
from fmu_components.core.vectors import Y_AXIS, Z_AXIS, clamp, cross, dot, norm, outer, rotation, to_sym3, turned, unit

LEAST_SPEED = 0.1
"""In m/s. Below it the slip angle is zero."""


class Ground(Struct):
    height: float = Input(0.0, "m", "Road height under the wheel centre, positive up", optional=True)
    normal: Vec3 = Input(Z_AXIS, "1", "Upward normal in world axes, of any length", optional=True)
    friction: float = Input(1.0, "1", "Factor on the tire's friction", optional=True)


class CalspanTire(Component):
    """Calspan tire of the Iltis benchmark."""

    radius: float = Parameter(0.364325, "m", "Free radius", above=0.0)
    stiffness: float = Parameter(460e3, "N/m", "Radial stiffness", above=0.0)
    rolling_start: float = Parameter(
        0.0, "1", "1 starts in balance with the side force, 0 without it", minimum=0.0, maximum=1.0, tunable=False
    )
    hub: HubMotion = InputPort()
    ground: Ground
    load: WheelLoad = OutputPort()
    force: Vec3 = Output(0.0, "N", "Force of the road on the tire in contact axes: x forward, y left, z up")
    slip_angle: float = Output(0.0, "rad", "atan(Vy / |Vx|) of the wheel centre: positive sliding left, giving Fy < 0")
    inclination: float = Output(0.0, "rad", "Inclination to the road, positive with the top leaning right")

    @kernel
    def initialize(self, m: Struct) -> int:
        touch_road(self, 0.0, self.rolling_start)
        return 0

    @kernel
    def step(self, m: Struct, dt: float) -> int:
        touch_road(self, dt, 1.0)
        return 0

    @kernel
    def derive(self, m: Struct) -> int:
        touch_road(self, 0.0, 1.0)
        return 0


@kernel
def side_force(N: float, alpha: float, gamma: float, friction: float) -> tuple[float, float]:
    """Fy, and its fall with alpha."""
    limit = friction * 1.0274 * (1.216 - 0.464e-4 * N + 2.18e-11 * N * N) * N
    if limit <= 0.0:
        return 0.0, 0.0
    held = min(N, 12930.0)
    C_alpha = 2625.0 + 14.47 * held * (1.0 - held / 12930.0)
    C_gamma = 2.29 * held * (1.0 - held / 18175.0)
    u = clamp(-(C_alpha * alpha + C_gamma * gamma) / limit, -3.0, 3.0)
    return limit * (u - u * abs(u) / 3.0 + u * u * u / 27.0), C_alpha * (1.0 - abs(u) / 3.0) ** 2


@kernel
def touch_road(tire: CalspanTire, ahead: float, side_share: float) -> None:
    """Set the load of `ahead` seconds on, for unchanged velocities, with `side_share` of the side force."""
    hub, load, ground = tire.hub, tire.load, tire.ground
    centre = hub.position + ahead * hub.velocity
    axle = rotation(turned(hub.orientation, ahead * hub.angular_velocity)) @ Y_AXIS
    normal = unit(Vec3(ground.normal.x, ground.normal.y, max(ground.normal.z, 0.1)))
    forward = unit(cross(axle, normal))
    left, up = cross(normal, forward), cross(forward, axle)
    height = hub.position.z - ground.height + ahead * dot(hub.velocity, normal) / normal.z
    N = max(tire.stiffness * (tire.radius - height), 0.0) * normal.z

    Vx, Vy = abs(dot(hub.velocity, forward)), dot(hub.velocity, left)
    moving = norm(hub.velocity) >= LEAST_SPEED
    tire.slip_angle = math.atan2(Vy, Vx) if moving else 0.0
    tire.inclination = math.asin(clamp(dot(normal, axle), -1.0, 1.0))
    Fy, slope = side_force(N, tire.slip_angle, tire.inclination, ground.friction)
    Fy *= side_share
    tire.force = Vec3(0.0, Fy, N)

    # The force depends on the velocity of the wheel centre, so only a load at the centre has the right tangents.
    arm = -height * normal.z * normal.z / max(up.z, 0.1) * up
    load.force, load.position, load.velocity = N * normal + Fy * left, centre, hub.velocity
    load.moment = cross(arm, load.force) + 1.71e-5 * (abs(Fy) - N) * Fy * normal
    load.stiffness = to_sym3((tire.stiffness if N > 0.0 else 0.0) * outer(normal, normal))
    load.damping = to_sym3(
        (side_share * slope * Vx / max(Vx * Vx + Vy * Vy, 1e-6) if moving else 0.0) * outer(left, left)
    )
