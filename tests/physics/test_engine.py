"""The multibody engine, run as plain Python on small mechanisms."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rigs import G, dense_matrix, oscillation
from scipy.spatial.transform import Rotation
from scipy.special import ellipj, ellipk

from fmu_components.core.vectors import X_AXIS, ZERO, Vec3
from fmu_components.multibody import engine
from fmu_components.multibody.blocks import Mat6, Vec6, join
from fmu_components.multibody.bodies import Weights, displace, generalized_alpha, world_inertia
from fmu_components.multibody.builder import Builder
from fmu_components.multibody.description import BushingSpec, Parts
from fmu_components.multibody.ordering import Pattern
from fmu_components.multibody.rotors import Rotor, RotorData
from fmu_components.multibody.scope import Scope
from fmu_components.multibody.sparse import solve
from fmu_components.reading.document import parse
from fmu_components.reading.schema import validated

STIFF = BushingSpec.model_construct(stiffness=(1e9,) * 3, angular_stiffness=(1e8,) * 3, damping_time=1e-4)
SOFT = BushingSpec.model_construct(stiffness=(1e4,) * 3, angular_stiffness=(1e3,) * 3, damping_time=0.01)


def mechanism(text, gravity=0.0, rotor_inertia=None, constraint=STIFF):
    builder = Builder(Vec3(0.0, 0.0, -gravity), 0.6)
    builder.constraint = constraint
    scopes = [Scope(validated(Parts, parse(text, "test")))]
    builder.add_bodies(scopes)
    builder.add_connections(scopes)
    if rotor_inertia:
        builder.data.rotors.append(RotorData(carrier=1, axis=X_AXIS, inertia=rotor_inertia))
        builder.state.rotors.append(Rotor())
    return builder.finish()


def history(data, state, dt, seconds, read):
    values = []
    for _ in range(round(seconds / dt)):
        engine.predict(data, state, scheme := generalized_alpha(data.spectral_radius, dt))
        assert engine.correct(data, state, scheme) == 0
        values.append(read())
    return np.array(values)


def momentum(state):
    total = np.zeros(6)
    for body in state.bodies[1:]:
        linear = body.mass * np.array(body.velocity[:3])
        total += [*linear, *(np.cross(body.position, linear) + np.array(world_inertia(body)) @ body.velocity[3:])]
    return total


@given(st.integers(2, 12), st.integers(0, 10**6))
def test_the_block_solver_agrees_with_lapack(rows, seed):
    random = np.random.default_rng(seed)
    edges = [tuple(map(int, random.choice(rows, 2, replace=False))) for _ in range(2 * rows)]
    matrix = np.eye(6 * rows).reshape(rows, 6, rows, 6)
    for edge in edges:
        jacobian = np.zeros((3, rows, 6))
        jacobian[:, edge] = random.standard_normal((3, 2, 6))
        matrix += 1e3 * np.einsum("kai,kbj->aibj", jacobian, jacobian)
    pattern, rhs = Pattern(rows, edges), random.standard_normal((rows, 6))
    system = pattern.system()
    for a, b in [*edges, *zip(range(rows), range(rows))]:
        pair = pattern.pair(a, b)
        block = matrix[b, :, a] if pair.flipped else matrix[a, :, b]
        system.blocks[pair.block] = Mat6(*(Vec6(*row) for row in block.tolist()))
    system.rhs = [Vec6(*row) for row in rhs.tolist()]
    solve(pattern.levels, system)
    expected = np.linalg.solve(matrix.reshape(6 * rows, -1)[6:, 6:], rhs[1:].ravel())
    assert np.ravel(system.rhs[1:]) == pytest.approx(expected, abs=1e-9)


def test_a_pendulum_converges_to_the_elliptic_solution_at_second_order():
    """Released level, with the start's acceleration given, so that the start adds no error of its own."""

    def error(dt):
        data, state = mechanism(
            """
            bodies: {bar: {mass: 1, centre: [1, 0, 0], inertia: [0.01, 0.1, 0.1]}}
            joints: {hinge: {type: revolute, bodies: [ground, bar], at: [0, 0, 0], axis: [0, 1, 0]}}
            """,
            G,
        )
        bar = state.bodies[1]
        bar.acceleration = bar.filtered = Vec6(0.0, 0.0, -G / 1.1, 0.0, G / 1.1, 0.0)
        x = history(data, state, dt, 1.0, lambda: bar.position.x)[-1]
        angle = 2 * math.asin(math.sqrt(0.5) * ellipj(ellipk(0.5) - math.sqrt(G / 1.1), 0.5)[0])
        return abs(x - math.sin(angle))

    coarse, fine = error(0.004), error(0.002)
    assert fine < 1e-5
    assert coarse / fine == pytest.approx(4, rel=0.15)


