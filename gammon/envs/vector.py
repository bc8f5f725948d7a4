"""Any of the environments for `gym.make_vec`: every game is stepped in one compiled call."""

from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from gammon.envs.games import Games
from gammon.envs.rendering import METADATA, Renderer


class BatchEnv(VectorEnv):
    """Plays the same games as `num_envs` single environments with the seeds `seed`, `seed + 1` and so on.

    A finished game is reset by the next step. In `info`, pairs are arrays of shape (games, pairs, 2).
    """

    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(self, games: Games, max_episode_steps: int) -> None:
        self._games, self.num_envs = games, len(games.state)
        self.max_episode_steps = np.inf if max_episode_steps == -1 else max_episode_steps  # as in `gym.make`
        self.single_action_space, self.single_observation_space = games.action_space, games.observation_space
        self.action_space = batch_space(games.action_space, self.num_envs)
        self.observation_space = batch_space(games.observation_space, self.num_envs)
        self.render_mode = games.options.render_mode
        self._renderers = [Renderer(self.render_mode) for _ in range(self.num_envs)]
        self._rngs: list[np.random.Generator] = []
        self._steps, self._finished = np.zeros(self.num_envs, int), np.zeros(self.num_envs, bool)

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> tuple[np.ndarray, dict]:
        seeds = seed if np.ndim(seed) else [None if seed is None else seed + game for game in range(self.num_envs)]
        if len(seeds) != self.num_envs:
            raise ValueError(f"expected one seed or {self.num_envs}, not {len(seeds)}")
        self._rngs = [
            self._rngs[game] if own is None and self._rngs else seeding.np_random(None if own is None else int(own))[0]
            for game, own in enumerate(seeds)
        ]
        self._games.start(np.arange(self.num_envs), self._rngs, options)
        self._steps[:], self._finished[:] = 0, False
        return self._observe({})

    def step(self, actions: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, dict]:
        games, actions, playing = self._games, np.asarray(actions), ~self._finished
        if not self._rngs:
            raise ResetNeeded("call reset before step")
        if actions.shape[:1] != (self.num_envs,):
            raise ValueError(f"expected {self.num_envs} actions, not an array of shape {actions.shape}")
        games.step(actions)
        rewards, ended_early, info = games.results(playing)
        if len(finished := self._finished.nonzero()[0]):
            games.start(finished, [self._rngs[game] for game in finished.tolist()])
        self._steps = (self._steps + 1) * playing
        info |= {"valid": games.valid.copy(), "points": games.points.copy()}
        terminated, truncated = (info["points"] != 0) | ended_early, self._steps >= self.max_episode_steps
        self._finished = terminated | truncated
        observations, info = self._observe(_present(info, playing))
        return observations, rewards, terminated, truncated, info

    def render(self) -> Any:
        games = zip(self._renderers, self._games.shown, self._games.dice.tolist(), strict=True)
        return tuple(renderer(board, tuple(dice)) for renderer, board, dice in games)

    def _observe(self, info: dict) -> tuple[np.ndarray, dict]:
        if self.render_mode == "human":
            self.render()
        return self._games.observe(), info | _present(self._games.prospects(), np.ones(self.num_envs, bool))


def _present(info: dict[str, np.ndarray], games: np.ndarray) -> dict[str, np.ndarray]:
    """Gymnasium says under `_key` which games have a `key`."""
    return info | {f"_{key}": games for key in info}
