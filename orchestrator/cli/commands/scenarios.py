"""The commands that help to write a scenario, and to hand it on."""

from pathlib import Path
from typing import Annotated

import typer

import orchestrator
from orchestrator.api.table import cell_text, display_of
from orchestrator.cli.options import (
    FlavourOption,
    FmiOption,
    InterfaceOption,
    JsonOption,
    PlatformOption,
    ScenarioArgument,
    SetOption,
    SourcesOption,
    with_flavour,
)
from orchestrator.cli.output import print_display, print_result


def list_shipped(as_json: JsonOption = False) -> None:
    """List the shipped scenarios and data files."""
    print_result(orchestrator.list(), as_json=as_json)


def new(
    name: Annotated[Path, typer.Argument(help="The file to write. KIND.schema.json gives a schema for editors.")],
    slot: Annotated[
        str | None,
        typer.Option(
            help="Write a component for abs, esc, brakes, sensors, driver, powertrain, regeneration, tire, damper, "
            "body or chassis."
        ),
    ] = None,
    datasheet: Annotated[bool, typer.Option("--datasheet", help="Write a car's datasheet, to fill in.")] = False,
    vehicle: Annotated[
        str | None, typer.Option(metavar="DATASHEET", help="Write this datasheet's car out as an ordinary vehicle.")
    ] = None,
) -> None:
    """Write a scenario, datasheet, vehicle or component to edit."""
    print_result(orchestrator.new(name, slot=slot, datasheet=datasheet, vehicle=vehicle))


def check(
    scenario: ScenarioArgument,
    assignments: SetOption = None,
    run_code: Annotated[
        bool, typer.Option("--run-code", help="Also run the FMU files and Python files that it names.")
    ] = False,
) -> None:
    """Check a scenario or vehicle, its files and its wiring.

    Runs no FMU file or Python file unless asked.
    """
    print_result(orchestrator.check(scenario, assignments, run_code=run_code))


def signals(
    scenario: ScenarioArgument,
    assignments: SetOption = None,
    parameters: Annotated[bool, typer.Option("--parameters", help="List the FMI parameters instead.")] = False,
    inputs: Annotated[bool, typer.Option("--inputs", help="List the inputs and what feeds them instead.")] = False,
    as_json: JsonOption = False,
) -> None:
    """List the signals that a scenario records, with their units."""
    if parameters and inputs and not as_json:
        print_display(display_of(orchestrator.signals(scenario, assignments, parameters=True)))
        parameters = False
    names = orchestrator.signals(scenario, assignments, parameters=parameters, inputs=inputs)
    if as_json:
        names.rows = [list(map(cell_text, row)) for row in names.rows]
    print_result(names, as_json=as_json)


def export(
    scenario: ScenarioArgument,
    file: Annotated[
        Path,
        typer.Option(
            "--out",
            help="NAME.fmu for one FMU of everything, or NAME.ssp for a system. Replaces only an earlier export.",
        ),
    ],
    without: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Leave a component out and expose its ports. Repeatable.")
    ] = None,
    expose: Annotated[
        list[str] | None,
        typer.Option(metavar="INPUT", help="Make this an input of the FMU; it may hold a *. Repeatable."),
    ] = None,
    assignments: SetOption = None,
    platforms: PlatformOption = None,
    flavour: FlavourOption = None,
    fmi: FmiOption = 2,
    interface: InterfaceOption = "co_simulation",
    sources: SourcesOption = False,
) -> None:
    """Export a scenario for Simulink and other tools."""
    overrides = with_flavour(assignments, flavour)
    print_result(
        orchestrator.export(
            scenario,
            overrides,
            out=file,
            without=without or (),
            expose=expose or (),
            platforms=platforms or (),
            fmi=fmi,
            interface=interface,
            sources=sources,
        )
    )
