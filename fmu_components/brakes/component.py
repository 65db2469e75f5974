"""Hydraulic brakes: a master cylinder, and for each wheel an inlet valve, an outlet valve and a caliper.

    dp/dt = inlet build_rate sqrt((p_master - p) / 100 bar) - outlet dump_rate sqrt(p / 100 bar)

Flow through an orifice goes with the root of the pressure drop. A check valve lets a caliper follow a falling master
pressure whatever the inlet does. The caliper's compliance is constant and the accumulator never fills.

A wheel whose pressure or torque is commanded is braked by wire: its pressure follows the command with a lag, as fast as
the same orifices allow from a supply at full pressure, whatever pedal and valves say.
"""

import math

from fmu_components.core.component import OK, Component
from fmu_components.core.declaration import Input, InputPort, Output, Parameter, State, Struct
from fmu_components.core.kernel import kernel
from fmu_components.core.ports import Valves
from fmu_components.core.vectors import clamp

_RATED_DROP = 100e5


class Channel(Struct):
    gain: float = Parameter(20e-5, "N.m/Pa", "Brake torque per pressure", minimum=0.0)
    valves: Valves = InputPort()
    pressure_command: float = Input(0.0, "Pa", "Caliper pressure wanted", optional=True)
    torque_command: float = Input(0.0, "N.m", "Brake torque wanted, without sign", optional=True)
    pressure_command_connected: float = Parameter(
        0.0, "1", "1 brakes by the pressure command", minimum=0.0, maximum=1.0
    )
    torque_command_connected: float = Parameter(0.0, "1", "1 brakes by the torque command", minimum=0.0, maximum=1.0)
    pressure: float = Output(0.0, "Pa", "Caliper pressure")
    brake_capacity: float = Output(0.0, "N.m", "Largest torque the brake can give; it opposes rotation")
    inlet_opening: float = State(1.0, "1", "Opening of the inlet valve")
    outlet_opening: float = State(0.0, "1", "Opening of the outlet valve")


class Brakes(Component):
    """Hydraulic brakes with an inlet and an outlet valve for each wheel."""

    identifier = "brakes"
    max_step = 0.001

    full_pressure: float = Parameter(160e5, "Pa", "Master cylinder pressure at full pedal", minimum=0.0)
    booster_time: float = Parameter(0.02, "s", "Lag of the master cylinder behind the pedal", above=0.0)
    valve_time: float = Parameter(0.002, "s", "Lag of a valve behind its command", above=0.0)
    servo_time: float = Parameter(0.005, "s", "Lag of a pressure behind a pressure or torque command", above=0.0)
    build_rate: float = Parameter(900e5, "Pa/s", "Pressure rise through an open inlet at 100 bar drop", minimum=0.0)
    dump_rate: float = Parameter(1400e5, "Pa/s", "Pressure fall through an open outlet at 100 bar", minimum=0.0)
    contact_pressure: float = Parameter(1e5, "Pa", "Pressure at which the pads touch the disc", minimum=0.0)
    pedal: float = Input(0.0, "1", "Brake pedal: 0 released, 1 full")
    master_pressure: float = Output(0.0, "Pa", "Master cylinder pressure")
    wheel: list[Channel]

    @kernel
    def step(self, m: Struct, dt: float) -> int:
        before, demand = self.master_pressure, self.full_pressure * clamp(self.pedal, 0.0, 1.0)
        self.master_pressure = demand + (before - demand) * math.exp(-dt / self.booster_time)
        master = 0.5 * (before + self.master_pressure)
        follow, servo = 1.0 - math.exp(-dt / self.valve_time), 1.0 - math.exp(-dt / self.servo_time)
        for wheel in self.wheel:
            if wheel.pressure_command_connected > 0.5 or wheel.torque_command_connected > 0.5:
                _by_wire(self, wheel, servo, dt)
            else:
                _by_valves(self, wheel, master, follow, dt)
            wheel.brake_capacity = wheel.gain * max(wheel.pressure - self.contact_pressure, 0.0)
        return OK


@kernel
def _by_valves(d: Brakes, wheel: Channel, master: float, follow: float, dt: float) -> None:
    inlet_change = follow * (clamp(wheel.valves.inlet, 0.0, 1.0) - wheel.inlet_opening)
    outlet_change = follow * (clamp(wheel.valves.outlet, 0.0, 1.0) - wheel.outlet_opening)
    inlet, outlet = wheel.inlet_opening + 0.5 * inlet_change, wheel.outlet_opening + 0.5 * outlet_change
    wheel.inlet_opening += inlet_change
    wheel.outlet_opening += outlet_change
    pressure = _flow(wheel.pressure, master, dt * d.build_rate * (inlet if master > wheel.pressure else 1.0))
    wheel.pressure = _flow(pressure, 0.0, dt * d.dump_rate * outlet)


@kernel
def _by_wire(d: Brakes, wheel: Channel, servo: float, dt: float) -> None:
    """If both are commanded, they add."""
    target = max(wheel.pressure_command, 0.0) if wheel.pressure_command_connected > 0.5 else 0.0
    if wheel.torque_command_connected > 0.5 and wheel.torque_command > 0.0 and wheel.gain > 0.0:
        target = max(target, d.contact_pressure) + wheel.torque_command / wheel.gain
    wanted = wheel.pressure + servo * (min(target, d.full_pressure) - wheel.pressure)
    highest = _flow(wheel.pressure, max(d.full_pressure, wheel.pressure), dt * d.build_rate)
    wheel.pressure = clamp(wanted, _flow(wheel.pressure, 0.0, dt * d.dump_rate), highest)


@kernel
def _flow(pressure: float, source: float, rated_change: float) -> float:
    """The pressure after flow from a constant source. Exact: the root of the drop falls linearly, to zero."""
    root = max(math.sqrt(abs(source - pressure)) - 0.5 * rated_change / math.sqrt(_RATED_DROP), 0.0)
    return source - math.copysign(root * root, source - pressure) if rated_change > 0.0 else pressure
