"""The Magic Formula's coefficients, under their .tir names and in SI."""

import math
from typing import TYPE_CHECKING, Any

from fmu_components.core.declaration import Struct
from fmu_components.core.table import Knot


def _series(stem: str, last: int, first: int = 1) -> list[str]:
    return [f"{stem}{number}" for number in range(first, last + 1)]


def _family(**lasts: int) -> list[str]:
    return [name for stem, last in lasts.items() for name in _series(stem, last)]


REQUIRED = ("FNOMIN", "UNLOADED_RADIUS", "PCX1", "PDX1", "PKX1", "PCY1", "PDY1", "PKY1", "PKY2")

SCALE_FACTORS = (
    *("LFZO", "LCX", "LMUX", "LEX", "LKX", "LHX", "LVX", "LGAX", "LCY", "LMUY", "LEY", "LKY", "LHY", "LVY", "LGAY"),
    *("LKYC", "LKZC", "LTR", "LRES", "LGAZ", "LXAL", "LYKA", "LVYKA", "LS", "LSGKP", "LSGAL", "LMX", "LVMX", "LMY"),
    *("LCZ", "LIP", "LKG"),
)

PRESSURE_TERMS = (*_family(PPX=4, PPY=5, PPZ=2, PPMX=1), "PRESMIN", "PRESMAX")
ONLY_6 = (
    *("RBX3", "RBY4", "PEY5", "PKY4", "PKY5", "PKY6", "PKY7", "QDZ10", "QDZ11", "LKYC", "LKZC"),
    *_series("QSX", 14, 12),
)
PAC2002_AND_6 = (*_series("QSX", 11, 4), *_series("QSY", 8, 5))
ONLY_PAC2002 = ("LIP", "LKG")
ONLY_62 = (*_family(Q_CAM=3, Q_FYS=3), "Q_FCY2")
ONLY_52 = ("LGAX", "LGAY", "LGAZ", "PHY3")

_ZERO = (
    *_family(PDX=3, PEX=4, PKX=3, PHX=2, PVX=2, PPX=4, RBX=3, RCX=1, REX=2, RHX=1, PTX=3),
    *_family(PDY=3, PEY=5, PKY=7, PHY=3, PVY=4, PPY=5, RBY=4, RCY=1, REY=2, RHY=2, RVY=6, PTY=2),
    *_family(QBZ=5, QCZ=1, QDZ=4, QEZ=5, QHZ=4, SSZ=4, PPZ=2, QSX=14, PPMX=1, QSY=8),
    *_family(PCFX=3, PCFY=3, PFZ=1, Q_V=2, Q_CAM=3, Q_FYS=3),
    *("QBZ9", "QBZ10", *_series("QDZ", 11, 6), "Q_FZ2", "Q_FCX", "Q_FCY", "Q_FCY2", "BREFF", "DREFF", "FREFF"),
    *("WIDTH", "ASPECT_RATIO", "RIM_RADIUS", "BOTTOM_OFFST", "BOTTOM_STIFF", "VERTICAL_STIFFNESS", "VERTICAL_DAMPING"),
    *("LONGITUDINAL_STIFFNESS", "LATERAL_STIFFNESS", "NOMPRES", "INFLPRES", "LONGVL", "Q_FZ1", "Q_FZ3"),
    *_family(Q_RA=2, Q_RB=2, Q_A=2),
    *(f"ELLIPS_{name}" for name in ("SHIFT", "LENGTH", "HEIGHT", "ORDER", "MAX_STEP", "NWIDTH", "NLENGTH")),
    *(f"{kind}_{mode}" for kind in ("FREQ", "DAMP") for mode in ("LONG", "LAT", "YAW", "WINDUP")),
    *("ROAD_INCREMENT", "MBELT", "BELT_MASS", "BELT_IXX", "BELT_IYY", "DAMP_RESIDUAL", "Q_BVX", "Q_BVT"),
)

RANGES = (("KPUMIN", "KPUMAX"), ("ALPMIN", "ALPMAX"), ("CAMMIN", "CAMMAX"), ("PRESMIN", "PRESMAX"))

DEFAULTS = {
    **dict.fromkeys((*_ZERO, *REQUIRED), 0.0),
    **dict.fromkeys((*SCALE_FACTORS, "Q_RE0", "VXLOW"), 1.0),
    **{low: -math.inf for low, _ in RANGES},
    **{high: math.inf for _, high in RANGES},
    "FZMAX": math.inf,
    "PKY4": 2.0,
}

_Keys: Any = type("_Keys", (Struct,), {"__annotations__": dict.fromkeys(DEFAULTS, float), **DEFAULTS})


class Coefficients(_Keys):
    version: int
    """52, 61 or 62."""
    fitted_side: float = 1.0
    """1 for a left tire, -1 for a right one."""
    has_pressure: bool
    use_mode: int = 14
    """The last digit is 0 for Fz alone, 1 for Fx and My, 2 for Fy, Mx and Mz, 3 uncombined and 4 combined."""
    by_ellipse: bool
    """Whether slips combine by a friction ellipse, for want of coefficients."""
    load_curve: list[Knot]
    """Fz against deflection. If it is empty, VERTICAL_STIFFNESS and Q_FZ2 give that."""
    bottoming_curve: list[Knot]
    """What the rim adds, against the same deflection."""

    if TYPE_CHECKING:

        def __getattr__(self, key: str) -> float: ...
