"""The starting equilibrium: straight running on the wheel loads as the tires have linearised them.

The body keeps its x, y and heading. Each wheel spins at the speed that balances its torques, and whatever force is
left along the road accelerates the whole vehicle, so a coasting start is as smooth as a driven one.
"""

from fmu_components.chassis.exchange import apply_drag
from fmu_components.chassis.variables import ChassisData, ChassisVariables
from fmu_components.core.kernel import kernel
from fmu_components.core.vectors import X_AXIS, ZERO, Vec3, cross, dot, norm, to_mat3, unit
from fmu_components.multibody.blocks import join, linear
from fmu_components.multibody.rotors import unbalanced_torque, wheel_force
from fmu_components.multibody.statics import MAX_ITERATIONS, settle_once


@kernel
def _on_tires(d: ChassisVariables) -> bool:
    stiffness = 0.0
    for wheel in d.wheel:
        stiffness += wheel.load.stiffness.zz
    return stiffness > 0.0


@kernel
def _road_direction(d: ChassisVariables) -> Vec3:
    """Along the straight line that best fits the contact points, seen from the side."""
    mean = ZERO
    for wheel in d.wheel:
        mean += 1.0 / len(d.wheel) * (wheel.load.position + wheel.load.arm)
    run = rise = 0.0
    for wheel in d.wheel:
        offset = wheel.load.position + wheel.load.arm - mean
        run, rise = run + offset.x * offset.x, rise + offset.x * offset.z
    return unit(Vec3(run, 0.0, rise)) if run > 0.01 else X_AXIS


@kernel
def _set_motion(m: ChassisData, d: ChassisVariables, direction: Vec3, acceleration: float) -> None:
    for index in range(1, len(d.mechanism.bodies)):
        body = d.mechanism.bodies[index]
        body.velocity = join(d.initial_speed * direction, ZERO)
        body.acceleration = body.filtered = join(acceleration * direction, ZERO)
    for rotor in d.mechanism.rotors:
        rotor.acceleration = rotor.filtered = acceleration / m.rolling_radius
    apply_drag(m, d)


@kernel
def _balance_wheels(m: ChassisData, d: ChassisVariables, direction: Vec3) -> float:
    """Bring each wheel's torques into balance by its spin. Sets `road_load`, and returns the acceleration."""
    mass = drive = radius = 0.0
    for body in d.mechanism.bodies:
        mass += body.mass
    total = mass * m.mechanism.gravity + linear(d.mechanism.bodies[m.body].applied)
    for data, rotor in zip(m.mechanism.rotors, d.mechanism.rotors):
        carrier = d.mechanism.bodies[data.carrier]
        tread = cross(carrier.R @ data.axis, rotor.load.arm)
        slope = dot(tread, to_mat3(rotor.load.damping) @ tread)
        if slope > 1e-6:
            force = wheel_force(data, rotor.load, carrier, rotor.spin)
            rotor.spin += unbalanced_torque(data, rotor, carrier, force) / slope
        total += wheel_force(data, rotor.load, carrier, rotor.spin)
        drive, radius = drive + rotor.drive, radius + norm(rotor.load.arm) / len(d.wheel)
    d.road_load = drive - radius * dot(total, direction)
    return dot(total, direction) / mass


@kernel
def find_equilibrium(m: ChassisData, d: ChassisVariables) -> int:
    """Returns 0 or a failure status. With no tire stiffness at its ports, the chassis stays in its design position."""
    if not _on_tires(d):
        _set_motion(m, d, X_AXIS, 0.0)
        for rotor in d.mechanism.rotors:
            rotor.spin = d.initial_speed / m.rolling_radius
        return 0
    direction, acceleration, status = _road_direction(d), 0.0, 0
    for iteration in range(MAX_ITERATIONS):
        _set_motion(m, d, direction, acceleration)
        acceleration = _balance_wheels(m, d, direction)
        status = settle_once(m.mechanism, d.mechanism, m.body, iteration)
        if status == 0 and iteration > 2:
            break
    return status
