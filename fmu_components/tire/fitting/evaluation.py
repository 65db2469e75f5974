"""The Magic Formula at many points.

A fit evaluates it millions of times, which is too slow point by point. So the code of its kernels is run on arrays, in
a namespace that has NumPy's functions in the place of the scalar ones. There is no second set of equations.
"""

from types import FunctionType, SimpleNamespace
from typing import Any

import numpy as np

from fmu_components.reading.clock import Series
from fmu_components.tire import magic_formula
from fmu_components.tire.coefficients import Coefficients
from fmu_components.tire.fitting.measurements import OUTPUTS, Points
from fmu_components.tire.magic_formula import Scaling, Slip


class _NeverSmall(np.ndarray):
    """A resultant slip that is kept from zero, so that all points take the same branch of the friction ellipse."""

    def __lt__(self, other: Any) -> Any:
        return False


def _hypot(x: Any, y: Any) -> Any:
    return np.maximum(np.hypot(x, y), 1e-9).view(_NeverSmall)


_ON_ARRAYS = {
    "math": SimpleNamespace(**vars(np) | {"hypot": _hypot}),
    "exp": np.exp,
    "min": np.minimum,
    "max": np.maximum,
    "clamp": lambda value, low, high: np.minimum(np.maximum(value, low), high),
    "_sign": lambda x: np.where(x >= 0.0, 1.0, -1.0),
    "_divisor": lambda x: np.copysign(np.maximum(np.abs(x), 1e-6), x),
}


def _array_formula(*left_out: str) -> SimpleNamespace:
    names: dict[str, Any] = dict(vars(magic_formula))
    for name, value in vars(magic_formula).items():
        if isinstance(value, FunctionType) and value.__module__ == magic_formula.__name__:
            names[name] = FunctionType(value.__code__, names, name, value.__defaults__)
    names |= _ON_ARRAYS | dict.fromkeys(left_out, lambda *_: 0.0)
    return SimpleNamespace(**names)


_FORMULA = _array_formula("sliding_share", "rolling_resistance")
_FORCES_ONLY = _array_formula("sliding_share", "rolling_resistance", "_aligning", "_overturning", "_arm_of_Fx")


def _conditions(c: Coefficients, points: Points) -> list[Any]:
    """The fields of a `Slip`."""
    speed = np.full(len(points["Fz"]), c.LONGVL)
    return [points["Fz"], points["kappa"], points["alpha"], points["gamma"], speed, points["p"]]


def exact_loads(c: Coefficients, points: Points) -> Points:
    """Those that a run gives."""
    slips = map(Slip._make, np.column_stack(_conditions(c, points)).tolist())
    results = (magic_formula.forces(c, slip, Scaling()) for slip in slips)
    rows = [(force.x, force.y, moment.z, moment.x) for force, moment, *_ in results]
    return dict(zip(OUTPUTS, np.array(rows).T))


def quick_load(c: Coefficients, points: Points, output: str) -> Series:
    """One of the same, up to the slips at which the tire starts to slide."""
    formula = _FORCES_ONLY if output in ("Fx", "Fy") else _FORMULA
    with np.errstate(all="ignore"):
        force, moment, *_ = formula.forces(c, Slip(*_conditions(c, points)), Scaling())
    return np.asarray((force.x, force.y, moment.z, moment.x)[OUTPUTS.index(output)])
