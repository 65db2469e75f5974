"""Dropping the fast modes of a linear model, which stiff joints fill it with."""

import math
from dataclasses import replace

import numpy as np
import scipy.linalg

from orchestrator.linear.model import LinearModel, Matrix

SHIFT = math.sqrt(2.0)
"""In 1/s: any small number that is unlikely to be an eigenvalue."""


def shifted_solve(A: Matrix, right: Matrix) -> Matrix:
    """(A - SHIFT)⁻¹ right. That inverse has A's eigenvectors, with eigenvalues 1 / (λ - SHIFT).

    Stiff joints on light bodies put entries of 1e16 into A, whose rounding would swamp the slow modes in an eigenvalue
    solver. In the inverse the slow modes are the largest.
    """
    shifted = A - SHIFT * np.eye(len(A))
    size = np.abs(shifted).max(axis=1, keepdims=True)
    return np.asarray(np.linalg.solve(shifted / size, right / size))


def without_fast_modes(model: LinearModel, max_frequency: float) -> LinearModel:
    """Keep the modes with |eigenvalue| up to 2π `max_frequency`; the others answer statically, through D.

    The new states are the slow parts of those old states that best span the kept modes, so they keep their names.
    """
    inverse, B = shifted_solve(model.A, np.eye(len(model.A))), shifted_solve(model.A, model.B)
    inverse, (scales, _) = scipy.linalg.matrix_balance(inverse, permute=False, separate=True)  # Schur's form does not
    limit = math.tau * max_frequency
    T, Q, count = scipy.linalg.schur(
        inverse, sort=lambda re, im: abs(1 + SHIFT * complex(re, im)) <= limit * math.hypot(re, im)
    )
    slow, fast = slice(count), slice(count, None)
    if count == len(T):
        return model
    X = np.zeros_like(T[slow, fast])
    if count:
        X = scipy.linalg.solve_sylvester(T[slow, slow], -T[fast, fast], -T[slow, fast])  # uncouples slow from fast
    B, C, uninverted = Q.T @ (B / scales[:, None]), model.C * scales @ Q, np.linalg.inv(T[slow, slow])
    A_slow, B_slow = SHIFT * np.eye(count) + uninverted, uninverted @ (B[slow] - X @ B[fast])
    static = np.linalg.solve(np.eye(len(T) - count) + SHIFT * T[fast, fast], B[fast])
    D = model.D - (C[:, slow] @ X + C[:, fast]) @ static

    span = scales[:, None] * Q[:, slow]
    chosen = np.sort(scipy.linalg.qr(np.linalg.qr(span).Q.T, pivoting=True, mode="r")[1][:count] if count else [])
    chosen = chosen.astype(int)
    to_named = span[chosen]
    from_named = np.linalg.inv(to_named)
    A, states = to_named @ A_slow @ from_named, [model.states[index] for index in chosen]
    return replace(model, A=A, B=to_named @ B_slow, C=C[:, slow] @ from_named, D=D, states=states)
