"""The moment with which a standing tire resists being steered.

The patch twists like a spring and then slides, by Dahl's law. Its sliding moment is Gough's estimate for a tire that is
turned about its centre, friction times Fz^1.5 / (3 √pressure), which is from memory. Rolling renews the tread in the
patch and so lets the twist go. The moment fades out with speed, since the Magic Formula's own takes over.
"""

import math

from fmu_components.core.kernel import kernel
from fmu_components.core.vectors import dot, smoothstep
from fmu_components.tire.variables import TireVariables

_PRESLIDING = 0.04
"""In rad."""
_RENEWAL = 0.15
"""In m of rolling."""
_GONE = 3.0
"""In m/s."""


@kernel
def twist_patch(d: TireVariables, dt: float) -> None:
    speed = max(abs(d.speed), abs(d.rolling_speed))
    if speed >= _GONE:
        d.twist = d.parking_moment = 0.0
        return
    turned = dt * dot(d.hub.angular_velocity, d.contact.axes.z) / _PRESLIDING
    d.twist = (d.twist + turned) / (1.0 + abs(turned) + dt * speed / _RENEWAL)
    sliding = d.road_friction * max(d.force.z, 0.0) ** 1.5 / (3.0 * math.sqrt(d.pressure))
    d.parking_moment = -d.scale.parking_moment * (1.0 - smoothstep(speed / _GONE)) * sliding * d.twist
