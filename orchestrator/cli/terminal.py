"""How commands talk to the terminal. Users' text is never read as markup, nor obeyed by the terminal."""

import gc
import logging
import os
import re
import shlex
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TextIO

import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

from fmu_components.core.disk import is_disk_full, temporary_folder_error
from fmu_components.core.errors import InputError, JounceError
from fmu_components.reading.options import spelling_options

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_FLAGS = {"overrides": "set", "channels": "channel", "signals": "signal", "formats": "format", "platforms": "platform"}
_FLAGS |= {"start": "from", "end": "to"}
"""The arguments of the library whose flag has another name."""
_reserved: TextIO | None = None


class _Console(Console):
    def render_str(self, text: str, **options: Any) -> Text:
        """A control character, as from a file's name or an FMU's message, is shown as its escape."""
        plain = _CONTROL.sub(lambda found: repr(found[0])[1:-1], text.replace("\r\n", "\n"))
        return super().render_str(plain, **options)


out = _Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 240)
err = _Console(markup=False, emoji=False, highlight=False, stderr=True, soft_wrap=True)


def announce(message: str) -> None:
    err.print(message)


def reserve_stdout() -> None:
    """What any other code or child process prints goes to stderr from now on, unless a caller captures `sys.stdout`."""
    global _reserved
    is_captured = sys.stdout is not sys.__stdout__
    if not is_captured and not _reserved:
        _reserved = os.fdopen(os.dup(sys.stdout.fileno()), "w")
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())


def reserved_stdout() -> TextIO:
    return _reserved or sys.stdout


def print_table(rows: Iterable[Sequence[str]], header: Sequence[str] = ()) -> None:
    table = Table(*header, box=None, show_header=bool(header), pad_edge=False, header_style="bold")
    for row in rows:
        table.add_row(*row)
    for column in table.columns:
        column.overflow = "fold"
    for line in out.render_lines(table, pad=False):
        out.print("".join(segment.text for segment in line).rstrip(), soft_wrap=True)


def _as_flag(name: str, key: str | None, value: str | None) -> str:
    flag = "--" + _FLAGS.get(name, name).replace("_", "-")
    if value is None:
        return flag if key is None else f"{flag} {key}"
    return f"{flag} {shlex.quote(value if key is None else f'{key}={value}')}"


class _Announcer(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        announce(record.getMessage())


@contextmanager
def handling(logger: logging.Logger, level: int, handler: logging.Handler) -> Iterator[None]:
    """What the library tells this logger goes to `handler` alone."""
    logger.addHandler(handler)
    logger.setLevel(level)
    logger.propagate = False
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(logging.NOTSET)
        logger.propagate = True


@contextmanager
def without_garbage_collection() -> Iterator[None]:
    """For imports, whose objects all stay."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def run_app(app: typer.Typer) -> None:
    """Exit with 2 for bad input and 1 for any other failure, with one message and no traceback."""
    # Looking for garbage among the imports, and for pydantic's plugins, would be a third of the time to start.
    gc.set_threshold(100_000)
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")
    try:
        with spelling_options(_as_flag), handling(logging.getLogger("orchestrator"), logging.INFO, _Announcer()):
            app()
    except JounceError as error:
        announce(f"error: {error}")
        sys.exit(2 if isinstance(error, InputError) and not is_disk_full(error) else 1)
    except OSError as error:  # whoever writes elsewhere names the place
        announce(f"error: {temporary_folder_error(error) if is_disk_full(error) else error}")
        sys.exit(1)
    except SystemExit as leaving:
        if leaving.code != 130:  # typer's answer to Ctrl-C
            raise
        announce("interrupted")
        sys.exit(1)
    finally:
        gc.freeze()  # nor look for it on leaving
