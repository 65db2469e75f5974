"""What the continuous forms of components share.

A component's `derive` kernel serves small motions, and takes what only a step changes as constant. Its continuous form
is a subclass that holds those things as states too, so that a solver can take it anywhere. The subclass's fields follow
the component's, whose own `initialize` therefore runs on the same block. Its kernels are:

    initialize(m)       takes its states from the equilibrium that the component has found
    step(m, dt)         takes up the states, which are those at `dt` after the start, and sets the outputs of motion
    derive(m)           follows that, and sets the derivatives and the other outputs
"""

from fmu_components.core.declaration import Derivative, State, Struct
from fmu_components.core.kernel import kernel

LAG = 1e-3
"""In s. Where a step would stop a state at a limit, or take a difference, a continuous form does so with this lag."""


class Share(Struct):
    share: float = State(0.0, "1", "Share of the level in steady sliding")
    share_rate: float = Derivative("share", "1/s")


class Length(Struct):
    length: float = State(0.0, "m", "Length")
    length_rate: float = Derivative("length", "m/s")


class Angle(Struct):
    angle: float = State(0.0, "rad", "Angle, which does not wrap")
    angle_rate: float = Derivative("angle", "rad/s")


@kernel
def follow(state: Length, target: float) -> None:
    state.length_rate = (target - state.length) / LAG
