"""From a vehicle file to the chassis FMU's data."""

from fmu_components.chassis.air_springs import AirSpring, BellowsData, CircuitData, gas_for
from fmu_components.chassis.component import Chassis
from fmu_components.chassis.fittings import add_guide, add_hitch, add_payload
from fmu_components.chassis.racks import lead_by_spring, put_on_column, rack_of
from fmu_components.chassis.scopes import PlacedAxle, PlacedUnit, placed_units
from fmu_components.chassis.units import TowedUnit, UnitData
from fmu_components.chassis.variables import (
    Attachment,
    AttachmentData,
    Bar,
    ChassisData,
    WheelData,
)
from fmu_components.chassis.vehicle import AirSpringSpec, SideSpec, SteeringSpec, UnitSpec, VehicleSpec, prefixed
from fmu_components.core.component import Prepared
from fmu_components.core.constants import GRAVITY
from fmu_components.core.vectors import IDENTITY, UNROTATED, X_AXIS, Y_AXIS, Z_AXIS, ZERO, Vec3, rotation, turned
from fmu_components.multibody.bodies import Body
from fmu_components.multibody.builder import CONSTRAINED, Builder
from fmu_components.multibody.description import BushingSpec, JointSpec, LineSpec
from fmu_components.multibody.inertia import axisymmetric
from fmu_components.multibody.rotors import Rotor, RotorData
from fmu_components.multibody.scope import Scope
from fmu_components.multibody.structures import Structure, structure_of
from fmu_components.reading.options import option
from fmu_components.structure.description import FlexibleSpec
from fmu_components.vehicle.aerodynamics import Aero, AeroData
from fmu_components.vehicle.description import WindSpec
from fmu_components.vehicle.options import SWITCHES, ChassisOptions
from fmu_components.vehicle.outline import WheelOutline
from fmu_components.vehicle.prepare import SPECTRAL_RADIUS, add_wheel, aero_of, prepare_aero, prepare_steering
from fmu_components.vehicle.variables import DamperMount, Payload

_JOINT_STIFFNESS = 1e6
"""In N/m for each kg of the vehicle, so that its whole weight opens an ideal joint by 0.01 mm."""
_JOINT_ANGULAR_STIFFNESS = 1e5
"""In N.m/rad for each kg."""
_JOINT_DAMPING_TIME = 2e-4
_CLAMP = BushingSpec.model_construct(stiffness=(1e14,) * 3, angular_stiffness=(1e14,) * 3)


def _ideal_joint(vehicle: VehicleSpec, bodies: list[Body]) -> BushingSpec:
    """The rates in the directions that a joint constrains. `bodies` are still without wheels and payloads."""
    mass = sum(body.mass for body in bodies)
    mass += sum(side.wheel.mass for side in vehicle.sides().values())
    mass += sum(payload.mass for payload in vehicle.all_payloads().values())
    return BushingSpec.model_construct(
        stiffness=(vehicle.joint_stiffness or _JOINT_STIFFNESS * mass,) * 3,
        angular_stiffness=(vehicle.joint_angular_stiffness or _JOINT_ANGULAR_STIFFNESS * mass,) * 3,
        damping_time=_JOINT_DAMPING_TIME,
    )


def _require_body_first(scope: Scope) -> None:
    """Only the first of an element's bodies can yield, so an element on the car body must name that first."""
    parts = scope.parts
    for spec in (
        *parts.joints.values(),
        *parts.distances.values(),
        *parts.springs.values(),
        *((parts.damper, parts.air_spring) if isinstance(parts, SideSpec) else ()),
    ):
        if (
            isinstance(spec, JointSpec | LineSpec)
            and scope.full_name("bodies", spec.bodies[1], spec, "bodies") == "body"
        ):
            raise spec.error("name 'body' first in `bodies`", "bodies")


def _mass_centre(masses: list[tuple[float, Vec3]]) -> Vec3:
    moment = sum((mass * position for mass, position in masses), ZERO)
    return 1.0 / sum(mass for mass, _ in masses) * moment


