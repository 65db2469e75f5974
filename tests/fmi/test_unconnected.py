"""Exports under an importer that writes 0 to unconnected inputs, or keeps bad time. The oracle is `jounce run`."""

import zipfile
from pathlib import Path

import fmpy
import numpy as np
import pytest
from fmpy.fmi1 import FMICallException
from rigs import CORNERS, NO_ABS, export, simulate

import orchestrator

WARNING = "taken to be unconnected"
SILENT = "seems to be unconnected"
CAR = {"vehicle": "table_car"}


def zeros(path):
    return {each.name: 0.0 for each in fmpy.read_model_description(path).modelVariables if each.causality == "input"}


def from_ssp(path, name):
    with zipfile.ZipFile(path) as archive:
        return Path(archive.extract(f"resources/{name}.fmu", path.parent))


def exported(folder, overrides, *options):
    sets = (word for key, value in overrides.items() for word in ("--set", f"{key}={value}"))
    return export(folder / "plant.fmu", *sets, *options, scenario="abs_dry")


def test_a_plant_without_its_abs_brakes_plainly_and_warns_once(plant, rig, capfd):
    fmu = rig(plant, **zeros(plant))
    for _ in range(50):
        fmu.step(100, **zeros(plant))
    assert fmu["chassis.speed"] == simulate(NO_ABS)["chassis.speed"][5000]
    assert fmu["abs.wheel.fl.valves.inlet"] == 0.0
    assert capfd.readouterr().out.count(WARNING) == 1


def test_a_wheel_that_is_wired_holds_beside_one_that_is_not(plant, rig):
    fmu, wired = rig(plant), "abs.wheel.fl.valves.inlet"
    fmu.step(**zeros(plant) | {wired: 1.0})
    fmu.step(3000, **{wired: 0.0})
    assert fmu["brakes.wheel.fl.pressure"] < 1.0
    assert fmu["brakes.wheel.fr.pressure"] > 50e5


@pytest.mark.parametrize("first", [{"inlet": 0.0, "outlet": 1.0}, {"inlet": 1e-9, "outlet": 0.0}])
def test_a_controller_may_begin_with_a_dump_or_a_hold(plant, rig, first, capfd):
    fmu = rig(plant)
    fmu.step(3000, **{f"abs.wheel.{corner}.valves.{key}": x for corner in CORNERS for key, x in first.items()})
    assert fmu["brakes.master_pressure"] > 50e5
    assert max(fmu[f"brakes.wheel.{corner}.pressure"] for corner in CORNERS) < 100.0
    assert WARNING not in capfd.readouterr().out


@pytest.mark.parametrize("sample_time", [0.00025, 0.02])
def test_a_controller_may_be_one_sample_late_with_its_dump(plant, rig, sample_time, capfd):
    fmu = rig(plant, **zeros(plant))
    fmu.step(dt=sample_time)
    fmu.step(3000, **{f"abs.wheel.{corner}.valves.outlet": 1.0 for corner in CORNERS})
    assert max(fmu[f"brakes.wheel.{corner}.pressure"] for corner in CORNERS) < 100.0
    assert WARNING not in capfd.readouterr().out


def test_an_outlet_that_is_wired_alone_does_not_shut_its_inlet(plant, rig):
    fmu, wired = rig(plant, **zeros(plant)), "abs.wheel.fl.valves.outlet"
    fmu.step(100)
    fmu.step(**{wired: 1.0})
    fmu.step(3000, **{wired: 0.0})
    assert fmu["brakes.wheel.fl.pressure"] > 50e5


def test_a_saved_state_knows_what_was_connected(plant, rig):
    fmu = rig(plant)
    fmu.step(**zeros(plant))
    unconnected = fmu.fmu.getFMUstate()
    fmu.step(**dict.fromkeys(zeros(plant), 1.0))
    fmu.fmu.setFMUstate(unconnected)
    fmu.time = 0.001
    fmu.step(3000)
    assert fmu["brakes.wheel.fl.pressure"] > 50e5


