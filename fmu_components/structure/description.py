"""How users describe a frame of beams, and which modes of a flexible body they want."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, PlainValidator, model_validator

from fmu_components.reading.schema import (
    Description,
    Direction,
    Length,
    Mass,
    Name,
    NotNegative,
    Number,
    OrNone,
    Point,
    Positive,
    Schema,
    file_of,
    unit,
)
from fmu_components.reading.shipped import BODY

MAX_MODES = 1000
Size = Annotated[Annotated[Length, Field(ge=1e-6, le=100.0)] | None, OrNone]
Area = Annotated[float, unit("m2"), Positive]
AreaMoment = Annotated[float, unit("m4"), Positive]


class SectionSpec(Schema):
    """A rectangle or a circle, hollow if it has a `wall`; or any section by its properties."""

    width: Size = None
    height: Size = None
    diameter: Size = None
    wall: Size = None
    area: Area | None = None
    moments: tuple[AreaMoment, AreaMoment] | None = None
    """For bending along the height, then along the width."""
    torsion: AreaMoment | None = None
    shear_area: Area | None = None

    @model_validator(mode="after")
    def _one_shape(self) -> Self:
        given = {key for key, value in self if value is not None}
        shapes = {"width", "height"}, {"diameter"}
        if given - {"wall"} not in shapes and given - {"shear_area"} != {"area", "moments", "torsion"}:
            raise ValueError(
                "a section takes `width` and `height`, or `diameter`, each with a `wall` if it is hollow; "
                "or else `area`, `moments` and `torsion`"
            )
        if self.wall and 2.0 * self.wall > min(size for size in (self.width, self.height, self.diameter) if size):
            raise ValueError("the wall is thicker than half the section")
        return self


class BeamSpec(Schema):
    section: str
    nodes: Annotated[list[str], Field(min_length=2, max_length=100)]
    up: Direction | None = None
    """Where the section's height points. By default z, or x in a pillar."""


def _in_pascals(modulus: float) -> float:
    if modulus < 1e6:
        raise ValueError(f"a bare number is in Pa, and {modulus:g} is too soft; write a unit, as in `210 GPa`")
    return modulus


class FrameSpec(Schema):
    description: Description = ""
    youngs_modulus: Annotated[float, unit("Pa"), Field(le=1e15), AfterValidator(_in_pascals)] = 210e9
    poissons_ratio: Annotated[Number, Field(ge=0.0, lt=0.5)] = 0.3
    density: Annotated[float, unit("kg/m3"), Field(ge=1.0, le=1e6)] = 7850.0
    elements_per_beam: Annotated[int, Field(ge=1, le=50)] = 4
    dynamic_modes: Annotated[int, Field(ge=0, le=MAX_MODES)] = 6
    symmetric: bool = False
    """Whether the beams and masses are mirrored in y = 0. A node's twin is `right.NAME`."""
    nodes: Annotated[dict[Name, Point], Field(max_length=2000)] = Field(default_factory=dict)
    sections: dict[Name, SectionSpec] = Field(default_factory=dict)
    beams: Annotated[list[BeamSpec], Field(max_length=2000)] = Field(default_factory=list)
    without: list[str] = Field(default_factory=list)
    """Sections whose beams are left out."""
    masses: dict[str, Annotated[Mass, NotNegative]] = Field(default_factory=dict)
    """At a node, and in a symmetric frame as much again at its twin."""


def _modes(value: Any) -> Any:
    if isinstance(value, list) and all(isinstance(name, str) for name in value):
        return value
    if (word := str(value).lower()) == "all":
        return word
    if not (word.isascii() and word.isdecimal() and len(word) < 7):
        raise ValueError("expected `all`, a count, or a list of the names of static and dynamic modes")
    return int(word)


class FlexibleSpec(FrameSpec):
    """The structure is a `file`, or `beams`, or for a rod or link its `section`."""

    file: Annotated[Annotated[Path, file_of(BODY)] | None, OrNone] = None
    section: SectionSpec | None = None
    up: Direction | None = None
    segments: Annotated[int, Field(ge=1, le=100)] = 1
    damping_ratio: Annotated[Number, Field(ge=0.0, le=10.0)] = 0.02
    modes: Annotated[Literal["all"] | int | list[str], PlainValidator(_modes)] = "all"
    max_frequency: Annotated[Annotated[float, unit("Hz"), Positive] | None, OrNone] = None
    outputs: Annotated[dict[Name, Point], Field(max_length=100)] = Field(default_factory=dict)
    record_modes: bool = False

    @model_validator(mode="after")
    def _one_structure(self) -> Self:
        if sum(map(bool, (self.file, self.beams, self.section))) != 1:
            raise ValueError("give one of `file`, `beams` and, for a rod or a link, `section`")
        if not self.section and (self.segments > 1 or self.up):
            raise ValueError("`segments` and `up` go with the `section` of a rod or a link")
        for key, field in FrameSpec.model_fields.items():
            is_for_beams = key in ("symmetric", "nodes", "sections", "without", "masses")
            changed = key != "description" and getattr(self, key) != field.get_default(call_default_factory=True)
            if changed and (self.file or (self.section and is_for_beams)):
                raise ValueError(f"`{key}` has no effect beside `{'file' if self.file else 'section'}`")
        return self
