"""From a vehicle of tables to the two-track FMU's data."""

from collections.abc import Sequence

import numpy as np

from fmu_components.core.component import Prepared
from fmu_components.core.constants import GRAVITY
from fmu_components.core.table import Knot, value_and_slope
from fmu_components.core.vectors import Y_AXIS, Z_AXIS, ZERO, Vec3
from fmu_components.multibody.blocks import ZERO6, ZERO_BLOCK, Mat6, Vec6
from fmu_components.multibody.bodies import Body
from fmu_components.multibody.description import Parts
from fmu_components.multibody.exposed import BodyMotion
from fmu_components.multibody.inertia import axisymmetric, described_body
from fmu_components.multibody.rotors import Rotor, RotorData
from fmu_components.multibody.scope import Scope
from fmu_components.multibody.sparse import LinearSystem
from fmu_components.reading.tabulated import Curve, Table2d, knots
from fmu_components.two_track.component import TwoTrack
from fmu_components.two_track.description import (
    ComplianceSpec,
    PerForce,
    PerMoment,
    TableVehicleSpec,
    TwoTrackAxleSpec,
    TwoTrackSideSpec,
)
from fmu_components.two_track.surface import SplineGrid, SplineSurface
from fmu_components.two_track.variables import (
    BODY,
    FIRST_CARRIER,
    AxleData,
    AxleState,
    Corner,
    CornerData,
    RackState,
    TwoTrackData,
)
from fmu_components.two_track.wheel_modes import set_modes
from fmu_components.vehicle.description import WindSpec
from fmu_components.vehicle.outline import WheelOutline
from fmu_components.vehicle.prepare import SPECTRAL_RADIUS, add_wheel, aero_of, prepare_aero, prepare_steering
from fmu_components.vehicle.variables import DamperMount, Payload

_INTERVALS = 64, 12
"""Of a surface's grid over the range of its tables, in the first argument and in the second."""
_STEEPEST = {"toe": 1.0, "camber": 3.5}
"""In rad per m of travel."""
_LONGEST_TRAVEL = 1.0
"""In m, of a wheel or a rack."""


def _grid(given: list[float], intervals: int) -> np.ndarray:
    """With two more points at each end, where the tables go on straight. Three do if nothing varies."""
    if not given:
        return np.array([-1.0, 0.0, 1.0])
    return min(given) + (max(given) - min(given)) / intervals * np.arange(-2, intervals + 3)


