"""The states with which something that rolls over the road keeps its place there in continuous time."""

import math

from fmu_components.core.continuous import Length, follow
from fmu_components.core.declaration import Derivative, State, Struct
from fmu_components.core.kernel import kernel
from fmu_components.road.surface import Road

_WAVE_NUMBER = math.tau
"""In rad/m."""
_AMPLITUDE = 0.1


class Pace(Struct):
    """A solver that need not follow this takes such long steps in steady running that it misses an obstacle."""

    wave: float = State(0.0, "1", "A sine of the distance, which serves only to keep the solver's steps short")
    wave_rate: float = Derivative("wave", "1/s")


class RoadStates(Struct):
    station: list[Length]
    """Where the search along the centre line starts. One if the road has bends, else none."""
    pace: list[Pace]
    """One if the road has local features, else none."""


def road_states(road: Road) -> RoadStates:
    has_features = road.obstacles or road.patches or road.grids
    return RoadStates(station=[Length()] if len(road.line.x) else [], pace=[Pace()] if has_features else [])


@kernel
def derive_road(states: RoadStates, station: float, speed: float) -> None:
    for lagged in states.station:
        follow(lagged, station)
    for pace in states.pace:
        pace.wave_rate = _AMPLITUDE * _WAVE_NUMBER * speed * math.cos(_WAVE_NUMBER * station)
