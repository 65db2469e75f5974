"""Keys that the chosen models do not use."""

from collections.abc import Iterable, Iterator
from typing import Any

from fmu_components.chassis.vehicle import LEAD, VehicleSpec
from fmu_components.core.errors import Location
from fmu_components.flexible_body.model import BodySettings
from fmu_components.multibody.description import BushingSpec, Parts, SpringSpec
from fmu_components.powertrain.model import ElectricSettings, EngineSettings
from fmu_components.reading.layers import Unused, layers
from fmu_components.reading.schema import Schema
from fmu_components.reading.tabulated import Curve
from fmu_components.road.features import FAR
from fmu_components.vehicle.description import ColumnSpec
from fmu_components.vehicle.driving import PATH
from fmu_components.vehicle.model import SlotSpec
from fmu_components.vehicle.options import SWITCHES, ChassisSettings
from fmu_components.vehicle.outline import UnitOutline
from orchestrator.scenario.schema import VehicleScenario
from orchestrator.scenario.slots import DRIVEN, OwnSlot, leaves
from orchestrator.scenario.unused.definitions import schemas_in
from orchestrator.scenario.unused.naming import words_in
from orchestrator.wiring.instance import matches

_DIFFERENTIALS = {
    "damping": ("viscous",),
    "preload": ("limited_slip",),
    "locking": ("limited_slip",),
    "coast_locking": ("limited_slip",),
    "capacity": ("twin_clutch", "yaw_control"),
    "overspeed": ("yaw_control",),
}
"""The types that use each key."""
_LEVER = "powertrain.retarder.lever"
_WITHOUT_FOLLOWING = ("path.follow", "path.offset", "path.station", "path.gain", "path.characteristic_speed")
"""The driver's parameters that also act on `path.error`, or on steering from the cockpit."""
_OFFERED = ("steering", "path_radius", "path_offset", "hold_speed", "speed", "speed_by_station", "pedal")
"""The keys that a user's driver may read. Whether it does shows only when it is wired."""


def _is_changed(owner: Schema, key: str) -> bool:
    value, field = getattr(owner, key), type(owner).model_fields[key]
    if isinstance(value, Curve):
        return any(y for _, y in value)
    return bool(value) if field.default_factory else bool(value != field.default)


def _unused(owner: Schema, keys: Iterable[str], reason: str, *due_to: Location | None) -> Iterator[Unused]:
    """A key that states its default loses nothing."""
    for key in keys:
        if owner.written(key) and _is_changed(owner, key):
            yield Unused(key, owner.written(key), f"`{key}` has no effect {reason}", due_to)


def _choice(slot: Schema, key: str = "model") -> tuple[Location | None, ...]:
    """The places that choose a slot's key. Any scenario may choose anew, so it excuses a vehicle's file."""
    keys = ("fmu", "python") if isinstance(slot, OwnSlot) else (key,)
    return layers().first_scenario, *(slot.written(each) for each in keys)


def _model(slot: SlotSpec) -> str:
    return getattr(slot, "model", "")


def _empty_slots(slots: dict[str, SlotSpec]) -> Iterator[Unused]:
    """Their `parameters` are refused when the parts are prepared."""
    for name, slot in slots.items():
        has_own_corner = any(_model(slots[other]) != "none" for other in slots if other.startswith(f"{name}."))
        if _model(slot) in ("none", "rigid", "direct") and not has_own_corner and "." not in name:
            keys = [key for key in type(slot).model_fields if key not in ("model", "parameters")]
            yield from _unused(slot, keys, f"with components.{name}.model: {_model(slot)}", *_choice(slot))


