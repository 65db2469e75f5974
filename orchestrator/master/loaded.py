"""An instance of an FMU, loaded into this process by FMPy. There is a class for each version of FMI."""

import contextlib
import ctypes
import math
import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from fmpy import calloc, fmi1, fmi2, fmi3, free
from fmpy.fmi1 import FMICallException

from fmu_components.core.declaration import fields
from fmu_components.export.platforms import host
from orchestrator.master.calls import WARNING, Events, Stepper
from orchestrator.master.continuous import ContinuousState, Functions
from orchestrator.master.groups import (
    LARGEST_EXACT,
    ValueReference,
    c_type,
    function_name,
    groups_of,
    symbol,
    type_name,
)
from orchestrator.master.handle import InstanceHandle, Transfer
from orchestrator.master.integrator import choose_solver
from orchestrator.master.log import Logger
from orchestrator.master.plan import ScheduledInstance
from orchestrator.master.prototypes import FMU2Slave

Values = dict[ValueReference, float | str]

_POINTER, _SIZE = ctypes.c_void_p, ctypes.c_size_t
_TRANSFER = ctypes.CFUNCTYPE(ctypes.c_int, _POINTER, _POINTER, _SIZE, _POINTER)
_TRANSFER_OF_ARRAYS = ctypes.CFUNCTYPE(ctypes.c_int, _POINTER, _POINTER, _SIZE, _POINTER, _SIZE)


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


class LoadedInstance(ABC):
    """Made by `load`."""

    def __init__(self, member: ScheduledInstance, logger: Logger, wrapper: Any) -> None:
        self.member, self._logger = member, logger
        self.is_python = (member.folder / "resources" / "slavemodule.txt").is_file()
        binaries, file_name = member.folder.resolve() / "binaries", f"{member.identifier}{host().suffix}"
        places = [binaries / folder / file_name for folder in host().folders(member.version)]
        self.fmu = wrapper(
            libraryPath=str(next(filter(Path.is_file, places), places[0])),
            guid=member.guid,
            unzipDirectory=member.folder,
            modelIdentifier=member.identifier,
            instanceName=member.name,
        )
        self.elements: Values = {}
        """What the elements of arrays were last set to. Setting one sets the others again."""
        self.instantiate()

    @abstractmethod
    def _instantiate(self) -> None:
        """With logging on, since many FMUs keep even their errors to themselves otherwise."""

    @abstractmethod
    def _enter_initialization(self, start_time: float, values: Values, inputs: Values) -> None: ...

    @abstractmethod
    def _free(self) -> None: ...

    def instantiate(self) -> None:
        self._instantiate()
        if not self.fmu.component:
            raise RuntimeError("it refused to be instantiated, and logged no cause")
        if self.is_python:  # pythonfmu logs exceptions in no category
            _keep_python_apart(self.member.folder / "resources")
        else:
            with contextlib.suppress(FMICallException):
                self._choose_log_categories()

    def _choose_log_categories(self) -> None:
        if self.member.log_categories:
            self.fmu.setDebugLogging(False, [])
        self.fmu.setDebugLogging(True, self.member.log_categories)

    def _address(self, name: str) -> int:
        function = getattr(self.fmu.dll, symbol(name, self.member.version, self.member.identifier))
        return ctypes.cast(function, ctypes.c_void_p).value or 0

    def _check(self, name: str, status: int) -> None:
        if status > WARNING:
            raise FMICallException(symbol(name, self.member.version, self.member.identifier), status)

    def _transfer(self, verb: str, reference: ValueReference, values: Any) -> None:
        """`values` points to those of the whole array."""
        name = verb + type_name(reference.type, self.member.version)
        arguments = self.fmu.component, ctypes.byref(ctypes.c_uint32(reference.number)), 1, values
        if self.member.version == 3:
            self._check(name, _TRANSFER_OF_ARRAYS(self._address(name))(*arguments, reference.size))
        else:
            self._check(name, _TRANSFER(self._address(name))(*arguments))

    def _set_array(self, reference: ValueReference, values: Sequence[Any]) -> None:
        if reference.type == "String":
            self._transfer("Set", reference, (ctypes.c_char_p * len(values))(*(each.encode() for each in values)))
            return
        cells = np.array([reference.with_sign(each) for each in values], c_type(reference.type, self.member.version))
        self._transfer("Set", reference, cells.ctypes.data)

    def set(self, values: Values) -> None:
        self.elements |= {reference: value for reference, value in values.items() if reference.size > 1}
        for first in dict.fromkeys(reference._replace(element=0) for reference in values):
            known = self.elements if first.size > 1 else values
            self._set_array(first, [known[each] for each in first.whole_array()])

    def get(self, reference: ValueReference) -> float:
        """NaN for an integer that a float cannot hold."""
        cells = np.zeros(reference.size, c_type(reference.type, self.member.version))
        self._transfer("Get", reference, cells.ctypes.data)
        value = cells[reference.element].item()
        if not reference.is_real and abs(value) > LARGEST_EXACT:
            return math.nan
        return float(reference.with_sign(bool(value) if reference.type == "Boolean" else value))

    def enter_initialization(
        self, start_time: float, values: Values | None = None, inputs: Values | None = None
    ) -> None:
        """`values` and `inputs` go over the member's own."""
        member = self.member
        self.elements = dict(member.element_starts)
        self._enter_initialization(start_time, member.values | (values or {}), member.input_values | (inputs or {}))

    def exit_initialization(self) -> None:
        self.fmu.exitInitializationMode()

    def free_instance(self) -> None:
        if self.fmu.component:
            self._free()
        self.fmu.component = None

    def serialized_state(self) -> bytes:
        raise NotImplementedError("FMI 1.0 has no saved states")

    def restore_state(self, serialized: bytes) -> None:
        raise NotImplementedError("FMI 1.0 has no saved states")

    def room_for_lanes(self) -> int:
        """The doubles that it needs to step at once with other instances of its FMU. 0 if it cannot."""
        if not (self.member.is_native and hasattr(self.fmu.dll, "jounceRoomForLanes")):
            return 0
        function = ctypes.CFUNCTYPE(_SIZE, _POINTER)(("jounceRoomForLanes", self.fmu.dll))
        return int(function(self.fmu.component))

    def lanes_address(self) -> int:
        return ctypes.cast(self.fmu.dll.jounceDoStepInLanes, ctypes.c_void_p).value or 0

    def _transfers(self, verb: str, references: list[ValueReference]) -> list[Transfer]:
        groups = groups_of(references, self.member.version, self.member.fixed if verb == "Set" else ())
        return [Transfer(function=self._address(function_name(verb, group)), group=group) for group in groups]

    def for_loop(self, start_time: float, shown: list[ValueReference], master: ctypes.CDLL) -> InstanceHandle:
        member = self.member
        handle = InstanceHandle(instance=self.fmu.component, stepper=Stepper(version=member.version))
        handle.inputs = self._transfers("Set", list(member.sources))
        handle.outputs, handle.shown = self._transfers("Get", member.outputs), self._transfers("Get", shown)
        handle.cells = [0.0] * max(len(member.sources), len(member.outputs), len(shown))
        if member.continuous is None:
            handle.stepper.do_step = self._address("DoStep")
            return handle
        states, indicators = ([0.0] * count for count in member.continuous)
        handle.last_inputs = [0.0] * len(member.sources)
        handle.continuous = ContinuousState(
            "",
            instance=self.fmu.component,
            fmi=Functions("", **{name: self._address(name) for name in fields(Functions)}),
            time=start_time,
            events=Events(version=member.version),
            **dict.fromkeys(("states", "trial", "floors"), states),
            **dict.fromkeys(("rates", "next_rates", "mean_rates", "first_rates"), states),
            **dict.fromkeys(("indicators", "earlier_indicators"), indicators),
        )
        choose_solver(handle.continuous, member.tolerance, master, owner=self)
        return handle


