"""The way to the Gymnasium environments, which can be imported without Gymnasium."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, SupportsFloat

from numpy.typing import ArrayLike

from fmu_components.core.errors import InputError
from fmu_components.reading.document import Reference
from fmu_components.reading.extras import needs_extra
from orchestrator.arguments import Names, whole_number
from orchestrator.scenario.loading import Overrides
from orchestrator.stepping.simulation import Simulation
from orchestrator.stepping.vector_simulation import VectorSimulation

if TYPE_CHECKING:
    from gymnasium.vector import AutoresetMode

    from orchestrator.stepping.gym_env import Actions, Randomizer, SimulationEnv
    from orchestrator.stepping.vector_env import VectorSimulationEnv


def _check_functions(reward: object, *optional: object) -> None:
    if not callable(reward) or not all(each is None or callable(each) for each in optional):
        raise InputError("`reward`, `terminated` and `randomize` are functions")


def environment(
    scenario: Reference,
    overrides: Overrides = None,
    *,
    observations: Sequence[str],
    actions: "Actions",
    reward: Callable[[Simulation], SupportsFloat],
    without: Names = (),
    expose: Names = (),
    steps: int = 1,
    terminated: Callable[[Simulation], bool] | None = None,
    randomize: "Randomizer | None" = None,
) -> "SimulationEnv":
    """A Gymnasium environment over a `Simulation`, which is its `simulation`. It needs the extra `gym`.

    `observations` and `actions` are names or patterns. An action goes from -1 to 1 over the range of its input, or over
    the (least, most) that a dictionary gives, and holds for `steps` macro steps. `reward` and `terminated` get the
    simulation. `randomize` gets the seeded generator at each reset, and returns parameters for `Simulation.reset`.
    """
    arguments = dict(locals())
    with needs_extra("gym", "an environment"):
        from gymnasium.envs.registration import EnvSpec

        from orchestrator.stepping.gym_env import SimulationEnv

    _check_functions(reward, terminated, randomize)
    steps = whole_number(steps, "steps", 1)
    simulation = Simulation(scenario, overrides, without=without, expose=expose)
    made = SimulationEnv(simulation, observations, actions, reward, steps, terminated, randomize)
    entry_point, vector_entry_point = partial(environment, **arguments), partial(_vector_form, **arguments)
    made.spec = EnvSpec("Jounce-v0", entry_point, vector_entry_point=vector_entry_point)
    return made


def _for_each_car(function: Callable[[Simulation], Any]) -> Callable[[VectorSimulation], ArrayLike]:
    return lambda cars: [function(car) for car in cars._cars]


def _vector_form(
    *,
    num_envs: int,
    reward: Callable[[Simulation], SupportsFloat],
    terminated: Callable[[Simulation], bool] | None,
    **arguments: Any,
) -> "VectorSimulationEnv":
    """For `gymnasium.make_vec`. Functions that were written for one car are called for each."""
    for_all = _for_each_car(terminated) if terminated else None
    return vector_environment(cars=num_envs, reward=_for_each_car(reward), terminated=for_all, **arguments)


def vector_environment(
    scenario: Reference,
    overrides: Overrides = None,
    *,
    cars: int | Sequence[Overrides],
    observations: Sequence[str],
    actions: "Actions",
    reward: Callable[[VectorSimulation], ArrayLike],
    without: Names = (),
    expose: Names = (),
    steps: int = 1,
    terminated: Callable[[VectorSimulation], ArrayLike] | None = None,
    randomize: "Randomizer | None" = None,
    max_episode_steps: int | None = None,
    autoreset_mode: "str | AutoresetMode" = "NextStep",
    threads: int | None = None,
) -> "VectorSimulationEnv":
    """A Gymnasium vector environment over a `VectorSimulation`, which is its `simulation`. It needs the extra `gym`.

    `cars` and `threads` are as there, and the rest as in `environment`, but `reward` and `terminated` get all cars and
    return a value for each. `randomize` gets the generator of one car. `autoreset_mode` is one of Gymnasium's.
    """
    with needs_extra("gym", "an environment"):
        from orchestrator.stepping.vector_env import Episodes, VectorSimulationEnv, autoreset_mode_of

    _check_functions(reward, terminated, randomize)
    most_actions = None if max_episode_steps is None else whole_number(max_episode_steps, "max_episode_steps", 1)
    steps, mode = whole_number(steps, "steps", 1), autoreset_mode_of(autoreset_mode)
    simulation = VectorSimulation(scenario, overrides, cars=cars, without=without, expose=expose, threads=threads)
    episodes = Episodes(steps, reward, terminated, randomize, most_actions, mode)
    return VectorSimulationEnv(simulation, observations, actions, episodes)
