"""One exchange with an FMU: set its inputs, step it, get its outputs. No get follows a set without a step between.

On the bus every value is a float. foreign.h converts it to the variable's type, and makes each FMI version's calls.
"""

from fmu_components.core.component import OK
from fmu_components.core.declaration import Struct
from fmu_components.core.kernel import kernel
from fmu_components.network.foreign import Group
from fmu_components.network.stepping import READING_OUTPUTS, STEPPING, TIME, BusState, ScheduleEntry, is_withheld
from orchestrator.master.calls import (
    ERROR,
    WARNING,
    Real,
    Stepper,
    call_do_step,
    call_for_instance,
    call_get,
    call_initialize_slave,
    call_set,
)
from orchestrator.master.continuous import ContinuousState, enter_event, leave_event
from orchestrator.master.integrator import integrate


class Transfer(Struct):
    """A group, and the address of the function that sets or gets it."""

    function: int
    group: Group


class InstanceHandle(Struct):
    instance: int
    inputs: list[Transfer]
    outputs: list[Transfer]
    shown: list[Transfer]
    """What goes into a frame."""
    cells: list[float]
    """Room for the values of any group in its own type."""
    stepper: Stepper
    end: Real
    """The time that it had reached when it asked to end the simulation."""
    cycles: int
    """Of `clock_cycles`: what it has taken of this step."""
    lane: int
    lane_count: int = 1
    """Of the consecutive instances that step at once: which it is, and how many they are."""
    do_step_in_lanes: int
    has_stepped: bool
    """Whether it has taken this step with them."""
    last_inputs: list[float]
    initialize_slave: int
    """0 unless it is of FMI 1.0, as for the next three."""
    renew: int
    """A function that replaces the instance by a new one. 0 if it may be initialized only once."""
    start_time: float
    is_initialized: bool
    continuous: ContinuousState


@kernel
def _set(handle: InstanceHandle, values: list[float], is_initializing: bool) -> int:
    first = 0
    for transfer in handle.inputs:
        group = transfer.group
        if is_initializing or not group.is_fixed:
            status = call_set(transfer.function, handle.instance, group, group.references, values, first, handle.cells)
            if status > WARNING:
                return status
        first += group.value_count
    return OK


@kernel
def get_values(handle: InstanceHandle, transfers: list[Transfer], values: list[float], first: int) -> int:
    for transfer in transfers:
        group = transfer.group
        status = call_get(transfer.function, handle.instance, group, group.references, values, first, handle.cells)
        if status > WARNING:
            return status
        first += group.value_count
    return OK


@kernel
def _step_co_simulation(handle: InstanceHandle, entry: ScheduleEntry, bus_state: BusState) -> int:
    status = _set(handle, bus_state.inputs, False)
    for substep in range(entry.substeps):
        if status <= WARNING:
            start = bus_state.bus[TIME] + substep * entry.step
            status = call_do_step(handle.stepper, handle.instance, start, entry.step, handle.end)
    return status


@kernel
def set_inputs(handle: InstanceHandle, bus_state: BusState) -> int:
    """For a step."""
    return _set(handle, bus_state.inputs, False)


@kernel
def _keep_inputs(handle: InstanceHandle, bus_state: BusState) -> bool:
    """Returns whether they have changed."""
    changed = False
    for index, last in enumerate(handle.last_inputs):
        changed |= bus_state.inputs[index] != last
        handle.last_inputs[index] = bus_state.inputs[index]
    return changed


@kernel
def _step_model_exchange(handle: InstanceHandle, entry: ScheduleEntry, bus_state: BusState) -> int:
    """Inputs are held over a step, so a change in them is an event."""
    model, status = handle.continuous, OK
    if _keep_inputs(handle, bus_state):
        status = enter_event(model)
        if status <= WARNING:
            status = _set(handle, bus_state.inputs, False)
        if status <= WARNING:
            status = leave_event(model)
    for substep in range(entry.substeps):
        if status <= WARNING:
            status = integrate(model, bus_state.bus[TIME] + (substep + 1) * entry.step, entry.step)
    handle.end.value = model.time
    return status


@kernel
def meet_first_event(handle: InstanceHandle) -> int:
    """Initialization leaves a model-exchange FMU in event mode."""
    if handle.stepper.do_step:
        return OK
    handle.end.value = handle.continuous.time
    status = leave_event(handle.continuous)
    return status if status > WARNING else OK


@kernel
def _initialize_slave(handle: InstanceHandle) -> int:
    handle.is_initialized = True
    return call_initialize_slave(handle.initialize_slave, handle.instance, handle.start_time)


@kernel
def _settle_slave(handle: InstanceHandle, bus_state: BusState) -> int:
    """FMI 1.0 has no initialization mode, so other inputs take another instance, where the FMU allows that."""
    has_changed = _keep_inputs(handle, bus_state)
    if handle.is_initialized:
        if not has_changed:
            return OK
        if not handle.renew:
            return _set(handle, bus_state.inputs, False)
        handle.instance = call_for_instance(handle.renew)
        if not handle.instance:
            return ERROR
    status = _set(handle, bus_state.inputs, True)
    return status if status > WARNING else _initialize_slave(handle)


@kernel
def _settle(handle: InstanceHandle, bus_state: BusState) -> int:
    _keep_inputs(handle, bus_state)
    return _set(handle, bus_state.inputs, True)


@kernel
def exchange(handle: InstanceHandle, entry: ScheduleEntry, bus_state: BusState, stage: int) -> int:
    if stage == STEPPING:
        if handle.has_stepped:
            status = OK
        elif handle.stepper.do_step:
            status = _step_co_simulation(handle, entry, bus_state)
        else:
            status = _step_model_exchange(handle, entry, bus_state)
    elif stage != READING_OUTPUTS:
        status = _settle_slave(handle, bus_state) if handle.initialize_slave else _settle(handle, bus_state)
    elif not handle.initialize_slave or handle.is_initialized:
        status = OK
    elif handle.renew or len(handle.inputs) == 0:
        status = _initialize_slave(handle)
    else:
        return OK  # its one initialization waits for its inputs
    if status <= WARNING and not is_withheld(entry, stage):
        status = get_values(handle, handle.outputs, bus_state.bus, entry.first_output)
    return status if status > WARNING else OK
