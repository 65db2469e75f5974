"""The throughput of many cars at once, and what a case of a study costs besides its steps."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from orchestrator.arguments import core_count
from orchestrator.benchmarks.measurement import REPEATS, Measurement
from orchestrator.evaluation.signals import Signals
from orchestrator.scenario.loading import Scenario
from orchestrator.stepping.simulation import Simulation
from orchestrator.stepping.vector_simulation import VectorSimulation
from orchestrator.studies.case import Case, Metrics
from orchestrator.studies.session import Session

_TARGET = 500.0
"""Simulated seconds a second, on each core."""
_CARS_A_CORE, _CASES_A_WORKER, _STEPS_A_CALL = 16, 20, 10


def simulated_time(signals: Signals, _: Scenario) -> Metrics:
    return {"simulated": float(signals["time"][-1])}


def _vector_rate(cars: VectorSimulation, steps_a_call: int) -> float:
    cars.reset()
    began = time.perf_counter()
    while not cars.finished.all():
        cars.step(steps_a_call)
    return float(cars.time.sum() / (time.perf_counter() - began))


def _study_rates(scenario: str, key: str, first: float, increment: float, workers: int) -> Iterator[float]:
    """Simulated seconds a second, from checking the cases to their ledger, once the workers have started."""
    count = _CASES_A_WORKER * workers
    with (
        tempfile.TemporaryDirectory(prefix="jounce-bench-") as scratch,
        Session(Path(scratch), None, workers) as session,
    ):
        for repeat in range(REPEATS + 1):
            values = [first + increment * (repeat * count + index) for index in range(count)]
            began = time.perf_counter()
            results = session.run(Case(scenario, (f"{key}={value}",), simulated_time) for value in values)
            if repeat:
                yield sum(each.metrics["simulated"] or 0.0 for each in results) / (time.perf_counter() - began)


def many_cars() -> list[Measurement]:
    """The two-track car on all cores."""
    cores = core_count()
    with VectorSimulation("two_track", cars=_CARS_A_CORE * cores) as cars:
        at_once = [_vector_rate(cars, round(cars.end_time[0] / cars.step_size)) / cores for _ in range(REPEATS)]
        in_calls = [_vector_rate(cars, _STEPS_A_CALL) / cores for _ in range(REPEATS)]
    study = [rate / cores for rate in _study_rates("two_track", "initial.speed", 20.0, 0.001, cores)]
    return [
        Measurement("simulated on each core, vector form", "s/s", at_once, _TARGET, at_least=True),
        Measurement(f"  in calls of {_STEPS_A_CALL} steps", "s/s", in_calls),
        Measurement("simulated on each core, study", "s/s", study, _TARGET, at_least=True),
    ]


def _stepping_rate(car: Simulation) -> float:
    car.reset()
    began = time.perf_counter()
    car.step(round(car.end_time / car.step_size))
    return car.time / (time.perf_counter() - began)


def study_case() -> list[Measurement]:
    """Stops of `abs_braking` on one worker, each on another road. A `Simulation` gives the time of the steps alone."""
    with Simulation("abs_braking") as car:
        rates = _study_rates("abs_braking", "road.roughness.seed", 1, 1, 1)
        ratios = [_stepping_rate(car) / rate for rate in rates]
    return [Measurement("a case over its stepping", "", ratios, 1.2)]
