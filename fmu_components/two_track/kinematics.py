"""Where the tables put each wheel's carrier, and how it moves.

Compliance shifts and turns a carrier under its lagged loads. Its velocity is added in `wheel_modes`.
"""

import math

from fmu_components.core.kernel import kernel
from fmu_components.core.lanes import all_lanes, simd_range, where
from fmu_components.core.vectors import (
    Mat3,
    Quat,
    Vec3,
    clamp,
    combine,
    compose,
    cross,
    dot,
    norm,
    rotation,
    transpose,
    unit,
)
from fmu_components.multibody.blocks import ZERO6, Vec6, angular, combine6, dot6, join, linear, point_motion
from fmu_components.multibody.bodies import Body
from fmu_components.multibody.rotors import wheel_force
from fmu_components.two_track.surface import read
from fmu_components.two_track.variables import (
    BODY,
    AxleState,
    Columns,
    Corner,
    CornerData,
    TwoTrackData,
    TwoTrackVariables,
)

_LARGEST_SHIFT, _LARGEST_TURN = 0.05, 0.1
"""In m and rad. Real bushings harden, so linear compliance is cut off here."""


@kernel
def spread(q: Vec3, J: Columns) -> Vec6:
    """J q."""
    return q.x * J.left + q.y * J.right + q.z * J.rack


@kernel
def project(J: Columns, f: Vec6) -> Vec3:
    """Jᵀ f."""
    return Vec3(dot6(J.left, f), dot6(J.right, f), dot6(J.rack, f))


@kernel
def _held(v: Vec3, limit: float) -> Vec3:
    return Vec3(clamp(v.x, -limit, limit), clamp(v.y, -limit, limit), clamp(v.z, -limit, limit))


@kernel
def _deflection(data: CornerData, corner: Corner, opposite: Corner) -> Vec6:
    own = combine6(join(corner.force, corner.moment), data.compliance)
    both = own + combine6(join(opposite.force, opposite.moment), data.cross_compliance)
    return join(_held(linear(both), _LARGEST_SHIFT), _held(angular(both), _LARGEST_TURN))


@kernel
def _with_z(v: Vec6, z: float) -> Vec6:
    return Vec6(v.x, v.y, z, v.u, v.v, v.w)


@kernel
def _look_up(data: CornerData, corner: Corner, axle: AxleState) -> None:
    """Sets the pose without compliance and the damper's extension, with their slopes."""
    (own, other, rack), (own_rate, other_rate, rack_rate), is_left = axle.position, axle.velocity, data.side > 0.0
    if not is_left:
        own, other, own_rate, other_rate = other, own, other_rate, own_rate
    path = read(data.path, own, other, own_rate, other_rate)
    pose, drift = _with_z(path.value, own), _with_z(path.drift, 0.0)
    by_own, by_other, by_rack = _with_z(path.by_first, 1.0), _with_z(path.by_second, 0.0), ZERO6
    if len(data.steered.points):
        added = read(data.steered, rack, own, rack_rate, own_rate)
        pose, drift, by_own, by_rack = pose + added.value, drift + added.drift, by_own + added.by_second, added.by_first
    corner.pose, corner.drift, corner.extension = pose, drift, path.value.z
    if is_left:
        corner.slopes = Columns(by_own, by_other, by_rack)
        corner.stroke_slopes = Vec3(path.by_first.z, path.by_second.z, 0.0)
    else:
        corner.slopes = Columns(by_other, by_own, by_rack)
        corner.stroke_slopes = Vec3(path.by_second.z, path.by_first.z, 0.0)


@kernel
def _in_world(change: Vec6, R_WB: Mat3, hinges: Mat3) -> Vec6:
    """A change of pose as a shift and a turn."""
    return join(R_WB @ linear(change), combine(angular(change), hinges))


@kernel
def _half_tangent(angle: float) -> float:
    """As a continued fraction, which is within 2e-8 up to 1 rad."""
    square = 0.25 * angle * angle
    return 0.5 * angle * (945.0 - square * (105.0 - square)) / (945.0 - square * (420.0 - 15.0 * square))


