"""A sliding tire. The oracle is Coulomb's law: the force opposes the sliding velocity, and so takes energy out."""

import cmath
import io
import math
import re
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rigs import jounce, simulate, written

from fmu_components.reading.shipped import TIRE
from fmu_components.road.surface import Road
from fmu_components.tire.files import read_tire
from fmu_components.tire.magic_formula import Scaling, Slip
from fmu_components.tire.prepare import prepare_tire
from fmu_components.tire.tables import steady_forces

TEXT = TIRE.find("205_60R15").read_text()
SHIPPED = ("205_60R15", "235_60R18", "315_80R22_5", "315_80R22_5_table")
NARROW = TEXT + "KPUMIN = -0.3\nKPUMAX = 0.3\nALPMIN = -0.15\nALPMAX = 0.15\n"
MADE = {
    "narrow": NARROW,
    "ellipse": re.sub(r"(?m)^RBY1 = .*$", "", NARROW),
    "5.2": TEXT.replace("FITTYP = 61", "FITTYP = 6"),
    "uncombined": TEXT + "USE_MODE = 3\n",
}
SAMPLES = (
    *("335_65R22_5_G275MSA_60psi", "CityBus_Pac02Tire", "Sedan_Pac02Tire", "extern_sample", "mf_185_80R14"),
    *("MagicFormula52_Parameters", "MagicFormula61_Parameters", "MagicFormula62_Parameters"),
)


@pytest.fixture(scope="module", params=[*SHIPPED, *MADE, *SAMPLES])
def law(request, tmp_path_factory):
    """The force as x + iy and the aligning moment, per load, from the sliding velocity and the speed."""
    if request.param in SAMPLES:
        path = request.getfixturevalue("samples") / "tir" / f"{request.param}.tir"
    elif request.param in MADE:
        path = written(tmp_path_factory.mktemp("tir"), MADE[request.param], "made.tir")
    else:
        path = TIRE.find(request.param)
    c, tables, _ = read_tire(path)

    def at(sliding, Vx, load=1.0, gamma=0.0, friction=1.0):
        Fz = load * c.FNOMIN
        slip = Slip(Fz, -sliding.real / abs(Vx), math.atan(sliding.imag / abs(Vx)), gamma, Vx, c.INFLPRES)
        scaling = Scaling(friction, friction, rolling=math.copysign(1.0, Vx), similarity=1.0 / friction)
        result = steady_forces(c, tables, slip, scaling)
        return complex(result.force.x, result.force.y) / Fz, result.moment.z / Fz

    return at


def degrees_off(force, sliding):
    return np.degrees(np.abs(np.angle(-force / sliding)))


@given(
    size=st.floats(0.1, 30.0),
    direction=st.floats(-math.pi, math.pi),
    Vx=st.sampled_from([-10.0, 10.0]),
    load=st.floats(0.2, 1.8),
    gamma=st.floats(-0.08, 0.08),
    friction=st.floats(0.1, 1.2),
)
def test_a_sliding_tire_never_adds_energy(law, size, direction, Vx, load, gamma, friction):
    sliding = cmath.rect(size * abs(Vx), direction)
    force, _ = law(sliding, Vx, load, gamma, friction)
    assert (force * sliding.conjugate()).real < 0.0
    if size > 1.5:
        assert degrees_off(force, sliding) < 1.0


@given(st.floats(-math.pi, math.pi), st.floats(0.01, 12.0), st.floats(-1.5, 1.5))
def test_nor_does_it_in_a_crash_or_a_rollover(law, direction, load, gamma):
    sliding = cmath.rect(3.0, direction)
    force, _ = law(sliding, 10.0, load, gamma)
    assert (force * sliding.conjugate()).real < 0.0
    assert abs(force) < 1.7


def test_a_locked_wheel_slides_like_a_block_all_the_way_round(law):
    """In steps of 1°, over which a force of constant size changes by 0.017 of it."""
    velocities = [cmath.rect(15.0, math.radians(angle + 0.5)) for angle in range(361)]
    forces, moments = np.array([law(velocity, velocity.real) for velocity in velocities]).T
    assert degrees_off(forces, np.array(velocities)).max() < 0.01
    assert np.abs(np.diff(forces)).max() < 0.03
    assert np.abs(np.diff(moments)).max() < 1e-3  # in m


@pytest.mark.parametrize("spin", [0.7, 2.0, -0.5])
def test_nothing_jumps_on_the_way_into_a_slide(law, spin):
    """A wheel that keeps its spin is turned from straight ahead to backward. Near both ends the curves are steep."""
    velocities = [cmath.rect(15.0, angle) for angle in np.arange(0.0, math.pi, 0.002)]
    forces, moments = np.array([law(velocity - 15.0 * spin, velocity.real) for velocity in velocities]).T
    steps = np.abs(np.diff(forces))
    assert steps.max() < 0.07
    assert steps[75:-75].max() < 0.01
    assert np.abs(np.diff(moments))[75:-75].max() < 5e-4


