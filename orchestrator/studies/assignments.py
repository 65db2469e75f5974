"""A study's keys and values as the assignments of `--set`, which remember where they were written."""

import contextlib
import json
import os
import re
import shlex
import subprocess
from pathlib import Path
from typing import Any

from fmu_components.core.errors import InputError, Location
from fmu_components.reading.document import text_at
from fmu_components.reading.shipped import SCENARIO
from orchestrator.studies.case import Case
from orchestrator.studies.schema import StudySpec, VariantSpec, VehicleChoice

_PLAIN = re.compile(r"(?!null$|- |-$|---)[\w./+-][\w./+%° -]*(?<! )")
"""Text that YAML reads as it stands."""


def _anchored(value: Any) -> Any:
    """With each path of a file made absolute, so that it means the same on a command line."""
    if isinstance(value, dict):
        return {key: _anchored(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_anchored(item) for item in value]
    if (where := getattr(value, "where", None)) and isinstance(where.source, Path) and re.search(r"[./\\]", value):
        with contextlib.suppress(OSError, ValueError):
            if (path := where.source.parent / value.replace("\\", "/")).is_file():
                return path.absolute().as_posix()
    return value


def label(value: Any) -> str:
    return str(value) if isinstance(value, str) else json.dumps(value, ensure_ascii=False).replace('"', "")


def assignment(key: str, value: Any, where: Location | None) -> str:
    if "=" in key or not all(key.split(".")):
        raise InputError(f"'{key}' is not a key; write `initial.speed: 80 km/h`", where)
    value = _anchored(value)
    is_plain = isinstance(value, str) and _PLAIN.fullmatch(value)
    return text_at(f"{key}={value if is_plain else json.dumps(value, ensure_ascii=False)}", where)


def set_by(section: StudySpec | VariantSpec | VehicleChoice) -> tuple[str, ...]:
    """Those of its `set`."""
    return tuple(assignment(key, value, section.where("set", key)) for key, value in section.overrides.items())


def run_command(case: Case) -> str:
    """The command that runs it alone, for this machine's shell."""
    path = Path(case.scenario)
    words = ["jounce", "run", path.stem if SCENARIO.shipped().get(path.stem) == path else str(path.absolute())]
    words += [word for each in case.assignments for word in ("--set", each)]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
