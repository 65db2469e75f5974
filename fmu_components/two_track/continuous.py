"""The two-track chassis in continuous time."""

from fmu_components.core.component import OK, Prepared
from fmu_components.core.continuous import LAG
from fmu_components.core.declaration import Derivative, State, Struct
from fmu_components.core.kernel import kernel
from fmu_components.core.vectors import smoothstep
from fmu_components.multibody.bodies import Weights
from fmu_components.multibody.exposed import show_states
from fmu_components.two_track.component import TwoTrack, place_unaccelerated, take_accelerations
from fmu_components.two_track.dynamics import assemble, solve
from fmu_components.two_track.exchange import apply_inputs, read_steering, report, take_coordinates
from fmu_components.two_track.variables import BODY, TwoTrackData, WheelMode
from fmu_components.two_track.wheel_modes import move_wheels
from fmu_components.vehicle.continuous import (
    BRAKE_PASSES,
    VehicleStates,
    derive_steering,
    derive_vehicle,
    guess_brakes,
    place_hand_wheel,
    place_vehicle,
    revise_brakes,
    start_vehicle,
    vehicle_states,
)

_HOLDING_RESERVE = 20.0
"""In N.m. A brake with this much capacity to spare counts as holding its wheel."""


class Holding(Struct):
    share: float = State(0.0, "1", "How far the wheel vibrates as one that its brake holds")
    share_rate: float = Derivative("share", "1/s")


class ContinuousTwoTrack(TwoTrack):
    """Two-track chassis: a rigid body on wheels that follow tables of kinematics and compliance."""

    vehicle: VehicleStates
    holding: list[Holding]

    @kernel
    def initialize(self, m: TwoTrackData) -> int:
        start_vehicle(self.vehicle, self)
        return OK

    @kernel
    def step(self, m: TwoTrackData, dt: float) -> int:
        place_vehicle(self.vehicle, self, self.mechanism.bodies[BODY], self.mechanism.rotors, dt)
        show_states(self.mechanism, self.body)
        take_coordinates(self)
        apply_inputs(m, self)
        place_unaccelerated(m, self)
        for data, corner, holding in zip(m.corners, self.corner, self.holding):
            corner.fore_aft_mode = _between(data.rolling, data.held, holding.share)
        move_wheels(m, self, 0.0)
        report(m, self)
        return OK

    @kernel
    def derive(self, m: TwoTrackData) -> int:
        place_hand_wheel(self.vehicle, m.steering, self)
        read_steering(m, self)
        rack_rate = 0.0
        for data, axle in zip(m.axles, self.axle):
            if data.on_column:
                rack_rate = axle.velocity.z
        derive_steering(self.vehicle, m.steering, self, rack_rate)
        guess_brakes(m.mechanism, self.mechanism)
        for _ in range(BRAKE_PASSES):
            assemble(m, self, Weights(1.0, 0.0, 0.0))
            solve(self)
            if not revise_brakes(m.mechanism, self.mechanism, self):
                break
        take_accelerations(m, self)
        derive_vehicle(self.vehicle, self, self.mechanism.bodies[BODY])
        for holding, rotor in zip(self.holding, self.mechanism.rotors):
            held = smoothstep((rotor.capacity - abs(rotor.brake)) / _HOLDING_RESERVE)
            holding.share_rate = (held - holding.share) / LAG
        report(m, self)
        return OK


def continuous_two_track(prepared: Prepared) -> ContinuousTwoTrack:
    d = prepared.component
    assert isinstance(d, TwoTrack)
    return ContinuousTwoTrack(**vars(d), vehicle=vehicle_states(d), holding=[Holding(each.label) for each in d.wheel])


@kernel
def _between(rolling: WheelMode, held: WheelMode, share: float) -> WheelMode:
    share = smoothstep(share)
    return WheelMode(
        rolling.shape + share * (held.shape - rolling.shape),
        rolling.compliance + share * (held.compliance - rolling.compliance),
        rolling.inertia + share * (held.inertia - rolling.inertia),
    )
