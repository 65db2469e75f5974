"""A kinematics and compliance rig: the chassis FMU with its body clamped, in static equilibrium.

    with open_rig(vehicle) as rig:
        pose = rig.pose({"fl": Pad(rise=0.03, fy=1000.0)}, rack=0.01)
        pose.wheels["fl"].toe

Each wheel stands on a level pad that is free in the road plane, and its brake holds it. The tire is a rigid disc, so
the results are those of the suspension alone. Gravity acts, and friction and damping do not. Everything is in SI and in
the vehicle file's axes.
"""

import ctypes
import math
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

from fmpy.fmi1 import FMICallException

from fmu_components.chassis.prepare import ChassisAssembly
from fmu_components.chassis.vehicle import VehicleSpec
from fmu_components.core.errors import JounceError
from fmu_components.core.vectors import Y_AXIS, Z_AXIS, ZERO, Quat, Vec3, cross, norm, rotation, unit
from fmu_components.export.blueprint import blueprint_of
from fmu_components.export.native import build_missing
from fmu_components.export.package import native_fmu, write_archive
from fmu_components.export.platforms import this_machine
from fmu_components.structure.arrays import one_thread
from fmu_components.vehicle.options import ChassisOptions
from orchestrator.master.fmu import Fmu
from orchestrator.master.library import MASTER
from orchestrator.master.loaded import LoadedInstance, load
from orchestrator.master.log import FmuLog, Logger
from orchestrator.master.plan import ScheduledInstance

PAD_STIFFNESS = 2e7
"""In N/m. The passes correct the pad's force until it no longer yields, so this only sets how fast they converge."""
LOCKED_COLUMN = 1e6
"""In N.m/rad."""
_TOLERANCE = 2e-8
"""In m, of the pads' heights and the contact points."""
MAX_PASSES = 60


class RigError(JounceError):
    """The suspension does not reach a pose."""


class Pad(NamedTuple):
    """What the rig does to one wheel. The vertical load follows, and acts at the contact point."""

    rise: float = 0.0
    """From the design position, positive in jounce."""
    fx: float = 0.0
    fy: float = 0.0
    moment: Vec3 = ZERO
    """Its z is the aligning moment."""
    rise_of: Literal["centre", "contact"] = "centre"
    force_at: Literal["contact", "centre"] = "contact"
    """`fx` at the contact point is braking with outboard brakes. At the centre it is driving through shafts."""


class WheelPose(NamedTuple):
    centre: Vec3
    contact: Vec3
    """The lowest point of the disc."""
    orientation: Quat
    """Of the hub, whose y is the axle. It includes static toe and camber."""
    travel: float
    """The centre's rise from design."""
    steer: float
    """Positive to the left."""
    toe: float
    """Positive toe-in."""
    camber: float
    """Negative with the top leaning inward."""
    dive: float
    """The carrier's turn about the axle from design, positive as a wheel rolls forward, which takes off caster."""
    load: float
    """The pad's vertical force, which also carries the unsprung weight."""
    stroke: float
    """The damper's extension from design, or 0 if there is none."""


class RigPose(NamedTuple):
    wheels: dict[str, WheelPose]
    rack: float
    """Its travel in its housing."""
    hand_wheel: float
    torque: float
    """That holds the hand wheel, positive left. With the rack held it is the pinion's, without assist."""


def disc_height(centre: Vec3, rolling_radius: float) -> float:
    """Of a wheel centre above its pad: its design height, unless the file counts heights from elsewhere."""
    return centre.z if 0.8 < centre.z / rolling_radius < 1.1 else rolling_radius


