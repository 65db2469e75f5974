"""A wheel that slips far less than all others while the ABS acts.

A split shows at every axle, so such a wheel is held back for nothing, by a fault of its own valves or its partner's.
It is freed from select-low and from the limit across its axle.
"""

from fmu_components.abs_controller.axles import level
from fmu_components.abs_controller.calibration import Lone
from fmu_components.abs_controller.channel import (
    UNRANKED,
    Channel,
    is_controlled,
    ranked,
)
from fmu_components.abs_controller.reference import Reference
from fmu_components.core.constants import GRAVITY
from fmu_components.core.kernel import kernel

_STUCK = 0.25
"""In s. Beside a partner that stays locked for this long, a turn is no reason to hold a wheel back."""
_LEAKING = 2.5
"""A lone wheel whose valves were told to give it this times its partner's pressure does not get it."""
_LEAST_LEAD, _SLOWEST = 0.2, 3.0
"""In m/s."""


@kernel
def free_lone_wheel(wheels: list[Channel], c: Lone, reference: Reference, dt: float) -> None:
    leads, is_cycling, held_back = UNRANKED, False, 0
    for wheel in wheels:
        wheel.mean_lead += dt / (dt + c.smoothing) * (wheel.lead - wheel.mean_lead)
        leads, is_cycling = ranked(leads, wheel.mean_lead), is_cycling or is_controlled(wheel)
        held_back += wheel.is_high
    margin = c.slip * reference.speed * (1.0 + 2.0 * reference.shake) + _LEAST_LEAD
    is_straight = abs(reference.cornering) < c.cornering * GRAVITY * reference.in_g
    for wheel in wheels:
        is_lone = wheel.mean_lead > leads.second + margin and wheel.mean_lead > -0.5 * margin and len(wheels) > 2
        is_lone = is_lone and held_back == wheel.is_high and reference.speed > _SLOWEST
        is_unexplained = is_straight or wheels[wheel.partner].silent_for > _STUCK
        wheel.lone_for = wheel.lone_for + dt if is_lone and is_unexplained and is_cycling else 0.0
        if not is_cycling:
            wheel.leaking_for = 0.0
        elif wheel.lone_for > 0.0 and wheel.estimated_pressure > _LEAKING * level(wheels[wheel.partner]):
            wheel.leaking_for += dt
        wheel.freed_for = c.hold if wheel.lone_for > c.time else max(wheel.freed_for - dt, 0.0)
