"""All that goes into an FMU, whichever its flavour."""

import inspect
import uuid
from dataclasses import dataclass, field, replace
from functools import cached_property

from fmu_components.core.cache import digest
from fmu_components.core.component import Component, Prepared
from fmu_components.core.layout import Block, Variable, pack, variables
from fmu_components.export.kind import DEFAULT_KIND, FmuKind
from fmu_components.export.native import Library, component_library, fmi_files
from fmu_components.export.terminals import Terminal, terminals_of
from fmu_components.export.unconnected import Fallback, described
from fmu_components.reading.units import Unit


@dataclass(frozen=True)
class Inside:
    """Suppliers' FMUs that an FMU holds, and the limits that it takes on from them."""

    resources: dict[str, bytes] = field(default_factory=dict)
    saves_states: bool = True
    is_once_per_process: bool = False
    needs_tool: bool = False


@dataclass(frozen=True)
class Blueprint:
    prepared: Prepared
    identifier: str
    description: str
    start: Block
    """The component, packed."""
    variables: list[Variable]
    library: Library
    step: float = 0.001
    duration: float = 1.0
    """With `step`, the default experiment."""
    remarks: list[str] = field(default_factory=list)
    """Paragraphs for the FMU's own documentation."""
    fallbacks: list[Fallback] = field(default_factory=list)
    terminals: list[Terminal] = field(default_factory=list)
    kind: FmuKind = DEFAULT_KIND
    inside: Inside = field(default_factory=Inside)
    units: dict[str, Unit | None] = field(default_factory=dict)
    """What other tools' FMUs mean by the names of their units. None if they do not say."""
    differences: frozenset[str] = frozenset()
    """The variables that are a `relativeQuantity`."""
    dependencies: dict[str, list[str]] = field(default_factory=dict)
    """For model exchange: the states and inputs of each output, derivative and event indicator."""
    nominals: dict[str, float] = field(default_factory=dict)
    """Likewise, of each state."""
    event_indicators: list[str] = field(default_factory=list)
    tolerance: float = 1e-6
    """Relative, for the solver. With a looser one, stiff joints put noise into accelerations."""

    @cached_property
    def model(self) -> Block:
        return pack(self.prepared.data)

    @cached_property
    def guid(self) -> str:
        names = " ".join(variable.name for variable in self.variables) + described(self.fallbacks)
        return f"{{{uuid.UUID(digest(self.library.key, self.model.data, self.start.data, names))}}}"

    @property
    def max_step(self) -> float:
        return min(self.prepared.component.max_step, self.prepared.max_step)

    @property
    def failures(self) -> dict[int, str]:
        return self.prepared.component.failures | self.prepared.failures

    @property
    def has_derivatives(self) -> bool:
        return type(self.prepared.component).derive is not Component.derive

    def as_kind(self, kind: FmuKind) -> "Blueprint":
        """A copy whose library has the FMI functions of that kind."""
        others = [file for file in self.library.c_files if file not in fmi_files(self.kind)]
        return replace(self, kind=kind, library=replace(self.library, c_files=(*fmi_files(kind), *others)))

    def with_starts(self, values: dict[str, float]) -> "Blueprint":
        """A copy in which these variables start at these values."""
        start, changed = self.start.copy(), [replace(v, start=values.get(v.name, v.start)) for v in self.variables]
        start[[variable.slot for variable in changed]] = [variable.start for variable in changed]
        return replace(self, start=start, variables=changed)


def blueprint_of(prepared: Prepared) -> Blueprint:
    """The first line of the component's docstring describes the FMU, and the rest goes into its documentation."""
    component, start = type(prepared.component), pack(prepared.component)
    description, _, rest = inspect.cleandoc(component.__doc__ or component.identifier).partition("\n")
    remarks = [*filter(None, rest.strip().split("\n\n")), *prepared.notes]
    declared, library = variables(prepared.component, start), component_library(component)
    terminals = terminals_of(declared)
    return Blueprint(
        prepared, component.identifier, description, start, declared, library, remarks=remarks, terminals=terminals
    )