class Rig:
    """Made by `open_rig`. A pose starts from the last, or from design after a RigError, so cover a range in steps."""

    def __init__(
        self, vehicle: VehicleSpec, assembly: ChassisAssembly, fmu: Fmu, loaded: LoadedInstance, log: FmuLog
    ) -> None:
        self.vehicle, self._fmu, self._log = vehicle, loaded.fmu, log
        starts = {each.name: each.start for each in fmu.description.modelVariables}
        self._column = {name: float(starts[name]) for name in ("steering.column_stiffness", "steering.assist_gain")}
        self._references = {each.name: each.valueReference for each in fmu.description.modelVariables}
        self.design = {corner: assembly.body_centre + p for corner, p in assembly.wheel_centres().items()}
        """The wheel centres, by corner."""
        self.sides = {c: side for axle in vehicle.axles.values() for c, side in zip(axle.corners, (1.0, -1.0))}
        """1 for a left wheel, and -1 for a right one."""
        self.steering = next((axle.steering for axle in vehicle.axles.values() if axle.steering), None)
        self.rack_travel = assembly.rack_travel
        """Per angle of the pinion, in m/rad also for a steering box."""
        nominal, sides = vehicle.rolling_radius, vehicle.sides()
        self._heights = {c: disc_height(p, nominal) for c, p in self.design.items()}
        self.radii = {c: height / math.cos(sides[c].wheel.camber) for c, height in self._heights.items()}
        """Of the discs: they reach the ground in the design position."""
        self._arms = {corner: -radius * Z_AXIS for corner, radius in self.radii.items()}
        self._loads = dict.fromkeys(self.design, 0.0)
        self._start = self._fmu.getFMUstate(), dict(self._arms), dict(self._loads)

    def pose(
        self,
        pads: Mapping[str, Pad] | None = None,
        *,
        rack: float = 0.0,
        hand_wheel: float | None = None,
        speed: float = 0.0,
    ) -> RigPose:
        """The equilibrium for `pads`, by corner. A wheel that is left out stays at its design height, with no loads.

        The rack is held at its travel `rack`. If `hand_wheel` is given, that angle is held in its place, and the column
        twists, with the power assist of the vehicle's `speed`.
        """
        if hand_wheel is None:
            self._set(dict(zip(self._column, (LOCKED_COLUMN, 0.0))))
            self._set({"steering_angle": rack / self.rack_travel if self.steering else 0.0})
        else:
            self._set(self._column | {"steering_angle": hand_wheel, "initial_speed": speed})
        try:
            return self._settle(dict.fromkeys(self.design, Pad()) | dict(pads or {}))
        except RigError:
            state, arms, loads = self._start
            self._fmu.setFMUstate(state)
            self._arms, self._loads = dict(arms), dict(loads)
            raise

    def _settle(self, pads: dict[str, Pad]) -> RigPose:
        for _ in range(MAX_PASSES):
            heights = {corner: self._apply(corner, pad) for corner, pad in pads.items()}
            wheels, error = {corner: self._wheel(corner, height) for corner, height in heights.items()}, 0.0
            for corner, wheel in wheels.items():
                arm = wheel.contact - wheel.centre
                error = max(error, abs(wheel.centre.z - heights[corner]), 0.01 * norm(arm - self._arms[corner]))
                self._arms[corner], self._loads[corner] = arm, wheel.load
            if error < _TOLERANCE:
                return RigPose(wheels, *self._get("steering.rack", "steering.angle", "steering.torque"))
        worst = max(wheels, key=lambda corner: abs(wheels[corner].centre.z - heights[corner]))
        raise RigError(f"wheel {worst} does not settle at a rise of {pads[worst].rise * 1e3:.0f} mm")

    def height_of(self, body: str) -> float:
        """Of a body's mass centre in the last pose."""
        return self._get(f"body.{body}.position.z")[0]

    def _apply(self, corner: str, pad: Pad) -> float:
        """Sets the wheel's port, and returns the height at which its centre is wanted."""
        arm, height = self._arms[corner], self.design[corner].z + pad.rise
        if pad.rise_of == "contact":
            height -= self._heights[corner] + arm.z
        moment = pad.moment - cross(arm, Vec3(pad.fx, pad.fy, 0.0)) if pad.force_at == "centre" else pad.moment
        values = {"stiffness.zz": PAD_STIFFNESS, "position.z": height}
        for name, vector in ("force", (pad.fx, pad.fy, self._loads[corner])), ("moment", moment), ("arm", arm):
            values |= {f"{name}.{axis}": value for axis, value in zip("xyz", vector)}
        self._set({f"wheel.{corner}.load.{name}": value for name, value in values.items()})
        return height

    def _wheel(self, corner: str, height: float) -> WheelPose:
        wheel, stroke = f"wheel.{corner}", f"damper.{corner}.stroke.extension"
        centre = Vec3(*self._get(*(f"{wheel}.hub.position.{axis}" for axis in "xyz")))
        orientation = Quat(*self._get(*(f"{wheel}.hub.orientation.{axis}" for axis in "wxyz")))
        steer, camber = self._get(f"{wheel}.steer", f"{wheel}.camber")
        R = rotation(orientation)
        axle = R @ Y_AXIS
        return WheelPose(
            centre=centre,
            contact=centre + self.radii[corner] * unit(axle.z * axle - Z_AXIS),
            orientation=orientation,
            travel=centre.z - self.design[corner].z,
            steer=steer,
            toe=-self.sides[corner] * steer,
            camber=camber,
            dive=math.atan2(-R.z.x, R.z.z),
            load=self._loads[corner] - PAD_STIFFNESS * (centre.z - height),
            stroke=self._get(stroke)[0] if stroke in self._references else 0.0,
        )

    def _set(self, values: Mapping[str, float]) -> None:
        self._fmu.setReal([self._references[name] for name in values], list(values.values()))

    def _get(self, *names: str) -> list[float]:
        try:
            return list(self._fmu.getReal([self._references[name] for name in names]))
        except FMICallException as error:
            raise RigError(self._log.take_cause() or str(error)) from error


@contextmanager
def open_rig(
    vehicle: VehicleSpec,
    parts: Literal["flexible", "rigid"] = "flexible",
    values: Mapping[str, float] | None = None,
    announce: Callable[[str], None] = lambda _: None,
) -> Iterator[Rig]:
    """`values` are FMI parameters of the chassis, such as `spring.fl.coil.rate`."""
    with one_thread():
        assembly = ChassisAssembly(vehicle, ChassisOptions(parts=parts))
        assembly.hold_body(vehicle)
        blueprint = blueprint_of(assembly.prepared(flexible=False)).with_starts(dict(values or {}))
    build_missing([blueprint.library, MASTER], [this_machine()], announce)
    with tempfile.TemporaryDirectory(prefix="jounce-", ignore_cleanup_errors=True) as folder:
        write_archive(path := Path(folder) / "chassis.fmu", native_fmu(blueprint, [this_machine()]), compress=False)
        fmu = Fmu(path, Path(folder) / "chassis")
        log = FmuLog()
        logger = Logger(ctypes.CDLL(str(MASTER.path())), log.add)
        member = ScheduledInstance("chassis", fmu.folder, blueprint.identifier, fmu.description.guid)
        loaded = load(member, logger)
        try:
            loaded.enter_initialization(0.0)
            yield Rig(vehicle, assembly, fmu, loaded, log)
        finally:
            loaded.fmu.freeInstance()