class _Fmi1(LoadedInstance):
    """It has no initialization mode, so while the inputs settle the loop has it start again with each new set."""

    def __init__(self, member: ScheduledInstance, logger: Logger) -> None:
        self._callbacks = fmi1.fmi1CallbackFunctions()
        self._callbacks.logger = ctypes.cast(logger.function, fmi1.fmi1CallbackLoggerTYPE)
        self._callbacks.allocateMemory = fmi1.fmi1CallbackAllocateMemoryTYPE(calloc)
        self._callbacks.freeMemory = fmi1.fmi1CallbackFreeMemoryTYPE(free)
        self._renew = ctypes.CFUNCTYPE(ctypes.c_void_p)(self._new_instance)
        self._start_time, self._values = 0.0, Values()
        super().__init__(member, logger, fmi1.FMU1Slave)

    def _instantiate(self) -> None:
        self._logger.adopt(None)
        self.fmu.instantiate(functions=self._callbacks, loggingOn=True)
        self._logger.adopt(self.fmu.component)

    def _choose_log_categories(self) -> None:
        """It has none."""

    def _enter_initialization(self, start_time: float, values: Values, inputs: Values) -> None:
        self._start_time, self._values = start_time, values | inputs
        self.set(self._values)

    def _new_instance(self) -> int | None:
        """For the loop, to which no exception can pass: None if it fails, which the FMU's log then explains."""
        try:
            self.fmu.terminate()
            self.free_instance()
            self.instantiate()
            self.set(self._values)
        except BaseException:
            return None
        return int(self.fmu.component)

    def exit_initialization(self) -> None:
        """The loop has initialized it."""

    def _free(self) -> None:
        self.fmu.fmi1FreeSlaveInstance(self.fmu.component)

    def for_loop(self, start_time: float, shown: list[ValueReference], master: ctypes.CDLL) -> InstanceHandle:
        handle = super().for_loop(start_time, shown, master)
        handle.last_inputs = [math.nan] * len(self.member.sources)
        handle.initialize_slave, handle.start_time = self._address("InitializeSlave"), start_time
        if not self.member.initializes_once:
            handle.renew = ctypes.cast(self._renew, ctypes.c_void_p).value or 0
        return handle


