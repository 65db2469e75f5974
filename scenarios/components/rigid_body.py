"""A car body that does not give way, and reports its most heavily loaded attachment.

An elastic one sets `motion` at each point: its deflection from the start, its mean velocity over the next step if no
force acts, and its mean velocity per force.
"""

import math

from fmu_components import AttachmentLoad, AttachmentMotion, Component, InputPort, Output, OutputPort, Struct, kernel


class Point(Struct):
    load: AttachmentLoad = InputPort()
    motion: AttachmentMotion = OutputPort()


class RigidBody(Component):
    """Rigid car body."""

    largest_force: float = Output(0.0, "N", "Size of the largest force on any attachment")
    attachment: list[Point]  # one for each point at which the vehicle joins something to its body

    @kernel
    def step(self, m: Struct, dt: float) -> int:
        self.largest_force = 0.0
        for point in self.attachment:
            x, y, z = point.load.force
            self.largest_force = max(self.largest_force, math.sqrt(x * x + y * y + z * z))
        return 0
