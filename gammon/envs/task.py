"""The thesis's task in its three variants. They differ only in how actions set the numbers."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces

from gammon import board
from gammon.engine import Play
from gammon.envs.attempts import GAME, SCALE, SETTING, Attempt, attempt_all, look_all
from gammon.envs.games import Games
from gammon.envs.observation import FEATURES, HIGHEST
from gammon.envs.options import ContinuousOptions, DiscretizedOptions, SteppedOptions
from gammon.envs.rewards import takes_batches
from gammon.machine import check_memory

MAX_INCREMENT = 0.1


class Discretized(Games):
    """Each action is decoded by itself (Algorithm 2)."""

    option_type: ClassVar[type[DiscretizedOptions]] = DiscretizedOptions
    act_all, look_all = staticmethod(attempt_all), staticmethod(look_all)

    def __init__(self, count: int | None, arguments: Mapping[str, Any]) -> None:
        options = self.option_type(**arguments)
        super().__init__(count, GAME, SETTING, options, options.doubles)
        self.width = 8 if options.doubles else 4
        self.set(width=self.width, truncate=options.decoding == "truncate")
        self._set_up_actions()
        shown = self.width * getattr(options, "observe_action", False)
        low, high = (0, 1) if self.setting["clip"] else (-1e9, 1e9)  # ten billion steps away
        self.observation_space = spaces.Box(
            *np.array([[*0 * HIGHEST, *[low] * shown], [*HIGHEST, *[high] * shown]], np.float32)
        )
        self._size, self._pictures = FEATURES + shown, None
        if options.observation == "rgb":
            # Gymnasium's batched space holds four more arrays of this size, and each step returns one.
            needed = 7 * len(self.state) * math.prod(board.PIXEL_SHAPE)
            check_memory(needed, f"a batch of {len(self.state):,} pictures", "lower num_envs")
            self.observation_space = spaces.Box(0, 255, board.PIXEL_SHAPE, np.uint8)
            self._pictures = np.zeros((len(self.state), *board.PIXEL_SHAPE), np.uint8)
            self._drawn = np.zeros((len(self.state), FEATURES), np.float32)  # the features that each picture shows
        self._make_views()

    def _make_views(self) -> None:
        super()._make_views()
        self.targets, self._actions = self.state["target"], self.state["action"][self.which, : self.width]
        self._features = self.state["features"][self.which, : self._size]

    def _set_up_actions(self) -> None:
        self.action_space = spaces.Box(0.0, 1.0, (self.width,), np.float32)
        self.set(low=0.0, high=1.0)

    def start(
        self, games: np.ndarray, rngs: Sequence[np.random.Generator], options: Mapping[str, Any] | None = None
    ) -> None:
        opening = self.options.opening
        if opening and options:
            raise ValueError("an environment with a named opening takes no reset options")
        super().start(games, rngs, {"dice": opening[0]} if opening else options)
        if opening:
            self.targets[games], self.state["named"][games] = Play(opening[1]).code, True
            self.state["seen"][games] = False
            self.look_all(self.state)

    def take(self, actions: Any) -> None:
        """Note each game's action."""
        if (actions := np.asarray(actions)).shape != self._actions.shape:
            raise ValueError(f"actions must have the shape {self._actions.shape}, not {actions.shape}")
        self._actions[...] = actions

    def observe(self) -> np.ndarray:
        if self._pictures is None:
            return self._features.copy()
        for game in np.flatnonzero((self._drawn != self._features).any(axis=1)):
            self._pictures[game] = board.pixels(self.boards[game], tuple(self.dice[game].tolist()))
        self._drawn[:] = self._features
        return self._pictures[self.which].copy()

    def results(self, playing: np.ndarray) -> tuple[np.ndarray, np.ndarray, dict[str, np.ndarray]]:
        reward, rewards, valid = self.options.reward, np.zeros(len(playing)), self.valid & playing
        if takes_batches(reward):
            rewards += reward(Attempt(self.state, self.which, self.width)) * playing
        else:
            for game in np.flatnonzero(playing).tolist():
                rewards[game] = reward(Attempt(self.state, game, self.width))
        rewards += self.options.win_reward * (valid & (self.points > 0))
        return rewards, valid & self.options.opening_only, {"action": self._pairs("slots")}

    def prospects(self) -> dict[str, np.ndarray]:
        return {"target": self._pairs("target_slots")}

    def _pairs(self, field: str) -> np.ndarray:
        return self.state[field][:, : self.width].copy().reshape(len(self.state), -1, 2)


class Continuous(Discretized):
    """Actions add up, and the sum is decoded (Algorithm 3)."""

    option_type = ContinuousOptions

    def _set_up_actions(self) -> None:
        self.action_space = spaces.Box(-MAX_INCREMENT, MAX_INCREMENT, (self.width,), np.float32)
        self.set(low=-MAX_INCREMENT, high=MAX_INCREMENT, add=True, clip=self.options.clip_sum)


class Stepped(Discretized):
    """A discrete action raises or lowers one number by a whole number of slots."""

    option_type = SteppedOptions

    def _set_up_actions(self) -> None:
        changes = [sign * stride / SCALE for stride in self.options.strides for sign in (1, -1)]
        self.choices = self.width * len(changes)
        self.action_space = spaces.Discrete(self.choices)
        self.set(low=-1.0, high=1.0, add=True, clip=True, choices=len(changes))
        self.setting["changes"][0, : len(changes)] = changes

    take = Games.take
