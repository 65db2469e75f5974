"""A multibody vehicle as a vehicle of tables, measured on the kinematics and compliance rig and cached."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from fmu_components.chassis.component import Chassis
from fmu_components.chassis.prepare import ChassisAssembly
from fmu_components.chassis.racks import rack_rates
from fmu_components.chassis.variables import ChassisData
from fmu_components.chassis.vehicle import AxleSpec, VehicleSpec
from fmu_components.core.cache import cached, digest, source_digest
from fmu_components.core.layout import pack
from fmu_components.core.table import value_and_slope
from fmu_components.core.vectors import Y_AXIS, cross, dot, norm
from fmu_components.multibody.description import LineSpec
from fmu_components.multibody.inertia import axisymmetric
from fmu_components.multibody.installing import damping_curve_of
from fmu_components.multibody.scope import Scope
from fmu_components.reading.schema import Point
from fmu_components.reading.tabulated import knots
from fmu_components.structure.arrays import mass_properties
from fmu_components.vehicle.options import ChassisOptions
from fmu_components.vehicle.outline import AxleOutline, VehicleOutline, WheelOutline
from fmu_components.vehicle.prepare import aero_of
from orchestrator.suspension.axle_tables import AxleSweeps, Tables
from orchestrator.suspension.rig import Pad, Rig, RigError, open_rig

_NUDGE = 0.002
_SOURCES = [Path(__file__).with_name(name) for name in ("derived.py", "axle_tables.py", "rig.py")]


def rounded(value: Any) -> Any:
    """As plain data, to six digits."""
    if isinstance(value, dict):
        return {key: rounded(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [rounded(item) for item in value]
    return float(f"{round(value, 12):.6g}") + 0.0 if isinstance(value, float) else value


def _alike(left: Any, right: Any) -> bool:
    """Up to the rig's own noise."""
    if isinstance(left, dict):
        return left.keys() == right.keys() and all(_alike(left[key], right[key]) for key in left)
    if isinstance(left, str) or np.shape(left) != np.shape(right):
        return bool(left == right)
    return bool(np.allclose(left, right, rtol=0.0, atol=1e-3 * np.abs(left).max(initial=0.0) + 1e-10))


