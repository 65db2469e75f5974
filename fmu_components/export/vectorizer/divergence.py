"""Finds which values are the same in all active lanes, or uniform, and where lanes can part and meet again."""

from collections.abc import Callable
from enum import Flag, auto

from fmu_components.export.llvm_ir.ir import POINTER, Function, Instruction, Value
from fmu_components.export.vectorizer.control_flow import BlockTree, Edge


class Shape(Flag):
    """What is known of a value. A pointer that may point into either kind of memory is always varying."""

    UNIFORM = 0
    VARYING = auto()
    INTERLEAVED = auto()
    """It points into the state or the stack, where each slot is there once for each lane."""
    SHARED = auto()
    """It points into the model or a constant."""


ANYWHERE = Shape.VARYING | Shape.INTERLEAVED | Shape.SHARED
ResultShape = Callable[[str, tuple[Shape, ...]], Shape]
"""That of a call, from the function's name and the shapes of its arguments."""


def joined(*shapes: Shape) -> Shape:
    total = Shape.UNIFORM
    for shape in shapes:
        total |= shape
    return ANYWHERE if Shape.INTERLEAVED | Shape.SHARED in total else total


class Divergence:
    """Of a scalarized function, for arguments of given shapes. Everything is uniform until it is shown to vary."""

    def __init__(self, function: Function, arguments: tuple[Shape, ...], result_shape: ResultShape) -> None:
        self.function, self.tree = function, BlockTree(function)
        self.result = Shape.UNIFORM
        self.mask_owner: dict[str, str] = {}
        """For each block, the one whose lanes it has whenever it runs. That is itself or one of its ancestors."""
        self.merging: set[str] = set()
        """The blocks to which lanes may come by different ways, or in different rounds of a loop."""
        self.divergent_loops: set[str] = set()
        """The headers of those that lanes may leave in different rounds."""
        self._carried: dict[Edge, str | None] = {}
        """The owner of the mask whose lanes take a branch all together or not at all. None if they can part."""
        self._shapes = {parameter.name: shape for parameter, shape in zip(function.parameters, arguments)}
        self._result_shape = result_shape
        entry = self.tree.order[0]
        self._follow_lanes(entry, entry)
        while self._spread_shapes():
            self._follow_lanes(entry, entry)

    def shape(self, value: Value) -> Shape:
        if value.form == "local":
            return self._shapes.get(value.name, Shape.UNIFORM)
        return Shape.SHARED if value.form == "global" else Shape.UNIFORM

    def shape_of_result(self, instruction: Instruction) -> Shape:
        return self._shapes.get(instruction.result, Shape.UNIFORM)

    def varies(self, value: Value) -> bool:
        return Shape.VARYING in self.shape(value)

    def _follow_lanes(self, label: str, owner: str) -> None:
        """Through the subtree of a block that has the lanes of `owner`."""
        self.mask_owner[label] = label if label in self.tree.loops else owner
        branch = self.function.blocks[label][-1]
        is_parting = any(map(self.varies, branch.operands))
        for target in branch.labels:
            self._carried[label, target] = None if is_parting else self.mask_owner[label]
        for child in self.tree.children[label]:
            self._follow_lanes(child, self._owner_on_arrival(child))
        if label in self.tree.loops:
            exits = self.tree.exits(label)
            if any(self._carried[edge] != label for edge in exits):
                self.divergent_loops.add(label)
            self._carried |= dict.fromkeys(exits, None if label in self.divergent_loops else owner)

    def _owner_on_arrival(self, label: str) -> str:
        first, *others = {self._carried[source, label] for source in self.tree.sources[label]}
        if first is None or others:
            self.merging.add(label)
        elif label not in self.merging:
            return first
        return self.mask_owner[self.tree.parent[label]] if label in self.tree.certain else label

    def _spread_shapes(self) -> bool:
        """Returns whether any has changed."""
        has_changed = False
        for label, block in self.function.blocks.items():
            for instruction in block:
                known = self.shape_of_result(instruction)
                shape = joined(known, self._implied_shape(instruction, label))
                has_changed |= shape != known
                self._shapes[instruction.result] = shape
                if instruction.opcode == "ret":
                    self.result = shape
        return has_changed

    def _implied_shape(self, instruction: Instruction, label: str) -> Shape:
        operands = tuple(map(self.shape, instruction.operands))
        shape = joined(*operands)
        if instruction.opcode == "alloca":
            return Shape.INTERLEAVED
        if instruction.opcode == "call":
            return self._result_shape(instruction.detail, operands)
        if instruction.opcode == "load" and instruction.type == POINTER:
            return ANYWHERE
        if instruction.opcode == "load" and Shape.INTERLEAVED in shape and not instruction.is_invariant:
            return Shape.VARYING
        if instruction.opcode == "phi" and label in self.merging:
            shape |= Shape.VARYING
        return shape if instruction.type == POINTER else shape & Shape.VARYING
