"""A scenario as FMU files, wired and scheduled."""

import math
import re
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from fmu_components.core.component import Prepared
from fmu_components.core.errors import InputError, refuse_together
from fmu_components.export.native import build_missing
from fmu_components.export.platforms import Platform, host, this_machine
from fmu_components.registry import SLOTS
from fmu_components.structure.arrays import one_thread
from fmu_components.vehicle.model import Stage
from orchestrator.arguments import announce
from orchestrator.composition.brake_controls import refused_controls
from orchestrator.composition.components import NotImportedFile, PreparedInstance
from orchestrator.composition.equilibrium import checked_parts
from orchestrator.composition.fmus import libraries, open_fmu, open_fmus
from orchestrator.composition.instances import make_instance
from orchestrator.composition.live_wiring import LivePlanner, LiveWiring
from orchestrator.composition.not_imported import NotImported
from orchestrator.composition.notes import system_notes, unused_parameters
from orchestrator.composition.preparing import sharing
from orchestrator.composition.reuse import Reuse
from orchestrator.composition.unread_surroundings import refused_driving
from orchestrator.master.fmu import Fmu
from orchestrator.master.library import MASTER
from orchestrator.master.plan import Plan, StopAtRest
from orchestrator.scenario.live import LiveSpec
from orchestrator.scenario.loading import Scenario
from orchestrator.scenario.others import in_words, naming, of_vehicle
from orchestrator.scenario.schema import SystemScenario, VehicleScenario
from orchestrator.scenario.slots import OwnSlot
from orchestrator.wiring.connections import Names, Wiring, connect, outputs_seen_from
from orchestrator.wiring.events import Event, ScenarioOutput, add_events
from orchestrator.wiring.expressions import refuse_long, signals_in
from orchestrator.wiring.instance import InputOverride, Instance
from orchestrator.wiring.schedule import wire

REST_SPEED = 0.1
"""Below this speed, in m/s, the vehicle counts as standing."""
OVERTURNED = math.radians(75.0)
"""The roll angle that ends a vehicle's run, because its body would now meet the road and cannot."""
_COMMANDED = (Stage.CONTROLLERS, Stage.ACTUATORS)
ROLL = re.compile(r"chassis(\.unit\.\w+)?\.roll")


@dataclass(frozen=True)
class System:
    scenario: Scenario
    parts: list[PreparedInstance]
    instances: list[Instance]
    wiring: Wiring
    plan: Plan
    size: dict[str, int]
    notes: list[str]
    live: LiveWiring
    not_imported: NotImported

    def own_signals(self) -> list[str]:
        """What is recorded of users' components, the scenario's outputs, and what it shapes."""
        own = (each for instance in self.instances if instance.where for each in instance.signals("output"))
        return [
            each.name for each in (*own, *self.wiring.watched, *self.wiring.overridden) if each.mark != "Unrecorded"
        ]


def _connect(scenario: Scenario, instances: list[Instance], not_imported: NotImported) -> Wiring:
    spec, wiring = scenario.spec, Wiring()
    outputs = [ScenarioOutput(name, o.value, o.unit, o.description, o.where()) for name, o in spec.outputs.items()]
    events = [Event(name, each.when, each.settings, each.stop, each.where()) for name, each in spec.events.items()]
    shared = [*(each.variable for each in outputs), *(each for event in events for each in (event.fired, event.since))]

    def names(vehicle: Scenario) -> Names:
        signals = outputs_seen_from(vehicle.prefix, instances) | {each.name: each for each in shared}
        return Names(signals, vehicle.parameters, not_imported.signal, spec.span)

    by_name = not isinstance(spec, SystemScenario) or spec.match_names
    for vehicle in scenario.vehicles():
        input_overrides = [
            InputOverride(pattern, {key: given for key, given in each if given is not None}, each.where())
            for pattern, each in vehicle.spec.inputs.items()
        ]
        with vehicle.parameters.in_force():
            own = connect(instances, vehicle.prefix, input_overrides, names(vehicle), by_name=by_name)
        wiring.include(replace(own, problems=[of_vehicle(vehicle.prefix, each) for each in own.problems]))
    with scenario.parameters.in_force():
        add_events(instances, outputs, events, names(scenario), wiring)
    return wiring


