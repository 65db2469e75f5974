"""The sedan with an engine."""

import numpy as np
import pytest
from rigs import simulate
from scipy.integrate import cumulative_trapezoid

import orchestrator

FILE, TREE = "components.powertrain.file", "components.powertrain.differentials"
RIGID = {"components.body": "rigid"}
PLAIN = RIGID | {"manoeuvre": "none", "driver.steering": 0, "driver.throttle": 0}
LOCKED = {FILE: "suv_awd"} | {f"{TREE}.{name}.type": "locked" for name in ("centre", "front", "rear")}
LOSSES = ("coupling_loss", "gearbox_loss", "differential_loss", "shaft_loss")
RPM = np.pi / 30


def drive(changes):
    result = simulate(changes, "full_throttle")
    assert (result.status, result.summary["notes"]) == ("completed", [])
    return result


def test_the_energy_terms_equal_sums_over_the_recorded_torques_and_speeds():
    """Oracle: the work at each interface, and the stored energy from the file's inertias and stiffness.

    A torque holds over the step that ends at its row. The wheels' speeds are the chassis's own.
    """
    result = drive({})

    def own(name):
        return result[f"powertrain.{name}"]

    def work(torque, speed):
        return 1e-3 * np.sum(own(torque)[1:] * 0.5 * (speed[1:] + speed[:-1]))

    crank, shaft, output = own("engine.speed"), own("gearbox.input_speed"), own("gearbox.output_speed")
    engine, clutch = work("engine.torque", crank), work("coupling.clutch_torque", shaft)
    geared = work("gearbox.output_torque", output)
    inner = sum(work(f"wheel.{c}.drive_torque", own(f"wheel.{c}.shaft_speed")) for c in ("rl", "rr"))
    delivered = sum(work(f"wheel.{c}.drive_torque", result[f"chassis.wheel.{c}.hub.spin"]) for c in ("rl", "rr"))
    in_engine = 0.08 * (crank[-1] ** 2 - crank[0] ** 2)
    in_gearbox = 0.5 * {3: 0.013, 4: 0.016}[own("gearbox.gear")[-1]] * shaft[-1] ** 2
    in_axle = 0.01 * (output[-1] ** 2 + sum(own(f"wheel.{c}.shaft_speed")[-1] ** 2 for c in ("rl", "rr")))
    in_springs = sum(4000 * own(f"wheel.{c}.twist")[-1] ** 2 for c in ("rl", "rr"))
    expected = {
        "engine": engine,
        "coupling_loss": engine - in_engine - clutch,
        "gearbox_loss": clutch - in_gearbox - geared,
        "differential_loss": geared - in_axle - inner,
        "shaft_loss": inner - in_springs - delivered,
        "stored": in_engine + in_gearbox + in_axle + in_springs,
        "delivered": delivered,
    }
    booked = {name: own(f"energy.{name}")[-1] - own(f"energy.{name}")[0] for name in expected}
    assert booked == pytest.approx(expected, abs=1e-5 * engine)
    assert all(booked[name] > 0 for name in LOSSES)
    assert 0.25 < engine / (43e6 * own("engine.fuel_used")[-1]) < 0.36


def test_the_acceleration_metrics_are_those_of_the_signals_and_no_better_than_the_power_allows():
    """Oracle: 120 kW take 4.7 s to bring 1450 kg to 100 km/h. Launch, shifts and losses about double that."""
    result = drive({})
    metrics, time, speed = result.summary["handling"]["acceleration"], result["time"] - 0.5, result["chassis.speed"]
    at = {level: time[np.argmax(speed >= level / 3.6)] for level in (50, 80, 100, 120)}
    far = np.argmax(cumulative_trapezoid(speed, time, initial=0) >= 400)
    fuel = np.trapezoid(result["powertrain.engine.fuel_rate"][500:far], dx=1e-3)
    found = [metrics[key] for key in ("time_50", "time_100", "time_80_120", "time_400m", "fuel_400m")]
    assert found == pytest.approx([at[50], at[100], at[120] - at[80], time[far], fuel], rel=1e-3)
    assert 1.5 * 4.7 < metrics["time_100"] < 2.2 * 4.7


def test_the_clutch_neither_chatters_nor_creeps():
    """It may catch once more while it opens, as the engine's torque falls faster than its capacity."""
    result = drive({})
    locked = result["powertrain.coupling.locked"]
    switches = np.flatnonzero(np.diff(locked))
    assert 7 <= len(switches) <= 13  # a launch and three shifts
    assert np.diff(switches).min() > 20
    assert np.abs(result["powertrain.engine.speed"] - result["powertrain.gearbox.input_speed"])[locked > 0].max() < 1e-6


@pytest.mark.parametrize(
    ("changes", "speed"),
    [({}, 0), ({}, 1), ({FILE: "rear_automatic"}, -3), ({FILE: "suv_awd"}, 40), (LOCKED, 15)],
    ids=["at rest", "slipping clutch", "converter in reverse", "viscous centre", "all locked"],
)
def test_the_start_is_in_equilibrium(changes, speed):
    result = drive(PLAIN | changes | {"initial.speed": speed, "driver.hold_speed": "initial", "duration": 0.3})
    assert np.abs(result["chassis.acceleration.x"]).max() < 2e-3
    assert np.ptp(result["powertrain.engine.speed"]) < 0.02
    assert not result["driver.wheel.rl.drive_torque"].any()


