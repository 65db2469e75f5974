"""Reading a scenario with its overrides."""

import difflib
import json
import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fmu_components.core.document import Mapping, extended, load, merged, parse
from fmu_components.core.errors import InputError, Location, suggestion
from fmu_components.core.schema import validated
from fmu_components.core.shipped import SCENARIO
from orchestrator.scenario.schema import PER_WHEEL, MechanismScenario, VehicleScenario


@dataclass(frozen=True)
class Scenario:
    name: str
    spec: VehicleScenario | MechanismScenario
    per_wheel: dict[str, Any]
    """The slots that differ from the common one, by key, such as `tire.fl`."""

    def slot(self, kind: str, corner: str) -> Any:
        return self.per_wheel.get(f"{kind}.{corner}") or getattr(self.spec.components, kind)

    def ticks(self, seconds: float) -> int:
        return max(math.ceil(seconds / self.spec.step - 1e-6), 1)


def as_assignments(overrides: dict[str, Any]) -> list[str]:
    """Python values as the command line would give them."""

    def plain(value: Any) -> Any:
        return value.tolist() if hasattr(value, "tolist") else str(value)

    return [f"{key}={json.dumps(value, default=plain, ensure_ascii=False)}" for key, value in overrides.items()]


def _override(assignment: str) -> Mapping:
    key, equals, text = assignment.partition("=")
    where, path = Location(f"--set {key}"), key.strip().split(".")
    if not equals or not all(path):
        raise InputError("expected KEY=VALUE, such as initial.speed='80 km/h'", where)
    slot = PER_WHEEL.get(path[1].lower()) if len(path) > 2 and path[0].lower() == "components" else None
    value = parse(text, where.source)
    if slot and path[2].lower() not in slot.model_fields and (len(path) > 3 or isinstance(value, Mapping)):
        path[1:3] = [f"{path[1]}.{path[2]}"]
    for name in reversed(path):
        section = Mapping(where)
        section.put(name, value, where)
        value = section
    return extended(value, SCENARIO)


def _take_per_wheel(document: Mapping) -> dict[str, tuple[Any, Location | None]]:
    """Remove keys such as `tire.fl` from `components`, and return each on top of its common slot."""
    components, taken = document.get(document.spelling("components")), {}
    if isinstance(components, Mapping):
        for key in [key for key in components if key.lower().startswith(tuple(f"{kind}." for kind in PER_WHEEL))]:
            own, common = components.pop(key), components.get(components.spelling(key.partition(".")[0]))
            if not isinstance(own, Mapping):
                raise InputError(f"components.{key}: expected a section of `key: value`", components.places[key])
            taken[key.lower()] = merged(common, own) if isinstance(common, Mapping) else own, components.places[key]
    return taken


def load_scenario(reference: str | Path, assignments: Iterable[str] = ()) -> Scenario:
    path = SCENARIO.find(str(reference))
    document = load(path, SCENARIO)
    for assignment in assignments:
        document = merged(document, _override(assignment))
    document.where = Location(path)
    if document.spelling("mechanism") in document:
        return Scenario(path.stem, validated(MechanismScenario, document), {})
    if document.spelling("vehicle") not in document:
        for key in document:
            if difflib.get_close_matches(key.lower(), ["mechanism"]):
                raise InputError(f"unknown key '{key}'; did you mean 'mechanism'?", document.places[key])
    taken = _take_per_wheel(document)
    spec = validated(VehicleScenario, document)
    corners = {corner.lower(): corner for corner in spec.vehicle.corners()}
    per_wheel = {}
    for key, (section, where) in taken.items():
        kind, _, corner = key.partition(".")
        if corner not in corners:
            raise InputError(f"the vehicle has no corner '{corner}'; {suggestion(corner, corners.values())}", where)
        per_wheel[f"{kind}.{corners[corner]}"] = validated(PER_WHEEL[kind], section)
    return Scenario(path.stem, spec, per_wheel)
