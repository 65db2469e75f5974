"""The stepping process: loads the FMUs, finds their common start, and runs the compiled loop.

It reads its scratch folder and then jobs from standard input, all pickled. That input closes only if the parent is
gone, and then it removes the folder and stops.
"""

import contextlib
import ctypes
import gc
import os
import pickle
import queue
import shutil
import sys
import threading
import traceback
from functools import lru_cache
from pathlib import Path
from typing import NoReturn

from orchestrator.master.algorithm import Master
from orchestrator.master.job import Job, write_outcome
from orchestrator.master.parent import hide_input
from orchestrator.master.ring import SharedRing

_mapped = lru_cache(maxsize=1)(SharedRing)


def _listen(jobs: "queue.SimpleQueue[Job]") -> NoReturn:
    scratch: Path | None = None
    with contextlib.suppress(EOFError, pickle.UnpicklingError):
        scratch = pickle.load(sys.stdin.buffer)
        while True:
            jobs.put(pickle.load(sys.stdin.buffer))
    if scratch:
        shutil.rmtree(scratch, ignore_errors=True)
    os._exit(1)


def _flush() -> None:
    sys.stdout.flush()
    ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None).fflush(None)


def _serve() -> NoReturn:
    jobs: queue.SimpleQueue[Job] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=[jobs], daemon=True).start()
    gc.freeze()
    job = jobs.get()
    plan = job.plan
    while True:
        plan = job.plan or plan
        assert plan
        outcome = Master(plan, _mapped(job.ring), job.library).carry_out()
        _flush()
        os.chdir(job.ring.anchor)  # Windows cannot delete a folder in which a process waits
        write_outcome(job.outcome, outcome)
        job = jobs.get()


if __name__ == "__main__":
    hide_input()
    try:
        _serve()
    finally:
        traceback.print_exc()
        os._exit(1)  # some FMUs crash when their library is unloaded
