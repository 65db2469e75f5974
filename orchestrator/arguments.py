"""Checking what the public functions take. Each error names the argument."""

import logging
import math
import os
from collections.abc import Iterable
from numbers import Integral, Real
from pathlib import Path

from fmu_components.core.errors import InputError
from fmu_components.reading.options import at_option
from fmu_components.reading.units import to_si

FileName = str | os.PathLike[str]
Names = str | Iterable[str]
"""One, or several."""

LOGGER = logging.getLogger("orchestrator")
announce = LOGGER.info
"""Says what a function is busy with."""
warn = LOGGER.warning
"""Says what Python shows even if logging is not set up."""


def _wrong_type(name: str, expected: str, given: object) -> InputError:
    return InputError(f"takes {expected}, not {type(given).__name__}", at_option(name))


def text_of(text: object, name: str) -> str:
    if not isinstance(text, str):
        raise _wrong_type(name, "text", text)
    return text


def listed(names: Names | None, name: str) -> list[str]:
    if names is None:
        return []
    is_several = isinstance(names, Iterable) and not isinstance(names, str)
    return [text_of(each, name) for each in (names if is_several else [names])]


def path_of(file: object, name: str) -> Path:
    if not isinstance(file, str | os.PathLike):
        raise _wrong_type(name, "a path", file)
    return Path(file)


def paths_of(files: object, name: str) -> list[Path]:
    """Of one file, or of several."""
    several = files if isinstance(files, Iterable) and not isinstance(files, str) else [files]
    return [path_of(each, name) for each in several]


def optional_path(file: FileName | None, name: str) -> Path | None:
    return None if file is None else path_of(file, name)


def quantity(given: float | str | None, unit: str, name: str) -> float | None:
    """In SI, of a number or of text with a unit."""
    if given is None:
        return None
    try:
        return float(given) if isinstance(given, Real) else to_si(given, unit)
    except ValueError as error:
        raise InputError(str(error), at_option(name)) from None


def whole_number(given: object, name: str, least: int, most: float = math.inf) -> int:
    if isinstance(given, bool) or not isinstance(given, Integral) or not least <= int(given) <= most:
        allowed = f"from {least}" if most == math.inf else f"from {least} to {most}"
        raise InputError(f"must be a whole number {allowed}, not {given!r}", at_option(name))
    return int(given)


def core_count() -> int:
    """Those that this process may use: the default number of workers or threads."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
