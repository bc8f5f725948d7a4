"""What the environments of one game share."""

from abc import abstractmethod
from typing import Any

import gymnasium as gym
import numpy as np

from gammon.engine import Dice, Position
from gammon.envs.games import Games
from gammon.envs.rendering import METADATA, Renderer

_THE_GAME = np.zeros(1, np.int64)


class SingleEnv(gym.Env):
    metadata = METADATA

    def __init__(self, games: Games) -> None:
        self._games, self.options, self.render_mode = games, games.options, games.options.render_mode
        self.action_space, self.observation_space = games.action_space, games.observation_space
        self._renderer, self._started = Renderer(self.render_mode), False

    @property
    def position(self) -> Position:
        """The position, seen from the agent, with any moves of this turn made."""
        return Position.from_board(self._games.shown[0])

    @property
    def dice(self) -> Dice:
        """The roll that the agent has to play."""
        return tuple(self._games.dice[0].tolist())

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[np.ndarray, dict]:
        super().reset(seed=seed)
        self._games.start(_THE_GAME, [self.np_random], options)
        self._started = True
        return self._games.observe(), self._look()

    def render(self) -> Any:
        if not self._started:
            raise gym.error.ResetNeeded("call reset before render")
        return self._renderer(self._games.shown[0], self.dice)

    @abstractmethod
    def _look(self) -> dict:
        """Take in a new position, and return the info about the coming step."""
