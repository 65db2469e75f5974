"""Writing a command's files: new ones that overwrite nothing, and replacements that are whole or not at all."""

import csv
import io
import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from fmu_components.core.disk import is_disk_full
from fmu_components.core.errors import InputError, JounceError, Location
from fmu_components.reading.options import at_option
from orchestrator.arguments import FileName, path_of

_EXISTS = "already exists, and is never overwritten"


def refuse_existing(*paths: Path) -> None:
    for path in paths:
        if path.exists() or path.is_symlink():
            raise InputError(_EXISTS, Location(path))


def new_file(out: FileName | None, *suffixes: str, with_report: bool = False) -> Path | None:
    """The argument `out`, checked before the work. A report goes beside it, and needs its name free too."""
    if out is None:
        return None
    path = path_of(out, "out")
    if path.suffix.lower() not in suffixes:
        raise InputError(f"the name must end in {suffixes[0]}", at_option("out"))
    refuse_existing(path)
    if with_report:
        refuse_existing(path.with_suffix(".html"))
    return path


@contextmanager
def creating(path: Path) -> Iterator[Path]:
    """Creates it empty, to be filled. If that fails, nothing is left that would block the next attempt."""
    refuse_existing(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(exist_ok=False)
        try:
            yield path
        except BaseException:
            path.unlink(missing_ok=True)
            raise
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", Location(path)) from error


def copy_new(sources: dict[Path, Path]) -> None:
    """Each key gets a copy of its value, if none of them exists."""
    refuse_existing(*sources)
    for path, source in sources.items():
        with creating(path):
            path.write_bytes(source.read_bytes())


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a scratch file to fill, which then takes the place of `path`. Raises OSError."""
    scratch = path.with_name(f".{os.getpid()}.{threading.get_native_id()}.part")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        with suppress(OSError):
            scratch.unlink()


def replace_file(path: Path, content: str | bytes, encoding: str = "utf-8") -> None:
    encoded = content.encode(encoding, "replace") if isinstance(content, str) else content
    try:
        with replacing(path) as scratch:
            scratch.write_bytes(encoded)
    except OSError as error:
        hint = "" if is_disk_full(error) else ". If a program has it open, close that."
        raise JounceError(f"cannot write {path}: {error.strerror}{hint}") from error


def inert(cell: Any) -> Any:
    """A spreadsheet would take text that starts like this for a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def write_rows(path: Path, rows: Iterable[Iterable[Any]]) -> None:
    csv.writer(text := io.StringIO()).writerows(map(inert, row) for row in rows)
    replace_file(path, text.getvalue(), "utf-8-sig")  # the mark tells Excel the encoding