def mark_connected(instances: list[Instance], wiring: Wiring) -> None:
    for instance in instances:
        for target in instance.signals("input") if instance.fmu.is_ours else ():
            if target in wiring.feeds and (flag := instance.connected_flag(target)):
                instance.values.setdefault(flag, 1.0)


def _sample_controllers(parts: list[PreparedInstance], instances: list[Instance], wiring: Wiring) -> None:
    """A component that fills no slot and commands the brakes or the powertrain is a controller, so it acts at once."""
    actuators = {part.name for part in parts if part.kind in SLOTS and part.stage in _COMMANDED}
    commands = [
        each for target, tree in wiring.feeds.items() if target.instance in actuators for each in signals_in(tree)
    ]
    for command in commands:  # which grows by those before it in series
        commands += [each for each in wiring.before.get(command, ()) if each not in commands]
    controllers = {command.instance for command in commands}
    for part, instance in zip(parts, instances):
        is_extra = part.kind not in SLOTS
        if is_extra and part.name in controllers and isinstance(part.slot, OwnSlot) and part.slot.sampled is None:
            instance.delay = 0


def _limits(scenario: Scenario, plan: Plan, pattern: str, limit: float) -> dict[int, float]:
    """By bus index, a limit in SI on the signals of each vehicle whose own names fit the pattern."""
    prefixes = "|".join(re.escape(vehicle.prefix) for vehicle in scenario.vehicles())
    recorded = plan.schedule.recorded if isinstance(scenario.spec, VehicleScenario) else ()
    found = (each for each in recorded if re.fullmatch(f"({prefixes}){pattern}", each.signal.name))
    return {each.bus_index: limit / abs(each.factor or 1.0) for each in found}


def _stop_at_rest(scenario: Scenario, plan: Plan, problems: list[InputError]) -> None:
    spec = scenario.spec
    if isinstance(spec, VehicleScenario) and spec.stop_at_rest:
        plan.rest = StopAtRest(
            _limits(scenario, plan, r"chassis\.speed", REST_SPEED), scenario.ticks(spec.stop_at_rest)
        )
        if len(plan.rest.speeds) < len(scenario.vehicles()):
            problems.append(spec.error("stop_at_rest needs the chassis to give `speed`", "stop_at_rest"))


def _all_parts(scenario: Scenario) -> tuple[list[PreparedInstance], list[str]]:
    """One vehicle after the other, and notes on how they stand."""
    parts, notes = list[PreparedInstance](), list[str]()
    for vehicle in scenario.vehicles():
        with vehicle.parameters.in_force(), one_thread(), naming(prefix := vehicle.prefix):
            own, equilibrium_notes = checked_parts(vehicle)
        notes += [in_words(prefix, note) for note in equilibrium_notes]
        parts += [replace(part, name=prefix + part.name, prefix=prefix) for part in own]
    return parts, notes


def _instances(
    scenario: Scenario,
    parts: list[PreparedInstance],
    fmus: list[Fmu],
    platforms: list[Platform],
    problems: list[InputError],
) -> list[Instance]:
    instances = []
    for vehicle in scenario.vehicles():
        found: list[InputError] = []
        with vehicle.parameters.in_force():
            for part, fmu in zip(parts, fmus):
                if part.prefix == vehicle.prefix:
                    instances.append(make_instance(part, fmu, vehicle, platforms, found))
        problems += [of_vehicle(vehicle.prefix, each) for each in found]
    return instances


def _links(scenario: Scenario, not_imported: NotImported) -> LiveSpec:
    """Without an `after` that may name a component which was not imported."""
    links = scenario.spec.live
    return links.model_copy(update={"after": None}) if not_imported.may_have(f"{links.after}.") else links


