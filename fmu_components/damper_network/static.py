"""The best force-velocity table, against which a network is judged."""

import numpy as np
from scipy.interpolate import make_lsq_spline

from fmu_components.damper_network.log import Series

_MAX_KNOTS = 41


def best_table(rate: Series, tension: Series) -> tuple[Series, Series]:
    """Speeds and forces of the least-squares broken line, with knots at the rate's quantiles and at zero."""
    order = np.argsort(rate)
    count = int(np.clip(len(rate) // 20, 3, _MAX_KNOTS))
    speeds = np.unique([*np.quantile(rate, np.linspace(0.0, 1.0, count), method="nearest"), 0.0])
    # Each knot gets a sample of next to no weight, which keeps the problem regular where the log has none.
    x, y = np.r_[rate, speeds], np.r_[tension, np.interp(speeds, rate[order], tension[order])]
    weights, order = np.r_[np.ones(len(rate)), np.full(len(speeds), 1e-3)], np.argsort(x)
    line = make_lsq_spline(x[order], y[order], np.r_[speeds[0], speeds, speeds[-1]], k=1, w=weights[order])
    return speeds, line(speeds)