def _body(spec: VehicleScenario) -> Iterator[Unused]:
    chassis, slot = spec.components.chassis, spec.components.body
    body = spec.vehicle.bodies.get("body") if isinstance(spec.vehicle, VehicleSpec) else None
    flexible = body.flexible if body else None
    if not isinstance(slot, BodySettings):
        return
    if _model(chassis) == "two_track":
        keys = ["file", "max_frequency", *(["model"] if slot.model == "in_chassis" else [])]
        yield from _unused(slot, keys, "on the two-track chassis, whose body is rigid", *_choice(chassis))
    elif not flexible and not slot.file:
        yield from _unused(slot, ["max_frequency"], "on a body without a `flexible` section", spec.vehicle.where())
    if not (body and flexible):
        return
    choices = (*_choice(chassis), *_choice(slot))
    if slot.model == "rigid" or _model(chassis) == "two_track":
        keys = list(type(flexible).model_fields) if body.centre else ["damping_ratio", "modes", "max_frequency"]
        yield from _unused(flexible, keys, "while the body is rigid; see components.body.model", *choices)
    elif slot.model == "flexible":
        yield from _unused(flexible, ["outputs", "record_modes"], "without components.body.model: in_chassis", *choices)
    if slot.file:
        yield from _unused(flexible, ["file", "beams"], "beside components.body.file", *_choice(slot, "file"))


def _stateful_elements(spec: VehicleScenario) -> Iterator[Unused]:
    slot, parts = spec.components.chassis, list(schemas_in(spec.vehicle))
    if not isinstance(slot, ChassisSettings):
        return
    is_two_track = slot.model == "two_track"
    for option, switch in SWITCHES.items():
        kinds = (SpringSpec,) if option == "hysteresis" else (BushingSpec, ColumnSpec)
        owners: list[Schema] = [each for each in parts if isinstance(each, kinds) and getattr(each, option, None)]
        if is_two_track:
            reason, choices = "on the two-track chassis", _choice(slot)
            for owner in owners:
                if not isinstance(owner, ColumnSpec):
                    yield from _unused(owner, [option], reason, *choices)
        if is_two_track and option != "friction":
            yield from _unused(slot, [switch], reason, *choices)
        elif option in slot.switched_off():
            for owner in owners:
                yield from _unused(owner, [option], f"until components.chassis.{switch} is set", *_choice(slot, switch))
        elif not owners:
            yield from _unused(slot, [switch], f"on a vehicle whose parts have no `{option}`", spec.vehicle.where())
    for column in (each for each in parts if isinstance(each, ColumnSpec) and slot.steering_input == "angle"):
        keys, reason = ["hand_wheel_inertia", "hand_wheel_damping"], "without components.chassis.steering_input: torque"
        yield from _unused(column, keys, reason, *_choice(slot, "steering_input"))


def units_of(spec: VehicleScenario) -> list[Any]:
    return list(spec.vehicle.all_units().values()) if isinstance(spec.vehicle, VehicleSpec) else [spec.vehicle]


def _axles(spec: VehicleScenario) -> Iterator[Unused]:
    slots = spec.components
    for unit in units_of(spec):
        axles = list(unit.axles.values())
        for owner in (unit, *axles) if _model(slots.abs) != "threshold" else ():
            yield from _unused(owner, ["abs_control"], "without the built-in ABS", *_choice(slots.abs))
        if all(axle.abs_control for axle in axles):
            places = [axle.written("abs_control") for axle in axles]
            yield from _unused(unit, ["abs_control"], "where each axle has its own", *places)
        for axle in axles:
            if _model(slots.brakes) != "air":
                yield from _unused(axle, ["air_brake"], "without components.brakes.model: air", *_choice(slots.brakes))
            if isinstance(slots.powertrain, EngineSettings | ElectricSettings):
                reason, choices = "with an engine or motors, whose file shares the torque", _choice(slots.powertrain)
                yield from _unused(axle, ["drive_share"], reason, *choices, slots.powertrain.where())


def _payloads(spec: VehicleScenario) -> Iterator[Unused]:
    """A vehicle's file may offer a place that scenarios load."""
    for unit in units_of(spec):
        for name, payload in unit.payloads.items():
            if not payload.written("mass"):
                cause = f"the payload '{name}' has no `mass`{payload.as_written().hint}"
                yield Unused("at", payload.written("at"), cause, (layers().first_scenario,))


