"""Reads the text that LLVM prints for a module. llvmlite's own objects show too little of an instruction."""

import re
import struct
from collections.abc import Callable
from typing import TypeVar

from fmu_components.export.llvm_ir.ir import (
    DOUBLE,
    FLOAT,
    POINTER,
    VOID,
    Function,
    Instruction,
    Module,
    Type,
    UntranslatableError,
    Value,
    element_offset,
    integer,
)

_Item = TypeVar("_Item")
_TOKEN = re.compile(r'[%@c]?"[^"]*"|[%@!#]?[-+\w.$]+|<\{|\}>|\S')
_LABEL = re.compile(r'("[^"]*"|[-\w.$]+):')
_SIMPLE_TYPES = {"double": DOUBLE, "float": FLOAT, "ptr": POINTER, "void": VOID}
_TYPE_START = re.compile(r"(i\d+|double|float|half|fp128|x86_fp80|ptr|void|label)$|[\[<{%]")
_ZEROS = ("zeroinitializer", "undef", "poison", "null", "false")
_VALUE_WORDS = (*_ZEROS, "true", "splat", "getelementptr", "inttoptr", "ptrtoint")
_CLOSING = {"[": "]", "<": ">", "{": "}", "<{": "}>"}
_CASTS = ("trunc", "zext", "sext", "fptrunc", "fpext", "fptoui", "fptosi", "uitofp", "sitofp", "ptrtoint", "inttoptr")
_BINARY = ("add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor")
_FLOATING = ("fadd", "fsub", "fmul", "fdiv", "frem")


class _Line:
    """The tokens of a line, which are taken from the left."""

    def __init__(self, text: str) -> None:
        self._tokens = ["", *reversed(_TOKEN.findall(text))]

    @property
    def next(self) -> str:
        return self._tokens[-1]

    def take(self) -> str:
        return self._tokens.pop()

    def takes(self, token: str) -> bool:
        """Whether it comes next, in which case it is taken."""
        if self.next != token:
            return False
        self.take()
        return True

    def holds(self, token: str) -> bool:
        return token in self._tokens

    def expect(self, token: str) -> None:
        if not self.takes(token):
            raise UntranslatableError(f"LLVM's '{self.next}'")

    def listed(self, read: Callable[[], _Item], closing: str) -> list[_Item]:
        items = []
        while not self.takes(closing):
            items.append(read())
            self.takes(",")
        return items

    def _skip_attribute(self) -> None:
        if self.take() == "align":
            self.take()
        depth = int(self.takes("("))
        while depth:
            depth += {"(": 1, ")": -1}.get(self.take(), 0)

    def skip_to_type(self) -> None:
        while not _TYPE_START.match(self.next):
            self._skip_attribute()

    def skip_to_value(self) -> None:
        while re.fullmatch(r"[a-z_]+", self.next) and self.next not in _VALUE_WORDS:
            self._skip_attribute()

    def type(self) -> Type:
        self.skip_to_type()
        token = self.take()
        if token in _SIMPLE_TYPES:
            return _SIMPLE_TYPES[token]
        if token.startswith("i") and int(token[1:]) <= 64:
            return integer(int(token[1:]))
        if token in ("{", "<{"):
            parts = self.listed(self.type, _CLOSING[token])
            return Type("struct" if token == "{" else "packed", parts=tuple(parts))
        if token in ("[", "<"):
            length = int(self.take())
            self.expect("x")
            item = self.type()
            self.expect(_CLOSING[token])
            return Type("array" if token == "[" else "vector", parts=(item,), length=length)
        raise UntranslatableError(f"the type {token}")

    def typed_value(self) -> Value:
        return self.value(self.type())

    def value(self, kind: Type) -> Value:
        self.skip_to_value()
        token = self.take()
        if token[0] in "%@":
            return Value(kind, "local" if token[0] == "%" else "global", token[1:])
        if token in _ZEROS:
            return Value(kind, "zero")
        if token in _CLOSING:
            return Value(kind, "items", items=tuple(self.listed(self.typed_value, _CLOSING[token])))
        if token.startswith('c"'):
            codes = (int(code[1:], 16) if code[1:] else ord(code) for code in _characters(token[2:-1]))
            return Value(kind, "items", items=tuple(Value(integer(8), "number", number=code) for code in codes))
        if token == "splat":
            self.expect("(")
            return Value(kind, "items", items=tuple(self.listed(self.typed_value, ")")) * kind.length)
        if token == "getelementptr":
            return self._address()
        if token in _VALUE_WORDS and token != "true":  # numba leaves it in the memory of its own process
            raise UntranslatableError("a global array that is not contiguous or is larger than 1 MB")
        return Value(kind, "number", number=_number(token, kind))

    def _address(self) -> Value:
        while not self.takes("("):
            self.take()
        element = self.type()
        self.expect(",")
        base, *indices = self.listed(self.typed_value, ")")
        return base._replace(number=base.number + element_offset(element, indices)[0])

    def label(self) -> str:
        self.takes(",")
        self.takes("label")
        return self.take()[1:]

    def operands(self, count: int) -> list[Value]:
        values = [self.typed_value()]
        while len(values) < count:
            self.expect(",")
            values.append(self.typed_value())
        return values

    def pair(self) -> list[Value]:
        """Two operands after their one type."""
        first = self.typed_value()
        self.expect(",")
        return [first, self.value(first.type)]

    def continues(self) -> bool:
        """Whether a comma and more than metadata follow."""
        return self.takes(",") and not self.next.startswith("!")

    def alignment(self) -> int:
        return int(self.take()) if self.continues() and self.takes("align") else 0


