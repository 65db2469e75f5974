"""Users' tires and drivers on the scenario's road and path."""

import math

import fmpy
import numpy as np
import pytest
from rigs import CORNERS, CRUISE, DATA, NO_ABS, SMOOTH, simulate
from strangers import QUIET, stranger

import orchestrator
from fmu_components import Vec3
from fmu_components.core.table import Knot
from fmu_components.driver.path import PathData
from fmu_components.road.line import CentreLine
from fmu_components.surroundings import ReferencePath, path_at, place_on_path

TIRE = {"components.tire.python": "simple_tire"}
DRIVER = {"components.driver.python": "path_driver"}
BARE_TIRE = {"components.tire": {"python": str(DATA / "bare_tire.py"), "parameters": {"at_centre": 1}}}
SCANNER = {"python": str(DATA / "road_scanner.py"), "connect": {"point.*": "chassis.wheel.fl.hub.position.*"}}
CIRCLE = CRUISE | {"initial.speed": 10, "driver.path_radius": -40, "driver.hold_speed": 11, "duration": 6}

PURSUIT = """
from pythonfmu import Fmi2Causality, Fmi2Slave, Real


class Pursuit(Fmi2Slave):
    def __init__(self, **arguments):
        super().__init__(**arguments)
        self.values = {}
        inputs = "path.preview[1].x", "path.preview[1].y", "path.target_speed", "speed"
        outputs = "pedal", "steering_angle", *(f"wheel.{c}.drive_torque" for c in ("fl", "fr", "rl", "rr"))
        for name in (*inputs, *outputs):
            self.values[name] = 0.0
            causality = Fmi2Causality.input if name in inputs else Fmi2Causality.output
            getter, setter = (lambda n=name: self.values[n]), (lambda v, n=name: self.values.update({n: v}))
            self.register_variable(Real(name, causality=causality, getter=getter, setter=setter), nested=False)

    def do_step(self, time, step):
        v = self.values
        x, y = v["path.preview[1].x"], v["path.preview[1].y"]
        v["steering_angle"] = 50.0 * 2.0 * y / (x * x + y * y)
        v["wheel.fl.drive_torque"] = v["wheel.fr.drive_torque"] = 500.0 * (v["path.target_speed"] - v["speed"])
        return True
"""


def outside_circle(result, radius):
    """The distance to the left of the circle that follows 10 m of straight."""
    distance = np.hypot(result["chassis.position.x"] - 10.0, result["chassis.position.y"] - radius)
    return math.copysign(1.0, radius) * (abs(radius) - distance)


def relay_driver(folder, source):
    """An FMU in C whose hand-wheel angle is proportional to one signal."""
    connect = QUIET | {"u": source, "y": "steering_angle"}
    inputs = {"brakes.pedal": 0, "chassis.wheel.*.drive_torque": 0}
    return {
        "components.driver": {"fmu": str(stranger(folder / "a.fmu", "relay")), "connect": connect},
        "inputs": inputs,
    }


@pytest.mark.parametrize("seed", range(8))
def test_a_shifted_circle_has_its_closed_form(seed):
    random = np.random.default_rng(seed)
    radius, shift, aside = random.choice([-1, 1]) * random.uniform(10, 300), *random.uniform(-2, 2, 2)
    spacing = abs(radius) / 100
    turned = spacing * np.arange(2000) / radius
    line = CentreLine(spacing=spacing, x=list(radius * np.sin(turned)), y=list(radius * (1 - np.cos(turned))))
    path = ReferencePath(shape=PathData(line=line, offsets=[Knot(0.0, 0.25 * shift)]), offset=0.75 * shift)
    station = random.uniform(0.5, 19.0) * abs(radius)  # three laps
    angle, point = station / radius, path_at(path, station)
    assert (point.x, point.y) == pytest.approx(
        ((radius - shift) * math.sin(angle), radius - (radius - shift) * math.cos(angle)), abs=1e-6
    )
    assert point.curvature == pytest.approx(1 / (radius - shift), rel=1e-4)
    arm = radius - shift - aside
    position = Vec3(arm * math.sin(angle), radius - arm * math.cos(angle), 0.0)
    place = place_on_path(path, position, angle + 0.1, station - 3.0)
    assert place == pytest.approx((station, aside, 0.1), abs=5e-3)


