"""The vehicle file: parts on the centre line, and any number of axles with a left and a mirrored right side."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from fmu_components.core.schema import (
    Name,
    OrNone,
    included,
)
from fmu_components.core.shipped import AXLE
from fmu_components.multibody.description import LineSpec, Parts
from fmu_components.vehicle.description import ColumnSpec
from fmu_components.vehicle.outline import AxleOutline, VehicleOutline, WheelOutline


class WheelSpec(WheelOutline):
    carrier: str


class SideSpec(Parts):
    wheel: WheelSpec
    damper: Annotated[LineSpec | None, OrNone] = None


class SteeringSpec(ColumnSpec):
    joint: str
    """The rack's, which slides along its axis. Without a `column_stiffness`, its spring stands for the column."""


class AxleSpec(Parts, AxleOutline[SideSpec]):
    steering: Annotated[SteeringSpec | None, OrNone] = None
    bar: Annotated[str | None, OrNone] = None
    """The joint whose stiffness about its axis is the anti-roll bar's rate."""
    drive_reaction: str = "body"


class VehicleSpec(Parts, VehicleOutline):
    """The body named `body` is the one whose motion is reported."""

    axles: Annotated[
        dict[Name, Annotated[AxleSpec, BeforeValidator(lambda value: included(value, AXLE))]], Field(min_length=1)
    ]

    def corners(self) -> dict[str, AxleSpec]:
        return {corner: axle for axle in self.axles.values() for corner in axle.corners}

    def sides(self) -> dict[str, SideSpec]:
        return {corner: side for axle in self.axles.values() for corner, side in axle.sides().items()}
