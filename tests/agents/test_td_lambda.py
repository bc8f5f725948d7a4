import numpy as np
import pytest
import torch

import gammon
from gammon.agents.value.inputs import WITH_FEATURES, encode_all
from gammon.agents.value.lookahead import NetworkPlayer
from gammon.agents.value.network import Network, forget
from gammon.agents.value.td_gammon import Recipe, train
from gammon.agents.value.td_lambda import OUTPUTS, learn, self_play
from gammon.engine import RandomPlayer
from gammon.engine.rules import points_lost
from gammon.experiments.players.matches import play_games


def outputs(parameters, board, side):
    """Both sides' wins and gammons, numbered from the side that moved first."""
    if points := points_lost(board):
        return torch.tensor([0, 1, 0, points > 1])[torch.arange(4) ^ side]
    inputs = np.empty((1, WITH_FEATURES), np.float32)
    encode_all(board[None], True, inputs)
    units = torch.from_numpy(inputs[0, : len(parameters[0])]).double()
    for weights, biases in zip(parameters[::2], parameters[1::2], strict=True):
        units = torch.sigmoid(units @ weights + biases)
    return units[torch.arange(4) ^ side]


@pytest.mark.parametrize(
    ("sizes", "lam"), [((198, 20, 4), 0.7), ((256, 5, 4), 0.0), ((198, 4), 1.0), ((198, 3, 4), 0.3)]
)
def test_traces_equal_the_explicit_sum_of_gradients(sizes, lam):
    turns = list(play_games((RandomPlayer(), RandomPlayer()), 1, [0]))
    last = gammon.Position.from_board(turns[-1].boards[0])
    end = last.after(last.legal_plays(turns[-1].dice[0].tolist())[0])
    assert end.is_over
    boards, alpha = [turn.boards[0] for turn in turns[-90:]] + [end.board], 0.1
    network = Network.random(sizes, np.random.default_rng(0), spread=0.3)
    parameters = [torch.tensor(array).double().requires_grad_() for layer in network.layers for array in layer]
    start, gradients = torch.nn.utils.parameters_to_vector(parameters).detach(), []
    traces, fade = np.ones((OUTPUTS, len(network.weights)), np.float32), 0.0  # a new game must wipe them
    for t, board in enumerate(boards[:-1]):
        now, following = outputs(parameters, board, t % 2), outputs(parameters, boards[t + 1], (t + 1) % 2).detach()
        each = [torch.autograd.grad(output, parameters, retain_graph=True) for output in now]
        gradients.append(torch.stack([torch.cat([part.ravel() for part in parts]) for parts in each]))
        change = alpha * (following - now.detach()) @ sum(lam ** (t - k) * gradients[k] for k in range(t + 1))
        torch.nn.utils.vector_to_parameters(torch.nn.utils.parameters_to_vector(parameters) + change, parameters)

        forget(network)
        seen = following.numpy().astype(np.float32)[np.arange(4) ^ (t + 1) % 2]
        fade = learn(network, traces, fade, board, seen, t % 2, alpha, lam)
    expected = torch.nn.utils.parameters_to_vector(parameters).detach()
    assert (expected - start).abs().max() > 0.01
    np.testing.assert_allclose(
        np.concatenate([a.ravel() for layer in network.layers for a in layer]), expected, atol=2e-5
    )


def test_a_few_thousand_games_beat_random_play():
    network = Recipe().untrained()
    self_play(network, 2_000, 0.1, 0.7, np.random.default_rng(0))
    assert gammon.match(NetworkPlayer(network), RandomPlayer(), games=400).win_rate > 0.9


def test_a_stopped_run_resumes_to_the_same_weights(tmp_path):
    recipe = Recipe(games=250, hidden=8, settling=30)
    *_, (_, unbroken) = train(recipe, tmp_path / "unbroken")
    assert next(games for games, _ in train(recipe, tmp_path / "stopped") if games) == 100
    *_, (games, resumed) = train(recipe, tmp_path / "stopped")
    assert games == 250
    assert resumed.read_bytes() == unbroken.read_bytes()


@pytest.mark.parametrize("change", [{"lam": 1.5}, {"alpha": 0}, {"games": 10**12}, {"hidden": -1}, {"lamda": 0.5}])
def test_impossible_recipes_are_refused(change):
    with pytest.raises(ValueError, match=next(iter(change))):
        Recipe(**change)
