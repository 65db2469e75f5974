"""The kinematics and compliance rig for a vehicle of tables. It takes the same pads as `rig`, and gives the same poses.

The two-track FMU cannot clamp its body, so the rig calls its kernels. With the body held, each axle stands by itself.
"""

import copy
from collections.abc import Mapping

import numpy as np

from fmu_components.core import layout
from fmu_components.core.constants import GRAVITY
from fmu_components.core.vectors import Y_AXIS, Z_AXIS, Sym3, Vec3, cross, norm, unit
from fmu_components.multibody.bodies import Weights
from fmu_components.structure.arrays import Array
from fmu_components.two_track.component import TwoTrack
from fmu_components.two_track.description import TableVehicleSpec
from fmu_components.two_track.dynamics import assemble
from fmu_components.two_track.exchange import read_steering
from fmu_components.two_track.kinematics import deflecting_load, place_carriers
from fmu_components.two_track.prepare import TwoTrackAssembly
from fmu_components.two_track.variables import BODY, FIRST_CARRIER, TwoTrackData
from orchestrator.suspension.rig import (
    LOCKED_COLUMN,
    MAX_PASSES,
    PAD_STIFFNESS,
    Pad,
    RigError,
    RigPose,
    WheelPose,
    disc_height,
)

_TOLERANCE = 1e-7
"""In m and rad, of the change in a pass."""


def _plain(pad: Pad) -> Pad:
    """The kernels' vectors do not mix with NumPy's numbers."""
    return pad._replace(rise=float(pad.rise), fx=float(pad.fx), fy=float(pad.fy))


class _AxleRig:
    """The chassis with one of its axles, and no payloads."""

    def __init__(self, chassis: TwoTrack, data: TwoTrackData, number: int, radii: list[float]) -> None:
        pair, self.radii = slice(2 * number, 2 * number + 2), radii
        d, m = self.chassis, self.data = copy.deepcopy(chassis), copy.copy(data)
        m.mechanism = copy.deepcopy(data.mechanism)
        m.corners = [copy.copy(corner) for corner in m.corners[pair]]
        for corner in m.corners:
            corner.axle = 0
        m.axles, m.mechanism.rotors = [m.axles[number]], m.mechanism.rotors[pair]
        d.corner, d.axle, d.payload, d.mechanism.rotors = d.corner[pair], [d.axle[number]], [], d.mechanism.rotors[pair]
        d.mechanism.bodies[FIRST_CARRIER:] = d.mechanism.bodies[FIRST_CARRIER:][pair]
        for index, (rotor, state) in enumerate(zip(m.mechanism.rotors, d.mechanism.rotors)):
            rotor.carrier, rotor.reaction, state.stuck = FIRST_CARRIER + index, BODY, True
        self._loads = [0.0, 0.0]
        self._column = d.steering.column_stiffness, d.steering.assist_gain
        place_carriers(m, d)

    def steer(self, angle: float, speed: float, *, is_rack_held: bool) -> None:
        """The rack goes along, as the passes' first guess."""
        steering = self.chassis.steering
        self.chassis.axle[0].position += self.data.axles[0].rack_travel * (angle - steering.angle) * Z_AXIS
        steering.angle, self.chassis.speed = angle, speed
        steering.column_stiffness, steering.assist_gain = (LOCKED_COLUMN, 0.0) if is_rack_held else self._column

    def _wheel(self, index: int) -> WheelPose:
        corner, carrier = self.chassis.corner[index], self.chassis.mechanism.bodies[FIRST_CARRIER + index]
        axle, side = carrier.R @ Y_AXIS, self.data.corners[index].side
        return WheelPose(
            centre=carrier.position,
            contact=carrier.position + self.radii[index] * unit(axle.z * axle - Z_AXIS),
            orientation=carrier.orientation,
            travel=corner.pose.z,
            steer=corner.pose.w,
            toe=-side * corner.pose.w,
            camber=-side * corner.pose.u,
            dive=float(np.arctan2(-carrier.R.z.x, carrier.R.z.z)),
            load=self._loads[index],
            stroke=corner.extension,
        )

    def _apply(self, index: int, pad: Pad) -> None:
        wheel, load = self._wheel(index), self.chassis.mechanism.rotors[index].load
        load.arm, load.force = wheel.contact - wheel.centre, Vec3(pad.fx, pad.fy, wheel.load)
        to_centre = cross(load.arm, Vec3(pad.fx, pad.fy, 0.0))
        load.moment = pad.moment - to_centre if pad.force_at == "centre" else pad.moment
        load.stiffness = Sym3(0.0, 0.0, PAD_STIFFNESS, 0.0, 0.0, 0.0)
        load.position = wheel.centre + (pad.rise - wheel.travel) * Z_AXIS

    def _pass(self, pads: tuple[Pad, ...]) -> float:
        """One of Newton's steps. Returns how far it has moved a wheel."""
        m, d, before = self.data, self.chassis, [corner.pose for corner in self.chassis.corner]
        for index, pad in enumerate(pads):
            self._apply(index, pad)
        assemble(m, d, Weights(0.0, 0.0, 1.0))
        d.axle[0].position += d.axle[0].change
        read_steering(m, d)
        for index, (corner, rotor) in enumerate(zip(d.corner, d.mechanism.rotors)):
            rotor.load.stiffness, rotor.brake = Sym3(*[0.0] * 6), -rotor.residual
            corner.force, corner.moment = deflecting_load(m, d, index)
        place_carriers(m, d)
        for index, (corner, pad) in enumerate(zip(d.corner, pads)):
            self._loads[index] -= PAD_STIFFNESS * (corner.pose.z - pad.rise)
        return max(
            norm(d.axle[0].change), *(np.abs(np.subtract(c.pose, old)).max() for c, old in zip(d.corner, before))
        )

    def settle(self, pads: tuple[Pad, ...]) -> list[WheelPose]:
        """The travels are known, so the passes start from them."""
        left, right = (pad.rise - corner.pose.z for pad, corner in zip(pads, self.chassis.corner))
        self.chassis.axle[0].position += Vec3(left, right, 0.0)
        place_carriers(self.data, self.chassis)
        read_steering(self.data, self.chassis)
        for _ in range(MAX_PASSES):
            if self._pass(pads) < _TOLERANCE:
                return [self._wheel(0), self._wheel(1)]
        raise RigError(f"wheel {self.chassis.corner[0].label} or its opposite does not settle; check the compliances")


