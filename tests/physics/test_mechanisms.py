"""Users' mechanisms, run as FMUs, against closed forms."""

import json

import numpy as np
import pytest
from rigs import G, jounce, mechanism_file, mechanism_signals, oscillation, simulate
from scipy.optimize import brentq

import orchestrator

BAR = "bodies: {bar: {mass: 2, centre: [0.5, 0, 0], inertia: [0.01, 0.2, 0.2]}}"
HINGE = "joints: {hinge: {type: revolute, bodies: [ground, bar], at: [0, 0, 0], axis: [0, 1, 0]}}"
SLIDER = """
    gravity: [0, 0, 0]
    bodies: {block: {mass: 2, centre: [1, 0, 0]}}
    joints: {guide: {type: prismatic, bodies: [ground, block], at: [1, 0, 0], axis: [1, 0, 0]}}
"""


@pytest.fixture
def run(tmp_path):
    def run_text(*parts, **options):
        text = "\n".join(line.strip() for part in parts for line in part.splitlines())
        return mechanism_signals(mechanism_file(tmp_path, text, **options))

    return run_text


@pytest.mark.parametrize(
    ("kind", "free"),
    [
        ("spherical", "uvw"),
        ("revolute", "w"),
        ("prismatic", "z"),
        ("cylindrical", "zw"),
        ("universal", "uw"),
        ("fixed", ""),
    ],
)
def test_each_joint_frees_just_its_own_directions(run, kind, free):
    """Oracle: a unit load along a free direction gives t²/2 on a unit mass, and the joint takes it in any other."""
    signals = run(
        f"""
        gravity: [0, 0, 0]
        bodies: {{cube: {{mass: 1, centre: [0, 0, 0], inertia: [1, 1, 1]}}}}
        joints: {{joint: {{type: {kind}, bodies: [ground, cube], at: [0, 0, 0], x_axis: [1, 0, 0]}}}}
        forces: {{push: {{body: cube, direction: [1, 1, 1], value: {3**0.5}}}}}
        torques: {{twist: {{body: cube, direction: [1, 1, 1], value: {3**0.5}}}}}
        sensors: {{cube: {{body: cube}}}}
        """,
        duration=0.05,
    )
    rates = [signals[f"sensor.cube.{what}.{axis}"][-1] for what in ("velocity", "angular_velocity") for axis in "xyz"]
    loads = [signals[f"joint.joint.{what}.{axis}"][-1] for what in ("force", "moment") for axis in "xyz"]
    assert rates == pytest.approx([0.05 * (direction in free) for direction in "xyzuvw"], abs=1e-4)
    assert loads == pytest.approx([-1.0 * (direction not in free) for direction in "xyzuvw"], abs=0.01)


def test_a_hinges_force_follows_from_the_motion_from_the_first_row_on(run):
    """Oracle: a compound pendulum released level. With I = 0.7 about the hinge, it starts at m g (1 - m l² / I)."""
    signals = run(BAR, HINGE)
    angle, lift = signals["joint.hinge.angle"], signals["joint.hinge.force.z"]
    spin_squared, acceleration = 2 * G * np.sin(angle) / 0.7, G * np.cos(angle) / 0.7
    assert lift == pytest.approx(2 * G + spin_squared * np.sin(angle) - acceleration * np.cos(angle), abs=0.03)
    assert signals["energy.kinetic"] == pytest.approx(0.35 * spin_squared, abs=1e-3)


def test_a_prescribed_rotation_counts_on_past_full_turns_and_takes_the_torque_it_should(run):
    signals = run(
        BAR, HINGE, "rotations: {motor: {joint: hinge, rate: 120 rpm}}", "sensors: {tip: {body: bar, at: [1, 0, 0]}}"
    )
    angle = 4 * np.pi * signals["time"]
    assert signals["joint.hinge.angle"] == pytest.approx(angle, abs=1e-6)
    assert signals["joint.hinge.moment.y"][50:] == pytest.approx(-G * np.cos(angle[50:]), abs=0.01)
    assert signals["sensor.tip.acceleration.x"][50:] == pytest.approx(-((4 * np.pi) ** 2) * np.cos(angle[50:]), abs=0.1)


