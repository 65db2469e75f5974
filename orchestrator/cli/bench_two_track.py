"""The benchmark of the two-track chassis: the whole system at 1 ms, with every signal recorded."""

from orchestrator.cli.measurement import REPEATS, Measurement, step_times, timed_run

_TARGET = 0.01


def two_track() -> list[Measurement]:
    """Cornering, and then the ABS stop on its rough road."""
    timed_run("two_track")  # fills the cache
    cornering = [timed_run("two_track") for _ in range(REPEATS)]
    stops = [timed_run("abs_braking", "components.chassis=two_track").timing["rti"] for _ in range(REPEATS)]
    return [*step_times(cornering, _TARGET), Measurement("real-time index of abs_braking", "", stops, _TARGET)]
