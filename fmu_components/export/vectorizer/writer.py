"""Writes the text of one LLVM function. An operand is text too: a type, a space and a name or a constant."""

import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from fmu_components.export.llvm_ir.ir import Type, Value, integer
from fmu_components.export.vectorizer import LANES

BIT = integer(1)
BITS, NUMBERS, POINTERS = (f"<{LANES} x {item}>" for item in ("i1", "double", "ptr"))
MASK = f"<{LANES} x i64>"
"""A mask, like any varying truth value, has all bits of a lane set or none. That is how AVX2 compares and blends."""
NO_LANES = f"{MASK} zeroinitializer"


def is_vector(operand: str) -> bool:
    return operand.startswith("<")


def type_text(kind: Type, is_varying: bool = False) -> str:
    scalar = f"i{kind.bits}" if kind.kind == "int" else kind.kind
    if not is_varying:
        return scalar
    return MASK if kind == BIT else f"<{LANES} x {scalar}>"


def type_of(operand: str) -> str:
    return operand[: operand.index(">") + 1] if is_vector(operand) else operand.partition(" ")[0]


def _item_type(vector: str) -> str:
    return type_of(vector)[:-1].rpartition(" ")[2]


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

    @contextmanager
    def only_if(self, condition: str, hint: str = "") -> Iterator[None]:
        inside, after = self.name(), self.name()
        self.do(f"br {condition}, label %{inside}, label %{after}{hint}")
        self.begin(inside)
        yield
        self.continue_at(after)

    @contextmanager
    def replacing(self, usual: str, rare_condition: str) -> Iterator[str]:
        """Gives a variable that holds the usual value, and in the rare case runs what stores another there."""
        variable, known = self.variable(type_of(usual)), self._known
        self.store(usual, variable)
        with self.only_if(rare_condition, ', !prof !{!"branch_weights", i32 1, i32 2000}'):
            yield variable
        self._known = known

    def variable(self, kind: str) -> str:
        """Its address. LLVM turns most into registers and phis."""
        name = self.name()
        self._variables.append(f"%{name} = alloca {kind}, align {8 * LANES}")
        return f"ptr %{name}"

    def load(self, kind: str, address: str, *, is_volatile: bool = False) -> str:
        return self.run(kind, f"load {'volatile ' if is_volatile else ''}{kind}, {address}, align 1")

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

    def as_number(self, mask: str) -> str:
        """With a bit for each lane."""
        return self.cast("zext", self.cast("bitcast", self.bits(mask), f"i{LANES}"), "i64")

    def has_any(self, mask: str) -> str:
        return self.compute("i1", f"icmp ne {self.as_number(mask)}, 0")

    def broadcast(self, scalar: str) -> str:
        if type_of(scalar) == "i1":
            scalar = self.cast("sext", scalar, "i64")
        kind = f"<{LANES} x {type_of(scalar)}>"
        if "%" not in scalar:
            return f"{kind} splat ({scalar})"
        first = self.compute(kind, f"insertelement {kind} poison, {scalar}, i64 0")
        return self.compute(kind, f"shufflevector {first}, {kind} poison, <{LANES} x i32> zeroinitializer")

    def apart(self, vector: str) -> list[str]:
        return [self.compute(_item_type(vector), f"extractelement {vector}, i64 {lane}") for lane in range(LANES)]

    def of_active(self, vector: str, mask: str) -> list[str]:
        """Its items, with the first active lane's in place of each idle one's. A full mask does not hold them up."""
        key, active = f"{vector} in {mask}", self.as_number(mask)
        if key not in self._known:
            with self.replacing(vector, self.compute("i1", f"icmp ne {active}, {2**LANES - 1}")) as variable:
                first = self.compute("i64", f"call i64 @llvm.cttz({active}, i1 true)")
                stand_in = self.compute(_item_type(vector), f"extractelement {vector}, {first}")
                self.store(self.select(mask, vector, self.broadcast(stand_in)), variable)
            self._known[key] = self.load(type_of(vector), variable)
        return self.apart(self._known[key])

    def together(self, scalars: list[str]) -> str:
        kind = f"<{LANES} x {type_of(scalars[0])}>"
        vector = f"{kind} poison"
        for lane, scalar in enumerate(scalars):
            vector = self.compute(kind, f"insertelement {vector}, {scalar}, i64 {lane}")
        return vector

    def displaced(self, address: str, offset: str) -> str:
        """By a number of bytes. Either may be a vector."""
        kind = POINTERS if is_vector(address) or is_vector(offset) else "ptr"
        return self.compute(kind, f"getelementptr i8, {address}, {offset}")
