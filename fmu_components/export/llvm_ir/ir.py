"""LLVM's intermediate representation, as far as kernels use it. Sizes are those of a 64-bit processor."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple


class UntranslatableError(Exception):
    """The message names what has no translation."""


class Type(NamedTuple):
    kind: str
    """int, double, float, ptr or void; or array, vector, struct or packed, which have `parts`."""
    bits: int = 0
    parts: tuple["Type", ...] = ()
    """Of an array or a vector, only the first."""
    length: int = 0

    @property
    def is_scalar(self) -> bool:
        return self.bits > 0

    @property
    def is_struct(self) -> bool:
        return self.kind in ("struct", "packed")

    @property
    def items(self) -> tuple["Type", ...]:
        return self.parts if self.is_struct else self.parts * self.length

    @property
    def alignment(self) -> int:
        if self.is_scalar or self.kind == "vector":
            return self.size
        return 1 if self.kind == "packed" else max((part.alignment for part in self.parts), default=1)

    @property
    def size(self) -> int:
        """In bytes, with the padding that it has in an array."""
        if self.is_scalar:
            return _power_of_two((self.bits + 7) // 8)
        if self.is_struct:
            end = self.offsets[-1] + self.parts[-1].size if self.parts else 0
            return _aligned(end, self.alignment)
        size = self.length * self.parts[0].size
        return _power_of_two(size) if self.kind == "vector" else size

    @property
    def offsets(self) -> list[int]:
        """Of its items, in bytes."""
        offsets, end = [], 0
        for item in self.items:
            offsets.append(end if self.kind == "packed" else _aligned(end, item.alignment))
            end = offsets[-1] + item.size
        return offsets

    def scalars(self, start: int = 0) -> Iterator[tuple[int, "Type"]]:
        """The offset and type of each number or pointer in it."""
        if self.is_scalar:
            yield start, self
        for offset, item in zip(self.offsets, self.items):
            yield from item.scalars(start + offset)

    @property
    def scalar_types(self) -> list["Type"]:
        return [kind for _, kind in self.scalars()]

    def span(self, indices: list[int]) -> slice:
        """Which of an aggregate's scalars belong to one of its parts."""
        first, kind = 0, self
        for index in indices:
            first += sum(len(item.scalar_types) for item in kind.items[:index])
            kind = kind.items[index]
        return slice(first, first + len(kind.scalar_types))


def _power_of_two(least: int) -> int:
    return 1 << (least - 1).bit_length()


def _aligned(offset: int, alignment: int) -> int:
    return offset + -offset % alignment


def integer(bits: int) -> Type:
    return Type("int", bits)


VOID, DOUBLE, FLOAT, POINTER = Type("void"), Type("double", 64), Type("float", 32), Type("ptr", 64)


class Value(NamedTuple):
    type: Type
    form: str
    """local or global, with a `name`; number; items; or zero, which also stands for what is undefined."""
    name: str = ""
    number: int | float = 0
    """Of a global, the bytes from its start."""
    items: tuple["Value", ...] = ()


@dataclass
class Instruction:
    opcode: str
    result: str = ""
    type: Type = VOID
    """Of the result."""
    operands: list[Value] = field(default_factory=list)
    detail: str = ""
    """A comparison's predicate, or the function that is called."""
    labels: list[str] = field(default_factory=list)
    """Where a branch leads, or where a phi's operands come from."""
    indices: list[int] = field(default_factory=list)
    """Into an aggregate."""
    element: Type = VOID
    """What an alloca holds, or what a getelementptr counts."""
    alignment: int = 0
    is_invariant: bool = False
    """Whether a load reads what never changes: the distance or the count of a list."""


@dataclass
class Function:
    name: str
    result: Type
    parameters: list[Value]
    is_internal: bool
    blocks: dict[str, list[Instruction]] = field(default_factory=dict)
    """None if it is only declared."""


@dataclass
class Module:
    functions: dict[str, Function] = field(default_factory=dict)
    constants: dict[str, Value] = field(default_factory=dict)


def element_offset(element: Type, indices: list[Value]) -> tuple[int, list[tuple[Value, int]]]:
    """What a getelementptr adds: a number of bytes, and each index that is no constant with the bytes of its step."""
    offset, scaled = 0, []
    for depth, index in enumerate(indices):
        if depth and element.is_struct:
            offset += element.offsets[int(index.number)]
            element = element.parts[int(index.number)]
            continue
        element = element.parts[0] if depth else element
        if index.form == "local":
            scaled.append((index, element.size))
        else:
            offset += int(index.number) * element.size
    return offset, scaled
