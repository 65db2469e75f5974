"""The chassis FMU: a vehicle's mechanism with ports for tires, dampers, brakes, drive, steering and a flexible body."""

from typing import ClassVar

from fmu_components.chassis.equilibrium import find_equilibrium
from fmu_components.chassis.exchange import apply_body_motion, apply_inputs, report
from fmu_components.chassis.variables import ChassisData, ChassisVariables
from fmu_components.core.component import OK, Component
from fmu_components.core.kernel import kernel
from fmu_components.multibody.engine import advance

_DIVERGED, _NO_EQUILIBRIUM = 1, 2


class Chassis(ChassisVariables, Component):
    """Multibody chassis: rigid bodies on nonlinear bushings, integrated by a linearly implicit scheme."""

    identifier = "chassis"
    max_step = 0.005
    failures: ClassVar[dict[int, str]] = {
        _DIVERGED: "the motion diverged; try a shorter step, and check the loads at the ports",
        _NO_EQUILIBRIUM: "the vehicle has no static equilibrium; check its joints, spring rates, preloads and masses",
    }

    @kernel
    def initialize(self, m: ChassisData) -> int:
        for payload, body in zip(self.payload, m.payloads):
            self.mechanism.bodies[body].mass = payload.mass
        apply_inputs(m, self)
        if not find_equilibrium(m, self):
            return _NO_EQUILIBRIUM
        report(m, self)
        for attachment in self.attachment:
            attachment.start_force = attachment.load.force
        return OK

    @kernel
    def step(self, m: ChassisData, dt: float) -> int:
        apply_inputs(m, self)
        apply_body_motion(m, self, dt)
        if not advance(m.mechanism, self.mechanism, dt):
            return _DIVERGED
        speed = self.speed
        report(m, self)
        self.distance += 0.5 * dt * (speed + self.speed)
        return OK
