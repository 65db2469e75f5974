"""The compliance in series with the tire, as two modes of vibration for each wheel: fore and aft, and sideways.

A mode's elastic force f follows the tire's force F in its direction:

    inertia f̈ + lag ḟ + f = F.

It adds ḟ times the compliance to the carrier's velocity, which the tire feels. Like any mode of a free structure it
carries no momentum, so F acts on the vehicle unchanged. It is a mass on a spring and a damper, and is passive.
"""

from fmu_components.core.kernel import kernel
from fmu_components.core.lanes import simd_range
from fmu_components.core.vectors import X_AXIS, Y_AXIS, Z_AXIS, Mat3, Vec3, cross, dot, to_mat3
from fmu_components.multibody.blocks import ZERO6, Vec6, angular, join, linear, point_motion
from fmu_components.multibody.bodies import Body
from fmu_components.multibody.rotors import wheel_force
from fmu_components.two_track.variables import (
    BODY,
    CornerData,
    ModeState,
    TwoTrackData,
    TwoTrackVariables,
    WheelMode,
)

_LEAST_INERTIA = 1e-6
"""In s². It keeps the frequency of a rigid suspension finite."""


def set_modes(data: CornerData, carrier: Body, radius: float, sprung_share: float) -> None:
    """Under the same force on both wheels of the axle.

    A held wheel winds up with its carrier. Only the sprung share of a force passes the bushings, and the wheel makes
    only that share of their deflection, since the body recoils.
    """

    def mode(direction: Vec3, along: float, turn: Vec3) -> WheelMode:
        shift = sprung_share**2 * along * direction
        compliance = dot(direction, shift + cross(turn, -radius * Z_AXIS))
        if compliance <= 0.0:  # a wheel that moved against the force would feed energy in
            return WheelMode(ZERO6, 0.0, _LEAST_INERTIA)
        inertia = (carrier.mass * dot(shift, shift) + dot(turn, carrier.inertia @ turn)) / compliance
        return WheelMode(1.0 / compliance * join(shift, turn), compliance, max(inertia, _LEAST_INERTIA))

    both = data.compliance + data.cross_compliance
    braking, driving, lateral = both.x, both.x + radius * both.v, both.y
    data.held, data.rolling = mode(X_AXIS, braking.x, braking.v * Y_AXIS), mode(X_AXIS, driving.x, 0.0 * Y_AXIS)
    data.sideways = mode(Y_AXIS, lateral.y, lateral.u * X_AXIS)


@kernel
def _shape(mode: WheelMode, R_WB: Mat3) -> Vec6:
    return join(R_WB @ linear(mode.shape), R_WB @ angular(mode.shape))


@kernel
def _modal_force(d: TwoTrackVariables, index: int, shape: Vec6, force: Vec3) -> float:
    """F, by virtual work, since a tire may give its load at the wheel centre."""
    load = d.mechanism.rotors[index].load
    return dot(point_motion(shape, load.arm), force) + dot(angular(shape), load.moment)


@kernel
def _tire_force(m: TwoTrackData, d: TwoTrackVariables, index: int) -> Vec3:
    data, rotor = m.mechanism.rotors[index], d.mechanism.rotors[index]
    return wheel_force(data, rotor.load, d.mechanism.bodies[data.carrier], rotor.spin)


@kernel
def settle_modes(m: TwoTrackData, d: TwoTrackVariables, index: int) -> None:
    """At rest under the present force of a rolling tire."""
    data, corner, R_WB, force = m.corners[index], d.corner[index], d.mechanism.bodies[BODY].R, _tire_force(m, d, index)
    corner.fore_aft.force = _modal_force(d, index, _shape(data.rolling, R_WB), force)
    corner.sideways.force = _modal_force(d, index, _shape(data.sideways, R_WB), force)
    corner.fore_aft.rate = corner.sideways.rate = 0.0


@kernel
def _moved(
    m: TwoTrackData, d: TwoTrackVariables, index: int, mode: WheelMode, state: ModeState, force: Vec3, dt: float
) -> Vec6:
    """The velocity that it adds, after a backward Euler step that includes the tire's damping."""
    load, shape = d.mechanism.rotors[index].load, _shape(mode, d.mechanism.bodies[BODY].R)
    at_load = point_motion(shape, load.arm)
    lag = m.compliance_lag + mode.compliance * dot(at_load, to_mat3(load.damping) @ at_load) + dt
    unbalanced = _modal_force(d, index, shape, force) - state.force - lag * state.rate
    acceleration = unbalanced / (mode.inertia + dt * lag)
    rate = state.rate + dt * acceleration
    state.force += dt * rate
    state.rate, state.force_rate, state.acceleration = rate, rate, acceleration
    return mode.compliance * rate * shape


@kernel
def move_wheels(m: TwoTrackData, d: TwoTrackVariables, dt: float) -> None:
    """Each in its `fore_aft_mode`, and sideways. Adds their velocities to the placed carriers."""
    for index in simd_range(len(d.corner)):
        corner, force = d.corner[index], _tire_force(m, d, index)
        fore_aft = _moved(m, d, index, corner.fore_aft_mode, corner.fore_aft, force, dt)
        sideways = _moved(m, d, index, m.corners[index].sideways, corner.sideways, force, dt)
        d.mechanism.bodies[m.mechanism.rotors[index].carrier].velocity += fore_aft + sideways


@kernel
def move_modes(m: TwoTrackData, d: TwoTrackVariables, dt: float) -> None:
    for data, corner, rotor in zip(m.corners, d.corner, d.mechanism.rotors):
        corner.fore_aft_mode = data.held if rotor.stuck else data.rolling
    move_wheels(m, d, dt)
