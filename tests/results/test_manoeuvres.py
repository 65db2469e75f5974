"""The evaluation of manoeuvres, on signals made from closed forms."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import cumulative_trapezoid
from scipy.signal import lsim

from fmu_components.core.errors import InputError
from fmu_components.structure.arrays import one_thread
from orchestrator.composition.ideal_line import ideal_line
from orchestrator.evaluation.diagrams import Diagram, line, read_diagrams, write_diagrams
from orchestrator.evaluation.manoeuvres import MANOEUVRES
from orchestrator.evaluation.sections import assess
from orchestrator.reports.diagram_figures import overlaid
from orchestrator.reports.report import plots_named
from orchestrator.scenario.loading import Scenario, load_scenario

TIME = np.arange(3001) * 0.01
ZERO = 0.0 * TIME
WHEELBASE = 2.5
COURSE = load_scenario("lane_change").spec


def made(**given):
    """Straight running, but for the chassis's signals that are given. A double underscore is a dot."""
    still = dict.fromkeys((name for each in MANOEUVRES.values() for name in each.needs), ZERO)
    signals = still | {"time": TIME, "chassis.speed": 20.0 + ZERO, "chassis.velocity.x": 20.0 + ZERO}
    for corner, x in (("f", 1.0), ("r", 1.0 - WHEELBASE)):
        signals |= {f"chassis.wheel.{corner}.hub.spin": ZERO, f"chassis.wheel.{corner}.hub.position.x": x + ZERO}
    return signals | {f"chassis.{name.replace('__', '.')}": values for name, values in given.items()}


def evaluated(name, signals):
    spec = COURSE.model_copy(update={"manoeuvre": COURSE.manoeuvre.model_copy(update={"name": name})})
    sections, _, notes = assess(signals, Scenario("made", spec))
    json.dumps(sections, allow_nan=False)
    return sections["handling"].get(name), notes


@settings(max_examples=10)
@given(st.floats(-0.002, 0.006), st.floats(10, 25), st.floats(40, 200), st.sampled_from([1, -1]))
def test_the_circle_gives_the_gradients_though_the_driver_wanders(understeer, ratio, radius, side):
    """Oracle: the steady single-track law, δ = i (L κ + K a)."""
    curvature, lateral = side / radius * (1 + 0.03 * np.sin(0.7 * TIME)), side * (0.3 + 0.25 * TIME)
    speed, angle = np.sqrt(lateral / curvature), ratio * (WHEELBASE * curvature + understeer * lateral)
    yaw_rate = speed * curvature * np.cos(roll := 0.008 * lateral)
    found, _ = evaluated("constant_radius", made(speed=speed, yaw_rate=yaw_rate, steering__angle=angle, roll=roll))
    assert found["understeer_gradient"] == pytest.approx(understeer, abs=1e-8)
    assert found["understeer_gradient_high"] == pytest.approx(understeer, abs=1e-8)
    assert (found["steering_ratio"], found["roll_gradient"]) == pytest.approx((ratio, 0.008))
    assert found["radius"] == pytest.approx(radius, rel=0.01)


def test_the_sweep_finds_the_response_of_known_filters():
    """Oracle: a second-order system of 1.2 Hz and damping 0.4, and a first-order one of 0.8 Hz."""
    angle = 0.2 * np.sin(np.pi * 4 * TIME**2 / 25) * np.clip(25 - TIME, 0, 1)
    omega, zeta = 2 * np.pi * 1.2, 0.4
    yaw = lsim(([0.3 * omega**2], [1, 2 * zeta * omega, omega**2]), angle, TIME)[1]
    lateral = lsim(([9.0], [1 / (2 * np.pi * 0.8), 1]), angle, TIME)[1]
    found, notes = evaluated(
        "sine_sweep", made(steering__angle=angle, yaw_rate=yaw, acceleration__y=lateral, roll=0.01 + 0.07 * angle)
    )
    slow, fast = (0.3 / (1 - (f / 1.2) ** 2 + 2j * zeta * f / 1.2) for f in (0.2, 1.0))
    expected = {
        "yaw_gain": abs(slow),
        "yaw_phase": np.angle(fast),
        "yaw_peak_frequency": 1.2 * np.sqrt(1 - 2 * zeta**2),
        "yaw_peak_ratio": 0.3 / (2 * zeta * np.sqrt(1 - zeta**2)) / abs(slow),
        "yaw_lag_frequency": 1.2 * (np.sqrt(1 + zeta**2) - zeta),
        "lateral_bandwidth": np.sqrt(0.8**2 + 2 * 0.2**2),
        "lateral_phase": -np.arctan(1 / 0.8),
        "roll_gain": 0.07,
    }
    assert {key: found[key] for key in expected} == pytest.approx(expected, rel=0.01)
    assert notes == []


