"""The `outputs` and `events` sections of a scenario."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from fmu_components.reading.document import Mapping
from fmu_components.reading.schema import Description, Name, Schema, short_for, without_none
from fmu_components.reading.units import parse_unit
from orchestrator.scenario.slots import Formula, is_table, leaves


def _dotted(section: Any) -> Any:
    if not isinstance(section, Mapping):
        return {} if section is None else section
    return {".".join(path): value for path, value in leaves(section, is_table)}


def _known(unit: str) -> str:
    parse_unit(unit)
    return unit


class OutputSpec(Schema):
    value: Formula
    unit: Annotated[str, AfterValidator(_known)] = "1"
    description: Description = ""


class EventSpec(Schema):
    when: str
    settings: Annotated[dict[str, Formula], BeforeValidator(_dotted)] = Field(default_factory=dict, alias="set")
    stop: bool = False

    @model_validator(mode="after")
    def _has_a_condition(self) -> Self:
        if not self.when.strip():
            raise ValueError("`when` needs a condition")
        return self


Outputs = Annotated[
    dict[Name, Annotated[OutputSpec, short_for("value")]], Field(max_length=1000), BeforeValidator(without_none)
]
Events = Annotated[dict[Name, EventSpec], Field(max_length=100), BeforeValidator(without_none)]
