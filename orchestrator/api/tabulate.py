"""A vehicle's suspensions as two-track tables."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fmu_components.chassis.vehicle import VehicleSpec
from fmu_components.core.errors import InputError
from fmu_components.reading.document import (
    FORMAT_VERSION,
    Reference,
    as_json,
    find_origin,
    load,
    location_of,
    with_full_paths,
)
from fmu_components.reading.shipped import DAMPER, TIRE, VEHICLE, FileKind
from fmu_components.structure.arrays import one_thread
from fmu_components.vehicle.options import ChassisOptions
from fmu_components.vehicle.outline import DefaultFiles
from orchestrator.api.table import Table, cell_text
from orchestrator.arguments import FileName, announce
from orchestrator.datasheet.writing import files_beside
from orchestrator.reports.page import save_page
from orchestrator.results.display import Grid
from orchestrator.results.saving import copy_new, new_file
from orchestrator.scenario.equipment import equipment_of
from orchestrator.scenario.loading import Overrides, as_assignments, load_scenario, with_vehicle
from orchestrator.scenario.resolved import as_yaml
from orchestrator.scenario.slots import leaves
from orchestrator.suspension.derived import derived_tables

_HEADING = "# Written by jounce tabulate. Bare numbers are SI. It runs on the two-track chassis.\n"


def _reference(given: Path | str, kind: FileKind) -> str:
    """A tire's size marking stays as it is."""
    if isinstance(given, str):
        return given
    return given.stem if given in kind.shipped().values() else str(given.resolve())


def _files(owner: DefaultFiles) -> dict[str, Any]:
    return {kind.noun: _reference(given, kind) for kind, given in ((TIRE, owner.tire), (DAMPER, owner.damper)) if given}


@dataclass(kw_only=True, repr=False, eq=False)
class TabulatedVehicle(Table):
    """A row for each number and table of the vehicle, by its dotted key."""

    vehicle: dict[str, Any]
    """What its file holds."""


def tabulate(vehicle: Reference, overrides: Overrides = None, *, out: FileName | None = None) -> TabulatedVehicle:
    """Measure a vehicle's suspensions as tables for the two-track chassis. `out` is a new .yaml file for them."""
    origin = find_origin(vehicle, VEHICLE)
    path = new_file(out, ".yaml", ".yml")
    scenario = load_scenario("two_track", [*with_vehicle(origin), *as_assignments(overrides)])
    spec, where = getattr(scenario.spec, "vehicle", None), location_of(origin, VEHICLE)
    if not isinstance(spec, VehicleSpec):
        raise InputError("has tables already, and no linkage to derive them from", where)
    with scenario.parameters.in_force(), one_thread():
        document = derived_tables(spec, ChassisOptions(), announce, announce)
    for name, axle in spec.axles.items():
        document["axles"][name] |= _files(axle)
    own = _files(spec)
    components = scenario.datasheet.components if scenario.datasheet else equipment_of(load(origin, VEHICLE))
    if components:
        own |= {"parameters": spec.parameters, "components": with_full_paths(components)}
    if path:
        copy_new(files_beside(document, path))
        save_page(_HEADING + as_yaml(own | document), path)
    plain = json.loads(as_json({"format_version": FORMAT_VERSION} | own | document, where))
    rows = [(".".join(path), value) for path, value in leaves(plain)]
    shown = [
        (key, f"{len(value)} entries" if isinstance(value, list) and len(value) > 3 else cell_text(value))
        for key, value in rows
    ]
    return TabulatedVehicle(columns=["key", "value"], rows=[*rows], _display=[Grid(shown)], vehicle=plain)
