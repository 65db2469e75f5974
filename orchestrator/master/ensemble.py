"""The FMUs of a schedule, loaded into this process and brought to their common start."""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from fmpy import calloc, fmi2, free
from fmpy.logging import addLoggerProxy

from fmu_components.core.errors import JounceError
from fmu_components.core.layout import Block
from orchestrator.master.plan import Member, Schedule

_MAX_PASSES = 50
_TOLERANCE = 1e-7
_FMI2_DISCARD = 2


class FmuError(JounceError):
    """An FMU refused a call, or gave a value that is not finite."""


class Slave:
    """An instance of an FMU."""

    def __init__(self, member: Member) -> None:
        self.member = member
        self.fmu: Any = None
        self.callbacks = fmi2.fmi2CallbackFunctions()
        self.logger = self.callbacks.logger = fmi2.fmi2CallbackLoggerTYPE(self._log)
        self.callbacks.allocateMemory = fmi2.fmi2CallbackAllocateMemoryTYPE(calloc)
        self.callbacks.freeMemory = fmi2.fmi2CallbackFreeMemoryTYPE(free)
        addLoggerProxy(ctypes.byref(self.callbacks))

    def _log(self, _environment: Any, name: bytes, status: int, _category: bytes, message: bytes) -> None:
        if status >= _FMI2_DISCARD:
            _LOG.append(message.decode(errors="replace"))

    def enter_initialization(self) -> None:
        member = self.member
        self.fmu = fmi2.FMU2Slave(
            guid=member.guid, unzipDirectory=member.folder, modelIdentifier=member.identifier, instanceName=member.name
        )
        self.fmu.instantiate(callbacks=self.callbacks)
        self.fmu.setReal(list(member.parameters), list(member.parameters.values()))
        self.fmu.setupExperiment(startTime=0.0)
        self.fmu.enterInitializationMode()

    def set_inputs(self, bus: Block) -> None:
        self.fmu.setReal(list(self.member.sources), bus[list(self.member.sources.values())])

    def get_outputs(self, bus: Block) -> None:
        first = self.member.first_output
        bus[first : first + len(self.member.outputs)] = self.fmu.getReal(self.member.outputs)


_LOG: list[str] = []
"""The errors that FMUs have logged. FMPy's logger proxy is one for the whole process."""


def last_logged_error(otherwise: str) -> str:
    return _LOG[-1] if _LOG else otherwise


class Ensemble:
    def __init__(self, schedule: Schedule, calling: Callable[[int], None]) -> None:
        """`calling` is told the index of each FMU before it is called."""
        self.schedule, self._announce = schedule, calling
        self.slaves = [Slave(member) for member in schedule.members]
        self.bus = np.zeros(len(schedule.bus))
        self.notes: list[str] = []

    @contextmanager
    def _calling(self, slave: Slave) -> Iterator[None]:
        self._announce(self.slaves.index(slave))
        try:
            yield
        except Exception as error:  # FMPy raises plain Exception for an FMU that does not load
            raise FmuError(last_logged_error(str(error))) from error
        if not np.isfinite(self.bus).all():
            raise FmuError(self.not_finite())

    def not_finite(self) -> str:
        place = int(np.argmin(np.isfinite(self.bus)))
        return f"{self.schedule.bus[place].name} is {self.bus[place]}"

    def initialize(self) -> None:
        """Pass values round the ports, in stepping order, until they stop changing."""
        for slave in self.slaves:
            with self._calling(slave):
                slave.enter_initialization()
                slave.get_outputs(self.bus)
        for _ in range(_MAX_PASSES):
            before = self.bus.copy()
            for slave in self.slaves:
                with self._calling(slave):
                    slave.set_inputs(self.bus)
                    slave.get_outputs(self.bus)
            change = np.abs(self.bus - before) / (1.0 + np.abs(self.bus))
            if change.max(initial=0.0) < _TOLERANCE:
                break
        else:
            worst = self.schedule.bus[int(change.argmax())].name
            self.notes.append(
                f"the start is not quite in equilibrium ({worst} still changes), as when the tires lack the grip for it"
            )
        for slave in self.slaves:
            with self._calling(slave):
                slave.fmu.exitInitializationMode()

    def terminate(self) -> None:
        for slave in self.slaves:
            with self._calling(slave):
                slave.fmu.terminate()
                slave.fmu.freeInstance()
