"""The commands. Each imports what it needs when it runs, which keeps the others quick to start."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from orchestrator.cli.options import FlavourOption, PlatformOption, SetOption, with_flavour
from orchestrator.cli.terminal import announce, err, out, print_table, run_app

if TYPE_CHECKING:
    from orchestrator.results.result import Result

app = typer.Typer(
    help="Real-time vehicle co-simulation from FMI 2.0 FMUs.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)

ScenarioArgument = Annotated[str, typer.Argument(help="A scenario or SSP file, or the name of a shipped scenario.")]
ReportOption = Annotated[Path | None, typer.Option("--out", help="A new .html file. Default: named after the input.")]
NamesArgument = Annotated[list[str] | None, typer.Argument(help="Which to run. Default: all.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
_FORMAT = typer.Option("--format", metavar="csv|mat|mf4", help="Write the signals in this format too. Repeatable.")


@app.command()
def run(
    scenario: ScenarioArgument,
    folder: Annotated[Path | None, typer.Option("--out", help="A new or empty folder. Default: runs/NAME.")] = None,
    assignments: SetOption = None,
    realtime: Annotated[bool, typer.Option("--realtime", help="Pace the steps to the wall clock.")] = False,
    flavour: FlavourOption = None,
    formats: Annotated[list[str] | None, _FORMAT] = None,
) -> None:
    """Simulate a scenario and write a run folder with signals, a summary and a report."""
    from rich.progress import BarColumn, Progress, TextColumn

    from orchestrator.results.formats import file_names
    from orchestrator.runner import execute

    exports = file_names(formats or [])
    columns = TextColumn("{task.description}"), BarColumn()
    with Progress(*columns, console=err, transient=True, disable=not err.is_terminal) as bar:
        task = bar.add_task("Preparing", total=None)

        def progress(time: float, duration: float) -> None:
            bar.update(
                task,
                description=f"Simulating {time:6.2f} s",
                completed=time,
                total=None if math.isinf(duration) else duration,
            )

        assignments = with_flavour(assignments, flavour)
        result = execute(scenario, assignments, folder, realtime=realtime, announce=announce, progress=progress)
    _conclude(result, exports)


def _conclude(result: "Result", exports: list[str]) -> None:
    from orchestrator.reports.digest import metric_rows, timing_lines

    summary = result.summary
    out.print(f"{summary['scenario']}: {result.status}")
    rows, timing = metric_rows(summary), timing_lines(summary).items()
    for table in (rows, timing) if "others" in summary else ([*rows, *timing],):
        print_table(table)
    for note in summary["notes"]:
        out.print(f"note: {note}", soft_wrap=True)
    out.print(f"Report: {result.folder / 'report.html'}", soft_wrap=True)
    for name in exports:
        out.print(f"Signals: {result.export(result.folder / name)}", soft_wrap=True)
    if result.status != "completed":
        kept = f" The signals so far are in {result.folder}." if summary["simulated_time"] else ""
        announce(f"error: {summary['message']}.{kept}")
        raise typer.Exit(1)


@app.command()
def view(
    source: Annotated[str, typer.Argument(metavar="RUN_OR_SCENARIO", help="A run folder, or a scenario to run first.")],
    assignments: SetOption = None,
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="On 127.0.0.1. Default: any free one.")] = None,
    browser: Annotated[bool, typer.Option(help="Open the page in the default browser.")] = True,
) -> None:
    """Watch a run in 3D in a browser, with a time slider."""
    from orchestrator.cli.view import run_view

    run_view(source, assignments or [], port, browser=browser)


@app.command()
def drive(
    scenario: ScenarioArgument,
    folder: Annotated[Path | None, typer.Option("--out", help="A new or empty folder. Default: runs/NAME.")] = None,
    assignments: SetOption = None,
    b: Annotated[
        list[str] | None, typer.Option("--b", metavar="KEY=VALUE", help="A setting of variant B. Repeatable.")
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="On 127.0.0.1; 0 takes any free one.")] = 8081,
    browser: Annotated[bool, typer.Option(help="Open the cockpit in the default browser.")] = True,
) -> None:
    """Drive a vehicle in real time from a browser, and change its settings on the way."""
    from orchestrator.cli.drive import run_drive

    _conclude(run_drive(scenario, assignments or [], b or [], folder, port, browser=browser), [])


@app.command()
def convert(
    folder: Annotated[Path, typer.Argument(help="A run folder.")], formats: Annotated[list[str], _FORMAT]
) -> None:
    """Write the signals of an earlier run into its folder as CSV, MATLAB or MDF4 files, with units."""
    from orchestrator.results.formats import file_names, refuse_existing
    from orchestrator.results.result import load

    paths, result = [folder / name for name in file_names(formats)], load(folder)
    for path in paths:
        refuse_existing(path)
    for path in paths:
        out.print(f"Signals: {result.export(path)}", soft_wrap=True)


@app.command()
def compare(
    sources: Annotated[
        list[Path],
        typer.Argument(metavar="RUN_OR_LOG...", help="Run folders, and CSV or MDF logs. The first is the base."),
    ],
    report: Annotated[Path | None, typer.Option("--out", help="A new .html file. Default: comparison.html.")] = None,
    channels: Annotated[
        list[str] | None,
        typer.Option("--channel", metavar="ROLE=NAME", help="A log's channel, as in 'speed=VehSpd(km/h)'. Repeatable."),
    ] = None,
    after: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", min=0.0, help="Take each log's first stop this long after its start."),
    ] = None,
    patterns: Annotated[
        list[str] | None, typer.Option("--signal", metavar="NAME", help="Plot this too; it may hold a *. Repeatable.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Overlay runs and measured logs from brake onset, and tabulate the differences in their metrics."""
    from orchestrator.cli.compare import run_compare

    run_compare(sources, channels or [], after, patterns or [], report, as_json)


