"""Episodes with the noise off, so that luck in exploration is not taken for learning."""

from collections.abc import Iterator
from typing import Any

import gymnasium as gym
import numpy as np
import pandas as pd

from gammon.experiments.learners import LEARNERS, Policy
from gammon.experiments.setup import Reward, Setup

DIGITS = 6  # rewards and numbers are rounded to what is stored, so a loaded run equals a trained one


class Evaluator:
    """Plays its own environments, with the same fresh dice at every evaluation and none that training sees."""

    def __init__(self, setup: Setup, seed: int, reward: Reward | None = None) -> None:
        self._setup, self._seed = setup, 2**32 + seed
        self._own, self._fresh = setup.make_env(reward), setup.replace(fixed_dice=False).make_env(reward)

    def scores(self, agent: Policy) -> dict[str, float]:
        """The mean episode with the setup's own dice, and with fresh ones."""
        fresh = self._mean(agent, self._fresh, self._setup.evaluation_episodes)
        own = self._mean(agent, self._own, 1) if self._setup.fixed_dice else fresh
        return own | {f"fresh_{name}": value for name, value in fresh.items()}

    def attempts(self, agent: Policy) -> pd.DataFrame:
        """One episode with the setup's own dice, step by step."""
        env: Any = self._own.unwrapped
        rows: list[dict[str, Any]] = []
        for reward, info in _episode(agent, self._own, self._seed):
            if reward is not None:
                rows[-1] |= {"valid": info["valid"], "reward": round(reward, DIGITS)}
                rows[-1] |= _numbered("number", env.numbers.round(DIGITS)) | _numbered("slot", info["action"])
            rows.append(
                {"position": env.position.id} | _numbered("die", env.dice) | _numbered("target", info["target"])
            )
        return pd.DataFrame(rows[:-1])

    def _mean(self, agent: Policy, env: gym.Env, episodes: int) -> dict[str, float]:
        totals = np.zeros(3)
        for episode in range(episodes):
            for reward, info in _episode(agent, env, None if episode else self._seed):
                if reward is not None:
                    totals += 1, reward, info["valid"]
        return dict(zip(("steps", "reward", "valid_plays"), (totals / episodes).round(DIGITS).tolist(), strict=True))


def _episode(agent: Policy, env: gym.Env, seed: int | None) -> Iterator[tuple[Any, dict]]:
    """The reset's info, with no reward; then each step's reward and info."""
    observation, info = env.reset(seed=seed)
    yield None, info
    # Our own agents answer the same observation in the same way. A reader's may remember what has failed.
    seen, done, forgetful = None, False, type(agent) in LEARNERS
    while not done:
        if not forgetful or observation.tobytes() != seen:
            seen, action = observation.tobytes(), agent.act(observation)
        observation, reward, terminated, truncated, info = env.step(action)
        done = terminated or truncated
        yield reward, info


def _numbered(name: str, values: Any) -> dict[str, Any]:
    return {f"{name}_{index}": value for index, value in enumerate(np.ravel(values).tolist())}
