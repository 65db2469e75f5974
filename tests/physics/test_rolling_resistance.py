"""Rolling resistance near standstill. The oracle is a constant force against the motion, from the tire files' law."""

import numpy as np
import pytest
from rigs import CORNERS, CRUISE, G, simulate

FREE = CRUISE | {"driver.hold_speed": "none", "initial.speed": 0, "stop_at_rest": "none", "duration": 4}
MODELS = {
    "transient": {},
    "steady, two-track": {"components.tire.dynamics": "steady", "components.chassis.model": "two_track"},
    "rigid ring": {"components.tire.dynamics": "rigid_ring"},
}
LOADED_RADIUS, ROLLING_RADIUS, WHEELS_INERTIA = 0.296, 0.305, 4.5


def sedan(run):
    """Its rolling resistance per weight, and its weight per the mass that moves."""
    loads = np.array([run[f"tire.{corner}.force.z"][-1] for corner in CORNERS])
    force = np.sum(0.3135 * 4000 * 0.00702 * (loads / 4000) ** 0.9008) / LOADED_RADIUS
    return force / loads.sum(), loads.sum() / (loads.sum() / G + WHEELS_INERTIA / (LOADED_RADIUS * ROLLING_RADIUS))


def assert_at_rest(run):
    assert np.ptp(run["chassis.position.x"][run["time"] > run["time"][-1] - 0.5]) < 1e-5


@pytest.mark.parametrize(("model", "speed"), list(zip(MODELS, (0.15, -0.15, -0.15))))
def test_it_brings_a_car_to_rest(model, speed):
    run = simulate(FREE | MODELS[model] | {"initial.speed": speed})
    share, gravity = sedan(run)
    distance = run["chassis.position.x"][-1] - run["chassis.position.x"][0]
    assert share == pytest.approx(0.0075, abs=1e-4)
    assert distance == pytest.approx(speed * abs(speed) / (2 * share * gravity), rel=0.02)
    assert_at_rest(run)


@pytest.mark.parametrize(
    "case",
    [
        {"road.grade": 0.007},
        {"road.grade": -0.007} | MODELS["rigid ring"],
        {"road.grade": 0.005, "vehicle": "truck", "components.tire.file": "315_80R22_5_table", "duration": 5},
    ],
    ids=["transient", "rigid ring", "truck on tables"],
)
def test_it_holds_a_vehicle_on_a_grade_below_it(case):
    run = simulate(FREE | case)
    assert np.ptp(run["chassis.position.x"]) < 0.003
    assert_at_rest(run)


def test_on_a_steeper_grade_the_car_rolls():
    run = simulate(FREE | {"road.grade": -0.012, "duration": 2})
    share, gravity = sedan(run)
    gained = run["chassis.velocity.x"][2000] - run["chassis.velocity.x"][1000]
    assert gained == pytest.approx((0.012 - share) * gravity, rel=0.03)
