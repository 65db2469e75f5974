"""The two-track chassis in the whole system. The oracle is the multibody chassis, unless a test names another."""

import numpy as np
import pytest
from fmpy.validation import validate_fmu
from rigs import CORNERS, DATA, STOP_FROM_100, G, jounce, simulate, write_fmu

import orchestrator
from orchestrator.composition.components import prepare_parts
from orchestrator.scenario.loading import load_scenario

TWO_TRACK = {"components.chassis": "two_track"}


@pytest.mark.parametrize(("speed", "angle"), [("60 km/h", "18 deg"), ("100 km/h", "25 deg")])
def test_yaw_gain_and_roll_gradient_are_within_5_percent_up_to_0_4_g(speed, angle):
    step = {"initial.speed": speed, "driver.steering": [[0.1, 0], [0.2, angle]], "duration": 3}
    full, reduced = (simulate(step | model, "step_steer") for model in ({}, TWO_TRACK))

    def gains(run):
        lateral = run["chassis.speed"][-1] * run["chassis.yaw_rate"][-1]
        assert 0.1 * G < lateral < 0.42 * G
        return run["chassis.yaw_rate"][-1], run["chassis.roll"][-1] / lateral, run["chassis.steering.torque"][-1]

    assert gains(reduced) == pytest.approx(gains(full), rel=0.05)


def test_an_abs_stop_is_as_long_and_pitches_as_far():
    full, reduced = simulate(STOP_FROM_100 | {"road.friction": 1.0}), simulate(STOP_FROM_100 | TWO_TRACK)
    assert reduced.metrics["stopping_distance"] == pytest.approx(full.metrics["stopping_distance"], rel=0.03)
    assert reduced.metrics["longest_lock"] < 0.2
    for name in ("chassis.pitch", "chassis.wheel.fl.travel", "chassis.wheel.rr.travel"):
        assert reduced[name][1000:2500].mean() == pytest.approx(full[name][1000:2500].mean(), rel=0.1)


def test_a_stopped_car_rings_fore_and_aft_on_its_tires_and_its_compliance_in_series():
    """From a crawl, so that the multibody car's bushings do not harden."""

    def frequency(model):
        run = simulate({"initial.speed": 0.15, "driver.pedal": 1, "stop_at_rest": 2} | model, "abs_dry")
        time, acceleration = run["time"], run["chassis.acceleration.x"]
        crossings = time[1:][(np.diff(np.sign(acceleration)) != 0) & (time[1:] > 0.3)]
        assert np.abs(acceleration[time > time[-1] - 0.3]).max() < 0.01 * np.abs(acceleration).max()
        return 2 / (crossings[4] - crossings[0])

    assert frequency(TWO_TRACK) == pytest.approx(frequency({}), rel=0.03)


def test_six_wheels_start_in_equilibrium_with_the_same_loads():
    coasting = {"duration": 0.3, "road.roughness": "none"}
    full, reduced = (simulate(coasting | model, DATA / "six_wheels.yaml") for model in ({}, TWO_TRACK))
    for corner in (*CORNERS, "tl", "tr"):
        load = reduced[f"tire.{corner}.force.z"]
        assert load[0] == pytest.approx(full[f"tire.{corner}.force.z"][0], rel=0.01)
        assert np.ptp(load) < 2.0


def test_the_written_tables_give_the_same_bits_and_their_run_folder_runs_again(tmp_path):
    path = tmp_path / "tables.yaml"
    assert jounce("tabulate", "sedan", "--out", path).returncode == 0
    written = orchestrator.run("two_track", {"vehicle": path})
    again = orchestrator.run(written.folder / "scenario.yaml")
    for run in (written, again):
        assert np.array_equal(run["chassis.yaw_rate"], simulate({}, "two_track")["chassis.yaw_rate"])


@pytest.mark.parametrize(
    ("change", "signal", "least"),
    [
        ({"vehicle.body.centre": [-1.04, 0, 1.1]}, "chassis.roll", 1.3),
        (
            {"components.tire.rl.parameters.friction": 0.5, "components.tire.rr.parameters.friction": 0.5},
            "chassis.yaw",
            3,
        ),
    ],
    ids=["rolls over", "spins"],
)
def test_past_its_limit_the_car_stays_finite(change, signal, least):
    swerve = {"driver.steering": [[0.1, 0], [0.3, "150 deg"]], "driver.hold_speed": "none", "duration": 4}
    run = simulate({"vehicle": "table_car"} | swerve | change, "two_track")
    assert run.status == "completed"
    assert np.abs(run[signal]).max() > least
    assert all(np.isfinite(values).all() for values in run.signals.values())


def test_the_fmu_is_valid(tmp_path):
    chassis = prepare_parts(load_scenario("two_track", ["vehicle=table_car"]))[-1].source
    assert validate_fmu(str(write_fmu(chassis, tmp_path / "chassis.fmu"))) == []


def test_a_tire_that_acts_at_the_wheel_centre_deflects_the_links_as_one_at_the_road():
    """Oracle: the same car on transient tires, whose steady forces are the ring's."""
    ring = simulate({"components.tire.dynamics": "rigid_ring"}, "two_track")
    assert ring["chassis.yaw_rate"][-1] == pytest.approx(simulate({}, "two_track")["chassis.yaw_rate"][-1], rel=0.01)
