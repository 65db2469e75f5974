"""The process that runs cases, one after another, with their signals in memory.

It reads pickled jobs from standard input, and ends when that input closes, so it never outlives its parent.
For each job it answers `Stepping` once the FMUs are ready, and then `Done`.
"""

import contextlib
import gc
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
from orchestrator.composition.fmus import is_native
from orchestrator.composition.reuse import Reuse
from orchestrator.composition.system import build_system
from orchestrator.master.in_process import RING_BYTES
from orchestrator.master.parent import hide_input
from orchestrator.master.ring import SharedRing
from orchestrator.studies.case import CaseResult
from orchestrator.studies.job import Job, Unpacker, lay_out
from orchestrator.studies.process import Done, Stepping
from orchestrator.studies.stepping import Stepper

_YOUNG_OBJECTS = 50_000
"""The garbage collector waits for so many, which is about what a case makes."""
_LEAVE = "import os, shutil, sys; shutil.rmtree(sys.argv[1], True); os.killpg(0, 9)"
"""Run in place of this program, which is then no longer writing there. The process group holds any fork or compiler."""


class _Worker:
    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what FMUs print must not reach the answers
        self._jobs: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._unpacker, self._stepper = Unpacker(), Stepper()
        self._reuse = Reuse(scratch / "fmus")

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
        scenario, measure, notes = self._unpacker.unpack(job)
        system = build_system(scenario, folder, reuse=self._reuse)
        plan = system.plan
        ring = SharedRing.create(folder / "ring", plan, RING_BYTES)
        self._answer(
            Stepping(folder / "ring", [each.name for each in plan.schedule.members], plan.start_time, plan.step)
        )
        if not all(is_native(part, scenario) for part in system.parts):
            return self._apart(lambda: self._stepper.run(system, ring, measure, notes))
        result = self._stepper.run(system, ring, measure, notes)
        return Done(result, is_spent=result.status != "completed")  # a failure leaves its FMUs loaded

    def serve(self) -> NoReturn:
        threading.Thread(target=self._listen, daemon=True).start()
        folder = None
        while True:
            job, bundles = self._jobs.get()
            if folder:  # only now, because the parent may have looked at its ring
                shutil.rmtree(folder, ignore_errors=True)
            for name, bundle in bundles.items():
                self._unpacker.files[name] = lay_out(bundle, self._scratch / "inputs" / name)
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
    gc.freeze()
    gc.set_threshold(_YOUNG_OBJECTS)
    _Worker(Path(sys.argv[1])).serve()
