"""All the settings of one vehicle or mechanism that have no effect."""

from collections.abc import Iterator
from itertools import chain

from fmu_components.chassis.scopes import placed_units
from fmu_components.chassis.vehicle import VehicleSpec
from fmu_components.damper.model import DamperSettings
from fmu_components.damper_network.model import NetworkSettings
from fmu_components.flexible_body.model import BodySettings
from fmu_components.multibody.description import BodySpec, LinkSpec, refuse_large
from fmu_components.multibody.scope import Scope
from fmu_components.reading.document import Mapping, load
from fmu_components.reading.layers import Unused, report
from fmu_components.reading.schema import validated
from fmu_components.reading.shipped import BODY, DAMPER, SHIPPED
from fmu_components.reading.span import unreached
from fmu_components.reading.tabulated import TIME, Curve
from fmu_components.structure.description import FrameSpec
from fmu_components.tire.files import model_of
from fmu_components.tire.model import TireSettings
from fmu_components.tire.table_file import TABLE_TIRE
from fmu_components.vehicle.model import SlotSpec
from fmu_components.vehicle.options import ChassisSettings
from orchestrator.scenario.flexible import body_kind, body_spec, flexible_parts
from orchestrator.scenario.schema import MechanismScenario, RunSpec, VehicleScenario
from orchestrator.scenario.slots import OwnSlot
from orchestrator.scenario.unused.definitions import DefinitionLevel, report_definitions, report_sections, schemas_in
from orchestrator.scenario.unused.masses import report_masses
from orchestrator.scenario.unused.models import unused_by_models, unused_frames
from orchestrator.scenario.unused.overridden import unused_common
from orchestrator.scenario.unused.parameters import report_parameters


def _levels(spec: RunSpec) -> Iterator[DefinitionLevel]:
    if isinstance(spec, MechanismScenario):
        yield DefinitionLevel("mechanism", Scope(spec.mechanism))
    if isinstance(spec, VehicleScenario) and isinstance(spec.vehicle, VehicleSpec):
        for owner, unit in placed_units(spec.vehicle).items():
            top = f"vehicle.units.{owner}" if owner else "vehicle"
            yield DefinitionLevel(top, unit.scope)
            for name, axle in zip(unit.spec.axles, unit.axles):
                yield DefinitionLevel(f"{top}.axles.{name}", axle.scope)
                yield from (DefinitionLevel(f"{top}.axles.{name}.side", side) for side in axle.sides)


def _report_masses(spec: RunSpec, level: DefinitionLevel) -> None:
    """The car body keeps its own mass data, unless the chassis solves its modes or it states no `centre`."""
    parts: dict[str, BodySpec | LinkSpec] = {**level.scope.parts.bodies, **level.scope.parts.links}
    for name, part in parts.items():
        flexible, way_out = part.flexible, ""
        if isinstance(spec, VehicleScenario) and (level.path, name) == ("vehicle", "body"):
            slot, chassis = spec.components.body, spec.components.chassis
            is_two_track = isinstance(chassis, ChassisSettings) and chassis.model == "two_track"
            if isinstance(slot, BodySettings) and slot.model == "in_chassis" and not is_two_track:
                flexible, way_out = body_spec(spec), ", or set components.body.model to flexible"
            elif getattr(part, "centre", None):
                flexible = None
        if flexible:
            report_masses(level.scope, name, part, flexible, way_out)


def _frame_files(spec: RunSpec, slots: dict[str, SlotSpec]) -> list[Mapping]:
    files = [part.spec.file for part in flexible_parts(spec)]
    files += [slot.file for slot in slots.values() if isinstance(slot, BodySettings)]
    own = [file for file in dict.fromkeys(files) if file and not file.is_relative_to(SHIPPED)]
    return [load(file, BODY) for file in own if body_kind(file) and file.suffix.lower() in (".yaml", ".yml")]


def _slot_files(slots: dict[str, SlotSpec]) -> Iterator[Mapping]:
    for slot in slots.values():
        if isinstance(slot, DamperSettings | NetworkSettings):
            yield load(slot.file, DAMPER)
        elif isinstance(slot, TireSettings) and model_of(slot.file) == "table":
            yield load(slot.file, TABLE_TIRE)


def _unreached_tables(spec: RunSpec) -> Iterator[Unused]:
    """Each has the place of its key, by which the cases of a study know it."""
    for owner in schemas_in(spec.model_copy(update={"vehicle": None}) if isinstance(spec, VehicleScenario) else spec):
        for key, value in owner:
            if isinstance(value, Curve) and value.axis == TIME and (mistake := unreached(value, spec.span)):
                yield mistake._replace(where=owner.written(key) or mistake.where)


def report_unused(spec: RunSpec, slots: dict[str, SlotSpec], document: Mapping, evaluated: set[str]) -> None:
    """`document` is the scenario as written, and `evaluated` are the parameters that loading it has used."""
    levels, frames = list(_levels(spec)), _frame_files(spec, slots)
    refuse_large(level.scope.parts for level in levels)
    report_definitions(levels)
    for level in levels:
        _report_masses(spec, level)
        for unused in unused_frames(level.scope.parts):
            report(unused)
    for frame in (*(part.spec for part in flexible_parts(spec)), *(validated(FrameSpec, each) for each in frames)):
        report_sections(frame)
    if isinstance(spec, VehicleScenario):
        for unused in unused_by_models(spec, slots, any(isinstance(slot, OwnSlot) for slot in slots.values())):
            report(unused)
        for unused in unused_common(spec, slots):
            report(unused)
    for unused in _unreached_tables(spec):
        report(unused)
    report_parameters(document, evaluated, chain(frames, _slot_files(slots)))
