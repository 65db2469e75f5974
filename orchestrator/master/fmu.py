"""An .fmu file, unpacked and described."""

import copy
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from fmu_components.core.errors import InputError, Location
from fmu_components.core.layout import Block
from fmu_components.export.description import TOOL
from fmu_components.export.platforms import Platform
from fmu_components.reading.archive import unpack_archive
from fmu_components.reading.units import Unit
from orchestrator.master.description import Description, read_description
from orchestrator.master.fmi_units import as_difference, unit_named
from orchestrator.master.groups import ValueReference

MAX_ELEMENTS = 200_000
"""In all arrays of an FMU."""
UNKNOWN = ""
"""The start value of a number in an array whose start values do not fit its size."""
Sizes = Mapping[int, int]
"""The values of structural parameters that are not at their start, by value reference."""
_Values = TypeVar("_Values", float, Block)


class Array(NamedTuple):
    name: str
    shape: tuple[int, ...]


def element_name(array: str, indices: Iterable[object]) -> str:
    """As FMI's structured naming has it, with indices from 1."""
    subscript = f"[{','.join(map(str, indices))}]"
    inner = array.rstrip(")") if array.startswith("der(") else array
    return inner + subscript + array[len(inner) :]


@dataclass(frozen=True, eq=False)
class InstanceVariable:
    """A variable of an instance, or an element of an array."""

    instance: str
    local_name: str
    causality: str
    reference: ValueReference
    unit_name: str = ""
    unit: Unit | None = None
    """None if the FMU states none."""
    description: str = ""
    start: str | None = None
    """None if it takes no start value."""
    minimum: float = float("-inf")
    maximum: float = float("inf")
    mark: str = ""
    """`Optional` for an input that may stay unconnected, `Unrecorded` for an output."""
    is_tunable: bool = False
    declared: str = ""
    """The causality in the FMU's description, if the scenario uses the variable as an input or output instead."""
    array: Array | None = None
    items: tuple[tuple[str, str], ...] = ()
    """Of an enumeration: their names and numbers."""

    @property
    def is_fixed(self) -> bool:
        """Whether it can be set only until initialization ends."""
        return (self.declared or self.causality) == "parameter" and not self.is_tunable

    @property
    def start_value(self) -> float | str | None:
        """None if it is not known."""
        if self.start is None or self.reference.type == "String":
            return self.start
        if self.start == UNKNOWN:
            return None
        if self.reference.type == "Boolean":
            return float(self.start.lower() in ("true", "1"))
        is_whole = not self.reference.is_real and self.start.lstrip("-").isdecimal()
        return int(self.start) if is_whole else float(self.start)

    @property
    def is_source(self) -> bool:
        """Whether the FMU gives its value."""
        return self.causality in ("output", "calculatedParameter", "local", "constant")

    def check_item(self, value: float) -> None:
        """Raises ValueError if it is an enumeration that has no item of this number."""
        if self.items and all(int(number) != value for _, number in self.items):
            listed = ", ".join(f"{name} ({number})" for name, number in self.items)
            raise ValueError(f"{value:g} is none of {listed}")

    def used_as(self, causality: str) -> "InstanceVariable":
        return replace(self, causality=causality, declared=self.declared or self.causality)

    def in_unit(self, name: str, unit: Unit) -> "InstanceVariable":
        """With a unit that overrides the FMU's."""
        is_difference = self.unit and self.unit.is_difference
        return replace(self, unit_name=name, unit=as_difference(unit) if is_difference else unit)

    @property
    def name(self) -> str:
        return f"{self.instance}.{self.local_name}"

    def in_si(self, value: _Values) -> _Values:
        return value * self.unit.factor + self.unit.offset if self.unit else value

    def from_si(self, value: _Values) -> _Values:
        return (value - self.unit.offset) / self.unit.factor if self.unit else value

    @property
    def si_limits(self) -> list[float]:
        """The lower first."""
        return sorted(map(self.in_si, (self.minimum, self.maximum)))


