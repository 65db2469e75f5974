"""What the stepping thread asks of the operating system. Each request is granted or not, and the run goes on."""

import contextlib
import ctypes
import gc
import os
import sys
from collections.abc import Callable

from orchestrator.master.plan import Wishes

GRANTED = "granted"
_ALL_PAGES = 3
"""MCL_CURRENT and MCL_FUTURE."""


def _pin(cpu: int) -> None:
    if (count := os.cpu_count()) and cpu >= count:
        raise ValueError(f"this machine's processors are 0 to {count - 1}")
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {cpu})
    elif sys.platform == "win32":
        import psutil

        psutil.Process().cpu_affinity([cpu])
    else:
        raise OSError("this system cannot pin a thread")


def _raise_priority(priority: int) -> None:
    if hasattr(os, "sched_setscheduler"):
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(priority))
    elif sys.platform == "win32":
        import psutil

        (process := psutil.Process()).nice(psutil.REALTIME_PRIORITY_CLASS)
        if process.nice() != psutil.REALTIME_PRIORITY_CLASS:
            raise OSError("Windows gave high priority instead")
    else:
        raise OSError("this system has no real-time scheduler")


def _lock_memory(_: int) -> None:
    if sys.platform == "win32":
        raise OSError("Windows cannot lock all of a process's memory")
    if ctypes.CDLL(None, use_errno=True).mlockall(_ALL_PAGES):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _asked(request: Callable[[int], None], value: int) -> str:
    try:
        request(value)
    except (OSError, ValueError, OverflowError) as error:
        return f"not granted: {getattr(error, 'strerror', None) or error}"
    return GRANTED


def request(wishes: Wishes) -> dict[str, str]:
    """For the calling thread. Also stops the garbage collector, which would pause a component in Python."""
    gc.disable()
    with contextlib.suppress(AttributeError):
        ctypes.windll.winmm.timeBeginPeriod(1)  # type: ignore[attr-defined]
    requests = {"cpu": _pin, "priority": _raise_priority, "lock_memory": _lock_memory}
    return {key: _asked(requests[key], value) for key, value in wishes._asdict().items() if value is not None}
