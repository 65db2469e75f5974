"""FMUs from elsewhere, alone and in a vehicle's slots."""

import os
import shutil
import stat
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pytest
from rigs import CORNERS, CRUISE, NO_ABS, ROOT, jounce, simulate
from strangers import QUIET, STRANGE_TIRE, STRANGE_UNITS, alone, program, run_text, scenario_file, stranger

import orchestrator
from fmu_components.core.cache import cached, digest


def relays(folder, **units):
    for name, unit in (units or {"relay": None}).items():
        stranger(folder / f"{name}.fmu", "relay", {"u": unit, "y": unit} if unit else {})


def test_real_integer_and_boolean_signals_pass_between_strict_fmus(tmp_path):
    """They refuse a get after a set, as the standard lets them."""
    relays(tmp_path)
    result = run_text(
        tmp_path,
        """
        duration: 10 ms
        components:
          a: {fmu: relay.fmu, parameters: {gain: 2, N: -5, n: 1, inverts: true, on: false, word: "four"}}
          b: {fmu: relay.fmu, connect: {u: a.sum, n: a.y, on: a.is_on}}
          c: {fmu: relay.fmu, connect: {u: {signal: b.is_on, factor: 3, offset: 1}, n: none, on: a.y}}
        inputs: {a.u: 130 * time}
        """,
    )
    assert result["a.y"][1:] == pytest.approx(260 * result["time"][:-1])
    assert np.array_equal(result["b.sum"], np.round(result["a.y"]))
    assert np.array_equal(result["c.is_on"], result["a.y"] >= 0.5)
    assert [result[name][-1] for name in ("b.y", "c.y", "a.letters")] == [-4, 4, 4]


@pytest.mark.parametrize(
    ("given", "taken", "si", "value"),
    [
        ("mm", "m", "m", 0.002),
        ("bar", "Pa", "Pa", 2e5),
        ("degF", "K", "K", 256.48333),
        ("rpm", "rad/s", "rad/s", 0.2094395),
    ],
)
def test_units_are_converted_both_ways_and_recorded_in_si(tmp_path, given, taken, si, value):
    relays(tmp_path, a=given, b=taken)
    result = run_text(
        tmp_path,
        """
        duration: 1 ms
        match_names: false
        components:
          a: {fmu: a.fmu, parameters: {u: 2}}
          b: {fmu: b.fmu, connect: {u: a.y, y: c.u}}
          c: {fmu: a.fmu}
        """,
    )
    assert [result[f"{name}.y"][-1] for name in "abc"] == pytest.approx([value] * 3)
    assert result.units["a.y"] == si


def test_a_unit_can_be_stated_for_an_fmu_that_has_none(tmp_path):
    result = alone(tmp_path, "units: {u: km/h, y: km/h}, parameters: {u: 10 m/s}")
    assert (result["a.y"][0], result.units["a.y"]) == (pytest.approx(10), "m/s")


@pytest.mark.parametrize(("step", "count"), [("5 ms", 20), ("0.25 ms", 400)])
def test_its_step_may_be_a_multiple_or_a_divisor(tmp_path, step, count):
    result = alone(tmp_path, f"step: {step}")
    assert [result[f"a.{name}"][-1] for name in ("steps", "last_step", "now")] == pytest.approx(
        [count, 0.1 / count, 0.1]
    )


def test_an_fmu_with_a_fixed_step_gets_it(tmp_path):
    def fixed(xml):
        experiment = '<DefaultExperiment stepSize="0.01"/><ModelVariables>'
        return xml.replace('StepSize="true"', 'StepSize="false"').replace("<ModelVariables>", experiment)

    stranger(tmp_path / "a.fmu", "relay", edit=fixed)
    result = run_text(tmp_path, f"duration: 0.1\ncomponents: {{a: {{fmu: a.fmu, connect: {QUIET}}}}}")
    assert result["a.steps"][-1] == 10


def test_an_fmu_that_allows_one_instance_can_be_used_twice(tmp_path):
    assert alone(tmp_path, "", "  b: {fmu: a.fmu}", model="single")["b.steps"][-1] == 100


