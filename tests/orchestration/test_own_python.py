"""Users' Python files as components, and `jounce new`."""

import shlex
import subprocess
import sys

import numpy as np
import pytest
from rigs import NO_ABS, ROOT, jounce, simulate
from strangers import run_text

import orchestrator
from fmu_components.registry import SLOTS, default_model

PLAIN = """
from pythonfmu import Fmi2Causality, Fmi2Slave, Real

import settings


class Limiter(Fmi2Slave):
    def __init__(self, **arguments):
        super().__init__(**arguments)
        self.asked = self.allowed = 0.0
        self.register_variable(Real("asked", causality=Fmi2Causality.input))
        self.register_variable(Real("allowed", causality=Fmi2Causality.output))

    def do_step(self, time, step):
        self.allowed = min(self.asked, settings.LIMIT)
        {end}
"""
STRIDED = 'y: float = Output(0.0, "1", "")\n    import numpy\n    globals()["TABLE"] = numpy.ones(9)[::2]'
LIMITER = """
    extends: abs_braking
    duration: 3
    components:
      abs:
        python: limiter.py
        units: {"*": bar}
        connect:
          asked: brakes.master_pressure
          allowed: [wheel.fl.pressure_command, wheel.fr.pressure_command]
    """
COMPONENT = """from fmu_components import Component, Input, Output, Parameter, Struct, kernel

class Mine(Component):
    {field}

    def step({arguments}):
        {body}
        return 0
"""


def component(folder, field='y: float = Output(0.0, "km/h", "Out")', arguments="self, m, dt", body="self.y = 36.0"):
    (folder / "mine.py").write_text(COMPONENT.format(field=field, arguments=arguments, body=body))


def test_a_plain_pythonfmu_class_commands_pressure_and_its_run_can_be_repeated(tmp_path):
    (tmp_path / "limiter.py").write_text(PLAIN.format(end="return True"))
    (tmp_path / "settings.py").write_text("LIMIT = 30.0")
    result = run_text(tmp_path, LIMITER, out=tmp_path / "run")
    assert (result["brakes.wheel.fr.pressure"][-1], result["abs.allowed"][-1]) == pytest.approx((30e5, 30e5))
    assert result["brakes.wheel.rr.pressure"][-1] > 100e5
    assert "your ABS commands neither both valves, nor a pressure or torque, at rl, rr" in result.summary["notes"]
    (tmp_path / "settings.py").write_text("LIMIT = 20.0")
    assert run_text(tmp_path, LIMITER)["abs.allowed"][-1] == pytest.approx(20e5)
    assert orchestrator.run(tmp_path / "run" / "scenario.yaml")["abs.allowed"][-1] == pytest.approx(30e5)


@pytest.mark.parametrize(
    ("end", "message"),
    [("1 / 0", r"limiter\.py:16: ZeroDivisionError"), ("pass", "do_step must end with `return True`")],
)
def test_a_mistake_in_a_plain_class_is_named(tmp_path, end, message):
    (tmp_path / "limiter.py").write_text(PLAIN.format(end=end))
    (tmp_path / "settings.py").write_text("LIMIT = 30.0")
    with pytest.raises(orchestrator.SimulationError, match=f"abs failed at t = 0 s: .*{message}"):
        run_text(tmp_path, LIMITER)


def test_a_component_is_compiled_anew_after_an_edit(tmp_path):
    for speed in 36.0, 72.0:
        component(tmp_path, body=f"self.y = {speed}")
        result = run_text(tmp_path, "duration: 1 ms\ncomponents: {a: {python: mine.py}}")
        assert result["a.y"][-1] == pytest.approx(speed / 3.6)


def test_a_component_is_compiled_anew_when_a_table_it_loads_has_changed(tmp_path):
    component(tmp_path, body="self.y = data.TABLE[1]")
    (tmp_path / "mine.py").write_text("import data\n" + (tmp_path / "mine.py").read_text())
    (tmp_path / "data.py").write_text("import numpy\nTABLE = numpy.loadtxt(__file__.replace('.py', '.txt'))")
    for speed in 36.0, 72.0:
        (tmp_path / "data.txt").write_text(f"0 {speed}")
        assert run_text(tmp_path, "duration: 1 ms\ncomponents: {a: {python: mine.py}}")["a.y"][-1] == pytest.approx(
            speed / 3.6
        )