def test_a_prescribed_translation_from_a_table_and_a_sine(run):
    law = "{joint: guide, value: [[0, 0], [0.4, 200 mm], [0.6, 200 mm]], sines: [{amplitude: 0.01, frequency: 3}]}"
    signals = run(SLIDER, f"translations: {{drive: {law}}}")
    time = signals["time"]
    expected = np.interp(time, [0, 0.4], [0, 0.2]) + 0.01 * np.sin(6 * np.pi * time)
    assert signals["joint.guide.travel"] == pytest.approx(expected, abs=1e-4)
    assert signals["joint.guide.force.x"][-300:] == pytest.approx(
        -2 * (6 * np.pi) ** 2 * (expected[-300:] - 0.2), abs=0.01
    )


def test_a_spring_and_damper_from_tables_ring_like_the_linear_ones(run):
    tables = "curve: [[-1, -8e3], [1, 8e3]], damping_curve: [[-1, -20], [1, 20]]"
    spring = f"{{bodies: [ground, block], points: [[0, 0, 0], [1, 0, 0]], {tables}}}"
    signals = run(SLIDER, f"springs: {{spring: {spring}}}", "start: {sliding: {guide: 1}}")
    frequency, damping = oscillation(signals["joint.guide.travel"][20:], 0.001)
    zeta = 20 / (2 * np.sqrt(8e3 * 2))
    assert (frequency, damping) == pytest.approx((np.sqrt(4e3 * (1 - zeta**2)) / (2 * np.pi), zeta), rel=0.002)
    lost = np.trapezoid(20 * signals["joint.guide.speed"] ** 2, signals["time"])
    assert signals["energy.total"][0] - signals["energy.total"][-1] == pytest.approx(lost, rel=0.003)


def test_energy_is_kept_through_progressive_springs_and_bushings(run):
    signals = run(
        BAR,
        """
        bushings: {rubber: {stiffness: [3e3, 4e3, 5e3], angular_stiffness: [20, 30, 40],
                            doubles_at: [0.01, 0.02, 0.01], damping_time: 0}}
        joints: {mount: {bodies: [ground, bar], at: [0, 0, 0], axis: [1, 1, 3], bushing: rubber}}
        springs: {stop: {bodies: [ground, bar], points: [[1, 0.2, -1], [1, 0, 0]], rate: 50, preload: 5,
                         curve: [[0, 0], [0.05, 0], [0.1, 90]]}}
        """,
        step=1e-4,
    )
    assert signals["energy.elastic"].max() > 0.5
    assert np.abs(signals["energy.total"]).max() < 1e-4


def test_an_actuator_between_two_free_bodies_keeps_their_momentum(run):
    signals = run(
        """
        gravity: [0, 0, 0]
        bodies: {a: {mass: 1, centre: [0, 0, 0], inertia: [1, 1, 1]},
                 b: {mass: 3, centre: [1, 0, 0], inertia: [2, 2, 2]}}
        forces: {push: {body: b, reaction: a, at: [1, 0.3, 0], direction: [1, 0, 0], follows: true, rate: 6}}
        torques: {twist: {body: a, reaction: b, direction: [0, 0, 1], value: 2}}
        sensors: {a: {body: a}, b: {body: b}}
        """
    )
    linear, angular = 0, 0
    for name, mass, inertia in ("a", 1, 1), ("b", 3, 2):
        x, y, u, v = (signals[f"sensor.{name}.{what}.{axis}"][-1] for what in ("position", "velocity") for axis in "xy")
        linear += mass * complex(u, v)
        angular += mass * (x * v - y * u) + inertia * signals[f"sensor.{name}.angular_velocity.z"][-1]
    assert abs(complex(u, v)) > 0.8
    assert (abs(linear), angular) == pytest.approx((0, 0), abs=1e-4)


