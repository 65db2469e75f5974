"""What the scenario says of the road and the driving that no component of the user's reads."""

from collections.abc import Iterator

from fmu_components.core.errors import InputError
from fmu_components.road.description import RoadSpec
from fmu_components.surroundings import PedalTable, ReferencePath, Road, SpeedProfile
from fmu_components.vehicle.driving import PATH as FOLLOW_PATH
from orchestrator.composition.components import PreparedInstance
from orchestrator.composition.surroundings import PATH, data_taken
from orchestrator.scenario.loading import Scenario
from orchestrator.scenario.schema import VehicleScenario
from orchestrator.scenario.slots import OwnSlot
from orchestrator.scenario.unused.models import unused_by_own_driver
from orchestrator.wiring.connections import Wiring
from orchestrator.wiring.expressions import signals_in

_SPEED_SIGNALS = ("target_speed", "speed_wanted")
_KEYS = {
    ReferencePath: ("steering", "path_radius", "path_offset"),
    SpeedProfile: ("hold_speed", "speed", "speed_by_station"),
    PedalTable: ("pedal",),
}
_WAYS_OUT = {
    ReferencePath: ", which reads neither a `path.*` signal nor a `ReferencePath`",
    SpeedProfile: ", which reads neither `path.target_speed` nor a `SpeedProfile`",
}
_OF_FRICTION = {"friction", "split", "jump", "patches"}


def _read_of_driving(vehicle: Scenario, parts: list[PreparedInstance], wiring: Wiring) -> set[type]:
    own = (part for part in parts if part.prefix == vehicle.prefix and isinstance(part.slot, OwnSlot))
    read = {kind for part in own for kind in data_taken(part.source)}
    for signal in (each for tree in wiring.trees() for each in signals_in(tree)):
        if signal.instance == vehicle.prefix + PATH:
            read.add(SpeedProfile if signal.local_name.endswith(_SPEED_SIGNALS) else ReferencePath)
    return read


def _unread_driving(vehicle: Scenario, parts: list[PreparedInstance], wiring: Wiring) -> list[tuple[InputError, bool]]:
    """An error for each key of `driver` without effect, and whether that key is the user's mistake."""
    spec = vehicle.spec
    if not isinstance(spec, VehicleScenario) or not isinstance(spec.components.driver, OwnSlot):
        return []
    read, hints = _read_of_driving(vehicle, parts, wiring), dict.fromkeys(type(spec.driver).model_fields, "")
    for kind, keys in _KEYS.items():
        for key in keys:
            if key == "steering" and spec.driver.steering != FOLLOW_PATH:
                continue
            if kind in read:
                del hints[key]
            else:
                hints[key] = _WAYS_OUT.get(kind, "")
    with vehicle.layers.reading():
        return [(each.error(), vehicle.layers.is_mistake(each)) for each in unused_by_own_driver(spec, hints)]


def refused_driving(vehicle: Scenario, parts: list[PreparedInstance], wiring: Wiring) -> list[InputError]:
    return [error for error, is_mistake in _unread_driving(vehicle, parts, wiring) if is_mistake]


def driving_notes(vehicle: Scenario, parts: list[PreparedInstance], wiring: Wiring) -> Iterator[str]:
    """On the keys that came with a scenario into which the user's driver was put."""
    spec = vehicle.spec
    has_bends = isinstance(spec, VehicleScenario) and spec.road.centre_line
    if has_bends and ReferencePath not in _read_of_driving(vehicle, parts, wiring):
        yield f"the road's `centre_line` does not reach your own driver{_WAYS_OUT[ReferencePath]}"
    if keys := [f"`{error.subject}`" for error, _ in _unread_driving(vehicle, parts, wiring)]:
        yield f"these keys of `driver` do not reach your own driver: {', '.join(keys)}"


def _stated(road: RoadSpec) -> set[str]:
    plain = RoadSpec.model_construct()
    return {key for key in road.model_fields_set if getattr(road, key) != getattr(plain, key)} - {"centre_line"}


def road_notes(tire: PreparedInstance, vehicle: Scenario, wiring: Wiring) -> Iterator[str]:
    spec = vehicle.spec
    if not isinstance(spec, VehicleScenario) or "road" not in spec.model_fields_set or Road in data_taken(tire.source):
        return
    contact = f"{tire.prefix}contact.{tire.name.rpartition('.')[2]}"
    trees = (tree for target, tree in wiring.feeds.items() if target.instance == tire.name)
    read = {signal.local_name for tree in trees for signal in signals_in(tree) if signal.instance == contact}
    stated = _stated(spec.road)
    if getattr(tire.slot, "acts_at", "") == "contact":
        gives_radius = any(target.name == f"{contact}.loaded_radius" for target in wiring.feeds)
        if "ground.height" not in read and not gives_radius:
            yield "your tire acts on the `road`, but neither takes `ground.height` nor gives `loaded_radius`"
    elif stated - _OF_FRICTION and "ground.height" not in read:
        yield "the shape of the `road` does not reach your own tire, which reads neither `ground.height` nor a `Road`"
    if stated & _OF_FRICTION and "ground.friction" not in read:
        yield "the `road`'s friction does not reach your own tire, which reads neither `ground.friction` nor a `Road`"
