"""The memory-mapped ring through which the stepping process hands rows to its parent."""

from pathlib import Path

import numpy as np

from fmu_components.core.layout import Block, items_at, offsets, pack
from orchestrator.master.loop import ACTIVE, READ, WRITTEN, Ring

_BYTES = 16_000_000


class SharedRing:
    def __init__(self, path: Path) -> None:
        self.block: Block = np.memmap(path, np.float64, "r+")
        integers, place = self.block.view(np.int64), offsets(Ring)
        first, count = items_at(self.block, place["counters"])
        self.counters = integers[first : first + count]
        first, count = items_at(self.block, place["rows"])
        self.rows = self.block[first : first + count].reshape(-1, integers[place["width"]])

    @classmethod
    def create(cls, path: Path, width: int) -> "SharedRing":
        capacity = max(_BYTES // (8 * width), 16)
        ring = Ring(counters=[0] * 4, capacity=capacity, width=width, rows=np.zeros(capacity * width))
        ring.counters[ACTIVE] = -1
        pack(ring).tofile(path)
        return cls(path)

    def take(self) -> Block:
        """The rows written since the last call."""
        read, written = int(self.counters[READ]), int(self.counters[WRITTEN])
        rows = np.asarray(self.rows).take(np.arange(read, written), axis=0, mode="wrap")
        self.counters[READ] = written
        return rows
