"""The stages of the stateful elements, which have states of their own and add to the load of a joint or a line.

An element gives its load as a function of the deflection at the end of the step, so its slope joins the implicit solve.
Its states then advance with the solved deflection. None carries a static load, so equilibrium is found without them.
"""

from fmu_components.core.kernel import kernel
from fmu_components.core.lanes import simd_range
from fmu_components.core.vectors import Z_AXIS, ZERO, along, combine, times
from fmu_components.multibody.bodies import Body, Weights
from fmu_components.multibody.connections import Ends, Joint, JointData, joint_deflection, stroke
from fmu_components.multibody.hydromount import (
    advance_hydromount,
    hydromount_force,
    predict_hydromount,
    relax_hydromount,
)
from fmu_components.multibody.hysteresis import (
    add_bumper,
    add_friction,
    advance_bumper,
    advance_friction,
    predict_friction,
    relax_bumper,
    relax_friction,
)
from fmu_components.multibody.model import Mechanism, MechanismData
from fmu_components.multibody.rubber import advance_rubber, derive_rubber, predict_rubber, relax_rubber, rubber_force


@kernel
def _bodies(d: Mechanism, ends: Ends) -> tuple[Body, Body]:
    return d.bodies[ends.bodies.a], d.bodies[ends.bodies.b]


@kernel
def _deflect_mounts(m: MechanismData, d: Mechanism) -> None:
    for alike in m.mount_batches:
        for place in simd_range(len(alike)):
            data, joint = m.joints[alike[place]], d.joints[alike[place]]
            a, b = _bodies(d, data.ends)
            joint.mount.deflection = joint_deflection(data, joint, a, b)[0]


@kernel
def _add_mount(data: JointData, joint: Joint, a: Body, b: Body, weights: Weights) -> None:
    """Moves the mount's force and stiffness into the joint's load."""
    mount, load = joint.mount, joint.load
    deflection, axes = joint_deflection(data, joint, a, b)
    load.force -= combine(mount.force + times(mount.stiffness, deflection), axes)
    load.Z += along(axes, weights.stiffness * mount.stiffness)
    mount.force = mount.stiffness = ZERO


@kernel
def _compression(m: MechanismData, d: Mechanism, line: int) -> float:
    a, b = _bodies(d, m.lines[line].ends)
    return -stroke(m.lines[line], d.lines[line], a, b)[0]


@kernel
def relax_stateful(m: MechanismData, d: Mechanism) -> None:
    """Leave every element without load in the present position."""
    _deflect_mounts(m, d)
    for rubber_data, rubber in zip(m.rubbers, d.rubbers):
        relax_rubber(rubber, d.joints[rubber_data.joint].mount.deflection)
    for mount_data, mount in zip(m.hydromounts, d.hydromounts):
        relax_hydromount(mount, d.joints[mount_data.joint].mount.deflection.z)
    for friction_data, friction in zip(m.frictions, d.frictions):
        a, b = _bodies(d, m.joints[friction_data.joint].ends)
        relax_friction(friction_data, friction, d.joints[friction_data.joint].load, a, b)
    for bumper_data, bumper in zip(m.bumpers, d.bumpers):
        relax_bumper(bumper, _compression(m, d, bumper_data.line))


@kernel
def predict_stateful(m: MechanismData, d: Mechanism, dt: float) -> None:
    for rubber_data, rubber in zip(m.rubbers, d.rubbers):
        predict_rubber(rubber_data, rubber, dt)
    for mount in d.hydromounts:
        predict_hydromount(mount, dt)


@kernel
def add_stateful(m: MechanismData, d: Mechanism, weights: Weights) -> None:
    """To the loads of the joints and lines, which have just been evaluated."""
    for rubber_data, rubber in zip(m.rubbers, d.rubbers):
        shared = d.joints[rubber_data.joint].mount
        shared.force, shared.stiffness = rubber_force(rubber_data, rubber)
    for mount_data, mount in zip(m.hydromounts, d.hydromounts):
        force, slope = hydromount_force(mount_data, mount)
        shared = d.joints[mount_data.joint].mount
        shared.force += force * Z_AXIS
        shared.stiffness += slope * Z_AXIS
    for alike in m.mount_batches:
        for place in simd_range(len(alike)):
            data = m.joints[alike[place]]
            pair = data.ends.bodies
            _add_mount(data, d.joints[alike[place]], d.bodies[pair.a], d.bodies[pair.b], weights)
    for index in simd_range(len(m.frictions)):
        predict_friction(m.frictions[index], d.frictions[index], *_bodies(d, m.joints[m.frictions[index].joint].ends))
    for friction_data, friction in zip(m.frictions, d.frictions):
        a = d.bodies[m.joints[friction_data.joint].ends.bodies.a]
        add_friction(friction_data, friction, d.joints[friction_data.joint].load, a, weights)
    for bumper_data, bumper in zip(m.bumpers, d.bumpers):
        a, b = _bodies(d, m.lines[bumper_data.line].ends)
        add_bumper(bumper_data, bumper, m.lines[bumper_data.line], d.lines[bumper_data.line], a, b, weights)


@kernel
def advance_stateful(m: MechanismData, d: Mechanism) -> None:
    """Once the bodies have reached the end of the step."""
    _deflect_mounts(m, d)
    for rubber_data, rubber in zip(m.rubbers, d.rubbers):
        advance_rubber(rubber, d.joints[rubber_data.joint].mount.deflection)
    for mount_data, mount in zip(m.hydromounts, d.hydromounts):
        advance_hydromount(mount_data, mount, d.joints[mount_data.joint].mount.deflection.z)
    for index in simd_range(len(m.frictions)):
        joint = m.frictions[index].joint
        a, b = _bodies(d, m.joints[joint].ends)
        advance_friction(m.frictions[index], d.frictions[index], d.joints[joint].load, a, b)
    for bumper_data, bumper in zip(m.bumpers, d.bumpers):
        advance_bumper(bumper_data, bumper, _compression(m, d, bumper_data.line))


@kernel
def derive_stateful(m: MechanismData, d: Mechanism) -> None:
    """Hysteresis has no continuous state: to a small motion it is the spring of its pre-sliding."""
    _deflect_mounts(m, d)
    for rubber_data, rubber in zip(m.rubbers, d.rubbers):
        derive_rubber(rubber_data, rubber, d.joints[rubber_data.joint].mount.deflection)
    for mount_data, mount in zip(m.hydromounts, d.hydromounts):
        advance_hydromount(mount_data, mount, d.joints[mount_data.joint].mount.deflection.z)