def _shape(variable: Any, sizes: Sizes) -> tuple[int, ...]:
    return tuple(sizes.get(each.valueReference, size) for each, size in zip(variable.dimensions, variable.shape))


class Fmu:
    def __init__(self, path: Path, folder: Path, *, is_unpacked: bool = False) -> None:
        self.path, self.where = path, Location(path)
        self.folder = folder if is_unpacked else unpack_archive(path, folder)
        self._variables: dict[tuple[Any, ...], dict[str, InstanceVariable]] = {}
        self._read = self._describe()
        self.description, self.version = self._read.model, self._read.version
        self.left_out, self.initializes_once = self._read.left_out, self._read.initializes_once
        self.is_ours = self.description.generationTool == TOOL

    def copy_in(self, folder: Path) -> "Fmu":
        """For the same files in another folder. The two share their description."""
        other = copy.copy(self)
        other.folder = folder
        return other

    def _describe(self) -> Description:
        if not (file := self.folder / "modelDescription.xml").is_file():
            raise InputError("is not an FMU: it has no modelDescription.xml at its top", self.where, code="unreadable")
        try:
            return read_description(file.read_bytes())
        except InputError as error:
            raise error.replace(location=self.where) from None
        except Exception as error:  # FMPy fails in many ways on a broken description
            raise InputError(
                f"is corrupt: modelDescription.xml cannot be read: {error}", self.where, code="unreadable"
            ) from error

    def missing_binary(self, identifier: str, platform: Platform) -> str | None:
        """The cause, if there is no binary for this platform."""
        folders, suffix = platform.folders(self.version), platform.suffix
        if any((self.folder / "binaries" / folder / f"{identifier}{suffix}").is_file() for folder in folders):
            return None
        folder = folders[0]
        has = [path.name for path in sorted(self.folder.glob("binaries/*")) if path.name != folder]
        has += ["sources that Jounce cannot compile"] if (self.folder / "sources").is_dir() else []
        return f"{self.path.name} has no binaries/{folder}/{identifier}{suffix}; it has {', '.join(has) or 'none'}"

    def _variable(self, instance: str, variable: Any, unit_of: Callable[[str], Unit | None]) -> InstanceVariable:
        def attribute(key: str) -> Any:
            own = getattr(variable, key)
            return getattr(variable.declaredType, key, None) if own in (None, "") else own

        unit_name, is_constant = attribute("unit") or "", variable.variability == "constant"
        unit = unit_of(unit_name)
        if unit and variable.name in self._read.relative:
            unit = as_difference(unit)
        return InstanceVariable(
            instance,
            variable.name,
            "constant" if is_constant and variable.causality != "output" else variable.causality,
            self._read.reference(variable),
            unit_name,
            unit,
            variable.description or "",
            None if is_constant else variable.start,
            float(attribute("min") or "-inf"),
            float(attribute("max") or "inf"),
            self._read.marks.get(variable.name, ""),
            variable.variability == "tunable",
            items=tuple((item.name, item.value) for item in getattr(variable.declaredType, "items", ())),
        )

    def _elements(self, whole: InstanceVariable, shape: tuple[int, ...]) -> Iterator[InstanceVariable]:
        """One start value stands for all."""
        size, array = math.prod(shape), Array(whole.local_name, shape)
        is_text = whole.reference.type == "String"
        starts = self._read.texts[array.name] if is_text else (whole.start or "").split()
        if not is_text and whole.reference.type != "Boolean":
            list(map(float, starts))  # raises ValueError for what is no number
        if len(starts) != size:
            starts = size * (starts if len(starts) == 1 else [UNKNOWN])
        for element, indices in enumerate(product(*(range(1, count + 1) for count in shape)) if size else ()):
            yield replace(
                whole,
                local_name=element_name(array.name, indices),
                reference=whole.reference._replace(element=element, size=size),
                start=None if whole.start is None else starts[element],
                array=array,
            )

    def variables(
        self, instance: str, *, everything: bool = False, sizes: Sizes | None = None
    ) -> dict[str, InstanceVariable]:
        """The inputs, the outputs and what has a start value, or else `everything`. Arrays come as their elements."""
        key = instance, everything, *(sizes or {}).items()
        if key not in self._variables:
            self._variables[key] = self._read_variables(instance, self._offered(everything=everything), sizes or {})
        return dict(self._variables[key])

    def _offered(self, *, everything: bool) -> list[Any]:
        return [
            each
            for each in self.description.modelVariables
            if everything or each.causality in ("input", "output", "parameter") or each.start is not None
        ]

    def has_array(self, name: str) -> bool:
        """It may have no elements."""
        return any(each.name == name and each.shape for each in self.description.modelVariables)

    def scalars_named(self, instance: str, pattern: re.Pattern[str]) -> list[InstanceVariable]:
        fitting = [each for each in self.description.modelVariables if pattern.fullmatch(each.name) and not each.shape]
        return list(self._read_variables(instance, fitting, {}).values())

    def _read_variables(self, instance: str, declared: list[Any], sizes: Sizes) -> dict[str, InstanceVariable]:
        shapes = {each.name: _shape(each, sizes) for each in declared if each.shape}
        if sum(abs(math.prod(shape)) for shape in shapes.values()) > MAX_ELEMENTS:
            raise InputError(f"its arrays have more than the limit of {MAX_ELEMENTS:,} elements in all", self.where)
        bases = {unit.name: unit.baseUnit for unit in self.description.unitDefinitions}
        unit_of, found = cache(lambda name: unit_named(name, bases.get(name))), {}
        try:
            for each in declared:
                if each.name in self.left_out:
                    continue
                variable = self._variable(instance, each, unit_of)
                if each.name not in shapes:
                    found[each.name] = variable
                    continue
                for element in self._elements(variable, shapes[each.name]):
                    found[element.local_name] = element
        except ValueError as error:
            raise InputError(f"is corrupt: variable {each.name}: {error}", self.where) from error
        return found

    def continuous_counts(self, sizes: Sizes) -> tuple[int, int]:
        """The numbers of states and of event indicators."""

        def count(unknowns: list[Any]) -> int:
            return sum(math.prod(_shape(each.variable, sizes)) for each in unknowns)

        model = self.description
        indicators = count(model.eventIndicators) if self.version == 3 else model.numberOfEventIndicators
        return count(model.derivatives), indicators or 0

    @property
    def own_step(self) -> float | None:
        """The step that it suggests, or else the one that it takes inside."""
        experiment, interface = self.description.defaultExperiment, self.description.coSimulation
        stated = (experiment and experiment.stepSize) or (interface and interface.fixedInternalStepSize)
        try:
            return float(stated) if stated else None
        except ValueError:
            raise InputError(f"is corrupt: its step size '{stated[:40]}' is no number", self.where) from None

    def log_categories(self) -> list[str]:
        """Those of errors and warnings, since all would slow a step. All, if the FMU does not set those two apart."""
        names = [category.name for category in self.description.logCategories]
        if all(any(word in name.lower() for name in names) for word in ("error", "warn")):
            return [name for name in names if re.search("error|fatal|discard|warn", name, re.IGNORECASE)]
        return names

    def logged_names(self) -> dict[str, str] | None:
        """By value reference, before which FMI 1.0 and 2.0 put the type's letter. Jounce's own FMUs log plain text."""
        if self.is_ours:
            return None
        names = {}
        for variable in reversed(self.description.modelVariables):
            letter = "" if self.version == 3 else self._read.reference(variable).type[0].lower()
            names[f"{letter}{variable.valueReference}"] = variable.name
        return names
