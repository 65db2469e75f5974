"""Addresses, loads and stores in lanes.

A pointer into interleaved memory is that of lane 0, and moves four slots for each slot of the scalar kernel. So a
uniform one loads and stores a whole vector. Other accesses go lane by lane, and an idle lane repeats an active one's.
A pointer that may point anywhere has its highest bit set in the lanes where it points into interleaved memory.
"""

from typing import NamedTuple

from fmu_components.export.llvm_ir.ir import Type, UntranslatableError
from fmu_components.export.vectorizer import LANES
from fmu_components.export.vectorizer.divergence import ANYWHERE, Shape
from fmu_components.export.vectorizer.writer import BIT, MASK, NO_LANES, Writer, integers, is_vector, type_of, type_text

_SLOT = 8
_MARK = -(2**63)
_LANE_OFFSETS = range(0, LANES * _SLOT, _SLOT)


class Address(NamedTuple):
    """A sum, in bytes of real memory. It is kept in parts so that accesses share what must be taken out of vectors."""

    base: str
    shape: Shape
    offset: int = 0
    varying_offset: str = ""
    """A vector, which only a uniform base has."""


def _interleaved(offset: int) -> int:
    slots, rest = divmod(offset, _SLOT)
    return slots * _SLOT * LANES + rest


class Memory:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer

    def allocate(self, size: int) -> str:
        return self._writer.variable(f"[{-(-size // _SLOT) * LANES} x i64]")

    def pointer(self, address: Address) -> str:
        base = self._writer.displaced(address.base, f"i64 {address.offset}") if address.offset else address.base
        return self._writer.displaced(base, address.varying_offset) if address.varying_offset else base

    def marked(self, pointer: str) -> str:
        """One into interleaved memory, as one that may point anywhere."""
        return self._writer.displaced(pointer, f"i64 {_MARK}")

    def moved(self, address: Address, offset: int, scaled: list[tuple[str, int]], shape: Shape) -> Address:
        """By the bytes of the scalar kernel: a constant, and indices of 64 bits with their steps."""
        writer = self._writer
        if address.shape == ANYWHERE:
            ways = (Shape.INTERLEAVED, Shape.SHARED)
            either = [self.pointer(self.moved(address._replace(shape=way), offset, scaled, shape)) for way in ways]
            return Address(writer.select(writer.bits(address.base), *either), shape)
        is_interleaved = Shape.INTERLEAVED in address.shape
        base, varying = address.base, address.varying_offset
        for index, step in scaled:
            factor = f"i64 {step * LANES if is_interleaved else step}"
            distance = writer.binary("mul", index, writer.broadcast(factor) if is_vector(index) else factor)
            if is_vector(base) or not is_vector(distance):
                base = writer.displaced(base, distance)
            else:
                varying = writer.binary("add", varying, distance) if varying else distance
        return Address(base, shape, address.offset + (_interleaved(offset) if is_interleaved else offset), varying)

    def load(self, kind: Type, address: Address, mask: str) -> str:
        """A varying value."""
        writer = self._writer
        if self._is_whole_vector(kind, address):
            return writer.load(type_text(kind, True), self.pointer(address))
        loaded = writer.together([writer.load(type_text(kind), place) for place in self._places(address, mask)])
        return writer.cast("sext", loaded, MASK) if kind == BIT else loaded

    def store(self, kind: Type, value: str, address: Address, mask: str) -> None:
        writer = self._writer
        if Shape.INTERLEAVED not in address.shape:
            raise UntranslatableError("a store into the model")
        if self._is_whole_vector(kind, address):
            pointer = self.pointer(address)
            old = writer.load(type_of(value), pointer, is_volatile=True)  # or LLVM masks the store: slow on AMD's
            writer.store(writer.select(mask, value, old), pointer)
            return
        places = writer.of_active(self._real(address), mask)
        for scalar, place in zip(writer.of_active(value, mask), places):
            writer.store(writer.cast("trunc", scalar, "i1") if kind == BIT else scalar, place)

    def _is_whole_vector(self, kind: Type, address: Address) -> bool:
        if Shape.INTERLEAVED in address.shape and address.offset % _SLOT + kind.size > _SLOT:
            raise UntranslatableError("a number that lies across two slots")
        return address.shape == Shape.INTERLEAVED and kind.bits == 8 * _SLOT

    def _real(self, address: Address) -> str:
        """Where each lane's own copy lies, of an address that may be in interleaved memory."""
        writer, pointer = self._writer, self.pointer(address)
        if address.shape != ANYWHERE:
            return writer.displaced(pointer, integers(_LANE_OFFSETS))
        unmarking = integers(_MARK + offset for offset in _LANE_OFFSETS)
        return writer.displaced(pointer, writer.select(writer.bits(pointer), unmarking, NO_LANES))

    def _places(self, address: Address, mask: str) -> list[str]:
        """From which the lanes load."""
        writer = self._writer
        if address.shape == ANYWHERE:
            return writer.of_active(self._real(address), mask)
        if address.varying_offset:
            starts = [writer.displaced(address.base, each) for each in writer.of_active(address.varying_offset, mask)]
        else:
            starts = writer.of_active(address.base, mask) if is_vector(address.base) else [address.base] * LANES
        copies = _LANE_OFFSETS if Shape.INTERLEAVED in address.shape else [0] * LANES
        return [writer.displaced(start, f"i64 {address.offset + copy}") for start, copy in zip(starts, copies)]
