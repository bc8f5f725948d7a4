"""The Python API and the environments, beside OpenSpiel's Python loop doing the same work."""

import random
from collections.abc import Callable
from functools import partial

import gymnasium as gym
import numpy as np
import pyspiel

import gammon
from benchmarks.timing import row, side_by_side

ROLLS = [(die, other) for die in range(1, 7) for other in range(1, 7)]
BATCH = 256


def our_loop(games: int) -> int:
    rng, turns = random.Random(0), 0
    for _ in range(games):
        position = gammon.Position.start()
        while not position.is_over:
            plays = position.legal_plays(rng.choice(ROLLS))
            position = position.after(rng.choice(plays)) if plays else position.turned()
            turns += 1
    return turns


def open_spiel_loop(games: int, observe: bool = False) -> float:
    """Turns played. If one side observes, the turns of that side."""
    game, rng, turns = pyspiel.load_game("backgammon"), random.Random(0), 0
    for _ in range(games):
        state = game.new_initial_state()
        while not state.is_terminal():
            if state.is_chance_node():
                turns += 1
            elif observe and state.current_player() == 0:
                np.array(state.observation_tensor(0), np.float32)
            state.apply_action(rng.choice(state.legal_actions()))
    return turns / (1 + observe)


def towards_target(env: gym.Env, info: dict) -> np.ndarray | int:
    if "action_mask" in info:
        return env.action_space.sample(info["action_mask"])
    gap = np.ravel(info["target"]) / 25 - env.unwrapped.numbers * ("Discretized" not in env.spec.id)
    if "Stepped" not in env.spec.id:
        return gap
    number = np.abs(gap).argmax()
    return int(4 * number + 2 * (abs(gap[number]) > 0.15) + (gap[number] < 0))


def replayed(name: str, steps: int, **arguments: object) -> tuple[Callable[[], int], float]:
    """Work out actions that play whole games; return a timed replay of them, and the agent's turns a step."""
    env, actions, turns = gym.make(f"gammon/{name}-v0", **arguments), [], 0
    env.action_space.seed(0)
    observation, info = env.reset(seed=0)
    for _ in range(steps):
        actions.append(towards_target(env, info))
        before, (observation, _, over, _, info) = observation, env.step(actions[-1])
        turns += over or observation[-2:].sum() >= before[-2:].sum() if name == "Game" else info["valid"]
        observation, info = env.reset() if over else (observation, info)

    def replay() -> int:
        env.reset(seed=0)
        for action in actions:
            if env.step(action)[2]:
                env.reset()
        return steps

    return replay, turns / steps


def batched(name: str, steps: int, count: int = BATCH) -> Callable[[], int]:
    envs, actions = gym.make_vec(f"gammon/{name}-v0", count), []
    singles = gym.make_vec(f"gammon/{name}-v0", count, "sync")
    info = singles.reset(seed=0)[1]
    for seed, env in enumerate(singles.envs):
        env.action_space.seed(seed)
    for _ in range(steps):
        infos = [{key: value} for key in ("target", "action_mask") for value in info.get(key, ())]
        actions.append(np.array([towards_target(*pair) for pair in zip(singles.envs, infos, strict=True)]))
        info = singles.step(actions[-1])[4]

    def replay() -> int:
        envs.reset(seed=0)
        for action in actions:
            envs.step(action)
        return steps * count

    return replay


def measure() -> list[dict]:
    rows, python_loop = [], "OpenSpiel's Python loop"
    for games in (10, 200):
        rates = side_by_side(partial(our_loop, games), partial(open_spiel_loop, games))
        rows.append(row("legal_plays and after", f"{games} random games", "turns", *rates, python_loop, 1))
    observing, peer = partial(open_spiel_loop, 40, True), f"{python_loop}: both turns and an observation"
    plain = [(name, {}) for name in ("Discretized", "Continuous", "Stepped", "Game")]
    for name, arguments in [*plain, ("Discretized", {"doubles": True})]:
        replay, turns = replayed(name, 10_000, **arguments)
        size = f"{1 / turns:.1f} steps a turn" + ", with doubles" * bool(arguments)
        ours, theirs = side_by_side(replay, observing)
        rows.append(row(f"gym.make, {name}", size, "turns", ours * turns, theirs, peer, 2))
        if not arguments:
            rates = side_by_side(batched(name, 300), replay)
            rows.append(row(f"gym.make_vec, {name}", f"{BATCH} games", "steps", *rates, "our single environment", 5))
    single = replayed("Discretized", 10_000)[0]
    for count, steps in (16, 1_000), (4_096, 70):
        rates = side_by_side(batched("Discretized", steps, count), single)
        rows.append(
            row("gym.make_vec, Discretized", f"{count:,} games", "steps", *rates, "our single environment", None)
        )
    [ours] = side_by_side(replayed("Discretized", 1_000, observation="rgb")[0])
    return [*rows, row("gym.make, RGB", "160 × 210 pixels", "valid steps", ours, 2_000, "the target", 1)]
