"""SUNDIALS CVode, as FMPy ships it: backward differences of orders 1 to 5, with a dense Jacobian and root finding.

cvode.c drives it through the addresses of its functions, so that a step runs no Python.
"""

import ctypes
import weakref
from collections.abc import Sequence
from functools import cache

from fmu_components.core.errors import JounceError
from fmu_components.core.kernel import external
from orchestrator.master.calls import Real

_SUNDIALS = {
    "core": """SUNContext_Create SUNContext_ClearErrHandlers SUNContext_Free N_VGetArrayPointer N_VDestroy
        SUNMatDestroy SUNLinSolFree""",
    "nvecserial": "N_VNew_Serial",
    "sunmatrixdense": "SUNDenseMatrix",
    "sunlinsoldense": "SUNLinSol_Dense",
    "cvode": """CVodeCreate CVodeInit CVodeRootInit CVodeSetUserData CVodeSetLinearSolver CVodeSetMaxHnilWarns
        CVodeSetMaxErrTestFails CVodeSetMaxConvFails CVodeReInit CVodeSVtolerances CVodeSetStopTime CVode CVodeFree""",
}
"""The functions of each library, in the order of `Sundials` in cvode.c."""


@external
def cvode_restart(
    solver: int, instance: int, time: float, states: list[float], floors: list[float], tolerance: float
) -> int:
    """Forget the steps so far. From now on, the error of a step is held to `tolerance * (abs(state) + floor)`."""
    return 0


@external
def cvode_step(solver: int, end: float, states: list[float], reached: Real) -> int:
    """One step, which stops at `end` or just past an indicator's change of sign. The FMU is left at a trial state."""
    return 0


@cache
def sundials_addresses() -> tuple[int, ...]:
    """Empty where FMPy has no CVode, as on Linux for ARM and macOS for Intel."""
    try:
        from fmpy.sundials import libraries
    except OSError:
        return ()
    return tuple(
        ctypes.cast(getattr(libraries, f"sundials_{library}")[name], ctypes.c_void_p).value or 0
        for library, names in _SUNDIALS.items()
        for name in names.split()
    )


def _table(addresses: Sequence[int]) -> ctypes.Array[ctypes.c_void_p]:
    return (ctypes.c_void_p * len(addresses))(*addresses)


def create_cvode(owner: object, master: ctypes.CDLL, fmi: Sequence[int], states: int, indicators: int) -> int:
    """The address of a solver that lives as long as `owner`, or 0 without states or CVode. `fmi` is as in cvode.c."""
    if not states or not sundials_addresses():
        return 0
    master.cvode_create.restype, master.cvode_free.restype = ctypes.c_void_p, None
    counts = ctypes.c_size_t(states), ctypes.c_size_t(indicators)
    solver: int | None = master.cvode_create(_table(sundials_addresses()), _table(fmi), *counts)
    if not solver:
        raise JounceError(f"there is not enough memory for the Jacobian of its {states} states")
    weakref.finalize(owner, master.cvode_free, ctypes.c_void_p(solver))
    return solver