def test_a_50_hz_mode_keeps_its_frequency_and_gains_little_damping():
    data, state = mechanism(
        f"""
        bushings: {{spring: {{stiffness: [{(math.tau * 50) ** 2}, 0, 0], damping_time: 0}}}}
        bodies: {{mass: {{mass: 1, centre: [0, 0, 0], inertia: [1, 1, 1]}}}}
        joints: {{mount: {{bodies: [ground, mass], at: [0, 0, 0], bushing: spring}}}}
        """
    )
    state.bodies[1].velocity = join(X_AXIS, ZERO)
    x = history(data, state, 0.001, 0.3, lambda: state.bodies[1].position.x)
    frequency, damping = oscillation(x[30:], 0.001)
    assert frequency == pytest.approx(50, rel=0.02)
    assert 0 <= damping < 0.005


TUMBLER = """
bushings: {rubber: {stiffness: [2e3, 4e3, 1e3], angular_stiffness: [30, 50, 20], doubles_at: [0.1, 0.1, 0.2]}}
bodies:
  a: {mass: 3, centre: [0, 0, 0], inertia: [0.2, 0.3, 0.4], products: [0.02, 0.01, -0.03]}
  b: {mass: 2, centre: [0.6, 0.2, 0], inertia: [0.1, 0.15, 0.2]}
  c: {mass: 1, rod: [[0.1, 0.5, 0.3], [0.5, 0.6, -0.2]], radius: 0.1}
joints:
  ab: {type: revolute, bodies: [a, b], at: [0.3, 0, 0.1], axis: [1, 2, 3]}
  bc: {bodies: [b, c], at: [0.5, 0.6, -0.2], axis: [1, 0, 1], bushing: rubber}
springs:
  ac: {bodies: [a, c], points: [[0, 0.1, 0], [0.1, 0.5, 0.3]], rate: 500, damping: 3}
"""


def test_a_free_tumbling_assembly_keeps_its_momentum():
    data, state = mechanism(TUMBLER)
    spin = np.array([3.0, -2.0, 4.0])
    for body in state.bodies[1:]:
        body.velocity = Vec6(*np.cross(spin, body.position).tolist(), *spin.tolist())
    before = momentum(state)
    after = history(data, state, 0.001, 1.0, lambda: momentum(state))[-1]
    assert after[:3] == pytest.approx(before[:3], abs=1e-9)
    assert after[3:] == pytest.approx(before[3:], abs=1e-3 * np.linalg.norm(before[3:]))


def tumbler_at(seed, size):
    """At a random position, with a hinge that is soft enough for finite differences."""
    data, state = mechanism(TUMBLER, constraint=SOFT)
    random = np.random.default_rng(seed)
    for body in state.bodies[1:]:
        displace(body, Vec6(*(size * random.uniform(-1, 1, 6)).tolist()))
    return data, state, random


def element_loads(data, state):
    for body in state.bodies:
        body.mass, body.inertia = 0.0, 0.0 * body.inertia
    engine.assemble(data, state, Weights(0.0, 0.0, 0.0))
    return np.ravel(state.system.rhs[1:])


def differences(loads):
    return np.array([(loads(-1e-6 * unit) - loads(1e-6 * unit)) / 2e-6 for unit in np.eye(18).reshape(18, 3, 6)]).T


@settings(max_examples=10)
@given(st.integers(0, 10**6))
def test_the_damping_tangent_matches_finite_differences_at_random_states(seed):
    data, state, random = tumbler_at(seed, 0.4)
    velocities = random.uniform(-2, 2, (3, 6))

    def loads(change):
        for body, velocity in zip(state.bodies[1:], (velocities + change).tolist()):
            body.velocity = Vec6(*velocity)
        return element_loads(data, state)

    assert dense_matrix(data, state, Weights(0.0, 1.0, 0.0)) == pytest.approx(differences(loads), abs=1e-3)


@settings(max_examples=10)
@given(st.integers(0, 10**6))
def test_the_stiffness_tangent_matches_finite_differences_at_random_states(seed):
    """The tangent is Jᵀ k J by design, without the geometric part. So the oracle is built from finite differences of
    deflections that SciPy's rotations give, and from the bushing law's own slope."""
    data, state, _ = tumbler_at(seed, 0.4)

    def deflections(change):
        turns = [Rotation.from_rotvec(c[3:]) * Rotation.from_matrix(b.R) for b, c in zip(state.bodies[1:], change)]

        def point(body, arm):
            return np.array(state.bodies[body].position) + change[body - 1, :3] + turns[body - 1].apply(arm)

        def gap(ends):
            return point(ends.bodies.b, ends.arm_b) - point(ends.bodies.a, ends.arm_a)

        found = []
        for joint in data.joints:
            a, b = (
                turns[i - 1] * Rotation.from_matrix(joint.axes).inv()
                for i in (joint.ends.bodies.a, joint.ends.bodies.b)
            )
            found += [*a.inv().apply(gap(joint.ends)), *(a.inv() * b).as_euler("XYZ")]
        return np.array([*found, np.linalg.norm(gap(data.lines[0].ends))])

    jacobian, now = differences(deflections), deflections(np.zeros((3, 6)))
    slopes = [
        np.r_[
            np.array(joint.stiffness) * (1 + 3 * (now[6 * i : 6 * i + 3] * joint.progression) ** 2),
            own.angular_stiffness,
        ]
        for i, (joint, own) in enumerate(zip(data.joints, state.joints))
    ]
    expected = jacobian.T @ np.diag(np.r_[*slopes, 500]) @ jacobian
    assert dense_matrix(data, state, Weights(0.0, 0.0, 1.0)) == pytest.approx(expected, abs=1e-2)


