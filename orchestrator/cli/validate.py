"""jounce validate."""

import math
from pathlib import Path
from typing import Any

from fmu_components.core.errors import InputError, suggestion
from orchestrator.cli.output import print_json
from orchestrator.cli.terminal import announce, print_table
from orchestrator.runner import SimulationError
from orchestrator.validation.cases import CASES
from orchestrator.validation.outcome import Check
from orchestrator.validation.page import HEADER, Page, row


def _record(case: str, check: Check) -> dict[str, Any]:
    record = {"case": case, **check._asdict(), "error": check.error, "passed": bool(check.passed)}
    return {key: None if isinstance(value, float) and math.isnan(value) else value for key, value in record.items()}


def run_validation(names: list[str], as_json: bool, page_path: Path | None) -> bool:
    """Returns whether every case ran and met its limits."""
    for name in names:
        if name not in CASES:
            raise InputError(f"there is no case '{name}'; {suggestion(name, CASES)}")
    if page_path and names:
        raise InputError("--page replaces the results of all cases, so it takes no names")
    page, findings, all_ran = Page(page_path) if page_path else None, {}, True
    for name in dict.fromkeys(names or CASES):
        announce(f"Running {name} ...")
        try:
            findings[name] = CASES[name]()
        except SimulationError as error:
            announce(f"error: {name}: {error}")
            all_ran = False
    checks = [(name, check) for name, found in findings.items() for check in found.checks]
    if as_json:
        print_json([_record(*each) for each in checks])
    else:
        print_table((row(*each) for each in checks), HEADER)
    if page and all_ran:
        page.write(findings)
    return all_ran and all(check.passed for _, check in checks)
