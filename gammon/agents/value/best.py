"""The recipe for `best`: fitted value iteration on its own games, from random weights.

Each round plays a little, labels the positions met with a 1-ply lookahead, and fits the network to a window of recent
labels. A small pruner learns the same labels, and makes the lookahead cheaper.
"""

import time
from collections.abc import Iterator
from dataclasses import asdict
from itertools import pairwise
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
from pydantic import ConfigDict, Field
from pydantic.dataclasses import dataclass
from torch import Tensor, nn

from gammon.agents.value.inputs import RAW, WITH_FEATURES, encode_all
from gammon.agents.value.lookahead import NetworkPlayer
from gammon.agents.value.network import OUTCOMES, POINTS, Network
from gammon.agents.value.rivals import GROUP, play_groups
from gammon.agents.value.search import Candidates, look_ahead
from gammon.agents.value.soap import Soap
from gammon.agents.weights import load_weights, save_weights
from gammon.engine.rules import START

Widths = Annotated[tuple[Annotated[int, Field(ge=1, le=2048)], ...], Field(min_length=1, max_length=8)]
DRILLS = 0.75  # random endings are so short that this share of the games gives about a tenth of the labels
PROGRESS = ("rounds", "games", "cpu_seconds")


@dataclass(frozen=True, config=ConfigDict(extra="forbid"))
class BestRecipe:
    """Everything that decides a run. A group is a play's result and its rivals."""

    rounds: int = Field(default=3_400, ge=1, le=10**7)
    hidden: Widths = (384, 128, 128)
    pruner: Widths = (64, 16)
    groups: int = Field(default=768, ge=1, le=2**16)  # labelled in each round
    steps: int = Field(default=12, ge=1, le=1_000)  # of the optimiser in each round
    batch: int = Field(default=512, ge=1, le=2**14)  # groups in each step
    window: float = Field(default=0.05, gt=0, le=1)  # the share of all rounds so far that batches are drawn from
    rate: float = Field(default=1.5e-3, gt=0, le=1)
    cooling: float = Field(default=0.6, gt=0, le=1)  # the last share of the rounds: the rate falls to zero over it
    decay: float = Field(default=0.01, ge=0, le=1)
    contrast: float = Field(default=4.0, ge=0, le=1_000)  # the weight of errors between rivals, beside all errors
    drills_from: int = Field(default=1_800, ge=0)  # the round from which random endings join the games
    bfloat16: bool = True  # several times faster where the processor has it, and far slower where it does not
    seed: int = Field(default=0, ge=0)

    def __post_init__(self) -> None:
        if self.rounds * self.window * self.groups > 10**7:
            raise ValueError("the window would hold over ten million groups: lower rounds, window or groups")


def group_loss(logits: Tensor, labels: Tensor, contrast: float) -> Tensor:
    """Both are (groups, GROUP, 6). A choice depends only on how rivals differ, so that error counts most."""
    errors = (logits.sigmoid() - labels) @ torch.from_numpy(POINTS).to(labels.device)
    between_rivals = errors - errors.mean(dim=1, keepdim=True)
    surprise = nn.functional.binary_cross_entropy_with_logits(logits, labels) * len(OUTCOMES) / 2
    return surprise + errors.square().mean() / 2 + contrast * between_rivals.square().mean()


