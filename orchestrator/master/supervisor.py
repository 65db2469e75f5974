"""Runs a plan in a child process and drains its rows, so that a crash there loses nothing."""

import contextlib
import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Self

from fmu_components.core.disk import is_disk_full, temporary_folder_error
from fmu_components.core.errors import JounceError
from fmu_components.core.layout import Block
from orchestrator.master import shared
from orchestrator.master.job import Job, read_outcome, reserve_outcome
from orchestrator.master.library import MASTER
from orchestrator.master.placement import keeping_away_from
from orchestrator.master.plan import Outcome, Plan
from orchestrator.master.ring import Batch, SharedRing

_POLL = 0.02
_UNPACED_POLL = 0.004
"""Short, since the caller waits for the end."""
_GRACE = 2.0
"""Seconds that an interrupted child has to stop before it is killed."""


@contextlib.contextmanager
def deferred_interrupts() -> Iterator[threading.Event]:
    """Turn Ctrl-C and SIGTERM into a flag, so that they cannot cut a write in half."""
    asked = threading.Event()
    kinds = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    earlier = {kind: signal.signal(kind, lambda *_: asked.set()) for kind in kinds}
    try:
        yield asked
    finally:
        for kind, handler in earlier.items():
            signal.signal(kind, handler)


class Supervisor:
    """Starts the child at once, so that it imports while the parent prepares the FMUs in `scratch`."""

    def __init__(self) -> None:
        self.scratch = Path(tempfile.mkdtemp(prefix="jounce-")).absolute()
        self._files_left = self._files()
        self._start()

    def _start(self) -> None:
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-m", "orchestrator.master.worker"],
            stdin=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,  # Ctrl-C reaches the parent alone
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._last: tuple[Plan, SharedRing, Path] | None = None
        self._send(self.scratch)

    def _end(self) -> None:
        self._child.kill()
        self._child.communicate()
        self._last = None

    def renew(self) -> None:
        """Another child, in the caller's present folder."""
        self._end()
        self._start()

    def is_ready(self) -> bool:
        """For another plan. A temporary folder may get cleaned while the child waits."""
        return self._child.poll() is None and self._files() == self._files_left

    def _files(self) -> set[tuple[str, ...]]:
        return {(folder, *sorted(names)) for folder, _, names in os.walk(self.scratch)}

    def empty_folder(self) -> Path:
        """In `scratch`, from which the files of earlier plans go."""
        self._last = None
        for each in self.scratch.iterdir():
            shutil.rmtree(each, ignore_errors=True)
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def _send(self, message: object) -> None:
        assert self._child.stdin
        with contextlib.suppress(OSError):  # a child that is already dead is reported by `run`
            pickle.dump(message, self._child.stdin)
            self._child.stdin.flush()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self.close()
        if isinstance(error, OSError) and is_disk_full(error):
            raise temporary_folder_error(error) from error

    def close(self) -> None:
        self._end()
        shutil.rmtree(self.scratch, ignore_errors=True)

    def _job(self, plan: Plan) -> tuple[Job, SharedRing]:
        """The same plan again needs neither sending nor a new ring."""
        outcome_path = self.scratch / "outcome"
        reserve_outcome(outcome_path)
        if self._last and self._last[0] is plan:
            _, ring, path = self._last
            ring.rewind()
            return Job(None, MASTER.path().absolute(), path, outcome_path), ring
        path = Path(tempfile.mkdtemp(dir=self.scratch), "ring")
        ring = SharedRing.create(path, plan)
        self._last = plan, ring, path
        return Job(plan, MASTER.path().absolute(), path, outcome_path), ring

    def run(
        self,
        plan: Plan,
        consume: Callable[[Batch], None],
        interrupted: threading.Event,
        connect: Callable[[Block], None] = lambda _: None,
    ) -> Outcome:
        """`connect` gets the mailbox, before the start."""
        try:
            job, ring = self._job(plan)
        except OSError as error:
            raise temporary_folder_error(error) from error
        connect(ring.mailbox)
        self._send(job)

        outcome, kill_at, running = None, None, True
        with keeping_away_from(self._child.pid) as move_away:
            while running and not outcome:
                move_away()
                time.sleep(_POLL if plan.pace.paced else _UNPACED_POLL)
                running = self._child.poll() is None
                outcome = read_outcome(job.outcome)
                if any(map(len, batch := ring.take())):
                    consume(batch)
                if interrupted.is_set():
                    ring.counters[shared.STOP] = 1
                    kill_at = kill_at or time.monotonic() + _GRACE
                    if time.monotonic() > kill_at:
                        self._child.kill()
        self._files_left = self._files()

        when = ring.moment(plan.start_time, plan.step)
        who = ring.caller([member.name for member in plan.schedule.members])
        if not outcome and not kill_at:
            return Outcome("failed", f"{who} failed {when}: {crash_cause(self._child.returncode)}")
        outcome = outcome or Outcome("interrupted", is_stuck=bool(ring.counters[shared.ACTIVE] >= 0))
        if outcome.is_stuck:
            outcome.message = f"interrupted {when}, in {who}, which had not returned {_GRACE:g} s later"
        elif outcome.status == "interrupted":
            outcome.message = f"interrupted {when}"
        return outcome

    def try_start(self, plan: Plan) -> list[str]:
        """Load and initialize the FMUs, without a step. Returns the notes."""
        with deferred_interrupts() as interrupted:
            outcome = self.run(replace(plan, ticks=0), lambda _: None, interrupted)
        if outcome.status != "completed":
            raise JounceError(outcome.message)
        return outcome.notes


def crash_cause(code: int) -> str:
    cause = signal.strsignal(-code) if code < 0 else f"exit code {code:#x}" if code > 255 else f"exit code {code}"
    return f"it crashed the stepping process ({cause})"
