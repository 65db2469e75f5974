"""From described wheels, steering and aerodynamics to their data and variables."""

import math

from fmu_components.core.table import Knot
from fmu_components.core.vectors import Vec3
from fmu_components.reading.tabulated import Curve, knots
from fmu_components.vehicle.aerodynamics import Aero, AeroData
from fmu_components.vehicle.description import AeroSpec, ColumnSpec, WindSpec
from fmu_components.vehicle.outline import UnitOutline, WheelOutline
from fmu_components.vehicle.steering import HandWheel, Steering, SteeringData
from fmu_components.vehicle.variables import InnerTire, VehicleVariables, Wheel

SPECTRAL_RADIUS = 0.6
_EVEN, _ODD = ("drag", "lift", "pitch"), ("side", "roll", "yaw")


def add_wheel(chassis: VehicleVariables, corner: str, spec: WheelOutline, side: float) -> None:
    """`side` is 1 on the left and -1 on the right."""
    chassis.wheel.append(Wheel(corner, inner=len(chassis.inner) if spec.dual else -1))
    if spec.dual:
        chassis.inner.append(InnerTire(corner, wheel=len(chassis.wheel) - 1, offset=0.5 * side * spec.dual))


def _sphere(drag_area: float) -> AeroSpec:
    """A body whose only load is a drag along the air's motion, the same from every side."""
    angles = [math.radians(degrees) for degrees in range(0, 181, 5)]
    drag, side = (Curve((angle, shape(angle)) for angle in angles) for shape in (math.cos, math.sin))
    return AeroSpec.model_construct(area=drag_area, drag=drag, side=side)


def aero_of(vehicle: UnitOutline) -> AeroSpec:
    if vehicle.aerodynamics and vehicle.drag_area:
        raise vehicle.error("give `drag_area` or `aerodynamics`; `none` takes back an inherited one", "drag_area")
    return vehicle.aerodynamics or _sphere(vehicle.drag_area)


def _all_round(spec: AeroSpec, key: str) -> list[Knot]:
    """Past its last row a table leads to a drag of 0 from the side, and to the reversed drag alone from behind."""
    curve: Curve = getattr(spec, key)
    if not curve:
        return []
    if max(abs(angle) for angle, _ in curve) > math.pi + 1e-6:
        raise spec.error(f"{key}: slip angles go up to 180°; a bare number is in radians", key)
    rows, sign = list(curve), -1.0 if key in _ODD else 1.0
    if rows[0][0] >= 0.0:
        if key in _ODD and rows[0][0] == 0.0 and rows[0][1]:
            raise spec.error(f"{key}: a table that starts at 0° is mirrored, so it must be 0 there", key)
        rows = [*((-angle, sign * value) for angle, value in reversed(rows) if angle), *rows]
    inner, ahead = knots(curve.like(rows)), min(rows, key=lambda row: abs(row[0]))[1]

    def beyond(last: Knot, way: float) -> list[Knot]:
        outer = (
            Knot(way * 0.5 * math.pi, 0.0 if key == "drag" else last.y),
            Knot(way * math.pi, -ahead * (key == "drag")),
        )
        return [knot for knot in outer if way * (knot.x - last.x) > 1e-6]

    return [*reversed(beyond(inner[0], -1.0)), *inner, *beyond(inner[-1], 1.0)]


def prepare_aero(spec: AeroSpec, wind: WindSpec, arm: Vec3) -> tuple[AeroData, Aero]:
    """`arm` leads from the body's mass centre to the point of the coefficients."""
    data = AeroData(length=spec.length, arm=arm, wind_speed=knots(wind.speed), wind_heading=knots(wind.heading))
    for key in (*_EVEN, *_ODD):
        setattr(data, key, _all_round(spec, key))
    return data, Aero(area=spec.area)


def prepare_steering(
    spec: ColumnSpec, travel: float, stiffness: float, *, by_torque: bool, has_friction: bool
) -> tuple[SteeringData, Steering]:
    """`travel` is the rack's, and `stiffness` the column's. The chassis itself puts the `damping` on its rack."""
    for curve in spec.assist.curves:
        if curve[0] != (0.0, 0.0):
            raise spec.error("assist: the first row must be a torque of 0, with no assist", "assist")
    data = SteeringData(
        travel=travel,
        lock=spec.lock,
        assist=spec.assist.map(),
        inertia=spec.hand_wheel_inertia,
        damping=spec.hand_wheel_damping,
    )
    free = [HandWheel()] if by_torque else []
    return data, Steering(column_stiffness=stiffness, friction=spec.friction if has_friction else 0.0, free=free)
