"""The frame file: the left half and centre line of a structure that is symmetric about y = 0."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from fmu_components.core.schema import (
    Description,
    Length,
    Mass,
    Name,
    NotNegative,
    Number,
    Position,
    Positive,
    Schema,
    unit,
)


class SectionSpec(Schema):
    """A rectangular tube."""

    width: Annotated[Length, Positive]
    height: Annotated[Length, Positive]
    wall: Annotated[Length, Positive]

    @model_validator(mode="after")
    def _hollow(self) -> Self:
        if 2.0 * self.wall > min(self.width, self.height):
            raise ValueError("the wall is thicker than half the section")
        return self


class BeamSpec(Schema):
    section: str
    nodes: Annotated[list[str], Field(min_length=2, max_length=100)]


class FrameSpec(Schema):
    description: Description = ""
    youngs_modulus: Annotated[float, unit("Pa"), Field(ge=1e7)] = 210e9
    poissons_ratio: Annotated[Number, Field(ge=0.0, lt=0.5)] = 0.3
    density: Annotated[float, unit("kg/m3"), Positive] = 7850.0
    elements_per_beam: Annotated[int, Field(ge=1, le=50)] = 2
    nodes: Annotated[dict[Name, Position], Field(max_length=2000)]
    sections: dict[Name, SectionSpec]
    beams: Annotated[list[BeamSpec], Field(min_length=1, max_length=2000)]
    masses: dict[Name, Annotated[Mass, NotNegative]] = Field(default_factory=dict)
    """At a node, and as much again at its twin."""
