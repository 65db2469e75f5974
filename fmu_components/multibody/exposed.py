"""What a component shows of its mechanism as FMI variables: the continuous states, loads on bodies, spring rates."""

from fmu_components.core.declaration import Derivative, Input, Parameter, State, Struct
from fmu_components.core.kernel import kernel
from fmu_components.core.vectors import UNROTATED, ZERO, Quat, Vec3
from fmu_components.multibody.blocks import ZERO6, angular, join, linear
from fmu_components.multibody.bodies import Weights, displace
from fmu_components.multibody.engine import assemble, solve_loads
from fmu_components.multibody.model import Mechanism, MechanismData
from fmu_components.multibody.stateful import derive_stateful


class ExternalLoad(Struct):
    force: Vec3 = Input(0.0, "N", "Force at the body's mass centre, in world axes", optional=True)
    moment: Vec3 = Input(0.0, "N.m", "Moment on the body, in world axes", optional=True)


class BodyMotion(Struct):
    external: ExternalLoad
    position: Vec3 = State(0.0, "m", "Mass centre in world axes")
    turn: Vec3 = State(0.0, "rad", "Small turn from the present orientation in world axes; it reads zero")
    orientation: Quat = State(UNROTATED, "1", "Quaternion of the turn from the design position; only to be read")
    velocity: Vec3 = State(0.0, "m/s", "Velocity of the mass centre in world axes")
    angular_velocity: Vec3 = State(0.0, "rad/s", "Angular velocity in world axes")
    position_rate: Vec3 = Derivative("position", "m/s")
    turn_rate: Vec3 = Derivative("turn", "rad/s")
    acceleration: Vec3 = Derivative("velocity", "m/s2")
    angular_acceleration: Vec3 = Derivative("angular_velocity", "rad/s2")


class Spring(Struct):
    rate: float = Parameter(0.0, "N/m", "Spring rate along its line", minimum=0.0)
    preload: float = Parameter(0.0, "N", "Force at the design length, positive pushing the ends apart")
    line: int


@kernel
def apply_springs(springs: list[Spring], d: Mechanism) -> None:
    for spring in springs:
        d.lines[spring.line].stiffness, d.lines[spring.line].preload = spring.rate, spring.preload


@kernel
def apply_external_loads(motions: list[BodyMotion], d: Mechanism) -> None:
    """Starts each body's applied load afresh. The ground's only collects reactions."""
    d.bodies[0].applied = ZERO6
    for index, motion in enumerate(motions):
        d.bodies[index + 1].applied = join(motion.external.force, motion.external.moment)


@kernel
def show_states(d: Mechanism, motions: list[BodyMotion]) -> None:
    """There is a motion for every body but the ground."""
    for index, motion in enumerate(motions):
        body = d.bodies[index + 1]
        motion.position, motion.velocity = body.position, linear(body.velocity)
        motion.orientation, motion.angular_velocity = body.orientation, angular(body.velocity)


@kernel
def take_states(d: Mechanism, motions: list[BodyMotion]) -> None:
    for index, motion in enumerate(motions):
        body = d.bodies[index + 1]
        body.position, body.velocity = motion.position, join(motion.velocity, motion.angular_velocity)
        displace(body, join(ZERO, motion.turn))


@kernel
def derive_motion(m: MechanismData, d: Mechanism, motions: list[BodyMotion]) -> None:
    """The accelerations from the equations of motion alone, with no time step in them."""
    for body in d.bodies:
        body.acceleration = ZERO6
    for flexible in d.flexibles:
        for mode in flexible.modes:
            mode.acceleration = 0.0
    assemble(m, d, Weights(1.0, 0.0, 0.0))
    solve_loads(m, d, False)
    derive_stateful(m, d)
    for flexible in d.flexibles:
        for mode in flexible.modes:
            mode.amplitude_rate, mode.acceleration = mode.rate, mode.change
    for index, motion in enumerate(motions):
        body = d.bodies[index + 1]
        body.acceleration = d.system.rhs[index + 1]
        motion.position_rate, motion.turn_rate = motion.velocity, motion.angular_velocity
        motion.acceleration, motion.angular_acceleration = linear(body.acceleration), angular(body.acceleration)
