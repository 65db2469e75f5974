"""The order in which a sparse system is eliminated, worked out once before a run."""

import heapq
from collections.abc import Iterable

from fmu_components.multibody.blocks import ZERO6, ZERO_BLOCK
from fmu_components.multibody.sparse import GROUND, LinearSystem, OffDiagonalBlock, Pair, Pivot, Update


class Pattern:
    """The minimum-degree elimination of a graph, with its fill. The pivots of one level do not depend on each other."""

    def __init__(self, rows: int, edges: Iterable[tuple[int, int]]) -> None:
        self._rows = rows
        later, level = _eliminate(rows, edges)
        rank = {row: index for index, row in enumerate(later)}
        self._block = {(row, row): row for row in range(rows)}
        for row, columns in later.items():
            columns.sort(key=rank.__getitem__)
            for column in columns:
                self._block[row, column] = len(self._block)
        self.levels: list[list[Pivot]] = [[] for _ in set(level.values())]
        for row, columns in later.items():
            self.levels[level[row]].append(Pivot(row=row, couplings=self._couplings(row, columns)))

    def _couplings(self, row: int, columns: list[int]) -> list[OffDiagonalBlock]:
        return [
            OffDiagonalBlock(
                block=self._block[row, column],
                column=column,
                updates=[Update(source=self._block[row, i], target=self._block[i, column]) for i in columns[:n]],
            )
            for n, column in enumerate(columns)
        ]

    def pair(self, a: int, b: int) -> Pair:
        flipped = (b, a) in self._block
        return Pair(a=a, b=b, block=self._block.get((b, a) if flipped else (a, b), GROUND), flipped=flipped)

    def system(self) -> LinearSystem:
        return LinearSystem(blocks=[ZERO_BLOCK] * len(self._block), rhs=[ZERO6] * self._rows, rows=[ZERO6] * 6)


def _eliminate(rows: int, edges: Iterable[tuple[int, int]]) -> tuple[dict[int, list[int]], dict[int, int]]:
    """For each row, in elimination order, the rows it is still coupled to when its turn comes; and each row's level.

    Of rows with the same degree, that of the lowest level goes first, which makes the levels few and wide.
    """
    neighbours: dict[int, set[int]] = {row: set() for row in range(1, rows)}
    for a, b in edges:
        if GROUND not in (a, b):
            neighbours[a].add(b)
            neighbours[b].add(a)
    level = dict.fromkeys(neighbours, 0)
    queue = sorted((len(others), 0, row) for row, others in neighbours.items())
    later = {}
    while queue:
        degree, known_level, row = heapq.heappop(queue)
        if row not in later and (degree, known_level) == (len(neighbours[row]), level[row]):
            later[row] = sorted(neighbours[row])
            for other in later[row]:
                neighbours[other] = (neighbours[other] | neighbours[row]) - {row, other}
                level[other] = max(level[other], level[row] + 1)
                heapq.heappush(queue, (len(neighbours[other]), level[other], other))
    return later, level
