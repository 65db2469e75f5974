"""Transient slip: length d(slip)/dt + |Vx| slip = slip velocity, for kappa and for tan(alpha).

Nothing is divided by speed, so at rest the tire is a spring. The length follows the slope of the force curve, which
keeps that spring at the carcass's stiffness up to the peak. A damper beside that spring adds its time constant
times |Vx| to the length. After Pacejka, 3rd ed., sections 7.2 and 8.6.
"""

import math

from fmu_components.core.kernel import kernel
from fmu_components.core.vectors import smoothstep
from fmu_components.tire.magic_formula import SlipCurve
from fmu_components.tire.series import SERIES_RANGE, exp_remainder

SHORTEST_LENGTH = 0.02
_STORED_SLIP = 2.5
"""The slip a standing tire can store, in units of D/K: about that of the force peak."""
_LARGEST_SLIP = 5.0
"""Of both slips together. At Vx = 0 nothing else bounds them, and they would keep the direction of an earlier slide."""


@kernel
def local_length(at_zero_slip: float, curve: SlipCurve) -> float:
    return max(at_zero_slip * curve.slope / curve.K, SHORTEST_LENGTH) if curve.K != 0.0 else SHORTEST_LENGTH


@kernel
def weights(length: float, speed: float, dt: float) -> tuple[float, float, float]:
    """The new slip is (old slip, old slip velocity, new slip velocity) times these. Exact for a linear velocity."""
    z = speed * (dt / length)
    if z < SERIES_RANGE:
        late = exp_remainder(-z)
        mean = 1.0 - z * late
        decay = 1.0 - z * mean
    else:
        decay = math.exp(-z)
        mean = (1.0 - decay) / z
        late = (1.0 - mean) / z
    return decay, dt / length * (mean - late), dt / length * late


@kernel
def stored_slip_limit(curve: SlipCurve) -> float:
    return _STORED_SLIP * abs(curve.D / curve.K) if curve.K != 0.0 else 0.0


@kernel
def rolling_share(speed: float, low_speed: float) -> float:
    """Rises smoothly from 0 at rest to 1 at `low_speed`, with the sign of `speed`."""
    return math.copysign(smoothstep(abs(speed) / low_speed), speed)


@kernel
def limit_factor(kappa: float, lateral: float, kappa_limit: float, lateral_limit: float, rolling: float) -> float:
    """The factor that keeps both slips from winding up past the peak near standstill. Motion lifts that limit."""
    if kappa_limit <= 0.0 or lateral_limit <= 0.0:
        return 0.0
    if rolling == 1.0 and kappa**2 + lateral**2 < _LARGEST_SLIP**2:
        return 1.0
    excess = math.sqrt((kappa / kappa_limit) ** 2 + (lateral / lateral_limit) ** 2) * (1.0 - rolling)
    return 1.0 / max(excess, math.sqrt(kappa**2 + lateral**2) / _LARGEST_SLIP, 1.0)
