"""Working out the vehicle context from a scenario."""

import math
from collections import defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from fmu_components.chassis.prepare import ChassisAssembly
from fmu_components.chassis.scopes import placed_units
from fmu_components.chassis.vehicle import VehicleSpec
from fmu_components.core.constants import GRAVITY
from fmu_components.core.vectors import Vec3
from fmu_components.multibody.structures import Structure, structure_of
from fmu_components.reading.document import extended, parse
from fmu_components.reading.ranges import Range
from fmu_components.reading.schema import validated
from fmu_components.reading.shipped import VEHICLE
from fmu_components.reading.tabulated import Curve
from fmu_components.registry import SLOTS, default_model
from fmu_components.road.building import build_road
from fmu_components.road.surface import Road, height_near, road_point_at
from fmu_components.structure.description import FlexibleSpec
from fmu_components.tire.files import peak_slip, tire_size
from fmu_components.tire.model import TireSettings
from fmu_components.tire.prepare import BeltInertia, Dynamics, belt_inertia, prepare_tire
from fmu_components.two_track.description import TableVehicleSpec
from fmu_components.two_track.prepare import TwoTrackAssembly
from fmu_components.vehicle.context import BodyPorts, VehicleContext
from fmu_components.vehicle.options import ChassisSettings
from orchestrator.arguments import announce
from orchestrator.composition.handling import handling_of
from orchestrator.composition.ideal_line import ideal_line
from orchestrator.composition.memo import remembered
from orchestrator.composition.replaying import replay_controls
from orchestrator.scenario.flexible import body_spec
from orchestrator.scenario.loading import Scenario
from orchestrator.scenario.resolved import as_yaml
from orchestrator.scenario.schema import VehicleScenario
from orchestrator.scenario.slots import OwnSlot


def chassis_settings(spec: VehicleScenario) -> ChassisSettings:
    """For a user's own chassis, those that the vehicle describes, since the other components are fitted to it."""
    slot, has_linkage = spec.components.chassis, isinstance(spec.vehicle, VehicleSpec)
    if not isinstance(slot, ChassisSettings):
        return ChassisSettings(model="multibody" if has_linkage else "two_track")
    if slot.model == "multibody" and not has_linkage:
        cause = "the vehicle has tables and no linkage, so set components.chassis.model to two_track, or leave it out"
        raise spec.error(cause, "vehicle")
    return slot


def _chassis_vehicle(spec: VehicleScenario) -> VehicleSpec | TableVehicleSpec:
    settings = chassis_settings(spec)
    if settings.model != "two_track":
        return spec.vehicle
    if isinstance(spec.components.body, OwnSlot):
        raise spec.components.body.error("the two-track chassis has a rigid body, and no ports for a body FMU")
    if isinstance(spec.vehicle, TableVehicleSpec):
        return spec.vehicle
    derived, notes = remembered(_derived_vehicle, spec.vehicle, settings)
    for note in notes:
        announce(note)
    return derived


def _derived_vehicle(vehicle: VehicleSpec, settings: ChassisSettings) -> tuple[TableVehicleSpec, list[str]]:
    """Its tables go through text, so that they are checked like those of `jounce tabulate`, with the same bits."""
    from orchestrator.suspension.derived import derived_tables

    notes: list[str] = []
    text = as_yaml(derived_tables(vehicle, settings, announce, notes.append))
    return validated(TableVehicleSpec, extended(parse(text, "the tables derived from the vehicle"), VEHICLE)), notes


def _body_structure(vehicle: VehicleSpec, body: FlexibleSpec) -> Structure:
    lead, *_ = placed_units(vehicle).values()
    return structure_of(lead.scope, "body", vehicle.bodies["body"], body)


