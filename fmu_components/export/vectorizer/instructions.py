"""Writes each scalar instruction once more: as it is if its result is uniform, and on vectors if that varies."""

from typing import Protocol

from fmu_components.export.llvm_ir.ir import (
    DOUBLE,
    POINTER,
    VOID,
    Instruction,
    UntranslatableError,
    Value,
    element_offset,
)
from fmu_components.export.vectorizer import LANES
from fmu_components.export.vectorizer.divergence import ANYWHERE, Divergence, Shape, joined
from fmu_components.export.vectorizer.memory import Address, Memory
from fmu_components.export.vectorizer.writer import BIT, BITS, MASK, NUMBERS, Writer, bare, constant, type_of, type_text

_NARROW = f"<{LANES} x i32>"
_DIVISIONS = ("sdiv", "udiv", "srem", "urem")
_MAY_GIVE_POISON = ("fptosi", "fptoui", "shl", "lshr", "ashr")
"""From what an idle lane holds. LLVM would let that spread to the masks."""
_EXACT = ("fabs", "copysign", "sqrt", "floor", "ceil", "trunc", "rint", "round", "minimum", "maximum")
_ON_INTEGERS = ("smin", "smax", "umin", "umax", "usub.sat", "uadd.sat", "fshl", "fshr", "ctpop", "scmp", "ucmp")
_WITH_A_FLAG = ("abs", "ctlz", "cttz", "is.fpclass")
"""Intrinsics whose last operand is a constant, and no vector."""


class Callees(Protocol):
    def in_lanes(self, call: Instruction, arguments: tuple[Shape, ...]) -> str | None:
        """The symbol of the function that takes a mask and arguments of these shapes. None if the scalar one serves."""


