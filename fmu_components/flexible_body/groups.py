"""The vectors of four attachment points side by side, which fill three vector registers."""

from __future__ import annotations

import operator
from typing import NamedTuple

from fmu_components.core.kernel import kernel, packed
from fmu_components.core.vectors import ZERO, Vec3

POINTS = 4


@packed
class Group(NamedTuple):
    """The points are a, b, c and d. Compiled, the operators are vector instructions, entry by entry."""

    ax: float
    ay: float
    az: float
    bx: float
    by: float
    bz: float
    cx: float
    cy: float
    cz: float
    dx: float
    dy: float
    dz: float

    @kernel
    def __add__(self, other: Group) -> Group:  # type: ignore[override]
        return Group(*map(operator.add, self, other))

    @kernel
    def __mul__(self, other: Group) -> Group:  # type: ignore[override]
        return Group(*map(operator.mul, self, other))

    @kernel
    def __rmul__(self, factor: float) -> Group:  # type: ignore[override]
        return Group(*(factor * entry for entry in self))


@kernel
def group_of(a: Vec3, b: Vec3, c: Vec3, d: Vec3) -> Group:
    return Group(a.x, a.y, a.z, b.x, b.y, b.z, c.x, c.y, c.z, d.x, d.y, d.z)


ZERO_GROUP = group_of(ZERO, ZERO, ZERO, ZERO)


@kernel
def vectors_of(g: Group) -> tuple[Vec3, Vec3, Vec3, Vec3]:
    return Vec3(g.ax, g.ay, g.az), Vec3(g.bx, g.by, g.bz), Vec3(g.cx, g.cy, g.cz), Vec3(g.dx, g.dy, g.dz)


@kernel
def total(g: Group) -> float:
    """The sum of its entries, first across the registers and then along one."""
    return ((g.ax + g.by + g.cz) + (g.az + g.cx + g.dy)) + ((g.ay + g.bz + g.dx) + (g.bx + g.cy + g.dz))


def grouped(shapes: list[list[Vec3]]) -> list[list[Group]]:
    """From each point's vector in each mode. The last group is filled up with zeros."""
    still = [ZERO] * len(shapes[0]) if shapes else []
    filled = shapes + [still] * (-len(shapes) % POINTS)
    return [[*map(group_of, *filled[first : first + POINTS])] for first in range(0, len(filled), POINTS)]
