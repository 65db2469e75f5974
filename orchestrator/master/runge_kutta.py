"""The classical Runge-Kutta step of a model-exchange FMU. If it is checked, one that will not do returns `DISCARD`."""

import math

from fmu_components.core.component import OK
from fmu_components.core.kernel import kernel
from orchestrator.master.calls import (
    DISCARD,
    WARNING,
)
from orchestrator.master.continuous import ContinuousState, changes_sign, move_to, transfer

_INSIDE = (3.0 - math.sqrt(3.0)) / 6.0
"""Of a step: where a cubic's slope errs most. It is irrational, so no periodic source hides from all stages and it."""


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
def _aim(model: ContinuousState, duration: float, rates: list[float]) -> None:
    for index, rate in enumerate(rates):
        model.trial[index] = model.states[index] + duration * rate


@kernel
def _try_state(model: ContinuousState, time: float, limit: float) -> int:
    """Gets `next_rates` at `trial`. Discards them if one is more than `limit` allowed errors a second from `rates`."""
    status = move_to(model, time, model.trial)
    if status <= WARNING:
        status = transfer(model, model.fmi.GetDerivatives, model.next_rates)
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
    _aim(model, share * h, model.rates)
    return _try_state(model, model.time + share * h, share * limit)


@kernel
def _stages(model: ContinuousState, end: float, limit: float) -> int:
    """From the first stage's `rates` to the last's, and to the weighted mean of all four."""
    h = end - model.time
    for index, rate in enumerate(model.rates):
        model.first_rates[index], model.mean_rates[index] = rate, 1.0 / 6.0 * rate
    for ahead, weight in (0.5, 2.0), (0.5, 2.0), (1.0, 1.0):
        _aim(model, ahead * h, model.rates)
        status = _try_state(model, end if ahead == 1.0 else model.time + ahead * h, limit)
        if status > WARNING:
            return status
        for index, rate in enumerate(model.next_rates):
            model.rates[index] = rate
            model.mean_rates[index] += weight / 6.0 * rate
    return OK


@kernel
def _check_inside(model: ContinuousState, h: float) -> int:
    """The cubic through both ends, the later with `next_rates`, must have the model's rates within the step."""
    s = _INSIDE
    for index, mean in enumerate(model.mean_rates):
        first, last = model.first_rates[index] - mean, model.next_rates[index] - mean
        model.trial[index] = model.states[index] + s * h * (mean + (1.0 - s) * ((1.0 - s) * first - s * last))
        model.rates[index] = mean + (1.0 - s) * (1.0 - 3.0 * s) * first + s * (3.0 * s - 2.0) * last
    return _try_state(model, model.time + s * h, 1.0 / h)


@kernel
def _checked_stages(model: ContinuousState, end: float) -> int:
    """The error is taken as h (k4 - k5) / 6, the gap to the third-order scheme that uses the rates k5 at the result.

    That is blind to what depends on time alone, which the check inside the step then finds.
    """
    h = end - model.time
    limit = _speed(model) + 1.0 / h
    status = _probe(model, h, limit) if limit < math.inf else DISCARD
    if status <= WARNING:
        status = _stages(model, end, limit)
    if status <= WARNING:
        _aim(model, h, model.mean_rates)
        status = _try_state(model, end, 6.0 / h)
    return status if status > WARNING else _check_inside(model, h)


@kernel
def runge_kutta(model: ContinuousState, end: float, is_checked: bool) -> int:
    """One step. A checked one is discarded if it passes a state event too, which leaves the FMU at a trial state."""
    status = transfer(model, model.fmi.GetDerivatives, model.rates)
    if status <= WARNING:
        status = _checked_stages(model, end) if is_checked else _stages(model, end, math.inf)
    if status <= WARNING:
        _aim(model, end - model.time, model.mean_rates)
        status = move_to(model, end, model.trial)
    if status <= WARNING and is_checked:
        status = transfer(model, model.fmi.GetEventIndicators, model.indicators)
        if status <= WARNING and changes_sign(model):
            return DISCARD
    if status <= WARNING:
        model.time = end
        for index, state in enumerate(model.trial):
            model.states[index] = state
    return status


@kernel
def halved_runge_kutta(model: ContinuousState, end: float, shortest: float) -> int:
    """The longest step that passes, of up to twice the last one."""
    while True:
        model.halved_step = max(model.halved_step, shortest)
        is_checked = model.halved_step > shortest
        stop = min(model.time + model.halved_step, end)
        length = stop - model.time
        status = runge_kutta(model, stop, is_checked)
        if status != DISCARD or not is_checked:
            model.halved_step = max(model.halved_step, 2.0 * length)
            return status
        model.halved_step = 0.5 * length
        status = move_to(model, model.time, model.states)
        if status > WARNING:
            return status
