"""The report's plots by unit and by axle, for vehicles that tow or have more than four tires."""

import numpy as np

from orchestrator.evaluation.label import DEGREES
from orchestrator.evaluation.layout import axles, corners, load_transfer, tires, units
from orchestrator.evaluation.signals import Series, Signals
from orchestrator.reports.page import COLOURS, Figure, figure, trace, traces

CAR_WHEELS = 4
_BY_UNIT = (
    ("Lateral acceleration of each unit", "m/s²", 1.0, "acceleration.y"),
    ("Yaw rate of each unit", "°/s", DEGREES, "yaw_rate"),
    ("Roll of each unit", "°", DEGREES, "roll"),
    ("Articulation (positive in a left turn)", "°", DEGREES, "articulation"),
    ("Hitch force on each unit (positive pulling)", "kN", 1e-3, "hitch_force.x"),
)


def _unit_figures(signals: Signals, time: Series) -> list[Figure]:
    bodies, figures = units(signals), []
    for title, unit, scale, key in _BY_UNIT if len(bodies) > 1 else ():
        drawn = [
            trace(name, time, scale * signals[prefix + key], COLOURS[index % len(COLOURS)])
            for index, (name, prefix) in enumerate(bodies.items())
            if prefix + key in signals
        ]
        figures.append(figure(title, unit, drawn))
    return figures


def truck_figures(signals: Signals, time: Series) -> list[Figure]:
    if sum(len(tires(signals, corner)) for corner in corners(signals)) <= CAR_WHEELS:
        return []
    loads = [(axle, axle.by_wheel(signals, "force.z")) for axle in axles(signals, "force.z")]
    sums = ((f"{axle.legend} ({axle.unit})", time, 1e-3 * np.sum(each, axis=0)) for axle, each in loads)
    transfers = ((axle.legend, time, load_transfer(each)) for axle, each in loads)
    return [
        *_unit_figures(signals, time),
        figure("Axle load", "kN", traces(sums)),
        figure("Lateral load transfer (1 is all on the right)", "", traces(transfers)),
    ]
