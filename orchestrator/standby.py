"""A run that is ready to step, and what waits for the next run of this process: the stepping process and its system."""

import atexit
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from orchestrator.composition.fmus import is_native
from orchestrator.composition.memo import Made, fingerprint, noted
from orchestrator.composition.system import System
from orchestrator.evaluation.couplings import Coupling
from orchestrator.master.supervisor import Supervisor
from orchestrator.results.selection import Selection
from orchestrator.scenario.slots import OwnSlot


@dataclass
class Setup:
    """All that a run works out before its first step."""

    system: System
    selection: Selection
    couplings: list[Coupling]
    resolved: dict[str, bytes] | None = None
    """The scenario as an earlier run has written it into its folder."""

    @property
    def leaves_no_trace(self) -> bool:
        """In the stepping process. Users' code may keep state there, and pacing takes privileges."""
        system, scenario = self.system, self.system.scenario
        is_built_in = all(is_native(part, scenario) and not isinstance(part.slot, OwnSlot) for part in system.parts)
        return is_built_in and not (system.plan.pace.paced or system.live.is_used or system.plan.live.is_replay)

    @property
    def notes_its_files(self) -> bool:
        """Logs and packages have readers of their own, which do not tell what they read."""
        vehicles = self.system.scenario.vehicles()
        return not any(each.ssp or getattr(each.spec, "replay", None) for each in vehicles)


def _inherited() -> object:
    """What a new stepping process would get from this one."""
    streams = []
    for descriptor in 1, 2:
        with suppress(OSError):
            status = os.fstat(descriptor)
            streams.append((status.st_dev, status.st_ino))
    processors = os.sched_getaffinity(0) if sys.platform == "linux" else None
    return dict(os.environ), list(sys.path), tempfile.gettempdir(), streams, processors


class Station:
    """A stepping process, with the setup that it ran last."""

    def __init__(self) -> None:
        self.supervisor, self.inherited = Supervisor(), _inherited()
        self.is_new = True
        self.may_wait = False
        """For the next run, once this one has ended well."""
        self._key: bytes | None = None
        self._last: Made[Setup] | None = None

    def setup(self, given: object, make: Callable[[Path], Setup]) -> Setup:
        """That of the last run, if it was `given` the same and no file has changed. `make` gets an empty folder."""
        key = fingerprint((given, Path().absolute()))
        if not (key and key == self._key and self._last and self._last.still_holds()):
            self._last = None
            self._last = noted(lambda: make(self.supervisor.empty_folder()))
            self._key = key if self._last.value.notes_its_files else None
        if not (self.is_new or self._last.value.leaves_no_trace):
            self.supervisor.renew()
        return self._last.value

    @property
    def may_repeat(self) -> bool:
        return bool(self._key and self._last and self._last.files.is_comparable())


_WAITING: dict[int, Station] = {}
"""By the id of the process that started it, so that a fork leaves it alone."""


@atexit.register
def dismiss() -> None:
    if waiting := _WAITING.pop(os.getpid(), None):
        waiting.supervisor.close()


@contextmanager
def station() -> Iterator[Station]:
    """The one that waits, or a new one. Runs in several threads each have their own."""
    own = _WAITING.pop(os.getpid(), None)
    if own and not (own.supervisor.is_ready() and own.inherited == _inherited()):
        own.supervisor.close()
        own = None
    own = own or Station()
    own.may_wait = False
    with ExitStack() as closing:
        closing.enter_context(own.supervisor)
        yield own
        own.is_new = False
        if own.may_wait and _WAITING.setdefault(os.getpid(), own) is own:
            closing.pop_all()
