"""The FMU beside a user's driver that gives the scenario's path and speed as signals."""

import math

from fmu_components.core.component import OK, Component
from fmu_components.core.declaration import Input, Output, Parameter, Struct
from fmu_components.core.kernel import kernel
from fmu_components.core.vectors import Vec3
from fmu_components.driver.reference import ReferencePath, SpeedProfile, path_at, place_on_path, target_speed, wrapped

_SLOWEST = 1.0
"""In m/s. A slower vehicle is taken to reach a preview point at this speed."""
PREVIEW_DISTANCES = (5.0, 10.0, 20.0, 40.0, 80.0)


class PathSensorData(Struct):
    path: ReferencePath
    speed: SpeedProfile


class PreviewPoint(Struct):
    distance: float = Input(10.0, "m", "Of the point from the vehicle's station, positive ahead", optional=True)
    time: float = Input(0.0, "s", "Times the speed, it adds to that distance", optional=True)
    x: float = Output(0.0, "m", "The point from the mass centre, forward along the heading", recorded=False)
    y: float = Output(0.0, "m", "The point from the mass centre, to the left of the heading", recorded=False)
    heading: float = Output(0.0, "rad", "Of the path there, positive to the left of the vehicle's", recorded=False)
    curvature: float = Output(0.0, "1/m", "Of the path there, positive turning left", recorded=False)
    target_speed: float = Output(0.0, "m/s", "Wanted there, negative in reverse", recorded=False)


class VehicleMotion(Struct):
    x: float = Input(0.0, "m", "Mass centre of the body in world axes")
    y: float = Input(0.0, "m", "Mass centre of the body in world axes")
    yaw: float = Input(0.0, "rad", "Heading, positive to the left")
    speed: float = Input(0.0, "m/s", "Magnitude of the vehicle's velocity")


class PathSensor(Component):
    """The scenario's path and speed, as seen from the vehicle."""

    identifier = "path_sensor"

    start_station: float = Parameter(0.0, "m", "Where the search for the vehicle begins, positive ahead", tunable=False)
    vehicle: VehicleMotion
    station: float = Output(0.0, "m", "Station of the body's mass centre on the centre line, positive ahead")
    error: float = Output(0.0, "m", "Offset of the body's mass centre from the path, positive to the left")
    heading_error: float = Output(0.0, "rad", "Heading less that of the path, positive to the left")
    curvature: float = Output(0.0, "1/m", "Of the path at the station, positive turning left")
    target_speed: float = Output(0.0, "m/s", "The speed that the scenario wants, negative in reverse")
    speed_wanted: float = Output(1.0, "1", "0 with `hold_speed: none` and no table of speeds, else 1", recorded=False)
    preview: list[PreviewPoint]
    start_speed: float
    time: float

    @kernel
    def initialize(self, m: PathSensorData) -> int:
        self.station, self.start_speed = self.start_station, self.vehicle.speed
        _look(self, m)
        return OK

    @kernel
    def step(self, m: PathSensorData, dt: float) -> int:
        self.time += dt
        _look(self, m)
        return OK

    @kernel
    def derive(self, m: PathSensorData) -> int:
        _look(self, m)
        return OK


@kernel
def _look(d: PathSensor, m: PathSensorData) -> None:
    vehicle = d.vehicle
    place = place_on_path(m.path, Vec3(vehicle.x, vehicle.y, 0.0), vehicle.yaw, d.station)
    d.station, d.error, d.heading_error = place.station, place.error, place.heading_error
    d.curvature = path_at(m.path, d.station).curvature
    d.target_speed = target_speed(m.speed, d.time, d.station, d.start_speed)
    d.speed_wanted = 1.0 if m.speed.is_wanted else 0.0
    cos, sin = math.cos(vehicle.yaw), math.sin(vehicle.yaw)
    for preview in d.preview:
        ahead = preview.distance + preview.time * vehicle.speed
        point = path_at(m.path, d.station + ahead)
        dx, dy = point.x - vehicle.x, point.y - vehicle.y
        preview.x, preview.y = cos * dx + sin * dy, cos * dy - sin * dx
        preview.heading, preview.curvature = wrapped(point.heading - vehicle.yaw), point.curvature
        arrival = d.time + ahead / max(vehicle.speed, _SLOWEST)
        preview.target_speed = target_speed(m.speed, arrival, d.station + ahead, d.start_speed)
