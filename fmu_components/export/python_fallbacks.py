"""The fallbacks of unconnected.py in the Python flavour, which holds no C of ours. It follows unconnected.h."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

_ENDED, _WAITED_OUT = -1.0, math.inf
_GRACE = 0.05


class Rule(NamedTuple):
    """A `Fallback` whose input is a slot."""

    input: int
    group: str
    target: int | None
    value: float
    source: int | None
    waits: bool
    gate: int | None
    threshold: float
    window: float
    idle: float
    only_warns: bool


class Fallbacks:
    def __init__(self, rules: list[Rule], read: Callable[[int], float], write: Callable[[int, float], None]) -> None:
        self._rules, self._read, self._write = rules, read, write
        self.times = [0.0] * len(rules)
        """How long each has waited or acted."""

    def _set_group(self, group: str, time: float) -> None:
        self.times = [time if rule.group == group else own for rule, own in zip(self._rules, self.times)]

    def _wait_for_answer(self, index: int, step: float) -> None:
        rule = self._rules[index]
        is_asked = rule.only_warns if rule.gate is None else abs(self._read(rule.gate) - rule.idle) > rule.threshold
        if is_asked and self.times[index] >= rule.window:
            self._set_group(rule.group, _WAITED_OUT)
        elif is_asked:
            self.times[index] += step
        elif not rule.only_warns:
            self.times[index] = 0.0

    def _advance(self, step: float) -> None:
        for index, rule in enumerate(self._rules):
            time = self.times[index]
            if time == _ENDED:
                continue
            if self._read(rule.input) != rule.idle:
                if rule.waits or time <= rule.window:
                    self._set_group(rule.group, _ENDED)
                self.times[index] = _ENDED
            elif not rule.waits:
                self.times[index] += step if time < _GRACE else 0.0
            elif time != _WAITED_OUT:
                self._wait_for_answer(index, step)

    def _begun(self) -> Iterator[tuple[Rule, float]]:
        for rule, time in zip(self._rules, self.times):
            if time == _WAITED_OUT or (time != _ENDED and not rule.waits):
                yield rule, time

    @contextmanager
    def in_place(self, step: float) -> Iterator[None]:
        """For a step of this length. One of 0 leaves no trace."""
        before, replaced = list(self.times), []
        self._advance(step)
        for rule, _ in self._begun():
            if rule.target is not None:
                replaced.append((rule.target, self._read(rule.target)))
                self._write(rule.target, rule.value if rule.source is None else rule.value * self._read(rule.source))
        try:
            yield
        finally:
            for slot, value in reversed(replaced):
                self._write(slot, value)
            self.times = self.times if step else before

    def due(self) -> Rule | None:
        """One that is to be reported."""
        reported = (rule for rule, time in self._begun() if time >= _GRACE)
        return next((rule for rule in reported if rule.target is not None or rule.only_warns), None)
