"""The loops of many masters in this process, stepped in threads. No loop ever reads what another writes."""

import ctypes
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orchestrator.master import shared
from orchestrator.master.in_process import STATUS, STEPS_TO_PAUSE, TICK, InProcessMaster

Integers = NDArray[np.int64]
_POINTER, _INTEGER = ctypes.c_void_p, ctypes.c_int64
_LEAST_STEPS_A_THREAD = 32
"""Fewer are done before another thread is awake."""


def address_of(block: NDArray[Any], slot: int) -> int:
    return int(block.ctypes.data) + slot * block.itemsize


def _for_c(master: InProcessMaster, keeps_rows: bool) -> list[int]:
    """The fields of a `Loop` in many_loops.c."""
    ring = master.ring
    return [
        master.address_of(0),
        address_of(ring.block, 0),
        master.address_of(STEPS_TO_PAUSE),
        address_of(ring.counters, shared.WRITTEN),
        address_of(ring.counters, shared.READ),
        len(ring.rows),
        keeps_rows,
    ]


class ManyLoops:
    """Unless it `keeps_rows`, what the loops record is dropped."""

    def __init__(self, masters: Sequence[InProcessMaster], library: Path, threads: int, *, keeps_rows: bool) -> None:
        self._library = ctypes.CDLL(str(library))
        self._library.step_loops.argtypes = [_POINTER] * 3 + [_INTEGER] * 3
        self._library.gather_slots.argtypes = self._library.scatter_slots.argtypes = [_POINTER, _POINTER, _INTEGER]
        self._loops = np.array([_for_c(master, keeps_rows) for master in masters], np.int64)
        self._ticks = np.array([master.address_of(TICK) for master in masters], np.int64)
        self._statuses = np.array([master.address_of(STATUS) for master in masters], np.int64)
        self.threads = min(threads, len(masters))
        self._pool = ThreadPoolExecutor(max(self.threads - 1, 1), "jounce")

    def close(self) -> None:
        self._pool.shutdown()

    def gather(self, addresses: Integers, kind: type = np.float64) -> NDArray[Any]:
        """The slots at these addresses, which are a contiguous array."""
        values: NDArray[Any] = np.empty(addresses.shape, kind)
        self._library.gather_slots(addresses.ctypes.data, values.ctypes.data, addresses.size)
        return values

    def scatter(self, addresses: Integers, values: NDArray[np.float64]) -> None:
        """Both have the same shape."""
        addresses, values = np.ascontiguousarray(addresses), np.ascontiguousarray(values)
        self._library.scatter_slots(addresses.ctypes.data, values.ctypes.data, addresses.size)

    def ticks(self) -> Integers:
        return self.gather(self._ticks, np.int64)

    def statuses(self) -> Integers:
        return self.gather(self._statuses, np.int64)

    def step(self, steps: Integers) -> Integers:
        """Each loop takes its number of steps, or ends. Returns those that are left because its ring is full."""
        untaken, left, count = steps.astype(np.int64), np.zeros(len(steps), np.int64), len(steps)

        def work(first: int) -> None:
            blocks = self._loops.ctypes.data, untaken.ctypes.data, left.ctypes.data
            self._library.step_loops(*blocks, count, shared.PAUSED, first)

        threads, others = min(self.threads, int(steps.sum()) // _LEAST_STEPS_A_THREAD), []
        try:
            for thread in range(1, threads):
                others.append(self._pool.submit(work, thread * count // threads))
            work(0)
        finally:
            busy = [each for each in others if not each.cancel()]
            try:
                wait(busy)
            finally:  # after Ctrl-C too, no thread may go on stepping
                wait(busy)
        return left
