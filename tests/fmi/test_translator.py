"""The translation of LLVM's instructions to C. The oracle is LLVM's own machine code for the same text."""

import ctypes
import itertools
import math
import struct
from pathlib import Path

import llvmlite.binding as llvm
import numpy as np
import pytest

from fmu_components.core.cache import cached, digest
from fmu_components.export.c_source import translator
from fmu_components.export.llvm_ir.ir import UntranslatableError
from fmu_components.export.platforms import host
from fmu_components.export.tools import compile_c

HEAD = "define i32 @case_{number}(ptr %result, ptr %exception, ptr %a_at, ptr %b_at) {{\n"
WHOLE = [0, 1, 2, 7, 127, 128, 255, 2**15, 2**31 - 1, 2**31, 2**32, 2**63 - 1, 2**63, 2**64 - 2, 2**64 - 1]
WHOLE += np.random.default_rng(1).integers(0, 2**64, 8, dtype=np.uint64).tolist()
REAL = [0.0, -0.0, 0.5, -1.5, 2.5, 3.0, -700.25, 1e-310, -1e-310, 1e15, math.inf, -math.inf, math.nan]


def whole_cases():
    """Each gives %r from %a and %b. Divisors are 1 to 63 or -64 to -2, and counts less than the width."""
    for bits in 8, 16, 32, 40, 64:
        i = f"i{bits}"
        plain = [f"%r = {name} {i} %a, %b" for name in ("add", "sub", "mul", "and", "or", "xor")]
        divisor = f"%s = ashr {i} %b, {bits - 7}\n%t = add {i} %s, 1\n%u = icmp ult {i} %t, 2\n"
        divisor += f"%d = select i1 %u, {i} 3, {i} %s\n"
        plain += [f"{divisor}%r = {name} {i} %a, %d" for name in ("udiv", "sdiv", "urem", "srem")]
        plain += [f"%n = urem {i} %b, {bits}\n%r = {name} {i} %a, %n" for name in ("shl", "lshr", "ashr")]
        calls = [(name, f"{i} %b") for name in ("smax", "smin", "umax", "umin", "usub.sat", "uadd.sat")]
        calls += [(name, "i1 false") for name in ("abs", "ctlz", "cttz")]
        calls += [(name, f"{i} -77, {i} %b") for name in ("fshl", "fshr")]
        plain += [f"%r = call {i} @llvm.{name}.{i}({i} %a, {rest})" for name, rest in calls]
        unary = ["ctpop", "bitreverse"] + (["bswap"] if bits % 16 == 0 else [])
        plain += [f"%r = call {i} @llvm.{name}.{i}({i} %a)" for name in unary]
        yield from ((i, i, each) for each in plain)
        for predicate in "eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge":
            yield i, "i1", f"%r = icmp {predicate} {i} %a, %b"
        for name in "sadd", "uadd", "ssub", "usub", "smul", "umul":
            call = f"%c = call {{{i}, i1}} @llvm.{name}.with.overflow.{i}({i} %a, {i} %b)"
            yield i, "i1", f"{call}\n%r = extractvalue {{{i}, i1}} %c, 1"
        yield from ((i, "i8", f"%r = call i8 @llvm.{sign}cmp.i8.{i}({i} %a, {i} %b)") for sign in "su")
        yield from ((i, "double", f"%r = {sign}itofp {i} %a to double") for sign in "su")
        yield i, "i64", f"%t = trunc {i} %a to i1\n%r = sext i1 %t to i64"
        yield i, "i64", f"%t = trunc {i} %a to i5\n%r = sext i5 %t to i64"


def real_cases():
    for name in "fadd", "fsub", "fmul", "fdiv", "frem":
        yield "double", "double", f"%r = {name} double %a, %b"
    for predicate in "ord", "uno", *map("".join, itertools.product("ou", ("eq", "ne", "lt", "le", "gt", "ge"))):
        yield "double", "i1", f"%r = fcmp {predicate} double %a, %b"
    for name in "fabs", "sqrt", "floor", "ceil", "trunc", "round", "rint":
        yield "double", "double", f"%r = call double @llvm.{name}.f64(double %a)"
    for name in "copysign", "minnum", "maxnum", "minimum", "maximum":
        yield "double", "double", f"%c = fadd double %b, 0.25\n%r = call double @llvm.{name}.f64(double %a, double %c)"
    for bit in range(1, 10):
        yield "double", "i1", f"%r = call i1 @llvm.is.fpclass.f64(double %a, i32 {3 if bit == 1 else 1 << bit})"
    single = "%s = fptrunc double %a to float\n%t = fmul float %s, 0x3FB99999A0000000\n"
    yield "double", "double", single + "%r = fpext float %t to double"
    yield "double", "double", single + "store float %t, ptr %result\n%r = load double, ptr %result"
    finite = "%f = call double @llvm.fabs.f64(double %a)\n%k = fcmp olt double %f, 1000.0\n"
    finite += "%s = select i1 %k, double %a, double 0.0\n"
    yield from (("double", kind, f"{finite}%r = fptosi double %s to {kind}") for kind in ("i16", "i32", "i64"))
    yield "double", "i64", "%r = bitcast double %a to i64"
    swap = "br label %loop\nloop:\n%x = phi double [%a, %0], [%y, %loop]\n%y = phi double [%b, %0], [%x, %loop]\n"
    swap += "%n = phi i8 [0, %0], [%m, %loop]\n%m = add i8 %n, 1\n%e = icmp eq i8 %m, 4\n"
    yield "double", "double", swap + "br i1 %e, label %end, label %loop\nend:\n%r = fsub double %x, %y"


