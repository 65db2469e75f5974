"""What a benchmark reports, and how it reads memory."""

import contextlib
import statistics
import time
from typing import NamedTuple

import psutil


class Measurement(NamedTuple):
    quantity: str
    unit: str
    samples: list[float]
    target: float | None = None

    @property
    def value(self) -> float:
        return statistics.median(self.samples)

    @property
    def met(self) -> bool:
        return self.target is None or self.value <= self.target


def resident_bytes(process: psutil.Process) -> int:
    with contextlib.suppress(psutil.Error):
        return sum(each.memory_info().rss for each in (process, *process.children(recursive=True)))
    return 0


def peak_bytes(process: psutil.Popen, interval: float = 0.01) -> int:
    """Watches the process until it ends."""
    peak = 0
    while process.poll() is None:
        peak = max(peak, resident_bytes(process))
        time.sleep(interval)
    return peak
