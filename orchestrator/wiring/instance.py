"""An FMU's place in a system, and what the user says about its connections."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from fmu_components.core.errors import Location
from orchestrator.master.fmu import Fmu, InstanceVariable, element_name

Found = TypeVar("Found")


class Connection(NamedTuple):
    """An entry of `connect`. The input gets `factor` times the output plus `offset`, in the input's unit."""

    variable: str
    other: str | None
    """A signal, an input or a port. None leaves the variable unconnected."""
    where: Location | None = None
    factor: float = 1.0
    offset: float = 0.0
    converts: bool = True
    mapping: tuple[tuple[float, float], ...] = ()


class InputOverride(NamedTuple):
    """An entry of `inputs`."""

    pattern: str
    formulas: dict[str, Any]
    """For `replace`, `multiply` and `add`, what `expressions.formula` reads."""
    where: Location | None = None


@dataclass
class Instance:
    name: str
    fmu: Fmu
    variables: dict[str, InstanceVariable]
    scope: str = ""
    """A variable's port name is this followed by its own name."""
    prefix: str = ""
    """That of its vehicle, with which its name begins. Ports meet only within one vehicle."""
    values: dict[str, float | str] = field(default_factory=dict)
    """Of parameters, and start values of inputs and states, in their own units."""
    bare: list[str] = field(default_factory=list)
    """Of those, the ones that were given as bare numbers, in a unit that is not SI."""
    sizes: dict[int, int] = field(default_factory=dict)
    """Of those, the structural parameters that size arrays, by value reference."""
    every: int = 1
    substeps: int = 1
    """It is due once in `every` macro steps, and then takes `substeps` equal steps."""
    delay: int = 0
    """The macro steps that its outputs wait, so that they appear when its own step ends."""
    is_model_exchange: bool = False
    tolerance: float | None = None
    """Relative. Model exchange without one has a fixed step."""
    connections: list[Connection] = field(default_factory=list)
    built_in_signals: dict[str, InstanceVariable] = field(default_factory=dict)
    """What the built-in component of its slot records. A connection can give an output such a name."""
    where: Location | None = None
    serves: str = ""
    """The user's instance for which it was added unasked. Its outputs give way to any other source, and to a start
    value that the scenario sets. They also go by the names of that instance's built-in signals."""

    @property
    def interface(self) -> Any:
        description = self.fmu.description
        return description.modelExchange if self.is_model_exchange else description.coSimulation

    @property
    def identifier(self) -> str:
        return str(self.interface.modelIdentifier)

    @property
    def key(self) -> str:
        """Of its section in the scenario."""
        return f"{'others.' * bool(self.prefix)}{self.prefix}components.{self.name.removeprefix(self.prefix)}"

    def connections_of(self, variable: InstanceVariable) -> list[Connection]:
        return [each for each in self.connections if each.variable == variable.local_name]

    def connected_flag(self, target: InstanceVariable) -> str | None:
        """A Jounce component learns that its input `x` is driven through a parameter `x_connected`, if it has that."""
        flag = f"{target.local_name}_connected"
        return flag if flag in self.variables else None

    def signals(self, causality: str) -> list[InstanceVariable]:
        return [
            each for each in self.variables.values() if each.causality == causality and each.reference.type != "String"
        ]


def look_up(name: str, known: Mapping[str, Found]) -> Found | None:
    """By its exact name, or in another case if only one fits."""
    if name in known:
        return known[name]
    fitting = [found for key, found in known.items() if key.lower() == name.lower()]
    return fitting[0] if len(fitting) == 1 else None


def matches(pattern: str, names: Iterable[str]) -> list[tuple[str, str]]:
    """The names that fit a pattern with at most one `*`, each with what the star stands for."""
    before, star, after = pattern.partition("*")
    if not star:
        name = look_up(pattern, {name: name for name in names})
        return [(name, "*")] if name else []
    listed, wanted = list(names), f"{re.escape(before)}(.*){re.escape(after)}"
    exact, loose = ([m for name in listed if (m := re.fullmatch(wanted, name, case))] for case in (0, re.IGNORECASE))
    return [(match[0], match[1]) for match in exact or loose]


def elements_of(array: str, names: Iterable[str]) -> dict[tuple[int, ...], str]:
    """The names such as `array[2,1]`, by their indices, of which the last runs fastest."""
    found = matches(element_name(array, "*"), names) if "*" not in array else []
    numbered = [(star.split(","), name) for name, star in found if re.fullmatch(r" *\d{1,9}(, *\d{1,9})* *", star)]
    return dict(sorted((tuple(map(int, indices)), name) for indices, name in numbered))


def matches_to_set(pattern: str, names: Iterable[str]) -> list[tuple[str, str]]:
    """Without the namesakes deeper inside a match: `tire.*.friction` leaves `tire.fl.ground.friction` alone."""
    found = matches(pattern, names)
    stars = {star for _, star in found}

    def is_inside_another(star: str) -> bool:
        return any(star[:place] in stars for place, letter in enumerate(star) if letter == ".")

    return [(name, star) for name, star in found if not is_inside_another(star)]
