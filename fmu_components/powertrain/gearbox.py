"""The gearbox: its shift schedule, and the friction element that brings the input shaft to a new gear's speed."""

from fmu_components.core.declaration import Output, Parameter, Struct
from fmu_components.core.kernel import kernel
from fmu_components.core.table import Knot, held_value

IN_GEAR, RELEASING, MATCHING = 0, 1, 2
RELEASE, MATCH, CLOSE = 0.3, 0.3, 0.4
"""The shares of the shift time in which a clutch opens, the synchroniser works, and the clutch closes."""
_ROOM = 0.95
"""A downshift must end below this share of the speed at which the lower gear is left."""


class Gear(Struct):
    ratio: float
    inertia: float
    efficiency: float
    upshift: list[Knot]
    downshift: list[Knot]


class GearboxData(Struct):
    gears: list[Gear]
    """Reverse, neutral, first, and so on."""
    shift_time: float
    pause: float


class Gearbox(Struct):
    by_driver: float = Parameter(0.0, "1", "1 follows the input `gear`, 0 the schedule", minimum=0.0, maximum=1.0)
    gear: float = Output(0.0, "1", "The gear that carries the torque: -1 reverse, 0 neutral")
    input_speed: float = Output(0.0, "rad/s", "Speed of the input shaft, positive as the engine turns")
    output_speed: float = Output(0.0, "rad/s", "Speed of the output shaft, positive forward")
    output_torque: float = Output(0.0, "N.m", "Torque on the output shaft after the mesh's loss, positive forward")
    geared: float
    """The output torque before the loss."""
    engaged: int
    target: int
    phase: int
    elapsed: float
    """In this phase."""
    effort: float
    """The torque that changes the speeds in this phase."""


@kernel
def top_gear(m: GearboxData) -> int:
    return len(m.gears) - 2


@kernel
def wants_up(m: GearboxData, gear: int, output_speed: float, throttle: float) -> bool:
    """Not if the throttle that keeps the wheel torque would bring the gear straight back."""
    if gear >= top_gear(m):
        return False
    now, higher = m.gears[gear + 1], m.gears[gear + 2]
    floor = held_value(higher.downshift, throttle * now.ratio / higher.ratio)
    is_due = now.ratio * output_speed > held_value(now.upshift, throttle)
    return is_due and (higher.ratio * output_speed > floor or now.ratio * output_speed > held_value(now.upshift, 1.0))


@kernel
def scheduled(m: GearboxData, gear: int, output_speed: float, throttle: float) -> int:
    """From a forward gear: one up, or any number down."""
    if wants_up(m, gear, output_speed, throttle):
        return gear + 1
    while gear > 1:
        now, lower = m.gears[gear + 1], m.gears[gear]
        is_due = now.ratio * output_speed < held_value(now.downshift, throttle)
        if not is_due or lower.ratio * output_speed > _ROOM * held_value(lower.upshift, throttle):
            break
        gear -= 1
    return gear


@kernel
def enter(box: Gearbox, phase: int, effort: float) -> None:
    box.phase, box.elapsed, box.effort = phase, 0.0, effort


@kernel
def mismatch(m: GearboxData, box: Gearbox) -> float:
    """By how much the input shaft is too fast for the target gear."""
    return box.input_speed - m.gears[box.target + 1].ratio * box.output_speed


@kernel
def match_speeds(m: GearboxData, box: Gearbox, torque: float) -> float:
    """The capacity of the slipping element, with `torque` on the input shaft.

    In a downshift under power the old gear slips while the engine runs up. Otherwise the new one does, and it
    presses harder once the shift is overdue.
    """
    effort, excess = box.effort * max(box.elapsed / m.shift_time, 1.0) ** 2, mismatch(m, box)
    if box.engaged != box.target and box.engaged * box.target > 0 and excess < 0.0 and torque > effort:
        return torque - effort
    box.engaged = box.target
    return effort + max(torque if excess > 0.0 else -torque, 0.0)
