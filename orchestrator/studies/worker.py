"""The process that runs cases, one after another, with their signals in memory.

It reads pickled jobs from standard input, and ends when that input closes, so it never outlives its parent.
For each job it answers `Stepping` once the FMUs are ready, and then `Done`.
"""

import contextlib
import os
import pickle
import queue
import shutil
import sys
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from fmu_components.core.errors import InputError
from fmu_components.core.layout import Block
from orchestrator.composition.fmus import is_native
from orchestrator.composition.system import System, build_system
from orchestrator.master import shared
from orchestrator.master.algorithm import Master
from orchestrator.master.library import MASTER
from orchestrator.master.parent import hide_input
from orchestrator.master.ring import SharedRing
from orchestrator.studies.case import CaseResult, Measure
from orchestrator.studies.job import Job, lay_out, unpack
from orchestrator.studies.measuring import measured, signals_of
from orchestrator.studies.process import Done, Stepping

MAX_SIGNAL_BYTES = 2_000_000_000
_RING_BYTES = 4_000_000
_POLL = 0.01
_LEAVE = "import os, shutil, sys; shutil.rmtree(sys.argv[1], True); os.killpg(0, 9)"
"""Run in place of this program, which is then no longer writing there. The process group holds any fork or compiler."""


def _step(system: System, ring: SharedRing, measure: Measure | None, notes: list[str]) -> CaseResult:
    plan, chunks, over = system.plan, list[Block](), threading.Event()

    def drain() -> None:
        size = 0
        while not over.wait(_POLL):
            if len(rows := ring.take().rows):
                chunks.append(rows)
                if (size := size + rows.nbytes) > MAX_SIGNAL_BYTES:
                    ring.counters[shared.STOP] = 1

    (drainer := threading.Thread(target=drain, daemon=True)).start()
    outcome = Master(plan, ring, MASTER.path()).carry_out()
    over.set()
    drainer.join()
    notes, when = [*notes, *system.notes, *outcome.notes], ring.moment(plan.start_time, plan.step)
    if outcome.status == "interrupted":
        cause = f"its signals passed the limit of {MAX_SIGNAL_BYTES / 1e9:g} GB {when}; shorten `duration`"
        return CaseResult("failed", cause, notes=notes)
    if outcome.status == "failed":
        return CaseResult("failed", outcome.message, notes=notes)
    metrics, run_notes = measured(signals_of(plan, [*chunks, ring.take().rows]), system, measure)
    return CaseResult("completed", "", metrics, [*notes, *run_notes])


class _Worker:
    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what FMUs print must not reach the answers
        self._jobs: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._files: dict[str, Path] = {}

    def _answer(self, answer: Stepping | Done) -> None:
        with contextlib.suppress(OSError):  # the parent is gone, which `_listen` sees to
            self._answers.write(pickle.dumps(answer))
            self._answers.flush()

    def _listen(self) -> None:
        try:
            while True:
                self._jobs.put(pickle.load(sys.stdin.buffer))
        finally:
            if sys.platform != "win32":
                os.execv(sys.executable, [sys.executable, "-I", "-S", "-c", _LEAVE, str(self._scratch)])
            shutil.rmtree(self._scratch, ignore_errors=True)
            os._exit(1)

    def _apart(self, step: Callable[[], CaseResult]) -> Done:
        """Others' code may keep state in the process, so it gets one that runs nothing afterwards: on Linux, a fork."""
        if sys.platform != "linux":
            return Done(step(), is_spent=True)
        reading, writing = os.pipe()
        if not (fork := os.fork()):
            try:
                with os.fdopen(writing, "wb") as pipe:
                    pickle.dump(_guarded(lambda: Done(step())), pipe)
            finally:
                os._exit(0)
        os.close(writing)
        with os.fdopen(reading, "rb") as pipe:
            answer = pipe.read()
        code = os.waitstatus_to_exitcode(os.waitpid(fork, 0)[1])
        done: Done = pickle.loads(answer) if answer else Done(code)
        return done

    def _run(self, job: Job, folder: Path) -> Done:
        scenario, measure, notes = unpack(job, self._files)
        system = build_system(scenario, folder)
        plan = system.plan
        ring = SharedRing.create(folder / "ring", plan, _RING_BYTES)
        self._answer(
            Stepping(folder / "ring", [each.name for each in plan.schedule.members], plan.start_time, plan.step)
        )
        if not all(is_native(part, scenario) for part in system.parts):
            return self._apart(lambda: _step(system, ring, measure, notes))
        result = _step(system, ring, measure, notes)
        return Done(result, is_spent=result.status != "completed")  # a failure leaves its FMUs loaded

    def serve(self) -> NoReturn:
        threading.Thread(target=self._listen, daemon=True).start()
        folder = None
        while True:
            job, bundles = self._jobs.get()
            if folder:  # only now, because the parent may have looked at its ring
                shutil.rmtree(folder, ignore_errors=True)
            self._files |= {name: lay_out(bundle, self._scratch / "inputs" / name) for name, bundle in bundles.items()}
            folder = Path(tempfile.mkdtemp(dir=self._scratch))
            self._answer(_guarded(lambda: self._run(job, folder)))  # noqa: B023


def _guarded(run: Callable[[], Done]) -> Done:
    try:
        return run()
    except InputError as error:
        return Done(CaseResult("failed", str(error)))
    except Exception as error:  # a full disk, say: not the case's own result, so a resumed study tries it again
        return Done(CaseResult("crashed", f"{type(error).__name__}: {error}"), is_spent=True)


if __name__ == "__main__":
    hide_input()
    _Worker(Path(sys.argv[1])).serve()
