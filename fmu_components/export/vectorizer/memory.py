"""Addresses, loads and stores in lanes.

A pointer into interleaved memory is that of lane 0, and moves four slots for each slot of the scalar kernel. So a
uniform one loads and stores a whole vector. Other accesses go lane by lane, with idle lanes sent to a harmless place.
A pointer that may point anywhere has its highest bit set in the lanes where it points into interleaved memory.
"""

from typing import NamedTuple

from fmu_components.export.llvm_ir.ir import Type, UntranslatableError
from fmu_components.export.vectorizer import LANES
from fmu_components.export.vectorizer.divergence import ANYWHERE, Shape
from fmu_components.export.vectorizer.writer import BIT, NO_LANES, Writer, integers, type_of, type_text

_SLOT = 8
_MARK = -(2**63)
_ZEROS_SIZE = 2048
ZEROS = f"@lanes.zeros = internal constant [{_ZEROS_SIZE} x i8] zeroinitializer"
"""What idle lanes read."""


class Address(NamedTuple):
    """The fields of one struct share a base, which is then taken apart into its lanes only once."""

    base: str
    shape: Shape
    offset: int = 0
    """In bytes of real memory."""


def _interleaved(offset: int) -> int:
    slots, rest = divmod(offset, _SLOT)
    return slots * _SLOT * LANES + rest


class Memory:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._sink = writer.variable("i64")
        """What idle lanes write to."""

    def allocate(self, size: int) -> str:
        return self._writer.variable(f"[{-(-size // _SLOT) * LANES} x i64]")

    def pointer(self, address: Address) -> str:
        return self._writer.displaced(address.base, f"i64 {address.offset}") if address.offset else address.base

    def marked(self, pointer: str) -> str:
        """One into interleaved memory, as one that may point anywhere."""
        return self._writer.displaced(pointer, f"i64 {_MARK}")

    def moved(self, address: Address, offset: int, scaled: list[tuple[str, int]], shape: Shape) -> Address:
        """By the bytes of the scalar kernel: a constant, and indices of 64 bits with their steps."""
        if address.shape == ANYWHERE:
            ways = (Shape.INTERLEAVED, Shape.SHARED)
            either = [self.pointer(self.moved(address._replace(shape=way), offset, scaled, shape)) for way in ways]
            return Address(self._writer.select(self._writer.bits(address.base), *either), shape)
        is_interleaved = Shape.INTERLEAVED in address.shape
        base = address.base
        for index, step in sorted(scaled, key=lambda term: term[0].startswith("<")):
            factor = f"i64 {step * LANES if is_interleaved else step}"
            factor = self._writer.broadcast(factor) if index.startswith("<") else factor
            base = self._writer.displaced(base, self._writer.binary("mul", index, factor))
        return Address(base, shape, address.offset + (_interleaved(offset) if is_interleaved else offset))

    def load(self, kind: Type, address: Address, mask: str) -> str:
        """A varying value."""
        writer = self._writer
        if self._is_vector(kind, address):
            return writer.load(type_text(kind, True), self.pointer(address))
        if not 0 <= address.offset <= _ZEROS_SIZE - _SLOT:
            address = Address(self.pointer(address), address.shape)
        bases = writer.select(
            mask, self._of_each_lane(address.base, address.shape), writer.broadcast("ptr @lanes.zeros")
        )
        places = [writer.displaced(base, f"i64 {address.offset}") for base in writer.apart(bases)]
        loaded = writer.together([writer.load(type_text(kind), place) for place in places])
        return writer.cast("sext", loaded, type_text(BIT, True)) if kind == BIT else loaded

    def store(self, kind: Type, value: str, address: Address, mask: str) -> None:
        writer, pointer = self._writer, self.pointer(address)
        if Shape.INTERLEAVED not in address.shape:
            raise UntranslatableError("a store into the model")
        if self._is_vector(kind, address):
            writer.store(writer.select(mask, value, writer.load(type_of(value), pointer)), pointer)
            return
        places = writer.select(mask, self._of_each_lane(pointer, address.shape), writer.broadcast(self._sink))
        for scalar, place in zip(writer.apart(writer.bits(value) if kind == BIT else value), writer.apart(places)):
            writer.store(scalar, place)

    def _is_vector(self, kind: Type, address: Address) -> bool:
        is_interleaved = Shape.INTERLEAVED in address.shape
        if is_interleaved and address.offset % _SLOT + kind.size > _SLOT:
            raise UntranslatableError("a number that lies across two slots")
        return address.shape == Shape.INTERLEAVED and kind.bits == 8 * _SLOT

    def _of_each_lane(self, pointer: str, shape: Shape) -> str:
        """The real addresses."""
        writer, lanes = self._writer, range(0, LANES * _SLOT, _SLOT)
        if shape == ANYWHERE:
            unmarking = integers(_MARK + offset for offset in lanes)
            return writer.displaced(pointer, writer.select(writer.bits(pointer), unmarking, NO_LANES))
        return writer.displaced(pointer, integers(lanes)) if Shape.INTERLEAVED in shape else pointer
