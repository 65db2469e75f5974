"""What several tests share."""

import subprocess
import sys
import textwrap
from pathlib import Path

import forks
import numpy as np
from fmpy.fmi2 import FMU2Slave
from scipy.optimize import least_squares
from shared_runs import simulate as simulate
from shared_runs import unshared_run

from fmu_components.export.blueprint import blueprint_of
from fmu_components.export.package import native_fmu, write_archive
from fmu_components.multibody import engine
from orchestrator.master.fmu import Fmu

ROOT = Path(__file__).parents[1]
DATA = Path(__file__).parent / "data"
CORNERS = ("fl", "fr", "rl", "rr")
G = 9.81
JOUNCE = [sys.executable, "-m", "orchestrator.cli.main"]

SMOOTH = {"road.roughness": "none"}
CRUISE = SMOOTH | {"driver.pedal": 0}
STOP_FROM_100 = SMOOTH | {"initial.speed": "100 km/h", "driver.pedal": [[0.2, 0], [0.35, 1]], "duration": 16}
NO_ABS = {"components.abs.model": "none"}


def jounce(*arguments, cwd=None):
    if forks.CAN_FORK:
        return forks.run_module(JOUNCE[-1], [*map(str, arguments)], cwd)
    return subprocess.run([*JOUNCE, *map(str, arguments)], capture_output=True, text=True, cwd=cwd, check=False)


def build_fmus(*arguments, cwd=None):
    script, arguments = str(ROOT / "build_fmus.py"), [*map(str, arguments)]
    if forks.CAN_FORK:
        return forks.run_module(script, arguments, cwd)
    return subprocess.run([sys.executable, script, *arguments], capture_output=True, text=True, cwd=cwd, check=False)


def export(path, *options, scenario="abs_braking"):
    done = jounce("export", scenario, "--out", path, *options)
    assert done.returncode == 0, done.stderr
    return path


def mechanism_file(folder, mechanism, duration=1.0, step=0.001):
    """A scenario around the text of a `mechanism` section."""
    body = textwrap.indent(textwrap.dedent(mechanism).strip(), "  ")
    (path := folder / "mine.yaml").write_text(f"duration: {duration}\nstep: {step}\nmechanism:\n{body}\n")
    return path


def mechanism_signals(path):
    """Of a run, without `mechanism.` before their names."""
    return {name.removeprefix("mechanism."): values for name, values in unshared_run(path).signals.items()}


def written(folder, content, name="mine.yaml"):
    (path := folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def write_fmu(prepared, path):
    write_archive(path, native_fmu(blueprint_of(prepared)))
    return path


def rms(values):
    return float(np.sqrt(np.mean(np.square(values))))


class Rig:
    """An FMU in FMPy, with variables by name. In keyword arguments a double underscore is a dot."""

    def __init__(self, source, folder, values):
        folder.mkdir()
        unpacked = Fmu(source if isinstance(source, Path) else write_fmu(source, folder / "rig.fmu"), folder / "rig")
        description = unpacked.description
        self.references = {variable.name: variable.valueReference for variable in description.modelVariables}
        self.fmu = FMU2Slave(
            guid=description.guid,
            unzipDirectory=unpacked.folder,
            modelIdentifier=description.coSimulation.modelIdentifier,
        )
        self.outputs = [variable.name for variable in description.modelVariables if variable.causality == "output"]
        self.fmu.instantiate()
        self.start(**values)

    def start(self, **values):
        self.time = 0.0
        self.set(**values)
        self.fmu.enterInitializationMode()
        self.fmu.exitInitializationMode()

    def set(self, **values):
        self.fmu.setReal([self.references[name.replace("__", ".")] for name in values], list(values.values()))

    def __getitem__(self, name):
        return self.fmu.getReal([self.references[name]])[0]

    def read(self):
        return dict(zip(self.outputs, self.fmu.getReal([self.references[name] for name in self.outputs])))

    def step(self, count=1, dt=0.001, **values):
        self.set(**values)
        for _ in range(count):
            self.fmu.doStep(self.time, dt)
            self.time += dt


def dense_matrix(data, state, weights):
    """The engine's system matrix for the given weights, without the ground."""
    engine.assemble(data, state, weights)
    size = 6 * len(state.bodies)
    matrix = np.zeros((size, size))
    for pivot in (each for level in data.levels for each in level):
        row = slice(6 * pivot.row, 6 * pivot.row + 6)
        lower = np.tril(state.system.blocks[pivot.row])
        matrix[row, row] = lower + np.tril(lower, -1).T
        for coupling in pivot.couplings:
            column = slice(6 * coupling.column, 6 * coupling.column + 6)
            matrix[row, column] = state.system.blocks[coupling.block]
            matrix[column, row] = matrix[row, column].T
    return matrix[6:, 6:]


def oscillation(values, dt):
    """Frequency in Hz and damping ratio of the damped sine that, with a parabola under it, fits best."""
    time = dt * np.arange(len(values))

    def misfit(pole):
        wave = np.exp(complex(*pole) * time)
        basis = np.column_stack([wave.real, wave.imag, time**0, time, time**2])
        return basis @ np.linalg.lstsq(basis, values)[0] - values

    guess = min(([-0.1 * omega, omega] for omega in np.arange(30.0, 500.0, 5.0)), key=lambda pole: rms(misfit(pole)))
    pole = complex(*least_squares(lambda pole: misfit(pole) / np.ptp(values), guess).x)
    return pole.imag / (2 * np.pi), -pole.real / abs(pole)