@pytest.mark.parametrize("name", SHIPPED)
def test_braking_in_a_turn_stays_within_the_friction_of_a_slippery_road(name):
    """Oracle: the ellipse of the two peaks, which the fit itself passes by 3 % on a dry road."""
    c, tables, _ = read_tire(TIRE.find(name))
    icy, slips = Scaling(0.15, 0.15, similarity=1.0 / 0.15), np.geomspace(0.003, 0.5, 15)
    for kappa in slips:
        for alpha in slips:
            (Fx, Fy, _), _, x, y = steady_forces(c, tables, Slip(c.FNOMIN, -kappa, alpha, 0.0, 15.0, c.INFLPRES), icy)
            assert math.hypot(Fx / x.D, Fy / y.D) < 1.06


def test_the_points_command_takes_any_slip_angle(tmp_path):
    rows = [(-1, 1.5, 16), (-1, 2.5, 16), (1, 2.5, -16), (1, math.pi - 2.5, -16), (-2, 0, 16)]
    text = "Fz,kappa,alpha,gamma,Vx,p\n" + "".join(f"30000,{k},{alpha},0,{Vx},850000\n" for k, alpha, Vx in rows)
    printed = jounce("tire", "315_80R22_5", "--points", written(tmp_path, text, "points.csv")).stdout
    got = np.genfromtxt(io.StringIO(printed), delimiter=",", names=True)
    assert degrees_off(got["Fx"] + 1j * got["Fy"], np.exp(1j * np.array([1.5, 2.5, 2.5, 2.5, 0]))).max() < 1e-6
    assert (got["Fx"][0], got["Fy"][0]) == pytest.approx((-1417, -19976), rel=0.005)  # of its twin in tables
    assert list(np.sign(got["My"])) == [0, 0, 0, 0, 1]
    in_degrees = written(tmp_path, text.replace(",1.5,", ",15,"), "points.csv")
    assert "points.csv:2: alpha is 15 rad" in jounce("tire", "315_80R22_5", "--points", in_degrees).stderr


@pytest.mark.parametrize("dynamics", ["steady", "transient", "rigid_ring"])
def test_the_fmu_follows_the_sliding_through_a_right_angle_and_forgets_a_long_slide(rig, dynamics):
    tire = rig(prepare_tire(TIRE.find("205_60R15"), Road(), dynamics), hub__velocity__x=10.0)

    def slide(velocity, steps):
        tire.step(steps, hub__velocity__x=velocity.real, hub__velocity__y=velocity.imag)
        return degrees_off(complex(tire["force.x"], tire["force.y"]), velocity)

    slide(10.0, 200)
    assert max(slide(cmath.rect(10.0, angle), 1) for angle in np.linspace(0.0, math.pi / 2, 800)) < 2.0
    slide(10j, 500)
    for spin in np.linspace(0.0, 30.0, 100):
        tire.step(hub__spin=spin)
    tire.step(60)
    assert degrees_off(complex(tire["force.x"], tire["force.y"]), 10j - tire["rolling_speed"]) < 2.0


@pytest.mark.parametrize("dynamics", ["steady", "transient", "rigid_ring"])
@pytest.mark.parametrize("speed", [0.3, 3.0, 20.0])
def test_in_any_slide_the_fmu_gives_back_no_more_than_its_carcass_stored(rig, dynamics, speed):
    """Travel and spin wander through standstill and reverse. The carcass holds F² / 2c, which is 80 J sideways."""
    tire = rig(prepare_tire(TIRE.find("205_60R15"), Road(), dynamics))
    knots = np.vstack([np.zeros(3), np.random.default_rng(int(speed)).uniform(-speed, speed, (8, 3))])
    work = [0.0]
    for Vx, Vy, rolling_speed in np.vstack([np.linspace(a, b, 200) for a, b in pairwise(knots)]):
        tire.step(hub__velocity__x=Vx, hub__velocity__y=Vy, hub__spin=rolling_speed / 0.305)
        power = tire["force.x"] * (Vx - tire["rolling_speed"]) + tire["force.y"] * Vy
        work.append(work[-1] + 0.001 * power)
    assert max(work) <= 0.0
    assert np.max(work - np.minimum.accumulate(work)) < 80.0


def test_a_spinning_car_with_locked_wheels_keeps_its_course():
    """Friction that differs by a tenth between the tire's two directions, and load transfer, bend it a little."""
    steering = [[0.5, 0], [0.7, "120 deg"], [1.2, "120 deg"], [1.5, "-120 deg"]]
    driver = {"pedal": [[1.7, 0], [1.8, 1]], "steering": steering}
    run = simulate({"road.roughness": "none", "initial.speed": 30, "components.abs.model": "none", "driver": driver})
    velocity = np.diff(run["chassis.position.x"] + 1j * run["chassis.position.y"]) / np.diff(run["time"])
    course = np.degrees(np.angle(velocity[(run["time"][1:] > 2.2) & (np.abs(velocity) > 5.0)]))
    assert np.ptp(run["chassis.yaw"]) > 0.5 * math.pi
    assert np.ptp(course) < 3.0
