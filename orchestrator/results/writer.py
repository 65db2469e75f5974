"""Filling a run folder as the rows arrive."""

import importlib.metadata
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

from fmu_components.core.layout import Block
from fmu_components.export.package import write_files
from orchestrator.composition.system import System
from orchestrator.evaluation.couplings import Coupling, coupling_summary, find_couplings
from orchestrator.evaluation.diagrams import write_diagrams
from orchestrator.evaluation.sections import assess
from orchestrator.master.loop import TIMING_COLUMNS
from orchestrator.master.plan import Outcome, SignalInfo
from orchestrator.master.ring import Batch
from orchestrator.results.frames import FRAMES_FILE
from orchestrator.results.journal import JOURNAL_FILE, JournalWriter
from orchestrator.results.recording import FORMAT_VERSION, TableWriter
from orchestrator.results.result import Result
from orchestrator.results.run_notes import run_notes
from orchestrator.results.saving import replace_file
from orchestrator.results.timing import live_sections, timing_summary
from orchestrator.scenario.resolved import write_resolved


class RunWriter:
    """The folder is readable from the start: until `finish`, its summary says that the run was interrupted."""

    def __init__(
        self,
        folder: Path,
        system: System,
        couplings: list[Coupling] | None = None,
        resolved: dict[str, bytes] | None = None,
    ) -> None:
        """`couplings` and the `resolved` scenario may come from an earlier run of the system."""
        scenario, plan, schedule = system.scenario, system.plan, system.plan.schedule
        self._factors, self._offsets = np.array([each[2:] for each in schedule.recorded]).reshape(-1, 2).T
        self._system, self.couplings = system, couplings or find_couplings(system)
        self._folder, self._step, self._width = folder, plan.step, len(schedule.recorded)
        self._summary: dict[str, Any] = {
            "format_version": FORMAT_VERSION,
            "jounce": importlib.metadata.version("jounce"),
            "scenario": scenario.name,
            "description": scenario.spec.description,
            "status": "interrupted",
            "message": "the run did not finish",
            "step": plan.step,
            "realtime": plan.pace.paced,
            "model": dict(system.size),
            "notes": list(system.notes),
        }
        if estimates := scenario.estimates():
            self._summary["estimates"] = estimates
            self._summary["notes"].append("what the datasheet leaves out is estimated; the report lists the rules")
        timing = [
            SignalInfo("step", "s", "Wall time of the macro step, recording included"),
            SignalInfo(
                "overrun", "1", "1 if the step missed its deadline or, unpaced, took longer than the macro step"
            ),
            SignalInfo("live", "s", "Wall time of the live inputs and outputs, waiting in lock-step included"),
        ]
        for member in schedule.members:
            name = f"{member.name} (FMU)" if member.name in ("time", *TIMING_COLUMNS) else member.name
            timing.append(SignalInfo(name, "s", "Wall time of this FMU's set, step and get"))
        last, signals = scenario.spec.record.kept(scenario.spec.duration), [each.signal for each in schedule.recorded]
        self._signals = TableWriter(folder / "signals.parquet", signals, plan, last=last)
        self._timing = TableWriter(folder / "timing.parquet", timing, plan, last=last)
        self._frames = TableWriter(folder / FRAMES_FILE, plan.frames.signals, plan, plan.frames.every, last)
        names = system.live.names()
        self._journal = JournalWriter(folder / JOURNAL_FILE, names, plan.step) if system.live.is_used else None
        self._overruns, self._slowest = 0, 0.0
        if resolved:
            write_files(resolved, folder)
        else:
            write_resolved(scenario, folder, JOURNAL_FILE if self._journal else None)
        self._write_summary()

    @property
    def simulated_time(self) -> float:
        return round(max(self._signals.count - 1, 0) * self._step, 12)

    def skip(self, rows: int, frames: int) -> None:
        """At the start, for what `record.last` does not keep."""
        self._signals.skip(rows)
        self._timing.skip(rows)
        self._frames.skip(frames)

    def append(self, batch: Batch) -> Block:
        """Returns the signals, in SI."""
        signals: Block = batch.rows[:, : self._width] * self._factors + self._offsets
        timing = batch.rows[:, self._width :]
        if self._journal:
            self._journal.append(batch.changes, max(self._signals.count + len(signals) - 1, 0))
        self._signals.append(signals)
        self._timing.append(timing)
        self._frames.append(batch.frames)
        self._slowest = max(self._slowest, float(timing[:, 0].max(initial=0.0)))
        self._overruns += int(timing[:, 1].sum())
        return signals

    def finish(self, outcome: Outcome) -> Result:
        """The result of a short run still has its tables in memory, until they `turn_to_file`."""
        if self._journal:
            self._journal.finish(max(self._signals.count - 1, 0))
        signals, timing, _ = (table.close() for table in (self._signals, self._timing, self._frames))
        with ThreadPoolExecutor(1) as pool:
            writing = pool.submit(self._signals.finish)
            if signals is None:  # too long for memory, so the summary needs the file
                writing.result()
            self._timing.finish()
            self._frames.finish()
            result = Result(self._folder, self._summary, (signals, timing))
            with result.signals.held_open():
                self._summarize(result, outcome)
            writing.result()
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
        if self.simulated_time:
            self._summary["timing"].update(overruns=self._overruns, step_max=self._slowest)
        if (kept := result.signals.count_rows()) < self._signals.count:
            notes = [*notes, f"signals, metrics and timings are those of the last {(kept - 1) * self._step:g} s"]
        self._summary.update(live_sections(self._system, outcome))
        self._summary["notes"] += [*outcome.notes, *notes, *run_notes(result, self._system)]

    def _write_summary(self) -> None:
        replace_file(self._folder / "summary.json", json.dumps(self._summary, indent=2) + "\n")
