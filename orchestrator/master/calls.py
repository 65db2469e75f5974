"""Calling FMI functions through their addresses. loop.c holds these, and each returns the function's status."""

from fmu_components.core.declaration import Struct
from fmu_components.core.kernel import external

WARNING, DISCARD, ERROR = 1, 2, 3
"""FMI statuses. Any above a warning stops the run."""
ENDED, ENDLESS_EVENTS = 10, 11
"""Statuses of our own: the FMU asks to end the simulation, or its event iteration does not end."""
NO_SOLUTION, TOO_MANY_STEPS, CHATTERING = 12, 13, 14
"""Those of the integrator: no step is short enough, or one step has too many of the solver's steps, or of events."""
LAST_SUCCESSFUL_TIME, TERMINATED = 2, 3
"""Values of fmi2StatusKind."""


class Events(Struct):
    again: bool
    """Whether an event, or another round of it, is needed."""
    terminate: bool
    has_next: bool
    next: float


class Integer(Struct):
    value: int


class Real(Struct):
    value: float


@external
def call_plain(function: int, instance: int) -> int:
    """A function with no further argument."""
    return 0


@external
def call_with_time(function: int, instance: int, time: float) -> int:
    """fmi2SetTime."""
    return 0


@external
def call_with_array(function: int, instance: int, values: list[float], count: int) -> int:
    """A function that sets or gets states, derivatives or event indicators."""
    return 0


@external
def call_do_step(function: int, instance: int, time: float, step: float) -> int:
    """fmi2DoStep."""
    return 0


@external
def call_with_reals(
    function: int, instance: int, references: bytes, count: int, values: list[float], first: int
) -> int:
    """fmi2SetReal or fmi2GetReal on `values[first:first + count]`."""
    return 0


@external
def call_with_integer(function: int, instance: int, reference: int, whole: Integer) -> int:
    """A function that sets or gets one Integer or Boolean."""
    return 0


@external
def call_boolean_status(function: int, instance: int, kind: int, whole: Integer) -> int:
    """fmi2GetBooleanStatus."""
    return 0


@external
def call_real_status(function: int, instance: int, kind: int, real: Real) -> int:
    """fmi2GetRealStatus."""
    return 0


@external
def call_new_discrete_states(function: int, instance: int, events: Events) -> int:
    """fmi2NewDiscreteStates."""
    return 0


@external
def call_completed_step(function: int, instance: int, events: Events) -> int:
    """fmi2CompletedIntegratorStep."""
    return 0
