"""The shipped vehicles, with every signal recorded."""

from orchestrator.benchmarks.measurement import REPEATS, Measurement, Run, step_times, timed_run


def _warm_runs(scenario: str, *assignments: str) -> list[Run]:
    timed_run(scenario, *assignments)  # fills the cache
    return [timed_run(scenario, *assignments) for _ in range(REPEATS)]


def abs_braking() -> list[Measurement]:
    runs, peak = _warm_runs("abs_braking"), timed_run("abs_braking", watch_memory=True).peak_bytes
    return [*step_times(runs, 0.016), Measurement("peak memory, all processes", "MB", [peak / 1e6], 500.0)]


def abs_braking_full() -> list[Measurement]:
    return step_times(_warm_runs("abs_braking_full"), 0.035)


def abs_braking_flexible() -> list[Measurement]:
    selected = [run.timing["rti"] for run in _warm_runs("abs_braking_selected")]
    return [
        *step_times(_warm_runs("abs_braking_flexible"), 0.08),
        Measurement("real-time index of abs_braking_selected", "", selected, 0.08),
    ]


def two_track() -> list[Measurement]:
    """Cornering, and then the ABS stop on its rough road."""
    stops = [run.timing["rti"] for run in _warm_runs("abs_braking", "components.chassis=two_track")]
    return [*step_times(_warm_runs("two_track"), 0.0035), Measurement("real-time index of abs_braking", "", stops)]


def truck() -> list[Measurement]:
    """The laden combination on 22 tires."""
    return step_times(_warm_runs("truck_abs_braking"), 0.2)


_OPTIONS = {
    "flexible body": ["body=flexible"],
    "steady tire": ["tire.dynamics=steady"],
    "rigid ring": ["tire.dynamics=rigid_ring"],
    "enveloping": ["tire.contact=enveloping"],
    "enveloping in 3D": ["tire.contact=enveloping_3d"],
    "damper network": ["damper=network"],
    "ball-joint friction": ["chassis.joint_friction=dynamic"],
    "dynamic engine mounts": ["chassis.engine_mounts=dynamic"],
    "dynamic bushings": ["chassis.bushings=dynamic"],
    "hysteretic bumpers": ["chassis.bumpers=hysteretic"],
}


def components() -> list[Measurement]:
    """Each option alone on a rigid body. A busy machine only ever adds time, so the quickest of the runs counts."""

    def index(*options: str) -> float:
        assignments = [f"components.{option}" for option in ("body=rigid", *options)]
        timing = timed_run("abs_braking", "road.roughness.start=0", "duration=4", *assignments).timing
        return float(timing["step_median"] / 1e-3)

    rounds = [[index(), *(index(*options) for options in _OPTIONS.values())] for _ in range(REPEATS)]
    base, *others = map(min, zip(*rounds))
    costs = [Measurement(f"  {name}", "%", [100.0 * (each / base - 1.0)]) for name, each in zip(_OPTIONS, others)]
    return [Measurement("real-time index with no option", "", [base]), *costs]


_BRAKE_SYSTEM = {"ESC": "esc=standard", "booster": "booster=standard", "electric drive": "powertrain=electric"}


def brake_system() -> list[Measurement]:
    """What each part adds to the median step of an ABS stop, and all together. The quickest of the runs counts."""

    def step(*options: str) -> float:
        timing = timed_run("abs_dry", "duration=3", *(f"components.{option}" for option in options)).timing
        return float(1e6 * timing["step_median"])

    options = _BRAKE_SYSTEM.values()
    rounds = [[step(), *map(step, options), step(*options)] for _ in range(2 * REPEATS)]
    base, *alone, together = map(min, zip(*rounds))
    costs = [Measurement(f"  {name}", "µs", [each - base]) for name, each in zip(_BRAKE_SYSTEM, alone)]
    return [Measurement("step without them", "µs", [base]), *costs, Measurement("  all", "µs", [together - base], 3.0)]
