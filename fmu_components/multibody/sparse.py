"""A symmetric positive definite system of 6x6 blocks, solved by block Uᵀ D U elimination in an order fixed beforehand.

No block is inverted: a stiff joint on a light body makes the inverse too inexact for the rest of the elimination.

Block i is the diagonal block of row i. Of two blocks that mirror each other, only the one whose row is eliminated
first is stored, and of a diagonal block only the lower triangle counts. Row 0 is the ground: it absorbs what is
added to it, and its solution is zero.
"""

from fmu_components.core.declaration import Struct
from fmu_components.core.kernel import kernel
from fmu_components.core.lanes import simd_range
from fmu_components.multibody.blocks import (
    ZERO6,
    ZERO_BLOCK,
    Mat6,
    Vec6,
    backward,
    divided,
    factorised,
    forward,
    less_combined,
    less_product,
    lower_part,
    transpose6,
)

GROUND = 0


class Update(Struct):
    source: int
    target: int


class OffDiagonalBlock(Struct):
    """A block right of a pivot, and the off-diagonal blocks that its elimination changes."""

    block: int
    column: int
    updates: list[Update]


class Pivot(Struct):
    row: int
    couplings: list[OffDiagonalBlock]


class Pair(Struct):
    """Two rows and the block between them, which is stored with the rows of `b` if `flipped`."""

    a: int
    b: int
    block: int
    flipped: bool


class LinearSystem(Struct):
    blocks: list[Mat6]
    rhs: list[Vec6]
    """The right-hand side, and after `solve` the solution."""
    rows: list[Vec6]
    """Room for the six rows of a block, which `solve` needs."""
    is_uncoupled: bool
    """Whether all off-diagonal blocks are known to be zero."""


@kernel
def clear_couplings(system: LinearSystem) -> None:
    """Before the off-diagonal blocks are added to."""
    if not system.is_uncoupled:
        for index in range(len(system.rhs), len(system.blocks)):
            system.blocks[index] = ZERO_BLOCK
    system.is_uncoupled = False


@kernel
def clear(system: LinearSystem) -> None:
    for index in range(len(system.rhs)):
        system.blocks[index] = ZERO_BLOCK
    clear_couplings(system)


@kernel
def _factorise_pivots(pivots: list[Pivot], A: list[Mat6], x: list[Vec6]) -> None:
    for place in simd_range(len(pivots)):
        row = pivots[place].row
        F = A[row] = factorised(transpose6(A[row]))
        x[row] = Vec6(*divided(F, Vec6(*forward(F, x[row]))))


@kernel
def _eliminate_row(pivot: Pivot, A: list[Mat6], x: list[Vec6], rows: list[Vec6]) -> None:
    row = pivot.row
    for coupling in pivot.couplings:
        F, block, column = A[row], coupling.block, coupling.column
        V = Mat6(*forward(F, A[block]))
        rows[0], rows[1], rows[2], rows[3], rows[4], rows[5] = V
        A[block] = Mat6(*divided(F, V))
        x[column] = less_combined(x[column], x[row], V)
        diagonal = A[column]
        A[column] = lower_part(less_product(diagonal, A[block], rows), diagonal)
        for update in coupling.updates:
            A[update.target] = less_product(A[update.target], A[update.source], rows)


@kernel
def _substitute(pivots: list[Pivot], A: list[Mat6], x: list[Vec6]) -> None:
    """Also clears the off-diagonal blocks, while they are in the processor's cache."""
    for pivot in pivots:
        for coupling in pivot.couplings:
            known = A[coupling.block] @ x[coupling.column]
            x[pivot.row] -= known
            A[coupling.block] = ZERO_BLOCK
    for place in simd_range(len(pivots)):
        row = pivots[place].row
        x[row] = backward(A[row], x[row])


@kernel
def solve(levels: list[list[Pivot]], system: LinearSystem) -> None:
    """Replace the right-hand side by the solution. The blocks are used up."""
    A, x = system.blocks, system.rhs
    for pivots in levels:
        _factorise_pivots(pivots, A, x)
        for pivot in pivots:
            _eliminate_row(pivot, A, x, system.rows)
    for level in range(len(levels) - 1, -1, -1):
        _substitute(levels[level], A, x)
    x[GROUND] = ZERO6
    system.is_uncoupled = True
