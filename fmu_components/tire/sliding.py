"""Where a fitted tire gives way to a sliding one, whose force opposes the sliding velocity.

A fit knows nothing of the slips that it was not fitted to, and the ranges in a file are often just 90° and 150 %, which
no rig has measured. So a fit holds up to its ranges or to ordinary slips, whichever ends first.
"""

from fmu_components.core.kernel import kernel
from fmu_components.core.vectors import smoothstep
from fmu_components.tire.coefficients import Coefficients

_ORDINARY_RATIO, _SLIDING_RATIO = 0.9, 1.0
_ORDINARY_ANGLE, _SLIDING_ANGLE = 0.35, 0.6
"""In rad."""


@kernel
def _share_past(slip: float, low: float, high: float, ordinary: float, sliding: float) -> float:
    start = min(high if slip > 0.0 else -low, ordinary)
    if abs(slip) <= start:
        return 0.0
    end = min(2.0 * start, sliding)
    return smoothstep((abs(slip) - start) / (end - start))


@kernel
def sliding_share(c: Coefficients, kappa: float, alpha: float, similarity: float) -> float:
    """0 where the fit holds, and 1 for a locked wheel or a large slip angle. A slippery road brings that on earlier."""
    gain = max(similarity, 1.0)
    along = _share_past(gain * kappa, c.KPUMIN, c.KPUMAX, _ORDINARY_RATIO, _SLIDING_RATIO)
    across = _share_past(gain * alpha, c.ALPMIN, c.ALPMAX, _ORDINARY_ANGLE, _SLIDING_ANGLE)
    return along + across - along * across
