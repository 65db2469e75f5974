"""The models of the slot `tire`. Its file says which it is, and naming one insists on it."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, Field

from fmu_components.core.component import Prepared
from fmu_components.tire.component import Tire
from fmu_components.tire.contact_model import ContactModel
from fmu_components.tire.contact_point import ContactPoint
from fmu_components.tire.files import model_of
from fmu_components.tire.prepare import Dynamics, coefficients_of, prepare_tire
from fmu_components.tire.ring import RingTire
from fmu_components.tire.sizes import find_tire
from fmu_components.vehicle.context import VehicleContext
from fmu_components.vehicle.model import TEMPLATES, Count, Model, Plot, Settings, Stage, Tunable


class TireSettings(Settings):
    file: Annotated[Path, BeforeValidator(find_tire)] = Field(default="205_60R15", validate_default=True)
    dynamics: Dynamics = "transient"
    contact: ContactModel = "auto"


def _prepare(settings: TireSettings, context: VehicleContext) -> Prepared:
    path, nominal = settings.file, context.vehicle.rolling_radius
    if settings.model not in ("file", model_of(path)):
        cause = f"{path.name} is for the model '{model_of(path)}'; give a `file` for '{settings.model}'"
        raise settings.error(cause, "model")
    prepared = prepare_tire(path, context.road, settings.dynamics, settings.contact)
    radius = coefficients_of(prepared).UNLOADED_RADIUS
    if not 0.5 < nominal / radius < 2.0:
        cause = f"rolling_radius is {nominal:g} m, but {path.name} has a radius of {radius:.3f} m"
        raise context.vehicle.error(cause, "rolling_radius")
    return replace(prepared, notes=(*context.road_notes, *prepared.notes))


_SPEEDS = (("chassis.speed", "vehicle"), ("abs.reference.speed", "ABS estimate"))
_FRICTION = (("abs.reference.friction", "ABS"),)
_FILE = Model(
    slot="tire",
    name="file",
    stage=Stage.FORCES,
    count=Count.PER_TIRE,
    component=Tire,
    settings=TireSettings,
    prepare=_prepare,
    page="tire.md",
    further_components={RingTire: "tire.md#the-rigid-ring", ContactPoint: "own-components.md#where-a-tire-acts"},
    in_lanes=(Tire, RingTire),
    template=TEMPLATES / "simple_tire.py",
    plots=(
        Plot("Vehicle and wheel speeds", "km/h", 3.6, "tire.{}.rolling_speed", _SPEEDS, lead=1),
        Plot("Longitudinal slip (-1 is locked)", "", 1.0, "tire.{}.slip_ratio", limits=(-1.05, 1.05), lead=2),
        Plot("Friction scale, and the ABS's estimate", "", 1.0, "tire.{}.road_friction", _FRICTION),
        Plot("Longitudinal tire force", "kN", 1e-3, "tire.{}.force.x"),
        Plot("Vertical tire force", "kN", 1e-3, "tire.{}.force.z"),
        Plot("Lateral tire force", "kN", 1e-3, "tire.{}.force.y"),
        Plot("Road height", "mm", 1e3, "tire.{}.road_height"),
    ),
    tunables=(
        Tunable("Road", r"tire\.\w+\.(?P<part>friction)", 0.05),
        Tunable("Tires", r"tire\.(?P<place>\w+)\.(?P<part>pressure)", 0.25),
        Tunable("Tires", r"tire\.(?P<place>\w+)\.scale\.(?P<part>\w+_(friction|stiffness))", 0.1),
    ),
)
MODELS = [_FILE, replace(_FILE, name="magic_formula"), replace(_FILE, name="table")]
