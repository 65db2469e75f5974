"""jounce tabulate."""

import json
from pathlib import Path

from fmu_components.chassis.details import Details
from fmu_components.chassis.vehicle import VehicleSpec
from fmu_components.core.errors import InputError, Location
from fmu_components.core.shipped import DAMPER, TIRE, VEHICLE
from fmu_components.structure.arrays import one_thread
from orchestrator.cli.terminal import announce, out
from orchestrator.results.page import save_page
from orchestrator.scenario.derived import derived_tables
from orchestrator.scenario.loading import load_scenario
from orchestrator.scenario.resolved import as_yaml

_HEADING = "# Written by jounce tabulate. Bare numbers are SI. Run it with `components: {chassis: two_track}`.\n"


def write_tables(reference: str, assignments: list[str], file: Path | None) -> None:
    path = VEHICLE.find(reference)
    scenario = load_scenario("two_track", [f"vehicle={json.dumps(str(path), ensure_ascii=False)}", *assignments])
    vehicle = getattr(scenario.spec, "vehicle", None)
    if not isinstance(vehicle, VehicleSpec):
        raise InputError("has tables already, and no linkage to derive them from", Location(path))
    with scenario.parameters.in_force(), one_thread():
        document = derived_tables(vehicle, Details(), announce)
    own = {
        kind.noun: given.stem if given in kind.shipped().values() else str(given.resolve())
        for kind, given in ((TIRE, vehicle.tire), (DAMPER, vehicle.damper))
        if given
    }
    written = save_page(_HEADING + as_yaml(own | document), file, f"{path.stem}_tables", ".yaml")
    out.print(f"Tables: {written}", soft_wrap=True)
