"""What covers a stretch of the road: obstacles and patches of friction, indexed by station."""

import math
from collections.abc import Sequence

from fmu_components.core.declaration import Struct
from fmu_components.core.kernel import kernel
from fmu_components.road.grip import Grip

FAR = 1e9
_MOST_CELLS = 2000


class Patch(Struct):
    s_from: float = -FAR
    s_to: float = FAR
    v_from: float = -FAR
    v_to: float = FAR
    grip: Grip


class Obstacle(Struct):
    """A block from `start` on, whose front and back are skewed by `skew` metres of station per metre of offset."""

    start: float
    length: float
    v_from: float = -FAR
    v_to: float = FAR
    skew: float
    height: float
    """Negative for a hole."""
    ramp: float
    """The length over which each edge rises."""
    is_round: bool
    """Whether its section is half an ellipse."""


def span_of(obstacle: Obstacle) -> tuple[float, float]:
    """Its first and last station."""
    low, high = sorted(obstacle.start + obstacle.skew * v for v in (obstacle.v_from, obstacle.v_to))
    return low - 1e-6, high + obstacle.length + 1e-6


class Index(Struct):
    """For each cell of station, the items that reach into it. The end cells go on without end."""

    first: float
    per_length: float
    cells: list[list[int]]


def index_of(spans: Sequence[tuple[float, float]]) -> Index:
    ends = [end for span in spans for end in span if abs(end) < 0.1 * FAR] or [0.0]
    count = min(4 * len(spans) + 1, _MOST_CELLS)
    index = Index(first=min(ends), per_length=count / max(max(ends) - min(ends), 1.0), cells=[[] for _ in range(count)])
    for item, (low, high) in enumerate(spans):
        for cell in range(_cell(index, low), _cell(index, high) + 1):
            index.cells[cell].append(item)
    return index


@kernel
def _cell(index: Index, s: float) -> int:
    cell = (s - index.first) * index.per_length
    return int(min(cell, len(index.cells) - 1.0)) if cell > 0.0 else 0


@kernel
def items_near(index: Index, s: float) -> list[int]:
    return index.cells[_cell(index, s)]


@kernel
def obstacle_height(obstacle: Obstacle, s: float, v: float, shoulder: float) -> float:
    """Its sides rise over at least twice `shoulder`, centred on them."""
    along = s - obstacle.start - obstacle.skew * v
    lengthwise, crosswise = min(along, obstacle.length - along), min(v - obstacle.v_from, obstacle.v_to - v)
    side = max(obstacle.ramp, 2.0 * shoulder)
    crosswise += 0.5 * (side - obstacle.ramp)
    if lengthwise < -1e-9 or crosswise < 0.0:  # an edge that lies on a sample counts, whatever the rounding
        return 0.0
    share = min(lengthwise / obstacle.ramp, 1.0) if obstacle.ramp > 0.0 else 1.0
    if crosswise < side:
        share = min(share, crosswise / side)
    if obstacle.is_round:
        share *= math.sqrt(max(1.0 - (2.0 * along / obstacle.length - 1.0) ** 2, 0.0))
    return share * obstacle.height
