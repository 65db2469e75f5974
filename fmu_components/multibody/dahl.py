"""Dahl's law of rate-independent hysteresis. The `grip` z, of size up to 1, follows a motion x:

    dz = dx - z |dx|,    with x counted in pre-sliding lengths.

So it starts as a spring, saturates in sliding, and turns round within a few lengths. A step Δx of length s gives

    z ← exp(-s) z + (1 - exp(-s)) / s Δx.

With s fixed beforehand this is a linear spring, which one solve takes exactly. s is the predictor's, but no more than
the last two steps suggest: the predictor overshoots for a light body that sticks, which would then chatter.
"""

from fmu_components.core.declaration import Struct
from fmu_components.core.kernel import kernel
from fmu_components.core.vectors import ZERO, Vec3, norm
from fmu_components.multibody.rubber import fading

_UNKNOWN = 1e30


class Dahl(Struct):
    grip: Vec3
    """At the end of the last step."""
    last_motion: Vec3
    longest: float
    """The limit on s in this step."""
    kept: float
    slope: float
    """The two factors of this step."""


@kernel
def release(dahl: Dahl) -> None:
    dahl.grip, dahl.last_motion, dahl.longest = ZERO, ZERO, _UNKNOWN


@kernel
def predicted_grip(dahl: Dahl, motion: Vec3) -> Vec3:
    """Also fixes the factors for the step."""
    dahl.kept, dahl.slope = fading(min(norm(motion), dahl.longest))
    return dahl.kept * dahl.grip + dahl.slope * motion


@kernel
def advance_grip(dahl: Dahl, motion: Vec3) -> None:
    grip = dahl.kept * dahl.grip + dahl.slope * motion
    dahl.grip = 1.0 / max(norm(grip), 1.0) * grip
    dahl.longest, dahl.last_motion = max(norm(motion), norm(2.0 * motion - dahl.last_motion)), motion