class Instructions:
    """The values of a function. An instruction must be written after those whose results it reads."""

    def __init__(self, divergence: Divergence, writer: Writer, callees: Callees) -> None:
        self._divergence, self._writer, self._callees = divergence, writer, callees
        self._memory = Memory(writer)
        self._values: dict[str, str | Address] = {}
        self._mask = ""

    def define(self, name: str, operand: str) -> None:
        self._values[name] = operand

    def read(self, value: Value, wanted: Shape = Shape.UNIFORM) -> str:
        """In its own shape, or in a wider one."""
        held = self._values[value.name] if value.form == "local" else constant(value)
        operand = self._memory.pointer(held) if isinstance(held, Address) else held
        shape = self._divergence.shape(value)
        if wanted == ANYWHERE and shape & ~Shape.VARYING == Shape.INTERLEAVED:
            operand = self._memory.marked(operand)
        return self._writer.broadcast(operand) if Shape.VARYING in wanted & ~shape else operand

    def write(self, instruction: Instruction, mask: str) -> None:
        self._mask = mask
        method = getattr(self, f"_{instruction.opcode}", self._arithmetic)
        self._values[instruction.result] = method(instruction, self._divergence.shape_of_result(instruction))

    def _plain(self, value: Value, shape: Shape) -> str:
        """As LLVM's instructions take it, with bits in place of a mask."""
        operand = self.read(value, shape)
        return self._writer.bits(operand) if value.type == BIT and Shape.VARYING in shape else operand

    def _plain_type(self, instruction: Instruction, shape: Shape) -> str:
        is_varying = Shape.VARYING in shape
        return BITS if instruction.type == BIT and is_varying else type_text(instruction.type, is_varying)

    def _held(self, result: str) -> str:
        return self._writer.cast("sext", result, MASK) if type_of(result) == BITS else result

    def _arithmetic(self, instruction: Instruction, shape: Shape) -> str:
        """With two operands, or a cast."""
        writer, opcode = self._writer, instruction.opcode
        if opcode in ("ptrtoint", "inttoptr"):
            raise UntranslatableError("an address as a number")
        if opcode in ("and", "or", "xor"):
            return writer.binary(opcode, *(self.read(each, shape) for each in instruction.operands))
        first, *rest = (self._plain(each, shape) for each in instruction.operands)
        if opcode in _DIVISIONS and Shape.VARYING in shape and instruction.operands[1].form == "local":
            rest = [writer.select(self._mask, rest[0], writer.broadcast(f"{type_text(instruction.type)} 1"))]
        if rest:
            result = writer.binary(opcode, first, rest[0])
        else:
            result = writer.cast(opcode, first, self._plain_type(instruction, shape))
        if opcode in _MAY_GIVE_POISON and instruction.operands[-1].form == "local":
            result = writer.compute(type_of(result), f"freeze {result}")
        return self._held(result)

    def _fptosi(self, cast: Instruction, shape: Shape) -> str:
        """AVX2 converts only integers of 32 bits all at once, so those are tried first."""
        if Shape.VARYING not in shape or (cast.operands[0].type, cast.type.bits) != (DOUBLE, 64):
            return self._arithmetic(cast, shape)
        writer, number = self._writer, self.read(cast.operands[0])
        size = writer.compute(NUMBERS, f"call {NUMBERS} @llvm.fabs({number})")
        is_large = writer.compute(BITS, f"fcmp uge {size}, splat (double {2.0**31})")
        narrow = writer.compute(_NARROW, f"freeze {writer.cast('fptosi', number, _NARROW)}")
        return self._unless_large(is_large, writer.cast("sext", narrow, MASK), cast, shape)

    def _sitofp(self, cast: Instruction, shape: Shape) -> str:
        """Added to the bits of 1.5 · 2^52, a small integer adds itself to that number."""
        if Shape.VARYING not in shape or (cast.operands[0].type.bits, cast.type) != (64, DOUBLE):
            return self._arithmetic(cast, shape)
        writer, whole = self._writer, self.read(cast.operands[0])
        least = writer.broadcast(f"i64 {0 if cast.opcode == 'uitofp' else -(2**50)}")
        excess = writer.binary("lshr", writer.binary("sub", whole, least), writer.broadcast("i64 51"))
        is_large = writer.compute(BITS, f"icmp sgt {excess}, zeroinitializer")
        carrier = writer.broadcast(f"double {1.5 * 2.0**52}")
        total = writer.cast("bitcast", writer.binary("add", whole, writer.cast("bitcast", carrier, MASK)), NUMBERS)
        return self._unless_large(is_large, writer.binary("fsub", total, carrier), cast, shape)

    _uitofp = _sitofp

    def _unless_large(self, is_large: str, quick: str, cast: Instruction, shape: Shape) -> str:
        writer = self._writer
        with writer.replacing(quick, writer.has_any(writer.binary("and", self._mask, self._held(is_large)))) as result:
            writer.store(self._arithmetic(cast, shape), result)
        return writer.load(type_of(quick), result)

    def _fneg(self, instruction: Instruction, shape: Shape) -> str:
        operand = self.read(instruction.operands[0], shape)
        return self._writer.compute(type_of(operand), f"fneg {operand}")

    def _freeze(self, instruction: Instruction, shape: Shape) -> str:
        """Nothing here is poison."""
        return self.read(instruction.operands[0], shape)

    def _icmp(self, comparison: Instruction, shape: Shape) -> str:
        compared = joined(shape, *map(self._divergence.shape, comparison.operands))
        left, right = (self._plain(each, compared) for each in comparison.operands)
        expression = f"{comparison.opcode} {comparison.detail} {left}, {bare(right)}"
        return self._held(self._writer.compute(self._plain_type(comparison, shape), expression))

    _fcmp = _icmp

    def _select(self, instruction: Instruction, shape: Shape) -> str:
        condition, *choices = instruction.operands
        if_so, if_not = (self.read(each, shape) for each in choices)
        if instruction.type == BIT and choices[1].form == "zero":
            return self._writer.binary("and", self.read(condition, shape), if_so)
        if instruction.type == BIT and choices[0].form == "number":
            return self._writer.binary("or", self.read(condition, shape), if_not)
        return self._writer.select(self.read(condition), if_so, if_not)

    def _address(self, pointer: Value) -> Address:
        held = self._values.get(pointer.name) if pointer.form == "local" else None
        return held if isinstance(held, Address) else Address(self.read(pointer), self._divergence.shape(pointer))

    def _alloca(self, instruction: Instruction, _: Shape) -> str:
        if any(count.form == "local" for count in instruction.operands):
            raise UntranslatableError("an array whose length is not known until it runs")
        count = int(instruction.operands[0].number) if instruction.operands else 1
        return self._memory.allocate(count * instruction.element.size)

    def _getelementptr(self, instruction: Instruction, shape: Shape) -> Address:
        base, *indices = instruction.operands
        offset, scaled = element_offset(instruction.element, indices)
        terms = [(self._index(index), step) for index, step in scaled]
        return self._memory.moved(self._address(base), offset, terms, shape)

    def _index(self, index: Value) -> str:
        shape = self._divergence.shape(index)
        operand = self._plain(index, shape)
        if index.type.bits == 64:
            return operand
        return self._writer.cast("sext", operand, MASK if Shape.VARYING in shape else "i64")

    def _load(self, load: Instruction, shape: Shape) -> str:
        (pointer,) = load.operands
        if Shape.VARYING not in shape:
            return self._writer.load(type_text(load.type), self.read(pointer))
        return self._memory.load(load.type, self._address(pointer), self._mask)

    def _store(self, store: Instruction, _: Shape) -> str:
        value, pointer = store.operands
        stored = self.read(value, ANYWHERE if value.type == POINTER else Shape.VARYING)
        self._memory.store(value.type, stored, self._address(pointer), self._mask)
        return ""

    def _call(self, call: Instruction, shape: Shape) -> str:
        name = call.detail.removeprefix("llvm.")
        if name in _EXACT or (name != call.detail and name in (*_ON_INTEGERS, *_WITH_A_FLAG)):
            arguments = [self._plain(each, shape) for each in call.operands]
            if name in _WITH_A_FLAG:
                arguments[-1] = constant(call.operands[-1]) if name == "is.fpclass" else "i1 false"
            kind = self._plain_type(call, shape)
            return self._held(self._writer.compute(kind, f"call {kind} @llvm.{name}({', '.join(arguments)})"))
        arguments = [self.read(each) for each in call.operands]
        symbol = self._callees.in_lanes(call, tuple(map(self._divergence.shape, call.operands)))
        kind = type_text(call.type, Shape.VARYING in shape)
        if symbol:
            expression = f"call fastcc {kind} @{symbol}({', '.join([self._mask, *arguments])})"
        else:
            expression = f"call {kind} @{call.detail}({', '.join(arguments)})"
        if call.type == VOID:
            self._writer.do(expression)
            return ""
        return self._writer.run(kind, expression)
