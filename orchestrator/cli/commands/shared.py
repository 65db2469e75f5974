"""What commands of several groups take."""

from typing import Annotated

import typer

ScenarioArgument = Annotated[str, typer.Argument(help="A scenario or SSP file, or the name of a shipped scenario.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