def test_a_lane_change_has_the_slope_and_curvature_of_its_offset():
    """Oracle: the graph of a cosine."""
    x, k = np.arange(0.0, 60.0, 0.05), math.pi / 60.0
    path = ReferencePath(shape=PathData(offsets=[Knot(s, 1.75 * (1.0 - math.cos(k * s))) for s in x]))
    for station in 5.0, 21.3, 48.0:
        slope, bend, point = (
            1.75 * k * math.sin(k * station),
            1.75 * k * k * math.cos(k * station),
            path_at(path, station),
        )
        assert (point.heading, point.curvature) == pytest.approx(
            (math.atan(slope), bend / (1 + slope**2) ** 1.5), rel=3e-3
        )


def test_a_users_tire_holds_a_car_that_starts_far_up_a_grade():
    """Oracle: at rest the road's forces are vertical and sum to the weight, as on level ground."""
    parked = SMOOTH | TIRE | {"initial.speed": 0, "driver.pedal": 1, "duration": 2, "stop_at_rest": "none"}
    level, hill = simulate(parked), simulate(parked | {"road.grade": 0.1, "initial.x": 200})
    weight = sum(level[f"tire.{c}.force.z"][-1] for c in CORNERS)
    along, up = (sum(hill[f"tire.{c}.force.{axis}"][-500:].mean() for c in CORNERS) for axis in "xz")
    assert (along, up) == pytest.approx((0.0, weight), abs=3e-3 * weight)
    foot = simulate(parked | {"road.grade": 0.1, "duration": 0.01})
    assert hill["chassis.position.z"][0] - foot["chassis.position.z"][0] == pytest.approx(20.0, abs=1e-6)
    assert hill.summary["notes"] == level.summary["notes"]


def test_a_users_tire_slides_with_the_friction_of_its_side():
    split = {"road.split": {"left": 0.3, "right": 0.8}, "driver.pedal": 1, "duration": 0.5}
    result = simulate(SMOOTH | NO_ABS | TIRE | split)
    for corner, friction in zip(CORNERS, (0.3, 0.8, 0.3, 0.8)):
        x, y, z = (result[f"tire.{corner}.force.{axis}"][-1] for axis in "xyz")
        assert math.hypot(x, y) / z == pytest.approx(friction, rel=0.01)


def test_a_users_tire_lifts_the_car_over_a_bump_as_the_built_in_one_does():
    bump = CRUISE | {"initial.speed": 8, "duration": 2, "road.elevation": [[3, 0], [5, 0.08], [7, 0]]}
    own, built_in = simulate(bump | TIRE), simulate(bump)
    for name in "chassis.wheel.fl.hub.position.z", "chassis.position.z", "chassis.pitch":
        motion = built_in[name] - built_in[name][0]
        assert own[name] - own[name][0] == pytest.approx(motion, abs=0.05 * np.ptp(motion))


def test_an_opencrg_road_reaches_a_kernel_and_a_tires_inputs(tmp_path):
    """Oracle: the function from which the file is made."""
    s, v = np.meshgrid(np.arange(0.0, 40.05, 0.1), np.arange(-2.0, 2.5, 1.0), indexing="ij")
    rows = ["".join(f"{height:10.6f}" for height in row) for row in 0.03 * (1.0 - np.cos(0.5 * s)) + 0.001 * s * v]
    head = ["$ROAD_CRG", "reference_line_start_u = 0", "reference_line_end_u = 40", "reference_line_increment = 0.1"]
    head += ["long_section_v_right = -2", "long_section_v_left = 2", "long_section_v_increment = 1", "$"]
    head += ["$KD_Definition", "#:LRFI", *(f"D:long section {n},m" for n in range(1, 6)), "$", "$" * 72]
    (tmp_path / "wave.crg").write_text("\n".join([*head, *rows]) + "\n")
    road = {"road.file": str(tmp_path / "wave.crg"), "road.friction": 0.7, "initial.speed": 10, "duration": 2}
    result = simulate(CRUISE | TIRE | road | {"components.scanner": SCANNER})
    x, y = (result[f"chassis.wheel.fl.hub.position.{axis}"][:-1] for axis in "xy")
    height, slope = 0.03 * (1.0 - np.cos(0.5 * x)) + 0.001 * x * y, 0.015 * np.sin(0.5 * x) + 0.001 * y
    assert result["scanner.height"][1:] == pytest.approx(height, abs=2e-5)
    assert result["contact.fl.ground.height"][1:] == pytest.approx(height, abs=2e-5)
    assert result["scanner.normal.x"][11:] == pytest.approx(-slope[10:], abs=2e-5)
    assert result["scanner.normal.y"][1:] == pytest.approx(-0.001 * x, abs=2e-5)
    assert result["scanner.offset"][1:] == pytest.approx(y)
    assert result["scanner.friction"][-1] == 0.7


