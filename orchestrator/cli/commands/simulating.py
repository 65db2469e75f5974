"""The commands that run a scenario."""

import signal
from pathlib import Path
from typing import Annotated

import typer

import orchestrator
from orchestrator.cli.options import (
    ChannelOption,
    DbcOption,
    FlavourOption,
    JsonOption,
    ScenarioArgument,
    SetOption,
    with_flavour,
)
from orchestrator.cli.output import exit_unless, print_display, print_json, print_notes, print_result
from orchestrator.cli.terminal import without_garbage_collection

RunFolderOption = Annotated[Path | None, typer.Option("--out", help="A new or empty folder. Default: runs/NAME.")]
PortOption = Annotated[int, typer.Option(min=0, max=65535, help="On 127.0.0.1; 0 takes any free one.")]
BrowserOption = Annotated[bool, typer.Option(help="Open the page in the default browser.")]
_FORMAT = typer.Option("--format", metavar="csv|mat|mf4", help="Write the signals in this format too. Repeatable.")


def run(
    scenario: ScenarioArgument,
    folder: RunFolderOption = None,
    assignments: SetOption = None,
    realtime: Annotated[bool, typer.Option("--realtime", help="Pace the steps to the wall clock.")] = False,
    flavour: FlavourOption = None,
    formats: Annotated[list[str] | None, _FORMAT] = None,
    as_json: JsonOption = False,
) -> None:
    """Simulate a scenario, and write its signals and a report."""
    with without_garbage_collection():
        from orchestrator.readying.standby import start_for_command

        start_for_command()
        from orchestrator.cli.run import conclude, run_with_progress
        from orchestrator.results.formats import file_names

    exports = file_names(formats or [])
    result = run_with_progress(scenario, with_flavour(assignments, flavour), folder, realtime=realtime)
    exit_unless(conclude(result, exports, as_json=as_json))


def replay(
    logs: Annotated[
        list[Path], typer.Argument(metavar="LOG...", help="A CSV, VBOX, MDF or CAN log, or several on one clock.")
    ],
    vehicle: Annotated[str, typer.Option(help="A vehicle file, or the name of a shipped one.")] = "sedan",
    channels: ChannelOption = None,
    dbc: DbcOption = None,
    start: Annotated[str | None, typer.Option("--from", metavar="TIME", help="From the log's start.")] = None,
    end: Annotated[str | None, typer.Option("--to", metavar="TIME", help="From the log's start.")] = None,
    folder: RunFolderOption = None,
    assignments: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Drive a vehicle from a log, and compare the two."""
    from orchestrator.api.replay import REPORT
    from orchestrator.cli.run import running

    with running(folder, Path("runs", logs[0].stem)) as out:
        result = orchestrator.replay(
            logs, vehicle, assignments, channels=channels or (), dbc=dbc or (), start=start, end=end, out=out
        )
    if as_json:
        print_notes(result.notes)
        print_json({**result.summary, "errors": result.errors, "folder": str(out), "report": str(out / REPORT)})
    else:
        print_result(result, f"Report: {out / REPORT}")


def view(
    source: Annotated[str, typer.Argument(metavar="RUN_OR_SCENARIO", help="A run folder, or a scenario to run first.")],
    folder: RunFolderOption = None,
    assignments: SetOption = None,
    port: PortOption = 0,
    browser: BrowserOption = True,
) -> None:
    """Watch a run in 3D in a browser, with a time slider."""
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job starts with it ignored
    orchestrator.view(source, assignments, out=folder, port=port, browser=browser)


def drive(
    scenario: ScenarioArgument,
    folder: RunFolderOption = None,
    assignments: SetOption = None,
    b: Annotated[
        list[str] | None, typer.Option("--b", metavar="KEY=VALUE", help="A setting of variant B. Repeatable.")
    ] = None,
    port: PortOption = 8081,
    browser: BrowserOption = True,
) -> None:
    """Drive in real time from a browser, and tune on the way."""
    from orchestrator.cli.run import conclude

    exit_unless(conclude(orchestrator.drive(scenario, assignments, out=folder, b=b, port=port, browser=browser)))


def convert(
    folder: Annotated[Path, typer.Argument(help="A run folder.")], formats: Annotated[list[str], _FORMAT]
) -> None:
    """Write a run's signals into its folder as CSV, MATLAB or MDF4."""
    print_display([f"Signals: {path}" for path in orchestrator.convert(folder, formats)])
