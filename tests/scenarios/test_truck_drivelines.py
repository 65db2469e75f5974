"""Trucks with a diesel, from 4x2 to 8x8."""

from typing import NamedTuple

import numpy as np
import pytest
from rigs import G, simulate

RADIUS, GRADE, RPM = 0.522, 0.05, np.pi / 30
OPEN_LOOP = {"manoeuvre": "none", "driver.steering": 0}


class Truck(NamedTuple):
    """From the data files."""

    vehicle: str
    hub_height: float
    mass: float
    wheel_inertia: float
    drag_area: float
    axle_ratio: float
    efficiency: float
    shares: dict[str, float]


TRUCKS = {
    "4x2": Truck("truck", 0.51, 18e3, 82, 5.6, 2.85, 0.965, {"rl": 1.0}),
    "6x4": Truck("tractor_semitrailer", 0.522, 40e3, 220, 5.5, 3.1, 0.965 * 0.985, {"l2": 0.5, "l3": 0.5}),
    "8x8": Truck(
        "truck_8x8",
        0.51,
        32e3,
        164,
        3.8,
        3.6,
        0.965 * 0.985 * 0.97,
        {"fl": 0.175, "l2": 0.175, "l3": 0.325, "l4": 0.325},
    ),
}


def drive(layout, changes):
    choice = {"vehicle": TRUCKS[layout].vehicle, "components.powertrain.file": f"diesel_{layout}"}
    return simulate(OPEN_LOOP | choice | changes, "full_throttle")


@pytest.mark.parametrize("layout", TRUCKS)
def test_the_acceleration_up_a_grade_and_the_axles_shares_are_those_by_hand(layout):
    """Oracle: Newton's law with the rotating masses, in seventh gear on the engine's plateau of 2400 N·m.

    Torque acts on the laden hubs' height, and speed follows the rolling radius. These, and a rolling resistance of
    0.6 %, are good to about 1 % of the tractive force.
    """
    truck = TRUCKS[layout]
    ratio, efficiency = 3.41 * truck.axle_ratio / RADIUS, 0.97 * truck.efficiency
    start = {"initial.speed": 800 * RPM / ratio, "road.grade": GRADE, "driver.gear": 7, "driver.throttle": 1}
    result = drive(layout, start | {"duration": {"4x2": 2.2, "6x4": 4.0, "8x8": 3.0}[layout]})
    speed, engine = result["chassis.speed"][-500:], result["powertrain.engine.speed"][-500:]
    assert 1000 * RPM < engine.min() < engine.max() < 1400 * RPM
    tractive, slope = 2400 * ratio * efficiency * RADIUS / truck.hub_height, np.arctan(GRADE)
    resisting = truck.mass * G * (np.sin(slope) + 0.006 * np.cos(slope)) + 0.6 * truck.drag_area * speed.mean() ** 2
    mass = truck.mass + truck.wheel_inertia / RADIUS**2 + (3.5 + 0.17) * ratio**2 * efficiency
    found = (speed[-1] - speed[0]) / 0.499
    assert found == pytest.approx((tractive - resisting) / mass, abs=0.01 * tractive / mass)
    torques = {corner: result[f"powertrain.wheel.{corner}.drive_torque"][-500:].mean() for corner in truck.shares}
    assert {c: each / sum(torques.values()) for c, each in torques.items()} == pytest.approx(truck.shares, abs=0.002)


def test_with_one_axle_on_ice_the_inter_axle_lock_lets_the_other_pull():
    """Oracle: locked, both axles turn at one speed. Opened, both get the torque that the slipping one takes."""
    ice = {f"inputs.tire.{side}2*.ground.friction": 0.05 for side in "lr"}
    lock = {
        "components.powertrain.differentials.inter_axle.type": "locked",
        "inputs.powertrain.differential.inter_axle.engagement": "1 if time < 1 else 0",
    }
    result = drive("6x4", ice | lock | {"initial.speed": 4, "driver.gear": 7, "driver.throttle": 1, "duration": 2.5})

    def third_over_second(signal, rows):
        second, third = (sum(result[f"powertrain.wheel.{s}{n}.{signal}"][rows].sum() for s in "lr") for n in "23")
        return third / second

    locked, opened = slice(700, 1000), slice(-300, None)
    assert third_over_second("shaft_speed", locked) == pytest.approx(1.0, rel=1e-6)
    assert third_over_second("drive_torque", locked) > 4.0
    assert third_over_second("shaft_speed", opened) < 0.5
    assert third_over_second("drive_torque", opened) == pytest.approx(1.0, rel=0.02)


def test_the_four_steered_wheels_of_the_8x8_turn_about_nearly_one_point():
    """Oracle: Ackermann's construction about a point abreast of the tandem's middle, with kingpins 1.76 m apart.

    The point is that of the front axle's mean angle. The driver holds a walking pace.
    """
    steering = {"driver.steering": [[0, 0], [1.5, "450 deg"]], "driver.hold_speed": "initial", "driver.throttle": 0}
    result = drive("8x8", steering | {"initial.speed": 2.5, "duration": 4})
    found = np.array([[result[f"chassis.wheel.{c}.steer"][-1] for c in axle] for axle in (("fl", "fr"), ("l2", "r2"))])
    radius = np.mean(5.275 / np.tan(found[0]))
    ideal = np.arctan(np.array([[5.275], [3.325]]) / (radius + np.array([-0.88, 0.88])))
    assert np.degrees(found[0, 0]) > 20
    assert np.degrees(found) == pytest.approx(np.degrees(ideal), abs=1.0)
    assert result["chassis.speed"][-1] == pytest.approx(2.5, abs=0.1)
