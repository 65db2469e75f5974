"""The scenario's road, path, speed and pedal as model data of a user's component, with the kernels that read them.

These names are public. They stand apart from the package's own, on which every compiled kernel depends.
"""

from fmu_components.driver.reference import (
    PathPlace,
    PathPoint,
    PedalTable,
    ReferencePath,
    SpeedProfile,
    path_at,
    pedal_at,
    place_on_path,
    target_speed,
)
from fmu_components.road.ground import GroundPoint, ground_at
from fmu_components.road.surface import Road

__all__ = [
    "GroundPoint",
    "PathPlace",
    "PathPoint",
    "PedalTable",
    "ReferencePath",
    "Road",
    "SpeedProfile",
    "ground_at",
    "path_at",
    "pedal_at",
    "place_on_path",
    "target_speed",
]