@pytest.mark.parametrize(
    ("overrides", "options", "plain"),
    [
        ({"components.esc": "standard"}, ("--without", "esc"), {}),
        ({"components.esc": "standard"}, ("--without", "esc,abs"), NO_ABS),
        ({"components.booster": "standard"}, ("--without", "booster"), {}),
        ({"components.powertrain": "electric"}, ("--without", "regeneration"), {"components.powertrain": "electric"}),
        ({"components.abs.python": "slip_abs"}, ("--without", "abs"), NO_ABS),
        (NO_ABS, ("--expose", "brakes.wheel.*.torque_command"), NO_ABS),
    ],
    ids=["esc", "esc_and_abs", "booster", "regeneration", "abs_by_wire", "torque_commands"],
)
def test_whatever_is_left_out_the_car_brakes_as_without_it(overrides, options, plain, rig, tmp_path, capfd):
    """Within what waiting 50 ms for an answer costs, and a step's delay to the ABS."""
    path = exported(tmp_path, CAR | overrides, *options)
    fmu = rig(path, **zeros(path))
    fmu.step(2500)
    assert fmu["chassis.speed"] == pytest.approx(simulate(CAR | plain, "abs_dry")["chassis.speed"][2500], abs=0.6)
    assert capfd.readouterr().out.count(WARNING) == 1


@pytest.mark.parametrize(
    ("overrides", "left_out"),
    [
        ({"components.abs.python": "slip_abs"}, "abs"),
        ({"components.esc": "standard"}, "esc"),
        ({"components.powertrain": "electric", "driver.pedal": [[0.5, 0], [1.5, 0.1]]}, "regeneration"),
    ],
)
def test_with_the_runs_own_commands_it_repeats_the_run(overrides, left_out, rig, tmp_path, capfd):
    path = exported(tmp_path, CAR | overrides, "--without", left_out)
    names = list(zeros(path))
    with orchestrator.Simulation("abs_dry", CAR | overrides) as run:
        fmu = rig(path, **dict(zip(names, run[names])))
        for _ in range(2000):
            run.step()
            fmu.step(**dict(zip(names, run[names])))
        rounding = 1e-7 if left_out == "esc" else 0.0  # the drive torque settles through it at the start
        assert abs(fmu["chassis.speed"] - run["chassis.speed"]) <= rounding
        assert run["chassis.speed"] < 26.0
    assert "unconnected" not in capfd.readouterr().out


def test_an_esc_that_is_left_at_its_start_values_lets_the_abs_through(rig, tmp_path, capfd):
    coasting = CAR | {"driver.hold_speed": "none"}  # so that only the valves can tell
    fmu = rig(exported(tmp_path, coasting | {"components.esc": "standard"}, "--without", "esc"))
    fmu.step(2500)
    assert fmu["chassis.speed"] == pytest.approx(simulate(coasting, "abs_dry")["chassis.speed"][2500], abs=0.6)
    assert fmu["tire.fl.slip_ratio"] > -0.3
    assert capfd.readouterr().out.count(WARNING) == 1


def test_an_esc_whose_first_answer_is_a_hold_one_long_step_late_is_wired(rig, tmp_path, capfd):
    changes = CAR | {"driver.hold_speed": "none", "components.esc": "standard"}
    fmu = rig(exported(tmp_path, changes, "--without", "esc"))
    inlets = [f"wheel.{corner}.valves.inlet" for corner in CORNERS]
    while all(fmu[f"abs.{name}"] == 1.0 for name in inlets):
        fmu.step()
    fmu.step(dt=0.1)
    fmu.step(100, **{f"esc.{name}": 0.0 for name in inlets})
    held = fmu["brakes.wheel.fl.pressure"]
    fmu.step(200)
    assert fmu["brakes.wheel.fl.pressure"] == pytest.approx(held)
    assert held > 100e5
    assert WARNING not in capfd.readouterr().out


def test_without_its_booster_a_force_on_the_pedal_brakes(rig, tmp_path, capfd):
    fmu = rig(exported(tmp_path, CAR | {"driver.pedal": [], "driver.pedal_force": 125}, "--without", "booster"))
    fmu.step(1000)
    assert fmu["brakes.master_pressure"] == pytest.approx(125 / 500 * 160e5, rel=1e-3)
    assert capfd.readouterr().out.count(WARNING) == 1


