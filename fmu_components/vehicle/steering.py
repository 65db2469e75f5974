"""From the hand wheel to the rack: an elastic column, power assist and friction.

With θ the pinion's angle, which is the rack's travel over its travel per angle, and δ that of the hand wheel:

    T = k (δ - θ)                               the torque in the column, which the driver feels
    on the pinion:  T + assist(T, speed) - friction

The friction follows Dahl's law. The chassis gets that load with its slope, for its implicit solve. The hand wheel is
either prescribed, or is a body that the driver's torque turns.
"""

import math

from fmu_components.core.declaration import Derivative, Output, Parameter, State, Struct
from fmu_components.core.kernel import kernel
from fmu_components.core.table import Map, map_value
from fmu_components.core.vectors import clamp, smoothstep

_STEER_IN = 0.2
"""In s. The start is straight running, whatever the hand wheel says, and its angle comes in over this time."""
_PRESLIDING = 0.002
"""In rad at the pinion."""


class SteeringData(Struct):
    travel: float
    """Of the rack per angle of the pinion. 0 if nothing is steered."""
    lock: float
    assist: Map
    """Torque at the pinion against the size of the column's torque, and speed."""
    inertia: float
    damping: float
    """Of a hand wheel that a torque turns."""


class HandWheel(Struct):
    angle: float = State(0.0, "rad", "Hand-wheel angle")
    rate: float = State(0.0, "rad/s", "Rate of the hand-wheel angle")
    angle_rate: float = Derivative("angle", "rad/s")
    acceleration: float = Derivative("rate", "rad/s2")


class Steering(Struct):
    column_stiffness: float = Parameter(100.0, "N.m/rad", "Of the column with its torsion bar", above=0.0)
    assist_gain: float = Parameter(1.0, "1", "Factor on the power assist; 0 fails it", minimum=0.0)
    friction: float = Parameter(0.0, "N.m", "Friction of the steering gear, at the pinion", minimum=0.0)
    angle: float = Output(0.0, "rad", "Hand-wheel angle, positive left")
    torque: float = Output(0.0, "N.m", "Hand-wheel torque that the driver must hold, positive left")
    assist: float = Output(0.0, "N.m", "Torque of the power assist at the pinion, positive left")
    rack: float = Output(0.0, "m", "Travel of the rack, positive along its joint's axis; a box's angle times 0.1 m")
    free: list[HandWheel]
    """One if the input is the torque, else none."""
    start_angle: float
    grip: float
    """The friction over its sliding level."""


@kernel
def _free_acceleration(m: SteeringData, d: Steering, wheel: HandWheel, torque: float) -> float:
    return (torque - d.torque - m.damping * wheel.rate) / m.inertia


@kernel
def turn_hand_wheel(m: SteeringData, d: Steering, angle: float, torque: float, time: float, dt: float) -> None:
    """To `time`, the end of a step of `dt`, by the input angle or by the input torque. At time 0 it is straight."""
    if time == 0.0:
        d.start_angle = angle
    d.angle = angle - (1.0 - smoothstep(time / _STEER_IN)) * d.start_angle
    for wheel in d.free:
        wheel.rate += dt * _free_acceleration(m, d, wheel, torque) / (1.0 + dt * m.damping / m.inertia)
        wheel.angle += dt * wheel.rate
        if abs(wheel.angle) > m.lock:
            wheel.angle, wheel.rate = math.copysign(m.lock, wheel.angle), 0.0
        d.angle = wheel.angle


@kernel
def derive_hand_wheel(m: SteeringData, d: Steering, torque: float) -> None:
    """Once the rack has been read."""
    for wheel in d.free:
        wheel.angle_rate, wheel.acceleration = wheel.rate, _free_acceleration(m, d, wheel, torque)


@kernel
def _assist(m: SteeringData, d: Steering, torque: float, speed: float) -> tuple[float, float]:
    size, slope, _ = map_value(m.assist, abs(torque), abs(speed))
    return math.copysign(d.assist_gain * size, torque), d.assist_gain * max(slope, 0.0)


@kernel
def rack_load(m: SteeringData, d: Steering, speed: float) -> tuple[float, float]:
    """The force on the rack where it was last read, and how it falls with further travel.

    The assist follows its tangent at the last solved torque. The rack keeps up with a fast hand wheel, so the torque
    before it has moved may be far along the table from the one that will act.
    """
    torque = d.column_stiffness * (d.angle - d.rack / m.travel)
    assist, boost = _assist(m, d, d.torque, speed)
    assist += boost * (torque - d.torque)
    stiffness = d.column_stiffness * (1.0 + boost) + d.friction / _PRESLIDING * (1.0 - abs(d.grip))
    return (torque + assist - d.friction * d.grip) / m.travel, stiffness / m.travel**2


@kernel
def read_rack(m: SteeringData, d: Steering, rack: float, speed: float) -> None:
    """Take the rack's new travel, and set the outputs."""
    slid = (rack - d.rack) / (m.travel * _PRESLIDING)
    d.grip = clamp((d.grip + slid) / (1.0 + abs(slid)), -1.0, 1.0)
    d.rack, d.torque = rack, d.column_stiffness * (d.angle - rack / m.travel)
    d.assist = _assist(m, d, d.torque, speed)[0]
