"""Teaches numba the declarations: structs, lists, vector operators, kernels and external functions.

A struct is one pointer and a list is a pointer with a count, so compiled kernels have no reference counts and cannot
allocate. No multiplication is fused with an addition, so that every processor and the C sources round alike.
Only the build process imports this module.
"""

import operator
import typing
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from llvmlite import ir
from numba.core import cgutils, errors, imputils, types
from numba.core.typing import templates
from numba.extending import intrinsic, models, overload, register_model

from fmu_components.core.declaration import fields, is_struct, is_tuple, item_type
from fmu_components.core.errors import suggestion
from fmu_components.core.kernel import EXTERNALS, KERNELS, PACKED
from fmu_components.core.layout import offsets, slot_count
from fmu_components.export import elementary, packing, widening
from fmu_components.export.widening import INDICES, NUMBERS, Lanes, apart, has_lanes, together

JIT_OPTIONS = {
    "error_model": "numpy",
    "_nrt": False,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}
_SLOT = ir.IntType(64)
_SCALARS = {float: types.float64, int: types.int64, bool: types.boolean, type(None): types.void}


class StructType(types.Type):
    def __init__(self, owner: type) -> None:
        self.owner = owner
        super().__init__(f"{owner.__module__}.{owner.__qualname__}")


class ListType(types.IterableType):
    def __init__(self, item: Any) -> None:
        self.item = item
        super().__init__(f"list of {numba_type(item)}")

    @property
    def iterator_type(self) -> "ListIteratorType":
        return ListIteratorType(self)


class ListIteratorType(types.SimpleIteratorType):
    def __init__(self, source: ListType) -> None:
        self.source = source
        super().__init__(f"iterator over {source}", numba_type(source.item))


@cache
def numba_type(kind: Any) -> Any:
    if kind in _SCALARS:
        return _SCALARS[kind]
    if kind is bytes or item_type(kind):
        return ListType(item_type(kind) or int)
    if is_struct(kind):
        return StructType(kind)
    return types.BaseTuple.from_types([numba_type(part) for part in fields(kind).values()], kind)


@register_model(StructType)
class _StructModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _SLOT.as_pointer())


@register_model(ListType)
class _ListModel(models.StructModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, [("first", types.CPointer(types.int64)), ("count", types.int64)])


@register_model(ListIteratorType)
class _ListIteratorModel(models.StructModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, [("source", kind.source), ("index", types.EphemeralPointer(types.int64))])


def _has_packed_rows(kind: Any) -> bool:
    return is_tuple(kind) and all(row in PACKED for row in fields(kind).values())


def _rows(builder: Any, kind: Any, address: Any) -> list[tuple[Any, Any]]:
    return [
        (fields(kind)[name], builder.gep(address, [_SLOT(at)], inbounds=True)) for name, at in offsets(kind).items()
    ]


def _load(context: Any, builder: Any, kind: Any, address: Any) -> Any:
    typed = numba_type(kind)
    if isinstance(typed, StructType):
        return address
    if isinstance(typed, ListType):
        distance, count = builder.load(address), builder.load(builder.gep(address, [_SLOT(1)]))
        for constant in (distance, count):
            constant.set_metadata("invariant.load", builder.module.add_metadata([]))
        items = context.make_helper(builder, typed)
        items.first, items.count = builder.gep(address, [distance], inbounds=True), count
        return items._getvalue()
    if kind is bool:
        return builder.icmp_signed("!=", builder.load(address), _SLOT(0))
    if kind in PACKED:
        return packing.load(builder, address, slot_count(kind))
    if _has_packed_rows(kind):
        rows = [_load(context, builder, row, at) for row, at in _rows(builder, kind, address)]
        return context.make_tuple(builder, typed, rows)
    return builder.load(builder.bitcast(address, context.get_value_type(typed).as_pointer()), align=8)


def _store(context: Any, builder: Any, kind: Any, address: Any, value: Any, given: Any) -> None:
    if isinstance(numba_type(kind), StructType | ListType):
        raise errors.TypingError(f"a kernel cannot replace a {numba_type(kind)}; assign to its parts")
    value = context.cast(builder, value, given, numba_type(kind))
    if kind in PACKED:
        packing.store(builder, address, value)
    elif _has_packed_rows(kind):
        for index, (_, at) in enumerate(_rows(builder, kind, address)):
            packing.store(builder, at, builder.extract_value(value, index))
    else:
        value = builder.zext(value, _SLOT) if kind is bool else value
        builder.store(value, builder.bitcast(address, value.type.as_pointer()), align=8)