@pytest.mark.parametrize("side", [1, -1])
def test_the_weave_measures_ellipses(side):
    """Oracle: against X sin(t), Y sin(t + p) has a height of 2 Y sin(p) at 0, and a gradient there of Y cos(p) / X."""
    angle, torque, lateral, yaw = (
        side * size * np.sin(0.4 * np.pi * TIME + phase)
        for size, phase in ((0.2, 0), (3, 0.15), (2, -0.25), (0.07, -0.1))
    )
    signals = made(steering__angle=angle, steering__torque=torque, acceleration__y=lateral, yaw_rate=yaw)
    expected = {
        "lateral_acceleration_max": 2,
        "steering_stiffness": 3 * np.cos(0.15) / 0.2,
        "steering_friction": 6 * np.sin(0.15),
        "angle_hysteresis": 0.4 * np.sin(0.15),
        "yaw_gain": 0.07 * np.cos(0.1) / 0.2,
        "yaw_delay": 0.1 / (0.4 * np.pi),
        "steering_sensitivity": 2 * np.cos(0.25) / 0.2,
        "angle_deadband": 0.4 * np.sin(0.25),
        "torque_deadband": 6 * np.sin(0.4),
        "lateral_deadband": 4 * np.sin(0.4),
        "torque_gradient": 3 * np.cos(0.4) / 2,
        "torque_gradient_off_centre": 3 * np.cos(np.pi / 6 + 0.4) / (2 * np.cos(np.pi / 6)),
        "torque_off_centre": 3 * np.sin(np.pi / 6 + 0.4),
    }
    assert evaluated("weave", signals)[0] == pytest.approx(expected, rel=0.01)


def test_the_gust_is_measured_from_the_course_before_it():
    """Oracle: a steady 0.5 m/s² across a course of 0.3 rad gives 1 m in 2 s."""
    push = -0.5 * (TIME > 3.0)
    aside = cumulative_trapezoid(cumulative_trapezoid(push, TIME, initial=0), TIME, initial=0)
    place = (20 * TIME + 1j * aside) * np.exp(0.3j)
    signals = made(position__x=place.real, position__y=place.imag, yaw=0.3 + ZERO, aero__force__y=1000 * push)
    found, _ = evaluated("crosswind", signals)
    assert (found["lateral_deviation"], found["side_force_peak"]) == pytest.approx((-1, -500), rel=0.01)


def test_the_clearance_is_that_of_the_bodys_worst_corner():
    """Oracle: crabbing along the lanes' middles, the rear corners stand out most: 2.5 m behind the mass centre."""
    x, lanes = 7 * TIME, COURSE.manoeuvre.lanes
    y = np.interp(x, [55, 65, 108, 117], [0, lanes[1].centre, lanes[1].centre, lanes[2].centre])
    found, notes = evaluated("lane_change", made(position__x=x, position__y=y, yaw=0.1 + ZERO))
    assert found["clearance"] == pytest.approx(0.5 * (1.1 * 1.8 + 0.25) - 0.9 * np.cos(0.1) - 2.5 * np.sin(0.1))
    assert notes == ["the body crossed the cones of lane 1 by 30 mm"]
    found, notes = evaluated("lane_change", made(position__x=2 * TIME))
    assert (found["clearance"], notes) == (None, ["the vehicle did not get through the last lane"])


def test_the_ideal_line_keeps_the_body_in_the_lanes():
    with one_thread():
        stations, offsets = np.transpose(ideal_line(COURSE.manoeuvre.lanes, 1.8))
    for lane in COURSE.manoeuvre.lanes:
        beside = np.interp(np.linspace(lane.start, lane.end), stations, offsets)
        assert np.abs(beside - lane.centre).max() < 0.25 * (lane.width - 1.8)


@pytest.mark.parametrize("name", MANOEUVRES)
def test_a_run_that_is_not_the_manoeuvre_gets_a_note(name):
    standing = made(speed=ZERO)
    for signals in (standing, {"time": TIME}, *({key: row[:n] for key, row in standing.items()} for n in (1, 2))):
        found, (note,) = evaluated(name, signals)
        assert found is None
        assert note.startswith(f"there are no metrics of {name}: ")
    assert plots_named(MANOEUVRES[name].plots)


@pytest.mark.parametrize(
    ("scenario", "assignment", "cause"),
    [
        ("step_steer", "manoeuvre=slalom", "constant_radius"),
        ("step_steer", "manoeuvre=lane_change", "needs `lanes`"),
        ("lane_change", "manoeuvre.lanes=[{start: 9, length: 9, width: 3}, {start: 9, length: 9, width: 3}]", "after"),
    ],
)
def test_a_bad_manoeuvre_is_refused(scenario, assignment, cause):
    with pytest.raises(InputError, match=cause):
        load_scenario(scenario, [assignment])


def test_diagrams_are_kept_and_overlaid_and_damage_is_named(tmp_path):
    diagram = Diagram(title="Gain", unit="1/s", against="Hz", lines=[line("yaw", [1, 2, 3], [4, np.nan, 6])])
    write_diagrams(tmp_path, [diagram])
    (figure,) = overlaid({"<b>": read_diagrams(tmp_path), "other": [diagram]})
    assert [(each["name"], each["y"]) for each in figure["data"]] == [("&lt;b&gt;", [4, 6]), ("other", [4, 6])]
    (path := tmp_path / "diagrams.json").write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match="damaged"):
        read_diagrams(tmp_path)
