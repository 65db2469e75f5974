"""A scenario as FMU files, wired and scheduled."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from fmu_components.core.component import Prepared
from fmu_components.core.errors import InputError, refuse_together
from fmu_components.export.blueprint import blueprint_of
from fmu_components.export.native import Library, build_missing, component_library
from fmu_components.export.package import native_fmu, write_archive
from fmu_components.export.platforms import Platform, host
from fmu_components.export.python_flavour import python_fmu, pythonfmu_class_fmu
from fmu_components.structure.arrays import one_thread
from orchestrator.master.connections import Connections, Names, connect
from orchestrator.master.events import Event, add_events, own_output
from orchestrator.master.fmu import Fmu
from orchestrator.master.instance import Instance, Shaping
from orchestrator.master.library import MASTER
from orchestrator.master.plan import Plan, StopAtRest
from orchestrator.master.wiring import wire
from orchestrator.scenario.components import Part
from orchestrator.scenario.instances import make_instance
from orchestrator.scenario.loading import Scenario
from orchestrator.scenario.schema import SystemScenario, VehicleScenario
from orchestrator.scenario.standing import standing_parts

REST_SPEED = 0.1
"""Below this speed, in m/s, the vehicle counts as standing."""
OVERTURNED = math.radians(75.0)
"""The roll angle that ends a vehicle's run, because its body would now meet the road and cannot."""
ROLL = re.compile(r"chassis(\.unit\.\w+)?\.roll")
_COMMANDS = ("valves.inlet", "valves.outlet", "pressure_command", "torque_command")
_DATA_OF = {"tire": "road", "driver": "driver"}
"""The sections of a scenario that are data of a built-in component."""


@dataclass(frozen=True)
class System:
    scenario: Scenario
    parts: list[Part]
    instances: list[Instance]
    connections: Connections
    plan: Plan
    size: dict[str, int]
    notes: list[str]

    def own_signals(self) -> list[str]:
        """What is recorded of users' components, the scenario's outputs, and what it shapes."""
        own = (each for instance in self.instances if instance.where for each in instance.signals("output"))
        return [
            each.name
            for each in (*own, *self.connections.watched, *self.connections.shaped)
            if each.mark != "Unrecorded"
        ]


def is_native(part: Part, scenario: Scenario) -> bool:
    """Whether it is a Jounce component that gets compiled."""
    return isinstance(part.source, Prepared) and (part.slot.flavour or scenario.spec.flavour) == "native"


def libraries(parts: list[Part], scenario: Scenario) -> list[Library]:
    """The slowest to build first."""
    native = [part.source for part in reversed(parts) if is_native(part, scenario)]
    return [component_library(type(source.component)) for source in native if isinstance(source, Prepared)]


def fmu_members(
    part: Part, scenario: Scenario, platforms: list[Platform], starts: dict[str, float], *, portable: bool
) -> dict[str, bytes]:
    """The content of the FMU of a part that is not an .fmu file already."""
    if not isinstance(part.source, Prepared):
        return pythonfmu_class_fmu(part.source, platforms, portable=portable)
    blueprint = blueprint_of(part.source)
    blueprint = blueprint.with_starts(starts) if starts else blueprint
    return (
        native_fmu(blueprint, platforms, documented=portable)
        if is_native(part, scenario)
        else python_fmu(blueprint, platforms, portable=portable)
    )


def open_fmu(part: Part, scenario: Scenario, folder: Path) -> Fmu:
    """Unpacked into `folder`, and packed beside it first unless it is a file already."""
    if not isinstance(path := part.source, Path):
        members = fmu_members(part, scenario, [host()], {}, portable=False)
        write_archive(path := folder.with_suffix(".fmu"), members, compress=False)
    return Fmu(path, folder)


Opener = Callable[[Part, Scenario, Path], Fmu]


def _open_fmus(parts: list[Part], scenario: Scenario, folder: Path, opener: Opener) -> Iterator[Fmu]:
    """An FMU that allows one instance in a process is unpacked again for each."""
    opened: dict[tuple[int, bool], Fmu] = {}
    for number, part in enumerate(parts):
        fmu, own = opened.get(key := (id(part.source), is_native(part, scenario))), folder / str(number)
        interfaces = (fmu.description.coSimulation, fmu.description.modelExchange) if fmu else ()
        if not fmu or any(each and each.canBeInstantiatedOnlyOncePerProcess for each in interfaces):
            fmu = opened[key] = opener(part, scenario, own)
        yield fmu


def _connect(scenario: Scenario, instances: list[Instance]) -> Connections:
    spec = scenario.spec
    shapings = [
        Shaping(pattern, {key: given for key, given in each if given is not None}, each.where())
        for pattern, each in spec.inputs.items()
    ]
    outputs = [own_output(name, o.value, o.unit, o.description, o.where()) for name, o in spec.outputs.items()]
    events = [Event(name, each.when, each.settings, each.stop, each.where()) for name, each in spec.events.items()]
    signals = [each for instance in instances for each in instance.signals("output")]
    signals += [
        *(each.terminal for each in outputs),
        *(each for event in events for each in (event.fired, event.since)),
    ]
    names = Names(signals, scenario.parameters)
    connections = connect(instances, shapings, names, by_name=not isinstance(spec, SystemScenario) or spec.match_names)
    add_events(instances, outputs, events, names, connections)
    return connections


