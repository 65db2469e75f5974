"""The tires in continuous time.

What a step updates by a law of its own, such as the twist of a standing patch, is a state here. Its rate is the change
that the same law makes in the time LAG, over that time. The forces depend a little on each other, so they are evaluated
a fixed number of times, which leaves them a continuous function of the states.
"""

import math

from fmu_components.core.component import OK, Prepared
from fmu_components.core.continuous import LAG, Length, Share, follow
from fmu_components.core.declaration import Derivative, State, Struct
from fmu_components.core.kernel import kernel
from fmu_components.core.vectors import Vec3, dot
from fmu_components.road.continuous import RoadStates, derive_road, road_states
from fmu_components.tire.component import Tire, predict_load
from fmu_components.tire.contact import AT_WALL, ground_tilt, patch_renewal, rim_ahead, sense_road
from fmu_components.tire.enveloping import cam_share, move_foot
from fmu_components.tire.loose import build_wedge
from fmu_components.tire.parking import twist_patch
from fmu_components.tire.ring import RingTire, load_belt, publish_on_rim, set_sidewall, turn_rate_of
from fmu_components.tire.rolling import resist_rolling
from fmu_components.tire.slips import held_share
from fmu_components.tire.variables import TireData, TireVariables

_PASSES = 5
_SLOPE_LAG = 1e-4
"""In s. The slope changes within a millisecond at an edge."""


class CamStates(Struct):
    patch_load: float = State(0.0, "N", "Load that sets the distance between the cams")
    slope_angle: float = State(0.0, "rad", "Angle of the effective plane's slope, lagged")
    patch_load_rate: float = Derivative("patch_load", "N/s")
    slope_angle_rate: float = Derivative("slope_angle", "rad/s")
    foot: Length


class Heap(Struct):
    along: Share
    across: Share


class TireStates(Struct):
    twist: Share
    prerolling: Share
    ground: Length
    """`ground.height`, lagged."""
    road: RoadStates
    cams: list[CamStates]
    """One if the tire has cams, else none. Likewise the next, for a loose surface."""
    heap: list[Heap]


class ContinuousTire(Tire):
    """Magic Formula or table tire, steady or transient; the road is part of its data."""

    states: TireStates

    @kernel
    def initialize(self, m: TireData) -> int:
        _start(self.states, self)
        return OK

    @kernel
    def step(self, m: TireData, dt: float) -> int:
        _take_states(self.states, self)
        return OK

    @kernel
    def derive(self, m: TireData) -> int:
        along_x = along_y = 0.0
        for _ in range(_PASSES):
            _load_patch(self.states, self)
            along_x, along_y = predict_load(self, m, 0.0)
            self.longitudinal.velocity, self.lateral.velocity = along_x, along_y
            _derive_contact(self.states, self, m, self.rolling_speed)
        _derive_slips(self, held_share(self, m.coefficients, self.longitudinal.slip, self.lateral.slip))
        return AT_WALL if self.is_at_wall else OK


class ContinuousRingTire(RingTire):
    """Magic Formula or table tire with a rigid ring; the road is part of its data.

    The belt's mass and inertia are in this FMU, so the chassis's wheel must be without them.
    """

    states: TireStates

    @kernel
    def initialize(self, m: TireData) -> int:
        _start(self.states, self)
        return OK

    @kernel
    def step(self, m: TireData, dt: float) -> int:
        _take_states(self.states, self)
        return OK

    @kernel
    def derive(self, m: TireData) -> int:
        c, belt, rim = m.coefficients, self.belt, rim_ahead(self.hub, 0.0)
        kappa, lateral, held = self.longitudinal.slip, self.lateral.slip, 1.0
        for _ in range(_PASSES):
            _load_patch(self.states, self)
            set_sidewall(self, c, rim)
            sense_road(self, m, rim, 0.0)
            held = held_share(self, c, kappa, lateral)
            self.longitudinal.slip, self.lateral.slip = held * kappa, held * lateral
            load_belt(self, m, rim, self.plane, belt.velocity, belt.momentum)
            belt_spin = dot(belt.momentum, rim.axle) / c.BELT_IYY
            _derive_contact(self.states, self, m, belt_spin * self.contact.effective_radius)
        belt.offset_rate = belt.velocity - rim.velocity
        belt.turn_rate = turn_rate_of(c, rim, belt.turn, belt.momentum)
        self.longitudinal.slip, self.lateral.slip = kappa, lateral
        _derive_slips(self, held)
        publish_on_rim(self, c, rim, 0.0)
        return AT_WALL if self.is_at_wall else OK


