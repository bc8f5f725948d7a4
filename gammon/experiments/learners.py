"""What the training loop asks of an agent, and the agent that a setup names."""

from collections.abc import Callable
from typing import Any, Protocol

import gymnasium as gym
import numpy as np

from gammon.agents.baselines import Baseline
from gammon.agents.ddpg import DDPG
from gammon.agents.ddpg.regression import Regression
from gammon.experiments.setup import Setup


class Policy(Protocol):
    def act(self, observation: np.ndarray) -> Any:
        """The action for an observation, with no exploration."""


class Agent(Policy, Protocol):
    """Anything with `learn` and `act` can be trained by `gammon.train`."""

    def learn(self, steps: int) -> Any:
        """Take this many steps in the environment that the agent was built with, and learn from them."""


#: Builds an agent from its environment, the setup and the seed.
AgentFactory = Callable[[gym.Env, Setup, int], Agent]
LEARNERS = DDPG, Regression, Baseline


def make_agent(env: gym.Env, setup: Setup, seed: int) -> DDPG | Baseline:
    """The untrained agent of a setup, with no more replay buffer than its run can fill."""
    config = setup.replace(buffer_size=max(min(setup.buffer_size, setup.steps), setup.batch_size))
    if setup.algorithm in ("dqn", "trpo"):
        return Baseline(setup.algorithm, env, config, seed, setup.steps)
    return (DDPG if setup.algorithm == "ddpg" else Regression)(env, config, seed)
