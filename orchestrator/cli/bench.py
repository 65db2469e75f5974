"""jounce bench. Each measurement runs the real command in a process of its own."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import psutil

from fmu_components.core.errors import InputError, JounceError, suggestion
from orchestrator.cli.bench_realtime import realtime
from orchestrator.cli.bench_reduce import reduce_block
from orchestrator.cli.bench_two_track import two_track
from orchestrator.cli.measurement import REPEATS, Measurement, resident_bytes, step_times, timed_run
from orchestrator.cli.terminal import announce, print_table


def _abs_braking() -> list[Measurement]:
    timed_run("abs_braking")  # fills the cache
    runs = [timed_run("abs_braking") for _ in range(REPEATS)]
    return [
        *step_times(runs, 0.10),
        Measurement("command to first step", "s", [run.to_first_step for run in runs], 3.0),
        Measurement(
            "peak memory, all processes", "MB", [timed_run("abs_braking", watch_memory=True).peak_bytes / 1e6], 500.0
        ),
    ]


def _flexible() -> list[Measurement]:
    targets = {"abs_braking_flexible": 1.0, "abs_braking_selected": 0.3}
    timed_run("abs_braking_flexible")  # fills the cache
    rounds = [[timed_run(scenario).timing["rti"] for scenario in targets] for _ in range(REPEATS)]
    return [
        Measurement(f"real-time index, {scenario}", "", list(samples), target)
        for (scenario, target), samples in zip(targets.items(), zip(*rounds))
    ]


def _truck() -> list[Measurement]:
    """The laden combination on 22 tires, with every signal recorded."""
    timed_run("truck_abs_braking")  # fills the cache
    return step_times([timed_run("truck_abs_braking") for _ in range(REPEATS)], 0.2)


def _first_build() -> list[Measurement]:
    return [
        Measurement(
            "command to first step, empty cache", "s", [timed_run("abs_braking", cold=True).to_first_step], 240.0
        )
    ]


def _chain_scenario(links: int) -> str:
    """A hanging chain of ball-jointed links, pushed to and fro. JSON is YAML."""
    ends = [[0.0, 0.0, -0.1 * index] for index in range(links + 1)]
    names = ["ground", *(f"link{index}" for index in range(1, links + 1))]
    mechanism = {
        "bodies": {name: {"mass": 1.0, "rod": ends[i : i + 2]} for i, name in enumerate(names[1:])},
        "joints": {
            name: {"type": "spherical", "bodies": names[i : i + 2], "at": ends[i]} for i, name in enumerate(names[1:])
        },
        "forces": {
            "push": {"body": names[-1], "direction": [1, 1, 0], "sines": [{"amplitude": 5.0, "frequency": 1.0}]}
        },
    }
    return json.dumps({"duration": 2.0, "mechanism": mechanism})


def _chain() -> list[Measurement]:
    """The two lengths take turns, so that each ratio comes from runs on an equally busy machine."""
    times: dict[int, list[float]] = {30: [], 300: []}
    with tempfile.TemporaryDirectory(prefix="jounce-bench-") as scratch:
        for links in [*times] * REPEATS:
            (path := Path(scratch, "chain.yaml")).write_text(_chain_scenario(links), encoding="utf-8")
            times[links].append(1e6 * timed_run(str(path)).timing["step_median"])
    ratios = [long / 300 / (short / 30) for short, long in zip(*times.values())]
    steps = [Measurement(f"median step, {links} bodies", "µs", samples) for links, samples in times.items()]
    return [*steps, Measurement("cost per body, 300 over 30", "", ratios, 1.5)]


_RELAY = """
from fmu_components import Component, Input, Output, Struct

class Channel(Struct):
    u: float = Input(0.0, "1", "In")
    y: float = Output(0.0, "1", "Out")

class Relay(Component):
    channel: list[Channel]

    def __init__(self):
        super().__init__(channel=[Channel() for _ in range(12)])

    def step(self, m, dt):
        for channel in self.channel:
            channel.y = channel.u + dt
        return 0
"""


def _master() -> list[Measurement]:
    """A ring of 10 FMUs with 12 connections each. The whole step counts: the FMUs, their timing and the recording."""
    components = {
        f"relay{number}": {"python": "relay.py", "connect": {"channel[*].u": f"relay{(number - 1) % 10}.channel[*].y"}}
        for number in range(10)
    }
    with tempfile.TemporaryDirectory(prefix="jounce-bench-") as scratch:
        Path(scratch, "relay.py").write_text(_RELAY, encoding="utf-8")
        (path := Path(scratch, "ring.yaml")).write_text(
            json.dumps({"duration": 12, "components": components}), encoding="utf-8"
        )
        runs = [timed_run(str(path)).timing for _ in range(REPEATS)]
    return [Measurement("mean step, 10 FMUs and 120 connections", "µs", [1e3 * run["rti"] for run in runs], 2.0)]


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


def _components() -> list[Measurement]:
    """Each option alone on a rigid body. A busy machine only ever adds time, so the quickest of the runs counts."""

    def index(*options: str) -> float:
        assignments = [f"components.{option}" for option in ("body=rigid", *options)]
        timing = timed_run("abs_braking", "road.roughness.start=0", "duration=4", *assignments).timing
        return float(timing["step_median"] / 1e-3)

    rounds = [[index(), *(index(*options) for options in _OPTIONS.values())] for _ in range(REPEATS)]
    base, *others = map(min, zip(*rounds))
    costs = [Measurement(f"  {name}", "%", [100.0 * (each / base - 1.0)]) for name, each in zip(_OPTIONS, others)]
    full = [timed_run("abs_braking_full").timing["rti"] for _ in range(REPEATS)]
    return [
        Measurement("real-time index with no option", "", [base]),
        *costs,
        Measurement("real-time index of abs_braking_full", "", full, 0.2),
    ]


def _sweep(stops: int = 1000) -> list[Measurement]:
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


_BENCHES: dict[str, Callable[[], list[Measurement]]] = {
    "abs_braking": _abs_braking,
    "two_track": two_track,
    "truck": _truck,
    "chain": _chain,
    "components": _components,
    "flexible": _flexible,
    "master": _master,
    "realtime": realtime,
    "sweep": _sweep,
    "reduce": reduce_block,
    "first_build": _first_build,
}


def run_benches(names: list[str], as_json: bool) -> bool:
    """Returns whether every target was met."""
    for name in names:
        if name not in _BENCHES:
            raise InputError(f"there is no benchmark '{name}'; {suggestion(name, _BENCHES)}")
    results = []
    for name in names or _BENCHES:
        announce(f"Measuring {name} ...")
        results += [(name, measurement) for measurement in _BENCHES[name]()]
    if as_json:
        print(
            json.dumps(
                [{"bench": name, **m._asdict(), "value": m.value, "met": m.met} for name, m in results], indent=2
            )
        )
    else:
        rows = [
            (
                name,
                m.quantity,
                f"{m.value:.3g} {m.unit}",
                f"{min(m.samples):.3g} to {max(m.samples):.3g}" if len(m.samples) > 1 else "",
                "" if m.target is None else f"{m.target:g} {'met' if m.met else 'MISSED'}",
            )
            for name, m in results
        ]
        print_table(rows, ("Bench", "Quantity", "Median", "Range", "At most"))
    return all(measurement.met for _, measurement in results)
