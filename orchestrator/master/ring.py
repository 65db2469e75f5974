"""The memory-mapped ring through which the stepping process and its parent talk."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from fmu_components.core.layout import Block, items_at, offsets, pack
from orchestrator.master import shared
from orchestrator.master.controls import RELEASED
from orchestrator.master.loop import TIMING_COLUMNS
from orchestrator.master.plan import Plan
from orchestrator.master.shared import Queue, Ring

RING_BYTES, PACED_RING_BYTES = 16_000_000, 64_000_000
_CHANGES = 200_000
_FIRST_COUNTERS = [-(index == shared.ACTIVE) for index in shared.COUNTERS]


class Batch(NamedTuple):
    """What has been written since the last one."""

    rows: Block
    """The recorded signals, then `loop.TIMING_COLUMNS`, then each FMU's time."""
    frames: Block
    changes: Block


def moment(rows: int, start_time: float, step: float) -> str:
    """In words, the time at which so many rows have been written."""
    return f"at t = {start_time + (rows - 1) * step:.6g} s" if rows else "during initialization"


def _queue(capacity: int, width: int) -> Queue:
    return Queue(capacity=capacity, width=width, values=np.zeros(capacity * width))


class SharedRing:
    def __init__(self, source: Path | Block) -> None:
        """A block serves where the loop runs in the process that reads it."""
        self.block: Block = np.memmap(source, np.float64, "r+") if isinstance(source, Path) else source
        place = offsets(Ring)
        self.counters, self.mailbox = self._items(place["counters"]).view(np.int64), self._items(place["mailbox"])
        self.rows, self._frames, self._changes = (self._rows(place[name]) for name in ("rows", "frames", "changes"))
        self._frames_read = 0

    def _items(self, slot: int) -> Block:
        first, count = items_at(self.block, slot)
        return np.asarray(self.block[first : first + count])

    def _rows(self, slot: int) -> Block:
        capacity, width = (self.block.view(np.int64)[slot + offsets(Queue)[name]] for name in ("capacity", "width"))
        return self._items(slot + offsets(Queue)["values"]).reshape(capacity, width)

    @classmethod
    def create(cls, path: Path | None, plan: Plan, size: int = 0) -> "SharedRing":
        """`size` is that of the rows, in bytes."""
        width = len(plan.schedule.recorded) + len(TIMING_COLUMNS) + len(plan.schedule.members)
        capacity = max((size or (PACED_RING_BYTES if plan.pace.paced else RING_BYTES)) // (8 * width), 16)
        ring = Ring(
            counters=_FIRST_COUNTERS,
            rows=_queue(min(capacity, plan.ticks + 1), width),
            frames=_queue(min(capacity, plan.ticks) // plan.frames.every + 2, len(plan.frames.signals)),
            changes=_queue(_CHANGES if plan.live.controls else 1, shared.CHANGE_WIDTH),
            mailbox=[RELEASED] * plan.mailbox,
        )
        if path is None:
            return cls(pack(ring))
        path.write_bytes(pack(ring).data)  # in full, since a mapped page that finds no room kills the process
        return cls(path)

    def touch(self) -> None:
        """Take the page faults before the clock starts."""
        for rows in self.rows, self._frames, self._changes:
            rows[:] = 0.0

    def go_to(self, counters: list[int]) -> None:
        """Back to the counters of a moment at which all had been taken."""
        self.counters[:], self._frames_read = counters, counters[shared.FRAMES]

    def rewind(self) -> None:
        self.go_to(_FIRST_COUNTERS)

    def moment(self, start_time: float, step: float) -> str:
        """How far the run has come, for a message."""
        return moment(int(self.counters[shared.WRITTEN]), start_time, step)

    def caller(self, names: list[str]) -> str:
        """Which of the FMUs was called last and has not returned well."""
        return names[active] if (active := int(self.counters[shared.ACTIVE])) >= 0 else "the master"

    def take(self) -> Batch:
        counters = self.counters
        written, frames, changes = (int(counters[each]) for each in (shared.WRITTEN, shared.FRAMES, shared.CHANGES))
        batch = Batch(
            self.rows.take(np.arange(counters[shared.READ], written) % len(self.rows), axis=0),
            self._frames.take(np.arange(self._frames_read, frames) % len(self._frames), axis=0),
            self._changes.take(np.arange(counters[shared.CHANGES_READ], changes) % len(self._changes), axis=0),
        )
        counters[shared.READ], self._frames_read, counters[shared.CHANGES_READ] = written, frames, changes
        return batch
