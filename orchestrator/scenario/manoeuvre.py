"""The `manoeuvre` key of a scenario, which says how a run is evaluated."""

from typing import Literal

from fmu_components.core.schema import Schema

ManoeuvreName = Literal[
    "none",
    "step_steer",
    "sine_sweep",
    "constant_radius",
]
"""Each but `none` is a module of orchestrator.results.manoeuvres, with a `MANOEUVRE`."""


class ManoeuvreSpec(Schema):
    name: ManoeuvreName = "none"
