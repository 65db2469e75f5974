"""A model-exchange FMU as the integrator holds it: its states, its indicators and its event mode.

Each function that calls the FMU returns an FMI status, or one of our own.
"""

import math

from fmu_components.core.component import OK
from fmu_components.core.declaration import Struct
from fmu_components.core.kernel import kernel
from orchestrator.master.calls import (
    ENDED,
    ENDLESS_EVENTS,
    WARNING,
    Events,
    Real,
    call_new_discrete_states,
    call_plain,
    call_with_array,
    call_with_time,
)

MAX_ROUNDS = 1000
"""Of one event."""
_FLOOR = 0.01
"""Of a state's nominal value. Below it, the tolerance is absolute."""


class Functions(Struct):
    """The addresses of the FMI functions of these names."""

    SetTime: int
    SetContinuousStates: int
    GetContinuousStates: int
    GetNominalsOfContinuousStates: int
    GetDerivatives: int
    GetEventIndicators: int
    CompletedIntegratorStep: int
    EnterEventMode: int
    NewDiscreteStates: int
    EnterContinuousTimeMode: int


class ContinuousState(Struct):
    instance: int
    fmi: Functions
    in_event: bool = True
    time: float
    events: Events
    states: list[float]
    trial: list[float]
    rates: list[float]
    next_rates: list[float]
    mean_rates: list[float]
    first_rates: list[float]
    indicators: list[float]
    earlier_indicators: list[float]
    tolerance: float
    """Relative, on the error of one step."""
    floors: list[float]
    is_fixed_step: bool
    halved_step: float
    cvode: int
    """The solver's address, or 0."""
    has_history: bool
    """Whether CVode can go on from its last step."""
    reached: Real
    wait: int
    """How often CVode starts again before Runge-Kutta is tried. It doubles with each try that fails."""
    last_wait: int


@kernel
def transfer(model: ContinuousState, function: int, values: list[float]) -> int:
    return call_with_array(function, model.instance, values, len(values)) if len(values) else OK


@kernel
def move_to(model: ContinuousState, time: float, states: list[float]) -> int:
    status = call_with_time(model.fmi.SetTime, model.instance, time)
    return status if status > WARNING else transfer(model, model.fmi.SetContinuousStates, states)


@kernel
def _read_nominals(model: ContinuousState) -> None:
    """An FMU that refuses is not asked again. Its nominal values are 1, as is any that is not positive."""
    function = model.fmi.GetNominalsOfContinuousStates
    if function and transfer(model, function, model.floors) > WARNING:
        model.fmi.GetNominalsOfContinuousStates = function = 0
    for index, nominal in enumerate(model.floors):
        model.floors[index] = _FLOOR * nominal if function and 0.0 < nominal < math.inf else _FLOOR


@kernel
def enter_event(model: ContinuousState) -> int:
    if model.in_event:
        return OK
    model.in_event, model.has_history = True, False
    return call_plain(model.fmi.EnterEventMode, model.instance)


@kernel
def leave_event(model: ContinuousState) -> int:
    if not model.in_event:
        return OK
    for _ in range(MAX_ROUNDS):
        status = call_new_discrete_states(model.fmi.NewDiscreteStates, model.instance, model.events)
        if status > WARNING or model.events.terminate:
            return status if status > WARNING else ENDED
        if not model.events.again:
            model.in_event = False
            status = call_plain(model.fmi.EnterContinuousTimeMode, model.instance)
            if status <= WARNING:
                _read_nominals(model)
                status = transfer(model, model.fmi.GetContinuousStates, model.states)
            return (
                status if status > WARNING else transfer(model, model.fmi.GetEventIndicators, model.earlier_indicators)
            )
    return ENDLESS_EVENTS


@kernel
def changes_sign(model: ContinuousState) -> bool:
    changes = False
    for index, indicator in enumerate(model.indicators):
        changes |= (indicator > 0.0) != (model.earlier_indicators[index] > 0.0)
    return changes
