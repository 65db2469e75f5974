"""The metrics and cautions of a case, from signals in memory. They are those of `jounce run`, to the last bit."""

import math
from collections.abc import Iterator, Mapping
from numbers import Real
from typing import Any

import numpy as np

from fmu_components.core.layout import Block
from orchestrator.composition.system import System
from orchestrator.evaluation.couplings import coupling_summary, find_couplings
from orchestrator.evaluation.metrics import Series
from orchestrator.evaluation.sections import assess, named_metrics
from orchestrator.master.plan import Plan
from orchestrator.results.cautions import cautions
from orchestrator.results.result import Unwritten
from orchestrator.studies.case import Measure, Metrics


class Signals(Mapping[str, Series]):
    """Columns of the rows that the master recorded, each gathered when it is asked for."""

    def __init__(self, plan: Plan, chunks: list[Block]) -> None:
        self._plan, self._chunks = plan, chunks
        self._columns = {"time": -1} | {each.signal.name: index for index, each in enumerate(plan.schedule.recorded)}

    def __getitem__(self, name: str) -> Series:
        plan, column = self._plan, self._columns[name]
        if name == "time":
            return np.round(plan.start_time + np.arange(sum(map(len, self._chunks)), dtype=np.float64) * plan.step, 12)
        recorded = plan.schedule.recorded[column]
        return np.concatenate([chunk[:, column] for chunk in self._chunks]) * recorded.factor + recorded.offset

    def __contains__(self, name: object) -> bool:
        return name in self._columns

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)


def flattened(figures: Mapping[str, Any], prefix: str = "") -> Metrics:
    """The numbers among them. One that is not finite counts as missing."""
    flat: Metrics = {}
    for name, value in figures.items():
        if isinstance(value, Mapping):
            flat |= flattened(value, f"{prefix}{name}.")
        elif value is None or isinstance(value, Real | np.bool_):
            flat[prefix + name] = float(value) if value is not None and math.isfinite(value) else None
    return flat


def measured(signals: Signals, system: System, measure: Measure | None) -> tuple[Metrics, list[str]]:
    sections, _, notes = assess(signals, system.scenario)
    own = measure(signals, system.scenario) if measure else {}
    couplings = find_couplings(system) if len(signals["time"]) > 1 else []
    summary = {
        "status": "completed",
        "step": system.plan.step,
        **sections,
        "couplings": {each.name: coupling_summary(each, signals) for each in couplings},
    }
    return flattened({**named_metrics(sections), **own}), [*notes, *cautions(Unwritten(signals, summary), system)]
