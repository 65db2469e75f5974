"""What an exported FMU does with inputs that have only ever been 0, or their start value, as if nobody wired them.

unconnected.h and python_fallbacks.py apply these rules. The FMUs of a run have none, since their wiring is known.
"""

from collections.abc import Container, Iterable, Iterator, Mapping
from typing import NamedTuple

from fmu_components.core.layout import Variable

_WINDOWS = {"x": 0.0, "y": 0.0, "z": 0.0, "w": 0.0, "inlet": 0.04, "outlet": 0.04}
"""Names that are wired together, with their `window`. A controller's first samples may be the 0 of a delay."""
BRAKING = 0.05
"""Of the full pressure. A controller that brakes by wire has answered this."""
ANSWER_TIME, PATIENCE = 0.05, 0.5
"""In s: how long a fallback waits for a controller, and how long a mere warning waits."""
COMMANDS = ("pressure_command", "torque_command")


class Fallback(NamedTuple):
    """Until `input` is other than `idle`, the slot `target` has `value`, or `value` times the slot `source`."""

    input: Variable
    group: str
    """Another input of it that is not idle ends the fallback too: within its `window`, or at any time if it `waits`."""
    target: int | None = None
    value: float = 0.0
    source: int | None = None
    waits: bool = False
    """Whether it begins only when some `gate` of its group has been further than `threshold` from `idle`."""
    gate: int | None = None
    threshold: float = 0.0
    window: float = 0.0
    """In s, for how long that must last. Without `waits` it counts from the start, and is less than GRACE in
    unconnected.h; 0 is the first step alone."""
    idle: float = 0.0
    only_warns: bool = False
    """Whether nothing can take the input's place. Then the times at the gate add up, and no gate is always open."""


def described(fallbacks: Iterable[Fallback]) -> str:
    """A text that is the same for the same rules."""
    return repr([(each.input.name, *each[1:]) for each in fallbacks])


def warning(silent: Variable, group: str, gate: Variable | None, threshold: float, wait: float = PATIENCE) -> Fallback:
    slot = gate.slot if gate else None
    return Fallback(silent, f"silent {group}", waits=True, gate=slot, threshold=threshold, window=wait, only_warns=True)


def start_values(variables: Iterable[Variable]) -> Iterator[Fallback]:
    """An input keeps a start value other than 0, such as that of an open inlet valve."""
    ports: dict[str, list[Variable]] = {}
    for variable in (each for each in variables if each.causality == "input"):
        port, _, part = variable.name.rpartition(".")
        ports.setdefault(port if part in _WINDOWS else variable.name, []).append(variable)
    for port, inputs in ports.items():
        if any(each.start for each in inputs):
            for each in inputs:
                window = _WINDOWS.get(each.name.rpartition(".")[2], 0.0)
                yield Fallback(each, port, each.slot if each.start else None, each.start, window=window)


def by_pedal(command: Variable, flag: Variable, master: Variable, full_pressure: Variable) -> Iterator[Fallback]:
    """Brakes go back to the pedal if it is pressed and none of their commands answers. One silent wheel is reported."""
    group, threshold = f"commands of {master.name}", BRAKING * full_pressure.start
    yield Fallback(command, group, flag.slot, waits=True, gate=master.slot, threshold=threshold, window=ANSWER_TIME)
    yield warning(command, flag.name.rpartition(".")[0], master, threshold)


def without_load_sensing(load: Variable, flag: Variable, braking: Variable) -> Fallback:
    """Air brakes that are told of no load at all would brake as if the vehicle were empty."""
    return Fallback(load, f"wheel loads of {braking.name}", flag.slot, waits=True, gate=braking.slot)


def _wheel_loads(inputs: list[Variable], named: Mapping[str, Variable]) -> Iterator[Fallback]:
    for load in (each for each in inputs if each.name.endswith(".vertical_load")):
        flag = named.get(f"{load.name}_connected")
        if flag and flag.start and "pedal" in named:
            yield without_load_sensing(load, flag, named["pedal"])


def of_component(variables: list[Variable], wired: Container[str] = ()) -> list[Fallback]:
    """For all inputs but those that are known to be `wired`."""
    named = {each.name: each for each in variables}
    inputs = [each for each in variables if each.causality == "input" and each.name not in wired]
    fallbacks = [*start_values(inputs), *_wheel_loads(inputs, named)]
    if {"master_pressure", "full_pressure"} <= named.keys():
        for command in (each for each in inputs if each.name.endswith(COMMANDS)):
            flag = named.get(f"{command.name}_connected")
            if flag and flag.start:
                fallbacks += by_pedal(command, flag, named["master_pressure"], named["full_pressure"])
    return fallbacks
