"""Craig-Bampton reduction (Craig and Bampton, AIAA Journal 6(7), 1968) of a free structure."""

from typing import NamedTuple

import numpy as np
import scipy.linalg
from scipy.sparse.linalg import LinearOperator, eigsh, splu

from fmu_components.structure.frame import Array, FiniteElements

_RIGID_MODES = 6


class Modes(NamedTuple):
    frequencies: Array
    """In Hz, rising."""
    shapes: Array
    """By mode, node and coordinate. Each mode has unit modal mass."""


def reduce(model: FiniteElements, interface_nodes: list[int], fixed_interface_modes: int) -> Modes:
    """Constraint modes and fixed-interface modes, made orthogonal, without the six rigid ones."""
    size = 6 * len(model.nodes)
    boundary = (6 * np.unique(interface_nodes)[:, None] + np.arange(6)).ravel()
    interior = np.setdiff1d(np.arange(size), boundary)
    K_ii, M_ii = model.stiffness[interior][:, interior], model.mass[interior][:, interior]
    factors = splu(K_ii.tocsc())
    count = min(fixed_interface_modes, len(interior) - 1)

    basis = np.zeros((size, len(boundary) + count))
    basis[boundary, : len(boundary)] = np.eye(len(boundary))
    basis[interior, : len(boundary)] = -factors.solve(model.stiffness[interior][:, boundary].toarray())
    start = np.random.default_rng(0).standard_normal(len(interior))
    flexibility = LinearOperator(K_ii.shape, factors.solve)
    basis[interior, len(boundary) :] = eigsh(K_ii, count, M_ii, sigma=0.0, OPinv=flexibility, v0=start)[1]

    squares, mixes = scipy.linalg.eigh(basis.T @ (model.stiffness @ basis), basis.T @ (model.mass @ basis))
    shapes = (basis @ mixes[:, _RIGID_MODES:]).T
    shapes *= np.sign(shapes @ np.random.default_rng(1).standard_normal(size))[:, None]  # a sign that rounding keeps
    return Modes(np.sqrt(squares[_RIGID_MODES:]) / (2.0 * np.pi), shapes.reshape(len(shapes), -1, 6))
