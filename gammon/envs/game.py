"""Ordinary backgammon with an action mask, as a Gymnasium environment."""

from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded

from gammon.envs.masked import Masked
from gammon.envs.single import SingleEnv


class GameEnv(SingleEnv):
    """`gammon/Game-v0`: a game under the full rules against any player, one checker move a step.

    **Action.** `Discrete(50)`: action `25 * d + s` moves a checker from slot `s` (0 to 23, or 24 for the bar) by die
    `d` (0 or 1, in the observation's order; doubles use only 0). `info["action_mask"]` and `action_masks()` say which
    are legal. An illegal action changes nothing, and `info["valid"]` is then false. A blocked roll passes by itself.

    **Observation.** The 294 features, with this turn's moves so far made; then each die's remaining moves ÷ 4.

    **Reward.** The game's points on its last step: ±1, ±2 for a gammon, ±3 for a backgammon.

    **Start.** The opening roll decides who moves first. `reset` takes the options `position` (a Position ID) and
    `dice`; with either, the agent is on roll.

    **End.** The game is over, or 10,000 steps have passed.
    """

    _games: Masked

    def action_masks(self) -> np.ndarray:
        """Which of the 50 actions are legal."""
        return self._games.masks.astype(bool)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[np.ndarray, dict]:
        self._unpaid = True
        return super().reset(seed=seed, options=options)

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict]:
        if not self._started:
            raise ResetNeeded("call reset before step")
        games = self._games
        games.step(action)
        valid, points = games.valid.item(), games.points.item()
        reward, self._unpaid = float(points * self._unpaid), not points
        info = {"valid": valid, "points": points, **self._look()}
        return games.observe(), reward, points != 0, False, info

    def _look(self) -> dict:
        if self.render_mode == "human":
            self.render()
        return self._games.prospects()
