"""Rigid bodies and the generalized-alpha scheme that moves them.

The scheme is that of Chung and Hulbert (1993) in the form of Arnold and Brüls (2007), in which the equations of motion
hold at the end of the step. Each step predicts with unchanged accelerations, then corrects once with the solution of

    (M + damping_weight D + stiffness_weight K) Δq̈ = f(predicted state) - M q̈.

A body's frame is at its mass centre and is parallel to the world in the design position. Velocities are in world axes.
"""

from typing import NamedTuple

from fmu_components.core.declaration import Struct
from fmu_components.core.kernel import kernel
from fmu_components.core.vectors import (
    IDENTITY,
    UNROTATED,
    Mat3,
    Quat,
    Vec3,
    cross,
    product,
    rotation,
    to_mat3,
    to_sym3,
    transpose,
    turned,
)
from fmu_components.multibody.blocks import Mat6, Vec6, angular, block_diagonal, join, linear, point_motion


class Body(Struct):
    """What the joints read lies together, in few lines of the processor's cache."""

    orientation: Quat = UNROTATED
    R: Mat3 = IDENTITY
    """R_WB, kept equal to the orientation."""
    position: Vec3
    velocity: Vec6
    acceleration: Vec6
    filtered: Vec6
    """The scheme's own acceleration-like variable."""
    applied: Vec6
    """Force and moment at the mass centre, set by the owner of the mechanism."""
    inertia: Mat3
    mass: float
    settled_by: Vec6
    """The last step towards equilibrium."""


class Scheme(NamedTuple):
    dt: float
    alpha_m: float
    beta: float
    gamma: float
    gain: float
    """The change of the filtered acceleration per change of the true one."""


class Weights(NamedTuple):
    """The system matrix is mass M + damping D + stiffness K."""

    mass: float
    damping: float
    stiffness: float


@kernel
def generalized_alpha(spectral_radius: float, dt: float) -> Scheme:
    alpha_m = (2.0 * spectral_radius - 1.0) / (spectral_radius + 1.0)
    alpha_f = spectral_radius / (spectral_radius + 1.0)
    gamma = 0.5 + alpha_f - alpha_m
    return Scheme(dt, alpha_m, 0.25 * (gamma + 0.5) ** 2, gamma, (1.0 - alpha_f) / (1.0 - alpha_m))


@kernel
def step_weights(scheme: Scheme) -> Weights:
    return Weights(1.0, scheme.gain * scheme.gamma * scheme.dt, scheme.gain * scheme.beta * scheme.dt**2)


@kernel
def displace(body: Body, motion: Vec6) -> None:
    orientation = turned(body.orientation, angular(motion))
    body.position, body.orientation, body.R = body.position + linear(motion), orientation, rotation(orientation)


@kernel
def predict_body(body: Body, scheme: Scheme) -> None:
    h, old, velocity = scheme.dt, body.filtered, body.velocity
    new = body.filtered = 1.0 / (1.0 - scheme.alpha_m) * (body.acceleration - scheme.alpha_m * old)
    body.velocity = velocity + h * ((1.0 - scheme.gamma) * old + scheme.gamma * new)
    displace(body, h * velocity + h * h * ((0.5 - scheme.beta) * old + scheme.beta * new))


@kernel
def correct_body(body: Body, scheme: Scheme, change: Vec6) -> None:
    weights = step_weights(scheme)
    body.acceleration += change
    body.filtered += scheme.gain * change
    body.velocity += weights.damping * change
    displace(body, weights.stiffness * change)


@kernel
def world_inertia(body: Body) -> Mat3:
    return to_mat3(to_sym3(product(product(body.R, body.inertia), transpose(body.R))))


@kernel
def newton_euler(body: Body, gravity: Vec3, mass_weight: float) -> tuple[Mat6, Vec6]:
    """The body's block of the system matrix, and its applied, gravity and inertial loads."""
    inertia, w = world_inertia(body), angular(body.velocity)
    force = body.mass * (gravity - linear(body.acceleration))
    moment = cross(inertia @ w, w) - inertia @ angular(body.acceleration)
    mass = mass_weight * body.mass
    translation = Mat3(Vec3(mass, 0.0, 0.0), Vec3(0.0, mass, 0.0), Vec3(0.0, 0.0, mass))
    block = block_diagonal(translation, mass_weight * inertia)
    return block, body.applied + join(force, moment)


@kernel
def acceleration_at(body: Body, lever: Vec3) -> Vec3:
    """Of the point at `lever` that is fixed to the body, in world axes."""
    w = angular(body.velocity)
    return point_motion(body.acceleration, lever) + cross(w, cross(w, lever))