def _characters(text: str) -> list[str]:
    return re.findall(r"\\[0-9A-F]{2}|.", text.replace("\\\\", "\\5C"))


def _number(token: str, kind: Type) -> int | float:
    if kind.kind == "int":
        return 1 if token == "true" else int(token)
    if token.startswith("0x"):
        return float(struct.unpack(">d", int(token, 16).to_bytes(8))[0])
    return float(token)


def _read_call(line: _Line, call: Instruction) -> None:
    call.type = line.type()
    if not line.next.startswith("@"):
        raise UntranslatableError("a call through a pointer")
    call.detail = line.take()[1:]
    line.expect("(")
    if call.detail != "llvm.experimental.noalias.scope.decl":  # whose operand is metadata
        call.operands = line.listed(line.typed_value, ")")


def _read_phi(line: _Line, phi: Instruction) -> None:
    phi.type = line.type()
    while not phi.operands or line.continues():
        line.expect("[")
        phi.operands.append(line.value(phi.type))
        phi.labels.append(line.label())
        line.expect("]")


def _read_branch(line: _Line, branch: Instruction) -> None:
    if line.next != "label":
        branch.operands, branch.labels = line.operands(1), [line.label()]
    branch.labels.append(line.label())


def _read_switch(line: _Line, switch: Instruction) -> None:
    """The value and the default come first, and then each case with its label."""
    switch.operands, switch.labels = line.operands(1), [line.label()]
    line.expect("[")
    while not line.takes("]"):
        switch.operands.append(line.typed_value())
        switch.labels.append(line.label())


def _read_memory_access(line: _Line, access: Instruction) -> None:
    if access.opcode == "load":
        access.type = line.type()
        line.expect(",")
    access.operands = line.operands(1 if access.opcode == "load" else 2)
    access.is_invariant = line.holds("!invariant.load")
    access.alignment = line.alignment()


def _read_address(line: _Line, address: Instruction) -> None:
    address.type, address.element = POINTER, line.type()
    while line.continues() and line.next != "align":
        address.operands.append(line.typed_value())


def _read_aggregate_access(line: _Line, access: Instruction) -> None:
    access.operands = line.operands(1 if access.opcode == "extractvalue" else 2)
    while line.continues():
        access.indices.append(int(line.take()))
    access.type = access.operands[0].type
    for index in access.indices if access.opcode == "extractvalue" else ():
        access.type = access.type.items[index]


def _read_comparison(line: _Line, comparison: Instruction) -> None:
    while not _TYPE_START.match(line.next):
        comparison.detail = line.take()
    comparison.operands = line.pair()
    compared = comparison.operands[0].type
    comparison.type = integer(1) if compared.is_scalar else compared._replace(parts=(integer(1),))


def _read_cast(line: _Line, cast: Instruction) -> None:
    cast.operands = line.operands(1)
    line.expect("to")
    cast.type = line.type()


