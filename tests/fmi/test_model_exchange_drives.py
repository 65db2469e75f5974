"""The plant for model exchange under CVode. The oracle is its co-simulation export, which has its own integrators."""

import numpy as np
import pytest
from exchanging import Drive, Exports, compared, exported, in_fmpy, in_pyfmi
from rigs import CORNERS

tools = pytest.mark.tools
SPINS = [f"chassis.wheel.{corner}.hub.spin" for corner in CORNERS]
TURNING = (*(f"chassis.{name}" for name in ("yaw_rate", "yaw", "roll", "position.y", "speed")), "tire.fl.force.z")
ALONG = (*(f"chassis.{name}" for name in ("speed", "distance", "pitch")), "tire.fl.force.z")


def braking(torque):
    """Alike on all wheels, since the body's rebound at standstill turns one with a much weaker brake."""
    return {"brake_capacity": [(0.5, 0), (0.65, torque)]}


STEP_STEER = Drive(2.0, 27.8, {"steering_angle": [(0.5, 0), (0.6, 0.436)]}, (*TURNING, "chassis.acceleration.y"))
GENTLE_STEER = STEP_STEER._replace(speed=20.0, compared=TURNING)
BY_TORQUE = GENTLE_STEER._replace(inputs={"steering_torque": [(0.5, 0), (1.0, 3.0)]})
STOP = Drive(5.5, 13.9, braking(650), (*ALONG, *SPINS))
LOCKED_STOP = Drive(5.0, 13.9, braking(3000), ALONG)
U_TURN = Drive(10.0, 10.0, {"steering_angle": [(0.5, 0), (1.0, 2.0)]}, (*TURNING, "chassis.acceleration.y"))
LAUNCH = Drive(2.0, 0.0, {"r..drive_torque": [(0.5, 0), (0.8, 400)]}, (*ALONG, *SPINS))
PARKING = Drive(2.0, 0.0, {"steering_angle": [(0.2, 0), (1.0, 3.0), (1.8, 0)]}, ("chassis.wheel.fl.steer",))
COASTING = Drive(2.0, 16.7, {}, ("chassis.speed", "tire.fl.force.z", "chassis.wheel.fl.travel"))
TWO_TRACK = {"components.chassis.model": "two_track"}


@pytest.fixture(scope="session")
def plants(once):
    def pair(chassis):
        overrides = TWO_TRACK if chassis == "two_track" else {"vehicle": "hatchback"}
        folder = once(f"exchange {chassis}", lambda path: exported(path, "step_steer", overrides))
        return Exports(folder / "plant.fmu", folder / "stepped.fmu")

    return pair


ON_BOTH_IN_BOTH = pytest.mark.parametrize(
    ("chassis", "tool"),
    [
        ("two_track", in_fmpy),
        pytest.param("two_track", in_pyfmi, marks=tools),
        pytest.param("multibody", in_fmpy, marks=tools),
        pytest.param("multibody", in_pyfmi, marks=tools),
    ],
)


def assert_agrees(errors):
    assert max(errors.values()) < 0.01, errors


def assert_stays_at_rest(result):
    """The body still rocks on its tires, but no wheel turns."""
    late = result["time"] > result["time"][-1] - 1.5
    for spin in SPINS:
        assert result[spin].min() > -1e-4
        assert np.abs(result[spin][late]).max() < 1e-4
    assert result["chassis.speed"][-1] < 1e-3


@ON_BOTH_IN_BOTH
def test_a_step_steer_agrees_with_co_simulation(plants, chassis, tool):
    assert_agrees(compared(plants(chassis), STEP_STEER, tool)[0])


@ON_BOTH_IN_BOTH
def test_a_stop_agrees_with_co_simulation_and_ends_at_rest(plants, chassis, tool):
    errors, result = compared(plants(chassis), STOP, tool)
    if (chassis, tool) == ("multibody", in_pyfmi):  # the one miss, which the manual states
        assert errors.pop("chassis.pitch") < 0.0102
    assert_agrees(errors)
    assert_stays_at_rest(result)


def test_locked_wheels_slide_to_rest_and_never_turn_backward(plants):
    errors, result = compared(plants("two_track"), LOCKED_STOP, more=SPINS)
    assert_agrees(errors)
    assert_stays_at_rest(result)
    assert np.interp(1.0, result["time"], result[SPINS[0]]) < 1e-4 < np.interp(1.0, result["time"], result[ALONG[0]])


@pytest.mark.parametrize("drive", [LAUNCH, PARKING])
def test_a_start_from_rest_agrees_with_co_simulation(plants, drive):
    assert_agrees(compared(plants("two_track"), drive)[0])


@tools
@pytest.mark.parametrize("chassis", ["two_track", "multibody"])
def test_a_turn_through_more_than_half_a_circle_agrees_with_co_simulation(plants, chassis):
    errors, result = compared(plants(chassis), U_TURN)
    assert_agrees(errors)
    assert result["chassis.yaw"][-1] > np.pi


@tools
@pytest.mark.parametrize("tire", [{}, {"python": "simple_tire"}])
def test_a_tire_finds_an_obstacle_far_along_a_road(tmp_path, tire):
    """After 15 s of steady running, in which a solver's steps would have grown to many metres."""
    bump = {"at": 300, "length": 1, "height": 0.03, "shape": "round"}
    road = {"centre_line": [[0, 0], [200, 0], [400, 0], [450, 5]], "cleats": [bump]}
    pair = exported(tmp_path, "two_track", {"road": road, "components.tire": tire})
    errors, result = compared(pair, Drive(17.0, 20.0, {}, ("chassis.wheel.fl.travel",)))
    assert_agrees(errors)
    assert np.ptp(result["chassis.wheel.fl.travel"]) > 0.02


@tools
def test_brakes_hold_on_a_hill_without_creep(tmp_path):
    plant = exported(tmp_path, "two_track", {"road.grade": "20 %"}).exchange
    result = in_fmpy(plant, Drive(60.0, 0.0, {"brake_capacity": [(0, 1000)]}, ()), ["chassis.position.x"])
    assert np.ptp(result["chassis.position.x"][result["time"] > 10.0]) < 1e-5


@tools
@pytest.mark.parametrize(
    ("scenario", "overrides", "drives"),
    [
        ("two_track", {"components.tire.dynamics": "rigid_ring"}, [STEP_STEER, STOP]),
        ("two_track", {"components.damper.model": "network"}, [STEP_STEER, STOP]),
        ("two_track", {"road.roughness": {"class": "B", "seed": 1, "start": "2 m"}}, [STEP_STEER, STOP]),
        ("two_track", {"road.friction": "gravel"}, [LOCKED_STOP]),
        ("abs_cleat", TWO_TRACK, [COASTING]),
        ("truck_abs_braking", {}, [GENTLE_STEER]),
        ("iltis", {}, [GENTLE_STEER]),
        ("two_track", {"components.chassis.steering_input": "torque", "driver.steering": 0}, [BY_TORQUE]),
        ("step_steer", {}, [STEP_STEER._replace(duration=1.0)]),
        ("step_steer", {"components.body.model": "in_chassis"}, [GENTLE_STEER._replace(duration=0.8)]),
    ],
    ids=[
        "ring",
        "network",
        "rough",
        "gravel",
        "cleat",
        "semitrailer",
        "own tires",
        "steered by torque",
        "flexible body",
        "modes in the chassis",
    ],
)
def test_other_models_and_roads_agree_with_co_simulation(tmp_path, scenario, overrides, drives):
    pair = exported(tmp_path, scenario, overrides)
    for drive in drives:
        assert_agrees(compared(pair, drive)[0])
