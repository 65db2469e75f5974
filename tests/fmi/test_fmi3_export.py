"""Exports for FMI 3.0. The oracles are FMPy's validation, the standard's schema and header, and the FMI 2.0 export."""

import re
import zipfile
from pathlib import Path

import fmpy
import numpy as np
import pytest
from fmpy.fmi1 import FMICallException
from fmpy.validation import validate_fmu
from lxml import etree
from rigs import CORNERS, export

import orchestrator
from fmu_components.core.errors import InputError
from fmu_components.export.platforms import PLATFORMS

FMPY = Path(fmpy.__file__).parent


@pytest.fixture(scope="session")
def plant3(once):
    return once("plant3.fmu", lambda path: export(path, "--without", "abs", "--fmi", "3"))


@pytest.fixture
def started(tmp_path):
    """An instance in step mode, its value references, and what it has logged."""
    made = []

    def start(path):
        description, logged = fmpy.read_model_description(path), []
        folder = fmpy.extract(path, tmp_path / f"ä b%20{len(made)}")
        fmu = fmpy.instantiate_fmu(folder, description, logger=lambda *entry: logged.append(entry[-1].decode()))
        made.append(fmu)
        fmu.enterInitializationMode(startTime=2.0)
        fmu.exitInitializationMode()
        return fmu, {each.name: each.valueReference for each in description.modelVariables}, logged

    yield start
    for fmu in made:
        fmu.freeInstance()


def terminals(path):
    root = etree.fromstring(zipfile.ZipFile(path).read("terminalsAndIcons/terminalsAndIcons.xml"))
    etree.XMLSchema(file=FMPY / "schema/fmi3/fmi3TerminalsAndIcons.xsd").assertValid(root)
    variables = {each.name: each for each in fmpy.read_model_description(path).modelVariables}
    return {
        each.get("name"): (
            each.get("terminalKind"),
            {m.get("memberName"): variables[m.get("variableName")] for m in each},
        )
        for each in root.iter("Terminal")
    }


def test_the_vehicle_and_every_component_validate(plant3, dist3):
    paths = [plant3, *dist3.iterdir()]
    assert len(paths) == 9
    for path in paths:
        assert (fmpy.read_model_description(path).fmiVersion, validate_fmu(path)) == ("3.0", [])


def test_it_gives_the_same_bits_as_fmi_2(plant, plant3):
    names = [f"abs.wheel.{corner}.valves.{valve}" for corner in CORNERS for valve in ("inlet", "outlet")]
    commands = np.zeros(200, [(name, float) for name in ("time", *names)])
    commands["time"] = np.linspace(0.0, 4.0, 200)
    for name in names:
        commands[name] = np.random.default_rng(len(name)).uniform(0.0, 1.0 if "inlet" in name else 0.1, 200)
    options = {"stop_time": 4, "output_interval": 0.005, "input": commands, "start_values": {"tire.fl.friction": 0.7}}
    old, new = (fmpy.simulate_fmu(path, **options) for path in (plant, plant3))
    assert old.dtype.names == new.dtype.names
    assert old["chassis.speed"][-1] < 0.8 * old["chassis.speed"][0]
    assert old.tobytes() == new.tobytes()


def test_the_binary_has_all_75_functions(plant3, started):
    names = re.findall(r"FMI3_Export \w+\s+(fmi3\w+);", (FMPY / "c-code/fmi3Functions.h").read_text())
    assert len(names) == 75
    assert [name for name in names if not hasattr(started(plant3)[0].dll, name)] == []


def test_each_terminal_of_a_tire_and_a_damper_has_its_opposite_on_the_chassis(dist3):
    chassis = terminals(dist3 / "chassis.fmu")
    for file, prefix in ("tire.fmu", "wheel.fl."), ("damper.fmu", "damper.fl."):
        ports = terminals(dist3 / file)
        assert len(ports) == 2
        for name, (kind, members) in ports.items():
            other_kind, others = chassis[prefix + name]
            assert (kind, members.keys()) == (other_kind, others.keys())
            for member, variable in members.items():
                assert {variable.causality, others[member].causality} == {"input", "output"}
                assert variable.unit == others[member].unit


