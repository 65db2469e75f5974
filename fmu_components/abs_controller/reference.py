"""The vehicle's speed and the road's friction, estimated from the wheel speeds and the accelerometer.

The speed is the integral of the accelerometer, less an offset from grade and the sensor's own error. Off the brake both
are corrected by the second slowest wheel, which ignores a spinning axle and one dead sensor. On the brake they are
corrected once in each window of time, if the wheel that came nearest had an implausible slip for a recovered one. A
wheel that stays faster pulls the speed up, and one that rolls with next to no pressure, and so no slip, pulls it down.
A wheel that drive has left spinning counts only once it has come down to the estimate.
"""

import math

from fmu_components.abs_controller.channel import UNLIMITED, Channel, is_controlled
from fmu_components.core.constants import GRAVITY
from fmu_components.core.declaration import Output, Parameter, Struct
from fmu_components.core.kernel import kernel
from fmu_components.core.vectors import Vec3, clamp

_LEASH = 0.5
"""In m/s."""
_COASTING = 0.8
"""In m/s²."""
_STEADY = 3.0
"""In m/s². A wheel whose acceleration is this near to the vehicle's is neither diving nor recovering."""


class Reference(Struct):
    learning_time: float = Parameter(0.5, "s", "Time constant with which the offset is learned", above=0.0)
    dive: float = Parameter(0.035, "1", "Share of the accelerometer's reading that is due to pitch", minimum=0.0)
    settling_time: float = Parameter(4.0, "s", "The same on the brake", above=0.0)
    smoothing: float = Parameter(0.04, "s", "Time constant of each wheel's lead over the estimate", minimum=0.0)
    rise_time: float = Parameter(0.15, "s", "Lag with which the speed follows a faster or a free wheel", minimum=0.0)
    window: float = Parameter(0.4, "s", "Time in which some wheel should recover", above=0.0)
    least_slip: float = Parameter(0.025, "1", "Least slip of a wheel at 1 g", minimum=0.0, maximum=0.5)
    most_slip: float = Parameter(0.08, "1", "Most slip of a stable wheel at 1 g", minimum=0.0, maximum=0.5)
    cycling_slip: float = Parameter(0.04, "1", "What may come on top for a wheel in control", minimum=0.0, maximum=0.5)
    trust: float = Parameter(0.7, "1", "Share of a proven error that is made up", minimum=0.0, maximum=1.0)
    drift: float = Parameter(1.5, "m/s2", "Limit of that correction", minimum=0.0)
    free_pressure: float = Parameter(3e5, "Pa", "Carried pressure below which a wheel rolls freely", minimum=0.0)
    friction_time: float = Parameter(0.12, "s", "Time constant of the friction estimate", minimum=0.0)
    utilisation: float = Parameter(0.92, "1", "Share of the friction that control is taken to use", above=0.0)
    speed: float = Output(0.0, "m/s", "Estimated vehicle speed")
    deceleration: float = Output(0.0, "m/s2", "Estimated deceleration on the brake")
    friction: float = Output(1.0, "1", "Estimated peak friction, as a mean over the wheels. It is renewed in control")
    age: float
    offset: float
    resting: float
    """The reading before the brake."""
    in_g: float
    """The deceleration, filtered so that it is not ahead of the slip."""
    too_low: float
    too_high: float
    """By how much, at least, the wheels have shown the estimate to be wrong in this window."""
    elapsed: float
    was_controlling: bool


@kernel
def rolling_speed(wheels: list[Channel]) -> float:
    slowest = second = 1e9
    for wheel in wheels:
        slowest, second = min(slowest, wheel.own_speed), min(second, max(slowest, wheel.own_speed))
    return second if second < 1e9 else slowest if slowest < 1e9 else 0.0


@kernel
def start_reference(reference: Reference, wheels: list[Channel], sensed: Vec3) -> None:
    """A reading that drag could explain is not taken for a grade."""
    reference.speed, reference.resting = rolling_speed(wheels), sensed.x
    reference.offset = 0.0 if -_COASTING < sensed.x < 0.0 else sensed.x


