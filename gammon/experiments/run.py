"""A finished run, and its files."""

import hashlib
import io
import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
import torch

from gammon.agents.weights import load_weights, save_weights
from gammon.experiments.learners import Agent, make_agent
from gammon.experiments.setup import Setup
from gammon.files import write_whole

FORMAT = 1
TABLES = ("episodes", "evaluations", "attempts")


@dataclass(eq=False)
class Run:
    """One seed of one setup."""

    setup: Setup
    seed: int
    episodes: pd.DataFrame = field(repr=False)
    """A row for each finished training episode: `steps` (its length), `reward` and `valid_plays`."""
    evaluations: pd.DataFrame = field(repr=False)
    """A row for each evaluation with the noise off: `step` (of training), then the mean `steps`, `reward` and
    `valid_plays` of an episode, and the same with fresh dice as `fresh_steps`, `fresh_reward` and
    `fresh_valid_plays`."""
    attempts: pd.DataFrame = field(repr=False)
    """The first episode of the last evaluation, a row a step: `position` (its ID), `die_0`, `die_1`, `valid` and
    `reward`, then for each number i its value `number_i`, its decoded `slot_i` and CRAS's `target_i`."""
    record: dict[str, Any] = field(repr=False)
    """`steps` taken, `seconds` and `cpu_seconds`, library `versions`, `hardware`, and the `first_rewards`."""
    origin: Literal["trained", "recorded", "cached"] = "trained"
    """Whether the run was trained just now, or loaded from `data/` or from your own folder."""
    weights: dict[str, np.ndarray] | Path | None = field(default=None, repr=False)

    @cached_property
    def agent(self) -> Agent | None:
        """The trained agent, ready to `act`; `None` for a recorded run, which keeps no weights."""
        if self.weights is None:
            return None
        agent = make_agent(self.setup.make_env(), self.setup, self.seed)
        agent.networks.load_state_dict({name: torch.from_numpy(array) for name, array in _arrays(self.weights).items()})
        return agent

    def save(self, folder: Path) -> None:
        """Write the run into a folder. `run.json` comes last, so a folder without it holds no run."""
        folder, checksums = Path(folder), {}
        for name in TABLES:
            content = getattr(self, name).to_csv(index=False, lineterminator="\n").encode()
            write_whole(folder / f"{name}.csv", content)
            checksums[name] = hashlib.sha256(content).hexdigest()
        if self.weights is not None:
            save_weights(folder / "agent.safetensors", _arrays(self.weights))
        header = {"format": FORMAT, "setup": self.setup.model_dump(), "seed": self.seed, "sha256": checksums}
        write_whole(folder / "run.json", json.dumps(header | self.record, indent=1) + "\n")

    @classmethod
    def load(cls, folder: Path, origin: Literal["recorded", "cached"] = "cached") -> "Run":
        """Read a folder that `save` wrote."""
        path = Path(folder) / "run.json"
        try:
            record = json.loads(path.read_bytes())
            if (version := record.pop("format")) != FORMAT:
                raise ValueError(f"it has format {version!r}, and this version reads only {FORMAT}: upgrade gammon")
            setup, seed, checksums = Setup(**record.pop("setup")), record.pop("seed"), record.pop("sha256")
            episodes, evaluations, attempts = (_table(path.with_name(f"{t}.csv"), checksums[t]) for t in TABLES)
        except (ValueError, KeyError, TypeError, AttributeError, OSError) as error:
            damaged = "run.json is truncated or damaged: " * isinstance(error, json.JSONDecodeError | KeyError)
            raise ValueError(f"cannot read the run in {folder}: {damaged}{error}") from error
        weights = path.with_name("agent.safetensors")
        return cls(setup, seed, episodes, evaluations, attempts, record, origin, weights if weights.exists() else None)


def _arrays(weights: dict[str, np.ndarray] | Path) -> dict[str, np.ndarray]:
    return load_weights(weights)[0] if isinstance(weights, Path) else weights


def _table(path: Path, checksum: str) -> pd.DataFrame:
    content = path.read_bytes()
    if hashlib.sha256(content).hexdigest() != checksum:
        raise ValueError(f"{path.name} is truncated or was changed; delete the folder, or retrain")
    return pd.read_csv(io.BytesIO(content), dtype={"position": str})
