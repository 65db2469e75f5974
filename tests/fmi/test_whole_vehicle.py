"""A scenario as one FMU, in FMPy, libcosim and PyFMI. The oracle is `jounce run`, which calls separate FMUs."""

import json
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import fmpy
import numpy as np
import pytest
from fmpy.validation import validate_fmu
from rigs import CORNERS, NO_ABS, ROOT, export, jounce, simulate
from strangers import QUIET, program, scenario_file, stranger

import orchestrator
from orchestrator.scenario.loading import load_scenario
from orchestrator.suspension.rig import open_rig


def variables(fmu, causality):
    return [each.name for each in fmpy.read_model_description(fmu).modelVariables if each.causality == causality]


def test_with_nothing_left_out_it_reproduces_the_run_exactly(car):
    run = simulate()
    assert validate_fmu(car) == []
    assert {"abs.sample_time", "abs.cutoff_speed"} & set(variables(car, "parameter")) == {"abs.cutoff_speed"}
    assert (variables(car, "input"), ["time", *variables(car, "output")]) == ([], list(run.signals))
    trace = fmpy.simulate_fmu(car, output_interval=0.001)
    assert trace["time"][-1] == pytest.approx(10)
    assert all(np.array_equal(trace[name][: len(run["time"])], run[name]) for name in variables(car, "output"))


def test_the_tractor_and_semitrailer_are_one_fmu_that_reproduces_their_stop(tmp_path):
    fmu = export(tmp_path / "truck.fmu", scenario="truck_abs_braking")
    run, outputs = simulate({}, "truck_abs_braking"), variables(fmu, "output")
    assert validate_fmu(fmu) == []
    assert ["time", *outputs] == list(run.signals)
    names = [name for name in outputs if name.startswith("tire.") and name.endswith(".force.x")]
    assert len(names) == 22
    trace = fmpy.simulate_fmu(fmu, stop_time=2, output_interval=0.001, output=names)
    assert all(np.array_equal(trace[name], run[name][:2001]) for name in names)


def test_the_plant_takes_the_valves_and_with_the_runs_commands_repeats_it(plant, rig):
    valves = [f"abs.wheel.{corner}.valves.{valve}" for corner in CORNERS for valve in ("inlet", "outlet")]
    assert validate_fmu(plant) == []
    assert variables(plant, "input") == valves
    run, fmu = simulate(), rig(plant)
    assert set(fmu.outputs) == {name for name in run.signals if not name.startswith(("abs.", "time"))}
    for commands in zip(*(run[name][1:] for name in valves)):
        fmu.step(**dict(zip(valves, commands)))
    assert fmu.read() == {name: run[name][-1] for name in fmu.outputs}


def test_left_alone_the_plants_valves_give_plain_braking(plant):
    trace = fmpy.simulate_fmu(plant, stop_time=5, output=["chassis.speed"])
    assert trace["chassis.speed"][-1] == simulate(NO_ABS)["chassis.speed"][5000]


def test_the_abs_fmu_closes_the_loop_outside_with_a_step_of_delay(plant, dist, rig):
    """As Simulink would step the two. The delay may cost a few per cent."""
    car, sensed = rig(plant), [*(f"wheel.{c}.sensed_speed" for c in CORNERS), "sensed_acceleration.x"]
    sources = {name: f"sensors.{name}" for name in sensed} | {"master_pressure": "brakes.master_pressure"}
    controller = rig(dist / "abs_controller.fmu", **{name: car[source] for name, source in sources.items()})
    while car["chassis.speed"] > 0.1 and car.time < 9:
        valves = {f"abs.{name}": value for name, value in controller.read().items() if ".valves." in name}
        controller.step(**{name: car[source] for name, source in sources.items()})
        car.step(**valves)
    distance = car["chassis.distance"] - simulate()["chassis.distance"][2500]
    assert distance == pytest.approx(simulate().metrics["stopping_distance"], rel=0.04)


@pytest.mark.parametrize("step", [1 / 60, 0.04, 0.0003, 3.0])
def test_any_communication_step_gives_the_same_inner_steps(car, rig, step):
    """At every communication point the outputs are those of the last whole inner step."""
    fmu, distance = rig(car), simulate()["chassis.distance"]
    for count in range(1, round(6 / step) + 1):
        fmu.step(dt=count * step - fmu.time)
        assert fmu["chassis.distance"] == distance[int(round(count * step * 1000, 6))]


def test_rounding_neither_skips_nor_adds_a_step_in_an_hour(tmp_path, rig):
    others = ",".join(("sensors", "abs", "brakes", "tire", "damper", "chassis", "body"))
    driver = export(tmp_path / "driver.fmu", "--without", others, "--set", "driver.torque=[[0, 0], [4000, 4000]]")
    fmu = rig(driver, driver__hold=0.0)
    fmu.step(60 * 3600, 1 / 60)
    assert sum(fmu[f"driver.wheel.{corner}.drive_torque"] for corner in CORNERS) == pytest.approx(3600, abs=1e-4)


