"""The line that a practised driver takes through lanes of cones."""

import numpy as np

from fmu_components.reading.tabulated import Curve
from orchestrator.scenario.manoeuvre import Lane

_NODES = 120
_RUN_OUT = 15.0
"""In m, before the first lane and after the last."""
_SMOOTHNESS = 6.0
"""In m. A change of curvature over this length costs as much as the curvature itself."""
_PLAY = 0.3
"""The share of a lane's spare width that the line may use. The rest is for sideslip and for the driver's errors."""


def ideal_line(lanes: list[Lane], width: float) -> Curve:
    """Offset against station, with the least squares of curvature and of its change. It starts straight at 0."""
    from scipy.optimize import lsq_linear

    stations, step = np.linspace(max(lanes[0].start - _RUN_OUT, 0.0), lanes[-1].end + _RUN_OUT, _NODES, retstep=True)
    centres, play = np.zeros(_NODES), np.full(_NODES, np.inf)
    for lane in lanes:
        beside = (stations > lane.start - 0.5 * step) & (stations < lane.end + 0.5 * step)
        centres[beside], play[beside] = lane.centre, max(0.5 * _PLAY * (lane.width - width), 1e-6)
    centres[:3], centres[-3:], play[:3], play[-3:] = 0.0, lanes[-1].centre, 1e-6, 1e-6
    nodes = np.eye(_NODES)
    cost = np.vstack([np.diff(nodes, 2, axis=0), _SMOOTHNESS / step * np.diff(nodes, 3, axis=0)])
    offsets = lsq_linear(cost, np.zeros(len(cost)), (centres - play, centres + play), "bvls", tol=1e-14).x
    curve = Curve(zip(stations.tolist(), offsets.round(6).tolist()))
    curve.interpolation = "spline"
    return curve