class _Derivation:
    def __init__(self, vehicle: VehicleSpec, rig: Rig, chassis: Chassis, data: ChassisData) -> None:
        """`chassis` and `data` are those of the vehicle with rigid parts."""
        self._vehicle, self._rig, self._data = vehicle, rig, data
        self._column, self._mechanism = chassis.steering.column_stiffness, chassis.mechanism
        self._bodies = dict(zip((motion.label for motion in chassis.body), chassis.mechanism.bodies[1:]))
        self._shares = {corner: self._moving_shares(corner) for corner in vehicle.corners()}
        self.unsprung = {
            corner: max(sum(body.mass * shares[name] for name, body in self._bodies.items()), side.wheel.mass)
            for (corner, shares), side in zip(self._shares.items(), vehicle.sides().values())
        }

    def _moving_shares(self, corner: str) -> dict[str, float]:
        """How far each body rises with this wheel."""
        heights = []
        for rise in (_NUDGE, -_NUDGE):
            self._rig.pose({corner: Pad(rise)})
            heights.append(np.array([self._rig.height_of(name) for name in self._bodies]))
        return dict(zip(self._bodies, (heights[0] - heights[1]) / (2.0 * _NUDGE)))

    def body(self) -> Tables:
        """What the unsprung masses leave of the whole vehicle's mass, mass centre and inertia."""
        parts = [(body.mass, np.array(body.position), np.array(body.inertia)) for body in self._bodies.values()]
        for corner, side in self._vehicle.sides().items():
            own = axisymmetric(Y_AXIS, side.wheel.spin_inertia, side.wheel.transverse_inertia)
            parts.append((-self.unsprung[corner], np.array(self._rig.design[corner]), -np.array(own)))
        masses, places, inertias = map(np.array, zip(*parts))
        mass, centre, of_points = mass_properties(places, masses)
        inertia = of_points + inertias.sum(axis=0)
        products = -inertia[(0, 0, 1), (1, 2, 2)]
        return {"mass": mass, "centre": centre.round(5), "inertia": np.diag(inertia), "products": products.round(2)}

    def _steering(self, axle: AxleSpec) -> Tables:
        """What the rack's joint and body add to the vehicle file's `steering`."""
        steered = [each for each in self._vehicle.axles.values() if each.steering]
        rack = self._data.racks[number := next(n for n, each in enumerate(steered) if each is axle)]
        joint, rates = self._data.mechanism.joints[rack.joint], rack_rates(self._data.mechanism, self._mechanism, rack)
        body = self._mechanism.bodies[joint.ends.bodies.b]
        mass = body.mass
        if rack.radius:
            axis = joint.axes.z
            inertia = dot(axis, body.inertia @ axis) + body.mass * norm(cross(axis, joint.ends.arm_b)) ** 2
            mass = inertia / rack.radius**2
        return {
            "travel": rack.travel,
            "column_stiffness": rates.stiffness * rack.travel**2 if number else self._column,
            "damping": rates.damping * rack.travel**2,
            "rack_mass": mass,
        }

    def axle(self, axle: AxleSpec, reaction: int) -> Tables:
        """`reaction` is the index of the body that takes that of the drive torque."""
        sweeps, unsprung = AxleSweeps(self._rig, axle), np.array([self.unsprung[corner] for corner in axle.corners])
        (springs, in_roll), sides = sweeps.forces(unsprung), list[Tables]()
        for (corner, spec), mirror, spring, path, compliance in zip(
            axle.sides().items(), (1.0, -1.0), springs, sweeps.paths(), sweeps.compliances()
        ):
            centre = (np.array(self._rig.design[corner]) - axle.origin) * (1.0, mirror, 1.0)
            wheel = spec.wheel.model_dump(include=set(WheelOutline.model_fields), exclude_none=True)
            wheel["centre"] = centre
            damper = path.pop("damper")
            side = {"wheel": wheel, "carrier_mass": self.unsprung[corner] - spec.wheel.mass, "spring": spring}
            sides.append(side | {"damper": damper if spec.damper else [], "path": path} | compliance)
        name = list(self._bodies)[reaction - 1]
        moves = sum(self._shares[corner][name] for corner in axle.corners) > 0.5
        tables: Tables = {"drive_reaction": "axle" if moves else "body"} | in_roll
        if axle.steering and (column := self._rig.steering):
            tables["steering"] = self._steering(axle)
            lock = column.lock * abs(self._rig.rack_travel)
            rack_per_own = self._rig.rack_travel / tables["steering"]["travel"]
            for side, steered in zip(sides, sweeps.steered(lock, rack_per_own)):
                side["steered"] = steered
        return tables | {"side": sides[0], "right": sides[1]}


def _spring_damping(vehicle: VehicleSpec, options: ChassisOptions) -> dict[str, list[list[float]]]:
    """By corner, that of the side's `springs` at design height. The rig reads each one's stroke as a damper's."""
    found: dict[str, list[tuple[float, Any]]] = {corner: [] for corner in vehicle.corners()}
    damped = (
        name
        for side in vehicle.sides().values()
        for name, spring in side.springs.items()
        if spring.damping or damping_curve_of(spring)
    )
    for name in dict.fromkeys(damped):
        axles = {}
        for label, axle in vehicle.axles.items():
            lines = (side.springs.get(name) for side in axle.sides().values())
            left, right = (
                side.model_copy(
                    update={"damper": line and LineSpec.model_construct(bodies=line.bodies, points=line.points)}
                )
                for side, line in zip(axle.sides().values(), lines)
            )
            axles[label] = axle.model_copy(update={"left": left, "right": right})
        with open_rig(vehicle.model_copy(update={"axles": axles}), options.parts) as rig:
            high, low = (rig.pose(dict.fromkeys(found, Pad(rise))).wheels for rise in (_NUDGE, -_NUDGE))
        for corner, side in vehicle.sides().items():
            if abs(ratio := (high[corner].stroke - low[corner].stroke) / (2.0 * _NUDGE)) > 0.01:
                spring = side.springs[name]
                found[corner].append((ratio, spring.model_copy(update={"damping_curve": damping_curve_of(spring)})))

    def force(springs: list[tuple[float, Any]], speed: float) -> float:
        return sum(
            r * (s.damping * r * speed + value_and_slope(knots(s.damping_curve), r * speed)[0]) for r, s in springs
        )

    tables = {}
    for corner, springs in found.items():
        speeds = {-1.0, 0.0, 1.0, *(round(rate / ratio, 4) for ratio, s in springs for rate, _ in s.damping_curve)}
        tables[corner] = [[speed, force(springs, speed)] for speed in sorted(speeds)] if springs else []
    return tables


