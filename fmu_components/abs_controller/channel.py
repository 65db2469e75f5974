"""One wheel as the controller knows it, and its model of that wheel's pressure.

The model follows the valve commands from the measured master pressure. With the wheel's acceleration it gives the
pressure that the road carries at this moment, since road torque = brake torque + inertia times acceleration.
"""

import math

from fmu_components.abs_controller.calibration import Hydraulics
from fmu_components.core.caliper import RATED_DROP, after_flow, volume_at
from fmu_components.core.declaration import Input, Output, OutputPort, Parameter, Struct
from fmu_components.core.kernel import kernel
from fmu_components.core.ports import Valves

PASSIVE, HOLD, DUMP, RECOVER, BOOST, STEP, DISTRIBUTE = 0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0
HIGH, LOW, JUMP_DOWN, JUMP_UP, SPLIT = 0.0, 1.0, 2.0, 3.0, 4.0
UNLIMITED = 1e9


class Channel(Struct):
    inertia: float = Parameter(0.17e5, "Pa.s2/m", "Pressure that it takes to slow the wheel's own rim", minimum=0.0)
    offset: float = Parameter(0.0, "m", "Of the wheel from the vehicle's middle, positive to the left")
    is_rear: float = Parameter(0.0, "1", "1 gives it brake force distribution", minimum=0.0, maximum=1.0)
    select_low: float = Parameter(0.0, "1", "1 controls it by the slower wheel of its axle", minimum=0.0, maximum=1.0)
    sensed_speed: float = Input(0.0, "rad/s", "Measured wheel speed, without sign")
    supply_pressure: float = Input(0.0, "Pa", "Pressure before its inlet, if that is not the master's", optional=True)
    supply_pressure_connected: float = Parameter(0.0, "1", "1 uses the supply pressure", minimum=0.0, maximum=1.0)
    valves: Valves = OutputPort()
    phase: float = Output(PASSIVE, "1", "0 passive, 1 hold, 2 dump, 3 recover, 4 boost, 5 stepped build, 6 distribute")
    regime: float = Output(HIGH, "1", "0 high friction, 1 low, 2 jump down, 3 jump up, 4 high side of a split")
    estimated_slip: float = Output(0.0, "1", "Filtered slip against the reference speed, positive braking")
    acceleration: float = Output(0.0, "m/s2", "Filtered acceleration of the wheel's rim, negative when it slows")
    estimated_pressure: float = Output(0.0, "Pa", "Caliper pressure in the controller's model")
    lock_pressure: float = Output(0.0, "Pa", "The most that the road carried in the last cycle")
    tolerance: float = Output(0.0, "m/s", "Slip speed added to the threshold while the wheel shakes")
    partner: int
    """The other wheel of its axle."""
    leader: int
    """The first of the wheels that share its modulator, or itself."""
    slowest: float
    """Of a leader: the least speed of those wheels."""
    own_speed: float
    """At the rim, as it would be in the vehicle's middle."""
    own_acceleration: float
    lead: float
    """Its own speed less the reference, filtered."""
    is_spinning: bool
    speed: float
    """The one it is controlled by."""
    deficit: float
    """Reference speed less wheel speed, filtered."""
    late_pressure: float
    carried: float
    peak: float
    """The most carried since the wheel last turned round."""
    goal: float
    pulse: float
    elapsed: float
    """In this phase."""
    since_pulse: float
    since_dump: float = UNLIMITED
    has_recovered: bool
    allowance: float
    """The pressure difference across the axle that is allowed so far."""
    silent: float
    since_fall: float = UNLIMITED


@kernel
def is_controlled(wheel: Channel) -> bool:
    return wheel.phase != PASSIVE and wheel.phase != DISTRIBUTE and wheel.lock_pressure > 0.0


@kernel
def share_modulator(wheel: Channel, leader: Channel) -> None:
    wheel.valves.inlet, wheel.valves.outlet = leader.valves.inlet, leader.valves.outlet
    wheel.phase, wheel.regime, wheel.tolerance = leader.phase, leader.regime, leader.tolerance
    wheel.estimated_pressure, wheel.lock_pressure = leader.estimated_pressure, leader.lock_pressure


@kernel
def observe(wheel: Channel, model: Hydraulics, dt: float) -> None:
    wheel.late_pressure += dt / (dt + model.lag) * (wheel.estimated_pressure - wheel.late_pressure)
    carried = max(wheel.late_pressure + wheel.inertia * wheel.acceleration, 0.0)
    wheel.carried += dt / (dt + model.smoothing) * (carried - wheel.carried)


@kernel
def _opening(model: Hydraulics, pressure: float, goal: float, source: float, rated_change: float) -> float:
    """The share of a sample that it takes to reach the goal. One at or past the source opens the valve fully."""
    if (source - goal) * (goal - pressure) <= 0.0:
        return 1.0
    volume = abs(volume_at(goal, model.slack, model.knee) - volume_at(pressure, model.slack, model.knee))
    return min(volume / rated_change / math.sqrt(abs(source - 0.5 * (goal + pressure)) / RATED_DROP), 1.0)


@kernel
def command(wheel: Channel, model: Hydraulics, goal: float, master: float, dt: float) -> None:
    """Set the valves to bring the pressure to the goal, and move the model on by a sample."""
    pressure, back, inlet, outlet = wheel.estimated_pressure, model.back_pressure, 0.0, 0.0
    if goal > pressure + 1.0:
        inlet = _opening(model, pressure, goal, master, dt * model.build_rate)
    elif goal < pressure - 1.0:
        outlet = _opening(model, pressure, goal, back, dt * model.dump_rate)
    wheel.valves.inlet, wheel.valves.outlet = inlet, outlet
    built = dt * model.build_rate * (inlet if master > pressure else 1.0)
    pressure = after_flow(pressure, master, built, model.slack, model.knee)
    dumped = after_flow(pressure, back, dt * model.dump_rate * outlet, model.slack, model.knee)
    wheel.estimated_pressure = min(dumped, pressure)
