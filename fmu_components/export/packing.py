"""Vector instructions for `packed` tuples. Only the build process imports this module.

A value stays a tuple of numbers. Each operation gathers them into vectors of up to four and takes the result apart,
and the optimiser cancels the two between one operation and the next.
"""

from collections.abc import Iterator
from typing import Any

from llvmlite import ir
from numba.core import types
from numba.extending import intrinsic

_WIDTH = 4
_INDEX = ir.IntType(32)


def _spans(count: int) -> Iterator[range]:
    return (range(first, min(first + _WIDTH, count)) for first in range(0, count, _WIDTH))


def _vector(builder: Any, numbers: list[Any]) -> Any:
    vector = ir.Constant(ir.VectorType(ir.DoubleType(), len(numbers)), ir.Undefined)
    for lane, number in enumerate(numbers):
        vector = builder.insert_element(vector, number, _INDEX(lane))
    return vector


def _vectors(builder: Any, value: Any, count: int) -> list[Any]:
    """Of a tuple, or of a number that goes into every lane."""
    is_number = isinstance(value.type, ir.DoubleType)
    return [
        _vector(builder, [value if is_number else builder.extract_value(value, index) for index in span])
        for span in _spans(count)
    ]


def _tuple(builder: Any, vectors: list[Any]) -> Any:
    numbers = [builder.extract_element(each, _INDEX(lane)) for each in vectors for lane in range(each.type.count)]
    value = ir.Constant(ir.ArrayType(ir.DoubleType(), len(numbers)), ir.Undefined)
    for index, number in enumerate(numbers):
        value = builder.insert_value(value, number, index)
    return value


def _pointers(builder: Any, address: Any, count: int) -> Iterator[Any]:
    for span in _spans(count):
        first = builder.gep(address, [_INDEX(span.start)], inbounds=True)
        yield builder.bitcast(first, ir.VectorType(ir.DoubleType(), len(span)).as_pointer())


def load(builder: Any, address: Any, count: int) -> Any:
    return _tuple(builder, [builder.load(pointer, align=8) for pointer in _pointers(builder, address, count)])


def store(builder: Any, address: Any, value: Any) -> None:
    count = value.type.count
    for vector, pointer in zip(_vectors(builder, value, count), _pointers(builder, address, count)):
        builder.store(vector, pointer, align=8)


def _operation(instruction: str) -> Any:
    def typed(_: Any, left: Any, right: Any) -> Any:
        def generate(_: Any, builder: Any, __: Any, args: Any) -> Any:
            pairs = zip(*(_vectors(builder, each, len(right)) for each in args))
            return _tuple(builder, [getattr(builder, instruction)(*pair) for pair in pairs])

        return right(left if isinstance(left, types.BaseTuple) else types.float64, right), generate

    return intrinsic(typed)


OPERATIONS = {"__add__": _operation("fadd"), "__sub__": _operation("fsub"), "__rmul__": _operation("fmul")}