def test_model_exchange_at_a_fixed_step_is_of_fourth_order_and_meets_its_events(tmp_path):
    """Oracle: x = F/k + (x0 - F/k) cos(w t). The period of the time events is no multiple of the step."""
    omega, errors = 200.0, []
    for step in "1 ms", "0.5 ms":
        slot = f"step: {step}, parameters: {{x: 1, k: {omega**2}, force: {0.25 * omega**2}, period: 0.0317}}"
        result = alone(tmp_path, f"solver: fixed_step, {slot}", model="oscillator")
        errors.append(np.abs(result["a.x"] - 0.25 - 0.75 * np.cos(omega * result["time"])).max())
    assert errors[0] / errors[1] == pytest.approx(16, rel=0.1)
    assert result["a.held"][-1] == pytest.approx(0.25 + 0.75 * np.cos(omega * 3 * 0.0317), abs=2e-5)
    assert result["a.zeros"][-1] == np.count_nonzero(np.diff(result["a.x"] > 0)) == 6


def test_model_exchange_takes_discrete_inputs_in_event_mode_and_may_end_the_run(tmp_path):
    result = alone(
        tmp_path, "parameters: {period: 0.01}", "inputs: {a.stop: time >= 0.05, a.force: 2}", model="oscillator"
    )
    assert result["a.x"][-1] == pytest.approx(0.05**2, rel=1e-3)
    assert (result.status, result.summary["notes"]) == ("completed", ["a ended the run at t = 0.05 s"])


def test_a_crash_names_the_fmu_and_loses_no_signals(tmp_path):
    relays(tmp_path)
    slot = f"{{fmu: relay.fmu, connect: {QUIET}, parameters: {{crash_at: 3}}}}"
    path = scenario_file(tmp_path, f"extends: abs_braking\ncomponents: {{logger: {slot}}}")
    done = jounce("run", path, "--out", tmp_path / "run")
    assert done.returncode == 1
    assert "logger failed at t = 3 s: it crashed the stepping process (Segmentation fault)" in done.stderr
    assert np.array_equal(orchestrator.load(tmp_path / "run")["chassis.speed"], simulate()["chassis.speed"][:3001])
    assert (tmp_path / "run" / "report.html").exists()


def test_check_reports_every_problem_together(tmp_path):
    relays(tmp_path, relay="bar")
    stranger(tmp_path / "windows.fmu", "mass", folder="win64")
    path = scenario_file(
        tmp_path,
        """
        extends: abs_braking
        components:
          a:
            fmu: relay.fmu
            step: 2.5 ms
            connect:
              u: chassis.speed
              sum: pedal
              y: brakes.wheel.fl.presure_command
              wrong: none
            parameters: {N: 1.5}
          b: {fmu: windows.fmu, parameters: {force: 0}}
        inputs:
          driver.pedal: 1
        """,
    )
    done = jounce("check", path)
    assert done.returncode == 2
    assert done.stderr.startswith("error: 9 problems\n")
    for problem in (
        "4: a has unconnected inputs: n, on;",
        "5: a samples every 2.5 ms, which is not a whole multiple of the step of 1 ms;",
        "7: a.u is in bar, but chassis.speed is in m/s",
        "8: brakes.pedal is driven by both driver.pedal and a.sum;",
        "9: a.y is an output, and there is no input 'brakes.wheel.fl.presure_command'; did you mean",
        "10: a has no input or output 'wrong';",
        "11: N: 1.5 is not a whole number",
        "12: windows.fmu has no binaries/linux64/stranger.so; it has win64",
        "14: there is no input 'driver.pedal'; it is an output, which goes to brakes.pedal",
    ):
        assert f"\n  {path}:{problem}" in done.stderr


def test_a_controller_that_drives_nothing_is_refused(tmp_path):
    relays(tmp_path)
    with pytest.raises(orchestrator.InputError, match="abs drives nothing"):
        run_text(tmp_path, f"extends: abs_braking\ncomponents: {{abs: {{fmu: relay.fmu, connect: {QUIET}}}}}")


def test_hertz_is_not_taken_for_radians_a_second(tmp_path):
    relays(tmp_path, relay="rad/s")
    with pytest.raises(orchestrator.InputError, match=r"b\.u is in Hz, but a\.y is in rad/s"):
        text = "components: {a: {fmu: relay.fmu}, b: {fmu: relay.fmu, units: {u: Hz}, connect: {u: a.y}}}"
        run_text(tmp_path, f"duration: 1\nmatch_names: false\n{text}")


