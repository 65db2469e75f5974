"""Static equilibrium, by Newton steps on (weight M + K) Δq = f.

The mass term holds what nothing else does, and grows whenever the steps start to swing. Of the geometric stiffness,
only the part that pulls a body into line is added, from the last solved forces. The matrix so stays positive definite,
and the steps lead downhill.
"""

from fmu_components.core.kernel import kernel
from fmu_components.core.vectors import IDENTITY, ZERO_MATRIX, Mat3, Vec3, along, dot, norm, outer, unit
from fmu_components.multibody.blocks import Vec6, angular, block_diagonal, dot6, linear
from fmu_components.multibody.bodies import Weights, displace, newton_euler
from fmu_components.multibody.connections import add_tangent, span
from fmu_components.multibody.engine import (
    NO_EQUILIBRIUM,
    add_elements,
    evaluate_elements,
    evaluate_flexibles,
    largest_change,
    solve_loads,
)
from fmu_components.multibody.model import Mechanism, MechanismData
from fmu_components.multibody.sparse import LinearSystem, clear

MAX_ITERATIONS = 3000
_TOLERANCE = 1e-8
_LEAST_WEIGHT = 0.1
"""In 1/s²."""
_LARGEST_TURN = 0.2
_PIN = 1e14
_ROUNDING = 1e-14
"""Stiffness below this share of a diagonal entry is lost to rounding in the elimination, so as much is added."""


@kernel
def _across(direction: Vec3) -> Mat3:
    return IDENTITY - outer(unit(direction), unit(direction))


@kernel
def _add_alignment(system: LinearSystem, body: int, lever: Vec3, force: Vec3) -> None:
    system.blocks[body] += block_diagonal(ZERO_MATRIX, max(dot(lever, force), 0.0) * _across(lever))


@kernel
def _add_geometric_stiffness(m: MechanismData, d: Mechanism) -> None:
    for data, joint in zip(m.joints, d.joints):
        _add_alignment(d.system, data.ends.bodies.a, joint.load.lever_a, -joint.load.force)
        _add_alignment(d.system, data.ends.bodies.b, joint.load.lever_b, joint.load.force)
    for line_data, line in zip(m.lines, d.lines):
        load, pair = line.load, line_data.ends.bodies
        gap = span(load, d.bodies[pair.a], d.bodies[pair.b])
        _add_alignment(d.system, pair.a, load.lever_a, -load.force)
        _add_alignment(d.system, pair.b, load.lever_b, load.force)
        load.Z = max(-dot(load.force, gap), 0.0) / dot(gap, gap) * _across(gap)  # a taut line resists sideways motion
        add_tangent(pair, load, d.system)
    for flexible_data, flexible in zip(m.flexibles, d.flexibles):
        R = d.bodies[flexible_data.frame].R
        for node in flexible.nodes:
            _add_alignment(d.system, flexible_data.frame, R @ node.lever, R @ linear(node.load))


@kernel
def pin_in_plane(system: LinearSystem, body: int) -> None:
    """Holds a body's x, y and yaw."""
    plane, yaw = along(IDENTITY, Vec3(_PIN, _PIN, 0.0)), along(IDENTITY, Vec3(0.0, 0.0, _PIN))
    system.blocks[body] += block_diagonal(plane, yaw)


@kernel
def _assemble(m: MechanismData, d: Mechanism, pinned: int, first: bool) -> None:
    clear(d.system)
    if not first:
        _add_geometric_stiffness(m, d)
    for rotor in d.rotors:
        rotor.stuck = True
    weights = Weights(d.settling_weight, 0.0, 1.0)
    evaluate_elements(m, d, weights)
    evaluate_flexibles(m, d, Weights(0.0, 0.0, 1.0))  # a mode needs no mass to hold it
    for index, body in enumerate(d.bodies):
        inertia, d.system.rhs[index] = newton_euler(body, m.gravity, weights.mass)
        d.system.blocks[index] += inertia
    add_elements(m, d, weights)
    for index in range(len(d.bodies)):
        x, y, z, u, v, w = d.system.blocks[index]
        along_axes, about_axes = _ROUNDING * Vec3(x.x, y.y, z.z), _ROUNDING * Vec3(u.u, v.v, w.w)
        d.system.blocks[index] += block_diagonal(along(IDENTITY, along_axes), along(IDENTITY, about_axes))
    pin_in_plane(d.system, pinned)


@kernel
def _step_share(m: MechanismData, d: Mechanism) -> float:
    """The share of the solution that turns no body or line by more than `_LARGEST_TURN`."""
    turn = _LARGEST_TURN
    for change in d.system.rhs:
        turn = max(turn, norm(angular(change)))
    for line in m.lines:
        pair = line.ends.bodies
        turn = max(turn, norm(linear(d.system.rhs[pair.b] - d.system.rhs[pair.a])) / line.length)
    return _LARGEST_TURN / turn


@kernel
def settle_once(m: MechanismData, d: Mechanism, pinned: int, iteration: int) -> int:
    """One step towards balance at the present velocities and accelerations. The body `pinned` keeps x, y and yaw.

    Returns 0 once the step is negligible, else a `NO_EQUILIBRIUM` status.
    """
    if iteration == 0:
        d.settling_weight = 10.0 * _LEAST_WEIGHT
    _assemble(m, d, pinned, iteration == 0)
    solve_loads(m, d, True)
    held = d.system.rhs[pinned]  # under a load that nothing balances, the pin would creep on with every step
    d.system.rhs[pinned] = Vec6(0.0, 0.0, held.z, held.u, held.v, 0.0)
    share, onward, before = _step_share(m, d), 0.0, 0.0
    for body, change in zip(d.bodies, d.system.rhs):
        onward += share * dot6(change, body.settled_by)
        before += dot6(body.settled_by, body.settled_by)
        body.settled_by = share * change
        displace(body, body.settled_by)
    for flexible in d.flexibles:
        for mode in flexible.modes:
            mode.amplitude += share * mode.change
    size, body_index = largest_change(d.system)
    settled = size * max(d.settling_weight, 1.0) < _TOLERANCE
    swinging = iteration > 0 and onward < -0.5 * before
    d.settling_weight = 4.0 * d.settling_weight if swinging else max(0.7 * d.settling_weight, _LEAST_WEIGHT)
    return 0 if settled else NO_EQUILIBRIUM + body_index
