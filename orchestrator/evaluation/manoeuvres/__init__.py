"""Handling tests: each module turns the signals of one into metrics and diagrams."""

from importlib import import_module
from typing import get_args

from orchestrator.evaluation.manoeuvres.base import Manoeuvre
from orchestrator.scenario.manoeuvre import ManoeuvreName

MANOEUVRES: dict[str, Manoeuvre] = {
    name: import_module(f"{__name__}.{name}").MANOEUVRE for name in get_args(ManoeuvreName) if name != "none"
}
