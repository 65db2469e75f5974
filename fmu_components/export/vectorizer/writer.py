"""Writes the text of one LLVM function. An operand is text too: a type, a space and a name or a constant."""

import struct
from collections.abc import Iterable

from fmu_components.export.llvm_ir.ir import Type, Value, integer
from fmu_components.export.vectorizer import LANES

BIT = integer(1)
BITS, MASK, POINTERS = (f"<{LANES} x {item}>" for item in ("i1", "i64", "ptr"))
"""A mask, like any varying truth value, has all bits of a lane set or none. That is how AVX2 compares and blends."""
NO_LANES = f"{MASK} zeroinitializer"


def type_text(kind: Type, is_varying: bool = False) -> str:
    scalar = f"i{kind.bits}" if kind.kind == "int" else kind.kind
    if not is_varying:
        return scalar
    return MASK if kind == BIT else f"<{LANES} x {scalar}>"


def type_of(operand: str) -> str:
    return operand[: operand.index(">") + 1] if operand.startswith("<") else operand.partition(" ")[0]


def bare(operand: str) -> str:
    """Without its type."""
    return operand[len(type_of(operand)) + 1 :]


def constant(value: Value) -> str:
    kind = type_text(value.type)
    if value.form == "global":
        return f"ptr getelementptr (i8, ptr @{value.name}, i64 {value.number})"
    if value.form == "zero":
        return f"{kind} zeroinitializer"
    if value.type.kind == "int":
        return f"{kind} {value.number}"
    return f"{kind} 0x{struct.pack('>d', value.number).hex()}"


def integers(numbers: Iterable[int]) -> str:
    return f"{MASK} <{', '.join(f'i64 {number}' for number in numbers)}>"


class Writer:
    def __init__(self) -> None:
        self._variables: list[str] = []
        self._lines: list[str] = []
        self._known: dict[str, str] = {}
        """What the current block has computed, by its expression."""
        self._count = 0

    def definition(self, head: str) -> str:
        return "\n".join([f"define {head} nounwind {{", *self._variables, *self._lines, "}"])

    def name(self) -> str:
        self._count += 1
        return f"t{self._count}"

    def do(self, statement: str) -> None:
        self._lines.append(statement)

    def run(self, kind: str, expression: str) -> str:
        """Of an expression that reads or changes memory."""
        name = self.name()
        self.do(f"%{name} = {expression}")
        return f"{kind} %{name}"

    def compute(self, kind: str, expression: str) -> str:
        """Of an expression that depends on its operands alone."""
        if expression not in self._known:
            self._known[expression] = self.run(kind, expression)
        return self._known[expression]

    def begin(self, label: str) -> None:
        self.do(f"{label}:")
        self._known = {}

    def continue_at(self, label: str) -> None:
        self.do(f"br label %{label}")
        self.begin(label)

    def begin_if(self, condition: str) -> str:
        """Returns the label at which to continue when the conditional part ends."""
        inside, after = self.name(), self.name()
        self.do(f"br {condition}, label %{inside}, label %{after}")
        self.begin(inside)
        return after

    def variable(self, kind: str) -> str:
        """Its address. LLVM turns most into registers and phis."""
        name = self.name()
        self._variables.append(f"%{name} = alloca {kind}, align {8 * LANES}")
        return f"ptr %{name}"

    def load(self, kind: str, address: str) -> str:
        return self.run(kind, f"load {kind}, {address}, align 1")

    def store(self, value: str, address: str) -> None:
        self.do(f"store {value}, {address}, align 1")

    def binary(self, opcode: str, left: str, right: str) -> str:
        return self.compute(type_of(left), f"{opcode} {left}, {bare(right)}")

    def cast(self, opcode: str, value: str, kind: str) -> str:
        return self.compute(kind, f"{opcode} {value} to {kind}")

    def select(self, condition: str, if_so: str, if_not: str) -> str:
        """The condition is one bit, a bit for each lane, or a mask."""
        bits = self.bits(condition) if type_of(condition) == MASK else condition
        return self.compute(type_of(if_so), f"select {bits}, {if_so}, {if_not}")

    def bits(self, mask: str) -> str:
        return self.compute(BITS, f"icmp slt {mask}, zeroinitializer")

    def has_any(self, mask: str) -> str:
        packed = self.cast("bitcast", self.bits(mask), f"i{LANES}")
        return self.compute("i1", f"icmp ne {packed}, 0")

    def broadcast(self, scalar: str) -> str:
        if type_of(scalar) == "i1":
            scalar = self.cast("sext", scalar, "i64")
        kind = f"<{LANES} x {type_of(scalar)}>"
        if "%" not in scalar:
            return f"{kind} splat ({scalar})"
        first = self.compute(kind, f"insertelement {kind} poison, {scalar}, i64 0")
        return self.compute(kind, f"shufflevector {first}, {kind} poison, <{LANES} x i32> zeroinitializer")

    def apart(self, vector: str) -> list[str]:
        item = type_of(vector)[:-1].rpartition(" ")[2]
        return [self.compute(item, f"extractelement {vector}, i64 {lane}") for lane in range(LANES)]

    def together(self, scalars: list[str]) -> str:
        kind = f"<{LANES} x {type_of(scalars[0])}>"
        vector = f"{kind} poison"
        for lane, scalar in enumerate(scalars):
            vector = self.compute(kind, f"insertelement {vector}, {scalar}, i64 {lane}")
        return vector

    def displaced(self, address: str, offset: str) -> str:
        """By a number of bytes. Either may be a vector."""
        kind = POINTERS if address.startswith("<") or offset.startswith("<") else "ptr"
        return self.compute(kind, f"getelementptr i8, {address}, {offset}")
