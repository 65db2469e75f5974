"""From a vehicle file to the chassis FMU's data."""

from fmu_components.chassis.component import Chassis
from fmu_components.chassis.details import SWITCHES, Details
from fmu_components.chassis.variables import (
    Attachment,
    AttachmentData,
    Bar,
    ChassisData,
    Rack,
    WheelData,
)
from fmu_components.chassis.vehicle import AxleSpec, SideSpec, SteeringSpec, VehicleSpec
from fmu_components.core.component import Prepared
from fmu_components.core.units import GRAVITY
from fmu_components.core.vectors import IDENTITY, UNROTATED, X_AXIS, Y_AXIS, Z_AXIS, Vec3, rotation, turned
from fmu_components.multibody.bodies import Body
from fmu_components.multibody.builder import CONSTRAINED, Builder
from fmu_components.multibody.connections import JointData
from fmu_components.multibody.description import BushingSpec, JointSpec, LineSpec
from fmu_components.multibody.inertia import axisymmetric
from fmu_components.multibody.rotors import Rotor, RotorData
from fmu_components.multibody.scope import Scope
from fmu_components.multibody.structures import Structure, structure_of
from fmu_components.structure.description import FlexibleSpec
from fmu_components.vehicle.description import WindSpec
from fmu_components.vehicle.outline import WheelOutline
from fmu_components.vehicle.prepare import SPECTRAL_RADIUS, aero_of, prepare_aero, prepare_steering
from fmu_components.vehicle.variables import DamperMount, Payload, Wheel

_CONSTRAINT = BushingSpec.model_construct(stiffness=(1e8,) * 3, angular_stiffness=(1e6,) * 3, damping_time=2e-4)
_CLAMP = BushingSpec.model_construct(stiffness=(1e14,) * 3, angular_stiffness=(1e14,) * 3)


def _scopes(vehicle: VehicleSpec) -> list[Scope]:
    """The vehicle, then each axle followed by its two sides."""
    scopes = [root := Scope(vehicle)]
    for name, axle in vehicle.axles.items():
        scopes.append(centre := Scope(axle, name, root, Vec3(*axle.origin)))
        for side, corner, mirror in zip(("left", "right"), axle.corners, (1.0, -1.0)):
            if corner in vehicle.axles or any(scope.label == corner for scope in scopes):
                raise axle.error(f"the name '{corner}' is already that of a corner or an axle", "corners")
            centre.children[side] = Scope(axle.sides()[corner], corner, centre, centre.origin, mirror)
            scopes.append(centre.children[side])
    return scopes


def _require_body_first(scope: Scope) -> None:
    """Only the first of an element's bodies can yield, so an element on the car body must name that first."""
    parts = scope.parts
    for spec in (
        *parts.joints.values(),
        *parts.distances.values(),
        *parts.springs.values(),
        parts.damper if isinstance(parts, SideSpec) else None,
    ):
        if (
            isinstance(spec, JointSpec | LineSpec)
            and scope.full_name("bodies", spec.bodies[1], spec, "bodies") == "body"
        ):
            raise spec.error("name 'body' first in `bodies`", "bodies")


