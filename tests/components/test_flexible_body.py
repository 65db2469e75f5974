import numpy as np
import pytest
import scipy.linalg
from scipy import sparse

from fmu_components.chassis.prepare import ChassisAssembly
from fmu_components.core.component import Prepared
from fmu_components.core.errors import InputError
from fmu_components.core.vectors import Vec3
from fmu_components.flexible_body.component import BodyData, BodyMode, FlexibleBody, Point
from fmu_components.flexible_body.groups import grouped
from fmu_components.flexible_body.prepare import prepare_body
from fmu_components.reading.document import load, parse
from fmu_components.reading.schema import validated
from fmu_components.reading.shipped import BODY
from fmu_components.structure.arrays import rigid_motion
from fmu_components.structure.craig_bampton import FreeStructure
from fmu_components.structure.description import FrameSpec
from fmu_components.structure.frame import frame_of
from fmu_components.structure.frame_reduction import matrices_of, reduce_frame
from fmu_components.structure.modes import orthogonal_modes
from fmu_components.structure.source import read_source
from orchestrator.scenario.loading import load_scenario

FRAME = BODY.find("sedan_frame")
SEDAN = load_scenario("abs_braking").spec.vehicle
STRUCTURE = ChassisAssembly(SEDAN).body_structure(SEDAN.bodies["body"].flexible)


@pytest.fixture(scope="module")
def frame():
    return frame_of(validated(FrameSpec, load(FRAME, BODY)))


@pytest.fixture(scope="module")
def full_modes(frame):
    K, M, _ = matrices_of(frame)
    squares, shapes = scipy.linalg.eigh(K.toarray(), M.toarray(), subset_by_index=(6, 25))
    return np.sqrt(squares) / (2 * np.pi), shapes


def test_a_reduced_free_beam_has_the_textbook_frequencies():
    """Oracle: free-free bending (βL = 4.730, 7.853), torsion and extension of a slender tube, set askew."""
    text = """
    elements_per_beam: 50
    dynamic_modes: 290
    nodes: {a: [0, 0, 0], b: [24, 0, 18]}
    sections: {tube: {width: 0.05, height: 0.1, wall: 0.002}}
    beams: [{section: tube, nodes: [a, b]}]
    """
    ours = orthogonal_modes(
        reduce_frame(frame_of(validated(FrameSpec, parse(text, "test"))), [0, 1], {}, "")
    ).frequencies
    area, moments = (
        0.05 * 0.1 - 0.046 * 0.096,
        np.array([0.1 * 0.05**3 - 0.096 * 0.046**3, 5e-5 - 0.046 * 0.096**3]) / 12,
    )
    bending = np.outer(np.square([4.73004, 7.85320]), np.sqrt(210e9 * moments / (7850 * area))).ravel() / (
        2 * np.pi * 900
    )
    bredt = 4 * (0.048 * 0.098) ** 2 * 0.002 / (2 * (0.048 + 0.098))
    torsion, extension = np.sqrt(210e9 / 2.6 * bredt / (7850 * moments.sum())) / 60, np.sqrt(210e9 / 7850) / 60
    assert ours[0] == pytest.approx(bending.min(), rel=1e-4)
    for expected in (*bending, torsion, extension):
        assert np.abs(ours / expected - 1).min() < 1e-3


STIFF_ON_SOFT = """
nodes: {a: [0, 0, 0], b: [1, 0, 0], c: [2, 0.3, 0], d: [3, 0, 0.4]}
sections: {stiff: {width: 0.2, height: 0.3}, soft: {width: SIZE, height: SIZE}}
beams: [{section: stiff, nodes: [a, b]}, {section: soft, nodes: [b, c]}, {section: stiff, nodes: [c, d]}]
"""


@pytest.mark.parametrize("size", ["20 mm", "1 mm"])
def test_the_constraint_modes_are_those_of_the_partitioned_stiffness(size):
    """Oracle: Guyan's -K_ii⁻¹ K_ib, which is well conditioned even if stiff beams hang on a wire."""
    frame = frame_of(validated(FrameSpec, parse(STIFF_ON_SOFT.replace("SIZE", size), "test")))
    K, M, _ = matrices_of(frame)
    selection = sparse.eye_array(K.shape[0], format="csr")[:24]
    basis = FreeStructure(K, M, np.vstack(rigid_motion(frame.nodes)), np.arange(24)).basis(selection, 0)
    assert basis[:24] == pytest.approx(np.eye(24), abs=1e-9)
    assert basis[24:] == pytest.approx(-np.linalg.solve(K[24:, 24:].toarray(), K[24:, :24].toarray()), abs=1e-9)


def test_a_frame_that_is_all_but_a_mechanism_is_refused(tmp_path):
    (path := tmp_path / "frame.yaml").write_text(STIFF_ON_SOFT.replace("SIZE", "0.1 mm"))
    with pytest.raises(InputError, match=r"frame\.yaml:2: .* is a mechanism"):
        read_source(path).reduced([0], [])


