"""Sensors, ABS and driver."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from fmu_components.abs_controller.component import AbsController
from fmu_components.abs_controller.cycle import Channel
from fmu_components.core.component import Prepared
from fmu_components.core.table import knots
from fmu_components.driver.component import DrivenWheel, Driver, DriverData
from fmu_components.sensors.component import Sensors, WheelSensor

ABS = Prepared(AbsController(rolling_radius=1.0, wheel=[Channel("a"), Channel("b")]))


@given(st.floats(2, 400), st.sampled_from([-1, 1]))
def test_a_sensor_reads_a_steady_speed_exactly_and_without_sign(speed, sign):
    sensors = Sensors(wheel=[wheel := WheelSensor()])
    sensors.initialize(None)
    for tick in range(300):
        wheel.spin_angle = sign * speed * tick * 0.001
        sensors.step(None, 0.001)
    assert wheel.sensed_speed == pytest.approx(speed, rel=1e-9)


@given(st.floats(-1, 1), st.floats(-1, 1))
def test_at_rest_the_accelerometer_reads_the_upward_direction(roll, pitch):
    sensors = Sensors(roll=roll, pitch=pitch)
    sensors.initialize(None)
    R_WB = Rotation.from_euler("ZYX", [0.3, pitch, roll])
    assert sensors.sensed_acceleration == pytest.approx(R_WB.inv().apply([0, 0, 9.81]), abs=1e-12)


def test_the_inertial_readings_lag_by_their_filter(rig):
    sensors = rig(Prepared(Sensors()))
    sensors.step(5, yaw_rate=1.0, acceleration__x=-8.0)
    share = 1 - math.exp(-1)
    assert (sensors["sensed_yaw_rate"], sensors["sensed_acceleration.x"]) == pytest.approx((share, -8 * share))


def test_a_sensors_reading_decays_when_no_tooth_passes(rig):
    sensors = rig(Prepared(Sensors(wheel=[WheelSensor("a")])), wheel__a__hub__spin=50)
    sensors.step(501)
    assert sensors["wheel.a.sensed_speed"] == pytest.approx(math.tau / 48 / 0.5)


def valve_history(controller, speeds, seconds, dt=0.001):
    history = []
    for tick in range(round(seconds / dt)):
        a, b = speeds(round(tick * dt, 9))
        controller.step(dt=dt, wheel__a__sensed_speed=a, wheel__b__sensed_speed=b)
        history.append([controller[f"wheel.{name}.valves.{valve}"] for name in "ab" for valve in ("inlet", "outlet")])
    return history


def one_wheel_dives(time):
    car = 25 - 5 * time
    return car - max(10 - 100 * abs(time - 0.2), 0), car


def started(rig):
    return rig(ABS, wheel__a__sensed_speed=25, wheel__b__sensed_speed=25)


def test_the_abs_leaves_braking_at_1_g_alone(rig):
    controller = started(rig)
    history = valve_history(controller, lambda time: (25 - 9.81 * time,) * 2, 2.0)
    assert all(valves == [1, 0, 1, 0] for valves in history)
    assert controller["reference.speed"] == pytest.approx(25 - 9.81 * 1.995)


def test_a_diving_wheel_is_held_dumped_held_and_built_while_the_other_is_not(rig):
    history = valve_history(started(rig), one_wheel_dives, 0.5)
    states = [tuple(now[:2]) for before, now in zip([None, *history], history) if now != before]
    assert states[:5] == [(1, 0), (0, 0), (0, 1), (0, 0), (1, 0)]
    assert all(valves[2:] == [1, 0] for valves in history)


def test_the_abs_samples_at_its_own_period_whatever_the_step(rig):
    fine, coarse = (valve_history(started(rig), one_wheel_dives, 0.5, dt) for dt in (0.0005, 0.005))
    assert fine == [valves for valves in coarse for _ in range(10)]


def test_an_estimate_that_is_too_high_comes_down(rig):
    """Both wheels run 15 % slower from one moment on. The controller must end up braking, not dumping for good."""
    controller = started(rig)
    history = valve_history(controller, lambda time: (25 if time < 0.1 else 21,) * 2, 2.0)
    assert controller["reference.speed"] == pytest.approx(21, abs=0.2)
    assert history[-1] == [1, 0, 1, 0]


def test_the_driver_follows_tables_and_lifts_off_for_good_at_the_brake(rig):
    data = DriverData(pedal=knots([(1, 0), (2, 1), (3, 0)]), steering=knots([(0, 0.1), (4, 0.5)]))
    prepared = Prepared(Driver(hold=1.0, target_speed=20.0, wheel=[DrivenWheel("a", share=0.5)]), data)
    driver = rig(prepared, speed=20, road_load=100)
    driver.step(1000, speed=19.9)
    assert driver["pedal"] == 0
    assert driver["wheel.a.drive_torque"] == pytest.approx(0.5 * (100 + 1000 * 0.1 * (1 + 1 / 2)))  # the PI law
    driver.step(250)
    assert (driver["pedal"], driver["steering_angle"]) == pytest.approx((0.25, 0.225))
    driver.step(5000)
    assert (driver["pedal"], driver["steering_angle"], driver["wheel.a.drive_torque"]) == (0, 0.5, 0)
