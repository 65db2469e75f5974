"""The FMUs that build_fmus.py writes, in FMPy."""

import re
import shutil
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import fmpy
import numpy as np
import pytest
from elftools.elf.elffile import ELFFile
from fmpy.fmi2 import FMU2Slave
from fmpy.validation import validate_fmu
from rigs import DATA, ROOT, build_fmus, write_fmu

from fmu_components.core.layout import pack, variables
from orchestrator.composition.components import prepare_parts
from orchestrator.scenario.loading import load_scenario

NAMES = ("chassis", "flexible_body", "tire", "damper", "abs_controller", "brakes", "sensors", "driver")
each_fmu = pytest.mark.parametrize("name", NAMES)


def slave(dist, name, folder):
    description = fmpy.read_model_description(dist / f"{name}.fmu")
    fmpy.extract(dist / f"{name}.fmu", folder)
    fmu = FMU2Slave(guid=description.guid, unzipDirectory=folder, modelIdentifier=name)
    return fmu, {variable.name: variable.valueReference for variable in description.modelVariables}


def test_exactly_the_eight_are_written(dist):
    assert {path.name for path in dist.iterdir()} == {f"{name}.fmu" for name in NAMES}


@each_fmu
def test_fmpys_validator_finds_nothing(dist, name):
    assert validate_fmu(dist / f"{name}.fmu") == []


@each_fmu
def test_every_variable_has_a_defined_unit_and_a_description(dist, name):
    description = fmpy.read_model_description(dist / f"{name}.fmu")
    assert description.variableNamingConvention == "structured"
    units = {unit.name for unit in description.unitDefinitions if unit.baseUnit}
    assert all(variable.unit in units and variable.description for variable in description.modelVariables)


@each_fmu
def test_every_signal_with_a_direction_states_its_axes_or_its_sign(dist, name):
    directed = ("m", "m/s", "m/s2", "rad", "rad/s", "N", "N.m")
    stated = r"axes|positive|negative|without sign|Magnitude|Largest|Length of|Estimated|Slip speed|Fastest|holds the"
    silent = [
        variable.name
        for variable in fmpy.read_model_description(dist / f"{name}.fmu").modelVariables
        if variable.causality in ("input", "output") and variable.unit in directed
        if not re.search(stated, variable.description)
    ]
    assert silent == []


@each_fmu
def test_it_carries_its_own_documentation(cross_dist, name):
    page = zipfile.ZipFile(cross_dist / f"{name}.fmu").read("documentation/index.html").decode()
    variables = fmpy.read_model_description(cross_dist / f"{name}.fmu").modelVariables
    assert all(f"<td>{each.name}</td>" in page for each in variables if each.causality != "local")
    assert "ISO 8855" in page
    assert "linux64, win64" in page


@each_fmu
def test_outputs_change_only_in_a_step_and_claim_no_independence_that_their_derivatives_deny(dist, rig, name):
    description, fmu = fmpy.read_model_description(dist / f"{name}.fmu"), rig(dist / f"{name}.fmu")
    declared = None if description.coSimulation.providesDirectionalDerivative else []
    assert [unknown.dependencies for unknown in description.outputs] == [declared] * len(fmu.outputs)
    fmu.step(3)
    before = fmu.read()
    fmu.set(**{each.name: 0.7 for each in description.modelVariables if each.causality == "input"})
    assert fmu.read() == before


@pytest.mark.parametrize(
    ("name", "inputs", "output"),
    [
        ("brakes", {"pedal": 0.5}, "wheel.fl.pressure"),
        ("tire", {"hub.velocity.x": 5.0, "hub.spin": 16.0}, "force.x"),
        ("chassis", {"wheel.fl.drive_torque": 5.0}, "wheel.fl.hub.spin"),
        (
            "abs_controller",
            {f"wheel.{corner}.sensed_speed": 50.0 for corner in ("fl", "fr", "rl", "rr")},
            "reference.speed",
        ),
    ],
)
def test_constant_inputs_give_one_answer_at_any_communication_step(dist, rig, name, inputs, output):
    answers = []
    for step in 0.001, 0.0125, 0.05:
        fmu = rig(dist / f"{name}.fmu", **inputs)
        fmu.step(round(0.1 / step), step)
        answers.append(fmu[output])
    assert answers[0] != 0
    assert answers == pytest.approx([answers[0]] * 3, rel=0.005)  # inner steps differ, at second order


def test_four_tires_on_four_threads_equal_four_alone(dist, rig):
    def roll(tire, spin):
        for count in range(1500):
            tire.step(hub__spin=spin + np.sin(0.01 * count))
        return tire.read()

    def mount(spin):
        return rig(dist / "tire.fmu", friction=spin / 50, hub__velocity__x=10.0)

    spins = (25.0, 30.0, 35.0, 40.0)
    alone = [roll(mount(spin), spin) for spin in spins]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(roll, [mount(spin) for spin in spins], spins)) == alone
    assert len({each["force.x"] for each in alone}) == 4


