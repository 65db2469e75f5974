"""A caliper and its valves, for the brakes and for a controller's model of them.

Volume is counted in pascals: it is the fluid taken in over the compliance at high pressure. Pad clearance, seals and
hoses take in `slack` more, half of it by the pressure `knee`:

    volume = p + slack p / (p + knee)        d(volume)/dt = rate sqrt(pressure drop / 100 bar)
"""

import math

from fmu_components.core.kernel import kernel

RATED_DROP = 100e5


@kernel
def volume_at(pressure: float, slack: float, knee: float) -> float:
    return pressure + slack * pressure / (pressure + knee)


@kernel
def pressure_at(volume: float, slack: float, knee: float) -> float:
    half = 0.5 * (volume - slack - knee)
    return max(half + math.sqrt(half * half + max(volume, 0.0) * knee), 0.0)


@kernel
def after_flow(pressure: float, source: float, rated_change: float, slack: float, knee: float) -> float:
    """The pressure after flow from a constant source, where `rated_change` is the rate times the time open.

    The root of the drop falls linearly, to zero. That is exact without slack, and of second order with it.
    """
    if rated_change <= 0.0:
        return pressure
    after = pressure
    for _ in range(2):
        softness = 1.0 + slack * knee / ((pressure + knee) * (after + knee))
        root = max(math.sqrt(abs(source - pressure)) - 0.5 * rated_change / softness / math.sqrt(RATED_DROP), 0.0)
        after = source - math.copysign(root * root, source - pressure)
    return after
