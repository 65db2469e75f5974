"""The continuous plant, or one of its components, as an FMU for model exchange."""

from collections.abc import Iterable
from dataclasses import replace

from fmu_components.assembly.component import STATUSES, Assembly, AssemblyData, MemberData, ParameterTarget
from fmu_components.continuous_forms import ContinuousForm, continuous_form
from fmu_components.core.component import Prepared
from fmu_components.core.errors import InputError
from fmu_components.core.layout import items_at, offsets, pack
from fmu_components.export.blueprint import Blueprint, blueprint_of
from fmu_components.export.unconnected import start_values
from fmu_components.network.stepping import BusState, Network, ScheduleEntry
from fmu_components.reading.options import at_option, option
from orchestrator.composition.components import PreparedInstance
from orchestrator.composition.fmus import is_native
from orchestrator.composition.system import System
from orchestrator.exporting.cutting import Cut, cut, named_in
from orchestrator.exporting.equations import continuous_blueprint
from orchestrator.exporting.whole import assembly_library, whole_blueprint
from orchestrator.scenario.loading import Scenario
from orchestrator.scenario.schema import MechanismScenario
from orchestrator.scenario.slots import OwnSlot
from orchestrator.wiring.expressions import signals_in

_PLANT = ("chassis", "tire", "damper", "body", "mechanism")
_MANY_STATES = 1500
_MECHANISM_TOLERANCE = 1e-8
"""A mechanism may lack the friction that lets a solver's errors fade."""
_LONGEST_JOINT_DAMPING = 1e-3
"""In s."""
_REMARKS = [
    "It needs a solver for stiff systems, such as CVode or ode15s.",
    "The states whose names begin with `shifted` are offset by the value in their descriptions, so that a solver's "
    "differences do not vanish in rounding. Read the outputs instead.",
]


def with_damped_joints(scenario: Scenario) -> Scenario:
    """Generalized-alpha damps what rings in a mechanism's joints within a step. Here the joints must do that."""
    spec = scenario.spec
    if not isinstance(spec, MechanismScenario) or "joint_damping_time" in spec.mechanism.solver.model_fields_set:
        return scenario
    solver = spec.mechanism.solver
    damping_time = max(solver.joint_damping_time, min(spec.step, _LONGEST_JOINT_DAMPING))
    solver = solver.model_copy(update={"joint_damping_time": damping_time})
    mechanism = spec.mechanism.model_copy(update={"solver": solver})
    return replace(scenario, spec=spec.model_copy(update={"mechanism": mechanism}))


def form_of(part: PreparedInstance, scenario: Scenario) -> ContinuousForm | None:
    """None for a component that is sampled, or is no compiled Jounce component."""
    is_sampled = isinstance(part.slot, OwnSlot) and part.slot.sampled
    if is_sampled or not isinstance(part.source, Prepared) or not is_native(part, scenario):
        return None
    return continuous_form(part.source)


def refuse_all_stepped(parts: list[PreparedInstance], scenario: Scenario) -> None:
    if not any(form_of(part, scenario) for part in parts):
        cause = "model exchange takes compiled Jounce components with a `derive` kernel, and there is none"
        raise InputError(f"{cause}; export for co-simulation", at_option("interface"))


def refuse_stepped_plant(parts: list[PreparedInstance], scenario: Scenario, without: Iterable[str]) -> None:
    """A controller or an actuator can be left out unasked, but not a part of the plant."""
    gone = named_in([part.name for part in parts], without)
    for part in parts:
        if part.kind in _PLANT and part.name not in gone and not form_of(part, scenario):
            cause = f"model exchange takes compiled Jounce components with a `derive` kernel, and {part.name} is none"
            leave = option("without", value=part.prefix + part.kind)
            raise part.slot.error(f"{cause}; leave it out with {leave}, or export for co-simulation")
    refuse_all_stepped([part for part in parts if part.name not in gone], scenario)


def _without_events(kept: Cut) -> Cut:
    """Events are sampled. The scenario's outputs stay as far as they read what is inside."""
    wiring, inside = kept.wiring, {instance.name for instance in kept.instances}
    for target, tree in (wiring.feeds | wiring.overwritten).items():
        if any(each in wiring.triggers or each in wiring.watched for each in signals_in(tree)):
            cause = f"an event or an output of the scenario sets {target.name}, which takes fixed steps"
            raise InputError(f"{cause}; remove that, or make it an input with {option('expose')}")
    watched = {}
    for target, tree in wiring.watched.items():
        if all(each.instance in inside or each in watched for each in signals_in(tree)):
            watched[target] = tree
    return replace(kept, wiring=replace(wiring, watched=watched, triggers={}, stops=[]))


