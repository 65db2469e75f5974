"""A dense matrix as rows of numbers, read and written in 6x6 blocks."""

from fmu_components.core.kernel import kernel
from fmu_components.multibody.blocks import Mat6, Vec6


@kernel
def _six(row: list[float], at: int) -> Vec6:
    return Vec6(row[at], row[at + 1], row[at + 2], row[at + 3], row[at + 4], row[at + 5])


@kernel
def block_at(A: list[list[float]], row: int, column: int) -> Mat6:
    i, j = 6 * row, 6 * column
    return Mat6(
        _six(A[i], j), _six(A[i + 1], j), _six(A[i + 2], j), _six(A[i + 3], j), _six(A[i + 4], j), _six(A[i + 5], j)
    )


@kernel
def set_block(A: list[list[float]], row: int, column: int, block: Mat6) -> None:
    for i, numbers in enumerate(block):
        for j, number in enumerate(numbers):
            A[6 * row + i][6 * column + j] = number


@kernel
def invert(A: list[list[float]]) -> None:
    """In place, by Gauss-Jordan elimination. The matrix must be positive definite, so it needs no pivoting."""
    for k, pivot_row in enumerate(A):
        scale, pivot_row[k] = 1.0 / pivot_row[k], 1.0
        for j in range(len(A)):
            pivot_row[j] *= scale
        for i, row in enumerate(A):
            if i != k:
                factor, row[k] = row[k], 0.0
                for j in range(len(A)):
                    row[j] -= factor * pivot_row[j]
