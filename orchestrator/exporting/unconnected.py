"""The fallbacks of a whole FMU's inputs: their start values, the pedal, and what a component in series was given.

Where nothing can take the place of a component that was left out, its silence is reported.
"""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from fmu_components.core.layout import Variable
from fmu_components.export.unconnected import (
    ANSWER_TIME,
    BRAKING,
    COMMANDS,
    PATIENCE,
    Fallback,
    by_pedal,
    start_values,
    warning,
    without_load_sensing,
)
from orchestrator.evaluation.pedal import FULL_FORCE
from orchestrator.exporting.cutting import Cut
from orchestrator.master.fmu import InstanceVariable
from orchestrator.wiring.expressions import signals_in

_BEYOND_MOTORS = 0.5
"""A pedal of which some part reaches the friction brakes, whatever is in series with them."""
_FIRM_FORCE, _BOOSTER_TIME = 100.0, 0.25
"""In N on the pedal, and in s. Any booster has answered that by then."""


class _Needed(NamedTuple):
    """An input inside the FMU that cannot stay 0 while one of some signals is beyond its threshold."""

    target: str
    """A pattern, whose group stands for the `{}` in the names of those signals. Targets with one group count as one."""
    gates: Mapping[str, float]
    wait: float = PATIENCE


_NEEDED = (
    _Needed(r"chassis\.(\w+\.\w+)\.load\.force\.z", {}, ANSWER_TIME),
    _Needed(r"chassis\.(damper\.\w+)\.load\.force", {"chassis.{}.stroke.rate": 0.01}, 0.1),
    _Needed(r"chassis\.(wheel\.\w+)\.brake_capacity", {"pedal": BRAKING, "driver.pedal_force": _FIRM_FORCE}),
    _Needed(r"chassis\.(wheel)\.\w+\.drive_torque", {"driver.throttle": 0.05, "driver.drive_demand": 20.0}),
    _Needed(r"\w+\.(wheel\.\w+)\.sensed_speed", {"chassis.{}.hub.spin": 10.0}),
    _Needed(r"(esc)\.sensed_yaw_rate", {"chassis.yaw_rate": 0.05}),
    _Needed(r"(esc)\.sensed_steering_angle", {"driver.steering_angle": 0.1}),
    _Needed(r"(brakes)\.pedal", {"driver.pedal": _BEYOND_MOTORS, "driver.pedal_force": 2.0 * _FIRM_FORCE}),
)
_PEDALS = ("regeneration.pedal", "booster.pedal", "driver.pedal")
"""The first of these that there is stands for `pedal` above."""


def _passed_on(cut: Cut, output: InstanceVariable, named: Mapping[str, Variable]) -> Variable | None:
    """The nearest output before it in series that is still inside, unless the unit changes on the way."""
    kept, seen = {instance.name for instance in cut.instances}, {output}
    while len(before := cut.wiring.before.get(output, set()) - seen) == 1:
        (earlier,) = before
        if earlier.unit != output.unit:
            break
        if earlier.instance in kept:
            return named.get(earlier.name)
        seen.add(output := earlier)
    return None


def _bridge(sources: list[tuple[Variable, Variable | None]], instance: str, *, at_start: bool) -> Iterator[Fallback]:
    """For an importer that writes 0 to all the outputs of a component, or that leaves all `at_start`."""
    group = f"outputs of {instance} at {'their start values' if at_start else 0}"
    for own, source in sources:
        rule = Fallback(own, group, waits=True, window=ANSWER_TIME, idle=own.start if at_start else 0.0)
        yield rule._replace(target=own.slot, value=1.0, source=source.slot, gate=source.slot) if source else rule


