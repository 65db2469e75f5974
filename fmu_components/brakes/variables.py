"""The brakes FMU's variables for each wheel and each circuit. The start values are typical of a car, from memory."""

from fmu_components.core.declaration import Input, InputPort, Output, Parameter, State, Struct
from fmu_components.core.ports import NEVER, Valves


class Spin(Struct):
    spin: float = Input(0.0, "rad/s", "Wheel speed, positive forward; it heats and cools the disc", optional=True)


class Stuck(Struct):
    inlet_from: float = Parameter(NEVER, "s", "Time from which the inlet valve is stuck", minimum=0.0)
    inlet_at: float = Parameter(1.0, "1", "Its opening then", minimum=0.0, maximum=1.0)
    outlet_from: float = Parameter(NEVER, "s", "Time from which the outlet valve is stuck", minimum=0.0)
    outlet_at: float = Parameter(0.0, "1", "Its opening then", minimum=0.0, maximum=1.0)


class Channel(Struct):
    gain: float = Parameter(20e-5, "N.m/Pa", "Brake torque per pressure, cold", minimum=0.0)
    compliance: float = Parameter(1.6e-13, "m3/Pa", "Fluid that the caliper takes in, at high pressure", above=1e-18)
    heat_capacity: float = Parameter(3600.0, "J/K", "Of the disc", above=0.0)
    stuck: Stuck
    valves: Valves = InputPort()
    hub: Spin
    pressure_command: float = Input(0.0, "Pa", "Caliper pressure wanted", optional=True)
    torque_command: float = Input(0.0, "N.m", "Brake torque wanted, without sign", optional=True)
    pressure_command_connected: float = Parameter(
        0.0, "1", "1 brakes by the pressure command", minimum=0.0, maximum=1.0
    )
    torque_command_connected: float = Parameter(0.0, "1", "1 brakes by the torque command", minimum=0.0, maximum=1.0)
    pressure: float = Output(0.0, "Pa", "Caliper pressure")
    brake_capacity: float = Output(0.0, "N.m", "Largest torque the brake can give; it opposes rotation")
    temperature: float = Output(0.0, "K", "Mean temperature of the disc")
    inlet_opening: float = State(1.0, "1", "Opening of the inlet valve, unless it is stuck")
    outlet_opening: float = State(0.0, "1", "Opening of the outlet valve, unless it is stuck")
    circuit: int
    disobeyed: float
    """How long its valves have been elsewhere than commanded."""


class Circuit(Struct):
    capacity: float = Parameter(4e-6, "m3", "Volume of the accumulator", above=0.0)
    pump_flow: float = Parameter(6e-6, "m3/s", "Flow of the return pump at full speed", minimum=0.0)
    stored: float = Output(0.0, "m3", "Fluid in the accumulator")


class Accumulator(Struct):
    empty_pressure: float = Parameter(1.5e5, "Pa", "Pressure at which its piston starts to move", minimum=0.0)
    full_pressure: float = Parameter(4e5, "Pa", "Pressure at the end of its stroke", minimum=0.0)
    drain_time: float = Parameter(0.1, "s", "Time in which it empties once the pedal is released", above=0.0)


class Pump(Struct):
    start_time: float = Parameter(0.04, "s", "Lag of its speed", above=0.0)
    run_on: float = Parameter(0.5, "s", "How long it runs after the accumulators were last in use", minimum=0.0)
    fails_from: float = Parameter(NEVER, "s", "Time from which it is dead", minimum=0.0)
    speed: float = Output(0.0, "1", "Speed of the return pump, as a share of its full speed")
    remaining: float


class Disc(Struct):
    start_temperature: float = Parameter(353.15, "K", "Temperature at the start", above=0.0, tunable=False)
    air_temperature: float = Parameter(293.15, "K", "Temperature of the air", above=0.0)
    cooling_time: float = Parameter(1200.0, "s", "Time constant of cooling at rest", above=0.0)
    cooling_spin: float = Parameter(20.0, "rad/s", "Wheel speed that adds as much cooling again", above=0.0)
    fade_temperature: float = Parameter(623.15, "K", "Temperature at which fade begins", above=0.0)
    fade_range: float = Parameter(350.0, "K", "Further rise over which it develops", above=0.0)
    fade: float = Parameter(0.5, "1", "Share of the gain that is lost in the end", minimum=0.0, maximum=1.0)
