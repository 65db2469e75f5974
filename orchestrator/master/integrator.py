"""Integrates a model-exchange FMU, and meets its events.

One step of the classical Runge-Kutta scheme is tried first. It needs no history, so inputs that change at every step
cost it nothing. If the model is stiff, the error too large or an indicator changes sign, CVode takes over, and goes on
until the next event. Without CVode, or without states, the Runge-Kutta step is halved until it passes.

A time event cuts the step and is met exactly. One that falls on the end of a step belongs to that step, as it does in a
co-simulation FMU. Each function returns an FMI status, or one of our own.
"""

import ctypes

from fmu_components.core.component import OK
from fmu_components.core.kernel import kernel
from orchestrator.master.calls import (
    CHATTERING,
    DISCARD,
    ENDED,
    TOO_MANY_STEPS,
    WARNING,
    call_completed_step,
)
from orchestrator.master.continuous import ContinuousState, changes_sign, enter_event, leave_event, move_to, transfer
from orchestrator.master.cvode import create_cvode, cvode_restart, cvode_step
from orchestrator.master.runge_kutta import halved_runge_kutta, runge_kutta

MAX_EVENTS, MAX_SOLVER_STEPS = 10_000, 100_000
"""In one step."""
SAME_TIME = 1e-6
"""In steps."""
_SHARE = 0.01
"""Of the tolerance, for each of CVode's steps or of the halved ones, since one step may hold hundreds."""
_SHORTEST = 1e-10
"""In steps. Halving stops there, and CVode is not started for less."""
_LONGEST_WAIT = 63


def choose_solver(model: ContinuousState, tolerance: float | None, master: ctypes.CDLL, owner: object) -> None:
    """Without a tolerance the step is fixed. CVode's memory is freed with `owner`."""
    model.is_fixed_step = tolerance is None
    if tolerance is not None:
        fmi = model.fmi
        functions = fmi.SetTime, fmi.SetContinuousStates, fmi.GetDerivatives, fmi.GetEventIndicators
        model.cvode = create_cvode(owner, master, functions, len(model.states), len(model.indicators))
        model.tolerance = tolerance if model.cvode else _SHARE * tolerance


@kernel
def _cvode(model: ContinuousState, end: float) -> int:
    status = OK
    if not model.has_history:
        tolerance = _SHARE * model.tolerance
        status = cvode_restart(model.cvode, model.instance, model.time, model.states, model.floors, tolerance)
        model.has_history = True
    if status == OK:
        status = cvode_step(model.cvode, end, model.states, model.reached)
    if status != OK:
        return status
    model.time = model.reached.value
    return move_to(model, model.time, model.states)


@kernel
def _solver_step(model: ContinuousState, end: float, h: float) -> int:
    """Towards `end`, and no further than just past a state event."""
    shortest = max(_SHORTEST * h, 1e-15 * abs(end))
    if model.is_fixed_step or end - model.time <= shortest:
        return runge_kutta(model, end, False)
    if not model.cvode:
        return halved_runge_kutta(model, end, shortest)
    if not model.has_history and model.wait == 0:
        status = runge_kutta(model, end, True)
        model.wait = model.last_wait = min(2 * model.last_wait + 1, _LONGEST_WAIT) if status == DISCARD else 0
        if status != DISCARD:
            return status
    elif not model.has_history:
        model.wait -= 1
    return _cvode(model, end)


@kernel
def _complete_step(model: ContinuousState, is_time_event: bool) -> int:
    """Enters event mode for a time event, if the model asks for it, or if an indicator has changed sign."""
    status = transfer(model, model.fmi.GetEventIndicators, model.indicators)
    if status <= WARNING:
        status = call_completed_step(model.fmi.CompletedIntegratorStep, model.instance, model.events)
    if status > WARNING or model.events.terminate:
        return status if status > WARNING else ENDED
    is_state_event = changes_sign(model)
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
