"""The friction of a ball joint and the loss of a bumper, each with a grip z by Dahl's law.

A ball joint's moment is -z (torque + arm |force|), with the force of the step before and one z for all three axes.
A bumper's force is that of its curve times 1 + share z, wherever the curve pushes. A leaf spring rubs in the same
way, with a share of its whole force and a constant part, as in the model of Fancher and others (1980).
"""

from fmu_components.core.declaration import Struct
from fmu_components.core.kernel import kernel
from fmu_components.core.table import value_and_slope
from fmu_components.core.vectors import X_AXIS, Mat3, Vec3, cross, norm, outer, product, transpose, unit
from fmu_components.multibody.bodies import Body, Weights
from fmu_components.multibody.connections import LineData, LineElement, Load, span
from fmu_components.multibody.dahl import Dahl, advance_grip, predicted_grip, release


class FrictionData(Struct):
    joint: int
    torque: float
    arm: float
    """The friction coefficient times the ball's radius."""
    presliding: float


class Friction(Struct):
    """As the last step left it, in the axes of body a."""

    dahl: Dahl
    axes: Mat3
    """Those of body b, as rows."""
    limit: float
    """The torque in steady sliding."""
    predicted_turn: Vec3


class BumperData(Struct):
    line: int
    force: float
    share: float
    travel: float
    of_whole_spring: bool
    """Whether the share is also of the preload and the linear rate."""


class Bumper(Struct):
    """As the last step left it. The grip lies along x, and is positive after compression."""

    dahl: Dahl
    compression: float


@kernel
def _turn(data: FrictionData, friction: Friction, axes: Mat3) -> Vec3:
    """Since the last step, in pre-sliding angles."""
    before = friction.axes
    return 0.5 / data.presliding * (cross(before.x, axes.x) + cross(before.y, axes.y) + cross(before.z, axes.z))


@kernel
def relax_friction(data: FrictionData, friction: Friction, load: Load, a: Body, b: Body) -> None:
    release(friction.dahl)
    friction.axes, friction.limit = product(transpose(b.R), a.R), data.torque + data.arm * norm(load.force)


@kernel
def predict_friction(data: FrictionData, friction: Friction, a: Body, b: Body) -> None:
    friction.predicted_turn = _turn(data, friction, product(transpose(b.R), a.R))


@kernel
def add_friction(data: FrictionData, friction: Friction, load: Load, a: Body, weights: Weights) -> None:
    """Once its turn is predicted."""
    grip = predicted_grip(friction.dahl, friction.predicted_turn)
    load.moment -= friction.limit * (a.R @ grip)
    tangent = weights.stiffness * friction.limit * friction.dahl.slope / data.presliding
    load.Z_turn += Mat3(Vec3(tangent, 0.0, 0.0), Vec3(0.0, tangent, 0.0), Vec3(0.0, 0.0, tangent))


@kernel
def advance_friction(data: FrictionData, friction: Friction, load: Load, a: Body, b: Body) -> None:
    axes = product(transpose(b.R), a.R)
    advance_grip(friction.dahl, _turn(data, friction, axes))
    friction.axes, friction.limit = axes, data.torque + data.arm * norm(load.force)


@kernel
def relax_bumper(bumper: Bumper, compression: float) -> None:
    release(bumper.dahl)
    bumper.compression = compression


@kernel
def add_bumper(
    data: BumperData, bumper: Bumper, line_data: LineData, line: LineElement, a: Body, b: Body, weights: Weights
) -> None:
    load = line.load
    gap = span(load, a, b)
    compression, direction = line_data.length - norm(gap), unit(gap)
    grip = predicted_grip(bumper.dahl, (compression - bumper.compression) / data.travel * X_AXIS).x
    elastic, slope = value_and_slope(line_data.curve, compression)
    if data.of_whole_spring:
        elastic, slope = elastic + line.preload + line.stiffness * compression, slope + line.stiffness
    share = data.share if elastic > 0.0 else 0.0
    limit = data.force + share * elastic
    stiffness = share * max(grip, -1.0) * max(slope, 0.0) + limit * bumper.dahl.slope / data.travel
    load.force += limit * grip * direction
    load.Z += weights.stiffness * stiffness * outer(direction, direction)


@kernel
def advance_bumper(data: BumperData, bumper: Bumper, compression: float) -> None:
    advance_grip(bumper.dahl, (compression - bumper.compression) / data.travel * X_AXIS)
    bumper.compression = compression
