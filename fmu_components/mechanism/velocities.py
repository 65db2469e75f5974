"""Starting velocities that keep every joint together and meet those given, with the least kinetic energy."""

from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from fmu_components.core.errors import InputError
from fmu_components.core.vectors import IDENTITY, ZERO, Vec3, unit
from fmu_components.multibody.blocks import Vec6, at_lever, join
from fmu_components.multibody.bodies import Body
from fmu_components.multibody.connections import Ends, JointData
from fmu_components.multibody.dense import columns_of
from fmu_components.multibody.flexible import FlexibleData

_PASSES = 20
_SOFTNESS = 1e-9
_TOLERANCE = 1e-6


class Condition(NamedTuple):
    """The sum over `terms` of weights · (a body's velocity) equals `value`."""

    terms: dict[int, Vec6]
    value: float
    name: str
    modal: dict[int, float] | None = None
    """Further weights, of the rates of modes."""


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


def node_conditions(flexibles: list[FlexibleData], bodies: list[Body], names: list[str]) -> Iterator[Condition]:
    """Each node moves with its frame and the modes."""
    first = 0
    for flexible in flexibles:
        for node, (direction, axis) in product(flexible.nodes, enumerate((*IDENTITY, *IDENTITY))):
            terms = _between(Ends(bodies=node.on_frame), bodies, *((axis, ZERO) if direction < 3 else (ZERO, axis)))
            shapes = columns_of(node.shapes, len(flexible.modes))
            modal = {first + index: -shape[direction] for index, shape in enumerate(shapes)}
            yield Condition(terms, 0.0, f"the modes of '{names[flexible.frame]}'", modal)
        first += len(flexible.modes)


def _least(C: Any, M: Any, conditions: list[Condition]) -> Any:
    """By the method of multipliers, which does not mind redundant conditions. Raises InputError if they conflict."""
    from scipy import sparse
    from scipy.sparse.linalg import splu

    values = np.array([condition.value for condition in conditions])
    solve, wanted = splu(sparse.csc_array(C.T @ C + _SOFTNESS / M.max() * M)).solve, values.copy()
    for _ in range(_PASSES):
        found = solve(C.T @ wanted)
        wanted += (missed := values - C @ found)
    if np.abs(missed).max() > _TOLERANCE * np.abs(values).max():
        worst = [conditions[i].name for i in np.argsort(-np.abs(missed)) if abs(missed[i]) > 0.1 * np.abs(missed).max()]
        raise InputError(f"these starting velocities conflict: {', '.join(list(dict.fromkeys(worst))[:4])}")
    return found


def consistent_velocities(
    bodies: list[Body], angular_frequencies: list[float], conditions: list[Condition]
) -> tuple[list[Vec6], list[float]]:
    """Of the bodies and the modes. The modes move only if the conditions need them to, and then with least strain."""
    size = 6 * len(bodies)
    found = np.zeros(size + len(angular_frequencies))
    if any(condition.value for condition in conditions):
        from scipy import sparse

        rows = sparse.lil_array((len(conditions), len(found)))
        for index, condition in enumerate(conditions):
            for body, weights in condition.terms.items():
                rows[index, 6 * body : 6 * body + 6] = weights
            for mode, weight in (condition.modal or {}).items():
                rows[index, size + mode] = weight
        C = rows.tocsc()
        M = sparse.block_diag([part for body in bodies[1:] for part in (body.mass * np.eye(3), np.array(body.inertia))])
        try:
            found[6:size] = _least(C[:, 6:size], M, conditions)
        except InputError:
            if not angular_frequencies:
                raise
            scales = np.r_[np.ones(size - 6), min(angular_frequencies) / np.array(angular_frequencies)]
            M = sparse.block_diag([M, M.max() * sparse.eye_array(len(angular_frequencies))])
            found[6:] = scales * _least(C[:, 6:] @ sparse.diags_array(scales), M, conditions)
    return [Vec6(*row) for row in found[:size].reshape(-1, 6).tolist()], found[size:].tolist()
