import copy

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from gammon.engine.rules import destination


@pytest.mark.parametrize("render_mode", [None, "ansi", "rgb_array"])
def test_gymnasiums_checker(render_mode):
    check_env(gym.make("gammon/Game-v0", render_mode=render_mode).unwrapped)


def test_the_mask_offers_exactly_the_moves_that_continue_a_valid_action():
    env, rng, results = gym.make("gammon/Game-v0").unwrapped, np.random.default_rng(0), []
    for seed in range(8):
        (observation, info), done, made, actions = env.reset(seed=seed), False, (), ()
        while not done:
            if not made:
                actions = env.position.valid_actions(env.dice)
            mask = env.action_masks()
            assert (mask == info["action_mask"]).all() and env.observation_space.contains(observation)
            moves = {a: (a % 25, destination(a % 25, env.dice[a // 25])) for a in np.flatnonzero(mask).tolist()}
            assert set(moves.values()) == {action[len(made)] for action in actions if action[: len(made)] == made}
            action = rng.choice(list(moves))
            observation, reward, done, _, info = env.step(action)
            made = () if (*made, moves[action]) in actions else (*made, moves[action])
            assert done or reward == 0
        assert reward == env.position.points
        results.append(reward)
    assert min(results) < 0 < max(results)


def test_an_illegal_action_changes_nothing_and_a_malformed_one_is_an_error():
    env = gym.make("gammon/Game-v0")
    before, info = env.reset(seed=0)
    after, reward, *_, info = env.step(info["action_mask"].argmin())
    assert (after == before).all() and reward == 0 and not info["valid"]
    with pytest.raises(ValueError, match="0 to 49"):
        env.step(50)


@pytest.mark.parametrize("arguments", [{}, {"opponent": "td-gammon-0", "max_episode_steps": 70}])
def test_a_batch_and_a_copy_play_the_same_games_as_single_environments(arguments):
    native, single = (gym.make_vec("gammon/Game-v0", 4, mode, **arguments) for mode in (None, "sync"))
    assert not isinstance(native, gym.vector.SyncVectorEnv)
    ours, theirs, rng, ended = native.reset(seed=3), single.reset(seed=3), np.random.default_rng(0), 0
    native, single.envs = copy.deepcopy(native), copy.deepcopy(single.envs)
    for _ in range(300):
        actions = (ours[-1]["action_mask"] + 1.01 * rng.random((4, 50))).argmax(axis=1)
        ours, theirs = native.step(actions), single.step(actions)
        np.testing.assert_equal(ours[:4], theirs[:4])
        np.testing.assert_equal({key: ours[4][key] for key in theirs[4]}, theirs[4])
        ended += ours[2].sum()
    assert ended > 0


def test_maskable_ppo_trains_on_it_unmodified():
    from sb3_contrib import MaskablePPO

    infos = []
    model = MaskablePPO("MlpPolicy", gym.make("gammon/Game-v0"), n_steps=256, n_epochs=1, seed=0)
    model.learn(512, callback=lambda scope, _: infos.extend(scope["infos"]) or True)
    assert all(info["valid"] for info in infos) and any(info["points"] for info in infos)