@cache
def _lanes_type(kind: Any) -> Any:
    if kind is bytes or item_type(kind):
        raise errors.TypingError("items in SIMD lanes cannot show their lists")
    if is_tuple(kind):
        return types.BaseTuple.from_types([_lanes_type(part) for part in fields(kind).values()], kind)
    return types.boolean if kind is bool else Lanes(numba_type(kind))


def _nested(context: Any, builder: Any, typed: Any, numbers: Iterator[Any]) -> Any:
    if typed == NUMBERS:
        return next(numbers)
    return context.make_tuple(builder, typed, [_nested(context, builder, part, numbers) for part in typed])


def _flat(builder: Any, value: Any) -> list[Any]:
    if isinstance(value.type, ir.VectorType):
        return [value]
    return [number for part in cgutils.unpack_tuple(builder, value) for number in _flat(builder, part)]


def _load_lanes(context: Any, builder: Any, kind: Any, addresses: list[Any]) -> Any:
    if kind is bool:
        return _load(context, builder, kind, addresses[0])
    if kind is int or is_struct(kind):
        return together(builder, [_load(context, builder, kind, address) for address in addresses])
    return _nested(context, builder, _lanes_type(kind), iter(widening.gather(builder, addresses, slot_count(kind))))


def _store_lanes(context: Any, builder: Any, kind: Any, addresses: list[Any], value: Any, given: Any) -> None:
    if not (kind is float or is_tuple(kind)):
        raise errors.TypingError(f"items in SIMD lanes cannot store a {numba_type(kind)}")
    widening.scatter(builder, addresses, _flat(builder, context.cast(builder, value, given, _lanes_type(kind))))


def _field_address(builder: Any, struct: StructType, base: Any, name: str) -> Any:
    return builder.gep(base, [_SLOT(offsets(struct.owner)[name])], inbounds=True)


def _item_address(context: Any, builder: Any, kind: ListType, items: Any, index: Any) -> Any:
    first = context.make_helper(builder, kind, items).first
    return builder.gep(first, [builder.mul(index, _SLOT(slot_count(kind.item)), flags=["nsw"])], inbounds=True)


@templates.infer_getattr
class _StructFields(templates.AttributeTemplate):
    key = StructType

    def generic_resolve(self, struct: StructType, name: str) -> Any:
        declared = fields(struct.owner)
        if name not in declared:
            raise errors.TypingError(f"{struct.owner.__name__} has no field '{name}'; {suggestion(name, declared)}")
        return numba_type(declared[name])


@imputils.lower_getattr_generic(StructType)
def _get_field(context: Any, builder: Any, struct: StructType, base: Any, name: str) -> Any:
    return _load(context, builder, fields(struct.owner)[name], _field_address(builder, struct, base, name))


