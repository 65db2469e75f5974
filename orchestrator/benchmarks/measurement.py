"""What a benchmark reports, how it runs a scenario, and how it reads memory."""

import contextlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from fmu_components.core.errors import JounceError

REPEATS = 5


class Measurement(NamedTuple):
    quantity: str
    unit: str
    samples: list[float]
    """Empty if it could not be measured."""
    target: float | None = None
    at_least: bool = False

    @property
    def value(self) -> float | None:
        return statistics.median(self.samples) if self.samples else None

    @property
    def met(self) -> bool:
        if self.target is None or self.value is None:
            return True
        return self.value >= self.target if self.at_least else self.value <= self.target


@contextlib.contextmanager
def running(command: str, *arguments: object, **variables: str) -> Iterator[psutil.Popen]:
    """A `jounce` command as users start it, with more environment variables. It is awaited, and must succeed."""
    words = [sys.executable, "-m", "orchestrator.cli.main", command, *map(str, arguments)]
    users = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
    with tempfile.TemporaryFile() as errors:
        with psutil.Popen(words, env=users | variables, stdout=subprocess.DEVNULL, stderr=errors) as process:
            yield process
        if process.returncode:
            errors.seek(0)
            raise JounceError(f"the benchmark {command} failed: {errors.read().decode(errors='replace').strip()}")


def resident_bytes(process: psutil.Popen, interval: float) -> Iterator[int]:
    """With those of its children, again and again until it ends."""
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            yield sum(each.memory_info().rss for each in (process, *process.children(recursive=True)))
        time.sleep(interval)


class Run(NamedTuple):
    timing: dict[str, Any]
    model: dict[str, int]
    to_first_step: float
    seconds: float
    """Of the whole command."""
    peak_bytes: int
    report_bytes: int


@contextlib.contextmanager
def written(document: dict[str, Any], **scripts: str) -> Iterator[Path]:
    """A YAML file in a scratch folder, with Python files of these names beside it. JSON is YAML."""
    with tempfile.TemporaryDirectory(prefix="jounce-bench-") as scratch:
        for name, source in scripts.items():
            Path(scratch, f"{name}.py").write_text(source, encoding="utf-8")
        (path := Path(scratch, "bench.yaml")).write_text(json.dumps(document), encoding="utf-8")
        yield path


def timed_run(
    scenario: str, *assignments: str, watch_memory: bool = False, cold: bool = False, paced: bool = False
) -> Run:
    options = [f"--set={each}" for each in assignments] + (["--realtime"] if paced else [])
    with tempfile.TemporaryDirectory(prefix="jounce-bench-") as scratch:
        out, variables = Path(scratch, "run"), {"JOUNCE_CACHE": str(Path(scratch, "cache"))} if cold else {}
        began = time.time()
        with running("run", scenario, "--out", out, *options, **variables) as process:
            peak = max(resident_bytes(process, 0.01)) if watch_memory else 0
        seconds = time.time() - began
        summary = json.loads((out / "summary.json").read_text(encoding="utf-8"))
        waited = datetime.fromisoformat(summary["first_step_at"]).timestamp() - began
        return Run(summary["timing"], summary["model"], waited, seconds, peak, (out / "report.html").stat().st_size)


def microseconds(run: Run, kind: str) -> list[float]:
    """The mean step of each FMU of a kind, in any vehicle."""
    return [1e6 * mean for name, mean in run.timing["components"].items() if kind in name.split(".")]


def step_times(runs: list[Run], target: float) -> list[Measurement]:
    """The real-time index with its target, and the step with each kind of FMU's share in it."""
    median = 1e6 * statistics.median(run.timing["step_median"] for run in runs)
    longest_tail = round(max(3.0 * median, median + 50.0))
    measurements = [
        Measurement("real-time index", "", [run.timing["rti"] for run in runs], target),
        Measurement("median step", "µs", [1e6 * run.timing["step_median"] for run in runs]),
        Measurement("99.9th percentile step", "µs", [1e6 * run.timing["step_p999"] for run in runs], longest_tail),
    ]
    for kind in dict.fromkeys(name.partition(".")[0] for name in runs[0].timing["components"]):
        times = [microseconds(run, kind) for run in runs]
        measurements.append(Measurement(f"  {len(times[0])} x {kind}", "µs", [sum(each) for each in times]))
    return measurements
