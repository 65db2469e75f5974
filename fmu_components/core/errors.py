"""The errors a user is meant to read."""

import difflib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple


class Location(NamedTuple):
    """Where a value was written: a file and line, or a command-line option."""

    source: Path | str
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.source}" if self.line is None else f"{self.source}:{self.line}"


class JounceError(Exception):
    """A failure with a message that needs no traceback."""


class InputError(JounceError):
    """A file, key or option is wrong."""

    def __init__(self, cause: str, where: Location | None = None) -> None:
        super().__init__(f"{where}: {cause}" if where else cause)


def refuse_together(problems: Iterable[InputError]) -> None:
    """Raise one error that lists them all, if there are any."""
    lines = list(dict.fromkeys(map(str, problems)))
    if len(lines) > 1:
        raise InputError("\n  ".join([f"{len(lines)} problems", *lines]))
    if lines:
        raise InputError(lines[0])


class BuildError(JounceError):
    """A kernel could not be compiled or linked."""


def suggestion(word: str, valid: Iterable[str]) -> str:
    """The end of a message about an unknown word: the nearest valid one, or all of them."""
    options = {option.lower(): option for option in valid}
    if nearest := difflib.get_close_matches(word.lower(), options, n=1, cutoff=0.6):
        return f"did you mean '{options[nearest[0]]}'?"
    names = list(options.values())
    if not names:
        return "there are none to choose from"
    return "choose from " + ", ".join(names[:20]) + (", ..." if len(names) > 20 else "")
