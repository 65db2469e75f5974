"""The stepping process that waits for the next run of this process. The command starts it before its slow imports."""

import atexit
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING

from orchestrator.master.supervisor import Supervisor

if TYPE_CHECKING:
    from orchestrator.readying.setups import KeptSetup


def _inherited() -> object:
    """What a new stepping process would get from this one."""
    streams = []
    for descriptor in 1, 2:
        with suppress(OSError):
            status = os.fstat(descriptor)
            streams.append((status.st_dev, status.st_ino))
    processors: set[int] = set()
    if sys.platform == "linux":
        processors = os.sched_getaffinity(0)
    return dict(os.environ), list(sys.path), tempfile.gettempdir(), streams, processors


class Station:
    """A stepping process, with the setup that it ran last."""

    def __init__(self, *, uses_disk: bool = False) -> None:
        self.supervisor, self.inherited = Supervisor(), _inherited()
        self.uses_disk = uses_disk
        """For a process that has only one run, and so finds an earlier setup only in the cache folder."""
        self.is_new = True
        self.may_wait = False
        """For the next run, once this one has ended well."""
        self.last: KeptSetup | None = None


_WAITING: dict[int, Station] = {}
"""By the id of the process that started it, so that a fork leaves it alone."""


@atexit.register
def dismiss() -> None:
    if waiting := _WAITING.pop(os.getpid(), None):
        waiting.supervisor.close()


def start_for_command() -> None:
    dismiss()
    _WAITING[os.getpid()] = Station(uses_disk=True)


@contextmanager
def station() -> Iterator[Station]:
    """The one that waits, or a new one. Runs in several threads each have their own."""
    own = _WAITING.pop(os.getpid(), None)
    if own and not own.is_new and not (own.supervisor.is_ready() and own.inherited == _inherited()):
        own.supervisor.close()
        own = None
    own = own or Station()
    own.may_wait = False
    with ExitStack() as closing:
        closing.enter_context(own.supervisor)
        yield own
        own.is_new = own.uses_disk = False
        if own.may_wait and _WAITING.setdefault(os.getpid(), own) is own:
            closing.pop_all()
