"""The multibody chassis in continuous time.

The mechanism is evaluated with the body at the origin. Far from there, the rounding of positions would be a force in
the stiff joints.
"""

from fmu_components.chassis.air_springs import share_air
from fmu_components.chassis.component import Chassis
from fmu_components.chassis.exchange import apply_inputs, read_steering, report, support_of
from fmu_components.chassis.variables import ChassisData
from fmu_components.core.component import OK, Prepared
from fmu_components.core.continuous import LAG, Length, follow
from fmu_components.core.kernel import kernel
from fmu_components.core.vectors import ZERO
from fmu_components.multibody.bodies import Weights
from fmu_components.multibody.connections import JointDrive, joint_motion
from fmu_components.multibody.continuous import (
    MechanismStates,
    derive_bodies,
    derive_friction,
    mechanism_states,
    place_bodies,
    start_bodies,
)
from fmu_components.multibody.engine import evaluate_flexibles
from fmu_components.multibody.exposed import derive_motion
from fmu_components.multibody.sparse import GROUND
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


class ContinuousChassis(Chassis):
    """Multibody chassis: rigid and flexible bodies on nonlinear bushings."""

    vehicle: VehicleStates
    relative: MechanismStates
    air: list[Length]
    """The `gas` of each air spring."""

    @kernel
    def initialize(self, m: ChassisData) -> int:
        start_vehicle(self.vehicle, self)
        start_bodies(self.relative, self.mechanism, self.mechanism.bodies[m.body])
        for air, spring in zip(self.air, self.air_spring):
            air.length = spring.gas
        evaluate_flexibles(m.mechanism, self.mechanism, Weights(1.0, 0.0, 0.0))  # condenses their modes, once
        return OK

    @kernel
    def step(self, m: ChassisData, dt: float) -> int:
        mechanism, body = self.mechanism, self.mechanism.bodies[m.body]
        place_vehicle(self.vehicle, self, body, mechanism.rotors, dt)
        mechanism.bodies[GROUND].position, body.position = -body.position, ZERO
        place_bodies(self.relative, mechanism, body)
        for rack in m.racks:  # read against its drive, its travel would carry the rounding of the hand wheel's angle
            mechanism.joints[rack.joint].slide = JointDrive(0.0, 0.0)
        for unit in self.unit:
            unit.yaw = self.yaw
        for attachment, data in zip(self.attachment, m.attachments):
            support = support_of(data, mechanism)
            support.deflection, support.velocity = attachment.motion.deflection, attachment.motion.free_velocity
        _report_in_world(m, self)
        return OK

    @kernel
    def derive(self, m: ChassisData) -> int:
        mechanism, body, rack = self.mechanism, self.mechanism.bodies[m.body], self.steering.rack
        place_hand_wheel(self.vehicle, m.steering, self)
        read_steering(m, self)
        derive_steering(self.vehicle, m.steering, self, _rack_rate(m, self))
        for air, spring in zip(self.air, self.air_spring):
            spring.gas = air.length
        apply_inputs(m, self)
        for rotor in mechanism.rotors:
            rotor.load.position -= self.vehicle.position
        derive_friction(self.relative, m.mechanism, mechanism)
        guess_brakes(m.mechanism, mechanism)
        for _ in range(BRAKE_PASSES):
            derive_motion(m.mechanism, mechanism, self.body)
            if not revise_brakes(m.mechanism, mechanism, self):
                break
        derive_vehicle(self.vehicle, self, body)
        derive_bodies(self.relative, mechanism, body)
        share_air(m.circuits, self.air_spring, LAG)
        for air, spring in zip(self.air, self.air_spring):
            follow(air, spring.gas)
        _report_in_world(m, self)
        self.steering.rack = rack
        return OK


def continuous_chassis(prepared: Prepared) -> ContinuousChassis:
    d, m = prepared.component, prepared.data
    assert isinstance(d, Chassis)
    assert isinstance(m, ChassisData)
    return ContinuousChassis(
        **vars(d),
        vehicle=vehicle_states(d),
        relative=mechanism_states(d.mechanism, [body.label for body in d.body], m.body),
        air=[Length(spring.label) for spring in d.air_spring],
    )


@kernel
def _rack_rate(m: ChassisData, d: Chassis) -> float:
    if len(m.racks) == 0:
        return 0.0
    rack, bodies = m.racks[0], d.mechanism.bodies
    data = m.mechanism.joints[rack.joint]
    motion = joint_motion(data, d.mechanism.joints[rack.joint], bodies[data.ends.bodies.a], bodies[data.ends.bodies.b])
    return rack.radius * motion.turn_rate if rack.radius > 0.0 else motion.speed


@kernel
def _report_in_world(m: ChassisData, d: ContinuousChassis) -> None:
    report(m, d)
    origin = d.vehicle.position
    d.position += origin
    for wheel in d.wheel:
        wheel.hub.position += origin
    for inner in d.inner:
        inner.hub.position += origin
    for unit in d.unit:
        unit.position += origin
