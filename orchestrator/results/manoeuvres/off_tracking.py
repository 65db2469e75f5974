"""How far inside the front axle the others run on a circle at low speed, and the ring that the vehicle sweeps."""

import math

import numpy as np

from orchestrator.results.diagrams import Diagram, line
from orchestrator.results.label import DEGREES, Label
from orchestrator.results.layout import units
from orchestrator.results.manoeuvres.base import Evaluation, Manoeuvre, Metrics, Signals, UnsuitableError
from orchestrator.results.manoeuvres.motion import POSE, flanks, known_axles
from orchestrator.results.metrics import Series
from orchestrator.scenario.manoeuvre import ManoeuvreSpec

_ARC = math.radians(60.0)
"""The last part of the turn, to which the circle is fitted."""
_ROUND = 0.01
"""As a share of the radius, how far the front axle may stray from that circle."""
_SETTLED = 0.02
"""The share by which the largest off-tracking may change along it."""


def _centre(path: Series) -> Series:
    """Of the circle that fits best, as a column."""
    about = path - path[:, -1:]
    terms = np.vstack([2.0 * about, np.ones(about.shape[1])])
    return np.asarray(path[:, -1:] + np.linalg.lstsq(terms.T, (about**2).sum(axis=0))[0][:2, None])


def _evaluate(signals: Signals, spec: ManoeuvreSpec) -> Evaluation:
    earlier = np.flatnonzero(np.abs(signals["chassis.yaw"] - signals["chassis.yaw"][-1]) > _ARC)
    if not len(earlier):
        raise UnsuitableError(f"the vehicle did not turn through {DEGREES * _ARC:.0f}°")
    arc, paths = slice(earlier[-1], None), {axle.number: axle.middle(signals) for axle in known_axles(signals)}
    centre = _centre(paths[1][:, arc])
    radii = np.array([np.hypot(*(path[:, arc] - centre)) for path in paths.values()])
    if np.ptp(radii[0]) > _ROUND * radii[0, -1]:
        raise UnsuitableError("the front axle did not end on a circle")
    inside = radii[0] - radii[1:]
    largest = inside[np.abs(inside[:, -1]).argmax()]
    lines = [line(f"axle {number}", *path) for number, path in paths.items()]
    outer = inner = None
    if spec.outline:
        x, y = flanks(signals, spec.outline)
        reach = np.hypot(x[..., -1] - centre[0], y[..., -1] - centre[1])
        outer, inner = float(reach.max()), float(reach.min())
        for legend, index in ("outermost point", reach.argmax()), ("innermost point", reach.argmin()):
            lines.append(line(legend, *(each.reshape(reach.size, -1)[index] for each in (x, y))))
    towed = list(units(signals).items())[1:]
    metrics: Metrics = {
        "radius": float(radii[0, -1]),
        "largest": float(largest[-1]),
        "axle": {str(number): float(each) for number, each in enumerate(inside[:, -1], 2)},
        "articulation": {name: float(signals[f"{unit}articulation"][-1]) for name, unit in towed},
        "outer_radius": outer,
        "inner_radius": inner,
        "swept_width": outer and inner and outer - inner,
    }
    notes = []
    if (change := np.ptp(largest)) > _SETTLED * abs(largest[-1]):
        notes.append(f"the off-tracking has not settled: it changed by {change:.2f} m in the last {DEGREES * _ARC:.0f}°")
    plan = Diagram(title="Paths from above", unit="y, m", against="x, m", lines=lines, to_scale=True)
    return Evaluation(metrics, [plan], notes)


_LABELS = {
    "radius": Label("Radius of the front axle", "m", "m", 2),
    "largest": Label("Largest off-tracking", "m", "m", 3),
    "axle": Label("Off-tracking by axle", "m", "m", 3),
    "articulation": Label("Articulation", "rad", "°", 1, DEGREES, signed=True),
    "outer_radius": Label("Outer radius", "m", "m", 2),
    "inner_radius": Label("Inner radius", "m", "m", 2),
    "swept_width": Label("Swept width", "m", "m", 2),
}
_PLOTS = ("Hand-wheel angle", "Slip angle", "Lateral tire force", "Vertical tire force", "Vehicle and wheel speeds")
MANOEUVRE = Manoeuvre(_evaluate, _LABELS, POSE, _PLOTS, missing="needs `manoeuvre.outline`")