class Assembly:
    """A vehicle as a mechanism, with the chassis's ports and parameters."""

    def __init__(self, vehicle: VehicleSpec, details: Details | None = None, body: FlexibleSpec | None = None) -> None:
        """`body` is the car body's structure if the chassis is to solve its modes."""
        if "body" not in vehicle.bodies:
            raise vehicle.error("a vehicle needs a body named 'body'", "bodies")
        details, described = details or Details(), vehicle.bodies["body"]
        if body or described.centre:
            bodies = vehicle.bodies | {"body": described.model_copy(update={"flexible": body})}
            vehicle = vehicle.model_copy(update={"bodies": bodies})
        self._builder = Builder(-GRAVITY * Z_AXIS, SPECTRAL_RADIUS, _CONSTRAINT, details.switched_off())
        scopes = _scopes(vehicle)
        self._builder.add_bodies(scopes, lambda name: bool(body) if name == "body" else details.parts == "flexible")
        self._builder.add_connections(scopes)
        self._root, self._details = scopes[0], details
        self._chassis = Chassis()
        self._data = ChassisData(body=self._builder.bodies["body"], rolling_radius=vehicle.rolling_radius)
        self._refuse_loose_bodies(vehicle)
        for scope in scopes:
            _require_body_first(scope)
            if isinstance(scope.parts, AxleSpec):
                self._add_axle(scope, scope.parts)
        self.attachment_points = self._find_attachments()
        """Where something is joined to the body, by name."""
        self._add_payloads(scopes[0], vehicle)
        self._aero = aero = aero_of(vehicle)
        self._aero_point = scopes[0].point(aero.at, aero, "at") if aero.at else self._body.position
        if details.steering_input == "torque" and not self._data.racks:
            raise details.error("no axle of the vehicle has `steering`", "steering_input")
        self.seat = scopes[0].point(vehicle.seat, vehicle, "seat") if vehicle.seat else None
        if self.seat:
            self._data.seat = self.seat - self._body.position
            if self._builder.flexer.is_flexible(self._data.body):
                self._builder.flexer.watch(self._data.body, "seat", self.seat, vehicle, "seat")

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

    def wheel_centres(self) -> dict[str, Vec3]:
        """From the body's mass centre, in the design position."""
        return {wheel.label: data.design for wheel, data in zip(self._chassis.wheel, self._data.wheels)}

    def hold_body(self, vehicle: VehicleSpec) -> None:
        """Clamp the body to the ground, as on a suspension rig. The start is then the balance of the ports' loads."""
        ends = self._builder.ends(0, self._data.body, self._body.position, self._body.position)
        self._builder.add_joint("rig.clamp", ends, IDENTITY, CONSTRAINED["bushing"], _CLAMP, vehicle)
        self._data.held = True

    def prepared(self, *, flexible: bool, wind: WindSpec | None = None) -> Prepared:
        """`flexible` gives the chassis a port at each attachment point."""
        builder, data = self._builder, self._data
        for name in self.attachment_points if flexible else ():
            is_line = name not in builder.joints
            index = builder.lines[name] if is_line else builder.joints[name]
            (builder.data.lines[index] if is_line else builder.data.joints[index]).ends.yields = True
            self._chassis.attachment.append(Attachment(name))
            data.attachments.append(AttachmentData(is_line=is_line, element=index))
        data.aero, self._chassis.aero = prepare_aero(
            self._aero, wind or WindSpec(), self._aero_point - self._body.position
        )
        data.seat_yields = flexible and self.seat is not None
        self._chassis.body, self._chassis.spring = builder.motions(), builder.springs
        data.mechanism, self._chassis.mechanism = builder.finish()
        data.readings, self._chassis.probe, self._chassis.mode = builder.flexer.readings()
        if self.seat and "body.seat" in builder.flexer.probes:
            data.seat_probe = list(builder.flexer.probes).index("body.seat")
        size = builder.size(len(data.wheels) - 6 * len(data.payloads))
        notes = tuple(
            f"`{SWITCHES[key]}` has no effect, since no part of the vehicle has `{key}`"
            for key in builder.details.absent()
        )
        return Prepared(self._chassis, data, size, (*builder.flexer.notes, *notes), builder.failures())

    def _refuse_loose_bodies(self, vehicle: VehicleSpec) -> None:
        pairs = [{joint.ends.bodies.a, joint.ends.bodies.b} for joint in self._builder.data.joints]
        pairs += map(set, self._builder.flexer.frames_and_nodes())
        reached = {self._data.body}
        while joined := set().union(*(pair - reached for pair in pairs if pair & reached)):
            reached |= joined
        if loose := [name for name, index in self._builder.bodies.items() if index and index not in reached]:
            raise vehicle.error(f"no chain of joints holds '{loose[0]}' to the body")

    def _add_axle(self, scope: Scope, axle: AxleSpec) -> None:
        builder = self._builder
        if axle.steering:
            joint = builder.joints[scope.full_name("joints", axle.steering.joint, axle.steering, "joint")]
            if not self._data.racks:
                self._add_column(axle.steering, builder.data.joints[joint])
            self._data.racks.append(Rack(joint=joint, travel=axle.steering.travel))
        if axle.bar:
            joint = builder.joints[scope.full_name("joints", axle.bar, axle, "bar")]
            self._data.bars.append(joint)
            self._chassis.bar.append(Bar(scope.label, rate=builder.state.joints[joint].angular_stiffness.z))
        for side in scope.children.values():
            parts = axle.sides()[side.label]
            self._add_wheel(side, parts, builder.body_index(scope, axle.drive_reaction, axle, "drive_reaction"))
            if parts.damper:
                self._data.dampers.append(builder.add_line(side, "damper", parts.damper))
                self._chassis.damper.append(DamperMount(side.label))

    def _add_column(self, spec: SteeringSpec, joint: JointData) -> None:
        """The column takes the place of the joint's spring along its axis."""
        if not (stiffness := spec.column_stiffness or joint.stiffness.z * spec.travel**2) and spec.travel:
            raise spec.error("give a `column_stiffness`, or the joint a spring along its axis", "joint")
        by_torque, has_friction = self._details.steering_input == "torque", self._details.joint_friction == "dynamic"
        self._data.steering, self._chassis.steering = prepare_steering(
            spec, stiffness, by_torque=by_torque, has_friction=has_friction
        )
        joint.stiffness = joint.stiffness._replace(z=0.0)
        joint.damping += spec.damping / spec.travel**2 * Z_AXIS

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
        carrier = builder.flexer.holder(builder.body_index(scope, spec.carrier, spec, "carrier"), centre, spec)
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
        self._chassis.wheel.append(Wheel(scope.label))
        self._data.wheels.append(
            WheelData(orientation=orientation, design=centre - self._body.position, side=scope.mirror)
        )

    def _find_attachments(self) -> dict[str, Vec3]:
        points = {}
        for name, ends in zip([*self._builder.joints, *self._builder.lines], self._builder.all_ends()):
            if ends.bodies.a == self._data.body:
                points[name] = self._body.position + ends.arm_a
        return points

    def _add_payloads(self, scope: Scope, vehicle: VehicleSpec) -> None:
        """Each is a body of its own on a fixed joint, so that its mass can be a parameter."""
        builder = self._builder
        for name, payload in vehicle.payloads.items():
            at = scope.point(payload.at, payload, "at")
            index = builder.add_body(f"payload.{name}", Body(position=at, inertia=1e-3 * IDENTITY), payload)
            ends = builder.ends(self._data.body, index, at, at)
            builder.add_joint(f"payload.{name}", ends, IDENTITY, CONSTRAINED["fixed"], _CONSTRAINT, payload)
            self._chassis.payload.append(Payload(name, mass=payload.mass))
            self._data.payloads.append(index)
