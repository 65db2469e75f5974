"""The memory-mapped ring through which the stepping process hands rows to its parent."""

from pathlib import Path

import numpy as np

from fmu_components.core.layout import Block, items_at, offsets, pack
from orchestrator.master.loop import ACTIVE, READ, WRITTEN, Ring


class SharedRing:
    def __init__(self, path: Path) -> None:
        self.block: Block = np.memmap(path, np.float64, "r+")
        integers, place = self.block.view(np.int64), offsets(Ring)
        first, count = items_at(self.block, place["counters"])
        self.counters = integers[first : first + count]
        first, count = items_at(self.block, place["rows"])
        self.rows = self.block[first : first + count].reshape(-1, integers[place["width"]])

    @classmethod
    def create(cls, path: Path, width: int, size: int = 16_000_000) -> "SharedRing":
        """`size` is in bytes."""
        capacity = max(size // (8 * width), 16)
        ring = Ring(counters=[0] * 4, capacity=capacity, width=width, rows=np.zeros(capacity * width))
        ring.counters[ACTIVE] = -1
        pack(ring).tofile(path)
        return cls(path)

    def moment(self, start_time: float, step: float) -> str:
        """How far the run has come, for a message."""
        written = int(self.counters[WRITTEN])
        return f"at t = {start_time + (written - 1) * step:.6g} s" if written else "during initialization"

    def caller(self, names: list[str]) -> str:
        """Which of the FMUs was called last and has not returned well."""
        return names[active] if (active := int(self.counters[ACTIVE])) >= 0 else "the master"

    def take(self) -> Block:
        """The rows written since the last call."""
        read, written = int(self.counters[READ]), int(self.counters[WRITTEN])
        rows = np.asarray(self.rows).take(np.arange(read, written), axis=0, mode="wrap")
        self.counters[READ] = written
        return rows
