"""FMI 3.0 as other tools and Jounce itself write it. The oracles are FMPy, and the built-in components."""

import subprocess
import sys

import numpy as np
import pytest
from fmpy import simulate_fmu
from other_versions import fmi_1, fmi_3, scenario, stepped
from rigs import DATA
from scipy.linalg import expm

import orchestrator
from orchestrator import SimulationError

pytestmark = pytest.mark.skipif(sys.platform == "darwin", reason="pythonfmu3 has no binary for macOS")
STIFFNESS = [[300.0, -50.0], [-80.0, 120.0]]
SLOT = f"parameters: {{stiffness: {STIFFNESS}, force: [1, -2], label: long, last_step: 80}}"
_ORACLE = """
import sys, numpy, fmpy
start = {"stiffness": [300.0, -50.0, -80.0, 120.0], "force": [1, -2], "label": "long", "last_step": 80}
options = {"stop_time": 0.1, "output_interval": 0.001, "start_values": start, "validate": False}
numpy.save(sys.argv[2], numpy.asarray(fmpy.simulate_fmu(sys.argv[1], fmi_type="CoSimulation", **options)))
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pythonfmu3")
    command = [sys.executable, "-m", "pythonfmu3", "build", "-f", DATA / "two_masses.py", "-d", folder]
    subprocess.run(command, check=True)
    (folder / "TwoMasses.fmu").rename(folder / "a.fmu")
    return folder


def test_pythonfmu3_steps_and_ends_as_in_fmpy(folder):
    result = orchestrator.run(scenario(folder, SLOT))
    subprocess.run([sys.executable, "-c", _ORACLE, folder / "a.fmu", folder / "oracle.npy"], check=True)
    oracle = np.load(folder / "oracle.npy")
    assert len(result["time"]) == len(oracle) == 81
    for name in "x1", "v2", "steps", "is_ahead", "letters":
        assert result[f"a.{name}"] == pytest.approx(oracle[name].astype(float), rel=1e-12)
    assert result["a.spring[2]"] == pytest.approx(oracle["spring"][:, 1], rel=1e-12)


def test_pythonfmu3_as_model_exchange_follows_the_matrix_exponential(folder):
    result = orchestrator.run(scenario(folder, f"{SLOT}, interface: model_exchange"))
    system = np.zeros((5, 5))
    system[:2, 2:4], system[2:4, :2], system[2:4, 4] = np.eye(2), -np.array(STIFFNESS), [1, -2]
    expected = expm(0.1 * system) @ [0.1, 0, 0, 0, 1]
    assert [result[f"a.{name}"][-1] for name in ("x1", "x2", "v1", "v2")] == pytest.approx(expected[:4], abs=1e-6)


def test_an_exception_in_pythonfmu3_is_the_cause_of_the_failure(folder):
    with pytest.raises(SimulationError, match="the spring has snapped"):
        orchestrator.run(scenario(folder, "parameters: {label: broken}"))