@app.command()
def sweep(
    study: Annotated[str, typer.Argument(help="A study file, or the name of a shipped study.")],
    folder: Annotated[Path | None, typer.Option("--out", help="A new folder, or one to resume.")] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler.")] = None,
    workers: Annotated[int | None, typer.Option(min=1, help="Local processes. Default: one for each core.")] = None,
    assignments: SetOption = None,
) -> None:
    """Run the cases of a study, and write a table of their metrics and a report."""
    from orchestrator.cli.sweep import run_sweep

    if not run_sweep(study, assignments or [], folder, scheduler, workers):
        raise typer.Exit(1)


@app.command()
def check(
    scenario: ScenarioArgument,
    assignments: SetOption = None,
    run_code: Annotated[
        bool, typer.Option("--run-code", help="Also run the FMU files and Python files that it names.")
    ] = False,
) -> None:
    """Check a scenario, its files and its wiring. Runs no FMU file or Python file unless asked."""
    from orchestrator.cli.check import run_check

    run_check(scenario, assignments or [], run_code=run_code)


@app.command()
def new(
    name: Annotated[Path, typer.Argument(help="The file to write.")],
    slot: Annotated[
        str | None, typer.Option(help="abs, brakes, sensors, driver, tire, damper, body or chassis.")
    ] = None,
) -> None:
    """Write a commented scenario or, with --slot, a small working component with that slot's ports."""
    from orchestrator.cli.new import write_new

    write_new(name, slot)


