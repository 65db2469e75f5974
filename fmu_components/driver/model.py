"""The model of the slot `driver`."""

from collections.abc import Iterator

import numpy as np

from fmu_components.core.component import Prepared
from fmu_components.driver.component import Driver, DriverData, WatchedWheel
from fmu_components.driver.path import PathData
from fmu_components.driver.path_sensor import PREVIEW_DISTANCES, PathSensor, PathSensorData, PreviewPoint
from fmu_components.driver.reference import PedalTable, ReferencePath, SpeedProfile
from fmu_components.driver.replay import ReplayData, ReplayDriver, Sampled
from fmu_components.driver.speed import SpeedData, is_following
from fmu_components.reading.tabulated import Curve, knots
from fmu_components.road.line import CentreLine
from fmu_components.vehicle.context import VehicleContext
from fmu_components.vehicle.driving import PATH, SPEED, DriverSpec, ReplayControls
from fmu_components.vehicle.model import TEMPLATES, Model, Settings, Stage

_DIRECT_POWER, _MOST_POWER = 200.0, 5e5
"""In W/kg, and in W."""
_HEAVY = 900.0
"""In kg·m, of mass times rolling radius. The speed control of a heavier vehicle is stronger in proportion."""

_RUN_IN = 10.0
"""In m, the straight before a circle."""
_LONGEST_CIRCLING = 20e3


def _refuse_conflicts(spec: DriverSpec, steering_input: str) -> None:
    if any(share for _, share in spec.pedal) and any(force for _, force in spec.pedal_force):
        raise spec.error("give `pedal` or `pedal_force`; `[]` takes back an inherited one", "pedal_force")
    if spec.steering_torque and steering_input == "angle":
        raise spec.error("`steering_torque` needs components.chassis.steering_input: torque", "steering_torque")
    if steering_input == "torque" and (spec.steering == PATH or any(angle for _, angle in spec.steering)):
        raise spec.error("the steering's input is a torque, so give `steering_torque`, and 0 here", "steering")


def _circle(context: VehicleContext, radius: float) -> CentreLine:
    """Lap after lap, as far as the run can get, up to 20 km."""
    if not 5.0 <= abs(radius) <= 1e4:
        raise context.driver.error("path_radius: give from 5 m to 10 km, or the negative to turn right", "path_radius")
    spacing, start = min(abs(radius) / 100.0, 1.0), context.start
    stations = np.arange(0.0, min(100.0 * context.duration + 200.0, _LONGEST_CIRCLING), spacing)
    turned = np.maximum(stations - _RUN_IN, 0.0) / radius
    x, y = np.minimum(stations, _RUN_IN) + radius * np.sin(turned), radius * (1.0 - np.cos(turned))
    return CentreLine(first=start.x, spacing=spacing, x=(x + start.x).tolist(), y=(y + start.y).tolist())


def reference_path(context: VehicleContext) -> ReferencePath:
    radius = context.driver.path_radius
    line, offset = (context.road.line, context.start.y) if radius is None else (_circle(context, radius), 0.0)
    return ReferencePath(shape=PathData(line=line, offsets=knots(context.path_offsets)), offset=offset)


def speed_profile(context: VehicleContext) -> SpeedProfile:
    spec = context.driver
    if spec.speed and spec.speed_by_station:
        raise spec.error("give `speed` or `speed_by_station`; `[]` takes back an inherited one", "speed")
    is_stated = isinstance(spec.hold_speed, float)
    return SpeedProfile(
        tables=SpeedData(by_time=knots(spec.speed), by_station=knots(spec.speed_by_station)),
        held=spec.hold_speed if is_stated else context.initial_speed,
        is_initial=not is_stated,
        is_wanted=bool(spec.speed or spec.speed_by_station or spec.hold_speed != "none"),
    )


def pedal_table(context: VehicleContext) -> PedalTable:
    return PedalTable(knots=knots(context.driver.pedal))


def prepare_path_sensor(context: VehicleContext) -> Prepared:
    points = [PreviewPoint(distance=distance) for distance in PREVIEW_DISTANCES]
    data = PathSensorData(path=reference_path(context), speed=speed_profile(context))
    return Prepared(PathSensor(start_station=context.start.x, preview=points), data)


def _wheels(context: VehicleContext) -> list[WatchedWheel]:
    corners = context.vehicle.corners()
    total = sum(axle.drive_share for axle in corners.values()) if context.has_direct_drive else 0.0
    return [WatchedWheel(name, share=axle.drive_share / total if total else 0.0) for name, axle in corners.items()]


