"""Reading a user's text file, however it was saved."""

import codecs
from pathlib import Path

from fmu_components.core.errors import InputError, Location


def read_text(path: Path, max_bytes: int) -> str:
    """The file's text with `\\n` line ends. Takes UTF-8, UTF-16 with a byte order mark, and Windows-1252."""
    try:
        with path.open("rb") as file:
            raw = file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", Location(path)) from error
    if len(raw) > max_bytes:
        raise InputError(f"is larger than the limit of {max_bytes / 1e6:g} MB", Location(path))
    try:
        text = raw.decode("utf-16" if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except UnicodeDecodeError:
        text = raw.decode("cp1252", errors="replace")
    if "\0" in text:
        raise InputError("is not a text file", Location(path))
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ").removesuffix("\x1a")