def _couplings(vehicle: VehicleSpec) -> Iterator[Unused]:
    """A vehicle's file may offer one to the files that extend it."""
    towing = {unit.hitch.to.lower() for unit in vehicle.units.values()}
    for name, unit in vehicle.all_units().items():
        if (name.lower() or LEAD) not in towing:
            due_to = layers().first_scenario, vehicle.written("units")
            yield from _unused(unit, ["coupling"], "while no unit is hitched to it", *due_to)
        if (coupling := unit.coupling) and coupling.type == "ball":
            yield from _unused(coupling, ["roll_stiffness"], "in a ball", coupling.written("type"))


def unused_frames(parts: Parts) -> Iterator[Unused]:
    """A body's own frame holds only its inertia, its structure, and the points that it gives as numbers."""
    for body in parts.bodies.values():
        places = [body.centre, *(body.rod or ())]
        if not (body.points or body.flexible or any(isinstance(place, tuple) for place in places)):
            keys = ["origin"] if body.inertia else ["origin", "rotation"]
            due_to = body.written("centre"), body.written("rod"), body.written("flexible")
            yield from _unused(body, keys, "on a body that is placed by named points", *due_to)


def _differentials(slot: SlotSpec) -> Iterator[Unused]:
    for each in slot.differentials.values() if isinstance(slot, EngineSettings | ElectricSettings) else ():
        for key, types in _DIFFERENTIALS.items():
            if each.type not in types:
                reason = f"in a differential of the type {each.type}; it is for {' and '.join(types)}"
                yield from _unused(each, [key], reason, each.written("type"))


def _retarder(spec: VehicleScenario) -> Iterator[Unused]:
    slot = spec.components.powertrain
    if not isinstance(slot, EngineSettings) or slot.retarder:
        return
    cause = f"{_LEVER} has no effect, since the powertrain has no `retarder`"
    for pattern, entry in spec.inputs.items():
        if pattern.lower() == _LEVER:
            yield Unused("lever", entry.where(), cause, _choice(slot, "retarder"))
    for event in spec.events.values():
        if _LEVER in map(str.lower, event.settings):
            yield Unused("set", event.written("set"), cause, _choice(slot, "retarder"))


def _path_parameters(spec: VehicleScenario) -> Iterator[Unused]:
    """The parameter `path.follow` does what `steering: path` does, and an event or the cockpit may set it."""
    slot = spec.components.driver
    paths = {".".join(path).lower(): path for path, _ in leaves(slot.parameters)}
    names = [*paths, *(name.lower() for event in spec.events.values() for name in event.settings)]
    if any(name.endswith("follow") for name in (*names, *words_in(spec.as_written("live")))):
        return
    for name, path in paths.items():
        if name.startswith("path.") and name not in _WITHOUT_FOLLOWING:
            cause = f"the driver's parameter `{name}` has no effect without `steering: path`"
            yield Unused(path[-1], slot.where("parameters", *path), cause, _choice(spec.driver, "steering"))


def unused_by_own_driver(spec: VehicleScenario, hints: dict[str, str]) -> Iterator[Unused]:
    """`hints` has the keys of `driver` that it does not read, each with the end of the message."""
    for key, hint in hints.items():
        if key != "hold_speed" or spec.driver.hold_speed != "none":
            yield from _unused(spec.driver, [key], f"on your own driver{hint}", *_choice(spec.components.driver))


def _driver(spec: VehicleScenario) -> Iterator[Unused]:
    driver, slots = spec.driver, spec.components
    if isinstance(slots.driver, OwnSlot):
        yield from unused_by_own_driver(spec, {key: "" for key in type(driver).model_fields if key not in _OFFERED})
    elif driver.steering != PATH:
        keys = ["path_radius", "path_offset"]
        yield from _unused(driver, keys, "without `steering: path`", driver.written("steering"))
        yield from _path_parameters(spec)
    if (driver.speed or driver.speed_by_station) and driver.hold_speed != "none":
        places = driver.written("speed"), driver.written("speed_by_station")
        yield from _unused(driver, ["hold_speed"], "beside a table of speeds", *places)


