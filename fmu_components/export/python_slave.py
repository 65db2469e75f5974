"""What runs inside an FMU of the Python flavour. It imports only numpy, pythonfmu and the declarations.

pythonfmu frees an instance twice once an exception has reached it. So a failure is logged, and every later step is
discarded.
"""

import importlib
import json
import math
import struct
import sys
import traceback
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from pythonfmu import Fmi2Slave
from pythonfmu.enums import Fmi2Status

from fmu_components.core.component import Component, data_type, substeps
from fmu_components.core.declaration import fields
from fmu_components.core.errors import suggestion
from fmu_components.core.layout import Variable, pack, unpack, variables
from fmu_components.core.scripts import SCRIPTS, load_script
from fmu_components.export.python_fallbacks import Fallbacks, Rule

_INSTANTIATED, _INITIALIZING, _STEPPING = range(3)
_SINGLE_PRECISION = 2.0**-23


def _read(variable: Variable) -> float:
    assert variable.home
    owner, name, index = variable.home
    value = getattr(owner, name)
    if not isinstance(value, tuple):
        return float(value)
    return float(np.ravel(value)[index] if isinstance(value[0], tuple) else value[index])


def _with(value: Any, index: int, number: float) -> Any:
    """A number or named tuple in which number `index` is replaced."""
    if not isinstance(value, tuple):
        return number
    part, inner = divmod(index, np.size(value[0]) if isinstance(value[0], tuple) else 1)
    kind: Any = type(value)
    return kind(*value[:part], _with(value[part], inner, number), *value[part + 1 :])


def _write(variable: Variable, value: float) -> None:
    assert variable.home
    owner, field, index = variable.home
    setattr(owner, field, _with(getattr(owner, field), index, value))


class _Refusal(Exception):
    """Its message needs no place in the code."""


class _Guarded(Fmi2Slave):
    _failure = ""

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            place = "" if isinstance(error, _Refusal) else f"{frame.filename}:{frame.lineno}: {type(error).__name__}: "
            self._failure = self._failure or f"{place}{error}"

    def _survived(self) -> bool:
        if self._failure:
            self.log(self._failure.replace("%", "%%"), Fmi2Status.error)  # pythonfmu passes it on as a format
        return not self._failure


