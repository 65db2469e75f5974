"""The ABS's calibration. The start values are our own, for the shipped sedan."""

from fmu_components.core.declaration import Parameter, Struct


class Thresholds(Struct):
    deceleration: float = Parameter(21.0, "m/s2", "-a: the wheel slows faster than the car can", above=0.0)
    recovery: float = Parameter(4.5, "m/s2", "+a: the wheel is recovering", above=0.0)
    strong_recovery: float = Parameter(30.0, "m/s2", "+A: the wheel recovers so fast that grip is high", above=0.0)
    slip: float = Parameter(0.14, "1", "Slip that is taken to be past the peak", above=0.0, maximum=1.0)
    slip_offset: float = Parameter(0.2, "m/s", "Speed added to the slip threshold", minimum=0.0)
    stable_share: float = Parameter(0.8, "1", "Share of the slip threshold below which -a is ignored", minimum=0.0)


class LowFriction(Struct):
    below: float = Parameter(0.4, "1", "Estimated friction below which these values apply", minimum=0.0)
    deceleration: float = Parameter(10.0, "m/s2", "-a", above=0.0)
    recovery: float = Parameter(1.0, "m/s2", "+a", above=0.0)
    slip: float = Parameter(0.08, "1", "Slip that is taken to be past the peak", above=0.0, maximum=1.0)
    drop: float = Parameter(0.16, "1", "Share of the carried pressure by which a dump goes below it", minimum=0.0)
    step: float = Parameter(0.03, "1", "Build pulse, as a share of the lock pressure", above=0.0)


class Pressures(Struct):
    drop: float = Parameter(0.06, "1", "Share of the carried pressure by which a dump goes below it", minimum=0.0)
    recovery_time: float = Parameter(0.065, "s", "A dump goes further, to win back excess slip in this time", above=0.0)
    memory: float = Parameter(
        0.65, "1", "Share of a fall in the lock pressure that is ignored", minimum=0.0, maximum=0.95
    )
    boost: float = Parameter(0.99, "1", "Share of the lock pressure that is built back at once", minimum=0.0)
    step: float = Parameter(0.025, "1", "Build pulse, as a share of the lock pressure", above=0.0)
    least_step: float = Parameter(0.3e5, "Pa", "Smallest build pulse", above=0.0)
    braking: float = Parameter(2e5, "Pa", "Master pressure above which the driver is braking", minimum=0.0)


class Timing(Struct):
    hold: float = Parameter(0.02, "s", "Longest hold before the first dump", above=0.0)
    recovery: float = Parameter(0.045, "s", "Wait for +a before dumping again or building", above=0.0)
    longest_recovery: float = Parameter(0.25, "s", "Longest hold of a wheel that no longer slips", above=0.0)
    pulse_interval: float = Parameter(0.025, "s", "Time between build pulses", above=0.0)


class Shaking(Struct):
    interval: float = Parameter(0.08, "s", "A recovered wheel that needs a dump again this soon is shaking", above=0.0)
    rise: float = Parameter(0.25, "m/s", "Slip speed that each such dump adds to the threshold", minimum=0.0)
    limit: float = Parameter(3.0, "m/s", "The most that is added", minimum=0.0)
    decay: float = Parameter(0.3, "s", "Time constant with which the addition fades", above=0.0)


class Jump(Struct):
    fall: float = Parameter(0.4, "1", "Carrying less than this share of the lock pressure is a jump down", minimum=0.0)
    confirm: float = Parameter(0.04, "s", "How long a dump must have lasted for that", minimum=0.0)
    rise: float = Parameter(1.2, "1", "Building past this multiple of the lock pressure is a jump up", minimum=1.0)
    growth: float = Parameter(1.35, "1", "Factor from one build pulse to the next after a jump up", minimum=1.0)


class Split(Struct):
    ratio: float = Parameter(0.6, "1", "One side locking below this share of the other's pressure is a split")
    start: float = Parameter(10e5, "Pa", "Pressure difference across an axle that is allowed at once", minimum=0.0)
    rate: float = Parameter(35e5, "Pa/s", "Growth of that difference", minimum=0.0)
    limit: float = Parameter(45e5, "Pa", "The largest difference", minimum=0.0)
    release: float = Parameter(200e5, "Pa/s", "Fall of a pressure that is already past it", minimum=0.0)
    cornering: float = Parameter(4.0, "m/s2", "Lateral acceleration above which there is no limit", minimum=0.0)


class Distribution(Struct):
    slip: float = Parameter(0.015, "1", "Slip beyond the front's at which a rear wheel's pressure is held", minimum=0.0)
    deceleration: float = Parameter(3.0, "m/s2", "Deceleration from which that applies", minimum=0.0)
    rate: float = Parameter(300e5, "Pa/s", "Fastest build once it has been held", above=0.0)


class Hydraulics(Struct):
    """What the controller believes of the brakes, for its model of the caliper pressures."""

    build_rate: float = Parameter(1000e5, "Pa/s", "As the brakes' parameter of this name", above=0.0)
    dump_rate: float = Parameter(1500e5, "Pa/s", "As the brakes' parameter of this name", above=0.0)
    slack: float = Parameter(25e5, "Pa", "As the brakes' parameter of this name", minimum=0.0)
    knee: float = Parameter(8e5, "Pa", "As the brakes' parameter of this name", above=0.0)
    back_pressure: float = Parameter(2e5, "Pa", "Usual pressure of the accumulator", minimum=0.0)
    lag: float = Parameter(0.022, "s", "Time by which the wheel's acceleration is seen late", minimum=0.0)
    smoothing: float = Parameter(0.009, "s", "Time constant of the carried pressure", minimum=0.0)


class Monitor(Struct):
    share: float = Parameter(0.15, "1", "A wheel below this share of the reference speed reads dead", minimum=0.0)
    time: float = Parameter(0.5, "s", "How long it may, before the ABS switches off", above=0.0)
    deceleration: float = Parameter(1200.0, "m/s2", "No wheel slows as fast as this", above=0.0)
    short_time: float = Parameter(0.06, "s", "The time after such a fall", above=0.0)


class Calibration(Struct):
    threshold: Thresholds
    low: LowFriction
    pressure: Pressures
    timing: Timing
    shaking: Shaking
    jump: Jump
    split: Split
    distribution: Distribution
    hydraulics: Hydraulics
    monitor: Monitor
