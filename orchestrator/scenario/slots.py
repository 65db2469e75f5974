"""The `components` and `inputs` sections of a scenario."""

from collections.abc import Callable, Iterable, Iterator
from difflib import get_close_matches
from functools import cache, partial, reduce
from operator import getitem, or_
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, create_model, model_validator

from fmu_components.core.errors import InputError, Location
from fmu_components.reading.document import Mapping
from fmu_components.reading.layers import report
from fmu_components.reading.schema import (
    Number,
    Positive,
    Schema,
    Time,
    file_of,
    is_none,
    nothing_to_take_back,
    short_for,
    validated,
)
from fmu_components.reading.shipped import COMPONENT, EQUIPMENT, FMU
from fmu_components.reading.tabulated import TableSpec
from fmu_components.registry import SLOTS, default_model
from fmu_components.vehicle.model import Count, Model, Section, Settings, SlotSpec

OPERATIONS = ("replace", "multiply", "add")
DRIVEN = {
    "brakes.pedal": ("pedal", "pedal_force"),
    "brakes.parking_brake": ("parking_brake",),
    "chassis.steering_angle": ("steering", "path_radius", "path_offset"),
    "chassis.steering_torque": ("steering_torque",),
    "powertrain.throttle": ("throttle",),
    "powertrain.clutch": ("clutch",),
    "powertrain.gear": ("gear",),
    "powertrain.drive_demand": ("torque",),
}
"""The inputs that the driver works, each with its keys in the `driver` section."""


def leaves(
    section: dict[str, Any], is_leaf: Callable[[dict[str, Any]], bool] = lambda _: False, path: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], Any]]:
    """The values of a section whose dotted names may also be written as nested sections."""
    for key, value in section.items():
        if isinstance(value, dict) and not is_leaf(value):
            yield from leaves(value, is_leaf, (*path, key))
        else:
            yield (*path, key), value


def dotted_entries(
    section: Mapping, is_leaf: Callable[[Any], bool], usual: Iterable[str] = ()
) -> dict[str, tuple[Any, Location | None]]:
    """The `leaves` with their places. Of two with one name the later holds, and `none` takes back the earlier.

    The `usual` names are offered in place of a misspelt one.
    """
    found: dict[str, tuple[Any, Location | None]] = {}
    spellings: dict[str, str] = {}
    for path, value in leaves(section, is_leaf):
        owner, name = reduce(getitem, path[:-1], section), ".".join(path)
        if not is_none(value):
            found.pop(name, None)
            found[name], spellings[name.lower()] = (value, owner.places[path[-1]]), name
        elif name.lower() in spellings:
            found.pop(name if name in found else spellings[name.lower()], None)
        elif all(each.key.lower() != path[-1].lower() for each in owner.replaced):
            near = [*found, *(each for each in get_close_matches(name.lower(), usual, 1, 0.8) if each != name.lower())]
            report(nothing_to_take_back(name, owner.places[path[-1]], near)._replace(key=path[-1]))
    return found


def has_any(*keys: str) -> Callable[[Any], bool]:
    return lambda section: isinstance(section, dict) and any(key.lower() in keys for key in section)


class ConnectionSpec(Schema):
    signal: str
    factor: Number = 1.0
    offset: Number = 0.0
    convert_units: bool = True
    map: Annotated[list[tuple[Number, Number]], Field(max_length=100)] = Field(default_factory=list)


MIN_TOLERANCE = 1e-11
"""CVode works to a hundredth of it, and rounding allows no less."""


class OwnSlot(SlotSpec):
    """A user's FMU or Python file."""

    fmu: Annotated[Path, file_of(FMU)] | None = None
    python: Annotated[Path, file_of(COMPONENT)] | None = None
    class_name: str | None = Field(default=None, alias="class")
    interface: Literal["co_simulation", "model_exchange"] | None = None
    solver: Literal["variable_step", "fixed_step"] | None = None
    tolerance: Annotated[Number, Field(ge=MIN_TOLERANCE, le=0.01)] | None = None
    step: Annotated[Time, Positive] | None = None
    sampled: bool | None = None
    before: str | None = None
    outputs: Annotated[list[str], Field(max_length=10_000)] | None = None
    connect: Section = Field(default_factory=dict)
    units: Section = Field(default_factory=dict)

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.fmu is None) == (self.python is None):
            raise ValueError("give a file under either `fmu` or `python`")
        if self.fmu and (self.flavour or self.class_name):
            raise ValueError("`flavour` and `class` go with `python`, not with `fmu`")
        if self.python and (self.solver or self.tolerance):
            raise ValueError("`solver` and `tolerance` go with `fmu`, not with `python`")
        if self.solver == "fixed_step" and self.tolerance:
            raise ValueError("`solver: fixed_step` has no `tolerance`; its error depends on `step`")
        if self.python and self.outputs:
            raise ValueError("`outputs` goes with `fmu`; in a Python file, declare the variable as an output")
        return self


