"""Turns a function's instructions into C statements. Each number of a vector or a tuple gets a variable of its own."""

import re
from collections.abc import Callable, Iterator

from fmu_components.export.c_source import scalars
from fmu_components.export.c_source.scalars import Scalar
from fmu_components.export.c_source.statements import PairLoops, PairOperation, Statement
from fmu_components.export.llvm_ir.ir import (
    DOUBLE,
    POINTER,
    Function,
    Instruction,
    Type,
    UntranslatableError,
    Value,
    element_offset,
)

_HINTS = ("lifetime.start", "lifetime.end", "assume", "experimental.noalias.scope.decl")
_PAIRED = ("fadd", "fsub", "fmul", "fdiv", "fneg")
_TYPE_SUFFIXES = re.compile(r"(\.(v\d+)?[fip]\d+)+$")


def _at(address: Scalar, offset: int) -> str:
    return f"{address} {'-' if offset < 0 else '+'} {abs(offset)}" if offset else address.text


def _is_paired(instruction: Instruction) -> bool:
    """Whether it is arithmetic on vectors of doubles that takes no branch or call in C."""
    kind = instruction.type
    is_plain = instruction.opcode in _PAIRED or instruction.detail.startswith(("llvm.fabs.", "llvm.copysign."))
    return is_plain and kind.kind == "vector" and kind.parts == (DOUBLE,) and kind.length % 2 == 0


def external_type(kind: Type) -> str:
    """As hand-written C declares a parameter or result of an `@external` function."""
    return {"ptr": "double *", "int": f"int{max(kind.bits, 8)}_t"}.get(kind.kind, kind.kind)