def _size(parts: list[PreparedInstance], instances: list[Instance]) -> dict[str, int]:
    size = Counter({"dof": 0, "states": 0, "modes": 0})
    for part, instance in zip(parts, instances):
        counted = part.source.size if isinstance(part.source, Prepared) else {}
        size.update(counted or {"states": instance.fmu.continuous_counts(instance.sizes)[0]})
    return dict(size)


def build_system(
    scenario: Scenario,
    folder: Path,
    *,
    to_run: bool = True,
    finished: bool = True,
    live: bool = False,
    reuse: Reuse | None = None,
    check: Callable[[list[PreparedInstance]], None] = lambda _: None,
) -> System:
    """Writes the FMUs into `folder`, compiling what the cache lacks. All problems of wiring are raised together.

    Unless the system is `to_run`, users' FMUs need no binary for this machine. Unless it is `finished`, its
    connections may have problems. Unless it is `live`, that section is left out. `check` may refuse the components
    before they are compiled. `reuse` spares a system that is not `live` the work that it shares with the one before.
    """
    if reuse:
        reuse.begin()
    with sharing() if reuse else nullcontext():
        parts, equilibrium_notes = _all_parts(scenario)
    not_imported = NotImported([part for part in parts if isinstance(part.source, NotImportedFile)])
    parts = [part for part in parts if not isinstance(part.source, NotImportedFile)]
    check(parts)
    build_missing([MASTER, *libraries(parts, scenario, portable=False)], [this_machine()], announce)
    fmus = list(open_fmus(parts, scenario, folder, reuse.open_fmu if reuse else open_fmu))

    problems: list[InputError] = []
    instances = _instances(scenario, parts, fmus, [host()] if to_run and finished else [], problems)
    with scenario.layers.reading():
        connected = partial(_connect, scenario, instances, not_imported)
        wiring = reuse.wiring(scenario, instances, connected) if reuse else connected()
    refuse_long(wiring.trees(), scenario.spec.where())
    planner = LivePlanner(_links(scenario, not_imported) if live else LiveSpec(), instances, wiring, scenario.spec.step)
    with scenario.parameters.in_force():
        planner.feed()
    mark_connected(instances, wiring)
    _sample_controllers(parts, instances, wiring)

    bus = wire(instances, wiring)
    plan = Plan(bus.schedule, scenario.spec.step, scenario.ticks(scenario.spec.duration), scenario.spec.span.start)
    planner.bind(bus, plan)
    if not not_imported.may_have("chassis.speed"):
        _stop_at_rest(scenario, plan, problems)
    plan.bounds = _limits(scenario, plan, ROLL.pattern, OVERTURNED)
    if finished:
        problems += not_imported.certain(wiring.problems)
    for vehicle in scenario.vehicles() if finished and not not_imported.parts else ():
        problems += [of_vehicle(vehicle.prefix, each) for each in refused_controls(vehicle, wiring)]
        problems += [of_vehicle(vehicle.prefix, each) for each in refused_driving(vehicle, parts, wiring)]
    refuse_together(problems)

    notes = [*equilibrium_notes, *(() if not_imported.parts else unused_parameters(scenario))]
    notes += [*system_notes(parts, instances, wiring, scenario), *wiring.notes]
    if not live and scenario.spec.live.has_source:
        notes.append("the `live` section acts only in `jounce run` and `jounce drive`")
    size, notes = _size(parts, instances), list(dict.fromkeys(notes))
    return System(scenario, parts, instances, wiring, plan, size, notes, planner.live, not_imported)


@contextmanager
def temporary_system(scenario: Scenario, **options: Any) -> Iterator[System]:
    """With the `options` of `build_system`, in a folder that lasts as long as the block."""
    with tempfile.TemporaryDirectory(prefix="jounce-", ignore_cleanup_errors=True) as scratch:
        yield build_system(scenario, Path(scratch), **options)
