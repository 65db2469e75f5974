"""Reading a user's text file, however it was saved."""

import math
from pathlib import Path

from charset_normalizer import from_bytes

from fmu_components.core.errors import InputError, Location
from fmu_components.reading.consulted import consult
from fmu_components.reading.known_formats import refuse_known_format

MAX_LINES = 2_000_000
_LONGEST_LINE = 1_000_000
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]
"""Latin-1 takes the five bytes that Windows-1252 lacks, as a comment from another code page may have them."""


def refuse_large(size: int, max_bytes: int, where: Location) -> None:
    if size > max_bytes:
        raise InputError(f"is larger than the limit of {max_bytes / 1e6:g} MB", where)


def read_bytes(path: Path, max_bytes: int, where: Location | None = None) -> bytes:
    """`where` is how an error names the file, if not by its path."""
    where = where or Location(path)
    consult(path)
    try:
        refuse_large(size := path.stat().st_size, max_bytes, where)
        with path.open("rb") as file:
            raw = file.read(size if path.is_file() else max_bytes + 1)  # a pipe has no size
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", where, code="unreadable") from error
    refuse_large(len(raw), max_bytes, where)
    return raw


def read_text(path: Path, max_bytes: int, *, is_log: bool = False, own_ending: str = "") -> str:
    """The file's text with `\\n` line ends. Takes UTF-8, UTF-16 with a byte order mark, and Windows-1252.

    `own_ending` names the known format that the caller reads.
    """
    refuse_known_format(path, own_ending)
    # A table is no prose, so the library is told not to judge its looks: it takes the first encoding that fits.
    matches = from_bytes(
        read_bytes(path, max_bytes),
        cp_isolation=_ENCODINGS,
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        language_threshold=math.inf,
        preemptive_behaviour=False,
    )
    text = str(matches[0])
    if is_log or path.suffix.lower() == ".vbo":
        text = text.rstrip("\0")  # the unwritten rest of a block, after a loss of power
    if "\0" in text:
        raise InputError("is not a text file", Location(path), code="unreadable")
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ").removesuffix("\x1a")


def read_lines(
    path: Path, max_bytes: int, max_lines: int = MAX_LINES, *, is_log: bool = False, own_ending: str = ""
) -> list[str]:
    if (text := read_text(path, max_bytes, is_log=is_log, own_ending=own_ending)).count("\n") > max_lines:
        raise InputError(f"has more than the limit of {max_lines:,} lines", Location(path))
    lines = text.split("\n")
    if len(longest := max(lines, key=len)) > _LONGEST_LINE:
        cause = f"this line is longer than the limit of {_LONGEST_LINE:,} characters"
        raise InputError(cause, Location(path, lines.index(longest) + 1))
    return lines


def unused_note(path: Path, names: list[str]) -> list[str]:
    """On what a file gives and its reader leaves aside."""
    listed = ", ".join(name[:40] for name in names[:20]) + (", ..." if len(names) > 20 else "")
    return [f"{path.name}: not used: {listed}"] if names else []
