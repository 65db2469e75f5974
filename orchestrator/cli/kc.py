"""jounce kc."""

import json
from pathlib import Path

from fmu_components.chassis.vehicle import VehicleSpec
from fmu_components.core.errors import InputError, JounceError
from fmu_components.reading.document import Mapping, load, parse
from fmu_components.reading.shipped import SCENARIO, VEHICLE, FileKind
from fmu_components.reading.text import read_text
from orchestrator.cli.output import print_notes
from orchestrator.cli.terminal import announce, out, print_table
from orchestrator.results.folder import claim, refuse_used
from orchestrator.rigs.kc_report import write_results
from orchestrator.rigs.kc_results import measure
from orchestrator.scenario.loading import Scenario, load_scenario
from orchestrator.scenario.schema import VehicleScenario

_EITHER = FileKind("scenario or vehicle", f"{SCENARIO.pattern} {VEHICLE.pattern}")
_VEHICLE_KEYS = VehicleSpec.model_fields.keys() - VehicleScenario.model_fields.keys()


def _is_vehicle(path: Path) -> bool:
    """By its own keys, or else by those of what it extends."""
    if path.suffix.lower() in (".ssp", ".ssd"):
        return False
    own = parse(read_text(path, 2_000_000), path)
    keys = {key.lower() for key in own} if isinstance(own, Mapping) else set()
    if keys & (VehicleScenario.model_fields.keys() - VehicleSpec.model_fields.keys() - {"components"}):
        return False
    try:
        return bool(keys & _VEHICLE_KEYS) or "axles" in load(path, VEHICLE)
    except InputError:
        return False


def _load(path: Path, assignments: list[str]) -> Scenario:
    """A vehicle's own keys may be set without `vehicle.` before them."""
    if not _is_vehicle(path):
        return load_scenario(path, assignments)
    own = [
        "vehicle." * (each.split("=")[0].split(".")[0].strip().lower() in _VEHICLE_KEYS) + each for each in assignments
    ]
    return load_scenario("abs_braking", [f"vehicle={json.dumps(str(path), ensure_ascii=False)}", *own])


def run_kc(reference: str, assignments: list[str], folder: Path | None) -> None:
    if folder:
        refuse_used(folder)
    path = _EITHER.find(reference)
    results = measure(_load(path, assignments), announce)
    folder = claim(folder or Path("runs", f"{path.stem}_kc"), numbered=folder is None)
    try:
        write_results(results, path.stem, folder)
    except OSError as error:
        raise JounceError(f"cannot write the results in {folder}: {error.strerror or error}") from error
    header, *rows = results.table()
    print_table(rows, header)
    print_notes(results.notes)
    out.print(f"Report: {folder / 'report.html'}", soft_wrap=True)
    out.print(f"Curves: {folder / 'curves.csv'}", soft_wrap=True)
