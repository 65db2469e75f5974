"""FMUs for model exchange: what they declare, how they answer a solver, and what is refused."""

import math
import re
import shutil
from ctypes import POINTER, c_double
from pathlib import Path

import fmpy
import numpy as np
import pytest
import scipy.special
from fmpy.build import build_platform_binary
from fmpy.fmi1 import FMICallException
from fmpy.validation import validate_fmu
from rigs import G, build_fmus, jounce, mechanism_file, written

import orchestrator
from fmu_components.core.errors import InputError

tools = pytest.mark.tools
LAG = '''
from fmu_components import Component, Derivative, Input, Output, Parameter, State, Struct, kernel

class Lag(Component):
    """A lag of first order."""
    time_constant: float = Parameter(0.5, "s", "Time constant", above=0.0)
    u: float = Input(1.0, "1", "Input", optional=True)
    y: float = Output(0.0, "1", "Output")
    x: float = State(0.0, "1", "State")
    rate: float = Derivative("x", "1/s")

    @kernel
    def step(self, m: Struct, dt: float) -> int:
        self.x += dt * (self.u - self.x) / self.time_constant
        self.y = self.x
        return 0

    @kernel
    def derive(self, m: Struct) -> int:
        self.rate, self.y = (self.u - self.x) / self.time_constant, self.x
        return 0
'''


def exchange(path, scenario, overrides=None, **options):
    return orchestrator.export(scenario, overrides, out=path, interface="model_exchange", **options).path


class Started:
    """An instance of FMI 2.0 in continuous-time mode."""

    def __init__(self, path, folder, **starts):
        self.description, self.logged = fmpy.read_model_description(path), []
        self.references = {each.name: each.valueReference for each in self.description.modelVariables}
        self.fmu = fmu = fmpy.instantiate_fmu(
            fmpy.extract(path, folder), self.description, "ModelExchange", logger=lambda *e: self.logged.append(e[2])
        )
        fmu.setupExperiment(startTime=0.0)
        fmu.setReal([self.references[name] for name in starts], list(starts.values()))
        fmu.enterInitializationMode()
        fmu.exitInitializationMode()
        fmu.newDiscreteStates()
        fmu.enterContinuousTimeMode()
        self.unknowns = [*self.description.derivatives, *self.description.outputs]
        self.states = [each.variable.derivative for each in self.description.derivatives]
        self.inputs = [each for each in self.description.modelVariables if each.causality == "input"]

    def __getitem__(self, name):
        return self.fmu.getReal([self.references[name]])[0]

    def array(self, function, values=None):
        values = np.zeros(len(self.states)) if values is None else np.array(values)
        function(values.ctypes.data_as(POINTER(c_double)), len(values))
        return values

    def knowns(self):
        return np.array(self.fmu.getReal([each.valueReference for each in (*self.states, *self.inputs)]))

    def at(self, knowns):
        """The derivatives and the outputs."""
        self.array(self.fmu.setContinuousStates, knowns[: len(self.states)])
        self.fmu.setReal([each.valueReference for each in self.inputs], knowns[len(self.states) :])
        return np.array(self.fmu.getReal([each.variable.valueReference for each in self.unknowns]))

    def scales(self):
        of_inputs = [{"N.m": 1000.0, "N": 1000.0}.get(each.unit, 1.0) for each in self.inputs]
        return np.array([*self.array(self.fmu.getNominalsOfContinuousStates), *of_inputs])

    def shaken(self, seed):
        """Knowns near the start, at which no term vanishes by symmetry."""
        shares = np.random.default_rng(seed).uniform(0.2, 1.0, len(self.scales()))
        shares[: len(self.states)] *= 0.01
        self.fmu.setTime(1.0)
        return self.knowns() + shares * self.scales()


@pytest.fixture(scope="session")
def plant(once):
    return once("exchange.fmu", lambda path: exchange(path, "two_track"))


@pytest.fixture(scope="session")
def multibody(once):
    return once("exchange_multibody.fmu", lambda path: exchange(path, "step_steer"))