def _measured(vehicle: VehicleSpec, options: ChassisOptions, announce: Callable[[str], None]) -> Tables:
    announce("Deriving the two-track tables on the rig. Later runs use the cache.")
    rigid = ChassisAssembly(vehicle, ChassisOptions(parts="rigid")).prepared(flexible=False)
    assert isinstance(rigid.component, Chassis)
    assert isinstance(rigid.data, ChassisData)
    with open_rig(vehicle, options.parts, announce=announce) as rig:
        derivation, rotors = _Derivation(vehicle, rig, rigid.component, rigid.data), rigid.data.mechanism.rotors[::2]
        axles = {
            name: derivation.axle(axle, rotor.reaction) for (name, axle), rotor in zip(vehicle.axles.items(), rotors)
        }
    damping = _spring_damping(vehicle, options)
    for tables, axle in zip(axles.values(), vehicle.axles.values()):
        tables["side"]["damping"], tables["right"]["damping"] = (damping[corner] for corner in axle.corners)
        left, right = tables["side"], tables.pop("right")
        if differences := {key: own for key, own in right.items() if not _alike(left[key], own)}:
            tables["right"] = differences
    return {"body": derivation.body(), "axles": axles}


def _portable(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _portable(item) for key, item in value.items() if item is not None}
    return str(value.resolve()) if isinstance(value, Path) else value


def derived_tables(
    vehicle: VehicleSpec, options: ChassisOptions, announce: Callable[[str], None], note: Callable[[str], None]
) -> Tables:
    """The content of a vehicle file with `model: two_track`. `note` gets the notes on the vehicle's parts."""
    if vehicle.units:
        raise vehicle.error("the two-track chassis has one unit, so it can tow none", "units")
    for side in (side for side in vehicle.sides().values() if side.air_spring):
        raise side.error("the two-track chassis has no air springs", "air_spring")
    assembly = ChassisAssembly(vehicle, ChassisOptions(parts=options.parts))
    prepared = assembly.prepared(flexible=False)
    for each in prepared.notes:
        note(each)
    key = digest(source_digest(*_SOURCES), *(bytes(pack(each)) for each in (prepared.component, prepared.data)))

    def measure(path: Path) -> None:
        path.write_text(json.dumps(rounded(_measured(vehicle, options, announce))), encoding="ascii")

    try:
        path = cached(f"tables/{key}.json", measure)
    except RigError as error:
        raise vehicle.error(f"the two-track tables cannot be derived, since on the rig {error}") from error
    measured, scope = json.loads(path.read_text(encoding="ascii")), Scope(vehicle)

    def place(point: Point | None) -> list[float]:
        return list(scope.point(point, vehicle, "points") if point else assembly.body_centre)

    outline = vehicle.model_dump(include=set(VehicleOutline.model_fields) - {"parameters"})
    document: Tables = {"model": "two_track"} | outline
    if vehicle.aerodynamics or vehicle.drag_area:
        aero = document["aerodynamics"] = aero_of(vehicle).model_dump()
        document["drag_area"], aero["at"] = 0.0, place(aero["at"])
    document["seat"] = vehicle.seat and place(vehicle.seat)
    for payload in document["payloads"].values():
        payload["at"], payload["body"] = place(payload["at"]), None
    for name, axle in vehicle.axles.items():
        tables = measured["axles"][name]
        if axle.steering:
            tables["steering"] = axle.steering.model_dump(exclude={"joint", "travel"}) | tables["steering"]
        axle_outline = axle.model_dump(include=set(AxleOutline.model_fields) - {"side", "left", "right"})
        measured["axles"][name] = axle_outline | tables
    return dict(_portable(document | measured))
