"""Jounce as a library: each command is a function here. See docs/python.md. Everything below this module is private."""

import ast
import importlib
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fmu_components.core.errors import InputError as InputError
    from fmu_components.core.errors import JounceError as JounceError
    from orchestrator.api.bench import bench as bench
    from orchestrator.api.check import ScenarioCheck as ScenarioCheck
    from orchestrator.api.check import check as check
    from orchestrator.api.compare import Comparison as Comparison
    from orchestrator.api.compare import compare as compare
    from orchestrator.api.convert import convert as convert
    from orchestrator.api.drive import drive as drive
    from orchestrator.api.export import Export as Export
    from orchestrator.api.export import export as export
    from orchestrator.api.fit import VehicleFit as VehicleFit
    from orchestrator.api.fit import fit as fit
    from orchestrator.api.fit_damper import DamperFit as DamperFit
    from orchestrator.api.fit_damper import fit_damper as fit_damper
    from orchestrator.api.fit_tire import TireFit as TireFit
    from orchestrator.api.fit_tire import fit_tire as fit_tire
    from orchestrator.api.kc import Gradients as Gradients
    from orchestrator.api.kc import kc as kc
    from orchestrator.api.linearize import Linearization as Linearization
    from orchestrator.api.linearize import linearize as linearize
    from orchestrator.api.new import new as new
    from orchestrator.api.reduce import FreeModes as FreeModes
    from orchestrator.api.reduce import reduce as reduce
    from orchestrator.api.replay import Replayed as Replayed
    from orchestrator.api.replay import replay as replay
    from orchestrator.api.road import RoadProfile as RoadProfile
    from orchestrator.api.road import road as road
    from orchestrator.api.shipped import list as list
    from orchestrator.api.signals import signals as signals
    from orchestrator.api.sweep import Study as Study
    from orchestrator.api.sweep import sweep as sweep
    from orchestrator.api.table import Table as Table
    from orchestrator.api.table import Verdict as Verdict
    from orchestrator.api.tabulate import TabulatedVehicle as TabulatedVehicle
    from orchestrator.api.tabulate import tabulate as tabulate
    from orchestrator.api.tire import tire as tire
    from orchestrator.api.validate import validate as validate
    from orchestrator.api.view import view as view
    from orchestrator.results.result import Result as Result
    from orchestrator.results.result import load as load
    from orchestrator.runner import SimulationError as SimulationError
    from orchestrator.runner import run as run
    from orchestrator.stepping.making_env import environment as environment
    from orchestrator.stepping.making_env import vector_environment as vector_environment
    from orchestrator.stepping.simulation import Simulation as Simulation
    from orchestrator.stepping.vector_simulation import VectorSimulation as VectorSimulation

# The imports above are the one list of the public names. Type checkers follow them, and `__getattr__` carries them out.
_IMPORTS = (node for node in ast.walk(ast.parse(Path(__file__).read_bytes())) if isinstance(node, ast.ImportFrom))
_HOMES = {alias.name: str(node.module) for node in _IMPORTS for alias in node.names if alias.asname}
"""No submodule may have one of these names: importing it would hide the function."""
if not TYPE_CHECKING:  # without `list`, which `import *` would put in the place of Python's own
    __all__ = sorted(_HOMES.keys() - {"list"})


def __getattr__(name: str) -> Any:
    """Import on first use, so that the stepping process and `jounce --help` load only what they need."""
    if name not in _HOMES:
        raise AttributeError(f"module 'orchestrator' has no attribute '{name}'")
    return getattr(importlib.import_module(_HOMES[name]), name)


def __dir__() -> Iterable[str]:
    return [*_HOMES, *(name for name in globals() if name.startswith("__"))]