def test_the_export_names_what_it_leaves_out_and_lists_the_inputs(tmp_path):
    done = jounce("export", "two_track", "--out", tmp_path / "plant.fmu", "--interface", "model_exchange")
    printed = " ".join((done.stdout + done.stderr).split())
    assert "kernel: driver, sensors, abs, brakes" in printed
    for name in "driver.steering_angle", "brakes.wheel.fl.brake_capacity", "driver.wheel.rr.drive_torque":
        assert name in printed
    description = fmpy.read_model_description(tmp_path / "plant.fmu")
    assert description.coSimulation is None
    assert description.modelExchange.providesDirectionalDerivative
    assert validate_fmu(tmp_path / "plant.fmu") == []


def assert_no_dependency_is_missing(path, folder, speed=None):
    """Oracle: moving one state or input at a time changes no bit of what is said not to depend on it."""
    model = Started(path, folder, **({} if speed is None else {"chassis.initial_speed": speed}))
    knowns, scales = model.shaken(1), model.scales()
    before, declared = model.at(knowns), [set(map(id, each.dependencies)) for each in model.unknowns]
    for column, known in enumerate((*model.states, *model.inputs)):
        changed = model.at(knowns + 0.003 * scales * (np.arange(len(knowns)) == column)) != before
        missing = [
            model.unknowns[row].variable.name for row in np.flatnonzero(changed) if id(known) not in declared[row]
        ]
        assert not missing, known.name


@pytest.mark.parametrize("speed", [0.0, 20.0])
def test_the_plant_declares_every_dependency(plant, tmp_path, speed):
    assert_no_dependency_is_missing(plant, tmp_path, speed)


def test_the_multibody_plant_declares_every_dependency(multibody, tmp_path):
    assert_no_dependency_is_missing(multibody, tmp_path, 0.0)


@tools
@pytest.mark.parametrize(
    ("scenario", "overrides"),
    [
        ("abs_braking_full", {"components.chassis.steering_input": "torque"}),
        ("truck_abs_braking", {}),
        ("crosswind", {"components.tire": {"python": "simple_tire"}}),
        ("kerb_drop", {}),
        ("flyball_governor", {}),
    ],
)
def test_other_plants_declare_every_dependency(tmp_path, scenario, overrides):
    assert_no_dependency_is_missing(exchange(tmp_path / "plant.fmu", scenario, overrides), tmp_path / "fmu")


def test_no_position_or_speed_depends_on_an_input(plant, multibody):
    for path in plant, multibody:
        outputs = {each.variable.name: each.dependencies for each in fmpy.read_model_description(path).outputs}
        direct = {name for name, knowns in outputs.items() if any(each.causality == "input" for each in knowns)}
        assert "chassis.wheel.fl.brake_torque" in direct
        assert not [name for name in direct if not re.search("acceleration|specific_force|brake_torque", name)]
        assert [each.name for each in outputs["chassis.wheel.fl.hub.spin"]] == ["shifted.chassis.wheel.fl.spin"]


def test_directional_derivatives_predict_a_small_change(plant, tmp_path):
    model = Started(plant, tmp_path)
    knowns = model.shaken(2)
    seed = np.random.default_rng(3).normal(size=len(knowns)) * model.scales()
    change = (model.at(knowns + 1e-6 * seed) - model.at(knowns - 1e-6 * seed)) / 2e-6
    model.at(knowns)
    unknown = [each.variable.valueReference for each in model.unknowns]
    known = [each.valueReference for each in (*model.states, *model.inputs)]
    assert model.fmu.getDirectionalDerivative(unknown, known, seed) == pytest.approx(change, rel=1e-3, abs=1e-3)


def test_the_start_is_the_equilibrium_of_the_importers_parameters(multibody, tmp_path):
    """Oracle: the tires carry a payload's weight, and the body does not accelerate vertically."""
    description = fmpy.read_model_description(multibody)
    payload = next(each for each in description.modelVariables if each.name.startswith("chassis.payload."))
    loads = []
    for more in 0.0, 100.0:
        starts = {"chassis.initial_speed": 12.0, payload.name: float(payload.start) + more}
        model = Started(multibody, tmp_path / str(more), **starts)
        loads.append(sum(model[f"tire.{corner}.force.z"] for corner in ("fl", "fr", "rl", "rr")))
        assert model["chassis.speed"] == pytest.approx(12.0)
        assert abs(model["chassis.acceleration.z"]) < 0.01
    assert loads[1] - loads[0] == pytest.approx(100.0 * G, rel=1e-3)


