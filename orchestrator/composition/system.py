"""A scenario as FMU files, wired and scheduled."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from fmu_components.core.component import Prepared
from fmu_components.core.errors import InputError, refuse_together
from fmu_components.export.blueprint import blueprint_of
from fmu_components.export.native import Library, build_missing, component_library
from fmu_components.export.package import native_fmu, write_archive
from fmu_components.export.platforms import Platform, host
from fmu_components.export.python_flavour import python_fmu, pythonfmu_class_fmu
from fmu_components.structure.arrays import one_thread
from orchestrator.composition.components import Part, UnreadFile
from orchestrator.composition.instances import make_instance
from orchestrator.composition.live_wiring import LivePlanner, LiveWiring
from orchestrator.composition.placing import place
from orchestrator.composition.standing import standing_parts
from orchestrator.composition.unread import Unread
from orchestrator.master.fmu import Fmu
from orchestrator.master.library import MASTER
from orchestrator.master.plan import Plan, StopAtRest
from orchestrator.scenario.live import LiveSpec
from orchestrator.scenario.loading import Scenario
from orchestrator.scenario.others import in_words, naming
from orchestrator.scenario.schema import SystemScenario, VehicleScenario
from orchestrator.wiring.connections import Connections, Names, connect, outputs_seen_from
from orchestrator.wiring.events import Event, add_events, own_output
from orchestrator.wiring.expressions import refuse_long, signals_in
from orchestrator.wiring.instance import Instance, Shaping
from orchestrator.wiring.schedule import wire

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
    live: LiveWiring
    unread: Unread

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
    assert not isinstance(part.source, UnreadFile)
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


def _connect(scenario: Scenario, instances: list[Instance], unread: Unread) -> Connections:
    spec, connections = scenario.spec, Connections()
    outputs = [own_output(name, o.value, o.unit, o.description, o.where()) for name, o in spec.outputs.items()]
    events = [Event(name, each.when, each.settings, each.stop, each.where()) for name, each in spec.events.items()]
    shared = [*(each.terminal for each in outputs), *(each for event in events for each in (event.fired, event.since))]

    def names(vehicle: Scenario) -> Names:
        signals = outputs_seen_from(vehicle.prefix, instances) | {each.name: each for each in shared}
        return Names(signals, vehicle.parameters, unread.signal)

    by_name = not isinstance(spec, SystemScenario) or spec.match_names
    for vehicle in scenario.vehicles():
        shapings = [
            Shaping(pattern, {key: given for key, given in each if given is not None}, each.where())
            for pattern, each in vehicle.spec.inputs.items()
        ]
        with vehicle.parameters.in_force():
            own = connect(instances, vehicle.prefix, shapings, names(vehicle), by_name=by_name)
        connections.include(replace(own, problems=_named(vehicle, own.problems)))
    with scenario.parameters.in_force():
        add_events(instances, outputs, events, names(scenario), connections)
    return connections


def _named(vehicle: Scenario, problems: list[InputError]) -> list[InputError]:
    return [InputError(in_words(vehicle.prefix, problem)) for problem in problems]


def mark_connected(instances: list[Instance], connections: Connections) -> None:
    """A Jounce component learns that its input `x` is driven through a parameter `x_connected`."""
    for instance in instances:
        for target in instance.signals("input") if instance.fmu.is_ours else ():
            if target in connections.feeds and (flag := f"{target.variable}_connected") in instance.terminals:
                instance.values.setdefault(flag, 1.0)


def _uncontrolled_wheels(scenario: Scenario, connections: Connections) -> Iterator[str]:
    fed = {target.name for target in connections.feeds}
    for corner in scenario.corners():
        inlet, outlet, *commands = (f"{scenario.prefix}brakes.wheel.{corner}.{name}" in fed for name in _COMMANDS)
        if not (inlet and outlet) and not any(commands):
            yield corner


def _agrees_on_road(tire: Part, connections: Connections) -> bool:
    """Whether a tire that acts at the contact point takes the height of that point, or gives it."""
    contact = f"{tire.prefix}contact.{tire.name.rpartition('.')[2]}"
    return any(
        target.name == f"{contact}.loaded_radius"
        or (target.instance == tire.name and f"{contact}.ground.height" in (each.name for each in signals_in(tree)))
        for target, tree in connections.feeds.items()
    )


def _part_notes(part: Part, instance: Instance, connections: Connections, vehicle: Scenario) -> Iterator[str]:
    yield from part.source.notes if isinstance(part.source, Prepared) else ()
    if part.usual and _DATA_OF.get(part.kind) in vehicle.spec.model_fields_set:
        if getattr(part.slot, "acts_at", "") != "contact":
            section = _DATA_OF[part.kind]
            yield f"the `{section}` section is data of the built-in {part.kind}, and does not reach your own"
        elif not _agrees_on_road(part, connections):
            yield "your tire acts on the `road`, but neither takes `ground.height` nor gives `loaded_radius`"
    if part.kind == "abs" and part.usual and (free := list(_uncontrolled_wheels(vehicle, connections))):
        yield f"your ABS commands neither both valves, nor a pressure or torque, at {', '.join(free)}"
    if part.kind == "chassis" and part.usual and "initial_speed" not in instance.values:
        yield "`initial.speed` does not reach your own chassis; set its start speed under `parameters`"


def _unused_parameters(scenario: Scenario) -> Iterator[str]:
    used = {name for vehicle in scenario.vehicles() for name in vehicle.parameters.used}
    given = dict.fromkeys(name for vehicle in scenario.vehicles() for name in vehicle.spec.parameters)
    if unused := [name for name in given if name.lower() not in used]:
        yield f"nothing uses these `parameters`: {', '.join(unused)}"


def _notes(parts: list[Part], instances: list[Instance], connections: Connections, scenario: Scenario) -> Iterator[str]:
    yield from scenario.ssp.notes if scenario.ssp else ()
    vehicles = {vehicle.prefix: vehicle for vehicle in scenario.vehicles()}
    settings = [key.lower() for event in scenario.spec.events.values() for key in event.settings]
    for other in scenario.others.values() if settings else ():
        if not any(key.startswith((other.prefix.lower(), "*")) for key in settings):
            yield in_words(
                other.prefix, f"no event acts on it, since none sets a name that begins with `{other.prefix}`"
            )
    for part, instance in zip(parts, instances):
        for note in _part_notes(part, instance, connections, vehicles[part.prefix]):
            yield in_words(part.prefix, note)


def _limits(scenario: Scenario, plan: Plan, pattern: str, limit: float) -> dict[int, float]:
    """By place on the bus, a limit in SI on the signals of each vehicle whose own names fit the pattern."""
    prefixes = "|".join(re.escape(vehicle.prefix) for vehicle in scenario.vehicles())
    recorded = plan.schedule.recorded if isinstance(scenario.spec, VehicleScenario) else ()
    found = (each for each in recorded if re.fullmatch(f"({prefixes}){pattern}", each.signal.name))
    return {each.place: limit / abs(each.factor or 1.0) for each in found}


def _stop_at_rest(scenario: Scenario, plan: Plan, problems: list[InputError]) -> None:
    spec = scenario.spec
    if isinstance(spec, VehicleScenario) and spec.stop_at_rest:
        plan.rest = StopAtRest(
            _limits(scenario, plan, r"chassis\.speed", REST_SPEED), scenario.ticks(spec.stop_at_rest)
        )
        if len(plan.rest.speeds) < len(scenario.vehicles()):
            problems.append(spec.error("stop_at_rest needs the chassis to give `speed`", "stop_at_rest"))


def _all_parts(scenario: Scenario, announce: Callable[[str], None]) -> tuple[list[Part], list[str]]:
    """One vehicle after the other, and notes on how they stand."""
    parts, notes = list[Part](), list[str]()
    for vehicle in scenario.vehicles():
        with vehicle.parameters.in_force(), one_thread(), naming(prefix := vehicle.prefix):
            own, stance = standing_parts(vehicle, announce)
        notes += [in_words(prefix, note) for note in (*stance, *place(vehicle, own))]
        parts += [replace(part, name=prefix + part.name, prefix=prefix) for part in own]
    return parts, notes


def build_system(
    scenario: Scenario,
    folder: Path,
    announce: Callable[[str], None],
    *,
    to_run: bool = True,
    finished: bool = True,
    live: bool = False,
    opener: Opener = open_fmu,
) -> System:
    """Writes the FMUs into `folder`, compiling what the cache lacks. All problems of wiring are raised together.

    Unless the system is `to_run`, users' FMUs need no binary for this machine. Unless it is `finished`, its
    connections may have problems. Unless it is `live`, that section is left out.
    """
    (parts, stance), spec, problems = _all_parts(scenario, announce), scenario.spec, list[InputError]()
    unread = Unread([part for part in parts if isinstance(part.source, UnreadFile)])
    parts = [part for part in parts if not isinstance(part.source, UnreadFile)]
    build_missing([*libraries(parts, scenario), MASTER], [host()], announce)
    platforms = [host()] if to_run and finished else []
    opened, instances = list(zip(parts, _open_fmus(parts, scenario, folder, opener))), []
    for vehicle in scenario.vehicles():
        own, found = [each for each in opened if each[0].prefix == vehicle.prefix], list[InputError]()
        with vehicle.parameters.in_force():
            instances += [make_instance(part, fmu, vehicle, platforms, found) for part, fmu in own]
        problems += _named(vehicle, found)
    connections = _connect(scenario, instances, unread)
    refuse_long(connections.trees(), scenario.spec.where())
    start_time = spec.start_time if isinstance(spec, SystemScenario) else 0.0
    links = spec.live.model_copy(update={"after": None}) if unread.may_have(f"{spec.live.after}.") else spec.live
    planner = LivePlanner(links if live else LiveSpec(), instances, connections, spec.step)
    with scenario.parameters.in_force():
        planner.feed()
    mark_connected(instances, connections)
    bus = wire(instances, connections)
    planner.place(bus, plan := Plan(bus.schedule, spec.step, scenario.ticks(spec.duration), start_time))
    if not unread.may_have("chassis.speed"):
        _stop_at_rest(scenario, plan, problems)
    plan.bounds = _limits(scenario, plan, ROLL.pattern, OVERTURNED)
    refuse_together([*problems, *(unread.certain(connections.problems) if finished else ())])
    size = Counter({"dof": 0, "states": 0, "modes": 0})
    for part, instance in zip(parts, instances):
        counted = part.source.size if isinstance(part.source, Prepared) else {}
        size.update(counted or {"states": len(instance.fmu.description.derivatives)})
    unused = () if unread.parts else _unused_parameters(scenario)
    notes = list(
        dict.fromkeys([*stance, *unused, *_notes(parts, instances, connections, scenario), *connections.notes])
    )
    if not live and (spec.live.udp or spec.live.replay):
        notes.append("the `live` section acts only in `jounce run` and `jounce drive`")
    return System(scenario, parts, instances, connections, plan, dict(size), notes, planner.wiring, unread)
