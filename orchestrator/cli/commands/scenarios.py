"""The commands that help to write a scenario, and to hand it on."""

from pathlib import Path
from typing import Annotated

import typer

from orchestrator.cli.commands.shared import JsonOption, ScenarioArgument
from orchestrator.cli.options import FlavourOption, PlatformOption, SetOption, with_flavour


def list_shipped(as_json: JsonOption = False) -> None:
    """List the shipped scenarios and data files."""
    from orchestrator.cli.shipped import print_shipped

    print_shipped(as_json=as_json)


def new(
    name: Annotated[Path, typer.Argument(help="The file to write. KIND.schema.json gives a schema for editors.")],
    slot: Annotated[
        str | None,
        typer.Option(
            help="Write a component for abs, brakes, sensors, driver, powertrain, tire, damper, body or chassis."
        ),
    ] = None,
) -> None:
    """Write a commented scenario, or a small component to edit."""
    from orchestrator.cli.new import write_new

    write_new(name, slot)


def check(
    scenario: ScenarioArgument,
    assignments: SetOption = None,
    run_code: Annotated[
        bool, typer.Option("--run-code", help="Also run the FMU files and Python files that it names.")
    ] = False,
) -> None:
    """Check a scenario, its files and its wiring.

    Runs no FMU file or Python file unless asked.
    """
    from orchestrator.cli.check import run_check

    run_check(scenario, assignments or [], run_code=run_code)


def signals(
    scenario: ScenarioArgument,
    assignments: SetOption = None,
    parameters: Annotated[bool, typer.Option("--parameters", help="List the FMI parameters instead.")] = False,
    inputs: Annotated[bool, typer.Option("--inputs", help="List the inputs and what feeds them instead.")] = False,
    as_json: JsonOption = False,
) -> None:
    """List the signals that a scenario records, with their units."""
    from orchestrator.cli.signals import print_signals

    print_signals(scenario, assignments or [], parameters=parameters, inputs=inputs, as_json=as_json)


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
) -> None:
    """Export a scenario for Simulink and other tools."""
    from orchestrator.cli.export import export_system

    export_system(scenario, with_flavour(assignments, flavour), file, platforms or [], without or [], expose or [])
