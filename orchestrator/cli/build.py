"""build_fmus.py."""

from pathlib import Path
from typing import Annotated

import typer

from fmu_components.core.errors import InputError, Location
from fmu_components.export.native import build_missing, component_library
from fmu_components.export.package import write_fmu
from orchestrator.cli.terminal import announce, out, run_app
from orchestrator.scenario.components import prepare_parts
from orchestrator.scenario.loading import load_scenario

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def build(
    scenario: Annotated[str, typer.Argument(help="The scenario whose data the FMUs carry.")] = "abs_braking",
    folder: Annotated[Path, typer.Option("--out", help="Where to write them.")] = Path("dist"),
) -> None:
    """Write one FMU for each kind of component. Tire and damper are those of the first wheel."""
    parts = prepare_parts(load_scenario(scenario))
    kinds = {part.prepared.component.identifier: part.prepared for part in reversed(parts)}
    build_missing((component_library(type(prepared.component)) for prepared in kinds.values()), announce)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, prepared in kinds.items():
            out.print(write_fmu(prepared, folder / f"{name}.fmu"), soft_wrap=True)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", Location(folder)) from error


def main() -> None:
    run_app(app)
