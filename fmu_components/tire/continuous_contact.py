"""The contact point of a user's tire in continuous time."""

from fmu_components.core.component import OK, Prepared
from fmu_components.core.kernel import kernel
from fmu_components.core.vectors import norm
from fmu_components.road.continuous import RoadStates, derive_road, road_states
from fmu_components.tire.contact import AT_WALL
from fmu_components.tire.contact_point import ContactPoint, ContactPointData

_find_contact = ContactPoint.derive


class ContinuousContactPoint(ContactPoint):
    """Contact point of a tire on the scenario's road."""

    road: RoadStates

    @kernel
    def initialize(self, m: ContactPointData) -> int:
        for station in self.road.station:
            station.length = self.station
        return OK

    @kernel
    def step(self, m: ContactPointData, dt: float) -> int:
        for station in self.road.station:
            self.station = station.length
        return OK

    @kernel
    def derive(self, m: ContactPointData) -> int:
        for _ in range(2):  # the cams go by the height of the step that they last found
            _find_contact(self, m)
        derive_road(self.road, self.station, norm(self.hub.velocity))
        return AT_WALL if self.is_at_wall else OK


def continuous_contact_point(prepared: Prepared) -> ContinuousContactPoint:
    assert isinstance(prepared.data, ContactPointData)
    return ContinuousContactPoint(**vars(prepared.component), road=road_states(prepared.data.road))
