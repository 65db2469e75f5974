"""The fluid of a hydraulic mount, beside a joint's own spring along its z.

The deflection δ pumps a chamber of stiffness k, which empties through an inertia track. With u the volume that has
passed the track over the piston's area,

    force = k (δ - u),    ü + 2 ζ ω u̇ = ω² (δ - u),

which adds k (s² + 2 ζ ω s) / (s² + 2 ζ ω s + ω²) to the dynamic stiffness. A step takes the trapezoidal rule. The
track's loss is linear and there is no decoupler, so nothing depends on the amplitude.
"""

from fmu_components.core.declaration import Derivative, State, Struct
from fmu_components.core.kernel import kernel


class HydromountData(Struct):
    joint: int
    stiffness: float
    angular_frequency: float
    damping_ratio: float


class Hydromount(Struct):
    fluid: float = State(0.0, "m", "Volume that has passed the inertia track, over the piston's area")
    flow: float = State(0.0, "m/s", "Flow through the inertia track, over the piston's area")
    fluid_rate: float = Derivative("fluid", "m/s")
    flow_rate: float = Derivative("flow", "m/s2")
    half_step: float
    """Within a step, the time for which the final `flow_rate` is yet to act. Otherwise 0."""


@kernel
def _flow_rate(data: HydromountData, mount: Hydromount, deflection: float) -> tuple[float, float]:
    """At the end of the step, and its slope against the deflection."""
    omega, loss = data.angular_frequency, 2.0 * data.damping_ratio * data.angular_frequency
    admittance = 1.0 / (1.0 + mount.half_step * (loss + mount.half_step * omega * omega))
    slope = admittance * omega * omega
    return slope * (deflection - mount.fluid) - admittance * loss * mount.flow, slope


@kernel
def relax_hydromount(mount: Hydromount, deflection: float) -> None:
    mount.fluid, mount.flow, mount.flow_rate, mount.half_step = deflection, 0.0, 0.0, 0.0


@kernel
def predict_hydromount(mount: Hydromount, dt: float) -> None:
    mount.half_step = 0.5 * dt
    mount.fluid += dt * (mount.flow + 0.25 * dt * mount.flow_rate)
    mount.flow += 0.5 * dt * mount.flow_rate


@kernel
def hydromount_force(data: HydromountData, mount: Hydromount) -> tuple[float, float]:
    """The force that resists a deflection is linear in it. Returns its value at none, and its slope."""
    flow_rate, slope = _flow_rate(data, mount, 0.0)
    reach = mount.half_step * mount.half_step
    return -data.stiffness * (mount.fluid + reach * flow_rate), data.stiffness * (1.0 - reach * slope)


@kernel
def advance_hydromount(data: HydromountData, mount: Hydromount, deflection: float) -> None:
    """Between steps this only sets the rates."""
    mount.flow_rate = _flow_rate(data, mount, deflection)[0]
    mount.fluid += mount.half_step * mount.half_step * mount.flow_rate
    mount.flow += mount.half_step * mount.flow_rate
    mount.fluid_rate, mount.half_step = mount.flow, 0.0
