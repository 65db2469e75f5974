"""Exponentials and powers by their series, for the arguments that a rolling tire has. They are exact to rounding.

A call of the C runtime serves one tire at a time, and these serve all lanes at once.
"""

import math

from fmu_components.core.kernel import kernel

SERIES_RANGE = 0.5
_EXP = tuple(1.0 / math.factorial(n + 2) for n in range(12))
_ATANH = tuple(1.0 / (2 * n + 1) for n in range(12))


@kernel
def _polynomial(c: tuple[float, ...], x: float) -> float:
    """Of twelve terms, by Estrin's scheme."""
    x2 = x * x
    x4 = x2 * x2
    low = c[0] + x * c[1] + x2 * (c[2] + x * c[3])
    middle = c[4] + x * c[5] + x2 * (c[6] + x * c[7])
    high = c[8] + x * c[9] + x2 * (c[10] + x * c[11])
    return low + x4 * (middle + x4 * high)


@kernel
def exp_remainder(x: float) -> float:
    """(exp(x) - 1 - x) / x², for |x| up to SERIES_RANGE."""
    return _polynomial(_EXP, x)


@kernel
def exp(x: float) -> float:
    return 1.0 + (x + x * x * exp_remainder(x)) if abs(x) < SERIES_RANGE else math.exp(x)


@kernel
def power(base: float, exponent: float) -> float:
    """The series serves exponents near 1. Its logarithm is four times that of the fourth root."""
    if exponent == 0.0 or base == 1.0:
        return 1.0
    if not (abs(exponent - 1.0) < 0.3 and 0.2 < base < 5.0):
        return math.pow(base, exponent)
    root = math.sqrt(math.sqrt(base))
    ratio = (root - 1.0) / (root + 1.0)
    logarithm = 8.0 * ratio * _polynomial(_ATANH, ratio * ratio)
    return base * exp((exponent - 1.0) * logarithm)