def test_the_plant_has_terminals_for_the_valves_that_were_cut(plant3, dist3):
    kind, members = terminals(plant3)["abs.wheel.rr.valves"]
    assert kind == terminals(dist3 / "abs_controller.fmu")["wheel.rr.valves"][0]
    assert {name: each.causality for name, each in members.items()} == {"inlet": "input", "outlet": "input"}


def test_time_is_a_variable_among_the_others_and_a_serialized_state_restores_it(plant3, started):
    fmu, at, _ = started(plant3)
    asked = [at["chassis.speed"], at["time"], at["chassis.distance"]]
    assert fmu.doStep(2.0, 0.5) == (False, False, False, 2.5)
    speed, time, distance = fmu.getFloat64(asked)
    assert (time, distance) == (2.5, pytest.approx(0.5 * speed, rel=1e-3))
    state = fmu.serializeFMUState(fmu.getFMUState())
    other, _, _ = started(plant3)
    other.setFMUState(other.deserializeFMUState(state))
    for each in fmu, other:
        each.doStep(2.5, 2.5)
    assert fmu.getFloat64(asked) == other.getFloat64(asked)


def test_unwired_valves_give_plain_braking_and_one_warning(plant3, started):
    fmu, at, logged = started(plant3)
    valves = [reference for name, reference in at.items() if name.startswith("abs.")]
    fmu.setFloat64(valves, [0.0] * len(valves))
    for time in range(2, 10):
        fmu.doStep(time, 1.0)
    assert fmu.getFloat64([at["chassis.speed"]])[0] < 0.1
    assert ["unconnected" in line for line in logged] == [True]


def test_a_dampers_directional_derivative_is_its_slope(dist3, started):
    fmu, at, _ = started(dist3 / "damper.fmu")
    forces = []
    for step, rate in enumerate((0.019, 0.021, 0.02)):
        fmu.setFloat64([at["stroke.rate"]], [rate])
        fmu.doStep(2.0 + step, 1.0)
        forces += fmu.getFloat64([at["load.force"]])
    (slope,) = fmu.getDirectionalDerivative([at["load.force"]], [at["stroke.rate"]], [1.0])
    assert slope == pytest.approx((forces[1] - forces[0]) / 0.002, rel=1e-6)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda fmu: fmu.getInt32([0]), "all variables of this FMU are Float64"),
        (lambda fmu: fmu.getFloat64([10**6]), "no variable has value reference 1000000"),
        (lambda fmu: fmu.getFloat64([0], nValues=2), "one value for each value reference"),
        (lambda fmu: fmu.doStep(0.0, 0.001), "cannot begin at 0 s"),
        (lambda fmu: fmu.enterEventMode(), "fmi3EnterEventMode is not supported"),
        (lambda fmu: fmu.exitInitializationMode(), "may not be called after fmi3ExitInitializationMode"),
    ],
)
def test_a_wrong_call_logs_its_cause(dist3, started, call, cause):
    fmu, _, logged = started(dist3 / "damper.fmu")
    with pytest.raises(FMICallException):
        call(fmu)
    assert cause in logged[-1]


def test_each_platform_has_the_folders_that_the_standards_name():
    assert {name: each.folders(3) for name, each in PLATFORMS.items()} == {
        "linux64": ["x86_64-linux"],
        "win64": ["x86_64-windows"],
        "darwin64": ["x86_64-darwin", "aarch64-darwin"],
        "aarch64-linux": ["aarch64-linux"],
    }
    assert PLATFORMS["darwin64"].folders(2) == ["darwin64", "aarch64-darwin"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"fmi": 1}, "from 2 to 3"),
        ({"interface": "exchange"}, "model_exchange"),
        ({"fmi": 3, "overrides": {"components.abs.flavour": "python"}}, "abs runs Python"),
    ],
)
def test_what_cannot_be_made_is_refused(tmp_path, options, cause):
    with pytest.raises(InputError, match=cause):
        orchestrator.export("abs_dry", out=tmp_path / "system.ssp", **options)
    assert list(tmp_path.iterdir()) == []