def test_outputs_are_in_equilibrium_from_the_start_and_follow_the_parameters(car, rig):
    def weight(fmu):
        lift = -fmu["chassis.pitch"] * fmu["chassis.aero.force.x"]  # drag is along the body's x
        return lift + sum(fmu[f"tire.{corner}.force.z"] for corner in CORNERS)

    (payload, *_) = (name for name in variables(car, "parameter") if ".payload." in name)
    light, heavy = rig(car, **{payload: 0.0}), rig(car, **{payload: 200.0, "chassis.initial_speed": 15.0})
    assert weight(heavy) - weight(light) == pytest.approx(200 * 9.81, rel=1e-4)
    height = heavy["chassis.position.z"]
    heavy.step(dt=2.0)
    assert (heavy["chassis.speed"], heavy["chassis.position.z"]) == pytest.approx((15, height), abs=1e-3)


def test_a_parameter_acts_as_in_a_run_and_can_be_tuned_on_the_way(car, rig):
    fmu = rig(car, **{f"tire.{corner}.friction": 0.6 for corner in CORNERS})
    fmu.step(dt=4.0)
    assert fmu["chassis.speed"] == simulate({"components.tire.parameters.friction": 0.6})["chassis.speed"][4000]
    fmu.step(dt=0.5, brakes__full_pressure=0.0)
    assert fmu["brakes.wheel.fl.pressure"] < 1e3


def test_a_state_saved_mid_stop_goes_on_in_another_process(car, rig, tmp_path):
    fmu = rig(car)
    fmu.step(dt=3.2004)
    (tmp_path / "state").write_bytes(fmu.fmu.serializeFMUstate(fmu.fmu.getFMUstate()))
    fmu.step(dt=0.9996)
    script = f"""
from pathlib import Path
from rigs import Rig
other = Rig(Path({str(car)!r}), Path({str(tmp_path / "other")!r}), {{}})
other.fmu.setFMUstate(other.fmu.deSerializeFMUstate(Path({str(tmp_path / "state")!r}).read_bytes()))
other.time = 3.2004
other.step(dt=0.9996)
print(repr(other["chassis.speed"]))
"""
    elsewhere = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT / "tests")
    assert float(elsewhere) == fmu["chassis.speed"] == simulate()["chassis.speed"][4200]


def test_a_run_after_reset_is_bit_identical(car, rig):
    fmu = rig(car, chassis__initial_speed=10.0)
    fmu.step(dt=3.0)
    fmu.fmu.reset()
    fmu.start()
    fmu.step(dt=3.0)
    assert fmu.read() == {name: simulate()[name][3000] for name in fmu.outputs}


def test_instances_of_one_library_on_many_threads_do_not_interfere(car, tmp_path):
    folder = fmpy.extract(car, tmp_path)
    description = fmpy.read_model_description(car)

    def stop(speed, instance):
        options = {"start_values": {"chassis.initial_speed": speed}, "stop_time": 3.5, "output_interval": 0.1}
        return fmpy.simulate_fmu(folder, model_description=description, fmu_instance=instance, **options)[-1].tolist()

    speeds = [10.0 + 4.0 * number for number in range(6)]
    alone = [stop(speed, fmpy.instantiate_fmu(folder, description)) for speed in speeds]
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(stop, speeds, [fmpy.instantiate_fmu(folder, description) for _ in speeds])) == alone
    assert len(set(alone)) == 6


def test_a_failure_names_the_component_inside(tmp_path, rig, capfd):
    """Also after Jounce has loaded an FMU in this process, with a logger of its own."""
    with open_rig(load_scenario("iltis").spec.vehicle):
        pass
    fmu = rig(export(tmp_path / "pushed.fmu", "--expose", "chassis.body.body.external.force.*"))
    with pytest.raises(Exception, match="status 3"):
        fmu.step(chassis__body__body__external__force__z=1e15)
    assert "chassis: the motion diverged" in capfd.readouterr().out


def test_an_exposed_input_starts_at_the_constant_that_the_scenario_gives_it(tmp_path, rig):
    changes, name = {"inputs": {"tire.fl.ground.friction": 0.4}}, "tire.fl.ground.friction"
    fmu = rig(orchestrator.export("two_track", changes, out=tmp_path / "wet.fmu", expose=name).path)
    fmu.step()
    assert (fmu[name], fmu["tire.fl.road_friction"]) == (0.4, pytest.approx(0.4 * fmu["tire.fr.road_friction"]))