def test_an_unchanged_fixed_parameter_may_be_sent_again(dist, rig):
    sensors = rig(dist / "sensors.fmu")
    sensors.step(teeth=48.0)
    with pytest.raises(Exception, match="status 3"):
        sensors.set(teeth=40.0)


def test_the_scenarios_parameters_are_the_start_values(tmp_path):
    build_fmus("--set", "components.damper.parameters.gain=2", cwd=tmp_path).check_returncode()
    starts = {
        each.name: each.start
        for name in ("damper", "chassis")
        for each in fmpy.read_model_description(tmp_path / "dist" / f"{name}.fmu").modelVariables
    }
    assert (starts["gain"], starts["initial_speed"]) == ("2.0", "27.7")


@each_fmu
def test_it_runs_alone_with_its_defaults(dist, name):
    result = fmpy.simulate_fmu(dist / f"{name}.fmu")
    assert result["time"][-1] == pytest.approx(1.0)
    assert all(np.isfinite(result[column]).all() for column in result.dtype.names)


def test_the_chassis_alone_falls_freely(dist):
    height = fmpy.simulate_fmu(dist / "chassis.fmu", output=["position.z"])["position.z"]
    assert height[0] - height[-1] == pytest.approx(9.81 / 2, rel=0.01)  # less drag and the droop of the wheels


@each_fmu
@pytest.mark.skipif(sys.platform != "linux", reason="reads ELF files")
def test_it_links_only_the_c_runtime_and_exports_only_fmi_functions(dist, name, tmp_path):
    with Path(zipfile.ZipFile(dist / f"{name}.fmu").extract(f"binaries/linux64/{name}.so", tmp_path)).open(
        "rb"
    ) as file:
        elf = ELFFile(file)
        needed = {tag.needed for tag in elf.get_section_by_name(".dynamic").iter_tags("DT_NEEDED")}
        symbols = list(elf.get_section_by_name(".dynsym").iter_symbols())
    assert needed <= {"libc.so.6", "libm.so.6", "libdl.so.2"}
    assert not [symbol.name for symbol in symbols if symbol.name.startswith(("Py", "_Py", "NRT", "numba"))]
    exported = [symbol.name for symbol in symbols if symbol["st_shndx"] != "SHN_UNDEF"]
    assert len(exported) == 34
    assert all(symbol.startswith("fmi2") for symbol in exported)


def test_a_mechanism_is_an_fmu_like_any_other(tmp_path):
    """At a communication step of 0.1 s too. Oracle: the pendulum's exact position at 2 s."""
    build_fmus("pendulum", cwd=tmp_path).check_returncode()
    assert validate_fmu(tmp_path / "dist" / "mechanism.fmu") == []
    output = ["sensor.bob.position.x", "der(body.bob.position.y)", "sensor.bob.velocity.y"]
    result = fmpy.simulate_fmu(tmp_path / "dist" / "mechanism.fmu", stop_time=2, output_interval=0.1, output=output)
    assert result["sensor.bob.position.x"][-1] == pytest.approx(-0.793566195, abs=1e-4)
    assert result["der(body.bob.position.y)"] == pytest.approx(result["sensor.bob.velocity.y"])


def test_the_six_wheeler_uses_the_same_binary(dist, tmp_path):
    chassis = prepare_parts(load_scenario(DATA / "six_wheels.yaml"))[-1].source
    six, four = (zipfile.ZipFile(path) for path in (write_fmu(chassis, tmp_path / "six.fmu"), dist / "chassis.fmu"))
    (binary,) = (member for member in six.namelist() if member.startswith("binaries/"))
    assert six.read(binary) == four.read(binary)
    assert b"wheel.tr.hub.spin" in six.read("modelDescription.xml")


@pytest.mark.parametrize("name", ["driver", "sensors", "abs", "brakes", "tire.fl", "damper.fl", "chassis", "body"])
def test_the_native_fmu_matches_its_kernel_run_as_python(rig, name):
    (prepared,) = (part.source for part in prepare_parts(load_scenario("abs_braking")) if part.name == name)
    plain, random = prepared.component, np.random.default_rng(0)
    native = rig(prepared)
    plain.initialize(prepared.data)
    stir = {
        "driver": lambda: setattr(plain, "speed", 27 + random.random()),
        "sensors": lambda: setattr(plain.wheel[0], "spin_angle", plain.wheel[0].spin_angle + random.random()),
        "abs": lambda: setattr(plain.wheel[0], "sensed_speed", 80 * random.random()),
        "brakes": lambda: setattr(plain, "pedal", random.random()),
        "tire.fl": lambda: setattr(plain.hub, "spin", 5 * random.random()),
        "damper.fl": lambda: setattr(plain.stroke, "rate", random.normal()),
        "chassis": lambda: setattr(plain, "steering_angle", 0.01 * random.random()),
        "body": lambda: setattr(plain.attachment[0].load, "force", type(plain.attachment[0].load.force)(0, 9, 99)),
    }[name]
    for _ in range(12):
        stir()
        native.step(**{v.name: v.start for v in variables(plain, pack(plain)) if v.causality == "input"})
        assert plain.step(prepared.data, 0.001) == 0
    outputs = {v.name: v.start for v in variables(plain, pack(plain)) if v.causality == "output"}
    assert any(outputs.values())
    assert {key: native[key] for key in outputs} == pytest.approx(outputs, rel=1e-7, abs=1e-7)


