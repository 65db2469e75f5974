"""The components that a scenario asks for, prepared and in stepping order."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from fmu_components.core.component import Component, Prepared
from fmu_components.core.errors import unknown_name
from fmu_components.driver.model import prepare_path_sensor
from fmu_components.mechanism.prepare import prepare_mechanism
from fmu_components.reading.ranges import Range
from fmu_components.reading.shipped import COMPONENT
from fmu_components.registry import SLOTS, default_model
from fmu_components.surroundings import ReferencePath, Road
from fmu_components.tire.prepare import prepare_contact_point
from fmu_components.vehicle.context import Labels, VehicleContext, with_labels
from fmu_components.vehicle.model import Count, Settings, SlotSpec, Stage
from orchestrator.composition.context import standing_on_road, vehicle_context, with_path
from orchestrator.composition.preparing import Preparer
from orchestrator.composition.surroundings import (
    GROUND_SIGNAL,
    PATH,
    PATH_INPUTS,
    PATH_SIGNAL,
    data_taken,
    formulas_of,
    input_names,
    names_signal,
    with_surroundings,
)
from orchestrator.scenario.loading import Scenario
from orchestrator.scenario.own import load_python
from orchestrator.scenario.schema import MechanismScenario, VehicleScenario
from orchestrator.scenario.slots import OwnSlot, OwnTireSlot

_LOAD_POINT = tuple(f"load.{vector}.{axis}" for vector in ("force", "arm") for axis in "xyz")
"""The variables of `contact` that serve only a tire that acts at the contact point."""


@dataclass(frozen=True)
class NotImportedFile:
    """A user's Python file that may not be imported."""

    path: Path

    def __str__(self) -> str:
        return self.path.name


Source = Prepared | Path | type | NotImportedFile
"""A Jounce component, an .fmu file, a plain pythonfmu class, or a file that may hold either kind of class."""


@dataclass(frozen=True)
class PreparedInstance:
    """One instance of a component. Several may share a `source`, and so an FMU."""

    name: str
    source: Source
    slot: SlotSpec
    stage: Stage
    scope: str = ""
    derived_parameters: dict[str, float] = field(default_factory=dict)
    """Parameters in SI that follow from the scenario, for a Jounce component that has them."""
    built_in_interface: Component | None = None
    """For the user's own, the built-in component of the slot, without data."""
    ranges: Mapping[str, Range] = field(default_factory=dict)
    """In place of the declared ones."""
    unconnected: tuple[str, ...] = ()
    """Variables that are connected to nothing."""
    prefix: str = ""
    """That of its vehicle, with which its name begins."""
    ports: Mapping[str, str] = field(default_factory=dict)
    """For inputs that read a port of another name."""
    serves: str = ""
    """The user's component for which it was added unasked."""

    @property
    def kind(self) -> str:
        """Such as `tire`."""
        return self.name.removeprefix(self.prefix).partition(".")[0]


class _Place(NamedTuple):
    """One instance that a slot has."""

    name: str
    slot: SlotSpec
    scope: str = ""
    side: float | None = None
    """1 on the left, and -1 on the right."""


class _Sources:
    """Instances with the same file or settings share their source."""

    def __init__(self, scenario: Scenario, labels: Labels) -> None:
        self._reads_python, self._labels = scenario.reads_python, labels
        self._own: dict[tuple[Path | None, str | None], Source] = {}
        self._inputs: dict[tuple[Path | None, str | None], list[str]] = {}
        self._formulas = formulas_of(scenario)

    def own(self, slot: OwnSlot) -> Source:
        if slot.python and not self._reads_python and slot.python not in COMPONENT.shipped().values():
            return NotImportedFile(slot.python)
        key = (slot.fmu or slot.python, slot.class_name)
        if key not in self._own:
            self._own[key] = slot.fmu or load_python(slot, self._labels)
        return self._own[key]

    def may_read(self, signal: re.Pattern[str], slot: OwnSlot) -> bool:
        """Whether the component, or a formula, names such a signal."""
        source = self.own(slot)
        if isinstance(source, NotImportedFile) or signal.search(self._formulas):
            return True
        key = (slot.fmu or slot.python, slot.class_name)
        if key not in self._inputs:
            self._inputs[key] = input_names(source)
        return names_signal(signal, slot, self._inputs[key])

    def fill_in(self, context: VehicleContext) -> None:
        """Gives the scenario's data to the user's components that have been loaded."""
        for key, source in self._own.items():
            if isinstance(source, Prepared) and data_taken(source):
                self._own[key] = with_surroundings(source, context)


def _places(slot: str, scenario: Scenario, context: VehicleContext) -> Iterator[_Place]:
    count = default_model(slot).count
    if count == Count.ONE:
        yield _Place(slot, scenario.slots()[slot])
    elif count == Count.PER_DAMPER:
        for corner in context.labels["damper"]:
            yield _Place(f"{slot}.{corner}", scenario.slot(slot, corner), f"damper.{corner}.")
    else:
        axles = context.vehicle.corners()
        for tire, corner in scenario.tires().items():
            scope = f"wheel.{corner}." if tire == corner else f"inner.{corner}."
            side = 1.0 if corner == axles[corner].corners[0] else -1.0
            yield _Place(f"{slot}.{tire}", scenario.slot(slot, tire), scope, side)


