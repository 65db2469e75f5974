"""A simulation as a Gymnasium environment."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, SupportsFloat

import gymnasium
import numpy as np
from numpy.typing import NDArray

from fmu_components.core.errors import InputError
from orchestrator.arguments import listed
from orchestrator.stepping.simulation import Simulation

Actions = Sequence[str] | Mapping[str, tuple[float, float] | None]
Randomizer = Callable[[np.random.Generator], Mapping[str, Any]]
_LARGEST = float(np.finfo(np.float32).max)
"""The bound of an observation. Gymnasium advises against infinite ones."""


def action_ranges(simulation: Simulation, actions: Actions) -> dict[str, tuple[float, float]]:
    if not isinstance(actions, Mapping):
        actions = dict.fromkeys(listed(actions, "actions"))
    ranges = {}
    for pattern, given in actions.items():
        for name, limits in simulation.limits(pattern).items():
            if given is None and not all(map(math.isfinite, limits)):
                raise InputError(f"{name} is not limited, so give its range: actions={{'{pattern}': (least, most)}}")
            if given is not None and np.shape(given) != (2,):
                raise InputError(f"the range of {name} is a pair: (least, most)")
            ends = []
            for end in limits if given is None else given:
                simulation[name] = end
                ends.append(simulation[name])
            ranges[name] = ends[0], ends[1]
    if not ranges:
        raise InputError("an environment needs at least one action")
    return ranges


def action_in_si(action: object, least: NDArray[np.float64], most: NDArray[np.float64]) -> NDArray[np.float64]:
    try:
        scaled = np.asarray(action, np.float64)
    except (TypeError, ValueError):
        scaled = np.array(math.nan)
    if scaled.shape != least.shape or not np.all(np.abs(scaled) <= 1.0):
        size = " by ".join(map(str, least.shape))
        raise InputError(f"an action is an array of {size} numbers from -1 to 1, not {action!r}")
    share = 0.5 * (scaled + 1.0)
    return np.asarray((1.0 - share) * least + share * most)


def spaces(actions: int, observations: int) -> tuple[gymnasium.Space[Any], gymnasium.Space[Any]]:
    """For so many of each."""
    return (
        gymnasium.spaces.Box(-1.0, 1.0, (actions,), np.float32),
        gymnasium.spaces.Box(-_LARGEST, _LARGEST, (observations,), np.float64),
    )


class SimulationEnv(gymnasium.Env[NDArray[np.float64], NDArray[np.float32]]):
    """See `orchestrator.environment`."""

    def __init__(
        self,
        simulation: Simulation,
        observations: Sequence[str],
        actions: Actions,
        reward: Callable[[Simulation], SupportsFloat],
        steps: int,
        terminated: Callable[[Simulation], bool] | None,
        randomize: Randomizer | None,
    ) -> None:
        self.simulation, self._steps = simulation, steps
        self._reward, self._terminated, self._randomize = reward, terminated, randomize
        self._observations = tuple(listed(observations, "observations"))
        ranges = action_ranges(simulation, actions)
        self._actions, (self._least, self._most) = tuple(ranges), np.array(list(ranges.values())).T
        self.action_space, self.observation_space = spaces(len(ranges), len(self._observe()))
        self._needs_reset = True

    def _observe(self) -> NDArray[np.float64]:
        return self.simulation[self._observations]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.float64], dict[str, Any]]:
        super().reset(seed=seed)
        drawn = self._randomize(self.np_random) if self._randomize else {}
        self.simulation.reset({**drawn, **(options or {})})
        self._needs_reset = False
        return self._observe(), {"time": self.simulation.time}

    def step(self, action: NDArray[np.float32]) -> tuple[NDArray[np.float64], float, bool, bool, dict[str, Any]]:
        simulation = self.simulation
        if self._needs_reset:
            raise InputError("call `reset` before the first step")
        simulation[self._actions] = action_in_si(action, self._least, self._most)
        simulation.step(self._steps)
        truncated = simulation.time >= simulation.end_time
        terminated = (simulation.finished and not truncated) or bool(self._terminated and self._terminated(simulation))
        return self._observe(), float(self._reward(simulation)), terminated, truncated, {"time": simulation.time}

    def close(self) -> None:
        self.simulation.close()