def mark_connected(instances: list[Instance], connections: Connections) -> None:
    """A Jounce component learns that its input `x` is driven through a parameter `x_connected`."""
    for instance in instances:
        for target in instance.signals("input") if instance.fmu.is_ours else ():
            if target in connections.feeds and (flag := f"{target.variable}_connected") in instance.terminals:
                instance.values.setdefault(flag, 1.0)


def _uncontrolled_wheels(scenario: Scenario, connections: Connections) -> Iterator[str]:
    fed = {target.name for target in connections.feeds}
    for corner in scenario.corners():
        inlet, outlet, *commands = (f"brakes.wheel.{corner}.{name}" in fed for name in _COMMANDS)
        if not (inlet and outlet) and not any(commands):
            yield corner


def _notes(parts: list[Part], instances: list[Instance], connections: Connections, scenario: Scenario) -> Iterator[str]:
    yield from scenario.ssp.notes if scenario.ssp else ()
    if unused := [name for name in scenario.spec.parameters if name.lower() not in scenario.parameters.used]:
        yield f"nothing uses these `parameters`: {', '.join(unused)}"
    for part, instance in zip(parts, instances):
        yield from part.source.notes if isinstance(part.source, Prepared) else ()
        if part.usual and _DATA_OF.get(kind := part.name.partition(".")[0]) in scenario.spec.model_fields_set:
            yield f"the `{_DATA_OF[kind]}` section is data of the built-in {kind}, and does not reach your own"
        if part.name == "abs" and part.usual and (free := list(_uncontrolled_wheels(scenario, connections))):
            yield f"your ABS commands neither both valves, nor a pressure or torque, at {', '.join(free)}"
        if part.name == "chassis" and part.usual and "initial_speed" not in instance.values:
            yield "`initial.speed` does not reach your own chassis; set its start speed under `parameters`"


def _stop_at_rest(scenario: Scenario, plan: Plan, problems: list[InputError]) -> None:
    spec = scenario.spec
    if isinstance(spec, VehicleScenario) and spec.stop_at_rest:
        for speed in (each for each in plan.schedule.recorded if each.signal.name == "chassis.speed"):
            plan.rest = StopAtRest(
                speed.place, REST_SPEED / abs(speed.factor or 1.0), scenario.ticks(spec.stop_at_rest)
            )
        if not plan.rest:
            problems.append(spec.error("stop_at_rest needs the chassis to give `speed`", "stop_at_rest"))


def _stop_when_overturned(scenario: Scenario, plan: Plan) -> None:
    for roll in plan.schedule.recorded if isinstance(scenario.spec, VehicleScenario) else ():
        if ROLL.fullmatch(roll.signal.name):
            plan.bounds[roll.place] = OVERTURNED / abs(roll.factor or 1.0)


def build_system(
    scenario: Scenario,
    folder: Path,
    announce: Callable[[str], None],
    *,
    to_run: bool = True,
    finished: bool = True,
    opener: Opener = open_fmu,
) -> System:
    """Writes the FMUs into `folder`, compiling what the cache lacks. All problems of wiring are raised together.

    Unless the system is `to_run`, users' FMUs need no binary for this machine. Unless it is `finished`, its
    connections may have problems.
    """
    with scenario.parameters.in_force(), one_thread():
        (parts, stance), spec, problems = standing_parts(scenario, announce), scenario.spec, list[InputError]()
    build_missing([*libraries(parts, scenario), MASTER], [host()], announce)
    platforms = [host()] if to_run and finished else []
    fmus = _open_fmus(parts, scenario, folder, opener)
    with scenario.parameters.in_force():
        instances = [make_instance(part, fmu, scenario, platforms, problems) for part, fmu in zip(parts, fmus)]
        connections = _connect(scenario, instances)
    start_time = spec.start_time if isinstance(spec, SystemScenario) else 0.0
    mark_connected(instances, connections)
    plan = Plan(wire(instances, connections).schedule, spec.step, scenario.ticks(spec.duration), start_time)
    _stop_at_rest(scenario, plan, problems)
    _stop_when_overturned(scenario, plan)
    refuse_together([*problems, *(connections.problems if finished else ())])
    size = Counter({"dof": 0, "states": 0, "modes": 0})
    for part, instance in zip(parts, instances):
        counted = part.source.size if isinstance(part.source, Prepared) else {}
        size.update(counted or {"states": len(instance.fmu.description.derivatives)})
    notes = list(dict.fromkeys([*stance, *_notes(parts, instances, connections, scenario), *connections.notes]))
    return System(scenario, parts, instances, connections, plan, dict(size), notes)