def test_an_exposed_pressure_command_brakes_by_wire(tmp_path, rig):
    fmu = rig(export(tmp_path / "wire.fmu", "--without", "abs", "--expose", "brakes.wheel.*.pressure_command"))
    fmu.step(dt=0.2, brakes__wheel__rl__pressure_command=20e5)
    assert (fmu["brakes.wheel.rl.pressure"], fmu["brakes.wheel.fl.pressure"]) == pytest.approx((20e5, 0))


def test_formulas_and_a_users_component_go_inside(tmp_path):
    overrides = {
        "components.abs.python": "slip_abs",
        "inputs": {"tire.*.ground.friction": [[3, 1], [3.1, 0.5]], "chassis.steering_angle": {"add": "0.02*sin(time)"}},
    }
    options = [word for key, value in overrides.items() for word in ("--set", f"{key}={json.dumps(value)}")]
    trace, run = fmpy.simulate_fmu(export(tmp_path / "own.fmu", *options), stop_time=5), simulate(overrides)
    for name in "chassis.position.y", "abs.wheel.fl.slip", "chassis.steering_angle":
        assert trace[name][-1] == run[name][5000] != 0


@pytest.mark.parametrize("name", ["car", "tire"])
def test_libcosim_runs_it(car, dist, name):
    from libcosimpy.CosimExecution import CosimExecution
    from libcosimpy.CosimObserver import CosimObserver
    from libcosimpy.CosimSlave import CosimLocalSlave

    fmu, signal = (car, "chassis.speed") if name == "car" else (dist / "tire.fmu", "force.z")
    execution, observer = CosimExecution.from_step_size(10**7), CosimObserver.create_last_value()
    index = execution.add_local_slave(CosimLocalSlave(fmu_path=str(fmu), instance_name=name))
    execution.add_observer(observer)
    assert execution.step(400)
    (reference,) = (
        each.valueReference for each in fmpy.read_model_description(fmu).modelVariables if each.name == signal
    )
    assert (
        observer.last_real_values(index, [reference])[0]
        == fmpy.simulate_fmu(fmu, stop_time=4, output_interval=0.01)[signal][-1]
    )


@pytest.mark.tools
def test_pyfmi_runs_every_native_fmu_and_restores_its_state(car, dist, tmp_path):
    script = """
import json, sys
from pyfmi import load_fmu
finals = []
for path in sys.argv[1:]:
    fmu = load_fmu(path)
    fmu.simulate(final_time=3.0, options={"ncp": 300, "result_handling": None, "silent_mode": True})
    state, names = fmu.get_fmu_state(), list(fmu.get_output_list())
    fmu.do_step(3.0, 0.25)
    fmu.set_fmu_state(state)
    finals.append({name: float(fmu.get(name)[0]) for name in names})
json.dump(finals, open("finals.json", "w"))
"""
    fmus = [car, *dist.iterdir()]
    subprocess.run([program("pyfmi-python"), "-I", "-c", script, *fmus], cwd=tmp_path, check=True, capture_output=True)
    for fmu, final in zip(fmus, json.loads((tmp_path / "finals.json").read_text()), strict=True):
        trace = fmpy.simulate_fmu(fmu, stop_time=3, output_interval=0.01)
        assert final == pytest.approx({name: trace[name][-1] for name in variables(fmu, "output")}, rel=1e-6, abs=1e-3)


@pytest.mark.tools
def test_the_export_lists_its_platforms_and_replaces_only_its_own_files(tmp_path):
    path = tmp_path / "2 cars.fmu"
    assert "for linux64, win64," in jounce("export", "pendulum", "--out", path, "--platform", "WIN64, linux64").stdout
    assert "binaries/win64/x2_cars.dll" in zipfile.ZipFile(path).namelist()
    assert jounce("export", "pendulum", "--out", path).returncode == 0
    path.write_text("someone's work")
    assert "not overwritten" in jounce("export", "pendulum", "--out", path).stderr
    assert [each.read_text() for each in tmp_path.iterdir()] == ["someone's work"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--without", "absolutely"], "--without: there is no component 'absolutely'"),
        (["--platform", "win32"], "--platform: 'win32' is not known; did you mean 'win64'?"),
        (["--expose", "brakes.pedel"], "did you mean 'brakes.pedal'?"),
        (["--flavour", "python"], "always native; export an .ssp"),
        (["--out", "x.zip"], "must end in .fmu"),
        (["--platform", "win64"], "mine.yaml:3: relay.fmu has no binaries/win64/stranger.dll"),
    ],
)
def test_a_wrong_export_is_refused(tmp_path, options, message):
    stranger(tmp_path / "relay.fmu", "relay")
    path = scenario_file(tmp_path, f"extends: abs_braking\ncomponents:\n  other: {{fmu: relay.fmu, connect: {QUIET}}}")
    done = jounce("export", path, "--out", "x.fmu", *options, cwd=tmp_path)
    assert (done.returncode, message in done.stderr, (tmp_path / "x.fmu").exists()) == (2, True, False)