@kernel
def _hub_orientation(body: Quat, angles: Vec3) -> Quat:
    x, y, z = _half_tangent(angles.x), _half_tangent(angles.y), _half_tangent(angles.z)
    on_body = Quat(1.0 - x * y * z, x - y * z, y + x * z, z + x * y)
    w, x, y, z = compose(body, on_body)
    scale = 1.0 / math.sqrt(w * w + x * x + y * y + z * z)
    return Quat(scale * w, scale * x, scale * y, scale * z)


@kernel
def _place_carrier(data: CornerData, corner: Corner, axle: AxleState, body: Body, carrier: Body) -> None:
    R, slopes = body.R, corner.slopes
    lever = corner.lever = R @ (data.design + linear(corner.pose))
    carrier.position = body.position + lever
    orientation = _hub_orientation(body.orientation, angular(corner.pose))
    R_WH = rotation(orientation)
    carrier.orientation, carrier.R = orientation, R_WH

    up, spindle = transpose(R).z, transpose(R_WH).y
    hinges = Mat3(unit(cross(spindle, up)), spindle, up)
    corner.motion = Columns(
        _in_world(slopes.left, R, hinges), _in_world(slopes.right, R, hinges), _in_world(slopes.rack, R, hinges)
    )
    w, rates = angular(body.velocity), spread(axle.velocity, slopes)
    velocity = _in_world(rates, R, hinges)
    carrier.velocity = join(point_motion(body.velocity, lever), w) + velocity

    swept = cross(w, cross(w, lever) + 2.0 * linear(velocity))
    precession = cross(w + rates.w * up, angular(velocity)) + rates.u * rates.v * cross(hinges.x, spindle)
    carried = join(point_motion(body.acceleration, lever) + swept, angular(body.acceleration) + precession)
    carrier.acceleration = carried + _in_world(spread(axle.acceleration, slopes) + corner.drift, R, hinges)


@kernel
def place_carriers(m: TwoTrackData, d: TwoTrackVariables) -> None:
    bodies = d.mechanism.bodies
    for index, data in enumerate(m.corners):
        corner = d.corner[index]
        _look_up(data, corner, d.axle[data.axle])
        corner.pose += _deflection(data, corner, d.corner[index ^ 1])
    for place in simd_range(len(m.corners)):
        carrier = bodies[m.mechanism.rotors[place].carrier]
        _place_carrier(m.corners[place], d.corner[place], d.axle[m.corners[place].axle], bodies[BODY], carrier)


@kernel
def deflecting_load(m: TwoTrackData, d: TwoTrackVariables, index: int) -> tuple[Vec3, Vec3]:
    """What a carrier passes to its links, about the point one rolling radius under the wheel centre, in body axes.

    About the axle the links take the brake's torque only: that of a drive shaft goes to the wheel.
    """
    data, rotor, R = m.mechanism.rotors[index], d.mechanism.rotors[index], d.mechanism.bodies[BODY].R
    carrier, radius = d.mechanism.bodies[data.carrier], m.rolling_radius
    tire = wheel_force(data, rotor.load, carrier, rotor.spin)
    weight = combine(carrier.mass * (m.mechanism.gravity - linear(carrier.acceleration)), R)
    moment, arm = rotor.load.moment, norm(rotor.load.arm)
    if not all_lanes(arm > 0.5 * radius):  # given at the wheel centre, as by a ring, and not at the road
        axle, vertical = carrier.R @ data.axis, transpose(R).z
        up = unit(vertical - dot(vertical, axle) * axle)
        moment += where(arm < 0.5 * radius, 1.0, 0.0) * cross(rotor.load.arm + radius * up, tire)
    force, (about_x, _, about_z) = combine(tire, R) + weight, combine(moment, R)
    return force, Vec3(about_x - radius * weight.y, radius * force.x - rotor.brake, about_z)
