"""The limits that one wheel puts on another: the yaw moment on split friction, and the rear's share of the braking."""

from fmu_components.abs_controller.calibration import Distribution, Split
from fmu_components.abs_controller.channel import DISTRIBUTE, PASSIVE, SPLIT, UNLIMITED, Channel, is_controlled
from fmu_components.core.kernel import kernel


@kernel
def level(wheel: Channel) -> float:
    """What its side of the road has been seen to carry."""
    return max(wheel.lock_pressure, wheel.carried) if is_controlled(wheel) else wheel.estimated_pressure


@kernel
def split_limit(wheel: Channel, other: Channel, split: Split, cornering: float, dt: float) -> float:
    """Yaw moment build-up delay: beside a wheel that is in control, the pressure may run ahead only slowly."""
    if not is_controlled(other) or abs(cornering) > split.cornering:
        wheel.allowance = 0.0
        return UNLIMITED
    low = level(other)
    allowed = max(wheel.allowance, split.start)
    is_pressing = wheel.estimated_pressure > low + 0.8 * allowed
    wheel.allowance = min(allowed + (dt if is_pressing else -dt) * split.rate, split.limit)
    limit = max(low + wheel.allowance, low / max(split.ratio, 0.01))
    if wheel.estimated_pressure > 0.9 * limit:
        wheel.regime = SPLIT
    return limit


@kernel
def distribution_limit(wheel: Channel, c: Distribution, front_slip: float, deceleration: float, dt: float) -> float:
    """Hold a rear wheel that slips more than the front ones, so that it does not reach its peak first."""
    is_ahead = wheel.estimated_slip > front_slip + c.slip and deceleration > c.deceleration
    if wheel.phase == PASSIVE and is_ahead:
        wheel.phase = DISTRIBUTE
    if wheel.phase != DISTRIBUTE:
        return UNLIMITED
    return wheel.estimated_pressure + (0.0 if is_ahead else dt * c.rate)
