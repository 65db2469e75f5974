"""The mechanism FMU: the multibody engine with applied loads and prescribed motion as inputs."""

from fmu_components.core.component import OK, Component
from fmu_components.core.kernel import kernel
from fmu_components.core.vectors import IDENTITY, UNROTATED, ZERO
from fmu_components.mechanism.driving import apply_loads, apply_motion
from fmu_components.mechanism.readings import report
from fmu_components.mechanism.variables import MechanismFmuData, MechanismFmuVariables
from fmu_components.multibody.blocks import ZERO6
from fmu_components.multibody.bodies import Weights, generalized_alpha
from fmu_components.multibody.engine import assemble, correct, predict, predict_motion, solve_loads
from fmu_components.multibody.exposed import apply_springs, derive_motion, take_states
from fmu_components.multibody.sparse import GROUND
from fmu_components.multibody.stateful import relax_stateful
from fmu_components.multibody.statics import MAX_ITERATIONS, settle_once


class MechanismFmu(MechanismFmuVariables, Component):
    """A mechanism of rigid and flexible bodies, joints and springs, integrated by a linearly implicit scheme."""

    identifier = "mechanism"

    @kernel
    def initialize(self, m: MechanismFmuData) -> int:
        _go_to_start(self, m)
        apply_springs(self.spring, self.mechanism)
        if m.settles:
            status = _settle(self, m)
            if status != OK:
                return status
        else:
            apply_motion(m, self, 0.0, 1.0, 0.0)
            relax_stateful(m.mechanism, self.mechanism)
            _find_accelerations(self, m)
        apply_loads(m, self, 0.0)
        apply_motion(m, self, 0.0, 1.0, 0.0)
        relax_stateful(m.mechanism, self.mechanism)  # friction takes the joint forces just found
        return report(m, self)

    @kernel
    def step(self, m: MechanismFmuData, dt: float) -> int:
        scheme = generalized_alpha(m.mechanism.spectral_radius, dt)
        if self.time == 0.0 and m.settles:
            _find_accelerations(self, m)  # the prescribed motion sets off now
        self.time += dt
        apply_springs(self.spring, self.mechanism)
        apply_motion(m, self, self.time, 1.0, 1.0 / dt)
        predict(m.mechanism, self.mechanism, scheme)
        apply_loads(m, self, self.time)
        status = correct(m.mechanism, self.mechanism, scheme)
        apart = report(m, self)
        return status if status != OK else apart

    @kernel
    def derive(self, m: MechanismFmuData) -> int:
        take_states(self.mechanism, self.body)
        apply_springs(self.spring, self.mechanism)
        apply_motion(m, self, self.time, 0.0 if self.time == 0.0 and m.settles else 1.0, 0.0)
        apply_loads(m, self, self.time)
        derive_motion(m.mechanism, self.mechanism, self.body)
        report(m, self)
        return OK


@kernel
def _go_to_start(d: MechanismFmu, m: MechanismFmuData) -> None:
    for body, start in zip(d.mechanism.bodies, m.starts):
        body.position, body.orientation, body.R = start.position, UNROTATED, IDENTITY
        body.velocity, body.acceleration, body.filtered = start.velocity, ZERO6, ZERO6
    for joint in d.mechanism.joints:
        joint.angle, joint.load.force = 0.0, ZERO
    index = 0
    for flexible in d.mechanism.flexibles:
        for mode in flexible.modes:
            mode.amplitude = mode.acceleration = mode.filtered = 0.0
            mode.rate, index = m.mode_rates[index], index + 1


@kernel
def _settle(d: MechanismFmu, m: MechanismFmuData) -> int:
    """Under the loads and the prescribed positions of time 0."""
    apply_motion(m, d, 0.0, 0.0, 0.0)
    status = OK
    for iteration in range(MAX_ITERATIONS):
        apply_loads(m, d, 0.0)
        status = settle_once(m.mechanism, d.mechanism, GROUND, iteration)
        if status == OK:
            break
    return status


@kernel
def _find_accelerations(d: MechanismFmu, m: MechanismFmuData) -> None:
    """The constant accelerations with which the equations of motion, and so the joints, hold one step on.

    The joints start without deflection, so the loads at time 0 itself would let every body fall freely.
    """
    h, mechanism = m.first_step, d.mechanism
    apply_motion(m, d, h, 1.0, 0.0)
    for _ in range(3):
        predict_motion(mechanism, generalized_alpha(0.5, h))
        apply_loads(m, d, h)
        assemble(m.mechanism, mechanism, Weights(1.0, h, 0.5 * h * h))
        solve_loads(m.mechanism, mechanism, True)
        predict_motion(mechanism, generalized_alpha(0.5, -h))
        for body, change in zip(mechanism.bodies, mechanism.system.rhs):
            body.acceleration = body.filtered = body.acceleration + change
        for flexible in mechanism.flexibles:
            for mode in flexible.modes:
                mode.acceleration = mode.filtered = mode.acceleration + mode.change