@imputils.lower_setattr_generic(StructType)
def _set_field(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    struct, given = signature.args
    _store(context, builder, fields(struct.owner)[name], _field_address(builder, struct, args[0], name), args[1], given)


@templates.infer_getattr
class _LanesFields(templates.AttributeTemplate):
    key = Lanes

    def generic_resolve(self, lanes: Lanes, name: str) -> Any:
        if isinstance(lanes.held, StructType) and self.context.resolve_getattr(lanes.held, name):
            return _lanes_type(fields(lanes.held.owner)[name])
        return None


@imputils.lower_getattr_generic(Lanes)
def _get_fields(context: Any, builder: Any, lanes: Lanes, bases: Any, name: str) -> Any:
    addresses = [_field_address(builder, lanes.held, base, name) for base in apart(builder, bases)]
    return _load_lanes(context, builder, fields(lanes.held.owner)[name], addresses)


@imputils.lower_setattr_generic(Lanes)
def _set_fields(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    lanes, given = signature.args
    addresses = [_field_address(builder, lanes.held, base, name) for base in apart(builder, args[0])]
    _store_lanes(context, builder, fields(lanes.held.owner)[name], addresses, args[1], given)


def _item_addresses(context: Any, builder: Any, kind: ListType, items: Any, places: Any) -> list[Any]:
    return [_item_address(context, builder, kind, items, place) for place in apart(builder, places)]


@intrinsic
def _get_item(_: Any, items: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if index == INDICES:
            return _load_lanes(context, builder, items.item, _item_addresses(context, builder, items, *args))
        return _load(context, builder, items.item, _item_address(context, builder, items, *args))

    if index == INDICES:
        return _lanes_type(items.item)(items, index), generate
    return numba_type(items.item)(items, types.int64), generate


@intrinsic
def _set_item(_: Any, items: Any, index: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        store, find = (_store_lanes, _item_addresses) if index == INDICES else (_store, _item_address)
        store(context, builder, items.item, find(context, builder, items, *args[:2]), args[2], value)
        return context.get_dummy_value()

    return types.void(items, index if index == INDICES else types.int64, value), generate


@intrinsic
def _count(_: Any, items: Any) -> Any:
    return types.int64(items), lambda context, builder, _, args: context.make_helper(builder, items, args[0]).count


def _overload_for_lists(operation: Callable[..., Any], implementation: Callable[..., Any]) -> None:
    overload(operation, jit_options=JIT_OPTIONS, strict=False)(
        lambda items, *_: implementation if isinstance(items, ListType) else None
    )


_overload_for_lists(operator.getitem, lambda items, index: _get_item(items, index))
_overload_for_lists(operator.setitem, lambda items, index, value: _set_item(items, index, value))
_overload_for_lists(len, lambda items: _count(items))


imputils.lower_builtin("getiter", ListType)(widening.begin_loop)


@imputils.lower_builtin("iternext", ListIteratorType)
@imputils.iternext_impl(imputils.RefType.UNTRACKED)
def _next(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    kind = signature.args[0].source
    iterator = context.make_helper(builder, signature.args[0], args[0])
    index = builder.load(iterator.index)
    valid = builder.icmp_signed("<", index, context.make_helper(builder, kind, iterator.source).count)
    result.set_valid(valid)
    with builder.if_then(valid):
        result.yield_(_load(context, builder, kind.item, _item_address(context, builder, kind, iterator.source, index)))
        builder.store(builder.add(index, _SLOT(1), flags=["nsw"]), iterator.index)


def _overload_operator(operation: Callable[..., Any], name: str, reflected: bool = False) -> None:
    """Send an operator on a named tuple to the class's own kernel method."""

    def select(*operands: Any) -> Any:
        owner = getattr(operands[-1 if reflected else 0], "instance_class", None)
        if (method := getattr(owner, name, None)) not in KERNELS:
            return None
        if owner in PACKED and not any(map(has_lanes, operands)) and (in_vectors := packing.OPERATIONS.get(name)):
            return lambda left, right: in_vectors(left, right)
        return (lambda left, right: method(right, left)) if reflected else method

    overload(operation, jit_options=JIT_OPTIONS, strict=False, prefer_literal=False)(select)


for _operation in (operator.add, operator.iadd):
    _overload_operator(_operation, "__add__")
for _operation in (operator.sub, operator.isub):
    _overload_operator(_operation, "__sub__")
_overload_operator(operator.neg, "__neg__")
_overload_operator(operator.matmul, "__matmul__")
_overload_operator(operator.mul, "__rmul__", reflected=True)


def _register_kernel(function: Callable[..., Any]) -> None:
    overload(function, jit_options=JIT_OPTIONS, strict=False)(lambda *_, **__: function)


def _register_external(function: Callable[..., Any]) -> None:
    *arguments, result = map(numba_type, typing.get_type_hints(function).values())

    @templates.infer_global(function)
    class _Signature(templates.ConcreteTemplate):
        cases = (result(*arguments),)

    @imputils.lower_builtin(function, types.VarArg(types.Any))
    def _call(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = [
            context.make_helper(builder, kind, value).first if isinstance(kind, ListType) else value
            for kind, value in zip(arguments, args)
        ]
        returned = ir.VoidType() if result is types.void else context.get_value_type(result)
        prototype = ir.FunctionType(returned, [value.type for value in values])
        called = builder.call(cgutils.get_or_insert_function(builder.module, prototype, function.__name__), values)
        return context.get_dummy_value() if result is types.void else called


def _register_stand_in(function: Callable[..., Any], stand_in: Any) -> None:
    """For doubles, which numba prefers to its own rule for any kind of float, and for lanes."""

    def call(context: Any, builder: Any, *args: Any) -> Any:
        typed, kind = context.typing_context.resolve_value_type(stand_in), _kind_of(args[0])
        own = typed.get_call_type(context.typing_context, (kind,) * len(args), {})
        return context.get_function(typed, own)(builder, args)

    count = stand_in.__code__.co_argcount
    imputils.lower_builtin(function, *[types.float64] * count)(
        lambda context, builder, _, a: call(context, builder, *a)
    )
    widening.define(function, count, call)


def _kind_of(number: Any) -> Any:
    return NUMBERS if isinstance(number.type, ir.VectorType) else types.float64


def register_marked_functions() -> None:
    """Make every kernel and external declared so far callable from compiled code."""
    for function in KERNELS:
        _register_kernel(function)
    for function in EXTERNALS:
        _register_external(function)
    for function, stand_in in elementary.STAND_INS.items():
        _register_stand_in(function, stand_in)
