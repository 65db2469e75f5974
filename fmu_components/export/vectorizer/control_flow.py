"""Arranges a function's blocks as a tree, in whose order lanes that part can all be served by one pass.

A block's children follow it, each after all blocks that branch to it, and can be reached only through it. So if no lane
is in a block, its whole subtree is skipped. This is the tree of dominators, except that a loop's subtree holds only the
loop: what follows the loop hangs on the block before it.

Each loop must have one block before it and one branch back, and values must leave it through phis.
"""

from collections import defaultdict

from fmu_components.export.llvm_ir.ir import Function, UntranslatableError

Edge = tuple[str, str]
_RETURN = ""


def successors(function: Function, label: str) -> list[str]:
    return list(dict.fromkeys(function.blocks[label][-1].labels))


def forward_order(function: Function) -> list[str]:
    """The blocks that can be reached, each after those that branch to it, except by a loop's branch back."""
    entry = next(iter(function.blocks))
    finished, seen, path = [], {entry}, [(entry, iter(successors(function, entry)))]
    while path:
        label, onward = path[-1]
        unseen = next((each for each in onward if each not in seen), None)
        if unseen is None:
            finished.append(label)
            path.pop()
        else:
            seen.add(unseen)
            path.append((unseen, iter(successors(function, unseen))))
    return finished[::-1]


class BlockTree:
    def __init__(self, function: Function) -> None:
        self._function = function
        self.order = forward_order(function)
        self._rank = {label: rank for rank, label in enumerate(self.order)}
        self.sources: dict[str, list[str]] = defaultdict(list)
        """The blocks that branch forward to each."""
        self.loops: dict[str, set[str]] = {}
        """The blocks of each, by its header."""
        self.parent: dict[str, str] = {}
        self.children: dict[str, list[str]] = defaultdict(list)
        self.certain: set[str] = set()
        """The blocks to which every lane of the parent comes."""
        self._find_loops()
        self._find_parents()
        self._open_ends(self.order[0])

    def exits(self, header: str) -> list[Edge]:
        loop = self.loops[header]
        return [(label, to) for label in loop for to in successors(self._function, label) if to not in loop]

    def leaves_loop(self, source: str, target: str) -> bool:
        return any(source in loop and target not in loop for loop in self.loops.values())

    def _find_loops(self) -> None:
        latches = {}
        for label in self.order:
            for target in successors(self._function, label):
                if self._rank[target] > self._rank[label]:
                    self.sources[target].append(label)
                else:
                    latches[target] = label
        for header in sorted(latches, key=self._rank.__getitem__, reverse=True):
            loop, waiting = {header}, [latches[header]]
            while waiting:
                label = waiting.pop()
                if label not in loop:
                    loop.add(label)
                    waiting += [*self.sources[label], *self.loops.get(label, ())]
            if self.order[0] in loop or len(self.sources[header]) > 1:
                raise UntranslatableError("a loop with several ways in")
            self.loops[header] = loop

    def _common_ancestor(self, first: str, second: str) -> str:
        while first != second:
            if self._rank[first] > self._rank[second]:
                first = self.parent[first]
            else:
                second = self.parent[second]
        return first

    def _find_parents(self) -> None:
        for label in self.order[1:]:
            parent, *others = self.sources[label]
            for other in others:
                parent = self._common_ancestor(parent, other)
            for header, loop in self.loops.items():  # inner ones come first
                if parent in loop and label not in loop:
                    parent = self.parent[header]
            self.parent[label] = parent
            self.children[parent].append(label)

    def _open_ends(self, label: str) -> set[str]:
        """Where lanes go from this subtree. A child is certain if it is the only open end when its turn comes."""
        ends = set(successors(self._function, label)) or {_RETURN}
        for child in self.children[label]:
            if ends == {child}:
                self.certain.add(child)
            ends = ends - {child} | self._open_ends(child)
        return ends - {label}
