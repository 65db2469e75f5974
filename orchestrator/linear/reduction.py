"""Dropping the fast modes of a linear model, which stiff joints fill it with."""

import math
from dataclasses import replace

import numpy as np
import scipy.linalg

from orchestrator.linear.model import LinearModel


def without_fast_modes(model: LinearModel, max_frequency: float) -> LinearModel:
    """Keep the modes with |eigenvalue| up to 2π `max_frequency`; the others answer statically, through D.

    The new states are the slow parts of those old states that best span the kept modes, so they keep their names.
    """
    balanced, (scale, _) = scipy.linalg.matrix_balance(model.A, permute=False, separate=True)
    T, Q, count = scipy.linalg.schur(balanced, sort=lambda re, im: math.hypot(re, im) <= math.tau * max_frequency)
    if count == len(T):
        return model
    slow, fast = slice(count), slice(count, None)
    X = np.zeros_like(T[slow, fast])
    if count:
        X = scipy.linalg.solve_sylvester(T[slow, slow], -T[fast, fast], -T[slow, fast])  # uncouples slow from fast
    B, C = Q.T @ (model.B / scale[:, None]), model.C * scale @ Q
    B_slow, C_fast = B[slow] - X @ B[fast], C[:, slow] @ X + C[:, fast]
    D = model.D - C_fast @ np.linalg.solve(T[fast, fast], B[fast])

    span = scale[:, None] * Q[:, slow]
    chosen = np.sort(scipy.linalg.qr(np.linalg.qr(span)[0].T, pivoting=True, mode="r")[1][:count] if count else [])
    chosen = chosen.astype(int)
    to_named = span[chosen]
    from_named = np.linalg.inv(to_named)
    A, states = to_named @ T[slow, slow] @ from_named, [model.states[index] for index in chosen]
    return replace(model, A=A, B=to_named @ B_slow, C=C[:, slow] @ from_named, D=D, states=states)
