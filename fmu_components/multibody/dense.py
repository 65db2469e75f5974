"""Dense matrices, stored for vector instructions: a square one in strips of six columns, and a flat one of six rows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from fmu_components.core.kernel import kernel, packed
from fmu_components.multibody.blocks import ZERO6, ZERO_BLOCK, Mat6, Vec6, dot6, outer6


@packed
class Vec4(NamedTuple):
    a: float
    b: float
    c: float
    d: float

    @kernel
    def __add__(self, other: Vec4) -> Vec4:  # type: ignore[override]
        return Vec4(self.a + other.a, self.b + other.b, self.c + other.c, self.d + other.d)

    @kernel
    def __rmul__(self, s: float) -> Vec4:  # type: ignore[override]
        return Vec4(s * self.a, s * self.b, s * self.c, s * self.d)

    def __mul__(self, other: Vec4) -> Vec4:  # type: ignore[override]
        """Entry by entry. Compiled, `packed` provides it."""
        return Vec4(self.a * other.a, self.b * other.b, self.c * other.c, self.d * other.d)


class FourColumns(NamedTuple):
    """Their six rows."""

    x: Vec4
    y: Vec4
    z: Vec4
    u: Vec4
    v: Vec4
    w: Vec4


ZERO4 = Vec4(0.0, 0.0, 0.0, 0.0)


def in_fours(columns: Sequence[Sequence[float]]) -> list[FourColumns]:
    """Zeros fill up the last four."""
    filled = [*columns, *[ZERO6] * (-len(columns) % 4)]
    return [FourColumns(*map(Vec4, *filled[first : first + 4])) for first in range(0, len(filled), 4)]


def columns_of(matrix: list[FourColumns], count: int) -> list[Vec6]:
    return [column for four in matrix for column in _columns(four)][:count]


@kernel
def _four(numbers: list[float], group: int) -> Vec4:
    first = 4 * group
    return Vec4(numbers[first], numbers[first + 1], numbers[first + 2], numbers[first + 3])


@kernel
def _sum(four: Vec4) -> float:
    return (four.a + four.b) + (four.c + four.d)


@kernel
def weighted_columns(matrix: list[FourColumns], weights: list[float]) -> Vec6:
    """The matrix times `weights`."""
    x = y = z = u = v = w = ZERO4
    for group, four in enumerate(matrix):
        weight = _four(weights, group)
        x, y, z = x + weight * four.x, y + weight * four.y, z + weight * four.z
        u, v, w = u + weight * four.u, v + weight * four.v, w + weight * four.w
    return Vec6(_sum(x), _sum(y), _sum(z), _sum(u), _sum(v), _sum(w))


@kernel
def add_weighted_rows(matrix: list[FourColumns], weights: Vec6, sums: list[float]) -> None:
    """Add its transpose times `weights`."""
    for group, four in enumerate(matrix):
        upper = weights.x * four.x + weights.y * four.y + weights.z * four.z
        lower = weights.u * four.u + weights.v * four.v + weights.w * four.w
        first = 4 * group
        sums[first], sums[first + 1], sums[first + 2], sums[first + 3] = _four(sums, group) + (upper + lower)


@kernel
def _columns(four: FourColumns) -> tuple[Vec6, Vec6, Vec6, Vec6]:
    x, y, z, u, v, w = four
    return (
        Vec6(x.a, y.a, z.a, u.a, v.a, w.a),
        Vec6(x.b, y.b, z.b, u.b, v.b, w.b),
        Vec6(x.c, y.c, z.c, u.c, v.c, w.c),
        Vec6(x.d, y.d, z.d, u.d, v.d, w.d),
    )


@kernel
def weighted_products(left: list[FourColumns], weights: list[float], right: list[FourColumns]) -> Mat6:
    """left diag(weights) rightᵀ."""
    block = ZERO_BLOCK
    for group in range(len(left)):
        for weight, a, b in zip(_four(weights, group), _columns(left[group]), _columns(right[group])):
            block += outer6(weight * a, b)
    return block


@kernel
def block_at(columns: list[Vec6], row: int) -> Mat6:
    i = 6 * row
    return Mat6(columns[i], columns[i + 1], columns[i + 2], columns[i + 3], columns[i + 4], columns[i + 5])


@kernel
def set_block(columns: list[Vec6], row: int, block: Mat6) -> None:
    i = 6 * row
    columns[i], columns[i + 1], columns[i + 2], columns[i + 3], columns[i + 4], columns[i + 5] = block


@kernel
def _one_if(condition: bool) -> float:
    return 1.0 if condition else 0.0


@kernel
def _unit(k: int) -> Vec6:
    return Vec6(_one_if(k == 0), _one_if(k == 1), _one_if(k == 2), _one_if(k == 3), _one_if(k == 4), _one_if(k == 5))


@kernel
def invert(A: list[list[Vec6]]) -> None:
    """In place, by Gauss-Jordan elimination. The matrix must be positive definite, so it needs no pivoting."""
    for k in range(6 * len(A)):
        own, unit = A[k // 6], _unit(k % 6)
        pivot = dot6(own[k], unit)
        for index, columns in enumerate(A):
            if index != k // 6:
                pivot_row = 1.0 / pivot * columns[k]
                for i, row in enumerate(own):
                    columns[i] -= dot6(row, unit) * pivot_row
                columns[k] = pivot_row
        pivot_row = 1.0 / pivot * (own[k] - pivot * unit + unit)
        for i, row in enumerate(own):
            factor = dot6(row, unit)
            own[i] = row - factor * unit - factor * pivot_row
        own[k] = pivot_row
