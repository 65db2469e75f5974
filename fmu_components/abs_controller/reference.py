"""The vehicle's speed, estimated from its wheel speeds alone.

The estimate follows the fastest wheel, but falls no faster than a ramp. The ramp starts steeper than any road allows,
and adapts to the slope between the moments at which a recovered wheel carried the estimate. During control it rises
to a faster wheel with a lag, because a released wheel overshoots as its tire unwinds. While no wheel reaches
it the ramp steepens, so an estimate that is too high cannot go on releasing the brakes.
"""

from fmu_components.core.declaration import Output, Parameter, Struct
from fmu_components.core.kernel import kernel
from fmu_components.core.vectors import clamp


class Reference(Struct):
    steepest: float = Parameter(12.0, "m/s2", "Ramp before any adaptation", above=0.0)
    margin: float = Parameter(0.5, "m/s2", "How much steeper the ramp is than the measured slope", above=0.0)
    window: float = Parameter(0.25, "s", "Shortest time over which the slope is measured", above=0.0)
    steepening: float = Parameter(12.0, "m/s3", "Growth of the ramp while no wheel reaches the estimate", above=0.0)
    rise_time: float = Parameter(0.025, "s", "Lag with which the estimate rises during control", minimum=0.0)
    speed: float = Output(0.0, "m/s", "Estimated vehicle speed")
    ramp: float = Output(0.0, "m/s2", "Fastest fall that the estimate is allowed")
    anchor: float
    since_anchor: float


@kernel
def start_reference(reference: Reference, fastest: float) -> None:
    reference.speed = reference.anchor = fastest
    reference.ramp, reference.since_anchor = reference.steepest, 0.0


@kernel
def update_reference(reference: Reference, fastest: float, acceleration: float, controlling: bool, dt: float) -> None:
    """`fastest` and `acceleration` are those of the fastest wheel."""
    floor = reference.speed - dt * reference.ramp
    follow = dt / (dt + reference.rise_time) if controlling else 1.0
    reference.speed = floor + follow * max(fastest - floor, 0.0)
    reference.since_anchor += dt
    if not controlling:
        start_reference(reference, reference.speed)
    elif fastest < floor:
        reference.ramp = min(reference.ramp + dt * reference.steepening, reference.steepest)
    elif acceleration < 0.0 and reference.since_anchor >= reference.window:
        slope = (reference.anchor - reference.speed) / reference.since_anchor
        reference.ramp = clamp(slope + reference.margin, reference.margin, reference.steepest)
        reference.anchor, reference.since_anchor = reference.speed, 0.0
