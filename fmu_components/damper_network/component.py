"""The damper network as a component.

A step first brings the states up to the stroke that has just arrived, so they lag the outputs by one step. It then
predicts the force at the end of the coming step for the likely motion, and gives its tangents for any other. The likely
acceleration is the smaller of the last two, and zero if they differ in sign, so that chatter is never extrapolated.
"""

from fmu_components.core.component import OK, Component
from fmu_components.core.declaration import Derivative, InputPort, OutputPort, Parameter, State, Struct
from fmu_components.core.kernel import kernel
from fmu_components.core.ports import LineLoad, Stroke
from fmu_components.core.vectors import clamp
from fmu_components.damper_network.dynamics import (
    Blend,
    LocalModel,
    Shared,
    advance,
    blend,
    force_after,
    friction_after,
    tension,
)


class NetworkData(Struct):
    shared: Shared
    models: list[LocalModel]


class DamperNetwork(Component):
    """Dynamic damper from a network of local linear models, with friction and a gas spring."""

    identifier = "damper_network"

    gain: float = Parameter(1.0, "1", "Factor on the fitted force", minimum=0.0)
    friction_gain: float = Parameter(1.0, "1", "Further factor on the friction", minimum=0.0)
    gas_force: float = Parameter(0.0, "N", "Constant force pushing the ends apart, beyond the spring's preload")
    stroke: Stroke = InputPort()
    load: LineLoad = OutputPort()
    oil_force: float = State(0.0, "N", "Force in the local models' series spring, positive in rebound")
    friction: float = State(0.0, "N", "Friction force before the gains, positive in rebound")
    oil_force_rate: float = Derivative("oil_force", "N/s")
    friction_rate: float = Derivative("friction", "N/s")
    last_extension: float
    last_rate: float
    last_acceleration: float
    last_step: float
    last_blend: Blend

    @kernel
    def initialize(self, m: NetworkData) -> int:
        self.oil_force = self.friction = self.last_acceleration = self.last_step = 0.0
        _report_present(self, m)
        return OK

    @kernel
    def step(self, m: NetworkData, dt: float) -> int:
        _catch_up(self, m)
        acceleration = (self.stroke.rate - self.last_rate) / self.last_step if self.last_step > 0.0 else 0.0
        likely = clamp(acceleration, min(self.last_acceleration, 0.0), max(self.last_acceleration, 0.0))
        _report_ahead(self, m, likely * dt, dt)
        self.last_acceleration = acceleration
        self.last_extension, self.last_rate, self.last_step = self.stroke.extension, self.stroke.rate, dt
        return OK

    @kernel
    def derive(self, m: NetworkData) -> int:
        at, shared, rate = _report_present(self, m), m.shared, self.stroke.rate
        self.oil_force_rate = shared.stiffness * (at.ratio * rate - at.flow)
        self.friction_rate = (shared.friction * rate - self.friction * abs(rate)) / shared.presliding
        return OK


@kernel
def _force(
    d: DamperNetwork, m: NetworkData, at: Blend, oil: float, friction: float, stroke: tuple[float, float]
) -> float:
    return d.gas_force - d.gain * tension(m.shared, at, oil, d.friction_gain * friction, stroke[0], stroke[1])


@kernel
def _report_present(d: DamperNetwork, m: NetworkData) -> Blend:
    load, extension = d.load, d.stroke.extension
    at = blend(m.models, m.shared, d.oil_force, extension)
    load.force, load.anticipated = _force(d, m, at, d.oil_force, d.friction, (extension, d.stroke.rate)), 0.0
    load.stiffness, load.damping = d.gain * m.shared.gas_stiffness, d.gain * at.parallel_damping
    load.position, load.velocity = extension, d.stroke.rate
    return at


@kernel
def _catch_up(d: DamperNetwork, m: NetworkData) -> None:
    if d.last_step == 0.0:
        d.last_blend = blend(m.models, m.shared, d.oil_force, d.stroke.extension)
        return
    start, end = (d.last_extension, d.last_rate), (d.stroke.extension, d.stroke.rate)
    d.oil_force, d.last_blend = advance(m.models, m.shared, d.last_blend, d.oil_force, start, end, d.last_step)
    d.friction = friction_after(m.shared, d.friction, end[0] - start[0])[0]


@kernel
def _report_ahead(d: DamperNetwork, m: NetworkData, change: float, dt: float) -> None:
    load, extension, rate = d.load, d.stroke.extension, d.stroke.rate
    travel = dt * (rate + 0.5 * change)
    start, end = (extension, rate), (extension + travel, rate + change)
    oil, at = advance(m.models, m.shared, d.last_blend, d.oil_force, start, end, dt)
    friction, friction_slope = friction_after(m.shared, d.friction, travel)
    load.force = _force(d, m, at, oil, friction, end)
    load.position, load.velocity = end
    load.stiffness = d.gain * (m.shared.gas_stiffness + d.friction_gain * friction_slope)
    load.damping = d.gain * (at.parallel_damping + at.ratio * force_after(m.shared, at, oil, rate, 0.0, dt)[1])
    present = _force(d, m, d.last_blend, d.oil_force, d.friction, start)
    load.anticipated = load.force + load.stiffness * travel + load.damping * change - present
