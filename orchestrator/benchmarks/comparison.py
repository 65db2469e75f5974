"""Jounce beside other programs. They take turns, so that each ratio comes from runs on an equally busy machine."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fmu_components.core.errors import JounceError
from fmu_components.reading.extras import remedy
from orchestrator import runner
from orchestrator.benchmarks.measurement import REPEATS, Measurement, Run, timed_run
from orchestrator.scenario.loading import load_scenario

Job = dict[str, Any]
_INTERVAL = 0.01
"""In s, between the samples of the motion."""
_FOUR_BAR_STEP = "step=0.8 ms"
FOUR_BAR_JOB: Job = {"case": "double_four_bar", "step": 10.0 / 9200, "duration": 10.0, "interval": _INTERVAL}


class Peer(NamedTuple):
    name: str
    module: str
    install: str

    @property
    def variable(self) -> str:
        return f"JOUNCE_{self.name.upper()}_PYTHON"

    @property
    def python(self) -> str:
        return os.environ.get(self.variable) or sys.executable

    def is_installed(self) -> bool:
        command = [self.python, "-c", f"import importlib.util as u; assert u.find_spec('{self.module}')"]
        try:
            return subprocess.run(command, capture_output=True, check=False).returncode == 0
        except OSError:
            return False

    def missing(self) -> Measurement:
        advice = self.install
        if os.environ.get(self.variable):
            advice = f"{self.variable} is {self.python}, which is no Python with {self.module}"
        return Measurement(f"{self.name} is missing: {advice}", "", [])

    def run(self, job: Job) -> dict[str, Any]:
        script = Path(__file__).with_name("peers") / f"in_{self.name.lower()}.py"
        environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        done = subprocess.run(
            [self.python, script], input=json.dumps(job), env=environment, capture_output=True, text=True, check=False
        )
        if done.returncode:
            raise JounceError(f"{self.name} failed: {done.stderr.strip().rpartition(chr(10))[2] or 'it crashed'}")
        try:
            return dict(json.loads(done.stdout.strip().rpartition("\n")[2]))
        except ValueError as error:
            raise JounceError(f"{self.name} printed no result in {self.python}") from error


EXUDYN = Peer("Exudyn", "exudyn", f"it needs {remedy('peers')}")
MUJOCO = Peer("MuJoCo", "mujoco", f"it needs {remedy('peers')}")
CHRONO = Peer("Chrono", "pychrono", "set JOUNCE_CHRONO_PYTHON to a Python with conda-forge's pychrono=7.0.0")


def rig_job() -> Job:
    """The shipped bushing rig in plain numbers, so that every program builds the same one."""
    spec: Any = load_scenario("bushing_rig").spec
    rig, bushings = spec.mechanism, []
    for joint in rig.joints.values():
        rates = rig.bushings[joint.bushing]
        stiffness = [*rates.stiffness, *rates.angular_stiffness]
        damping = [rate * rates.damping_time for rate in stiffness]
        bushings.append({"bodies": joint.bodies, "at": joint.at, "stiffness": stiffness, "damping": damping})
    bodies = {
        name: {"mass": body.mass, "inertia": body.inertia, "centre": body.centre, "velocity": rig.start.velocity[name]}
        for name, body in rig.bodies.items()
    }
    job = {"case": "bushing_rig", "step": spec.step, "duration": spec.duration, "interval": _INTERVAL}
    return job | {"gravity": rig.gravity, "bodies": bodies, "bushings": bushings, "watched": [*rig.sensors]}


def paths_in(signals: Any, sensors: list[str], times: Any) -> Any:
    """By sensor, sample and axis."""
    columns = [[signals[f"mechanism.sensor.{name}.position.{axis}"] for axis in "xyz"] for name in sensors]
    return np.array([[np.interp(times, signals["time"], each) for each in sensor] for sensor in columns]).mT


def difference(signals: Any, sensors: list[str], result: dict[str, Any]) -> float:
    """The largest distance between our paths and a peer's, each in % of its largest distance from its start."""
    ours, theirs = paths_in(signals, sensors, result["times"]), np.array(result["paths"])
    reach = np.linalg.norm(ours - ours[:, :1], axis=2).max(axis=1)
    return float(100.0 * (np.linalg.norm(ours - theirs, axis=2).max(axis=1) / reach).max())


