"""The `jounce` command: its groups of commands, and its help."""

from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from fmu_components.core.errors import JounceError
from orchestrator.cli.commands import parts, proving, scenarios, simulating, studying
from orchestrator.cli.terminal import out, run_app

GROUPS: dict[str, dict[str, Any]] = {
    "Simulate": {
        "run": simulating.run,
        "replay": simulating.replay,
        "view": simulating.view,
        "drive": simulating.drive,
        "convert": simulating.convert,
    },
    "Write and export scenarios": {
        "list": scenarios.list_shipped,
        "new": scenarios.new,
        "check": scenarios.check,
        "signals": scenarios.signals,
        "export": scenarios.export,
    },
    "Study": {
        "sweep": studying.sweep,
        "compare": studying.compare,
        "fit": studying.fit,
        "linearize": studying.linearize,
    },
    "Examine and make parts": {
        "tire": parts.tire,
        "road": parts.road,
        "kc": parts.kc,
        "tabulate": parts.tabulate,
        "fit-tire": parts.fit_tire,
        "fit-damper": parts.fit_damper,
        "reduce": parts.reduce,
    },
    "Check Jounce itself": {"validate": proving.validate, "bench": proving.bench},
}
NAMES = {"validate": proving.validation_names, "bench": proving.bench_names}
"""What a command can run. Finding out takes its imports, so only its own help asks."""


class _Grouped(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for title, names in GROUPS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), self.commands[name].get_short_help_str(120)) for name in names])


class _Command(TyperCommand):
    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt as interrupt:
            if not interrupt.args:
                raise
            raise JounceError(str(interrupt)) from None  # it says what was running, which typer would drop

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        if self.name in NAMES:
            with formatter.section("Names"):
                formatter.write_text(", ".join(NAMES[self.name]()))


app = typer.Typer(
    cls=_Grouped,
    epilog="Start with `jounce run abs_braking`. Exit codes: 0 done, 1 the simulation or a check failed, 2 bad input.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
for _commands in GROUPS.values():
    for _name, _function in _commands.items():
        app.command(_name, cls=_Command)(_function)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        out.print(f"jounce {version('jounce')}")
        raise typer.Exit


@app.callback()
def _jounce(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Real-time vehicle co-simulation from FMUs."""


def main() -> None:
    run_app(app)


if __name__ == "__main__":
    main()
