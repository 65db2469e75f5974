"""The FMU beside a user's tire that acts at the contact point: it finds that point, and offers the road there.

The point is where the wheel's plane, the road's plane and the plane through the axle that is normal to the road meet.
"""

from fmu_components.core.component import OK, Component
from fmu_components.core.declaration import Input, InputPort, Output, Parameter, Struct
from fmu_components.core.kernel import kernel
from fmu_components.core.ports import HubMotion
from fmu_components.core.vectors import Z_AXIS, Vec3, unit
from fmu_components.road.surface import Road, grip_at, height_near, place_at
from fmu_components.tire.contact import rim_ahead, wheel_on_plane

_BASE = 0.05
"""In m. The slopes are taken over twice this."""
_OFF_THE_ROAD = 1


class ContactPointData(Struct):
    road: Road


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
    failures = {  # noqa: RUF012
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

    @kernel
    def initialize(self, m: ContactPointData) -> int:
        _locate(self, m.road)
        return OK

    @kernel
    def step(self, m: ContactPointData, dt: float) -> int:
        share = _locate(self, m.road) / self.rolling_radius
        return _OFF_THE_ROAD if self.load.force.z > 0.0 and abs(share - 1.0) > 0.25 else OK

    @kernel
    def derive(self, m: ContactPointData) -> int:
        _locate(self, m.road)
        return OK


@kernel
def _locate(d: ContactPoint, road: Road) -> float:
    """Returns the loaded radius."""
    rim, ground = rim_ahead(d.hub, 0.0), d.ground
    place = place_at(road, rim.centre.x, rim.centre.y, 1.0, 0.0, d.station)
    rise_x = height_near(road, place, _BASE, 0.0) - height_near(road, place, -_BASE, 0.0)
    rise_y = height_near(road, place, 0.0, _BASE) - height_near(road, place, 0.0, -_BASE)
    d.station, ground.friction = place.s, grip_at(road, place).friction
    ground.height, ground.normal = height_near(road, place, 0.0, 0.0), unit(Vec3(-rise_x, -rise_y, 2.0 * _BASE))
    _, up, radius = wheel_on_plane(rim, ground.normal, ground.height)
    radius = d.loaded_radius if d.loaded_radius_connected else radius
    d.load.arm = -radius * up
    return radius
