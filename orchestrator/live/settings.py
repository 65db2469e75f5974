"""What the pit stop offers for a vehicle, found among the parameters of its FMUs."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from fmu_components.core.errors import InputError, suggestion
from fmu_components.reading.options import at_option
from fmu_components.reading.units import to_si
from fmu_components.registry import MODELS
from fmu_components.vehicle.model import Tunable
from fmu_components.vehicle.outline import INNER
from orchestrator.composition.system import System
from orchestrator.master.fmu import InstanceVariable
from orchestrator.scenario.schema import VehicleScenario
from orchestrator.wiring.connections import si_name, start_of
from orchestrator.wiring.instance import matches_to_set
from orchestrator.wiring.ranges import si_range

_SHOWN_UNITS = {"N/m": ("N/mm", 1e3), "Pa": ("bar", 1e5), "1": ("", 1.0)}
_MOST = 5.0
"""Times the scenario's value."""
_MOST_OF_OWN_ABS = 40
_OTHER = "Other"


@dataclass(frozen=True)
class Setting:
    """Variables that change together. Values are in SI."""

    group: str
    label: str
    variables: tuple[InstanceVariable, ...]
    base: float
    low: float
    high: float

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.variables]

    @property
    def shown_unit(self) -> tuple[str, float]:
        """Its name, and its size in SI."""
        own = self.variables[0]
        unit = own.unit_name if own.unit and (own.unit.factor, own.unit.offset) == (1.0, 0.0) else si_name(own)
        return _SHOWN_UNITS.get(unit, (unit, 1.0))


def changeable(system: System) -> dict[str, InstanceVariable]:
    """The inputs and tunable parameters."""
    return {
        each.name: each
        for instance in system.instances
        for each in (*instance.signals("input"), *instance.signals("parameter"))
        if each.causality == "input" or each.is_tunable
    }


def _offered(system: System, variables: Iterable[InstanceVariable]) -> Iterator[tuple[InstanceVariable, Tunable, str]]:
    """Each with its label, in which a corner stands as its axle."""
    scenario, spec = system.scenario, system.scenario.spec
    assert isinstance(spec, VehicleScenario)
    axles = {corner: name for name, axle in spec.vehicle.all_axles().items() for corner in axle.corners}
    axles |= {tire: axles[corner] for tire, corner in scenario.tires().items()}
    left = [each for each in variables if each.causality == "parameter" and each.reference.is_real]
    if any(instance.name == "abs" and instance.where for instance in system.instances):
        own = [each for each in left if each.instance == "abs" and not each.local_name.endswith("_connected")]
        yield from ((each, Tunable("ABS", "", 0.0), each.local_name) for each in own[:_MOST_OF_OWN_ABS])
        left = [each for each in left if each.instance != "abs"]
    for kind in dict.fromkeys(tunable for model in MODELS for tunable in model.tunables):
        for each in list(left):
            if match := re.fullmatch(kind.pattern, each.name):
                left.remove(each)
                place = match.groupdict().get("place", "")
                yield each, kind, re.sub(r"[._]", " ", f"{axles.get(place, place)} {match['part']}").strip()


def find_settings(system: System, more: Iterable[str], variant: dict[str, float], taken: set[str]) -> list[Setting]:
    """Also for the names in `more` and in `variant`, but for none that is `taken`.

    The wheels of an axle share a setting if they are alike, both in the scenario and in the variant.
    """
    instances = {each.name: each for each in system.instances}
    variables = {name: each for name, each in changeable(system).items() if name not in taken}
    offered = list(_offered(system, variables.values()))
    usual = {each.name for each, _, _ in offered}
    rest = [name for name in dict.fromkeys((*more, *variant)) if name in variables and name not in usual]
    offered += [(variables[name], Tunable(_OTHER, "", 0.0), name) for name in rest]
    rows: dict[tuple[str, str], dict[tuple[float, float | None], list[InstanceVariable]]] = {}
    least = {}
    for each, kind, label in offered:
        base = each.in_si(start_of(each, instances[each.instance]))
        rows.setdefault((kind.group, label), {}).setdefault((base, variant.get(each.name)), []).append(each)
        least[each] = kind.least
    settings = []
    for (group, label), alike in rows.items():
        for (base, varied), members in alike.items():
            low, high = members[0].si_limits
            if base > 0.0 and group != _OTHER:
                given = base if varied is None else varied
                low, high = max(low, min(least[members[0]] * base, given)), min(high, max(_MOST * base, given))
            own = label if len(alike) == 1 else members[0].name.removeprefix("chassis.") + " ..." * (len(members) > 1)
            settings.append(Setting(group, own, tuple(members), base, low, high))
    return settings


def read_variant(assignments: Iterable[str], system: System, taken: set[str]) -> dict[str, float]:
    """In SI by name, from KEY=VALUE with the keys of `--set` or the variables' own names."""
    variables, values = changeable(system), {}
    for assignment in assignments:
        key, equals, text = (part.strip() for part in assignment.partition("="))
        where = at_option("b", key)
        if not equals or not key:
            raise InputError("expected KEY=VALUE, such as components.damper.parameters.gain=1.5", where)
        patterns = [key.removeprefix("inputs.")]
        if match := re.fullmatch(r"components\.(.+?)\.parameters\.(.+)", key, re.IGNORECASE):
            patterns = [f"{match[1]}.{match[2]}", f"{match[1]}{INNER}.{match[2]}"]
            patterns += [f"{each.name}.{match[2]}" for each in system.instances if each.name.startswith(f"{match[1]}.")]
        if not (found := [name for pattern in patterns for name, _ in matches_to_set(pattern, variables)]):
            cause = "only inputs and tunable parameters change while driving, and this is neither"
            raise InputError(f"{cause}; {suggestion(patterns[0], variables)}", where)
        for name in found:
            variable = variables[name]
            try:
                values[name] = variable.in_si(to_si(text, variable.unit_name or "1"))
                si_range(variable).check(values[name])
            except ValueError as error:
                raise InputError(f"{name}: {error}", where) from None
            if name in taken:
                raise InputError(f"{name} is set by driving or over UDP or CAN", where)
    return values
