"""Rewrites a function so that each value is one number or pointer. Tuples and vectors fall apart into theirs."""

import re
from dataclasses import replace

from fmu_components.export.llvm_ir.ir import POINTER, Function, Instruction, Type, UntranslatableError, Value, integer
from fmu_components.export.vectorizer.control_flow import forward_order

_HINTS = ("llvm.lifetime.start", "llvm.lifetime.end", "llvm.assume", "llvm.experimental.noalias.scope.decl")
_TYPE_SUFFIXES = re.compile(r"(\.(v\d+)?[fip]\d+)+$")
_SLOT = integer(64)


def _number(kind: Type, number: int) -> Value:
    return Value(kind, "number", number=number)


class _Scalarizer:
    """Each method that is named after an opcode returns the scalars of the result."""

    def __init__(self) -> None:
        self._values: dict[str, list[Value]] = {}
        self._block: list[Instruction] = []
        self._phis: list[tuple[Instruction, list[Instruction]]] = []
        self._count = 0

    def function(self, function: Function) -> Function:
        for parameter in function.parameters:
            self._values[parameter.name] = [self._fresh(kind) for kind in parameter.type.scalar_types]
        blocks: dict[str, list[Instruction]] = {}
        for label in forward_order(function):
            self._block = blocks[label] = []
            for instruction in function.blocks[label]:
                method = getattr(self, f"_{instruction.opcode}", self._by_item)
                self._values[instruction.result] = method(instruction)
        for whole, parts in self._phis:
            for operands, part in zip(zip(*map(self._read, whole.operands)), parts):
                part.operands = list(operands)
        return replace(function, parameters=self._read_all(function.parameters), blocks=blocks)

    def _fresh(self, kind: Type) -> Value:
        self._count += 1
        return Value(kind, "local", f"v{self._count}")

    def _append(self, like: Instruction, kind: Type, operands: list[Value]) -> Value:
        result = self._fresh(kind)
        self._block.append(replace(like, result=result.name, type=kind, operands=operands))
        return result

    def _read(self, value: Value) -> list[Value]:
        if value.form == "local":
            return self._values[value.name]
        if value.form == "items":
            return self._read_all(list(value.items))
        return [value] if value.type.is_scalar else [Value(kind, "zero") for kind in value.type.scalar_types]

    def _read_all(self, values: list[Value]) -> list[Value]:
        return [scalar for value in values for scalar in self._read(value)]

    def _by_item(self, instruction: Instruction) -> list[Value]:
        """An operand that is a scalar goes to all items."""
        kinds = instruction.type.scalar_types
        columns = [self._read(each) * (len(kinds) if each.type.is_scalar else 1) for each in instruction.operands]
        return [self._append(instruction, kind, list(operands)) for kind, operands in zip(kinds, zip(*columns))]

    def _whole(self, instruction: Instruction) -> list[Value]:
        return [self._append(instruction, instruction.type, self._read_all(instruction.operands))]

    _br = _ret = _unreachable = _alloca = _whole

    def _phi(self, phi: Instruction) -> list[Value]:
        """Its operands are filled in last, since a loop defines them later."""
        first = len(self._block)
        results = [self._append(phi, kind, []) for kind in phi.type.scalar_types]
        self._phis.append((phi, self._block[first:]))
        return results

    def _bitcast(self, cast: Instruction) -> list[Value]:
        parts, kind = self._read(cast.operands[0]), cast.type
        if len(parts) == len(kind.scalar_types):
            return self._by_item(cast)
        if kind.kind != "int" or parts[0].type.kind != "int":
            raise UntranslatableError("a bitcast between vectors of different lengths")
        joined = _number(kind, 0)
        for place, part in enumerate(parts):
            widened = self._append(Instruction("zext"), kind, [part])
            shifted = self._append(Instruction("shl"), kind, [widened, _number(kind, place * part.type.bits)])
            joined = self._append(Instruction("or"), kind, [joined, shifted])
        return [joined]

    def _extractvalue(self, instruction: Instruction) -> list[Value]:
        (whole,) = instruction.operands
        return self._read(whole)[whole.type.span(instruction.indices)]

    def _insertvalue(self, instruction: Instruction) -> list[Value]:
        whole, part = instruction.operands
        changed = list(self._read(whole))
        changed[whole.type.span(instruction.indices)] = self._read(part)
        return changed

    def _if_at(self, index: Value, place: int, if_so: Value, if_not: Value) -> Value:
        if index.form != "local":
            return if_so if index.number == place else if_not
        is_at = self._append(Instruction("icmp", detail="eq"), integer(1), [index, _number(index.type, place)])
        return self._append(Instruction("select"), if_so.type, [is_at, if_so, if_not])

    def _extractelement(self, instruction: Instruction) -> list[Value]:
        (chosen, *others), (index,) = map(self._read, instruction.operands)
        for place, other in enumerate(others, 1):
            chosen = self._if_at(index, place, other, chosen)
        return [chosen]

    def _insertelement(self, instruction: Instruction) -> list[Value]:
        items, (item,), (index,) = map(self._read, instruction.operands)
        return [self._if_at(index, place, item, each) for place, each in enumerate(items)]

    def _shufflevector(self, instruction: Instruction) -> list[Value]:
        first, second, picks = map(self._read, instruction.operands)
        return [(first + second)[int(pick.number)] for pick in picks]

    def _getelementptr(self, instruction: Instruction) -> list[Value]:
        """Any operand may be a vector, and the result is then one too."""
        length = max(each.type.length for each in instruction.operands)
        return self._by_item(replace(instruction, type=Type("vector", parts=(POINTER,), length=length or 1)))

    def _at(self, address: Value, offset: int) -> Value:
        (base,) = self._read(address)
        return self._append(Instruction("getelementptr", element=integer(8)), POINTER, [base, _number(_SLOT, offset)])

    def _places(self, address: Value, kind: Type) -> list[tuple[Value, Type]]:
        if kind.is_scalar:
            return [(self._read(address)[0], kind)]
        if kind.kind == "vector" and kind.parts[0].bits % 8:
            raise UntranslatableError("a vector of bits in memory")
        return [(self._at(address, offset), each) for offset, each in kind.scalars()]

    def _load(self, load: Instruction) -> list[Value]:
        return [self._append(load, kind, [address]) for address, kind in self._places(load.operands[0], load.type)]

    def _store(self, store: Instruction) -> list[Value]:
        value, start = store.operands
        for scalar, (address, _) in zip(self._read(value), self._places(start, value.type)):
            self._append(store, store.type, [scalar, address])
        return []

    def _call(self, call: Instruction) -> list[Value]:
        """An intrinsic loses the types in its name, which LLVM finds again from the operands."""
        if not call.detail.startswith("llvm."):
            if len(call.type.scalar_types) > 1:
                raise UntranslatableError("a function that returns several values")
            return self._whole(call)
        name = _TYPE_SUFFIXES.sub("", call.detail)
        if name in _HINTS:
            return []
        if name in ("llvm.memset", "llvm.memcpy", "llvm.memmove"):
            return self._fill(name, *call.operands[:3])
        if not call.operands or call.type.is_struct or name.startswith("llvm.vector.") or call.type.kind == "void":
            raise UntranslatableError(f"the intrinsic {name}")
        return self._by_item(replace(call, detail=name))

    def _fill(self, name: str, target: Value, source: Value, size: Value) -> list[Value]:
        """Slot by slot."""
        if size.form == "local" or size.number % 8 or (name == "llvm.memset" and source.form == "local"):
            raise UntranslatableError(f"{name} on other than a fixed number of slots")
        offsets = range(0, int(size.number), 8)
        if name == "llvm.memset":
            slots = [_number(_SLOT, int.from_bytes(bytes([int(source.number) % 256] * 8), signed=True))] * len(offsets)
        else:
            slots = [self._append(Instruction("load"), _SLOT, [self._at(source, offset)]) for offset in offsets]
        for offset, slot in zip(offsets, slots):
            self._block.append(Instruction("store", operands=[slot, self._at(target, offset)]))
        return []


def scalarized(function: Function) -> Function:
    """Its blocks come in forward order."""
    return _Scalarizer().function(function)