class Body:
    """The variables of a function. An instruction must be translated after those whose results it reads."""

    def __init__(self, functions: dict[str, Function], names: dict[str, str]) -> None:
        self.variables: dict[str, Type] = {}
        self.arrays: dict[str, int] = {}
        """Those on the stack, with their slots."""
        self.pairs = PairLoops(lambda: self.variable(DOUBLE).text)
        self._functions, self._names = functions, names
        self._values: dict[str, list[Scalar]] = {}
        self._statements: list[Statement | PairOperation] = []

    def variable(self, kind: Type) -> Scalar:
        name = f"v{len(self.variables)}"
        self.variables[name] = kind
        return Scalar(name, kind)

    def declare(self, name: str, kind: Type) -> list[Scalar]:
        """Variables for a parameter or a phi."""
        self._values[name] = [self.variable(each) for each in kind.scalar_types]
        return self._values[name]

    def read(self, value: Value) -> list[Scalar]:
        if value.form == "local":
            return self._values[value.name]
        if value.form == "global":
            if value.name in self._functions:
                raise UntranslatableError("the address of a function")
            start = Scalar(f"(Address){self._names[value.name]}", POINTER)
            return [Scalar(f"({_at(start, int(value.number))})", POINTER)]
        if value.form == "items":
            return [scalar for item in value.items for scalar in self.read(item)]
        return [Scalar(scalars.literal(value.number, kind), kind) for kind in value.type.scalar_types]

    def translate(self, instructions: list[Instruction]) -> Iterator[Statement]:
        """Those of a block, without its phis and its end."""
        self._statements = []
        for instruction in instructions:
            method = getattr(self, f"_{instruction.opcode}", self._arithmetic)
            self._values[instruction.result] = method(instruction)
        return self.pairs.arranged(self._statements)

    def _assign(self, expression: str, kind: Type) -> Scalar:
        variable = self.variable(kind)
        self._statements.append(Statement(expression, variable.text))
        return variable

    def _lanes(self, instruction: Instruction) -> Iterator[tuple[Scalar, ...]]:
        """The operands of each scalar of the result. One that is a scalar itself goes to all."""
        count = len(instruction.type.scalar_types)
        operands = (self.read(each) * (count if each.type.is_scalar else 1) for each in instruction.operands)
        return zip(*operands)

    def _by_lane(self, instruction: Instruction, expression: Callable[..., str]) -> list[Scalar]:
        if _is_paired(instruction):
            return self._by_pair(instruction, expression)
        lanes = zip(instruction.type.scalar_types, self._lanes(instruction))
        return [self._assign(expression(*operands), kind) for kind, operands in lanes]

    def _by_pair(self, instruction: Instruction, expression: Callable[..., str]) -> list[Scalar]:
        def of_doubles(*operands: str) -> str:
            return expression(*(Scalar(each, DOUBLE) for each in operands))

        results = [self.variable(DOUBLE) for _ in range(instruction.type.length)]
        vectors = [results, *map(self.read, instruction.operands)]
        for lane in range(0, len(results), 2):
            targets, *operands = ((each[lane].text, each[lane + 1].text) for each in vectors)
            self._statements.append(PairOperation(of_doubles, operands, targets, (len(results), lane)))
        return results

    def _arithmetic(self, instruction: Instruction) -> list[Scalar]:
        """With two operands, or a cast."""
        opcode, kind = instruction.opcode, instruction.type.scalar_types[0]
        if len(instruction.operands) == 1:
            return self._by_lane(instruction, lambda value: scalars.cast(opcode, value, kind))
        return self._by_lane(instruction, lambda a, b: scalars.arithmetic(opcode, a, b))

    def _fneg(self, instruction: Instruction) -> list[Scalar]:
        return self._by_lane(instruction, lambda value: f"-{value}")

    def _freeze(self, instruction: Instruction) -> list[Scalar]:
        return self.read(instruction.operands[0])

    def _icmp(self, instruction: Instruction) -> list[Scalar]:
        return self._by_lane(instruction, lambda a, b: scalars.integer_comparison(instruction.detail, a, b))

    def _fcmp(self, instruction: Instruction) -> list[Scalar]:
        return self._by_lane(instruction, lambda a, b: scalars.floating_comparison(instruction.detail, a, b))

    def _select(self, instruction: Instruction) -> list[Scalar]:
        return self._by_lane(instruction, lambda condition, if_so, if_not: f"{condition} ? {if_so} : {if_not}")

    def _bitcast(self, instruction: Instruction) -> list[Scalar]:
        parts, kind = self.read(instruction.operands[0]), instruction.type
        if len(parts) == len(kind.scalar_types):
            return self._arithmetic(instruction)
        if kind.kind != "int" or parts[0].type.kind != "int":
            raise UntranslatableError("a bitcast between vectors of different lengths")
        shifted = (f"({scalars.c_type(kind)}){part} << {lane * part.type.bits}" for lane, part in enumerate(parts))
        return [self._assign(" | ".join(shifted), kind)]

    # Moving numbers into and out of vectors and tuples takes no statement.

    def _extractvalue(self, instruction: Instruction) -> list[Scalar]:
        (whole,) = instruction.operands
        return self.read(whole)[whole.type.span(instruction.indices)]

    def _insertvalue(self, instruction: Instruction) -> list[Scalar]:
        whole, part = instruction.operands
        changed = list(self.read(whole))
        changed[whole.type.span(instruction.indices)] = self.read(part)
        return changed

    def _extractelement(self, instruction: Instruction) -> list[Scalar]:
        vector, index = instruction.operands
        if index.form != "local":
            return [self.read(vector)[int(index.number)]]
        (chosen,), (first, *others) = self.read(index), self.read(vector)
        choices = "".join(f"{chosen} == {lane} ? {each} : " for lane, each in enumerate(others, 1))
        return [self._assign(f"{choices}{first}", first.type)]

    def _insertelement(self, instruction: Instruction) -> list[Scalar]:
        lanes, (item,), (chosen,) = map(self.read, instruction.operands)
        index = instruction.operands[2]
        if index.form != "local":
            return [item if lane == index.number else each for lane, each in enumerate(lanes)]
        return [self._assign(f"{chosen} == {lane} ? {item} : {each}", item.type) for lane, each in enumerate(lanes)]

    def _shufflevector(self, instruction: Instruction) -> list[Scalar]:
        first, second, mask = instruction.operands
        lanes = self.read(first) + self.read(second)
        picks = [int(pick.number) for pick in mask.items] or [0] * mask.type.length
        return [lanes[pick] for pick in picks]

    # Memory

    def _alloca(self, instruction: Instruction) -> list[Scalar]:
        if any(count.form == "local" for count in instruction.operands):
            raise UntranslatableError("an array whose length is not known until it runs")
        count = int(instruction.operands[0].number) if instruction.operands else 1
        name = f"a{len(self.arrays)}"
        self.arrays[name] = max((count * instruction.element.size + 7) // 8, 1)
        return [Scalar(f"((Address){name})", POINTER)]

    def _getelementptr(self, instruction: Instruction) -> list[Scalar]:
        if not all(each.type.is_scalar for each in instruction.operands):
            raise UntranslatableError("a vector of addresses")
        base, *indices = instruction.operands
        (address,), (offset, scaled) = self.read(base), element_offset(instruction.element, indices)
        if not scaled:
            return [Scalar(f"({_at(address, offset)})", POINTER)]
        terms = [f"(size_t){scalars.signed(self.read(index)[0])} * {step}" for index, step in scaled]
        distance = Scalar(" + ".join(terms), POINTER)
        return [self._assign(f"{address} + (ptrdiff_t)({_at(distance, offset)})", POINTER)]

    def _places(self, access: Instruction, kind: Type) -> Iterator[tuple[str, Type, bool]]:
        """The address and type of each scalar, and whether it lies in a slot."""
        if kind.kind == "vector" and kind.parts[0].bits % 8:
            raise UntranslatableError("a vector of bits in memory")
        (address,) = self.read(access.operands[-1])
        for offset, each in kind.scalars():
            yield _at(address, offset), each, access.alignment >= 8 and offset % 8 == 0

    def _load(self, instruction: Instruction) -> list[Scalar]:
        places = self._places(instruction, instruction.type)
        return [self._assign(scalars.load(address, kind, is_aligned), kind) for address, kind, is_aligned in places]

    def _store(self, instruction: Instruction) -> list[Scalar]:
        value = instruction.operands[0]
        for (address, _, is_aligned), scalar in zip(self._places(instruction, value.type), self.read(value)):
            self._statements.append(Statement(scalars.store(address, scalar, is_aligned)))
        return []

    # Calls

    def _call(self, call: Instruction) -> list[Scalar]:
        if call.detail.startswith("llvm."):
            return self._intrinsic(_TYPE_SUFFIXES.sub("", call.detail.removeprefix("llvm.")), call)
        function = self._functions[call.detail]
        if not function.blocks and scalars.is_mathematical(function.name):
            return self._intrinsic(function.name, call)
        arguments = [scalar for operand in call.operands for scalar in self.read(operand)]
        texts = [each.text if function.blocks else f"({external_type(each.type)}){each}" for each in arguments]
        results = [self.variable(kind) for kind in call.type.scalar_types]
        assigned = "".join(f"{result} = " for result in results)
        self._statements.append(Statement(f"{assigned}{self._names[function.name]}({', '.join(texts)})"))
        return results

    def _intrinsic(self, name: str, call: Instruction) -> list[Scalar]:
        if name in _HINTS:
            return []
        if name in ("memset", "memcpy", "memmove"):
            (target,), (source,), (size,) = map(self.read, call.operands[:3])
            function = "memset" if name == "memset" else "memmove"  # LLVM lets memcpy copy a block onto itself
            self._statements.append(Statement(f"{function}({target}, {source}, (size_t){size})"))
            return []
        if name.endswith(".with.overflow"):
            (a,), (b,) = map(self.read, call.operands)
            expressions = scalars.arithmetic(name[1:4], a, b), scalars.overflows(name[:4], a, b)
            return list(map(self._assign, expressions, call.type.parts))
        if not call.operands or not (call.type.is_scalar or call.type.kind == "vector"):
            raise UntranslatableError(f"the intrinsic llvm.{name}")
        kind = call.type.scalar_types[0]
        return self._by_lane(call, lambda *operands: scalars.mathematical(name, kind, *operands))
