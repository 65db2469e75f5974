"""A scenario's named values, and the expressions over them that may stand for any number."""

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from fmu_components.core.constants import GRAVITY
from fmu_components.core.errors import InputError, suggestion
from fmu_components.reading.units import EXPRESSIONS, Unit, parse_unit, split_quantity
from orchestrator.wiring.dimensions import combined
from orchestrator.wiring.expressions import Term, Tree, evaluated, expression, quantity

MAX_CHAIN = 50
_PLAIN = re.compile(r"(?>[-+\u2212]?[\d.,]+(?:[eE][-+]?\d+)?)(\s+1/\w+|\s*[^\W\d][^+,]*|\s*[%°][^+,]*)?", re.DOTALL)
"""A number, which may have a unit."""
_OPERATOR = re.compile(r"[-+*/^(<>=]")
_SPACED = re.compile(r"\s[-+]\s|[-+*/]\s*\d|\s(if|and|or)\s")
_RESERVED = ("time", "pi", "true", "false", "if", "else", "and", "or", "not", "in", "is", "none")


def _constant(tree: Tree) -> float:
    if isinstance(tree, float):
        return tree
    if not isinstance(tree, Term):
        raise ValueError("this value is fixed before the run, so it cannot depend on time; see `inputs` and `events`")
    operands = [_constant(operand) for operand in tree.operands]
    number = evaluated(tree.operation, operands)
    if not math.isfinite(number):
        raise ValueError("the expression has no finite value")
    exponents = [getattr(each, "exponents", {}) for each in operands]
    return quantity(number, combined(tree.operation, exponents, operands[-1]))


class Parameters:
    def __init__(self, written: Mapping[str, str] | None = None) -> None:
        self._written = {name.lower(): text for name, text in (written or {}).items()}
        self._values: dict[str, float | None] = {}
        self.used: set[str] = set()
        for name, text in self._written.items():
            if name in _RESERVED:
                raise InputError(
                    f"'{name}' has a meaning of its own, so it cannot name a parameter", getattr(text, "where", None)
                )

    def offer(self, written: Mapping[str, str]) -> None:
        """Add those of which it has none yet."""
        self._written = {name.lower(): text for name, text in written.items()} | self._written

    def check(self) -> None:
        """Evaluate them all, without counting that as a use."""
        for name in self._written:
            self._value(name)

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._written

    def __getitem__(self, name: str) -> float:
        """Raises ValueError for an unknown name."""
        if name not in self:
            raise ValueError(f"there is no parameter '{name}'; {suggestion(name, self._written)}")
        self.used.add(name.lower())
        return self._value(name.lower())

    def _value(self, name: str) -> float:
        text = self._written[name]
        if name not in self._values:
            self._values[name] = None
            try:
                if sum(value is None for value in self._values.values()) > MAX_CHAIN:
                    raise ValueError(f"it is reached through more than the limit of {MAX_CHAIN} later parameters")
                with self.in_force():
                    number, unit = split_quantity(text, "1")
                own = Unit({"m": 1, "s": -2}, GRAVITY) if unit == "g" else parse_unit(unit or "1")
            except (ValueError, RecursionError) as error:
                raise InputError(f"parameters.{name}: {error}", getattr(text, "where", None)) from None
            self._values[name] = quantity(number * own.factor + own.offset, own.exponents)
        if (value := self._values[name]) is None:
            raise InputError(f"the parameter '{name}' depends on itself", getattr(text, "where", None))
        return value

    def _is_expression(self, text: str) -> bool:
        if not (plain := _PLAIN.fullmatch(text)):
            return text in self or text.lower() == "pi" or bool(_OPERATOR.search(text))
        if not (unit := plain[1]):
            return False
        factors = re.findall(r"[*/]\s+(\w+)|\s[*/](\w+)|\*(\w+)", unit)
        return any("".join(name) in self for name in factors) or bool(
            _SPACED.search(re.sub(r"(\^|\*\*|\w)-?\d", "", unit))
        )

    def _evaluate(self, text: str) -> tuple[float, str] | None:
        if not self._is_expression(text.strip()):
            return None
        value = _constant(expression(text, self.__getitem__))
        exponents = getattr(value, "exponents", {})
        return float(value), Unit(exponents).si_name if exponents else ""

    @contextmanager
    def in_force(self) -> Iterator[None]:
        token = EXPRESSIONS.set(self._evaluate)
        try:
            yield
        finally:
            EXPRESSIONS.reset(token)
