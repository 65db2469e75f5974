"""What the stepping process is asked to do, and how it ended."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

Status = Literal["completed", "failed", "interrupted"]


class Signal(NamedTuple):
    name: str
    unit: str
    description: str


@dataclass
class Member:
    """One instance of an unpacked FMU. The integer keys and lists are value references."""

    name: str
    folder: Path
    identifier: str
    guid: str
    every: int
    parameters: dict[int, float]
    first_output: int
    outputs: list[int] = field(default_factory=list)
    sources: dict[int, int] = field(default_factory=dict)
    """For each connected input, its place on the bus."""


@dataclass
class Schedule:
    members: list[Member]
    bus: list[Signal]
    recorded: list[int]
    unconnected: list[str]

    def place(self, signal: str) -> int:
        return [each.name for each in self.bus].index(signal)


class StopAtRest(NamedTuple):
    signal: str
    threshold: float
    ticks: int


@dataclass
class Plan:
    schedule: Schedule
    step: float
    ticks: int
    paced: bool = False
    rest: StopAtRest | None = None


@dataclass
class Outcome:
    status: Status
    message: str = ""
    first_step_at: float | None = None
    """Seconds since the epoch."""
    notes: list[str] = field(default_factory=list)
