"""The Gymnasium vector environment. The oracle is Gymnasium's own `SyncVectorEnv` over single environments."""

from contextlib import closing

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode, SyncVectorEnv

import orchestrator
from orchestrator import InputError

SCENARIO = "abs_dry", {"components.chassis": "two_track", "duration": 1.0}
OPTIONS = {
    "without": ["abs"],
    "observations": ["chassis.speed", "sensors.wheel.*.sensed_speed"],
    "actions": {"abs.wheel.*.valves.inlet": None, "abs.wheel.*.valves.outlet": (0.0, "5 %")},
    "reward": lambda car: -car["chassis.speed"],
    "terminated": lambda car: car["chassis.speed"] < 2.0,
    "steps": 90,
    "randomize": lambda random: {"chassis.initial_speed": random.uniform(2.5, 9.0)},
}


@pytest.fixture(scope="module")
def singles():
    with (
        orchestrator.environment(*SCENARIO, **OPTIONS) as first,
        orchestrator.environment(*SCENARIO, **OPTIONS) as second,
    ):
        yield first, second


def assert_alike(ours, singles, mode):
    theirs = SyncVectorEnv([lambda env=env: env for env in singles], autoreset_mode=mode)
    assert ours.action_space == theirs.action_space and ours.observation_space == theirs.observation_space
    assert data_equivalence(ours.reset(seed=3), theirs.reset(seed=3), exact=True)
    ours.action_space.seed(0)
    ends = np.zeros(2)
    for _ in range(60):
        actions = ours.action_space.sample()
        outcome = ours.step(actions)
        assert data_equivalence(outcome, theirs.step(actions), exact=True)
        terminated, truncated = outcome[2:4]
        ends += terminated.sum(), truncated.sum()
        if mode == AutoresetMode.DISABLED and (over := terminated | truncated).any():
            both = (env.reset(options={"reset_mask": over}) for env in (ours, theirs))
            assert data_equivalence(*both, exact=True)
    assert ends.all()


@pytest.mark.parametrize("mode", AutoresetMode)
def test_it_gives_the_bits_of_single_environments(singles, mode):
    with closing(orchestrator.vector_environment(*SCENARIO, cars=2, autoreset_mode=mode, **OPTIONS)) as env:
        assert_alike(env, singles, mode)


@pytest.mark.filterwarnings("error")
def test_make_vec_finds_it_and_calls_the_functions_of_one_car_for_each(singles, monkeypatch):
    monkeypatch.setitem(gymnasium.registry, singles[0].spec.id, singles[0].spec)
    with closing(gymnasium.make_vec("Jounce-v0", 2, reward=lambda car: -float(car["chassis.speed"]))) as env:
        assert isinstance(env.simulation, orchestrator.VectorSimulation)
        assert_alike(env, singles, AutoresetMode.NEXT_STEP)


def test_a_failure_or_the_limit_of_steps_truncates_and_wrong_use_is_refused():
    rewards = [np.ones(2)]
    options = {"observations": ["chassis.speed"], "reward": lambda cars: rewards[0], "max_episode_steps": 3}
    options |= {"expose": ["tire.fl.ground.height"], "actions": {"tire.fl.ground.height": (0.0, 1e300)}, "steps": 50}
    with closing(orchestrator.vector_environment("two_track", cars=2, **options)) as env:
        with pytest.raises(InputError, match="call `reset`"):
            env.step([[-1], [-1]])
        first, _ = env.reset()
        with pytest.raises(InputError, match="2 by 1 numbers from -1 to 1"):
            env.step([-1, -1])
        observations, reward, terminated, truncated, info = env.step([[-1], [1]])
        assert observations[1] == first[1] and list(reward) == [1, 0] and not terminated.any()
        assert list(truncated) == list(info["_failure"]) == [False, True] and "failed at" in info["failure"][1]
        assert list(env.step([[-1], [-1]])[4]["time"]) == [0.1, 0.0]
        assert list(env.step([[-1], [-1]])[3]) == [True, False]
        rewards[0] = 1.0
        with pytest.raises(InputError, match="a value for each of 2 cars"):
            env.step([[-1], [-1]])
