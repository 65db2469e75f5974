"""The starting equilibrium: straight running on the wheel loads as the tires have linearised them.

The body keeps its x, y and heading. Each wheel spins at the speed that balances its torques, and whatever force is
left along the road accelerates the whole vehicle, so a coasting start is as smooth as a driven one.

A tire that gives a bare force is lent a stiffness above any real one, so each pass of the master moves its wheel part
of the way. Its wheel keeps the nominal rolling speed, and only its vertical force counts.
"""

from fmu_components.chassis.exchange import apply_body_loads, apply_steering, read_steering
from fmu_components.chassis.variables import ChassisData, ChassisVariables
from fmu_components.core.kernel import kernel
from fmu_components.core.vectors import X_AXIS, ZERO, Sym3, Vec3, cross, dot, norm, to_mat3, unit
from fmu_components.multibody.blocks import join, linear
from fmu_components.multibody.rotors import unbalanced_torque, wheel_force
from fmu_components.multibody.statics import MAX_ITERATIONS, settle_once

_LEAST_DEFLECTION = 0.008
"""In m. The passes converge for any tire that sinks by more than half of this under the mean wheel load."""


@kernel
def _on_tires(d: ChassisVariables) -> bool:
    carried = False
    for wheel in d.wheel:
        carried |= wheel.load.stiffness.zz > 0.0 or wheel.load.force.z > 0.0
    return carried


@kernel
def _lend_stiffness(m: ChassisData, d: ChassisVariables) -> None:
    weight = 0.0
    for body in d.mechanism.bodies:
        weight += body.mass * norm(m.mechanism.gravity) / len(d.wheel)
    for data, rotor in zip(m.mechanism.rotors, d.mechanism.rotors):
        if rotor.load.stiffness.zz == 0.0:
            carrier, load = d.mechanism.bodies[data.carrier], rotor.load
            load.position = carrier.position + carrier.R @ data.hub
            load.stiffness = Sym3(0.0, 0.0, weight / _LEAST_DEFLECTION, 0.0, 0.0, 0.0)
            if load.damping.xx == 0.0:
                load.force, load.moment = Vec3(0.0, 0.0, load.force.z), ZERO
                rotor.spin = d.initial_speed / m.rolling_radius


@kernel
def _road_direction(d: ChassisVariables) -> Vec3:
    """Along the straight line that best fits the contact points, seen from the side."""
    mean = ZERO
    for rotor in d.mechanism.rotors:
        mean += 1.0 / len(d.wheel) * (rotor.load.position + rotor.load.arm)
    run = rise = 0.0
    for rotor in d.mechanism.rotors:
        offset = rotor.load.position + rotor.load.arm - mean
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
    apply_body_loads(m, d)


@kernel
def _balance_wheels(m: ChassisData, d: ChassisVariables, direction: Vec3) -> float:
    """Bring each wheel's torques into balance by its spin. Sets `road_load`, and returns the acceleration."""
    mass, drive, radius, total = 0.0, 0.0, 0.0, ZERO
    for body in d.mechanism.bodies:
        mass += body.mass
        total += body.mass * m.mechanism.gravity + linear(body.applied)
    for data, rotor in zip(m.mechanism.rotors, d.mechanism.rotors):
        carrier = d.mechanism.bodies[data.carrier]
        tread = cross(carrier.R @ data.axis, rotor.load.arm)
        slope = dot(tread, to_mat3(rotor.load.damping) @ tread)
        if slope > 1e-6:
            force = wheel_force(data, rotor.load, carrier, rotor.spin)
            rotor.spin += unbalanced_torque(data, rotor, carrier, force) / slope
            drive += rotor.drive
        total += wheel_force(data, rotor.load, carrier, rotor.spin)
        radius += (norm(rotor.load.arm) or m.rolling_radius) / len(d.wheel)
    d.road_load = drive - radius * dot(total, direction)
    return dot(total, direction) / mass


@kernel
def _settle_on_rig(m: ChassisData, d: ChassisVariables) -> int:
    """Nothing moves, the brakes hold, and the hand wheel is at its angle. The initial speed only sets the assist."""
    d.steering.angle, d.steering.rack, status = d.steering_angle, d.steering_angle * m.steering.travel, 0
    for iteration in range(MAX_ITERATIONS):
        apply_steering(m, d)
        status = settle_once(m.mechanism, d.mechanism, m.body, iteration)
        read_steering(m, d)
        if status == 0 and iteration > 2:
            break
    return status


@kernel
def find_equilibrium(m: ChassisData, d: ChassisVariables) -> int:
    """Returns 0 or a failure status. With no load at its ports, the chassis stays in its design position."""
    if m.held:
        return _settle_on_rig(m, d)
    if not _on_tires(d):
        _set_motion(m, d, X_AXIS, 0.0)
        for rotor in d.mechanism.rotors:
            rotor.spin = d.initial_speed / m.rolling_radius
        return 0
    _lend_stiffness(m, d)
    direction, acceleration, status = _road_direction(d), 0.0, 0
    for iteration in range(MAX_ITERATIONS):
        _set_motion(m, d, direction, acceleration)
        acceleration = _balance_wheels(m, d, direction)
        status = settle_once(m.mechanism, d.mechanism, m.body, iteration)
        if status == 0 and iteration > 2:
            break
    return status
