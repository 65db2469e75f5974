"""Writes a function that runs in lanes. Its first argument is the mask of the active lanes, which is never empty.

The blocks run in the order of their tree, and each only if a lane has come to it. A branch does not jump: it notes at
its target who comes, and sets the target's phis. LLVM makes plain jumps again of the uniform ones.
"""

from fmu_components.export.llvm_ir.ir import VOID, Instruction
from fmu_components.export.vectorizer.divergence import Divergence, Shape
from fmu_components.export.vectorizer.instructions import Callees, Instructions
from fmu_components.export.vectorizer.writer import MASK, NO_LANES, Writer, type_of, type_text


class _Function:
    def __init__(self, divergence: Divergence, callees: Callees) -> None:
        self._divergence, self._tree, self._blocks = divergence, divergence.tree, divergence.function.blocks
        self._writer = Writer()
        self._instructions = Instructions(divergence, self._writer, callees)
        self._masks = {self._tree.order[0]: f"{MASK} %mask"}
        """By their owners."""
        self._arrivals: dict[str, str] = {}
        """The variable that says who has come to a block: a mask if lanes can part on the way, and else one bit."""
        self._phis: dict[str, str] = {}
        """The variable of each."""
        self._reached: set[str] = set()
        """The blocks to which a branch has been written."""
        self._result_type = type_text(divergence.function.result, Shape.VARYING in divergence.result)
        self._result = "" if divergence.function.result == VOID else self._writer.variable(self._result_type)

    def definition(self, symbol: str) -> str:
        parameters = [f"{MASK} %mask"]
        for parameter in self._divergence.function.parameters:
            parameters.append(f"{type_text(parameter.type, self._divergence.varies(parameter))} %{parameter.name}")
            self._instructions.define(parameter.name, parameters[-1])
        self._subtree(self._tree.order[0])
        self._writer.do(f"ret {self._writer.load(self._result_type, self._result) if self._result else 'void'}")
        return self._writer.definition(f"internal fastcc {self._result_type} @{symbol}({', '.join(parameters)})")

    def _phis_of(self, label: str) -> list[Instruction]:
        return [each for each in self._blocks[label] if each.opcode == "phi"]

    def _phi_type(self, phi: Instruction) -> str:
        return type_text(phi.type, Shape.VARYING in self._divergence.shape_of_result(phi))

    def _counts_lanes(self, label: str) -> bool:
        return label in self._divergence.merging or label in self._divergence.divergent_loops

    def _await_lanes(self, label: str) -> None:
        kind = MASK if self._counts_lanes(label) else "i1"
        self._arrivals[label] = self._writer.variable(kind)
        self._writer.store(f"{kind} zeroinitializer", self._arrivals[label])

    def _has_arrivals(self, label: str) -> str:
        if not self._counts_lanes(label):
            return self._writer.load("i1", self._arrivals[label])
        self._masks[label] = self._writer.load(MASK, self._arrivals[label])
        return self._writer.has_any(self._masks[label])

    def _subtree(self, label: str) -> None:
        """A block, in which there is a lane, and its children."""
        writer, mask = self._writer, self._masks[self._divergence.mask_owner[label]]
        *body, ending = self._blocks[label]
        for instruction in body:
            if instruction.opcode == "phi":
                value = writer.load(self._phi_type(instruction), self._phis[instruction.result])
                self._instructions.define(instruction.result, value)
            else:
                self._instructions.write(instruction, mask)
        for child in self._tree.children[label]:
            if child not in self._tree.certain:
                self._await_lanes(child)
            for phi in self._phis_of(child):
                self._phis[phi.result] = writer.variable(self._phi_type(phi))
                writer.store(f"{self._phi_type(phi)} undef", self._phis[phi.result])
        if ending.opcode == "ret" and ending.operands:
            writer.store(self._instructions.read(ending.operands[0]), self._result)
        for target in dict.fromkeys(ending.labels):
            self._branch(label, target, mask)
        for child in self._tree.children[label]:
            self._child(child, mask)

    def _child(self, label: str, parent_mask: str) -> None:
        if label in self._tree.loops:
            self._loop(label, parent_mask)
        elif label in self._tree.certain:
            self._subtree(label)
        else:
            with self._writer.only_if(self._has_arrivals(label)):
                self._subtree(label)

    def _loop(self, header: str, mask: str) -> None:
        """It goes round until no lane has taken the branch back."""
        writer = self._writer
        lanes, start, after = writer.variable(MASK), writer.name(), writer.name()
        writer.store(mask, lanes)
        writer.continue_at(start)
        self._masks[header] = writer.load(MASK, lanes) if self._counts_lanes(header) else mask
        self._await_lanes(header)
        self._subtree(header)
        goes_on = self._has_arrivals(header)
        writer.store(self._masks[header], lanes)
        writer.do(f"br {goes_on}, label %{start}, label %{after}")
        writer.begin(after)

    def _branch(self, source: str, target: str, mask: str) -> None:
        """Phis are set in all lanes of the source. One that goes elsewhere sets them again before it comes."""
        writer = self._writer
        is_first = target not in self._reached and not self._tree.leaves_loop(source, target)
        keeps_others = target in self._divergence.merging and not is_first
        self._reached.add(target)
        for phi in self._phis_of(target):
            variable, shape = self._phis[phi.result], self._divergence.shape_of_result(phi)
            value = self._instructions.read(phi.operands[phi.labels.index(source)], shape)
            if keeps_others:
                value = writer.select(mask, value, writer.load(type_of(value), variable))
            writer.store(value, variable)
        if target in self._arrivals:
            coming = self._coming(self._blocks[source][-1], target, mask)
            if keeps_others:
                coming = writer.binary("or", coming, writer.load(MASK, self._arrivals[target]))
            writer.store(coming, self._arrivals[target])

    def _coming(self, branch: Instruction, target: str, mask: str) -> str:
        """Who takes the branch to this target, as its variable of arrivals has it."""
        writer = self._writer
        if len(set(branch.labels)) == 1:
            return mask if self._counts_lanes(target) else "i1 true"
        condition = self._instructions.read(branch.operands[0])
        is_varying = type_of(condition) == MASK
        if target == branch.labels[1]:
            condition = writer.binary("xor", condition, f"{MASK} splat (i64 -1)" if is_varying else "i1 true")
        if is_varying:
            return writer.binary("and", mask, condition)
        return writer.select(condition, mask, NO_LANES) if self._counts_lanes(target) else condition


def definition(symbol: str, divergence: Divergence, callees: Callees) -> str:
    return _Function(divergence, callees).definition(symbol)