def peer_step_times(name: str, results: list[dict[str, Any]], job: Job) -> Measurement:
    samples = [1e6 * each["seconds"] * job["step"] / job["duration"] for each in results]
    return Measurement(f"mean step, {name} {results[0]['version']}", "µs", samples)


def own_step_times(runs: list[Run]) -> Measurement:
    """At a step of 1 ms."""
    return Measurement("mean step, Jounce", "µs", [1e3 * run.timing["rti"] for run in runs])


def times_as_fast(what: str, ours: Measurement, theirs: list[Measurement], target: float) -> Measurement:
    ratios = [min(others) / own for own, *others in zip(ours.samples, *(each.samples for each in theirs))]
    return Measurement(f"times as fast as {what}", "", ratios, target, at_least=True)


def _in_turn(scenario: str, job: Job, peers: list[Peer], *assignments: str) -> tuple[list[Run], list[list[Job]]]:
    timed_run(scenario, *assignments)  # fills the cache
    rounds = [(timed_run(scenario, *assignments), [peer.run(job) for peer in peers]) for _ in range(REPEATS)]
    return [run for run, _ in rounds], [[results[index] for _, results in rounds] for index in range(len(peers))]


def _present(*peers: Peer) -> tuple[list[Peer], list[Measurement]]:
    found = [peer for peer in peers if peer.is_installed()]
    return found, [peer.missing() for peer in peers if peer not in found]


def bushing_rig() -> Iterator[Measurement]:
    """MuJoCo's scheme is of first order, so its motion is checked at a shorter step than it is timed at."""
    job, (peers, missing) = rig_job(), _present(EXUDYN, MUJOCO)
    yield from missing
    signals = runner.run("bushing_rig").signals
    for peer in peers:
        steps = (job["step"], 0.05 * job["step"]) if peer is MUJOCO else (job["step"],)
        for step in steps:
            apart = difference(signals, job["watched"], peer.run(job | {"step": step}))
            limit = 2.0 if step == steps[-1] else None
            yield Measurement(f"motion apart from {peer.name}'s at {1e3 * step:g} ms", "%", [apart], limit)
    runs, results = _in_turn("bushing_rig", job, peers)
    yield (own := own_step_times(runs))
    yield from (theirs := [peer_step_times(peer.name, each, job) for peer, each in zip(peers, results)])
    if peers:
        yield times_as_fast("the faster peer" if len(peers) > 1 else peers[0].name, own, theirs, 26.0)


def double_four_bar() -> Iterator[Measurement]:
    """Each program takes about the longest step at which it keeps the energy to 0.0014 J."""
    job, (peers, missing) = FOUR_BAR_JOB, _present(EXUDYN)
    yield from missing
    signals = runner.run("double_four_bar", [_FOUR_BAR_STEP]).signals
    runs, results = _in_turn("double_four_bar", job, peers, _FOUR_BAR_STEP)
    energies = [signals["mechanism.energy.total"], *(np.array(found[0]["energy"]) for found in results)]
    for name, energy in zip(("Jounce", "Exudyn"), energies):
        yield Measurement(f"energy error, {name}", "J", [float(np.abs(energy - energy[0]).max())], 0.0014)
    yield (own := Measurement("10 s, Jounce", "s", [run.timing["rti"] * job["duration"] for run in runs]))
    for found in results:
        apart = difference(signals, ["tip"], found[0])
        yield Measurement("motion apart from Exudyn's", "%", [apart], 2.0)
        yield (theirs := Measurement(f"10 s, Exudyn {found[0]['version']}", "s", [each["seconds"] for each in found]))
        yield times_as_fast("Exudyn", own, [theirs], 8.0)


def chrono_vehicle() -> Iterator[Measurement]:
    """Two different vehicles of about one size, so their motion is not compared."""
    job, (peers, missing) = {"step": 0.001, "duration": 3.0}, _present(CHRONO)
    yield from missing
    if peers:
        runs, (results,) = _in_turn("abs_braking", job, peers)
        yield (own := own_step_times(runs))
        yield (theirs := peer_step_times("Chrono::Vehicle", results, job))
        yield times_as_fast("Chrono::Vehicle", own, [theirs], 15.0)
