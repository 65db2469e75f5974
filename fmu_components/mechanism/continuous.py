"""The mechanism in continuous time. The ground is the leading body."""

from fmu_components.core.component import OK, Prepared
from fmu_components.core.continuous import Angle
from fmu_components.core.kernel import kernel
from fmu_components.mechanism.component import MechanismFmu
from fmu_components.mechanism.driving import apply_loads, apply_motion
from fmu_components.mechanism.readings import report
from fmu_components.mechanism.variables import MechanismFmuData
from fmu_components.multibody.bodies import Weights
from fmu_components.multibody.continuous import (
    MechanismStates,
    derive_bodies,
    derive_friction,
    mechanism_states,
    place_bodies,
    start_bodies,
)
from fmu_components.multibody.engine import evaluate_flexibles
from fmu_components.multibody.exposed import apply_springs, derive_motion
from fmu_components.multibody.sparse import GROUND


class JointTurns(Angle):
    """It tells only how many whole turns the joint has made."""

    joint: int


class ContinuousMechanism(MechanismFmu):
    """A mechanism of rigid and flexible bodies, joints and springs."""

    relative: MechanismStates
    turns: list[JointTurns]

    @kernel
    def initialize(self, m: MechanismFmuData) -> int:
        start_bodies(self.relative, self.mechanism, self.mechanism.bodies[GROUND])
        for turns in self.turns:
            turns.angle = self.mechanism.joints[turns.joint].angle
        evaluate_flexibles(m.mechanism, self.mechanism, Weights(1.0, 0.0, 0.0))  # condenses their modes, once
        return OK

    @kernel
    def step(self, m: MechanismFmuData, dt: float) -> int:
        self.time = dt
        place_bodies(self.relative, self.mechanism, self.mechanism.bodies[GROUND])
        for turns in self.turns:
            self.mechanism.joints[turns.joint].angle = turns.angle
        report(m, self)
        return OK

    @kernel
    def derive(self, m: MechanismFmuData) -> int:
        apply_springs(self.spring, self.mechanism)
        apply_motion(m, self, self.time, 1.0, 0.0)
        apply_loads(m, self, self.time)
        derive_friction(self.relative, m.mechanism, self.mechanism)
        derive_motion(m.mechanism, self.mechanism, self.body)
        derive_bodies(self.relative, self.mechanism, self.mechanism.bodies[GROUND])
        report(m, self)
        for turns in self.turns:
            turns.angle_rate = self.joint[turns.joint].turn_rate
        return OK


def continuous_mechanism(prepared: Prepared) -> ContinuousMechanism:
    d, m = prepared.component, prepared.data
    assert isinstance(d, MechanismFmu)
    assert isinstance(m, MechanismFmuData)
    turning = [index for index, joint in enumerate(m.mechanism.joints) if joint.resists_turning]
    return ContinuousMechanism(
        **vars(d),
        relative=mechanism_states(d.mechanism, [body.label for body in d.body], GROUND),
        turns=[JointTurns(d.joint[index].label, joint=index) for index in turning],
    )
