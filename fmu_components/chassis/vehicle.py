"""The vehicle file: parts on the centre line, and any number of axles with a left and a mirrored right side."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, field_serializer, field_validator

from fmu_components.core.document import Mapping, merged
from fmu_components.core.schema import (
    Angle,
    Description,
    Inertia,
    Length,
    Mass,
    Name,
    NotNegative,
    Number,
    OrNone,
    Parameters,
    Point,
    Position,
    Positive,
    Schema,
    file_of,
    included,
    unit,
)
from fmu_components.core.shipped import AXLE, DAMPER, TIRE
from fmu_components.multibody.description import LineSpec, Parts
from fmu_components.vehicle.description import AeroSpec, ColumnSpec


def _plausible_gain(gain: float) -> float:
    if gain > 0.1:
        raise ValueError(f"a bare number is in N.m/Pa, and no brake has {gain:g}; write `{gain:g} N.m/bar`")
    return gain


class WheelSpec(Schema):
    """Rim, tire, hub and disc: all that spins."""

    carrier: str
    centre: Point
    mass: Annotated[Mass, Positive]
    spin_inertia: Annotated[Inertia, Positive]
    transverse_inertia: Annotated[Inertia, Positive]
    toe: Annotated[Angle, Field(ge=-0.2, le=0.2)] = 0.0
    """Positive toe-in."""
    camber: Annotated[Angle, Field(ge=-0.3, le=0.3)] = 0.0
    """Negative with the top leaning inward."""


class SideSpec(Parts):
    wheel: WheelSpec
    damper: Annotated[LineSpec | None, OrNone] = None


class SteeringSpec(ColumnSpec):
    joint: str
    """The rack's, which slides along its axis. Without a `column_stiffness`, its spring stands for the column."""


def _differences(own: Any, common: Any) -> Any:
    if not (isinstance(own, dict) and isinstance(common, dict)):
        return own
    return {key: _differences(value, common.get(key)) for key, value in own.items() if value != common.get(key)}


class AxleSpec(Parts):
    description: Description = ""
    origin: Position = (0.0, 0.0, 0.0)
    corners: tuple[Name, Name]
    side: SideSpec
    left: Annotated[SideSpec | None, OrNone] = None
    right: Annotated[SideSpec | None, OrNone] = None
    """Written as changes to `side`, and like it with the coordinates of the left."""
    steering: Annotated[SteeringSpec | None, OrNone] = None
    bar: Annotated[str | None, OrNone] = None
    """The joint whose stiffness about its axis is the anti-roll bar's rate."""
    brake_gain: Annotated[float, unit("N.m/Pa"), NotNegative, AfterValidator(_plausible_gain)]
    drive_share: Annotated[Number, NotNegative] = 0.0
    drive_reaction: str = "body"

    @field_validator("left", "right", mode="before")
    @classmethod
    def _over_side(cls, given: Any, info: ValidationInfo) -> Any:
        side = info.data.get("side")
        if side is None:
            return None  # its own error is the one to report
        return merged(side._source, given) if isinstance(given, Mapping) else given

    @field_serializer("left", "right")
    def _as_changes(self, own: SideSpec | None) -> Any:
        return own and _differences(*(each.model_dump(by_alias=True, warnings=False) for each in (own, self.side)))

    def sides(self) -> dict[str, SideSpec]:
        """By corner, the left first."""
        return {self.corners[0]: self.left or self.side, self.corners[1]: self.right or self.side}


class PayloadSpec(Schema):
    at: Point
    mass: Annotated[Mass, NotNegative] = 0.0


class VehicleSpec(Parts):
    """The body named `body` is the one whose motion is reported."""

    description: Description = ""
    parameters: Parameters = Field(default_factory=dict)
    rolling_radius: Annotated[Length, Positive]
    """Nominal, as the ABS knows it."""
    tire: Annotated[Annotated[Path, file_of(TIRE)] | None, OrNone, Field(exclude=True)] = None
    damper: Annotated[Annotated[Path, file_of(DAMPER)] | None, OrNone, Field(exclude=True)] = None
    """The files for a scenario that names none. They pass into its slots, so they are not written out here."""
    drag_area: Annotated[float, unit("m2"), NotNegative] = 0.0
    """In place of `aerodynamics`."""
    aerodynamics: Annotated[AeroSpec | None, OrNone] = None
    seat: Annotated[Point | None, OrNone] = None
    """The point on the body at which `seat_acceleration` is taken."""
    payloads: dict[Name, PayloadSpec] = Field(default_factory=dict)
    axles: Annotated[
        dict[Name, Annotated[AxleSpec, BeforeValidator(lambda value: included(value, AXLE))]], Field(min_length=1)
    ]

    def corners(self) -> dict[str, AxleSpec]:
        return {corner: axle for axle in self.axles.values() for corner in axle.corners}

    def sides(self) -> dict[str, SideSpec]:
        return {corner: side for axle in self.axles.values() for corner, side in axle.sides().items()}
