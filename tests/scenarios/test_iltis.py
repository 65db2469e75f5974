"""The Iltis and its components. The case of `jounce validate` is run by physics/test_benchmarks.py."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rigs import CORNERS, simulate

from fmu_components import Vec3
from fmu_components.core.scripts import load_script
from fmu_components.core.vectors import to_mat3
from fmu_components.reading.shipped import COMPONENT
from orchestrator.scenario.loading import load_scenario
from orchestrator.validation.iltis import benchmark_signals, manoeuvres

calspan_tire, bump_stop = (load_script(COMPONENT.find(name)).module for name in ("calspan_tire", "bump_stop"))
quick = settings(max_examples=40, deadline=None, derandomize=True)


def drive(name, duration):
    return simulate(manoeuvres()[name].overrides | {"duration": duration}, "iltis")


def tire_load(position, velocity, slope=0.0):
    tire = calspan_tire.CalspanTire()
    tire.hub.position, tire.hub.velocity = Vec3(*map(float, position)), Vec3(*map(float, velocity))
    tire.ground.height, tire.ground.normal = slope * tire.hub.position.x, Vec3(-slope, 0.0, 1.0)
    tire.derive(None)
    return tire.load


@pytest.mark.parametrize(("load", "cornering", "trail"), [(3831.31, 41641, 0.06553), (3591.91, 40162, 0.06142)])
def test_the_tire_has_the_linear_constants_of_the_robotran_model(load, cornering, trail):
    alpha = 1e-6
    found = tire_load((0.0, 0.0, 0.364325 - load / 460e3), (20.0, 20.0 * alpha, 0.0))
    assert found.force.z == pytest.approx(load)
    assert -found.force.y / alpha == pytest.approx(cornering, rel=5e-4)
    assert -found.moment.z / found.force.y == pytest.approx(trail, rel=5e-4)


@quick
@given(st.floats(0.32, 0.36), st.floats(1.0, 40.0), st.floats(-0.5, 0.5), st.floats(-0.2, 0.2))
def test_the_tires_tangents_are_the_differences_of_its_force(height, speed, drift, slope):
    """The stiffness is that of the normal force, and the damping that of the side force."""
    centre, velocity, small = np.array([0.0, 0.0, height]), np.array([speed, drift * speed, 0.0]), 1e-6 * np.eye(3)
    load, normal = tire_load(centre, velocity, slope), np.array([-slope, 0.0, 1.0]) / math.hypot(slope, 1.0)
    pushes = [
        tire_load(centre - d, velocity, slope).force - tire_load(centre + d, velocity, slope).force for d in small
    ]
    assert np.array(pushes) @ normal / 2e-6 == pytest.approx(normal @ to_mat3(load.stiffness), rel=1e-6, abs=1e-3)
    slower, faster = (tire_load(centre, velocity + d, slope).force.y for d in (-small[1], small[1]))
    assert (slower - faster) / 2e-6 == pytest.approx(load.damping.yy, rel=1e-4, abs=1e-2)


def test_the_tire_gives_nothing_in_the_air_and_no_side_force_at_rest():
    assert not np.any(tire_load((0.0, 0.0, 0.37), (20.0, 1.0, 0.0)).force)
    assert tire_load((0.0, 0.0, 0.35), (0.0, 0.05, 0.0)).force.y == 0.0


@quick
@given(st.floats(0.0, 1.0), st.floats(0.2, 3.0))
def test_the_stops_impulse_does_not_depend_on_when_it_is_met(phase, speed):
    """Oracle: pressed in at constant speed v to the depth d, a linear stop gives the impulse k d² / (2 v)."""
    stop, dt, impulse = bump_stop.BumpStop(), 1e-3, 0.0
    stop.stroke.rate = -speed
    stop.initialize(None)
    for step in range(-3, 3):
        stop.stroke.extension = -stop.clearance - (step + phase) * speed * dt
        stop.step(None, dt)
        impulse += stop.load.force * dt
    assert impulse == pytest.approx(stop.rate * ((3.5 + phase) * speed * dt) ** 2 / (2.0 * speed))


def test_the_struts_tables_are_the_benchmarks_polynomials():
    strut = load_scenario("iltis").spec.vehicle.axles["rear"].side.springs["strut"]
    (compression, push), (speed, tension) = np.array(strut.curve).T, np.array(strut.damping_curve[1:-1]).T
    elastic = np.polyval([5.2796e7, -6.7061e7, 2.8397e7, -4.0092e6], math.hypot(0.203, 0.391) - compression)
    assert push == pytest.approx(-elastic, abs=0.01)
    assert tension == pytest.approx(np.polyval([-395651.0, -59832.25, 33955.72, 9945.627, 0.0], speed), abs=0.01)


def test_the_ramp_steer_ends_where_the_robotran_solution_does():
    """Its x counts from the mass centre, 0.97 m behind the front axle."""
    result = simulate({}, "iltis")
    end = [result[f"chassis.{name}"][-1] for name in ("position.x", "position.y", "yaw", "speed")]
    assert end == pytest.approx([97.4125 - 0.97, -17.33649, -0.400622, 19.84691], rel=2e-3)


def test_the_hardest_bump_has_the_extremes_of_the_robotran_solution():
    """Within the case's 2 % of each peak. The tires' aligning moments would change a free wheel's spin by a tenth."""
    result = drive("anti_phase_10", 2.0)
    signals = benchmark_signals(result)
    assert (signals["z"].min(), signals["z"].max()) == pytest.approx((0.526089, 0.615422), abs=1e-3)
    assert (signals["pitch"].max(), signals["roll"].max()) == pytest.approx((0.045869, 0.259916), rel=0.02)
    for corner in CORNERS:
        assert result[f"chassis.wheel.{corner}.hub.spin"] == pytest.approx(10.0 / 0.364, rel=0.01)


def test_the_benchmarks_yaw_rate_is_the_derivative_of_its_yaw():
    """In Ry Rx Rz, tan(yaw) is R[1, 0] / R[1, 1]. The body's own rate about z must differ, or this shows nothing."""
    result = drive("anti_phase_5", 1.5)
    roll, pitch, yaw = (result[f"chassis.{name}"] for name in ("roll", "pitch", "yaw"))
    across = np.sin(yaw) * np.sin(pitch) * np.sin(roll) + np.cos(yaw) * np.cos(roll)
    rate = np.gradient(np.arctan2(np.sin(yaw) * np.cos(pitch), across), result["time"])
    assert np.std(benchmark_signals(result)["yaw_rate"] - rate) < 0.05 * np.std(result["chassis.yaw_rate"] - rate)
