"""Frequency-dependent rubber: Maxwell branches beside a joint's own springs, along its three axes.

Each branch is a spring k in series with a dashpot that has moved by `creep`:

    force = k (δ - creep),    d creep / dt = ω (δ - creep),

which adds k s / (s + ω) to the dynamic stiffness and nothing to the static one. A step is exact if δ changes steadily.
"""

import math

from fmu_components.core.declaration import Derivative, State, Struct
from fmu_components.core.kernel import kernel
from fmu_components.core.vectors import ZERO, Vec3, times


class BranchData(Struct):
    stiffness: Vec3
    angular_frequency: float


class RubberData(Struct):
    joint: int
    branches: list[BranchData]


class Branch(Struct):
    creep: Vec3 = State(0.0, "m", "Travel of a Maxwell branch's dashpot, in the joint's axes")
    creep_rate: Vec3 = Derivative("creep", "m/s")
    follows: float
    """Within a step, the share of the final deflection that is yet to be added to `creep`. Otherwise 0."""
    left: float
    mean: float
    """Its `fading` over a step."""


class Rubber(Struct):
    branch: list[Branch]
    deflection: Vec3
    """At the end of the last step."""
    known_step: float
    """For which the branches hold their fading."""


@kernel
def fading(x: float) -> tuple[float, float]:
    """exp(-x), and its mean from 0 to x."""
    left = math.exp(-x)
    return left, ((1.0 - left) / x if x > 1e-5 else 1.0 - 0.5 * x)


@kernel
def relax_rubber(rubber: Rubber, deflection: Vec3) -> None:
    rubber.deflection = deflection
    for branch in rubber.branch:
        branch.creep, branch.follows = deflection, 0.0


@kernel
def predict_rubber(data: RubberData, rubber: Rubber, dt: float) -> None:
    if dt != rubber.known_step:
        rubber.known_step = dt
        for branch_data, branch in zip(data.branches, rubber.branch):
            branch.left, branch.mean = fading(branch_data.angular_frequency * dt)
    deflection = rubber.deflection
    for branch in rubber.branch:
        branch.creep = branch.mean * deflection - branch.left * (deflection - branch.creep)
        branch.follows = 1.0 - branch.mean


@kernel
def rubber_force(data: RubberData, rubber: Rubber) -> tuple[Vec3, Vec3]:
    """The force that resists a deflection is linear in it. Returns its value at none, and its slopes."""
    force = slope = ZERO
    for branch_data, branch in zip(data.branches, rubber.branch):
        force -= times(branch_data.stiffness, branch.creep)
        slope += (1.0 - branch.follows) * branch_data.stiffness
    return force, slope


@kernel
def advance_rubber(rubber: Rubber, deflection: Vec3) -> None:
    rubber.deflection = deflection
    for branch in rubber.branch:
        branch.creep, branch.follows = branch.creep + branch.follows * deflection, 0.0


@kernel
def derive_rubber(data: RubberData, rubber: Rubber, deflection: Vec3) -> None:
    for branch_data, branch in zip(data.branches, rubber.branch):
        branch.creep_rate = branch_data.angular_frequency * (deflection - branch.creep)
