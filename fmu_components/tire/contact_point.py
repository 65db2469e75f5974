"""The FMU beside a user's tire: it offers the road under the wheel, and the contact point if the tire acts there.

The point is where the wheel's plane, the road's plane and the plane through the axle that is normal to the road meet.
Where the road is sharp, its plane is that of estimated cams.
"""

from fmu_components.core.component import OK, Component
from fmu_components.core.declaration import Input, InputPort, Output, Parameter, Struct
from fmu_components.core.kernel import kernel
from fmu_components.core.ports import HubMotion
from fmu_components.core.vectors import Z_AXIS, Vec3, unit
from fmu_components.road.ground import slopes_at
from fmu_components.road.surface import Road, RoadPoint, grip_at, height_near, road_point_at
from fmu_components.tire.cams import Cams, CamSamples
from fmu_components.tire.contact import AT_WALL, FAILURES, heading_of, rim_ahead, wheel_on_plane
from fmu_components.tire.enveloping import EffectivePlane, blended, cam_share, enveloped_plane, meets_wall

_HALF_PATCH = 0.2
"""In radii, both along and across."""
_OFF_THE_ROAD = 2


class ContactPointData(Struct):
    road: Road
    cams: Cams


class RoadUnder(Struct):
    height: float = Output(0.0, "m", "Road height under the wheel centre, positive up")
    normal: Vec3 = Output(Z_AXIS, "1", "The road's upward unit normal in world axes", recorded=False)
    friction: float = Output(1.0, "1", "Friction scale under the wheel centre")


class LoadPoint(Struct):
    force: Vec3 = Input(0.0, "N", "The tire's force in world axes, which tells whether it touches", optional=True)
    arm: Vec3 = Output(0.0, "m", "From the wheel centre to the contact point, in world axes", recorded=False)


class ContactPoint(Component):
    """Contact point of a tire on the scenario's road."""

    identifier = "contact_point"
    failures = FAILURES | {
        _OFF_THE_ROAD: "the tire carries load, but its contact point is not within 25 % of `rolling_radius` from the "
        "wheel centre; give the tire `ground.height`, or connect its `loaded_radius`"
    }

    rolling_radius: float = Parameter(0.3, "m", "Nominal radius, against which the contact point is checked", above=0.0)
    loaded_radius_connected: float = Parameter(0.0, "1", "1 if `loaded_radius` is driven", minimum=0.0, maximum=1.0)
    hub: HubMotion = InputPort()
    loaded_radius: float = Input(0.0, "m", "The tire's own, in place of the distance to the road", optional=True)
    ground: RoadUnder
    load: LoadPoint
    station: float
    samples: CamSamples
    is_at_wall: bool

    @kernel
    def initialize(self, m: ContactPointData) -> int:
        _locate(self, m)
        return OK

    @kernel
    def step(self, m: ContactPointData, dt: float) -> int:
        share = _locate(self, m) / self.rolling_radius
        if self.is_at_wall:
            return AT_WALL
        return _OFF_THE_ROAD if self.load.force.z > 0.0 and abs(share - 1.0) > 0.25 else OK

    @kernel
    def derive(self, m: ContactPointData) -> int:
        _locate(self, m)
        return OK


@kernel
def _point_plane(road: Road, road_point: RoadPoint) -> EffectivePlane:
    forward, leftward = slopes_at(road, road_point)
    return EffectivePlane(height_near(road, road_point, 0.0, 0.0), forward, leftward, 0.0)


@kernel
def _locate(d: ContactPoint, m: ContactPointData) -> float:
    """Returns the loaded radius."""
    rim, ground = rim_ahead(d.hub, 0.0), d.ground
    cos, sin = heading_of(rim)
    road_point = road_point_at(m.road, rim.centre.x, rim.centre.y, cos, sin, d.station)
    plane, share = _point_plane(m.road, road_point), cam_share(m.cams, road_point.s)
    if share > 0.0:
        half = _HALF_PATCH * m.cams.radius
        plane = blended(plane, enveloped_plane(m.cams, m.road, road_point, d.samples, half, half), share)
    speed = cos * rim.velocity.x + sin * rim.velocity.y
    d.is_at_wall = share > 0.0 and meets_wall(m.cams, d.samples, rim.centre.z, speed)
    d.station, ground.friction, ground.height = road_point.s, grip_at(m.road, road_point).friction, plane.height
    ground.normal = unit(
        Vec3(plane.leftward * sin - plane.forward * cos, -plane.forward * sin - plane.leftward * cos, 1.0)
    )
    _, up, radius = wheel_on_plane(rim, ground.normal, plane.height - plane.sink)
    radius = d.loaded_radius if d.loaded_radius_connected else radius
    d.load.arm = -radius * up
    return radius