def test_the_reduced_body_keeps_the_full_models_frequencies(full_modes):
    reduced = prepare_body(STRUCTURE, ChassisAssembly(SEDAN).attachment_points).data.angular_frequencies
    assert np.array(reduced[:20]) / (2 * np.pi) == pytest.approx(full_modes[0], rel=0.005)


def test_first_torsion_and_bending_lie_between_25_and_50_hz(frame, full_modes):
    frequencies, shapes = full_modes
    x, y, _ = frame.nodes.T
    lifts = shapes.T.reshape(len(frequencies), -1, 6)[:4, :, 2]
    assert frequencies[0] > 25
    for pattern in ((x + 1.5) * y, (x + 1.5) ** 2):
        likeness = [abs(np.corrcoef(lift, pattern)[0, 1]) for lift in lifts]
        assert max(likeness) > 0.6
        assert frequencies[np.argmax(likeness)] < 50


def test_the_frame_has_the_rigid_bodys_mass_properties(frame):
    rigid = np.tile(np.eye(6), (len(frame.nodes), 1, 1))
    body = SEDAN.bodies["body"]
    rigid[:, :3, 3:] = np.cross(np.eye(3), (frame.nodes - body.centre)[:, None]).transpose(0, 2, 1)
    rigid = rigid.reshape(-1, 6)
    expected = np.diag([*[body.mass] * 3, *body.inertia])
    expected[3, 5] = expected[5, 3] = -body.products[1]
    K, M, _ = matrices_of(frame)
    assert rigid.T @ M @ rigid == pytest.approx(expected, abs=1.0)
    assert np.abs(K @ rigid).max() < 1e-3


def one_mode(rig):
    data = BodyData(angular_frequencies=[200.0], shapes=grouped([[Vec3(0.0, 0.0, 0.1)]]))
    return rig(
        Prepared(FlexibleBody(mode=[BodyMode()], attachment=[Point("a")]), data), attachment__a__load__force__z=500
    )


def test_a_mode_answers_a_force_step_like_a_damped_oscillator(rig):
    body, dt, zeta = one_mode(rig), 1e-4, 0.03
    body.step(400, dt, attachment__a__load__force__z=1500)
    time, damped = 399.5 * dt, 200 * np.sqrt(1 - zeta**2)  # the force ramps up over the first step
    shape = 1 - np.exp(-zeta * 200 * time) * (np.cos(damped * time) + zeta * 200 / damped * np.sin(damped * time))
    assert body["attachment.a.motion.deflection.z"] == pytest.approx(0.1**2 * 1000 / 200**2 * shape, rel=1e-3)


@pytest.mark.parametrize(("points", "modes"), [(3, 2), (4, 8), (5, 7)])
def test_any_number_of_points_and_modes_settles_to_the_static_deflection(rig, points, modes):
    random = np.random.default_rng(points)
    shapes, omega = random.uniform(-0.1, 0.1, (points, modes, 3)), random.uniform(200, 400, modes)
    forces, names = random.uniform(-1000, 1000, (points, 3)), "abcde"[:points]
    data = BodyData(angular_frequencies=omega.tolist(), shapes=grouped([[Vec3(*v) for v in row] for row in shapes]))
    body = FlexibleBody(mode=[BodyMode() for _ in omega], attachment=[Point(name) for name in names])
    body = rig(Prepared(body, data), damping_ratio=0.7)
    keys = [f"attachment__{name}__load__force__{axis}" for name in names for axis in "xyz"]
    body.step(300, **dict(zip(keys, forces.ravel())))
    deflections = [body[f"attachment.{name}.motion.deflection.{axis}"] for name in names for axis in "xyz"]
    expected = np.einsum("pmi,qmj,qj,m->pi", shapes, shapes, forces, omega**-2)
    assert deflections == pytest.approx(expected.ravel(), rel=1e-9)


def test_the_port_predicts_the_next_deflection_exactly(rig):
    body = one_mode(rig)
    for force in np.random.default_rng(0).uniform(-2000, 2000, 20):
        now, free, mobility = (
            body[f"attachment.a.motion.{name}"] for name in ("deflection.z", "free_velocity.z", "mobility.zz")
        )
        body.step(attachment__a__load__force__z=500 + force)
        assert body["attachment.a.motion.deflection.z"] == pytest.approx(now + 0.001 * (free + mobility * force))


def test_an_attachment_far_from_the_frame_is_refused():
    with pytest.raises(InputError, match=r"sedan.yaml:\d+: the vehicle's attachment 'hitch' is 1.\d+ m from"):
        prepare_body(STRUCTURE, {"hitch": Vec3(-5.0, 0.0, 0.5)})