class Training:
    """A run in progress. Everything that changes is in `_state`, so a resumed run repeats an unbroken one."""

    def __init__(self, recipe: BestRecipe) -> None:
        self.recipe, self.device = recipe, torch.device("cuda" if torch.cuda.is_available() else "cpu")
        with torch.random.fork_rng([]):
            torch.manual_seed(recipe.seed)
            self.models = nn.ModuleList([_model(WITH_FEATURES, recipe.hidden), _model(RAW, recipe.pruner)])
        with self.device:
            self.parameters: dict[str, Tensor] = dict(self.models.to(self.device).named_parameters())
            self.optimiser = Soap(self.parameters)
        self.averages = {name: parameter.detach().clone() for name, parameter in self.parameters.items()}
        self.games = np.repeat(START[None], max(recipe.groups // 3, 1), axis=0)
        self.boards: list[np.ndarray] = []
        self.labels: list[np.ndarray] = []
        self.progress: dict[str, float] = dict.fromkeys(PROGRESS, 0)

    def player(self) -> NetworkPlayer:
        """The running average of the weights, which is steadier than the weights themselves."""
        networks = []
        for model in "01":
            arrays = [array.cpu().numpy() for name, array in self.averages.items() if name[0] == model]
            layers = [(weights.T, biases) for weights, biases in zip(arrays[::2], arrays[1::2], strict=True)]
            networks.append(Network.from_layers(layers, rectified=True))
        return NetworkPlayer(networks[0], pruner=networks[1])

    def round(self) -> None:
        """Play, label, and fit."""
        recipe, done, began = self.recipe, int(self.progress["rounds"]), time.process_time()
        rng, teacher = np.random.default_rng([recipe.seed, done]), self.player()
        groups = np.empty((recipe.groups, GROUP, *START.shape), np.int8)
        drills = DRILLS if done >= recipe.drills_from else 0.0
        self.progress["games"] += play_groups(teacher.network, self.games, drills, Candidates.empty(), rng, groups)
        labels = look_ahead(teacher.network, teacher.pruner, groups.reshape(-1, *START.shape), plies=1)
        # Exactly one side wins. Left alone, the two outputs could drift together.
        labels[:, :2] += (1 - labels[:, :2].sum(axis=1, keepdims=True)) / 2
        kept = 1 + int(recipe.window * done)
        self.boards = [*self.boards, groups][-kept:]
        self.labels = [*self.labels, labels.reshape(recipe.groups, GROUP, -1)][-kept:]
        rate = recipe.rate * min((done + 1) / 5, 1, (1 - done / recipe.rounds) / recipe.cooling)
        self._fit(rng, rate, horizon=min(1 + done / 5, 100))
        if done % 5 == 0 and done < (1 - recipe.cooling) * recipe.rounds:
            self._wake_units(groups.reshape(-1, *START.shape))
        self.progress["rounds"] += 1
        self.progress["cpu_seconds"] += time.process_time() - began

    def _fit(self, rng: np.random.Generator, rate: float, horizon: float) -> None:
        recipe, all_boards, all_labels = self.recipe, np.concatenate(self.boards), np.concatenate(self.labels)
        encoded = np.empty((recipe.batch * GROUP, WITH_FEATURES), np.float32)
        precision = torch.autocast(self.device.type, torch.bfloat16, recipe.bfloat16, cache_enabled=False)
        for drawn in rng.integers(len(all_boards), size=(recipe.steps, recipe.batch)):
            encode_all(all_boards[drawn].reshape(-1, *START.shape), True, encoded)
            inputs, labels = (torch.from_numpy(array).to(self.device) for array in (encoded, all_labels[drawn]))
            with precision:
                outputs = self.models[0](inputs), self.models[1](inputs[:, :RAW])
            losses = [group_loss(logits.float().view_as(labels), labels, recipe.contrast) for logits in outputs]
            if not all(loss.isfinite() for loss in losses):
                raise FloatingPointError("training has diverged: the losses are not all finite")
            gradients = torch.autograd.grad(losses, list(self.parameters.values()))
            with precision:
                self.optimiser.step(gradients, rate, recipe.decay)
            for name, parameter in self.parameters.items():
                self.averages[name].lerp_(parameter.detach(), 1 / horizon)

    @torch.no_grad()
    def _wake_units(self, boards: np.ndarray) -> None:
        """A ReLU that never fires never learns. Raise such a unit's bias until it fires on one board in a hundred."""
        encoded = np.empty((len(boards), WITH_FEATURES), np.float32)
        encode_all(boards, True, encoded)
        for model in self.models:
            *hidden, _ = (layer for layer in model.children() if isinstance(layer, nn.Linear))
            units = torch.from_numpy(encoded[:, : hidden[0].in_features]).to(self.device)
            for layer in hidden:
                sums = layer(units)
                lift = (-sums.topk(1 + len(boards) // 100, dim=0).values[-1]).relu()
                layer.bias.add_(lift)
                units = (sums + lift).relu()

    def _state(self) -> dict[str, Tensor]:
        parts = {"weights": self.parameters, "average": self.averages, "optimiser": self.optimiser.state}
        state = {f"{part}.{name}": array.detach() for part, arrays in parts.items() for name, array in arrays.items()}
        return state | {"games": torch.from_numpy(self.games)}

    def save(self, path: Path) -> None:
        arrays = {name: array.cpu().numpy() for name, array in self._state().items()}
        window = {"boards": np.stack(self.boards), "labels": np.stack(self.labels)}
        save_weights(path, arrays | window, recipe=asdict(self.recipe), progress=self.progress)

    def resume(self, path: Path) -> None:
        """Take up a checkpoint. Only `rounds` may have changed, which trains a finished run further."""
        arrays, metadata = load_weights(path)
        if (
            "progress" not in metadata
            or BestRecipe(**metadata["recipe"] | {"rounds": self.recipe.rounds}) != self.recipe
        ):
            raise ValueError(f"{path} is the checkpoint of another recipe: remove it, or name another folder")
        if metadata["progress"]["rounds"] > self.recipe.rounds:
            raise ValueError(f"{path} is already past round {self.recipe.rounds}: raise rounds, or name another folder")
        for name, array in self._state().items():
            array.copy_(torch.from_numpy(arrays[name]))
        self.boards, self.labels, self.progress = list(arrays["boards"]), list(arrays["labels"]), metadata["progress"]


def train_best(recipe: BestRecipe, folder: Path, every: int = 50) -> Iterator[dict[str, float]]:
    """Train, or resume from the folder. `every` so many rounds and at the end, checkpoint and yield the progress.

    The player at each of those points is kept too, as `ROUNDS.safetensors`.
    """
    training, checkpoint = Training(recipe), folder / "checkpoint.safetensors"
    if checkpoint.exists():
        training.resume(checkpoint)
    for done in range(int(training.progress["rounds"]) + 1, recipe.rounds + 1):
        training.round()
        if done % every == 0 or done == recipe.rounds:
            # This refuses weights that are not finite, before they can replace a good checkpoint.
            training.player().save(folder / f"{done}.safetensors", recipe=asdict(recipe), **training.progress)
            training.save(checkpoint)
            yield dict(training.progress)


def snapshots(folder: Path) -> list[tuple[dict[str, int], Path]]:
    """The players that `train_best` has kept in a folder, oldest first, each after its progress in round numbers."""
    paths = sorted(folder.glob("[0-9]*.safetensors"), key=lambda path: int(path.stem))
    return [({name: round(load_weights(path)[1][name]) for name in PROGRESS}, path) for path in paths]


def _model(inputs: int, hidden: tuple[int, ...]) -> nn.Sequential:
    layers = [nn.Linear(*shape) for shape in pairwise((inputs, *hidden, len(OUTCOMES)))]
    with torch.no_grad():
        layers[-1].weight.zero_()  # or the first steps would silence the hidden units to remove its noise
        layers[-1].bias[:] = torch.tensor([0, 0, -2, -2, -5, -5])  # gammons are rare, and backgammons rarer
    return nn.Sequential(*[part for layer in layers for part in (layer, nn.ReLU())][:-1])