@pytest.mark.parametrize(
    ("overrides", "options", "wired", "silent"),
    [
        ({}, ("--without", "brakes"), {"brakes.wheel.fl.brake_capacity": 500.0}, "brakes.wheel.fr.brake_capacity"),
        ({}, ("--without", "sensors"), {}, "sensors.wheel.fl.sensed_speed"),
        ({}, ("--without", "tire.rr"), {}, "tire.rr.load.force.z"),
        ({"components.powertrain": "electric"}, ("--without", "powertrain"), {}, "powertrain.wheel.rl.drive_torque"),
        (
            {"components.esc": "standard", "driver.hold_speed": 30, "driver.pedal": 0},
            ("--without", "esc"),
            {"esc.wheel.fl.valves.inlet": 0.9},
            "esc.wheel.fl.drive_torque",
        ),
        (
            NO_ABS,
            ("--expose", "brakes.wheel.*.torque_command"),
            {"brakes.wheel.fl.torque_command": 500.0},
            "brakes.wheel.fr.torque_command",
        ),
    ],
    ids=["brakes", "sensors", "tire", "powertrain", "part_of_an_esc", "part_of_the_commands"],
)
def test_silence_that_nothing_can_replace_is_reported(overrides, options, wired, silent, rig, tmp_path, capfd):
    fmu = rig(exported(tmp_path, CAR | overrides, *options), **wired)
    fmu.step(1500)
    printed = capfd.readouterr().out
    assert (printed.count("unconnected"), printed.count(SILENT)) == (1, 1)
    assert f"{silent} has only ever been 0" in printed


def test_brakes_that_are_left_out_are_not_missed_while_nobody_brakes(rig, tmp_path, capfd):
    rig(exported(tmp_path, CAR | {"driver.pedal": 0}, "--without", "brakes")).step(1500)
    assert "unconnected" not in capfd.readouterr().out


def test_an_inlet_behind_a_formula_is_open(rig, tmp_path):
    worn = {"inputs": {"brakes.wheel.*.valves.inlet": {"multiply": "1 - 0.1 * sin(time / (1 s))"}}}
    orchestrator.export("abs_dry", CAR | worn, out=tmp_path / "plant.fmu", without="abs")
    orchestrator.export("abs_dry", CAR | worn, out=tmp_path / "plant.ssp", without="abs")
    fmu = rig(tmp_path / "plant.fmu", **zeros(tmp_path / "plant.fmu"))
    fmu.step(1500)
    assert fmu["brakes.wheel.fl.pressure"] > 150e5
    formulas = from_ssp(tmp_path / "plant.ssp", "formulas")
    fmu = rig(formulas, **zeros(formulas))
    fmu.step(10)
    assert fmu["y[1]"] == pytest.approx(1.0, abs=0.01)


@pytest.mark.parametrize(("without", "pressure"), [("abs", 80e5), ("body", 0.0)])
def test_in_an_ssp_only_the_valves_that_it_leaves_open_have_fallbacks(without, pressure, rig, tmp_path):
    exporting = orchestrator.export("abs_braking", out=tmp_path / "plant.ssp", without=without)
    brakes = from_ssp(exporting.path, "brakes")
    fmu = rig(brakes, **zeros(brakes))
    fmu.step(100)
    fmu.step(1000, pedal=0.5)
    assert fmu["wheel.rr.pressure"] == pytest.approx(pressure, abs=1e4)
    assert ("brakes" in str(exporting).partition("Unconnected until you wire them:")[2]) == (without == "abs")


def test_air_brakes_that_are_told_of_no_load_brake_fully(rig, tmp_path, capfd):
    orchestrator.export("truck_abs_braking", out=tmp_path / "truck.ssp", without="chassis")
    path = from_ssp(tmp_path / "truck.ssp", "brakes")
    loads = [name for name in zeros(path) if name.endswith("vertical_load")]

    def least_pressure(load):
        fmu = rig(path, **dict.fromkeys(loads, load), **{f"{name}_connected": 1 for name in loads})
        fmu.step(300, dt=0.01, pedal=0.5)
        return min(fmu[name.replace("vertical_load", "pressure")] for name in loads)

    assert least_pressure(0.0) == pytest.approx(least_pressure(1e5), rel=1e-3)
    assert least_pressure(1.0) < 0.7 * least_pressure(1e5)
    assert capfd.readouterr().out.count(WARNING) == 1