def link(name):
    member = zipfile.ZipInfo(name)
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:-300]), "is corrupt, or not a ZIP archive"),
        (lambda path: path.write_bytes(path.read_bytes().replace(b"modelName", b"modelname")), "Bad CRC"),
        (lambda path: zipfile.ZipFile(path, "w").close(), "has no modelDescription.xml"),
        (lambda path: stranger(path, "relay", edit=lambda xml: xml[:500]), "modelDescription.xml cannot be read"),
        (lambda path: stranger(path, "relay", edit=lambda xml: xml.replace('"2.0"', '"4.0"')), "is for FMI 4.0"),
        (
            lambda path: stranger(path, "relay", edit=lambda xml: xml.replace('"stranger"', '"../x"')),
            "plain modelIdentifier",
        ),
        (lambda path: stranger(path, "relay", extra={"../escaped": ""}), "'../escaped' lies outside its folder"),
        (lambda path: stranger(path, "relay", extra={"a\\..\\..\\escaped": ""}), "lies outside its folder"),
        (lambda path: stranger(path, "relay", extra={str(path.parent / "escaped"): ""}), "lies outside its folder"),
        (lambda path: stranger(path, "relay", extra={"C:/escaped": ""}), "lies outside its folder"),
        (lambda path: stranger(path, "relay", extra={link("resources"): ".."}), "is a link"),
    ],
    ids=range(11),
)
def test_a_corrupt_fmu_or_one_with_paths_outside_its_folder_is_refused(tmp_path, spoil, message):
    spoil(stranger(tmp_path / "a.fmu", "relay"))
    with pytest.raises(orchestrator.InputError, match=rf"a\.fmu: .*{message}"):
        run_text(tmp_path, "duration: 1\ncomponents: {a: {fmu: a.fmu}}")
    assert not (tmp_path / "escaped").exists()


def test_check_finds_a_binary_that_does_not_load(tmp_path):
    stranger(tmp_path / "a.fmu", "mass", folder="other", extra={"binaries/linux64/stranger.so": "not a library"})
    done = jounce(
        "check", "--run-code", scenario_file(tmp_path, "duration: 1\nmatch_names: false\ncomponents: {a: {fmu: a.fmu}}")
    )
    assert done.returncode == 1
    assert "a failed during initialization: Failed to load shared library" in done.stderr


def test_a_tire_that_gives_a_bare_force_in_its_own_units_carries_and_stops_the_car(tmp_path):
    """It starts in equilibrium, and locked wheels slow the car by the tire's friction of 0.8, plus a little drag."""
    stranger(tmp_path / "tire.fmu", "tire", STRANGE_UNITS)
    result = run_text(tmp_path, STRANGE_TIRE, out=tmp_path / "run")
    for corner in CORNERS:
        assert result[f"tire.{corner}.force.z"][0] == pytest.approx(
            simulate(CRUISE)[f"tire.{corner}.force.z"][0], rel=0.02
        )
    assert np.ptp(result["chassis.position.z"][:2000]) < 1e-3
    assert result.metrics["mfdd"] == pytest.approx(0.8 * 9.81, rel=0.02)
    assert result.metrics["longest_lock"] > 2
    (tmp_path / "tire.fmu").unlink()
    assert orchestrator.run(tmp_path / "run" / "scenario.yaml").metrics == result.metrics


def test_a_jounce_fmu_in_its_slot_needs_no_connect(dist):
    result = orchestrator.run("abs_braking", {"components.tire.fr.fmu": dist / "tire.fmu"})
    assert np.array_equal(result["chassis.yaw"], simulate()["chassis.yaw"])


@pytest.fixture(scope="module")
def modelica(tmp_path_factory):
    """The FMU is cached as other builds are, by its sources and the compiler's version."""
    folder = shutil.copytree(ROOT / "examples" / "modelica", tmp_path_factory.mktemp("om") / "abs")
    omc, fmu = Path(program("omc")), folder / "ValveAbs.fmu"

    def build(target):
        environment = os.environ | {"PATH": f"{omc.parent}{os.pathsep}{os.environ['PATH']}"}
        subprocess.run([omc, "export.mos"], cwd=folder, env=environment, check=True, capture_output=True)
        shutil.move(fmu, target)

    sources = ((folder / name).read_bytes() for name in ("ValveAbs.mo", "export.mos"))
    key = digest(str(omc), subprocess.check_output([omc, "--version"]), *sources)
    shutil.copy(cached(f"tests/{key}.fmu", build), fmu)
    return folder / "modelica_abs.yaml"


@pytest.mark.tools
@pytest.mark.parametrize("interface", ["co_simulation", "model_exchange"])
def test_an_abs_exported_by_openmodelica_brakes_the_car(modelica, interface):
    result = orchestrator.run(modelica, {"components.abs.interface": interface})
    assert result.metrics["stopping_distance"] < 0.9 * simulate(NO_ABS).metrics["stopping_distance"]
    assert result.metrics["longest_lock"] < 0.1
    assert min(result.metrics["cycle_rate"].values()) > 3
    assert result["abs.reference"][100:4000] == pytest.approx(result["chassis.speed"][100:4000], rel=0.03)
