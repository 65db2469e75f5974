"""The starting equilibrium: straight running on the wheel loads as the tires have linearised them.

The body keeps its x, y and heading. The steps are Newton's, on the stiffness alone with a little of the mass.
"""

from fmu_components.core.kernel import kernel
from fmu_components.core.lanes import simd_range
from fmu_components.core.vectors import X_AXIS, ZERO, Vec3, norm
from fmu_components.multibody.blocks import Vec6, join
from fmu_components.multibody.bodies import Weights, displace
from fmu_components.multibody.statics import pin_in_plane
from fmu_components.two_track.dynamics import assemble, solve
from fmu_components.two_track.exchange import apply_body_loads
from fmu_components.two_track.kinematics import deflecting_load, place_carriers
from fmu_components.two_track.variables import BODY, NO_EQUILIBRIUM, TwoTrackData, TwoTrackVariables
from fmu_components.two_track.wheel_modes import settle_modes
from fmu_components.vehicle.wheels import assume_tire_stiffness, balance_wheels, on_tires, road_direction

_MAX_ITERATIONS = 1000
_TOLERANCE = 1e-10
_LARGEST_STEP = 0.1


@kernel
def _set_motion(m: TwoTrackData, d: TwoTrackVariables, direction: Vec3, acceleration: float) -> None:
    body = d.mechanism.bodies[BODY]
    body.velocity = join(d.initial_speed * direction, ZERO)
    body.acceleration = body.filtered = join(acceleration * direction, ZERO)
    for rotor in d.mechanism.rotors:
        rotor.acceleration = rotor.filtered = acceleration / m.rolling_radius
    apply_body_loads(m, d)
    place_carriers(m, d)


@kernel
def _settle_once(m: TwoTrackData, d: TwoTrackVariables, share: float) -> float:
    """Takes `share` of a step, and returns the whole one's size."""
    system = d.mechanism.system
    for rotor in d.mechanism.rotors:
        rotor.stuck = True
    assemble(m, d, Weights(0.1, 0.0, 1.0))
    pin_in_plane(system, BODY)
    solve(d)
    size = 0.0
    for axle in d.axle:
        size += norm(axle.change)
    size += abs(system.rhs[BODY].z) + abs(system.rhs[BODY].u) + abs(system.rhs[BODY].v)
    share *= _LARGEST_STEP / max(size, _LARGEST_STEP)
    _, _, heave, roll, pitch, _ = share * system.rhs[BODY]
    displace(d.mechanism.bodies[BODY], Vec6(0.0, 0.0, heave, roll, pitch, 0.0))
    for axle in d.axle:
        axle.position += share * axle.change
    return size


@kernel
def _lift_onto_road(m: TwoTrackData, d: TwoTrackVariables) -> None:
    """At once, since the road may lie at any altitude and Newton's steps are short."""
    gap = 0.0
    for data, rotor in zip(m.mechanism.rotors, d.mechanism.rotors):
        carrier = d.mechanism.bodies[data.carrier]
        gap += (rotor.load.position - carrier.position - carrier.R @ data.hub).z / len(d.mechanism.rotors)
    if abs(gap) > _LARGEST_STEP:
        displace(d.mechanism.bodies[BODY], Vec6(0.0, 0.0, gap, 0.0, 0.0, 0.0))


@kernel
def find_equilibrium(m: TwoTrackData, d: TwoTrackVariables) -> int:
    """Returns 0 or a failure status. With no load at its ports, the chassis stays in its design position."""
    _set_motion(m, d, X_AXIS, 0.0)
    if not on_tires(d.wheel):
        for rotor in d.mechanism.rotors:
            rotor.spin = d.initial_speed / m.rolling_radius
        return 0
    assume_tire_stiffness(m.mechanism, d.mechanism, d.initial_speed / m.rolling_radius)
    _lift_onto_road(m, d)
    direction, acceleration, size = road_direction(d.mechanism.rotors), 0.0, 1.0
    for iteration in range(_MAX_ITERATIONS):
        _set_motion(m, d, direction, acceleration)
        if size < _TOLERANCE and iteration > 3:
            return 0
        acceleration = balance_wheels(m.mechanism, d.mechanism, d, m.rolling_radius, direction)
        size = _settle_once(m, d, 1.0 if iteration < 50 else 0.2)  # whole steps can swing about a kink in a table
        for index in simd_range(len(d.corner)):
            d.corner[index].force, d.corner[index].moment = deflecting_load(m, d, index)
            settle_modes(m, d, index)
    return NO_EQUILIBRIUM
