"""Which metrics a run has: those of the manoeuvre that it names, or else of a stop, a step steer or its ride."""

import math
from collections.abc import Iterator, Mapping
from numbers import Real
from typing import Any, NamedTuple

from orchestrator.evaluation.braking import braking_metrics
from orchestrator.evaluation.diagrams import Diagram
from orchestrator.evaluation.manoeuvres import MANOEUVRES
from orchestrator.evaluation.manoeuvres.base import Evaluation, UnsuitableError
from orchestrator.evaluation.manoeuvres.step_steer import step_steer_metrics
from orchestrator.evaluation.ride import ride_metrics
from orchestrator.evaluation.signals import OwnSignals, Signals
from orchestrator.evaluation.stretches import is_long
from orchestrator.scenario.loading import Scenario
from orchestrator.scenario.manoeuvre import ManoeuvreSpec
from orchestrator.scenario.others import in_words
from orchestrator.scenario.schema import RunSpec, VehicleScenario


class Assessment(NamedTuple):
    sections: dict[str, dict[str, Any]]
    """As a summary holds them."""
    diagrams: list[Diagram]
    notes: list[str]


def metric_sections(signals: Signals, rolling_radius: float | None) -> dict[str, dict[str, Any]]:
    """From what the signals show. What is no vehicle has no rolling radius."""
    braking = {} if rolling_radius is None else braking_metrics(signals, rolling_radius)
    step = {} if braking or is_long(signals) else step_steer_metrics(signals)
    ride = {} if braking or step else ride_metrics(signals)
    return {"metrics": braking, "handling": {"step_steer": step} if step else {}, "ride": ride}


def _evaluated(signals: Signals, spec: ManoeuvreSpec) -> Evaluation:
    manoeuvre = MANOEUVRES[spec.name]
    try:
        if lacking := [name for name in manoeuvre.needs if name not in signals]:
            raise UnsuitableError(f"nothing gives {', '.join(lacking)}")
        if len(signals["time"]) < 2:
            raise UnsuitableError("the run made no step")
        return manoeuvre.evaluate(signals, spec)
    except UnsuitableError as error:
        return Evaluation(notes=[f"there are no metrics of {spec.name}: {error}"])


def _assess_one(signals: Signals, spec: RunSpec) -> Assessment:
    if not isinstance(spec, VehicleScenario):
        return Assessment(metric_sections(signals, None), [], [])
    if spec.manoeuvre.name == "none":
        return Assessment(metric_sections(signals, spec.vehicle.rolling_radius), [], [])
    found = _evaluated(signals, spec.manoeuvre)
    handling: dict[str, Any] = {spec.manoeuvre.name: found.metrics} if found.metrics else {}
    return Assessment({"metrics": {}, "handling": handling, "ride": {}}, found.diagrams, found.notes)


def assess(signals: Signals, scenario: Scenario) -> Assessment:
    """The sections of further vehicles are under `others`."""
    sections, diagrams, notes = _assess_one(signals, scenario.spec)
    for name, other in scenario.others.items():
        own = _assess_one(OwnSignals(signals, other.prefix), other.spec)
        sections.setdefault("others", {})[name] = own.sections
        diagrams = diagrams + [d.model_copy(update={"title": in_words(other.prefix, d.title)}) for d in own.diagrams]
        notes = notes + [in_words(other.prefix, note) for note in own.notes]
    return Assessment(sections, diagrams, notes)


def named_metrics(summary: Mapping[str, Any]) -> dict[str, Any]:
    """The sections together, nested as studies and comparisons name them."""
    others = {name: named_metrics(sections) for name, sections in summary.get("others", {}).items()}
    return {**summary["metrics"], **summary.get("handling", {}), "ride": summary.get("ride", {}), "others": others}


def flattened(metrics: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """With nested names joined by dots. A number that is not finite counts as missing."""
    for key, value in metrics.items():
        if isinstance(value, Mapping):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, None if isinstance(value, Real) and not math.isfinite(value) else value