def test_a_serialized_state_and_a_reset_both_repeat_a_run(dist, tmp_path):
    fmu, references = slave(dist, "chassis", tmp_path)

    def start():
        fmu.enterInitializationMode()
        fmu.exitInitializationMode()

    def run(first_tick):
        for tick in range(first_tick, first_tick + 50):
            fmu.doStep(tick * 0.001, 0.001)
        return fmu.getReal(list(references.values()))

    fmu.instantiate()
    start()
    first, saved = run(0), fmu.serializeFMUstate(fmu.getFMUstate())
    second = run(50)
    fmu.setFMUstate(fmu.deSerializeFMUstate(saved))
    assert run(50) == second != first
    fmu.reset()
    start()
    assert run(0) == first
    fmu.freeInstance()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda fmu, at: fmu.setReal([9999], [1.0]), "no variable has value reference 9999"),
        (lambda fmu, at: fmu.setReal([at["stroke.rate"]], [np.nan]), "stroke.rate cannot be nan"),
        (lambda fmu, at: fmu.setReal([at["gain"]], [-1.0]), "gain = -1 is below its minimum 0"),
        (lambda fmu, at: fmu.setReal([at["load.force"]], [1.0]), "load.force is calculated"),
        (lambda fmu, at: fmu.doStep(0.0, 0.001), "fmi2DoStep may not be called before"),
    ],
    ids=range(5),
)
def test_a_wrong_call_is_an_error_with_a_logged_cause(dist, tmp_path, capfd, call, message):
    fmu, references = slave(dist, "damper", tmp_path)
    fmu.instantiate()
    with pytest.raises(Exception, match="status 3"):
        call(fmu, references)
    fmu.freeInstance()
    assert message in capfd.readouterr().out


def test_a_repeated_set_or_get_follows_its_references_and_checks_its_values(dist, tmp_path, capfd):
    """An FMU remembers the references of the last call. The oracle is a get of parameters too, which it does not."""
    fmu, at = slave(dist, "tire", tmp_path)
    fmu.instantiate()
    fmu.enterInitializationMode()
    x, y, z = (at[f"hub.velocity.{axis}"] for axis in "xyz")
    for references, values in ([x, y], [1.0, 2.0]), ([x, y], [3.0, 4.0]), ([x, z], [5.0, 6.0]), ([y], [7.0]):
        fmu.setReal(references, values)
    assert fmu.getReal([x, y, z]) == [5.0, 7.0, 6.0]
    force, slip, rolling = at["load.force.z"], at["slip_ratio"], at["rolling_speed"]
    for references in [force, slip], [force, slip], [slip, force], [slip, rolling]:
        assert fmu.getReal(references) == fmu.getReal([*references, at["friction"]])[:2]
    fmu.setReal([x, y], [1.0, 2.0])
    with pytest.raises(Exception, match="status 3"):
        fmu.setReal([x, y], [1.0, np.inf])
    fmu.freeInstance()
    assert "hub.velocity.y cannot be inf" in capfd.readouterr().out


def test_a_damaged_or_foreign_resource_is_refused(dist, tmp_path, capfd):
    fmu, _ = slave(dist, "damper", tmp_path / "damper")
    resource = tmp_path / "damper" / "resources" / "model.bin"
    resource.write_bytes(resource.read_bytes()[:-5])
    with pytest.raises(Exception, match="instantiate"):
        fmu.instantiate()
    assert "truncated or damaged" in capfd.readouterr().out
    shutil.copy(Path(fmpy.extract(dist / "brakes.fmu", tmp_path / "brakes"), "resources", "model.bin"), resource)
    with pytest.raises(Exception, match="instantiate"):
        fmu.instantiate()
    assert "written for another binary" in capfd.readouterr().out


def test_every_fault_in_the_manual_names_tests_that_exist():
    table = (ROOT / "docs" / "validation.md").read_text(encoding="utf-8").partition("| Fault | Test |\n|---|---|\n")[2]
    defined = {
        name for path in ROOT.glob("tests/*/*.py") for name in re.findall(r"def (test_\w+)", path.read_text("utf-8"))
    }
    named = [set(re.findall(r"`(\w+)`", row)) for row in table.partition("\n\n")[0].splitlines()]
    assert len(named) == 21
    assert all(names and names <= defined for names in named)
