"""What a run costs besides its steps: called again from Python, as a whole command, and with an empty cache."""

import time

from orchestrator import runner
from orchestrator.benchmarks.measurement import REPEATS, Measurement, timed_run


def _call_over_stepping() -> float:
    began = time.perf_counter()
    result = runner.run("abs_braking")
    seconds = time.perf_counter() - began
    return float(seconds / (result.summary["timing"]["rti"] * result["time"][-1]))


def starting() -> list[Measurement]:
    """Of `abs_braking`. The first of each kind fills the caches."""
    _, *commands = (timed_run("abs_braking") for _ in range(REPEATS + 1))
    _, *calls = (_call_over_stepping() for _ in range(REPEATS + 1))
    return [
        Measurement("the whole command", "s", [run.seconds for run in commands], 1.2),
        Measurement("  to its first step", "s", [run.to_first_step for run in commands]),
        Measurement("orchestrator.run again, over its stepping", "", calls, 1.5),
    ]


def first_build() -> list[Measurement]:
    return [Measurement("the whole command, empty cache", "s", [timed_run("abs_braking", cold=True).seconds], 35.0)]