@app.command()
def export(
    scenario: ScenarioArgument,
    file: Annotated[Path, typer.Option("--out", help="NAME.fmu for one FMU of everything, or NAME.ssp for a system.")],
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


@app.command("list")
def list_shipped() -> None:
    """List the shipped scenarios and data files."""
    from fmu_components.chassis.vehicle import UNIT
    from fmu_components.powertrain.description import POWERTRAIN
    from fmu_components.reading import shipped
    from fmu_components.reading.document import load
    from fmu_components.reading.text import read_text
    from fmu_components.tire.table_file import TABLE_TIRE
    from orchestrator.scenario.equipment import EQUIPMENT

    rows = []
    for kind in (
        shipped.SCENARIO,
        shipped.STUDY,
        shipped.VEHICLE,
        UNIT,
        shipped.AXLE,
        EQUIPMENT,
        shipped.BODY,
        shipped.REDUCTION,
        shipped.DAMPER,
        POWERTRAIN,
        TABLE_TIRE,
    ):
        rows += [
            (kind.noun, name, str(load(path, kind).get("description", ""))) for name, path in kind.shipped().items()
        ]
    for kind in (shipped.TIRE, shipped.COMPONENT):
        for name, path in kind.shipped().items():
            if path.suffix != ".yaml":
                rows.append((kind.noun, name, read_text(path, 10**6).partition("\n")[0].strip('$ ."')))
    print_table(rows, ("Kind", "Name", "Description"))
    out.print(f"The files are in {shipped.SHIPPED}", soft_wrap=True)


@app.command()
def signals(
    scenario: ScenarioArgument,
    assignments: SetOption = None,
    parameters: Annotated[bool, typer.Option("--parameters", help="List the FMI parameters instead.")] = False,
    inputs: Annotated[bool, typer.Option("--inputs", help="List the inputs and what feeds them instead.")] = False,
) -> None:
    """List the signals that a scenario records, with their units."""
    from orchestrator.cli.signals import print_signals

    print_signals(scenario, assignments or [], parameters=parameters, inputs=inputs)


@app.command()
def tire(
    file: Annotated[str, typer.Argument(help="A .tir or table file, or the name of a shipped tire.")],
    points: Annotated[
        Path | None, typer.Option(help="A CSV file with columns Fz,kappa,alpha,gamma,Vx,p in SI.")
    ] = None,
    report: ReportOption = None,
) -> None:
    """Put a tire on a test rig and write a report, or print its steady forces and moments at given points as CSV."""
    from orchestrator.cli.tire import print_points, show_tire

    if points:
        print_points(file, points)
    else:
        show_tire(file, report)


@app.command()
def kc(
    file: Annotated[str, typer.Argument(metavar="SCENARIO_OR_VEHICLE", help="A file, or the name of a shipped one.")],
    folder: Annotated[Path | None, typer.Option("--out", help="A new or empty folder. Default: runs/NAME_kc.")] = None,
    assignments: SetOption = None,
) -> None:
    """Put a vehicle on a kinematics and compliance rig, print its gradients, and write curves and a report."""
    from orchestrator.cli.kc import run_kc

    run_kc(file, assignments or [], folder)


@app.command()
def road(
    file: Annotated[str, typer.Argument(help="An OpenCRG, .rdf or profile file, or a scenario.")],
    points: Annotated[Path | None, typer.Option(help="A CSV file with columns x,y in m.")] = None,
    report: ReportOption = None,
    height_unit: Annotated[str | None, typer.Option(help="Of a profile that does not state it. Default: m.")] = None,
    assignments: SetOption = None,
) -> None:
    """Plot a road and classify its spectrum, or print its height at given points as CSV."""
    from orchestrator.cli.road import show_road

    show_road(file, assignments or [], height_unit, points, report)


@app.command()
def tabulate(
    vehicle: Annotated[str, typer.Argument(help="A vehicle file, or the name of a shipped one.")],
    file: Annotated[Path | None, typer.Option("--out", help="A new vehicle file. Default: NAME_tables.yaml.")] = None,
    assignments: SetOption = None,
) -> None:
    """Write a vehicle's suspensions as tables for the two-track chassis, to edit or to fill with measurements."""
    from orchestrator.cli.tabulate import write_tables

    write_tables(vehicle, assignments or [], file)


@app.command("fit-damper")
def fit_damper(
    log: Annotated[Path, typer.Argument(help="A dyno log: a CSV file with time, position and force.")],
    file: Annotated[Path | None, typer.Option("--out", help="A new damper file. Default: NAME.yaml.")] = None,
    time: Annotated[str, typer.Option(metavar="COLUMN", help="Its name, its unit in brackets, or both.")] = "",
    position: Annotated[str, typer.Option(metavar="COLUMN", help="Likewise, such as 'LVDT (mm)'.")] = "",
    force: Annotated[str, typer.Option(metavar="COLUMN", help="Likewise, such as '(kN)'.")] = "",
    rate: Annotated[float | None, typer.Option(help="Samples per second, in place of a time column.")] = None,
    rising: Annotated[
        str | None, typer.Option(metavar="rebound|compression", help="The stroke in which the position rises.")
    ] = None,
    cutoff: Annotated[float, typer.Option(help="The position is smoothed above this, in Hz.")] = 120.0,
    max_models: Annotated[int, typer.Option(min=1, max=20, help="The most local models to grow.")] = 10,
    description: Annotated[str, typer.Option(help="For the damper file.")] = "",
) -> None:
    """Fit a damper network to a dyno log, and report its error against the best static table."""
    from fmu_components.damper_network.log import Hints
    from orchestrator.cli.fit_damper import run_fit

    run_fit(log, Hints(time, position, force, rate, rising, cutoff), file, max_models, description)


@app.command()
def reduce(
    source: Annotated[str, typer.Argument(help="A reduction file or a frame file, or the name of a shipped one.")],
    file: Annotated[Path | None, typer.Option("--out", help="A new body file. Default: NAME.npz.")] = None,
    interface: Annotated[
        list[str] | None, typer.Option(metavar="NODE", help="A node of a frame file to attach to. Repeatable.")
    ] = None,
) -> None:
    """Make a flexible body from a beam frame, or from CalculiX, Abaqus, Nastran or SID files, and write a report."""
    from orchestrator.cli.reduce import run_reduce

    run_reduce(source, interface or [], file)


@app.command()
def linearize(
    scenario: ScenarioArgument,
    file: Annotated[Path | None, typer.Option("--out", help="A new .mat file. Default: NAME.mat.")] = None,
    assignments: SetOption = None,
    max_frequency: Annotated[
        float | None, typer.Option(help="Keep modes up to this, in Hz. Default: 50 for a vehicle, else 1000.")
    ] = None,
) -> None:
    """List the modes of a mechanism at rest or of a vehicle at its initial speed, and write A, B, C and D."""
    from orchestrator.cli.linearize import run_linearize

    run_linearize(scenario, assignments or [], file, max_frequency)


@app.command()
def validate(
    names: NamesArgument = None,
    as_json: JsonOption = False,
    page: Annotated[Path | None, typer.Option(help="Also put the table and plots into this Markdown page.")] = None,
) -> None:
    """Run the multibody benchmarks against their references. Exits with 1 on a miss."""
    from orchestrator.cli.validate import run_validation

    if not run_validation(names or [], as_json, page):
        raise typer.Exit(1)


@app.command()
def bench(
    names: NamesArgument = None,
    as_json: JsonOption = False,
) -> None:
    """Measure speed, start-up time and memory against their targets. Exits with 1 on a miss."""
    from orchestrator.cli.bench import run_benches

    if not run_benches(names or [], as_json):
        raise typer.Exit(1)


def main() -> None:
    run_app(app)


if __name__ == "__main__":
    main()