def test_static_equilibrium_of_a_bar_on_a_torsion_spring(run):
    """Oracle: the moment balance k θ = m g l cos θ."""
    signals = run(
        BAR,
        HINGE.replace("}}", ", bushing: coil}}"),
        "bushings: {coil: {angular_stiffness: [0, 0, 5]}}",
        "start: {equilibrium: true}",
    )
    assert signals["joint.hinge.angle"] == pytest.approx(brentq(lambda a: 5 * a - G * np.cos(a), 0, 2), abs=1e-6)
    assert signals["joint.hinge.force.z"] == pytest.approx(2 * G, abs=1e-3)


@pytest.mark.parametrize("kind", ["spherical", "revolute", "distance"])
@pytest.mark.parametrize(("count", "mass", "length"), [(4, 1, 1), (20, 1, 0.1), (12, 0.001, 0.01), (30, 500, 2)])
def test_a_level_chain_settles_to_hanging_straight_down(run, kind, count, mass, length):
    names, ends = ["ground", *(f"link{i}" for i in range(count))], [[i * length, 0, 0] for i in range(count + 1)]
    links = [(names[i + 1], names[i : i + 2], ends[i : i + 2]) for i in range(count)]
    if kind == "distance":
        parts = {
            "bodies": {name: {"mass": mass, "centre": points[1]} for name, _, points in links},
            "distances": {name: {"bodies": pair, "points": points} for name, pair, points in links},
        }
    else:
        parts = {
            "bodies": {name: {"mass": mass, "rod": points, "radius": length / 50} for name, _, points in links},
            "joints": {
                name: {"type": kind, "bodies": pair, "at": at, "axis": [0, 1, 0]} for name, pair, (at, _) in links
            },
        }
    parts |= {"sensors": {"tip": {"body": names[-1], "at": ends[-1]}}, "start": {"equilibrium": True}}
    signals = run(json.dumps(parts), duration=0.1)
    tip = [signals[f"sensor.tip.position.{axis}"][-1] / (count * length) for axis in "xyz"]
    assert tip == pytest.approx([0, 0, -1], abs=1e-5)


LOCKING = """
    gravity: [0, 0, 0]
    bodies: {crank: {mass: 1, rod: [[0, 0, 0], [0.3, 0, 0]]}, slider: {mass: 1, centre: [0.5, 0, 0]}}
    joints: {bearing: {type: revolute, bodies: [ground, crank], at: [0, 0, 0]},
             guide: {type: prismatic, bodies: [ground, slider], at: [0.5, 0, 0], axis: [1, 0, 0]}}
    distances: {rod: {bodies: [crank, slider], points: [[0.3, 0, 0], [0.5, 0, 0]]}}
"""


def test_a_mechanism_that_is_driven_into_a_lock_names_a_joint_when_it_gets_there(run):
    """Oracle: the rod stands square to the guide at asin(2/3) = 0.730 rad."""
    with pytest.raises(orchestrator.SimulationError, match=r"t = 0\.7[23]\d* s: (joint|distance) '\w+' has come apart"):
        run(LOCKING, "rotations: {motor: {joint: bearing, rate: 1}}")


def test_a_start_that_the_joints_cannot_reach_is_no_equilibrium(run):
    with pytest.raises(orchestrator.SimulationError, match=r"during initialization: .*(has come apart|no static equi)"):
        run(LOCKING, "rotations: {motor: {joint: bearing, value: 1}}", "start: {equilibrium: true}")


def test_a_radius_makes_a_solid_ball(run):
    ball = "bodies: {ball: {mass: 1, centre: [0, 0, 0], radius: 0.5}}"
    assert run(ball, "start: {angular_velocity: {ball: [0, 0, 1]}}")["energy.kinetic"][0] == pytest.approx(0.05)