@pytest.mark.parametrize("name", ["rear_manual", "rear_automatic"])
def test_the_driver_moves_off_stops_in_gear_and_reverses_without_a_stall(name):
    table = [[0, 0], [2, 4], [3.5, 0], [4.5, 0], [6, -2]]
    result = drive(PLAIN | {FILE: name, "driver.speed": table, "duration": 6.5})
    assert np.abs(result["chassis.velocity.x"] - result["driver.follow.target"]).max() < 0.8
    assert result["chassis.speed"][4400] < 0.05
    assert result["powertrain.gearbox.gear"][[4400, -1]].tolist() == [1, -1]
    assert result["powertrain.engine.speed"].min() > 780 * RPM


def test_the_automatic_kicks_down_under_power_and_then_shifts_up():
    changes = {FILE: "rear_automatic", "initial.speed": 23, "driver.throttle": [[0.2, 0], [0.3, 1]], "duration": 4.5}
    result = drive(PLAIN | changes)
    gear = result["powertrain.gearbox.gear"]
    assert gear[np.flatnonzero(np.diff(gear, prepend=0))].tolist()[-2:] == [2, 3]
    assert gear[0] >= 5
    assert result["powertrain.wheel.rl.drive_torque"][400:].min() > 0
    terms = [result[f"powertrain.energy.{name}"] for name in (*LOSSES, "stored", "delivered")]
    assert np.ptp(result["powertrain.energy.engine"] - sum(terms)) < 1e-3
    assert np.diff(terms[0]).min() > -1e-6


@pytest.mark.parametrize("name", ["rear_manual", "suv_awd"])
@pytest.mark.parametrize(("surface", "speed", "friction"), [("dry", 70, 1.0), ("snow", 40, 0.3), ("ice", 30, 0.15)])
def test_the_abs_works_in_gear(name, surface, speed, friction):
    """Oracle: no lock of 0.3 s, and three quarters of the road's friction used. Second gear drags hard."""
    changes = {FILE: name, "initial.speed": f"{speed} km/h", "driver.gear": 2, "driver.pedal": [[0.1, 0], [0.25, 1]]}
    result = simulate(RIGID | changes, f"abs_{surface}")
    assert result.metrics["longest_lock"] < 0.3
    assert result.metrics["abs_fault"] == 0
    assert result.metrics["mfdd"] > 0.75 * friction * 9.81
    assert result["powertrain.engine.speed"].min() > 650 * RPM


@pytest.mark.parametrize("dynamics", ["transient", "rigid_ring"])
def test_a_locked_driveline_in_first_gear_settles_after_a_jolt(dynamics):
    throttle = [[0.1, 0], [0.11, 1], [0.5, 1], [0.51, 0]]
    changes = {"components.tire.dynamics": dynamics, "initial.speed": 5, "driver.gear": 1, "driver.throttle": throttle}
    torque = drive(PLAIN | LOCKED | changes | {"duration": 2.5})["powertrain.wheel.rl.drive_torque"]
    assert torque.max() > 700
    assert np.abs(np.diff(torque[-300:])).max() < 0.1
    assert torque[-1] < -50  # the engine brakes


def test_a_run_folder_runs_again_with_its_changes():
    first = drive(PLAIN | LOCKED | {"initial.speed": 15, "driver.hold_speed": "initial", "duration": 0.3})
    again = orchestrator.run(first.folder / "scenario.yaml")
    assert np.array_equal(again["powertrain.wheel.fl.drive_torque"], first["powertrain.wheel.fl.drive_torque"])


def test_the_direct_drive_is_limited_in_slip_and_power():
    direct = {"components.powertrain": "direct", "driver.throttle": [], "driver.torque": [[0, 0], [0.1, 2e4]]}
    result = drive(PLAIN | direct | {"components.driver.parameters.max_power": 5e4, "duration": 3})
    spin = result["chassis.wheel.rl.hub.spin"]
    assert np.max(0.3 * spin - 1.2 * result["chassis.speed"]) < 3.5
    assert 2 * result["driver.wheel.rl.drive_torque"][-1] * spin[-1] == pytest.approx(5e4, rel=0.01)


@pytest.mark.parametrize("name", ["rear_manual", "rear_automatic"])
def test_a_car_that_rolls_back_on_a_hill_moves_off_uphill(name):
    start = {FILE: name, "initial.speed": 0, "road.grade": 0.15, "duration": 6}
    driver = {"driver.pedal": [[0.5, 0.3], [0.6, 0]], "driver.throttle": [[1.5, 0], [2, 0.6]]}
    forward = drive(PLAIN | start | driver)["chassis.velocity.x"]
    assert forward.min() < -1
    assert forward[-1] > 3
