"""Calling FMI functions through their addresses. loop.c holds these, and each returns the function's status."""

from fmu_components.core.declaration import Struct
from fmu_components.core.kernel import external
from fmu_components.network.foreign import Group

WARNING, DISCARD, ERROR = 1, 2, 3
"""FMI statuses. Any above a warning stops the run."""
ENDED, ENDLESS_EVENTS = 10, 11
"""Statuses of our own: the FMU asks to end the simulation, or its event iteration does not end."""
NO_SOLUTION, TOO_MANY_STEPS, CHATTERING = 12, 13, 14
"""Those of the integrator: no step is short enough, or one step has too many of the solver's steps, or of events."""


class Events(Struct):
    again: bool
    """Whether an event, or another round of it, is needed."""
    terminate: bool
    has_next: bool
    next: float
    version: int = 2
    """Of FMI, which decides how the two calls that fill this are made."""


class Stepper(Struct):
    """What it takes to step an FMU for co-simulation: its version of FMI, and the addresses of these functions."""

    version: int
    do_step: int
    """0 for model exchange."""
    get_boolean_status: int
    get_real_status: int


class Real(Struct):
    value: float


@external
def call_plain(function: int, instance: int) -> int:
    """A function with no further argument."""
    return 0


@external
def call_with_time(function: int, instance: int, time: float) -> int:
    """SetTime."""
    return 0


@external
def call_with_array(function: int, instance: int, values: list[float], count: int) -> int:
    """A function that sets or gets states, derivatives or event indicators."""
    return 0


@external
def call_do_step(stepper: Stepper, instance: int, time: float, step: float, end: Real) -> int:
    """`ENDED` if the FMU asks to end the simulation, and then `end` is the time that it has reached."""
    return 0


@external
def call_do_step_in_lanes(
    function: int, instances: list[int], count: int, time: float, step: float, room: list[float]
) -> int:
    """jounceDoStepInLanes of export/lanes.c. It returns whether it has stepped them, and no status."""
    return 0


@external
def call_set(
    function: int, instance: int, group: Group, references: bytes, values: list[float], first: int, cells: list[float]
) -> int:
    """Sets a group from `values[first:]`. They are converted to its type in `cells`."""
    return 0


@external
def call_get(
    function: int, instance: int, group: Group, references: bytes, values: list[float], first: int, cells: list[float]
) -> int:
    """Gets a group into `values[first:]`."""
    return 0


@external
def call_initialize_slave(function: int, instance: int, time: float) -> int:
    """fmiInitializeSlave of FMI 1.0."""
    return 0


@external
def call_for_instance(function: int) -> int:
    """A function without arguments. It returns an instance or 0, and no status."""
    return 0


@external
def call_new_discrete_states(function: int, instance: int, events: Events) -> int:
    """fmi2NewDiscreteStates or fmi3UpdateDiscreteStates."""
    return 0


@external
def call_completed_step(function: int, instance: int, events: Events) -> int:
    """CompletedIntegratorStep."""
    return 0
