"""A damper whose force is a table of its velocity. No hysteresis, friction or gas force."""

from fmu_components.core.component import OK, Component
from fmu_components.core.declaration import InputPort, OutputPort, Parameter, Struct
from fmu_components.core.kernel import kernel
from fmu_components.core.ports import LineLoad, Stroke
from fmu_components.core.table import Knot, value_and_slope


class DamperData(Struct):
    curve: list[Knot]
    """Tension against rate of extension."""


class Damper(Component):
    """Damper from a force-velocity table."""

    identifier = "damper"

    gain: float = Parameter(1.0, "1", "Factor on the table's force", minimum=0.0)
    stroke: Stroke = InputPort()
    load: LineLoad = OutputPort()

    @kernel
    def initialize(self, m: DamperData) -> int:
        return _look_up(self, m)

    @kernel
    def step(self, m: DamperData, dt: float) -> int:
        return _look_up(self, m)

    @kernel
    def derive(self, m: DamperData) -> int:
        return _look_up(self, m)


@kernel
def _look_up(d: Damper, m: DamperData) -> int:
    tension, slope = value_and_slope(m.curve, d.stroke.rate)
    d.load.force, d.load.damping, d.load.velocity = -d.gain * tension, d.gain * max(slope, 0.0), d.stroke.rate
    return OK
