"""The vehicle file: parts on the centre line, and any number of axles with a left and a mirrored right side."""

from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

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
    included,
    unit,
)
from fmu_components.core.shipped import AXLE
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


class AxleSpec(Parts):
    description: Description = ""
    origin: Position = (0.0, 0.0, 0.0)
    corners: tuple[Name, Name]
    side: SideSpec
    steering: Annotated[SteeringSpec | None, OrNone] = None
    bar: Annotated[str | None, OrNone] = None
    """The joint whose stiffness about its axis is the anti-roll bar's rate."""
    brake_gain: Annotated[float, unit("N.m/Pa"), NotNegative, AfterValidator(_plausible_gain)]
    drive_share: Annotated[Number, NotNegative] = 0.0
    drive_reaction: str = "body"


class PayloadSpec(Schema):
    at: Point
    mass: Annotated[Mass, NotNegative] = 0.0


class VehicleSpec(Parts):
    """The body named `body` is the one whose motion is reported."""

    description: Description = ""
    parameters: Parameters = Field(default_factory=dict)
    rolling_radius: Annotated[Length, Positive]
    """Nominal, as the ABS knows it."""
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
