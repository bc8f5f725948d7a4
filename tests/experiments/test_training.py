import numpy as np
import pandas as pd
import pytest

import gammon
from gammon import SETUPS, Setup

SHORT = SETUPS["setup-2"].replace(steps=320, evaluate_every=128, evaluation_episodes=2, hidden=(64, 64))


def train(setup=SHORT, seed=0, **arguments):
    return gammon.train(setup, seed, progress=False, **arguments)


def test_a_seed_fixes_a_run_whatever_its_length():
    run, again, longer, other = train(), train(), train(SHORT.replace(steps=450)), train(seed=1)
    for table in "episodes", "evaluations", "attempts":
        pd.testing.assert_frame_equal(getattr(run, table), getattr(again, table), check_exact=True)
    assert run.episodes.equals(longer.episodes[:5]) and not run.episodes.equals(other.episodes)
    assert run.evaluations["step"].tolist() == [128, 256, 320]
    assert run.attempts["reward"].sum() == pytest.approx(run.evaluations["reward"].iloc[-1], abs=1e-4)


def test_evaluating_does_not_disturb_training():
    setup = SHORT.replace(batch_norm=True, fixed_dice=False)
    assert train(setup).episodes.equals(train(setup.replace(evaluate_every=20)).episodes)


def test_an_agent_with_a_memory_is_asked_at_every_step_of_an_evaluation():
    class Counting:
        asked = 0

        def learn(self, steps):
            pass

        def act(self, observation):
            self.asked += 1
            return np.full(4, self.asked % 25 / 25)

    assert train(agent=lambda *_: Counting()).attempts["slot_0"].nunique() == 25


def test_stopping_keeps_the_episodes_so_far():
    seen = []
    run = train(on_episode=lambda episode: seen.append(episode) or len(seen) == 2)
    assert run.episodes.to_dict("records") == seen and run.record["steps"] == 128


@pytest.mark.parametrize(
    "changes",
    [
        {"observation": "rgb", "hidden": (8, 8), "batch_size": 8},
        {"doubles": True, "opponent": "td-gammon-0", "environment": "continuous", "observe_action": True},
        {"algorithm": "dqn", "environment": "stepped"},
        {"algorithm": "trpo"},
        {"algorithm": "regression", "batch_norm": True},
        {"critic_l2": 0.01, "saturation_penalty": 0.1, "target": "nearest"},
    ],
)
def test_every_kind_of_setup_trains_and_loads_again(changes, tmp_path):
    run = train(SHORT.replace(steps=96, episode_steps=16, **changes))
    assert len(run.episodes) == 6
    run.save(tmp_path)
    loaded, observation = gammon.Run.load(tmp_path), run.setup.make_env().reset(seed=0)[0]
    assert loaded.setup == run.setup and loaded.attempts.equals(run.attempts) and loaded.episodes.equals(run.episodes)
    np.testing.assert_allclose(loaded.agent.act(observation), run.agent.act(observation), atol=1e-5)


@pytest.mark.parametrize(("reward", "cause"), [(np.nan, "reward at step 1 is nan"), (1e38, "went NaN")])
@pytest.mark.filterwarnings("ignore")
def test_nan_is_an_error_not_a_curve(reward, cause):
    with pytest.raises(FloatingPointError, match=cause):
        train(reward=lambda attempt: reward)


def test_a_buffer_that_cannot_fit_is_refused_at_once():
    with pytest.raises(MemoryError, match="buffer_size"):
        train(SHORT.replace(observation="rgb", steps=10**9, buffer_size=10**9))


@pytest.mark.parametrize(
    "changes",
    [
        {"stpes": 5},
        {"steps": 0},
        {"gamma": 2},
        {"tau": np.nan},
        {"hidden": [8]},
        {"observe_action": True},
        {"steps": 1.5},
    ],
)
def test_a_bad_field_is_named(changes):
    with pytest.raises(ValueError, match=next(iter(changes))):
        SHORT.replace(**changes)


def test_names_as_people_type_them():
    assert Setup(environment="Continuous", reward="CRAS ", algorithm="DDPG") == Setup(environment="continuous")
    assert SETUPS["Setup 6"] is SETUPS["setup_6"] is SETUPS["setup6"] is SETUPS[6] is SETUPS["setup-6"]
    with pytest.raises(KeyError, match="Did you mean 'poc-continuous'"):
        SETUPS["poc-continous"]


def test_every_field_but_the_name_changes_the_key():
    assert SHORT.replace(name="other").key == SHORT.key != SHORT.replace(tau=0.5).key
    assert SHORT.replace(gamma=0).key == SHORT.replace(gamma="0.0").key
    assert all(field.description for field in Setup.model_fields.values())


@pytest.mark.parametrize("seed", range(3))
def test_ddpg_solves_the_discretized_proof_of_concept(seed):
    run = train(SETUPS["poc-discretized"].replace(steps=4_000, evaluation_episodes=1), seed)
    assert run.attempts[["slot_0", "slot_1", "slot_2", "slot_3", "valid"]].to_numpy().tolist() == [[12, 7, 5, 3, True]]
