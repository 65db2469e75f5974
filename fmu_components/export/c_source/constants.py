"""Constant data as C arrays of 64-bit words, which compile quickly and are aligned for doubles."""

import struct
from collections.abc import Iterator

from fmu_components.export.llvm_ir.ir import UntranslatableError, Value

_WORDS_IN_A_LINE = 6


def _words(data: bytes | bytearray) -> list[str]:
    padded = bytes(data) + bytes(-len(data) % 8)
    return [hex(word) if word > 9 else str(word) for (word,) in struct.iter_unpack("<Q", padded)]


def _braced(items: list[str]) -> str:
    lines = (",".join(items[first : first + _WORDS_IN_A_LINE]) for first in range(0, len(items), _WORDS_IN_A_LINE))
    return "{\n" + ",\n".join(lines) + "\n}"


def word_array(name: str, data: bytes) -> str:
    return f"const uint64_t {name}[] = {_braced(_words(data))};"


def _scalars(value: Value, start: int = 0) -> Iterator[tuple[int, Value]]:
    """Those that are not zero, with their offsets."""
    if value.form == "items":
        for offset, item in zip(value.type.offsets, value.items):
            yield from _scalars(item, start + offset)
    elif value.form != "zero":
        yield start, value


def constants_within(value: Value) -> list[str]:
    """The names of those that it points to."""
    return [scalar.name for _, scalar in _scalars(value) if scalar.form == "global"]


def _bytes(value: Value) -> bytes:
    if value.type.kind == "int":
        return (int(value.number) % (1 << value.type.bits)).to_bytes(value.type.size, "little")
    return struct.pack("<d" if value.type.kind == "double" else "<f", value.number)


def slot_array(name: str, value: Value, names: dict[str, str]) -> str:
    """A kernel's tuple, numpy array or text. `names` are those in C of the constants that it may point to."""
    data, addresses = bytearray(max(value.type.size, 1)), {}
    for offset, scalar in _scalars(value):
        if scalar.form != "global":
            data[offset : offset + scalar.type.size] = _bytes(scalar)
        elif offset % 8:
            raise UntranslatableError("an address that is not aligned")
        else:
            addresses[offset // 8] = f".address = (const char *){names[scalar.name]} + {scalar.number}"
    slots = [f"{{{addresses.get(index, word)}}}" for index, word in enumerate(_words(data))]
    return f"static const Slot {name}[] = {_braced(slots)};"
