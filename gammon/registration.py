"""The environments' Gymnasium names. They sit above `envs` and `agents`, so that an opponent can be named."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import gymnasium as gym

from gammon.envs.game import GameEnv
from gammon.envs.games import Games
from gammon.envs.masked import Masked
from gammon.envs.rendering import METADATA
from gammon.envs.task import Continuous, Discretized, Stepped
from gammon.envs.thesis import ThesisEnv
from gammon.envs.vector import BatchEnv


@dataclass
class _EntryPoint:
    task: Callable[..., Games]
    single: Callable[..., gym.Env]
    metadata = METADATA

    def __call__(self, **arguments: Any) -> gym.Env:
        return self.single(self.task(None, _with_opponent(**arguments)))

    def batch(self, **arguments: Any) -> BatchEnv:
        count, limit = arguments.pop("num_envs"), arguments.pop("max_episode_steps")
        return BatchEnv(self.task(count, _with_opponent(**arguments)), limit)


def _with_opponent(opponent: Any = "random", **arguments: Any) -> dict[str, Any]:
    if opponent != "random":  # the default needs no agents, which keeps the first step quick
        from gammon.agents.players import player

        arguments["opponent"] = player(opponent) if isinstance(opponent, str) else opponent
    return arguments


def register() -> None:
    for name, entry, limit in (
        ("Discretized", _EntryPoint(Discretized, ThesisEnv), 1_000),
        ("Continuous", _EntryPoint(Continuous, ThesisEnv), 10_000),
        ("Stepped", _EntryPoint(Stepped, ThesisEnv), 10_000),
        ("Game", _EntryPoint(Masked, GameEnv), 10_000),
    ):
        gym.register(
            f"gammon/{name}-v0",
            entry_point=entry,
            vector_entry_point=entry.batch,
            max_episode_steps=limit,
            # Each wrapper would slow every step. The tests run the full checker, and `SingleEnv` asks for a reset.
            disable_env_checker=True,
            order_enforce=False,
        )
