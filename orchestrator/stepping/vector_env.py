"""A vector simulation as a Gymnasium vector environment."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium.utils.seeding import np_random
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from fmu_components.core.errors import InputError
from orchestrator.arguments import listed, whole_number
from orchestrator.evaluation.signals import Flags, Series
from orchestrator.stepping.gym_env import Actions, Randomizer, action_in_si, action_ranges, spaces
from orchestrator.stepping.vector_simulation import VectorSimulation

Info = dict[str, Any]


class Episodes(NamedTuple):
    steps: int
    """The macro steps for which an action holds."""
    reward: Callable[[VectorSimulation], ArrayLike]
    terminated: Callable[[VectorSimulation], ArrayLike] | None
    randomize: Randomizer | None
    most_actions: int | None
    autoreset_mode: AutoresetMode


def autoreset_mode_of(given: object) -> AutoresetMode:
    try:
        return AutoresetMode(given)
    except ValueError:
        modes = ", ".join(mode.value for mode in AutoresetMode)
        raise InputError(f"`autoreset_mode` is one of {modes}, not {given!r}") from None


class VectorSimulationEnv(VectorEnv[Series, NDArray[np.float32], NDArray[Any]]):
    """See `orchestrator.vector_environment`."""

    def __init__(
        self, simulation: VectorSimulation, observations: Sequence[str], actions: Actions, episodes: Episodes
    ) -> None:
        self.simulation, self._episodes, self.num_envs = simulation, episodes, len(simulation)
        self.metadata = {"autoreset_mode": episodes.autoreset_mode}
        self._observations = tuple(listed(observations, "observations"))
        self._latest = simulation[self._observations]
        ranges = [action_ranges(car, actions) for car in simulation._cars]
        if any(own.keys() != ranges[0].keys() for own in ranges):
            raise InputError("`actions` stands for other names in some cars than in the first")
        ends = np.array([[own[name] for name in ranges[0]] for own in ranges])
        self._actions, self._least, self._most = tuple(ranges[0]), ends[..., 0], ends[..., 1]
        self.single_action_space, self.single_observation_space = spaces(len(self._actions), self._latest.shape[1])
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self._generators = [np_random()[0] for _ in range(self.num_envs)]
        self._actions_taken = np.zeros(self.num_envs, np.int64)
        self._has_started, self._is_over = np.zeros(self.num_envs, bool), np.zeros(self.num_envs, bool)

    def _observe(self) -> Series:
        """A car that has failed keeps its last sound observation."""
        failed = self.simulation.failed[:, np.newaxis]
        self._latest = np.where(failed, self._latest, self.simulation[self._observations])
        return self._latest.copy()

    def _info(self, mask: Flags) -> Info:
        info = {"time": np.where(mask, self.simulation.time, 0.0), "_time": mask.copy()}
        for index, cause in self.simulation.failures.items():
            info = self._add_info(info, {"failure": cause}, index)
        return info

    def _start(self, mask: Flags, options: Info) -> None:
        randomize = self._episodes.randomize
        for index in np.flatnonzero(mask).tolist():
            drawn = randomize(self._generators[index]) if randomize else {}
            self.simulation._reset_alone(index, {**drawn, **options})
            self._actions_taken[index], self._has_started[index], self._is_over[index] = 0, True, False

    def _seeds(self, seed: Any) -> list[int | None]:
        if seed is None:
            return [None] * self.num_envs
        if not isinstance(seed, list | tuple | np.ndarray):
            return [whole_number(seed, "seed", 0) + index for index in range(self.num_envs)]
        if len(seed) != self.num_envs:
            raise InputError(f"{len(seed)} seeds do not fit the {self.num_envs} cars")
        return [None if each is None else whole_number(each, "seed", 0) for each in seed]

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[Series, Info]:
        options = dict(options or {})
        mask = np.asarray(options.pop("reset_mask", np.ones(self.num_envs, bool)))
        if mask.shape != (self.num_envs,) or mask.dtype != bool:
            raise InputError(f"`reset_mask` is an array of {self.num_envs} flags")
        for index, own in enumerate(self._seeds(seed)):
            if own is not None and mask[index]:
                self._generators[index] = np_random(own)[0]
        super().reset(seed=seed if isinstance(seed, int) else None)
        self._start(mask, options)
        return self._observe(), self._info(mask)

    def _for_each(self, function: Callable[[VectorSimulation], ArrayLike], name: str, kind: type) -> NDArray[Any]:
        values: NDArray[Any] = np.asarray(function(self.simulation), kind)
        if values.shape != (self.num_envs,):
            raise InputError(
                f"`{name}` must return a value for each of {self.num_envs} cars, not the shape {values.shape}"
            )
        return values

    def _judge(self, stepped: Flags) -> tuple[Series, Flags, Flags]:
        """The rewards, and which cars have terminated or are truncated. A failure truncates, and earns nothing."""
        cars, episodes = self.simulation, self._episodes
        is_sound, is_late = stepped & ~cars.failed, cars.time >= cars.end_time
        terminated = cars.finished & ~is_late
        if episodes.terminated:
            terminated |= self._for_each(episodes.terminated, "terminated", bool)
        truncated = is_late | cars.failed
        if episodes.most_actions:
            truncated |= self._actions_taken >= episodes.most_actions
        rewards = np.where(is_sound, self._for_each(episodes.reward, "reward", np.float64), 0.0)
        return rewards, terminated & is_sound, truncated & stepped

    def step(self, actions: NDArray[np.float32]) -> tuple[Series, Series, Flags, Flags, Info]:
        cars, mode, stepped = self.simulation, self._episodes.autoreset_mode, ~self._is_over
        if not self._has_started.all():
            raise InputError("call `reset` before the first step")
        if mode == AutoresetMode.DISABLED and self._is_over.any():
            raise InputError("some episodes are over, so call `reset` with the option `reset_mask`")
        cars[self._actions] = action_in_si(actions, self._least, self._most)
        if (stepped & ~cars.finished).any():
            cars.step(self._episodes.steps, cars=None if stepped.all() else stepped)
        self._actions_taken += 1
        self._start(~stepped, {})
        rewards, terminated, truncated = self._judge(stepped)
        self._is_over = terminated | truncated
        observations, info = self._observe(), self._info(np.ones(self.num_envs, bool))
        if mode == AutoresetMode.SAME_STEP and self._is_over.any():
            observations, info = self._start_at_once(observations)
        return observations, rewards, terminated, truncated, info

    def _start_at_once(self, last_observations: Series) -> tuple[Series, Info]:
        is_over, times, failures = self._is_over.copy(), self.simulation.time, self.simulation.failures
        self._start(is_over, {})
        info = self._info(np.ones(self.num_envs, bool))
        for index in np.flatnonzero(is_over).tolist():
            last_info: Info = {"time": float(times[index])}
            if index in failures:
                last_info["failure"] = failures[index]
            info = self._add_info(info, {"final_obs": last_observations[index], "final_info": last_info}, index)
        return self._observe(), info

    def close_extras(self, **_: Any) -> None:
        self.simulation.close()