class _Fmi2(LoadedInstance):
    def __init__(self, member: ScheduledInstance, logger: Logger) -> None:
        self._callbacks = fmi2.fmi2CallbackFunctions()
        self._callbacks.logger = logger.function
        self._callbacks.componentEnvironment = logger.environment
        self._callbacks.allocateMemory = fmi2.fmi2CallbackAllocateMemoryTYPE(calloc)
        self._callbacks.freeMemory = fmi2.fmi2CallbackFreeMemoryTYPE(free)
        super().__init__(member, logger, FMU2Slave if member.continuous is None else fmi2.FMU2Model)

    def _instantiate(self) -> None:
        self.fmu.instantiate(callbacks=self._callbacks, loggingOn=True)

    def _enter_initialization(self, start_time: float, values: Values, inputs: Values) -> None:
        self.set(values)
        self.fmu.setupExperiment(tolerance=self.member.tolerance, startTime=start_time)
        self.fmu.enterInitializationMode()
        self.set(inputs)

    def _free(self) -> None:
        self.fmu.fmi2FreeInstance(self.fmu.component)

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

    def for_loop(self, start_time: float, shown: list[ValueReference], master: ctypes.CDLL) -> InstanceHandle:
        handle = super().for_loop(start_time, shown, master)
        if self.member.continuous is None:
            handle.stepper.get_boolean_status = self._address("GetBooleanStatus")
            handle.stepper.get_real_status = self._address("GetRealStatus")
        return handle


class _Fmi3(LoadedInstance):
    """For co-simulation it gets no event mode, and is not allowed to return early."""

    def __init__(self, member: ScheduledInstance, logger: Logger) -> None:
        super().__init__(member, logger, fmi3.FMU3Slave if member.continuous is None else fmi3.FMU3Model)

    def _instantiate(self) -> None:
        member, fmu = self.member, self.fmu
        resources = os.fsencode(f"{member.folder.resolve() / 'resources'}{os.sep}")
        is_visible, is_logging = False, True
        first = member.name.encode(), member.guid.encode(), resources, is_visible, is_logging
        logger = self._logger.environment, self._logger.function_of_fmi_3
        if member.continuous is not None:
            fmu.component = fmu.fmi3InstantiateModelExchange(*first, *logger)
            return
        has_event_mode, may_return_early, no_update = False, False, fmi3.fmi3IntermediateUpdateCallback()
        fmu.component = fmu.fmi3InstantiateCoSimulation(
            *first, has_event_mode, may_return_early, None, 0, *logger, no_update
        )

    def _address(self, name: str) -> int:
        """By its name in FMI 2.0, too."""
        renamed = {"GetDerivatives": "GetContinuousStateDerivatives", "NewDiscreteStates": "UpdateDiscreteStates"}
        return super()._address(renamed.get(name, name))

    def _enter_initialization(self, start_time: float, values: Values, inputs: Values) -> None:
        if self.member.structural_values:
            self.fmu.fmi3EnterConfigurationMode(self.fmu.component)
            self.set(self.member.structural_values)
            self.fmu.fmi3ExitConfigurationMode(self.fmu.component)
        self.set(values)
        self.fmu.enterInitializationMode(tolerance=self.member.tolerance, startTime=start_time)
        self.set(inputs)

    def _free(self) -> None:
        self.fmu.fmi3FreeInstance(self.fmu.component)

    def serialized_state(self) -> bytes:
        state = self.fmu.getFMUState()
        try:
            return bytes(self.fmu.serializeFMUState(state))
        finally:
            self.fmu.freeFMUState(state)

    def restore_state(self, serialized: bytes) -> None:
        state = fmi3.fmi3FMUState()
        self.fmu.deserializeFMUState(serialized, state)
        try:
            self.fmu.setFMUState(state)
        finally:
            self.fmu.freeFMUState(state)


def load(member: ScheduledInstance, logger: Logger) -> LoadedInstance:
    return (_Fmi1, _Fmi2, _Fmi3)[member.version - 1](member, logger)