@kernel
def _open_window(reference: Reference) -> None:
    reference.too_low, reference.too_high, reference.elapsed = 0.0, UNLIMITED, 0.0


@kernel
def follow_wheels(reference: Reference, wheels: list[Channel], sensed: Vec3, dt: float) -> None:
    """A critically damped observer, which is never further than `_LEASH` from the wheels. It is quicker at first."""
    reference.age += dt
    rolling, rate = (
        rolling_speed(wheels),
        1.0 / max(min(reference.learning_time, 0.05 + 0.15 * reference.age), 4.0 * dt),
    )
    error = clamp(rolling - reference.speed, -_LEASH, _LEASH)
    reference.speed = max(rolling - error + dt * (sensed.x - reference.offset + 2.0 * rate * error), 0.0)
    reference.offset -= dt * rate * rate * error
    reference.resting += dt * rate * (sensed.x - reference.resting)
    reference.deceleration = reference.in_g = 0.0
    for wheel in wheels:
        wheel.lead, wheel.is_spinning = 0.0, wheel.own_speed > 1.05 * reference.speed + _LEASH
    reference.was_controlling = False
    _open_window(reference)


@kernel
def integrate(reference: Reference, wheels: list[Channel], sensed: Vec3, dt: float) -> None:
    """Wheel speeds have no sign, so a reading that rises on the brake means that the vehicle is reversing."""
    forward = -1.0 if sensed.x > reference.resting + 0.7 else 1.0
    reference.deceleration = forward * (reference.offset - sensed.x) / (1.0 + reference.dive)
    reference.speed = max(reference.speed - dt * reference.deceleration, 0.0)
    reference.in_g += dt / (dt + 2.0 * reference.smoothing) * (abs(reference.deceleration) / GRAVITY - reference.in_g)
    lead, is_free, controlling, in_g = -UNLIMITED, False, False, reference.in_g
    for wheel in wheels:
        controlling = controlling or is_controlled(wheel)
        wheel.is_spinning = wheel.is_spinning and wheel.own_speed > reference.speed
        if wheel.is_spinning:
            continue
        wheel.lead += dt / (dt + reference.smoothing) * (wheel.own_speed - reference.speed - wheel.lead)
        is_cycling = is_controlled(wheel) and wheel.own_speed < 1.01 * wheel.speed
        used = min(wheel.carried / wheel.lock_pressure, 1.0) if is_cycling else 1.0
        most = used * used * (reference.most_slip * in_g + reference.cycling_slip * (1.0 if is_cycling else 0.25))
        reference.too_low = max(reference.too_low, wheel.lead + reference.least_slip * in_g * reference.speed)
        reference.too_high = min(reference.too_high, -wheel.lead - most * reference.speed)
        if wheel.lead > lead:
            is_steady = abs(wheel.own_acceleration + reference.deceleration) < _STEADY and wheel.own_speed > 1.0
            lead, is_free = wheel.lead, is_steady and wheel.late_pressure < reference.free_pressure
    if lead > 0.0 or is_free:
        reference.speed += dt / (dt + reference.rise_time) * lead

    reference.elapsed += dt
    if reference.elapsed > reference.window:
        limit, error = reference.drift * reference.window, reference.too_low or -max(reference.too_high, 0.0)
        change = clamp(reference.trust * error, -limit, limit)
        reference.speed += change
        reference.offset -= forward * change / reference.settling_time
        _open_window(reference)

    reached = math.hypot(sensed.x, sensed.y) / (1.0 + reference.dive) / (GRAVITY * reference.utilisation)
    if controlling:
        follow = dt / (dt + reference.friction_time) if reference.was_controlling else 1.0
        reference.friction += follow * (reached - reference.friction)
    else:
        reference.friction = max(reference.friction, reached)
    reference.was_controlling = controlling