def test_trials_leave_no_trace_and_one_that_cannot_be_evaluated_is_discarded(plant, tmp_path):
    model = Started(plant, tmp_path)
    knowns = model.shaken(4)
    before = model.at(knowns)
    model.at(knowns + 3.0 * model.scales())
    model.array(model.fmu.setContinuousStates, np.full(len(model.states), math.nan))
    with pytest.raises(FMICallException) as failure:
        model.array(model.fmu.getDerivatives)
    assert failure.value.status == 2
    assert np.array_equal(model.at(knowns), before)


def test_a_serialized_state_goes_on_in_another_instance(plant, tmp_path):
    first, second = Started(plant, tmp_path / "a"), Started(plant, tmp_path / "b", **{"chassis.initial_speed": 3.0})
    before = first.at(first.shaken(5))
    assert second["chassis.speed"] == pytest.approx(3.0)
    second.fmu.setFMUstate(second.fmu.deSerializeFMUstate(first.fmu.serializeFMUstate(first.fmu.getFMUstate())))
    assert np.array_equal(second.fmu.getReal([each.variable.valueReference for each in second.unknowns]), before)


def test_fmi_3_gives_the_bits_of_fmi_2(plant, tmp_path):
    third = exchange(tmp_path / "plant.fmu", "two_track", fmi=3)
    assert validate_fmu(third) == []
    steering = np.rec.fromarrays([[0, 0.2, 0.3, 0.5], [0, 0, 0.4, 0.4]], names=["time", "driver.steering_angle"])
    two, three = (fmpy.simulate_fmu(path, stop_time=0.5, input=steering) for path in (plant, third))
    assert two["chassis.yaw_rate"][-1] > 0.05
    assert two.tobytes() == three.tobytes()


@tools
def test_the_c_sources_give_what_the_binary_gives(tmp_path):
    path = exchange(tmp_path / "plant.fmu", "two_track", sources=True)
    native = fmpy.simulate_fmu(path, stop_time=1.0, start_values={"driver.steering_angle": 0.4})
    folder = fmpy.extract(path, tmp_path / "fmu")
    for name in "binaries", "resources":
        shutil.rmtree(tmp_path / "fmu" / name)
    build_platform_binary(tmp_path / "fmu")
    compiled = fmpy.simulate_fmu(folder, stop_time=1.0, start_values={"driver.steering_angle": 0.4})
    assert native["chassis.yaw_rate"][-1] > 0.1
    assert compiled["chassis.yaw_rate"] == pytest.approx(native["chassis.yaw_rate"], abs=1e-5)


def test_a_short_pulse_in_a_table_is_not_stepped_over(tmp_path):
    """Oracle: the impulse of a push on a free mass."""
    text = """
    gravity: [0, 0, 0]
    bodies: {block: {mass: 2, centre: [0, 0, 0], inertia: [1, 1, 1]}}
    forces: {push: {body: block, direction: [1, 0, 0], value: [[0, 0], [6.1, 0], [6.101, 1000], [6.102, 0]]}}
    sensors: {block: {body: block}}
    """
    result = fmpy.simulate_fmu(exchange(tmp_path / "block.fmu", mechanism_file(tmp_path, text, duration=10.0)))
    assert result["mechanism.sensor.block.velocity.x"][-1] == pytest.approx(0.5, rel=0.01)


def test_a_pendulum_swings_with_its_exact_period(tmp_path):
    """Oracle: the elliptic integral, for a release from the horizontal."""
    text = """
    bodies: {bob: {mass: 1, centre: [1, 0, 0], inertia: [0.01, 0.01, 0.01]}}
    joints: {pivot: {type: revolute, bodies: [ground, bob], at: [0, 0, 0], axis: [0, 1, 0]}}
    """
    quarter = math.sqrt(1.01 / G) * scipy.special.ellipk(0.5)
    result = fmpy.simulate_fmu(exchange(tmp_path / "bob.fmu", mechanism_file(tmp_path, text)), stop_time=3 * quarter)
    angles = np.interp(quarter * np.arange(1, 4), result["time"], result["mechanism.joint.pivot.angle"])
    assert angles == pytest.approx([0.5 * math.pi, math.pi, 0.5 * math.pi], abs=1e-3)


