"""Giving users' components the scenario's road, path, speed and pedal: as model data, or as signals.

Whether an FMU is added to give the signals is decided from names, before anything is wired, and may err towards adding
it. What is really read is judged from the wiring, in `unread_surroundings.py`.
"""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from lxml import etree

from fmu_components.core.component import Prepared
from fmu_components.core.declaration import Struct, fields, is_struct
from fmu_components.core.scripts import SCRIPTS, users_code
from fmu_components.driver.model import pedal_table, reference_path, speed_profile
from fmu_components.export.description import TOOL
from fmu_components.reading.archive import open_archive
from fmu_components.surroundings import PedalTable, ReferencePath, Road, SpeedProfile
from fmu_components.tire.component import Tire
from fmu_components.tire.ring import RingTire
from fmu_components.vehicle.context import VehicleContext
from orchestrator.composition.fmi_parameters import declared_variables
from orchestrator.scenario.loading import Scenario
from orchestrator.scenario.slots import OwnSlot

PATH = "path"
"""The name of the component that gives the path as signals."""
PATH_INPUTS = {"vehicle.x": "position.x", "vehicle.y": "position.y", "vehicle.yaw": "yaw", "vehicle.speed": "speed"}
GROUND_SIGNAL = re.compile(r"\bground\.(height|normal|friction)", re.IGNORECASE)
PATH_SIGNAL = re.compile(
    r"\bpath\.(station|error|heading_error|curvature|target_speed|speed_wanted|preview\[)|\bdriver\.follow\.target",
    re.IGNORECASE,
)
_MAKERS: dict[type, Callable[[VehicleContext], Struct]] = {
    Road: lambda context: context.road,
    ReferencePath: reference_path,
    SpeedProfile: speed_profile,
    PedalTable: pedal_table,
}


def _offered_in(kind: Any) -> Iterator[type]:
    if kind in _MAKERS:
        yield kind
    elif is_struct(kind):
        for part in fields(kind).values():
            yield from _offered_in(part)


def data_taken(source: object) -> set[type]:
    """Which of the scenario's data a user's component has among its own."""
    return set(_offered_in(type(source.data))) if isinstance(source, Prepared) else set()


def _filled(data: Struct, context: VehicleContext) -> Struct:
    kind: type = type(data)
    if kind in _MAKERS:
        return _MAKERS[kind](context)
    for name, part in fields(kind).items():
        if is_struct(part):
            setattr(data, name, _filled(getattr(data, name), context))
    return data


def with_surroundings(prepared: Prepared, context: VehicleContext) -> Prepared:
    """A user's component, with the scenario's data wherever its own has one of their types."""
    notes = context.road_notes if Road in data_taken(prepared) else ()
    return replace(prepared, data=_filled(prepared.data, context), notes=notes)


def _inputs_of_fmu(path: Path) -> list[str]:
    """Of any FMI version. What is wrong with a description is reported when the FMU is opened."""
    with open_archive(path) as archive:
        try:
            root = etree.fromstring(archive.read("modelDescription.xml"), etree.XMLParser(resolve_entities=False))
        except (KeyError, etree.XMLSyntaxError):
            return []
    if root.get("generationTool") == TOOL and root.get("modelName") in (Tire.identifier, RingTire.identifier):
        return []  # the road is part of its data, and what it gets as `ground` adds to that
    return [str(name) for name in root.xpath("ModelVariables/*[@causality='input']/@name")]


def _inputs_of_class(owner: Any) -> list[str]:
    path = SCRIPTS[owner.__module__].files[0]
    with users_code(path):
        slave = owner(instance_name=owner.__name__, resources=str(path.parent))
        return [each.name for each in slave.vars.values() if each.causality and each.causality.name == "input"]


def input_names(source: Prepared | Path | type) -> list[str]:
    if isinstance(source, Prepared):
        return list(declared_variables("", source.component, "input"))
    return _inputs_of_fmu(source) if isinstance(source, Path) else _inputs_of_class(source)


def names_signal(signal: re.Pattern[str], slot: OwnSlot, inputs: list[str]) -> bool:
    """Whether a component has an input of such a name, or has one in its `connect` section."""
    return any(map(signal.match, inputs)) or bool(signal.search(json.dumps(slot.connect, default=str)))


def formulas_of(scenario: Scenario) -> str:
    """The sections that may name a signal, as one text."""
    sections = [scenario.spec.as_written(key) for key in ("inputs", "events", "outputs", "live", "others")]
    return json.dumps(sections, default=str)
