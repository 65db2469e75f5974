"""Reads the road under the front left wheel, and the path, through the public kernels."""

from fmu_components import Component, Input, Output, Struct, Vec3, kernel
from fmu_components.surroundings import ReferencePath, Road, ground_at, place_on_path


class Surroundings(Struct):
    road: Road
    path: ReferencePath


class RoadScanner(Component):
    """Road and path at a point."""

    point: Vec3 = Input(0.0, "m", "In world axes")
    height: float = Output(0.0, "m", "Positive up")
    normal: Vec3 = Output(0.0, "1", "In world axes")
    friction: float = Output(0.0, "1", "Scale")
    offset: float = Output(0.0, "m", "From the path, positive to the left")
    station: float

    @kernel
    def step(self, m: Surroundings, dt: float) -> int:
        ground = ground_at(m.road, self.point.x, self.point.y, self.station)
        self.height, self.normal, self.friction = ground.height, ground.normal, ground.friction
        self.station = ground.station
        self.offset = place_on_path(m.path, self.point, 0.0, self.station).error
        return 0