def test_a_closed_loop_of_stiff_joints_runs_under_cvodes_defaults(tmp_path):
    """Oracle: the slider-crank's path in minimal coordinates. With the joints of co-simulation CVode gives up."""
    reference = Path(__file__).parents[2] / "scenarios" / "mechanisms" / "references" / "slider_crank.csv"
    times, exact, _ = np.loadtxt(reference, delimiter=",", skiprows=2, max_rows=101, unpack=True)
    slider = "mechanism.sensor.slider.position.x"
    result = fmpy.simulate_fmu(exchange(tmp_path / "crank.fmu", "slider_crank"), stop_time=5.0, output=[slider])
    assert np.interp(times, result["time"], result[slider]) == pytest.approx(exact, abs=0.002 * exact.max())


def test_components_are_built_alone_and_an_own_one_keeps_its_states(tmp_path):
    """Oracles: the step response of a lag, and a damper's own co-simulation FMU."""
    written(tmp_path, LAG, "lag.py")
    scenario = written(tmp_path, "extends: two_track\ncomponents: {lag: {python: lag.py}}\n")
    done = build_fmus(scenario, "--out", tmp_path / "dist", "--interface", "model_exchange")
    assert done.returncode == 0, done.stderr
    assert "no continuous form: driver, sensors, abs, brakes" in done.stdout
    built = {path.stem: path for path in (tmp_path / "dist").iterdir()}
    assert built.keys() == {"two_track", "tire", "damper", "Lag"}
    for name, path in built.items():
        assert validate_fmu(path) == []
        assert_no_dependency_is_missing(path, tmp_path / name)
    result = fmpy.simulate_fmu(built["Lag"], stop_time=1.0, start_values={"time_constant": 0.25}, output=["x", "y"])
    assert result["x"] == pytest.approx(-np.expm1(-4.0 * result["time"]), abs=1e-4)
    assert np.array_equal(result["x"], result["y"])


def test_jounce_runs_its_own_plant(plant, tmp_path):
    """Oracle: the scenario's own run. Both hold the steering over each millisecond."""
    ramp = [[0.1, 0], [0.2, 0.4]]
    inputs = {"plant.brakes.*": 0, "plant.driver.*torque": 0, "plant.driver.steering_angle": ramp}
    system = {"duration": 1, "step": 0.001, "components": {"plant": {"fmu": str(plant)}}}
    imported = orchestrator.run(system | {"inputs": inputs}, out=tmp_path / "a")
    coasting = {"duration": 1, "driver.steering": ramp, "driver.hold_speed": "none"}
    own = orchestrator.run("two_track", coasting, out=tmp_path / "b")["chassis.yaw_rate"]
    assert np.abs(imported["plant.chassis.yaw_rate"] - own).max() < 0.01 * own.max()


@pytest.mark.parametrize(
    ("overrides", "options", "cause"),
    [
        ({"components.damper.flavour": "python"}, {}, "damper.fl is none; leave it out with `without"),
        ({"components.chassis": {"python": "straight_chassis"}}, {}, "with a `derive` kernel, and chassis is none"),
        ({}, {"without": "chassis,tire,damper"}, "there is none; export for co-simulation"),
        ({"events": {"ice": {"when": "time > 1", "set": {"tire.fl.friction": 0.1}}}}, {}, "sets tire.fl.friction"),
        ({"inputs": {"chassis.wheel.rl.drive_torque": "chassis.wheel.fl.brake_torque"}}, {}, "algebraic loop through"),
    ],
)
def test_what_has_no_continuous_form_is_refused_with_the_way_out(tmp_path, overrides, options, cause):
    with pytest.raises(InputError, match=cause):
        exchange(tmp_path / "plant.fmu", "two_track", overrides, **options)


def test_an_ssp_for_model_exchange_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"build_fmus\.py gives its components alone"):
        exchange(tmp_path / "plant.ssp", "two_track")
