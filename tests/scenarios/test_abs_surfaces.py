"""The ABS on each surface, on split friction and jumps, and with faults."""

import numpy as np
import pytest
from rigs import CORNERS, NO_ABS, G, simulate

from fmu_components.reading.shipped import TIRE
from fmu_components.road.grip import SURFACES
from fmu_components.tire.magic_formula import Scaling, Slip, forces
from fmu_components.tire.tir import read_tir

SHORT = {"initial.speed": "40 km/h", "components.body": "rigid"}
RING = {"components.tire.dynamics": "rigid_ring"}
PEAKS = {"dry": 1.0, "wet": 0.6, "snow": 0.3, "ice": 0.15}


def curve(surface):
    grip, c, slips = SURFACES[surface], read_tir(TIRE.find("205_60R15"))[0], np.linspace(0, 1, 501)
    scaling = Scaling(grip.friction, grip.friction, grip.stiffness, grip.stiffness, grip.shape)
    return slips, np.array([-forces(c, Slip(4000, -k, 0, 0, 16.7, 220e3), scaling).force.x / 4000 for k in slips])


def at(result, name, time):
    return result[name][round(time * 1000)]


@pytest.mark.parametrize("surface", PEAKS)
def test_a_surface_peaks_at_its_friction_between_5_and_20_percent_slip(surface):
    slips, friction = curve(surface)
    assert friction.max() == pytest.approx(PEAKS[surface], rel=0.05)
    assert 0.05 < slips[friction.argmax()] < 0.2


@pytest.mark.parametrize("surface", ["wet", "snow"])
def test_locked_wheels_slide_on_the_surfaces_own_curve(surface):
    result = simulate(SHORT | NO_ABS | {"road.friction": surface}, "abs_dry")
    assert result.metrics["mfdd"] == pytest.approx(curve(surface)[1][-1] * G, rel=0.04)


@pytest.mark.parametrize("tire", [{}, RING], ids=["transient", "ring"])
@pytest.mark.parametrize("surface", [*PEAKS, 0.15])
def test_one_calibration_nears_the_peak_knows_speed_and_friction_and_locks_no_wheel(surface, tire):
    """Oracle: the peak of the tire's curve. Load transfer lowers it, and drag adds a little."""
    result = simulate(SHORT | tire | {"road.friction": surface, "initial.speed": "55 km/h"}, "abs_dry")
    peak = curve(surface)[1].max() if surface in PEAKS else 0.15 * 1.042
    assert 0.82 * peak * G < result.metrics["mfdd"] < peak * G + 0.1
    assert result.metrics["longest_lock"] < 0.3
    assert result.metrics["reference_error"] < 0.1
    assert result.metrics["abs_fault"] == 0
    halfway = np.argmax(result["chassis.speed"] < 8)
    assert result["abs.reference.friction"][halfway] == pytest.approx(peak, rel=0.15)


@pytest.mark.parametrize(
    "change",
    [
        {"road.grade": -0.1},
        {"road.grade": 0.15},
        {"components.sensors.parameters.acceleration_offset": 0.5},
        {"driver.pedal": [[0.5, 0], [4, 0.3]]},
        {"initial.speed": -10, "driver.steering": 0},
        {"components.brakes.parameters": {"build_rate": 700e5, "dump_rate": 2000e5, "slack": 10e5}},
    ],
    ids=["downhill", "uphill", "offset", "gentle pedal", "reverse", "other hydraulics"],
)
def test_the_reference_speed_holds_on_snow_when_things_are_not_as_calibrated(change):
    metrics = simulate(SHORT | change, "abs_snow").metrics
    assert metrics["reference_error"] < 0.1
    assert metrics["longest_lock"] < 0.3
    assert metrics["mfdd"] > (0.75 * 0.3 + change.get("road.grade", 0)) * G * (0.5 if "driver.pedal" in change else 1)


def test_the_reference_speed_holds_when_the_pedal_is_down_from_the_start():
    assert simulate({"driver.pedal": 1}, "abs_dry").metrics["reference_error"] < 0.1


@pytest.mark.parametrize(
    "drive",
    [{"hold_speed": "70 km/h"}, {"hold_speed": "none", "torque": [[0.7, 0], [0.75, 1500], [0.99, 1500], [1, 0]]}],
)
def test_wheelspin_before_the_brake_misleads_neither_driver_nor_abs(drive):
    heedless = {"components.driver.parameters.wheelspin": 1e9} if "torque" in drive else {}
    result = simulate(SHORT | heedless | {"driver": drive | {"pedal": [[1, 0], [1.15, 1]]}}, "abs_wet")
    assert result["tire.rl.slip_ratio"][1000] > 0.15
    assert result.metrics["reference_error"] < 0.1
    assert result.metrics["mfdd"] > 0.8 * 0.6 * G


def test_a_stuck_valve_hands_braking_by_wire_back_to_the_pedal():
    stuck = {"components.abs.python": "slip_abs", "components.brakes.parameters.wheel.fl.stuck.outlet_from": 1}
    result = simulate(SHORT | stuck, "abs_wet")
    assert at(result, "brakes.wheel.fr.pressure", 1.5) == pytest.approx(160e5, rel=0.01)
    assert any("fell back to plain braking at 1.0" in note for note in result.summary["notes"])


def test_on_split_friction_the_driver_keeps_the_lane_with_abs_and_spins_without():
    result = simulate({}, "mu_split")
    assert result.metrics["steering_2s"] < np.radians(120)
    assert result.metrics["lane_offset"] < 0.5
    assert result.metrics["longest_lock"] < 0.3
    assert np.array_equal(result["abs.wheel.rl.valves.inlet"], result["abs.wheel.rr.valves.inlet"])
    assert abs(simulate(NO_ABS, "mu_split").metrics["heading_change"]) > np.radians(90)


