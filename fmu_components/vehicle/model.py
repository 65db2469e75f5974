"""How a built-in model is declared. Each has one such declaration, in the `model.py` of its folder."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, IntEnum, auto
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BeforeValidator, Field

from fmu_components.core.component import Component, Prepared
from fmu_components.reading import document
from fmu_components.reading.ranges import Range
from fmu_components.reading.schema import Schema
from fmu_components.reading.shipped import SHIPPED
from fmu_components.vehicle.context import VehicleContext

Flavour = Literal["native", "python"]
Section = Annotated[dict[str, Any], BeforeValidator(lambda value: {} if value is None else value)]
TEMPLATES = SHIPPED / "components"


class SlotSpec(Schema):
    parameters: Section = Field(default_factory=dict)
    """FMI parameters by name. They are checked against the FMU."""
    flavour: Flavour | None = None


class Settings(SlotSpec):
    """The keys of a slot that holds a built-in model."""

    model: str = ""
    """The scenario's schema narrows it to the names in the registry."""

    @classmethod
    def suits(cls, section: document.Mapping) -> bool:
        """Whether the file that the section names under the model's `chosen_by` is one for this model."""
        return True

    @classmethod
    def completed(cls, section: document.Mapping) -> document.Mapping:
        """The slot's section as written, with what a file adds to it."""
        return section


class Stage(IntEnum):
    """The order of a macro step. Within a stage it is that of the registry."""

    DRIVER = auto()
    SENSORS = auto()
    CONTROLLERS = auto()
    ACTUATORS = auto()
    FORCES = auto()
    """They predict their loads for the step ahead."""
    CHASSIS = auto()
    BODY = auto()


class Count(Enum):
    ONE = auto()
    PER_TIRE = auto()
    PER_DAMPER = auto()


class Plot(NamedTuple):
    """Of a run's report. It is left out if the run has none of its signals."""

    title: str
    unit: str
    scale: float
    per_wheel: str = ""
    """A signal name with {} for the corner."""
    others: tuple[tuple[str, str], ...] = ()
    """Signals and their legends."""
    limits: tuple[float, float] | None = None
    lead: int = 0
    """From 1, its place among the plots that lead the report of a stop."""


class Tunable(NamedTuple):
    """Parameters that the cockpit offers."""

    group: str
    pattern: str
    """Of the names. `place` is a corner, tire or axle, and `part` goes into the label."""
    least: float
    """Times the scenario's value. It also keeps out the first digits of a number that is being typed."""


@dataclass(frozen=True, kw_only=True)
class Model:
    """A slot's first model in the registry is its default, and gives the slot its stage, count and interface."""

    slot: str
    name: str
    stage: Stage
    component: type[Component]
    prepare: Callable[[Any, VehicleContext], Prepared | None]
    """Takes its `settings`, and returns None if there is to be no FMU."""
    page: str
    """In docs/."""
    settings: type[Settings] = Settings
    count: Count = Count.ONE
    further_components: Mapping[type[Component], str] = field(default_factory=dict)
    """That it may bring, each with its page."""
    in_lanes: tuple[type[Component], ...] = ()
    """Those of its components that are quicker if a run steps four instances at once, one in each SIMD lane."""
    template: Path | None = None
    """For `jounce new`."""
    template_scenario: str = "abs_braking"
    """In which to try it."""
    template_needs: tuple[str, ...] = ()
    """Overrides without which the template does not run."""
    plots: tuple[Plot, ...] = ()
    tunables: tuple[Tunable, ...] = ()
    chosen_by: str = ""
    """A key that chooses it without `model`, and names the file of all its settings."""
    ranges: Callable[[Any, VehicleContext], Mapping[str, Range]] = lambda *_: {}
    """Of those variables whose range depends on the vehicle."""
    unconnected: Callable[[VehicleContext], Iterable[str]] = lambda _: ()
    """Outputs that are to drive nothing."""

    def left_out(self) -> "Model":
        """The model `none` of its slot."""
        return replace(self, name="none", prepare=no_fmu("the model 'none' has no parameters"))


def no_fmu(why_no_parameters: str) -> Callable[[Settings, VehicleContext], None]:
    def prepare(settings: Settings, _: VehicleContext) -> None:
        if settings.parameters:
            raise settings.error(f"{why_no_parameters}; in a study, `ignore` such a factor", "parameters")

    return prepare
