"""The acceleration at the seat: its rigid part, its elastic part, and their timing."""

import numpy as np
import pytest
from rigs import rms, simulate
from scipy.spatial.transform import Rotation

from fmu_components.chassis.prepare import ChassisAssembly
from fmu_components.core.component import Prepared
from fmu_components.core.errors import InputError
from fmu_components.core.vectors import Vec3
from fmu_components.flexible_body.component import BodyData, BodyMode, FlexibleBody, Point
from fmu_components.flexible_body.groups import POINTS, grouped, vectors_of
from fmu_components.flexible_body.prepare import prepare_body
from orchestrator.scenario.loading import load_scenario

SEDAN = load_scenario("abs_braking").spec.vehicle
STRUCTURE = ChassisAssembly(SEDAN).body_structure(SEDAN.bodies["body"].flexible)
SWERVE = {"duration": 1.5, "road.roughness.start": 0, "driver.steering": [[0.2, 0], [0.5, 0.6]]}


def vector(result, name):
    return np.column_stack([result[f"chassis.{name}.{axis}"] for axis in "xyz"])


def beyond_rigid(result, age=0):
    """The seat's acceleration less the second difference of the path that it has on a rigid body."""
    turn = Rotation.from_euler("ZYX", np.column_stack([result[f"chassis.{a}"] for a in ("yaw", "pitch", "roll")]))
    path = vector(result, "position") + turn.apply(np.subtract(SEDAN.seat, SEDAN.bodies["body"].centre))
    rigid = turn[1:-1].inv().apply(np.diff(path, 2, axis=0) / 0.001**2)
    return vector(result, "seat_acceleration")[1 + age :][: len(rigid)] - rigid


def test_on_a_rigid_body_it_is_the_second_derivative_of_the_seats_path():
    """Oracle: differences of the recorded pose, which at 1 ms are good to some 2 % of what the lever adds."""
    result = simulate(SWERVE | {"components.body": "rigid"})
    assert rms(beyond_rigid(result)) < 0.03 * rms(vector(result, "seat_acceleration") - vector(result, "acceleration"))


def test_a_flexible_body_adds_its_part_to_the_rigid_motion_of_the_step_before():
    """With the elastic part cut off, the same oracle holds one step later."""
    whole, cut = simulate(SWERVE), simulate(SWERVE | {"inputs": {"chassis.seat_elastic_acceleration.*": 0}})
    assert rms(beyond_rigid(cut, age=1)) < 0.3 * rms(beyond_rigid(cut))
    assert rms(beyond_rigid(whole, age=1)) > 10 * rms(beyond_rigid(cut, age=1))


def test_without_a_seat_it_is_that_of_the_mass_centre():
    result = simulate(SWERVE | {"duration": 0.5, "vehicle": {"extends": "sedan", "seat": "none"}})
    assert vector(result, "seat_acceleration") == pytest.approx(vector(result, "acceleration"), abs=1e-12)


@pytest.mark.parametrize("omega", [60.0, 150.0])
def test_the_elastic_part_is_that_of_a_forced_oscillator(rig, omega):
    """Oracle: the steady response of one mode. The trapezoidal rule is good to 1 % here."""
    data = BodyData(angular_frequencies=[200.0], shapes=grouped([[Vec3(0.0, 0.0, 0.1)]]), seat=[Vec3(0.0, 0.05, 0.0)])
    body = rig(Prepared(FlexibleBody(mode=[BodyMode()], attachment=[Point("a")]), data), damping_ratio=0.2)
    time, ours = 0.001 * np.arange(1, 400), []
    for force in np.sin(omega * time):
        body.step(attachment__a__load__force__z=force)
        ours.append(body["seat_elastic_acceleration.y"])
    gain = -0.1 * 0.05 * omega**2 / (200**2 - omega**2 + 2j * 0.2 * 200 * omega)
    expected = (gain * np.exp(1j * omega * time)).imag
    assert rms((ours - expected)[200:]) < 0.01 * rms(expected)


def test_a_seat_at_an_attachment_moves_with_it_and_changes_no_mode():
    points = ChassisAssembly(SEDAN).attachment_points
    bare, seated = (prepare_body(STRUCTURE, points, seat).data for seat in (None, points["fl.top_mount"]))
    group, place = divmod(list(points).index("fl.top_mount"), POINTS)
    at_mount = [vectors_of(shape)[place] for shape in seated.shapes[group]]
    assert np.array(seated.seat) == pytest.approx(np.array(at_mount), abs=1e-9)
    assert seated.angular_frequencies == pytest.approx(bare.angular_frequencies)


def test_a_seat_far_from_the_frame_is_refused():
    with pytest.raises(InputError, match=r"the vehicle's seat is 0.\d+ m from the nearest point"):
        prepare_body(STRUCTURE, ChassisAssembly(SEDAN).attachment_points, Vec3(-1.5, 0.3, 0.8))