def test_velocities_that_are_not_given_follow_from_the_joints():
    """Oracle: the values in the benchmark's definition."""
    result = simulate({"duration": 0.001, "mechanism.sensors.rod": {"body": "rod"}}, "slider_crank")
    found = [
        result[f"mechanism.sensor.rod.{what}.{axis}"][0] for what in ("velocity", "angular_velocity") for axis in "xyz"
    ]
    assert found == pytest.approx([0.12, -0.24, 0, 1.92, -0.96, 0.48], abs=1e-8)


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ([BAR.replace("0.2, 0.2", "0.2, 0.5")], "mine.yaml:4: body 'bar' has an impossible inertia"),
        ([BAR, HINGE.replace("bar]", "beam]")], "mine.yaml:5: there is no body 'beam' for 'hinge'"),
        (
            [BAR, HINGE.replace("at: [0, 0, 0]", "points: [[0, 0, 0], [0.002, 0, 0]]")],
            "violate joint 'hinge'.* 2 mm apart",
        ),
        (
            [BAR, "distances: {tie: {bodies: [ground, bar], points: [[0, 0, 1], [0, 0, 0]], length: 0.9}}"],
            "violate distance 'tie'",
        ),
        ([BAR, HINGE, "rotations: {motor: {joint: hinge, value: 1}}"], "violate joint 'hinge': its motion starts at 1"),
        ([BAR, HINGE, "start: {velocity: {bar: [1, 0, 0]}}"], "mine.yaml:6: .*conflict: .*joint 'hinge'"),
        ([BAR, HINGE.replace("revolute", "universal")], "universal joint 'hinge' needs an `x_axis`"),
        (["bodies: {a: {mass: 1, origin: a.p, centre: p, points: {p: [1, 0, 0]}}}"], "depends on its own points"),
        (["gravity: [0, 0, 0]"], "needs at least one body"),
        (["bodies: {a: {mass: 1, rod: [[0, 0, 0], [1, 0, 0]], products: [5, 5, 5]}}"], "`products` without `inertia`"),
        (
            [BAR, HINGE, "translations: {lift: {joint: hinge}}"],
            "'hinge' is a revolute joint, which cannot move that way",
        ),
        ([BAR, "torques: {motor: {body: ground, direction: [0, 0, 1]}}"], "would do nothing"),
        (
            [BAR, "springs: {s: {bodies: [ground, bar], points: [[0, 0, 1], [0, 0, 0]], free_length: 2}}"],
            "needs a `rate`",
        ),
    ],
    ids=range(13),
)
def test_a_bad_model_gets_a_message_naming_the_part(run, parts, message):
    with pytest.raises(orchestrator.InputError, match=message):
        run(*parts)


def test_a_model_without_equilibrium_names_the_body_that_falls(run):
    with pytest.raises(orchestrator.SimulationError, match="no static equilibrium: body 'loose' keeps moving"):
        run(BAR.replace("}}", "}, loose: {mass: 1, centre: [0, 1, 0]}}"), HINGE, "start: {equilibrium: true}")


def test_a_step_that_is_long_for_the_motion_is_pointed_out():
    assert "rad in one step" in simulate({"step": "10 ms", "duration": 2}, "double_four_bar").summary["notes"][0]


@pytest.mark.parametrize("name", ["flyball_governor", "planar_vehicle", "andrews_squeezer"])
def test_a_mechanisms_run_folder_has_a_report_and_runs_again(tmp_path, name):
    assert jounce("run", name, "--set", "duration=0.01", "--out", tmp_path).returncode == 0
    assert "Joint force" in (tmp_path / "report.html").read_text()
    again = orchestrator.run(tmp_path / "scenario.yaml")
    assert np.array_equal(again["mechanism.energy.total"], orchestrator.load(tmp_path)["mechanism.energy.total"])
