"""The scenario file."""

import math
import re
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, PlainSerializer, PlainValidator, model_validator

from fmu_components.chassis.vehicle import BodyPayloadSpec, VehicleSpec
from fmu_components.core.errors import unknown_name
from fmu_components.mechanism.description import MechanismSpec
from fmu_components.reading.document import Mapping
from fmu_components.reading.schema import (
    Description,
    Length,
    OrNone,
    Parameters,
    Positive,
    Schema,
    Speed,
    Time,
    included,
    short_for,
    unit,
    validated,
)
from fmu_components.reading.shipped import VEHICLE
from fmu_components.reading.span import Span, fit_to_run, inherited_duration
from fmu_components.reading.tabulated import TIME, Curve
from fmu_components.road.description import RoadSpec
from fmu_components.two_track.description import TableVehicleSpec
from fmu_components.vehicle.description import WindSpec
from fmu_components.vehicle.driving import INITIAL_SPEED, DriverSpec
from fmu_components.vehicle.model import Flavour, SlotSpec
from orchestrator.datasheet.schema import Datasheet
from orchestrator.logs.description import ReplaySpec
from orchestrator.scenario.events import Events, Outputs
from orchestrator.scenario.live import LONGEST, Duration, LiveSpec, RealtimeSpec
from orchestrator.scenario.manoeuvre import ManoeuvreSpec
from orchestrator.scenario.slots import Components, Equipment, Inputs, OwnComponents

MAX_STEPS = 1_000_000_000
OWN_KEYS = ("vehicle", "initial", "driver", "components", "inputs", "manoeuvre", "parameters")
"""What each vehicle has for itself. They share the rest of the scenario."""


class Initial(Schema):
    speed: Annotated[Speed, Field(ge=INITIAL_SPEED.minimum, le=INITIAL_SPEED.maximum)] = 0.0
    x: Annotated[Length, Field(ge=-1000.0, le=1000.0)] = 0.0
    y: Annotated[Length, Field(ge=-1000.0, le=1000.0)] = 0.0


def _patterns(value: Any) -> Any:
    """One text may hold several, with commas between. A comma in an array's index is part of the name."""
    return [each.strip() for each in re.split(r",(?![^\[]*\])", value)] if isinstance(value, str) else value


class RecordSpec(Schema):
    """What a finished run keeps. The default is every signal at every step."""

    signals: Annotated[list[str], BeforeValidator(_patterns), Field(min_length=1, max_length=10_000)] = Field(
        default_factory=lambda: ["*"]
    )
    rate: Annotated[Annotated[float, unit("Hz"), Field(ge=1e-6)] | None, OrNone] = None
    interval: Annotated[Annotated[Time, Field(gt=0.0, le=1e6)] | None, OrNone] = None
    last: Annotated[Annotated[Time, Field(ge=1e-6, le=86400.0)] | None, OrNone] = None
    """Keep only this much of the end. An endless run keeps two minutes unless told."""

    def kept(self, duration: float) -> float | None:
        return self.last or (120.0 if math.isinf(duration) else None)


def _tables_against_time(value: Any) -> Iterator[Curve]:
    if isinstance(value, Curve):
        if value.axis == TIME:
            yield value
    elif isinstance(value, Schema):
        yield from _tables_against_time(vars(value))
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _tables_against_time(each)


class RunSpec(Schema):
    description: Description = ""
    duration: Duration
    step: Time
    flavour: Flavour = "native"
    parameters: Parameters = Field(default_factory=dict)
    inputs: Inputs = Field(default_factory=dict)
    outputs: Outputs = Field(default_factory=dict)
    events: Events = Field(default_factory=dict)
    record: RecordSpec = Field(default_factory=RecordSpec)
    realtime: RealtimeSpec = Field(default_factory=RealtimeSpec)
    live: LiveSpec = Field(default_factory=LiveSpec)

    @model_validator(mode="after")
    def _comes_to_an_end(self) -> Self:
        if MAX_STEPS < (steps := self.duration / self.step) < math.inf:
            raise ValueError(f"duration and step give {steps:.3g} steps, which is over the limit of {MAX_STEPS:.0e}")
        return self

    @model_validator(mode="after")
    def _tables_fit(self) -> Self:
        for curve in _tables_against_time([value for key, value in self if key != "vehicle"]):
            fit_to_run(curve, self.span)
        return self

    @property
    def span(self) -> Span:
        start = getattr(self, "start_time", 0.0)
        return Span(start, start + self.duration, self.where("duration"), inherited_duration(self.as_written()))

    @property
    def finite_duration(self) -> float:
        return min(self.duration, LONGEST)