def test_two_pythonfmu_files_built_from_scripts_of_one_name_each_run_their_own(tmp_path):
    for name, limit in ("a", 1.0), ("b", 5.0):
        (folder := tmp_path / name).mkdir()
        (folder / "limiter.py").write_text(PLAIN.format(end="return True"))
        (folder / "settings.py").write_text(f"LIMIT = {limit}")
        command = [sys.executable, "-m", "pythonfmu", "build", "-f", "limiter.py", "settings.py"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
    slots = {f"n{n}": {"fmu": f"{name}/Limiter.fmu", "parameters": {"asked": 9}} for n, name in enumerate("abaaaaab")}
    result = run_text(tmp_path, f"duration: 1 ms\ncomponents: {slots}")
    assert [result[f"{name}.allowed"][-1] for name in slots] == [1, 5, 1, 1, 1, 1, 1, 5]


def test_the_python_flavour_too_refuses_a_misspelt_field(tmp_path):
    component(tmp_path, body="self.yy = 1.0")
    with pytest.raises(orchestrator.SimulationError, match="Mine has no field 'yy'; did you mean 'y'"):
        run_text(tmp_path, "duration: 1 ms\ncomponents: {a: {python: mine.py, flavour: python}}")


def test_in_the_python_flavour_it_may_use_any_python(tmp_path):
    component(tmp_path, body="self.y = sum(map(float, '1 2.6'.split()))")
    result = run_text(tmp_path, "duration: 1 ms\ncomponents: {a: {python: mine.py, flavour: python}}")
    assert result["a.y"][-1] == pytest.approx(1)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"body": "self.y = = 1"}, r"mine\.py:7: not valid Python"),
        ({"field": "y: float = Outptu(0.0)"}, r"mine\.py:4: NameError: name 'Outptu'"),
        ({"field": 'y = Output(0.0, "1", "")'}, r"Mine\.y needs a type"),
        ({"field": 'y: int = Output(0, "1", "")'}, "an FMI variable is a float"),
        ({"field": 'y: float = Output(0.0, "smoots", "")'}, "'smoots' is not a known unit"),
        ({"body": "if dt > 0.0: return"}, r"Mine\.step must end with `return 0`"),
        ({"arguments": "self, dt"}, r"Mine\.step must take \(self, m, dt\)"),
        ({"field": "pass\nclass Other(Component):\n    pass"}, "defines Mine, Other; name one under `class`"),
        ({"body": "self.y = TABLE[int(dt)]", "field": STRIDED}, "not contiguous"),
    ],
    ids=range(9),
)
def test_a_mistake_in_a_component_is_one_clear_error(tmp_path, mistake, message):
    component(tmp_path, **mistake)
    with pytest.raises(orchestrator.InputError, match=message):
        run_text(tmp_path, "duration: 1\ncomponents: {a: {python: mine.py}}")


@pytest.mark.parametrize("friction", [1.0, 0.5])
def test_the_example_abs_is_short_holds_its_slip_and_beats_locked_wheels(friction):
    assert len((ROOT / "scenarios" / "components" / "slip_abs.py").read_text().splitlines()) < 60
    road = {"road.friction": friction, "duration": 14}
    result = simulate(road | {"components.abs.python": "slip_abs"})
    assert result.metrics["longest_lock"] == 0
    assert result.metrics["stopping_distance"] < 0.9 * simulate(road | NO_ABS).metrics["stopping_distance"]
    assert np.mean(result["abs.wheel.fl.slip"][3200:4500]) == pytest.approx(0.12, abs=0.005)
    # The dive tilts the accelerometer, so the speed is estimated low and the true slip is somewhat larger.
    assert -0.16 < np.mean(result["tire.fl.slip_ratio"][3200:4500]) < -0.12


@pytest.mark.parametrize("slot", ["", *(slot for slot in SLOTS if default_model(slot).template)])
def test_what_new_writes_runs_with_the_command_it_prints(tmp_path, slot):
    """The distance lies between those of a friction of 1.15 and of 0.75."""
    printed = jounce("new", "mine", *(["--slot", slot] if slot else []), cwd=tmp_path).stdout
    done = jounce(*shlex.split(printed.partition("Try: jounce ")[2]), "--out", "run", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    result = orchestrator.load(tmp_path / "run")
    if slot == "esc":
        assert result.summary["handling"]["sine_with_dwell"]["stable"]
    else:
        assert 34 < result.metrics["stopping_distance"] < 52


def test_new_never_overwrites(tmp_path):
    (tmp_path / "my_abs.py").write_text("mine")
    done = jounce("new", "my_abs.py", cwd=tmp_path)
    assert (done.returncode, "already exists" in done.stderr, (tmp_path / "my_abs.py").read_text()) == (2, True, "mine")