def test_the_stiffness_tangent_is_the_whole_derivative_where_nothing_is_loaded():
    def loads(change):
        data, state, _ = tumbler_at(0, 0.0)
        for body, motion in zip(state.bodies[1:], change.tolist()):
            displace(body, Vec6(*motion))
        return element_loads(data, state)

    data, state, _ = tumbler_at(0, 0.0)
    assert dense_matrix(data, state, Weights(0.0, 0.0, 1.0)) == pytest.approx(differences(loads), abs=1e-2)


def test_a_spinning_top_precesses_at_the_textbook_rate():
    """Oracle: with its axis level, a top precesses steadily at m g l / (I spin)."""
    text = """
    bodies: {top: {mass: 2, centre: [0.2, 0, 0], inertia: [0.05, 0.03, 0.03]}}
    joints: {pivot: {type: spherical, bodies: [ground, top], at: [0, 0, 0]}}
    """
    data, state = mechanism(text, G, rotor_inertia=0.04)
    top, rate = state.bodies[1], 2 * G * 0.2 / (0.04 * 100)
    state.rotors[0].spin, top.velocity = 100.0, Vec6(0.0, 0.2 * rate, 0.0, 0.0, 0.0, rate)
    x, y, z = history(data, state, 0.001, 1.0, lambda: top.position)[-1]
    assert math.atan2(y, x) == pytest.approx(rate, rel=1e-3)
    assert abs(z) < 1e-4


def braked_rotor(carrier_joint):
    text = f"bodies: {{carrier: {{mass: 9, centre: [0, 0, 0], inertia: [3, 2, 2]}}}}\njoints: {carrier_joint}"
    data, state = mechanism(text, rotor_inertia=1.0)
    state.rotors[0].spin, state.rotors[0].capacity = 30.0, 100.0
    return data, state, state.rotors[0]


def test_a_brake_stops_holds_and_never_reverses_its_rotor():
    """Oracle: the stop takes I spin / torque = 0.3 s."""
    data, state, rotor = braked_rotor("{clamp: {type: fixed, bodies: [ground, carrier], at: [0, 0, 0]}}")
    spins = history(data, state, 0.001, 0.4, lambda: rotor.spin)
    assert np.argmax(spins == 0) == pytest.approx(300, abs=1.5)
    assert spins.min() == 0
    rotor.drive = -70.0  # the clamp rings, so the brake sees up to 4/3 of a sudden torque
    assert not history(data, state, 0.001, 0.1, lambda: rotor.spin).any()
    rotor.drive = -150.0
    assert history(data, state, 0.001, 0.2, lambda: rotor.spin)[-1] == pytest.approx(-10, rel=0.01)


@pytest.mark.parametrize("stiffness", [3e4, 3e5])
def test_a_brake_at_its_limit_does_not_set_a_light_carrier_ringing(stiffness):
    """Oracle: friction gives no energy, so the carrier twists about as far as the brake's capacity takes it."""
    text = f"""
    bushings: {{hub: {{angular_stiffness: [{stiffness}, 1e6, 1e6], stiffness: [1e8, 1e8, 1e8], damping_time: 0.02 ms}}}}
    bodies: {{carrier: {{mass: 9, centre: [0, 0, 0], inertia: [0.501, 0.4, 0.4]}}}}
    joints: {{hub: {{bodies: [ground, carrier], at: [0, 0, 0], bushing: hub}}}}
    """
    (data, state), twists = mechanism(text, rotor_inertia=0.5), []
    rotor = state.rotors[0]
    for time in (0.001 * np.arange(400)).tolist():
        rotor.capacity, rotor.drive = 1250 + 150 * float(np.sin(25 * time)), min(2e4 * time, 1200) - 30 * rotor.spin
        twists += [*history(data, state, 0.001, 0.001, lambda: (2 * state.bodies[1].orientation.x, rotor.spin))]
    assert np.abs(twists)[:, 0].max() < 1.3 * 1400 / stiffness
    assert np.abs(twists)[:, 1].max() > 1


def test_a_brake_shares_the_rotors_momentum_with_a_free_carrier():
    data, state, rotor = braked_rotor("{}")
    history(data, state, 0.001, 0.4, lambda: 0)
    assert rotor.spin == 0
    assert state.bodies[1].velocity.u == pytest.approx(30 * 1 / 3, rel=0.005)
