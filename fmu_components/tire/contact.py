"""Where the tire meets the road: the plane it feels, the contact frame, the elastic load and the slip velocities."""

import math
from typing import NamedTuple

from fmu_components.core.kernel import kernel
from fmu_components.core.ports import HubMotion
from fmu_components.core.vectors import Y_AXIS, Mat3, Vec3, clamp, cross, dot, rotation, turned, unit
from fmu_components.road.surface import RoadPoint, grip_at, has_cross_slope, road_point_at
from fmu_components.tire.carcass import contact_patch, effective_radius, elastic_load, free_radius
from fmu_components.tire.coefficients import Coefficients
from fmu_components.tire.enveloping import (
    EffectivePlane,
    blended,
    cam_share,
    enveloped_plane,
    meets_wall,
    move_foot,
    point_plane,
)
from fmu_components.tire.series import exp
from fmu_components.tire.variables import Contact, Plane, TireData, TireVariables

_LEAST_NORMAL = 0.1
_LEAST_FRICTION = 1e-3
_LIGHTEST_PATCH = 0.2
"""In nominal loads. A shorter patch would grow so fast with load that the cams chatter."""
_PATCH_LAG = 0.02
"""In radii of rolling. If the cams followed the load at rest too, a wheel in a hollow would hop by itself."""
AT_WALL = 1
FAILURES = {AT_WALL: "the tire ran into a wall or a step nearly as high as its axle, which it cannot climb"}


class Rim(NamedTuple):
    """In world axes."""

    centre: Vec3
    axle: Vec3
    velocity: Vec3
    turning: Vec3
    """The whole angular velocity, spin included."""


@kernel
def rim_ahead(hub: HubMotion, ahead: float) -> Rim:
    """After `ahead` seconds at unchanged velocities."""
    axle = rotation(turned(hub.orientation, ahead * hub.angular_velocity)) @ Y_AXIS
    return Rim(hub.position + ahead * hub.velocity, axle, hub.velocity, hub.angular_velocity + hub.spin * axle)


@kernel
def heading_of(rim: Rim) -> tuple[float, float]:
    """Its cosine and sine."""
    level = max(math.sqrt(rim.axle.x**2 + rim.axle.y**2), 1e-9)
    return rim.axle.y / level, -rim.axle.x / level


@kernel
def mirror_of(d: TireVariables, c: Coefficients) -> float:
    return math.copysign(1.0, d.side) * c.fitted_side


@kernel
def patch_renewal(d: TireVariables, c: Coefficients, dt: float) -> float:
    """The share of the way to the present load that the patch's load goes in this time."""
    return 1.0 - exp(-(abs(d.speed) * dt / (_PATCH_LAG * c.UNLOADED_RADIUS)))


@kernel
def ground_tilt(d: TireVariables) -> Vec3:
    """The fall of the input `ground` per length, in world axes."""
    return 1.0 / max(d.ground.normal.z, _LEAST_NORMAL) * Vec3(d.ground.normal.x, d.ground.normal.y, 0.0)


@kernel
def _effective_plane(
    d: TireVariables, m: TireData, road_point: RoadPoint, share: float, ahead: float
) -> EffectivePlane:
    """With this share of the cams."""
    c, plane = m.coefficients, EffectivePlane(0.0, 0.0, 0.0, 0.0)
    if share < 1.0:
        half_width = contact_patch(c, d.force.z, d.pressure)[1] if has_cross_slope(m.road) else 0.0
        plane = point_plane(m.road, road_point, half_width)
    if share == 0.0 or ahead == 0.0:
        d.patch_load = d.force.z
    if share == 0.0:
        return plane
    if ahead > 0.0:
        d.patch_load += patch_renewal(d, c, ahead) * (d.force.z - d.patch_load)
        move_foot(m.cams, d.samples, d.deflection, d.road_slope)
    load = max(d.patch_load, _LIGHTEST_PATCH * c.FNOMIN)
    load += d.samples.high_step * (c.FNOMIN - load)
    half_length, half_width = contact_patch(c, load, d.pressure)[0], contact_patch(c, c.FNOMIN, d.pressure)[1]
    return blended(plane, enveloped_plane(m.cams, m.road, road_point, d.samples, half_length, half_width), share)


