"""Fitting a vehicle to logs."""

from dataclasses import dataclass
from typing import Any

from fmu_components.reading.document import Reference
from orchestrator.api.table import Table
from orchestrator.arguments import FileName, core_count, optional_path, whole_number
from orchestrator.fitting.findings import Finding, findings, notes_on, summary_of
from orchestrator.fitting.outputs import titled_grids, write_fit
from orchestrator.fitting.schema import load_fit
from orchestrator.fitting.session import carry_out
from orchestrator.results.folder import claim, refuse_used
from orchestrator.scenario.loading import Overrides, as_assignments


@dataclass(kw_only=True, repr=False, eq=False)
class VehicleFit(Table):
    """A row for each parameter, in SI, with its confidence interval from `low` to `high`."""

    vehicle: dict[str, Any]
    """The fitted one, to give as the override `vehicle`."""
    summary: dict[str, Any]
    """Under `fit_to` and `check_on`, the `errors` of each stretch by role."""


def fit(
    file: Reference, overrides: Overrides = None, *, out: FileName | None = None, workers: int | None = None
) -> VehicleFit:
    """Find a vehicle's parameters from the logs that a fit file names, and predict its other stretches.

    `overrides` change the scenario that replays each stretch. The replays run in `workers` processes, by default one
    for each core. `out` is a new or empty folder for vehicle.yaml, summary.json and the report.
    """
    count = core_count() if workers is None else whole_number(workers, "workers", 1)
    folder, assignments = optional_path(out, "out"), as_assignments(overrides)
    if folder:
        refuse_used(folder)
    name, spec = load_fit(file)
    outcome = carry_out(spec, assignments, count)
    rows = findings(outcome)
    summary = summary_of(outcome, rows, list(notes_on(outcome, rows)))
    if folder:
        write_fit(name, spec.description, outcome, rows, summary, claim(folder, numbered=False))
    return VehicleFit(
        columns=list(Finding._fields),
        rows=[*rows],
        notes=summary["notes"],
        _display=[each for title, grid in titled_grids(outcome, rows).items() for each in (title, grid, "")],
        vehicle=outcome.vehicle,
        summary=summary,
    )
