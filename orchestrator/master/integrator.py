"""Integrates a model-exchange FMU, and meets its events.

One step of the classical Runge-Kutta scheme is tried first. It needs no history, so inputs that change at every step
cost it nothing. If the model is stiff, the error too large or an indicator changes sign, CVode takes over, and goes on
until the next event. Without CVode, or without states, the Runge-Kutta step is halved until it passes.

A time event cuts the step and is met exactly. One that falls on the end of a step belongs to that step, as it does in a
co-simulation FMU. Each function returns an FMI status, or one of our own.
"""

import ctypes
import math

from fmu_components.core.component import OK
from fmu_components.core.declaration import Struct
from fmu_components.core.kernel import kernel
from orchestrator.master.calls import (
    CHATTERING,
    DISCARD,
    ENDED,
    ENDLESS_EVENTS,
    TOO_MANY_STEPS,
    WARNING,
    Events,
    Real,
    call_completed_step,
    call_new_discrete_states,
    call_plain,
    call_with_array,
    call_with_time,
)
from orchestrator.master.cvode import create_cvode, cvode_restart, cvode_step

MAX_ROUNDS = 1000
"""Of one event."""
MAX_EVENTS, MAX_SOLVER_STEPS = 10_000, 100_000
"""In one step."""
SAME_TIME = 1e-6
"""In steps."""
_FLOOR = 0.01
"""Of a state's nominal value. Below it, the tolerance is absolute."""
_CVODE_SHARE = 0.01
"""Of the tolerance, for each of CVode's steps. After every change of an input it starts again, at first order."""
_SHORTEST = 1e-10
"""In steps. Halving stops there, and CVode is not started for less."""
_LONGEST_WAIT = 63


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


def choose_solver(model: ContinuousState, tolerance: float | None, master: ctypes.CDLL, owner: object) -> None:
    """Without a tolerance the step is fixed. CVode's memory is freed with `owner`."""
    model.is_fixed_step = tolerance is None
    if tolerance is not None:
        fmi = model.fmi
        functions = fmi.SetTime, fmi.SetContinuousStates, fmi.GetDerivatives, fmi.GetEventIndicators
        model.tolerance = tolerance
        model.cvode = create_cvode(owner, master, functions, len(model.states), len(model.indicators))


@kernel
def _array(model: ContinuousState, function: int, values: list[float]) -> int:
    return call_with_array(function, model.instance, values, len(values)) if len(values) else OK


@kernel
def _move_to(model: ContinuousState, time: float, states: list[float]) -> int:
    status = call_with_time(model.fmi.SetTime, model.instance, time)
    return status if status > WARNING else _array(model, model.fmi.SetContinuousStates, states)


@kernel
def _read_nominals(model: ContinuousState) -> None:
    """An FMU that refuses is not asked again. Its nominal values are 1, as is any that is not positive."""
    function = model.fmi.GetNominalsOfContinuousStates
    if function and _array(model, function, model.floors) > WARNING:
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
                status = _array(model, model.fmi.GetContinuousStates, model.states)
            return status if status > WARNING else _array(model, model.fmi.GetEventIndicators, model.earlier_indicators)
    return ENDLESS_EVENTS


@kernel
def _changes_sign(model: ContinuousState) -> bool:
    changes = False
    for index, indicator in enumerate(model.indicators):
        changes |= (indicator > 0.0) != (model.earlier_indicators[index] > 0.0)
    return changes


@kernel
def _allowed_error(model: ContinuousState, index: int) -> float:
    return model.tolerance * (abs(model.states[index]) + model.floors[index])


@kernel
def _speed(model: ContinuousState) -> float:
    """The largest of the rates, in allowed errors a second."""
    speed = 0.0
    for index, rate in enumerate(model.rates):
        speed = max(speed, abs(rate) / _allowed_error(model, index))
    return speed


@kernel
def _try_state(model: ContinuousState, time: float, limit: float) -> int:
    """Gets `next_rates` at `trial`. Discards them if one is more than `limit` allowed errors a second from `rates`."""
    status = _move_to(model, time, model.trial)
    if status <= WARNING:
        status = _array(model, model.fmi.GetDerivatives, model.next_rates)
    if status > WARNING or limit == math.inf:
        return status
    for index, rate in enumerate(model.next_rates):
        if not abs(rate - model.rates[index]) <= limit * _allowed_error(model, index):
            return DISCARD
    return OK


@kernel
def _probe(model: ContinuousState, h: float, limit: float) -> int:
    """Discards a step over which the rates would change by more than `limit`, going by a move of one allowed error.

    A stiff model is so spared the stages of an unstable step, which may lie far outside its range.
    """
    share = min(1.0 / (h * limit), 0.5)
    for index, rate in enumerate(model.rates):
        model.trial[index] = model.states[index] + share * h * rate
    return _try_state(model, model.time + share * h, share * limit)


