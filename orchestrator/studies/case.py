"""One run of a study, and how it ended."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from orchestrator.evaluation.signals import Signals
from orchestrator.scenario.loading import Scenario

Metrics = dict[str, float | None]
Measure = Callable[[Signals, Scenario], Metrics]


@dataclass(frozen=True)
class Case:
    scenario: str | Path
    assignments: tuple[str, ...] = ()
    """As `--set` takes them."""
    measure: Measure | None = None
    """A module-level function of this package, so that workers can import it. Its figures join the metrics."""


@dataclass(frozen=True)
class CaseResult:
    status: Literal["completed", "failed", "crashed", "timed out"]
    message: str = ""
    metrics: Metrics = field(default_factory=dict)
    """In SI, with nested names joined by dots. Empty unless the case completed."""
    notes: list[str] = field(default_factory=list)
