"""A system with some of its inputs left to the caller."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from fmu_components.reading.document import Reference
from orchestrator.composition.system import System, temporary_system
from orchestrator.exporting.cutting import cut, outside_signals
from orchestrator.master.fmu import InstanceVariable
from orchestrator.results.frames import frames_of
from orchestrator.results.selection import Selection, selection_of
from orchestrator.scenario.live import HOLD, LiveSpec
from orchestrator.scenario.loading import load_scenario
from orchestrator.stepping.variables import Variables
from orchestrator.wiring.schedule import wire


class OpenSystem(NamedTuple):
    """A simulation changes nothing in it."""

    system: System
    inputs: list[str]
    variables: Variables
    selection: Selection


def _refuse_live(live: LiveSpec) -> None:
    """Controls that nobody holds change nothing, unless they have a `safe` value."""
    has_safe_values = any((each.safe or HOLD).lower() != HOLD for each in live.controls.values())
    if live.has_source or has_safe_values:
        raise live.error("in a Simulation your program gives the live inputs, so override `live` with None")


def _opened(
    system: System, without: Iterable[str], expose: Iterable[str]
) -> tuple[System, dict[InstanceVariable, int]]:
    """Also the bus index of each signal that the caller gives. They are recorded like the outputs they stand for."""
    kept, whole = cut(system, without, expose), system.plan
    bus = wire(kept.instances, kept.wiring)
    given = {signal: bus.index_of(signal) for signal in outside_signals(kept, bus)}
    for signal, bus_index in given.items():
        if signal.mark != "Unrecorded":
            bus.record(signal, bus_index)
    names = {each.bus_index: each.signal.name for each in whole.schedule.recorded}
    indices = {each.signal.name: each.bus_index for each in bus.schedule.recorded}

    def moved(limits: dict[int, float]) -> dict[int, float]:
        return {indices[names[index]]: limit for index, limit in limits.items() if names[index] in indices}

    plan = replace(whole, schedule=bus.schedule, bounds=moved(whole.bounds))
    if whole.rest:
        plan.rest = whole.rest._replace(speeds=moved(whole.rest.speeds))
    plan.frames = frames_of(kept.instances, plan.step, system.scenario.spec.duration)
    return replace(system, parts=kept.parts, instances=kept.instances, wiring=kept.wiring, plan=plan), given


@contextmanager
def open_system(
    scenario: Reference, assignments: list[str], without: list[str], expose: list[str]
) -> Iterator[OpenSystem]:
    """Its FMUs last as long as the block."""
    loaded = load_scenario(scenario, assignments)
    _refuse_live(loaded.spec.live)
    with temporary_system(loaded) as whole:
        system, given = _opened(whole, without, expose)
        yield OpenSystem(system, [signal.name for signal in given], Variables(system, given), selection_of(system))
