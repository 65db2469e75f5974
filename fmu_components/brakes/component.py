"""Hydraulic brakes: a master cylinder, and for each wheel an inlet valve, an outlet valve and a caliper.

    dp/dt = inlet build_rate sqrt((p_master - p) / 100 bar) - outlet dump_rate sqrt(p / 100 bar)

Flow through an orifice goes with the root of the pressure drop. A check valve lets a caliper follow a falling master
pressure whatever the inlet does. The caliper's compliance is constant and the accumulator never fills.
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
        follow = 1.0 - math.exp(-dt / self.valve_time)
        for wheel in self.wheel:
            inlet_change = follow * (clamp(wheel.valves.inlet, 0.0, 1.0) - wheel.inlet_opening)
            outlet_change = follow * (clamp(wheel.valves.outlet, 0.0, 1.0) - wheel.outlet_opening)
            inlet, outlet = wheel.inlet_opening + 0.5 * inlet_change, wheel.outlet_opening + 0.5 * outlet_change
            wheel.inlet_opening += inlet_change
            wheel.outlet_opening += outlet_change
            pressure = _flow(wheel.pressure, master, dt * self.build_rate * (inlet if master > wheel.pressure else 1.0))
            wheel.pressure = _flow(pressure, 0.0, dt * self.dump_rate * outlet)
            wheel.brake_capacity = wheel.gain * max(wheel.pressure - self.contact_pressure, 0.0)
        return OK


@kernel
def _flow(pressure: float, source: float, rated_change: float) -> float:
    """The pressure after flow from a constant source. Exact: the root of the drop falls linearly, to zero."""
    root = max(math.sqrt(abs(source - pressure)) - 0.5 * rated_change / math.sqrt(_RATED_DROP), 0.0)
    return source - math.copysign(root * root, source - pressure) if rated_change > 0.0 else pressure