def continuous_tire(prepared: Prepared) -> ContinuousTire | ContinuousRingTire:
    d, m = prepared.component, prepared.data
    assert isinstance(m, TireData)
    is_loose = m.road.grip.wedge > 0.0 or any(patch.grip.wedge > 0.0 for patch in m.road.patches)
    states = TireStates(
        road=road_states(m.road),
        cams=[CamStates()] if m.cams.stretches else [],
        heap=[Heap()] if is_loose else [],
    )
    return (ContinuousRingTire if isinstance(d, RingTire) else ContinuousTire)(**vars(d), states=states)


@kernel
def _start(states: TireStates, d: TireVariables) -> None:
    states.prerolling.share, states.ground.length = d.prerolling, d.ground.height
    for station in states.road.station:
        station.length = d.station
    for cams in states.cams:
        cams.patch_load, cams.slope_angle = d.force.z, math.atan(d.road_slope)


@kernel
def _take_states(states: TireStates, d: TireVariables) -> None:
    follow(states.ground, d.ground.height)
    d.ground_rate = states.ground.length_rate + dot(ground_tilt(d), d.hub.velocity)
    for station in states.road.station:
        d.station = station.length
    for cams in states.cams:
        d.samples.foot = cams.foot.length
    for heap in states.heap:
        d.heap = Vec3(heap.along.share, heap.across.share, 0.0)


@kernel
def _load_patch(states: TireStates, d: TireVariables) -> None:
    """Without a step ahead, the cams take their distance from the last vertical force."""
    for cams in states.cams:
        d.force = Vec3(d.force.x, d.force.y, cams.patch_load)


@kernel
def _derive_slips(d: TireVariables, held: float) -> None:
    """What lies beyond the share that the tire can hold fades."""
    for state in d.longitudinal, d.lateral:
        relaxing = (state.velocity - abs(d.speed) * held * state.slip) / state.length
        state.slip_rate = relaxing - (1.0 - held) * state.slip / LAG


@kernel
def _derive_contact(states: TireStates, d: TireVariables, m: TireData, belt_speed: float) -> None:
    """Sets the rates, and leaves what the states give to the next evaluation of the forces."""
    twist, prerolling = states.twist.share, states.prerolling.share
    d.twist, d.prerolling = twist, prerolling
    twist_patch(d, LAG)
    resist_rolling(d, m, d.rolling_speed, belt_speed, LAG)
    states.twist.share_rate, states.prerolling.share_rate = (d.twist - twist) / LAG, (d.prerolling - prerolling) / LAG
    d.twist, d.prerolling = twist, prerolling
    twist_patch(d, 0.0)
    resist_rolling(d, m, d.rolling_speed, belt_speed, 0.0)
    derive_road(states.road, d.station, d.speed)
    for cams in states.cams:
        cams.patch_load_rate = patch_renewal(d, m.coefficients, LAG) * (d.force.z - cams.patch_load) / LAG
        cams.slope_angle_rate = (math.atan(d.road_slope) - cams.slope_angle) / _SLOPE_LAG
        d.pitching = cam_share(m.cams, d.station) * cams.slope_angle_rate
        move_foot(m.cams, d.samples, d.deflection, d.road_slope)
        follow(cams.foot, d.samples.foot)
        d.samples.foot = cams.foot.length
    for heap in states.heap:
        before = d.heap
        build_wedge(d, m.coefficients, LAG)
        heap.along.share_rate, heap.across.share_rate, _ = 1.0 / LAG * (d.heap - before)
        d.heap = before
