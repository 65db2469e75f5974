"""Tables of one and of two arguments, piecewise linear or cubic."""

from typing import NamedTuple

from fmu_components.core.declaration import Struct
from fmu_components.core.kernel import kernel
from fmu_components.core.vectors import clamp


class Knot(NamedTuple):
    """Up to the next knot, a distance h on, the chord gets u (u - h) (bend + twist u) added, u counting from here."""

    x: float
    y: float
    bend: float = 0.0
    twist: float = 0.0


class Map(Struct):
    """A table against a first argument for each level of a second, joined by straight lines."""

    levels: list[float]
    tables: list[list[Knot]]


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
    """Interpolate, going on straight outside the table. An empty table is zero, a single knot constant."""
    if len(table) < 2:
        return (table[0].y if len(table) == 1 else 0.0), 0.0
    index = _segment(table, x)
    left, right = table[index], table[index + 1]
    h = right.x - left.x
    slope = (right.y - left.y) / h
    if left.bend == 0.0 and left.twist == 0.0:
        return left.y + slope * (x - left.x), slope
    u = clamp(x - left.x, 0.0, h)
    bend = left.bend + left.twist * u
    value = left.y + u * (slope + (u - h) * bend)
    slope += (2.0 * u - h) * bend + u * (u - h) * left.twist
    return value + slope * (x - left.x - u), slope


@kernel
def held_value_and_slope(table: list[Knot], x: float) -> tuple[float, float]:
    """Interpolate, holding the end values outside the table."""
    if len(table) == 0:
        return 0.0, 0.0
    first, last = table[0].x, table[len(table) - 1].x
    value, slope = value_and_slope(table, clamp(x, first, last))
    return value, slope if first <= x < last else 0.0


@kernel
def held_value(table: list[Knot], x: float) -> float:
    return held_value_and_slope(table, x)[0]


@kernel
def map_value(table: Map, x: float, level: float) -> tuple[float, float, float]:
    """The value and its slopes with both arguments. Outside the table the edge holds. An empty one is zero."""
    levels, upper = table.levels, 1
    if len(levels) < 2:
        value, slope = held_value_and_slope(table.tables[0], x) if len(levels) else (0.0, 0.0)
        return value, slope, 0.0
    while upper < len(levels) - 1 and level >= levels[upper]:
        upper += 1
    low, low_slope = held_value_and_slope(table.tables[upper - 1], x)
    high, high_slope = held_value_and_slope(table.tables[upper], x)
    spacing = levels[upper] - levels[upper - 1]
    place = (level - levels[upper - 1]) / spacing
    share = clamp(place, 0.0, 1.0)
    across = (high - low) / spacing if share == place else 0.0
    return low + share * (high - low), low_slope + share * (high_slope - low_slope), across


@kernel
def _area(table: list[Knot], left: float, right: float) -> float:
    """Simpson's rule, which is exact within a segment."""
    ends = value_and_slope(table, left)[0] + value_and_slope(table, right)[0]
    return (right - left) / 6.0 * (ends + 4.0 * value_and_slope(table, 0.5 * (left + right))[0])


@kernel
def integral(table: list[Knot], x: float) -> float:
    """The integral of `value_and_slope` from 0 to x."""
    left, high, area = min(x, 0.0), max(x, 0.0), 0.0
    for knot in table:
        if left < knot.x < high:
            area += _area(table, left, knot.x)
            left = knot.x
    area += _area(table, left, high)
    return area if x >= 0.0 else -area
