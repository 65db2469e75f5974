"""Which metrics a run has: those of a stop, or else of the handling manoeuvres that it shows, or else of its ride."""

from collections.abc import Mapping
from typing import Any

from orchestrator.results.metrics import Series, braking_metrics
from orchestrator.results.ride import ride_metrics
from orchestrator.results.step_steer import step_steer_metrics

HANDLING = {"step_steer": step_steer_metrics}
"""Each recognises its manoeuvre in the signals, and gives nothing for another. Its labels are `NAME.METRIC`."""


def metric_sections(signals: Mapping[str, Series], rolling_radius: float | None) -> dict[str, dict[str, Any]]:
    """As a summary holds them. What is no vehicle has no rolling radius."""
    braking = {} if rolling_radius is None else braking_metrics(signals, rolling_radius)
    handling = {} if braking else {name: found for name, measure in HANDLING.items() if (found := measure(signals))}
    return {"metrics": braking, "handling": handling, "ride": {} if braking or handling else ride_metrics(signals)}


def named_metrics(summary: Mapping[str, Any]) -> dict[str, Any]:
    """The sections together, nested as studies and comparisons name them."""
    return {**summary["metrics"], **summary.get("handling", {}), "ride": summary.get("ride", {})}