def _unread_controls(spec: VehicleScenario, words: set[str]) -> Iterator[Unused]:
    """`words` are all that formulas and connections may name."""
    driver, slot = spec.driver, spec.components.powertrain
    if _model(slot) == "direct":
        keys = [key for key in ("throttle", "clutch", "gear") if f"driver.{key}" not in words]
        yield from _unused(driver, keys, "without components.powertrain.model: engine", *_choice(slot))
    if _model(slot) == "electric" and "driver.clutch" not in words:
        yield from _unused(driver, ["clutch"], "on the electric drive", *_choice(slot))
    for pattern, entry in spec.inputs.items():
        for name, _ in matches(pattern, DRIVEN) if entry.replace is not None else ():
            if (output := f"driver.{name.partition('.')[2]}") not in words:
                reason = f"on {name} while inputs.{pattern} at {entry.where()} replaces it; `add` there would add to it"
                yield from _unused(driver, DRIVEN[name], reason, entry.where())
                for event in spec.events.values():
                    if output in map(str.lower, event.settings):
                        cause = f"setting {output} has no effect {reason}"
                        yield Unused("set", event.written("set"), cause, (entry.where(),))


def _surroundings(spec: VehicleScenario) -> Iterator[Unused]:
    road, units = spec.road, list[UnitOutline](units_of(spec))
    split = road.split
    if split and split.start == -FAR and road.friction not in ("dry", 1.0, split.left, split.right):
        yield from _unused(road, ["friction"], "while `split` covers the whole road", road.written("split"))
    if not any(unit.aerodynamics or unit.drag_area for unit in units) and not spec.components.chassis.parameters:
        yield from _unused(spec.wind, ["speed"], "on a vehicle without `aerodynamics`", spec.vehicle.where())
    if not spec.wind.speed:
        yield from _unused(spec.wind, ["heading"], "without the wind's `speed`", spec.wind.written("speed"))


def _manoeuvre(spec: VehicleScenario) -> Iterator[Unused]:
    if spec.manoeuvre.name != "sine_with_dwell":
        reason = "unless the manoeuvre is sine_with_dwell"
        yield from _unused(spec.manoeuvre, ["least_displacement"], reason, spec.manoeuvre.written("name"))


def unused_by_models(spec: VehicleScenario, slots: dict[str, SlotSpec], has_own_components: bool) -> Iterator[Unused]:
    """The user's own components may read any of the driver's outputs."""
    yield from _empty_slots(slots)
    yield from _body(spec)
    yield from _stateful_elements(spec)
    yield from _axles(spec)
    yield from _payloads(spec)
    if isinstance(spec.vehicle, VehicleSpec):
        yield from _couplings(spec.vehicle)
    yield from _differentials(spec.components.powertrain)
    yield from _retarder(spec)
    yield from _driver(spec)
    yield from _surroundings(spec)
    yield from _manoeuvre(spec)
    if not has_own_components:
        sections = [spec.as_written(key) for key in ("inputs", "events", "live", "others")]
        words = {word.removeprefix("main.") for word in words_in([*sections, spec.as_written("outputs")])}
        yield from _unread_controls(spec, words)


def unused_files(kind: str, corners: list[tuple[SlotSpec, list[Any]]]) -> Iterator[Unused]:
    """A vehicle's `tire` or `damper`. Each corner has its slot, and its axle, unit and vehicle."""
    taken, passed_over = set[int](), list[tuple[Schema, tuple[Location | None, ...]]]()
    for slot, owners in corners:
        naming = [owner for owner in owners if getattr(owner, kind)]
        takes_file = not (isinstance(slot, OwnSlot) or slot.written("file") or _model(slot) in ("network", "none"))
        if naming and takes_file:
            taken.add(id(naming[0].as_written()))
        places = (*_choice(slot), slot.written("file"), *(owner.written(kind) for owner in naming))
        passed_over += [(owner, places) for owner in naming]
    for owner, places in passed_over:
        if id(owner.as_written()) not in taken:
            yield from _unused(owner, [kind], f"where components.{kind} or an axle chooses another", *places)
