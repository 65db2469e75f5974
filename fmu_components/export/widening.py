"""Teaches numba `core.lanes`: numbers in four lanes, and their arithmetic. Only the build process imports this."""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, imputils, types
from numba.core.typing import templates
from numba.extending import models, register_model

from fmu_components.core.lanes import all_lanes, simd_range, where

WIDTH = 4
_INDEX, _WHOLE = ir.IntType(32), ir.IntType(64)
_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)


class Lanes(types.Type):
    """One value of the type `held` for each lane."""

    def __init__(self, held: Any) -> None:
        self.held = held
        super().__init__(f"lanes of {held}")


NUMBERS, TRUTHS, INDICES = Lanes(types.float64), Lanes(types.boolean), Lanes(types.int64)


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Lanes) -> None:
        held = manager.lookup(kind.held).get_value_type()
        super().__init__(manager, kind, (ir.VectorType if kind in (NUMBERS, TRUTHS) else ir.ArrayType)(held, WIDTH))


def has_lanes(kind: Any) -> bool:
    return any(map(has_lanes, kind)) if isinstance(kind, types.BaseTuple) else isinstance(kind, Lanes)


def apart(builder: Any, value: Any) -> list[Any]:
    if isinstance(value.type, ir.VectorType):
        return [builder.extract_element(value, _INDEX(lane)) for lane in range(WIDTH)]
    return [builder.extract_value(value, lane) for lane in range(WIDTH)]


def together(builder: Any, values: list[Any]) -> Any:
    if not isinstance(values[0].type, ir.DoubleType):
        return cgutils.pack_array(builder, values)
    vector = ir.Constant(_VECTOR, ir.Undefined)
    for lane, value in enumerate(values):
        vector = builder.insert_element(vector, value, _INDEX(lane))
    return vector


def _shuffle(builder: Any, first: Any, second: Any, *picks: int) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(_INDEX, len(picks)), list(picks)))


def _pointers(builder: Any, addresses: list[Any], slot: int, kind: Any) -> list[Any]:
    return [builder.bitcast(builder.gep(each, [_WHOLE(slot)], inbounds=True), kind.as_pointer()) for each in addresses]


_PAIR = ir.VectorType(ir.DoubleType(), 2)


def gather(builder: Any, addresses: list[Any], count: int) -> list[Any]:
    """`count` numbers in a row from each lane's address, two at a time."""
    vectors = []
    for slot in range(0, count - 1, 2):
        a, b, c, d = (builder.load(each, align=8) for each in _pointers(builder, addresses, slot, _PAIR))
        even, odd = _shuffle(builder, a, c, 0, 1, 2, 3), _shuffle(builder, b, d, 0, 1, 2, 3)
        vectors += [_shuffle(builder, even, odd, 0, 4, 2, 6), _shuffle(builder, even, odd, 1, 5, 3, 7)]
    if count % 2:
        last = _pointers(builder, addresses, count - 1, ir.DoubleType())
        vectors.append(together(builder, [builder.load(each, align=8) for each in last]))
    return vectors


def scatter(builder: Any, addresses: list[Any], vectors: list[Any]) -> None:
    for slot in range(0, len(vectors) - 1, 2):
        even, odd = (_shuffle(builder, *vectors[slot : slot + 2], k, k + 4, k + 2, k + 6) for k in range(2))
        pairs = [_shuffle(builder, each, each, k, k + 1) for k in (0, 2) for each in (even, odd)]
        for pair, pointer in zip(pairs, _pointers(builder, addresses, slot, _PAIR)):
            builder.store(pair, pointer, align=8)
    if len(vectors) % 2:
        last = _pointers(builder, addresses, len(vectors) - 1, ir.DoubleType())
        for number, pointer in zip(apart(builder, vectors[-1]), last):
            builder.store(number, pointer, align=8)


@imputils.lower_cast(types.Number, Lanes)
def _into_every_lane(context: Any, builder: Any, given: Any, kind: Lanes, value: Any) -> Any:
    return together(builder, [context.cast(builder, value, given, kind.held)] * WIDTH)


@imputils.lower_cast(types.NamedTuple, types.NamedUniTuple)
@imputils.lower_cast(types.NamedUniTuple, types.NamedUniTuple)
def _each_into_every_lane(context: Any, builder: Any, given: Any, kind: Any, value: Any) -> Any:
    parts = zip(cgutils.unpack_tuple(builder, value, len(given)), given, kind)
    return context.make_tuple(builder, kind, [context.cast(builder, *part) for part in parts])