def _sampled(sheet: Table2d, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    tables = [knots(curve) for curve in sheet.curves] or [[]]
    rows = np.array([[value_and_slope(table, x)[0] for x in first.tolist()] for table in tables])
    if len(rows) == 1:
        return np.repeat(rows, len(second), axis=0)
    levels = np.array(sheet.levels)
    lower = np.clip(np.searchsorted(levels, second) - 1, 0, len(levels) - 2)
    share = ((second - levels[lower]) / np.diff(levels)[lower])[:, None]
    return np.asarray((1.0 - share) * rows[lower] + share * rows[lower + 1])


def _surface(sheets: Sequence[Table2d], signs: Vec6, offset: Vec6 = ZERO6, way: float = 1.0) -> SplineSurface:
    """`way` is -1 to reverse the first argument."""
    first = _grid([way * x for each in sheets for curve in each.curves if curve[1:] for x, _ in curve], _INTERVALS[0])
    second = _grid([level for each in sheets if each.levels[1:] for level in each.levels], _INTERVALS[1])
    points = np.stack([_sampled(each, way * first, second) for each in sheets], axis=-1) * signs + offset
    grids = (SplineGrid(float(each[0]), float(1.0 / (each[1] - each[0]))) for each in (first, second))
    return SplineSurface(
        first=next(grids), second=next(grids), points=[[Vec6(*p) for p in row] for row in points.tolist()]
    )


def _signs(side: float) -> Vec6:
    """From x, y, z, camber, dive and toe to a pose. They also turn the tables' loads into forces and moments."""
    return Vec6(1.0, side, 1.0, -side, 1.0, -side)


def _compliance(spec: ComplianceSpec, side: float, loaded_side: float, radius: float) -> Mat6:
    def row(each: PerForce | PerMoment) -> Vec6:
        return Vec6(*(a * b for a, b in zip(_signs(side), (each.x, each.y, 0.0, each.camber, each.dive, each.toe))))

    braking, per_torque = row(spec.braking), 1.0 / radius * (row(spec.driving) - row(spec.braking))
    lateral, overturning, aligning = (
        loaded_side * row(each) for each in (spec.lateral, spec.overturning, spec.aligning)
    )
    return Mat6(braking, lateral, ZERO6, -1.0 * overturning, per_torque, -1.0 * aligning)


def _without_tangent(curve: Curve, *, keep_value: bool = False) -> tuple[float, float, list[Knot]]:
    """The value and the slope at 0, and what they leave of the curve."""
    table = knots(curve)
    slope = 0.5 * (value_and_slope(table, -1e-9)[1] + value_and_slope(table, 1e-9)[1])
    value = 0.0 if keep_value else value_and_slope(table, 0.0)[0]
    return value, slope, [knot._replace(y=knot.y - value - slope * knot.x) for knot in table]


def _check_side(spec: TwoTrackSideSpec, axle: TwoTrackAxleSpec) -> None:
    spec.wheel.check_inertia()
    if bool(spec.steered) != bool(axle.steering):
        cause = "an axle's `steering` and its sides' `steered` tables go together"
        raise spec.error(cause, "steered") if spec.steered else axle.error(cause, "steering")
    if len(spec.spring) < 2 or _without_tangent(spec.spring)[1] < 0.0:
        raise spec.error("spring: give two rows or more, with a force that rises in jounce", "spring")
    for key, steepest in _STEEPEST.items():
        slopes = [abs(_without_tangent(curve)[1]) for curve in getattr(spec.path, key).curves]
        if slopes and min(slopes) > steepest:
            cause = f"{key}: it changes by {np.degrees(min(slopes)) / 100:.3g}° in 10 mm; a bare number is in radians"
            raise spec.path.error(cause, key)
    for owner in filter(None, (spec, spec.path, spec.steered)):
        for key, table in owner:
            sheet = Table2d([0.0], [table]) if key == "spring" else table
            if isinstance(sheet, Table2d) and sheet:
                farthest = max(map(abs, (*sheet.levels, *(x for x, _ in sheet.curves[0]))))
                if farthest > _LONGEST_TRAVEL:
                    raise owner.error(f"{key}: it goes to a travel of {farthest:g} m; a bare number is in metres", key)


class TwoTrackAssembly:
    """A vehicle of tables, with the chassis's ports and parameters."""

    def __init__(self, vehicle: TableVehicleSpec, *, by_torque: bool = False, has_friction: bool = False) -> None:
        if vehicle.body.flexible:
            raise vehicle.body.error("the body of a two-track vehicle is rigid", "flexible")
        self._vehicle, self._scope = vehicle, Scope(Parts(bodies={"body": vehicle.body}))
        self._body = described_body(self._scope, "body", vehicle.body)
        self._chassis = TwoTrack(body=[BodyMotion("body")])
        self._chassis.mechanism.bodies = [Body("ground"), self._body]
        self._data = TwoTrackData(rolling_radius=vehicle.rolling_radius, compliance_lag=vehicle.compliance_lag)
        self._data.mechanism.gravity, self._data.mechanism.spectral_radius = -GRAVITY * Z_AXIS, SPECTRAL_RADIUS
        for name, axle in vehicle.axles.items():
            self._add_axle(name, axle)
        if column := next((axle.steering for axle in vehicle.axles.values() if axle.steering), None):
            self._data.steering, self._chassis.steering = prepare_steering(
                column, column.travel, column.column_stiffness, by_torque=by_torque, has_friction=has_friction
            )
        for name, payload in vehicle.payloads.items():
            self._chassis.payload.append(Payload(name, mass=payload.mass, gyration=payload.gyration()))
            self._chassis.mechanism.bodies.append(Body())
            self._data.payloads.append(self._scope.point(payload.at, payload, "at") - self._body.position)
        self._refuse_weak_springs()
        if vehicle.seat:
            self._data.seat = self._scope.point(vehicle.seat, vehicle, "seat") - self._body.position
        self._data.head = self._data.seat + vehicle.head_height * Z_AXIS

    def _refuse_weak_springs(self) -> None:
        """The loads are those of the lever rule, which with more than four wheels is only a rough guide."""
        arms = np.array([(1.0, centre.x, centre.y) for centre in self.wheel_centres().values()])
        loads = np.linalg.lstsq(arms.T, (self._body.mass * GRAVITY, 0.0, 0.0))[0]
        sides = [side for axle in self._vehicle.axles.values() for side in axle.sides().items()]
        for (corner, side), load in zip(sides, loads):
            travel = max(side.spring[-1][0], 0.1)
            if (force := value_and_slope(knots(side.spring), travel)[0]) < (0.8 if len(sides) <= 4 else 0.3) * load:
                gives = f"gives {force:.0f} N at {1e3 * travel:.0f} mm"
                cause = f"the spring of {corner} {gives}, and must carry about {load:.0f} N"
                raise side.error(f"the vehicle cannot stand: {cause}; the table includes the preload", "spring")

    @property
    def mass(self) -> float:
        """Without the payloads."""
        return sum(body.mass for body in self._chassis.mechanism.bodies)

    @property
    def mass_centre(self) -> Vec3:
        """Of the laden vehicle, from the body's, in the design position."""
        sides, payloads = self._vehicle.sides(), self._chassis.payload
        masses = [(sides[name].wheel.mass + sides[name].carrier_mass, at) for name, at in self.wheel_centres().items()]
        masses += [(payload.mass, at) for payload, at in zip(payloads, self._data.payloads)]
        moment = sum((mass * position for mass, position in masses), ZERO)
        return 1.0 / (self.mass + sum(payload.mass for payload in payloads)) * moment

    def wheel_centres(self) -> dict[str, Vec3]:
        """From the body's mass centre, in the design position."""
        return {wheel.label: data.design for wheel, data in zip(self._chassis.wheel, self._data.corners)}

    def remove_belt(self, corner: str, mass: float, transverse: float, spin: float, wheel: WheelOutline) -> None:
        """Take off a wheel what its tire carries itself."""
        wheel.check_belt(mass, transverse, spin)
        rotor = self._data.mechanism.rotors[list(self.wheel_centres()).index(corner)]
        carrier = self._chassis.mechanism.bodies[rotor.carrier]
        carrier.mass -= mass
        carrier.inertia -= axisymmetric(Y_AXIS, spin, transverse)
        rotor.inertia -= spin

    def prepared(self, wind: WindSpec | None = None) -> Prepared:
        chassis, aero = self._chassis, aero_of(self._vehicle)
        arm = self._scope.point(aero.at, aero, "at") - self._body.position if aero.at else ZERO
        self._data.aero, chassis.aero = prepare_aero(aero, wind or WindSpec(), arm)
        for data, carrier in zip(self._data.corners, chassis.mechanism.bodies[FIRST_CARRIER:]):
            set_modes(data, carrier, self._vehicle.rolling_radius, self._body.mass / self.mass)
        rows = FIRST_CARRIER + len(chassis.wheel)
        chassis.mechanism.system = LinearSystem(blocks=[ZERO_BLOCK] * rows, rhs=[ZERO6] * rows)
        coordinates = 6 + len(chassis.wheel) + sum(len(axle.steered) for axle in chassis.axle)
        size = {
            "dof": coordinates + len(chassis.wheel),
            "states": 2 * coordinates + 12 * len(chassis.wheel),
            "modes": 0,
        }
        return Prepared(chassis, self._data, size)

    def _add_axle(self, name: str, axle: TwoTrackAxleSpec) -> None:
        for (corner, spec), side in zip(axle.sides().items(), (1.0, -1.0)):
            if corner in self._vehicle.axles or corner in self.wheel_centres():
                raise axle.error(f"the name '{corner}' is already that of a corner or an axle", "corners")
            _check_side(spec, axle)
            self._add_corner(corner, spec, side, axle)
        left, right = self._data.corners[-2:]
        if (track := left.design.y - right.design.y) < 0.01:
            raise axle.side.wheel.error("centre: give that of the left wheel, whose y is positive", "centre")
        spring_track = axle.spring_track or track
        if spring_track > 1.5 * track:
            raise axle.error(f"spring_track: the track is only {track:g} m; a bare number is in metres", "spring_track")
        left.spring_inset = right.spring_inset = 0.5 * (1.0 - spring_track / track)
        _, stiffness, rest = _without_tangent(axle.roll_moment, keep_value=True)
        data = AxleData(track=track, roll_moment=rest, rack_mass=1.0, rack_stiffness=1.0)
        if steering := axle.steering:
            if not steering.travel:
                raise steering.error("the rack's `travel` per hand-wheel angle must not be 0", "travel")
            data.on_column = not any(each.on_column for each in self._data.axles)
            data.rack_mass, data.rack_travel = steering.rack_mass, steering.travel
            data.rack_stiffness = steering.column_stiffness / steering.travel**2
            data.rack_damping = steering.damping / steering.travel**2
        self._data.axles.append(data)
        self._chassis.axle.append(
            AxleState(name, roll_stiffness=stiffness, steered=[RackState("rack")] if steering else [])
        )

    def _add_corner(self, name: str, spec: TwoTrackSideSpec, side: float, axle: TwoTrackAxleSpec) -> None:
        chassis, wheel, path, radius = self._chassis, spec.wheel, spec.path, self._vehicle.rolling_radius
        centre = Scope(Parts(), origin=Vec3(*axle.origin), mirror=side).point(wheel.centre, wheel, "centre")
        preload, rate, rest = _without_tangent(spec.spring)
        alignment = Vec6(0.0, 0.0, 0.0, -side * wheel.camber, 0.0, -side * wheel.toe)
        data = CornerData(
            side=side,
            axle=len(self._data.axles),
            carrier_reaction=0.0 if axle.drive_reaction == "body" else 1.0,
            design=centre - self._body.position,
            path=_surface((path.x, path.y, spec.damper, path.camber, path.dive, path.toe), _signs(side), alignment),
            compliance=_compliance(spec.compliance, side, side, radius),
            cross_compliance=_compliance(spec.cross_compliance, side, -side, radius),
            spring=rest,
            damping=knots(spec.damping),
            damper=len(chassis.damper) if spec.damper else -1,
        )
        if spec.steered:
            data.steered = _surface([table for _, table in spec.steered], _signs(side), way=side)
        if spec.damper:
            chassis.damper.append(DamperMount(name))
        self._data.corners.append(data)
        chassis.corner.append(Corner(name, wheel_rate=rate, preload=preload))
        add_wheel(chassis, name, wheel, side)
        carrier, inertia = (
            len(chassis.mechanism.bodies),
            axisymmetric(Y_AXIS, wheel.spin_inertia, wheel.transverse_inertia),
        )
        chassis.mechanism.bodies.append(Body(mass=wheel.mass + spec.carrier_mass, inertia=inertia))
        chassis.mechanism.rotors.append(Rotor())
        reaction = BODY if axle.drive_reaction == "body" else carrier
        self._data.mechanism.rotors.append(
            RotorData(carrier=carrier, reaction=reaction, axis=Y_AXIS, inertia=wheel.spin_inertia)
        )
