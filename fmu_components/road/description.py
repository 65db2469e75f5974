"""The `road` section of a scenario."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from fmu_components.core.schema import Length, Number, OrNone, Positive, Schema, short_for
from fmu_components.road import iso8608
from fmu_components.road.surface import Patch, Road

_FAR = 1e9
Friction = Annotated[Number, Field(ge=0.01, le=3.0)]


class RoughnessSpec(Schema):
    letter: Literal["a", "b", "c", "d", "e", "f", "g", "h"] = Field(alias="class")
    seed: Annotated[int, Field(ge=0)] = 1
    start: Length = 0.0
    fade: Annotated[Length, Positive] = 5.0
    track_width: Annotated[Length, Positive] = 1.5


class PatchSpec(Schema):
    friction: Friction
    x: tuple[Length, Length] = (-_FAR, _FAR)
    y: tuple[Length, Length] = (-_FAR, _FAR)

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.x[0] >= self.x[1] or self.y[0] >= self.y[1]:
            raise ValueError("x and y are each [from, to], with the smaller first")
        return self


class RoadSpec(Schema):
    friction: Friction = 1.0
    grade: Annotated[Number, Field(ge=-0.5, le=0.5)] = 0.0
    roughness: Annotated[RoughnessSpec | None, short_for("class"), OrNone] = None
    patches: Annotated[list[PatchSpec], Field(max_length=1000)] = Field(default_factory=list)

    def build(self) -> Road:
        road = Road(grade=self.grade, friction=self.friction)
        for patch in self.patches:
            (x_from, x_to), (y_from, y_to) = patch.x, patch.y
            road.patches.append(Patch(x_from=x_from, x_to=x_to, y_from=y_from, y_to=y_to, friction=patch.friction))
        if rough := self.roughness:
            road.start, road.fade, road.spacing = rough.start, rough.fade, iso8608.SPACING
            road.track_width = rough.track_width
            road.left, road.right = iso8608.tracks(rough.letter, rough.seed, rough.track_width).tolist()
        return road
