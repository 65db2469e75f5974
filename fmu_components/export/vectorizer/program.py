"""Turns a module with a scalar `step` into one with `step` in lanes.

A function is written once for each combination of shapes with which it is called.
"""

import re

from fmu_components.export.llvm_ir.ir import POINTER, Instruction, UntranslatableError
from fmu_components.export.llvm_ir.parsing import parse, python_name
from fmu_components.export.vectorizer import LANES, RAISED
from fmu_components.export.vectorizer.divergence import Divergence, Shape, joined
from fmu_components.export.vectorizer.functions import definition
from fmu_components.export.vectorizer.scalarizing import scalarized
from fmu_components.export.vectorizer.writer import BITS, MASK, NO_LANES, Writer, integers, type_text

_Variant = tuple[str, tuple[Shape, ...]]
_STEP_ARGUMENTS = (Shape.INTERLEAVED, Shape.INTERLEAVED, Shape.INTERLEAVED, Shape.SHARED, Shape.UNIFORM)
"""The result, the exception, the state, the model and dt."""


class _Program:
    def __init__(self, text: str) -> None:
        functions = parse(text).functions
        self._bodies = {name: scalarized(each) for name, each in functions.items() if each.blocks}
        self._analysed: dict[_Variant, Divergence | None] = {}
        """None while the analysis is under way."""
        self._symbols: dict[_Variant, str] = {}
        self.parts = re.findall(r"^@.*", text, re.MULTILINE)
        for function in functions.values():
            if not function.blocks:
                parameters = ", ".join(type_text(each.type) for each in function.parameters)
                self.parts.append(f"declare {type_text(function.result)} @{function.name}({parameters}) nounwind")

    def _divergence(self, name: str, arguments: tuple[Shape, ...]) -> Divergence:
        if (name, arguments) not in self._analysed:
            self._analysed[name, arguments] = None
            self._analysed[name, arguments] = Divergence(self._bodies[name], arguments, self._result_shape)
        divergence = self._analysed[name, arguments]
        if divergence is None:
            raise UntranslatableError("a function that calls itself")
        return divergence

    def _result_shape(self, name: str, arguments: tuple[Shape, ...]) -> Shape:
        return self._divergence(name, arguments).result if name in self._bodies else joined(*arguments) & Shape.VARYING

    def in_lanes(self, call: Instruction, arguments: tuple[Shape, ...]) -> str | None:
        variant = call.detail, arguments
        if call.detail not in self._bodies:
            if call.type.kind not in ("double", "int") or any(each.type == POINTER for each in call.operands):
                raise UntranslatableError(f"the external function {call.detail}")
            if Shape.VARYING not in joined(*arguments):
                return None
        if variant not in self._symbols:
            name = python_name(call.detail) if call.detail in self._bodies else call.detail
            symbol = self._symbols[variant] = f"lanes.{len(self._symbols)}.{name}"
            if call.detail in self._bodies:
                self.parts.append(definition(symbol, self._divergence(*variant), self))
            else:
                self.parts.append(_lane_by_lane(symbol, call, arguments))
        return self._symbols[variant]

    def add_entry(self, step: str) -> None:
        writer = Writer()
        inner = self.in_lanes(Instruction("call", detail=step), _STEP_ARGUMENTS)
        is_varying = Shape.VARYING in self._result_shape(step, _STEP_ARGUMENTS)
        own_bits = writer.binary("and", writer.broadcast("i64 %active"), integers(1 << lane for lane in range(LANES)))
        mask = writer.cast("sext", writer.compute(BITS, f"icmp ne {own_bits}, zeroinitializer"), MASK)
        writer.store(NO_LANES, "ptr %status")
        with writer.only_if(writer.has_any(mask)):
            kind = type_text(self._bodies[step].result, is_varying)
            arguments = f"{mask}, ptr %status, {writer.variable(MASK)}, ptr %state, ptr %model, double %dt"
            code = writer.run(kind, f"call fastcc {kind} @{inner}({arguments})")
            has_raised = writer.compute(
                BITS, f"icmp ne {code if is_varying else writer.broadcast(code)}, zeroinitializer"
            )
            status = writer.select(has_raised, integers([RAISED] * LANES), writer.load(MASK, "ptr %status"))
            writer.store(writer.select(mask, status, NO_LANES), "ptr %status")
        writer.do("ret void")
        head = f"hidden void @{step}_lanes(ptr %status, ptr %state, ptr %model, double %dt, i64 %active)"
        self.parts.append(writer.definition(head))


def _lane_by_lane(symbol: str, call: Instruction, shapes: tuple[Shape, ...]) -> str:
    """A function that calls one of the C runtime for each active lane."""
    writer, kind = Writer(), type_text(call.type)
    parameters, columns = [f"{MASK} %mask"], []
    for number, (operand, shape) in enumerate(zip(call.operands, shapes)):
        is_varying = Shape.VARYING in shape
        parameters.append(f"{type_text(operand.type, is_varying)} %a{number}")
        columns.append(writer.apart(parameters[-1]) if is_varying else [parameters[-1]] * LANES)
    active = writer.as_number(parameters[0])
    results = [writer.variable(kind) for _ in range(LANES)]
    for lane, arguments in enumerate(zip(*columns)):
        own_bit = writer.binary("and", active, f"i64 {1 << lane}")
        with writer.only_if(writer.compute("i1", f"icmp ne {own_bit}, 0")):
            writer.store(writer.run(kind, f"call {kind} @{call.detail}({', '.join(arguments)})"), results[lane])
    writer.do(f"ret {writer.together([writer.load(kind, each) for each in results])}")
    return writer.definition(f"internal fastcc {type_text(call.type, True)} @{symbol}({', '.join(parameters)})")


def in_lanes(text: str, step: str) -> str:
    """From LLVM's text to LLVM's text. `step` is the symbol of the scalar kernel."""
    program = _Program(text)
    program.add_entry(step)
    return "\n\n".join(program.parts)
