"""Results that run after run of one process would work out again."""

import copyreg
import hashlib
import pickle
import threading
from collections.abc import Callable, Hashable
from typing import Any, Generic, NamedTuple, TypeVar, cast

from fmu_components.chassis.vehicle import VehicleSpec
from fmu_components.multibody.structures import Structure
from fmu_components.reading.consulted import MAX_BYTES, Consulted, consult
from fmu_components.reading.units import EXPRESSIONS
from fmu_components.two_track.description import TableVehicleSpec

_Value = TypeVar("_Value")
_LARGE_AND_FROZEN = (VehicleSpec, TableVehicleSpec, Structure)
"""Case after case of a study has the same objects of these."""


class _Hasher(pickle.Pickler):
    def __init__(self) -> None:
        self.total, self._size = hashlib.sha256(), 0
        self.dispatch_table = {**copyreg.dispatch_table, **dict.fromkeys(_LARGE_AND_FROZEN, _by_fingerprint)}
        super().__init__(self, pickle.HIGHEST_PROTOCOL)

    def write(self, data: Any) -> None:
        self._size += memoryview(data).nbytes
        if self._size > MAX_BYTES:
            raise pickle.PicklingError
        self.total.update(pickle.PickleBuffer(data).raw())


def fingerprint(value: object) -> bytes | None:
    """The same only for equal values. None for one that is too large or deep to keep, or holds a local function."""
    hasher = _Hasher()
    try:
        hasher.dump(value)
    except (pickle.PicklingError, AttributeError, TypeError, RecursionError):
        return None
    return hasher.total.digest()


class Recent(Generic[_Value]):
    """Keeps the values that were used last, up to a total size."""

    def __init__(self, capacity: int) -> None:
        self._capacity, self._lock = capacity, threading.Lock()
        self._items: dict[Hashable, tuple[_Value, int]] = {}

    def get(self, key: Hashable) -> _Value | None:
        with self._lock:
            if key not in self._items:
                return None
            self._items[key] = self._items.pop(key)
            return self._items[key][0]

    def put(self, key: Hashable, value: _Value, size: int = 1) -> None:
        with self._lock:
            self._items[key] = value, size
            while sum(size for _, size in self._items.values()) > self._capacity:
                del self._items[next(iter(self._items))]

    def clear(self) -> None:
        with self._lock:
            self._items.clear()


_UNCHANGING = Recent[tuple[object, bytes]](16)
"""Objects by their identity, with their fingerprints."""


def lasting_fingerprint(value: object) -> bytes | None:
    """Of an object that never changes, so it is worked out only once."""
    if known := _UNCHANGING.get(id(value)):
        return known[1]
    if found := fingerprint(value.__reduce_ex__(pickle.HIGHEST_PROTOCOL)):
        _UNCHANGING.put(id(value), (value, found))
    return found


def _by_fingerprint(value: object) -> tuple[type, tuple[bytes]]:
    if not (found := lasting_fingerprint(value)):
        raise pickle.PicklingError
    return bytes, (found,)


Evaluated = dict[str, tuple[float, str] | None]
"""Texts that stood for numbers, each with its value if it was an expression."""


def _as_expression(text: str) -> tuple[float, str] | None:
    evaluate = EXPRESSIONS.get()
    return evaluate(text) if evaluate else None


class Made(NamedTuple, Generic[_Value]):
    """A value, with what went into it besides its arguments: files, and the scenario's parameters."""

    value: _Value
    files: Consulted
    texts: Evaluated

    def still_holds(self) -> bool:
        """Its files and parameters count as used again."""
        for path in self.files.contents:
            consult(path)
        return self.files.is_unchanged() and self.has_same_parameters()

    def has_same_parameters(self) -> bool:
        """As those that are in force."""
        try:
            return all(_as_expression(text) == was for text, was in self.texts.items())
        except ValueError:
            return False


def noted(make: Callable[[], _Value]) -> Made[_Value]:
    files, texts, outer = Consulted(), Evaluated(), EXPRESSIONS.get()

    def evaluate(text: str) -> tuple[float, str] | None:
        texts[text] = outer(text) if outer else None
        return texts[text]

    token = EXPRESSIONS.set(evaluate)
    try:
        with files.noting():
            return Made(make(), files, texts)
    finally:
        EXPRESSIONS.reset(token)


RESULTS = Recent[Made[Any]](32)


def remembered(function: Callable[..., _Value], *arguments: object) -> _Value:
    """Calls it, unless it was called with equal arguments and files. Callers share the result, and never change it."""
    if not (given := fingerprint(arguments)):
        return function(*arguments)
    made = RESULTS.get((function, given))
    if not (made and made.still_holds()):
        made = noted(lambda: function(*arguments))
        RESULTS.put((function, given), made)
    return cast("_Value", made.value)