def _read_arithmetic(line: _Line, operation: Instruction) -> None:
    operation.operands = line.operands(1) if operation.opcode in ("fneg", "freeze") else line.pair()
    operation.type = operation.operands[0].type


def _read_choice(line: _Line, choice: Instruction) -> None:
    choice.operands = line.operands(2 if choice.opcode == "extractelement" else 3)
    first, second, last = choice.operands[0].type, choice.operands[1].type, choice.operands[-1].type
    if choice.opcode == "extractelement":
        choice.type = first.parts[0]
    elif choice.opcode == "shufflevector":
        choice.type = first._replace(length=last.length)
    else:
        choice.type = second if choice.opcode == "select" else first


def _read_return(line: _Line, ending: Instruction) -> None:
    if ending.opcode == "ret" and line.next != "void":
        ending.operands = line.operands(1)


_READERS: dict[str, Callable[[_Line, Instruction], None]] = {
    "call": _read_call,
    "phi": _read_phi,
    "br": _read_branch,
    "switch": _read_switch,
    **dict.fromkeys(("load", "store"), _read_memory_access),
    **dict.fromkeys(("alloca", "getelementptr"), _read_address),
    **dict.fromkeys(("extractvalue", "insertvalue"), _read_aggregate_access),
    **dict.fromkeys(("icmp", "fcmp"), _read_comparison),
    **dict.fromkeys((*_CASTS, "bitcast"), _read_cast),
    **dict.fromkeys((*_BINARY, *_FLOATING, "fneg", "freeze"), _read_arithmetic),
    **dict.fromkeys(("select", "extractelement", "insertelement", "shufflevector"), _read_choice),
    **dict.fromkeys(("ret", "unreachable"), _read_return),
}


def _instruction(line: _Line) -> Instruction:
    result = line.take()[1:] if line.next.startswith("%") else ""
    line.takes("=")
    line.takes("tail")
    instruction = Instruction(line.take(), result)
    if instruction.opcode not in _READERS:
        raise UntranslatableError(f"the instruction {instruction.opcode}")
    _READERS[instruction.opcode](line, instruction)
    return instruction


def _function(line: _Line) -> Function:
    def parameter() -> Value:
        kind = line.type()
        line.skip_to_value()
        return Value(kind, "local", line.take()[1:] if line.next.startswith("%") else "")

    line.take()
    is_internal = line.next in ("internal", "private")
    result, name = line.type(), line.take()[1:]
    line.expect("(")
    return Function(name, result, line.listed(parameter, ")"), is_internal)


def _blocks(body: list[str], function: Function) -> dict[str, list[Instruction]]:
    """The first has no label if it has no name. It then has the number after those of the parameters."""
    label = str(sum(parameter.name.isdigit() for parameter in function.parameters))
    blocks: dict[str, list[Instruction]] = {}
    for text in filter(None, body):
        if labelled := _LABEL.match(text):
            label = labelled[1]
        else:
            blocks.setdefault(label, []).append(_instruction(_Line(text)))
    return blocks


def parse(text: str) -> Module:
    module = Module()
    text = re.sub(r"\n    (?=i\d)|\n  (?=\])", " ", text)  # the cases of a switch
    for declaration in re.findall(r"^@.*", text, re.MULTILINE):
        line = _Line(declaration)
        name = line.take()[1:]
        module.constants[name] = line.typed_value()
    for declaration in re.findall(r"^declare (?!.*@llvm\.).*", text, re.MULTILINE):
        function = _function(_Line(declaration))
        module.functions[function.name] = function
    for definition in re.findall(r"^define .*?(?=\n\})", text, re.MULTILINE | re.DOTALL):
        head, *body = definition.split("\n")
        function = _function(_Line(head))
        function.blocks = _blocks(body, function)
        module.functions[function.name] = function
    return module


def python_name(symbol: str) -> str:
    """The last part of a name that numba has mangled, in which each part follows its length."""
    name, rest = "kernel", symbol.removeprefix("_ZN")
    while length := re.match(r"\d+", rest):
        end = length.end() + int(length[0])
        name, rest = rest[length.end() : end], rest[end:]
    return re.sub(r"\W", "", name, flags=re.ASCII).strip("_")
