"""What a wheel's brake has whether fluid or air applies it: its ports, and a disc that heats, cools and fades."""

from fmu_components.core.declaration import Input, InputPort, Output, Parameter, State, Struct
from fmu_components.core.kernel import kernel
from fmu_components.core.ports import Valves
from fmu_components.core.vectors import clamp, smoothstep


class Spin(Struct):
    spin: float = Input(0.0, "rad/s", "Wheel speed, positive forward; it heats and cools the disc", optional=True)


class Brake(Struct):
    gain: float = Parameter(20e-5, "N.m/Pa", "Brake torque per pressure, cold", minimum=0.0)
    heat_capacity: float = Parameter(3600.0, "J/K", "Of the disc", above=0.0)
    parking_torque: float = Parameter(0.0, "N.m", "Of the parking or spring brake, fully on and cold", minimum=0.0)
    valves: Valves = InputPort()
    hub: Spin
    pressure_command: float = Input(0.0, "Pa", "Pressure wanted in the caliper or chamber", optional=True, minimum=0.0)
    torque_command: float = Input(0.0, "N.m", "Brake torque wanted, without sign", optional=True, minimum=0.0)
    pressure_command_connected: float = Parameter(
        0.0, "1", "1 brakes by the pressure command", minimum=0.0, maximum=1.0
    )
    torque_command_connected: float = Parameter(0.0, "1", "1 brakes by the torque command", minimum=0.0, maximum=1.0)
    commanded_pressure: float = Output(0.0, "Pa", "What the commands come to, at least 1 Pa; 0 unless braked by wire")
    pressure: float = Output(0.0, "Pa", "Pressure in the caliper or chamber")
    brake_capacity: float = Output(0.0, "N.m", "Largest torque the brake can give; it opposes rotation")
    temperature: float = Output(0.0, "K", "Mean temperature of the disc")
    inlet_opening: float = State(1.0, "1", "Opening of the inlet valve, unless it is stuck")
    outlet_opening: float = State(0.0, "1", "Opening of the outlet valve, unless it is stuck")


class Disc(Struct):
    start_temperature: float = Parameter(353.15, "K", "Temperature at the start", above=0.0, tunable=False)
    air_temperature: float = Parameter(293.15, "K", "Temperature of the air", above=0.0)
    cooling_time: float = Parameter(1200.0, "s", "Time constant of cooling at rest", above=0.0)
    cooling_spin: float = Parameter(20.0, "rad/s", "Wheel speed that adds as much cooling again", above=0.0)
    fade_temperature: float = Parameter(623.15, "K", "Temperature at which fade begins", above=0.0)
    fade_range: float = Parameter(350.0, "K", "Further rise over which it develops", above=0.0)
    fade: float = Parameter(0.5, "1", "Share of the gain that is lost in the end", minimum=0.0, maximum=1.0)


@kernel
def heat(disc: Disc, wheel: Brake, dt: float) -> float:
    """Returns the share of the gain that fade leaves. A turning wheel's brake gives its whole capacity."""
    spin = abs(wheel.hub.spin)
    cooling = (wheel.temperature - disc.air_temperature) * (1.0 + spin / disc.cooling_spin) / disc.cooling_time
    wheel.temperature += dt * (wheel.brake_capacity * spin / wheel.heat_capacity - cooling)
    return 1.0 - disc.fade * smoothstep((wheel.temperature - disc.fade_temperature) / disc.fade_range)


@kernel
def is_by_wire(wheel: Brake) -> bool:
    return max(wheel.pressure_command_connected, wheel.torque_command_connected) > 0.5


@kernel
def valve_commands(wheel: Brake) -> tuple[float, float]:
    return clamp(wheel.valves.inlet, 0.0, 1.0), clamp(wheel.valves.outlet, 0.0, 1.0)


@kernel
def towards(applied: float, wanted: float, most: float) -> float:
    """A step of a parking brake's stroke."""
    return clamp(clamp(wanted, 0.0, 1.0), applied - most, applied + most)
