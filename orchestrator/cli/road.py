"""jounce road."""

from pathlib import Path

from fmu_components.core.errors import InputError, Location
from fmu_components.reading.columns import read_columns
from fmu_components.reading.shipped import ROAD, SCENARIO
from fmu_components.road.building import build_road
from fmu_components.road.profiles import read_road_file
from fmu_components.road.scan import as_stored
from fmu_components.road.surface import Road
from orchestrator.cli.output import new_file, print_csv, print_notes
from orchestrator.cli.terminal import out, print_table
from orchestrator.reports.page import page, save_page, table
from orchestrator.rigs.road import heights_at, survey
from orchestrator.scenario.loading import load_scenario
from orchestrator.scenario.schema import VehicleScenario


def _is_scenario(reference: str) -> bool:
    return reference.lower().endswith((".yaml", ".yml")) or reference.lower() in SCENARIO.shipped()


def _read(reference: str, assignments: list[str], height_unit: str | None) -> tuple[Road, list[str]]:
    """A file in its own coordinates, or a scenario's road as the vehicle meets it."""
    if not _is_scenario(reference):
        if assignments:
            raise InputError("goes with a scenario, not with a road file", Location("--set"))
        scan = read_road_file(ROAD.find(reference), height_unit)
        return as_stored(scan), scan.notes
    scenario = load_scenario(reference, [*assignments, *([f"road.height_unit={height_unit}"] if height_unit else [])])
    if not isinstance(scenario.spec, VehicleScenario):
        raise InputError("has no vehicle, and so no road", scenario.spec.where())
    return build_road(scenario.spec.road)


def show_road(
    reference: str, assignments: list[str], height_unit: str | None, points: Path | None, report: Path | None
) -> None:
    road, notes = _read(reference, assignments, height_unit)
    print_notes(notes)
    if points:
        rows = [(x, y) for _, (x, y) in read_columns(points, {"x": "m", "y": "m"})]
        heights = (f"{x:.12g},{y:.12g},{round(z, 9) + 0.0:.12g}" for (x, y), z in zip(rows, heights_at(road, rows)))
        print_csv(["x,y,z", *heights], report)
        return
    report = new_file(report, f"{Path(reference).stem}_road", ".html")
    lines, figures = survey(road, is_file=not _is_scenario(reference))
    print_table(lines.items())
    path = save_page(page(Path(reference).name, "", table(lines), notes, figures), report, report.stem)
    out.print(f"Report: {path}", soft_wrap=True)
