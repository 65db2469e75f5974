"""One car of a `VectorSimulation`."""

import contextlib
from dataclasses import replace
from typing import Literal

import numpy as np

from fmu_components.core.errors import InputError, JounceError
from orchestrator.arguments import FileName
from orchestrator.evaluation.signals import Series
from orchestrator.master.in_process import RING_BYTES, InProcessMaster
from orchestrator.master.library import MASTER
from orchestrator.master.loop import TIMING_COLUMNS
from orchestrator.master.plan import Frames
from orchestrator.results.patterns import matching
from orchestrator.results.result import Result
from orchestrator.stepping.opening import OpenSystem
from orchestrator.stepping.simulation import Simulation
from orchestrator.stepping.variables import Target

Record = list[str] | Literal[True]
"""Patterns of signals, or all that a result needs."""
_RING_ROWS, _UNREAD_RING_ROWS = 512, 32


class Car(Simulation):
    """A simulation that records only what is asked for, and whose loop is stepped from outside."""

    def __init__(self, opened: OpenSystem, record: Record) -> None:
        plan, ring_bytes = opened.system.plan, RING_BYTES
        if record is not True:
            by_name = {each.signal.name: each for each in plan.schedule.recorded}
            names = matching([(pattern, None) for pattern in record], ["time", *by_name])
            recorded = [by_name[name] for name in names if name != "time"]
            plan = replace(plan, schedule=replace(plan.schedule, recorded=recorded), frames=Frames())
            row_bytes = 8 * (len(recorded) + len(TIMING_COLUMNS) + len(plan.schedule.members))
            ring_bytes = row_bytes * (_RING_ROWS if record else _UNREAD_RING_ROWS)
        self._record = record
        with contextlib.ExitStack() as stack:
            self._load(opened, InProcessMaster(plan, MASTER.path(), ring_bytes), stack)

    def note_end(self, status: int) -> None:
        self._failure = self._master.failure_at_end(status)

    def restart(self, settings: list[tuple[Target, float]]) -> None:
        """If it cannot start with these values, it has failed."""
        try:
            with self._naming_failures():
                self._restart(settings)
        except JounceError as error:
            self._restart([])
            self._failure = str(error)

    def _take_rows(self) -> None:
        if self._record:
            super()._take_rows()
        else:
            self._master.ring.take()

    def signals(self) -> dict[str, Series]:
        self._refuse_closed()
        if not self._record:
            raise InputError("nothing is recorded; name the signals in `record`")
        self._take_rows()
        before, batches = self._history.last(self._kept_rows)
        rows, plan = np.concatenate([batch.rows for batch in batches]), self._master.plan
        ticks = before.rows + np.arange(len(rows), dtype=np.float64)
        signals: dict[str, Series] = {"time": np.round(plan.start_time + ticks * plan.step, 12)}
        for column, each in enumerate(plan.schedule.recorded):
            signals[each.signal.name] = rows[:, column] * each.factor + each.offset
        return signals

    def result(self, out: FileName | None = None) -> Result:
        if self._record is not True:
            raise InputError("a result needs all signals, so give `record=True` to the VectorSimulation")
        return super().result(out)
