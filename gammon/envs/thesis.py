"""The thesis's task as a Gymnasium environment."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from numba import from_dtype

from gammon.envs.attempts import GAME, SETTING, Attempt, attempt_one, pairs_of
from gammon.envs.single import SingleEnv
from gammon.envs.task import Discretized


class ThesisEnv(SingleEnv):
    """Backgammon in which the agent is never told the legal plays.

    **Action.** The agent names a play with four numbers in [0, 1] (eight with doubles). Times 25 and rounded, they
    are (source, destination) pairs: 0 to 23 are the points, 24 is the bar and 25 is off. A short play ends with
    unused pairs, (25, 25). An action out of range is clipped; a wrong shape or NaN is an error.

    | Environment | Action space | The action… | Default time limit |
    | --- | --- | --- | --- |
    | `gammon/Discretized-v0` | `Box(0, 1, (4,))` | replaces the numbers | 1,000 |
    | `gammon/Continuous-v0` | `Box(-0.1, 0.1, (4,))` | is added to the numbers | 10,000 |
    | `gammon/Stepped-v0` | `Discrete(4 × 2 × len(strides))` | raises or lowers one, within the board | 10,000 |

    Stepped's actions count through the numbers, then the strides, then up and down.

    **Observation.** The 294 features, or a picture. Any ordering of any legal play is valid: it is played, the
    opponent answers, and the next observation has the new board and dice. An invalid action changes neither. A
    blocked roll passes by itself.

    **Reward.** CRAS unless another is given, plus `win_reward` for a win.

    **Start.** The agent is on roll in the opening position, and the numbers are zero. `reset` takes the options
    `position` (a Position ID) and `dice`.

    **End.** The game is over, or the time limit is reached.

    **Info.** `target` is CRAS's target for the coming step, as pairs. After a step, `valid` is the verdict, `action`
    the decoded pairs, and `points` the agent's result, which is 0 until the game is over.
    """

    _games: Discretized

    def __init__(self, games: Discretized) -> None:
        super().__init__(games)
        self._attempt, self._moves = Attempt(games.state, 0, games.width), games.width // 2
        self._reward = games.options.reward

    @property
    def numbers(self) -> np.ndarray:
        """The numbers that were last decoded: the action, or the running sum."""
        return self._attempt.numbers

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict]:
        if not self._started:
            raise ResetNeeded("call reset before step")
        games, attempt = self._games, self._attempt
        games.take(action)
        valid, attempt.distance, pairs = _attempt_one()(games.state, games.setting)
        attempt.valid = valid
        reward, terminated = float(self._reward(attempt)), self._points != 0
        if valid:
            games.answer()
            self._look()
            reward += self.options.win_reward * (self._points > 0)
            terminated = self._points != 0 or self.options.opening_only
        info = {"valid": valid, "action": pairs[: self._moves], "points": self._points, "target": self._target}
        return games.observe(), reward, terminated, False, info

    def _look(self) -> dict:
        self._points, self._target = self._games.points.item(), pairs_of(self._games.targets.item(), 2 * self._moves)
        if self.render_mode == "human":
            self.render()
        return {"target": self._target}


@cache
def _attempt_one() -> Callable[..., Any]:
    """The compiled code itself. Going through numba's choice of a signature would double the cost of a call."""
    return attempt_one.compile((from_dtype(GAME)[::1], from_dtype(SETTING)[::1]))