class TableRig:
    def __init__(self, vehicle: TableVehicleSpec, chassis: TwoTrack, data: TwoTrackData) -> None:
        self.vehicle, self._chassis, self._data = vehicle, chassis, data
        body, wheels = chassis.mechanism.bodies[BODY], [side.wheel for side in vehicle.sides().values()]
        self.design = {each.label: body.position + corner.design for each, corner in zip(chassis.corner, data.corners)}
        self.sides = {each.label: corner.side for each, corner in zip(chassis.corner, data.corners)}
        self.steering = next((axle.steering for axle in vehicle.axles.values() if axle.steering), None)
        heights = [disc_height(centre, vehicle.rolling_radius) for centre in self.design.values()]
        radii = [height / np.cos(wheel.camber).item() for height, wheel in zip(heights, wheels)]
        self._axles = [_AxleRig(chassis, data, n, radii[2 * n : 2 * n + 2]) for n in range(len(data.axles))]
        self._last: dict[int, tuple[object, list[WheelPose]]] = {}

    def weight_and_mass_centre(self) -> tuple[float, Array]:
        """With the payloads, in the design position."""
        bodies, payloads = self._chassis.mechanism.bodies, self._chassis.payload
        body, carriers = bodies[BODY], bodies[FIRST_CARRIER : FIRST_CARRIER + len(self.design)]
        masses = [body.mass, *(carrier.mass for carrier in carriers), *(payload.mass for payload in payloads)]
        places = [body.position, *self.design.values(), *(body.position + at for at in self._data.payloads)]
        return GRAVITY * sum(masses), np.average(places, axis=0, weights=masses)

    def pose(self, pads: Mapping[str, Pad], *, hand_wheel: float | None = None, speed: float = 0.0) -> RigPose:
        """Without `hand_wheel` the rack is held straight."""
        wheels, column = dict[str, WheelPose](), self._axles[0]
        for number, (rig, axle) in enumerate(zip(self._axles, self.vehicle.axles.values())):
            own = tuple(_plain(pads.get(corner, Pad())) for corner in axle.corners)
            asked = (own, hand_wheel, speed) if axle.steering else own
            if number not in self._last or self._last[number][0] != asked:
                rig.steer(float(hand_wheel or 0.0), speed, is_rack_held=hand_wheel is None)
                self._last[number] = asked, rig.settle(own)
            wheels |= dict(zip(axle.corners, self._last[number][1]))
            if rig.data.axles[0].on_column:
                column = rig
        steering = column.chassis.steering
        return RigPose(wheels, steering.rack, steering.angle, steering.torque)


def two_track_of(vehicle: TableVehicleSpec) -> tuple[TwoTrack, TwoTrackData]:
    prepared = TwoTrackAssembly(vehicle).prepared()
    assert isinstance(prepared.component, TwoTrack)
    assert isinstance(prepared.data, TwoTrackData)
    return prepared.component, prepared.data


def set_parameters(chassis: TwoTrack, values: Mapping[str, float]) -> None:
    """By their FMI names. Those that are part of a vector do not act on a rig."""
    for variable in layout.variables(chassis, layout.pack(chassis)):
        if variable.name in values and variable.home:
            owner, field, _ = variable.home
            if not isinstance(getattr(owner, field), tuple):
                setattr(owner, field, values[variable.name])
