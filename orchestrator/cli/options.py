"""The options that several commands share."""

from enum import StrEnum
from typing import Annotated

import typer

from orchestrator.cli.terminal import reserve_stdout


class Flavour(StrEnum):
    native = "native"
    python = "python"


def _on_json(as_json: bool) -> bool:
    if as_json:
        reserve_stdout()
    return as_json


ScenarioArgument = Annotated[str, typer.Argument(help="A scenario or SSP file, or the name of a shipped scenario.")]
JsonOption = Annotated[bool, typer.Option("--json", callback=_on_json, help="Print the result as JSON.")]
SetOption = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Override a key by its dotted path. Repeatable.")
]
DbcOption = Annotated[
    list[str] | None,
    typer.Option("--dbc", metavar="FILE", help="Decodes CAN frames; 2=FILE only those of bus 2. Repeatable."),
]
ChannelOption = Annotated[
    list[str] | None,
    typer.Option("--channel", metavar="ROLE=NAME", help="A log's channel, as in 'speed=VehSpd(km/h)'. Repeatable."),
]
PlatformOption = Annotated[
    list[str] | None,
    typer.Option(
        "--platform",
        help="linux64, win64, darwin64 and aarch64-linux, with commas between, or all. Default: this machine.",
    ),
]
FmiOption = Annotated[int, typer.Option("--fmi", metavar="2|3", help="The version of FMI.")]
InterfaceOption = Annotated[
    str, typer.Option("--interface", metavar="NAME", help="co_simulation, or model_exchange for the continuous plant.")
]
SourcesOption = Annotated[bool, typer.Option("--sources", help="Add C sources, for targets that compile the FMU.")]
FlavourOption = Annotated[
    Flavour | None, typer.Option("--flavour", case_sensitive=False, help="Compiled, or plain Python in pythonfmu.")
]


def with_flavour(assignments: list[str] | None, flavour: Flavour | None) -> list[str]:
    return [*(assignments or ()), *([f"flavour={flavour}"] if flavour else [])]