def test_the_yaw_moment_delay_spares_steering_at_the_cost_of_distance():
    delayed = simulate({}, "mu_split")
    sudden = simulate({"components.abs.parameters.split": {"start": "200 bar", "limit": "200 bar"}}, "mu_split")
    assert at(delayed, "brakes.wheel.fr.pressure", 0.9) < 0.6 * at(sudden, "brakes.wheel.fr.pressure", 0.9)
    assert delayed.metrics["steering_2s"] < 0.8 * sudden.metrics["steering_2s"]
    assert delayed.metrics["stopping_distance"] > sudden.metrics["stopping_distance"]


def test_after_a_jump_down_the_wheels_are_freed_and_after_one_up_braking_is_back_within_a_second():
    down, up = simulate({}, "mu_jump_down"), simulate({}, "mu_jump_up")
    assert down.metrics["longest_lock"] < 0.3
    assert 2 in down["abs.wheel.fl.regime"]
    assert 3 in up["abs.wheel.fl.regime"]
    crossing = np.argmax(up["tire.fl.road_friction"] == 1)
    assert (up["chassis.speed"][crossing + 700] - up["chassis.speed"][crossing + 1000]) / 0.3 > 0.8 * G


def test_an_overbraked_rear_axle_is_held_below_its_peak_before_the_abs_acts():
    firm = SHORT | {"vehicle.axles.rear.brake_gain": "18 N.m/bar", "driver.pedal": [[0.5, 0], [0.9, 0.32]]}
    firm |= {"initial.speed": "80 km/h"}
    result, without = simulate(firm, "abs_dry"), simulate(firm | NO_ABS, "abs_dry")
    assert without.metrics["longest_lock"] > 0.5
    assert not result["abs.wheel.rl.valves.outlet"][result["chassis.speed"] > 8].any()
    assert at(result, "brakes.wheel.rl.pressure", 2) < 0.9 * at(result, "brakes.wheel.fl.pressure", 2)


def test_in_a_turn_the_braked_car_stays_near_its_arc_and_locked_wheels_leave_it():
    assert simulate({}, "abs_turn").metrics["lane_offset"] < 1.5
    assert simulate(NO_ABS, "abs_turn").metrics["lane_offset"] > 4


@pytest.mark.parametrize(
    ("key", "values", "fault"),
    [
        ("sensors", {"wheel.fl.dead_from": 1}, 1),
        ("sensors", {"wheel.rr.dead_from": 0}, 1),
        ("brakes", {"wheel.fl.stuck.inlet_from": 1}, 2),
        ("brakes", {"wheel.fl.stuck.outlet_from": 1}, 2),
        ("brakes", {"wheel.rl.stuck": {"outlet_from": 1, "outlet_at": 1}}, 2),
        ("brakes", {"pump.fails_from": 0}, 1),
    ],
    ids=["dead sensor", "dead from the start", "inlet open", "outlet shut", "outlet open", "dead pump"],
)
def test_a_fault_ends_in_plain_braking(key, values, fault):
    result = simulate({"components.body": "rigid", f"components.{key}.parameters": values}, "abs_wet")
    assert result.metrics["abs_fault"] == fault
    assert any("the ABS switched off" in note for note in result.summary["notes"])
    late = np.argmax(result["chassis.speed"] < 4)
    for corner in CORNERS:
        assert result[f"brakes.wheel.{corner}.pressure"][late] == pytest.approx(160e5, rel=0.01)
    locked = simulate({"components.body": "rigid"} | NO_ABS, "abs_wet")
    assert result.metrics["stopping_distance"] < 1.03 * locked.metrics["stopping_distance"]


def test_the_discs_take_up_the_work_that_the_chassis_books_for_the_brakes():
    result = simulate({"components.body": "rigid", "components.brakes.parameters.disc.cooling_time": 1e9}, "abs_dry")
    for corner, capacity in ("fl", 3600 * 22 / 20), ("rr", 3600 * 9 / 20):
        work = 0.001 * result[f"chassis.wheel.{corner}.brake_torque"] @ result[f"chassis.wheel.{corner}.hub.spin"]
        assert capacity * np.ptp(result[f"brakes.wheel.{corner}.temperature"]) == pytest.approx(work, rel=0.005)


def test_the_driver_settles_on_a_circle_at_the_yaw_rate_of_its_radius():
    result = simulate({"driver.pedal": 0, "duration": 6.5, "components.body": "rigid"}, "abs_turn")
    assert np.abs(result["driver.path.error"]).max() < 0.5
    assert result["chassis.yaw_rate"][-500:].mean() == pytest.approx(result["chassis.speed"][-1] / 100, rel=0.03)


@pytest.mark.parametrize(("speed", "surface"), [(5, "dry"), (45, "dry"), (20, "snow")])
def test_the_driver_changes_lane_after_the_delay_and_without_swinging(speed, surface):
    lane = {"components.driver.parameters.path": {"offset": 1.5, "delay": 0.2}, "components.body": "rigid"}
    lane |= {"initial.speed": speed, "road.friction": surface, "driver.pedal": 0, "duration": 11}
    result = simulate(lane, "abs_dry")
    assert not result["driver.steering_angle"][:190].any()
    assert result["chassis.position.y"].max() < 1.3 * 1.5
    assert result["chassis.position.y"][-1500:] == pytest.approx(1.5, abs=0.1)
