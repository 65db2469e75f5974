"""Writes a function in C: its variables first, and then its blocks, joined by goto."""

import re
import textwrap
from collections.abc import Iterator

from fmu_components.export.c_source.instructions import Body
from fmu_components.export.c_source.scalars import c_type
from fmu_components.export.c_source.statements import NAME, Statement
from fmu_components.export.llvm_ir.ir import Function, Instruction

_ASSIGNED = re.compile(r"^(v\d+) = ")
"""The result of a call, which is made whether or not that is read."""


def _in_order_of_flow(function: Function) -> list[str]:
    """The blocks that can be reached, each after all that it cannot be reached without: in reverse postorder."""
    entry = next(iter(function.blocks))
    finished, seen = [], {entry}
    path = [(entry, reversed(function.blocks[entry][-1].labels))]
    while path:
        label, successors = path[-1]
        successor = next((each for each in successors if each not in seen), None)
        if successor is None:
            finished.append(label)
            path.pop()
        else:
            seen.add(successor)
            path.append((successor, reversed(function.blocks[successor][-1].labels)))
    return finished[::-1]


class _Flow:
    """The statements of a function's blocks, with the jumps between them."""

    def __init__(self, function: Function, body: Body) -> None:
        self._function, self._body = function, body
        self._labels = {label: f"block{number}" for number, label in enumerate(_in_order_of_flow(function))}
        self._phis = {
            label: [(each, body.declare(each.result, each.type)) for each in block if each.opcode == "phi"]
            for label, block in function.blocks.items()
        }

    def statements(self) -> Iterator[Statement]:
        for number, (label, name) in enumerate(self._labels.items()):
            *instructions, ending = self._function.blocks[label]
            if number:
                yield Statement(f"{name}:")
            yield from self._body.translate([each for each in instructions if each.opcode != "phi"])
            yield from self._ending(label, ending)

    def _jump(self, source: str, target: str) -> Iterator[Statement]:
        """The target's phis take their values all at once, so one that reads another goes through a copy."""
        moves = [
            (variable, value)
            for phi, variables in self._phis[target]
            for variable, value in zip(variables, self._body.read(phi.operands[phi.labels.index(source)]))
            if variable != value
        ]
        changed, last = {variable.text for variable, _ in moves}, []
        for variable, value in moves:
            if changed.intersection(NAME.findall(value.text)):
                copy = self._body.variable(value.type)
                yield Statement(value.text, copy.text)
                value = copy
            last.append(Statement(value.text, variable.text))
        yield from last
        yield Statement(f"goto {self._labels[target]}")

    def _ending(self, label: str, ending: Instruction) -> Iterator[Statement]:
        operands = [self._body.read(operand)[0].text for operand in ending.operands]
        if ending.opcode in ("ret", "unreachable"):
            is_void = self._function.result.kind == "void"
            yield Statement("return" if is_void else f"return {operands[0] if operands else 0}")
            return
        if ending.opcode == "switch":
            otherwise, *targets = ending.labels
            conditions = [f"{operands[0]} == {case}" for case in operands[1:]]
        else:
            *targets, otherwise = ending.labels
            conditions = operands
        for condition, target in zip(conditions, targets):
            yield Statement(f"if ({condition}) {{")
            yield from self._jump(label, target)
            yield Statement("}")
        yield from self._jump(label, otherwise)


def _names_read(statements: list[Statement]) -> set[str]:
    """The variables and arrays on which anything but an assignment depends."""
    sources: dict[str, list[str]] = {}
    for statement in statements:
        sources.setdefault(statement.variable, []).extend(NAME.findall(_ASSIGNED.sub("", statement.text)))
    read, waiting = set(), sources[""]
    while waiting:
        name = waiting.pop()
        if name not in read:
            read.add(name)
            waiting += sources.get(name, [])
    return read


def _lines(statements: list[Statement], read: set[str]) -> Iterator[str]:
    depth = 1
    for statement in statements:
        text, target = statement
        if target and statement.variable not in read:
            continue
        assigned = _ASSIGNED.match(text)
        if assigned and assigned[1] not in read:
            text = text[assigned.end() :]
        depth -= text == "}"
        indent = "" if text.endswith(":") else "    " * depth
        depth += text.endswith("{")
        yield indent + (f"{target} = " if target else "") + text + ("" if text[-1] in ":{}" else ";")


def _declarations(body: Body, names: set[str]) -> Iterator[str]:
    by_type: dict[str, list[str]] = {}
    for name, kind in body.variables.items():
        if name in names:
            by_type.setdefault(c_type(kind), []).append(name)
    by_type.setdefault("double", []).extend(f"{name}[2]" for name in body.pairs.arrays if name in names)
    for type_name, variables in by_type.items():
        for line in textwrap.wrap(", ".join(variables), 100):
            yield f"    {type_name} {line.rstrip(',')};"
    for name, slots in body.arrays.items():
        if name in names:
            yield f"    Slot {name}[{slots}] = {{{{0}}}};"


def prototype(function: Function, name: str) -> str:
    """Each scalar of a parameter is a parameter in C."""
    kinds = [kind for parameter in function.parameters for kind in parameter.type.scalar_types]
    parameters = ", ".join(f"{c_type(kind)} v{number}" for number, kind in enumerate(kinds))
    return f"static {c_type(function.result)} {name}({parameters or 'void'})"


def definition(function: Function, functions: dict[str, Function], names: dict[str, str]) -> str:
    """`names` are those in C of the module's functions and constants."""
    body = Body(functions, names)
    parameters = [each.text for value in function.parameters for each in body.declare(value.name, value.type)]
    statements = list(_Flow(function, body).statements())
    read = _names_read(statements)
    lines = [
        f"{prototype(function, names[function.name])} {{",
        *_declarations(body, read.difference(parameters)),
        *(f"    (void){name};" for name in parameters if name not in read),
        *_lines(statements, read),
        "}",
    ]
    return "\n".join(lines)