def test_a_whole_truck_whose_loads_nobody_wires_brakes_fully_too(rig, tmp_path, capfd):
    overrides = NO_ABS | {"vehicle": "truck", "driver.pedal": [[0.05, 0], [0.1, 0.5]]}
    path = orchestrator.export("abs_dry", overrides, out=tmp_path / "a.fmu", expose="brakes.*.vertical_load").path

    def least_pressure(load):
        fmu = rig(path, **dict.fromkeys(zeros(path), load))
        fmu.step(150, dt=0.01)
        return min(fmu[name.replace("vertical_load", "pressure")] for name in zeros(path))

    assert least_pressure(0.0) == pytest.approx(least_pressure(1e5), rel=1e-3)
    assert least_pressure(1.0) < 0.7 * least_pressure(1e5)
    assert capfd.readouterr().out.count(WARNING) == 1


def test_by_wire_valves_that_an_importer_leaves_at_0_do_not_take_the_brake_away(dist, rig):
    fmu = rig(dist / "brakes.fmu", **zeros(dist / "brakes.fmu"), wheel__fl__pressure_command_connected=1)
    fmu.step(300, wheel__fl__pressure_command=40e5)
    assert fmu["wheel.fl.pressure"] == pytest.approx(40e5)


def test_the_brakes_alone_brake_with_their_valves_unconnected(dist, rig, capfd):
    fmu = rig(dist / "brakes.fmu", **zeros(dist / "brakes.fmu"))
    fmu.step(1000, pedal=0.5)
    assert fmu["wheel.rr.pressure"] == pytest.approx(80e5, rel=1e-3)
    assert capfd.readouterr().out.count(WARNING) == 1


@pytest.mark.parametrize("time", [0.5, 0.009, 0.011, -1.0, np.nan, np.inf])
def test_a_step_at_another_time_is_refused(dist, rig, time, capfd):
    fmu = rig(dist / "damper.fmu")
    fmu.step(10)
    with pytest.raises(FMICallException):
        fmu.fmu.doStep(time, 0.001)
    assert "since the FMU is at 0.01 s" in capfd.readouterr().out
    fmu.step()


def test_times_in_single_precision_pass(dist, rig):
    fmu = rig(dist / "damper.fmu")
    fmu.step(dt=3000.0)
    for count in range(200):
        fmu.fmu.doStep(float(np.float32(3000.0 + 0.001 * count)), 0.001)
    assert fmu.fmu.getRealStatus(fmpy.fmi2.fmi2LastSuccessfulTime) == pytest.approx(3000.2, abs=1e-3)


def test_directional_derivatives_are_there_in_initialization_mode(dist, rig):
    fmu = rig(dist / "damper.fmu")
    ends = [fmu.references["load.force"]], [fmu.references["stroke.rate"]], [1.0]
    fmu.set(stroke__rate=0.02)
    stepping = fmu.fmu.getDirectionalDerivative(*ends)
    fmu.fmu.reset()
    fmu.fmu.enterInitializationMode()
    fmu.set(stroke__rate=0.02)
    assert fmu.fmu.getDirectionalDerivative(*ends) == pytest.approx(stepping)
    assert stepping[0] < -500.0


def test_directional_derivatives_are_those_of_the_tire_that_steps(dist, rig):
    def force_by_height(**values):
        fmu = rig(dist / "tire.fmu", hub__velocity__x=20.0, **values)
        fmu.step(100)
        return fmu.fmu.getDirectionalDerivative([fmu.references["force.x"]], [fmu.references["hub.position.z"]], [1.0])

    assert force_by_height(ground__friction=0.0, ground__normal__z=0.0) == force_by_height()
    assert force_by_height()[0] > 1e4
