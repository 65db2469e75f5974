"""The co-simulation at 1 ms against itself at 0.1 ms, where coupling errors are 10 to 100 times smaller."""

import numpy as np
import pytest
from rigs import CRUISE, NO_ABS, SMOOTH, STOP_FROM_100, oscillation, rms, simulate

ROUGH = {"driver.pedal": 0, "duration": 4, "road.roughness": {"class": "C", "start": 1}}
TORQUE_STEP = {
    "driver.pedal": [[0.1, 0], [0.101, 0.1]],
    "components.brakes.parameters": {"booster_time": 1e-6, "build_rate": 1e11},
    "duration": 0.5,
}


def at_both_steps(overrides):
    return simulate(overrides), simulate(overrides | {"step": "0.1 ms"})


@pytest.mark.parametrize("body", ["flexible", "rigid"])
@pytest.mark.parametrize("axis", "xyz")
def test_body_acceleration_over_a_rough_road(body, axis):
    coarse, fine = (
        rms(run[f"chassis.acceleration.{axis}"]) for run in at_both_steps(ROUGH | {"components.body": body})
    )
    assert coarse == pytest.approx(fine, rel=0.02)


def test_elastic_deflection_over_a_rough_road():
    coarse, fine = (
        rms(run["body.largest_deflection"]) for run in at_both_steps(ROUGH | {"components.body": "flexible"})
    )
    assert 1e-5 < fine < 1e-3
    assert coarse == pytest.approx(fine, rel=0.05)


def test_locked_wheel_stopping_distance():
    coarse, fine = (run.metrics for run in at_both_steps(STOP_FROM_100 | NO_ABS | {"stop_at_rest": 0.01}))
    assert coarse["longest_lock"] > 2
    assert coarse["stopping_distance"] == pytest.approx(fine["stopping_distance"], rel=0.02)


@pytest.mark.parametrize("speed", [4, 12])
@pytest.mark.parametrize("corner", ["fl", "rl"])
def test_wheel_speed_oscillation_after_a_brake_torque_step(speed, corner):
    runs = at_both_steps(SMOOTH | NO_ABS | TORQUE_STEP | {"initial.speed": speed})
    coarse, fine = (
        oscillation(run[f"chassis.wheel.{corner}.hub.spin"][::every][106:400], 0.001)
        for run, every in zip(runs, (1, 10))
    )
    assert 10 < fine[0] < 60
    assert coarse[0] == pytest.approx(fine[0], rel=0.03)
    assert coarse[1] == pytest.approx(fine[1], abs=0.02)


def test_the_flexible_body_is_stable_on_mounts_of_1e8_newtons_per_metre():
    """Steering out and back shakes the body. Afterwards all must die away, as it does with a rigid body."""
    hard = {"stiffness": [1e8] * 3, "damping_time": "0.1 ms"}
    mounts = {f"vehicle.axles.{axle}.bushings.subframe_mount": hard for axle in ("front", "rear")}
    flick = {"driver.steering": [[0, 0], [0.05, 0.5], [0.1, 0]], "duration": 5}
    shaking = np.abs(simulate(CRUISE | mounts | flick)["chassis.acceleration.y"])
    assert shaking[-500:].max() < 1e-3 * shaking.max()