def _fit_speed_control(driver: Driver, speed: SpeedProfile, context: VehicleContext) -> None:
    driver.target_speed = speed.held
    if is_following(speed.tables) or not speed.is_initial:
        driver.hold = 1.0
    elif speed.is_wanted:
        driver.hold = 2.0
    driver.max_power = min(_DIRECT_POWER * context.mass, _MOST_POWER)
    driver.follow.inertia = context.laden_mass * context.vehicle.rolling_radius
    driver.follow.brake_torque = max(context.full_brake_torque, 1.0)
    strength = max(driver.follow.inertia / _HEAVY, 1.0)
    driver.speed_gain *= strength
    driver.max_torque *= strength


def _fit_steering(driver: Driver, path: ReferencePath, context: VehicleContext) -> None:
    spec = context.driver
    driver.path.follow = float(spec.steering == PATH)
    driver.path.station = context.start.x
    driver.path.offset = path.offset
    if context.steering_range:
        driver.path.lock = context.steering_range.maximum
        spec.check_rows("steering", _angles(spec), context.steering_range)


def _angles(spec: DriverSpec) -> Curve:
    return Curve() if spec.steering == PATH else spec.steering


def _data(path: ReferencePath, speed: SpeedProfile, context: VehicleContext) -> DriverData:
    spec, gears = context.driver, Curve(context.driver.gear)
    gears.interpolation = "step"
    return DriverData(
        pedal=knots(spec.pedal),
        pedal_force=knots(spec.pedal_force),
        parking_brake=knots(spec.parking_brake),
        steering_torque=knots(spec.steering_torque),
        torque=knots(spec.torque),
        throttle=knots(spec.throttle),
        clutch=knots(spec.clutch),
        steering=knots(_angles(spec)),
        gear=knots(gears),
        speed=speed.tables,
        path=path.shape,
    )


def _notes(driver: Driver, context: VehicleContext) -> Iterator[str]:
    spec = context.driver
    wants_torque = spec.torque or (driver.hold and driver.target_speed)
    if context.has_direct_drive and wants_torque and not any(wheel.share for wheel in driver.wheel):
        yield "no axle has a drive_share, so the driver can neither hold a speed nor apply torque"
    if context.has_direct_drive and (spec.throttle or spec.clutch or spec.gear):
        yield "`throttle`, `clutch` and `gear` drive nothing without components.powertrain.model: engine"
    if spec.steering != PATH and (spec.path_radius is not None or spec.path_offset):
        yield "the driver follows `path_radius` and `path_offset` only with `steering: path`"


def _prepare_replay(controls: ReplayControls, context: VehicleContext) -> Prepared:
    driver = ReplayDriver(
        inertia=context.laden_mass * context.rolling_radius,
        brake_torque=max(context.full_brake_torque, 1.0),
        rolling_radius=context.rolling_radius,
        wheel=_wheels(context),
    )
    data = ReplayData(
        steering=Sampled(**controls.steering._asdict()),
        speed=Sampled(**controls.speed._asdict()),
        pedal=Sampled(**controls.pedal._asdict()),
        yaw_rate=Sampled(**controls.yaw_rate._asdict()),
        log_time=controls.log_time,
        steering_per_curvature=controls.steering_per_curvature,
        mass_centre=controls.mass_centre,
        sensor_to_the_left=controls.sensor_to_the_left,
    )
    notes = controls.notes
    if context.has_direct_drive and not any(wheel.share for wheel in driver.wheel):
        notes += ("no axle has a drive_share, so the driver cannot keep up with the log's speed",)
    return Prepared(driver, data, {"states": 2}, notes)


def _prepare(_: Settings, context: VehicleContext) -> Prepared:
    if context.replay:
        return _prepare_replay(context.replay, context)
    _refuse_conflicts(context.driver, context.steering_input)
    driver = Driver(wheel=_wheels(context))
    path, speed = reference_path(context), speed_profile(context)
    _fit_speed_control(driver, speed, context)
    _fit_steering(driver, path, context)
    return Prepared(driver, _data(path, speed, context), {"states": 1}, tuple(_notes(driver, context)))


def _left_to_the_powertrain(context: VehicleContext) -> list[str]:
    return [] if context.has_direct_drive else [f"wheel.{name}.drive_torque" for name in context.labels["wheel"]]


MODELS = [
    Model(
        slot="driver",
        name="tables",
        stage=Stage.DRIVER,
        component=Driver,
        further_components={ReplayDriver: "replay.md", PathSensor: "own-components.md#the-road-and-the-path"},
        prepare=_prepare,
        ranges=lambda *_: {"target_speed": SPEED},
        unconnected=_left_to_the_powertrain,
        page="driver.md",
        template=TEMPLATES / "path_driver.py",
    )
]