def test_the_road_gives_way_to_a_start_value_and_to_another_source(tmp_path):
    source = {"fmu": str(stranger(tmp_path / "a.fmu", "relay")), "connect": QUIET | {"y": "wheel.fl.ground.friction"}}
    locked = SMOOTH | NO_ABS | TIRE | {"driver.pedal": 1, "duration": 0.4, "road.friction": 0.9}
    own = {"components.tire.rr": {"python": "simple_tire", "parameters": {"ground.friction": 0.5}}}
    result = simulate(locked | own | {"components.mine": source | {"parameters": {"u": 0.2}}})
    for corner, friction in ("fl", 0.2), ("fr", 0.9), ("rr", 0.5):
        x, y, z = (result[f"tire.{corner}.force.{axis}"][-1] for axis in "xyz")
        assert math.hypot(x, y) / z == pytest.approx(friction, rel=0.01)


def test_what_a_tire_does_not_read_of_the_road_is_noted():
    def noted(changes):
        notes = simulate(CRUISE | BARE_TIRE | {"duration": 0.01} | changes).summary["notes"]
        return [any(words in note for note in notes) for words in ("shape of the `road`", "`road`'s friction")]

    road = {"road.grade": 0.01, "road.friction": "wet"}
    assert noted({}) == [False, False]
    assert noted(road) == [True, True]
    assert noted(road | {"components.tire.connect.height": "ground.height"}) == [False, True]


@pytest.mark.parametrize("kind", ["component", "pythonfmu"])
def test_pure_pursuit_drives_round_a_circle(tmp_path, kind):
    """Oracle: the circle's geometry."""
    (tmp_path / "pursuit.py").write_text(PURSUIT)
    driver = DRIVER if kind == "component" else {"components.driver.python": str(tmp_path / "pursuit.py")}
    result = simulate(CIRCLE | driver | {"step": "2.5 ms"})
    circling, error = result["chassis.position.x"][:-1] > 11.0, outside_circle(result, -40.0)[:-1]
    assert np.abs(error[circling]).max() < 0.2
    assert result["driver.path.error"][1:][circling] == pytest.approx(error[circling], abs=1e-3)
    assert result["chassis.yaw_rate"][-1] == pytest.approx(-11 / 40, rel=0.02)
    assert result["path.curvature"][-1] == pytest.approx(-1 / 40, rel=1e-3)
    sideslip = math.atan(result["chassis.velocity.y"][-1] / result["chassis.velocity.x"][-1])
    assert result["path.heading_error"][-1] == pytest.approx(-sideslip, abs=1e-3)
    assert result["driver.follow.target"][-1] == 11


def test_an_fmu_steers_through_a_lane_change_by_a_preview_point(tmp_path):
    driver = relay_driver(tmp_path, "path.preview[2].y") | {"components.driver.parameters.gain": 1.0}
    driver["inputs"] |= {"path.preview[2].distance": "4 m", "path.preview[2].time": "0.4 s"}
    path = {"driver.path_offset": [[10, 0], [50, 3.5]], "initial.speed": 15, "duration": 6}
    watched = {"outputs": {"aside": "abs(driver.path.error)"}}
    result = simulate(CRUISE | driver | path | watched)
    wanted = np.interp(result["chassis.position.x"], [10, 50], [0, 3.5])
    assert result["chassis.position.y"] == pytest.approx(wanted, abs=0.25)
    assert result["chassis.position.y"][-1] == pytest.approx(3.5, abs=0.02)
    assert result["output.aside"].max() == pytest.approx(np.abs(result["chassis.position.y"] - wanted).max(), abs=2e-3)


