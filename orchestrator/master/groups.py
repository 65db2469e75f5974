"""How the FMI functions address variables, and the groups in which foreign.h sets and gets them."""

import math
from collections.abc import Container, Iterable
from itertools import groupby
from typing import NamedTuple

import numpy as np

from fmu_components.network.foreign import NUMERIC_TYPES, Group

LARGEST_EXACT = 2**53
"""Up to here a float holds every whole number."""
_NAMES_IN_FMI_3 = {"Real": "Float64", "Integer": "Int32"}
_C_TYPES = {"Real": "float64", "Integer": "int32", "Boolean": "bool"}


class ValueReference(NamedTuple):
    """How the FMI functions address a variable, or one element of an array."""

    type: str
    """One of `NUMERIC_TYPES`, or `String`."""
    number: int
    element: int = 0
    size: int = 1
    """That of its array, which can only be set and read whole. The last index runs fastest."""
    is_negated: bool = False
    """Whether it is a negated alias of FMI 1.0."""

    @property
    def is_real(self) -> bool:
        return self.type in ("Real", "Float32")

    def whole_array(self) -> list["ValueReference"]:
        """For a scalar, itself."""
        return [self._replace(element=element) for element in range(self.size)]

    def without_sign(self) -> "ValueReference":
        """What all aliases of a variable share."""
        return self._replace(is_negated=False) if self.is_negated else self

    def with_sign(self, value: float) -> float:
        """From the variable's value to that of this alias, or back."""
        if not self.is_negated:
            return value
        return float(not value) if self.type == "Boolean" else -value


def type_name(kind: str, version: int) -> str:
    """As that version of FMI spells it."""
    return _NAMES_IN_FMI_3.get(kind, kind) if version == 3 else kind


def c_type(kind: str, version: int = 3) -> np.dtype[np.generic]:
    return np.dtype("int32" if (kind, version) == ("Boolean", 2) else _C_TYPES.get(kind, kind.lower()))


def check_fits(value: float, kind: str) -> None:
    """Raises ValueError unless a variable of this type can hold the number. An `int` counts as exact."""
    if not math.isfinite(value):
        raise ValueError(f"{value:g} is not a finite number")
    if kind == "Boolean" and value not in (0.0, 1.0):
        raise ValueError("expected True or False")
    if kind == "Float32" and abs(value) > float(np.finfo(np.float32).max):
        raise ValueError(f"{value:g} is too large for a Float32")
    if kind in ("Real", "Float32", "Boolean"):
        return
    limits = np.iinfo(c_type(kind).name)
    if value % 1 or not limits.min <= value <= limits.max:
        sign = " without a sign" if limits.min == 0 else ""
        raise ValueError(f"{value} is not a whole number of {limits.bits} bits{sign}")
    if isinstance(value, float) and abs(value) > LARGEST_EXACT:
        raise ValueError(f"{value:g} is beyond 2^53, and may have been rounded: write its digits in `parameters`")


def symbol(name: str, version: int, identifier: str) -> str:
    """In a binary, that of a function such as `DoStep`."""
    return f"{identifier}_fmi{name}" if version == 1 else f"fmi{version}{name}"


def function_name(verb: str, group: Group) -> str:
    """Such as `GetFloat64`, for the verb `Get`."""
    return verb + type_name(NUMERIC_TYPES[group.type], group.version)


def in_calling_order(reference: ValueReference, is_fixed: bool = False) -> tuple[int, bool, bool]:
    """A key for a stable sort, after which there are the fewest groups."""
    return NUMERIC_TYPES.index(reference.type), is_fixed, reference.is_negated


def groups_of(references: Iterable[ValueReference], version: int, fixed: Container[ValueReference] = ()) -> list[Group]:
    """Their values come in the order of `references`, in which each array must be whole."""
    groups = []
    for (kind, is_fixed, is_negated), run in groupby(references, lambda each: in_calling_order(each, each in fixed)):
        members = list(run)
        numbers = np.array([each.number for each in members if each.element == 0], np.uint32)
        group = Group(version=version, type=kind, is_negated=is_negated, is_fixed=is_fixed)
        group.references, group.reference_count, group.value_count = numbers.tobytes(), len(numbers), len(members)
        groups.append(group)
    return groups