def _body_ports(spec: VehicleScenario, assembly: ChassisAssembly, body: FlexibleSpec | None) -> BodyPorts | None:
    if isinstance(spec.components.body, OwnSlot):
        return BodyPorts(assembly.attachment_points, assembly.seat, None)
    if body and spec.components.body.model == "flexible":
        return BodyPorts(assembly.attachment_points, assembly.seat, remembered(_body_structure, spec.vehicle, body))
    return None


def _payload_mass(spec: VehicleScenario) -> float:
    payloads = spec.vehicle.all_payloads() if isinstance(spec.vehicle, VehicleSpec) else spec.vehicle.payloads
    return sum(each.mass for each in payloads.values())


def _built_in_tires(scenario: Scenario) -> dict[str, TireSettings]:
    slots = {name: scenario.slot("tire", name) for name in scenario.tires()}
    return {name: slot for name, slot in slots.items() if isinstance(slot, TireSettings)}


def _coded_radius(nominal: float, actual: float) -> float:
    """Tires of clearly another size are coded into the controllers, as in a workshop."""
    return nominal if math.isclose(actual, nominal, rel_tol=0.02) else actual


def _tire_sizes(spec: VehicleScenario, radii: dict[str, float], coded: float) -> dict[str, float]:
    """An axle goes by its larger tire. `radii` are those of the built-in tires."""
    sizes = {}
    for corner, axle in spec.vehicle.corners().items():
        largest = max((radii[each] for each in axle.corners if each in radii), default=coded)
        sizes[corner] = _coded_radius(coded, largest) / coded
    return sizes


def _belts(scenario: Scenario) -> dict[str, tuple[float, float, float]]:
    @cache
    def belt_of(path: Path, dynamics: Dynamics) -> BeltInertia:
        return belt_inertia(prepare_tire(path, Road(), dynamics, "point"))

    belts, corners = defaultdict(list), scenario.tires()
    for name, tire in _built_in_tires(scenario).items():
        if tire.dynamics in ("rigid_ring", "file") and belt_of(tire.file, tire.dynamics).mass:
            belts[corners[name]].append(belt_of(tire.file, tire.dynamics))
    return {corner: BeltInertia(*map(sum, zip(*own))) for corner, own in belts.items()}


def full_brake_torque(spec: VehicleScenario) -> float:
    slot = spec.components.brakes
    model = default_model("brakes") if isinstance(slot, OwnSlot) else SLOTS["brakes"][slot.model]
    brakes: Any = model.component()
    return float(brakes.full_pressure * sum(axle.brake_gain for axle in spec.vehicle.corners().values()))


def _steering_range(spec: VehicleScenario) -> Range | None:
    locks = [axle.steering.lock for axle in spec.vehicle.corners().values() if axle.steering]
    return Range(-min(locks), min(locks), "rad") if locks else None


def _height(road: Road, x: float, y: float) -> float:
    return height_near(road, road_point_at(road, x, y, 1.0, 0.0, x), 0.0, 0.0)


def _start(spec: VehicleScenario, road: Road | None) -> Vec3:
    """Up by what the road rises, if the tires see it."""
    x, y = spec.initial.x, spec.initial.y
    return Vec3(x, y, _height(road, x, y) - _height(road, 0.0, 0.0) if road and (x or y) else 0.0)


def _start_grade(spec: VehicleScenario, road: Road) -> float:
    """Over a car's wheelbase."""
    x, y, wheelbase = spec.initial.x, spec.initial.y, 2.7
    return (_height(road, x, y) - _height(road, x - wheelbase, y)) / wheelbase


def _path_offsets(spec: VehicleScenario) -> Curve:
    course = spec.manoeuvre
    if course.name == "lane_change" and spec.initial.y:
        raise spec.initial.error("y: the lanes of `lane_change` lie where they are, and vehicles can share them", "y")
    if course.name != "lane_change" or spec.driver.path_offset or not course.outline:
        return spec.driver.path_offset
    if spec.road.centre_line or spec.driver.path_radius:
        raise course.error("the lanes lie along x, so the path can have no `centre_line` or `path_radius`", "lanes")
    return ideal_line(course.lanes, course.outline.width)


