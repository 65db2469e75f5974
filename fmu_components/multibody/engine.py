"""One time step of a mechanism."""

import math

from fmu_components.core.kernel import kernel
from fmu_components.core.lanes import simd_range
from fmu_components.multibody.blocks import dot6
from fmu_components.multibody.bodies import Scheme, Weights, correct_body, newton_euler, predict_body, step_weights
from fmu_components.multibody.connections import (
    add_line_load,
    add_load,
    correct_load,
    evaluate_joint,
    evaluate_line,
    put_support_in_series,
)
from fmu_components.multibody.flexible import add_flexible, evaluate_flexible, share_node, solve_modes
from fmu_components.multibody.guides import add_guide
from fmu_components.multibody.modal import correct_mode, predict_mode
from fmu_components.multibody.model import Mechanism, MechanismData
from fmu_components.multibody.rotors import add_rotors, correct_rotor, predict_rotor
from fmu_components.multibody.sparse import LinearSystem, clear_couplings, solve
from fmu_components.multibody.stateful import add_stateful, advance_stateful, predict_stateful

DIVERGED, NO_EQUILIBRIUM = 100_000, 200_000
"""Failure statuses, to which the index of the body that moves most is added."""

LARGEST_CORRECTION = 0.2
"""In m and rad. A step that corrects a body by more has left the range in which one linear solve is valid."""


@kernel
def evaluate_elements(m: MechanismData, d: Mechanism, weights: Weights) -> None:
    """The loads and tangents of the joints and lines at the present state, without their stateful elements."""
    for alike in m.joint_batches:
        for place in simd_range(len(alike)):
            joint_data, joint = m.joints[alike[place]], d.joints[alike[place]]
            pair = joint_data.ends.bodies
            evaluate_joint(joint_data, joint, d.bodies[pair.a], d.bodies[pair.b], weights)
    for line_data, line in zip(m.lines, d.lines):
        pair = line_data.ends.bodies
        evaluate_line(line_data, line, d.bodies[pair.a], d.bodies[pair.b], weights)


@kernel
def evaluate_flexibles(m: MechanismData, d: Mechanism, weights: Weights) -> None:
    for index, (data, flexible) in enumerate(zip(m.flexibles, d.flexibles)):
        evaluate_flexible(data, flexible, d.bodies, weights)
        if data.continues >= 0:
            share_node(d.flexibles[index - 1].nodes[data.continues], flexible.nodes[0])


@kernel
def _start_system(m: MechanismData, d: Mechanism, weights: Weights) -> None:
    """With the bodies' inertia and own loads alone."""
    system = d.system
    clear_couplings(system)
    for index in simd_range(len(d.bodies)):
        system.blocks[index], system.rhs[index] = newton_euler(d.bodies[index], m.gravity, weights.mass)


@kernel
def add_elements(m: MechanismData, d: Mechanism, weights: Weights) -> None:
    """Add to the system matrix and the unbalanced loads, once the elements and flexible bodies are evaluated."""
    system, bodies = d.system, d.bodies
    for alike in m.joint_batches:
        if m.joints[alike[0]].ends.is_compliant and weights.stiffness > 0.0:
            for place in simd_range(len(alike)):
                put_support_in_series(
                    d.joints[alike[place]].load, bodies[m.joints[alike[place]].ends.bodies.a], weights
                )
    for joint_data, joint in zip(m.joints, d.joints):
        add_load(joint_data.ends.bodies, joint.load, system)
    for line_data, line in zip(m.lines, d.lines):
        add_line_load(line_data.ends.bodies, line, system)
    for guide in m.guides:
        pair = m.joints[guide.joint].ends.bodies
        add_guide(guide, m.joints[guide.joint], d.joints[guide.joint], bodies[pair.a], bodies[pair.b], weights, system)
    add_rotors(m.rotors, d.rotors, bodies, weights, system)
    for flexible_data, flexible in zip(m.flexibles, d.flexibles):
        add_flexible(flexible_data, flexible, bodies[flexible_data.frame], system)


@kernel
def assemble(m: MechanismData, d: Mechanism, weights: Weights) -> None:
    evaluate_elements(m, d, weights)
    add_stateful(m, d, weights)
    evaluate_flexibles(m, d, weights)
    _start_system(m, d, weights)
    add_elements(m, d, weights)


@kernel
def solve_loads(m: MechanismData, d: Mechanism, of_all: bool) -> None:
    """Solve the assembled system, and correct the loads of all elements with the solution, or those that are read."""
    solve(m.levels, d.system)
    for index in range(len(m.flexibles) - 1, -1, -1):
        solve_modes(m.flexibles[index], d.flexibles[index], d.bodies[m.flexibles[index].frame], d.system.rhs)
    for alike in m.joint_batches if of_all else m.read_batches:
        for place in simd_range(len(alike)):
            ends = m.joints[alike[place]].ends
            correct_load(ends, d.joints[alike[place]].load, d.bodies[ends.bodies.a], d.system.rhs)
    for place in range(len(m.lines) if of_all else len(m.read_lines)):
        line = place if of_all else m.read_lines[place]
        correct_load(m.lines[line].ends, d.lines[line].load, d.bodies[m.lines[line].ends.bodies.a], d.system.rhs)


@kernel
def largest_change(system: LinearSystem) -> tuple[float, int]:
    """The size of the solution's largest part, or NaN, and its body."""
    largest, body = 0.0, 0
    for index, change in enumerate(system.rhs):
        square = dot6(change, change)
        if square > largest or math.isnan(square):
            largest, body = square, index
    return math.sqrt(largest), body


@kernel
def predict_motion(d: Mechanism, scheme: Scheme) -> None:
    for index in simd_range(len(d.bodies)):
        predict_body(d.bodies[index], scheme)
    for flexible in d.flexibles:
        for mode in flexible.modes:
            predict_mode(mode, scheme)


@kernel
def predict(m: MechanismData, d: Mechanism, scheme: Scheme) -> None:
    """The first half of a step. Loads that depend on the position are best applied after it."""
    predict_motion(d, scheme)
    for data, rotor in zip(m.rotors, d.rotors):
        predict_rotor(data, rotor, scheme)
    predict_stateful(m, d, scheme.dt)


@kernel
def correct(m: MechanismData, d: Mechanism, scheme: Scheme) -> int:
    """The second half. Returns 0, or a `DIVERGED` status."""
    weights = step_weights(scheme)
    assemble(m, d, weights)
    solve_loads(m, d, False)
    for index in simd_range(len(d.bodies)):
        correct_body(d.bodies[index], scheme, d.system.rhs[index])
    for data, rotor in zip(m.rotors, d.rotors):
        correct_rotor(rotor, scheme, d.system.rhs[data.carrier])
    for flexible in d.flexibles:
        for mode in flexible.modes:
            correct_mode(mode, scheme)
    advance_stateful(m, d)
    squares = 0.0
    for change in d.system.rhs:
        squares += dot6(change, change)
    if weights.stiffness * math.sqrt(squares) < LARGEST_CORRECTION:  # which spares the search for the largest
        return 0
    size, body_index = largest_change(d.system)
    return 0 if weights.stiffness * size < LARGEST_CORRECTION else DIVERGED + body_index