def _with_tolerance(blueprint: Blueprint, system: System) -> Blueprint:
    is_mechanism = isinstance(system.scenario.spec, MechanismScenario)
    return replace(blueprint, tolerance=_MECHANISM_TOLERANCE) if is_mechanism else blueprint


def plant_blueprint(
    system: System, without: list[str], expose: list[str], identifier: str
) -> tuple[Blueprint, list[str]]:
    """Also returns notes, such as on what was left out unasked."""
    gone = named_in([part.name for part in system.parts], without)
    by_source: dict[int, ContinuousForm | None] = {}
    forms, sampled = {}, []
    for part in (each for each in system.parts if each.name not in gone):
        form = form_of(part, system.scenario)
        if form:
            forms[part.name] = by_source.setdefault(id(part.source), form) or form
        else:
            sampled.append(part.name)
    kept = _without_events(cut(system, [*without, *sampled], expose))
    kept = replace(kept, parts=[replace(part, source=forms[part.name].prepared) for part in kept.parts])
    notes = [f"left out, since each is sampled or has no `derive` kernel: {', '.join(sampled)}"] if sampled else []
    if system.wiring.triggers:
        notes.append("the scenario's events are sampled, and are left out")
    blueprint = continuous_blueprint(whole_blueprint(system, kept, identifier, []), forms)
    if len(blueprint.nominals) > _MANY_STATES:
        way_out = "`components.chassis.parts: rigid` and the two-track chassis have far fewer"
        notes.append(f"a solver will be very slow, since its time grows with the cube of the states; {way_out}")
    remarks = [
        f"It holds {', '.join(forms)}, as differential equations. Tables count time from the start.",
        "The starting equilibrium is found in initialization mode, and follows from the parameters and the inputs.",
        *_REMARKS,
        *notes,
        *system.notes,
    ]
    return replace(_with_tolerance(blueprint, system), remarks=remarks), notes


def _assembly_of_one(own: Blueprint) -> Blueprint:
    """Its variables keep their names. The inputs and then the outputs follow the time on the bus."""
    inputs, outputs, parameters = (
        [each for each in own.variables if each.causality == causality]
        for causality in ("input", "output", "parameter")
    )
    bus = [0.0, *(each.start for each in (*inputs, *outputs))]
    sources = list(range(1, 1 + len(inputs)))
    entry = ScheduleEntry(sources=sources, first_output=1 + len(inputs), output_count=len(outputs))
    member = MemberData(start=own.start, inputs=[each.slot for each in inputs], outputs=[each.slot for each in outputs])
    data = AssemblyData(
        network=Network(entries=[entry]),
        members=[member],
        models=[own.model],
        settings=[ParameterTarget(0, each.slot) for each in parameters],
    )
    assembly = Assembly(
        bus_state=BusState(bus=bus, earlier=list(bus), inputs=[0.0] * len(inputs)),
        parameters=[each.start for each in parameters],
        states=[own.start],
    )
    block = pack(assembly)
    first_signal = items_at(block, offsets(Assembly)["bus_state"] + offsets(BusState)["bus"])[0] + 1
    first_parameter = items_at(block, offsets(Assembly)["parameters"])[0]
    variables = [replace(each, slot=slot) for slot, each in enumerate((*inputs, *outputs), first_signal)]
    variables += [replace(each, slot=slot) for slot, each in enumerate(parameters, first_parameter)]
    failures = {STATUSES + status: cause for status, cause in own.failures.items()}
    failures |= {-1 - index: f"{each.name} is not finite" for index, each in enumerate((*inputs, *outputs), 1)}
    return replace(
        own,
        prepared=Prepared(assembly, data, failures=failures),
        start=block,
        variables=variables,
        library=assembly_library(own.identifier, [own.library.kernels]),
        fallbacks=list(start_values(variables)),
    )


def _component_blueprint(form: ContinuousForm, identifier: str, starts: dict[str, float]) -> Blueprint:
    own = replace(blueprint_of(form.prepared).with_starts(starts), identifier=identifier)
    blueprint = continuous_blueprint(_assembly_of_one(own), {"": form})
    return replace(blueprint, remarks=[*own.remarks, *_REMARKS] if form.is_built_in else own.remarks)


def component_blueprints(system: System) -> tuple[list[Blueprint], list[str]]:
    """One of each kind, with the data and parameters of its first instance. Also returns the kinds that have none."""
    blueprints, left_out = dict[str, Blueprint](), []
    for part, instance in zip(system.parts, system.instances):
        if instance.identifier in blueprints:
            continue
        if form := form_of(part, system.scenario):
            starts = {name: float(value) for name, value in instance.values.items()}
            blueprints[instance.identifier] = _with_tolerance(
                _component_blueprint(form, instance.identifier, starts), system
            )
        else:
            left_out.append(part.kind)
    return list(blueprints.values()), list(dict.fromkeys(left_out))