def _derived_parameters(context: VehicleContext, side: float | None = None) -> dict[str, float]:
    derived = {"rolling_radius": context.rolling_radius, "initial_speed": context.initial_speed}
    return derived | ({"side": side} if side else {})


def _contact_point(context: VehicleContext) -> Prepared:
    prepared = prepare_contact_point(context.road, context.vehicle.rolling_radius)
    return replace(prepared, notes=(*context.road_notes, *prepared.notes))


def _own_slots(scenario: Scenario, context: VehicleContext) -> list[OwnSlot]:
    slots = (place.slot for slot in SLOTS for place in _places(slot, scenario, context))
    return [*(each for each in slots if isinstance(each, OwnSlot)), *scenario.extras.values()]


def _tires_read_road(slots: list[OwnSlot], sources: _Sources) -> bool:
    return any(
        Road in data_taken(sources.own(tire)) or sources.may_read(GROUND_SIGNAL, tire)
        for tire in slots
        if isinstance(tire, OwnTireSlot)
    )


def _path_is_read(slots: list[OwnSlot], sources: _Sources) -> bool:
    return any(ReferencePath in data_taken(sources.own(each)) or sources.may_read(PATH_SIGNAL, each) for each in slots)


def _path_sensor(context: VehicleContext) -> PreparedInstance:
    """It steps before the driver. Its ports have the names of its signals."""
    prepared = prepare_path_sensor(context)
    return PreparedInstance(PATH, prepared, SlotSpec(), Stage.DRIVER, f"{PATH}.", ports=PATH_INPUTS, serves="driver")


def _fill_slot(
    slot: str, scenario: Scenario, context: VehicleContext, sources: _Sources, preparer: Preparer
) -> Iterator[PreparedInstance]:
    default, contact_point = default_model(slot), None
    for name, spec, scope, side in _places(slot, scenario, context):
        derived = _derived_parameters(context, side)
        if isinstance(spec, OwnTireSlot) and (spec.acts_at == "contact" or sources.may_read(GROUND_SIGNAL, spec)):
            contact_point = contact_point or _contact_point(context)
            contact = PreparedInstance(
                name.replace(slot, "contact", 1), contact_point, SlotSpec(), default.stage, scope
            )
            yield contact if spec.acts_at == "contact" else replace(contact, unconnected=_LOAD_POINT, serves=name)
        if isinstance(spec, OwnSlot):
            interface = with_labels(default.component(), context.labels)
            yield PreparedInstance(name, sources.own(spec), spec, default.stage, scope, derived, interface)
            continue
        assert isinstance(spec, Settings)
        model = SLOTS[slot][spec.model]
        if prepared := preparer.prepared(model, spec):
            ranges, unconnected = model.ranges(spec, context), tuple(model.unconnected(context))
            yield PreparedInstance(name, prepared, spec, default.stage, scope, derived, None, ranges, unconnected)


def _extras(scenario: Scenario, sources: _Sources, derived: dict[str, float]) -> Iterator[PreparedInstance]:
    """The user's components that fill no slot step as the last of the controllers."""
    for name, spec in scenario.extras.items():
        yield PreparedInstance(name, sources.own(spec), spec, Stage.CONTROLLERS, derived_parameters=derived)


def _in_order(parts: list[PreparedInstance]) -> list[PreparedInstance]:
    """By stage, and with each component that names another under `before` moved there."""
    by_name = {part.name: part for part in sorted(parts, key=lambda each: each.stage)}
    names = list(by_name)
    for part in by_name.values():
        if isinstance(part.slot, OwnSlot) and (before := part.slot.before):
            names.remove(part.name)
            later = [name for name in names if before.lower() in (name.lower(), name.partition(".")[0])]
            if not later:
                raise unknown_name(f"there is no other component '{before}'", before, names, part.slot.where("before"))
            names.insert(names.index(later[0]), part.name)
    return [by_name[name] for name in names]


def _vehicle_parts(scenario: Scenario, spec: VehicleScenario) -> list[PreparedInstance]:
    context = vehicle_context(scenario)
    sources, own_slots = _Sources(scenario, context.labels), _own_slots(scenario, context)
    for slot in own_slots:
        sources.own(slot)
    if _tires_read_road(own_slots, sources):
        context = standing_on_road(context, spec)
    parts = []
    if isinstance(spec.components.driver, OwnSlot) and _path_is_read(own_slots, sources):
        context = with_path(context, spec)
        if PATH not in map(str.lower, scenario.extras):
            parts.append(_path_sensor(context))
    sources.fill_in(context)
    preparer = Preparer(context)
    parts += [part for slot in SLOTS for part in _fill_slot(slot, scenario, context, sources, preparer)]
    return [*parts, *_extras(scenario, sources, _derived_parameters(context))]


def prepare_parts(scenario: Scenario) -> list[PreparedInstance]:
    spec = scenario.spec
    if isinstance(spec, VehicleScenario):
        return _in_order(_vehicle_parts(scenario, spec))
    parts = list(_extras(scenario, _Sources(scenario, {}), {}))
    if isinstance(spec, MechanismScenario):
        mechanism = prepare_mechanism(spec.mechanism, spec.step)
        parts.append(PreparedInstance("mechanism", mechanism, spec.components.mechanism, Stage.CHASSIS))
    return _in_order(parts)
