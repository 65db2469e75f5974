"""An instance of an FMU, loaded into this process by FMPy."""

import contextlib
import ctypes
import sys
from pathlib import Path

import numpy as np
from fmpy import calloc, fmi2, free
from fmpy.fmi1 import FMICallException

from fmu_components.core.declaration import fields
from orchestrator.master.handle import InstanceHandle, IntegerReference, ValueReferences
from orchestrator.master.integrator import ContinuousState, Functions, choose_solver
from orchestrator.master.log import Logger
from orchestrator.master.plan import ScheduledInstance, ValueReference

Values = dict[ValueReference, float | str]


def _keep_python_apart(resources: Path) -> None:
    """Forget the modules that a pythonfmu FMU has just imported, so that the next one's of the same name are its own.

    pythonfmu also gives up a reference to its module's globals for each instance, which this restores.
    """
    folder = resources.resolve()
    for name, module in list(sys.modules.items()):
        if Path(getattr(module, "__dict__", {}).get("__file__") or "").is_relative_to(folder):
            for kept in module, vars(module):
                ctypes.pythonapi.Py_IncRef(ctypes.py_object(kept))
            if not name.startswith(("pythonfmu", "jounce_")):
                del sys.modules[name]


class LoadedInstance:
    def __init__(self, member: ScheduledInstance, logger: Logger) -> None:
        self.member = member
        self.is_python = (member.folder / "resources" / "slavemodule.txt").is_file()
        kind = fmi2.FMU2Slave if member.continuous is None else fmi2.FMU2Model
        self.fmu = kind(
            guid=member.guid,
            unzipDirectory=member.folder,
            modelIdentifier=member.identifier,
            instanceName=member.name,
        )
        self._callbacks = fmi2.fmi2CallbackFunctions()
        self._callbacks.logger = logger.function
        self._callbacks.componentEnvironment = logger.environment
        self._callbacks.allocateMemory = fmi2.fmi2CallbackAllocateMemoryTYPE(calloc)
        self._callbacks.freeMemory = fmi2.fmi2CallbackFreeMemoryTYPE(free)
        self.instantiate()

    def instantiate(self) -> None:
        member = self.member
        # Many FMUs keep even their errors to themselves unless logging is on.
        self.fmu.instantiate(callbacks=self._callbacks, loggingOn=True)
        if self.is_python:
            _keep_python_apart(member.folder / "resources")
            return  # pythonfmu logs exceptions in no category
        with contextlib.suppress(FMICallException):
            if member.log_categories:
                self.fmu.setDebugLogging(False, [])
            self.fmu.setDebugLogging(True, member.log_categories)

    def set(self, values: Values) -> None:
        for reference, value in values.items():
            setter = getattr(self.fmu, f"set{reference.type}")
            setter([reference.number], [value if reference.type in ("Real", "String") else int(value)])

    def enter_initialization(
        self, start_time: float, values: Values | None = None, inputs: Values | None = None
    ) -> None:
        """`values` and `inputs` go over the member's own."""
        self.set(self.member.values | (values or {}))
        self.fmu.setupExperiment(tolerance=self.member.tolerance, startTime=start_time)
        self.fmu.enterInitializationMode()
        self.set(self.member.input_values | (inputs or {}))

    def free_instance(self) -> None:
        if self.fmu.component:
            self.fmu.fmi2FreeInstance(self.fmu.component)
        self.fmu.component = None

    def serialized_state(self) -> bytes:
        state = self.fmu.getFMUstate()
        try:
            return bytes(self.fmu.serializeFMUstate(state))
        finally:
            self.fmu.freeFMUstate(state)

    def restore_state(self, serialized: bytes) -> None:
        state = self.fmu.deSerializeFMUstate(serialized, fmi2.fmi2FMUstate())
        try:
            self.fmu.setFMUstate(state)
        finally:
            self.fmu.freeFMUstate(state)

    def _address(self, name: str) -> int:
        return ctypes.cast(getattr(self.fmu.dll, f"fmi2{name}"), ctypes.c_void_p).value or 0

    def _references(self, verb: str, references: list[ValueReference]) -> ValueReferences:
        reals = np.array([reference.number for reference in references if reference.type == "Real"], np.uint32)
        integers = [
            IntegerReference(
                function=self._address(verb + reference.type),
                number=reference.number,
                is_boolean=reference.type == "Boolean",
            )
            for reference in references[len(reals) :]
        ]
        return ValueReferences(
            function=self._address(f"{verb}Real"), numbers=reals.tobytes(), count=len(reals), integers=integers
        )

    def for_loop(self, start_time: float, shown: list[int], master: ctypes.CDLL) -> InstanceHandle:
        member = self.member
        inputs, outputs = self._references("Set", list(member.sources)), self._references("Get", member.outputs)
        inputs.fixed = sum(reference.type == "Real" for reference in member.fixed)
        for integer, reference in zip(inputs.integers, list(member.sources)[inputs.count :]):
            integer.is_fixed = reference in member.fixed
        handle = InstanceHandle(instance=self.fmu.component, inputs=inputs, outputs=outputs)
        handle.shown = self._references("Get", [ValueReference("Real", number) for number in shown])
        if member.continuous is None:
            handle.do_step = self._address("DoStep")
            handle.get_boolean_status = self._address("GetBooleanStatus")
            handle.get_real_status = self._address("GetRealStatus")
            return handle
        states, indicators = ([0.0] * count for count in member.continuous)
        handle.last_inputs = [0.0] * len(member.sources)
        handle.continuous = ContinuousState(
            "",
            instance=self.fmu.component,
            fmi=Functions("", **{name: self._address(name) for name in fields(Functions)}),
            time=start_time,
            **dict.fromkeys(("states", "trial", "rates", "next_rates", "mean_rates", "floors"), states),
            **dict.fromkeys(("indicators", "earlier_indicators"), indicators),
        )
        choose_solver(handle.continuous, member.tolerance, master, owner=self)
        return handle