def _in_series(cut: Cut, inputs: list[InstanceVariable], named: Mapping[str, Variable]) -> Iterator[Fallback]:
    """A component that was left out and says nothing at all is bridged. If it is silent in part, that is reported."""
    for instance in dict.fromkeys(each.instance for each in inputs):
        sources = [(named[each.name], _passed_on(cut, each, named)) for each in inputs if each.instance == instance]
        if not any(source for _, source in sources):
            continue
        yield from _bridge(sources, instance, at_start=False)
        if any(own.start for own, _ in sources):
            yield from _bridge(sources, instance, at_start=True)
        for own, source in sources:
            if source:
                threshold = _BEYOND_MOTORS if own.name.endswith(".pedal") else 0.0
                yield warning(own, own.name, source, threshold)._replace(idle=own.start)


def _boosters(inputs: list[InstanceVariable], named: Mapping[str, Variable]) -> Iterator[Fallback]:
    """Without its booster, the pedal is in proportion to the driver's force."""
    for each in inputs:
        prefix, is_booster, rest = each.name.rpartition("booster.pedal")
        if is_booster and not rest and (force := named.get(f"{prefix}driver.pedal_force")):
            own = named[each.name]
            rule = Fallback(own, each.name, own.slot, 1.0 / FULL_FORCE, force.slot, waits=True)
            yield rule._replace(gate=force.slot, threshold=_FIRM_FORCE, window=_BOOSTER_TIME)


def _warnings(silent: Variable, target: str, prefix: str, named: Mapping[str, Variable]) -> Iterator[Fallback]:
    """For an input of the FMU that feeds `target`, in the vehicle with this prefix."""
    pedal = next((name for name in _PEDALS if prefix + name in named), "")
    for needed in _NEEDED:
        if not (match := re.fullmatch(needed.target, target)):
            continue
        group = f"{prefix}{match[1]} {needed.target}"
        if not needed.gates:
            yield warning(silent, group, None, 0.0, needed.wait)
        for name, threshold in needed.gates.items():
            if gate := named.get(prefix + (pedal if name == "pedal" else name.format(match[1]))):
                yield warning(silent, group, gate, threshold, needed.wait)


def _needed(cut: Cut, inputs: list[InstanceVariable], named: Mapping[str, Variable]) -> Iterator[Fallback]:
    """An input that was exposed is the user's to leave at 0."""
    prefixes = {instance.name: instance.prefix for instance in cut.instances}
    for target, tree in cut.wiring.feeds.items():
        for signal in signals_in(tree):
            if signal in inputs and signal.instance not in prefixes:
                prefix = prefixes[target.instance]
                yield from _warnings(named[signal.name], target.name.removeprefix(prefix), prefix, named)


def _commands(cut: Cut, inputs: list[InstanceVariable], named: Mapping[str, Variable]) -> Iterator[Fallback]:
    for target, tree in cut.wiring.feeds.items():
        needed = (f"{target.name}_connected", f"{target.instance}.master_pressure", f"{target.instance}.full_pressure")
        if target.name.endswith(COMMANDS) and all(name in named for name in needed):
            signals = list(signals_in(tree))
            if len(signals) == 1 and signals[0] in inputs:
                yield from by_pedal(named[signals[0].name], *(named[name] for name in needed))


def _wheel_loads(cut: Cut, inputs: list[InstanceVariable], named: Mapping[str, Variable]) -> Iterator[Fallback]:
    for target, tree in cut.wiring.feeds.items():
        needed = (f"{target.name}_connected", f"{target.instance}.master_pressure")
        if target.name.endswith(".vertical_load") and all(name in named for name in needed):
            signals = list(signals_in(tree))
            if len(signals) == 1 and signals[0] in inputs:
                yield without_load_sensing(named[signals[0].name], *(named[name] for name in needed))


def fallbacks_of(cut: Cut, inputs: list[InstanceVariable], named: Mapping[str, Variable]) -> list[Fallback]:
    """`named` has the FMU's variables by their names in the scenario. Of two with one target the later holds."""
    starts = start_values(named[each.name] for each in inputs)
    bridges = [*_in_series(cut, inputs, named), *_boosters(inputs, named)]
    brakes = [*_commands(cut, inputs, named), *_wheel_loads(cut, inputs, named)]
    return [*starts, *bridges, *brakes, *_needed(cut, inputs, named)]
