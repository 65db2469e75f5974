"""build_fmus.py."""

from pathlib import Path
from typing import Annotated

import typer

from orchestrator.api.export import export_components, fmu_kind
from orchestrator.cli.options import (
    FlavourOption,
    FmiOption,
    InterfaceOption,
    PlatformOption,
    SetOption,
    SourcesOption,
    with_flavour,
)
from orchestrator.cli.terminal import out, run_app

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


@app.command()
def build(
    scenario: Annotated[str, typer.Argument(help="The scenario whose data the FMUs carry.")] = "abs_braking",
    folder: Annotated[Path, typer.Option("--out", help="Where to write them.")] = Path("dist"),
    assignments: SetOption = None,
    platforms: PlatformOption = None,
    flavour: FlavourOption = None,
    fmi: FmiOption = 2,
    interface: InterfaceOption = "co_simulation",
    sources: SourcesOption = False,
) -> None:
    """Write one FMU for each kind of component. Tire and damper are those of the first wheel."""
    kind = fmu_kind(fmi, interface, sources)
    for line in export_components(scenario, with_flavour(assignments, flavour), folder, platforms or [], kind):
        out.print(line, soft_wrap=True)


def main() -> None:
    run_app(app)
