"""A linear damper.

It gives the tangent of its force, and the velocity at which it took it, so the chassis can treat it implicitly.
"""

from fmu_components import Component, InputPort, LineLoad, OutputPort, Parameter, Stroke, Struct, kernel


class LinearDamper(Component):
    """Linear damper."""

    rate: float = Parameter(2500.0, "N.s/m", "Damping rate", minimum=0.0)
    stroke: Stroke = InputPort()
    load: LineLoad = OutputPort()

    @kernel
    def step(self, m: Struct, dt: float) -> int:
        self.load.force = -self.rate * self.stroke.rate
        self.load.damping, self.load.velocity = self.rate, self.stroke.rate
        return 0