class ChassisAssembly:
    """A vehicle as a mechanism, with the chassis's ports and parameters."""

    def __init__(
        self, vehicle: VehicleSpec, options: ChassisOptions | None = None, body: FlexibleSpec | None = None
    ) -> None:
        """`body` is the car body's structure if the chassis is to solve its modes."""
        options, described = options or ChassisOptions(), vehicle.bodies.get("body")
        if described and (body or described.centre):
            bodies = vehicle.bodies | {"body": described.model_copy(update={"flexible": body})}
            vehicle = vehicle.model_copy(update={"bodies": bodies})
        self._builder = builder = Builder(-GRAVITY * Z_AXIS, SPECTRAL_RADIUS, options.switched_off())
        self._units, self._options, self._chassis = placed_units(vehicle), options, Chassis()
        scopes = [scope for unit in self._units.values() for scope in unit.scopes()]
        builder.add_bodies(scopes, lambda name: bool(body) if name == "body" else options.parts == "flexible")
        builder.constraint = _ideal_joint(vehicle, builder.state.bodies)
        builder.add_connections(scopes)
        self._root = root = scopes[0]
        self._data = ChassisData(body=builder.bodies["body"], rolling_radius=vehicle.rolling_radius)
        self._circuits: dict[tuple[str, str], CircuitData] = {}
        for scope in scopes:
            _require_body_first(scope)
        for unit in self._units.values():
            self._add_unit(unit)
        self._refuse_loose_bodies(vehicle)
        self.attachment_points = self._find_attachments()
        """Where something is joined to the body, by name."""
        for owner, unit in self._units.items():
            for name, payload in unit.spec.payloads.items():
                label = prefixed(owner, name)
                self._data.payloads.append(add_payload(builder, unit.scope, label, payload))
                self._chassis.payload.append(Payload(label, mass=payload.mass, gyration=payload.gyration()))
        if options.steering_input == "torque" and not self._data.racks:
            raise options.error("no axle of the vehicle has `steering`", "steering_input")
        seat = root.point(vehicle.seat, vehicle, "seat") if vehicle.seat else None
        self._data.seat_body = carrier = builder.body_index(root, vehicle.seat_body, vehicle, "seat_body")
        self.seat = seat if carrier == self._data.body else None
        """If it is on the body."""
        self._seat_probe = f"{list(builder.bodies)[carrier]}.seat" if seat else ""
        if seat:
            self._data.seat = seat - builder.state.bodies[carrier].position
            if builder.flexible_builder.is_flexible(carrier):
                builder.flexible_builder.watch(carrier, "seat", seat, vehicle, "seat")
        self._data.head = self._data.seat + vehicle.head_height * Z_AXIS

    def body_structure(self, spec: FlexibleSpec) -> Structure:
        return structure_of(self._root, "body", self._root.parts.bodies["body"], spec)

    @property
    def _body(self) -> Body:
        return self._builder.state.bodies[self._data.body]

    @property
    def body_centre(self) -> Vec3:
        """The body's mass centre in the design position."""
        return self._body.position

    @property
    def mass(self) -> float:
        """Without the payloads."""
        return sum(body.mass for body in self._builder.state.bodies)

    @property
    def mass_centre(self) -> Vec3:
        """Of the laden vehicle, from the body's, in the design position."""
        bodies = self._builder.state.bodies
        masses = [(body.mass, body.position) for body in bodies]
        masses += [(each.mass, bodies[at].position) for each, at in zip(self._chassis.payload, self._data.payloads)]
        return _mass_centre(masses) - self._body.position

    def towed_mass_centres(self) -> list[Vec3]:
        """Of each towed unit's body with its payloads, from the lead's body, in the design position."""
        bodies, centres = self._builder.state.bodies, []
        for owner, unit in zip(list(self._units)[1:], self._data.units):
            own = {prefixed(owner, name) for name in self._units[owner].spec.payloads}
            payloads = zip(self._chassis.payload, self._data.payloads)
            masses = [(each.mass, bodies[at].position) for each, at in payloads if each.label in own]
            masses.append((bodies[unit.body].mass, bodies[unit.body].position))
            centres.append(_mass_centre(masses) - self._body.position)
        return centres

    @property
    def rack_travel(self) -> float:
        """Of the rack on the column, per angle of the pinion. 0 if nothing is steered."""
        return self._data.steering.travel

    def wheel_centres(self) -> dict[str, Vec3]:
        """From the body's mass centre, in the design position."""
        bodies = self._builder.state.bodies
        return {
            wheel.label: data.design + (bodies[data.frame].position - self._body.position)
            for wheel, data in zip(self._chassis.wheel, self._data.wheels)
        }

    def hold_body(self, vehicle: VehicleSpec) -> None:
        """Clamp the body to the ground, as on a suspension rig. The start is then the balance of the ports' loads.

        So is every frame that carries an axle, and a dual wheel has only the port at its middle.
        """
        if vehicle.units:
            unhitching = option("overrides", "vehicle.units", "none")
            raise vehicle.error(f"the rig takes one unit; {unhitching} unhitches the rest", "units")
        for number, frame in enumerate(sorted({self._data.body, *(wheel.frame for wheel in self._data.wheels)})):
            at = self._builder.state.bodies[frame].position
            ends = self._builder.ends(0, frame, at, at)
            self._builder.add_joint(f"rig.clamp{number}", ends, IDENTITY, CONSTRAINED["bushing"], _CLAMP, vehicle)
        self._data.held, self._chassis.inner = True, []
        for wheel in self._chassis.wheel:
            wheel.inner = -1

    def prepared(self, *, flexible: bool, wind: WindSpec | None = None) -> Prepared:
        """`flexible` gives the chassis a port at each attachment point."""
        builder, data = self._builder, self._data
        for name in self.attachment_points if flexible else ():
            is_line = name not in builder.joints
            index = builder.lines[name] if is_line else builder.joints[name]
            (builder.data.lines[index] if is_line else builder.data.joints[index]).ends.is_compliant = True
            self._chassis.attachment.append(Attachment(name))
            data.attachments.append(AttachmentData(is_line=is_line, element=index))
        if any(builder.data.joints[guide.joint].ends.is_compliant for guide in builder.data.guides):
            cause = "an axle's `guide` cannot act on the body FMU; set components.body.model to in_chassis or rigid"
            raise self._root.parts.error(cause, "axles")
        lead, *towed = (self._aero(unit, wind or WindSpec()) for unit in self._units.values())
        data.aero, self._chassis.aero = lead
        for unit_data, unit, aero in zip(data.units, self._chassis.unit, towed):
            unit_data.aero, unit.aero = aero
        data.seat_is_compliant = flexible and self.seat is not None
        self._chassis.body, self._chassis.spring = builder.motions(), builder.springs
        data.mechanism, self._chassis.mechanism = builder.finish([unit.hitch for unit in data.units])
        data.readings, self._chassis.probe, self._chassis.mode = builder.flexible_builder.readings()
        if self._seat_probe in builder.flexible_builder.probes:
            data.seat_probe = list(builder.flexible_builder.probes).index(self._seat_probe)
        size = builder.size(len(data.wheels) - 6 * len(data.payloads))
        notes = tuple(
            f"`{SWITCHES[key]}` has no effect, since no part of the vehicle has `{key}`"
            for key in builder.stateful.absent()
        )
        return Prepared(self._chassis, data, size, (*builder.notes(), *notes), builder.failures())

    def _aero(self, unit: PlacedUnit, wind: WindSpec) -> tuple[AeroData, Aero]:
        spec, body = aero_of(unit.spec), self._builder.state.bodies[self._builder.bodies[unit.scope.qualified("body")]]
        return prepare_aero(spec, wind, unit.scope.point(spec.at, spec, "at") - body.position if spec.at else ZERO)

    def _refuse_loose_bodies(self, vehicle: VehicleSpec) -> None:
        pairs = [{joint.ends.bodies.a, joint.ends.bodies.b} for joint in self._builder.data.joints]
        pairs += map(set, self._builder.flexible_builder.frames_and_nodes())
        reached = {self._data.body}
        while joined := set().union(*(pair - reached for pair in pairs if pair & reached)):
            reached |= joined
        if loose := [name for name, index in self._builder.bodies.items() if index and index not in reached]:
            raise vehicle.error(f"no chain of joints holds '{loose[0]}' to the body")

    def _add_unit(self, unit: PlacedUnit) -> None:
        if isinstance(unit.spec, UnitSpec):
            assert unit.towed_by is not None
            hitch = add_hitch(self._builder, self._units[unit.towed_by], unit.scope, unit.spec)
            body, towed_by = self._builder.bodies[unit.scope.qualified("body")], list(self._units).index(unit.towed_by)
            self._data.units.append(UnitData(body=body, hitch=hitch, towed_by=towed_by - 1))
            self._chassis.unit.append(TowedUnit(unit.scope.label))
        for axle in unit.axles:
            self._add_axle(unit.scope.label, axle)

    def _add_axle(self, owner: str, placed: PlacedAxle) -> None:
        builder, (axle, scope, sides) = self._builder, placed
        bar = add_guide(builder, placed, axle.guide) if axle.guide else None
        if axle.steering:
            self._add_steering(scope, axle.steering)
        if axle.bar:
            bar = builder.joints[scope.full_name("joints", axle.bar, axle, "bar")]
        if bar is not None:
            self._data.bars.append(bar)
            self._chassis.bar.append(Bar(scope.label, rate=builder.state.joints[bar].angular_stiffness.z))
        for side, parts in zip(sides, axle.sides().values()):
            self._add_wheel(side, parts, builder.body_index(scope, axle.drive_reaction, axle, "drive_reaction"))
            if parts.damper:
                self._data.dampers.append(builder.add_line(side, "damper", parts.damper))
                self._chassis.damper.append(DamperMount(side.label))
            if parts.air_spring:
                self._add_air_spring(owner, side, parts.air_spring)

    def _add_air_spring(self, owner: str, scope: Scope, spec: AirSpringSpec) -> None:
        key = (owner, spec.circuit.lower()) if spec.circuit else ("corner.", scope.label)
        circuit = self._circuits.setdefault(key, CircuitData(sharing_time=spec.sharing_time))
        if circuit.sharing_time != spec.sharing_time:
            raise spec.error(f"the springs of the circuit '{spec.circuit}' differ in `sharing_time`", "sharing_time")
        bellows = BellowsData(
            spring=len(self._chassis.air_spring), line=self._builder.add_line(scope, "air_spring", spec)
        )
        bellows.area, bellows.height, bellows.exponent = spec.area, spec.height, spec.exponent
        circuit.bellows.append(bellows)
        self._data.circuits = list(self._circuits.values())
        self._chassis.air_spring.append(AirSpring(scope.label, gas=gas_for(bellows, spec.rig_pressure, 0.0)))

    def _add_steering(self, scope: Scope, spec: SteeringSpec) -> None:
        rack = rack_of(self._builder, scope, spec)
        if self._data.racks:
            lead_by_spring(self._builder, rack)
        else:
            self._data.steering, self._chassis.steering = prepare_steering(
                spec,
                rack.travel,
                put_on_column(self._builder, rack, spec),
                by_torque=self._options.steering_input == "torque",
                has_friction=self._options.joint_friction == "dynamic",
            )
        self._data.racks.append(rack)

    def remove_belt(self, corner: str, mass: float, transverse: float, spin: float, wheel: WheelOutline) -> None:
        """Take off a wheel what its tire carries itself."""
        wheel.check_belt(mass, transverse, spin)
        rotor = self._builder.data.rotors[[each.label for each in self._chassis.wheel].index(corner)]
        centre = self._builder.state.bodies[rotor.carrier].position + rotor.hub
        inertia = axisymmetric(rotor.axis, -spin, -transverse)
        self._builder.merge_into(rotor.carrier, Body(mass=-mass, position=centre, inertia=inertia))
        rotor.inertia -= spin

    def _add_wheel(self, scope: Scope, side: SideSpec, reaction: int) -> None:
        spec, builder = side.wheel, self._builder
        centre = scope.point(spec.centre, spec, "centre")
        carrier = builder.flexible_builder.holder(
            builder.body_index(scope, spec.carrier, spec, "carrier"), centre, spec
        )
        spec.check_inertia()
        cambered = turned(UNROTATED, -scope.mirror * spec.camber * X_AXIS)
        orientation = turned(cambered, -scope.mirror * spec.toe * Z_AXIS)
        axis = rotation(orientation) @ Y_AXIS
        inertia = axisymmetric(axis, spec.spin_inertia, spec.transverse_inertia)
        builder.merge_into(carrier, Body(mass=spec.mass, position=centre, inertia=inertia))
        hub = centre - builder.state.bodies[carrier].position
        builder.data.rotors.append(
            RotorData(carrier=carrier, reaction=reaction, hub=hub, axis=axis, inertia=spec.spin_inertia)
        )
        builder.state.rotors.append(Rotor())
        add_wheel(self._chassis, scope.label, spec, scope.mirror)
        frame = builder.body_index(scope, "body", spec, "carrier")
        design = centre - builder.state.bodies[frame].position
        self._data.wheels.append(WheelData(orientation=orientation, frame=frame, design=design, side=scope.mirror))

    def _find_attachments(self) -> dict[str, Vec3]:
        points = {}
        for name, ends in zip([*self._builder.joints, *self._builder.lines], self._builder.all_ends()):
            if ends.bodies.a == self._data.body:
                points[name] = self._body.position + ends.arm_a
        return points