class OwnTireSlot(OwnSlot):
    acts_at: Literal["centre", "contact"] = "centre"
    """Where its load acts. From the centre, the tire may move that point by `load.arm`."""


is_own = has_any("fmu", "python")


@cache
def _narrowed(slot: str, settings: type[Settings]) -> type[Settings]:
    """The settings with a `model` that takes the slot's names, and by default the first that has these settings."""
    default = next(name for name, model in SLOTS[slot].items() if model.settings is settings)
    names: Any = Literal[tuple(SLOTS[slot])]
    narrowed = create_model(f"{slot.title()}{default.title()}", __base__=settings, model=(names, default))
    globals()[narrowed.__name__] = narrowed  # a study pickles its scenarios, which finds a class by its name
    return narrowed


def chosen_model(slot: str, section: Mapping) -> Model:
    """The default stands in for an unknown name, which its settings then refuse."""
    models, name = SLOTS[slot], str(section.get(section.spelling("model"), "")).lower()
    for model in models.values():
        key = section.spelling(model.chosen_by)
        if model.chosen_by and key in section and model.settings.suits(section):
            if name not in ("", model.name):
                raise InputError(f"this `{model.chosen_by}` goes with `model: {model.name}`", section.places[key])
            return model
    return models.get(name) or default_model(slot)


def _own_settings(slot: str) -> type[OwnSlot]:
    return OwnTireSlot if slot == "tire" else OwnSlot


def slot_of(slot: str, value: Any) -> SlotSpec:
    """The keys of a built-in model, or the user's own component."""
    section = Mapping(None) if value is None else short_for("model").func(value)  # type: ignore[call-arg]
    if not isinstance(section, Mapping):
        raise ValueError("expected a section of `key: value`")
    if is_own(section):
        return validated(_own_settings(slot), section)
    model = chosen_model(slot, section)
    return validated(_narrowed(slot, model.settings), model.settings.completed(section))


def _slot_field(slot: str) -> Any:
    kinds = list(dict.fromkeys(_narrowed(slot, model.settings) for model in SLOTS[slot].values()))
    either: Any = reduce(or_, [*kinds, _own_settings(slot)])
    return Annotated[either, BeforeValidator(partial(slot_of, slot))], Field(default_factory=kinds[0])


PER_WHEEL = [slot for slot in SLOTS if default_model(slot).count != Count.ONE]
OWN = "*"
"""The key of a user's component that fills no slot."""


class OwnComponents(Schema):
    @classmethod
    def read_apart(cls) -> dict[str, Any]:
        return {OWN: OwnSlot | Literal["none"]}


class _Slots(OwnComponents):
    @classmethod
    def read_apart(cls) -> dict[str, Any]:
        """A slot of one wheel, such as `tire.fl`, takes what the common one does."""
        return {f"{slot}.*": cls.model_fields[slot].rebuild_annotation() for slot in PER_WHEEL} | super().read_apart()


if TYPE_CHECKING:

    class Components(_Slots):
        def __getattr__(self, slot: str) -> Any: ...

else:
    Components = create_model("Components", __base__=_Slots, **{slot: _slot_field(slot) for slot in SLOTS})


class Equipment(Components):
    """The `components` that a vehicle file brings along."""

    file_kind = EQUIPMENT


is_table = has_any("file", "values")


def _formula(value: Any) -> Any:
    if isinstance(value, Mapping):
        return validated(TableSpec, value)
    if isinstance(value, str) or (
        isinstance(value, list) and value and all(isinstance(row, list) and len(row) == 2 for row in value)
    ):
        return value
    raise ValueError(
        "expected a value, an expression, rows of [time, value], or a table such as {file: ..., column: ...}"
    )


Formula = Annotated[Any, BeforeValidator(_formula)]


class InputOverrideSpec(Schema):
    replace: Formula = None
    multiply: Formula = None
    add: Formula = None


def _input_overrides(section: Any) -> Any:
    """A bare formula is short for `replace`, and `none` takes back an inherited entry."""
    if not isinstance(section, Mapping):
        return {} if section is None else section
    found: dict[str, InputOverrideSpec] = {}
    for name, (value, where) in dotted_entries(section, has_any(*OPERATIONS, "file", "values"), DRIVEN).items():
        found[name] = validated(
            InputOverrideSpec, value if has_any(*OPERATIONS)(value) else Mapping(where, {"replace": value})
        )
    return found


Inputs = Annotated[
    dict[str, InputOverrideSpec], Field(max_length=1000), BeforeValidator(_input_overrides, json_schema_input_type=dict)
]
