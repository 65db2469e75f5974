"""C statements, and the loops over pairs of doubles in which a C compiler finds the kernels' vectors again.

Written out number by number, gcc leaves the solver's blocks scalar. A loop of two rounds it turns into straight
SSE2 or NEON code. Loops over all four lanes keep their operands in memory, and are hardly faster than none.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

NAME = re.compile(r"\b[vaw]\d+\b")
"""A variable, an array of the kernel's on the stack, or an array that holds a pair."""
_FEWEST_IN_A_LOOP = 12

Pair = tuple[str, str]


class Statement(NamedTuple):
    text: str
    target: str = ""
    """What gets `text` as its value. Such a statement does nothing else, and goes if nothing reads its target."""

    @property
    def variable(self) -> str:
        """The target, or the array that it is in."""
        return self.target.partition("[")[0]


class PairOperation(NamedTuple):
    """The same arithmetic in two neighbouring lanes of a vector."""

    expression: Callable[..., str]
    operands: list[Pair]
    targets: Pair
    place: tuple[int, int]
    """The vector's length and the first lane. Operations of one place share a loop."""


class PairLoops:
    """Holds back operations on pairs until a statement needs a result, and then writes them as loops."""

    def __init__(self, new_double: Callable[[], str]) -> None:
        self.arrays: list[str] = []
        self._new_double = new_double
        self._waiting: dict[Pair, PairOperation] = {}
        self._unfinished: set[str] = set()
        self._stored: dict[Pair, str] = {}

    def arranged(self, block: Iterable[Statement | PairOperation]) -> Iterator[Statement]:
        """The statements of one basic block."""
        self._stored = {}
        for item in block:
            if isinstance(item, Statement):
                if self._unfinished.intersection(NAME.findall(item.text)):
                    yield from self._finish()
                yield item
                continue
            if any(self._crosses_lanes(pair, item) for pair in item.operands):
                yield from self._finish()
            self._waiting[item.targets] = item
            self._unfinished.update(item.targets)
        yield from self._finish()

    def _crosses_lanes(self, pair: Pair, reader: PairOperation) -> bool:
        """Whether it holds a result that the reader's own loop would not have in the same round."""
        source = self._waiting.get(pair)
        return source.place != reader.place if source else not self._unfinished.isdisjoint(pair)

    def _finish(self) -> Iterator[Statement]:
        for place in sorted({each.place for each in self._waiting.values()}):
            operations = [each for each in self._waiting.values() if each.place == place]
            if len(operations) >= _FEWEST_IN_A_LOOP:
                yield from self._loop(operations)
                continue
            for each in operations:
                for target, *operands in zip(each.targets, *each.operands):
                    yield Statement(each.expression(*operands), target)
        self._waiting, self._unfinished = {}, set()

    def _array(self, pair: Pair) -> str:
        self._stored[pair] = f"w{len(self.arrays)}"
        self.arrays.append(self._stored[pair])
        return self._stored[pair]

    def _loop(self, operations: list[PairOperation]) -> list[Statement]:
        before: list[Statement] = []
        body: list[Statement] = []
        after: list[Statement] = []
        results: dict[Pair, str] = {}

        def in_loop(pair: Pair) -> str:
            if pair[0] == pair[1]:
                return pair[0]
            if pair not in self._stored:
                array = self._array(pair)
                before.extend(Statement(each, f"{array}[{lane}]") for lane, each in enumerate(pair))
            return results.get(pair, f"{self._stored[pair]}[lane]")

        for operation in operations:
            expression = operation.expression(*map(in_loop, operation.operands))
            result = results[operation.targets] = self._new_double()
            array = self._array(operation.targets)
            body += [Statement(expression, result), Statement(result, f"{array}[lane]")]
            after += [Statement(f"{array}[{lane}]", each) for lane, each in enumerate(operation.targets)]
        return [*before, Statement("IN_BOTH_LANES {"), *body, Statement("}"), *after]
