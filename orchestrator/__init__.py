"""Running scenarios from Python. Everything below this module is private."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fmu_components.core.errors import InputError, JounceError
    from orchestrator.results.result import Result, load
    from orchestrator.runner import SimulationError, run

__all__ = ["InputError", "JounceError", "Result", "SimulationError", "load", "run"]

_HOMES = {
    "InputError": "fmu_components.core.errors",
    "JounceError": "fmu_components.core.errors",
    "Result": "orchestrator.results.result",
    "load": "orchestrator.results.result",
    "SimulationError": "orchestrator.runner",
    "run": "orchestrator.runner",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that the stepping process and `jounce --help` load only what they need."""
    if name not in _HOMES:
        raise AttributeError(f"module 'orchestrator' has no attribute '{name}'")
    return getattr(importlib.import_module(_HOMES[name]), name)
