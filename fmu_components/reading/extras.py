"""The optional dependencies."""

import importlib.metadata
import re
from collections.abc import Iterator
from contextlib import contextmanager

from fmu_components.core.errors import InputError, Location


def remedy(extra: str) -> str:
    """A command that works however Jounce was installed. Its own name would not, since it is not on PyPI."""
    entries = (entry.partition(";") for entry in importlib.metadata.requires("jounce") or ())
    packages = [f'"{package}"' for package, _, marker in entries if re.search(rf"extra == .{extra}\b", marker)]
    return f"the extra `{extra}`: pip install {' '.join(packages)}"


@contextmanager
def needs_extra(extra: str, feature: str, where: Location | None = None) -> Iterator[None]:
    """Around the imports of an extra's packages."""
    try:
        yield
    except ImportError as error:
        raise InputError(f"{feature} needs {remedy(extra)}", where) from error
