"""What FMUs log: the causes of their failures, and their warnings."""

import copy
import ctypes
import itertools
import re
import weakref
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from fmpy import fmi2, fmi3

from orchestrator.master.calls import DISCARD, ERROR, WARNING

MAX_WARNINGS = 5
"""Different messages of one FMU that become notes. The others are counted."""
_LONGEST = 2000
_REFERENCE = re.compile(r"##|#([ribs]?\d+)#")

Listener = Callable[[int, bytes], None]
"""Takes a message's status and text."""
_ENVIRONMENTS = itertools.count(1)
_by_environment: weakref.WeakValueDictionary[int, "Logger"] = weakref.WeakValueDictionary()
_by_instance: weakref.WeakValueDictionary[int | None, "Logger"] = weakref.WeakValueDictionary()
"""FMI 1.0 has no environment, and hands back the instance. None stands for the one that is being made."""


@ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int, ctypes.c_char_p)
def _pass_to_master(environment: int, status: int, message: bytes) -> None:
    """An FMU that does not hand back its environment is taken to belong to the latest master."""
    if message and _by_environment:
        known = _by_environment.get(environment) or _by_instance.get(environment) or _by_instance.get(None)
        logger = known or _by_environment[max(_by_environment)]
        if listener := logger.listener():
            listener(status, message)


def _pass_from_fmi_3(environment: int, status: int, _: bytes, message: bytes) -> None:
    _pass_to_master(environment, status, message)


class Logger:
    """Of one master or rig. Unlike FMPy's proxy it needs no switching when other FMUs run in the same process."""

    function_of_fmi_3 = fmi3.fmi3LogMessageCallback(_pass_from_fmi_3)

    def __init__(self, library: ctypes.CDLL, listener: Listener) -> None:
        self.listener, self.environment = weakref.WeakMethod(listener), next(_ENVIRONMENTS)
        self.function = ctypes.cast(library.log_message, fmi2.fmi2CallbackLoggerTYPE)
        ctypes.c_void_p.in_dll(library, "log_listener").value = ctypes.cast(_pass_to_master, ctypes.c_void_p).value
        _by_environment[self.environment] = self

    def adopt(self, instance: int | None) -> None:
        """Take the messages of an instance of FMI 1.0, or with None those of the next."""
        _by_instance.pop(None, None)
        _by_instance[instance] = self


class _Message(NamedTuple):
    row: int
    status: int
    text: bytes


class FmuLog:
    """Of one instance, in bounded memory. A message's `row` is the number of rows that were recorded before it."""

    def __init__(self, names: Mapping[str, str] | None = None) -> None:
        """`names` are those of the variables that messages refer to, as `#r12#` does to `r12`, or `#12#` to `12`."""
        self._names = names
        self._latest: _Message | None = None
        self._errors: deque[_Message] = deque(maxlen=3)
        self._first_rows: dict[bytes, int] = {}
        self._counts: dict[bytes, int] = {}
        self._unlisted = 0

    def copy(self) -> "FmuLog":
        other = copy.copy(self)
        other._errors, other._first_rows = self._errors.copy(), self._first_rows.copy()
        other._counts = self._counts.copy()
        return other

    def add(self, status: int, text: bytes, row: int = 0) -> None:
        self._latest = _Message(row, status, text)
        if status < WARNING:
            return
        if status >= DISCARD:
            self._errors.append(self._latest)
        if text in self._counts or len(self._counts) < MAX_WARNINGS:
            self._first_rows.setdefault(text, row)
            self._counts[text] = self._counts.get(text, 0) + 1
        else:
            self._unlisted += 1

    def _readable(self, text: bytes) -> str:
        line, names = " ".join(text.decode(errors="replace").split())[:_LONGEST], self._names
        if names is None:
            return line
        return _REFERENCE.sub(lambda found: names.get(found[1], found[0]) if found[1] else "#", line)

    @property
    def last_row(self) -> int:
        return self._latest.row if self._latest else 0

    def ends_in_error(self) -> bool:
        return any(each.row == self.last_row and each.status >= ERROR for each in self._errors)

    def take_cause(self, row: int = 0) -> str:
        """The errors of that row, or else its last message. They are no warnings any more."""
        found = [each for each in self._errors if each.row == row]
        if not found and self._latest and self._latest.row == row:
            found = [self._latest]
        for each in found:
            self._counts.pop(each.text, None)
        self._errors.clear()
        return "; ".join(self._readable(each.text) for each in found)

    def warnings(self, name: str, moment: Callable[[int], str]) -> Iterator[str]:
        """As notes. `moment` puts a row into words."""
        for text, count in self._counts.items():
            often = f" ({count} times in all)" if count > 1 else ""
            yield f"{name} warned {moment(self._first_rows[text])}: {self._readable(text)}{often}"
        if self._unlisted:
            yield f"{name} logged {self._unlisted} more warnings"
