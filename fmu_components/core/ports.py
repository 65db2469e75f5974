"""The ports that components share. Vectors are in world axes (ISO 8855) unless a description says otherwise.

A force port carries its tangents and the motion at which they were taken, so that the receiver can treat it
implicitly: f = force - stiffness (x - position) - damping (v - velocity). A supplier of a bare force leaves the rest
zero.
"""

from fmu_components.core.declaration import Signal, Struct
from fmu_components.core.vectors import UNROTATED, Quat, Sym3, Vec3


class HubMotion(Struct):
    """Chassis to tire. The hub frame H sits at the wheel centre, does not spin, and has y along the axle."""

    position: Vec3 = Signal(0.0, "m", "Wheel centre in world axes: x forward, y left, z up")
    orientation: Quat = Signal(UNROTATED, "1", "Quaternion from hub to world; hub y is the axle", recorded=False)
    velocity: Vec3 = Signal(0.0, "m/s", "Velocity of the wheel centre in world axes")
    angular_velocity: Vec3 = Signal(0.0, "rad/s", "Angular velocity of the carrier in world axes", recorded=False)
    spin: float = Signal(0.0, "rad/s", "Wheel speed relative to the carrier, positive rolling forward")


class WheelLoad(Struct):
    """Tire to chassis: the load on the wheel at the end of the coming step."""

    force: Vec3 = Signal(0.0, "N", "Force on the wheel at the load point, in world axes", recorded=False)
    moment: Vec3 = Signal(0.0, "N.m", "Moment on the wheel about the load point, in world axes", recorded=False)
    arm: Vec3 = Signal(0.0, "m", "From the wheel centre to the load point, in world axes", recorded=False)
    stiffness: Sym3 = Signal(0.0, "N/m", "Fall of the force with wheel centre position", recorded=False)
    damping: Sym3 = Signal(0.0, "N.s/m", "Fall of the force with the wheel's velocity at the point", recorded=False)
    position: Vec3 = Signal(0.0, "m", "Wheel centre position at which the force was taken", recorded=False)
    velocity: Vec3 = Signal(0.0, "m/s", "Wheel's velocity at the point when the force was taken", recorded=False)


class Stroke(Struct):
    """Chassis to damper."""

    extension: float = Signal(0.0, "m", "Length less design length, positive in rebound")
    rate: float = Signal(0.0, "m/s", "Rate of extension, positive in rebound")


class LineLoad(Struct):
    """Damper to chassis: the force between two points at the end of the coming step."""

    force: float = Signal(0.0, "N", "Force, positive pushing the ends apart")
    stiffness: float = Signal(0.0, "N/m", "Fall of the force with extension", recorded=False)
    damping: float = Signal(0.0, "N.s/m", "Fall of the force with rate of extension", recorded=False)
    position: float = Signal(0.0, "m", "Extension at which the force was taken", recorded=False)
    velocity: float = Signal(0.0, "m/s", "Rate of extension at which the force was taken", recorded=False)


class AttachmentLoad(Struct):
    """Chassis to flexible body."""

    force: Vec3 = Signal(0.0, "N", "Force on the body at the attachment, in body axes", recorded=False)


class AttachmentMotion(Struct):
    """Flexible body to chassis, in body axes: next deflection = deflection + h (free_velocity + mobility Δf).

    Deflection and the force Δf are measured from the starting equilibrium.
    """

    deflection: Vec3 = Signal(0.0, "m", "Elastic deflection from the start, in body axes", recorded=False)
    free_velocity: Vec3 = Signal(0.0, "m/s", "Mean velocity over the next step if no force acts", recorded=False)
    mobility: Sym3 = Signal(0.0, "m/N/s", "Mean velocity over a step per force at this point", recorded=False)


class Valves(Struct):
    """Controller to brakes. The start values give plain braking."""

    inlet: float = Signal(1.0, "1", "Inlet valve command: 1 open, 0 closed")
    outlet: float = Signal(0.0, "1", "Outlet valve command: 1 open, 0 closed")
