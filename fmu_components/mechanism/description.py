"""The `mechanism` section of a scenario: parts, with what drives and what watches them."""

from typing import Annotated, Generic, TypeVar

from pydantic import Field

from fmu_components.core.constants import GRAVITY
from fmu_components.multibody.description import MANY, Parts
from fmu_components.reading.schema import (
    Angle,
    Direction,
    Force,
    Length,
    Name,
    NotNegative,
    Number,
    Point,
    Positive,
    Schema,
    Speed,
    Time,
    Torque,
    unit,
)
from fmu_components.reading.tabulated import TIME, Curve, curve_of, no_curve

Value = TypeVar("Value")
Rate = TypeVar("Rate")
AngularSpeed = Annotated[float, unit("rad/s")]
Acceleration = Annotated[float, unit("m/s2")]


class SineSpec(Schema, Generic[Value]):
    amplitude: Value
    frequency: Annotated[float, unit("Hz"), NotNegative]
    phase: Angle = 0.0


class LawSpec(Schema, Generic[Value, Rate]):
    """A function of time: a value or table, plus a steady rate, plus sines."""

    value: Annotated[Curve, curve_of(TIME, "1")] = no_curve()
    rate: Rate | None = None
    sines: list[SineSpec[Value]] = Field(default_factory=list, max_length=1000)


class LoadSpec(Schema):
    body: str
    direction: Direction
    follows: bool = False
    """Whether the direction turns with the body."""
    reaction: str = "ground"
    at: Point | None = None


class ForceSpec(LoadSpec, LawSpec[Force, Annotated[float, unit("N/s")]]):
    value: Annotated[Curve, curve_of(TIME, "N")] = no_curve()


class TorqueSpec(LoadSpec, LawSpec[Torque, Annotated[float, unit("N.m/s")]]):
    value: Annotated[Curve, curve_of(TIME, "N.m")] = no_curve()


class TranslationSpec(LawSpec[Length, Speed]):
    value: Annotated[Curve, curve_of(TIME, "m")] = no_curve()
    joint: str


class RotationSpec(LawSpec[Angle, AngularSpeed]):
    value: Annotated[Curve, curve_of(TIME, "rad")] = no_curve()
    joint: str


class SensorSpec(Schema):
    body: str
    at: Point | None = None


class StartSpec(Schema):
    """Velocities that are not given follow from the joints, with the least kinetic energy."""

    equilibrium: bool = False
    velocity: dict[str, tuple[Speed, Speed, Speed]] = Field(default_factory=dict)
    angular_velocity: dict[str, tuple[AngularSpeed, AngularSpeed, AngularSpeed]] = Field(default_factory=dict)
    sliding: dict[str, Speed] = Field(default_factory=dict)
    turning: dict[str, AngularSpeed] = Field(default_factory=dict)


class SolverSpec(Schema):
    spectral_radius: Annotated[Number, Field(ge=0.0, le=0.9)] = 0.6
    joint_stiffness: Annotated[float, unit("N/m"), Positive] | None = None
    joint_angular_stiffness: Annotated[float, unit("N.m/rad"), Positive] | None = None
    joint_damping_time: Annotated[Time, NotNegative] = 1e-4
    joint_tolerance: Annotated[Number, Positive] = 1e-4
    """In m and rad."""


class MechanismSpec(Parts):
    gravity: tuple[Acceleration, Acceleration, Acceleration] = (0.0, 0.0, -GRAVITY)
    forces: dict[Name, ForceSpec] = MANY
    torques: dict[Name, TorqueSpec] = MANY
    translations: dict[Name, TranslationSpec] = MANY
    rotations: dict[Name, RotationSpec] = MANY
    sensors: dict[Name, SensorSpec] = MANY
    start: StartSpec = Field(default_factory=StartSpec)
    solver: SolverSpec = Field(default_factory=SolverSpec)
