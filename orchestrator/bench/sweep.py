"""The time and memory of a long study."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from fmu_components.core.errors import JounceError
from orchestrator.bench.measurement import Measurement, resident_bytes, timed_run


def sweep(stops: int = 1000) -> list[Measurement]:
    """On two workers. Memory rises and falls with each case, so the peaks of two quarters of the run are compared."""
    timed_run("abs_braking")  # fills the cache
    with tempfile.TemporaryDirectory(prefix="jounce-bench-") as scratch, tempfile.TemporaryFile() as errors:
        study = {"scenario": "abs_braking", "grid": {"road.roughness.seed": {"from": 1, "to": stops}}}
        (path := Path(scratch, "stops.yaml")).write_text(json.dumps(study), encoding="utf-8")
        command = [sys.executable, "-m", "orchestrator.cli.main", "sweep", str(path), "--workers", "2"]
        began, memory = time.monotonic(), []
        process = psutil.Popen([*command, "--out", Path(scratch, "out")], stdout=subprocess.DEVNULL, stderr=errors)
        while process.poll() is None:
            if Path(scratch, "out").exists():
                memory.append(resident_bytes(process) / 1e6)
            time.sleep(0.1)
        seconds = time.monotonic() - began
        if process.returncode:
            errors.seek(0)
            raise JounceError(f"the benchmark sweep failed: {errors.read().decode(errors='replace').strip()}")
    early, late = max(memory[: len(memory) // 4]), max(memory[-len(memory) // 4 :])
    return [
        Measurement(f"{stops} stops on 2 workers", "s", [seconds], 0.6 * stops),
        Measurement("peak memory, first quarter", "MB", [early]),
        Measurement("peak memory, last quarter", "MB", [late]),
        Measurement("last over first", "", [late / early], 1.1),
    ]
