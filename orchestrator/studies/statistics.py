"""Estimates from samples: a mean with its confidence interval, and how much of a scatter each factor explains."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit

from orchestrator.evaluation.signals import Series

CONFIDENCE = 0.95


class Spread(NamedTuple):
    cases: int
    mean: float
    deviation: float | None
    margin: float | None
    """Half the width of the mean's confidence interval, by Student's t."""
    min: float
    p5: float
    median: float
    p95: float
    max: float


class Effect(NamedTuple):
    share: float
    """Of the variance: how much less the fit explains without this factor."""
    slope: float | None
    """Of a numeric factor, at its mean."""
    margin: float | None


def _student(freedom: int) -> float:
    return float(stdtrit(freedom, 0.5 + CONFIDENCE / 2.0))


def spread(values: Sequence[float], *, is_random: bool = True) -> Spread:
    """Values that were chosen, and not drawn, have no confidence interval."""
    count = len(values)
    deviation = float(np.std(values, ddof=1)) if count > 1 else None
    margin = _student(count - 1) * deviation / math.sqrt(count) if deviation is not None and is_random else None
    return Spread(
        count, float(np.mean(values)), deviation, margin, *np.quantile(values, [0, 0.05, 0.5, 0.95, 1]).tolist()
    )


def _terms(values: Sequence[Any]) -> Series:
    """Columns for a fit: a line and a parabola in a number, or a step for each name but the first."""
    if isinstance(values[0], str):
        names = np.array(values)
        return np.asarray(names[:, None] == np.unique(names)[1:], np.float64)
    scaled = (np.array(values) - np.mean(values)) / np.std(values)
    return np.column_stack([scaled, scaled**2][: len(set(values)) - 1])


def _fit(terms: Sequence[Series], response: Series) -> tuple[Series, Series, float]:
    """The matrix, whose first column is constant, the coefficients, and the sum of squares that is left."""
    matrix = np.column_stack([np.ones(len(response)), *terms])
    coefficients = np.linalg.lstsq(matrix, response)[0]
    return matrix, coefficients, float(np.sum((response - matrix @ coefficients) ** 2))


def effects(factors: Mapping[str, Sequence[Any]], response: Series) -> tuple[dict[str, Effect], float] | None:
    """From an additive least-squares fit, with the share that it leaves unexplained. None if the cases cannot tell."""
    terms = {key: _terms(values) for key, values in factors.items() if len(set(values)) > 1}
    if not terms or not np.ptp(response):
        return None
    matrix, coefficients, left = _fit(list(terms.values()), response)
    if np.linalg.matrix_rank(matrix) < matrix.shape[1]:
        return None
    total, freedom = float(np.sum((response - response.mean()) ** 2)), len(response) - matrix.shape[1]
    variances, found, column = np.diag(np.linalg.pinv(matrix.T @ matrix)), {}, 1
    for key, own in terms.items():
        without = _fit([other for name, other in terms.items() if name != key], response)[2]
        slope = margin = None
        if not isinstance(factors[key][0], str):
            slope = float(coefficients[column] / (scale := np.std(factors[key])))
            margin = float(_student(freedom) * np.sqrt(variances[column] * left / freedom) / scale) if freedom else None
        found[key] = Effect(max(without - left, 0.0) / total, slope, margin)
        column += own.shape[1]
    return found, left / total
