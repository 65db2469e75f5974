"""FMI 3.0 as other tools and Jounce itself write it. The oracles are FMPy, and the built-in components."""

import subprocess
import sys

import numpy as np
import pytest
from other_versions import fmi_1, fmi_3, scenario
from rigs import DATA
from scipy.linalg import expm
from shared_runs import simulate, unshared_run

import orchestrator
from orchestrator import SimulationError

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
    if sys.platform == "darwin":
        pytest.skip("pythonfmu3 has no binary for macOS")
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


@pytest.mark.parametrize(
    ("slot", "file"), [("tire", "tire"), ("damper", "damper"), ("abs", "abs_controller"), ("chassis", "chassis")]
)
def test_a_jounce_component_as_fmi_3_gives_the_bits_of_the_built_in_one(dist3, slot, file):
    """It needs its marks: optional inputs stay unconnected, and unrecorded outputs add no signal."""
    result, expected = unshared_run("abs_braking", {f"components.{slot}.fmu": dist3 / f"{file}.fmu"}), simulate()
    assert set(result.signals) == set(expected.signals)
    assert [name for name in expected.signals if not np.array_equal(result[name], expected[name])] == []


def test_a_jounce_tire_as_fmi_3_is_linearized_and_reset(dist3):
    overrides = {"components.tire.fmu": dist3 / "tire.fmu"}
    assert np.array_equal(orchestrator.linearize("abs_braking", overrides).A, orchestrator.linearize("abs_braking").A)
    with orchestrator.Simulation("abs_braking", overrides) as car:
        car.step(50)
        force = car["tire.fl.force.z"]
        car.reset()
        car.step(50)
        assert car["tire.fl.force.z"] == force


def test_a_study_varies_an_array_and_a_parameter_of_fmi_1(tmp_path):
    fmi_3(tmp_path / "a.fmu"), fmi_1(tmp_path / "old.fmu")
    more = "  old: {fmu: old.fmu, connect: {u: 'a.x[1]'}}\nevents: {full: {when: old.y > 100, stop: true}}"
    grid = {"components.a.parameters.x": [["0.04 m", 0], ["0.06 m", 0]], "components.old.parameters.gain": [1, 2]}
    study = {"scenario": str(scenario(tmp_path, "parameters: {A: 0, B: 0}", more)), "grid": grid}
    cases = orchestrator.sweep(study, workers=1).to_pandas()
    assert list(cases["status"]) == ["completed"] * 4
    assert ["ended the run" in notes for notes in cases["notes"]] == [False, False, False, True]
