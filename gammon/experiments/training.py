"""The training loop: any agent learns in an environment that keeps the books."""

import math
import platform
import time
from collections.abc import Callable
from contextlib import closing, suppress
from importlib.metadata import version
from typing import Annotated, Any

import gymnasium as gym
import pandas as pd
from pydantic import Field, validate_call
from tqdm import tqdm

from gammon.agents.baselines import Baseline
from gammon.experiments.evaluation import DIGITS, Evaluator
from gammon.experiments.learners import AgentFactory, make_agent
from gammon.experiments.run import Run
from gammon.experiments.setup import Reward, Setup
from gammon.machine import hardware

Seed = Annotated[int, Field(ge=0, lt=2**32)]
FIRST_REWARDS = 80  # steps whose rewards are kept one by one: enough to cover DDPG's first updates


@validate_call
def train(
    setup: Setup,
    seed: Seed = 0,
    *,
    reward: Reward | None = None,
    agent: AgentFactory | None = None,
    on_episode: Callable[[dict[str, Any]], Any] | None = None,
    progress: bool = True,
) -> Run:
    """Train one seed of a setup, and store nothing.

    `reward` replaces the setup's, and `agent(env, setup, seed)` builds a learner of your own. `on_episode` is given
    each row of `episodes` as it is finished; if it returns true, training stops and the run so far is returned.
    """
    began = time.perf_counter(), time.process_time()
    evaluator = Evaluator(setup, seed, reward)
    with closing(_Bookkeeper(setup, reward, on_episode, progress)) as env:
        learner: Any = (agent or make_agent)(env, setup, seed)
        env.evaluate = lambda: evaluator.scores(learner)
        with suppress(_Stop):
            learner.learn(setup.steps)
    evaluations = [*env.evaluations, {"step": env.steps} | evaluator.scores(learner)]
    packages = ["gammon", "gymnasium", "numba", "numpy", "torch"]
    packages += ["stable-baselines3"] if isinstance(learner, Baseline) else []
    record = {
        "steps": env.steps,
        "seconds": round(time.perf_counter() - began[0], 1),
        "cpu_seconds": round(time.process_time() - began[1], 1),
        "versions": {"python": platform.python_version()} | {package: version(package) for package in packages},
        "hardware": hardware(),
        "first_rewards": env.first_rewards,
    }
    episodes = pd.DataFrame(env.episodes, columns=["steps", "reward", "valid_plays"])
    run = Run(setup, seed, episodes, pd.DataFrame(evaluations), evaluator.attempts(learner), record)
    run.agent = learner
    if agent is None:
        run.weights = {name: tensor.numpy() for name, tensor in learner.networks.state_dict().items()}
    return run


class _Stop(Exception):
    """Ends an agent's `learn` from inside the environment."""


class _Bookkeeper(gym.Wrapper):
    """Counts steps, totals episodes and calls for evaluations, whatever agent is learning."""

    evaluate: Callable[[], dict[str, float]]

    def __init__(self, setup: Setup, reward: Reward | None, on_episode: Callable | None, progress: bool) -> None:
        super().__init__(setup.make_env(reward))
        self.setup, self.on_episode, self.steps = setup, on_episode, 0
        self.episodes: list[dict[str, Any]] = []
        self.evaluations: list[dict[str, float]] = []
        self.first_rewards: list[float] = []
        self._bar = tqdm(total=setup.steps, desc=setup.name, unit=" steps", leave=False, disable=not progress)

    def reset(self, **arguments: Any) -> tuple[Any, dict]:
        self._length, self._total, self._valid = 0, 0.0, 0
        return self.env.reset(**arguments)

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict]:
        if self.steps == self.setup.steps:
            raise _Stop
        if self.steps and self.steps % self.setup.evaluate_every == 0:
            self.evaluations.append({"step": self.steps} | self.evaluate())
        outcome = self.env.step(action)
        reward, done = float(outcome[1]), outcome[2] or outcome[3]
        if not math.isfinite(reward):
            raise FloatingPointError(f"the reward at step {self.steps + 1:,} is {reward}")
        self.steps += 1
        self._length += 1
        self._total += reward
        self._valid += outcome[4]["valid"]
        if self.steps <= FIRST_REWARDS:
            self.first_rewards.append(round(reward, 9))
        if done:
            self._bar.update(self._length)
            self.episodes.append(
                {"steps": self._length, "reward": round(self._total, DIGITS), "valid_plays": self._valid}
            )
            if self.on_episode and self.on_episode(self.episodes[-1]):
                raise _Stop
        return outcome

    def close(self) -> None:
        self._bar.close()
        super().close()
