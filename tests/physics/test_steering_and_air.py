"""Steering feel, aerodynamics, and the driver's speed and path."""

import numpy as np
import pytest
from rigs import CORNERS, CRUISE, G, simulate

BASE = CRUISE | {"components.body": "rigid", "driver.steering": 0, "initial.speed": 20}
TURN = BASE | {"driver.steering": [[0, 0], [0.3, 0.4]], "duration": 3}
STEERING = "components.chassis.parameters.steering"


def drive(changes):
    return simulate(changes, "abs_dry")


def test_the_assist_follows_its_table_and_without_it_the_driver_holds_the_whole_load():
    """Oracle: the tires' aligning load is the same at the same lateral acceleration."""
    helped, alone = drive(TURN), drive(TURN | {f"{STEERING}.assist_gain": 0})
    per_g = [
        (each["chassis.steering.torque"][-1] + each["chassis.steering.assist"][-1]) / each["chassis.acceleration.y"][-1]
        for each in (helped, alone)
    ]
    assert per_g[0] == pytest.approx(per_g[1], rel=0.05)
    assert 2 < helped["chassis.steering.torque"][-1] < 0.6 * alone["chassis.steering.torque"][-1]
    twist = alone["chassis.steering.angle"][-1] - alone["chassis.steering.rack"][-1] / 0.0086
    assert alone["chassis.steering.torque"][-1] == pytest.approx(75 * twist)


def test_the_torque_that_an_angle_needs_gives_that_angle_as_an_input():
    torque = drive(TURN)["chassis.steering.torque"][-1]
    pushed = BASE | {"components.chassis.steering_input": "torque", "duration": 7}
    result = drive(pushed | {"driver.steering_torque": [[0, 0], [1, torque], [4, torque], [4.01, 0]]})
    assert result["chassis.steering.angle"][3990] == pytest.approx(0.4, rel=0.02)
    assert abs(result["chassis.steering.angle"][-1]) < 0.01


def test_friction_widens_the_loop_of_torque_against_angle_by_twice_its_level():
    slow = BASE | {"driver.steering": [[0, 0], [2, 0.2], [6, -0.2], [10, 0.2]], "duration": 8.1}
    widths = []
    for friction in (0, 1):
        torque = drive(slow | {STEERING: {"friction": friction, "assist_gain": 0, "column_stiffness": 5000}})
        widths.append(torque["chassis.steering.torque"][8000] - torque["chassis.steering.torque"][4000])
    assert widths[1] - widths[0] == pytest.approx(2, rel=0.05)


def test_parking_needs_the_tires_sliding_moment_and_the_inner_wheel_steers_more():
    """Oracle: Gough's moment, and the work that it takes from the hand wheel."""
    parking = BASE | {"initial.speed": 0, "driver.steering": [[0, 0], [3, 6]], "duration": 3}
    heavy, light = drive(parking), drive(parking | {"components.tire.parameters.scale.parking_moment": 0})
    moments = {c: heavy[f"tire.{c}.force.z"][1500] ** 1.5 / (3 * 220e3**0.5) for c in ("fl", "fr")}
    ratios = {
        c: np.gradient(heavy[f"chassis.wheel.{c}.steer"], heavy["chassis.steering.rack"] + 1e-12 * np.arange(3001))[
            1500
        ]
        for c in moments
    }
    efforts = [each["chassis.steering.torque"][1500] + each["chassis.steering.assist"][1500] for each in (heavy, light)]
    assert efforts[0] - efforts[1] == pytest.approx(0.0086 * sum(moments[c] * ratios[c] for c in moments), rel=0.1)
    assert heavy["chassis.steering.torque"].max() < 6
    assert heavy["chassis.wheel.fl.steer"][-1] > heavy["chassis.wheel.fr.steer"][-1] > 0.3


def test_the_tires_carry_the_six_aerodynamic_loads_of_a_standing_car_in_the_wind():
    """Oracle: statics. The wind blows to the rear and left, so the slip angle is 30°."""
    at, coefficients = (
        np.array([-1.4, 0, 0.2]),
        {"drag": 0.4, "side": 0.9, "lift": 0.3, "roll": 0.1, "pitch": -0.2, "yaw": 0.15},
    )
    aero = {key: [[0, 0], ["30 deg", value]] for key, value in coefficients.items()}
    changes = {"vehicle.aerodynamics": aero | {"area": 2, "length": 2.5, "at": at.tolist()}, "driver.pedal": 0.5}
    changes |= {"wind": {"speed": [[0.5, 0], [1.5, 20]], "heading": "150 deg"}, "initial.speed": 0, "duration": 5}
    result = drive(BASE | changes | {"stop_at_rest": "none"})

    def tires(row):
        total = np.zeros(6)
        for corner in CORNERS:
            force, moment = (
                [result[f"tire.{corner}.{name}.{axis}"][row] for axis in "xyz"] for name in ("force", "moment")
            )
            x, y = (result[f"chassis.wheel.{corner}.hub.position.{axis}"][row] for axis in "xy")
            total += np.r_[force, moment + np.cross(np.array([x, y, 0]) - at, force)]
        return total

    expected = 0.5 * 1.2 * 400 * 2 * np.array([-0.4, 0.9, 0.3, 2.5 * 0.1, 2.5 * -0.2, 2.5 * 0.15])
    assert result["chassis.aero.slip_angle"][-1] == pytest.approx(np.radians(30), abs=0.005)
    assert tires(400) - tires(-1) == pytest.approx(expected, rel=0.1, abs=10)


def test_drag_opposes_reversing_too():
    assert drive(BASE | {"initial.speed": -20, "duration": 0.01})["chassis.aero.force.x"][-1] == pytest.approx(
        0.5 * 1.2 * 400 * 0.65, rel=0.01
    )


def test_the_driver_follows_a_speed_in_time_from_rest_to_rest_and_back():
    rows = [[0.5, 0], [4.5, 10], [6, 10], [9, 0], [10, 0], [12, -2]]
    result = drive(BASE | {"initial.speed": 0, "driver.speed": rows, "duration": 13, "stop_at_rest": "none"})
    assert result["chassis.velocity.x"] == pytest.approx(np.interp(result["time"], *np.array(rows).T), abs=0.4)
    assert result["driver.pedal"][7500] > 0.05
    assert result["chassis.speed"][9900] < 0.05


def test_the_driver_follows_a_speed_and_an_offset_by_station():
    wish = {"speed_by_station": [[20, 20], [70, 14]], "steering": "path", "path_offset": [[40, 0], [80, 2]]}
    result = drive(BASE | {f"driver.{key}": value for key, value in wish.items()} | {"duration": 10})
    station = result["driver.path.station"]
    assert result["chassis.speed"] == pytest.approx(np.interp(station, [20, 70], [20, 14]), abs=0.3)
    assert result["chassis.position.y"] == pytest.approx(np.interp(station, [40, 80], [0, 2]), abs=0.45)
    assert np.abs(result["chassis.acceleration.y"]).max() < 0.2 * G
