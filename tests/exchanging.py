"""Drives a plant for model exchange and its co-simulation export by the same inputs."""

import json
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

import fmpy
import numpy as np
from strangers import program

import orchestrator

_PYFMI = """
import json, sys
import numpy as np
from pyfmi import load_fmu
job = json.load(open("job.json"))
model = load_fmu(job["fmu"])
for name, value in job["starts"].items():
    model.set(name, value)
given = (job["inputs"], np.array(job["rows"])) if job["inputs"] else ()
result = model.simulate(final_time=job["duration"], input=given)
np.savez("result.npz", **{name: result[name] for name in ["time", *job["outputs"]]})
"""


class Drive(NamedTuple):
    duration: float
    speed: float
    inputs: dict
    """Tables against time, by a pattern for the end of the inputs' names."""
    compared: tuple


class Exports(NamedTuple):
    exchange: Path
    stepped: Path


def exported(folder, scenario, overrides=None):
    """The second FMU is for co-simulation, without what the first has left out."""
    pair = Exports(folder / "plant.fmu", folder / "stepped.fmu")
    notes = orchestrator.export(scenario, overrides, out=pair.exchange, interface="model_exchange").notes
    left_out = [note.partition(": ")[2] for note in notes if note.startswith("left out")]
    orchestrator.export(scenario, overrides, out=pair.stepped, without=left_out)
    return pair


def _input_table(fmu, drive):
    inputs = [each.name for each in fmpy.read_model_description(fmu).modelVariables if each.causality == "input"]
    tables = {name: table for key, table in drive.inputs.items() for name in inputs if re.search(rf"\.{key}$", name)}
    times = sorted({0.0, drive.duration, *(time for table in tables.values() for time, _ in table)})
    columns = [np.interp(times, *zip(*table)) for table in tables.values()]
    return np.rec.fromarrays([times, *columns], names=["time", *tables])


def in_fmpy(fmu, drive, outputs, **options):
    return fmpy.simulate_fmu(
        fmu,
        stop_time=drive.duration,
        start_values={"chassis.initial_speed": drive.speed},
        input=_input_table(fmu, drive) if drive.inputs else None,
        output=outputs,
        **options,
    )


def in_pyfmi(fmu, drive, outputs):
    table = _input_table(fmu, drive)
    job = {"fmu": str(fmu), "starts": {"chassis.initial_speed": drive.speed}, "duration": drive.duration}
    job |= {"inputs": table.dtype.names[1:], "rows": table.tolist(), "outputs": outputs}
    (fmu.parent / "job.json").write_text(json.dumps(job))
    done = subprocess.run([program("pyfmi-python"), "-I", "-c", _PYFMI], cwd=fmu.parent, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    with np.load(fmu.parent / "result.npz") as result:
        return dict(result)


def compared(pair, drive, tool=in_fmpy, more=()):
    """The largest difference of each signal over its peak, and the result of the tool, which keeps its defaults."""
    stepped = in_fmpy(pair.stepped, drive, list(drive.compared), output_interval=0.001)
    result = tool(pair.exchange, drive, [*drive.compared, *more])
    assert result["time"][-1] >= drive.duration - 1e-9
    gaps = {name: result[name] - np.interp(result["time"], stepped["time"], stepped[name]) for name in drive.compared}
    return {name: np.abs(gap).max() / np.abs(stepped[name]).max() for name, gap in gaps.items()}, result
