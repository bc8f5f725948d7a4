"""The Gymnasium environments.

`games` keeps games in progress, and a task says what an action does to them: the thesis's `task`, whose kernels are in
`attempts`, or the `masked` one. Gymnasium sees one game through `thesis` or `game`, which share `single`, and a batch
through `vector`. `bearoff` stands apart, for the background chapters.
"""

from gammon.envs.attempts import Attempt, action_for
from gammon.envs.observation import features, read_features
from gammon.envs.rewards import CRAS, StaticPenalty

__all__ = ["CRAS", "Attempt", "StaticPenalty", "action_for", "features", "read_features"]
