"""The scenario file."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from fmu_components.chassis.vehicle import VehicleSpec
from fmu_components.core.schema import (
    Angle,
    Ascending,
    AsTable,
    Description,
    Number,
    OrNone,
    Positive,
    Schema,
    Speed,
    Time,
    Torque,
    file_of,
    included,
    short_for,
    unit,
)
from fmu_components.core.shipped import BODY, DAMPER, TIRE, VEHICLE
from fmu_components.mechanism.description import MechanismSpec
from fmu_components.road.description import RoadSpec


def _speed_to_hold(value: Any) -> Any:
    return value.lower() if isinstance(value, str) and value.lower() in ("initial", "none") else _SPEED.func(value)


_SPEED: Any = unit("m/s")
_MODEL = short_for("model")


class Slot(Schema):
    parameters: Annotated[dict[str, Any], BeforeValidator(lambda value: {} if value is None else value)] = Field(
        default_factory=dict
    )
    """FMI parameters by name. They are checked against the FMU."""


class ChassisSlot(Slot):
    model: Literal["multibody"] = "multibody"


class BodySlot(Slot):
    model: Literal["flexible", "rigid"] = "flexible"
    file: Annotated[Path, file_of(BODY)] = Field(default="sedan_frame", validate_default=True)
    max_frequency: Annotated[float, unit("Hz"), Positive] = 150.0


class TireSlot(Slot):
    file: Annotated[Path, file_of(TIRE)] = Field(default="205_60R15", validate_default=True)
    dynamics: Literal["transient"] = "transient"
    contact: Literal["point"] = "point"


class DamperSlot(Slot):
    model: Literal["table"] = "table"
    file: Annotated[Path, file_of(DAMPER)] = Field(default="sedan", validate_default=True)


class AbsSlot(Slot):
    model: Literal["threshold", "none"] = "threshold"


class Components(Schema):
    chassis: Annotated[ChassisSlot, _MODEL] = Field(default_factory=ChassisSlot)
    body: Annotated[BodySlot, _MODEL] = Field(default_factory=BodySlot)
    tire: TireSlot = Field(default_factory=TireSlot)
    damper: Annotated[DamperSlot, _MODEL] = Field(default_factory=DamperSlot)
    abs: Annotated[AbsSlot, _MODEL] = Field(default_factory=AbsSlot)
    brakes: Slot = Field(default_factory=Slot)
    sensors: Slot = Field(default_factory=Slot)
    driver: Slot = Field(default_factory=Slot)


PER_WHEEL: dict[str, type[TireSlot | DamperSlot]] = {"tire": TireSlot, "damper": DamperSlot}


class Initial(Schema):
    speed: Annotated[Speed, Field(ge=-30.0, le=100.0)] = 0.0


class DriverSpec(Schema):
    """Each table is rows of [time, value]."""

    hold_speed: Annotated[Literal["initial", "none"] | float, BeforeValidator(_speed_to_hold)] = "initial"
    pedal: Annotated[list[tuple[Time, Annotated[Number, Field(ge=0.0, le=1.0)]]], AsTable, Ascending] = Field(
        default_factory=list
    )
    steering: Annotated[list[tuple[Time, Angle]], AsTable, Ascending] = Field(default_factory=list)
    torque: Annotated[list[tuple[Time, Torque]], AsTable, Ascending] = Field(default_factory=list)


class RunSpec(Schema):
    description: Description = ""
    duration: Annotated[Time, Field(gt=0.0, le=86400.0)]


class MechanismComponents(Schema):
    mechanism: Slot = Field(default_factory=Slot)


class MechanismScenario(RunSpec):
    step: Annotated[Time, Field(ge=1e-8, le=1.0)] = 0.001
    mechanism: MechanismSpec
    components: MechanismComponents = Field(default_factory=MechanismComponents)


class VehicleScenario(RunSpec):
    vehicle: Annotated[VehicleSpec, BeforeValidator(lambda value: included(value, VEHICLE))]
    step: Annotated[Time, Field(ge=1e-6, le=0.0025)] = 0.001
    stop_at_rest: Annotated[Annotated[Time, Positive] | None, OrNone] = None
    initial: Initial = Field(default_factory=Initial)
    road: RoadSpec = Field(default_factory=RoadSpec)
    driver: DriverSpec = Field(default_factory=DriverSpec)
    components: Components = Field(default_factory=Components)
