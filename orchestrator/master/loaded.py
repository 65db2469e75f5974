"""An instance of an FMU, loaded into this process by FMPy."""

import contextlib
import ctypes
import sys
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from fmpy import calloc, fmi2, free
from fmpy.fmi1 import FMICallException
from fmpy.logging import addLoggerProxy

from fmu_components.core.declaration import fields
from orchestrator.master.calls import DISCARD
from orchestrator.master.integrator import Continuous, Functions
from orchestrator.master.plan import Member, Pin
from orchestrator.master.slave import Pins, Slave, WholePin

LOG: deque[str] = deque(maxlen=3)
"""The latest errors that FMUs have logged while we were `listening`."""


def _log(_environment: Any, _name: bytes, status: int, _category: bytes, message: bytes | None) -> None:
    if status >= DISCARD and message:
        LOG.append(" ".join(message.decode(errors="replace").split()))


_LOGGER = fmi2.fmi2CallbackLoggerTYPE(_log)
_FMPYS_LOGGER = fmi2.fmi2CallbackLoggerTYPE(fmi2.printLogMessage)


def _through_proxy(logger: Any) -> Any:
    """FMPy's proxy formats the messages. It is one for the whole process, and serves the logger it was given last."""
    callbacks = fmi2.fmi2CallbackFunctions(logger=logger)
    addLoggerProxy(ctypes.byref(callbacks))
    return callbacks.logger


@contextlib.contextmanager
def listening() -> Iterator[None]:
    """Collects in `LOG`. Afterwards, other users of FMPy in this process get their messages again."""
    LOG.clear()
    _through_proxy(_LOGGER)
    try:
        yield
    finally:
        _through_proxy(_FMPYS_LOGGER)


def _keep_python_apart(resources: Path) -> None:
    """Forget the modules that a pythonfmu FMU has just imported, so that the next one's of the same name are its own.

    pythonfmu also gives up a reference to its module's globals for each instance, which this restores.
    """
    for name, module in list(sys.modules.items()):
        if Path(getattr(module, "__dict__", {}).get("__file__") or "").is_relative_to(resources.resolve()):
            for kept in module, vars(module):
                ctypes.pythonapi.Py_IncRef(ctypes.py_object(kept))
            if not name.startswith(("pythonfmu", "jounce_")):
                del sys.modules[name]


class Loaded:
    """To be made while `listening`."""

    def __init__(self, member: Member) -> None:
        self.member = member
        is_python = (member.folder / "resources" / "slavemodule.txt").is_file()
        kind = fmi2.FMU2Slave if member.continuous is None else fmi2.FMU2Model
        self.fmu = kind(
            guid=member.guid,
            unzipDirectory=member.folder,
            modelIdentifier=member.identifier,
            instanceName=member.name,
        )
        self._callbacks = fmi2.fmi2CallbackFunctions()
        self._callbacks.logger = _through_proxy(_LOGGER)
        self._callbacks.allocateMemory = fmi2.fmi2CallbackAllocateMemoryTYPE(calloc)
        self._callbacks.freeMemory = fmi2.fmi2CallbackFreeMemoryTYPE(free)
        # Many FMUs keep even their errors to themselves unless logging is on, and with all of it on, a step is slow.
        self.fmu.instantiate(callbacks=self._callbacks, loggingOn=True)
        if is_python:
            _keep_python_apart(member.folder / "resources")
            return  # pythonfmu logs exceptions in no category
        with contextlib.suppress(FMICallException):
            self.fmu.setDebugLogging(False, [])
            if member.error_categories:
                self.fmu.setDebugLogging(True, member.error_categories)

    def enter_initialization(self, start_time: float) -> None:
        for pin, value in self.member.values.items():
            getattr(self.fmu, f"set{pin.type}")(
                [pin.reference], [value if pin.type in ("Real", "String") else int(value)]
            )
        self.fmu.setupExperiment(startTime=start_time)
        self.fmu.enterInitializationMode()

    def asks_to_end(self) -> bool:
        """After a discarded step."""
        try:
            return self.member.continuous is None and bool(self.fmu.getBooleanStatus(fmi2.fmi2Terminated))
        except FMICallException:
            return False

    def _address(self, name: str) -> int:
        return ctypes.cast(getattr(self.fmu.dll, f"fmi2{name}"), ctypes.c_void_p).value or 0

    def _pins(self, verb: str, pins: list[Pin]) -> Pins:
        reals = np.array([pin.reference for pin in pins if pin.type == "Real"], np.uint32)
        wholes = [
            WholePin(function=self._address(verb + pin.type), reference=pin.reference, is_boolean=pin.type == "Boolean")
            for pin in pins[len(reals) :]
        ]
        return Pins(function=self._address(f"{verb}Real"), references=reals.tobytes(), count=len(reals), wholes=wholes)

    def for_loop(self, start_time: float, shown: list[int]) -> Slave:
        member = self.member
        inputs, outputs = self._pins("Set", list(member.sources)), self._pins("Get", member.outputs)
        slave = Slave(instance=self.fmu.component, inputs=inputs, outputs=outputs)
        slave.shown = self._pins("Get", [Pin("Real", reference) for reference in shown])
        if member.continuous is None:
            slave.do_step = self._address("DoStep")
            return slave
        states, indicators = ([0.0] * count for count in member.continuous)
        slave.last_inputs = [0.0] * len(member.sources)
        slave.continuous = Continuous(
            "",
            instance=self.fmu.component,
            fmi=Functions("", **{name: self._address(name) for name in fields(Functions)}),
            time=start_time,
            **dict.fromkeys(("states", "trial", "rates", "mean_rates"), states),
            **dict.fromkeys(("indicators", "earlier_indicators"), indicators),
        )
        return slave
