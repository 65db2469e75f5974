"""Holds each wheel at the spin it started with, as the Iltis benchmark prescribes.

The torque lags by a step, so `gain` times the step must stay below the wheel's spin inertia.
"""

from fmu_components import Component, HubMotion, InputPort, Output, Parameter, Struct, kernel


class Wheel(Struct):
    hub: HubMotion = InputPort()
    torque: float = Output(0.0, "N.m", "Torque that holds the spin, positive driving forward")
    start_spin: float


class SpinGovernor(Component):
    """Proportional control of each wheel's spin on its carrier."""

    gain: float = Parameter(600.0, "N.m.s/rad", "Torque per error of spin", minimum=0.0)
    wheel: list[Wheel]

    @kernel
    def initialize(self, m: Struct) -> int:
        for wheel in self.wheel:
            wheel.start_spin = wheel.hub.spin
        return hold(self)

    @kernel
    def step(self, m: Struct, dt: float) -> int:
        return hold(self)

    @kernel
    def derive(self, m: Struct) -> int:
        return hold(self)


@kernel
def hold(governor: SpinGovernor) -> int:
    for wheel in governor.wheel:
        wheel.torque = governor.gain * (wheel.start_spin - wheel.hub.spin)
    return 0
