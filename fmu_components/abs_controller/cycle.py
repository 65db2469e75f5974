"""One wheel's control cycle, on thresholds of wheel acceleration (-a, +a, +A) and slip.

The order of phases is the classic one described in brake service manuals. Every hold has a time limit, and slip alone
can start a dump, since a wheel on a slippery road can sink without ever crossing -a.
"""

from fmu_components.core.declaration import Input, Output, OutputPort, Parameter, Struct
from fmu_components.core.kernel import kernel
from fmu_components.core.ports import Valves

PASSIVE, HOLD, DUMP, RECOVER, BOOST, STEP = 0.0, 1.0, 2.0, 3.0, 4.0, 5.0


class Thresholds(Struct):
    deceleration: float = Parameter(25.0, "m/s2", "-a: the wheel slows faster than the car can", above=0.0)
    recovery: float = Parameter(4.0, "m/s2", "+a: the wheel is recovering", above=0.0)
    strong_recovery: float = Parameter(60.0, "m/s2", "+A: the wheel recovers so fast that grip is high", above=0.0)
    slip: float = Parameter(0.07, "1", "Slip that is taken to be past the peak", above=0.0, maximum=1.0)
    slip_offset: float = Parameter(0.4, "m/s", "Speed added to the slip threshold", minimum=0.0)
    stable_share: float = Parameter(0.6, "1", "Share of the slip threshold below which -a is ignored", minimum=0.0)


class Timing(Struct):
    hold: float = Parameter(0.03, "s", "Longest hold before the first dump", above=0.0)
    recovery: float = Parameter(0.025, "s", "Wait for +a before dumping again or building", above=0.0)
    longest_recovery: float = Parameter(0.25, "s", "Longest hold while the wheel recovers", above=0.0)
    pulse_interval: float = Parameter(0.04, "s", "Time between build pulses, each one sample long", above=0.0)
    release: float = Parameter(0.8, "s", "Stepped build without a dump after which control ends", above=0.0)


class Channel(Struct):
    sensed_speed: float = Input(0.0, "rad/s", "Measured wheel speed, without sign")
    valves: Valves = OutputPort()
    phase: float = Output(PASSIVE, "1", "0 passive, 1 hold, 2 dump, 3 recover, 4 boost, 5 stepped build")
    estimated_slip: float = Output(0.0, "1", "Filtered slip against the reference speed, positive braking")
    acceleration: float = Output(0.0, "m/s2", "Filtered acceleration of the wheel's circumference")
    speed: float
    deficit: float
    """Reference speed less wheel speed, filtered."""
    elapsed: float
    """In this phase."""
    since_pulse: float


@kernel
def _next_phase(wheel: Channel, limit: Thresholds, timing: Timing, reference: float) -> float:
    phase, acceleration = wheel.phase, wheel.acceleration
    depth = (wheel.deficit - limit.slip_offset) / (limit.slip * reference)
    slipping, diving = depth > 1.0, acceleration < -limit.deceleration
    if phase == PASSIVE:
        return DUMP if slipping else HOLD if diving and depth > 0.0 else PASSIVE
    if phase == HOLD:
        return DUMP if slipping else HOLD if diving and wheel.elapsed < timing.hold else STEP
    if phase == DUMP:
        return DUMP if diving else RECOVER
    if phase == BOOST:
        return BOOST if acceleration > limit.strong_recovery else RECOVER
    if phase == STEP:
        if (slipping and acceleration < 0.0) or (diving and depth > limit.stable_share):
            return DUMP
        return STEP if wheel.elapsed < timing.release else PASSIVE
    if acceleration > limit.strong_recovery and not slipping:
        return BOOST
    if acceleration > limit.recovery:
        return RECOVER if wheel.elapsed < timing.longest_recovery or slipping else STEP
    if wheel.elapsed < timing.recovery:
        return DUMP if slipping and diving else RECOVER
    return DUMP if slipping else STEP


@kernel
def run_cycle(wheel: Channel, limit: Thresholds, timing: Timing, reference: float, enabled: bool, dt: float) -> None:
    wheel.elapsed += dt
    wheel.since_pulse += dt
    phase = _next_phase(wheel, limit, timing, reference) if enabled else PASSIVE
    if phase != wheel.phase:
        wheel.phase, wheel.elapsed = phase, 0.0
    pulse = phase == STEP and wheel.since_pulse > timing.pulse_interval - 0.5 * dt
    if pulse:
        wheel.since_pulse = 0.0
    wheel.valves.inlet = 1.0 if pulse or phase in (PASSIVE, BOOST) else 0.0
    wheel.valves.outlet = 1.0 if phase == DUMP else 0.0
