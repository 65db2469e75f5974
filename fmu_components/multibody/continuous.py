"""A mechanism's states for large motions: each body against a leading one, and the grip of friction.

In the lead's axes the stiff joints keep their directions and the states stay small, however far a vehicle drives and
turns. A solver can then keep its Jacobian, and a relative tolerance means the same everywhere. With R the lead's
rotation, w its angular velocity and r = R (start + shift):

    position = lead's + r        velocity = lead's + w x r + R u        angular velocity = w + R ω
"""

import math

from fmu_components.core.continuous import Share
from fmu_components.core.declaration import Derivative, State, Struct
from fmu_components.core.kernel import kernel
from fmu_components.core.vectors import UNROTATED, X_AXIS, Quat, Vec3, combine, compose, cross, norm, rotation
from fmu_components.multibody.blocks import angular, join, linear, point_motion
from fmu_components.multibody.bodies import Body, Weights, acceleration_at
from fmu_components.multibody.connections import evaluate_joint, stroke
from fmu_components.multibody.hysteresis import relax_bumper, relax_friction
from fmu_components.multibody.model import Mechanism, MechanismData


class RelativeMotion(Struct):
    shift: Vec3 = State(0.0, "m", "Shift of the mass centre since the start, in the leading body's axes")
    orientation: Quat = State(UNROTATED, "1", "Quaternion against the leading body, of any length")
    velocity: Vec3 = State(0.0, "m/s", "Rate of that shift")
    angular_velocity: Vec3 = State(0.0, "rad/s", "Angular velocity against the leading body, in its axes")
    shift_rate: Vec3 = Derivative("shift", "m/s")
    orientation_rate: Quat = Derivative("orientation", "1/s")
    acceleration: Vec3 = Derivative("velocity", "m/s2")
    angular_acceleration: Vec3 = Derivative("angular_velocity", "rad/s2")
    body: int
    start: Vec3


class BallGrip(Struct):
    share: Vec3 = State(0.0, "1", "A joint's friction over its sliding level, in the first body's axes")
    share_rate: Vec3 = Derivative("share", "1/s")


class MechanismStates(Struct):
    body: list[RelativeMotion]
    joint_friction: list[BallGrip]
    spring_friction: list[Share]


def mechanism_states(d: Mechanism, names: list[str], lead: int) -> MechanismStates:
    """`names` are those of all bodies but the ground."""
    return MechanismStates(
        body=[RelativeMotion(name, body=index) for index, name in enumerate(names, 1) if index != lead],
        joint_friction=[BallGrip() for _ in d.frictions],
        spring_friction=[Share() for _ in d.bumpers],
    )


@kernel
def start_bodies(states: MechanismStates, d: Mechanism, lead: Body) -> None:
    w, x, y, z = lead.orientation
    for motion in states.body:
        body = d.bodies[motion.body]
        lever = body.position - lead.position
        motion.start = combine(lever, lead.R)
        motion.orientation = compose(Quat(w, -x, -y, -z), body.orientation)
        motion.velocity = combine(linear(body.velocity) - point_motion(lead.velocity, lever), lead.R)
        motion.angular_velocity = combine(angular(body.velocity) - angular(lead.velocity), lead.R)


@kernel
def place_bodies(states: MechanismStates, d: Mechanism, lead: Body) -> None:
    for motion in states.body:
        body, lever = d.bodies[motion.body], lead.R @ (motion.start + motion.shift)
        w, x, y, z = compose(lead.orientation, motion.orientation)
        scale = 1.0 / math.sqrt(w * w + x * x + y * y + z * z)
        body.position, body.orientation = lead.position + lever, Quat(scale * w, scale * x, scale * y, scale * z)
        body.R = rotation(body.orientation)
        velocity = point_motion(lead.velocity, lever) + lead.R @ motion.velocity
        body.velocity = join(velocity, angular(lead.velocity) + lead.R @ motion.angular_velocity)


@kernel
def derive_bodies(states: MechanismStates, d: Mechanism, lead: Body) -> None:
    """Once the bodies have their accelerations."""
    w = angular(lead.velocity)
    for motion in states.body:
        body = d.bodies[motion.body]
        carried = acceleration_at(lead, body.position - lead.position) + 2.0 * cross(w, lead.R @ motion.velocity)
        turning = angular(lead.acceleration) + cross(w, lead.R @ motion.angular_velocity)
        x, y, z = 0.5 * motion.angular_velocity
        motion.shift_rate, motion.orientation_rate = motion.velocity, compose(Quat(0.0, x, y, z), motion.orientation)
        motion.acceleration = combine(linear(body.acceleration) - carried, lead.R)
        motion.angular_acceleration = combine(angular(body.acceleration) - turning, lead.R)


@kernel
def derive_friction(states: MechanismStates, m: MechanismData, d: Mechanism) -> None:
    """Gives each element its grip in the present position, and that grip its rate by Dahl's law."""
    for data, friction, grip in zip(m.frictions, d.frictions, states.joint_friction):
        joint_data, joint = m.joints[data.joint], d.joints[data.joint]
        a, b = d.bodies[joint_data.ends.bodies.a], d.bodies[joint_data.ends.bodies.b]
        evaluate_joint(joint_data, joint, a, b, Weights(1.0, 0.0, 0.0))  # the friction grows with its force
        relax_friction(data, friction, joint.load, a, b)
        friction.dahl.grip = grip.share
        turning = 1.0 / data.presliding * combine(angular(b.velocity) - angular(a.velocity), a.R)
        grip.share_rate = turning - norm(turning) * grip.share
    for bumper_data, bumper, along in zip(m.bumpers, d.bumpers, states.spring_friction):
        line = m.lines[bumper_data.line]
        a, b = d.bodies[line.ends.bodies.a], d.bodies[line.ends.bodies.b]
        extension, rate = stroke(line, d.lines[bumper_data.line], a, b)
        relax_bumper(bumper, -extension)
        bumper.dahl.grip = along.share * X_AXIS
        along.share_rate = (-rate - abs(rate) * along.share) / bumper_data.travel
