"""The components that a scenario asks for, prepared and in stepping order."""

import math
from dataclasses import dataclass, field
from functools import cache

from fmu_components.abs_controller.component import AbsController
from fmu_components.abs_controller.cycle import Channel as AbsChannel
from fmu_components.brakes.component import Brakes, Channel
from fmu_components.chassis.prepare import Assembly
from fmu_components.core.component import Prepared
from fmu_components.core.table import knots
from fmu_components.damper.prepare import prepare_damper
from fmu_components.driver.component import DrivenWheel, Driver, DriverData
from fmu_components.flexible_body.prepare import prepare_body
from fmu_components.mechanism.prepare import prepare_mechanism
from fmu_components.sensors.component import Sensors, WheelSensor
from fmu_components.tire.prepare import prepare_tire, tire_radius
from orchestrator.scenario.loading import Scenario
from orchestrator.scenario.schema import MechanismScenario, Slot, VehicleScenario


@dataclass(frozen=True)
class Part:
    """One instance of a component. Several may share a `prepared`, and so an FMU."""

    name: str
    prepared: Prepared
    slot: Slot
    scope: str = ""
    parameters: dict[str, float] = field(default_factory=dict)


def _driver(spec: VehicleScenario) -> Prepared:
    wish, corners = spec.driver, spec.vehicle.corners()
    total = sum(axle.drive_share for axle in corners.values())
    driver = Driver(
        hold=float(wish.hold_speed != "none"),
        target_speed=wish.hold_speed if isinstance(wish.hold_speed, float) else spec.initial.speed,
        wheel=[DrivenWheel(name, share=axle.drive_share / total if total else 0.0) for name, axle in corners.items()],
    )
    data = DriverData(pedal=knots(wish.pedal), steering=knots(wish.steering), torque=knots(wish.torque))
    for steering in filter(None, (axle.steering for axle in corners.values())):
        for row, (_, angle) in enumerate(wish.steering):
            if abs(angle) > steering.lock:
                given, lock = math.degrees(angle), math.degrees(steering.lock)
                cause = f"steering: {given:.0f}° is past the vehicle's lock of {lock:.0f}°; a bare number is in radians"
                raise wish.error(cause, "steering", row)
    undriven = not total and bool(wish.torque or (driver.hold and driver.target_speed))
    notes = ("no axle has a drive_share, so the driver can neither hold a speed nor apply torque",) if undriven else ()
    return Prepared(driver, data, {"states": 1}, notes)


def _controls(spec: VehicleScenario) -> list[Part]:
    slots, corners = spec.components, spec.vehicle.corners()
    parts = [
        Part("driver", _driver(spec), slots.driver),
        Part("sensors", Prepared(Sensors(wheel=[WheelSensor(name) for name in corners])), slots.sensors),
    ]
    if slots.abs.model == "threshold":
        channels = [AbsChannel(name) for name in corners]
        controller = AbsController(rolling_radius=spec.vehicle.rolling_radius, wheel=channels)
        parts.append(Part("abs", Prepared(controller), slots.abs))
    brakes = Brakes(wheel=[Channel(name, gain=axle.brake_gain) for name, axle in corners.items()])
    return [*parts, Part("brakes", Prepared(brakes, size={"states": 1 + 3 * len(corners)}), slots.brakes)]


def _corners(scenario: Scenario, spec: VehicleScenario) -> list[Part]:
    road = spec.road.build()
    tire, damper = cache(lambda path: prepare_tire(path, road)), cache(prepare_damper)
    tires, dampers = [], []
    for name, axle in spec.vehicle.corners().items():
        slot, side = scenario.slot("tire", name), 1.0 if name == axle.corners[0] else -1.0
        radius, nominal = tire_radius(tire(slot.file)), spec.vehicle.rolling_radius
        if not 0.5 < nominal / radius < 2.0:
            cause = f"rolling_radius is {nominal:g} m, but {slot.file.name} has a radius of {radius:.3f} m"
            raise spec.vehicle.error(cause, "rolling_radius")
        tires.append(Part(f"tire.{name}", tire(slot.file), slot, f"wheel.{name}.", {"side": side}))
        if axle.side.damper:
            slot = scenario.slot("damper", name)
            dampers.append(Part(f"damper.{name}", damper(slot.file), slot, f"damper.{name}."))
    return tires + dampers


def prepare_parts(scenario: Scenario) -> list[Part]:
    """Controls act first, then the force elements predict their loads, the chassis moves, and the body answers."""
    spec = scenario.spec
    if isinstance(spec, MechanismScenario):
        return [Part("mechanism", prepare_mechanism(spec.mechanism, spec.step), spec.components.mechanism)]
    slots = spec.components
    for slot, absent in (slots.abs, "none"), (slots.body, "rigid"):
        if slot.model == absent and slot.parameters:
            raise slot.error(f"the model '{absent}' has no parameters", "parameters")
    assembly, flexible = Assembly(spec.vehicle), slots.body.model == "flexible"
    chassis = assembly.prepared(spec.initial.speed, flexible=flexible)
    parts = [*_controls(spec), *_corners(scenario, spec), Part("chassis", chassis, slots.chassis)]
    if flexible:
        body = prepare_body(slots.body.file, assembly.attachment_points, slots.body.max_frequency)
        parts.append(Part("body", body, slots.body))
    return parts
