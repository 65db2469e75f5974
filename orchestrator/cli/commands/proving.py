"""The commands that check Jounce itself."""

from pathlib import Path
from typing import Annotated

import typer

from orchestrator.cli.commands.shared import JsonOption

NamesArgument = Annotated[list[str] | None, typer.Argument(help="Which to run. Default: all.")]


def validation_names() -> list[str]:
    from orchestrator.validation.cases import CASES

    return list(CASES)


def bench_names() -> list[str]:
    from orchestrator.cli.bench import BENCHES, GROUPS

    return [*BENCHES, *GROUPS]


def validate(
    names: NamesArgument = None,
    as_json: JsonOption = False,
    page: Annotated[Path | None, typer.Option(help="Also put the table and plots into this Markdown page.")] = None,
) -> None:
    """Run the multibody benchmarks against their references.

    Exits with 1 on a miss.
    """
    from orchestrator.cli.validate import run_validation

    if not run_validation(names or [], as_json, page):
        raise typer.Exit(1)


def bench(
    names: NamesArgument = None,
    as_json: JsonOption = False,
) -> None:
    """Measure speed, start-up and memory against their targets.

    Exits with 1 on a miss.
    """
    from orchestrator.cli.bench import run_benches

    if not run_benches(names or [], as_json):
        raise typer.Exit(1)
