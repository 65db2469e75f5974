"""Stepping one case, with its signals kept in memory by column."""

from pathlib import Path

import numpy as np

from fmu_components.core.layout import Block
from orchestrator.composition.system import System
from orchestrator.master import shared
from orchestrator.master.algorithm import Master
from orchestrator.master.in_process import STEPS_TO_PAUSE
from orchestrator.master.library import MASTER
from orchestrator.master.plan import Plan
from orchestrator.master.ring import SharedRing
from orchestrator.studies.case import CaseResult, Measure
from orchestrator.studies.measuring import measured, signals_of

MAX_SIGNAL_BYTES = 2_000_000_000
_BLOCK_VALUES = 4_000_000


class _Columns:
    """Rows as they come, stored so that each signal lies in few pieces."""

    def __init__(self, width: int, first_block: Block) -> None:
        self._width, self._spare = width, [first_block]
        self._blocks: list[Block] = []
        self._capacity, self.count = max(_BLOCK_VALUES // max(width, 1), 1), 0

    def append(self, rows: Block) -> None:
        while len(rows):
            if not (start := self.count % self._capacity):
                size = self._width * self._capacity
                block = self._spare.pop() if self._spare and size <= _BLOCK_VALUES else np.empty(size)
                self._blocks.append(block[:size].reshape(self._width, self._capacity))
            fitting, rows = rows[: self._capacity - start], rows[self._capacity - start :]
            self._blocks[-1][:, start : start + len(fitting)] = fitting[:, : self._width].T
            self.count += len(fitting)

    def chunks(self) -> list[Block]:
        """Of rows."""
        return [block.T[: self.count - index * self._capacity] for index, block in enumerate(self._blocks)]


class _CaseMaster(Master):
    """It pauses whenever its ring is full, and empties it."""

    def __init__(self, plan: Plan, ring: SharedRing, library: Path, columns: _Columns) -> None:
        super().__init__(plan, ring, library)
        self._columns = columns

    def _call_loop(self, name: str) -> int:
        if name != "run":
            return super()._call_loop(name)
        rows, counters, steps = self.ring.rows, self.ring.counters, len(self.ring.rows) - 1  # row 0 is the start
        while True:
            self._block.view(np.int64)[STEPS_TO_PAUSE] = steps
            status = super()._call_loop(name)
            self._columns.append(rows[: counters[shared.WRITTEN] - counters[shared.READ]])
            counters[shared.READ], steps = counters[shared.WRITTEN], len(rows)
            if status != shared.PAUSED:
                return status
            if self._columns.count * rows[0].nbytes > MAX_SIGNAL_BYTES:
                return shared.INTERRUPTED


class Stepper:
    """For one case after another. They use the same memory, which spares its page faults."""

    def __init__(self) -> None:
        self._first_block = np.empty(_BLOCK_VALUES)

    def run(self, system: System, ring: SharedRing, measure: Measure | None, notes: list[str]) -> CaseResult:
        plan = system.plan
        columns = _Columns(len(plan.schedule.recorded), self._first_block)
        outcome = _CaseMaster(plan, ring, MASTER.path(), columns).carry_out()
        notes, when = [*notes, *system.notes, *outcome.notes], ring.moment(plan.start_time, plan.step)
        if outcome.status == "interrupted":
            cause = f"its signals passed the limit of {MAX_SIGNAL_BYTES / 1e9:g} GB {when}; shorten `duration`"
            return CaseResult("failed", cause, notes=notes)
        if outcome.status == "failed":
            return CaseResult("failed", outcome.message, notes=notes)
        metrics, run_notes = measured(signals_of(plan, columns.chunks()), system, measure)
        return CaseResult("completed", "", metrics, [*notes, *run_notes])
