"""Piecewise linear tables."""

from collections.abc import Iterable
from typing import NamedTuple

from fmu_components.core.kernel import kernel
from fmu_components.core.vectors import clamp


class Knot(NamedTuple):
    x: float
    y: float


def knots(rows: Iterable[tuple[float, float]]) -> list[Knot]:
    return [Knot(x, y) for x, y in rows]


@kernel
def _segment(table: list[Knot], x: float) -> int:
    """The first knot of the segment that holds x, or of the nearest segment."""
    low, high = 0, len(table) - 1
    while high - low > 1:
        middle = (low + high) >> 1
        if x < table[middle].x:
            high = middle
        else:
            low = middle
    return low


@kernel
def value_and_slope(table: list[Knot], x: float) -> tuple[float, float]:
    """Interpolate, continuing the end segments outside the table. An empty table is zero, a single knot constant."""
    if len(table) < 2:
        return (table[0].y if len(table) == 1 else 0.0), 0.0
    index = _segment(table, x)
    left, right = table[index], table[index + 1]
    slope = (right.y - left.y) / (right.x - left.x)
    return left.y + slope * (x - left.x), slope


@kernel
def held_value(table: list[Knot], x: float) -> float:
    """Interpolate, holding the end values outside the table."""
    if len(table) == 0:
        return 0.0
    return value_and_slope(table, clamp(x, table[0].x, table[len(table) - 1].x))[0]


@kernel
def integral(table: list[Knot], x: float) -> float:
    """The integral of `value_and_slope` from 0 to x."""
    low, high = min(x, 0.0), max(x, 0.0)
    left, height, area = low, value_and_slope(table, low)[0], 0.0
    for knot in table:
        if low < knot.x < high:
            area += 0.5 * (height + knot.y) * (knot.x - left)
            left, height = knot
    area += 0.5 * (height + value_and_slope(table, high)[0]) * (high - left)
    return area if x >= 0.0 else -area
