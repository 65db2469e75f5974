"""Taking components out of a system, and opening inputs to the outside."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from fmu_components.core.errors import InputError, unknown_name
from fmu_components.reading.options import at_option
from orchestrator.composition.components import PreparedInstance
from orchestrator.composition.system import System, mark_connected
from orchestrator.master.fmu import InstanceVariable
from orchestrator.wiring.connections import Wiring, start_of
from orchestrator.wiring.expressions import linear_form, signals_in
from orchestrator.wiring.instance import Instance, matches
from orchestrator.wiring.schedule import Bus


@dataclass(frozen=True)
class Cut:
    """What is left. Its feeds may name outputs of no instance that is left, which the outside must supply."""

    parts: list[PreparedInstance]
    instances: list[Instance]
    wiring: Wiring


def _split(options: Iterable[str]) -> list[str]:
    return [name.strip() for option in options for name in option.split(",")]


def named_in(names: list[str], without: Iterable[str]) -> set[str]:
    """A name such as `tire` stands for all its corners, and a vehicle's for all its components."""
    gone = set[str]()
    for given in _split(without):
        if not (found := {name for name in names if f"{name.lower()}.".startswith(f"{given.lower()}.")}):
            raise unknown_name(f"there is no component '{given}'", given, names, at_option("without"))
        gone |= found
    return gone


def cut(system: System, without: Iterable[str], exposed: Iterable[str] = ()) -> Cut:
    names = [instance.name for instance in system.instances]
    gone = named_in(names, without)
    if not (kept := [index for index, name in enumerate(names) if name not in gone]):
        raise InputError("leaves no component", at_option("without"))
    instances = [system.instances[index] for index in kept]
    feeds = {target: tree for target, tree in system.wiring.feeds.items() if target.instance not in gone}
    inputs, opened = {each.name: each for instance in instances for each in instance.signals("input")}, []
    for pattern in _split(exposed):
        if not (fitting := matches(pattern, inputs)):
            raise unknown_name(f"there is no input '{pattern}'", pattern, inputs, at_option("expose"))
        opened += [inputs[name] for name, _ in fitting]
    by_name = {instance.name: instance for instance in instances}
    for target in opened:
        if isinstance(held := feeds.get(target), float):
            by_name[target.instance].values[target.local_name] = held
    feeds |= {target: replace(target, causality="output") for target in opened}
    overridden = [target for target in system.wiring.overridden if target not in opened]
    overwritten = {each: tree for each, tree in system.wiring.overwritten.items() if each.instance not in gone}
    wiring = replace(system.wiring, feeds=feeds, overridden=overridden, overwritten=overwritten)
    mark_connected(instances, wiring)
    return Cut([system.parts[index] for index in kept], instances, wiring)


def outside_starts(cut: Cut) -> dict[InstanceVariable, float]:
    """The signals that the outside must supply. Each starts at the start value of the input that it feeds."""
    inside = {each for instance in cut.instances for each in instance.variables.values()}
    inside |= {*cut.wiring.watched, *cut.wiring.triggers}
    instances = {instance.name: instance for instance in cut.instances}
    starts = {each: 0.0 for tree in cut.wiring.trees() for each in signals_in(tree) if each not in inside}
    for target, tree in cut.wiring.feeds.items():
        for signal in (each for each in signals_in(tree) if each not in inside):
            start = start_of(target, instances[target.instance])
            if (form := linear_form(tree)) and form[1]:
                _, factor, offset = form
                starts[signal] = (start - offset) / factor
            elif signal.local_name == target.local_name and signal.unit == target.unit:  # shaped by a formula
                starts[signal] = start
    return starts


def outside_signals(cut: Cut, bus: Bus) -> list[InstanceVariable]:
    """They get their start values on the bus."""
    starts = outside_starts(cut)
    for signal, start in starts.items():
        if start:
            bus.schedule.start[bus.index_of(signal)] = start
    return list(starts)
