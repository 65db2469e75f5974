"""One exchange with an FMU: set its inputs, step it, get its outputs. No get follows a set without a step between.

On the bus every value is a float. An Integer takes the nearest whole number, and a Boolean is true if that is not 0.
"""

import math

from fmu_components.core.component import OK
from fmu_components.core.declaration import Struct
from fmu_components.core.kernel import kernel
from fmu_components.core.vectors import clamp
from fmu_components.network.stepping import LOOKING, STEPPING, TIME, Link, Traffic
from orchestrator.master.calls import WARNING, Whole, call_do_step, call_with_integer, call_with_reals
from orchestrator.master.integrator import Continuous, enter_event, integrate, meet_time_event

_LARGEST_INTEGER = 2.0**31 - 1.0


class WholePin(Struct):
    function: int
    reference: int
    is_boolean: bool
    whole: Whole


class Pins(Struct):
    """The Real ones, which come first, and the others."""

    function: int
    references: bytes
    count: int
    wholes: list[WholePin]


class Slave(Struct):
    instance: int
    inputs: Pins
    outputs: Pins
    shown: Pins
    """What goes into a frame."""
    do_step: int
    """0 for model exchange."""
    continuous: Continuous
    last_inputs: list[float]
    seconds: float


@kernel
def _set(slave: Slave, values: list[float]) -> int:
    pins = slave.inputs
    status = (
        call_with_reals(pins.function, slave.instance, pins.references, pins.count, values, 0) if pins.count else OK
    )
    for index, pin in enumerate(pins.wholes):
        if status <= WARNING:
            nearest = math.floor(clamp(values[pins.count + index], -_LARGEST_INTEGER, _LARGEST_INTEGER) + 0.5)
            pin.whole.value = int(nearest != 0) if pin.is_boolean else nearest
            status = call_with_integer(pin.function, slave.instance, pin.reference, pin.whole)
    return status


@kernel
def _get(slave: Slave, bus: list[float], first: int) -> int:
    pins = slave.outputs
    status = (
        call_with_reals(pins.function, slave.instance, pins.references, pins.count, bus, first) if pins.count else OK
    )
    for index, pin in enumerate(pins.wholes):
        if status <= WARNING:
            status = call_with_integer(pin.function, slave.instance, pin.reference, pin.whole)
            bus[first + pins.count + index] = 1.0 if pin.is_boolean and pin.whole.value else float(pin.whole.value)
    return status


@kernel
def _step_co_simulation(slave: Slave, link: Link, traffic: Traffic) -> int:
    status = _set(slave, traffic.inputs)
    for part in range(link.parts):
        if status <= WARNING:
            status = call_do_step(slave.do_step, slave.instance, traffic.bus[TIME] + part * link.step, link.step)
    return status


@kernel
def _step_model_exchange(slave: Slave, link: Link, traffic: Traffic) -> int:
    """Inputs are held over a step, so a change in them is an event."""
    model, changed = slave.continuous, slave.continuous.in_event
    for index, last in enumerate(slave.last_inputs):
        changed |= traffic.inputs[index] != last
        slave.last_inputs[index] = traffic.inputs[index]
    status = meet_time_event(model, link.step)
    if changed and status <= WARNING:
        status = enter_event(model)
    if changed and status <= WARNING:
        status = _set(slave, traffic.inputs)
    for part in range(link.parts):
        if status <= WARNING:
            status = integrate(model, traffic.bus[TIME] + (part + 1) * link.step, link.step)
    return status


@kernel
def exchange(slave: Slave, link: Link, traffic: Traffic, stage: int) -> int:
    if stage != STEPPING:
        status = OK if stage == LOOKING else _set(slave, traffic.inputs)
    elif slave.do_step:
        status = _step_co_simulation(slave, link, traffic)
    else:
        status = _step_model_exchange(slave, link, traffic)
    if status <= WARNING:
        status = _get(slave, traffic.bus, link.first_output)
    return status if status > WARNING else OK