def test_the_template_takes_the_line_through_the_cones():
    result = simulate(DRIVER | {"parameters.speed": "50 km/h", "step": "2.5 ms"}, "lane_change")
    assert result.summary["handling"]["lane_change"]["clearance"] > 0.0


@pytest.mark.parametrize(
    ("source", "key", "value", "cause"),
    [
        ("yaw", "path_radius", 50, "`path_radius` has no effect on your own driver, which reads neither a `path.\\*`"),
        ("path.error", "hold_speed", 5, "`hold_speed` has no effect on your own driver, which reads neither"),
        ("path.target_speed", "path_offset", 1, "`path_offset` has no effect"),
        ("path.error", "steering", 0.1, "`steering` has no effect on your own driver$"),
        ("path.error", "pedal", 0.5, "`pedal` has no effect"),
    ],
)
def test_a_key_that_the_driver_does_not_read_is_refused(tmp_path, source, key, value, cause):
    with pytest.raises(orchestrator.InputError, match=cause) as caught:
        orchestrator.Simulation("abs_dry", relay_driver(tmp_path, source) | {f"driver.{key}": value})
    assert (caught.value.code, caught.value.subject) == ("unused", key)


def test_what_came_with_the_scenario_and_is_not_read_is_noted(tmp_path):
    bends = {"road.centre_line": [[0, 0], [50, 0], [100, 10]], "duration": 0.01}
    notes = " ".join(simulate(relay_driver(tmp_path, "yaw") | bends).summary["notes"])
    assert "do not reach your own driver: `pedal`" in notes
    assert "`centre_line` does not reach your own driver" in notes


def test_the_exported_vehicle_holds_the_road_and_the_path(tmp_path):
    changes = CIRCLE | TIRE | DRIVER | {"duration": 2, "road.grade": 0.03}
    orchestrator.export("abs_braking", changes, out=tmp_path / "car.fmu")
    names, run = ["chassis.position.y", "chassis.position.z", "path.error"], simulate(changes)
    result = fmpy.simulate_fmu(tmp_path / "car.fmu", output=names, output_interval=0.5)
    assert [result[name][-1] for name in names] == [run[name][-1] for name in names]


def test_the_python_flavour_reads_the_same():
    changes = CIRCLE | DRIVER | {"duration": 0.8, "road.grade": 0.03, "step": "2.5 ms", "components.scanner": SCANNER}
    python = simulate(changes | {"components.driver.flavour": "python", "components.scanner.flavour": "python"})
    for name in "driver.steering_angle", "scanner.height", "scanner.offset":
        assert python[name] == pytest.approx(simulate(changes)[name], abs=1e-9)


def test_a_car_starts_in_equilibrium_on_a_tire_that_is_too_small_to_reach_the_road():
    small = CRUISE | TIRE | {"components.tire.parameters.radius": 0.28, "duration": 0.2}
    run = simulate(small)
    load, height = run["chassis.wheel.fl.vertical_load"], run["chassis.wheel.fl.hub.position.z"]
    assert height[0] == pytest.approx(0.28 - load[0] / 2e5, abs=1e-6)
    assert np.ptp(load) < 0.02 * load[0]
    assert not any("in the air" in note for note in run.summary["notes"])
    bare = simulate(small | {"components.tire.connect": {"load.stiffness.*": "none"}})
    assert any("started in the air" in note for note in bare.summary["notes"])


def test_the_template_of_a_cars_tire_does_not_pass_for_a_trucks():
    with pytest.raises(orchestrator.SimulationError, match="over 25 % from the vehicle's `rolling_radius`"):
        orchestrator.run("truck_abs_braking", TIRE)