@kernel
def sense_road(d: TireVariables, m: TireData, rim: Rim, ahead: float) -> None:
    """Set the plane and the friction under a rim that is `ahead` seconds on from the hub's inputs."""
    cos, sin = heading_of(rim)
    road_point = road_point_at(m.road, rim.centre.x, rim.centre.y, cos, sin, d.station)
    share, earlier_slope = cam_share(m.cams, road_point.s), d.road_slope
    plane = _effective_plane(d, m, road_point, share, ahead)
    forward, leftward = plane.forward, plane.leftward
    d.station, d.road_slope = road_point.s, forward
    if ahead > 0.0:
        d.pitching = share * (math.atan(forward) - math.atan(earlier_slope)) / ahead if share > 0.0 else 0.0
    d.is_at_wall = share > 0.0 and meets_wall(m.cams, d.samples, rim.centre.z - d.ground.height, d.speed)
    d.grip = grip_at(m.road, road_point)
    d.road_friction = d.friction * d.grip.friction * max(d.ground.friction, _LEAST_FRICTION)
    tilt = ground_tilt(d)
    along_tilt = dot(tilt, d.hub.velocity)
    if ahead > 0.0 and d.last_step > 0.0:
        d.ground_rate = (d.ground.height - d.last_ground) / d.last_step + along_tilt
    d.last_ground = d.ground.height if ahead > 0.0 else d.last_ground
    d.road_height = plane.height + d.ground.height - ahead * along_tilt
    slope_x, slope_y = forward * cos - leftward * sin - tilt.x, forward * sin + leftward * cos - tilt.y
    d.plane = Plane(d.road_height - plane.sink, slope_x, slope_y)


@kernel
def closing_speed(d: TireVariables, velocity: Vec3) -> float:
    """How fast a point with this velocity and the road approach each other."""
    return d.ground_rate * d.contact.axes.z.z - dot(velocity, d.contact.axes.z)


@kernel
def wheel_on_plane(rim: Rim, normal: Vec3, height: float) -> tuple[Vec3, Vec3, float]:
    """The directions forward and up in the wheel's plane, and the loaded radius."""
    forward = unit(cross(rim.axle, normal))
    up = cross(forward, rim.axle)
    return forward, up, (rim.centre.z - height) * normal.z / max(dot(up, normal), 0.2)


@kernel
def update_contact(d: TireVariables, c: Coefficients, rim: Rim, plane: Plane) -> tuple[float, float]:
    """Set the contact and the rim's slips. Returns the elastic load and its rate."""
    normal = unit(Vec3(-plane.slope_x, -plane.slope_y, 1.0))
    forward, up, radius = wheel_on_plane(rim, normal, plane.height)
    spin = dot(rim.turning, rim.axle)
    d.inclination = math.asin(clamp(dot(rim.axle, normal), -1.0, 1.0))
    d.deflection = free_radius(c, spin) - radius

    mirror = mirror_of(d, c)
    last = Vec3(d.force.x, mirror * d.force.y, d.force.z)
    elastic, stiffness = elastic_load(c, radius, spin, mirror * d.inclination, d.pressure, last)
    rolling_radius = effective_radius(c, max(elastic, 0.0), spin, d.pressure)
    arm = -clamp(radius, 0.0, c.UNLOADED_RADIUS) * up
    d.contact = Contact(Mat3(forward, cross(normal, forward), normal), rim.axle, arm, rolling_radius)

    d.speed, d.rolling_speed = dot(rim.velocity, forward), spin * rolling_radius
    along_x, along_y = slip_velocities(d, rim.velocity, rim.turning)
    d.slip_ratio = along_x / max(abs(d.speed), c.VXLOW)
    d.slip_angle = math.atan(along_y / max(abs(d.speed), c.VXLOW))
    return elastic, stiffness


@kernel
def pitching_slip(d: TireVariables) -> float:
    """A plane that pitches moves the contact round the tread, which is longer than the path at the loaded radius.

    It drives the slip but not the carcass's damper, since it jumps whenever a cam meets an edge.
    """
    return d.pitching * max(d.contact.effective_radius + dot(d.contact.arm, d.contact.axes.z), 0.0)


@kernel
def slip_velocities(d: TireVariables, velocity: Vec3, turning: Vec3) -> tuple[float, float]:
    """What drives kappa and tan(alpha): rolling speed less Vx, and the contact point's Vy."""
    contact = d.contact
    along_x = dot(turning, contact.axle) * contact.effective_radius - dot(velocity, contact.axes.x)
    along_x += pitching_slip(d)
    upright = turning - dot(turning, contact.axle) * contact.axle
    return along_x, dot(velocity + cross(upright, contact.arm), contact.axes.y)
