"""Filling a run folder as the rows arrive."""

import importlib.metadata
import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

from fmu_components.core.layout import Block
from orchestrator.master.loop import TIMING_COLUMNS
from orchestrator.master.plan import Outcome, Signal
from orchestrator.results.cautions import cautions
from orchestrator.results.couplings import coupling_summary, find_couplings
from orchestrator.results.diagrams import write_diagrams
from orchestrator.results.metrics import timing_summary
from orchestrator.results.recording import FORMAT_VERSION, TableWriter
from orchestrator.results.result import Result
from orchestrator.results.sections import assess
from orchestrator.scenario.resolved import write_resolved
from orchestrator.scenario.system import System


class RunWriter:
    """The folder is readable from the start: until `finish`, its summary says that the run was interrupted."""

    def __init__(self, folder: Path, system: System) -> None:
        scenario, plan, schedule = system.scenario, system.plan, system.plan.schedule
        self._factors, self._offsets = np.array([each[2:] for each in schedule.recorded]).reshape(-1, 2).T
        self._system, self.couplings = system, find_couplings(system)
        self._folder, self._step, self._width = folder, plan.step, len(schedule.recorded)
        self._summary: dict[str, Any] = {
            "format_version": FORMAT_VERSION,
            "jounce": importlib.metadata.version("jounce"),
            "scenario": scenario.name,
            "description": scenario.spec.description,
            "status": "interrupted",
            "message": "the run did not finish",
            "step": plan.step,
            "realtime": plan.paced,
            "model": system.size,
            "notes": list(system.notes),
        }
        timing = [
            Signal("step", "s", "Wall time of the macro step, recording included"),
            Signal("overrun", "1", "1 if the step missed its deadline or, unpaced, took longer than the macro step"),
        ]
        for member in schedule.members:
            name = f"{member.name} (FMU)" if member.name in ("time", *TIMING_COLUMNS) else member.name
            timing.append(Signal(name, "s", "Wall time of this FMU's set, step and get"))
        self._signals = TableWriter(folder / "signals.parquet", [each.signal for each in schedule.recorded], plan)
        self._timing = TableWriter(folder / "timing.parquet", timing, plan)
        write_resolved(scenario, folder)
        self._write_summary()

    @property
    def simulated_time(self) -> float:
        return round(max(self._signals.count - 1, 0) * self._step, 12)

    def append(self, rows: Block) -> None:
        self._signals.append(rows[:, : self._width] * self._factors + self._offsets)
        self._timing.append(rows[:, self._width :])

    def finish(self, outcome: Outcome) -> Result:
        self._signals.finish()
        self._timing.finish()
        result = Result(self._folder, self._summary)
        with result.signals.held_open():
            self._summarize(result, outcome)
        self._write_summary()
        return result

    def _summarize(self, result: Result, outcome: Outcome) -> None:
        began = outcome.first_step_at
        couplings = self.couplings if self.simulated_time else []
        sections, diagrams, notes = assess(result.signals, self._system.scenario)
        write_diagrams(self._folder, diagrams)
        self._summary.update(
            status=outcome.status,
            message=outcome.message,
            first_step_at=datetime.fromtimestamp(began, UTC).isoformat() if began else None,
            simulated_time=self.simulated_time,
            **sections,
            couplings={each.name: coupling_summary(each, result.signals) for each in couplings},
            timing=timing_summary(result.step_times, self._step),
        )
        self._summary["notes"] += [*outcome.notes, *notes, *cautions(result, self._system)]

    def _write_summary(self) -> None:
        scratch = self._folder / "summary.json.part"
        scratch.write_text(json.dumps(self._summary, indent=2) + "\n", encoding="utf-8")
        scratch.replace(self._folder / "summary.json")
