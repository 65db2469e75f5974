"""C expressions for operations on single numbers.

An integer of any width is held unsigned, with zeros above its bits, so that nothing can overflow. An operand is a
name or is in brackets, and may be written more than once. scalars.h has the macros and functions that are used here.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from fmu_components.export.llvm_ir.ir import Type, UntranslatableError


class Scalar(NamedTuple):
    text: str
    type: Type

    def __str__(self) -> str:
        return self.text


LIBM = {
    *("sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh"),
    *("exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "pow", "sqrt", "cbrt", "hypot", "erf", "erfc"),
    *("fabs", "copysign", "floor", "ceil", "trunc", "round", "rint", "nearbyint", "fmod", "fma", "fmin", "fmax"),
}
_OTHER_NAMES = {"frem": "fmod", "minnum": "fmin", "maxnum": "fmax", "roundeven": "nearbyint"}
_FLOATING = {"fadd": "+", "fsub": "-", "fmul": "*", "fdiv": "/"}
_WRAPPING = {"add": "+", "sub": "-", "mul": "*"}
_UNSIGNED = {"udiv": "/", "urem": "%", "and": "&", "or": "|", "xor": "^"}
_RELATIONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_OPPOSITES = {"lt": "ge", "le": "gt", "gt": "le", "ge": "lt"}
_HELPERS = {"ctpop": "count_ones", "ctlz": "leading_zeros", "cttz": "trailing_zeros"}


def _width(kind: Type) -> int:
    return 32 if kind.bits <= 32 else 64


def c_type(kind: Type) -> str:
    if kind.kind == "int":
        return f"uint{_width(kind)}_t"
    if kind.kind not in ("ptr", "double", "float", "void"):
        raise UntranslatableError(f"a function that returns a {kind.kind}")
    return "Address" if kind.kind == "ptr" else kind.kind


def literal(number: float, kind: Type) -> str:
    if kind.kind == "ptr":
        return "((Address)0)"
    if kind.kind == "int":
        value = int(number) % (1 << kind.bits)
        digits = str(value) if value < 1 << 31 else hex(value)
        return f"{digits}u" if kind.bits <= 32 else f"U({digits})"
    if math.isfinite(number):
        size = repr(abs(float(number))) + ("f" if kind.kind == "float" else "")
    else:
        size = "NAN" if math.isnan(number) else "INFINITY"
    return f"(-{size})" if math.copysign(1.0, number) < 0.0 else size


def signed(value: Scalar) -> str:
    spare = _width(value.type) - value.type.bits
    cast = f"(int{_width(value.type)}_t)"
    return f"({cast}({value} << {spare}) >> {spare})" if spare else f"{cast}{value}"


def _fitted(expression: str, kind: Type) -> str:
    """Without the bits that the type does not have."""
    return expression if kind.bits == _width(kind) else f"({expression}) & {literal(-1, kind)}"


def _converted(expression: str, kind: Type) -> str:
    return _fitted(f"({c_type(kind)})({expression})", kind)


def _libm(name: str, kind: Type, *arguments: object) -> str:
    return f"{name}{'f' if kind.kind == 'float' else ''}({', '.join(map(str, arguments))})"


def _shift(opcode: str, value: Scalar, count: Scalar) -> str:
    """LLVM lets a count that is too large give any result, but in C it is undefined."""
    places = f"({count} & {_width(value.type) - 1})"
    if opcode == "ashr":
        return _converted(f"{signed(value)} >> {places}", value.type)
    return _fitted(f"{value} << {places}", value.type) if opcode == "shl" else f"{value} >> {places}"


def arithmetic(opcode: str, a: Scalar, b: Scalar) -> str:
    if opcode in _FLOATING:
        return f"{a} {_FLOATING[opcode]} {b}"
    if opcode in _WRAPPING:
        return _fitted(f"{a} {_WRAPPING[opcode]} {b}", a.type)
    if opcode in _UNSIGNED:
        return f"{a} {_UNSIGNED[opcode]} {b}"
    if opcode in ("sdiv", "srem"):
        return _converted(f"{signed(a)} {'/' if opcode == 'sdiv' else '%'} {signed(b)}", a.type)
    return _libm("fmod", a.type, a, b) if opcode == "frem" else _shift(opcode, a, b)


def integer_comparison(predicate: str, a: Scalar, b: Scalar) -> str:
    relation = _RELATIONS[predicate[-2:]]
    return f"{signed(a)} {relation} {signed(b)}" if predicate[0] == "s" else f"{a} {relation} {b}"


def floating_comparison(predicate: str, a: Scalar, b: Scalar) -> str:
    """A predicate that begins with u holds if either is NaN, and one with o does not."""
    special = {
        "ord": f"!isnan({a}) && !isnan({b})",
        "uno": f"isnan({a}) || isnan({b})",
        "one": f"{a} < {b} || {a} > {b}",
        "ueq": f"!({a} < {b} || {a} > {b})",
        "une": f"{a} != {b}",
        "true": "1",
        "false": "0",
    }
    if predicate in special:
        return special[predicate]
    relation = predicate[1:]
    if predicate[0] == "o":
        return f"{a} {_RELATIONS[relation]} {b}"
    return f"!({a} {_RELATIONS[_OPPOSITES[relation]]} {b})"


def cast(opcode: str, value: Scalar, kind: Type) -> str:
    source = signed(value) if opcode in ("sext", "sitofp") else value.text
    if opcode == "bitcast":
        return source if value.type == kind else f"{value.type.kind}_as_{kind.kind}({value})"
    if opcode in ("ptrtoint", "inttoptr"):
        source = f"(uintptr_t){value}"
    elif opcode == "fptosi":
        source = f"(int{_width(kind)}_t){value}"
    return _converted(source, kind) if kind.kind == "int" else f"({c_type(kind)}){source}"


def _in_class(value: Scalar, classes: Scalar) -> str:
    return f"(class_bit(fpclassify({value}), signbit({value}) != 0) & {classes}) != 0"


def _funnel_shift(is_left: bool, high: Scalar, low: Scalar, count: Scalar) -> str:
    bits = high.type.bits
    places = f"({count} % {bits})"
    rest = f"(({bits} - {places}) % {bits})"
    left, right = (places, rest) if is_left else (rest, places)
    return _fitted(f"{places} ? {high} << {left} | {low} >> {right} : {high if is_left else low}", high.type)


def _choice(predicate: str) -> Callable[..., str]:
    return lambda _, a, b: f"{integer_comparison(predicate, a, b)} ? {a} : {b}"


def _order(sign: str) -> Callable[..., str]:
    def order(kind: Type, a: Scalar, b: Scalar) -> str:
        above, below = (integer_comparison(sign + relation, a, b) for relation in ("gt", "lt"))
        return _converted(f"({above}) - ({below})", kind)

    return order


_INTRINSICS: dict[str, Callable[..., str]] = {
    "smax": _choice("sgt"),
    "smin": _choice("slt"),
    "umax": _choice("ugt"),
    "umin": _choice("ult"),
    "scmp": _order("s"),
    "ucmp": _order("u"),
    "abs": lambda kind, a, _: _fitted(f"{signed(a)} < 0 ? 0 - {a} : {a}", kind),
    "usub.sat": lambda _, a, b: f"{a} > {b} ? {a} - {b} : 0",
    "uadd.sat": lambda kind, a, b: f"{a} > {literal(-1, kind)} - {b} ? {literal(-1, kind)} : {a} + {b}",
    "fshl": lambda _, *operands: _funnel_shift(True, *operands),
    "fshr": lambda _, *operands: _funnel_shift(False, *operands),
    "bswap": lambda kind, a: _converted(f"reversed_groups({a}, {kind.bits}, 8)", kind),
    "bitreverse": lambda kind, a: _converted(f"reversed_groups({a}, {kind.bits}, 1)", kind),
    "fmuladd": lambda _, a, b, c: f"{a} * {b} + {c}",
    "minimum": lambda kind, a, b: f"isnan({a}) || isnan({b}) ? {a} + {b} : {_libm('fmin', kind, a, b)}",
    "maximum": lambda kind, a, b: f"isnan({a}) || isnan({b}) ? {a} + {b} : {_libm('fmax', kind, a, b)}",
    "exp10": lambda kind, a: _libm("pow", kind, 10, a),
    "powi": lambda kind, a, b: _libm("pow", kind, a, signed(b)),
    "ldexp": lambda kind, a, b: _libm("ldexp", kind, a, f"(int){signed(b)}"),
    "llrint": lambda kind, a: _converted(_libm("llrint", a.type, a), kind),
    "lrint": lambda kind, a: _converted(_libm("llrint", a.type, a), kind),
    "is.fpclass": lambda _, value, classes: _in_class(value, classes),
}


def is_mathematical(name: str) -> bool:
    """Whether this function of the C runtime is one that `mathematical` knows."""
    return any(each in LIBM or each in ("ldexp", "llrint", "exp10") for each in (name, name.removesuffix("f")))


def mathematical(name: str, kind: Type, *arguments: Scalar) -> str:
    """A function of libm, or an intrinsic without `llvm.` and its types."""
    for known in _OTHER_NAMES.get(name, name), name.removesuffix("f"):
        if known in LIBM:
            return _libm(known, kind, *arguments)
        if known in _INTRINSICS:
            return _INTRINSICS[known](kind, *arguments)
        if known in _HELPERS:
            return f"{_HELPERS[known]}({arguments[0]}, {kind.bits})"
    raise UntranslatableError(f"the intrinsic llvm.{name}")


def overflows(name: str, a: Scalar, b: Scalar) -> str:
    """Whether sadd, usub, umul or the like leaves the range of its type."""
    result = Scalar(f"({arithmetic(name[1:], a, b)})", a.type)
    sign = literal(1 << (a.type.bits - 1), a.type)
    return {
        "uadd": f"{result} < {a}",
        "usub": f"{a} < {b}",
        "umul": f"{a} != 0 && {result} / {a} != {b}",
        "sadd": f"(({a} ^ {result}) & ({b} ^ {result}) & {sign}) != 0",
        "ssub": f"(({a} ^ {b}) & ({a} ^ {result}) & {sign}) != 0",
        "smul": f"{signed(a)} == -1 ? {b} == {sign} : {a} != 0 && {signed(result)} / {signed(a)} != {signed(b)}",
    }[name]


def load(address: str, kind: Type, is_aligned: bool) -> str:
    if kind.bits == 64 and is_aligned:
        return {"double": f"REAL({address})", "int": f"WHOLE({address})", "ptr": f"load_address({address})"}[kind.kind]
    whole = Scalar(f"load_bytes({address}, {(kind.bits + 7) // 8})", Type("int", 64))
    if kind.kind in ("double", "float"):
        return f"int_as_{kind.kind}({_converted(whole.text, Type('int', kind.bits))})"
    return cast("inttoptr" if kind.kind == "ptr" else "trunc", whole, kind)


def store(address: str, value: Scalar, is_aligned: bool) -> str:
    kind = value.type
    if kind.kind == "double" and is_aligned:
        return f"REAL({address}) = {value}"
    whole = {"int": value.text, "ptr": f"(uintptr_t){value}"}.get(kind.kind, f"{kind.kind}_as_int({value})")
    if kind.bits == 64 and is_aligned:
        return f"WHOLE({address}) = {whole}"
    return f"store_bytes({address}, {whole}, {(kind.bits + 7) // 8})"