def define(function: Any, count: int, generate: Callable[..., Any], result: Any = NUMBERS) -> None:
    """A function of `count` numbers, of which any is in lanes. `generate` gets the context, builder and vectors."""

    @templates.infer_global(function)
    class _Signature(templates.AbstractTemplate):
        def generic(self, args: Any, _: Any) -> Any:
            fits = len(args) == count and all(each == NUMBERS or isinstance(each, types.Number) for each in args)
            return result(*[NUMBERS] * count) if fits and NUMBERS in args else None

    imputils.lower_builtin(function, *[NUMBERS] * count)(lambda context, builder, _, a: generate(context, builder, *a))


def _instruction(name: str) -> Any:
    return lambda _, builder, *vectors: getattr(builder, name)(*vectors)


def _comparison(symbol: str) -> Any:
    return lambda _, builder, a, b: builder.fcmp_ordered(symbol, a, b)


def _choice(symbol: str) -> Any:
    return lambda _, builder, a, b: builder.select(builder.fcmp_ordered(symbol, b, a), b, a)


def _intrinsic(name: str) -> Any:
    def generate(_: Any, builder: Any, *vectors: Any) -> Any:
        prototype = ir.FunctionType(_VECTOR, [_VECTOR] * len(vectors))
        return builder.call(cgutils.get_or_insert_function(builder.module, prototype, f"llvm.{name}.v4f64"), vectors)

    return generate


for _name, _code in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    define(getattr(operator, _name), 2, _instruction(_code))
    define(getattr(operator, f"i{_name}"), 2, _instruction(_code))
define(operator.neg, 1, _instruction("fneg"))
define(operator.lt, 2, _comparison("<"), TRUTHS)
define(operator.gt, 2, _comparison(">"), TRUTHS)
define(min, 2, _choice("<"))
define(max, 2, _choice(">"))
define(abs, 1, _intrinsic("fabs"))
define(math.sqrt, 1, _intrinsic("sqrt"))
define(math.floor, 1, _intrinsic("floor"))
define(math.copysign, 2, _intrinsic("copysign"))


@templates.infer_global(where)
class _Where(templates.AbstractTemplate):
    def generic(self, args: Any, _: Any) -> Any:
        number = NUMBERS if args[0] == TRUTHS else types.float64
        return number(args[0], number, number)


imputils.lower_builtin(where, types.VarArg(types.Any))(lambda _, builder, __, args: builder.select(*args))


@templates.infer_global(all_lanes)
class _Everywhere(templates.ConcreteTemplate):
    cases = (types.boolean(types.boolean), types.boolean(TRUTHS))


@imputils.lower_builtin(all_lanes, types.Any)
def _everywhere(_: Any, builder: Any, signature: Any, args: Any) -> Any:
    mask = ir.IntType(WIDTH)
    return builder.icmp_signed("==", builder.bitcast(args[0], mask), mask(-1)) if TRUTHS in signature.args else args[0]


class _SimdRange(types.SimpleIteratorType):
    def __init__(self) -> None:
        super().__init__("SIMD range", INDICES)


@register_model(_SimdRange)
class _SimdRangeModel(models.StructModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, [("source", types.int64), ("index", types.EphemeralPointer(types.int64))])


@templates.infer_global(simd_range)
class _SimdRangeSignature(templates.ConcreteTemplate):
    cases = (_SimdRange()(types.int64),)


@imputils.lower_builtin(simd_range, types.int64)
def begin_loop(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """An iterator over its `source`, with its `index` at 0."""
    iterator = context.make_helper(builder, signature.return_type)
    iterator.source, iterator.index = args[0], cgutils.alloca_once_value(builder, _WHOLE(0))
    return iterator._getvalue()


@imputils.lower_builtin("iternext", _SimdRange)
@imputils.iternext_impl(imputils.RefType.UNTRACKED)
def _next(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    """Spare lanes repeat the first, and so write the same values to the same place."""
    iterator = context.make_helper(builder, signature.args[0], args[0])
    first = builder.load(iterator.index)
    places = [builder.add(first, _WHOLE(lane), flags=["nsw"]) for lane in range(WIDTH + 1)]
    exist = [builder.icmp_signed("<", place, iterator.source) for place in places[:WIDTH]]
    result.set_valid(exist[0])
    result.yield_(together(builder, [builder.select(there, place, first) for there, place in zip(exist, places)]))
    builder.store(places[WIDTH], iterator.index)
