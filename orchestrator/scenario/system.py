"""A scenario as FMU files, wired and scheduled."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fmu_components.core.errors import suggestion
from fmu_components.core.units import to_si
from fmu_components.export.native import build_missing, component_library
from fmu_components.export.package import write_fmu
from orchestrator.master import loop
from orchestrator.master.plan import Plan, StopAtRest
from orchestrator.master.wiring import Fmu, Instance, wire
from orchestrator.scenario.components import Part, prepare_parts
from orchestrator.scenario.loading import Scenario
from orchestrator.scenario.schema import VehicleScenario

REST_SPEED = 0.1
"""Below this speed, in m/s, the vehicle counts as standing."""


@dataclass(frozen=True)
class System:
    instances: list[Instance]
    plan: Plan
    size: dict[str, int]
    notes: list[str]


def _leaves(section: dict[str, Any], path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    for key, value in section.items():
        if isinstance(value, dict):
            yield from _leaves(value, (*path, key))
        else:
            yield (*path, key), value


def _parameters(part: Part, fmu: Fmu) -> dict[str, float]:
    """The slot's parameters, nested or dotted, checked against the FMU's own and converted to their units."""
    declared = {name.lower(): variable for name, variable in fmu.variables("parameter").items()}
    values = dict(part.parameters)
    for path, given in _leaves(part.slot.parameters):
        name = ".".join(path)
        if not (variable := declared.get(name.lower())):
            hint = suggestion(name, fmu.variables("parameter"))
            raise part.slot.error(f"{part.name} has no parameter '{name}'; {hint}", "parameters", *path)
        try:
            value = values[variable.name] = to_si(given, variable.unit)
        except ValueError as error:
            raise part.slot.error(f"{name}: {error}", "parameters", *path) from None
        low, high = float(variable.min or "-inf"), float(variable.max or "inf")
        if not low <= value <= high:
            limit = f"at least {low:g}" if value < low else f"at most {high:g}"
            raise part.slot.error(f"{name} must be {limit} (in {variable.unit}), not {value:g}", "parameters", *path)
    return values


def _ticks_per_sample(part: Part, fmu: Fmu, parameters: dict[str, float], scenario: Scenario) -> int:
    """A component with a `sample_time` parameter is stepped only that often."""
    if not (declared := fmu.variables("parameter").get("sample_time")):
        return 1
    period, step = parameters.get("sample_time", float(declared.start)), scenario.spec.step
    if not math.isclose(round(period / step) * step, period, rel_tol=1e-9):
        cause = (
            f"{part.name} samples every {period * 1e3:g} ms, which is not a whole multiple of the step of "
            f"{step * 1e3:g} ms; change the step or components.{part.name}.parameters.sample_time"
        )
        if "sample_time" in parameters:
            raise part.slot.error(cause, "parameters", "sample_time")
        raise scenario.spec.error(cause, "step")
    return round(period / step)


def build_system(scenario: Scenario, folder: Path, announce: Callable[[str], None]) -> System:
    """Writes the FMUs into `folder`, compiling what the cache lacks."""
    parts, spec = prepare_parts(scenario), scenario.spec
    libraries = [component_library(type(part.prepared.component)) for part in reversed(parts)]
    build_missing([*libraries, loop.LIBRARY], announce)
    fmus: dict[int, Fmu] = {}
    instances, size = [], Counter({"dof": 0, "states": 0, "modes": 0})
    for part in parts:
        if id(part.prepared) not in fmus:
            fmus[id(part.prepared)] = Fmu(write_fmu(part.prepared, folder / f"{part.name}.fmu", compress=False))
        fmu = fmus[id(part.prepared)]
        parameters = _parameters(part, fmu)
        every = _ticks_per_sample(part, fmu, parameters, scenario)
        instances.append(Instance(part.name, fmu, part.scope, parameters, every))
        size.update(part.prepared.size)
    plan = Plan(wire(instances), spec.step, scenario.ticks(spec.duration))
    if isinstance(spec, VehicleScenario) and spec.stop_at_rest:
        plan.rest = StopAtRest("chassis.speed", REST_SPEED, scenario.ticks(spec.stop_at_rest))
    return System(instances, plan, dict(size), list(dict.fromkeys(n for part in parts for n in part.prepared.notes)))