@kernel
def _stages(model: ContinuousState, end: float, limit: float) -> int:
    """From the first stage's `rates` to the last's, with the step's result in `trial`."""
    h = end - model.time
    for index, rate in enumerate(model.rates):
        model.mean_rates[index] = 1.0 / 6.0 * rate
    for ahead, weight in (0.5, 2.0), (0.5, 2.0), (1.0, 1.0):
        for index, rate in enumerate(model.rates):
            model.trial[index] = model.states[index] + ahead * h * rate
        status = _try_state(model, end if ahead == 1.0 else model.time + ahead * h, limit)
        if status > WARNING:
            return status
        for index, rate in enumerate(model.next_rates):
            model.rates[index] = rate
            model.mean_rates[index] += weight / 6.0 * rate
    for index, rate in enumerate(model.mean_rates):
        model.trial[index] = model.states[index] + h * rate
    return OK


@kernel
def _checked_stages(model: ContinuousState, end: float) -> int:
    """The error is taken as h (k4 - k5) / 6, the gap to the third-order scheme that uses the rates k5 at the result."""
    h = end - model.time
    limit = _speed(model) + 1.0 / h
    if not limit < math.inf:
        return DISCARD
    status = _probe(model, h, limit)
    if status <= WARNING:
        status = _stages(model, end, limit)
    if status <= WARNING:
        status = _try_state(model, end, 6.0 / h)
    if status <= WARNING:
        status = _array(model, model.fmi.GetEventIndicators, model.indicators)
    return DISCARD if status <= WARNING and _changes_sign(model) else status


@kernel
def _runge_kutta(model: ContinuousState, end: float, is_checked: bool) -> int:
    """One step. If it is discarded, the FMU is left at a trial state."""
    status = _array(model, model.fmi.GetDerivatives, model.rates)
    if status <= WARNING and is_checked:
        status = _checked_stages(model, end)
    elif status <= WARNING:
        status = _stages(model, end, math.inf)
        if status <= WARNING:
            status = _move_to(model, end, model.trial)
    if status <= WARNING:
        model.time = end
        for index, state in enumerate(model.trial):
            model.states[index] = state
    return status


@kernel
def _halved_runge_kutta(model: ContinuousState, end: float, shortest: float) -> int:
    """The longest step that passes, of up to twice the last one."""
    while True:
        model.halved_step = max(model.halved_step, shortest)
        is_checked = model.halved_step > shortest
        stop = min(model.time + model.halved_step, end)
        length = stop - model.time
        status = _runge_kutta(model, stop, is_checked)
        if status != DISCARD or not is_checked:
            model.halved_step = max(model.halved_step, 2.0 * length)
            return status
        model.halved_step = 0.5 * length
        status = _move_to(model, model.time, model.states)
        if status > WARNING:
            return status


@kernel
def _cvode(model: ContinuousState, end: float) -> int:
    status = OK
    if not model.has_history:
        tolerance = _CVODE_SHARE * model.tolerance
        status = cvode_restart(model.cvode, model.instance, model.time, model.states, model.floors, tolerance)
        model.has_history = True
    if status == OK:
        status = cvode_step(model.cvode, end, model.states, model.reached)
    if status != OK:
        return status
    model.time = model.reached.value
    return _move_to(model, model.time, model.states)


@kernel
def _solver_step(model: ContinuousState, end: float, h: float) -> int:
    """Towards `end`, and no further than just past a state event."""
    shortest = max(_SHORTEST * h, 1e-15 * abs(end))
    if model.is_fixed_step or end - model.time <= shortest:
        return _runge_kutta(model, end, False)
    if not model.cvode:
        return _halved_runge_kutta(model, end, shortest)
    if not model.has_history and model.wait == 0:
        status = _runge_kutta(model, end, True)
        model.wait = model.last_wait = min(2 * model.last_wait + 1, _LONGEST_WAIT) if status == DISCARD else 0
        if status != DISCARD:
            return status
    elif not model.has_history:
        model.wait -= 1
    return _cvode(model, end)


@kernel
def _complete_step(model: ContinuousState, is_time_event: bool) -> int:
    """Enters event mode for a time event, if the model asks for it, or if an indicator has changed sign."""
    status = _array(model, model.fmi.GetEventIndicators, model.indicators)
    if status <= WARNING:
        status = call_completed_step(model.fmi.CompletedIntegratorStep, model.instance, model.events)
    if status > WARNING or model.events.terminate:
        return status if status > WARNING else ENDED
    is_state_event = _changes_sign(model)
    if is_state_event:  # the next may follow at once, and the short steps of a new start do not pass over it
        model.wait, model.halved_step = max(model.wait, 1), 0.0
    return enter_event(model) if is_state_event or is_time_event or model.events.again else OK


@kernel
def integrate(model: ContinuousState, end: float, h: float) -> int:
    """One step of about `h`, up to the time `end`. It begins and ends in continuous-time mode."""
    events = steps = 0
    while events < MAX_EVENTS and steps < MAX_SOLVER_STEPS:
        has_time_event = model.events.has_next and model.events.next <= end + SAME_TIME * h
        stop = max(model.events.next if has_time_event else end, model.time)
        status = _solver_step(model, stop, h)
        has_arrived = model.time >= stop
        if status <= WARNING:
            status = _complete_step(model, has_time_event and has_arrived)
        events += model.in_event
        steps += not model.in_event
        if status <= WARNING:
            status = leave_event(model)
        if status > WARNING or (has_arrived and model.time >= end - SAME_TIME * h):
            return status
    return CHATTERING if events == MAX_EVENTS else TOO_MANY_STEPS
