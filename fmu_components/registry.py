"""The built-in models. Scenarios, the step order, reports, the cockpit, `jounce new` and the reference follow it."""

import importlib

from fmu_components.vehicle.model import Model

_FOLDERS = (
    "chassis",
    "two_track",
    "flexible_body",
    "tire",
    "damper",
    "damper_network",
    "booster",
    "abs_controller",
    "esc",
    "regeneration",
    "brakes",
    "sensors",
    "driver",
    "powertrain",
)

MODELS: list[Model] = [
    model for folder in _FOLDERS for model in importlib.import_module(f"{__package__}.{folder}.model").MODELS
]
SLOTS: dict[str, dict[str, Model]] = {
    model.slot: {each.name: each for each in MODELS if each.slot == model.slot} for model in MODELS
}
IN_LANES = {component for model in MODELS for component in model.in_lanes}


def default_model(slot: str) -> Model:
    return next(iter(SLOTS[slot].values()))
