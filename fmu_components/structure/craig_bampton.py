"""The Craig-Bampton basis (Craig and Bampton, AIAA Journal 6(7), 1968) of a free structure."""

from typing import Any

import numpy as np
import scipy.linalg
from scipy.sparse.linalg import LinearOperator, eigsh, splu

from fmu_components.structure.arrays import Array


def craig_bampton(stiffness: Any, mass: Any, boundary: Array, dynamic_modes: int) -> Array:
    """As columns: a constraint mode for each boundary coordinate, then the lowest fixed-interface modes."""
    size = stiffness.shape[0]
    interior = np.setdiff1d(np.arange(size), boundary)
    count = min(dynamic_modes, len(interior))
    basis = np.zeros((size, len(boundary) + count))
    basis[boundary, : len(boundary)] = np.eye(len(boundary))
    if not len(interior):
        return basis
    K_ii, M_ii = stiffness[interior][:, interior], mass[interior][:, interior]
    factors = splu(K_ii.tocsc())
    basis[interior, : len(boundary)] = -factors.solve(stiffness[interior][:, boundary].toarray())
    start = np.random.default_rng(0).standard_normal(len(interior))
    if 3 * count > len(interior) or len(interior) < 300:
        shapes = scipy.linalg.eigh(M_ii.toarray(), K_ii.toarray())[1][:, ::-1][:, :count]
    elif count:
        shapes = eigsh(K_ii, count, M_ii, sigma=0.0, OPinv=LinearOperator(K_ii.shape, factors.solve), v0=start)[1]
    else:
        return basis
    basis[interior, len(boundary) :] = shapes * np.sign(start @ shapes)  # a sign that rounding keeps
    return basis