def vehicle_context(scenario: Scenario) -> VehicleContext:
    spec = scenario.spec
    assert isinstance(spec, VehicleScenario)
    vehicle, slots, chassis_vehicle = spec.vehicle, spec.components, _chassis_vehicle(spec)

    assembly: ChassisAssembly | TwoTrackAssembly
    if isinstance(chassis_vehicle, VehicleSpec):
        body = body_spec(spec)
        body_in_chassis = body if body and slots.body.model == "in_chassis" else None
        assembly = remembered(ChassisAssembly, chassis_vehicle, chassis_settings(spec), body_in_chassis)
        body_ports = _body_ports(spec, assembly, body)
    else:
        assembly, body_in_chassis, body_ports = remembered(TwoTrackAssembly, chassis_vehicle), None, None
    laden_mass = assembly.mass + _payload_mass(spec)

    tires, tire_count = _built_in_tires(scenario), len(scenario.tires())
    files = list(dict.fromkeys(tire.file for tire in tires.values()))
    radii = {path: remembered(tire_size, path).rolling_radius for path in files}
    rolling_radius = vehicle.rolling_radius
    if len(tires) == tire_count:
        rolling_radius = _coded_radius(rolling_radius, sum(radii.values()) / len(radii))
    road, road_notes = build_road(spec.road)
    replay = replay_controls(spec, chassis_vehicle, assembly) if spec.replay else None
    return VehicleContext(
        vehicle=vehicle,
        chassis_vehicle=chassis_vehicle,
        labels={
            "wheel": list(vehicle.corners()),
            "inner": [name for name, side in vehicle.sides().items() if side.wheel.dual],
            "damper": [name for name, side in vehicle.sides().items() if side.damper],
            "attachment": list(body_ports.attachments) if body_ports else [],
        },
        mass=assembly.mass,
        laden_mass=laden_mass,
        wheel_centres=assembly.wheel_centres(),
        rolling_radius=rolling_radius,
        tire_sizes=_tire_sizes(spec, {name: radii[tire.file] for name, tire in tires.items()}, rolling_radius),
        peak_slip=max((remembered(peak_slip, path, laden_mass * GRAVITY / tire_count) for path in files), default=None),
        belts=_belts(scenario),
        full_brake_torque=full_brake_torque(spec),
        handling=lambda: handling_of(chassis_vehicle, assembly, laden_mass, tires),
        has_air_brakes=getattr(slots.brakes, "model", "") == "air",
        has_direct_drive=getattr(slots.powertrain, "model", "") == "direct",
        has_electric_drive=getattr(slots.powertrain, "model", "") == "electric",
        steering_input=getattr(slots.chassis, "steering_input", "either"),
        steering_range=_steering_range(spec),
        body_ports=body_ports,
        body_in_chassis=body_in_chassis,
        road=road,
        road_notes=tuple(road_notes),
        wind=spec.wind,
        start=_start(spec, road if tires else None),
        start_grade=_start_grade(spec, road) if tires else 0.0,
        initial_speed=float(replay.speed.values[0]) if replay else spec.initial.speed,
        driver=spec.driver,
        replay=replay,
        path_offsets=Curve() if isinstance(slots.driver, OwnSlot) else _path_offsets(spec),
        step=spec.step,
        duration=spec.duration,
    )


def standing_on_road(context: VehicleContext, spec: VehicleScenario) -> VehicleContext:
    """For a vehicle whose tires are the user's own, once it is known that they read the road."""
    return replace(context, start=_start(spec, context.road), start_grade=_start_grade(spec, context.road))


def with_path(context: VehicleContext, spec: VehicleScenario) -> VehicleContext:
    """For a vehicle whose driver is the user's own, once it is known that the path is read."""
    return replace(context, path_offsets=_path_offsets(spec))
