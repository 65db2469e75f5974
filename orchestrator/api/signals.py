"""The names in a scenario."""

from collections.abc import Iterator, Sequence
from typing import Any

from fmu_components.core.errors import InputError
from fmu_components.reading.document import Reference
from fmu_components.reading.options import option
from orchestrator.api.table import Table, cell_text
from orchestrator.composition.system import System, temporary_system
from orchestrator.master.fmu import InstanceVariable
from orchestrator.master.groups import LARGEST_EXACT
from orchestrator.results.display import Grid
from orchestrator.scenario.loading import Overrides, as_assignments, load_scenario
from orchestrator.wiring.expressions import signals_in
from orchestrator.wiring.instance import Instance


def _value(variable: InstanceVariable, instance: Instance) -> float | str:
    """A whole number that no float holds stays as it is."""
    value = instance.values.get(variable.local_name, variable.start_value)
    if value is None:
        return "unknown" if variable.array else 0.0
    return value if isinstance(value, str) or abs(value) > LARGEST_EXACT else float(value)


def _parameters(system: System) -> Iterator[tuple[Any, ...]]:
    for instance in system.instances:
        for name, each in instance.variables.items():
            if each.causality in ("parameter", "structuralParameter"):
                value = _value(each, instance)
                yield f"{instance.key}.parameters.{name}", value, each.unit_name, each.description


def _inputs(system: System) -> Iterator[tuple[str, ...]]:
    wiring = system.wiring
    for instance in system.instances:
        inputs = instance.signals("input")
        first_names = {each.reference.without_sign(): each for each in reversed(inputs)}
        first_names |= {each.reference.without_sign(): each for each in inputs if each in wiring.feeds}
        for each in inputs:
            source = f"stays at {cell_text(_value(each, instance))}"
            if (first := first_names[each.reference.without_sign()]) is not each:
                source = f"alias of {first.name}"
            elif each in wiring.feeds:
                source = "`inputs`" if each in wiring.overridden else next(signals_in(wiring.feeds[each])).name
            yield each.name, each.unit_name, source, each.description


def signals(
    scenario: Reference, overrides: Overrides = None, *, parameters: bool = False, inputs: bool = False
) -> Table:
    """The signals that a scenario records; or else its FMI `parameters`, or its `inputs` and what feeds them.

    The wiring need not be finished, since this is where its names are looked up.
    """
    if parameters and inputs:
        raise InputError(f"there is one list at a time; choose {option('parameters')} or {option('inputs')}")
    loaded = load_scenario(scenario, as_assignments(overrides))
    with temporary_system(loaded, finished=False, live=True) as system:
        rows: list[Sequence[Any]]
        if parameters:
            columns, rows = ["key", "value", "unit", "description"], list(_parameters(system))
        elif inputs:
            columns, rows = ["input", "unit", "source", "description"], list(_inputs(system))
        else:
            columns, rows = ["signal", "unit", "description"], [each.signal for each in system.plan.schedule.recorded]
    return Table(
        columns=columns,
        rows=rows,
        notes=["the wiring has problems, which `jounce check` lists"] if system.wiring.problems else [],
        _display=[Grid([list(map(cell_text, row)) for row in rows], [name.capitalize() for name in columns])],
    )
