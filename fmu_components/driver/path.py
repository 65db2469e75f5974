"""Following the road's centre line by single-point preview.

The driver looks a distance L ahead along the car's course, sees the point there an offset e from the path, and
wants the curvature -2 e / L² of the arc that ends on the path. The hand wheel gets the angle that such an arc needs in
steady cornering, plus a proportional and an integral part of what the yaw rate still lacks. These two fade above
the characteristic speed, where the car's yaw is lightly damped. The angle reaches the hands after a delay, with a lag
and a limit of speed. The start values are our estimates for an alert driver in a car.

That cuts the corners of a path whose offset changes within L. A driver with practice steers for the offset's own
curvature a little ahead of time, and measures e from the offset's tangent, so that on the path e is 0.
"""

import math

from fmu_components.core.declaration import Output, Parameter, Struct
from fmu_components.core.delay import Delay, delayed
from fmu_components.core.kernel import kernel
from fmu_components.core.table import Knot, held_value
from fmu_components.core.vectors import Vec3, clamp, smoothstep
from fmu_components.road.line import CentreLine, locate

_SLOWEST = 3.0
"""In m/s. Below this the yaw rate tells the driver less and less."""
_ALERTING = 0.3
"""In s."""
_ICY = 2.2
"""In m/s². If firm braking gives less, the road is ice."""
SPAN = 2.0
"""In m to each side, over which the offset's slope and curvature are taken."""


class PathData(Struct):
    line: CentreLine
    offsets: list[Knot]
    """Of the path from the line, against station."""


class PathFollower(Struct):
    follow: float = Parameter(0.0, "1", "1 steers along the path, in place of the table", minimum=0.0, maximum=1.0)
    hold_when_braking: float = Parameter(
        0.0, "1", "1 holds the hand wheel from the first touch of the brake", minimum=0.0, maximum=1.0
    )
    offset: float = Parameter(0.0, "m", "Of the path from the centre line, positive to the left")
    preview: float = Parameter(1.3, "s", "How far ahead the driver looks", above=0.0)
    braking_preview: float = Parameter(0.65, "1", "Share of that to which it shrinks in a stop", above=0.0, maximum=1.0)
    least_preview: float = Parameter(9.0, "m", "The same at low speed", above=0.0)
    practice: float = Parameter(0.0, "1", "1 knows the bends of the path's offset by heart", minimum=0.0, maximum=1.0)
    lead: float = Parameter(0.3, "s", "How early a driver with practice steers for them", minimum=0.0)
    sideslip_time: float = Parameter(0.6, "s", "Lag with which the driver allows for sideslip", minimum=0.0)
    delay: float = Parameter(0.15, "s", "Reaction time", minimum=0.0, maximum=2.0, tunable=False)
    lag: float = Parameter(0.06, "s", "Lag of the arms", minimum=0.0)
    max_rate: float = Parameter(12.0, "rad/s", "Fastest turn of the hand wheel", above=0.0)
    lock: float = Parameter(3.0 * math.pi, "rad", "Largest hand-wheel angle", above=0.0)
    gain: float = Parameter(44.0, "rad.m", "Hand-wheel angle per curvature: ratio times wheelbase", minimum=0.0)
    characteristic_speed: float = Parameter(29.0, "m/s", "Speed at which understeer doubles that angle", above=0.0)
    correction: float = Parameter(0.4, "1", "Share of a lack of curvature that is added at once", minimum=0.0)
    learning: float = Parameter(1.0, "1/s", "Rate at which such a lack is integrated", minimum=0.0)
    patience: float = Parameter(5.0, "1", "How much slower that and the sideslip's lag are on ice", minimum=1.0)
    error: float = Output(0.0, "m", "Offset of the body's mass centre from the path, positive to the left")
    station: float = Output(0.0, "m", "Station of the body's mass centre on the centre line, positive ahead")
    learned: float
    sideslip: float
    alertness: float
    """Rises from 0 to 1 in a stop."""
    lagging_speed: float
    icy_for: float
    reaction: Delay


@kernel
def station_and_error(m: PathData, offset: float, position: Vec3, near: float) -> tuple[float, float]:
    spot = locate(m.line, position.x, position.y, near)
    return spot.s, spot.v - offset - held_value(m.offsets, spot.s)


@kernel
def find_place(path: PathFollower, m: PathData, position: Vec3) -> None:
    path.station, path.error = station_and_error(m, path.offset, position, path.station)


@kernel
def grow_alert(path: PathFollower, is_stopping: bool, dt: float) -> None:
    """Braking can pull the car aside, so the driver then watches the lane more closely."""
    path.alertness += dt / (dt + _ALERTING) * ((1.0 if is_stopping else 0.0) - path.alertness)


@kernel
def feel_ice(path: PathFollower, brakes_firmly: bool, speed: float, dt: float) -> None:
    """Braked tires on ice answer the steering so late that a driver who kept the usual pace would weave."""
    path.lagging_speed += dt / (dt + _ALERTING) * (speed - path.lagging_speed)
    deceleration = (path.lagging_speed - speed) / _ALERTING
    path.icy_for = path.icy_for + dt if brakes_firmly and deceleration < _ICY else 0.0


@kernel
def _offset_near(m: PathData, station: float) -> tuple[float, float, float]:
    """The offset, its slope and its curvature."""
    behind, here = held_value(m.offsets, station - SPAN), held_value(m.offsets, station)
    ahead = held_value(m.offsets, station + SPAN)
    return here, (ahead - behind) / (2.0 * SPAN), (ahead - 2.0 * here + behind) / SPAN**2


@kernel
def steer(
    path: PathFollower,
    m: PathData,
    position: Vec3,
    yaw: float,
    velocity: Vec3,
    yaw_rate: float,
    angle: float,
    dt: float,
) -> float:
    """The hand-wheel angle after a step. `velocity` is in body axes, and the driver only drives forward."""
    speed = max(velocity.x, _SLOWEST)
    patience = 1.0 + (path.patience - 1.0) * smoothstep(path.icy_for / _ALERTING - 2.0)
    path.sideslip += dt / (dt + patience * path.sideslip_time) * (math.atan(velocity.y / speed) - path.sideslip)
    preview = path.preview * (1.0 - path.alertness * (1.0 - path.braking_preview))
    ahead, course = max(preview * speed, path.least_preview), yaw + path.sideslip
    seen = locate(m.line, position.x + ahead * math.cos(course), position.y + ahead * math.sin(course), path.station)
    offset, slope, _ = _offset_near(m, path.station)
    target = held_value(m.offsets, seen.s)
    target += path.practice * (offset + slope * (seen.s - path.station) - target)
    known = path.practice * _offset_near(m, path.station + path.lead * speed)[2]
    wanted = known - 2.0 * (seen.v - path.offset - target) / ahead**2
    gain = path.gain * (1.0 + (speed / path.characteristic_speed) ** 2)
    gentleness = smoothstep(velocity.x / _SLOWEST) * min((path.characteristic_speed / speed) ** 2, 1.0)
    lacking = gain * gentleness * (wanted - yaw_rate / speed)
    path.learned = clamp(path.learned + dt * path.learning / patience * lacking, -path.lock, path.lock)
    aim = delayed(path.reaction, gain * wanted + path.correction * lacking + path.learned, path.delay, dt)
    turn = dt / (dt + path.lag) * (clamp(aim, -path.lock, path.lock) - angle)
    return angle + clamp(turn, -dt * path.max_rate, dt * path.max_rate)
