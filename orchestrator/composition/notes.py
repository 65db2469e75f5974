"""What a user should know of a wired system before it runs."""

from collections.abc import Iterator

from fmu_components.core.component import Prepared
from orchestrator.composition.brake_controls import bypassed_booster, powerless_esc, unread_outputs
from orchestrator.composition.components import PreparedInstance
from orchestrator.composition.unread_surroundings import driving_notes, road_notes
from orchestrator.scenario.contradictions import contradictions
from orchestrator.scenario.loading import Scenario
from orchestrator.scenario.others import in_words
from orchestrator.scenario.schema import VehicleScenario
from orchestrator.scenario.slots import OwnSlot
from orchestrator.wiring.connections import Wiring, first_few
from orchestrator.wiring.instance import Instance

_COMMANDS = ("valves.inlet", "valves.outlet", "pressure_command", "torque_command")


def _uncontrolled_wheels(scenario: Scenario, wiring: Wiring) -> Iterator[str]:
    fed = {target.name for target in wiring.feeds}
    for corner in scenario.corners():
        inlet, outlet, *commands = (f"{scenario.prefix}brakes.wheel.{corner}.{name}" in fed for name in _COMMANDS)
        if not (inlet and outlet) and not any(commands):
            yield corner


def _part_notes(part: PreparedInstance, instance: Instance, wiring: Wiring, vehicle: Scenario) -> Iterator[str]:
    yield from part.source.notes if isinstance(part.source, Prepared) else ()
    if instance.bare:
        taken = [f"{name} = {instance.values[name]:g} {instance.variables[name].unit_name}" for name in instance.bare]
        listed = first_few(taken)
        yield f"{instance.name} takes bare `parameters` in its own units, not in SI: {listed}; write the unit"
    ports = [each.name for each in instance.fmu.description.modelVariables if each.causality in ("input", "output")]
    if left_out := [f"{name} ({instance.fmu.left_out[name]})" for name in ports if name in instance.fmu.left_out]:
        yield f"these inputs and outputs of {instance.name} are neither set nor read: {first_few(left_out)}"
    if part.kind == "tire" and part.built_in_interface:
        yield from road_notes(part, vehicle, wiring)
    if part.kind == "abs" and part.built_in_interface and (free := list(_uncontrolled_wheels(vehicle, wiring))):
        yield f"your ABS commands neither both valves, nor a pressure or torque, at {', '.join(free)}"
    if part.kind == "driver" and part.built_in_interface:
        yield from unread_outputs(instance, vehicle, wiring)
    if part.kind == "esc":
        yield from powerless_esc(instance, wiring)
    if part.kind == "chassis" and part.built_in_interface and "initial_speed" not in instance.values:
        yield "`initial.speed` does not reach your own chassis; set its start speed under `parameters`"


def _chassis_notes(spec: VehicleScenario) -> Iterator[str]:
    chassis, body = spec.components.chassis, spec.components.body
    if isinstance(chassis, OwnSlot):
        if spec.initial.x or spec.initial.y:
            yield "`initial.x` and `initial.y` do not reach your own chassis"
    elif chassis.model == "two_track" and (body.file or body.model == "in_chassis"):
        yield "a flexible body has no effect on the two-track chassis"


def unused_parameters(scenario: Scenario) -> Iterator[str]:
    used = {name for vehicle in scenario.vehicles() for name in vehicle.parameters.used}
    given = dict.fromkeys(name for vehicle in scenario.vehicles() for name in vehicle.spec.parameters)
    if unused := [name for name in given if name.lower() not in used]:
        yield f"nothing uses these `parameters`: {', '.join(unused)}"


def system_notes(
    parts: list[PreparedInstance], instances: list[Instance], wiring: Wiring, scenario: Scenario
) -> Iterator[str]:
    yield from scenario.ssp.notes if scenario.ssp else ()
    for vehicle in scenario.vehicles():
        if isinstance(vehicle.spec, VehicleScenario):
            with vehicle.parameters.in_force():
                found = list(contradictions(vehicle.spec, vehicle.tire_slots()))
            yield from (in_words(vehicle.prefix, each.cause) for each in found)
            yield from (in_words(vehicle.prefix, note) for note in _chassis_notes(vehicle.spec))
            yield from bypassed_booster(vehicle, wiring)
    vehicles = {vehicle.prefix: vehicle for vehicle in scenario.vehicles()}
    settings = [key.lower() for event in scenario.spec.events.values() for key in event.settings]
    for other in scenario.others.values() if settings else ():
        if not any(key.startswith((other.prefix.lower(), "*")) for key in settings):
            yield in_words(
                other.prefix, f"no event acts on it, since none sets a name that begins with `{other.prefix}`"
            )
    for part, instance in zip(parts, instances):
        for note in _part_notes(part, instance, wiring, vehicles[part.prefix]):
            yield in_words(part.prefix, note)
        if part.kind == "driver" and part.built_in_interface:
            yield from (in_words(part.prefix, note) for note in driving_notes(vehicles[part.prefix], parts, wiring))
