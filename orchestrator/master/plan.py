"""What the stepping process is asked to do, and how it ended."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from fmu_components.core.table import Knot
from fmu_components.network.program import Instruction
from fmu_components.network.stepping import BusState, Network, ScheduleEntry
from orchestrator.master.groups import ValueReference
from orchestrator.master.live import Live
from orchestrator.master.pacing import Pace

Status = Literal["completed", "failed", "interrupted"]
ENDLESS_TICKS = 2**53


class SignalInfo(NamedTuple):
    name: str
    unit: str
    description: str


class Recorded(NamedTuple):
    """The signal is the value at `bus_index`, times `factor` plus `offset`."""

    signal: SignalInfo
    bus_index: int
    factor: float = 1.0
    offset: float = 0.0


@dataclass
class ScheduledInstance:
    """One instance of an unpacked FMU. Its outputs and sources are in calling order, with each array whole."""

    name: str
    folder: Path
    identifier: str
    guid: str
    version: int = 2
    """Of FMI."""
    every: int = 1
    substeps: int = 1
    values: dict[ValueReference, float | str] = field(default_factory=dict)
    first_output: int = 0
    outputs: list[ValueReference] = field(default_factory=list)
    log_categories: list[str] = field(default_factory=list)
    continuous: tuple[int, int] | None = None
    """For model exchange, the numbers of states and of event indicators."""
    tolerance: float | None = None
    """Relative. The FMU is told it, and model exchange is integrated to it, or at a fixed step if there is none."""
    program: list[Instruction] = field(default_factory=list)
    after: list[Instruction] = field(default_factory=list)
    sources: dict[ValueReference, int] = field(default_factory=dict)
    """For each driven input, its bus index once the program has run."""
    fixed: set[ValueReference] = field(default_factory=set)
    """Of the sources, the parameters that can be set only at the start."""
    input_values: dict[ValueReference, float | str] = field(default_factory=dict)
    """Start values of inputs, which may not be set before initialization mode, as `values` are."""
    structural_values: dict[ValueReference, float | str] = field(default_factory=dict)
    """Set in configuration mode, before all others."""
    element_starts: dict[ValueReference, float | str] = field(default_factory=dict)
    """The FMU's own start values of the elements of its arrays."""
    initializes_once: bool = False
    """Whether an FMU of FMI 1.0 must not be started again while its inputs settle."""
    delay: int = 0
    logged_names: dict[str, str] | None = None
    is_native: bool = False
    """Whether it is a compiled Jounce component."""

    def entry(self, step: float) -> ScheduleEntry:
        return ScheduleEntry(
            every=self.every,
            substeps=self.substeps,
            step=self.every * step / self.substeps,
            delay=self.delay,
            program=self.program,
            after=self.after,
            sources=list(self.sources.values()),
            first_output=self.first_output,
            output_count=len(self.outputs),
        )


@dataclass
class Schedule:
    members: list[ScheduledInstance]
    bus: list[SignalInfo]
    start: list[float]
    tables: list[list[Knot]]
    recorded: list[Recorded]
    watch: list[Instruction] = field(default_factory=list)
    triggers: list[Instruction] = field(default_factory=list)
    stops: list[int] = field(default_factory=list)
    """The bus indices of the values that end the run when they are not 0."""

    def network(self, step: float, start_time: float) -> tuple[Network, BusState]:
        entries = [member.entry(step) for member in self.members]
        inputs = [0.0] * max((len(entry.sources) for entry in entries), default=0)
        bus_state = BusState(bus=self.start, earlier=self.start, inputs=inputs)
        network = Network(start=start_time, step=step, entries=entries, tables=self.tables)
        network.watch, network.triggers = self.watch, self.triggers
        return network, bus_state


class StopAtRest(NamedTuple):
    speeds: dict[int, float]
    """By bus index, the size below which a vehicle stands."""
    ticks: int


class RealtimeOptions(NamedTuple):
    """Of a paced run, to the operating system. None asks for nothing."""

    cpu: int | None = None
    priority: int | None = None
    lock_memory: int | None = None


class Endpoint(NamedTuple):
    """Where a UDP link's socket is bound, if it has an address."""

    name: str
    address: str
    port: int


@dataclass
class Frames:
    """Variables that are read once in `every` steps."""

    every: int = 1
    references: list[list[ValueReference]] = field(default_factory=list)
    """For each member, or for none."""
    signals: list[SignalInfo] = field(default_factory=list)


@dataclass
class Plan:
    schedule: Schedule
    step: float
    ticks: int
    start_time: float = 0.0
    pace: Pace = field(default_factory=Pace)
    realtime_options: RealtimeOptions = field(default_factory=RealtimeOptions)
    live: Live = field(default_factory=Live)
    endpoints: list[Endpoint] = field(default_factory=list)
    """One for each of the live links."""
    mailbox: int = 0
    """How many of the live controls the parent sets."""
    frames: Frames = field(default_factory=Frames)
    rest: StopAtRest | None = None
    bounds: dict[int, float] = field(default_factory=dict)
    """By bus index, the size past which a signal ends the run."""

    @property
    def is_endless(self) -> bool:
        return self.ticks == ENDLESS_TICKS


@dataclass
class Outcome:
    status: Status
    message: str = ""
    first_step_at: float | None = None
    """Seconds since the epoch."""
    notes: list[str] = field(default_factory=list)
    grants: dict[str, str] = field(default_factory=dict)
    pace: Pace = field(default_factory=Pace)
    packets: dict[str, dict[str, int]] = field(default_factory=dict)
    """The counts of each live link."""
    buses: dict[str, dict[str, Any]] = field(default_factory=dict)
    """The counts of each CAN bus."""
    is_stuck: bool = False
    """Whether it was interrupted in an FMU that did not return."""
