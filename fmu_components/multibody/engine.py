"""One time step of a mechanism, and one iteration towards its static equilibrium."""

import math

from fmu_components.core.declaration import Struct
from fmu_components.core.kernel import kernel
from fmu_components.core.vectors import IDENTITY, Vec3, along
from fmu_components.multibody.blocks import block_diagonal, dot6
from fmu_components.multibody.bodies import (
    Body,
    Weights,
    correct_body,
    displace,
    generalized_alpha,
    newton_euler,
    predict_body,
    step_weights,
)
from fmu_components.multibody.connections import (
    Joint,
    JointData,
    Line,
    LineData,
    add_load,
    correct_load,
    evaluate_joint,
    evaluate_line,
)
from fmu_components.multibody.rotors import Rotor, RotorData, add_rotor, correct_rotor, predict_rotor
from fmu_components.multibody.sparse import Pivot, System, clear, solve

_LARGEST_CORRECTION = 0.2
"""In m and rad. A step that corrects a body by more has left the range in which one linear solve is valid."""
_LARGEST_SETTLING_STEP = 0.1
_SETTLING = Weights(1.0, 0.0, 1.0)
"""Stiffness, with just enough mass (1/s²) to fix coordinates that nothing else holds."""
_PIN = 1e14


class MechanismData(Struct):
    gravity: Vec3
    spectral_radius: float
    joints: list[JointData]
    lines: list[LineData]
    rotors: list[RotorData]
    pivots: list[Pivot]


class Mechanism(Struct):
    bodies: list[Body]
    """The first is the ground."""
    joints: list[Joint]
    lines: list[Line]
    rotors: list[Rotor]
    system: System


@kernel
def assemble(m: MechanismData, d: Mechanism, weights: Weights) -> None:
    """The system matrix and the unbalanced loads at the present state."""
    system, bodies = d.system, d.bodies
    clear(system)
    for index, body in enumerate(bodies):
        system.blocks[index], system.rhs[index] = newton_euler(body, m.gravity, weights.mass)
    for joint_data, joint in zip(m.joints, d.joints):
        pair = joint_data.ends.bodies
        evaluate_joint(joint_data, joint, bodies[pair.a], bodies[pair.b], weights)
        add_load(pair, joint.load, system)
    for line_data, line in zip(m.lines, d.lines):
        pair = line_data.ends.bodies
        evaluate_line(line_data, line, bodies[pair.a], bodies[pair.b], weights)
        add_load(pair, line.load, system)
    for rotor_data, rotor in zip(m.rotors, d.rotors):
        add_rotor(rotor_data, rotor, bodies[rotor_data.carrier], weights, system)


@kernel
def _correct_loads(m: MechanismData, d: Mechanism) -> None:
    for joint_data, joint in zip(m.joints, d.joints):
        correct_load(joint_data.ends, joint.load, d.bodies[joint_data.ends.bodies.a], d.system.rhs)
    for line_data, line in zip(m.lines, d.lines):
        correct_load(line_data.ends, line.load, d.bodies[line_data.ends.bodies.a], d.system.rhs)


@kernel
def _solution_size(system: System) -> float:
    total = 0.0
    for change in system.rhs:
        total += dot6(change, change)
    return math.sqrt(total)


@kernel
def advance(m: MechanismData, d: Mechanism, dt: float) -> bool:
    """One step. Returns False if the motion has diverged."""
    scheme = generalized_alpha(m.spectral_radius, dt)
    weights = step_weights(scheme)
    for body in d.bodies:
        predict_body(body, scheme)
    for data, rotor in zip(m.rotors, d.rotors):
        predict_rotor(data, rotor, scheme)
    assemble(m, d, weights)
    solve(m.pivots, d.system)
    _correct_loads(m, d)
    for body, change in zip(d.bodies, d.system.rhs):
        correct_body(body, scheme, change)
    for data, rotor in zip(m.rotors, d.rotors):
        correct_rotor(rotor, scheme, d.system.rhs[data.carrier])
    return weights.stiffness * _solution_size(d.system) < _LARGEST_CORRECTION


@kernel
def settle_once(m: MechanismData, d: Mechanism, pinned: int) -> float:
    """One Newton step towards balance at the present velocities and accelerations. Returns its size in m and rad.

    The body `pinned` keeps its x, y and yaw.
    """
    for rotor in d.rotors:
        rotor.stuck = True
    assemble(m, d, _SETTLING)
    plane, yaw = along(IDENTITY, Vec3(_PIN, _PIN, 0.0)), along(IDENTITY, Vec3(0.0, 0.0, _PIN))
    d.system.blocks[pinned] += block_diagonal(plane, yaw)
    solve(m.pivots, d.system)
    _correct_loads(m, d)
    size = _solution_size(d.system)
    for body, change in zip(d.bodies, d.system.rhs):
        displace(body, _LARGEST_SETTLING_STEP / max(size, _LARGEST_SETTLING_STEP) * change)
    return size