class SystemScenario(RunSpec):
    """Users' components alone."""

    step: Annotated[Time, Field(ge=1e-8, le=3600.0)] = 0.001
    start_time: Annotated[Time, Field(ge=-1e6, le=1e6)] = 0.0
    match_names: bool = True
    components: OwnComponents = Field(default_factory=OwnComponents)


class MechanismComponents(OwnComponents):
    mechanism: SlotSpec = Field(default_factory=SlotSpec)


class MechanismScenario(RunSpec):
    step: Annotated[Time, Field(ge=1e-8, le=1.0)] = 0.001
    mechanism: MechanismSpec
    components: MechanismComponents = Field(default_factory=MechanismComponents)


class VehicleFile(Schema):
    """What a vehicle of either kind has besides its fields."""

    file_kind = VEHICLE

    @classmethod
    def read_apart(cls) -> dict[str, Any]:
        return {"components": Equipment | str}


class LinkageVehicleFile(VehicleFile, VehicleSpec):  # type: ignore[misc]
    pass


class TableVehicleFile(VehicleFile, TableVehicleSpec):
    pass


class DatasheetFile(VehicleFile, Datasheet):
    @classmethod
    def read_apart(cls) -> dict[str, Any]:
        return super().read_apart() | {"payloads": dict[str, BodyPayloadSpec]}


Vehicle = VehicleSpec | TableVehicleSpec


def checked_vehicle(document: Mapping) -> Vehicle:
    """A vehicle of tables says so under `model`."""
    if (key := document.spelling("model")) in document:
        if isinstance(model := document[key], str) and model.lower() != "two_track":
            cause = f"model: '{model}' is not known"
            raise unknown_name(cause, model, ("two_track", "datasheet"), document.places[key])
        return validated(TableVehicleSpec, document)
    return validated(VehicleSpec, document)


VEHICLE_CHECK: ContextVar[Callable[[Mapping], Vehicle]] = ContextVar("vehicle_check", default=checked_vehicle)
"""A study puts one in its place that remembers."""


def _vehicle(value: Any) -> Vehicle:
    if not isinstance(document := included(value, VehicleFile), Mapping):
        raise ValueError("expected a vehicle file, or a section of `key: value`")
    return VEHICLE_CHECK.get()(document)


_AS_ITS_KIND = PlainSerializer(lambda vehicle: vehicle.model_dump(by_alias=True, warnings=False))


class VehicleScenario(RunSpec):
    vehicle: Annotated[VehicleSpec | TableVehicleSpec, PlainValidator(_vehicle), _AS_ITS_KIND]
    step: Annotated[Time, Field(ge=1e-6, le=0.0025)] = 0.001
    stop_at_rest: Annotated[Annotated[Time, Positive] | None, OrNone] = None
    manoeuvre: Annotated[ManoeuvreSpec, short_for("name")] = Field(default_factory=ManoeuvreSpec)
    initial: Initial = Field(default_factory=Initial)
    road: RoadSpec = Field(default_factory=RoadSpec)
    wind: WindSpec = Field(default_factory=WindSpec)
    driver: DriverSpec = Field(default_factory=DriverSpec)
    replay: Annotated[ReplaySpec | None, OrNone] = None
    """A log that takes the place of `driver`, `duration` and the initial speed."""
    components: Components = Field(default_factory=Components)
    others: Annotated[Any, Field(exclude=True)] = None
    """As written. Loading makes a scenario of each."""

    @classmethod
    def read_apart(cls) -> dict[str, Any]:
        return {
            "vehicle": LinkageVehicleFile | TableVehicleFile | DatasheetFile | str,
            "others": dict[str, OtherVehicle] | str,
        }


class OtherVehicle(Schema):
    """An entry of `others`."""

    @classmethod
    def read_apart(cls) -> dict[str, Any]:
        fields = {key: field.rebuild_annotation() for key, field in VehicleScenario.model_fields.items()}
        written = fields | VehicleScenario.read_apart()
        return {key: written[key] for key in OWN_KEYS} | {"extends": str}
