"""Holding a speed, or following one against time or station, with a PI controller on the drive torque."""

from fmu_components.core.declaration import Output, Parameter, Struct
from fmu_components.core.kernel import kernel
from fmu_components.core.table import Knot, held_value_and_slope
from fmu_components.core.vectors import clamp

_CREEP = 0.05
"""In m/s. A driver who wants less than this keeps the brake on."""
_HOLDING_PEDAL = 0.1


class SpeedData(Struct):
    by_time: list[Knot]
    by_station: list[Knot]


class SpeedFollower(Struct):
    inertia: float = Parameter(480.0, "kg.m", "Wheel torque per acceleration: mass times rolling radius", minimum=0.0)
    brake_torque: float = Parameter(10000.0, "N.m", "Total brake torque at full pedal", above=0.0)
    overrun: float = Parameter(50.0, "N.m", "Retarding torque that is left to the drive, before braking", minimum=0.0)
    target: float = Output(0.0, "m/s", "The speed that the driver wants, negative in reverse")


@kernel
def is_following(m: SpeedData) -> bool:
    return len(m.by_time) + len(m.by_station) > 0


@kernel
def wanted_motion(m: SpeedData, time: float, station: float, speed: float) -> tuple[float, float]:
    """Speed and acceleration."""
    if len(m.by_time):
        return held_value_and_slope(m.by_time, time)
    target, slope = held_value_and_slope(m.by_station, station)
    return target, slope * speed


@kernel
def split_torque(d: SpeedFollower, torque: float, speed: float) -> tuple[float, float]:
    """Into drive torque and pedal."""
    if abs(d.target) < _CREEP and abs(speed) < 10.0 * _CREEP and torque * d.target <= 0.0:
        return 0.0, max(_HOLDING_PEDAL, min(abs(torque) / d.brake_torque, 1.0))
    way = 1.0 if (speed if abs(speed) > _CREEP else d.target) >= 0.0 else -1.0
    braking = max(-way * torque - d.overrun, 0.0)
    return torque + way * braking, clamp(braking / d.brake_torque, 0.0, 1.0)
