"""Starting velocities that keep every joint together and meet those given, with the least kinetic energy."""

from typing import NamedTuple

import numpy as np

from fmu_components.core.errors import InputError
from fmu_components.core.vectors import IDENTITY, ZERO, Vec3, unit
from fmu_components.multibody.blocks import Vec6, at_lever, join
from fmu_components.multibody.bodies import Body
from fmu_components.multibody.connections import Ends, JointData
from fmu_components.multibody.sparse import Pair

_PASSES = 20
_SOFTNESS = 1e-9
_TOLERANCE = 1e-6


class Condition(NamedTuple):
    """The sum over `terms` of weights · (a body's velocity) equals `value`."""

    terms: dict[int, Vec6]
    value: float
    name: str


def _between(ends: Ends, bodies: list[Body], force: Vec3, moment: Vec3) -> dict[int, Vec6]:
    a, b = ends.bodies.a, ends.bodies.b
    lever_a = bodies[b].position + ends.arm_b - bodies[a].position
    return {
        a: -1.0 * (at_lever(force, lever_a) + join(ZERO, moment)),
        b: at_lever(force, ends.arm_b) + join(ZERO, moment),
    }


def joint_terms(joint: JointData, bodies: list[Body], direction: int) -> dict[int, Vec6]:
    """The rate along (0 to 2) or about (3 to 5) one of the joint's axes."""
    axis = joint.axes[direction % 3]
    return _between(joint.ends, bodies, *((axis, ZERO) if direction < 3 else (ZERO, axis)))


def distance_terms(ends: Ends, bodies: list[Body]) -> dict[int, Vec6]:
    gap = bodies[ends.bodies.b].position + ends.arm_b - bodies[ends.bodies.a].position - ends.arm_a
    return _between(ends, bodies, unit(gap), ZERO)


def node_terms(frame: int, node: int, bodies: list[Body], direction: int) -> dict[int, Vec6]:
    """The rate at which a flexible body's node leaves its frame."""
    axis = IDENTITY[direction % 3]
    ends = Ends(bodies=Pair(a=frame, b=node))
    return _between(ends, bodies, *((axis, ZERO) if direction < 3 else (ZERO, axis)))


def consistent_velocities(bodies: list[Body], conditions: list[Condition]) -> list[Vec6]:
    """By the method of multipliers, which does not mind redundant conditions. Raises InputError if they conflict."""
    velocities, values = np.zeros((len(bodies), 6)), np.array([condition.value for condition in conditions])
    if values.any():
        from scipy import sparse
        from scipy.sparse.linalg import splu

        rows = sparse.lil_array((len(conditions), 6 * len(bodies)))
        for index, condition in enumerate(conditions):
            for body, weights in condition.terms.items():
                rows[index, 6 * body : 6 * body + 6] = weights
        C = rows.tocsr()[:, 6:]
        M = sparse.block_diag([part for body in bodies[1:] for part in (body.mass * np.eye(3), np.array(body.inertia))])
        solve, wanted = splu(sparse.csc_array(C.T @ C + _SOFTNESS / M.max() * M)).solve, values.copy()
        for _ in range(_PASSES):
            velocities[1:] = solve(C.T @ wanted).reshape(-1, 6)
            wanted += (missed := values - C @ velocities[1:].ravel())
        if np.abs(missed).max() > _TOLERANCE * np.abs(values).max():
            worst = [
                conditions[i].name for i in np.argsort(-np.abs(missed)) if abs(missed[i]) > 0.1 * np.abs(missed).max()
            ]
            raise InputError(f"these starting velocities conflict: {', '.join(list(dict.fromkeys(worst))[:4])}")
    return [Vec6(*row) for row in velocities.tolist()]
