"""Dual wheels: two tires, each on a port of its own, on one rotor that sits between them.

The rotor gets their loads as one, at the middle of the pair. The tangents are added up there, so the pair's own
stiffness against camber and yaw acts without a tangent; beside an axle's inertia it is soft.
"""

from fmu_components.core.kernel import kernel
from fmu_components.core.ports import HubMotion, WheelLoad
from fmu_components.core.vectors import Y_AXIS, Sym3, Vec3, cross, rotation, to_mat3, to_sym3
from fmu_components.vehicle.variables import InnerTire, VehicleVariables, Wheel


@kernel
def load_on(d: VehicleVariables, wheel: Wheel) -> WheelLoad:
    """Of all the wheel's tires, once the duals are joined."""
    return d.inner[wheel.inner].pair if wheel.inner >= 0 else wheel.load


@kernel
def _to_outer(inner: InnerTire, hub: HubMotion) -> Vec3:
    return inner.offset * (rotation(hub.orientation) @ Y_AXIS)


@kernel
def _sum(a: Sym3, b: Sym3) -> Sym3:
    return to_sym3(to_mat3(a) + to_mat3(b))


@kernel
def _has_tangents(load: WheelLoad) -> bool:
    return load.stiffness.zz > 0.0 or load.damping.xx > 0.0


@kernel
def join_duals(d: VehicleVariables) -> None:
    for inner in d.inner:
        hub, a, b, pair = inner.hub, d.wheel[inner.wheel].load, inner.load, inner.pair
        share = 0.5 if _has_tangents(a) == _has_tangents(b) else 1.0 if _has_tangents(a) else 0.0
        out = _to_outer(inner, hub)
        pair.arm, lead = share * a.arm + (1.0 - share) * b.arm, (2.0 * share - 1.0) * out
        pair.position = share * a.position + (1.0 - share) * b.position - lead
        pair.velocity = share * a.velocity + (1.0 - share) * b.velocity - cross(hub.angular_velocity, lead)
        pair.force, pair.anticipated = a.force + b.force, a.anticipated + b.anticipated
        levered = cross(a.arm + out - pair.arm, a.force) + cross(b.arm - out - pair.arm, b.force)
        pair.moment = a.moment + b.moment + levered
        pair.anticipated_moment = (
            a.anticipated_moment + b.anticipated_moment + cross(out, a.anticipated - b.anticipated)
        )
        pair.stiffness, pair.damping = _sum(a.stiffness, b.stiffness), _sum(a.damping, b.damping)


@kernel
def part_duals(d: VehicleVariables) -> None:
    """Once each wheel's hub holds the motion of its rotor's centre."""
    for inner in d.inner:
        outer, hub = d.wheel[inner.wheel].hub, inner.hub
        out = _to_outer(inner, outer)
        passing = cross(outer.angular_velocity, out)
        hub.orientation, hub.angular_velocity, hub.spin = outer.orientation, outer.angular_velocity, outer.spin
        hub.position, hub.velocity = outer.position - out, outer.velocity - passing
        outer.position += out
        outer.velocity += passing
