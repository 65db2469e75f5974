"""A hard linear bump stop for the damper slot, with the figures of the Iltis benchmark.

Its force is the mean over the travel of one step, centred on the step's end. A force taken at the end alone, as from a
spring's `curve`, gives an impulse that depends on where in the step the stop is met.
"""

from fmu_components import Component, InputPort, LineLoad, OutputPort, Parameter, Stroke, Struct, kernel


class BumpStop(Component):
    """Bump stop."""

    clearance: float = Parameter(0.07, "m", "Compression from the design length at which it is met")
    rate: float = Parameter(1e7 - 35906.0, "N/m", "Stiffness that it adds to that of the spring", minimum=0.0)
    stroke: Stroke = InputPort()
    load: LineLoad = OutputPort()
    earlier_speed: float

    @kernel
    def initialize(self, m: Struct) -> int:
        self.earlier_speed = self.stroke.rate
        return press(self, self.stroke.extension, 0.0)

    @kernel
    def step(self, m: Struct, dt: float) -> int:
        travel = dt * (1.5 * self.stroke.rate - 0.5 * self.earlier_speed)
        self.earlier_speed = self.stroke.rate
        return press(self, self.stroke.extension + travel, dt * abs(self.stroke.rate))

    @kernel
    def derive(self, m: Struct) -> int:
        return press(self, self.stroke.extension, 0.0)


@kernel
def press(stop: BumpStop, extension: float, span: float) -> int:
    """Set the mean force and stiffness over a `span` of travel about `extension`."""
    depth = -extension - stop.clearance
    share = min(max(0.5 + depth / max(span, 1e-12), 0.0), 1.0)
    stop.load.force = stop.rate * (depth if share == 1.0 else 0.5 * share * share * span)
    stop.load.stiffness, stop.load.position = stop.rate * share, extension
    return 0