def vector_cases():
    """Long enough for loops over pairs, with lanes that cross between them."""
    v = "<4 x double>"
    lines = [f"%s = insertelement {v} <double 1.0, double 2.0, double 3.0, double 4.0>, double %a, i64 1"]
    lines.append(f"%v0 = insertelement {v} %s, double %b, i64 2")
    rng = np.random.default_rng(2)
    for k in range(1, 90):
        left, right = f"%v{k - 1}", f"%v{rng.integers(k)}"
        if k % 15:
            lines.append(f"%v{k} = {rng.choice(['fadd', 'fsub'])} {v} {left}, {right}")
        else:
            picks = (2, 3, 0, 1) if k % 2 else rng.permutation(8)[:4]
            mask = ", ".join(f"i32 {pick}" for pick in picks)
            lines.append(f"%v{k} = shufflevector {v} {left}, {v} {right}, <4 x i32> <{mask}>")
    yield from (("double", "double", "\n".join([*lines, f"%r = extractelement {v} %v89, i64 {n}"])) for n in range(4))
    yield "double", "i4", "\n".join([*lines[:2], f"%c = fcmp ogt {v} %v0, %s", "%r = bitcast <4 x i1> %c to i4"])


CASES = [*whole_cases(), *real_cases(), *vector_cases()]


def function_text(number, operand, result, body):
    loads = f"%a = load {operand}, ptr %a_at\n%b = load {operand}, ptr %b_at\n"
    if result in ("i1", "i4"):
        ending = f"%wide = zext {result} %r to i64\nstore i64 %wide, ptr %result"
    else:
        ending = f"store {result} %r, ptr %result"
    return f"{HEAD.format(number=number)}{loads}{body}\n{ending}\nret i32 0\n}}\n"


def as_printed(text):
    return str(llvm.parse_assembly(text))


def outcomes(address, operand, result):
    function = ctypes.CFUNCTYPE(ctypes.c_int32, *[ctypes.c_char_p] * 4)(address)
    values = (
        [struct.pack("<d", each) for each in REAL]
        if operand == "double"
        else [each.to_bytes(8, "little") for each in WHOLE]
    )
    for a, b in itertools.product(values, repeat=2):
        function(out := ctypes.create_string_buffer(8), None, a, b)
        yield "NaN" if result == "double" and math.isnan(*struct.unpack("<d", out.raw)) else out.raw


@pytest.mark.skipif(host().suffix != ".so", reason="other systems export no function unless asked")
def test_each_operation_gives_llvms_bits_without_undefined_behaviour():
    """Undefined behaviour traps."""
    text = as_printed("".join(function_text(number, *case) for number, case in enumerate(CASES)))
    code, folder = translator.translate(text), Path(translator.__file__).parent

    def build(path):
        (source := path.with_suffix(".c")).write_text(code)
        flags = ["-shared", "-std=c99", "-pedantic", "-O1", "-fsanitize=undefined", "-fsanitize-trap=undefined"]
        compile_c([*flags, f"-I{folder}", str(source)], host().targets[0], path)

    library = ctypes.CDLL(str(cached(f"tests/{digest(code, (folder / 'scalars.h').read_bytes())}.so", build)))
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_default_triple().create_target_machine(opt=0, jit=True)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(text), machine)
    engine.finalize_object()
    for number, (operand, result, body) in enumerate(CASES):
        ours = ctypes.cast(library[f"case_{number}"], ctypes.c_void_p).value
        theirs = engine.get_function_address(f"case_{number}")
        assert list(outcomes(ours, operand, result)) == list(outcomes(theirs, operand, result)), body


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("%r = atomicrmw add ptr %a_at, i64 1 seq_cst", "the instruction atomicrmw"),
        ("%w = zext i64 %a to i128\n%r = trunc i128 %w to i64", "the type i128"),
        ("%r = call i64 @llvm.readcyclecounter()", "the intrinsic llvm.readcyclecounter"),
        ("%r = call i64 %a_at()", "a call through a pointer"),
        ("%p = alloca i64, i64 %a\n%r = load i64, ptr %p", "an array whose length is not known"),
        ("%r = load i64, ptr inttoptr (i64 4096 to ptr)", "a global array that is not contiguous"),
    ],
)
def test_what_has_no_translation_is_named(body, cause):
    with pytest.raises(UntranslatableError, match=cause):
        translator.translate(as_printed(function_text(0, "i64", "i64", body)))