class ComponentSlave(_Guarded):
    """A component's kernels as plain Python, with the checks of the native flavour."""

    component_type: ClassVar[type[Component]]

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        folder = Path(self.resources)
        facts, model, start = files = [
            (folder / name).read_bytes() for name in ("model.json", "model.bin", "start.bin")
        ]
        if (folder / "checksums.txt").read_bytes().split() != [b"%d" % zlib.crc32(content) for content in files]:
            raise _Refusal(f"the model's files in {folder} are truncated or damaged")
        self._facts = json.loads(facts)
        self._data = unpack(data_type(self.component_type), np.frombuffer(model))
        rules = [Rule(**each) for each in self._facts["fallbacks"]]
        self._fallbacks = Fallbacks(
            rules, lambda slot: _read(self._at_slot[slot]), lambda slot, value: _write(self._at_slot[slot], value)
        )
        self._tail = struct.Struct(f"<B??d{len(rules)}d")
        """Of a state: the mode, `_is_current`, `_has_warned`, the time, and the fallbacks' times."""
        self._restore(start + self._tail.pack(_INSTANTIATED, False, False, 0.0, *self._fallbacks.times))

    def _restore(self, state: bytes) -> None:
        packed, tail = state[: -self._tail.size], state[-self._tail.size :]
        block = np.frombuffer(packed)
        component = unpack(self.component_type, block)
        if pack(component).tobytes() != packed:
            raise _Refusal("the state is damaged: its sizes or offsets do not fit")
        self._component = component
        self._variables = variables(self._component, block)
        self._at_slot = {variable.slot: variable for variable in self._variables}
        owners = {self._component, *(variable.home[0] for variable in self._variables if variable.home)}
        self._watched = owners if self.component_type.__module__ in SCRIPTS else set()
        self._mode, self._is_current, self._has_warned, self._time, *self._fallbacks.times = self._tail.unpack(tail)
        self._failure = ""

    def _call(self, method: Callable[..., int], *arguments: float) -> None:
        if not self._failure and (status := method(self._data, *arguments)):
            raise _Refusal(self._facts["failures"].get(str(status), f"the kernel failed with status {status}"))
        for owner in self._watched:  # where the compiler would have caught a misspelt field
            kind: type = type(owner)
            for name in vars(owner).keys() - fields(kind).keys() - {"label"}:
                if not name.startswith("_"):
                    raise _Refusal(f"{kind.__name__} has no field '{name}'; {suggestion(name, fields(kind))}")

    def _initialize_if_stale(self) -> None:
        if self._mode == _INITIALIZING and not self._is_current:
            self._is_current = True
            with self._fallbacks.in_place(0.0):
                self._call(self._component.initialize)

    def _warn_once(self) -> None:
        if self._has_warned or not (rule := self._fallbacks.due()):
            return
        self._has_warned = True
        name = self._facts["names"][self._variables.index(self._at_slot[rule.input])]
        outcome = "so it and other such inputs are taken to be unconnected, and act as if nothing were there"
        if rule.only_warns:
            outcome = "although an answer is due, so it seems to be unconnected. Nothing takes its place"
        message = f"{name} has only ever been {rule.idle:g}, {outcome}. To mean that value from the start, add 1e-9"
        self.log(message.replace("%", "%%"), Fmi2Status.warning)

    def _variable(self, reference: int) -> Variable:
        if not 0 <= reference < len(self._variables):
            raise _Refusal(f"no variable has value reference {reference}")
        return self._variables[reference]

    def setup_experiment(self, start_time: float, *_: float | None) -> None:
        self._time = start_time

    def enter_initialization_mode(self) -> None:
        self._mode = _INITIALIZING

    def exit_initialization_mode(self) -> None:
        with self._guarded():
            self._initialize_if_stale()
        self._mode = _STEPPING

    def do_step(self, current_time: float, step_size: float) -> bool:
        with self._guarded():
            if self._mode != _STEPPING:
                raise _Refusal("fmi2DoStep may not be called before fmi2ExitInitializationMode")
            if not 0.0 < step_size < math.inf:
                raise _Refusal(f"cannot take a communication step of {step_size:g} s")
            if not abs(current_time - self._time) <= 2.0 * _SINGLE_PRECISION * abs(self._time) + 0.01 * step_size:
                raise _Refusal(f"a step cannot begin at {current_time:.9g} s, since the FMU is at {self._time:.9g} s")
            parts = substeps(step_size, self._facts["max_step"] or math.inf)
            with self._fallbacks.in_place(step_size):
                for _ in range(parts):
                    self._call(self._component.step, step_size / parts)
            self._time = current_time + step_size
            self._warn_once()
        return self._survived()

    def get_real(self, vrs: list[int]) -> list[float]:
        with self._guarded():
            self._initialize_if_stale()
            wanted = [self._variable(reference) for reference in vrs]
            if any(variable.state for variable in wanted):
                with self._fallbacks.in_place(0.0):
                    copy = unpack(self.component_type, pack(self._component))
                self._call(copy.derive)
                block = pack(copy)
                return [float(block[variable.slot]) if variable.state else _read(variable) for variable in wanted]
            return [_read(variable) for variable in wanted]
        return [0.0] * len(vrs)

    def set_real(self, vrs: list[int], values: list[float]) -> None:
        self._is_current = False
        with self._guarded():
            for reference, value in zip(vrs, values):
                variable = self._variable(reference)
                declared, name = variable.declared, self._facts["names"][reference]
                if variable.causality not in ("input", "parameter"):
                    raise _Refusal(f"{name} is calculated and cannot be set")
                if self._mode == _STEPPING and not declared.tunable and value != _read(variable):
                    raise _Refusal(f"{name} is fixed once initialization has ended")
                least, most = variable.accepted
                if not least <= value <= most:
                    raise _Refusal(f"{name} cannot be {value:g}")
                _write(variable, value)

    def _checksum(self, state: bytes) -> bytes:
        return zlib.crc32(self._facts["guid"].encode() + state).to_bytes(4, "little")

    def _get_fmu_state(self) -> bytes:
        """All fields, where pythonfmu would save only the variables."""
        tail = self._tail.pack(self._mode, self._is_current, self._has_warned, self._time, *self._fallbacks.times)
        state = pack(self._component).tobytes() + tail
        return self._checksum(state) + state

    def _set_fmu_state(self, state: bytes) -> None:
        with self._guarded():
            if state[:4] != self._checksum(state[4:]):
                raise _Refusal("the state is damaged or belongs to another FMU")
            self._restore(state[4:])

    @staticmethod
    def _fmu_state_to_bytes(state: bytes) -> bytes:
        return state

    @staticmethod
    def _fmu_state_from_bytes(state: bytes) -> bytes:
        return state


def _find(source: str, name: str) -> Any:
    if not source.endswith(".py"):
        return getattr(importlib.import_module(source), name)
    found = getattr(load_script(Path(source)).module, name)
    sys.path.append(str(Path(source).parent))  # for what it imports later
    return found


def slave_class(source: str, name: str) -> type:
    """For the class `name` of a module or file: a Jounce component, or a plain pythonfmu class."""
    found = _find(source, name)
    if issubclass(found, Component):
        return type("Slave", (ComponentSlave,), {"component_type": found})

    def __init__(self: Any, **arguments: Any) -> None:
        found.__init__(self, **arguments | {"resources": str(Path(source).parent)})

    def do_step(self: Any, current_time: float, step_size: float) -> bool:
        done = False
        with self._guarded():
            if (done := found.do_step(self, current_time, step_size)) is None:
                raise _Refusal("do_step must end with `return True`")
        return bool(self._survived() and done)

    return type(name, (found, _Guarded), {"__init__": __init__, "do_step": do_step})
