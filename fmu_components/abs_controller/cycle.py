"""One wheel's control cycle, on thresholds of wheel acceleration (-a, +a, +A) and slip.

The order of phases is the classic one described in brake service manuals. Every hold has a time limit, and slip alone
can start a dump, since a wheel on a slippery road can sink without ever crossing -a. A wheel that bounces on a
rough road, or rings on its tire, asks for dumps in quick succession: each of those raises its slip threshold a while.
"""

from fmu_components.core.declaration import Input, Output, OutputPort, Parameter, Struct
from fmu_components.core.kernel import kernel
from fmu_components.core.ports import Valves

PASSIVE, HOLD, DUMP, RECOVER, BOOST, STEP = 0.0, 1.0, 2.0, 3.0, 4.0, 5.0


class Thresholds(Struct):
    deceleration: float = Parameter(25.0, "m/s2", "-a: the wheel slows faster than the car can", above=0.0)
    recovery: float = Parameter(4.0, "m/s2", "+a: the wheel is recovering", above=0.0)
    strong_recovery: float = Parameter(42.0, "m/s2", "+A: the wheel recovers so fast that grip is high", above=0.0)
    slip: float = Parameter(0.11, "1", "Slip that is taken to be past the peak", above=0.0, maximum=1.0)
    slip_offset: float = Parameter(0.2, "m/s", "Speed added to the slip threshold", minimum=0.0)
    stable_share: float = Parameter(0.55, "1", "Share of the slip threshold below which -a is ignored", minimum=0.0)


class Shaking(Struct):
    interval: float = Parameter(0.065, "s", "A recovered wheel that needs a dump again this soon is shaking", above=0.0)
    rise: float = Parameter(0.4, "m/s", "Slip speed that each such dump adds to the threshold", minimum=0.0)
    limit: float = Parameter(3.0, "m/s", "The most that is added", minimum=0.0)
    distrust: float = Parameter(0.4, "1", "Share of the addition taken off the speed for the reference", minimum=0.0)
    decay: float = Parameter(0.4, "s", "Time constant with which the addition fades", above=0.0)


class Timing(Struct):
    hold: float = Parameter(0.03, "s", "Longest hold before the first dump", above=0.0)
    recovery: float = Parameter(0.04, "s", "Wait for +a before dumping again or building", above=0.0)
    longest_recovery: float = Parameter(0.25, "s", "Longest hold while the wheel recovers", above=0.0)
    pulse_interval: float = Parameter(0.045, "s", "Time between build pulses, each one sample long", above=0.0)
    repay: float = Parameter(0.25, "1", "Share of a dump's time that is built back at once after +A", minimum=0.0)
    release: float = Parameter(0.8, "s", "Stepped build without a dump after which control ends", above=0.0)


class Channel(Struct):
    sensed_speed: float = Input(0.0, "rad/s", "Measured wheel speed, without sign")
    valves: Valves = OutputPort()
    phase: float = Output(PASSIVE, "1", "0 passive, 1 hold, 2 dump, 3 recover, 4 boost, 5 stepped build")
    estimated_slip: float = Output(0.0, "1", "Filtered slip against the reference speed, positive braking")
    acceleration: float = Output(0.0, "m/s2", "Filtered acceleration of the wheel's rim, negative when it slows")
    speed: float
    deficit: float
    """Reference speed less wheel speed, filtered."""
    elapsed: float
    """In this phase."""
    since_pulse: float
    since_dump: float = 1e9
    has_recovered: bool
    tolerance: float = Output(0.0, "m/s", "Slip speed added to the threshold while the wheel shakes")
    owed: float
    """Build time that is still to be given back for the last dump."""
    peak: float
    """The highest acceleration since that dump."""


@kernel
def _next_phase(wheel: Channel, limit: Thresholds, timing: Timing, reference: float) -> float:
    phase, acceleration = wheel.phase, wheel.acceleration
    depth = (wheel.deficit - limit.slip_offset - wheel.tolerance) / (limit.slip * reference)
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
def _remember(wheel: Channel, phase: float, limit: Thresholds, timing: Timing, shaking: Shaking, dt: float) -> None:
    """Keep account of dumps and recoveries, given the phase that begins now."""
    wheel.tolerance *= 1.0 - dt / (dt + shaking.decay)
    if phase != DUMP:
        wheel.since_dump += dt
        wheel.has_recovered = wheel.has_recovered or wheel.deficit < limit.slip_offset + wheel.tolerance
        wheel.peak = max(wheel.peak, wheel.acceleration)
        return
    if wheel.has_recovered and wheel.since_dump < shaking.interval:
        wheel.tolerance = min(wheel.tolerance + shaking.rise, shaking.limit)
    wheel.owed = timing.repay * dt + (0.0 if wheel.has_recovered else wheel.owed)
    wheel.since_dump, wheel.has_recovered, wheel.peak = 0.0, False, 0.0


@kernel
def run_cycle(
    wheel: Channel, limit: Thresholds, timing: Timing, shaking: Shaking, reference: float, enabled: bool, dt: float
) -> None:
    wheel.elapsed += dt
    wheel.since_pulse += dt
    phase = _next_phase(wheel, limit, timing, reference) if enabled else PASSIVE
    _remember(wheel, phase, limit, timing, shaking, dt)
    if phase != wheel.phase:
        wheel.phase, wheel.elapsed = phase, 0.0
    repaying = wheel.owed > 0.5 * dt and wheel.peak > limit.strong_recovery
    pulse = phase == STEP and (repaying or wheel.since_pulse > timing.pulse_interval - 0.5 * dt)
    if pulse:
        wheel.since_pulse = 0.0
    if pulse or phase == BOOST:
        wheel.owed -= dt
    wheel.valves.inlet = 1.0 if pulse or phase in (PASSIVE, BOOST) else 0.0
    wheel.valves.outlet = 1.0 if phase == DUMP else 0.0
