"""The coefficient of adhesion k by the single-axle procedure, and the utilisation that follows from it."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

_ROUNDS = 9
_LIGHTEST = 0.01
"""The search halves the range of the pedal's logarithm from here to 1, and so ends within 1 %."""


class Adhesion(NamedTuple):
    front: float
    rear: float
    front_share: float
    """Of the weight, at rest."""
    transfer: float
    """The height of the mass centre over the wheelbase."""

    def mean(self, rate: float) -> float:
        """kM: weighted by the axle loads at a braking rate."""
        share = self.front_share + self.transfer * rate
        return self.front * share + self.rear * (1.0 - share)


class Search:
    """For the hardest constant pedal that locks no wheel of one axle above 20 km/h."""

    def __init__(self) -> None:
        self._low, self._high = _LIGHTEST, 1.0
        self.best: dict[str, Any] = {}

    @property
    def pedal(self) -> float:
        return float(f"{math.sqrt(self._low * self._high):.5g}")

    @property
    def found_the_limit(self) -> bool:
        return bool(self.best) and self._high < 1.0

    def take(self, reading: dict[str, Any]) -> None:
        if reading["locked"]:
            self._high = self.pedal
            return
        self._low = self.pedal
        if (reading["rate"] or 0.0) > self.best.get("rate", 0.0):
            self.best = reading


def search_all(searches: list[Search], stop: Callable[[], list[dict[str, Any]]]) -> None:
    """`stop` runs one stop for each search, at its present pedal."""
    for _ in range(_ROUNDS):
        for search, reading in zip(searches, stop()):
            search.take(reading)


def adhesion_of(front: dict[str, Any], rear: dict[str, Any], driven: tuple[bool, bool]) -> Adhesion:
    """From the best stop on each axle. The unbraked axle's rolling resistance is 0.015 if driven, else 0.010."""
    share, transfer = front["front_load"] / (front["front_load"] + front["rear_load"]), front["transfer"]
    front_drag, rear_drag = (0.015 if each else 0.010 for each in driven)
    return Adhesion(
        (front["rate"] - rear_drag * (1.0 - share)) / (share + transfer * front["rate"]),
        (rear["rate"] - front_drag * share) / (1.0 - share - transfer * rear["rate"]),
        share,
        transfer,
    )
